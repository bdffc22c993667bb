"""The Poisson loss: exp(eta) - y eta, for y >= 0."""

import math

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.compiled.elementary import bounded_exp
from pyrglm.compiled.jit import inner
from pyrglm.compiled.lanes import get, put


@inner
def evaluate(y: Floats, weights: Floats, eta: Floats, curvature: Floats) -> float:
    for i in range(len(eta)):
        put(curvature, i, get(weights, i) * bounded_exp(get(eta, i)))
    value = 0.0
    for i in range(len(eta)):
        expected, observed = get(curvature, i), get(weights, i) * get(y, i)
        value += expected - observed * get(eta, i)
        put(eta, i, expected - observed)
    return value


def null_intercept(y: Floats, weights: Floats, offset: Floats) -> float:
    top = offset[weights > 0].max()
    exposure = weights @ np.exp(np.minimum(offset - top, 0.0))
    return float(math.log(max(weights @ y, 1e-300) / exposure) - top)


def saturated(y: Floats, weights: Floats) -> float:
    return float(weights @ (y - y * np.log(np.maximum(y, 1e-300))))
