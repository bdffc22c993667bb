"""A call of `grpreg`, `grpsurv` or `gbridge`, read and checked."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Bools, Floats
from pyrglm.inputs.frames import column_names, require_same_index
from pyrglm.inputs.groups import Grouping, per_group, read_groups
from pyrglm.inputs.options import choice, flag, number, whole_number
from pyrglm.inputs.responses import has_several
from pyrglm.inputs.vectors import as_penalties
from pyrglm.memory import require_memory
from pyrglm.models.groups.data import GroupData, read_data
from pyrglm.models.groups.run import Run, read_run
from pyrglm.models.grpreg import responses
from pyrglm.models.grpreg.penalty import Penalty
from pyrglm.models.grpreg.settings import Grid, Settings, is_group_zero
from pyrglm.splines.expansion import SplineExpansion

_FAMILIES = ("gaussian", "binomial", "poisson")
_PENALTIES = ("grLasso", "grMCP", "grSCAD", "gel", "cMCP")
_FIRST_RAISE = 1e-5  # as in R, where there are unpenalised columns


class Request(NamedTuple):
    data: GroupData  # of the regression, which stacks several responses
    settings: Settings
    # For each group of the regression: 0 if it is unpenalised, and NaN for the default.
    multipliers: Floats
    run: Run
    return_x: bool


def read_request(function: str, given: Mapping[str, Any]) -> Request:
    """`given` holds every parameter of the function by name."""
    if given.get("family") == "cox":
        raise ValueError("For family='cox', call pyrglm.grpsurv or pyrglm.cv_grpsurv.")
    family = "cox" if function == "grpsurv" else choice(given["family"], "family", _FAMILIES)
    penalty = _read_penalty(function, given)
    x, y, group, weights, offset = (given[k] for k in ("x", "y", "group", "weights", "offset"))
    splines, columns = None, column_names(x)
    if isinstance(x, SplineExpansion):
        if group is not None:
            raise TypeError("group cannot be given: the result of expand_spline has its own.")
        require_same_index(x=x, y=y, weights=weights, offset=offset)
        splines, group, columns, x = x, x.group, x.names, x.x
    data, labels = _read_rows(x, y, family, weights, offset)
    if function == "gbridge" or flag(given["return_x"], "return_x"):
        need = "gbridge" if function == "gbridge" else "return_x=True"
        data = data.loaded(need)
    count = 1 if labels is None else len(labels)
    p = (data.x.shape[1] + 1) // count - 1
    groups = read_groups(np.arange(1, p + 1) if group is None else group, "group", columns, p)

    is_zero = is_group_zero(groups.levels)
    multipliers = _read_multipliers(given["group_multiplier"], groups, is_zero)
    multipliers = multipliers if count == 1 else np.append(multipliers, 0.0)
    is_raised = function == "grpreg" and (count > 1 or bool(np.count_nonzero(is_zero)))
    is_tall = np.count_nonzero(data.weights) > p * count
    grid = _read_grid(function, given, is_tall, is_raised)
    length = grid.nlambda if grid.lambda_ is None else len(grid.lambda_)
    require_memory(16.0 * len(data.y) * length, "The linear predictors", "Ask for fewer lambdas.")
    whole_number(given["max_iter"], "max_iter", 1)
    run = read_run(function, length, given, "eps")
    return Request(
        data,
        Settings(groups, columns, labels, splines, penalty, grid),
        multipliers,
        run._replace(warns=flag(given["warn"], "warn")),
        flag(given["return_x"], "return_x"),
    )


def _read_rows(
    x: Any, y: Any, family: str, weights: Any, offset: Any
) -> tuple[GroupData, np.ndarray | None]:
    """The regression, and the labels of its responses if there are several."""
    try:
        if family != "cox" and has_several(y):
            return responses.read_stacked(x, y, family, weights, offset)
        return read_data(x, y, family, weights, offset), None
    except ValueError as error:  # glmnet's remedies for a third class do not apply here
        error.args = (str(error).partition(" Use 'multinomial'")[0],)
        raise


def _read_penalty(function: str, given: Mapping[str, Any]) -> Penalty:
    alpha = _inside(given["alpha"], "alpha", 0, 1, True)
    if function == "gbridge":
        number(given["delta"], "delta", 0)
        return Penalty("gBridge", alpha, _inside(given["gamma"], "gamma", 0, 1, False), 0.0)
    if given["penalty"] == "gBridge" and function == "grpreg":
        raise ValueError("For penalty='gBridge', call pyrglm.gbridge.")
    name = choice(given["penalty"], "penalty", _PENALTIES)
    gamma = 3.0 + (name == "grSCAD") if given["gamma"] is None else number(given["gamma"], "gamma")
    if gamma <= (least := {"grMCP": 1, "cMCP": 1, "grSCAD": 2}.get(name, -math.inf)):
        raise ValueError(f"gamma must be above {least} for {name}, not {gamma:g}.")
    return Penalty(name, alpha, gamma, number(given["tau"], "tau", 0))


def _inside(value: Any, name: str, low: float, high: float, reaches_high: bool) -> float:
    if not (low < number(value, name) < high or (reaches_high and value == high)):
        end = "at most" if reaches_high else "below"
        raise ValueError(f"{name} must be above {low} and {end} {high}, not {value}.")
    return float(value)


def _read_grid(function: str, given: Mapping[str, Any], is_tall: bool, is_raised: bool) -> Grid:
    lambdas, ratio, largest = given["lambda_"], given["lambda_min"], given.get("lambda_max")
    if ratio is None:
        ratio = 0.05 if not is_tall else 1e-4 if function == "grpreg" else 1e-3
    elif not 0 <= number(ratio, "lambda_min") < 1:
        raise ValueError(f"lambda_min is a share of the largest lambda, under 1, not {ratio}.")
    if largest is not None and not number(largest, "lambda_max", 0):
        raise ValueError("lambda_max must be positive, not 0.")
    dfmax, gmax = (
        math.inf if given.get(name) in (None, math.inf) else whole_number(given[name], name)
        for name in ("dfmax", "gmax")
    )
    return Grid(
        None if lambdas is None else as_penalties(lambdas, "lambda_"),
        whole_number(given["nlambda"], "nlambda", 1),
        float(ratio),
        flag(given.get("log_lambda", True), "log_lambda"),
        largest,
        _FIRST_RAISE * is_raised,
        dfmax,
        gmax,
    )


def _read_multipliers(value: Any, groups: Grouping, is_zero: Bools) -> Floats:
    multipliers, labels = np.zeros(len(is_zero)), groups.levels[~is_zero]
    multipliers[~is_zero] = per_group(value, "group_multiplier", labels, np.nan, "penalised group")
    if not np.count_nonzero(multipliers):
        raise ValueError("No group is penalised: each has the label 0 or a multiplier of 0.")
    return multipliers
