"""Sums over ranges of positions, with no subtraction, so that no term can swamp another.

A range is cut at the roundest position inside it. That leaves the end of one aligned block and the
start of the next, both of which running sums within blocks can serve: n + size log(size) work.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints


class _Pieces(NamedTuple):
    """Pieces of ranges that each run from some cell to the end of its line of `cells`."""

    owners: Ints
    places: Ints  # in the flattened cells, ascending
    cells: Ints  # (blocks, block size) positions


class Ranges:
    """Range i holds the positions first[i] to last[i], of `size`. It may be empty.

    The sums take `np.logaddexp` for `add` if the values are logarithms.
    """

    def __init__(self, first: Ints, last: Ints, size: int) -> None:
        self._count, self._size = len(first), size
        cut = np.maximum(np.frexp(first ^ last)[1].astype(np.int64) - 1, 0)
        block = np.where(first == 0, size, 1 << cut)
        heads = np.flatnonzero((first > 0) & (first < last))
        tails = np.flatnonzero(first <= last)
        self._pieces = [*_pieces(heads, first, block, 1), *_pieces(tails, last, block, -1)]
        self._padded = max([size, *(int(piece.cells.max()) + 1 for piece in self._pieces)])

    def onto_positions(self, values: Floats, add: np.ufunc = np.add) -> Floats:
        """At each position, the sum of the (ranges, k) values of the ranges that hold it."""
        total = _zeros(add, self._padded, values)
        for owners, places, cells in self._pieces:
            runs = np.flatnonzero(np.append(True, places[1:] != places[:-1]))
            entering = _zeros(add, cells.size, values)
            entering[places[runs]] = sum_runs(add, values[owners], runs)
            running = add.accumulate(entering.reshape(*cells.shape, -1), axis=1)
            total[cells] = add(total[cells], running)
        return total[: self._size]

    def over_positions(self, values: Floats, add: np.ufunc = np.add) -> Floats:
        """For each range, the sum of the (size, k) values at its positions."""
        padded = np.concatenate([values, _zeros(add, self._padded - self._size, values)])
        total = _zeros(add, self._count, values)
        for owners, places, cells in self._pieces:
            remaining = add.accumulate(padded[cells[:, ::-1]], axis=1)[:, ::-1]
            total[owners] = add(total[owners], remaining[np.divmod(places, cells.shape[1])])
        return total


def sum_runs(add: np.ufunc, values: Floats, starts: Ints) -> Floats:
    """The sums of consecutive rows, from each start to the next."""
    return values if len(starts) == len(values) else add.reduceat(values, starts)


def _zeros(add: np.ufunc, count: int, like: Floats) -> Floats:
    return np.full((count, like.shape[1]), add.identity, dtype=np.float64)


def _pieces(owners: Ints, ends: Ints, block: Ints, direction: int) -> Iterator[_Pieces]:
    """From each end to the edge of its block, upwards (1) or downwards (-1), by block size."""
    owners = owners[np.argsort(direction * ends[owners])]
    sizes = block[owners]
    for size in np.unique(sizes):
        chosen = owners[sizes == size]
        blocks, within = np.divmod(ends[chosen], size)
        fresh = np.append(True, blocks[1:] != blocks[:-1])
        steps = np.arange(size)[::direction]
        places = (np.cumsum(fresh) - 1) * size + steps[within]
        yield _Pieces(chosen, places, size * blocks[fresh, None] + steps)
