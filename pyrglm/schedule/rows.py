"""Steps on one column's row of coefficients, one for each response."""

import math

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import inner
from pyrglm.compiled.lanes import get, put

_NEWTON_STEPS = 100


@inner
def shrink_row(
    pull: Floats, curvature: float, kink: float, lower: Floats, upper: Floats, out: Floats
) -> None:
    """Minimise curvature |b|^2 / 2 - pull @ b + kink |b|. `pull` is overwritten.

    The coefficient farthest beyond its limit is pinned there for good, and the rest are solved
    again, until none is beyond. That can miss the optimum, and it is what R returns.
    """
    pinned = earlier = 0.0  # the pinned coefficients' sum of squares, and that before the last
    for k in range(len(out)):
        put(out, k, 0.0)
    while True:
        size, start = 0.0, earlier
        for k in range(len(out)):
            if get(pull, k) != 0:
                size += get(pull, k) * get(pull, k)
                start += get(out, k) * get(out, k)
        size = math.sqrt(size)
        if pinned > 0:
            length = _free_length(math.sqrt(start), size, curvature, kink, pinned)
            share = 1 / (curvature + kink / math.sqrt(length * length + pinned))
        else:
            share = max(size - kink, 0.0) / (curvature * size + 1e-300)
        farthest, excess = 0, 0.0
        for k in range(len(out)):
            if get(pull, k) != 0:
                value = share * get(pull, k)
                put(out, k, value)
                beyond = max(value - get(upper, k), get(lower, k) - value)
                if beyond > excess:
                    farthest, excess = k, beyond
        if excess == 0:
            return
        limit = min(max(get(out, farthest), get(lower, farthest)), get(upper, farthest))
        put(out, farthest, limit)
        put(pull, farthest, 0.0)
        earlier, pinned = pinned, pinned + limit * limit


@inner
def _free_length(length: float, size: float, curvature: float, kink: float, pinned: float) -> float:
    """Newton's root t of t (curvature + kink / sqrt(t^2 + pinned)) = size, from this length.

    R takes 0 for the root if a step overshoots that far.
    """
    for _ in range(_NEWTON_STEPS):
        norm = math.sqrt(length * length + pinned)
        step = size - length * (curvature + kink / norm)
        step /= curvature + kink * pinned / (norm * norm * norm)
        length += step
        if length <= 0 or abs(step) <= 1e-12 * length:
            break
    return max(length, 0.0)


@inner
def best_shift(row: Floats, l1: float, l2: float, lower: Floats, upper: Floats) -> float:
    """The constant to take from every class's coefficient that lowers the penalty most.

    The multinomial loss does not change (Friedman, Hastie and Tibshirani 2010, theorem 1).
    """
    count, mean, least, most = len(row), 0.0, -math.inf, math.inf
    for k in range(count):
        mean += get(row, k) / count
        least, most = (
            max(least, get(row, k) - get(upper, k)),
            min(most, get(row, k) - get(lower, k)),
        )
    shift = mean
    if l1 > 0:
        # The penalty's slope is positive to the right of `right`, and negative left of `left`.
        left, right, rank = -math.inf, math.inf, 0
        for k in range(count):
            value, below, at_most = get(row, k), 0, 0
            for other in range(count):
                below += get(row, other) < value
                at_most += get(row, other) <= value
            smooth = l2 * count * (value - mean)
            if smooth + l1 * (2 * at_most - count) >= 0:
                right = min(right, value)
            if smooth + l1 * (2 * below - count) <= 0 and value > left:
                left, rank = value, at_most
        if left >= right:
            shift = 0.5 * (left + right)
        else:
            shift = mean - l1 * (2 * rank - count) / (l2 * count)
    return min(max(shift, least), most)
