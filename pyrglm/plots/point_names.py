"""Names beside scattered points, clear of each other and of the points."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.text import Annotation, Text

from pyrglm.arrays import Floats

# Lengths are in points.
_DOT, _SPARED, _PAD = 5.0, 0.15, 1.0
_GAPS = np.repeat([0.0, 5, 11, 18, 27, 38, 52, 70], 16)
_ANGLES = np.arange(len(_GAPS)) * np.pi / 8
_WAYS = (1.5 * np.c_[np.sin(_ANGLES), np.cos(_ANGLES)]).clip(-1, 1)  # around a box, from the top
_OVERLAP_COST = 100.0  # of a square point, against a point of distance
_ROUNDS = 4
_MOST_ARRANGED = 150  # more names cannot be kept apart


def name_points(ax: Axes, names: Sequence[str], points: Floats, spared: Floats) -> None:
    """`spared` are further spots that a name should not hide, if there is room nearby."""
    look: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 8, "parse_math": False}
    look["bbox"] = {"color": "white", "alpha": 0.6, "pad": 0.3, "lw": 0}
    look["arrowprops"] = {"arrowstyle": "-", "color": "0.2", "lw": 0.7, "ls": ":", "shrinkA": 0}
    texts = [
        ax.annotate(name, (x, y), (0, 10), textcoords="offset points", in_layout=False, **look)
        for name, (x, y) in zip(names, points, strict=True)
    ]
    if len(texts) <= _MOST_ARRANGED:
        ax.add_artist(_Arranger(texts, np.vstack((points, spared))))


class _Arranger(Artist):
    """Moves the names just before they are drawn, since only then is the axes' size known."""

    def __init__(self, texts: list[Annotation], spots: Floats) -> None:
        super().__init__()
        self._texts, self._spots = texts, spots

    def draw(self, renderer: Any) -> None:
        ax: Any = self.axes
        unit = renderer.points_to_pixels(1.0)
        spots = ax.transData.transform(self._spots) / unit
        for text in self._texts:
            text.update_positions(renderer)
        sizes = np.array([Text.get_window_extent(text, renderer).size for text in self._texts])
        offsets = _offsets(spots, sizes / (2 * unit) + _PAD, ax.bbox.get_points() / unit)
        for text, (x, y) in zip(self._texts, offsets, strict=True):
            text.set_position((x, y))


def _offsets(spots: Floats, halves: Floats, frame: Floats) -> Floats:
    """From the first spots to their boxes, of these half sizes. Each takes its cheapest place."""
    points, centres = spots[: len(halves)], np.vstack((spots[: len(halves)], spots))
    reach = np.full_like(centres, _SPARED)
    reach[: 2 * len(points)] = _DOT
    middle, room = frame.mean(axis=0)[None], np.diff(frame, axis=0) / 2
    for k in np.tile(np.argsort(-halves[:, 0], kind="stable"), _ROUNDS):
        reach[k] = 0.0
        places = points[k] + _WAYS * (halves[k] + _DOT + _GAPS[:, None])
        outside = 4 * halves[k].prod() - _overlaps(places, halves[k], middle, room)
        covered = _overlaps(places, halves[k], centres, reach) + outside
        costs = _OVERLAP_COST * covered + _GAPS + 0.1 * np.hypot(*(places - points[k]).T)
        centres[k], reach[k] = places[costs.round(3).argmin()], halves[k]
    return centres[: len(points)] - points


def _overlaps(places: Floats, half: Floats, centres: Floats, halves: Floats) -> Floats:
    """The area that a box at each place shares with the other boxes."""
    low = np.maximum((places - half)[:, None], centres - halves)
    sides = (np.minimum((places + half)[:, None], centres + halves) - low).clip(0)
    return (sides[..., 0] * sides[..., 1]).sum(axis=1)
