"""The work of a fit's `coef` and `predict`."""

from typing import TYPE_CHECKING, Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.blocks import Source
from pyrglm.inputs.frames import require_same_index
from pyrglm.inputs.matrices import as_new_matrix, as_new_source
from pyrglm.inputs.options import choice, flag
from pyrglm.inputs.values import as_dense_numbers
from pyrglm.inputs.vectors import as_penalties
from pyrglm.models.coefficient_tables import coefficient_tables
from pyrglm.models.coefficients import Blend, Coefficients, interpolate
from pyrglm.models.grpreg import cox
from pyrglm.models.predictions import dropped, on_scale, read_new_offset
from pyrglm.splines.expansion import SplineExpansion
from pyrglm.warn import warn

if TYPE_CHECKING:
    from pyrglm.models.grpreg.result import GrpregFit

_OF_COEFFICIENTS = ("coefficients", "vars", "nvars", "groups", "ngroups", "norm")
_OF_TIMES = ("survival", "hazard", "median")
_OF_ROWS = {
    "binomial": ("link", "response", "class"),
    "cox": ("link", "response", *_OF_TIMES),
}
_END_SLACK = 1e-9  # a lambda this close to an end of the path is not outside it


def choose(fit: "GrpregFit", lambda_: Any, which: Any) -> Blend:
    """The solutions at these lambdas, or else at these positions, or else all."""
    lambdas = fit.lambda_
    if lambda_ is None:
        positions = np.arange(len(lambdas)) if which is None else _positions(which, len(lambdas))
        return Blend(positions, positions, np.zeros(len(positions)))
    wanted, order = as_penalties(lambda_, "lambda_"), np.argsort(-lambdas, kind="stable")
    low, high = lambdas[order[-1]], lambdas[order[0]]
    floor = min(low, lambdas[0] - fit.settings.grid.first_raise)
    outside = (wanted > high * (1 + _END_SLACK)) | (wanted < floor - _END_SLACK * low)
    if outside.any():
        raise ValueError(
            f"lambda_={wanted[outside][0]:g} is outside the path, which runs from {low:g} to "
            f"{high:g}."
        )
    left, right, share = interpolate(lambdas[order], wanted)
    return Blend(order[left], order[right], share)


def _positions(which: Any, count: int) -> np.ndarray:
    if isinstance(which, slice):
        which = np.arange(count)[which]
    elif np.asarray(which).dtype == bool and np.size(which) == count:
        which = np.flatnonzero(which)
    values = as_dense_numbers(which, "which").ravel()
    is_valid = (values >= 0) & (values < count) & (values == np.floor(values))
    if not is_valid.all() or not len(values):
        raise ValueError(f"which must hold positions from 0 to {count - 1}, not {which!r}.")
    return values.astype(np.int64)


def coefficients(fit: "GrpregFit", blend: Blend, drop: bool = True) -> Any:
    labels = [f"{value:.6g}" for value in blend.apply(fit.lambda_)]
    settings, solutions = fit.settings, fit.solutions.blended(blend)
    tables: list[Any] = coefficient_tables(
        solutions, settings.columns, len(fit.group), fit.family != "cox", labels
    )
    if not flag(drop, "drop") and len(labels) == 1:
        tables = [series.to_frame() for series in tables]
    if settings.responses is None:
        return tables[0]
    return dict(zip(settings.responses.tolist(), tables, strict=True))


