"""Stored Hessians, by slots."""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, Numbers
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import frozen, get, padded, put
from pyrglm.compiled.vectors import add_scaled, aligned_zeros, clear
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

    def entry(self, j: int, k: int) -> float:
        return self.values[j, k]


@with_methods
class Kronecker(NamedTuple):
    """One matrix for each of K responses, where slot j K + k belongs to response k."""

    values: Numbers
    responses: int
    columns: StackedColumns  # the matrix's lines
    blocks: Numbers  # scratch

    def add_times(self, vector: Floats, out: Floats) -> None:
        count, blocks = self.responses, self.blocks
        self.columns.predict(vector, 0, blocks)
        for k in range(count):
            block = blocks[self.columns.rows_of(k)]
            for j in range(len(out) // count):
                put(out, j * count + k, get(out, j * count + k) + get(block, j))

    def entry(self, j: int, k: int) -> float:
        count = self.responses
        return self.values[j // count, k // count] if j % count == k % count else 0.0


def stored_matrix(values: Numbers, responses: int = 1) -> Square | Kronecker:
    """In the precision of the values. For several responses they must be complete."""
    size, dtype = len(values), values.dtype
    if responses == 1:
        return Square(values, np.empty(size, np.int64), *np.empty((2, size), dtype))
    if dtype == np.float32:
        storage: Any = SingleStorage(aligned_zeros(size, padded(size), np.float32))
        storage.values[:, :size] = values
    else:
        storage = dense_lines(values)
    slots = np.arange(size * responses)
    columns = stacked_columns(
        storage, np.ones(len(slots)), np.zeros(len(slots)), size, responses, size
    )
    seat_stacked(columns, slots, slots % responses, slots // responses, slots // responses)
    return Kronecker(values, responses, columns, np.empty(responses * padded(size), dtype))
