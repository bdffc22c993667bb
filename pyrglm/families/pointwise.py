"""The families whose loss is a weighted sum over rows, behind one compiled type.

Each has a module with three functions, for weights that sum to 1:

- `terms` gives the loss of eight rows and its first two derivatives in eta. Those that need an
  exponential are handed it;
- `null_intercept` is the intercept of the model with no columns;
- `saturated` is the lowest loss that any predictor reaches.
"""

from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.compiled.elementary import bounded_exp
from pyrglm.compiled.jit import inlined, kernel, with_methods
from pyrglm.compiled.lanes import LANES, get, load, store, total, zero_lanes
from pyrglm.families import log_linear, logistic, squared_error

GAUSSIAN, BINOMIAL, POISSON = range(3)
KINDS = {"gaussian": GAUSSIAN, "binomial": BINOMIAL, "poisson": POISSON}
MODULES: tuple[ModuleType, ...] = (squared_error, logistic, log_linear)

_CHUNK = 64
_NO_OFFSET = np.empty(0)


@inlined
def _beside(eta: Floats, by_row: Floats, i: int) -> Any:
    """What goes with the lanes of eta at i: eight rows, or one row for all eight lambdas."""
    if eta.ndim == 1:
        return load(by_row, i)
    return get(by_row, i)


@with_methods
class Pointwise(NamedTuple):
    """A response with its weights, which sum to 1, and its offset. See `pointwise`."""

    kind: int
    y: Floats
    weights: Floats
    offset: Floats  # empty if there is none

    def differentiate(self, start: int, eta: Floats, curvature: Floats) -> Any:
        """Overwrite eta, for the rows from `start`, with the loss's derivative.

        eta is a padded vector, or rows by lanes. Returns the loss by lanes.
        """
        y, weights, offset = self.y[start:], self.weights[start:], self.offset[start:]
        stride, value = LANES if eta.ndim == 1 else 1, zero_lanes(eta)
        # Two short loops, since one long chain of dependent steps leaves the processor waiting.
        for first in range(0, len(eta), _CHUNK * stride):
            end = min(first + _CHUNK * stride, len(eta))
            for i in range(first, end, stride):
                link = load(eta, i)
                if len(offset):
                    link += _beside(eta, offset, i)
                    store(eta, i, link)
                if self.kind != GAUSSIAN:
                    power = logistic.exponent(link) if self.kind == BINOMIAL else link
                    store(curvature, i, bounded_exp(power))
            for i in range(first, end, stride):
                link, response, weight = load(eta, i), _beside(eta, y, i), _beside(eta, weights, i)
                if self.kind == BINOMIAL:
                    loss, slope, bend = logistic.terms(link, response, load(curvature, i))
                elif self.kind == POISSON:
                    loss, slope, bend = log_linear.terms(link, response, load(curvature, i))
                else:
                    loss, slope, bend = squared_error.terms(link, response)
                value += weight * loss
                store(eta, i, weight * slope)
                store(curvature, i, weight * bend)
        return value


def padded(n: int) -> int:
    """The length of a vector of n rows that fills its last lanes."""
    return n + -n % LANES


def pointwise(kind: int, y: Floats, weights: Floats, offset: Floats | None) -> Pointwise:
    """The family, padded with rows of weight 0."""
    n = len(y)
    rows = np.zeros((2 if offset is None else 3, padded(n)))
    rows[0, :n], rows[1, :n] = y, weights
    if offset is None:
        return Pointwise(kind, rows[0], rows[1], _NO_OFFSET)
    rows[2, :n] = offset
    return Pointwise(kind, rows[0], rows[1], rows[2])


@kernel
def _at_constant(family: Pointwise, intercept: float, eta: Floats, curvature: Floats) -> Any:
    for i in range(len(eta)):
        eta[i] = intercept
    value = magnitude = 0.0
    for start in range(0, len(eta), len(curvature)):
        value += total(family.differentiate(start, eta[start : start + len(curvature)], curvature))
    for i in range(len(eta)):
        magnitude += abs(eta[i]) + family.weights[i] * abs(family.y[i])
    return value, magnitude


def at_constant(family: Pointwise, intercept: float) -> tuple[float, Floats, float]:
    """For the model with only this intercept: the loss, its padded derivative in each row, and
    the size of the terms that add up to a gradient."""
    eta, curvature = np.empty(len(family.y)), np.empty(_CHUNK * LANES)
    value, magnitude = _at_constant(family, intercept, eta, curvature)
    return value, eta, magnitude
