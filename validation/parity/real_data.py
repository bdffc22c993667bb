"""glmnet problems on data that ships with R's packages, loaded from R when a case runs."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from reference_r import dataset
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
