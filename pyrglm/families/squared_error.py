"""Squared error: (y - eta)^2 / 2."""

from typing import Any

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import inlined


@inlined
def terms(eta: Any, y: Any) -> tuple[Any, Any, Any]:
    error = eta - y
    return 0.5 * error * error, error, 0.0 * error + 1.0


def null_intercept(y: Floats, weights: Floats, offset: Floats | None) -> float:
    net = y if offset is None else y - offset
    origin = net[weights.argmax()]  # makes the mean of a constant exact
    return float(origin + weights @ (net - origin))


def saturated(y: Floats, weights: Floats) -> float:
    return 0.0
