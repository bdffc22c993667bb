"""The Poisson loss: exp(eta) - y eta, for y >= 0."""

import math
from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import inlined


@inlined
def terms(eta: Any, y: Any, mean: Any) -> tuple[Any, Any, Any]:
    return mean - y * eta, mean - y, mean


def null_intercept(y: Floats, weights: Floats, offset: Floats | None) -> float:
    log_mean = math.log(float(weights @ y) + 1e-300)
    if offset is None:
        return log_mean
    top = offset[weights > 0].max()
    return float(log_mean - top - math.log(weights @ np.exp(np.minimum(offset - top, 0.0))))


def saturated(y: Floats, weights: Floats) -> float:
    return float(weights @ (y - y * np.log(np.maximum(y, 1e-300))))
