"""Compiled access to lines that are signed sums of a few stored rows.

A product is as slow as its rows are many bytes, so indicator rows are read from their bits.
"""

from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints, Numbers
from pyrglm.compiled.jit import brief, with_methods
from pyrglm.compiled.lanes import (
    LANES,
    frozen,
    get,
    load,
    nonzero,
    padded,
    put,
    store,
    total,
    zero_entry,
    zero_lanes,
)
from pyrglm.compiled.vectors import aligned_zeros, assign, clear, fill, summed
from pyrglm.designs.lines import add_lines, dot_lines, four_lines


@with_methods
class Indicators(NamedTuple):
    """Row j is its bits less shares[j], if `is_indicator` says so. Methods take vectors."""

    bits: Numbers
    shares: Floats
    is_indicator: Bools
    by_byte: Numbers  # the eight numbers that each byte stands for
    column: Numbers  # scratch, in whole lanes

    def add_rows(self, rows: Ints, coef: Numbers, start: int, out: Numbers) -> None:
        """`coef` is followed by three zeros."""
        column, by_byte, constant = (
            self.column[: (len(out) + LANES - 1) & -LANES],
            self.by_byte,
            0.0,
        )
        for t in range(len(rows)):
            constant -= get(coef, t) * get(self.shares, get(rows, t))
        fill(column, constant)
        for t in range(0, len(rows), 4):
            a, b, c, d = four_lines(self.bits, rows, t, start // LANES)
            ca, cb, cc, cd = get(coef, t), get(coef, t + 1), get(coef, t + 2), get(coef, t + 3)
            for k in range(len(column) // LANES):
                two = load(column, LANES * k) + ca * get(by_byte, get(a, k))
                two += cb * get(by_byte, get(b, k))
                two += cc * get(by_byte, get(c, k))
                store(column, LANES * k, two + cd * get(by_byte, get(d, k)))
        for i in range(len(out)):
            put(out, i, get(out, i) + get(column, i))

    def dot_rows(self, rows: Ints, start: int, vector: Numbers, by_row: Numbers) -> None:
        column, by_byte = self.column[: (len(vector) + LANES - 1) & -LANES], self.by_byte
        clear(column[len(vector) :])
        assign(column[: len(vector)], vector)
        whole, last = summed(vector), len(rows) - 1
        for t in range(0, len(rows), 4):
            a, b, c, d = four_lines(self.bits, rows, t, start // LANES)
            sa = sb = sc = sd = zero_lanes(column)
            for k in range(len(column) // LANES):
                eight = load(column, LANES * k)
                sa += eight * get(by_byte, get(a, k))
                sb += eight * get(by_byte, get(b, k))
                sc += eight * get(by_byte, get(c, k))
                sd += eight * get(by_byte, get(d, k))
            put(by_row, get(rows, t), total(sa))
            put(by_row, get(rows, min(t + 1, last)), total(sb))
            put(by_row, get(rows, min(t + 2, last)), total(sc))
            put(by_row, get(rows, min(t + 3, last)), total(sd))
        for row in rows:
            put(by_row, row, get(by_row, row) - whole * get(self.shares, row))


class Sums(NamedTuple):
    """Line j is the sum of signs[k] times row rows[k], for k from bounds[j] up to bounds[j + 1]."""

    bounds: Ints
    rows: Ints
    signs: Numbers
    variances: Floats  # of the lines


@with_methods
class CombinedStorage(NamedTuple):
    """Eight lanes make enough of each number that they read all rows from `values`."""

    values: Numbers
    indicators: Indicators
    sums: Sums
    filled: Ints  # one entry: how many rows are in use
    picked: Ints  # scratch, as are the rest
    by_row: Numbers
    by_row_lanes: Numbers
    column: Numbers

    def add(self, lines: Ints, coef: Numbers, start: int, out: Numbers) -> None:
        sums, filled = self.sums, self.filled[0]
        scratch = self.by_row if out.ndim == 1 else self.by_row_lanes
        by_row, listed = scratch[:filled], scratch[filled:]
        clear(by_row)
        for t in range(len(lines)):
            line, coefficient = get(lines, t), get(coef, t)
            for k in range(get(sums.bounds, line), get(sums.bounds, line + 1)):
                row = get(sums.rows, k)
                put(by_row, row, get(by_row, row) + coefficient * get(sums.signs, k))
        count = self.pick(by_row, False, listed)
        add_lines(frozen(self.values), self.picked[:count], listed, start, out)
        if out.ndim == 1:
            count = self.pick(by_row, True, listed)
            clear(listed[count : count + 3])
            self.indicators.add_rows(self.picked[:count], listed, start, out)

    def dots(self, lines: Ints, start: int, vector: Numbers, out: Numbers) -> None:
        sums, filled, picked = self.sums, self.filled[0], self.picked
        scratch = self.by_row if out.ndim == 1 else self.by_row_lanes
        by_row, listed = scratch[:filled], scratch[filled:]
        clear(by_row)
        for t in range(len(lines)):
            for k in range(get(sums.bounds, get(lines, t)), get(sums.bounds, get(lines, t) + 1)):
                put(by_row, get(sums.rows, k), 1.0)
        if out.ndim == 1:
            count = self.pick(by_row, True, listed)
            self.indicators.dot_rows(picked[:count], start, vector, by_row)
        count = self.pick(by_row, False, listed)
        dot_lines(frozen(self.values), picked[:count], start, vector, listed)
        for t in range(count):
            put(by_row, get(picked, t), get(listed, t))
        for t in range(len(lines)):
            line, product = get(lines, t), zero_entry(out)
            for k in range(get(sums.bounds, line), get(sums.bounds, line + 1)):
                product += get(by_row, get(sums.rows, k)) * get(sums.signs, k)
            put(out, t, product)

    @brief
    def pick(self, by_row: Numbers, as_bits: bool, listed: Numbers) -> int:
        """List the rows that are read in this way, with their entries, less those that have 0."""
        count = 0
        for row in range(len(by_row)):
            put(self.picked, count, row)
            put(listed, count, get(by_row, row))
            is_wanted = by_row.ndim == 2 or self.indicators.is_indicator[row] == as_bits
            count += nonzero(get(by_row, row)) & is_wanted
        return count

    @brief
    def add_line(self, line: int, scale: float, start: int, lane: int, out: Numbers) -> None:
        column = self.column[: len(out)]
        self.copy_line(line, start, column)
        for i in range(len(out)):
            out[i, lane] += scale * get(column, i)

    def square(
        self, line: int, factor: float, shift: float, weights: Floats, total: float
    ) -> float:
        """As if the weights were the rows' own, which is near enough to precondition with."""
        return total * (get(self.sums.variances, line) * factor * factor + shift * shift)

    def copy_line(self, line: int, start: int, out: Numbers) -> None:
        sums = self.sums
        first, end = get(sums.bounds, line), get(sums.bounds, line + 1)
        clear(out)
        add_lines(frozen(self.values), sums.rows[first:end], sums.signs[first:end], start, out)


def combined_storage(
    values: Numbers, indicators: tuple[Numbers, Floats, Bools], sums: Sums, filled: Ints
) -> CombinedStorage:
    """In the precision of the values."""
    (room, n), dtype = values.shape, values.dtype.type
    by_byte, columns = (
        aligned_zeros(256, LANES, dtype),
        aligned_zeros(2, padded(max(n, 1024)), dtype),
    )
    by_byte[:] = np.arange(256)[:, None] >> np.arange(LANES) & 1
    scratch = np.empty(2 * room + 3, dtype), aligned_zeros(2 * room, LANES, dtype), columns[1]
    by_bits = Indicators(*indicators, by_byte, columns[0])
    return CombinedStorage(values, by_bits, sums, filled, np.empty(room, np.int64), *scratch)
