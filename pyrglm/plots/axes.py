"""What the plots share: the axes, their titles, and the model sizes along the top."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.options import reject_unknown

Axis = tuple[Floats, str]  # the values along an axis, and what they are

_PLOT_ARGUMENTS = (
    *("xvar", "label", "sign_lambda", "type_coef", "gamma", "se_bands"),
    *("ax", "main", "xlab", "ylab"),
)
_LINE_PROPERTIES = tuple(name[4:] for name in dir(Line2D) if name.startswith("set_"))
_SIZE_TICKS = 9
_PANEL_INCHES = (4.4, 3.6)


class Titles(NamedTuple):
    """The user's own, which are shown as typed."""

    main: str | None
    xlab: str | None
    ylab: str | None


def lambda_axis(lambdas: Floats, sign_lambda: int) -> Axis:
    """Plus or minus log(lambda). A lambda of 0 has no place there, and gets NaN."""
    if sign_lambda not in (-1, 1):
        raise ValueError(f"sign_lambda must be -1 or 1, not {sign_lambda!r}.")
    if not lambdas.any():
        raise ValueError("There is nothing to plot against log(lambda): the only lambda is 0.")
    values = sign_lambda * np.log(np.where(lambdas > 0, lambdas, np.nan))
    return values, "log(λ)" if sign_lambda == 1 else "\N{MINUS SIGN}log(λ)"


def panels(axes: Any, count: int) -> np.ndarray:
    """`count` axes in a vector: the user's, or a grid in a new figure."""
    if axes is not None:
        given = np.ravel(np.array(axes, dtype=object))
        if len(given) < count:
            raise ValueError(f"This plot has {count} panels, but ax holds {len(given)} axes.")
        return given[:count]
    columns = count if count <= 3 else math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    width, height = _PANEL_INCHES
    figure = plt.figure(figsize=(width * columns, height * rows), layout="constrained")
    return np.array([figure.add_subplot(rows, columns, k + 1) for k in range(count)])


def start_plot(
    ax: Axes | None, titles: Titles, xlabel: str, ylabel: str, style: Mapping[str, Any]
) -> Axes:
    reject_unknown(style, _PLOT_ARGUMENTS + _LINE_PROPERTIES, "plot")
    if ax is None:
        _, ax = plt.subplots(layout="constrained")
    ax.set_xlabel(xlabel if titles.xlab is None else titles.xlab, parse_math=False)
    ax.set_ylabel(ylabel if titles.ylab is None else titles.ylab, parse_math=False)
    if titles.main is not None:
        ax.set_title(titles.main, parse_math=False)
    return ax


def add_model_sizes(ax: Axes, positions: Floats, sizes: Ints) -> None:
    """Along the top, at even steps, the size of the nearest model."""
    width = ax.get_window_extent().width * 72 / ax.figure.dpi
    tick_width = plt.rcParams["font.size"] * (len(str(sizes.max())) + 2)
    count = min(_SIZE_TICKS, len(set(positions)), max(2, int(width / tick_width)))
    ticks = np.linspace(positions.min(), positions.max(), count)
    nearest = np.abs(positions - ticks[:, None]).argmin(axis=1)
    top = ax.secondary_xaxis("top")
    top.set_xticks(ticks, [str(size) for size in sizes[nearest]])
    top.set_xlabel("Non-zero coefficients")


def add_legend(ax: Axes, lines: Iterable[Line2D], names: Iterable[str], **options: Any) -> None:
    """With the names as typed. Given to `legend`, one that starts with _ would be dropped."""
    lines = list(lines)
    legend = ax.legend(lines, [""] * len(lines), **options)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)
