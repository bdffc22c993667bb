"""Conjugate gradients on a quadratic model of the objective, within a face of the penalty."""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import add_scaled, assign, clear, dot, max_abs
from pyrglm.penalties.groups import GroupPenalty
from pyrglm.solver.cholesky import LARGEST_MATRIX
from pyrglm.solver.curvature import Curvature
from pyrglm.solver.edges import find_edges, project
from pyrglm.solver.preconditioner import (
    Preconditioner,
    add_curvature,
    empty_preconditioner,
    take_concavity,
)

_FREE_ITERATIONS = 15  # of one solve, which a factor is not worth saving
_CHECK_EVERY = 12  # iterations, for whether the move has left the face
_MOST_ROUNDS = 60
_MOST_ITERATIONS = 300
_FLATTEST = 1e-13  # curvature below this, against the preconditioner's, is rounding
_LEAST_CONVEXITY = 0.02  # the share of the curvature that a concave penalty must leave
_FLAT_STEP = 8.0


@with_methods
class Descent(NamedTuple):
    """Descends in rounds. After each it pins what has left its box or passed 0.

    When iterations on a stored matrix have cost as much as a Cholesky factor, it makes one.
    """

    curvature: Curvature
    preconditioner: Preconditioner
    curves: Floats  # of the penalty
    is_concave: Bools  # one entry: whether the model has the penalty's concave part
    free: Floats  # 1 or 0
    move: Floats
    residual: Floats
    slots: Ints  # the free ones, last first
    free_count: Ints
    debt: Floats
    reaches: Floats
    scratch: Floats  # five vectors

    def times_model(self, loss: Any, penalty: GroupPenalty, vector: Floats, out: Floats) -> float:
        """Returns the curvature along the vector of the model's convex part."""
        self.curvature.times(loss, vector, self.slots[: self.free_count[0]], out)
        add_curvature(penalty, self.curves, vector, out)
        convex = dot(vector, out)
        if self.is_concave[0]:
            take_concavity(penalty, self.curves, vector, out)
        for j in range(len(out)):
            put(out, j, get(out, j) * get(self.free, j))
        return convex

    def minimize_model(
        self, loss: Any, penalty: GroupPenalty, beta: Floats, face: Floats, goal: float
    ) -> bool:
        """Fill in `move`, from 0 and the residual. Returns whether nothing was pinned."""
        size, is_plain = len(beta), True
        free, move, residual = self.free[:size], self.move[:size], self.residual[:size]
        way, bent = self.scratch[0][:size], self.scratch[1][:size]
        origin, downhill = self.scratch[2][:size], self.scratch[3][:size]
        for _ in range(_MOST_ROUNDS):
            count = 0
            # Backwards, so that a product's second pass begins with the columns still in cache.
            for j in range(size - 1, -1, -1):
                put(self.slots, count, j)
                count += get(free, j) != 0
            self.free_count[0] = count
            assign(origin, move)
            assign(downhill, residual)
            is_solved = count == 0 or self.conjugate(loss, penalty, beta, face, goal)
            for j in range(size):
                put(way, j, get(move, j) - get(origin, j))
            reaches = self.reaches[:size]
            reach = find_edges(penalty, self.curves, beta, face, origin, way, reaches)
            if reach >= 1:
                if is_solved:
                    break
                continue
            # Go as far as pays once the way is bent along the edges; the first edge always does.
            length, is_plain, change = 1.0, False, self.scratch[4][:size]
            while True:
                project(beta, face, origin, way, reaches, length, move)
                for j in range(size):
                    put(change, j, get(move, j) - get(origin, j))
                self.times_model(loss, penalty, change, bent)
                if length <= reach or dot(change, bent) < 2 * dot(change, downhill):
                    break
                length = 0.3 * length if 0.3 * length > max(reach, 0.02) else reach
            for j in range(size):
                put(free, j, get(free, j) * (abs(get(reaches, j)) > length))
                put(residual, j, (get(downhill, j) - get(bent, j)) * get(free, j))
        return is_plain

    def conjugate(
        self, loss: Any, penalty: GroupPenalty, beta: Floats, face: Floats, goal: float
    ) -> bool:
        """Improve the move until it is solved, which returns True, or strays from the face."""
        size, preconditioner, debt = len(beta), self.preconditioner, self.debt
        free, move, residual = self.free[:size], self.move[:size], self.residual[:size]
        way, bent, count = self.scratch[0][:size], self.scratch[1][:size], self.free_count[0]
        may_factor = count <= len(preconditioner.factor.vector)
        preconditioner.prepare(penalty, self.curves, self.curvature.bends, free)
        clear(way)
        last = 1.0
        for iteration in range(_MOST_ITERATIONS):
            if max_abs(residual) <= goal:
                penalty.sum_within(residual, residual, size)
                if max_abs(penalty.sums[:size]) <= goal * goal:
                    return True
            preconditioner.precondition(penalty, free, residual, bent)
            if may_factor and iteration >= (3 if preconditioner.covered[0] else _FREE_ITERATIONS):
                debt[0] += 0.06 * count * size / self.curvature.responses + 8.0 * size
                if debt[0] > (0.01 * count + 3.0) * count * count:
                    preconditioner.factorize(
                        self.curvature.matrix, penalty, self.curves, self.slots[:count]
                    )
                    debt[0] = 0.0
                    return False
            now = dot(residual, bent)
            for j in range(size):
                put(way, j, get(bent, j) + now / last * get(way, j))
            convex, last = self.times_model(loss, penalty, way, bent), now
            bend = dot(way, bent) if self.is_concave[0] else convex
            least = max(_LEAST_CONVEXITY * convex, _FLATTEST * now)
            length = now / (bend if bend > least else _FLAT_STEP * least + 1e-300)
            add_scaled(move, length, way)
            add_scaled(residual, -length, bent)
            if not bend > least:  # the model has no minimum, so the next one has to tell
                return True
            if (iteration + 1) % _CHECK_EVERY == 0 or preconditioner.covered[0]:
                clear(bent)
                if find_edges(penalty, self.curves, beta, face, bent, move, self.reaches) < 1:
                    return False
        return True


def empty_descent(curvature: Curvature, jitter: float) -> Descent:
    capacity = len(curvature.diagonal)
    vectors = np.zeros((15, capacity))
    factor_capacity = min(capacity, LARGEST_MATRIX) if curvature.matrix.values.size else 0
    return Descent(
        curvature,
        empty_preconditioner(capacity, factor_capacity, jitter),
        vectors[:6],
        np.zeros(1, np.bool_),
        vectors[6],
        vectors[7],
        vectors[8],
        np.empty(capacity, np.int64),
        np.zeros(1, np.int64),
        np.zeros(1),
        vectors[9],
        vectors[10:],
    )
