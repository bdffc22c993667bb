"""Concave penalties, as functions of a size t and of their slope a at 0."""

import math
from typing import NamedTuple

from pyrglm.compiled.jit import inlined, with_methods

# The first three act on a group's norm, and the bi-level ones on its coefficients' sizes.
LASSO, MCP, SCAD, GEL, CMCP, BRIDGE = range(6)
# Where the stretch comes from: `Shape.stretch`; the largest curvature of a row; or each column's.
FIXED, LARGEST_MEAN, HAZARD = range(3)

_STEEPEST = 1e100


@inlined
def profile(kind: int, gamma: float, a: float, t: float) -> tuple[float, float, float]:
    """The value, the slope and minus the curvature of the lasso, of SCAD, or else of MCP."""
    knee = a if kind == SCAD else 0.0
    sag = 0.0 if kind == LASSO else 1 / (gamma - 1) if kind == SCAD else 1 / gamma
    end = math.inf if kind == LASSO else gamma * a
    level = min(t, end)
    past = max(level - knee, 0.0)
    slope = a - sag * past if t < end else 0.0
    return a * level - 0.5 * sag * past * past, slope, sag if (knee <= t) & (t < end) else 0.0


@with_methods
class Shape(NamedTuple):
    """A stretch v turns P(t) into P(v t) / v for a norm, and t into t / v in a bi-level sum.

    It also multiplies the ridge term. One that depends on the fit is held fixed in derivatives.
    """

    kind: int = LASSO
    gamma: float = 3.0
    tau: float = 1 / 3
    stretch: float = 1.0
    rescaling: int = FIXED

    def within(self, a: float, t: float) -> tuple[float, float, float]:
        """As `profile`, for what one coefficient adds to its group's sum."""
        return profile(MCP, self.gamma, math.sqrt(a), t) if self.kind == CMCP else (t, 1.0, 0.0)

    def across(self, a: float, total: float, count: int) -> tuple[float, float]:
        """The slope and minus the curvature of a bi-level penalty in the sum of a group."""
        if self.kind == GEL:
            share = math.exp(-self.tau * total / a)
            return a * share, self.tau * share
        if self.kind == CMCP:
            sag = 2 / (count * self.gamma * math.sqrt(a))
            slope = max(math.sqrt(a) - sag * total, 0.0)
            return slope, sag * (slope > 0)
        if total == 0:
            return _STEEPEST, 0.0
        slope = min(a * self.gamma * total ** (self.gamma - 1), _STEEPEST)
        return slope, slope * (1 - self.gamma) / total
