"""The elastic net with limits."""

from typing import Any, NamedTuple

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import get, put


@with_methods
class ElasticNet(NamedTuple):
    """lambda * sum_j (l1_j |b_j| + l2_j b_j^2 / 2), for lower_j <= b_j <= upper_j."""

    l1: Floats
    l2: Floats
    lower: Floats
    upper: Floats

    def follow(self, loss: Any, size: int) -> None:
        """This penalty does not depend on the fit."""

    def rise(self, lam: float, beta: Floats, trial: Floats) -> float:
        """How much higher the penalty is at trial than at beta."""
        value = 0.0
        for j in range(len(trial)):
            old, new = get(beta, j), get(trial, j)
            value += get(self.l1, j) * (abs(new) - abs(old))
            value += 0.5 * get(self.l2, j) * (new - old) * (new + old)
        return lam * value

    def confine(self, near: Floats, beta: Floats) -> None:
        """Clip beta to the limits and, where the penalty has a kink, to the signs of `near`.

        What is at a limit in `near` stays exactly there.
        """
        for j in range(len(beta)):
            kinked, side = get(self.l1, j) > 0, get(near, j)
            floor = 0.0 if kinked and side >= 0 else get(self.lower, j)
            ceiling = 0.0 if kinked and side <= 0 else get(self.upper, j)
            is_held = (side == get(self.lower, j)) | (side == get(self.upper, j))
            put(beta, j, side if is_held else min(max(get(beta, j), floor), ceiling))

    def linearize(self, lam: float, beta: Floats, gradient: Floats, face: Floats) -> None:
        """Describe the box around beta, on its downhill side, in which the objective is smooth.

        The rows of `face` become the objective's slope there, the box's floor and ceiling, and
        each coefficient's violation of the optimality conditions.
        """
        slopes, floors, ceilings, violations = face[0], face[1], face[2], face[3]
        for j in range(len(beta)):
            b, kink = get(beta, j), lam * get(self.l1, j)
            smooth = get(gradient, j) + lam * get(self.l2, j) * b
            rising = (b > 0) | ((b == 0) & (smooth < 0))
            slope = smooth + kink if rising else smooth - kink
            lower, upper = get(self.lower, j), get(self.upper, j)
            floor = 0.0 if rising & (kink > 0) else lower
            ceiling = 0.0 if (not rising) & (kink > 0) else upper
            blocked = ((b <= floor) & (slope >= 0)) | ((b >= ceiling) & (slope <= 0))
            put(slopes, j, slope)
            put(floors, j, floor)
            put(ceilings, j, ceiling)
            put(violations, j, 0.0 if blocked else abs(slope))

    def census(self, beta: Floats) -> tuple[int, bool]:
        """The number of non-zero coefficients, and whether one of them sits at a limit."""
        count, limited = 0, False
        for j in range(len(beta)):
            b = get(beta, j)
            count += b != 0
            limited |= (b != 0) & ((b == get(self.lower, j)) | (b == get(self.upper, j)))
        return count, limited
