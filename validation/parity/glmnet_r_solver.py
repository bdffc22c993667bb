"""`solver="r"` against R at its default tolerance."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import pyrglm
import reference_r
from pyrglm.interop.counterpart import for_r
from validation.parity.gaps import Case, Gap, case, close, same
from validation.parity.glmnet_comparisons import Path
from validation.parity.glmnet_family_problems import MODELS, any_model
from validation.parity.glmnet_problems import ALPHAS, OPTIONS, SHAPES, Problem, seeded
from validation.parity.tolerances import Tolerance

_MAIN = ("gaussian", "binomial", "poisson", "multinomial", "grouped", "mgaussian", "cox")
_MIXTURES_PER_MODEL = 6

# What steers only R's steps: a model, a shape and the arguments.
_CONTROLS: tuple[tuple[str, str, dict[str, Any]], ...] = (
    ("gaussian", "very wide", {}),
    ("gaussian", "very wide", {"type_gaussian": "covariance"}),
    ("gaussian", "large sparse", {}),
    ("gaussian", "very tall", {"type_gaussian": "naive"}),
    ("gaussian", "wide", {"type_gaussian": "naive", "alpha": 0}),
    ("binomial", "autoregressive", {"type_logistic": "modified.Newton"}),
    ("binomial", "sparse", {"type_logistic": "modified.Newton"}),
    ("multinomial", "tall", {"type_logistic": "modified.Newton"}),
    *((model, "tall", {"thresh": 1e-4}) for model in (*_MAIN, "probit")),
    *((model, "tall", {"maxit": 90}) for model in _MAIN),
    ("probit", "tall", {"epsnr": 1e-3}),
)


def cases() -> Iterator[Case]:
    for row in _rows():
        yield case(f"solver r: {', '.join(row)}", compare_path, partial(any_model, *row))
    for model, shape, arguments in _CONTROLS:
        make = partial(any_model, model, shape, **arguments)
        yield case(f"solver r: {model}, {shape}, {arguments}", compare_path, make)
    for model in (*_MAIN, "counts", "cox start-stop strata efron", "negative binomial"):
        for row in (("tall", "defaults"), ("sparse", "weights", "offset", "alpha 0.5")):
            name, make = ", ".join((model, *row)), partial(any_model, model, *row)
            yield case(f"solver r, cv: {name}", compare_cv, make)
            yield case(f"solver r, big_glm: {name}", compare_big_glm, make)
            yield case(f"solver r, relax: {name}", compare_path, make, relax=True)
        make = partial(any_model, model, "tall", "short grid", nlambda=10)
        yield case(f"solver r, relaxed cv: {model}", compare_cv, make, relax=True, nfolds=3)
    for model in ("gaussian", "binomial", "poisson", "mgaussian"):
        # A generated path's first lambda is a tie that rounding decides, so these are given.
        make = partial(any_model, model, "equicorrelated", "user lambdas")
        yield case(f"solver r, exact=True: {model}", compare_refit, make)
        for shape in ("equicorrelated", "wide equicorrelated", "wide sparse"):
            make = partial(any_model, model, shape)
            yield case(f"solver r, cv: {model}, {shape}", compare_cv, make, nfolds=10)


def _rows() -> Iterator[tuple[str, ...]]:
    """Every model dense and sparse; the main ones with every shape and option, and mixtures."""
    others = [name for name in OPTIONS if name not in ALPHAS]
    for model in dict.fromkeys((*_MAIN, "counts", "labels", *MODELS)):
        yield from ((model, "tall", "defaults"), (model, "sparse", "weights", "alpha 0.5"))
    for model in (*_MAIN, "negative binomial"):
        names = [name for name in others if (model, name) != ("cox", "no intercept")]
        shapes = ("tall", "sparse") if model in _MAIN else ("tall", "autoregressive")
        yield from ((model, shapes[k % 2], name) for k, name in enumerate(names))
        yield model, "tall", "alpha 0", "factors 0 and inf"
        if model in _MAIN:
            yield from ((model, shape, ALPHAS[k % 4]) for k, shape in enumerate(SHAPES) if k)
            for index in range(_MIXTURES_PER_MODEL):
                rng = seeded("solver r", model, str(index))
                shape, alpha = rng.choice(list(SHAPES)), rng.choice(ALPHAS[:2])
                yield model, shape, alpha, *rng.choice(names, 4, replace=False)


def _both(function: str, problem: Problem, **arguments: Any) -> tuple[Any, Any]:
    arguments = {"x": problem.x, "y": problem.y, **problem.options, **arguments}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of paths that `pmax` or `maxit` cut short
        ours = getattr(pyrglm, function)(solver="r", **arguments)
    return ours, getattr(reference_r, function)(**for_r(**arguments))


def _digits(fit: Any, r_fit: Any, what: str = "") -> Iterator[Gap]:
    yield same(f"{what}path length", len(fit.lambda_), len(r_fit.lambda_), Tolerance.PATH_LENGTH)
    ours, theirs = Path.of(fit), Path.of(r_fit)
    largest = max(abs(theirs.beta).max(), 1e-3)
    labelled = theirs.lambda_ < 1e30  # on a path of two lambdas, R leaves its infinity in place
    if labelled.any():
        lambdas = ours.lambda_[labelled], theirs.lambda_[labelled]
        yield close(Tolerance.LAMBDA, f"{what}lambda", *lambdas)
    yield close(Tolerance.R_STEPS, f"{what}beta", ours.beta, theirs.beta, largest)
    yield close(Tolerance.R_STEPS, f"{what}a0", ours.a0, theirs.a0, largest + abs(theirs.a0).max())
    yield close(Tolerance.R_STEPS, f"{what}dev_ratio", ours.dev_ratio, theirs.dev_ratio, 1)


def compare_path(problem: Problem, **arguments: Any) -> Iterator[Gap]:
    fit, r_fit = _both("glmnet", problem, **arguments)
    yield from _digits(fit, r_fit)
    if not r_fit.jerr[0]:
        yield same("npasses", fit.npasses, r_fit.npasses)
    if arguments.get("relax"):
        yield from _digits(fit.relaxed, r_fit.relaxed, "refits' ")


def compare_refit(problem: Problem) -> Iterator[Gap]:
    fit, r_fit = _both("glmnet", problem)
    at = {"s": 1.03 * fit.lambda_[6], "exact": True, **problem.data}
    yield close(Tolerance.R_STEPS, "coef", fit.coef(**at), r_fit.coef(**at))


def compare_big_glm(problem: Problem) -> Iterator[Gap]:
    options = {name: value for name, value in problem.options.items() if name != "nlambda"}
    yield from _digits(*_both("big_glm", Problem(problem.x, problem.y, options)))


def compare_cv(problem: Problem, **arguments: Any) -> Iterator[Gap]:
    cv, r_cv = _both("cv_glmnet", problem, **{"seed": 1, "nfolds": 5, **arguments})
    yield from _digits(cv.glmnet_fit, r_cv.glmnet_fit)
    for field in ("cvm", "cvsd"):
        yield close(Tolerance.R_STEPS, field, getattr(cv, field), getattr(r_cv, field))
    yield same("index", cv.index, np.ravel(r_cv.index) - 1)
    for field in ("lambda_min", "lambda_1se"):
        yield close(Tolerance.LAMBDA, field, getattr(cv, field), getattr(r_cv, field))
    if arguments.get("relax"):
        ours, theirs = cv.relaxed, r_cv.relaxed
        for curve, r_curve in zip(ours.statlist, theirs["statlist"].values(), strict=True):
            yield close(Tolerance.R_STEPS, "relaxed cvm", curve.cvm, r_curve["cvm"])
        for field in ("lambda.min", "lambda.1se", "gamma.min", "gamma.1se"):
            chosen = getattr(ours, field.replace(".", "_"))
            yield close(Tolerance.LAMBDA, f"relaxed {field}", chosen, theirs[field])
