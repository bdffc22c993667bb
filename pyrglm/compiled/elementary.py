"""exp and log without branches or library calls, so that loops over them vectorise."""

import math

import numpy as np

from pyrglm.compiled.jit import elementary

_LOG2_HIGH = 0.6931471803691238  # the leading 32 bits of log 2
_LOG2_LOW = 1.9082149292705877e-10
_EXPONENT_BIAS = 2.0**52 + 1023  # puts a whole number plus the bias into the low bits
_EXP_SERIES = tuple(1 / math.factorial(k) for k in range(13, -1, -1))
_ATANH_SERIES = tuple(2 / (2 * k + 1) for k in range(9, -1, -1))
_LARGEST_EXPONENT = 600.0


@elementary
def bounded_exp(x: float) -> float:
    """exp(x) to about one unit in the last place, with x clipped to [-600, 600]."""
    x = x if x < _LARGEST_EXPONENT else _LARGEST_EXPONENT
    x = x if x > -_LARGEST_EXPONENT else -_LARGEST_EXPONENT
    power = np.rint(x * (1 / _LOG2_HIGH))
    rest = x - power * _LOG2_HIGH - power * _LOG2_LOW
    c = _EXP_SERIES
    square = rest * rest
    odd = ((((c[0] * square + c[2]) * square + c[4]) * square + c[6]) * square + c[8]) * square
    even = ((((c[1] * square + c[3]) * square + c[5]) * square + c[7]) * square + c[9]) * square
    series = 1.0 + (rest + square * ((odd + c[10]) * rest + (even + c[11])))
    bits = np.float64(power + _EXPONENT_BIAS).view(np.int64) << 52
    return float(series * np.int64(bits).view(np.float64))


@elementary
def log1p_of_fraction(x: float) -> float:
    """log(1 + x) for x in [0, 1], from the series of atanh."""
    halve = x > math.sqrt(2.0) - 1.0
    ratio = (x - 1.0 if halve else x) / (x + 3.0 if halve else x + 2.0)
    c = _ATANH_SERIES
    square = ratio * ratio
    fourth = square * square
    odd = (((c[0] * fourth + c[2]) * fourth + c[4]) * fourth + c[6]) * fourth + c[8]
    even = (((c[1] * fourth + c[3]) * fourth + c[5]) * fourth + c[7]) * fourth + c[9]
    return ratio * (odd * square + even) + (math.log(2.0) if halve else 0.0)