def predict(fit: "GrpregFit", x: Any, kind: str, blend: Blend, newoffset: Any) -> Any:
    if isinstance(x, str):  # as in R, a type that needs no rows may stand in their place
        x, kind = None, x
    of_rows = _OF_ROWS.get(fit.family, ("link", "response"))
    kind = choice(kind, f"type, for family={fit.family!r},", of_rows + _OF_COEFFICIENTS)
    if kind == "coefficients":
        return coefficients(fit, blend)
    solutions = fit.solutions.blended(blend)
    if kind in _OF_COEFFICIENTS:
        found = describe(fit, solutions, kind)
        return found if len(blend.share) > 1 else found[0] if kind != "norm" else found[:, 0]
    if x is None and kind in _OF_TIMES and fit.rows.offset is None:
        warn(f"Without x, type={kind!r} is for the baseline: a row at the means of the columns.")
        return _survival(fit, kind, blend, np.zeros((1, len(blend.share))))
    if x is None:
        raise TypeError(f"type={kind!r} needs x, the rows to predict.")
    rows, offset = _new_rows(fit, x, newoffset)
    if kind in _OF_TIMES:
        return _survival(fit, kind, blend, solutions.linear_predictor(rows, offset))
    if fit.family == "cox":
        solutions = solutions._replace(a0=np.zeros_like(solutions.a0))
    return on_scale(solutions.linear_predictor(rows, offset), kind, fit.family, fit.classnames)


def describe(fit: "GrpregFit", solutions: Coefficients, kind: str) -> Any:
    """What is in each solution. With several responses, `ngroups` and `norm` go by column."""
    columns, is_used = solutions.columns, solutions.is_used()
    codes, levels = fit.settings.groups[:2]
    if kind == "vars":
        return [columns[used] for used in is_used.T]
    if kind == "groups":
        return [levels[list(dict.fromkeys(codes[columns[used]].tolist()))] for used in is_used.T]
    if kind == "nvars":
        return np.count_nonzero(solutions.values, axis=(0, 1)[: solutions.a0.ndim])
    if fit.settings.responses is None:
        return _by_group(solutions.values, codes[columns], len(levels), kind)
    values = solutions.values.reshape(-1, solutions.a0.shape[-1])
    return _by_group(values, columns.repeat(len(solutions.a0)), len(codes), kind)


def _by_group(values: Floats, codes: np.ndarray, count: int, kind: str) -> np.ndarray:
    order = np.argsort(codes, kind="stable")
    present, starts = np.unique(codes[order], return_index=True)
    if kind == "ngroups":
        return np.logical_or.reduceat(values[order] != 0, starts).sum(axis=0)
    norms = np.zeros((count, values.shape[1]))
    norms[present] = np.sqrt(np.add.reduceat(np.square(values[order]), starts))
    return norms


def as_columns(fit: "GrpregFit", x: Any) -> Source:
    """x as the columns that the model has. An additive model takes the raw variables."""
    settings = fit.settings
    if isinstance(x, SplineExpansion):
        if settings.splines is None:
            return as_new_matrix(x.x, "x", None, len(fit.group))
        if x.variables != settings.splines.variables:
            raise ValueError("x is an expansion of other variables than the model has.")
        x = x.originalx  # its own knots may differ from the model's
    if settings.splines is None:
        return as_new_source(x, "x", settings.columns, len(fit.group))
    return settings.splines.expand(x, "x")


def _new_rows(fit: "GrpregFit", x: Any, newoffset: Any) -> tuple[Source, Floats | None]:
    require_same_index(x=x, newoffset=newoffset)
    rows = as_columns(fit, x)
    names, labels = ("newoffset", "x"), fit.settings.responses
    return rows, read_new_offset(fit.rows.offset, newoffset, names, rows.shape[0], labels)


def _survival(fit: "GrpregFit", kind: str, blend: Blend, new_eta: Floats) -> Any:
    if fit.rows.y[:, 3].any():
        raise ValueError(f"type={kind!r} needs one baseline hazard, but the model has strata.")
    eta = blend.apply(fit.fitted_link)
    if kind == "median":
        return dropped(cox.median_times(fit.rows, eta, new_eta))
    if len(blend.share) > 1:
        raise ValueError(f"type={kind!r} is for one lambda: give a single lambda_ or which.")
    return cox.step_functions(fit.rows, eta[:, 0], new_eta[:, 0], kind)
