"""The conjugate form: the quadratic step by conjugate gradients, for any loss and any groups."""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import LANES, get, put
from pyrglm.compiled.vectors import add_scaled, assign, dot
from pyrglm.penalties.groups import MEAN_BEND, STRENGTH, TANGENT, UNIT, GroupPenalty
from pyrglm.penalties.shapes import FIXED, GEL, LASSO
from pyrglm.solver.anderson import Anderson, empty_anderson
from pyrglm.solver.conjugate_gradients import Descent, empty_descent
from pyrglm.solver.curvature import IDEAL_CONTRACTION, Curvature
from pyrglm.solver.iterate import CEILING, FLOOR, SLOPE, VIOLATION, Iterate

# The share of the violation that a step may leave, since its model is only roughly right.
_FIRST_FORCING, _FORCING, _LOOSEST_FORCING = 0.02, 0.002, 0.15
_BOLD_STEPS = 10
_FAR = 1e60
_SLIGHT_KINK = 0.1  # of the violation


@with_methods
class ConjugateForm(NamedTuple):
    """Poses each step as a `Descent`, and turns its move into the trial point."""

    descent: Descent
    anderson: Anderson
    curves: Floats  # of the penalty
    free: Floats  # 1 or 0
    move: Floats
    steps_seen: Ints  # one entry, for the mixture
    last_violation: Floats  # one entry
    scratch: Floats  # three vectors

    def anticipate(self, loss: Any, moves: Floats, gradient: Floats) -> None:
        if dot(moves, moves) > 0:
            curvature, out = self.descent.model.curvature, self.scratch[0][: len(moves)]
            curvature.cover(loss, len(moves), False)
            curvature.aim_at(loss, curvature.counting[: len(moves)])
            curvature.times(loss, moves, out)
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
        model, curvature, free = self.descent.model, self.descent.model.curvature, self.free[:size]
        is_fixed = penalty.shape.rescaling == FIXED
        beta, face, trial = iterate.beta[0][:size], iterate.face[0], iterate.trial[0][:size]
        tolerance, violation = iterate.tolerance[0], iterate.violation[0]
        contraction = violation / (self.last_violation[0] + 1e-300) if count > 0 else 0.0
        self.last_violation[0] = violation
        is_new = curvature.renew(loss, size, contraction, damped)
        # The model leaves out how a stretch moves, and with concavity that can set it swinging.
        is_bold = not damped and (is_fixed or count < _BOLD_STEPS)
        is_concave = penalty.shape.kind != LASSO and is_bold
        penalty.curve(iterate.lam[0], beta, face[SLOPE], curvature.bends, damped, self.curves)
        self.open_face(penalty, iterate, size, _SLIGHT_KINK * violation * is_concave)
        curvature.absorb(self.curves, free)
        model.pack(loss, penalty.bounds, self.curves, beta, face, free, is_concave)

        forcing = _FIRST_FORCING if count < 0 else _FORCING
        goal = violation * max(forcing, min(0.2 * contraction, _LOOSEST_FORCING))
        goal = goal if goal > 10 * tolerance else 0.6 * tolerance  # finish, when the end is near
        goal, move = min(goal, 0.3 * violation), self.move[:size]
        is_plain = self.descent.minimize_model(loss, goal, damped, move, free)
        assign(trial, beta)
        add_scaled(trial, 1.0, self.move)
        if not damped and penalty.shape.kind < GEL:
            self.straighten(penalty, trial)
        # Steps are mixed while they converge linearly: by a stale Hessian, or a moving penalty.
        is_linear = IDEAL_CONTRACTION < contraction < 0.95 and (
            not is_fixed or curvature.goes_stale(loss, size)
        )
        self.steps_seen[0] *= (
            is_linear and is_plain and not (is_new or damped or count == _BOLD_STEPS)
        )
        self.blend(beta, face, trial)
        if curvature.products[0] > curvature.products[1]:
            iterate.cancelled[0] = 1

    def open_face(self, penalty: GroupPenalty, iterate: Iterate, size: int, slight: float) -> None:
        """Free what lies inside its box, and the violators. A slight kink is no edge."""
        beta, face, least = iterate.beta[0], iterate.face[0], 0.3 * iterate.tolerance[0]
        floors, ceilings, violations = face[FLOOR], face[CEILING], face[VIOLATION]
        for j in range(size):
            b, violation = get(beta, j), get(violations, j)
            is_inside = (
                (get(floors, j) < b) & (b < get(ceilings, j)) & ((b != 0) | (violation == 0))
            )
            put(self.free, j, is_inside | (violation > least))
        for j in range(size if slight > 0 else 0):
            if get(self.free, j) and iterate.lam[0] * get(penalty.local.l1, j) < slight:
                put(floors, j, get(penalty.net.lower, j))
                put(ceilings, j, get(penalty.net.upper, j))

    def straighten(self, penalty: GroupPenalty, trial: Floats) -> None:
        """Take a proximal step from the model's gradient, which follows the norm's curve."""
        curves, free, move = self.curves, self.free, self.move
        unit, tangent, strength = curves[UNIT], curves[TANGENT], curves[STRENGTH]
        target, reaches, shrunk = self.scratch[0], self.scratch[1], self.scratch[2]
        penalty.sum_groups(unit, move, penalty.sums)
        along, mean_bends = penalty.sums, curves[MEAN_BEND]
        for j in range(penalty.grouped()):
            aside, inverse = get(move, j) - get(along, j) * get(unit, j), 1 / get(mean_bends, j)
            pull = get(strength, j) * get(unit, j) + get(tangent, j) * aside
            pinned = _FAR * get(trial, j)  # at 0, or at a limit
            put(target, j, get(trial, j) + pull * inverse if get(free, j) else pinned)
            put(reaches, j, get(strength, j) * inverse)
        penalty.shrink_all(target, reaches, shrunk)
        for j in range(penalty.grouped()):
            is_curved = (get(tangent, j) != 0) & (get(free, j) != 0)
            put(trial, j, get(shrunk, j) if is_curved else get(trial, j))

    def blend(self, beta: Floats, face: Floats, trial: Floats) -> None:
        """Mix the step with those before it, and put what has reached an edge exactly there."""
        free, move, plain = self.free, self.move, self.scratch[0][: len(beta)]
        floors, ceilings = face[FLOOR], face[CEILING]
        assign(plain, trial)
        self.anderson.mix(self.steps_seen[0], beta, trial)
        self.steps_seen[0] += 1
        # A mixture seeks any root, so it can turn back toward a solution that has just vanished.
        agreement = 0.0
        for j in range(len(beta)):
            agreement += (get(trial, j) - get(beta, j)) * get(move, j)
        for j in range(len(beta)):
            moved = get(trial, j) if (get(free, j) != 0) & (agreement > 0) else get(plain, j)
            moved = get(floors, j) if get(move, j) == get(floors, j) - get(beta, j) else moved
            moved = get(ceilings, j) if get(move, j) == get(ceilings, j) - get(beta, j) else moved
            put(trial, j, min(max(moved, get(floors, j)), get(ceilings, j)))


def conjugate_form(curvature: Curvature, jitter: float) -> ConjugateForm:
    capacity = len(curvature.diagonal)
    rows = np.zeros((12, capacity + LANES))
    state = rows[:7], rows[7], rows[8], np.zeros(1, np.int64), np.zeros(1), rows[9:]
    return ConjugateForm(empty_descent(curvature, jitter), empty_anderson(capacity), *state)
