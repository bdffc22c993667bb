"""Sparse columns by rows: for Gram matrices, and for products that stay in the cache."""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, Numbers
from pyrglm.compiled.jit import brief, kernel, with_methods
from pyrglm.compiled.lanes import get, put, zero_entry
from pyrglm.compiled.vectors import clear

BLOCK = 512  # rows
_LENGTHS = 64


@with_methods
class SparseRows(NamedTuple):
    """Chosen columns times their factors, by rows, with each row's entries in order.

    Within a block the rows lie by length, which lets the processor foresee where each loop ends.
    """

    values: Floats
    slots: Numbers
    bounds: Ints
    order: Numbers  # which row lies in each place
    means: Floats  # scratch, one per column

    @brief
    def fill_products(self, coef: Floats, constant: Any, start: int, out: Floats) -> None:
        """out = constant + rows @ coef, for whole blocks from `start`."""
        for i in range(start, start + len(out)):
            value, odd = constant, zero_entry(out)
            k, end = get(self.bounds, i), get(self.bounds, i + 1)
            while k + 1 < end:
                value += get(coef, get(self.slots, k)) * get(self.values, k)
                odd += get(coef, get(self.slots, k + 1)) * get(self.values, k + 1)
                k += 2
            if k < end:
                odd += get(coef, get(self.slots, k)) * get(self.values, k)
            value += odd
            put(out, get(self.order, i) - start, value)

    @brief
    def add_transposed(self, vector: Floats, start: int, out: Floats) -> Any:
        """out += rows.T @ vector, for whole blocks from `start`. Returns the vector's sum."""
        total = zero_entry(vector)
        for i in range(start, start + len(vector)):
            entry = get(vector, get(self.order, i) - start)
            total += entry
            for k in range(get(self.bounds, i), get(self.bounds, i + 1)):
                j = get(self.slots, k)
                put(out, j, get(out, j) + entry * get(self.values, k))
        return total

    def sum_outer(self, weights: Floats, shift: Floats, gram: Floats) -> None:
        """Fill the leading part of gram with Z.T W Z."""
        values, slots, bounds, means = self.values, self.slots, self.bounds, self.means
        size, total = len(means), 0.0
        clear(means)
        for j in range(size):
            clear(gram[j][j:size])
        for i in range(len(self.order)):
            weight = get(weights, get(self.order, i))
            total += weight
            for k in range(get(bounds, i), get(bounds, i + 1)):
                j, weighted = get(slots, k), weight * get(values, k)
                put(means, j, get(means, j) + weighted)
                row = gram[j]
                for other in range(k, get(bounds, i + 1)):
                    j = get(slots, other)
                    put(row, j, get(row, j) + weighted * get(values, other))
        for j in range(size):
            row, own_shift, own_mean = gram[j], shift[j], means[j] + total * shift[j]
            for k in range(j, size):
                entry = get(row, k) + own_shift * get(means, k) + own_mean * get(shift, k)
                row[k] = gram[k, j] = entry


@with_methods
class NoRows(NamedTuple):
    """In the place of `SparseRows`, for columns that are dense."""

    unused: bool = False

    def sum_outer(self, weights: Floats, shift: Floats, gram: Floats) -> None:
        """Never called."""


@kernel
def _transpose(
    values: Floats,
    rows: Numbers,
    bounds: Ints,
    lines: Ints,
    factor: Floats,
    cursors: Ints,
    out: SparseRows,
) -> None:
    """`cursors` is zeroed scratch, for each row and then for each length that is told apart."""
    n = len(out.order)
    for line in lines:
        for k in range(get(bounds, line), get(bounds, line + 1)):
            put(cursors, get(rows, k), get(cursors, get(rows, k)) + 1)
    places, filled = cursors[n:], 0
    for start in range(0, n, BLOCK):
        end, place = min(start + BLOCK, n), start
        clear(places)
        for i in range(start, end):
            length = min(get(cursors, i), len(places) - 1)
            put(places, length, get(places, length) + 1)
        for length in range(len(places)):
            place += get(places, length)
            put(places, length, place - get(places, length))
        for i in range(start, end):
            length = min(get(cursors, i), len(places) - 1)
            put(out.order, get(places, length), i)
            put(places, length, get(places, length) + 1)
        for place in range(start, end):
            i = get(out.order, place)
            filled += get(cursors, i)
            put(cursors, i, filled - get(cursors, i))
            put(out.bounds, place + 1, filled)
    for slot in range(len(lines)):
        line, scale = get(lines, slot), get(factor, slot)
        for k in range(get(bounds, line), get(bounds, line + 1)):
            position = get(cursors, get(rows, k))
            put(cursors, get(rows, k), position + 1)
            put(out.values, position, get(values, k) * scale)
            put(out.slots, position, slot)


def by_rows(
    storage: tuple[Numbers, Numbers, Ints], n: int, lines: Ints, factor: Floats
) -> SparseRows:
    """These lines of compressed columns, each times its factor."""
    stored = int((storage[2][lines + 1] - storage[2][lines]).sum())
    entries = np.empty(stored), np.empty(stored, np.int32), np.zeros(n + 1, np.int64)
    rows = SparseRows(*entries, np.empty(n, np.int32), np.empty(len(lines)))
    _transpose(*storage, lines, factor, np.zeros(n + _LENGTHS, np.int64), rows)
    return rows


@kernel
def fill_gram(rows: SparseRows, weights: Floats, shift: Floats, gram: Floats) -> None:
    rows.sum_outer(weights, shift, gram)
