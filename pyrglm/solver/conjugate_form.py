"""The conjugate form: the quadratic step by conjugate gradients, for any loss and any groups.

It needs only products with the Hessian, which come from a stored matrix if there is one and
otherwise from x. When they converge slowly on a stored matrix, a Cholesky factor steps in.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import brief, with_methods
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import add_scaled, assign, clear, dot, fill, max_abs, summed
from pyrglm.penalties.groups import (
    RIDGE,
    STRENGTH,
    TANGENT,
    UNIT,
    GroupPenalty,
    inner_product,
    mean_of,
)
from pyrglm.penalties.shapes import FIXED, LASSO
from pyrglm.solver.anderson import Anderson, empty_anderson
from pyrglm.solver.edges import find_edges, project
from pyrglm.solver.iterate import CEILING, FLOOR, SLOPE, VIOLATION, Iterate
from pyrglm.solver.preconditioner import (
    Preconditioner,
    add_curvature,
    empty_preconditioner,
    take_concavity,
)

_HESSIAN_DEBT, _FACTOR_DEBT, _LAST_VIOLATION, _UNABSORBED = range(4)
_KNOWN, _STEPS_SEEN, _LISTED, _IS_CONCAVE, _DIAGONAL_LIFE = range(5)
# The share of the violation that a step may leave, since its model is only roughly right.
_FIRST_FORCING, _FORCING = 0.03, 0.004
_IDEAL_CONTRACTION = 0.02
_FREE_ITERATIONS = 15  # of one solve, which a factor is not worth saving
_BOLD_STEPS = 10
_MOST_ROUNDS = 60
_MOST_ITERATIONS = 300
_FLATTEST = 1e-13  # curvature below this, against the preconditioner's, is rounding
_LEAST_CONVEXITY = 0.02  # the share of the curvature that a concave penalty must leave
_FLAT_STEP = 8.0


@with_methods
class ConjugateForm(NamedTuple):
    """Descends on the model in rounds. After each it pins what has left its box or passed 0."""

    hessian: Any  # with no values, products come from the loss
    responses: int
    rank: int  # of the Hessian, at most
    preconditioner: Preconditioner
    anderson: Anderson
    curves: Floats  # of the penalty
    diagonal: Floats  # of the Hessian
    bends: Floats  # the part of it that the other free slots cannot absorb
    free: Floats  # 1 or 0
    slots: Ints  # the free ones, last first
    counting: Ints
    move: Floats
    residual: Floats
    reaches: Floats
    scratch: Floats  # five vectors
    scalars: Floats
    counts: Ints
    sweeps: Ints  # one entry: how many products there have been

    def anticipate(self, loss: Any, moves: Floats, gradient: Floats) -> None:
        if dot(moves, moves) > 0:
            out = self.scratch[0][: len(moves)]
            self.cover(loss, len(moves), False)
            self.times_hessian(loss, moves, self.counting[: len(moves)], out)
            add_scaled(gradient, -1.0, out)

    def step(
        self,
        loss: Any,
        penalty: GroupPenalty,
        iterate: Iterate,
        size: int,
        count: int,
        damped: bool,
    ) -> None:
        """As for `ActiveSetForm`. A `damped` step is sure to point downhill."""
        lam, beta, face = iterate.lam[0], iterate.beta[0][:size], iterate.face[0]
        trial, tolerance, violation = (
            iterate.trial[0][:size],
            iterate.tolerance[0],
            iterate.violation[0],
        )
        free, move, residual = self.free[:size], self.move[:size], self.residual[:size]
        floors, ceilings, slopes, violations = (
            face[FLOOR],
            face[CEILING],
            face[SLOPE],
            face[VIOLATION],
        )
        last_violation = self.scalars[_LAST_VIOLATION] + 1e-300
        is_fixed = penalty.shape.rescaling == FIXED
        self.scalars[_HESSIAN_DEBT] += 0.3 * damped * loss.costs(size, size)[1]
        self.cover(loss, size, self.is_outdated(loss, size, violation, count, is_fixed))
        self.counts[_DIAGONAL_LIFE] -= 1
        if self.counts[_DIAGONAL_LIFE] <= 0 or damped:
            self.measure(loss, size)
        # The model leaves out how a stretch moves, and with concavity that can set it swinging.
        is_bold = not damped and (is_fixed or count < _BOLD_STEPS)
        self.counts[_IS_CONCAVE] = penalty.shape.kind != LASSO and is_bold
        self.counts[_STEPS_SEEN] *= count != _BOLD_STEPS
        for j in range(size):
            put(self.bends, j, get(self.diagonal, j) * self.scalars[_UNABSORBED])
        penalty.curve(lam, beta, slopes, self.bends, damped, self.curves)
        for j in range(size):
            is_free = get(floors, j) < get(beta, j) < get(ceilings, j)
            if get(beta, j) == 0 and get(violations, j) > 0:  # a small violation lets it rest
                is_free = False
            put(free, j, is_free or get(violations, j) > 0.3 * tolerance)
            put(residual, j, -get(slopes, j) * get(free, j))
        clear(move)
        self.absorb(size)
        forcing = _FIRST_FORCING if count < 0 else _FORCING
        if count > 0:  # the last step shows how far the model can be trusted
            forcing = max(forcing, min(0.2 * violation / last_violation, 0.15))
        goal = violation * forcing
        goal = goal if goal > 3 * tolerance else 0.5 * tolerance
        is_plain = self.minimize_model(loss, penalty, beta, face, min(goal, 0.3 * violation))
        for j in range(size):
            put(trial, j, get(beta, j) + get(move, j))
        if not damped:
            self.straighten(penalty, trial)
        if not is_plain or damped:
            self.counts[_STEPS_SEEN] = 0
        plain = self.scratch[0][:size]
        assign(plain, trial)
        self.anderson.mix(self.counts[_STEPS_SEEN], beta, trial)
        self.counts[_STEPS_SEEN] += 1
        # A mixture seeks any root, so it can turn back toward a solution that has just vanished.
        agreement = 0.0
        for j in range(size):
            agreement += (get(trial, j) - get(beta, j)) * get(move, j)
        for j in range(size):
            moved = get(trial, j) if get(free, j) and agreement > 0 else get(plain, j)
            moved = get(floors, j) if get(move, j) == get(floors, j) - get(beta, j) else moved
            moved = get(ceilings, j) if get(move, j) == get(ceilings, j) - get(beta, j) else moved
            put(trial, j, min(max(moved, get(floors, j)), get(ceilings, j)))

    def is_outdated(
        self, loss: Any, size: int, violation: float, count: int, is_fixed: bool
    ) -> bool:
        """Whether slow steps have cost as much time as a fresh stored Hessian would.

        Steps are mixed only while they converge linearly: by a stale Hessian, or a moving penalty.
        """
        scalars, (evaluation, hessian) = self.scalars, loss.costs(size, size)
        contraction = violation / (scalars[_LAST_VIOLATION] + 1e-300)
        scalars[_LAST_VIOLATION] = violation
        is_exact = hessian == 0 or not len(self.hessian.values)
        if count <= 0 or not _IDEAL_CONTRACTION < contraction < 0.95 or (is_exact and is_fixed):
            self.counts[_STEPS_SEEN] = 0
        if count > 0 and contraction > _IDEAL_CONTRACTION:
            wasted = 1 - math.log(min(contraction, 1.0)) / math.log(_IDEAL_CONTRACTION)
            scalars[_HESSIAN_DEBT] += wasted * (evaluation + size * (size + 200.0))
        return not is_exact and scalars[_HESSIAN_DEBT] > hessian

    def cover(self, loss: Any, size: int, afresh: bool) -> None:
        """Have a stored Hessian reach to these slots."""
        if len(self.hessian.values):
            if (afresh or self.counts[_KNOWN] == 0) and loss.freeze():
                self.counts[_KNOWN] = self.counts[_STEPS_SEEN] = self.counts[_DIAGONAL_LIFE] = 0
                self.scalars[_HESSIAN_DEBT] = 0.0
            if self.counts[_KNOWN] < size:
                loss.cross(self.counting[:size], self.counts[_KNOWN], self.hessian.values)
            self.counts[_KNOWN] = size

    @brief
    def measure(self, loss: Any, size: int) -> None:
        """Take the Hessian's diagonal. The same value for all of a variable's responses keeps a
        multinomial's steps from shifting them all together."""
        bends, count, self.counts[_DIAGONAL_LIFE] = self.diagonal[:size], self.responses, 25
        if len(self.hessian.values):
            for j in range(size):
                put(bends, j, self.hessian.entry(j, j))
        else:
            loss.fill_diagonal(bends)
        least = 1e-8 * max_abs(bends) + 1e-300
        for first in range(0, size, count):
            fill(
                bends[first : first + count],
                max(summed(bends[first : first + count]) / count, least),
            )

    def absorb(self, size: int) -> None:
        """Estimate the share of a slot's curvature that is left once the others have responded.

        For random columns it is 1 less the degrees of freedom per row. Where it is small, the
        penalty's own curvature is what conditions the problem.
        """
        ridge, tangent, share = self.curves[RIDGE], self.curves[TANGENT], self.scalars[_UNABSORBED]
        for _ in range(2):
            load = 0.0
            for j in range(size):
                bend = get(self.diagonal, j)
                load += get(self.free, j) * bend / (share * bend + get(ridge, j) + get(tangent, j))
            share = max(1 / (1 + load / self.rank), 0.01)
        self.scalars[_UNABSORBED] = share

    @brief
    def times_hessian(self, loss: Any, vector: Floats, slots: Ints, out: Floats) -> None:
        """out = Hessian @ vector, at least in these slots."""
        clear(out)
        self.sweeps[0] += 1
        if len(self.hessian.values):
            self.hessian.add_times(vector, out)
            return
        listed = self.scratch[4][: len(slots)]
        loss.multiply(vector, slots, listed)
        for t in range(len(slots)):
            put(out, get(slots, t), get(listed, t))

    def times_model(self, loss: Any, penalty: GroupPenalty, vector: Floats, out: Floats) -> float:
        """Returns the curvature along the vector of the model's convex part."""
        self.times_hessian(loss, vector, self.slots[: self.counts[_LISTED]], out)
        add_curvature(penalty, self.curves, vector, out)
        convex = dot(vector, out)
        if self.counts[_IS_CONCAVE]:
            take_concavity(penalty, self.curves, vector, out)
        for j in range(len(out)):
            put(out, j, get(out, j) * get(self.free, j))
        return convex

    def minimize_model(
        self, loss: Any, penalty: GroupPenalty, beta: Floats, face: Floats, goal: float
    ) -> bool:
        """Returns whether nothing was pinned."""
        size, is_plain, limit = len(beta), True, 12
        free, move, residual = self.free[:size], self.move[:size], self.residual[:size]
        way, bent = self.scratch[0][:size], self.scratch[1][:size]
        origin, downhill = self.scratch[2][:size], self.scratch[3][:size]
        for _ in range(_MOST_ROUNDS):
            count = 0
            # Backwards, so that a product's second pass begins with the columns still in cache.
            for j in range(size - 1, -1, -1):
                put(self.slots, count, j)
                count += get(free, j) != 0
            self.counts[_LISTED] = count
            assign(origin, move)
            assign(downhill, residual)
            is_solved = count == 0 or self.conjugate(loss, penalty, beta, face, goal, limit)
            for j in range(size):
                put(way, j, get(move, j) - get(origin, j))
            reaches = self.reaches[:size]
            reach = find_edges(penalty, self.curves, beta, face, origin, way, reaches)
            if reach >= 1:
                if is_solved:
                    break
                continue
            # Go as far as pays once the way is bent along the edges; the first edge always does.
            length, is_plain, change = 1.0, False, self.preconditioner.inverse[:size]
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
        self, loss: Any, penalty: GroupPenalty, beta: Floats, face: Floats, goal: float, limit: int
    ) -> bool:
        """Improve the move until it is solved, which returns True, or strays from the face."""
        size, preconditioner, scalars = len(beta), self.preconditioner, self.scalars
        free, move, residual = self.free[:size], self.move[:size], self.residual[:size]
        way, bent, count = self.scratch[0][:size], self.scratch[1][:size], self.counts[_LISTED]
        is_stored = len(self.hessian.values) > 0
        preconditioner.prepare(penalty, self.curves, self.bends, free)
        clear(way)
        last = 1.0
        for iteration in range(_MOST_ITERATIONS):
            if max_abs(residual) <= goal:
                penalty.sum_within(residual, residual, size)
                if max_abs(penalty.sums[:size]) <= goal * goal:
                    return True
            preconditioner.precondition(penalty, free, residual, bent)
            if is_stored and iteration >= (3 if preconditioner.covered[0] else _FREE_ITERATIONS):
                scalars[_FACTOR_DEBT] += 0.06 * count * size / self.responses + 8.0 * size
                if scalars[_FACTOR_DEBT] > (0.01 * count + 3.0) * count * count:
                    preconditioner.factorize(self.hessian, penalty, self.curves, self.slots[:count])
                    scalars[_FACTOR_DEBT] = 0.0
                    return False
            now = dot(residual, bent)
            for j in range(size):
                put(way, j, get(bent, j) + now / last * get(way, j))
            convex, last = self.times_model(loss, penalty, way, bent), now
            curvature = dot(way, bent) if self.counts[_IS_CONCAVE] else convex
            least = max(_LEAST_CONVEXITY * convex, _FLATTEST * now)
            length = now / (curvature if curvature > least else _FLAT_STEP * least + 1e-300)
            add_scaled(move, length, way)
            add_scaled(residual, -length, bent)
            if not curvature > least:  # the model has no minimum, so the next one has to tell
                return True
            if iteration % limit == limit - 1 or preconditioner.covered[0]:
                clear(bent)
                if find_edges(penalty, self.curves, beta, face, bent, move, self.reaches) < 1:
                    return False
        return True

    @brief
    def straighten(self, penalty: GroupPenalty, trial: Floats) -> None:
        """Take a proximal step from the model's gradient, which follows the norm's curve."""
        unit, tangent, strength, end = (
            self.curves[UNIT],
            self.curves[TANGENT],
            self.curves[STRENGTH],
            0,
        )
        target = self.scratch[0]
        for g in range(len(penalty.bounds) - 1):
            first, end = get(penalty.bounds, g), get(penalty.bounds, g + 1)
            if get(tangent, first) == 0 or inner_product(self.free, self.free, first, end) == 0:
                continue
            inverse, along = (
                1 / mean_of(self.bends, first, end),
                inner_product(unit, self.move, first, end),
            )
            for j in range(first, end):
                aside = get(self.move, j) - along * get(unit, j)
                pull = get(strength, j) * get(unit, j) + get(tangent, j) * aside
                put(target, j, get(trial, j) + pull * inverse)
            norm = math.sqrt(inner_product(target, target, first, end))
            share = max(1 - get(strength, first) * inverse / (norm + 1e-300), 0.0)
            for j in range(first, end):
                if get(self.free, j):
                    put(trial, j, get(target, j) * share)


def conjugate_form(
    hessian: Any, capacity: int, responses: int, rank: int, jitter: float
) -> ConjugateForm:
    """`responses` counts the adjacent slots that belong to one variable."""
    vectors, slots = np.zeros((17, capacity)), np.arange(capacity)
    diagonal, bends, free, move, residual, reaches = vectors[6:12]
    return ConjugateForm(
        hessian,
        responses,
        rank,
        empty_preconditioner(capacity, capacity if len(hessian.values) else 0, jitter),
        empty_anderson(capacity),
        vectors[:6],
        diagonal,
        bends,
        free,
        slots.copy(),
        slots,
        move,
        residual,
        reaches,
        vectors[12:],
        np.array([0.0, 0.0, 0.0, 1.0]),
        np.zeros(5, np.int64),
        np.zeros(1, np.int64),
    )


def note_new_columns(form: ConjugateForm) -> None:
    form.counts[_DIAGONAL_LIFE] = 0
