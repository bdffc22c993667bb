"""Spline bases of one variable, without an intercept. Each maps (n,) values to (n, df) columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.results.frozen import FrozenArrays

_INSET = 1 / 8  # how far a knot moves off a boundary, as a share of the gap to the next knot


@dataclass(frozen=True, eq=False)
class Basis(FrozenArrays):
    """`knots` are sorted and within `boundary`. If the boundary has no width, all columns are 0."""

    knots: Floats
    boundary: tuple[float, float]
    degree: int = 3

    @property
    def df(self) -> int:
        return len(self.knots) + self.degree

    def __call__(self, values: Floats) -> Floats:
        low, high = self.boundary
        return self._columns(values) if low < high else np.zeros((len(values), self.df))

    def _columns(self, values: Floats) -> Floats:
        raise NotImplementedError

    def _b_splines(self) -> Any:
        """The B-splines but for the first, as one function with a value for each."""
        from scipy.interpolate import BSpline

        (low, high), order = self.boundary, self.degree + 1
        # A knot on a boundary only adds a B-spline that is 0 everywhere.
        inside = self.knots[(low < self.knots) & (self.knots < high)]
        vanishing = int(np.count_nonzero(self.knots == low))
        picks = np.eye(len(inside) + order, len(self.knots) + self.degree, vanishing - 1)
        knots = np.concatenate([[low] * order, inside, [high] * order])
        return BSpline.construct_fast(knots, picks, self.degree)


class BSplineBasis(Basis):
    """R's `bs`. Beyond the boundary, the outermost polynomials continue."""

    def _columns(self, values: Floats) -> Floats:
        return self._b_splines()(values)


class NaturalBasis(Basis):
    """R's `ns`: cubic splines that are straight lines at the boundary and beyond it."""

    @property
    def df(self) -> int:
        return len(self.knots) + 1

    def _columns(self, values: Floats) -> Floats:
        cubics, nearest = self._b_splines(), values.clip(*self.boundary)
        columns = cubics(nearest)
        if len(outside := np.flatnonzero(values != nearest)):
            columns[outside] += (values - nearest)[outside, None] * cubics(nearest[outside], 1)
        # The combinations with no second derivative at either end; adding 0 fixes R's signs.
        bends = cubics(self.boundary, 2).T + 0.0
        return columns @ np.linalg.qr(bends, mode="complete")[0][:, 2:]


class TruncatedPowerBasis(Basis):
    """u, ..., u^degree, then max(u - knot, 0)^degree, with the boundary at u = 0 and u = 1."""

    def _columns(self, values: Floats) -> Floats:
        low, high = self.boundary
        powers = np.vander((values - low) / (high - low), self.degree + 1, increasing=True)[:, 1:]
        beyond = np.maximum(values[:, None] - self.knots, 0.0) / (high - low)
        return np.hstack([powers, beyond**self.degree])


def quantile_knots(
    ordered: Floats,
    count: int,
    natural: bool,
    boundary: tuple[float, float] | None = None,
    counts: Floats | None = None,
) -> Floats:
    """Knots at equally spaced quantiles of sorted values, moved off the boundary as in R.

    If they all lie on one boundary R leaves them there, and then has no natural spline. So for a
    natural spline those move too. The boundary is at the extremes by default. With `counts`, each
    value stands for so many.
    """
    total = len(ordered) if counts is None else counts.sum()
    below, part = np.divmod((total - 1) * np.arange(1, count + 1), count + 1)
    sides = np.array([below, below + (part > 0)])
    if counts is not None:
        sides = counts.cumsum()[:-1].searchsorted(sides + 0.5)
    knots, above = ordered[sides]
    knots += part / (count + 1) * (above - knots)
    low, high = boundary or (ordered[0], ordered[-1])
    for edge, opposite, inward in ((low, high, knots), (high, low, knots[::-1])):
        stuck = np.count_nonzero(inward == edge)
        if stuck and (stuck < count or natural):
            inward[:stuck] += _INSET * ((inward[stuck] if stuck < count else opposite) - edge)
    return knots
