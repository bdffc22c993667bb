"""Survival curves, as steps."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from pyrglm.inputs.options import flag
from pyrglm.plots.axes import Titles, add_legend, start_plot
from pyrglm.survival.curves import Curve

_LEGEND_ENTRIES = 10  # beyond this the colours repeat


def plot_survival(
    curves: Sequence[Curve],
    cumhaz: bool,
    mark_time: bool,
    ax: Axes | None,
    titles: Titles,
    style: Mapping[str, Any],
) -> Axes:
    """One line for each curve, from time 0."""
    cumhaz, mark_time = flag(cumhaz, "cumhaz"), flag(mark_time, "mark_time")
    ax = start_plot(ax, titles, "Time", "Cumulative hazard" if cumhaz else "Survival", style)
    lines = []
    for curve in curves:
        look: dict[str, Any] = {"linewidth": 1.2, "drawstyle": "steps-post", "label": curve.label}
        if mark_time:
            look |= {"marker": "|", "markevery": (1 + np.flatnonzero(curve.n_censor)).tolist()}
        times = np.append(min(0.0, curve.time[0]), curve.time)
        heights = np.append(0.0, curve.cumhaz) if cumhaz else np.append(1.0, curve.surv)
        lines += ax.plot(times, heights, **look | normalize_kwargs(dict(style), Line2D))
    ax.update_datalim([(0.0, 0.0)], updatex=False)
    ax.autoscale_view()
    if 1 < len(lines) <= _LEGEND_ENTRIES:
        add_legend(ax, lines, [curve.label for curve in curves], frameon=False)
    return ax
