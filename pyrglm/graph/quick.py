"""The usual way to solve components: many in one compiled call, each ending on its certificate."""

import math
from typing import NamedTuple

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import brief, inner, kernel
from pyrglm.compiled.lanes import get, put
from pyrglm.graph.block import Block, load_component
from pyrglm.graph.certificate import (
    erase_precision,
    violation_bound,
    write_covariance,
    write_precision,
)
from pyrglm.graph.problem import OPTIMAL, Problem
from pyrglm.graph.quick_lasso import QuickLasso
from pyrglm.graph.sweeps import ROUNDING, next_relaxation, sweep

_MOST_SWEEPS = 400
_PATIENCE = 12  # sweeps that may pass without a fall in the changes
_SLACK = 0.25  # what each lasso may leave, as a share of the last sweep's change
_FIRST_RELAXATION = 1.1


class Answer(NamedTuple):
    """It starts as zeros. The last two have an entry for each component."""

    w: Floats
    wi: Floats
    kkt: Floats  # a bound on the relative violation; infinite if the component was given up
    sweeps: Floats


@kernel
def solve_quickly(
    problem: Problem,
    block: Block,
    lasso: QuickLasso,
    order: Ints,
    bounds: Ints,
    floor: float,
    first: int,
    end: int,
    tolerance: float,
    is_started: bool,
    answer: Answer,
) -> None:
    """Solve components `first` to `end`. If it `is_started`, there is only one of them, and the
    block holds a positive definite w and some regressions for it."""
    for c in range(first, end):
        members = order[get(bounds, c) : get(bounds, c + 1)]
        if len(members) == 1:
            i = get(members, 0)
            put(answer.w[i], i, get(problem.variances, i))
            put(answer.wi[i], i, 1 / get(problem.variances, i))
            continue
        penalty = yardstick = max(load_component(problem, block, members), floor)
        for t in range(len(members)):
            i = get(members, t)
            on_diagonal = get(problem.diagonal, i) / get(problem.variances, i)
            yardstick = min(yardstick, max(on_diagonal, floor))
        bound, sweeps = _ascend(
            problem, block, lasso, members, penalty, tolerance * yardstick, is_started, answer.wi
        )
        if bound <= max(tolerance, OPTIMAL) * yardstick:
            write_covariance(problem, block, members, answer.w)
        else:
            bound = math.inf
        put(answer.kkt, c, bound / yardstick)
        put(answer.sweeps, c, get(answer.sweeps, c) + sweeps)


@inner
@brief
def _ascend(
    problem: Problem,
    block: Block,
    lasso: QuickLasso,
    members: Ints,
    penalty: float,
    goal: float,
    is_started: bool,
    wi: Floats,
) -> tuple[float, int]:
    """Sweep until the bound meets the goal, or stops falling. Return it, and the sweeps taken."""
    change, relaxation, norm, least_norm, best = penalty, 1.0, math.inf, math.inf, 0
    looseness = 5.0  # the expected ratio of the bound to the next sweep's change
    for count in range(1, _MOST_SWEEPS + 1):
        grows, last_norm = count == 1 and not is_started, norm
        slack = _SLACK * min(change, penalty)
        change, norm, refused = sweep(block, lasso, len(members), slack, relaxation, grows)
        if refused:
            break
        if grows:
            continue
        rate = norm / last_norm if count > 1 else 1.0
        if norm < least_norm:
            least_norm, best = norm, count
        is_last = change <= ROUNDING or count == min(best + _PATIENCE, _MOST_SWEEPS)
        expected = change * min(rate, 1.0)
        if is_last or looseness * expected <= goal:
            write_precision(problem, block, members, wi)
            bound = violation_bound(problem, block, members, wi)
            if is_last or bound <= goal:
                return bound, count
            erase_precision(block, members, wi)
            looseness = min(bound / expected, 1e3 * looseness)
        relaxation = next_relaxation(relaxation, rate) if count > 2 else _FIRST_RELAXATION
    return math.inf, count
