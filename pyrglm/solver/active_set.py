"""The quadratic step by an active-set method, on the Gram system or the dual system.

The system may be stale: gradients are exact, so that costs steps and never accuracy.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import assign
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.solver.anderson import Anderson, empty_anderson
from pyrglm.solver.dual_system import DualSystem
from pyrglm.solver.gram_system import GramSystem
from pyrglm.solver.iterate import CEILING, FLOOR, SLOPE, VIOLATION, Iterate

_DEBT, _LAST_VIOLATION, _STEPS_SEEN, _RIDGE_LAMBDA = range(4)
_IDEAL_CONTRACTION = 1e-3
_BOLD_STEPS = 25
_BOLD_REACH = 0.25  # of the rest of a step, within which edges count as reached


@with_methods
class ActiveSetForm(NamedTuple):
    """Takes Newton steps in the free coefficients, and pins those that reach their box."""

    system: GramSystem | DualSystem
    anderson: Anderson
    free: Bools
    scalars: Floats
    slots: Ints  # scratch
    rhs: Floats
    move: Floats
    reach: Floats
    ridge: Floats

    def anticipate(self, loss: Any, moves: Floats, gradient: Floats) -> None:
        """Take from a gradient what these few moves add to it."""
        count = 0
        for j in range(len(moves)):
            put(self.slots, count, j)
            count += get(moves, j) != 0
        if count:
            self.system.couple(loss, self.slots[:count], moves, gradient)

    def step(
        self,
        loss: Any,
        penalty: ElasticNet,
        iterate: Iterate,
        size: int,
        count: int,
        damped: bool,
    ) -> None:
        """Fill in the trial point of step `count` at this lambda; `damped` if one fell short."""
        lam, beta, face = iterate.lam[0], iterate.beta[0][:size], iterate.face[0]
        trial, scalars = iterate.trial[0][:size], self.scalars
        if self.is_stale(loss, face[VIOLATION][:size], count) or damped:
            self.system.restart(loss, lam)
            for j in range(size):
                self.free[j] = False
            scalars[_DEBT], scalars[_STEPS_SEEN], scalars[_RIDGE_LAMBDA] = 0.0, 0.0, lam
        scalars[_LAST_VIOLATION] = iterate.violation[0]
        for j in range(size):
            put(self.ridge, j, scalars[_RIDGE_LAMBDA] * get(penalty.l2, j))
        self.choose(loss, beta, face, 0.3 * iterate.tolerance[0])
        bold = not damped and count < _BOLD_STEPS
        self.descend(loss, lam, beta, face, trial, bold)
        self.anderson.mix(int(scalars[_STEPS_SEEN]), beta, trial)
        scalars[_STEPS_SEEN] += 1
        floors, ceilings, plain = face[FLOOR], face[CEILING], self.anderson.targets[-1]
        for j in range(size):
            mixed = min(max(get(trial, j), get(floors, j)), get(ceilings, j))
            put(trial, j, mixed if self.free[j] else get(plain, j))

    def is_stale(self, loss: Any, violations: Floats, count: int) -> bool:
        """Whether slow steps have cost as much time as a fresh system would."""
        scalars, free, left = self.scalars, 0, 0.0
        for j in range(len(violations)):
            if self.free[j]:
                free += 1
                left = max(left, get(violations, j))
        step_cost, restart_cost = self.system.overheads(loss, len(violations), free)
        contraction = left / (scalars[_LAST_VIOLATION] + 1e-300)
        if count <= 0 or contraction < _IDEAL_CONTRACTION:
            scalars[_STEPS_SEEN] = 0
        else:
            if contraction > 0.8 and scalars[_STEPS_SEEN] > 1:
                scalars[_STEPS_SEEN] = 0  # the mixture has stalled, as it can across kinks
            wasted = 1 - math.log(min(contraction, 1.0)) / math.log(_IDEAL_CONTRACTION)
            scalars[_DEBT] += wasted * (step_cost + 30.0 * len(violations) + 1000.0)
        return free == 0 or scalars[_DEBT] > restart_cost

    def choose(self, loss: Any, beta: Floats, face: Floats, least: float) -> None:
        """Free what lies inside its box, and the worst violators on its edge."""
        floors, ceilings, violations = face[FLOOR], face[CEILING], face[VIOLATION]
        slots, size = self.slots, len(beta)
        leaving, joining, waiting, inside, worst = 0, 0, 0, 0, 0.0
        squares = 0.0
        for j in range(size):
            violation = get(violations, j)
            if get(floors, j) < get(beta, j) < get(ceilings, j):
                inside += 1
                squares += violation * violation
            elif self.free[j]:
                if violation == 0:
                    slots[leaving], self.free[j] = j, False
                    leaving += 1
            elif violation > least:
                put(self.reach, waiting, violation)
                waiting += 1
                worst = max(worst, violation)
        self.system.release(loss, slots[:leaving], self.ridge)
        # A violation no larger than those inside may well vanish with them.
        least = max(least, 1.5 * math.sqrt(squares / (inside + 1)))
        for _ in range(12):
            crowd = 0
            for t in range(waiting):
                crowd += get(self.reach, t) > least
            if crowd <= 8 + inside // 2:
                break
            least += 0.25 * (worst - least)
        for j in range(size):
            if not self.free[j] and (
                get(violations, j) > least or get(floors, j) < get(beta, j) < get(ceilings, j)
            ):
                slots[joining], self.free[j] = j, True
                joining += 1
        if joining:
            self.system.admit(loss, slots[:joining], self.ridge, face[SLOPE][:size])

    def descend(
        self,
        loss: Any,
        lam: float,
        beta: Floats,
        face: Floats,
        trial: Floats,
        bold: bool,
    ) -> None:
        """Minimise the model over the free coefficients, pinning those that leave their box.

        Moving to the first edge and pinning there always descends. A `bold` step also pins the
        next few on its way, which spares solves and nearly always descends too.
        """
        size, floors, ceilings, slopes = len(beta), face[FLOOR], face[CEILING], face[SLOPE]
        rhs, move, reach, slots = self.rhs[:size], self.move[:size], self.reach, self.slots
        assign(trial, beta)
        for j in range(size):
            put(rhs, j, -get(slopes, j))
        while True:
            self.system.solve(loss, lam, rhs, move)
            crossing, length = 0, 1.0
            for j in range(size):
                end = get(trial, j) + get(move, j)
                if (end < get(floors, j)) | (end > get(ceilings, j)):
                    edge = get(floors, j) if get(move, j) < 0 else get(ceilings, j)
                    slots[crossing], reach[crossing] = j, (edge - get(trial, j)) / get(move, j)
                    length = min(length, reach[crossing])
                    crossing += 1
            horizon = length
            if bold and length > 0 and crossing <= 2 + size // 16:
                horizon += _BOLD_REACH * (1 - length)
            for j in range(size):
                moved = get(trial, j) + length * get(move, j)
                put(trial, j, min(max(moved, get(floors, j)), get(ceilings, j)))
                put(rhs, j, (1 - length) * get(rhs, j))
            if crossing == 0:
                return
            pinned = 0
            for t in range(crossing):
                if reach[t] <= horizon or reach[t] == length:
                    j = slots[t]
                    edge = get(floors, j) if get(move, j) < 0 else get(ceilings, j)
                    move[j], trial[j] = edge - trial[j], edge
                    slots[pinned], self.free[j] = j, False
                    pinned += 1
            if horizon > length:
                self.system.couple(loss, slots[:pinned], move, rhs)
            self.system.release(loss, slots[:pinned], self.ridge)


def active_set_form(system: GramSystem | DualSystem, capacity: int) -> ActiveSetForm:
    rhs, move, reach, ridge = np.empty((4, capacity))
    return ActiveSetForm(
        system,
        empty_anderson(capacity),
        np.zeros(capacity, np.bool_),
        np.zeros(4),
        np.empty(capacity, np.int64),
        rhs,
        move,
        reach,
        ridge,
    )
