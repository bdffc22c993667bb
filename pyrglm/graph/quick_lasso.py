"""One column's lasso, solved roughly: coordinate descent and conjugate gradients on its neighbours.

The gradient at the start is exact. Only the change from there uses single precision, so repeated
visits reach any accuracy.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Singles
from pyrglm.compiled.jit import inlined, inner, with_methods
from pyrglm.compiled.lanes import (
    LANES,
    get,
    if_less,
    larger,
    largest,
    load,
    padded,
    put,
    smaller,
    store,
    total,
    zero_lanes,
)
from pyrglm.graph.block import Block, admit, drop_zeros, multiply, recall
from pyrglm.graph.problem import penalties_of
from pyrglm.graph.tiles import picked, transpose_tile

_REDUCTION = 0.035  # of the violation, at each visit
_MOST_ROUNDS = 12
_MOST_PASSES = 24
_MOST_CONJUGATE_STEPS = 30
_SLOW_PASS = 0.35  # a pass that leaves more of the violation calls for conjugate gradients


@with_methods
class QuickLasso(NamedTuple):
    """All vectors have an entry for each chosen variable, and fill their last lanes."""

    gram: Singles  # flat, so that a small matrix is contiguous
    sums: Floats  # the Gram matrix times the slopes, at the start
    lows: Singles  # minus the gradient at the start, less and plus the penalty
    highs: Singles
    slopes: Singles
    changes: Singles  # in the slopes, which keeps the digits that they lose
    moved: Singles  # the Gram matrix times the changes
    residual: Singles  # the step that each coordinate would take alone
    direction: Singles
    product: Singles
    step: Singles

    def regress(
        self, block: Block, j: int, n: int, slack: float, noise: float
    ) -> tuple[int, float]:
        """Regress variable j on the first n, aiming at a violation under `slack`.

        Return the count of chosen variables, and the violation. `block.fitted` is up to date.
        """
        count, left, worst = recall(block, j), 0.0, 0.0
        for _ in range(_MOST_ROUNDS):
            _gather(self, block, j, count)
            left = _violation(self, count)
            goal = max(min(_REDUCTION * left, 0.7 * slack), noise)
            if left > goal:
                left = _descend(self, count, goal)
                for t in range(count):
                    slope = get(block.beta, t) + get(self.changes, t)
                    put(block.beta, t, slope if get(self.slopes, t) else 0.0)
            count = drop_zeros(block, count)
            multiply(block, count, n)
            count, worst = admit(block, j, n, count, 8 + count, noise)
            if worst <= slack:  # those admitted wait for the next visit
                break
        return count, max(left, worst)


def empty_quick_lasso(block: Block) -> QuickLasso:
    width = len(block.beta)
    return QuickLasso(
        np.empty(width * width, np.float32), np.empty(width), *np.empty((9, width), np.float32)
    )


@inner
def _gather(lasso: QuickLasso, block: Block, j: int, count: int) -> None:
    """Copy the chosen part of w from below its diagonal, and take the gradient on the way."""
    chosen, beta, gram, sums = block.chosen, block.beta, lasso.gram, lasso.sums
    width = padded(count)
    for t in range(count, width):
        put(chosen, t, j)
        put(beta, t, 0.0)
    for top in range(0, count, LANES):
        store(sums, top, 0.0)
        for t in range(top, min(top + LANES, count), 2):
            first, second = block.w[get(chosen, t)], block.w[get(chosen, t + 1)]
            first_slope, second_slope = get(beta, t), get(beta, t + 1)
            first_sum = second_sum = zero_lanes(beta)
            for v in range(0, top + 1, LANES):
                upper, lower = picked(first, chosen, v), picked(second, chosen, v)
                store(gram, t * width + v, upper)
                store(gram, (t + 1) * width + v, lower)
                store(sums, v, load(sums, v) + first_slope * upper + second_slope * lower)
                if v < top:
                    first_sum += upper * load(beta, v)
                    second_sum += lower * load(beta, v)
            put(block.excess, t, total(first_sum))
            put(block.excess, t + 1, total(second_sum))
        for t in range((count + 1) & -2, min(top + LANES, width)):
            put(block.excess, t, 0.0)
            for v in range(0, width, LANES):
                store(gram, t * width + v, 0.0)
        for v in range(0, top, LANES):
            transpose_tile(gram, top * width + v, width, gram, v * width + top, width)
    limits, factor = penalties_of(block, j)
    for v in range(0, width, LANES):
        pulls = picked(block.s[j], chosen, v) - load(sums, v) - load(block.excess, v)
        penalties = factor * picked(limits, chosen, v)
        store(lasso.lows, v, pulls - penalties)
        store(lasso.highs, v, pulls + penalties)
        store(lasso.slopes, v, load(beta, v))
        store(lasso.changes, v, 0.0)
        store(lasso.moved, v, 0.0)
    for t in range(count, width):
        put(lasso.lows, t, -math.inf)
        put(lasso.highs, t, math.inf)


@inner
def _violation(lasso: QuickLasso, count: int) -> float:
    tops = zero_lanes(lasso.moved)
    for v in range(0, count, LANES):
        moved = load(lasso.moved, v)
        rise = larger(0.0 - load(lasso.slopes, v), load(lasso.lows, v) - moved)
        step = smaller(rise, load(lasso.highs, v) - moved)
        store(lasso.residual, v, step)
        tops = larger(tops, larger(step, 0.0 - step))
    return largest(tops)


@inner
def _descend(lasso: QuickLasso, count: int, goal: float) -> float:
    width, moved, before = padded(count), lasso.moved, math.inf
    for _ in range(_MOST_PASSES):
        for t in range(count):
            slope, shift = get(lasso.slopes, t), get(moved, t)
            change = min(max(-slope, get(lasso.lows, t) - shift), get(lasso.highs, t) - shift)
            put(lasso.slopes, t, slope + change)
            put(lasso.changes, t, get(lasso.changes, t) + change)
            for v in range(0, width, LANES):
                store(moved, v, load(moved, v) + change * load(lasso.gram, t * width + v))
        left = _violation(lasso, count)
        if left > goal and left > _SLOW_PASS * before:
            _conjugate_step(lasso, count, goal)
            left = _violation(lasso, count)
        if left <= goal:
            break
        before = left
    return left


@inner
def _apply_gram(lasso: QuickLasso, count: int) -> float:
    """Put the Gram matrix times the direction in `product`, and return the quadratic form."""
    width, gram, direction = padded(count), lasso.gram, lasso.direction
    for v in range(0, width, LANES):
        store(lasso.product, v, 0.0)
    for t in range(0, count, 4):
        a, b = get(direction, t), get(direction, t + 1)
        c, d = get(direction, t + 2), get(direction, t + 3)
        for v in range(0, width, LANES):
            at = t * width + v
            half = load(lasso.product, v) + a * load(gram, at) + b * load(gram, at + width)
            rest = c * load(gram, at + 2 * width) + d * load(gram, at + 3 * width)
            store(lasso.product, v, half + rest)
    form = zero_lanes(direction)
    for v in range(0, width, LANES):
        form += load(direction, v) * load(lasso.product, v)
    return total(form)


@inner
def _conjugate_step(lasso: QuickLasso, count: int, goal: float) -> None:
    """Head for the minimum with today's signs, in units of the goal, which cannot underflow."""
    residual, direction, step, product = lasso.residual, lasso.direction, lasso.step, lasso.product
    length, norm = 0.0, math.inf
    for v in range(0, count, LANES):
        store(residual, v, (1 / goal) * _pulls(lasso, v))
        store(direction, v, 0.0)
        store(product, v, 0.0)
        store(step, v, 0.0)
    for _ in range(_MOST_CONJUGATE_STEPS):
        squares = tops = zero_lanes(residual)
        for v in range(0, count, LANES):
            store(step, v, load(step, v) + length * load(direction, v))
            rest, slopes = load(residual, v) - length * load(product, v), load(lasso.slopes, v)
            rest = if_less(0.0, slopes * slopes, rest, 0.0)
            store(residual, v, rest)
            squares, tops = squares + rest * rest, larger(tops, rest * rest)
        if largest(tops) < 0.5:
            break
        ratio, norm = total(squares) / norm, total(squares)
        for v in range(0, count, LANES):
            store(direction, v, load(residual, v) + ratio * load(direction, v))
        curvature = _apply_gram(lasso, count)
        if not curvature > 0:
            break
        length = norm / curvature
    _take_step(lasso, count, goal)


