"""grpreg's penalties as slopes, in plain NumPy. The degrees of freedom and `verify` use them.

Solutions run along the last axis. `stretch` is the v of R's rescaled equations.
"""

from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.models.groups.data import GroupData

_BILEVEL = ("gel", "cMCP", "gBridge")


class Penalty(NamedTuple):
    name: str
    alpha: float
    gamma: float
    tau: float

    @property
    def is_bilevel(self) -> bool:
        return self.name in _BILEVEL

    def norm_slopes(self, strengths: Floats, norms: Floats, stretch: Floats | float) -> Floats:
        """Along each group's norm, ridge included. A strength is lambda times the multiplier."""
        a, t = self.alpha * strengths, stretch * norms
        if self.name == "grMCP":
            a = np.maximum(a - t / self.gamma, 0.0)
        elif self.name == "grSCAD":
            a = np.minimum(a, np.maximum(self.gamma * a - t, 0.0) / (self.gamma - 1))
        return a if self.alpha == 1 else a + (1 - self.alpha) * strengths * t

    def coefficient_slopes(
        self, strengths: Floats, sizes: Floats, stretch: Floats | float, bounds: Ints, counts: Ints
    ) -> Floats:
        """Along each coefficient's absolute value, for a bi-level penalty, ridge included.

        Group g has counts[g] columns. Those from bounds[g] to bounds[g + 1] of `sizes` are given,
        and any others are 0.
        """
        starts, given = bounds[:-1], np.diff(bounds)
        is_free, stretched = strengths == 0, sizes / stretch
        a = np.where(is_free, 1.0, self.alpha * strengths)
        if self.name == "cMCP":
            q = np.sqrt(a)
            each = q.repeat(given, axis=0)
            level = np.minimum(stretched, self.gamma * each)
            totals = np.add.reduceat(level * (each - level / (2 * self.gamma)), starts)
            outer = np.maximum(q - 2 * totals / (counts[:, None] * self.gamma * q), 0.0)
            inner = np.maximum(each - sizes / self.gamma, 0.0)
        else:
            totals, inner = np.add.reduceat(stretched, starts), np.ones(1)
            if self.name == "gel":
                outer = a * np.exp(-self.tau * totals / a)
            else:
                outer = a * self.gamma * np.maximum(totals, 1e-100) ** (self.gamma - 1)
        slopes = np.where(is_free, 0.0, outer).repeat(given, axis=0) * inner
        if self.alpha < 1:
            slopes += (1 - self.alpha) * strengths.repeat(given, axis=0) * stretch * sizes
        return slopes


def row_stretch(data: GroupData, eta: Floats) -> Floats | float:
    """The stretch of each solution, where all columns share one."""
    if data.family == "poisson":
        return np.exp(eta.max(axis=0, where=data.weights[:, None] > 0, initial=-np.inf))
    return 0.25 if data.family == "binomial" else 1.0
