"""A call of `glmnet`, read and checked."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pyrglm.inputs.column_filter import ColumnFilter
from pyrglm.inputs.frames import Names, column_names, require_same_index
from pyrglm.inputs.matrices import as_source
from pyrglm.inputs.options import choice, flag, number, reject_unknown, whole_number
from pyrglm.inputs.responses import Response, refuse_survival
from pyrglm.inputs.vectors import as_penalties
from pyrglm.models.family_rules import read_family, rules_for
from pyrglm.models.glmnet import control
from pyrglm.models.glmnet.problem import GlmnetProblem
from pyrglm.models.glmnet.settings import Settings, pose, read_data_settings
from pyrglm.models.running import read_progress
from pyrglm.warn import warn

# Accepted so that R scripts run; neither changes the optimum.
_INERT_CHOICES = {
    "type_gaussian": ("covariance", "naive"),
    "type_logistic": ("Newton", "modified.Newton"),
}
_MULTINOMIAL = ("ungrouped", "grouped")


class Request(NamedTuple):
    problem: GlmnetProblem
    settings: Settings
    response: Response
    columns: Names | None
    column_filter: ColumnFilter | None  # `exclude`, if that is a function
    progress: bool | None


def read_request(arguments: Mapping[str, Any]) -> Request:
    """`arguments` holds every parameter of `glmnet` by name."""
    if unknown := arguments["control_values"]:
        reject_unknown(unknown, (*arguments, *control.NAMES), "glmnet")
    family = read_family(arguments["family"])
    _check_options(arguments)
    controls = control.read_control(arguments)

    given_x, y = arguments["x"], arguments["y"]
    if y is None:
        raise TypeError("y is required.")
    if family != "cox":
        refuse_survival(y)
    require_same_index(x=given_x, y=y, weights=arguments["weights"], offset=arguments["offset"])
    x, columns = as_source(given_x), column_names(given_x)
    n, p = x.shape
    response = rules_for(family).read(y, n, None)
    data_settings = read_data_settings(arguments, columns, p, response)
    column_filter = None
    if callable(function := arguments["exclude"]):
        weights = data_settings.get("weights")
        column_filter = ColumnFilter("exclude", function, given_x, x, y, weights)
        data_settings["exclude"] = column_filter()

    lambdas = arguments["lambda_"]
    settings = Settings(
        family,
        _read_alpha(arguments["alpha"]),
        None if lambdas is None else -np.sort(-as_penalties(lambdas, "lambda_")),
        whole_number(arguments["nlambda"], "nlambda", 1),
        _read_ratio(arguments["lambda_min_ratio"], controls.eps),
        flag(arguments["standardize"], "standardize"),
        flag(arguments["intercept"], "intercept"),
        controls,
        **data_settings,
        standardize_response=flag(arguments["standardize_response"], "standardize_response"),
        type_multinomial=choice(arguments["type_multinomial"], "type_multinomial", _MULTINOMIAL),
        cox_ties=choice(arguments["cox_ties"], "cox_ties", ("breslow", "efron")),
        relax=flag(arguments["relax"], "relax"),
        maxp=read_maxp(arguments["maxp"]),
    )
    problem = pose(x, response, settings)
    require_fit_exists(problem, response)
    progress = read_progress(arguments["progress"], controls.trace_it)
    return Request(problem, settings, response, columns, column_filter, progress)


def require_fit_exists(problem: GlmnetProblem, response: Response) -> None:
    rules = rules_for(problem.family)
    if missing := rules.lacks(response, problem.weights):
        fault = "is constant" if response.values.ndim == 1 else "cannot be fitted"
        raise ValueError(f"y {fault}: no row of positive weight has {missing}.")
    rules.require_signal(response, problem)
    if np.count_nonzero(problem.excluded) == len(problem.excluded):
        raise ValueError("Every column of x is excluded, by exclude or an infinite penalty_factor.")


def _check_options(arguments: Mapping[str, Any]) -> None:
    for name, choices in _INERT_CHOICES.items():
        if (value := arguments[name]) is not None and value not in choices:
            choice(value, name, choices)
    flag(arguments["path"], "path")


def read_maxp(value: Any) -> int | None:
    return None if value is None else whole_number(value, "maxp")


def _read_alpha(value: Any) -> float:
    alpha = number(value, "alpha")
    if 0 <= alpha <= 1:
        return alpha
    nearest = float(alpha > 1)
    warn(f"alpha must be from 0 to 1; {nearest:g} is used in place of {alpha:g}.")
    return nearest


def _read_ratio(value: Any, floor: float) -> float | None:
    if value is None:
        return None
    ratio = number(value, "lambda_min_ratio", 0)
    if not 0 < max(ratio, floor) < 1:
        raise ValueError(f"lambda_min_ratio must be between 0 and 1, not {value}.")
    return ratio