@inner
def _take_step(lasso: QuickLasso, count: int, length: float) -> None:
    """Slopes that would change sign stop at 0. The step is cut back until the objective falls."""
    for _ in range(4):
        gain = zero_lanes(lasso.step)
        for v in range(0, count, LANES):
            slopes, change = load(lasso.slopes, v), length * load(lasso.step, v)
            change = if_less(slopes * (slopes + change), 0.0, 0.0 - slopes, change)
            store(lasso.direction, v, change)
            gain += _pulls(lasso, v) * change
        if total(gain) > 0.5 * _apply_gram(lasso, count):
            for v in range(0, count, LANES):
                store(lasso.slopes, v, load(lasso.slopes, v) + load(lasso.direction, v))
                store(lasso.changes, v, load(lasso.changes, v) + load(lasso.direction, v))
                store(lasso.moved, v, load(lasso.moved, v) + load(lasso.product, v))
            return
        length *= 0.4


@inlined
def _pulls(lasso: QuickLasso, v: int) -> Any:
    """Minus the gradient with today's signs, and 0 where a slope is 0."""
    slopes, moved = load(lasso.slopes, v), load(lasso.moved, v)
    if_negative = if_less(slopes, 0.0, load(lasso.highs, v) - moved, 0.0)
    return if_less(0.0, slopes, load(lasso.lows, v) - moved, if_negative)
