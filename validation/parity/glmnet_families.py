"""Paths, methods and cross-validation for multinomial, mgaussian, Cox and family objects."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import pyrglm
from validation.parity.gaps import Case, Gap, case
from validation.parity.glmnet_comparisons import optimality
from validation.parity.glmnet_cv import compare_cv
from validation.parity.glmnet_family_problems import MAIN_MODELS, modelled, table
from validation.parity.glmnet_methods import compare_methods
from validation.parity.glmnet_paths import compare_path
from validation.parity.glmnet_problems import Problem
from validation.parity.real_data import REAL_FAMILY_PROBLEMS

_MEASURES = {
    "multinomial": ("deviance", "class", "mse", "mae"),
    "grouped counts": ("deviance", "class", "mse", "mae"),
    "mgaussian": ("mse", "deviance", "mae"),
    "cox": ("deviance", "C"),
    "cox start-stop strata efron": ("deviance", "C"),
    "negative binomial": ("deviance", "mse", "mae"),
    "probit": ("deviance", "mse", "mae"),
}
_METHOD_MODELS = (*MAIN_MODELS, "multinomial labels", "cox start-stop", "probit", "gamma log")

# Rows of the problem table, each with arguments of the cross-validation itself.
_VARIANTS: dict[str, tuple[tuple[str, ...], dict[str, Any]]] = {
    "foldid": (("tall", "offset"), {"foldid": np.arange(150) ** 2 % 7 % 4 % 3 + 1}),
    "fraction": (("sparse", "factors", "short grid"), {"alignment": "fraction"}),
    "ungrouped": (("tall", "weights"), {"grouped": False}),
    "wide": (("wide", "alpha 0.5"), {"lambda_min_ratio": 0.25}),
    "user lambdas": (("tall", "exclude function", "user lambdas"), {}),
}


def cases() -> Iterator[Case]:
    for name, make in (*table(), *REAL_FAMILY_PROBLEMS.items()):
        yield case(f"family path: {name}", compare_path, make)

    for model in MAIN_MODELS:
        for shape in ("wide", "wide equicorrelated", "wide sparse", "very wide", "very tall"):
            make = partial(modelled, model, shape, nlambda=100)
            yield case(f"family path: {model}, {shape}, to the end", _optimal_throughout, make)

    for model in _METHOD_MODELS:
        for row in (("tall", "defaults"), ("sparse", "weights", "offset")):
            name = ", ".join((model, *row))
            make = partial(modelled, model, *row, mxitnr=1000)  # R's gamma fit settles slowly
            yield case(f"family methods: {name}", compare_methods, make)

    for model, measures in _MEASURES.items():
        make = partial(modelled, model, "tall", "weights", "short grid", nlambda=8)
        for measure in measures:
            name = f"family cv: {model}, {measure}"
            yield case(name, compare_cv, make, type_measure=measure, nfolds=3)
    for model in MAIN_MODELS:
        for name, (row, arguments) in _VARIANTS.items():
            make = partial(modelled, model, *row, nlambda=8)
            yield case(f"family cv: {model}, {name}", compare_cv, make, nfolds=3, **arguments)
    for name, make in REAL_FAMILY_PROBLEMS.items():
        yield case(f"family cv: {name}", compare_cv, make, nfolds=3)


def _optimal_throughout(problem: Problem) -> Iterator[Gap]:
    return optimality(pyrglm.glmnet(problem.x, problem.y, **problem.options), problem)
