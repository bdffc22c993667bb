"""`cv_glmnet` against `cv.glmnet` run to convergence."""

import re
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import pyrglm
import reference_r
from validation.parity.gaps import Case, Gap, case, close, dense, same
from validation.parity.glmnet_methods import new_rows, table_rows
from validation.parity.glmnet_paths import on_one_grid
from validation.parity.glmnet_problems import Problem, simulated
from validation.parity.in_r import r_call
from validation.parity.real_data import REAL_PROBLEMS
from validation.parity.tolerances import Tolerance

_MEASURES = {
    "gaussian": ("mse", "deviance", "mae"),
    "binomial": ("deviance", "class", "auc", "mse", "mae"),
    "counts": ("deviance", "class", "auc", "mse", "mae"),
    "poisson": ("deviance", "mse", "mae"),
}

# R also warns of fractional weights, and of a class that is small only within a fold.
_R_ALONE = "non-integer #successes|fewer than 8"

# Rows of the problem table, each with arguments of the cross-validation itself.
_VARIANTS: dict[str, tuple[tuple[str, ...], dict[str, Any]]] = {
    "seed -5": (("tall", "defaults"), {"seed": -5}),
    "foldid": (("tall", "weights"), {"foldid": np.arange(150) ** 2 % 7 % 4 % 3 + 1}),
    "fraction": (("autoregressive", "defaults"), {"alignment": "fraction", "nfolds": 4}),
    "ungrouped": (("tall", "weights"), {"grouped": False, "nfolds": 5}),
    "small folds": (("wide", "short grid"), {"nfolds": 20}),
    "wide": (("wide", "alpha 0.5"), {"nfolds": 4}),
    "sparse": (("sparse", "offset", "factors"), {"nfolds": 5}),
    "exclude function": (("tall", "exclude function"), {"nfolds": 5}),
    "ridge at user lambdas": (("wide", "alpha 0", "user lambdas"), {"nfolds": 5}),
    "bare": (("uneven scales", "no intercept", "unstandardised"), {"nfolds": 3}),
    "non-negative": (("tall", "non-negative", "dfmax"), {"nfolds": 5}),
}


def cases() -> Iterator[Case]:
    for family, measures in _MEASURES.items():
        for measure in measures:
            for row in (("tall", "defaults"), ("tall", "weights", "offset")):
                make = partial(simulated, family, *row)
                name = ", ".join((family, measure, *row))
                yield case(f"cv: {name}", compare_cv, make, type_measure=measure)
        for name, (row, arguments) in _VARIANTS.items():
            make = partial(simulated, family, *row)
            yield case(f"cv: {family}, {name}", compare_cv, make, **arguments)
    make = partial(simulated, "binomial", "wide")
    yield case("cv: auc on folds too small for it", compare_cv, make, type_measure="auc")
    for name, make in REAL_PROBLEMS.items():
        yield case(f"cv: {name}", compare_cv, make, nfolds=5)


def curves(cv: Any, r_cv: Any) -> Iterator[Gap]:
    yield close(Tolerance.LAMBDA, "lambda", cv.lambda_, r_cv.lambda_, r_cv.lambda_)
    for field in ("cvm", "cvsd", "cvup", "cvlo"):
        yield close(Tolerance.CV_CURVE, field, getattr(cv, field), getattr(r_cv, field))
    yield same("index", cv.index, r_cv.index - 1)
    for field in ("lambda_min", "lambda_1se"):
        yield close(Tolerance.LAMBDA, field, getattr(cv, field), getattr(r_cv, field))


def compare_cv(problem: Problem, **arguments: Any) -> Iterator[Gap]:
    problem = on_one_grid(problem)
    options = {"seed": 1, "keep": True, **problem.options, **arguments}
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        cv = pyrglm.cv_glmnet(problem.x, problem.y, **options)
    r_cv = reference_r.cv_glmnet(**r_call(problem, **options))

    yield same("warned", bool(raised), any(not re.search(_R_ALONE, w) for w in r_cv.warnings))
    yield same("foldid", cv.foldid, r_cv.foldid)
    yield same("measure", cv.name.lower(), r_cv.name[0].lower())  # R's capitals vary
    yield from curves(cv, r_cv)
    # Where the penalty groups the classes or responses, R counts the intercept as a variable.
    extra = problem.family == "mgaussian" or options.get("type_multinomial") == "grouped"
    yield same("nzero", cv.nzero[1:], r_cv.nzero[1:] - extra, Tolerance.DF)
    left_out = np.reshape(options.get("offset", 0) if problem.family == "cox" else 0, (-1, 1))
    yield close(Tolerance.PREDICTION, "fit_preval", cv.fit_preval, r_cv.fit_preval + left_out)

    new = new_rows(problem) | {"type": "response"}
    largest = abs(dense(r_cv.glmnet_fit.coef())).max()
    for s in ({}, {"s": "lambda.min"}):
        yield close(Tolerance.PREDICTION, "coef", cv.coef(**s), r_cv.coef(**s), largest)
        yield close(
            Tolerance.PREDICTION, "predict", cv.predict(**new, **s), r_cv.predict(**new, **s)
        )

    ours, theirs = (np.array(table_rows(each, r"(min|1se) ")) for each in (cv, r_cv))
    theirs[:, 2] = theirs[:, 2].astype(int) - 1
    theirs[:, -1] = theirs[:, -1].astype(int) - extra
    yield same("printed table", ours, theirs)
