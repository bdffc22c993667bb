"""Stored Hessians, by slots."""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, Numbers
from pyrglm.compiled.jit import brief, with_methods
from pyrglm.compiled.lanes import frozen, get, padded, put
from pyrglm.compiled.vectors import add_scaled, aligned_lines, assign, clear, take
from pyrglm.designs.dense import dense_lines
from pyrglm.designs.dense_storage import SingleStorage
from pyrglm.designs.lines import add_lines
from pyrglm.designs.stacked_columns import StackedColumns, seat_stacked, stacked_columns


@with_methods
class Square(NamedTuple):
    """A symmetric matrix."""

    values: Numbers
    picked: Ints  # scratch
    coef: Numbers
    sums: Numbers

    def add_times(self, vector: Floats, out: Floats) -> None:
        """out += matrix @ vector, over the leading slots."""
        count, sums = 0, self.sums[: len(out)]
        for j in range(len(vector)):
            put(self.picked, count, j)
            put(self.coef, count, get(vector, j))
            count += get(vector, j) != 0
        clear(sums)
        add_lines(frozen(self.values), self.picked[:count], self.coef, 0, sums)
        add_scaled(out, 1.0, sums)

    def focus(self, slots: Ints) -> None:
        """Prepare for `multiply`. The slots are in order."""
        assign(self.picked[: len(slots)], slots)

    def multiply(self, vector: Floats, out: Floats) -> None:
        """out = matrix @ vector, among the slots in focus."""
        slots = self.picked[: len(vector)]
        sums = self.sums[: slots[-1] + 1]
        assign(self.coef[: len(vector)], vector)
        clear(sums)
        add_lines(frozen(self.values), slots, self.coef, 0, sums)
        take(out, sums, slots)

    def entry(self, j: int, k: int) -> float:
        return self.values[j, k]


@with_methods
class Kronecker(NamedTuple):
    """One matrix for each of K responses, where slot j K + k belongs to response k."""

    values: Numbers
    responses: int
    columns: StackedColumns  # the matrix's lines
    places: Ints  # in `blocks`, of the slots in focus
    blocks: Numbers  # scratch

    def add_times(self, vector: Floats, out: Floats) -> None:
        count, blocks = self.responses, self.blocks
        self.columns.predict(vector, 0, blocks)
        for k in range(count):
            block = blocks[self.columns.rows_of(k)]
            for j in range(len(out) // count):
                put(out, j * count + k, get(out, j * count + k) + get(block, j))

    @brief
    def focus(self, slots: Ints) -> None:
        columns = self.columns
        columns.focus(slots)
        for t in range(len(slots)):
            first = columns.rows_of(get(columns.response, get(slots, t))).start
            put(self.places, t, first + get(columns.lines, get(slots, t)))

    def multiply(self, vector: Floats, out: Floats) -> None:
        self.columns.sum_focused(vector, 0, self.blocks)
        take(out, self.blocks, self.places[: len(out)])

    def entry(self, j: int, k: int) -> float:
        count = self.responses
        return self.values[j // count, k // count] if j % count == k % count else 0.0


def stored_matrix(values: Numbers, responses: int = 1) -> Square | Kronecker:
    """In the precision of the values. For several responses they must be complete."""
    size, dtype = len(values), values.dtype
    if responses == 1:
        return Square(values, np.empty(size, np.int64), *np.empty((2, size), dtype))
    if dtype == np.float32:
        storage: Any = SingleStorage(aligned_lines(size, size, np.float32))
        storage.values[:, :size] = values
    else:
        storage = dense_lines(values)
    slots = np.arange(size * responses)
    columns = stacked_columns(
        storage, np.ones(len(slots)), np.zeros(len(slots)), size, responses, size
    )
    seat_stacked(columns, slots, slots % responses, slots // responses, slots // responses)
    blocks = np.empty(responses * padded(size), dtype)
    return Kronecker(values, responses, columns, np.empty_like(slots), blocks)
