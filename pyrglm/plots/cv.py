"""The cross-validation curve."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from pyrglm.arrays import Floats, Ints
from pyrglm.plots.axes import Axis, Titles, add_model_sizes, start_plot

_POINTS: dict[str, Any] = {"color": "tab:red", "marker": "o", "markersize": 3, "linestyle": "none"}


def plot_cv(
    axis: Axis,
    measure: Axis,
    errors: Floats,
    sizes: Ints,
    chosen: Mapping[str, int],
    ax: Axes | None,
    titles: Titles,
    style: Mapping[str, Any],
) -> Axes:
    """The measure with its bars, and a line at each chosen lambda.

    `errors` has each bar's reach, or a row for the reach down and one for the reach up.
    """
    (positions, xlabel), (means, ylabel) = axis, measure
    shown = ~np.isnan(positions)
    ax = start_plot(ax, titles, xlabel, ylabel, style)
    ax.plot(positions[shown], means[shown], **_POINTS | normalize_kwargs(dict(style), Line2D))
    down, up = np.broadcast_to(errors, (2, len(means)))
    ax.vlines(positions[shown], (means - down)[shown], (means + up)[shown], "0.7", lw=1, zorder=1)
    _finish(ax, positions, sizes, chosen, [])
    return ax


def plot_cv_curves(
    axis: Axis,
    measure: Axis,
    errors: Floats | None,
    names: Sequence[str],
    sizes: Ints,
    chosen: Mapping[str, int],
    ax: Axes | None,
    titles: Titles,
    style: Mapping[str, Any],
) -> Axes:
    """A named curve for each row of the measure, in a band of one standard error each way."""
    (positions, xlabel), (means, ylabel) = axis, measure
    ax = start_plot(ax, titles, xlabel, ylabel, style)
    colors = colormaps["viridis"](np.linspace(0, 0.85, len(names)))
    lines = []
    for k, name in enumerate(names):
        look = {"color": colors[k], "label": name, "marker": "o" if len(positions) == 1 else ""}
        lines += ax.plot(positions, means[k], **look | normalize_kwargs(dict(style), Line2D))
        if errors is not None:
            low, high = means[k] - errors[k], means[k] + errors[k]
            ax.fill_between(positions, low, high, color=colors[k], alpha=0.07, linewidth=0)
    _finish(ax, positions, sizes, chosen, lines)
    return ax


def _finish(
    ax: Axes, positions: Floats, sizes: Ints, chosen: Mapping[str, int], named: list[Line2D]
) -> None:
    shown = ~np.isnan(positions)
    marks = [
        ax.axvline(positions[k], color="0.3", linewidth=1, linestyle=dashes, label=name)
        for (name, k), dashes in zip(chosen.items(), ("--", ":"), strict=False)
        if shown[k]
    ]
    if handles := named + marks:
        ax.legend(handles=handles, loc="best", fontsize="small")
    add_model_sizes(ax, positions[shown], sizes[shown])
