"""The schedule's outer loops: over approximations, over checks of all columns, and over lambdas."""

import math
from typing import NamedTuple

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import inner, kernel
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import assign, summed
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.schedule.columns import Columns
from pyrglm.schedule.newton import Iterate, newton_cycle, take_totals
from pyrglm.schedule.screening import admit, measure, score, violation
from pyrglm.schedule.state import (
    ACTIVE_COUNT,
    MOST_PASSES,
    PASSES,
    RECORDED,
    SOLVED,
    STRONG_COUNT,
    Plan,
    Quadratic,
    State,
)
from pyrglm.schedule.sweeps import descend
from pyrglm.solver.stopping import FLAT, GOES_ON, NOT_CONVERGED, StopRule

_NO_PENALTY = 1e-10  # below this lambda, R also wants Cox's gradient to be small


class Trail(NamedTuple):
    """The lambdas to solve at, and what was found at each.

    If `infinity` is not 0, the path is generated: the first solution is at that lambda, and the
    lambdas are given as shares of the largest.
    """

    lambdas: Floats
    infinity: float
    scales_first: bool  # whether the largest lambda is found before the first solution, or at it
    strength: Floats  # a column enters at its pull over this
    units: Floats  # of each column's violation
    lambda_max: Floats  # one entry
    values: Floats  # of the loss, after that of the null model
    violations: Floats
    intercepts: Floats  # lambdas by responses


@kernel
def walk(
    columns: Columns,
    penalty: ElasticNet,
    plan: Plan,
    model: Quadratic,
    state: State,
    iterate: Iterate,
    trail: Trail,
    rule: StopRule,
    solutions: Floats,
) -> int:
    """Solve and record the lambdas that are left, with coefficients in the active list's order.

    Returns the verdict. It is GOES_ON with lambdas left if `solutions` needs to be wider.
    """
    counts, lambdas, responses = state.counts, trail.lambdas, len(state.intercepts)
    weights = model.weights if plan.is_quadratic else iterate.weights
    mass, together, share = summed(weights), plan.width > 1, plan.fixed_curvature
    if counts[SOLVED] == counts[RECORDED]:
        take_totals(model, 0, responses)
        score(columns, model, state, together)
        measure(columns, model, state.strong[: counts[STRONG_COUNT]], weights, mass, share)
    if counts[SOLVED] == 0 and trail.scales_first:
        _find_lambda_max(trail, state.pulls)
    for k in range(counts[RECORDED], len(lambdas)):
        is_infinite = k == 0 and trail.infinity > 0
        lam = trail.infinity if is_infinite else lambdas[k]
        level, is_first, verdict = 2 * lam - (lambdas[k - 1] if k else 0.0), True, GOES_ON
        while counts[SOLVED] == k and verdict == GOES_ON:
            old = counts[STRONG_COUNT]
            is_done = admit(state, penalty.l1, level, plan.screens) == 0 and not is_first
            if is_done and iterate.is_cox and lam < _NO_PENALTY:
                is_done = violation(penalty, plan, model, state, lam, trail.units) < plan.threshold
            if is_done:
                counts[SOLVED] += 1
                break
            if share > 0:
                newcomers = state.active[old : counts[STRONG_COUNT]]
                measure(columns, model, newcomers, weights, mass, share)
            if counts[MOST_PASSES] < 0:
                verdict = NOT_CONVERGED
            elif plan.is_quadratic:
                verdict = descend(columns, penalty, plan, model, state, lam, 0, mass, is_first)
            else:
                verdict = _newton(columns, penalty, plan, model, state, iterate, lam)
            score(columns, model, state, together)
            level, is_first = lam, False
        if verdict == GOES_ON and counts[ACTIVE_COUNT] * responses > solutions.shape[1]:
            return GOES_ON
        if is_infinite and not trail.scales_first:
            _find_lambda_max(trail, state.pulls)
        trail.violations[k] = violation(penalty, plan, model, state, lambdas[k], trail.units)
        value = trail.values[0] - model.gain[0] if plan.is_quadratic else iterate.likelihood.loss()
        if verdict != GOES_ON or not math.isfinite(value):
            return NOT_CONVERGED if verdict == GOES_ON else verdict
        trail.values[k + 1], counts[RECORDED] = value, k + 1
        assign(trail.intercepts[k], state.intercepts)
        nonzero = _record(state, 1 if together else responses, solutions[k])
        verdict = rule.verdict(trail.values, k + 1, nonzero, False)
        if verdict != GOES_ON or (is_infinite and lambdas[0] == 0):
            return FLAT if verdict == GOES_ON else verdict
    return GOES_ON


@inner
def _newton(
    columns: Columns,
    penalty: ElasticNet,
    plan: Plan,
    model: Quadratic,
    state: State,
    iterate: Iterate,
    lam: float,
) -> int:
    while state.counts[PASSES] <= state.counts[MOST_PASSES]:
        verdict, change = newton_cycle(columns, penalty, plan, model, state, iterate, lam)
        if verdict != GOES_ON or not change >= plan.outer_threshold:
            return verdict
    return NOT_CONVERGED


@inner
def _find_lambda_max(trail: Trail, pulls: Floats) -> None:
    """Note the largest pull over strength. A generated path's lambdas are multiplied by it."""
    top = 0.0
    for j in range(len(pulls)):
        if get(trail.strength, j) > 0:
            top = max(top, get(pulls, j) / get(trail.strength, j))
    trail.lambda_max[0] = top
    if trail.infinity > 0:
        for k in range(len(trail.lambdas)):
            put(trail.lambdas, k, top * get(trail.lambdas, k))


@kernel
def find_lambda_max(trail: Trail, pulls: Floats) -> None:
    _find_lambda_max(trail, pulls)


@kernel
def audit(
    columns: Columns,
    penalty: ElasticNet,
    plan: Plan,
    model: Quadratic,
    state: State,
    lam: float,
    units: Floats,
) -> float:
    """Score the columns on a new model, and return their largest violation."""
    take_totals(model, 0, 1)
    score(columns, model, state, False)
    return violation(penalty, plan, model, state, lam, units)


@inner
def _record(state: State, counted: int, out: Floats) -> int:
    """Copy out the active columns' coefficients.

    Returns how many columns have one that is not 0 among the first `counted` responses.
    """
    responses, nonzero = len(state.intercepts), 0
    for t in range(state.counts[ACTIVE_COUNT]):
        has_any = False
        for k in range(responses):
            b = get(state.beta, get(state.active, t) * responses + k)
            put(out, t * responses + k, b)
            has_any |= (b != 0) & (k < counted)
        nonzero += has_any
    return nonzero
