"""Squared error: (y - eta)^2 / 2."""

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import inner
from pyrglm.compiled.lanes import get, put


@inner
def evaluate(y: Floats, weights: Floats, eta: Floats, curvature: Floats) -> float:
    value = 0.0
    for i in range(len(eta)):
        error, weight = get(eta, i) - get(y, i), get(weights, i)
        value += weight * error * error
        put(eta, i, weight * error)
        put(curvature, i, weight)
    return value / 2


def null_intercept(y: Floats, weights: Floats, offset: Floats) -> float:
    net = y - offset
    origin = net[weights.argmax()]  # makes the mean of a constant exact
    return float(origin + weights @ (net - origin))


def saturated(y: Floats, weights: Floats) -> float:
    return 0.0
