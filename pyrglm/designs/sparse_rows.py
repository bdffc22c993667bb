"""Gram matrices of sparse columns, as sums over rows, which meet only non-zero products."""

from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, Numbers
from pyrglm.compiled.jit import kernel, with_methods
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import clear


@with_methods
class SparseRows(NamedTuple):
    """Chosen columns times their factors, by rows, with each row's entries in order."""

    values: Floats
    slots: Numbers
    bounds: Ints
    means: Floats  # scratch, one per column

    def sum_outer(self, weights: Floats, shift: Floats, gram: Floats) -> None:
        """Fill the leading part of gram with Z.T W Z."""
        values, slots, bounds, means = self.values, self.slots, self.bounds, self.means
        size, total = len(means), 0.0
        clear(means)
        for j in range(size):
            clear(gram[j][j:size])
        for i in range(len(bounds) - 2):
            total += get(weights, i)
            for k in range(get(bounds, i), get(bounds, i + 1)):
                j, weighted = get(slots, k), get(weights, i) * get(values, k)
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
    values: Floats, rows: Numbers, bounds: Ints, lines: Ints, factor: Floats, out: SparseRows
) -> None:
    for line in lines:
        for k in range(get(bounds, line), get(bounds, line + 1)):
            out.bounds[get(rows, k) + 2] += 1
    for i in range(2, len(out.bounds)):
        out.bounds[i] += out.bounds[i - 1]
    for slot in range(len(lines)):
        for k in range(get(bounds, lines[slot]), get(bounds, lines[slot] + 1)):
            position = get(out.bounds, get(rows, k) + 1)
            put(out.bounds, get(rows, k) + 1, position + 1)
            put(out.values, position, get(values, k) * get(factor, slot))
            put(out.slots, position, slot)


def by_rows(
    storage: tuple[Numbers, Numbers, Ints], n: int, lines: Ints, factor: Floats
) -> SparseRows:
    """These lines of compressed columns, each times its factor."""
    stored = int((storage[2][lines + 1] - storage[2][lines]).sum())
    entries = np.empty(stored), np.empty(stored, np.int32)
    rows = SparseRows(*entries, np.zeros(n + 2, np.int64), np.empty(len(lines)))
    _transpose(*storage, lines, factor, rows)
    return rows


@kernel
def fill_gram(rows: SparseRows, weights: Floats, shift: Floats, gram: Floats) -> None:
    rows.sum_outer(weights, shift, gram)
