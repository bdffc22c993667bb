"""Calls that R gets wrong or refuses. R supplies the right value from an equivalent call."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

import pyrglm
import reference_r
from validation.parity.gaps import Case, Gap, close, same
from validation.parity.glmnet_comparisons import Path, against_cvxpy, against_path, optimality
from validation.parity.glmnet_cv import curves
from validation.parity.glmnet_family_problems import any_model
from validation.parity.glmnet_paths import converged_r, expected_path
from validation.parity.glmnet_problems import Problem, seeded, simulated
from validation.parity.in_r import r_call
from validation.parity.tolerances import Tolerance
from validation.simulation import FAMILIES


def cases() -> Iterator[Case]:
    for family in FAMILIES:
        for name, measure in {
            "one lambda": partial(short_grid, nlambda=1),
            "two lambdas": partial(short_grid, nlambda=2),
            "one column": _one_column,
            "sparse constant column, no intercept": _sparse_constant_column,
            "ridge folds": _ridge_folds,
            "any fold labels": fold_labels,
            "bad input": bad_input,
        }.items():
            yield Case(f"R is wrong: {family}, {name}", partial(measure, family))
    yield Case("R is wrong: a limit ends the path", _limit_ends_path)
    yield Case("R is wrong: its default stops short of the optimum", _default_tolerance)


def matches(problem: Problem, expected: Path) -> Iterator[Gap]:
    fit = pyrglm.glmnet(problem.x, problem.y, **problem.options)
    yield from optimality(fit, problem)
    yield from against_path(fit, expected, problem)


def short_grid(family: str, nlambda: int) -> Iterator[Gap]:
    """R reports about 1e36 as the first of one or two lambdas; a grid of three has both ends."""
    problem = any_model(family, "tall", nlambda=nlambda)
    ends = Path.of(converged_r(problem, nlambda=3), [0, 2][:nlambda])
    yield from matches(problem, ends)


def _one_column(family: str) -> Iterator[Gap]:
    """R refuses one column, but fits it beside a column of zeros."""
    padded = simulated(family, "tall")
    padded.x[:, 1:] = 0
    expected = expected_path(padded)
    yield from matches(
        replace(padded, x=padded.x[:, :1]), replace(expected, beta=expected.beta[:1])
    )


def _sparse_constant_column(family: str) -> Iterator[Gap]:
    """R fits the constant column of a sparse x, which it rightly drops from a dense one."""
    problem = simulated(family, "sparse", "no intercept")
    x = problem.x.toarray()
    x[:, 4] = 2.0
    expected = expected_path(replace(problem, x=x))
    yield from matches(replace(problem, x=type(problem.x)(x)), expected)


def _limit_ends_path() -> Iterator[Gap]:
    """R stops after five lambdas when its only active column reaches a limit."""
    rng = seeded("limit")
    x = rng.normal(size=(200, 6))
    y = 3 * x[:, 0] + x[:, 1] + rng.normal(size=200)
    problem = Problem(x, y, {"family": "gaussian", "upper_limits": 0.2})
    expected = expected_path(problem)
    yield same("R stops early", len(converged_r(problem).lambda_) < len(expected.lambda_), True)
    yield from matches(problem, expected)
    yield from against_cvxpy(pyrglm.glmnet(x, y, **problem.options), problem)


def _ridge_folds(family: str) -> Iterator[Gap]:
    """Each of R's ridge folds starts from the wrong first solution, so refit them one by one."""
    problem = simulated(family, "tall", "alpha 0")
    cv = pyrglm.cv_glmnet(problem.x, problem.y, **problem.options, nfolds=3, seed=2, keep=True)
    for fold in np.unique(cv.foldid):
        held_out = cv.foldid == fold
        training = replace(problem, x=problem.x[~held_out], y=problem.y[~held_out])
        r_fit = converged_r(training, lambda_=converged_r(training).lambda_)
        expected = r_fit.predict(problem.x[held_out], s=cv.lambda_)
        yield close(Tolerance.PREDICTION, "fit_preval", cv.fit_preval[held_out], expected)


def fold_labels(family: str) -> Iterator[Gap]:
    """R fails unless the folds are numbered 1 to K."""
    problem = any_model(family, "tall")
    folds = seeded("folds").integers(0, 4, len(problem.y))
    data = (problem.x, problem.y)
    r_cv = reference_r.cv_glmnet(**r_call(problem, foldid=folds + 1))
    for labels in (folds, 10 * folds + 5, np.array(list("wxyz"))[folds]):
        yield from curves(pyrglm.cv_glmnet(*data, foldid=labels, **problem.options), r_cv)


def bad_input(family: str) -> Iterator[Gap]:
    """R returns nonsense for these, with no error."""
    problem = any_model(family, "tall")
    x, weights = problem.x.copy(), np.ones(len(problem.y))
    x[3, 1], weights[5] = np.inf, -1
    is_cox = problem.family == "cox"
    nothing = pyrglm.surv(problem.y.time, 0 * problem.y.event) if is_cox else 0 * problem.y
    for what, change in {
        "infinite x": {"x": x},
        "negative weight": {"weights": weights},
        "y all zero": {"y": nothing},
    }.items():
        try:
            pyrglm.glmnet(**{"x": problem.x, "y": problem.y, **problem.options, **change})
            outcome = "a fit"
        except ValueError:
            outcome = "an error"
        yield same(what, outcome, "an error")


def _default_tolerance() -> Iterator[Gap]:
    """The comparison is sharp enough to tell R's default output from the optimum."""
    problem = simulated("gaussian", "equicorrelated")
    default = reference_r.glmnet(problem.x, problem.y, **problem.options)
    gaps = against_path(default, expected_path(problem), problem)
    failed = {gap.tolerance for gap in gaps if not gap.passed}
    for tolerance in (Tolerance.COEFFICIENTS_R, Tolerance.OBJECTIVE, Tolerance.DEV_RATIO):
        yield same(f"default R fails on {tolerance.name.lower()}", tolerance in failed, True)
