"""The standardised columns of a working set, in compiled form."""

from typing import NamedTuple

from pyrglm.arrays import Floats, Ints, Singles
from pyrglm.compiled.jit import kernel, with_methods
from pyrglm.compiled.lanes import get, nonzero, put, zero_entry
from pyrglm.designs.design import Storage


@with_methods
class Columns(NamedTuple):
    """Slot j holds factor[j] * storage line lines[j] + shift[j]. The intercept has factor 0.

    The methods work on the rows from `start`, and on vectors or arrays of eight lanes.
    """

    storage: Storage
    lines: Ints
    factor: Floats
    shift: Floats
    picked: Ints  # scratch
    raw: Floats  # scratch
    raw_lanes: Floats  # scratch

    def predict(self, beta: Floats, start: int, out: Floats) -> None:
        """out = Z @ beta, reading only the columns that it needs."""
        if out.ndim == 1:
            raw = self.raw
        else:
            raw = self.raw_lanes
        count, constant = 0, zero_entry(out)
        for j in range(len(beta)):
            coefficient = get(beta, j)
            constant += coefficient * get(self.shift, j)
            put(self.picked, count, get(self.lines, j))
            put(raw, count, coefficient * get(self.factor, j))
            count += nonzero(get(raw, count))
        self.storage.combine(self.picked[:count], raw, start, out)
        for i in range(len(out)):
            put(out, i, get(out, i) + constant)

    def correlate(self, slots: Ints, start: int, vector: Floats, out: Floats) -> None:
        """out += Z[:, slots].T @ vector."""
        if out.ndim == 1:
            raw = self.raw
        else:
            raw = self.raw_lanes
        for t in range(len(slots)):
            put(self.picked, t, get(self.lines, get(slots, t)))
        self.storage.dots(self.picked[: len(slots)], start, vector, raw)
        total = zero_entry(out)
        for i in range(len(vector)):
            total += get(vector, i)
        for t in range(len(slots)):
            j = get(slots, t)
            put(
                out, t, get(out, t) + get(raw, t) * get(self.factor, j) + total * get(self.shift, j)
            )

    def column(self, slot: int, start: int, out: Floats) -> None:
        """out = Z[:, slot]."""
        factor, shift = get(self.factor, slot), get(self.shift, slot)
        self.storage.copy_line(get(self.lines, slot), start, out)
        for i in range(len(out)):
            put(out, i, get(out, i) * factor + shift)


@kernel
def copy_singles(columns: Columns, slots: Ints, column: Floats, out: Singles) -> None:
    """out[slots] = Z[:, slots].T, in single precision. `column` is scratch."""
    for slot in slots:
        columns.column(slot, 0, column)
        target = out[slot]
        for i in range(len(column)):
            put(target, i, min(max(get(column, i), -1e15), 1e15))
