"""The coefficients along a path."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D
from matplotlib.ticker import AutoLocator
from scipy.optimize import isotonic_regression

from pyrglm.arrays import Floats, Ints
from pyrglm.plots.axes import Axis, Titles, add_model_sizes, start_plot

_LABEL_POINTS = 8
_LABEL_SPACING = 1.45  # in font sizes
_LEADER = 0.04  # the gap between a curve and its label, as a share of the axes' width


def plot_path(
    axis: Axis,
    curves: Axis,
    names: Sequence[str],
    sizes: Ints,
    label: bool,
    ax: Axes | None,
    titles: Titles,
    style: Mapping[str, Any],
) -> Axes:
    """One curve for each row of the values in `curves`."""
    (positions, xlabel), (coefficients, ylabel) = axis, curves
    shown = ~np.isnan(positions)
    positions, coefficients = positions[shown], coefficients[:, shown]
    ax = start_plot(ax, titles, xlabel, ylabel, style)
    look: dict[str, Any] = {"linewidth": 1.2, "marker": "o" if len(positions) == 1 else ""}
    lines = ax.plot(positions, coefficients.T, **look | normalize_kwargs(dict(style), Line2D))
    for line, name in zip(lines, names, strict=True):
        line.set_label(name)
    ax.update_datalim([(positions.min(), 0.0), (positions.max(), 0.0)])
    ax.autoscale_view()
    add_model_sizes(ax, positions, sizes[shown])
    if label and lines:
        _label_ends(ax, lines, names, positions, coefficients[:, -1])
    return ax


class _TicksUpTo(AutoLocator):
    """None among the names, where one could show a negative lambda or a share over 1."""

    def __init__(self, end: float, direction: float) -> None:
        super().__init__()
        self._end, self._direction = end, direction

    def __call__(self) -> list[float]:
        return [tick for tick in super().__call__() if (tick - self._end) * self._direction <= 0]


def _label_ends(
    ax: Axes, lines: Sequence[Line2D], names: Sequence[str], positions: Floats, ends: Floats
) -> None:
    """Name the curves at the end of the path, moving the names apart as little as possible."""
    box = ax.get_window_extent()
    gap = _LABEL_POINTS * _LABEL_SPACING * ax.figure.dpi / 72 / box.height
    named = np.argsort(-np.abs(ends))[: max(1, int(1 / gap) - 1)]
    named = named[np.argsort(ends[named])]
    bottom, top = ax.get_ylim()
    steps = gap * np.arange(len(named))
    packed = isotonic_regression((ends[named] - bottom) / (top - bottom) - steps).x
    heights = np.clip(packed, gap, 1 - gap - steps[-1]) + steps

    on_right = positions[-1] >= positions[0]
    texts = [
        ax.text(
            0,
            bottom + height * (top - bottom),
            names[j],
            color=lines[j].get_color(),
            fontsize=_LABEL_POINTS,
            ha="left" if on_right else "right",
            va="center",
            parse_math=False,
        )
        for j, height in zip(named, heights, strict=True)
    ]
    widest = max(text.get_window_extent().width for text in texts) / box.width
    room = min(widest + 2 * _LEADER, 0.6)
    left, right = ax.get_xlim()
    start = left if on_right else right
    edge = positions.max() if on_right else positions.min()
    span = (edge - start) / (1 - room)  # negative where the path runs to the left
    ax.set_xlim(*sorted((start, start + span)))
    ax.xaxis.set_major_locator(_TicksUpTo(edge + _LEADER * span / 2, span))
    for j, text in zip(named, texts, strict=True):
        text.set_x(edge + _LEADER * span)
        leader = {"arrowstyle": "-", "color": text.get_color(), "linewidth": 0.5, "linestyle": ":"}
        ax.annotate("", (positions[-1], ends[j]), text.get_position(), arrowprops=leader)
