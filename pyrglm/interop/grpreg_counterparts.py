"""The counterparts of `grpreg`, `grpsurv`, `gbridge` and their CV functions in R."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import reference_r
from pyrglm.arrays import Floats
from pyrglm.inputs.options import reject_unknown
from pyrglm.inputs.survival import Surv
from pyrglm.interop.counterpart import (
    Counterpart,
    Path,
    cross_validated,
    for_r,
    plain_rows,
)
from pyrglm.models.grpreg.cv_result import CvGrpregFit
from pyrglm.models.grpreg.outcome import time_order
from pyrglm.models.grpreg.prediction import as_columns
from pyrglm.models.grpreg.result import GrpregFit
from pyrglm.models.grpreg.settings import is_group_zero
from pyrglm.models.grpreg.verify import objective, read_again


def grpreg(fit: GrpregFit, x: Any, y: Any, **given: Any) -> Counterpart:
    reject_unknown(given, ("weights", "offset"), "compare_with_r")
    if y is None:
        raise TypeError("y is required.")
    data, count = read_again(fit, x, y, **given), fit.settings.response_count
    values, offset = data.y, data.offset
    if count > 1:
        values = values.reshape(-1, count)
        offset = None if offset is None else offset.reshape(-1, count)
    matrix, weights = as_columns(fit, x), data.weights[::count]
    matrix, values, rows, notes = plain_rows("grpreg", fit.family, matrix, values, weights, offset)
    if fit.family == "cox" and len(np.unique(values[:, 1])) < len(values):
        notes.append("Some times are tied, which grpreg mishandles. pyrglm uses Breslow's rule.")
    options = {"x": matrix, "y": Surv(values) if fit.family == "cox" else values, **_model(fit)}
    name = "gbridge" if fit.penalty == "gBridge" else "grpsurv" if fit.family == "cox" else "grpreg"

    def run(converged: bool, fold: Any = None) -> reference_r.RResult:
        arguments = options | _grid(fit, converged)
        if converged:
            arguments |= reference_r.GRPREG_CONVERGED
        if fold is None:
            return getattr(reference_r, name)(**for_r(**arguments))
        fold = fold[::count][rows].repeat(count)
        if fit.family == "cox":  # R applies the folds to the rows in the order of time
            fold = fold[time_order(values)]
        return getattr(reference_r, f"cv_{name}")(**for_r(**arguments), fold=fold)

    def judge(beta: Floats) -> pd.DataFrame:
        theirs = replace(fit, beta=beta, lambda_=fit.lambda_[: beta.shape[-1]])
        return theirs.verify(x, y, **given).assign(objective=objective(theirs, data))

    def read(theirs: Any) -> Path:
        return Path(theirs.lambda_, theirs.beta.reshape(*fit.beta.shape[:-1], -1))

    return Counterpart("grpreg", read(fit), run, read, judge, notes)


def cv_grpreg(cv: CvGrpregFit, x: Any, y: Any, **given: Any) -> Counterpart:
    can_repeat = cv._r_folds is not None and cv.fit.penalty != "gBridge"
    folds = {"fold": cv._r_folds} if can_repeat else None
    in_r = "fit", lambda theirs: (theirs.cve, float(theirs.lambda_min[0]))
    return cross_validated(grpreg(cv.fit, x, y, **given), folds, (cv.cve, cv.lambda_min), in_r)


def _model(fit: GrpregFit) -> dict[str, Any]:
    """Groups go to R as a factor of numbers, so that it cannot put them in another order."""
    groups, penalty = fit.settings.groups, fit.settings.penalty
    is_penalised = ~is_group_zero(groups.levels)
    numbers = (is_penalised.cumsum() * is_penalised)[groups.codes]
    sizes = 1.0 if penalty.is_bilevel else np.sqrt(groups.sizes * fit.settings.response_count)
    is_usual = (fit.multipliers[: len(is_penalised)] == sizes)[is_penalised].all()
    return {
        "group": pd.Categorical(numbers),
        "penalty": None if penalty.name == "gBridge" else penalty.name,
        "family": None if fit.family == "cox" else fit.family,
        "alpha": None if penalty.alpha == 1 else penalty.alpha,
        "gamma": None if penalty.name in ("grLasso", "gel") else penalty.gamma,
        "tau": penalty.tau if penalty.name == "gel" else None,
        "group_multiplier": None if is_usual else fit.group_multiplier,
    }


def _grid(fit: GrpregFit, is_ours: bool) -> dict[str, Any]:
    grid = fit.settings.grid
    if is_ours or grid.lambda_ is not None:
        lambdas = fit.lambda_.copy()
        lambdas[0] -= grid.first_raise  # R adds it again
        options: dict[str, Any] = {"lambda_": lambdas}
    else:
        options = {"nlambda": grid.nlambda, "lambda_min": grid.lambda_min}
        options |= {"lambda_max": grid.lambda_max, "log_lambda": None if grid.log_lambda else False}
    limits = {"dfmax": grid.dfmax, "gmax": grid.gmax}
    return options | {name: limit for name, limit in limits.items() if limit < math.inf}
