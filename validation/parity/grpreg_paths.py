"""grpreg's paths against their equations, cvxpy and converged R."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

import pyrglm
import reference_r
from pyrglm.reference.group_lasso import grpreg_path
from validation.parity.gaps import Case, Gap, case, close, same
from validation.parity.grpreg_comparisons import against_cvxpy, coefficients, stationarity, steps_of
from validation.parity.grpreg_in_r import at_lambdas, convex_steps, in_r, r_can_fit, r_may_miss
from validation.parity.grpreg_problems import (
    FAMILIES,
    MILD,
    PENALTIES,
    GroupProblem,
    grid,
    simulated,
    untied,
)
from validation.parity.tolerances import Tolerance


def cases() -> Iterator[Case]:
    for name, make in grid():
        yield case(f"grpreg path: {name}", whole_path, make)
    for family, penalty in product(("gaussian", "binomial"), PENALTIES):
        make = partial(birthwt, family, penalty)
        yield case(f"grpreg path: Birthwt, {family}, {penalty}", whole_path, make)
    for penalty in PENALTIES[:-1]:
        yield case(f"grpreg path: Lung, {penalty}", whole_path, partial(lung, penalty, ties=True))
        yield case(f"grpreg path: Lung, ties broken, {penalty}", whole_path, partial(lung, penalty))
    for penalty, options in MILD.items():
        # On Lung, R circles without converging part of the way down at a gamma of 8 or 9.
        make = partial(lung, penalty, **(options if penalty == "gel" else {"gamma": 20.0}))
        yield case(f"grpreg path: Lung, ties broken, mild {penalty}", whole_path, make)
        make = partial(birthwt, "gaussian", penalty, **options)
        yield case(f"grpreg path: Birthwt, gaussian, mild {penalty}", whole_path, make)
    for family in FAMILIES:
        make = partial(simulated, family, "grLasso", "uneven scales")
        yield case(f"grpreg path: groups of one are glmnet, {family}", _is_glmnet, make)


def birthwt(family: str, penalty: str = "grLasso", **options: Any) -> GroupProblem:
    data = reference_r.dataset("Birthwt", "grpreg")
    y = data["bwt" if family == "gaussian" else "low"].astype(float)
    return GroupProblem(data["X"], y, data["group"], family, penalty, options)


def lung(penalty: str = "grLasso", ties: bool = False, **options: Any) -> GroupProblem:
    data = reference_r.dataset("Lung", "grpreg")
    y = pyrglm.surv(*data["y"].T)
    return GroupProblem(data["X"], y if ties else untied(y), data["group"], "cox", penalty, options)


def whole_path(problem: GroupProblem) -> Iterator[Gap]:
    fit = problem.call(pyrglm)
    yield from stationarity(fit, problem)
    yield from against_cvxpy(fit, problem)
    if r_can_fit(problem):
        yield from against_r(fit, problem)


def against_r(fit: Any, problem: GroupProblem) -> Iterator[Gap]:
    ours = grpreg_path(fit, problem.family)
    convex = convex_steps(problem.terms, ours)
    # Beyond the convex part R may never converge, and only its grid is wanted.
    own_path = (
        in_r(problem)
        if convex == len(fit.lambda_)
        else in_r(problem, eps=1e-3, max_iter=1000, warn=False)
    )
    shared = min(len(fit.lambda_), len(own_path.lambda_))
    is_rough = problem.family != "gaussian"
    grids = fit.lambda_[:shared], own_path.lambda_[:shared]
    tolerance = Tolerance.ROUGH_LAMBDA if is_rough else Tolerance.LAMBDA
    yield close(tolerance, "lambda", *grids, scale=np.where(grids[1] > 0, grids[1], 1))
    if convex == len(fit.lambda_):
        yield same("path length", convex, len(own_path.lambda_), Tolerance.PATH_LENGTH)
    if not convex:
        return

    r_fit = at_lambdas(problem, fit.lambda_[: max(convex, 2)])  # grpsurv fails on one lambda
    theirs, steps = grpreg_path(r_fit, problem.family), np.arange(convex)
    misses = problem.terms.kkt(theirs)[steps] > Tolerance.KKT.limit
    is_right = ~(misses & r_may_miss(problem, fit)[steps])
    steps = steps[is_right if problem.penalty == "grLasso" else is_right.cumprod() > 0]
    if len(steps):
        pair = steps_of(ours, steps), steps_of(theirs, steps)
        yield from coefficients(*pair, problem.x, Tolerance.COEFFICIENTS_R, "R")


def _is_glmnet(problem: GroupProblem) -> Iterator[Gap]:
    """Against R's glmnet; for Cox, whose solver in 4.1 does not converge, against pyrglm's."""
    fit = replace(problem, group=None).call(pyrglm)
    options = {"family": problem.family, "lambda_": fit.lambda_}
    if problem.family == "cox":
        lasso, a0 = pyrglm.glmnet(problem.x, problem.y, **options), 0 * fit.lambda_
    else:
        lasso = reference_r.glmnet(problem.x, problem.y, **options, **reference_r.CONVERGED)
        a0 = lasso.a0
    expected = pyrglm.reference.ReferencePath(fit.lambda_, a0, lasso.beta.toarray())
    ours = grpreg_path(fit, problem.family)
    yield from coefficients(ours, expected, problem.x, Tolerance.COEFFICIENTS_R, "glmnet")
