"""How far a step may be carried on, and when the steps end. Python and compiled code share it."""

import math
from typing import NamedTuple

from pyrglm.compiled.jit import inner

RUNNING, FINISHED, EMPTIED = range(3)

# The objective has many local minima, and R's small steps stop at the first on their way. Momentum
# is held to what would coast this far, so it hurries along the same way and does not cut corners.
_REACH = 1e-3


class Goal(NamedTuple):
    """When to stop: by R's rule on the objective, or once no entry moves by more than `tol`."""

    as_r: bool
    tol: float
    most_steps: int


@inner
def momentum(age: int, moved: float) -> float:
    """Nesterov's share of the last step, `age` steps after one that ran uphill."""
    return max(0.0, min(age / (age + 3), 1 - moved / _REACH))


@inner
def r_stops(previous: float, current: float, tol: float) -> bool:
    """R's rule. `previous` is infinite at the first step."""
    return previous < math.inf and previous - current <= tol * current
