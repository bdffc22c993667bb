"""Paths coloured by group, step functions, and the components of additive models."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from pyrglm.arrays import Floats, Ints
from pyrglm.plots.axes import Axis, Titles, add_legend, start_plot
from pyrglm.plots.path import plot_path

_CYCLE = 10  # colours that Matplotlib has of its own
_R_PLACES = {
    "topleft": "upper left",
    "top": "upper center",
    "topright": "upper right",
    "left": "center left",
    "bottomleft": "lower left",
    "bottom": "lower center",
    "bottomright": "lower right",
}
_RESIDUALS: dict[str, Any] = {
    "color": "0.6",
    "marker": "o",
    "markersize": 3,
    "linestyle": "none",
    "zorder": 1,
}


class GroupedCurves(NamedTuple):
    values: Axis  # a row for each curve
    names: Sequence[str]
    groups: Sequence[str]  # the name of each curve's group


def plot_grouped_path(
    axis: Axis,
    curves: GroupedCurves,
    sizes: Ints,
    label: bool,
    legend_loc: str | None,
    ax: Axes | None,
    titles: Titles,
    style: Mapping[str, Any],
) -> Axes:
    """The axis runs from large values to small, and `sizes` counts groups."""
    ax = start_plot(ax, titles, axis[1], curves.values[1], style)
    groups, before = list(dict.fromkeys(curves.groups)), len(ax.lines)
    colors = dict(zip(groups, _palette(len(groups)), strict=True))
    if groups:
        ax.set_prop_cycle(color=[colors[group] for group in curves.groups])
    plot_path(axis, curves.values, curves.names, sizes, label, ax, titles, style)
    show_groups_falling(ax, True)
    for text in ax.texts:
        text.set_horizontalalignment("left")
    if legend_loc is not None and groups:
        lines = dict(zip(curves.groups, ax.lines[before:], strict=True))
        place = _R_PLACES.get(legend_loc, legend_loc)
        add_legend(ax, lines.values(), lines, loc=place, fontsize="small")
    return ax


def show_groups_falling(ax: Axes, has_sizes: bool) -> None:
    """Run the axis from large lambdas to small. The sizes along the top count groups, or go."""
    ax.xaxis.set_inverted(True)
    if has_sizes:
        ax.child_axes[-1].set_xlabel("Groups selected")
    else:
        ax.child_axes[-1].remove()


def plot_steps(
    times: Floats, heights: Axis, ax: Axes | None, titles: Titles, style: Mapping[str, Any]
) -> Axes:
    """A right-continuous line for each row of the heights."""
    ax = start_plot(ax, titles, "Time", heights[1], style)
    look: dict[str, Any] = {"linewidth": 1.2, "drawstyle": "steps-post"}
    ax.plot(times, heights[0].T, **look | normalize_kwargs(dict(style), Line2D))
    ax.update_datalim([(0.0, 0.0)], updatex=False)
    ax.autoscale_view()
    return ax


def plot_component(
    axis: Axis,
    curves: Axis,
    names: Sequence[str],
    points: tuple[Floats, Floats, Mapping[str, Any]] | None,
    ax: Axes | None,
    titles: Titles,
    style: Mapping[str, Any],
) -> Axes:
    """A named curve for each column of its values, over any points with their own style."""
    ax = start_plot(ax, titles, axis[1], curves[1], style)
    look: dict[str, Any] = {"linewidth": 2}
    lines = ax.plot(axis[0], curves[0], **look | normalize_kwargs(dict(style), Line2D))
    if points is not None:
        across, up, own = points
        ax.plot(across, up, **_RESIDUALS | normalize_kwargs(dict(own), Line2D))
    if 1 < len(lines) <= _CYCLE:
        add_legend(ax, lines, names, loc="best", fontsize="small")
    return ax


def _palette(count: int) -> list[Any]:
    if count <= _CYCLE:
        return list(colormaps["tab10"](np.arange(count)))
    return list(colormaps["turbo"](np.linspace(0.05, 0.95, count)))
