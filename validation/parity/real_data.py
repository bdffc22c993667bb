"""glmnet problems on data that ships with R's packages, loaded from R when a case runs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import pyrglm
from reference_r import dataset
from validation.parity.glmnet_family_problems import BEYOND_CVXPY, MODELS
from validation.parity.glmnet_problems import Problem


def _columns(frame: pd.DataFrame, *dropped: str) -> np.ndarray:
    return pd.get_dummies(frame.drop(columns=list(dropped)), drop_first=True).to_numpy(float)


def _regression(name: str, package: str, response: str, **options: object) -> Problem:
    frame = dataset(name, package)
    return Problem(_columns(frame, response), frame[response], options)


def _glmnet_example(name: str, **options: object) -> Problem:
    example = dataset(name, "glmnet")
    return Problem(example["x"], example["y"], options)


def _insurance_claims() -> Problem:
    frame = dataset("Insurance", "MASS")
    options = {"family": "poisson", "offset": np.log(frame["Holders"].to_numpy())}
    return Problem(_columns(frame, "Claims", "Holders"), frame["Claims"], options)


def _menarche_counts() -> Problem:
    frame = dataset("menarche", "MASS")
    x = np.vander(frame["Age"] - 13, 4)[:, :-1]
    counts = np.column_stack([frame["Total"] - frame["Menarche"], frame["Menarche"]])
    return Problem(x, counts, {"family": "binomial"})


def _cirrhosis_deaths() -> Problem:
    frame = dataset("pbc", "survival").dropna()
    died = (frame["status"] == 2).astype(float)
    return Problem(_columns(frame, "id", "time", "status"), died, {"family": "binomial"})


def _lung_cancer_rates() -> Problem:
    frame = dataset("veteran", "survival")
    options = {"family": "poisson", "offset": np.log(frame["time"].to_numpy()), "alpha": 0.5}
    return Problem(_columns(frame, "time", "status"), frame["status"], options)


def _survival(
    name: str, times: tuple[str, ...], event: str, *dropped: str, **options: Any
) -> Problem:
    frame = dataset(name, "survival").dropna()
    strata = options.pop("strata", None)
    y = pyrglm.surv(*(frame[time] for time in times), frame[event], strata=frame.get(strata))
    x = _columns(frame, *times, event, *dropped)
    x = x - x.mean(axis=0)  # the same model, on which R converges hundreds of times sooner
    return Problem(x, y, {"family": "cox", **options}, cvxpy_points=0)


def _fuel_economy() -> Problem:
    frame = dataset("Cars93", "MASS")
    x = frame[["Price", "EngineSize", "Horsepower", "RPM", "Length", "Wheelbase", "Weight"]]
    y = frame[["MPG.city", "MPG.highway"]]
    return Problem(x.to_numpy(float), y.to_numpy(float), {"family": "mgaussian"})


def _housing_satisfaction() -> Problem:
    frame = dataset("housing", "MASS")
    options = {"family": "multinomial", "weights": frame["Freq"].to_numpy(float)}
    return Problem(_columns(frame, "Sat", "Freq"), frame["Sat"], options)


def _with_object(model: str, name: str, package: str, response: str) -> Problem:
    problem = _regression(name, package, response, nlambda=20, **MODELS[model].options)
    return replace(problem, cvxpy_points=int(model not in BEYOND_CVXPY))


REAL_FAMILY_PROBLEMS: dict[str, Callable[[], Problem]] = {
    "MASS housing": _housing_satisfaction,
    "MASS fgl": partial(
        _regression,
        *("fgl", "MASS", "type"),
        **MODELS["grouped"].options,
        nlambda=20,
        lambda_min_ratio=0.15,
    ),
    "MASS Cars93": _fuel_economy,
    "survival lung": partial(_survival, "lung", ("time",), "status", "inst", cox_ties="efron"),
    "survival veteran by cell type": partial(
        _survival,
        *("veteran", ("time",), "status", "celltype"),
        strata="celltype",
        cox_ties="breslow",
    ),
    "survival heart": partial(
        _survival, "heart", ("start", "stop"), "event", "id", cox_ties="efron"
    ),
    "MASS quine, negative binomial": partial(
        _with_object, "negative binomial", "quine", "MASS", "Days"
    ),
    "MASS Pima.tr, probit": partial(_with_object, "probit", "Pima.tr", "MASS", "type"),
    "MASS Boston, gamma": partial(_with_object, "gamma log", "Boston", "MASS", "medv"),
}

REAL_PROBLEMS: dict[str, Callable[[], Problem]] = {
    "MASS Boston": partial(_regression, "Boston", "MASS", "medv"),
    "MASS UScrime": partial(_regression, "UScrime", "MASS", "y", alpha=0.5),
    "MASS Pima.tr": partial(_regression, "Pima.tr", "MASS", "type", family="binomial"),
    "MASS quine": partial(_regression, "quine", "MASS", "Days", family="poisson"),
    "MASS Insurance": _insurance_claims,
    "MASS menarche": _menarche_counts,
    "survival pbc": _cirrhosis_deaths,
    "survival veteran": _lung_cancer_rates,
    "survival solder": partial(_regression, "solder", "survival", "skips", family="poisson"),
    "glmnet QuickStartExample": partial(_glmnet_example, "QuickStartExample"),
    "glmnet BinomialExample": partial(_glmnet_example, "BinomialExample", family="binomial"),
    "glmnet PoissonExample": partial(_glmnet_example, "PoissonExample", family="poisson"),
    "glmnet SparseExample": partial(_glmnet_example, "SparseExample"),
}
