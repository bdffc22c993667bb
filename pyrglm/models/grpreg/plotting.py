"""What grpreg's results put into the plots."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from pyrglm.arrays import Floats
from pyrglm.inputs.columns import names_or_default
from pyrglm.inputs.options import choice, flag
from pyrglm.models.grpreg.prediction import choose, describe
from pyrglm.plots.axes import Axis, Titles, lambda_axis, panels
from pyrglm.plots.cv import plot_cv
from pyrglm.plots.grouped import (
    GroupedCurves,
    plot_component,
    plot_grouped_path,
    show_groups_falling,
)
from pyrglm.warn import warn

if TYPE_CHECKING:
    from pyrglm.models.grpreg.cv_result import CvGrpregFit
    from pyrglm.models.grpreg.result import GrpregFit

_SPLINE_POINTS = 200


class SplineView(NamedTuple):
    kind: str
    points: Mapping[str, Any] | None  # the style of the partial residuals, if they are wanted
    warns: bool
    adds: bool


def plot_fit(
    fit: "GrpregFit",
    legend_loc: str | None,
    label: bool,
    log_l: bool,
    norm: bool,
    ax: Axes | None,
    titles: Titles,
    style: Mapping[str, Any],
) -> Axes:
    order = np.argsort(-fit.lambda_, kind="stable")
    (codes, levels), (_, columns, values) = fit.settings.groups[:2], fit.solutions
    is_drawn = (fit.multipliers[codes[columns]] > 0) & fit.solutions.is_used().any(axis=1)
    columns, values = columns[is_drawn], values[is_drawn][..., order]
    values, columns = values.reshape(-1, len(order)), columns.repeat(fit.settings.response_count)
    if flag(norm, "norm"):
        drawn, places = np.unique(codes[columns], return_inverse=True)
        squares = np.zeros((len(drawn), len(order)))
        np.add.at(squares, places, np.square(values))
        names = [str(level) for level in levels[drawn]]
        curves = GroupedCurves((np.sqrt(squares), "Norm of the group's coefficients"), names, names)
    else:
        known = names_or_default(fit.settings.columns, len(codes))
        groups = [str(level) for level in levels[codes[columns]]]
        curves = GroupedCurves((values, "Coefficients"), [str(known[j]) for j in columns], groups)
    axis, sizes = _axis(fit.lambda_[order], log_l), describe(fit, fit.solutions, "ngroups")[order]
    label = flag(label, "label")
    return plot_grouped_path(axis, curves, sizes, label, legend_loc, ax, titles, style)


def _axis(lambdas: Floats, log_l: bool) -> Axis:
    return lambda_axis(lambdas, 1) if flag(log_l, "log_l") else (lambdas, "λ")


def plot_cv_fit(
    cv: "CvGrpregFit",
    log_l: bool,
    kind: str,
    selected: bool,
    vertical_line: bool,
    ax: Any,
    titles: Titles,
    style: Mapping[str, Any],
) -> Any:
    measures, axis, sizes = _measures(cv), _axis(cv.lambda_, log_l), cv.summary().ngroups
    kind = choice(kind, f"type, for family={cv.fit.family!r},", (*measures, "all"))
    marks = dict(zip(("lambda_min", "lambda_1se"), cv.index, strict=True))
    marks = marks if flag(vertical_line, "vertical_line") else {}

    def draw(name: str, ax: Axes | None) -> Axes:
        title, values = measures[name]
        means, errors = values[0], np.diff(np.sort(values, axis=0), axis=0)
        ax = plot_cv(axis, (means, title), errors, sizes, marks, ax, titles, style)
        show_groups_falling(ax, flag(selected, "selected"))
        return ax

    if kind != "all":
        return draw(kind, ax)
    axes = panels(ax, len(measures))
    for name, panel in zip(measures, axes, strict=True):
        draw(name, panel)
    return axes


def _measures(cv: "CvGrpregFit") -> dict[str, tuple[str, Floats]]:
    """Each has a title, and three rows: its value, and those at one standard error each way."""
    sides = np.array([[0.0], [-1.0], [1.0]])
    errors = np.maximum(cv.cve + sides * cv.cvse, 0.01 * cv.cve)
    measures = {
        "cve": ("Cross-validation error", errors),
        "rsq": ("R²", cv.explained(errors)),
        "snr": ("Signal-to-noise ratio", cv.signal_to_noise(errors)),
    }
    if cv.fit.family == "gaussian":
        measures["scale"] = "Scale estimate (sigma)", np.sqrt(errors)
    if cv.pe is not None:
        spread = np.sqrt(cv.pe * (1 - cv.pe) / cv.fit.n)
        measures["pred"] = "Prediction error", cv.pe + sides * spread
    return measures


def plot_spline(
    fit: "GrpregFit",
    variable: Any,
    lambda_: Any,
    which: Any,
    view: SplineView,
    ax: Axes | None,
    titles: Titles,
    style: Mapping[str, Any],
) -> Axes:
    if (splines := fit.settings.splines) is None or fit.settings.responses is not None:
        raise ValueError("plot_spline needs a fit of one response to the result of expand_spline.")
    if lambda_ is None and which is None:
        raise TypeError("plot_spline needs lambda_ or which.")
    kind = choice(view.kind, "type", ("contrast", "conditional"))
    blend, j = choose(fit, lambda_, which), splines.position(variable)
    lambdas, name, raw = blend.apply(fit.lambda_), splines.variables[j], splines.originalx[:, j]
    beta = blend.apply(fit.beta)
    has_a0, means = fit.family != "cox", fit.rows.weights @ splines.originalx
    means /= fit.rows.weights.sum()
    own = beta[has_a0:][j * splines.df : (j + 1) * splines.df]
    if view.warns and not own.any():
        warn(f"{name!r} is not in the model at this lambda.")
    level = -splines.expand_variable(j, means[j : j + 1]) @ own
    if kind == "conditional":
        level += splines.expand(means[None]) @ beta[has_a0:] + beta[0] * has_a0

    def curve(values: Floats) -> Floats:
        return splines.expand_variable(j, values) @ own + level

    points = None
    if view.points is not None:
        shown = fit.rows.weights > 0
        residuals = fit.residuals(lambdas.mean())[shown] / np.sqrt(fit.rows.weights[shown])
        points = raw[shown], curve(raw[shown]).mean(axis=1) + residuals, view.points
    grid = np.linspace(raw.min(), raw.max(), _SPLINE_POINTS)
    title = "Linear predictor" if kind == "conditional" else "Change in the linear predictor"
    names = [f"λ = {value:.4g}" for value in lambdas]
    ax = plt.gca() if view.adds and ax is None else ax
    return plot_component((grid, name), (curve(grid), title), names, points, ax, titles, style)
