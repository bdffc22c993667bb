"""The standardised columns of a working set, in compiled form."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from pyrglm.arrays import Floats, Ints, Numbers, Singles
from pyrglm.compiled.jit import kernel, with_methods
from pyrglm.compiled.lanes import LANES, get, nonzero, put, zero_entry
from pyrglm.compiled.vectors import aligned_zeros, fill, narrow, summed


class Storage(Protocol):
    """Compiled access to raw columns, which it calls lines, over the rows from `start`.

    Coefficients and vectors may have eight lanes.
    """

    def focus(self, lines: Ints) -> None:
        """Hear that the products from now on are with these lines."""

    def add(self, lines: Ints, coef: Floats, start: int, out: Floats) -> None:
        """out += x[:, lines] @ coef."""

    def dots(self, lines: Ints, start: int, vector: Floats, out: Floats) -> None:
        """out = x[:, lines].T @ vector."""

    def add_line(self, line: int, scale: float, start: int, lane: int, out: Floats) -> None:
        """out[:, lane] += scale * x[:, line]."""

    def square(
        self, line: int, factor: float, shift: float, weights: Floats, total: float
    ) -> float:
        """weights @ (factor * x[:, line] + shift) ** 2, given the total of the weights."""

    def copy_line(self, line: int, start: int, out: Floats) -> None:
        """out = x[:, line]."""


@with_methods
class Columns(NamedTuple):
    """Slot j holds factor[j] * storage line lines[j] + shift[j]. The intercept has factor 0.

    The methods work on the rows from `start`, and on vectors or arrays of eight lanes.
    """

    storage: Storage
    lines: Ints
    factor: Floats
    shift: Floats
    picked: Ints  # the lines in focus
    scaling: Floats  # their factors and shifts
    raw: Numbers  # scratch, in the precision of the products
    raw_lanes: Numbers

    def predict(self, beta: Floats, start: int, out: Numbers) -> None:
        """out = Z @ beta, reading only the columns that it needs."""
        raw = self.raw if out.ndim == 1 else self.raw_lanes
        count, constant = 0, zero_entry(beta)
        for j in range(len(beta)):
            coefficient = get(beta, j)
            constant += coefficient * get(self.shift, j)
            coefficient *= get(self.factor, j)
            put(self.picked, count, get(self.lines, j))
            put(raw, count, coefficient)
            count += nonzero(coefficient)
        fill(out, constant)
        self.storage.focus(self.picked[:count])
        self.storage.add(self.picked[:count], raw, start, out)

    def correlate(self, slots: Ints, start: int, vector: Numbers, out: Floats) -> None:
        """out += Z[:, slots].T @ vector."""
        self.focus(slots)
        self.dot_focused(start, vector, out[: len(slots)])

    def focus(self, slots: Ints) -> None:
        """Prepare for products with F = Z[:, slots], until the next `predict` or `correlate`."""
        factors, shifts = self.scaling[0], self.scaling[1]
        for t in range(len(slots)):
            j = get(slots, t)
            put(self.picked, t, get(self.lines, j))
            put(factors, t, get(self.factor, j))
            put(shifts, t, get(self.shift, j))
        self.storage.focus(self.picked[: len(slots)])

    def sum_focused(self, coef: Floats, start: int, out: Numbers) -> None:
        """out = F @ coef."""
        factors, shifts, constant = self.scaling[0], self.scaling[1], 0.0
        for t in range(len(coef)):
            constant += get(coef, t) * get(shifts, t)
            put(self.raw, t, get(coef, t) * get(factors, t))
        fill(out, constant)
        self.storage.add(self.picked[: len(coef)], self.raw, start, out)

    def dot_focused(self, start: int, vector: Numbers, out: Floats) -> None:
        """out += F.T @ vector."""
        raw = self.raw if out.ndim == 1 else self.raw_lanes
        self.storage.dots(self.picked[: len(out)], start, vector, raw)
        factors, shifts, total = self.scaling[0], self.scaling[1], summed(vector)
        for t in range(len(out)):
            put(out, t, get(out, t) + get(raw, t) * get(factors, t) + total * get(shifts, t))

    def lay_out(self, slots: Ints, start: int, out: Numbers) -> None:
        """out = Z[:, slots], for up to eight slots."""
        put(self.raw_lanes, 0, 0.0)
        for lane in range(len(slots)):
            self.raw_lanes[0, lane] = get(self.shift, get(slots, lane))
        fill(out, get(self.raw_lanes, 0))
        for lane in range(len(slots)):
            j = get(slots, lane)
            self.storage.add_line(get(self.lines, j), get(self.factor, j), start, lane, out)

    def squares(self, weights: Floats, out: Floats) -> None:
        """out is the diagonal of Z.T @ diag(weights) @ Z."""
        total = summed(weights)
        for j in range(len(out)):
            line, factor, shift = get(self.lines, j), get(self.factor, j), get(self.shift, j)
            put(out, j, self.storage.square(line, factor, shift, weights, total))

    def column(self, slot: int, start: int, out: Floats) -> None:
        """out = Z[:, slot]."""
        factor, shift = get(self.factor, slot), get(self.shift, slot)
        self.storage.copy_line(get(self.lines, slot), start, out)
        for i in range(len(out)):
            put(out, i, get(out, i) * factor + shift)


def precision_of(values: Numbers) -> type[np.floating]:
    """Of the vectors that stored values are multiplied with."""
    return np.float64 if values.itemsize == 8 else np.float32


def empty_columns(storage: Any, factor: Floats, shift: Floats) -> Columns:
    capacity, dtype = len(factor), precision_of(storage.values)
    lines, scaling = np.zeros((2, capacity), np.int64), np.empty((2, capacity))
    scratch = np.empty(capacity, dtype), aligned_zeros(capacity, LANES, dtype)
    return Columns(storage, lines[0], factor, shift, lines[1], scaling, *scratch)


@kernel
def narrow_rows(rows: Floats, out: Numbers) -> None:
    """Copy into single or half precision."""
    for t in range(len(rows)):
        narrow(out[t], rows[t])


@kernel
def copy_narrow(
    storage: Storage,
    lines: Ints,
    scaling: Floats,
    rooms: Ints,
    column: Floats,
    singles: Singles,
    halves: Numbers,
) -> None:
    """Standardise lines into rooms of both copies. `scaling` has their factors and their shifts."""
    for t in range(len(lines)):
        storage.copy_line(lines[t], 0, column)
        factor, shift = scaling[0, t], scaling[1, t]
        for i in range(len(column)):
            put(column, i, get(column, i) * factor + shift)
        narrow(singles[rooms[t]], column)
        if len(halves):
            narrow(halves[rooms[t]], column)
