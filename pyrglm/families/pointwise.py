"""The families whose loss is a weighted sum over rows, behind one compiled type.

Each has a module with three functions, for weights that sum to 1:

- `evaluate` returns the loss, overwrites eta with its derivative and fills in its curvature;
- `null_intercept` is the intercept of the model with no columns;
- `saturated` is the lowest loss that any predictor reaches.
"""

from types import ModuleType
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import kernel, with_methods
from pyrglm.compiled.lanes import get, put
from pyrglm.families import binomial, gaussian, poisson

GAUSSIAN, BINOMIAL, POISSON = range(3)
KINDS = {"gaussian": GAUSSIAN, "binomial": BINOMIAL, "poisson": POISSON}
MODULES: tuple[ModuleType, ...] = (gaussian, binomial, poisson)


@with_methods
class Pointwise(NamedTuple):
    """A response with its weights, which sum to 1, and its offset."""

    kind: int
    y: Floats
    weights: Floats
    offset: Floats

    def differentiate(self, start: int, eta: Floats, curvature: Floats) -> float:
        """The loss on the rows from `start`. Overwrites eta with the loss's derivative."""
        y, weights, offset = self.y[start:], self.weights[start:], self.offset[start:]
        for i in range(len(eta)):
            put(eta, i, get(eta, i) + get(offset, i))
        if self.kind == BINOMIAL:
            return binomial.evaluate(y, weights, eta, curvature)
        if self.kind == POISSON:
            return poisson.evaluate(y, weights, eta, curvature)
        return gaussian.evaluate(y, weights, eta, curvature)


@kernel
def _differentiate(family: Pointwise, eta: Floats, curvature: Floats) -> float:
    return family.differentiate(0, eta, curvature)


def at_constant(family: Pointwise, intercept: float) -> tuple[float, Floats]:
    """The loss and its derivative in each row, for the model with only this intercept."""
    eta = np.full(len(family.y), intercept)
    return _differentiate(family, eta, np.empty_like(eta)), eta
