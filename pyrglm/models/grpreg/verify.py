"""grpreg's stationarity equations, recomputed from the data without any of the solver's code."""

from typing import TYPE_CHECKING, Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.frames import require_same_index
from pyrglm.inputs.matrices import in_memory
from pyrglm.inputs.responses import Response
from pyrglm.models.centred import centred_columns
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.groups.data import GroupData, read_data
from pyrglm.models.groups.verify import GroupCheck, Point
from pyrglm.models.grpreg import responses
from pyrglm.models.grpreg.penalty import Penalty, row_stretch
from pyrglm.models.grpreg.prediction import as_columns
from pyrglm.models.grpreg.standardized import mean_squares

if TYPE_CHECKING:
    import pandas as pd

    from pyrglm.models.grpreg.result import GrpregFit


def read_again(
    fit: "GrpregFit", x: Any, y: Any = None, weights: Any = None, offset: Any = None
) -> GroupData:
    """The regression of these data. What is not given is the fit's own."""
    matrix, (count, rows) = as_columns(fit, x), (fit.settings.response_count, fit.rows)
    if matrix.shape[0] * count != fit.n:
        raise ValueError(f"x has {matrix.shape[0]} rows, but the fit had {fit.n // count}.")
    if y is None:
        if count > 1:
            whole = in_memory(matrix, "A fit of several responses")
            matrix = responses.stack_columns(whole, rows.weights[::count], count)
        return GroupData(matrix, None, fit.family, Response(rows.y), rows.weights, rows.offset)
    require_same_index(x=x, y=y, weights=weights, offset=offset)
    if weights is None:
        weights = rows.weights[::count]
    if offset is None and rows.offset is not None:
        offset = rows.offset.reshape(-1, count)
    if count == 1:
        return read_data(matrix, y, fit.family, weights, offset)
    data, labels = responses.read_stacked(matrix, y, fit.family, weights, offset)
    if len(labels) != count:
        raise ValueError(f"y has {len(labels)} columns, but the fit had {count}.")
    return data


def verify(fit: "GrpregFit", x: Any, y: Any, weights: Any, offset: Any) -> "pd.DataFrame":
    import pandas as pd

    data = read_again(fit, x, y, weights, offset)
    penalty, lambdas = fit.settings.penalty, fit.lambda_
    groups = responses.stack_groups(fit.settings.groups, fit.settings.response_count)
    solutions, scale, kept = _from_beta(fit), None, groups.order
    if penalty.is_bilevel:
        columns = centred_columns(data.x, data.shares, True)
        scale, kept = columns.sd, groups.order[columns.varies[groups.order]]
    check, violations = GroupCheck(data, groups, scale), np.empty(len(lambdas))
    for point in check.points(solutions):
        strengths = np.outer(fit.multipliers, lambdas[point.at])
        part = Coefficients(
            solutions.a0[point.at], solutions.columns, solutions.values[:, point.at]
        )
        stretch = row_stretch(data, part.linear_predictor(data.x, data.offset))
        if not penalty.is_bilevel:
            slopes = penalty.norm_slopes(strengths, point.norms, stretch)
            violations[point.at] = check.violations(point, slopes)
            continue
        if data.family == "cox":
            expected = point.slopes + (data.shares * data.y[:, 2])[:, None]
            stretch = mean_squares(data.x, kept, data.shares, expected)
        violations[point.at] = _bilevel_violations(check, point, penalty, strengths, stretch)
    kinks, none = penalty.alpha * fit.multipliers, np.zeros(len(fit.multipliers))
    slopes_at_zero = (none, kinks) if penalty.is_bilevel else (kinks, none)
    kkt = violations / check.yardsticks(lambdas, *slopes_at_zero)
    return pd.DataFrame({"lambda_": lambdas, "kkt": kkt})


def objective(fit: "GrpregFit", data: GroupData) -> Floats:
    """What each solution minimises. NaN for bi-level penalties, and for rescaled Poisson ones."""
    penalty, solutions = fit.settings.penalty, _from_beta(fit)
    values = np.full(len(fit.lambda_), np.nan)
    is_rescaled = penalty.name != "grLasso" or penalty.alpha < 1
    if penalty.is_bilevel or (is_rescaled and data.family == "poisson"):
        return values
    stretch = 1.0 if data.family == "poisson" else row_stretch(data, np.zeros(0))
    groups = responses.stack_groups(fit.settings.groups, fit.settings.response_count)
    for point in GroupCheck(data, groups).points(solutions):
        strengths = np.outer(fit.multipliers, fit.lambda_[point.at])
        # The slope is linear between these norms, so the trapezoid rule gives its integral.
        kinks = np.sort([0.0, 1.0, abs(penalty.gamma)])[:, None, None] * strengths
        norms = np.minimum([*(kinks * penalty.alpha / stretch), point.norms], point.norms)
        slopes = np.broadcast_to(penalty.norm_slopes(strengths, norms, stretch), norms.shape)
        areas = np.diff(norms, axis=0) * (slopes[1:] + slopes[:-1]) / 2
        values[point.at] = point.loss + areas.sum(axis=(0, 1))
    return values


def _from_beta(fit: "GrpregFit") -> Coefficients:
    """The check is of what the user sees."""
    if fit.settings.responses is not None:
        return responses.stacked_solutions(fit.beta)
    values = fit.beta[-len(fit.group) :]
    used = np.flatnonzero(values.any(axis=1))
    return Coefficients(fit.beta[0] * (fit.family != "cox"), used, values[used])


def _bilevel_violations(
    check: GroupCheck, point: Point, penalty: Penalty, strengths: Floats, stretch: Floats | float
) -> Floats:
    is_present = check.ranks > 0
    counts = check.ranks[is_present]
    bounds = np.append(0, counts.cumsum())
    sizes = np.abs(point.b)
    slopes = penalty.coefficient_slopes(strengths[is_present], sizes, stretch, bounds, counts)
    return check.violations(point, np.zeros_like(strengths), slopes)
