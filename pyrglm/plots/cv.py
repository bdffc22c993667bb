"""The cross-validation curve."""

from collections.abc import Mapping
from typing import Any

import numpy as np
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
    """The measure with a bar of one standard error each way, and a line at each chosen lambda."""
    (positions, xlabel), (means, ylabel) = axis, measure
    shown = ~np.isnan(positions)
    ax = start_plot(ax, titles, xlabel, ylabel, style)
    ax.plot(positions[shown], means[shown], **_POINTS | normalize_kwargs(dict(style), Line2D))
    ax.vlines(
        positions[shown], (means - errors)[shown], (means + errors)[shown], "0.7", lw=1, zorder=1
    )
    marks = [
        ax.axvline(positions[k], color="0.3", linewidth=1, linestyle=dashes, label=name)
        for (name, k), dashes in zip(chosen.items(), ("--", ":"), strict=True)
        if shown[k]
    ]
    if marks:
        ax.legend(handles=marks, loc="best", fontsize="small")
    add_model_sizes(ax, positions[shown], sizes[shown])
    return ax
