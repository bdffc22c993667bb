"""`cv_glmnet` against `cv.glmnet` run to convergence."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import pyrglm
import reference_r
from reference_r import CONVERGED
from validation.parity.gaps import Case, Gap, close, same
from validation.parity.glmnet_methods import table_rows
from validation.parity.glmnet_problems import Problem, simulated
from validation.parity.real_data import REAL_PROBLEMS
from validation.parity.tolerances import Tolerance

_MEASURES = {
    "gaussian": ("mse", "deviance", "mae"),
    "binomial": ("deviance", "class", "auc", "mse", "mae"),
    "counts": ("deviance", "class", "auc", "mse", "mae"),
    "poisson": ("deviance", "mse", "mae"),
}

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
                yield Case(f"cv: {name}", partial(_measure, make, type_measure=measure))
        for name, (row, arguments) in _VARIANTS.items():
            make = partial(simulated, family, *row)
            yield Case(f"cv: {family}, {name}", partial(_measure, make, **arguments))
    make = partial(simulated, "binomial", "wide")
    yield Case("cv: auc on folds too small for it", partial(_measure, make, type_measure="auc"))
    for name, make in REAL_PROBLEMS.items():
        yield Case(f"cv: {name}", partial(_measure, make, nfolds=5))


def curves(cv: Any, r_cv: Any) -> Iterator[Gap]:
    yield close(Tolerance.LAMBDA, "lambda", cv.lambda_, r_cv.lambda_, r_cv.lambda_)
    for field in ("cvm", "cvsd", "cvup", "cvlo"):
        yield close(Tolerance.CV_CURVE, field, getattr(cv, field), getattr(r_cv, field))
    yield same("index", cv.index, r_cv.index - 1)
    for field in ("lambda_min", "lambda_1se"):
        yield close(Tolerance.LAMBDA, field, getattr(cv, field), getattr(r_cv, field))


def _measure(make: Callable[[], Problem], **arguments: Any) -> Iterator[Gap]:
    problem = make()
    options = {"seed": 1, "keep": True, **problem.options, **arguments}
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        cv = pyrglm.cv_glmnet(problem.x, problem.y, **options)
    r_cv = reference_r.cv_glmnet(problem.x, problem.y, **options, **CONVERGED)

    yield same("warned", bool(raised), bool(r_cv.warnings))
    yield same("foldid", cv.foldid, r_cv.foldid)
    yield same("measure", cv.name.lower(), r_cv.name[0].lower())  # R's capitals vary
    yield from curves(cv, r_cv)
    yield same("nzero", cv.nzero[1:], r_cv.nzero[1:], Tolerance.DF)
    yield close(Tolerance.PREDICTION, "fit_preval", cv.fit_preval, r_cv.fit_preval)

    new = {"newx": problem.x[:15], "type": "response"}
    if "offset" in options:
        new["newoffset"] = options["offset"][:15]
    largest = abs(r_cv.glmnet_fit.coef()).max()
    for s in ({}, {"s": "lambda.min"}):
        yield close(Tolerance.PREDICTION, "coef", cv.coef(**s), r_cv.coef(**s), largest)
        yield close(
            Tolerance.PREDICTION, "predict", cv.predict(**new, **s), r_cv.predict(**new, **s)
        )

    ours, theirs = (np.array(table_rows(each, r"(min|1se) ")) for each in (cv, r_cv))
    theirs[:, 2] = theirs[:, 2].astype(int) - 1
    yield same("printed table", ours, theirs)
