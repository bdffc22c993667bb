"""The relaxed lasso and `big_glm`: the fits without a penalty, against cvxpy and R."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import pyrglm
import reference_r
from pyrglm import reference
from validation.parity.gaps import Case, Gap, case, close, dense, same
from validation.parity.glmnet_comparisons import Path, against_path, coefficients, optimality
from validation.parity.glmnet_cv import curves
from validation.parity.glmnet_family_problems import any_model
from validation.parity.glmnet_methods import new_rows, table_rows
from validation.parity.glmnet_paths import converged_r, on_one_grid
from validation.parity.glmnet_problems import Problem
from validation.parity.in_r import r_call
from validation.parity.tolerances import Tolerance

_MODELS = (
    *("gaussian", "binomial", "poisson", "multinomial", "grouped", "mgaussian"),
    *("cox efron", "negative binomial"),
)
_ROWS = (("tall", "defaults"), ("sparse", "weights", "offset", "alpha 0.5"))
_MORE_ROWS = (
    ("gaussian", "wide", "defaults"),
    ("gaussian", "wide", "alpha 0.5"),  # its active sets outgrow n - 3
    ("gaussian", "equicorrelated", "no intercept"),
    ("gaussian", "uneven scales", "unstandardised", "factors 0 and inf"),
    ("gaussian", "tall", "non-negative"),
    ("binomial", "tall", "exclude list", "user lambdas"),
    ("cox start-stop strata efron", "small", "weights"),
)
_CV_ROWS = (
    ("gaussian", "wide", {"gamma": [0, 0.4]}),
    ("gaussian", "tall", {"type_measure": "mae", "alignment": "fraction"}),
    ("binomial", "tall", {"type_measure": "auc"}),
    ("cox efron", "tall", {"type_measure": "C"}),
)


def cases() -> Iterator[Case]:
    for row in (*((model, *row) for model in _MODELS for row in _ROWS), *_MORE_ROWS):
        make = partial(any_model, *row, nlambda=20)
        yield case(f"relax: {', '.join(row)}", compare_relaxed, make)
    for model, shape, arguments in (*((model, "tall", {}) for model in _MODELS), *_CV_ROWS):
        make = partial(any_model, model, shape, "weights", "short grid", nlambda=12)
        name = f"relax cv: {', '.join((model, shape, *arguments))}"
        yield case(name, compare_relaxed_cv, make, nfolds=3, **arguments)
    for model in _MODELS:
        for row in (("tall", "defaults"), ("sparse", "weights", "offset")):
            make = partial(any_model, model, *row)
            yield case(f"big_glm: {', '.join((model, *row))}", compare_big_glm, make)


def compare_relaxed(problem: Problem) -> Iterator[Gap]:
    problem = on_one_grid(problem)
    data, options = (problem.x, problem.y), problem.objective_options
    fit = pyrglm.glmnet(*data, relax=True, **problem.options)
    r_fit = converged_r(problem, relax=True)
    yield from against_path(fit, Path.of(r_fit), problem)

    ours, theirs = Path.of(fit.relaxed), Path.of(r_fit.relaxed)
    yield Gap(Tolerance.KKT, "refits", reference.relaxed_kkt(fit, ours, *data, **options).max())
    yield close(Tolerance.LAMBDA, "refits' lambda", ours.lambda_, theirs.lambda_, theirs.lambda_)
    yield close(Tolerance.DEV_RATIO, "refits' dev_ratio", ours.dev_ratio, theirs.dev_ratio, 1)
    yield from coefficients(ours, theirs, problem, Tolerance.COEFFICIENTS_R, "R's refits")
    if problem.cvxpy_points:
        step = [len(ours.lambda_) // 3]
        exact = reference.relaxed(Path.of(fit, step), *data, **options)
        refit = Path.of(ours, step)
        if problem.family == "multinomial":  # without a penalty, only differences count
            refit = replace(refit, beta=refit.beta - refit.beta.mean(axis=0))
        yield from coefficients(
            refit, exact, problem, Tolerance.COEFFICIENTS_CVXPY, "cvxpy's refit"
        )

    new, s = new_rows(problem), np.sqrt(fit.lambda_[:-1] * fit.lambda_[1:])[[-1, 2]]
    for blend in ({}, {"gamma": 0}, {"gamma": 0.4, "s": s}):
        yield close(Tolerance.PREDICTION, f"coef, {blend}", fit.coef(**blend), r_fit.coef(**blend))
        predictions = (each.predict(**new, **blend, type="response") for each in (fit, r_fit))
        yield close(Tolerance.PREDICTION, f"predict, {blend}", *predictions)
    printed = (
        [" ".join(row[1:]) for row in table_rows(each, r"\s*\d+ ")[1:]] for each in (fit, r_fit)
    )
    yield same("printed table", *printed)

    later = pyrglm.relax_glmnet(pyrglm.glmnet(*data, **problem.options), **problem.data)
    yield close(Tolerance.COEFFICIENTS_R, "relax_glmnet", later.relaxed.beta, theirs.beta)


def compare_relaxed_cv(problem: Problem, **arguments: Any) -> Iterator[Gap]:
    arguments = {"seed": 1, "relax": True, "keep": True, **arguments}
    cv = pyrglm.cv_glmnet(problem.x, problem.y, **problem.options, **arguments)
    r_cv = reference_r.cv_glmnet(**r_call(problem, **arguments))
    yield from curves(cv, r_cv)
    ours, theirs = cv.relaxed, r_cv.relaxed
    for curve, r_curve in zip(ours.statlist, theirs["statlist"].values(), strict=True):
        for field in ("cvm", "cvsd"):
            yield close(Tolerance.CV_CURVE, field, getattr(curve, field), r_curve[field])
    for choice in ("min", "1se"):
        lambda_, gamma = (getattr(ours, f"{name}_{choice}") for name in ("lambda", "gamma"))
        yield close(Tolerance.LAMBDA, f"lambda_{choice}", lambda_, theirs[f"lambda.{choice}"])
        yield same(f"gamma_{choice}", gamma, theirs[f"gamma.{choice}"])
    yield close(Tolerance.PREDICTION, "fit_preval", cv.fit_preval, r_cv.fit_preval)

    new, largest = new_rows(problem), abs(dense(r_cv.glmnet_fit.coef())).max()
    for at in ({}, {"s": "lambda.min", "gamma": "gamma.min"}):
        yield close(Tolerance.PREDICTION, f"coef, {at}", cv.coef(**at), r_cv.coef(**at), largest)
        predictions = (each.predict(**new, **at) for each in (cv, r_cv))
        yield close(Tolerance.PREDICTION, f"predict, {at}", *predictions)


def compare_big_glm(problem: Problem) -> Iterator[Gap]:
    options = {name: value for name, value in problem.options.items() if name != "nlambda"}
    fit = pyrglm.big_glm(problem.x, problem.y, **options)
    r_fit = reference_r.big_glm(**r_call(problem, unpenalised=True, nlambda=None))
    ours, theirs = Path.of(fit), Path.of(r_fit)
    yield same("lambda", ours.lambda_, theirs.lambda_)
    yield from optimality(fit, problem)
    yield close(Tolerance.DEV_RATIO, "dev_ratio", ours.dev_ratio, theirs.dev_ratio, scale=1)
    yield from coefficients(ours, theirs, problem, Tolerance.COEFFICIENTS_R, "R")
    yield same("printed row", *(table_rows(each, r"\s*\d+ ")[0][1:] for each in (fit, r_fit)))
