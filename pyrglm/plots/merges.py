"""The history of a bottom-up clustering. Its heights can fall, so it is no dendrogram."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from pyrglm.plots.axes import Axis, Titles, start_plot

_MOST_MARKERS = 100


def plot_merges(
    columns: int,
    heights: Axis,
    chosen: int,
    tau: float | None,
    ax: Axes | None,
    titles: Titles,
    style: Mapping[str, Any],
) -> Axes:
    """Each partition's height against its number of clusters, with a line at the chosen number."""
    values, ylabel = heights
    if not len(values):
        raise ValueError("There is nothing to plot: fewer than two columns vary.")
    # A long closing run of ones, from a cluster that spans every column, would crowd out the rest.
    last = max(int(np.flatnonzero(values < 1).max(initial=0)), columns - chosen)
    values = values[: last + 2 + last // 20]
    ax = start_plot(ax, titles, "Clusters", ylabel, style)
    marker = "o" if len(values) <= _MOST_MARKERS else ""
    look: dict[str, Any] = {"linewidth": 1.2, "markersize": 3, "marker": marker}
    counts = columns - np.arange(len(values))
    ax.plot(counts, values, **look | normalize_kwargs(dict(style), Line2D))
    marks = [ax.axvline(chosen, color="0.3", linewidth=1, linestyle="--", label=f"cut at {chosen}")]
    if tau is not None:
        marks.append(ax.axhline(tau, color="0.3", linewidth=1, linestyle=":", label="tau"))
    ax.legend(handles=marks, loc="best", fontsize="small")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.xaxis.set_inverted(True)
    return ax
