"""The Poisson loss: half the deviance, exp(eta) - y - y (eta - log y), for y >= 0."""

import math
from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import inlined
from pyrglm.compiled.lanes import if_less

_NEAR = 1 / 256  # of log(mean / y): below this the terms cancel, and a series takes over


def logs(y: Floats) -> Floats:
    return np.log(np.maximum(y, 1e-300))


@inlined
def terms(eta: Any, y: Any, log_y: Any, mean: Any) -> tuple[Any, Any, Any]:
    gap, slope = eta - log_y, mean - y
    square = gap * gap
    series = square * ((0.5 + gap * (1 / 6)) + square * (1 / 24 + gap * (1 / 120)))
    return if_less(square, _NEAR * _NEAR, y * series, slope - y * gap), slope, mean


def null_intercept(y: Floats, weights: Floats, offset: Floats | None) -> float:
    log_mean = math.log(float(weights @ y) + 1e-300)
    if offset is None:
        return log_mean
    top = offset[weights > 0].max()
    return float(log_mean - top - math.log(weights @ np.exp(np.minimum(offset - top, 0.0))))


def saturated(y: Floats, weights: Floats) -> float:
    return 0.0
