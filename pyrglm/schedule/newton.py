"""One cycle of Newton steps: for each response, descend on its approximation and renew it."""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import inner, kernel
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import add_scaled, assign, clear, dot, summed
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.schedule.columns import Columns
from pyrglm.schedule.rows import best_shift
from pyrglm.schedule.screening import measure
from pyrglm.schedule.state import ACTIVE_COUNT, STRONG_COUNT, Plan, Quadratic, State
from pyrglm.schedule.sweeps import descend
from pyrglm.solver.stopping import GOES_ON

_NULL_STEP = 1e-7  # the null model's intercepts are fitted until no step is this long
_MOST_NULL_CYCLES = 10_000
_LONGEST_NULL_STEP = 10.0


class Iterate(NamedTuple):
    """The likelihood, and the coefficients that its linear predictor stands for."""

    likelihood: Any
    weights: Floats  # of the rows
    beta: Floats
    intercepts: Floats
    stiffness: Floats  # one entry: what the likelihood's `approximate` last returned
    by_row: Floats  # ones, and two rows of scratch
    is_cox: bool  # if so, a cycle's change is that of eta times that of the slopes


def new_iterate(likelihood: Any, weights: Floats, columns: int) -> Iterate:
    responses, by_row = len(likelihood.eta), np.ones((3, len(weights)))
    beta = np.zeros(columns * responses)
    return Iterate(likelihood, weights, beta, np.zeros(responses), np.ones(1), by_row, False)


@inner
def take_totals(model: Quadratic, first: int, end: int) -> None:
    for k in range(first, end):
        model.totals[k], model.lags[k] = summed(model.slopes[k]), 0.0


@kernel
def fit_null(iterate: Iterate, model: Quadratic, intercepts: Floats, refine: bool) -> float:
    """Approximate at the null model, refining its intercepts if asked. Returns its loss."""
    likelihood, responses = iterate.likelihood, len(intercepts)
    iterate.stiffness[0] = likelihood.approximate(model, 0, responses)
    for _ in range(_MOST_NULL_CYCLES * refine):
        longest = 0.0
        for k in range(responses):
            step = -summed(model.slopes[k]) / (summed(model.weights) + 1e-300)
            step = min(max(step, -_LONGEST_NULL_STEP), _LONGEST_NULL_STEP)
            intercepts[k] += step
            add_scaled(likelihood.eta[k], step, iterate.by_row[0])
            iterate.stiffness[0] = likelihood.approximate(model, k, 1)
            longest = max(longest, abs(step))
        if longest < _NULL_STEP:
            break
    assign(iterate.intercepts, intercepts)
    return float(likelihood.loss())


@inner
def newton_cycle(
    columns: Columns,
    penalty: ElasticNet,
    plan: Plan,
    model: Quadratic,
    state: State,
    iterate: Iterate,
    lam: float,
) -> tuple[int, float]:
    """Returns the verdict, and the size of the change."""
    responses, width, change, verdict = len(state.intercepts), plan.width, 0.0, GOES_ON
    moved, old_slopes = iterate.by_row[1], iterate.by_row[2]
    for first in range(0, responses, width):
        stretch = 1.0
        if width > 1:
            # One bound serves all rows and classes. Dividing by it leaves the rows' own weights.
            stretch = 1 / max(iterate.stiffness[0], 1e-300)
            assign(model.weights, iterate.weights)
            for k in range(responses):
                slopes = model.slopes[k]
                for i in range(len(slopes)):
                    put(slopes, i, stretch * get(slopes, i))
        mass = summed(model.weights)
        if width == 1:
            strong, is_own = state.strong[: state.counts[STRONG_COUNT]], plan.fixed_curvature == 0
            measure(columns, model, strong, model.weights, mass, 1.0 if is_own else 0.0)
        take_totals(model, first, first + width)
        if iterate.is_cox:
            assign(old_slopes, model.slopes[0])
        if verdict == GOES_ON and mass > 0:
            verdict = descend(
                columns, penalty, plan, model, state, lam * stretch, first, mass, False
            )
        for k in range(first, first + width):
            change = max(change, _catch_up(columns, model, state, iterate, k, mass))
        iterate.stiffness[0] = iterate.likelihood.approximate(model, first, width)
    if iterate.is_cox:
        change = abs(dot(moved, model.slopes[0]) - dot(moved, old_slopes))
    take_totals(model, 0, responses)
    if width < responses:
        for t in range(state.counts[ACTIVE_COUNT]):
            j = get(state.active, t)
            at, l1, l2 = j * responses, get(penalty.l1, j), get(penalty.l2, j)
            row = state.beta[at : at + responses]
            shift = best_shift(row, l1, l2, penalty.lower[at:], penalty.upper[at:])
            for k in range(responses):
                put(row, k, get(row, k) - shift)
                put(iterate.beta, at + k, get(row, k))
    return verdict, change


@inner
def _catch_up(
    columns: Columns, model: Quadratic, state: State, iterate: Iterate, k: int, mass: float
) -> float:
    """Move response k's linear predictor to the state's coefficients. Returns the move's size."""
    ones, moved, responses = iterate.by_row[0], iterate.by_row[1], len(state.intercepts)
    level = state.intercepts[k] - iterate.intercepts[k]
    iterate.intercepts[k], size = state.intercepts[k], mass * level * level
    clear(moved)
    for t in range(state.counts[ACTIVE_COUNT]):
        j = get(state.active, t)
        at = j * responses + k
        step = get(state.beta, at) - get(iterate.beta, at)
        if step != 0:
            put(iterate.beta, at, get(state.beta, at))
            columns.add_column(j, step, ones, moved)
            level += step * get(columns.lazy, j)
            size = max(size, get(model.curvatures, j) * step * step)
    eta = iterate.likelihood.eta[k]
    for i in range(len(eta)):
        put(eta, i, get(eta, i) + get(moved, i) + level)
    return size
