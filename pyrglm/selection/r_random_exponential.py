"""Exponential deviates, by algorithm SA of Ahrens and Dieter (1972)."""

import math

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import inner, kernel
from pyrglm.selection.r_random_stream import Stream, next_uniform

_LOG_2 = math.log(2)
_SERIES = np.cumsum([_LOG_2**k / math.factorial(k) for k in range(1, 17)])
# Summed one at a time, for R's last bit. A uniform number starts with at most 33 zeros.
_MULTIPLES = np.cumsum([0.0] + [_LOG_2] * 33)


def exponentials(stream: Stream, count: int) -> Floats:
    # Compiled code may fuse the last product and sum, which would change the last bit.
    wholes, parts = np.empty(count), np.empty(count)
    stream.lend(_fill, wholes, parts)
    wholes += parts
    return wholes


@kernel
def _fill(state: Ints, wholes: Floats, parts: Floats) -> None:
    for t in range(len(wholes)):
        wholes[t], parts[t] = exponential_parts(state)


@inner
def exponential_parts(state: Ints) -> tuple[float, float]:
    """A multiple of log 2 and a remainder, whose sum is the deviate."""
    u, zeros = 2 * next_uniform(state), 0
    while u <= 1:
        u, zeros = 2 * u, zeros + 1
    u -= 1
    if u <= _LOG_2:
        return _MULTIPLES[zeros], u
    least, terms = next_uniform(state), 0
    while u > _SERIES[terms]:
        least, terms = min(least, next_uniform(state)), terms + 1
    return _MULTIPLES[zeros], least * _LOG_2
