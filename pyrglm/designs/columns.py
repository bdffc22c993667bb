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
        raw = self.raw if out.ndim == 1 else self.raw_lanes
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
        raw = self.raw if out.ndim == 1 else self.raw_lanes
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

    def weighted(self, slots: Ints, start: int, weights: Floats, out: Floats) -> None:
        """out = weights[:, None] * Z[:, slots], for up to eight slots."""
        put(self.raw_lanes, 0, 0.0)
        for lane in range(len(slots)):
            self.raw_lanes[0, lane] = get(self.shift, get(slots, lane))
        shifts = get(self.raw_lanes, 0)
        for i in range(len(out)):
            put(out, i, shifts * get(weights, i))
        for lane in range(len(slots)):
            line, factor = get(self.lines, get(slots, lane)), get(self.factor, get(slots, lane))
            self.storage.add_weighted(line, factor, start, weights, lane, out)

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
