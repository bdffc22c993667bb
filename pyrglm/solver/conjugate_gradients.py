"""Conjugate gradients on a quadratic model of the objective, within a face of the penalty."""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import add_scaled, aligned_lines, assign, clear, dot, max_abs
from pyrglm.solver.cholesky import LARGEST_MATRIX
from pyrglm.solver.curvature import Curvature
from pyrglm.solver.edges import find_edges, project
from pyrglm.solver.free_model import FREE, PULL, FreeModel, empty_model
from pyrglm.solver.preconditioner import Preconditioner, empty_preconditioner

_FREE_ITERATIONS = 15  # of one solve, which a factor is not worth saving
_CHECK_EVERY = 4  # iterations, for whether the move has left the face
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

    model: FreeModel
    preconditioner: Preconditioner
    move: Floats
    debt: Floats
    reaches: Floats
    scratch: Floats  # five vectors

    def minimize_model(
        self, loss: Any, goal: float, wary: bool, out: Floats, unpinned: Floats
    ) -> bool:
        """Fill in the move and what stays free, by slots. Returns whether nothing was pinned.

        To empty a group that passes beside 0 can raise the model. If `wary`, it then stops short.
        """
        model, is_plain = self.model, True
        free, residual = model.table[FREE][: model.counts[0]], model.table[PULL][: model.counts[0]]
        size = len(free)
        move, reaches = self.move[:size], self.reaches[:size]
        way, bent = self.scratch[0][:size], self.scratch[1][:size]
        origin, downhill = self.scratch[2][:size], self.scratch[3][:size]
        clear(move)
        for _ in range(_MOST_ROUNDS):
            assign(origin, move)
            assign(downhill, residual)
            is_solved = self.conjugate(loss, goal)
            for t in range(size):
                put(way, t, get(move, t) - get(origin, t))
            reach = find_edges(model, origin, way, reaches)
            if reach >= 1:
                if is_solved:
                    break
                continue
            # Go as far as pays once the way is bent along the edges, or else to the first edge.
            length, is_plain, change = 1.0, False, self.scratch[4][:size]
            while True:
                project(model, origin, way, reaches, length, move)
                for t in range(size):
                    put(change, t, get(move, t) - get(origin, t))
                model.times(loss, change, bent)
                if dot(change, bent) <= 2 * dot(change, downhill):
                    break
                if length > reach:
                    length *= 0.3 if length > 0.05 else length
                    length = length if length > max(reach, 1e-9) else reach
                elif wary and length == reach > 0:
                    length *= 0.5
                else:
                    break
            for t in range(size):
                put(free, t, get(free, t) * (abs(get(reaches, t)) > max(length, reach)))
                put(residual, t, (get(downhill, t) - get(bent, t)) * get(free, t))
        clear(out)
        for t in range(size):
            put(out, get(model.slots, t), get(move, t))
            put(unpinned, get(model.slots, t), get(free, t))
        return is_plain

    def conjugate(self, loss: Any, goal: float) -> bool:
        """Improve the move until it is solved, which returns True, or strays from the face."""
        model, preconditioner, debt = self.model, self.preconditioner, self.debt
        residual, last = model.table[PULL][: model.counts[0]], 1.0
        size = len(residual)
        move, way, bent = self.move[:size], self.scratch[0][:size], self.scratch[1][:size]
        may_factor = size <= len(preconditioner.factor.vector)
        preconditioner.prepare(model)
        clear(way)
        for iteration in range(_MOST_ITERATIONS):
            if max_abs(residual) <= goal:
                model.sum_groups(residual, residual, model.sums)
                if max_abs(model.sums[:size]) <= goal * goal:
                    return True
            preconditioner.precondition(model, residual, bent)
            if may_factor and iteration >= (3 if preconditioner.covered[0] else _FREE_ITERATIONS):
                debt[0] += (0.06 * size / model.curvature.responses + 8.0) * size
                if debt[0] > (0.01 * size + 3.0) * size * size:
                    preconditioner.factorize(model)
                    debt[0] = 0.0
                    return False
            now = dot(residual, bent)
            for t in range(size):
                put(way, t, get(bent, t) + now / last * get(way, t))
            convex, last = model.times(loss, way, bent), now
            bend = dot(way, bent) if model.is_concave[0] else convex
            least = max(_LEAST_CONVEXITY * convex, _FLATTEST * now)
            length = now / (bend if bend > least else _FLAT_STEP * least + 1e-300)
            add_scaled(move, length, way)
            add_scaled(residual, -length, bent)
            if not bend > least:  # the model has no minimum, so the next one has to tell
                return True
            if (iteration + 1) % _CHECK_EVERY == 0 or preconditioner.covered[0]:
                clear(bent)
                if find_edges(model, bent, move, self.reaches) < 1:
                    return False
        return True


def empty_descent(curvature: Curvature, jitter: float) -> Descent:
    capacity = len(curvature.diagonal)
    factor_capacity = min(capacity, LARGEST_MATRIX) if curvature.matrix.values.size else 0
    preconditioner = empty_preconditioner(capacity, factor_capacity, jitter)
    vectors = aligned_lines(7, capacity, np.float64)
    state = vectors[0], np.zeros(1), vectors[1], vectors[2:]
    return Descent(empty_model(curvature), preconditioner, *state)
