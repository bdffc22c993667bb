"""The precision matrix of a block's regressions, and a bound on its violation with no inverse.

With E = T W - I, the inverse of T is W - inv(T) E. So no entry of it is farther from W than a
row's norm in inv(T) times a column's norm in E, and E costs one sparse product. T is positive
definite because W is and E is small.
"""

import math

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import brief, inner
from pyrglm.compiled.lanes import LANES, get, larger, largest, load, padded, put, store, zero_lanes
from pyrglm.compiled.vectors import clear, dot, max_abs, summed
from pyrglm.graph.block import Block, multiply
from pyrglm.graph.problem import Problem, penalties_of


@inner
@brief
def write_precision(problem: Problem, block: Block, members: Ints, wi: Floats) -> None:
    """Into zeros, on the scale of s. An edge needs both its regressions, and gets their mean."""
    for j in range(len(members)):
        i = get(members, j)
        weight = get(problem.scales, i) / get(block.residuals, j)
        wi[i, i] = weight * get(problem.scales, i)
        for t in range(get(block.counts, j)):
            k = get(members, get(block.neighbours[t], j))
            put(wi[i], k, 0.0 - weight * get(block.slopes[t], j) * get(problem.scales, k))
    for j in range(len(members)):
        i = get(members, j)
        for t in range(get(block.counts, j)):
            k = get(members, get(block.neighbours[t], j))
            ours, theirs = get(wi[i], k), get(wi[k], i)
            agree = min(ours, theirs) > 0 or max(ours, theirs) < 0
            mean = 0.5 * (ours + theirs) if agree else 0.0
            put(wi[i], k, mean)
            put(wi[k], i, mean)


@inner
@brief
def erase_precision(block: Block, members: Ints, wi: Floats) -> None:
    for j in range(len(members)):
        for t in range(get(block.counts, j)):
            put(wi[get(members, j)], get(members, get(block.neighbours[t], j)), 0.0)


@inner
def violation_bound(problem: Problem, block: Block, members: Ints, wi: Floats) -> float:
    """On the unit scale, for the precision matrix that `write_precision` wrote."""
    n, scales, fitted = len(members), problem.scales, block.fitted
    squares = block.excess[: padded(n)]  # of E, by column
    clear(squares)
    violation = longest = 0.0
    for j in range(n):
        i, count, s, w = get(members, j), get(block.counts, j), block.s[j], block.w[j]
        limits, factor = penalties_of(block, j)
        for t in range(count):
            a = get(block.neighbours[t], j)
            entry = get(wi[i], get(members, a)) / (get(scales, i) * get(scales, get(members, a)))
            put(block.chosen, t, a)
            put(block.beta, t, entry)
            if entry:
                slope = math.copysign(factor * get(limits, a), entry)
                violation = max(violation, abs(get(w, a) - get(s, a) - slope))
        put(block.chosen, count, j)
        put(block.beta, count, 1 / get(block.residuals, j))
        multiply(block, count + 1, n)
        fitted[j] -= 1
        tops, whole = zero_lanes(w), n & -LANES
        for a in range(0, n, LANES):
            store(squares, a, load(squares, a) + load(fitted, a) * load(fitted, a))
        for a in range(0, whole, LANES):
            gaps = load(w, a) - load(s, a)
            tops = larger(tops, larger(gaps, 0.0 - gaps) - factor * load(limits, a))
        for a in range(whole, n):
            violation = max(violation, abs(get(w, a) - get(s, a)) - factor * get(limits, a))
        violation, longest = max(violation, largest(tops)), max(longest, dot(w[:n], w))
    norm = math.sqrt(summed(squares))
    if not norm < 0.5:
        return math.inf
    return violation + math.sqrt(longest * max_abs(squares)) / (1 - norm)


@inner
def write_covariance(problem: Problem, block: Block, members: Ints, w: Floats) -> None:
    n, deviations = len(members), block.excess
    for a in range(n):
        put(deviations, a, 1 / get(problem.scales, get(members, a)))
    for a in range(n):
        i, row = get(members, a), block.w[a]
        out = w[i]
        for b in range(n):
            put(block.fitted, b, get(deviations, a) * get(deviations, b))  # keeps w symmetric
        for b in range(n):
            put(out, get(members, b), get(row, b) * get(block.fitted, b))
        put(out, i, get(problem.variances, i))
