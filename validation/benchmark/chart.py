"""The benchmark as a picture: each rival's time over pyrglm's, row by row."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from validation.benchmark.race import Race

# Label, colour, marker, and a shift from the row that keeps equal times visible.
_RIVALS = {
    "r": ("R glmnet", "#0072b2", "o", 0.0),
    "adelie": ("adelie", "#d55e00", "s", -0.2),
    "sklearn": ("scikit-learn", "#009e73", "D", 0.2),
}


def draw(races: Sequence[Race], path: Path) -> None:
    figure = Figure(figsize=(10, 1.4 + 0.27 * len(races)), layout="constrained")
    axes = figure.subplots()
    axes.axvline(1, color="black", linewidth=1.2, label="pyrglm")
    for key, (label, colour, marker, shift) in _RIVALS.items():
        finished, stopped = [], []
        for position, race in enumerate(races):
            if timing := {"r": race.r, **race.peers}.get(key):
                point = (timing.seconds / race.native.seconds, position + shift)
                (stopped if timing.kkt is None else finished).append(point)
        if finished:
            axes.scatter(*zip(*finished, strict=True), s=24, c=colour, marker=marker, label=label)
        if stopped:
            style = {"marker": ">", "facecolors": "none", "edgecolors": colour}
            axes.scatter(*zip(*stopped, strict=True), s=45, label=f"{label}, stopped", **style)

    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_xlabel("time as a multiple of pyrglm's (right of the line: pyrglm is faster)")
    axes.set_yticks(range(len(races)), [race.row.name for race in races], fontsize=8.5)
    axes.set_ylim(len(races) - 0.4, -0.6)
    axes.grid(color="0.9")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=6, frameon=False, fontsize=9)
    figure.savefig(path, dpi=120)
