"""The families whose loss is a weighted sum over rows, behind one compiled type.

A compiled one has a module with three functions, for weights that sum to 1:

- `terms` gives the loss of eight rows and its first two derivatives in eta. Those that need an
  exponential are handed it;
- `null_intercept` is the intercept of the model with no columns;
- `saturated` is the lowest loss that any predictor reaches.

Any other is written in Python, and called back.
"""

from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Numbers
from pyrglm.compiled.elementary import bounded_exp
from pyrglm.compiled.hooks import ask
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import LANES, get, load, padded, put, store, zero_lanes
from pyrglm.compiled.vectors import beside
from pyrglm.families import log_linear, logistic, squared_error
from pyrglm.families.callback import BEND, EXCHANGED, LOSS, SLOPE

GAUSSIAN, BINOMIAL, POISSON, CALLBACK = range(4)
KINDS = {"gaussian": GAUSSIAN, "binomial": BINOMIAL, "poisson": POISSON}
MODULES: tuple[ModuleType, ...] = (squared_error, logistic, log_linear)

_CHUNK = 64
_NONE = np.empty(0)


@with_methods
class Pointwise(NamedTuple):
    """A response with its weights, which sum to 1, and its offset. See `pointwise`."""

    kind: int
    y: Floats
    weights: Floats
    offset: Floats  # empty if there is none
    exchange: Floats  # of a callback
    log_y: Floats  # of Poisson counts

    def differentiate(self, start: int, eta: Floats, curvature: Floats) -> Any:
        """Overwrite eta, for the rows from `start`, with the loss's derivative.

        eta is a padded vector, or rows by lanes. Returns the loss by lanes.
        """
        y, weights, offset = self.y[start:], self.weights[start:], self.offset[start:]
        log_y = self.log_y[start:]
        stride, value = LANES if eta.ndim == 1 else 1, zero_lanes(eta)
        chunk = (EXCHANGED // LANES if self.kind == CALLBACK else _CHUNK) * stride
        # Two short loops, since one long chain of dependent steps leaves the processor waiting.
        for first in range(0, len(eta), chunk):
            end = min(first + chunk, len(eta))
            for i in range(first, end, stride):
                link = load(eta, i)
                if len(offset):
                    link += beside(eta, offset, i)
                    store(eta, i, link)
                if self.kind == CALLBACK:
                    store(self.exchange, (i - first) * (LANES // stride), link)
                elif self.kind != GAUSSIAN:
                    power = logistic.exponent(link) if self.kind == BINOMIAL else link
                    store(curvature, i, bounded_exp(power))
            if self.kind == CALLBACK:
                ask(self.exchange, start + first, start + end, LANES // stride)
            for i in range(first, end, stride):
                link, response, weight = load(eta, i), beside(eta, y, i), beside(eta, weights, i)
                if self.kind == BINOMIAL:
                    loss, slope, bend = logistic.terms(link, response, load(curvature, i))
                elif self.kind == POISSON:
                    log, mean = beside(eta, log_y, i), load(curvature, i)
                    loss, slope, bend = log_linear.terms(link, response, log, mean)
                elif self.kind == GAUSSIAN:
                    loss, slope, bend = squared_error.terms(link, response)
                else:
                    at = (i - first) * (LANES // stride)
                    loss, slope = load(self.exchange, LOSS + at), load(self.exchange, SLOPE + at)
                    bend = load(self.exchange, BEND + at)
                value += weight * loss
                store(eta, i, weight * slope)
                store(curvature, i, weight * bend)
        return value

    def bend(self, curvature: Floats, vector: Numbers) -> None:
        """Multiply a vector, or eight lanes, by the Hessian in eta that `curvature` describes."""
        for i in range(len(vector)):
            put(vector, i, get(vector, i) * get(curvature, i))


def pointwise(
    kind: int, y: Floats, weights: Floats, offset: Floats | None, exchange: Floats = _NONE
) -> Pointwise:
    """The family, padded with rows of weight 0."""
    n = len(y)
    rows = np.zeros((2 if offset is None else 3, padded(n)))
    rows[0, :n], rows[1, :n] = y, weights
    log_y = log_linear.logs(rows[0]) if kind == POISSON else _NONE
    if offset is None:
        return Pointwise(kind, rows[0], rows[1], _NONE, exchange, log_y)
    rows[2, :n] = offset
    return Pointwise(kind, rows[0], rows[1], rows[2], exchange, log_y)
