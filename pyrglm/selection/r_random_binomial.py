"""Binomial counts, by algorithms BINV and BTPE of Kachitvichyanukul and Schmeiser (1988)."""

import math

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import inner, kernel
from pyrglm.selection.r_random_stream import next_uniform

_INVERT_BELOW = 30  # the mean of the rarer outcome
_LONGEST_SEARCH = 111


@kernel
def fill_binomial(state: Ints, sizes: Floats, chances: Floats, counts: Ints) -> None:
    start = 0
    while start < len(counts):  # a run of equal parameters shares its set-up
        n, chance, stop = sizes[start], chances[start], start + 1
        while stop < len(counts) and sizes[stop] == n and chances[stop] == chance:
            stop += 1
        p, run = min(chance, 1 - chance), counts[start:stop]
        if n * p >= _INVERT_BELOW:
            _by_rejection(state, n, p, run)
        else:
            _by_inversion(state, n, p, run)
        if chance > 0.5:
            for t in range(len(run)):
                run[t] = n - run[t]
        start = stop


@inner
def _by_inversion(state: Ints, n: float, p: float, counts: Ints) -> None:
    of_zero, odds = _power(1 - p, int(n)), p / (1 - p)
    for t in range(len(counts)):
        count = _LONGEST_SEARCH + 1 if n * p else 0
        while count > _LONGEST_SEARCH:
            u, mass, count = next_uniform(state), of_zero, 0
            while u >= mass and count <= _LONGEST_SEARCH:
                u, count = u - mass, count + 1
                mass *= odds * (n + 1) / count - odds
        counts[t] = count


@inner
def _power(base: float, exponent: int) -> float:
    """By repeated squaring, whose rounding now and then decides a count of many trials."""
    result = 1.0
    while exponent:
        result *= base if exponent & 1 else 1.0
        base, exponent = base * base, exponent >> 1
    return result


@inner
def _by_rejection(state: Ints, n: float, p: float, counts: Ints) -> None:
    """The hat is a triangle, two parallelograms on top of it, and two exponential tails."""
    peak = n * p + p
    mode = int(peak)
    half = int(2.195 * math.sqrt(n * p * (1 - p)) - 4.6 * (1 - p)) + 0.5
    middle = mode + 0.5
    left, right, height = middle - half, middle + half, 0.134 + 20.5 / (15.3 + mode)
    left_rate, right_rate = (peak - left) / (peak - left * p), (right - peak) / (right * (1 - p))
    left_rate, right_rate = left_rate * (1 + left_rate / 2), right_rate * (1 + right_rate / 2)
    to_left_tail = half * (1 + 2 * height)
    to_right_tail = to_left_tail + height / left_rate
    area = to_right_tail + height / right_rate
    done = 0
    while done < len(counts):
        u = next_uniform(state) * area
        v = next_uniform(state)
        if u <= half:
            counts[done] = int(middle - half * v + u)
            done += 1
            continue
        if u <= to_left_tail:
            x = left + (u - half) / height
            v = v * height + 1 - abs(middle - x) / half
        elif u <= to_right_tail:
            x = left + math.log(v) / left_rate
            v *= (u - to_left_tail) * left_rate
        else:
            x = right - math.log(v) / right_rate
            v *= (u - to_right_tail) * right_rate
        if 0 < v <= 1 and 0 <= int(x) <= n and _is_under_mass(v, int(x), mode, n, p):
            counts[done] = int(x)
            done += 1


@inner
def _is_under_mass(v: float, count: int, mode: int, n: float, p: float) -> bool:
    """Whether v is at most the probability of `count` over that of the mode."""
    odds, variance, distance = p / (1 - p), n * p * (1 - p), float(abs(count - mode))
    if distance <= 20 or distance >= variance / 2 - 1:
        ratio = 1.0
        for k in range(min(count, mode) + 1, max(count, mode) + 1):
            ratio *= odds * (n + 1) / k - odds
        return v <= (ratio if count > mode else 1 / ratio)
    log_v, normal = math.log(v), -distance * distance / (2 * variance)
    slack = distance / variance * ((distance * (distance / 3 + 0.625) + 1 / 6) / variance + 0.5)
    if abs(log_v - normal) > slack:
        return log_v < normal
    hits, misses, mode_hits, mode_misses = count + 1.0, n - count + 1, mode + 1.0, n - mode + 1
    return log_v <= (
        (mode + 0.5) * math.log(mode_hits / hits)
        + (n - mode + 0.5) * math.log(mode_misses / misses)
        + (count - mode) * math.log(misses * odds / hits)
        + _stirling(mode_hits)
        + _stirling(mode_misses)
        + _stirling(hits)
        + _stirling(misses)
    )


@inner
def _stirling(x: float) -> float:
    """The remainder of Stirling's formula for log gamma(x)."""
    square = x * x
    return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320
