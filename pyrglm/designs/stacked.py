"""One x for K responses: column j K + k is x's column j, in the rows of response k.

Each response has its own block of rows, padded to fill its lanes.
"""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, Numbers
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import LANES, get, padded, put
from pyrglm.compiled.vectors import aligned_zeros, clear, summed
from pyrglm.designs.columns import Storage
from pyrglm.designs.dense_storage import DenseStorage
from pyrglm.designs.design import Design, StoredDesign


@with_methods
class StackedColumns(NamedTuple):
    """`Columns` for a stacked design. All rows are one block, so `start` is 0.

    Slots queue by response. Short queues let the responses share lines while those are in cache.
    """

    storage: Storage
    lines: Ints
    factor: Floats
    shift: Floats
    response: Ints
    n: int  # the rows of one response
    queued_lines: Ints  # responses by places in the queue
    queued: Ints
    raw: Numbers
    raw_lanes: Numbers
    counts: Ints
    totals: Floats
    total_lanes: Floats

    def rows_of(self, k: int) -> slice:
        first = k * ((self.n + LANES - 1) & -LANES)
        return slice(first, first + self.n)

    def predict(self, beta: Floats, start: int, out: Numbers) -> None:
        counts, totals, depth = self.counts, self.totals, self.queued.shape[1]
        clear(out)
        for k in range(len(counts)):
            counts[k], totals[k] = 0, 0.0
        for j in range(len(beta)):
            if get(beta, j) != 0:
                k = get(self.response, j)
                count, lines = get(counts, k), self.queued_lines[k]
                put(totals, k, get(totals, k) + get(beta, j) * get(self.shift, j))
                put(lines, count, get(self.lines, j))
                put(self.raw[k], count, get(beta, j) * get(self.factor, j))
                count += get(self.factor, j) != 0
                if count == depth:
                    self.storage.add(lines, self.raw[k], 0, out[self.rows_of(k)])
                    count = 0
                put(counts, k, count)
        for k in range(len(counts)):
            rows, constant = out[self.rows_of(k)], totals[k]
            self.storage.add(self.queued_lines[k][: counts[k]], self.raw[k], 0, rows)
            for i in range(len(rows)):
                put(rows, i, get(rows, i) + constant)

    def correlate(self, slots: Ints, start: int, vector: Numbers, out: Floats) -> None:
        counts, depth = self.counts, self.queued.shape[1]
        totals = self.totals if out.ndim == 1 else self.total_lanes
        for k in range(len(counts)):
            counts[k] = 0
            put(totals, k, summed(vector[self.rows_of(k)]))
        raw = self.raw[0] if out.ndim == 1 else self.raw_lanes
        for t in range(len(slots) + len(counts)):
            k = t - len(slots)  # past the slots, each queue is emptied in turn
            if k < 0:
                j = get(slots, t)
                k = get(self.response, j)
                count = get(counts, k)
                put(out, t, get(out, t) + get(totals, k) * get(self.shift, j))
                put(self.queued_lines[k], count, get(self.lines, j))
                put(self.queued[k], count, t)
                count += get(self.factor, j) != 0
                put(counts, k, count)
                if count < depth:
                    continue
            queued = self.queued[k][: counts[k]]
            self.storage.dots(self.queued_lines[k][: len(queued)], 0, vector[self.rows_of(k)], raw)
            for place in range(len(queued)):
                at = get(queued, place)
                put(out, at, get(out, at) + get(raw, place) * get(self.factor, get(slots, at)))
            counts[k] = 0

    def lay_out(self, slots: Ints, start: int, out: Numbers) -> None:
        clear(out)
        for lane in range(len(slots)):
            j = get(slots, lane)
            rows, shift = out[self.rows_of(get(self.response, j))], get(self.shift, j)
            self.storage.add_line(get(self.lines, j), get(self.factor, j), 0, lane, rows)
            if shift != 0:
                for i in range(len(rows)):
                    rows[i, lane] += shift

    def squares(self, weights: Floats, out: Floats) -> None:
        for k in range(len(self.totals)):
            self.totals[k] = summed(weights[self.rows_of(k)])
        for j in range(len(out)):
            k, line = get(self.response, j), get(self.lines, j)
            rows, total = weights[self.rows_of(k)], get(self.totals, k)
            put(out, j, self.storage.square(line, self.factor[j], self.shift[j], rows, total))


class StackedDesign(Design):
    """`together` says that the K columns of a variable join a working set side by side."""

    def __init__(self, base: StoredDesign, responses: int, together: bool) -> None:
        self.stride = padded(base.n)
        super().__init__((responses * self.stride, responses * base.p), base.weights, base.centered)
        self._base, self.responses, self._together = base, responses, together
        self.is_sparse, self.rows_per_block = base.is_sparse, self.n
        self.scale, self.factor, self.shift = (
            by_column.repeat(responses) for by_column in (base.scale, base.factor, base.shift)
        )

    @property
    def base(self) -> StoredDesign:
        return self._base

    def blocks(self, by_row: Floats) -> list[Floats]:
        return [by_row[first : first + self.base.n] for first in range(0, self.n, self.stride)]

    def columns(self, storage: Any, factor: Floats, shift: Floats) -> StackedColumns:
        capacity, count, dtype = len(factor), self.responses, storage.values.dtype
        reads_rows = isinstance(storage, DenseStorage) and storage.by_row
        depth = capacity if reads_rows else 4 if self._together else 32
        return StackedColumns(
            storage,
            np.zeros(capacity, np.int64),
            factor,
            shift,
            np.zeros(capacity, np.int64),
            self.base.n,
            np.empty((count, depth), np.int64),
            np.empty((count, depth), np.int64),
            np.empty((count, depth), dtype),
            aligned_zeros(depth, LANES, dtype),
            np.empty(count, np.int64),
            np.empty(count),
            np.empty((count, LANES)),
        )

    def scores(self, residual: Floats) -> Floats:
        return np.array([self.base.scores(block) for block in self.blocks(residual)]).T.ravel()

    def predict(self, beta: Floats) -> Floats:
        eta = np.zeros(self.n)
        for k, block in enumerate(self.blocks(eta)):
            block += self.base.predict(beta[k :: self.responses])
        return eta

    def gram(self, columns: Ints) -> Floats:
        """One response's Gram matrix, for the columns of whole variables."""
        return self.base.gram(columns[:: self.responses] // self.responses)

    def rooms(self, capacity: int) -> int:
        return min(capacity // self.responses + 1 if self._together else capacity, self.base.p)

    def rooms_of(self, slots: Ints, columns: Ints, capacity: int) -> Ints:
        if self.rooms(capacity) == self.base.p:
            return columns // self.responses
        return slots // self.responses if self._together else slots

    def storage(self, capacity: int) -> Storage:
        return self.base.storage(capacity)

    def place(self, storage: Storage, rooms: Ints, columns: Ints) -> Ints:
        distinct, first, back = np.unique(rooms, return_index=True, return_inverse=True)
        return self.base.place(storage, distinct, columns[first] // self.responses)[back]

    def column_cost(self) -> float:
        return self.base.column_cost()

    def expect_most_columns(self) -> None:
        self.base.expect_most_columns()

    def gram_rounding(self) -> float:
        return self.base.gram_rounding()

    def affords_singles(self, capacity: int) -> bool:
        return self.base.affords_singles(capacity)
