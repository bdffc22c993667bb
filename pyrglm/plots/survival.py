"""Survival curves, as steps."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from pyrglm.arrays import Floats
from pyrglm.plots.axes import Titles, add_legend, start_plot

_LEGEND_ENTRIES = 10  # beyond this the colours repeat


class Steps(NamedTuple):
    label: str
    time: Floats
    heights: Floats  # just after each time
    n_censor: Floats


def plot_survival(
    curves: Sequence[Steps],
    cumhaz: bool,
    mark_time: bool,
    ax: Axes | None,
    titles: Titles,
    style: Mapping[str, Any],
) -> Axes:
    """One line for each curve, from time 0."""
    ax = start_plot(ax, titles, "Time", "Cumulative hazard" if cumhaz else "Survival", style)
    lines = []
    for curve in curves:
        look: dict[str, Any] = {"linewidth": 1.2, "drawstyle": "steps-post", "label": curve.label}
        if mark_time:
            look |= {"marker": "|", "markevery": (1 + np.flatnonzero(curve.n_censor)).tolist()}
        times = np.append(min(0.0, curve.time[0]), curve.time)
        heights = np.append(0.0 if cumhaz else 1.0, curve.heights)
        lines += ax.plot(times, heights, **look | normalize_kwargs(dict(style), Line2D))
    ax.update_datalim([(0.0, 0.0)], updatex=False)
    ax.autoscale_view()
    if 1 < len(lines) <= _LEGEND_ENTRIES:
        add_legend(ax, lines, [curve.label for curve in curves], frameon=False)
    return ax
