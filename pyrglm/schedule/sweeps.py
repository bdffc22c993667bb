"""The one sweep loop: coordinate descent on a quadratic, over the strong set and active list."""

import math

from pyrglm.arrays import Ints
from pyrglm.compiled.jit import inner
from pyrglm.compiled.lanes import get, put
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.schedule.columns import Columns
from pyrglm.schedule.rows import shrink_row
from pyrglm.schedule.state import (
    ACTIVE,
    ACTIVE_COUNT,
    HAS_CYCLED,
    MOST_PASSES,
    PASSES,
    STRONG_COUNT,
    Plan,
    Quadratic,
    State,
)
from pyrglm.solver.stopping import GOES_ON, NOT_CONVERGED, TOO_MANY_EVER


@inner
def _sweep(
    columns: Columns,
    penalty: ElasticNet,
    plan: Plan,
    model: Quadratic,
    state: State,
    order: Ints,
    lam: float,
    first: int,
    mass: float,
) -> float:
    """Step once on each of these columns, for the responses from `first`. Returns its size."""
    responses, width, beta = len(state.intercepts), plan.width, state.beta
    gradient, pull, target = state.block[0], state.block[1], state.block[2]
    size = gain = 0.0
    for t in range(len(order)):
        j = get(order, t)
        at, curvature = j * responses + first, get(model.curvatures, j)
        lazy, column_sum = get(columns.lazy, j), get(model.sums, j)
        for c in range(width):
            slope = columns.column_product(j, model.slopes[first + c])
            slope += get(model.lags, first + c) * column_sum + lazy * get(model.totals, first + c)
            put(gradient, c, slope)
            put(pull, c, curvature * get(beta, at + c) - slope)
        kink, stiffness = lam * get(penalty.l1, j), curvature + lam * get(penalty.l2, j)
        if not stiffness > 0:
            continue
        if width > 1:
            shrink_row(pull, stiffness, kink, penalty.lower[at:], penalty.upper[at:], target)
        elif abs(get(pull, 0)) > kink:
            value = (get(pull, 0) - math.copysign(kink, get(pull, 0))) / stiffness
            put(target, 0, min(max(value, get(penalty.lower, at)), get(penalty.upper, at)))
        else:
            put(target, 0, 0.0)
        for c in range(width):
            k, step = first + c, get(target, c) - get(beta, at + c)
            if step == 0:
                continue
            if get(state.standing, j) != ACTIVE:
                put(state.standing, j, ACTIVE)
                put(state.active, get(state.counts, ACTIVE_COUNT), j)
                put(state.counts, ACTIVE_COUNT, get(state.counts, ACTIVE_COUNT) + 1)
            put(beta, at + c, get(target, c))
            columns.add_column(j, step, model.weights, model.slopes[k])
            put(model.lags, k, get(model.lags, k) + step * lazy)
            put(model.totals, k, get(model.totals, k) + step * (column_sum + lazy * mass))
            gain -= step * (get(gradient, c) + 0.5 * curvature * step)
            size = max(size, curvature * step * step)
    for k in range(first, first + width * plan.moves_intercept):
        step = -get(model.totals, k) / mass
        put(state.intercepts, k, get(state.intercepts, k) + step)
        put(model.lags, k, get(model.lags, k) + step)
        put(model.totals, k, 0.0)
        if width == 1:  # R leaves the intercepts out of the size of a grouped sweep
            size = max(size, mass * step * step)
    put(model.gain, 0, get(model.gain, 0) + gain)
    return size


@inner
def descend(
    columns: Columns,
    penalty: ElasticNet,
    plan: Plan,
    model: Quadratic,
    state: State,
    lam: float,
    first: int,
    mass: float,
    resume: bool,
) -> int:
    """Sweep until a sweep of the strong set converges. In between, converge on the active list.

    `mass` is the sum of the model's weights.
    """
    counts, is_cycling = state.counts, resume and state.counts[HAS_CYCLED] > 0
    while True:
        order = state.strong[: counts[STRONG_COUNT]]
        if is_cycling:
            order = state.active[: counts[ACTIVE_COUNT]]
        elif counts[PASSES] > counts[MOST_PASSES] and plan.is_quadratic and plan.screens:
            return NOT_CONVERGED
        size = _sweep(columns, penalty, plan, model, state, order, lam, first, mass)
        counts[PASSES] += 1 if plan.is_quadratic else plan.width
        if counts[ACTIVE_COUNT] > plan.most_active:
            return TOO_MANY_EVER
        if size < plan.threshold:
            if not is_cycling:
                return GOES_ON
            is_cycling = False
        elif counts[PASSES] > counts[MOST_PASSES]:
            return NOT_CONVERGED
        else:
            is_cycling, counts[HAS_CYCLED] = True, 1
