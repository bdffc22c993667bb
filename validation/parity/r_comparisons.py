"""`compare_with_r`, for every model whose R package is installed."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import pyrglm
import reference_r
from validation import simulation
from validation.parity.gaps import Case, Gap, close, same
from validation.parity.glmnet_family_problems import any_model
from validation.parity.tolerances import Tolerance

_SHORT = {"nlambda": 6, "lambda_min_ratio": 0.1}
_GLMNET = (
    ("gaussian", "sparse", "weights", "offset", "alpha 0.5"),
    ("binomial", "tall", "factors", "exclude function"),
    ("poisson", "tall", "user lambdas"),
)
_GLMNET_5 = (
    ("multinomial labels", "tall"),
    ("grouped counts", "tall", "weights"),
    ("mgaussian scaled", "sparse"),
    ("cox start-stop strata efron", "tall", "weights"),
    ("cloglog counts", "tall"),
    ("tweedie", "tall"),
)
_GROUPS = ["b", "b", "a", "a", "a", "Z"]
_WHOLE = {"weights": np.arange(80) % 2 + 1, "offset": np.cos(np.arange(80))}
_GRPREG = {"nlambda": 6, "lambda_min": 0.2}
# By R package: the function, the kind of y, and other arguments.
_GROUP_MODELS: dict[str, list[tuple[str, str, dict[str, Any]]]] = {
    "grpreg": [
        ("grpreg", "gaussian", {"penalty": "grSCAD", **_WHOLE, **_GRPREG}),
        ("grpreg", "poisson", {"family": "poisson", "group": [0, 2, 2, 5, 5, 5], **_GRPREG}),
        ("grpreg", "gaussian", {"penalty": "gel", "group_multiplier": [1, 2, 3], **_GRPREG}),
        ("cv_grpreg", "binomial", {"family": "binomial", "penalty": "grMCP", **_GRPREG}),
        ("cv_grpreg", "mgaussian", _GRPREG),
        ("cv_grpsurv", "cox", _GRPREG),
        ("gbridge", "gaussian", {"nlambda": 6}),
    ],
    "SGL": [
        ("cv_sgl", "gaussian", {"nlam": 4, "nfold": 3, **_WHOLE}),
        ("sgl", "binomial", {"type": "logit", "nlam": 4}),
        ("sgl", "cox", {"type": "cox", "nlam": 4, "standardize": False}),
    ],
    "glinternet": [
        ("cv_glinternet", "gaussian", {"n_lambda": 12, "n_folds": 3, **_WHOLE}),
        ("glinternet", "gaussian", {"interaction_candidates": [1, 5], "n_lambda": 12}),
    ],
    "standGL": [
        ("cv_stand_gl", "gaussian", {"nlam": 4, "is_pen": [1, 0, 1]}),
        ("stand_gl", "binomial", {"family": "logit", "nlam": 4}),
    ],
}


def cases() -> Iterator[Case]:
    is_old = reference_r.package_version("glmnet").startswith("4.")
    for number, row in enumerate(_GLMNET + (() if is_old else _GLMNET_5)):
        function = ("cv_glmnet", "glmnet")[number % 2]
        name = f"compare_with_r: {function}, {', '.join(row)}"
        yield Case(name, partial(_agreement, partial(_glmnet, function, row)))
    for package, models in _GROUP_MODELS.items():
        for function, kind, options in models * reference_r.is_installed(package):
            make = partial(_group_model, function, kind, options)
            name = f"compare_with_r: {function}, {kind}, {', '.join(options)}"
            yield Case(name, partial(_agreement, make))
    if not is_old:
        yield Case("compare_with_r: it finds what differs", _differences)


def _glmnet(function: str, row: tuple[str, ...]) -> tuple[Any, Any, Any]:
    problem = any_model(*row, **_SHORT)
    options = problem.options | ({"nfolds": 3, "seed": 1} if function == "cv_glmnet" else {})
    return getattr(pyrglm, function)(problem.x, problem.y, **options), problem.x, problem.y


def _group_model(function: str, kind: str, options: dict[str, Any]) -> tuple[Any, Any, Any]:
    rng = np.random.default_rng(4)
    x = simulation.autoregressive(rng, 80, 6)
    y = simulation.survival(rng, x) if kind == "cox" else simulation.response(rng, x, kind)
    described: dict[str, Any] = {"index" if function.endswith("gl") else "group": _GROUPS}
    if function.endswith("glinternet"):
        x[:, 1::2], described = np.digitize(x[:, 1::2], [-0.5, 0.5]), {"num_levels": [1, 3] * 3}
    arguments = {**described, **options} | ({"seed": 1} if function.startswith("cv_") else {})
    return getattr(pyrglm, function)(x=x, y=y, **arguments), x, y


def _agreement(make: Callable[[], tuple[Any, Any, Any]]) -> Iterator[Gap]:
    fit, x, y = make()
    default, converged = (row for _, row in fit.compare_with_r(x, y).table.iterrows())
    yield Gap(Tolerance.ROUGH_LAMBDA, "lambda of default R", default["lambda_gap"])
    yield Gap(Tolerance.COEFFICIENTS_R, "coefficients", converged["coefficient_gap"])
    if "objective_gap" in converged:
        yield Gap(Tolerance.OBJECTIVE, "objective", -converged["objective_gap"])
    if "cv_gap" in converged:
        yield Gap(Tolerance.CV_CURVE, "CV curve", converged["cv_gap"])
        # A concave penalty's curve can be level at its least, so the choices are compared by it.
        lambdas = fit.lambdas if hasattr(fit, "lambdas") else fit.lambda_
        curve = next(getattr(fit, name) for name in ("cvm", "cve", "lldiff") if hasattr(fit, name))
        chosen = curve[abs(lambdas - converged["lambda_min"]).argmin()]
        yield close(Tolerance.CV_CURVE, "the curve at R's lambda.min", chosen, curve.min())


def _differences() -> Iterator[Gap]:
    problem = any_model("binomial", "wide")
    names = [f'"); stop("ran {j}' for j in range(problem.x.shape[1])]
    x, y = pd.DataFrame(problem.x, columns=names), np.where(problem.y, "`a`", "stop()")
    fit = pyrglm.glmnet(x, y, "binomial", alpha=0.5, nlambda=10)
    comparison = fit.compare_with_r(x, y)
    table = comparison.table
    yield same("the lower objective", table["lower"], ["pyrglm", "equal"])
    yield same("the code has the call", 'family = "binomial", alpha = 0.5' in comparison.code, True)
    yield same("the code has none of the user's text", "stop" in str(comparison), False)

    theirs = reference_r.glmnet(problem.x, problem.y, family="binomial", alpha=0.5, nlambda=10)
    ours = pyrglm.glmnet(problem.x, problem.y, "binomial", alpha=0.5, nlambda=10)
    gap = close(Tolerance.FORMULA, "", theirs.coef(), ours.coef()).error
    measured = ours.compare_with_r(problem.x, problem.y).table["coefficient_gap"]
    yield close(Tolerance.FORMULA, "the gap from default R", measured["default R"], gap)

    spoilt = replace(fit, a0=fit.a0 + 0.01).compare_with_r(x, y).table
    yield same("a spoilt fit loses", spoilt["lower"], ["R", "R"])
    as_r = pyrglm.glmnet(x, y, "binomial", nlambda=10, solver="r", thresh=1e-5)
    gaps = as_r.compare_with_r(x, y).table["coefficient_gap"]
    yield Gap(Tolerance.R_STEPS, "solver='r' is default R", gaps["default R"])
