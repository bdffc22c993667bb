"""A covariance with its penalties, and the connected components that they leave."""

import math
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import inlined, kernel
from pyrglm.compiled.lanes import LANES, get, larger, largest, load, put, store, total, zero_lanes
from pyrglm.graph.tiles import transpose_tile

OPTIMAL = 1e-6  # the relative violation that counts as the optimum
_FLOOR = 1e-4  # of the largest scaled covariance: the least yardstick for a violation


class Problem(NamedTuple):
    """Off the diagonal, entry (i, j) has the penalty `factors[i] * limits[i, j]`."""

    s: Floats  # exactly symmetric
    limits: Floats  # one row for all variables, or a row each; infinity forces a zero
    factors: Floats
    diagonal: Floats  # the penalties on the diagonal
    variances: Floats  # the diagonal of the solution: that of s plus those
    scales: Floats  # one over their roots


class Components(NamedTuple):
    """Component c holds the variables `order[bounds[c] : bounds[c + 1]]`, in ascending order."""

    order: Ints
    bounds: Ints
    floor: float  # the least yardstick for a violation, on the unit scale
    largest: int  # the size of the largest


@inlined
def penalties_of(holder: Any, i: int) -> tuple[Floats, float]:
    """Row i of a problem's or a block's penalties, as a vector and a factor."""
    return holder.limits[min(i, len(holder.limits) - 1)], get(holder.factors, i)


@kernel
def symmetrise(matrix: Floats, out: Floats, scales: Floats) -> float:
    """Write the mean of a matrix and its transpose. Return their largest difference over the
    roots of the diagonal, or NaN if an entry is not finite."""
    p, whole = len(matrix), len(matrix) & -LANES
    for i in range(p):
        put(scales, i, 1 / (math.sqrt(abs(matrix[i, i])) + 1e-150))
    tops = poisons = zero_lanes(scales)
    worst = poison = 0.0
    for top in range(0, p, LANES):
        turned = whole if top < whole else 0
        for left in range(0, turned, LANES):
            transpose_tile(matrix, left * p + top, p, out, top * p + left, p)
        for i in range(top, min(top + LANES, p)):
            row, written, scale = matrix[i], out[i], get(scales, i)
            for j in range(0, turned, LANES):
                halves, others = 0.5 * load(row, j), 0.5 * load(written, j)
                store(written, j, halves + others)
                gaps = larger(halves - others, others - halves)
                tops, poisons = larger(tops, gaps * scale * load(scales, j)), poisons + 0.0 * gaps
            for j in range(turned, p):
                half, other = 0.5 * get(row, j), 0.5 * get(matrix[j], i)
                put(written, j, half + other)
                worst = max(worst, abs(half - other) * scale * get(scales, j))
                poison += 0.0 * (half - other)
    return 2 * max(worst, largest(tops)) + poison + total(poisons)


def find_components(problem: Problem) -> Components:
    """Variables are joined where |s| exceeds the penalty. The solution has no other edges."""
    p = len(problem.s)
    order, bounds = np.empty(p, np.int64), np.empty(p + 1, np.int64)
    count, biggest, top = _link(problem, np.empty(p, np.int64), order, bounds)
    return Components(order, bounds[: count + 1], _FLOOR * (top or 1.0), biggest)


@inlined
def _root(roots: Ints, i: int) -> int:
    while get(roots, i) != i:
        put(roots, i, get(roots, get(roots, i)))
        i = get(roots, i)
    return i


@kernel
def _link(problem: Problem, roots: Ints, order: Ints, bounds: Ints) -> tuple[int, int, float]:
    """Return the count of components, their largest size, and the largest scaled covariance."""
    p, scales, top = len(roots), problem.scales, 0.0
    for i in range(p):
        put(roots, i, i)
        row, (limits, factor) = problem.s[i], penalties_of(problem, i)
        tops, row_top, mine = zero_lanes(row), 0.0, i
        for first in range(0, i, LANES):
            if first + LANES <= i:
                sizes = larger(load(row, first), 0.0 - load(row, first))
                tops = larger(tops, sizes * load(scales, first))
                if largest(sizes - factor * load(limits, first)) <= 0:
                    continue
            for j in range(first, min(first + LANES, i)):
                size = abs(get(row, j))
                row_top = max(row_top, size * get(scales, j))
                if get(roots, j) != mine and size > factor * get(limits, j):
                    other = _root(roots, j)
                    put(roots, max(mine, other), min(mine, other))
                    mine = min(mine, other)
        top = max(top, max(row_top, largest(tops)) * get(scales, i))

    # A counting sort by root, which is each component's first variable.
    for i in range(p):
        put(bounds, i, 0)
    for i in range(p):
        put(roots, i, _root(roots, i))
        bounds[get(roots, i)] += 1
    filled = biggest = 0
    for i in range(p):
        biggest = max(biggest, get(bounds, i))
        filled, bounds[i] = filled + get(bounds, i), filled
    for i in range(p):
        put(order, get(bounds, get(roots, i)), i)
        bounds[get(roots, i)] += 1
    count = 0
    for t in range(p):
        if get(roots, get(order, t)) == get(order, t):
            put(bounds, count, t)
            count += 1
    put(bounds, count, p)
    return count, biggest, top
