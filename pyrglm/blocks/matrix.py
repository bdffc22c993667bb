"""What every matrix in blocks offers. Each method is one pass over the columns that it names."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, Matrix, Numbers

if TYPE_CHECKING:
    from pyrglm.blocks.moments import CrossProducts

TILE = 1 << 18  # entries, which stay in the cache
_LARGEST_TILE = 1 << 23


class Job(NamedTuple):
    """`function(tile, *by_row)` for some rows of these columns, and those rows of `by_row`.

    A tile has the type that x is stored in. The function may run in another process.
    """

    columns: Ints
    function: Callable[..., Any]
    is_square: bool = False  # its result is columns by columns, so it wants many rows at a time

    @property
    def height(self) -> int:
        width = max(len(self.columns), 1)
        entries = min(max(24 * width**2, TILE), _LARGEST_TILE) if self.is_square else TILE
        return max(entries // width, min(64, _LARGEST_TILE // width), 1)


Merge = Callable[[Any, Any], Any]


class Blocks(ABC):
    """A dense matrix that is not in this process's memory."""

    is_local: bool  # whether this process reads it
    cross_products: "CrossProducts | None" = None  # which a fit and its folds share

    def __init__(self, array: Any) -> None:
        self.array = array
        self.shape: tuple[int, int] = array.shape
        self.size = self.shape[0] * self.shape[1]

    @abstractmethod
    def reduce(
        self, jobs: Sequence[Job], by_row: Sequence[Numbers] = (), merge: Merge = operator.add
    ) -> list[Any]:
        """Each job's results, merged from the first rows to the last."""

    @abstractmethod
    def panels(self, columns: Ints) -> list[slice]:
        """Runs of these increasing columns that are best read together."""

    def transposed_times(self, by_row: Floats, columns: Ints, origin: Floats | None) -> Floats:
        """(x - origin)[:, columns].T @ by_row, for increasing columns."""
        parts = (columns[panel] for panel in self.panels(columns))
        jobs = [Job(part, partial(_transposed_times, origin_of(origin, part))) for part in parts]
        return np.concatenate([np.empty((0, *by_row.shape[1:])), *self.reduce(jobs, [by_row])])

    def times(self, values: Floats, columns: Ints, origin: Floats | None = None) -> Floats:
        """(x - origin)[:, columns] @ values."""
        if not len(columns):
            return np.zeros((self.shape[0], *values.shape[1:]))
        job = Job(columns, partial(_times, origin_of(origin, columns), values))
        return np.concatenate(self.reduce([job])[0])

    def gather(self, columns: Ints, rooms: Ints, out: Floats) -> None:
        """out[rooms] = x[:, columns].T."""
        order = columns.argsort()
        parts = [order[panel] for panel in self.panels(columns[order])]
        results = self.reduce([Job(columns[part], _kept) for part in parts])
        for part in reversed(parts):
            start = 0
            for tile in results.pop():
                out[rooms[part], start : (start := start + len(tile))] = tile.T

    def __getitem__(self, place: tuple[slice, Ints]) -> Floats:
        """x[:, columns], in memory."""
        columns = np.asarray(place[1])
        self.gather(
            columns, np.arange(len(columns)), out := np.empty((len(columns), self.shape[0]))
        )
        return out.T[place[0]]


Source = Matrix | Blocks


def by_tiles(job: Job, merge: Merge, block: Numbers, by_row: Sequence[Numbers]) -> Any:
    """A job's result for a block of any height."""
    parts = (slice(start, start + job.height) for start in range(0, len(block), job.height))
    with np.errstate(all="ignore"):  # values that are not finite are reported by their place
        results = (job.function(block[at], *(rows[at] for rows in by_row)) for at in parts)
        return reduce(merge, results)


def origin_of(origin: Floats | None, columns: Ints) -> Floats | None:
    return None if origin is None else origin[columns]


def as_floats(tile: Numbers, origin: Floats | None) -> Floats:
    """The tile less the origin. It may be the tile itself."""
    if origin is None:
        return tile.astype(np.float64, copy=False)
    return np.subtract(tile, origin)


def _transposed_times(origin: Floats | None, tile: Numbers, by_row: Floats) -> Floats:
    return as_floats(tile, origin).T @ by_row


def _times(origin: Floats | None, values: Floats, tile: Numbers) -> list[Floats]:
    return [as_floats(tile, origin) @ values]


def _kept(tile: Numbers) -> list[Numbers]:
    return [tile]
