"""Dense storage of pairs in about half the space, which is what the time of a large fit goes by.

Groups repeat their main effects, and a factor's indicators add up to 1. So only a basis is stored,
which leaves out every first level. Each line is a signed sum of a few rows of that basis.
"""

from functools import cache
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from pyrglm.arrays import Floats, Ints, Numbers, runs
from pyrglm.designs.columns import Storage, empty_columns, narrow_rows
from pyrglm.designs.pair_design import Batch, PairDesign, first_room, longer
from pyrglm.designs.pair_storage import CombinedStorage, Indicators, Sums, combined_storage
from pyrglm.designs.pair_variables import Variables


@cache
def _recipe(one: int, other: int) -> csr_array:
    """The cells of a table from the products of each variable's 1 and its later indicators."""
    maps = np.eye(one), np.eye(other)
    for by_level in maps:
        by_level[0, 1:] = -1.0
    return csr_array(np.kron(maps[1], maps[0]))


class CombinedPairDesign(PairDesign):
    """Its stored values are centred and scaled already. Row 0 is the constant, which makes it 0."""

    rows_per_block = 4096

    def __init__(self, variables: Variables, weights: Floats, width: int) -> None:
        super().__init__(variables, weights, width)
        self._filled, room = np.ones(1, np.int64), first_room(width, self.n) + 1
        self._values = np.zeros((room, self.n))
        self._bits = np.zeros((room, 2 * ((self.n + 15) // 16)), np.uint8)
        self._shares, self._is_indicator = np.zeros(room), np.zeros(room, np.bool_)
        self._bounds, self._rows = np.zeros(4 * room, np.int64), np.zeros(16 * room, np.int64)
        self._signs, self._variances = np.zeros(16 * room, np.float32), np.zeros(4 * room)
        self._main_rows: dict[int, list[int]] = {}
        self._most_terms = 16 * room
        self._copied: dict[int, int] = {}  # how many rows each narrow copy has, by its `id`

    def extend(self, groups: Ints) -> Ints:
        bounds = super().extend(groups)
        lengths = self._bounds[self._lines + 1] - self._bounds[self._lines]
        if (terms := lengths.sum() + lengths[0]) > self._most_terms:  # an intercept has line 0
            self._most_terms, self.moves = 2 * terms, self.moves + 1
        return bounds

    def _standardizing(self) -> tuple[Floats, Floats]:
        return np.ones(len(self._lines)), np.zeros(len(self._lines))

    def _write(self, first: int, batch: Batch) -> None:
        layout = self.variables.layout
        one, other = layout.members(batch.terms)
        self._add_mains(np.append(one, other))
        is_pair = one != other
        own_rows = iter(self._store(batch.terms[is_pair], batch.scales[is_pair]))
        levels, mains, recipes, rows = layout.levels.tolist(), self._main_rows, [], []
        for a, b in zip(one.tolist(), other.tolist(), strict=True):
            own = [] if a == b else next(own_rows)
            if levels[a] == 1:
                rows += own or mains[a]
            elif a == b:
                rows += [0, *mains[a]]
            elif levels[b] == 1:
                rows += mains[b] + own
            else:
                rows += [0, *mains[a]]
                for k, row in enumerate(mains[b]):
                    rows += [row, *own[k * (levels[a] - 1) : (k + 1) * (levels[a] - 1)]]
            recipes.append(_recipe(levels[a], 1 if a == b else levels[b]))
        self._note(first, batch, recipes, np.array(rows))

    def _note(self, first: int, batch: Batch, recipes: list[csr_array], rows: Ints) -> None:
        """Keep the sums for the cells that have a line. `rows` gives what the recipes refer to."""
        widths, sizes = np.array([(len(each.indptr) - 1, len(each.data)) for each in recipes]).T
        ends = np.concatenate([each.indptr[1:] for each in recipes])
        lengths = np.diff(ends + (sizes.cumsum() - sizes).repeat(widths), prepend=0)
        places = np.concatenate([each.indices for each in recipes])
        places = places + (widths.cumsum() - widths).repeat(sizes)
        kept = runs((lengths.cumsum() - lengths)[batch.used], lengths[batch.used])
        start, last = self._bounds[first], first + len(batch.used)
        end = start + len(kept)
        if end > len(self._rows) or last >= len(self._bounds):
            self._rows, self._signs = (
                longer(self._rows, start, end),
                longer(self._signs, start, end),
            )
            self._variances = longer(self._variances, first, last + 1)
            self._bounds, self.moves = longer(self._bounds, first + 1, last + 1), self.moves + 1
        self._variances[first:last] = batch.variances
        self._rows[start:end] = rows[places[kept]]
        self._signs[start:end] = np.concatenate([each.data for each in recipes])[kept]
        self._bounds[first + 1 : last + 1] = start + lengths[batch.used].cumsum()

    def _add_mains(self, members: Ints) -> None:
        if new := [a for a in dict.fromkeys(members.tolist()) if a not in self._main_rows]:
            terms = self.variables.layout.keys(np.array(new), np.array(new))
            self._main_rows.update(zip(new, self._store(terms, np.ones(len(new))), strict=True))

    def _store(self, terms: Ints, scales: Floats) -> list[list[int]]:
        """Add these terms' cells that involve no first level. Returns the rows of each."""
        variables, layout, first = self.variables, self.variables.layout, int(self._filled[0])
        one, other = layout.members(terms)
        height, width = layout.levels[one], np.where(one == other, 1, layout.levels[other])
        tall, wide = np.maximum(height - 1, 1), np.maximum(width - 1, 1)
        counts = tall * wide
        owners, end = np.arange(len(terms)).repeat(counts), first + counts.sum()
        if end >= len(self._values):
            by_row = self._values, self._bits, self._shares, self._is_indicator
            self._values, self._bits, self._shares, self._is_indicator = (
                longer(each, first, end + 1) for each in by_row
            )
            self.moves += 1
        block = self._values[first:end]
        (variables.values(terms) * scales[:, None]).take(owners, axis=0, out=block, mode="clip")
        if len(terms) and height.max() > 1:
            j, i = np.divmod(runs(0 * counts, counts), tall[owners])
            cells = i + (height > 1)[owners] + height[owners] * (j + (width > 1)[owners])
            is_in = (
                variables.cells(terms).astype(np.int16)[owners] == cells.astype(np.int16)[:, None]
            )
            block *= is_in
            packed = np.packbits(is_in, axis=1, bitorder="little")
            self._bits[first:end, : packed.shape[1]] = packed
            self._is_indicator[first:end] = (other < layout.categorical)[owners]
        self._shares[first:end] = block @ self.weights
        block -= self._shares[first:end, None]
        self._filled[0], ends = end, (first + counts.cumsum()).tolist()
        return [list(range(*span)) for span in zip([first, *ends], ends, strict=False)]

    def _matrix(self) -> Floats:
        return self._values[: self._filled[0]]

    def _by_column(self, stored: Floats) -> Floats:
        return (self._sums() @ stored)[self._lines]

    def _by_stored(self, beta: Floats) -> Floats:
        return super()._by_stored(beta) @ self._sums()

    def _sums(self) -> Any:
        bounds = self._bounds[: len(self._line_cells) + 1]
        entries = self._signs[: bounds[-1]], self._rows[: bounds[-1]], bounds
        return csr_array(entries, (len(bounds) - 1, self._filled[0]))

    def _combining(self, values: Numbers) -> CombinedStorage:
        indicators = Indicators(self._bits, self._shares, self._is_indicator)
        sums = Sums(self._bounds, self._rows, self._signs, self._variances)
        return combined_storage(values, indicators, sums, self._filled, self._most_terms)

    def storage(self, capacity: int) -> Storage:
        return self._combining(self._values)

    def columns(self, storage: Any, factor: Floats, shift: Floats) -> Any:
        if storage.values is not self._values:
            self._copied[id(storage.values)], storage = 0, self._combining(storage.values)
        return empty_columns(storage, factor, shift)

    def seat(self, held: Any, slots: Ints, columns: Ints, rooms: Ints, lines: Ints) -> None:
        """A narrow copy is of the basis too, so the slots' own rooms go unused."""
        held.lines[slots], values = self._lines[columns], held.storage.values
        if values is not self._values:
            new = slice(self._copied[id(values)], self._filled[0])
            narrow_rows(self._values[new], values[new])
            self._copied[id(values)] = new.stop

    def rooms(self, capacity: int) -> int:
        return len(self._values)

    def rooms_of(self, slots: Ints, columns: Ints, capacity: int) -> Ints:
        return np.full(len(slots), len(self._values) - 1)

    def affords_singles(self, capacity: int) -> bool:
        return True

    def column_cost(self) -> float:
        return 0.15 * self.n * min(self._filled[0] / len(self._lines), 1.0)
