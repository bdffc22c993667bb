"""Sweeps over the columns of w. None of their steps can take w out of the positive definite cone.

Column j becomes w times the slopes of j's lasso on the others. The matrix stays positive definite
exactly if that regression leaves a positive variance.
"""

import math
from typing import Any

from pyrglm.compiled.jit import inner
from pyrglm.compiled.lanes import (
    LANES,
    get,
    if_less,
    larger,
    largest,
    load,
    padded,
    put,
    store,
    total,
    zero_lanes,
)
from pyrglm.compiled.vectors import clear
from pyrglm.graph.block import Block, remember
from pyrglm.graph.tiles import transpose_tile

ROUNDING = 4e-15  # a change in w that sweeps cannot be relied on to get under
_NOISE = 2e-16  # in an entry of w
_NEGLIGIBLE = 1e-36  # smaller squares count as 0, since subnormal numbers are slow
_MOST_RELAXATION = 1.9
_DIVERGED = -1.0  # no s that is near positive semi-definite leaves such a variance


@inner
def sweep(
    block: Block, lasso: Any, n: int, slack: float, relaxation: float, grows: bool
) -> tuple[float, float, int]:
    """Update each column once, overshooting by the factor `relaxation` where that is safe.
    A factor of 0 leaves w as it is, and only solves the regressions.

    If it `grows`, w is built from nothing, each variable being regressed on those before it. That
    proves w positive definite without a factorisation, and is exact for a chain.

    Return the largest change or violation, the norm of the changes, and how many columns were
    left alone because they would have had no variance.
    """
    worst, squares, refused = 0.0, 0.0, 0
    for j in range(padded(n) if grows else 0):
        clear(block.w[j][: padded(n)])
    for j in range(n):
        if grows:
            put(block.w[j], j, 1.0)
            put(block.counts, j, 0)
        reach = j + 1 if grows else n
        count, violation = lasso.regress(block, j, reach, slack, _NOISE)
        residual, lag = get(block.w[j], j), 0.0
        put(block.fitted, j, residual)
        for t in range(count):
            a, slope = get(block.chosen, t), get(block.beta, t)
            residual -= slope * get(block.fitted, a)
            lag += slope * (get(block.w[j], a) - get(block.fitted, a))
        if not relaxation:
            worst, refused = max(worst, violation), refused + (not residual > _DIVERGED)
            remember(block, j, count)
        elif residual > 0:
            # The old column left a variance too, so overshooting leaves one if this holds, even
            # with half the weight on the lag.
            is_safe = (2 - relaxation) * residual + 4 * (relaxation - 1) * lag > 0
            change, square = _move_row(block, j, reach, relaxation if is_safe else 1.0)
            worst, squares = max(worst, change, violation), squares + square
            put(block.residuals, j, residual)
            remember(block, j, count)
        else:
            refused += 1
        if block.cancelled[0] or (grows and refused):
            return math.inf, math.inf, n
        if relaxation:
            _write_column(block, j, reach, j == n - 1)
    return worst, math.sqrt(squares), refused


@inner
def _move_row(block: Block, j: int, n: int, relaxation: float) -> tuple[float, float]:
    row, fitted, beyond = block.w[j], block.fitted, relaxation - 1
    tops, squares = zero_lanes(row), zero_lanes(row)
    for i in range(0, n, LANES):
        change = load(fitted, i) - load(row, i)
        new = load(fitted, i) + beyond * change
        store(row, i, if_less(new * new, _NEGLIGIBLE, 0.0, new))
        tops = larger(tops, change * change)
        squares += change * change
    return math.sqrt(largest(tops)), total(squares)


@inner
def _write_column(block: Block, j: int, n: int, is_last: bool) -> None:
    """Copy row j to its column: at once within its tile, and elsewhere after eight rows."""
    w, first, width = block.w, j & -LANES, len(block.fitted)
    for i in range(first, first + LANES):
        put(w[i], j, get(w[j], i))
    if is_last or j == first + LANES - 1:
        for top in range(0, n, LANES):
            transpose_tile(w, first * width + top, width, w, top * width + first, width)


@inner
def next_relaxation(relaxation: float, rate: float) -> float:
    """Young's best factor, given the rate at which changes shrink under the present one."""
    if not relaxation - 1 < rate < 1:
        return relaxation
    plain_rate = (rate + relaxation - 1) ** 2 / (rate * relaxation**2)
    return min(2 / (1 + math.sqrt(1 - plain_rate)), _MOST_RELAXATION)
