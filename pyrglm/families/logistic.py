"""The logistic loss: log(1 + exp(eta)) - y eta, for y in [0, 1]."""

import math
from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.compiled.elementary import log1p_of_fraction
from pyrglm.compiled.jit import inlined
from pyrglm.compiled.lanes import if_less, smaller

_SMALLEST_CURVATURE = 1e-12


@inlined
def exponent(eta: Any) -> Any:
    return smaller(eta, 0.0 - eta)


@inlined
def terms(eta: Any, y: Any, odds: Any) -> tuple[Any, Any, Any]:
    likelier = 1.0 / (1.0 + odds)
    rarer = odds * likelier
    side = if_less(0.0, eta, 1.0, 0.0) - y
    slope = side + if_less(0.0, eta, 0.0 - rarer, rarer)
    return log1p_of_fraction(odds) + side * eta, slope, rarer * likelier + _SMALLEST_CURVATURE


def null_intercept(y: Floats, weights: Floats, offset: Floats | None) -> float:
    """Exact without an offset, and otherwise a start."""
    log_odds = math.log(float(weights @ y + 1e-300) / float(weights @ (1 - y) + 1e-300))
    return log_odds if offset is None else float(log_odds - weights @ offset)


def saturated(y: Floats, weights: Floats) -> float:
    mixed = np.flatnonzero(y * (1 - y))
    if not len(mixed):
        return 0.0
    share = y[mixed]
    return -float(weights[mixed] @ (share * np.log(share) + (1 - share) * np.log1p(-share)))
