"""One column's lasso, solved to rounding at any conditioning: active-set steps on a factor."""

import math
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import brief, inner, with_methods
from pyrglm.compiled.lanes import LANES, get, put
from pyrglm.graph.block import Block, admit, drop_zeros, multiply, recall
from pyrglm.graph.problem import penalties_of
from pyrglm.solver.cholesky import Cholesky, empty_factor


@with_methods
class ExactLasso(NamedTuple):
    """All vectors have an entry for each position of the factor."""

    factor: Cholesky
    variables: Ints
    beta: Floats
    signs: Floats  # 0 at a hole
    pulls: Floats  # minus the gradient, with the penalty's slope
    step: Floats

    @brief
    def regress(
        self, block: Block, j: int, n: int, slack: float, noise: float
    ) -> tuple[int, float]:
        """As `QuickLasso.regress`, but it does not stop at `slack`."""
        count = drop_zeros(block, recall(block, j))
        multiply(block, count, n)
        size = known = 0
        worst = 0.0
        for _ in range(20 + 4 * n):
            if size + count - known > len(self.beta):  # holes have filled the factor
                size = known = 0
            size = _extend(self, block, j, size, known, count)
            _step_to_minimum(self, block, j, size)
            known = 0
            for t in range(size):
                if get(self.signs, t):
                    put(block.chosen, known, get(self.variables, t))
                    put(block.beta, known, get(self.beta, t))
                    known += 1
            multiply(block, known, n)
            spread = 1.0
            for t in range(known):
                spread += abs(get(block.beta, t))
            count, worst = admit(block, j, n, known, 4 + known // 8, noise * spread)
            if count == known:
                break
        limits, factor = penalties_of(block, j)
        for t in range(known):
            a, slope = get(block.chosen, t), get(block.beta, t)
            pull = get(block.s[j], a) - get(block.fitted, a)
            if slope:
                worst = max(worst, abs(pull - math.copysign(factor * get(limits, a), slope)))
        return count, worst


def empty_exact_lasso(block: Block, jitter: float = 1e-15) -> ExactLasso:
    capacity = len(block.w) + len(block.w) // 2 + LANES
    variables = np.empty(capacity, np.int64)
    return ExactLasso(empty_factor(capacity, jitter), variables, *np.empty((4, capacity)))


@inner
@brief
def _extend(lasso: ExactLasso, block: Block, j: int, size: int, known: int, count: int) -> int:
    """Give the chosen variables from `known` on their places in the factor. Return its size."""
    for first in range(known, count, LANES):
        joining = min(LANES, count - first)
        for lane in range(joining):
            a, slope = get(block.chosen, first + lane), get(block.beta, first + lane)
            lead = slope if slope else get(block.s[j], a) - get(block.fitted, a)
            put(lasso.variables, size + lane, a)
            put(lasso.beta, size + lane, slope)
            put(lasso.signs, size + lane, 1.0 if lead > 0 else -1.0)
        for t in range(size + joining):
            row = block.w[get(lasso.variables, t)]
            for lane in range(LANES):
                a = get(lasso.variables, size + min(lane, joining - 1))
                put(lasso.factor.joining[t], lane, get(row, a))
        lasso.factor.extend(size, joining)
        size += joining
    return size


@inner
@brief
def _step_to_minimum(lasso: ExactLasso, block: Block, j: int, size: int) -> None:
    """Minimise with the signs held. A penalised slope that reaches 0 leaves the factor."""
    beta, signs, pulls, step = lasso.beta, lasso.signs, lasso.pulls, lasso.step[:size]
    limits, factor = penalties_of(block, j)
    for t in range(size):
        a = get(lasso.variables, t)
        penalty = factor * get(limits, a) * get(signs, t)
        put(pulls, t, get(block.s[j], a) - get(block.fitted, a) - penalty)
    while True:
        for t in range(size):
            put(step, t, get(pulls, t))
        lasso.factor.substitute(step)
        length, leaving = 1.0, -1
        for t in range(size):
            room, speed = get(beta, t) * get(signs, t), -get(step, t) * get(signs, t)
            if speed > 0 and room < length * speed and factor * limits[lasso.variables[t]] > 0:
                length, leaving = max(room, 0.0) / speed, t
        for t in range(size):
            put(beta, t, get(beta, t) + length * get(step, t))
            put(pulls, t, (1 - length) * get(pulls, t))
        if leaving < 0:
            return
        put(signs, leaving, 0.0)
        put(lasso.factor.inverse_diagonal, leaving, 0.0)
        for t in range(leaving + 1, size):
            put(step, t, get(lasso.factor.upper[leaving], t))
        lasso.factor.update(leaving + 1, 1.0, step)
