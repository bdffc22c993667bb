"""One component on the scale where its covariance has a unit diagonal, and its column in hand."""

import math
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints, Numbers
from pyrglm.compiled.jit import inlined, inner
from pyrglm.compiled.lanes import (
    LANES,
    frozen,
    get,
    if_less,
    larger,
    load,
    nonzero,
    padded,
    put,
    store,
)
from pyrglm.compiled.vectors import aligned_zeros, clear
from pyrglm.designs.lines import add_lines
from pyrglm.graph.problem import Problem, penalties_of


class Block(NamedTuple):
    """Buffers for components up to some size. Each uses the leading rows and columns."""

    s: Floats
    w: Floats
    limits: Floats  # with `factors`, as in `Problem`
    factors: Floats
    # Variable j's regression on the others is in column j, so a sparse graph touches few rows.
    neighbours: Numbers
    slopes: Floats
    counts: Ints
    residuals: Floats  # the variance that each regression leaves
    # The regression in hand: its variables, their slopes, and w times those.
    chosen: Ints
    beta: Floats
    fitted: Floats
    excess: Floats  # by how much each variable that joins violates its condition
    shield: Floats  # 0, and for a moment infinite at the chosen variables
    eight: Floats
    cancelled: Bools  # one flag, which another thread may set


def empty_block(problem: Problem, size: int, cancelled: Bools) -> Block:
    # Rows an odd number of cache lines apart do not evict each other.
    width = (-(-size // LANES) | 1) * LANES
    tall, penalty_rows = padded(size), 1 if len(problem.limits) == 1 else size
    rows = aligned_zeros(size + tall + penalty_rows + 7, width)
    counts, chosen = np.empty((2, width), np.int64)
    return Block(
        rows[:size],
        rows[size : size + tall],
        rows[size + tall : -7],
        rows[-7],
        np.empty((size, width), np.int32),
        np.empty((size, width)),
        counts,
        rows[-6],
        chosen,
        rows[-5],
        rows[-4],
        rows[-3],
        rows[-2],
        rows[-1],
        cancelled,
    )


@inner
def load_component(problem: Problem, block: Block, members: Ints) -> float:
    """Scale these variables' covariances and penalties. Return a bound below the penalties."""
    n, scales, least = len(members), block.excess, math.inf
    is_shared = len(problem.limits) == 1
    for a in range(n):
        put(scales, a, get(problem.scales, get(members, a)))
    for a in range(n):
        i, scale = get(members, a), get(scales, a)
        row, out = problem.s[i], block.s[a]
        for b in range(n):
            put(out, b, get(row, get(members, b)) * (scale * get(scales, b)))
        put(out, a, 1.0)
        put(block.factors, a, get(problem.factors, i) * scale)
        if a == 0 or not is_shared:
            row, out, lowest = problem.limits[0 if is_shared else i], block.limits[a], math.inf
            for b in range(n):
                put(out, b, get(row, get(members, b)) * get(scales, b))
                if is_shared or b != a:
                    lowest = min(lowest, get(out, b))
        least = min(least, lowest * get(block.factors, a))
    return least


@inlined
def refresh(block: Block, a: int, j: int) -> None:
    """Rows of w are copied to their columns eight at a time. Give row a what it lacks by row j."""
    row = block.w[a]
    for i in range(j & -LANES, j):
        put(row, i, get(block.w[i], a))


@inner
def recall(block: Block, j: int) -> int:
    """Take up the regression of variable j. Return its count of variables."""
    count: int = get(block.counts, j)
    for t in range(count):
        a = get(block.neighbours[t], j)
        put(block.chosen, t, a)
        put(block.beta, t, get(block.slopes[t], j))
        refresh(block, a, j)
    return count


@inner
def remember(block: Block, j: int, count: int) -> None:
    for t in range(count):
        put(block.neighbours[t], j, get(block.chosen, t))
        put(block.slopes[t], j, get(block.beta, t))
    put(block.counts, j, count)


@inner
def drop_zeros(block: Block, count: int) -> int:
    """Keep the variables with slopes, in ascending order, in which they mostly are already."""
    chosen, beta, kept = block.chosen, block.beta, 0
    for t in range(count):
        a, slope, place = get(chosen, t), get(beta, t), kept
        if slope:
            while place and get(chosen, place - 1) > a:
                put(chosen, place, get(chosen, place - 1))
                put(beta, place, get(beta, place - 1))
                place -= 1
            put(chosen, place, a)
            put(beta, place, slope)
            kept += 1
    return kept


@inner
def multiply(block: Block, count: int, n: int) -> None:
    """Make `fitted` the product of w and the slopes in hand."""
    fitted = block.fitted[: padded(n)]
    clear(fitted)
    add_lines(frozen(block.w), block.chosen[:count], block.beta, 0, fitted)


@inner
def admit(block: Block, j: int, n: int, count: int, most: int, noise: float) -> tuple[int, float]:
    """Add the worst violators among the first n variables, about `most` at most, with slopes of 0.

    Return the new count, and the worst violation.
    """
    s, fitted, chosen, excess = block.s[j], block.fitted, block.chosen, block.excess
    limits, factor = penalties_of(block, j)
    put(block.shield, j, math.inf)
    for t in range(count):
        put(block.shield, get(chosen, t), math.inf)
    end, worst = count, 0.0
    for first in range(0, n, LANES):
        pulls = load(s, first) - load(fitted, first)
        room = factor * load(limits, first) + load(block.shield, first)
        overs = larger(pulls, 0.0 - pulls) - room
        if nonzero(if_less(noise, overs, overs, 0.0)):
            store(block.eight, 0, overs)
            for lane in range(min(LANES, n - first)):
                put(chosen, end, first + lane)
                put(excess, end, get(block.eight, lane))
                end += get(block.eight, lane) > noise
    put(block.shield, j, 0.0)
    for t in range(count):
        put(block.shield, get(chosen, t), 0.0)
    for t in range(count, end):
        worst = max(worst, get(excess, t))

    low, high = 0.0, worst
    for _ in range(6 if end - count > most else 0):
        middle, above = 0.5 * (low + high), 0
        for t in range(count, end):
            above += get(excess, t) > middle
        low, high = (middle, high) if above >= most else (low, middle)
    kept = count
    for t in range(count, end):
        if get(excess, t) > low and (kept < count + 2 * most or get(excess, t) >= high):
            a = get(chosen, t)
            put(chosen, kept, a)
            put(block.beta, kept, 0.0)
            refresh(block, a, j)
            kept += 1
    return kept, worst
