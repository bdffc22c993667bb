"""Every column's gradient, the strong set that it decides, and how far from optimal it is."""

import math

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import inner
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import add_scaled
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.schedule.columns import Columns
from pyrglm.schedule.state import OUTSIDE, STRONG, STRONG_COUNT, Plan, Quadratic, State


@inner
def measure(
    columns: Columns, model: Quadratic, chosen: Ints, weights: Floats, mass: float, share: float
) -> None:
    """Set these columns' sums, and unless `share` is 0 their curvatures, under these weights."""
    for t in range(len(chosen)):
        j = get(chosen, t)
        (first, second), lazy = columns.column_sums(j, weights), get(columns.lazy, j)
        put(model.sums, j, first)
        if share > 0:
            put(model.curvatures, j, share * (second + lazy * (2 * first + lazy * mass)))


@inner
def score(columns: Columns, model: Quadratic, state: State, together: bool) -> None:
    """Fill in the state's scores and pulls."""
    pulls = state.pulls
    for k in range(len(state.scores)):
        if model.lags[k] != 0:
            add_scaled(model.slopes[k], model.lags[k], model.weights)
            model.lags[k] = 0.0
        row = state.scores[k]
        columns.all_products(model.slopes[k], model.totals[k], row)
        for j in range(len(row)):
            size, so_far = abs(get(row, j)), get(pulls, j) if k else 0.0
            put(pulls, j, so_far + size * size if together else max(so_far, size))
    if together:
        for j in range(len(pulls)):
            put(pulls, j, math.sqrt(get(pulls, j)))


@inner
def admit(state: State, l1: Floats, level: float, screens: bool) -> int:
    """Add the columns that pull harder than level * l1 to the strong set, and count them.

    They are left in the free end of the active list, from the strong set's old size on.
    """
    old, standing, strong = state.counts[STRONG_COUNT], state.standing, state.strong
    newcomers, count = state.active[old:], 0
    for j in range(len(strong)):
        is_wanted = (get(state.pulls, j) > level * get(l1, j)) | (not screens)
        if is_wanted & (get(standing, j) == OUTSIDE):
            put(standing, j, STRONG)
            put(newcomers, count, j)
            count += 1
    state.counts[STRONG_COUNT], left = old + count, count
    while left:  # merge from the far end
        if old and get(strong, old - 1) > get(newcomers, left - 1):
            put(strong, old + left - 1, get(strong, old - 1))
            old -= 1
        else:
            put(strong, old + left - 1, get(newcomers, left - 1))
            left -= 1
    return count


@inner
def violation(
    penalty: ElasticNet, plan: Plan, model: Quadratic, state: State, lam: float, units: Floats
) -> float:
    """The largest violation of the optimality conditions, with each column's times its unit."""
    responses, worst = len(state.intercepts), 0.0
    for k in range(responses * plan.moves_intercept):
        worst = max(worst, abs(get(model.totals, k)))
    for j in range(len(units)):
        kink, ridge = lam * get(penalty.l1, j), lam * get(penalty.l2, j)
        if (get(state.standing, j) == OUTSIDE) & (get(state.pulls, j) <= kink):
            continue
        for first in range(j * responses, (j + 1) * responses, plan.width):
            norm = squares = 0.0
            for at in range(first, first + plan.width):
                norm += get(state.beta, at) * get(state.beta, at)
            stiffness = ridge + kink / math.sqrt(norm) if norm > 0 else 0.0
            for at in range(first, first + plan.width):
                b = get(state.beta, at)
                slope = state.scores[at - j * responses, j] + stiffness * b
                if (b > get(penalty.lower, at)) if slope > 0 else (b < get(penalty.upper, at)):
                    squares += slope * slope
            worst = max(worst, get(units, j) * (math.sqrt(squares) - (0.0 if norm > 0 else kink)))
    return worst
