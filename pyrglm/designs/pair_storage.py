"""Compiled access to lines that are signed sums of a few stored rows.

A product is as slow as its rows are many bytes, so indicator rows are read from their bits.
"""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints, Numbers
from pyrglm.compiled.jit import brief, inlined, with_methods
from pyrglm.compiled.lanes import LANES, frozen, get, put
from pyrglm.compiled.strips import (
    add_where,
    read_strip,
    repeat_entry,
    strip_rows,
    sum_strip,
    write_strip,
    zero_strip,
)
from pyrglm.compiled.vectors import aligned_zeros, clear, summed
from pyrglm.designs.columns import precision_of
from pyrglm.designs.lines import add_lines, dot_lines, four_lines

_DENSE, _ROWS, _TERMS = range(3)


@inlined
def _add_strip(four: Any, by: Any, i: int, count: int, out: Numbers) -> None:
    strip = add_where(read_strip(out, i, count), by[0], four[0], i)
    strip = add_where(add_where(strip, by[1], four[1], i), by[2], four[2], i)
    write_strip(out, i, count, add_where(strip, by[3], four[3], i))


@inlined
def _dot_strip(four: Any, vector: Numbers, i: int, count: int, sums: Any) -> Any:
    strip = read_strip(vector, i, count)
    return (
        add_where(sums[0], strip, four[0], i),
        add_where(sums[1], strip, four[1], i),
        add_where(sums[2], strip, four[2], i),
        add_where(sums[3], strip, four[3], i),
    )


@with_methods
class Indicators(NamedTuple):
    """Row j is its bits less shares[j], if `is_indicator` says so. Methods take vectors."""

    bits: Numbers
    shares: Floats
    is_indicator: Bools

    def add_rows(self, rows: Ints, coef: Numbers, start: int, out: Numbers) -> None:
        """`coef` is followed by three zeros."""
        length, step, constant = len(out), strip_rows(out), 0.0
        whole = length & -step
        for t in range(len(rows)):
            constant -= get(coef, t) * get(self.shares, get(rows, t))
        for i in range(length if len(rows) else 0):
            put(out, i, get(out, i) + constant)
        for t in range(0, len(rows), 4):
            four = four_lines(self.bits, rows, t, start // 8)
            by = (
                repeat_entry(get(coef, t), out),
                repeat_entry(get(coef, t + 1), out),
                repeat_entry(get(coef, t + 2), out),
                repeat_entry(get(coef, t + 3), out),
            )
            for i in range(0, whole, step):
                _add_strip(four, by, i, step, out)
            if whole < length:
                _add_strip(four, by, whole, length - whole, out)

    def dot_rows(self, rows: Ints, start: int, vector: Numbers, out: Numbers) -> None:
        """`out` has three spare entries."""
        length, step, zero = len(vector), strip_rows(vector), zero_strip(vector)
        whole, total = length & -step, summed(vector)
        for t in range(0, len(rows), 4):
            four, sums = four_lines(self.bits, rows, t, start // 8), (zero, zero, zero, zero)
            for i in range(0, whole, step):
                sums = _dot_strip(four, vector, i, step, sums)
            if whole < length:
                sums = _dot_strip(four, vector, whole, length - whole, sums)
            put(out, t, sum_strip(sums[0], vector))
            put(out, t + 1, sum_strip(sums[1], vector))
            put(out, t + 2, sum_strip(sums[2], vector))
            put(out, t + 3, sum_strip(sums[3], vector))
        for t in range(len(rows)):
            put(out, t, get(out, t) - total * get(self.shares, get(rows, t)))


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
    sizes: Ints  # in focus: the rows that are not indicators, all rows, and the terms of the sums
    picked: Ints  # those rows
    places: Ints  # of each row in `picked`
    terms: Numbers  # for each term, its place among the lines, and in `picked`
    signs: Numbers
    by_row: Numbers  # scratch, as are the rest
    by_row_lanes: Numbers
    column: Numbers

    @brief
    def focus(self, lines: Ints) -> None:
        sums, places, count, listed = self.sums, self.places[: self.filled[0]], 0, 0
        owners, rows = self.terms[0], self.terms[1]
        clear(places)
        for t in range(len(lines)):
            for k in range(get(sums.bounds, get(lines, t)), get(sums.bounds, get(lines, t) + 1)):
                put(owners, count, t)
                put(rows, count, get(sums.rows, k))
                put(self.signs, count, get(sums.signs, k))
                put(places, get(sums.rows, k), -1)
                count += 1
        for kind in (_DENSE, _ROWS):  # the rows read as numbers, and then those read as bits
            for row in range(len(places)):
                is_next = (get(places, row) < 0) & (get(self.indicators.is_indicator, row) == kind)
                put(self.picked, listed, row)
                put(places, row, listed if is_next else get(places, row))
                listed += is_next
            self.sizes[kind] = listed
        for k in range(count):
            put(rows, k, get(places, get(rows, k)))
        self.sizes[_TERMS] = count

    @brief
    def add(self, lines: Ints, coef: Numbers, start: int, out: Numbers) -> None:
        by_row, count = self.by_row if out.ndim == 1 else self.by_row_lanes, self.sizes[_ROWS]
        owners, rows = self.terms[0], self.terms[1]
        dense = self.sizes[_DENSE] if out.ndim == 1 else count
        clear(by_row[: count + 3])
        for k in range(self.sizes[_TERMS]):
            row = get(rows, k)
            put(by_row, row, get(by_row, row) + get(coef, get(owners, k)) * get(self.signs, k))
        add_lines(frozen(self.values), self.picked[:dense], by_row, start, out)
        if out.ndim == 1:
            self.indicators.add_rows(self.picked[dense:count], by_row[dense:], start, out)

    @brief
    def dots(self, lines: Ints, start: int, vector: Numbers, out: Numbers) -> None:
        by_row, count = self.by_row if out.ndim == 1 else self.by_row_lanes, self.sizes[_ROWS]
        owners, rows = self.terms[0], self.terms[1]
        dense = self.sizes[_DENSE] if out.ndim == 1 else count
        dot_lines(frozen(self.values), self.picked[:dense], start, vector, by_row)
        if out.ndim == 1:
            self.indicators.dot_rows(self.picked[dense:count], start, vector, by_row[dense:])
        clear(out[: len(lines)])
        for k in range(self.sizes[_TERMS]):
            t = get(owners, k)
            put(out, t, get(out, t) + get(by_row, get(rows, k)) * get(self.signs, k))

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
    values: Numbers, indicators: Indicators, sums: Sums, filled: Ints, most_terms: int
) -> CombinedStorage:
    """For lists of lines whose sums have at most so many terms."""
    (room, n), dtype = values.shape, precision_of(values)
    rows, terms = np.zeros((2, room + 1), np.int64), np.empty((2, most_terms), np.uint32)
    focus = np.zeros(3, np.int64), rows[0], rows[1], terms, np.empty(most_terms, dtype)
    scratch = np.empty(room + 3, dtype), aligned_zeros(room + 3, LANES, dtype), np.empty(n, dtype)
    return CombinedStorage(values, indicators, sums, filled, *focus, *scratch)
