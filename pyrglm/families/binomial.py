"""The logistic loss: log(1 + exp(eta)) - y eta, for y in [0, 1]."""

import math

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.compiled.elementary import bounded_exp, log1p_of_fraction
from pyrglm.compiled.jit import inner
from pyrglm.compiled.lanes import get, put

_SMALLEST_CURVATURE = 1e-12


@inner
def evaluate(y: Floats, weights: Floats, eta: Floats, curvature: Floats) -> float:
    # Short loops, since long chains of dependent steps would leave the processor waiting.
    for i in range(len(eta)):
        put(curvature, i, bounded_exp(-abs(get(eta, i))))
    value = 0.0
    for i in range(len(eta)):
        value += get(weights, i) * log1p_of_fraction(get(curvature, i))
    for i in range(len(eta)):
        link, odds, weight = get(eta, i), get(curvature, i), get(weights, i)
        likelier = 1.0 / (1.0 + odds)
        rarer = odds * likelier
        side = (1.0 if link > 0 else 0.0) - get(y, i)
        value += weight * side * link
        put(eta, i, weight * (side - rarer if link > 0 else side + rarer))
        put(curvature, i, weight * (rarer * likelier + _SMALLEST_CURVATURE))
    return value


def null_intercept(y: Floats, weights: Floats, offset: Floats) -> float:
    """Exact for a constant offset, and otherwise a start."""
    return math.log(max(weights @ y, 1e-300) / max(weights @ (1 - y), 1e-300)) - weights @ offset


def saturated(y: Floats, weights: Floats) -> float:
    mixed = np.flatnonzero(y * (1 - y))
    if not len(mixed):
        return 0.0
    share = y[mixed]
    return -float(weights[mixed] @ (share * np.log(share) + (1 - share) * np.log1p(-share)))
