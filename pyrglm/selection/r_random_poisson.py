"""Poisson counts, by algorithm PD of Ahrens and Dieter (1982), with its letters for steps."""

import math

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import inner, kernel
from pyrglm.selection.r_random_exponential import exponential_parts
from pyrglm.selection.r_random_normal import next_normal
from pyrglm.selection.r_random_stream import next_uniform

_INVERT_BELOW = 10
_LONGEST_SEARCH = 35
# (log(1 + v) - v) / v^2 for |v| up to 1/4, from the highest power.
_LOG_SERIES = np.array(
    [0.125006, -0.1384794, 0.1421878, -0.1661269, 0.2000118, -0.2500068, 0.3333333, -0.5]
)


@kernel
def fill_poisson(state: Ints, means: Floats, counts: Ints) -> None:
    start = 0
    while start < len(counts):  # a run of equal means shares its set-up
        mean, stop = means[start], start + 1
        while stop < len(counts) and means[stop] == mean:
            stop += 1
        if mean < _INVERT_BELOW:
            _by_inversion(state, mean, math.exp(-mean), counts[start:stop])
        else:
            for t in range(start, stop):
                counts[t] = _from_normal(state, mean)
        start = stop


@inner
def _by_inversion(state: Ints, mean: float, of_zero: float, counts: Ints) -> None:
    for t in range(len(counts)):
        count = _LONGEST_SEARCH + 1 if mean else 0
        while count > _LONGEST_SEARCH:
            u, mass, count = next_uniform(state), of_zero, 0
            while u > mass and count <= _LONGEST_SEARCH:
                u, count = u - mass, count + 1
                mass *= mean / count
        counts[t] = count


@inner
def _from_normal(state: Ints, mean: float) -> int:
    sd = math.sqrt(mean)
    normal = mean + sd * next_normal(state)  # N
    if normal >= 0:
        count = int(normal)
        if count >= int(mean - 1.1484):  # I
            return count
        u = next_uniform(state)
        if 6 * mean * mean * u >= (mean - count) ** 3:  # S
            return count
        if _normal_mass(mean, count) * (1 - u) <= _poisson_mass(mean, count):  # Q
            return count
    while True:
        whole, part = exponential_parts(state)  # E
        e, u = whole + part, 2 * next_uniform(state) - 1
        laplace = 1.8 + math.copysign(e, u)
        if laplace > -0.6744:
            count = int(mean + sd * laplace)
            excess = _poisson_mass(mean, count) - _normal_mass(mean, count)
            if 0.1069 / mean * abs(u) <= excess * math.exp(e):  # H
                return count


@inner
def _poisson_mass(mean: float, count: int) -> float:
    """Procedure F's approximation."""
    if count < 10:
        return math.exp(-mean) * mean**count / math.gamma(count + 1.0)
    v, stirling = (mean - count) / count, 1 / (12 * count)
    stirling -= 4.8 * stirling**3
    if abs(v) <= 0.25:
        series = 0.0
        for k in range(len(_LOG_SERIES)):
            series = series * v + _LOG_SERIES[k]
        exponent = count * v * v * series
    else:
        exponent = count * math.log(1 + v) - (mean - count)
    return math.exp(exponent - stirling) / math.sqrt(2 * math.pi * count)


@inner
def _normal_mass(mean: float, count: int) -> float:
    """The chance that the normal deviate rounds down to `count`, from Hermite polynomials."""
    b1 = 1 / (24 * mean)
    b2 = 0.3 * b1 * b1
    b3 = b1 * b2 / 7
    z2 = (count - mean + 0.5) ** 2 / mean
    series = 1 + b1 * (z2 - 1) + b2 * ((z2 - 6) * z2 + 3) + b3 * (((z2 - 15) * z2 + 45) * z2 - 15)
    return series * math.exp(-z2 / 2) / math.sqrt(2 * math.pi * mean)
