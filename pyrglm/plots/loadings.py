"""The loadings of sparse components."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from pyrglm.arrays import Floats, Ints
from pyrglm.plots.axes import Titles, start_plot

_MOST_NUMBERED = 10  # with more components, the cells are too narrow for their numbers
_ROW_INCHES = 0.2


def plot_loadings(
    loadings: Floats,
    variables: Sequence[str],
    components: Sequence[str],
    most: int,
    ax: Axes | None,
    titles: Titles,
) -> Axes:
    """A cell for each non-zero loading, with a row for each of at most `most` variables."""
    p, k = loadings.shape
    shown = np.arange(p) if p <= most else _leading(loadings, most)
    if ax is None:
        _, ax = plt.subplots(figsize=(6.4, 2 + _ROW_INCHES * len(shown)), layout="constrained")
    ylabel = "Variable" if len(shown) == p else f"Variable ({len(shown)} of {p})"
    ax = start_plot(ax, titles, "Component", ylabel, {})
    values, limit = loadings[shown], np.abs(loadings).max() or 1.0
    image = ax.imshow(
        np.ma.masked_equal(values, 0), cmap="coolwarm", vmin=-limit, vmax=limit, aspect="auto"
    )
    ax.figure.colorbar(image, ax=ax, label="Loading")
    ax.set_yticks(range(len(shown)), [variables[i] for i in shown], fontsize=8, parse_math=False)
    every = 1 + (k - 1) // _MOST_NUMBERED
    ax.set_xticks(range(0, k, every), components[::every])
    if k <= _MOST_NUMBERED:
        for row, column in np.argwhere(values):
            value = values[row, column]
            colour = "white" if abs(value) > 0.8 * limit else "black"
            ax.text(column, row, f"{value:.2f}", ha="center", va="center", size=7, color=colour)
    return ax


def _leading(loadings: Floats, most: int) -> Ints:
    """The components take turns to name their largest loadings. The rows go by component."""
    sizes = np.abs(loadings)
    ranked = np.argsort(-sizes, axis=0, kind="stable")[:most]
    named = ranked[np.take_along_axis(sizes, ranked, axis=0) > 0].tolist() or range(most)
    rows = np.array(list(dict.fromkeys(named))[:most])
    return rows[np.lexsort((-sizes[rows].max(axis=1), sizes[rows].argmax(axis=1)))]
