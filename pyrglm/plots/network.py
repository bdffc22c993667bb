"""A network of variables, and what the other plots of the graphical lasso share."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.labels import Labels
from pyrglm.plots.axes import Axis, Titles, add_legend, lambda_axis, start_plot
from pyrglm.plots.point_names import name_points

_SIGNS = {"positive": "#2166ac", "negative": "#b2182b"}
_WIDEST = 4.0  # points
_STRESS_STEPS = 80


def rho_axis(rhos: Floats, sign: int) -> Axis:
    values, name = lambda_axis(rhos, sign)
    return values, name.replace("λ", "\N{GREEK SMALL LETTER RHO}")


def say_edges(ax: Axes) -> Axes:
    """The model sizes along the top count edges."""
    ax.child_axes[-1].set_xlabel("Edges")
    return ax


def plot_network(
    p: int,
    pairs: Ints,
    strengths: Floats,
    names: Sequence[str] | None,
    groups: Labels | None,
    layout: str,
    ax: Axes | None,
    titles: Titles,
) -> Axes:
    """`pairs` has a row for each edge, the strongest first."""
    codes = np.zeros(p, np.int64) if groups is None else groups.codes
    if layout == "circle":
        points = _circle(p)[np.argsort(np.argsort(codes, kind="stable"))]
    else:
        points = _spring_layout(p, pairs, np.abs(strengths))
    ax = start_plot(ax, titles, "", "", {})
    shares = np.abs(strengths[::-1]) / np.abs(strengths).max(initial=0.0)
    colors = to_rgba_array(list(_SIGNS.values()))[1 * (strengths[::-1] < 0)]
    colors[:, 3] = 0.15 + 0.75 * shares
    widths = 0.3 + shares * _WIDEST * min(1.0, (40 / p) ** 0.5)
    ax.add_collection(LineCollection(list(points[pairs[::-1]]), colors=colors, linewidths=widths))

    count = int(codes.max()) + 1
    palette = colormaps["tab10" if count <= 10 else "turbo"].resampled(max(count, 10))
    fills = "0.35" if groups is None else palette(codes)
    size = np.clip(4000 / p, 8, 70)
    ax.scatter(points[:, 0], points[:, 1], size, fills, edgecolors="white", lw=0.5, zorder=3)
    if names is not None and layout == "circle":
        _name_around(ax, names, points)
    elif names is not None:
        name_points(ax, names, points, points[pairs[:p]].mean(axis=1))

    keys = {name: Line2D([], [], color=color, linewidth=2) for name, color in _SIGNS.items()}
    handles, texts = list(keys.values()), list(keys)
    for code, level in enumerate([] if groups is None else groups.levels.tolist()):
        handles.append(Line2D([], [], color=palette(code), marker="o", linestyle="none"))
        texts.append(str(level))
    add_legend(ax, handles, texts, loc="upper left", bbox_to_anchor=(1, 1), fontsize="small")
    ax.margins(0.04 if names is None else _room_for(names, ax) if layout == "circle" else 0.08)
    ax.set(xticks=[], yticks=[], frame_on=False)
    if layout == "circle":
        ax.set_aspect("equal", "datalim")
    return ax


def _room_for(names: Sequence[str], ax: Axes) -> float:
    """The margin around a circle that its names need."""
    radius = min(ax.get_window_extent().size) * 36 / ax.figure.dpi
    share = min((4.6 * max(map(len, names)) + 10) / radius, 0.6)
    return 0.5 * share / (1 - share)


def _name_around(ax: Axes, names: Sequence[str], points: Floats) -> None:
    for name, (x, y) in zip(names, points, strict=True):
        angle = np.degrees(np.arctan2(y, x)) + 180 * (x < 0)
        side = "right" if x < 0 else "left"
        ax.annotate(
            name, (x, y), (7 * x, 7 * y), textcoords="offset points", ha=side, va="center",
            rotation=angle, rotation_mode="anchor", fontsize=8, parse_math=False,
        )  # fmt: skip


def _circle(count: int) -> Floats:
    angles = 2 * np.pi * np.arange(count) / max(count, 1)
    return np.c_[np.sin(angles), np.cos(angles)]


def _spring_layout(p: int, pairs: Ints, strengths: Floats) -> Floats:
    """Linked variables at distances like those in the graph, inside a ring of the others."""
    linked, ends = np.unique(pairs, return_inverse=True)
    points = np.empty((p, 2))
    points[np.setdiff1d(np.arange(p), linked)] = 1.15 * _circle(p - len(linked))
    if count := len(linked):
        ends = ends.reshape(-1, 2).astype(np.int32)
        lengths = (strengths / strengths[0]).clip(1e-2) ** -0.2
        graph = coo_array((lengths, (ends[:, 0], ends[:, 1])), (count, count))
        placed = _least_stress(shortest_path(graph.tocsr(), directed=False))
        # Halfway to even spacing, which opens up tight clusters.
        placed += placed.argsort(axis=0).argsort(axis=0) * (np.ptp(placed, axis=0) / count)
        placed -= (placed.min(axis=0) + placed.max(axis=0)) / 2
        points[linked] = placed / np.hypot(*placed.T).max()
    return points


def _least_stress(distances: Floats) -> Floats:
    """Points whose distances are near these in relative terms, from classical scaling."""
    is_joined = np.isfinite(distances)
    distances[~is_joined] = 0.6 * distances[is_joined].max() + 1
    squares = distances**2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1)[:, None]
    values, vectors = np.linalg.eigh(-0.5 * squares)
    # The circle parts variables that would otherwise start on the same spot.
    points = vectors[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0)) + 0.1 * _circle(len(squares))
    np.fill_diagonal(distances, np.inf)
    weights = distances**-2
    totals = weights.sum(axis=1)[:, None]
    for _ in range(_STRESS_STEPS):
        pushes = 1 / (distances * (cdist(points, points) + 1e-9))
        targets = ((weights - pushes) @ points + pushes.sum(axis=1)[:, None] * points) / totals
        points += 0.8 * (targets - points)
    return points
