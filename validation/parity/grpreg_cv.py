"""cv_grpreg and cv_grpsurv against converged R."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import pyrglm
from validation.parity.gaps import Case, Gap, case, close, dense, same
from validation.parity.grpreg_in_r import at_lambdas, raises_first_lambda
from validation.parity.grpreg_paths import birthwt, lung
from validation.parity.grpreg_problems import MILD, GroupProblem, simulated
from validation.parity.tolerances import Tolerance


def cases() -> Iterator[Case]:
    drawn = {"seed": 3, "nfolds": 4}
    # The binomial paths end before any fold has a linear predictor beyond 10, where R is wrong.
    table = {
        "Birthwt, gaussian": (partial(birthwt, "gaussian"), {"seed": 1}),
        "Birthwt, binomial": (
            partial(birthwt, "binomial"),
            {"seed": -2, "nlambda": 30, "lambda_min": 0.1},
        ),
        "Lung": (lung, {"seed": 1, "nlambda": 30}),
        "Lung, bootstrap": (lung, drawn | {"se": "bootstrap", "nlambda": 10}),
        "poisson, alpha": (partial(simulated, "poisson", "grLasso", "tall", "alpha"), drawn),
        "wide": (partial(simulated, "gaussian", "grLasso", "wide"), drawn),
        "group 0": (
            partial(simulated, "binomial", "grLasso", "group 0"),
            drawn | {"lambda_min": 0.1},
        ),
        "multipliers": (partial(simulated, "gaussian", "grLasso", "tall", "multipliers"), drawn),
        "three responses": (partial(simulated, "3 gaussian", "grLasso", "tall"), drawn),
        "given folds": (
            partial(simulated, "gaussian", "grLasso", "sparse"),
            {"fold": np.arange(150) % 3 + 1},
        ),
    }
    for family, penalty in (
        ("binomial", "grMCP"),
        ("cox", "grSCAD"),
        ("gaussian", "gel"),
        ("gaussian", "cMCP"),
    ):
        make = partial(simulated, family, penalty, "tall", **MILD.get(penalty, {}))
        table[f"{family}, {penalty}"] = make, drawn
    for name, (make, options) in table.items():
        yield case(f"grpreg cv: {name}", cross_validation, make, **options)


def cross_validation(problem: GroupProblem, **options: Any) -> Iterator[Gap]:
    cv = problem.call(pyrglm, True, return_y=True, **options)
    r_cv = at_lambdas(problem, cv.fit.lambda_, cv=True, return_y=True, **options)
    # R gives Cox's folds in the order of time.
    yield same("fold", cv.fold[cv.fit.order] if problem.family == "cox" else cv.fold, r_cv.fold)
    yield same("min", cv.min, r_cv.min - 1)
    yield close(Tolerance.LAMBDA, "lambda_min", cv.lambda_min, r_cv.lambda_min)
    yield close(Tolerance.CV_CURVE, "null_dev", cv.null_dev, r_cv.null_dev)
    shared = slice(int(raises_first_lambda(problem)), None)  # R raises it once more in each fold
    for field in ("cve", "cvse", *["pe"] * (problem.family == "binomial")):
        yield close(
            Tolerance.CV_CURVE, field, *(getattr(each, field)[shared] for each in (cv, r_cv))
        )
    yield close(Tolerance.PREDICTION, "held-out predictions", cv.y[:, shared], r_cv.y[:, shared])
    bar = (r_cv.cve + r_cv.cvse)[r_cv.cve.argmin()]
    yield close(Tolerance.LAMBDA, "lambda_1se", cv.lambda_1se, r_cv.lambda_[r_cv.cve <= bar].max())

    newx = dense(problem.x)[:8]
    yield close(Tolerance.PREDICTION, "coef", cv.coef(), r_cv.coef())
    predicted = (each.predict(newx, type="response") for each in (cv, r_cv))
    yield close(Tolerance.PREDICTION, "predict", *predicted)
    ours, theirs = cv.summary(), r_cv.summary()
    for field in ("r_squared", "snr"):
        yield close(
            Tolerance.CV_CURVE, field, getattr(ours, field)[shared], getattr(theirs, field)[shared]
        )
    if problem.family == "cox":  # while rows tie, either side's rounding may set them apart
        untied = np.diff(np.sort(r_cv.y, axis=0), axis=0).min(axis=0) > 1e-12
        yield close(Tolerance.CV_CURVE, "AUC", cv.auc()[untied], r_cv.auc()[untied])
