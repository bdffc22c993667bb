"""exp and log on eight lanes at once, with no branch and no library call."""

import math
from typing import Any

from pyrglm.compiled.jit import inlined
from pyrglm.compiled.lanes import (
    exponent_as_low_bits,
    if_less,
    larger,
    low_bits_as_exponent,
    significand,
    smaller,
)

_LOG2_HIGH = 0.6931471803691238  # the leading 32 bits of log 2
_LOG2_LOW = 1.9082149292705877e-10
_ROUNDER = 1.5 * 2.0**52 + 1023  # rounds to a whole number, and leaves it biased in the low bits
_EXP_SERIES = tuple(1 / math.factorial(k) for k in range(13, 1, -1))
_ATANH_SERIES = tuple(2 / (2 * k + 1) for k in range(9, -1, -1))
_LARGEST_EXPONENT = 600.0


@inlined
def bounded_exp(x: Any) -> Any:
    """exp(x) to about one unit in the last place, with x clipped to [-600, 600]."""
    x = larger(smaller(x, _LARGEST_EXPONENT), -_LARGEST_EXPONENT)
    biased = x * (1 / _LOG2_HIGH) + _ROUNDER
    power = biased - _ROUNDER
    rest = x - power * _LOG2_HIGH - power * _LOG2_LOW
    c, square = _EXP_SERIES, rest * rest
    odd = ((((c[0] * square + c[2]) * square + c[4]) * square + c[6]) * square + c[8]) * square
    even = ((((c[1] * square + c[3]) * square + c[5]) * square + c[7]) * square + c[9]) * square
    series = 1.0 + (rest + square * ((odd + c[10]) * rest + (even + c[11])))
    return series * low_bits_as_exponent(biased)


@inlined
def log1p_of_fraction(x: Any) -> Any:
    """log(1 + x) for x in [0, 1], from the series of atanh."""
    halved = if_less(math.sqrt(2.0) - 1.0, x, 1.0, 0.0)
    ratio = (x - halved) / (x + 2.0 + halved)
    c, square = _ATANH_SERIES, ratio * ratio
    fourth = square * square
    odd = (((c[0] * fourth + c[2]) * fourth + c[4]) * fourth + c[6]) * fourth + c[8]
    even = (((c[1] * fourth + c[3]) * fourth + c[5]) * fourth + c[7]) * fourth + c[9]
    return ratio * (odd * square + even) + halved * math.log(2.0)


@inlined
def log_of_positive(x: Any) -> Any:
    power = exponent_as_low_bits(x) - (2.0**52 + 1023)
    return log1p_of_fraction(significand(x) - 1.0) + power * math.log(2.0)
