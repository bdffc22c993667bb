"""The chosen variables on a ring, with a line for each interaction."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.plots.axes import Titles, start_plot

_NODES = (("continuous", "o", "tab:blue"), ("categorical", "s", "tab:orange"))
_UPRIGHT_UP_TO = 12  # variables; the names of more point away from the centre


class Ring(NamedTuple):
    names: list[str]
    is_categorical: Bools
    pairs: Ints  # (m, 2), of positions among the names
    strengths: Floats


def plot_ring(ring: Ring, ax: Axes | None, titles: Titles) -> Axes:
    ax, count = start_plot(ax, titles, "", "", {}), len(ring.names)
    angles = np.pi / 2 - 2 * np.pi * np.arange(count) / max(count, 1)
    points = np.column_stack((np.cos(angles), np.sin(angles)))
    shares = ring.strengths / ring.strengths.max(initial=1e-300)
    colors = np.column_stack((np.full((len(shares), 3), 0.2), 0.25 + 0.65 * shares))
    lines = LineCollection(list(points[ring.pairs]), linewidths=0.6 + 4 * shares, colors=colors)
    ax.add_collection(lines)
    for is_categorical, (label, marker, color) in enumerate(_NODES):
        if len(own := points[ring.is_categorical == is_categorical]):
            size = min(90, 2500 / count)
            ax.scatter(own[:, 0], own[:, 1], size, color, marker=marker, label=label, zorder=3)
    for name, (x, y) in zip(ring.names, points, strict=True):
        _name(ax, name, x, y, count)
    if not count:
        ax.text(0, 0, "No variable is selected", ha="center", va="center")
    elif ring.is_categorical.any():
        ax.legend(loc="lower right", fontsize="small", frameon=False, borderaxespad=0)
    ax.set(xlim=(-1.6, 1.6), ylim=(-1.5, 1.5), xticks=[], yticks=[], aspect="equal")
    ax.spines[:].set_visible(False)
    return ax


def _name(ax: Axes, name: str, x: float, y: float, count: int) -> None:
    side, rotation, height = "left" if x >= 0 else "right", 0.0, "center"
    if count > _UPRIGHT_UP_TO:
        rotation = float(np.degrees(np.arctan2(y if x >= 0 else -y, abs(x))))
    elif abs(x) < 0.1:
        side, height = "center", "bottom" if y > 0 else "top"
    ax.text(
        1.09 * x, 1.09 * y, name, ha=side, va=height, rotation=rotation, rotation_mode="anchor",
        fontsize=min(10, max(500 / count, 4)), parse_math=False,
    )  # fmt: skip


def counting_groups(ax: Axes) -> Axes:
    """Say that the model sizes along the top are numbers of groups."""
    ax.child_axes[-1].set_xlabel("Active groups")
    return ax
