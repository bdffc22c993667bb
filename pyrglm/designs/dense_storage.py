"""The compiled loops over dense x, in C or Fortran order."""

from typing import NamedTuple

from pyrglm.arrays import Floats, Ints, Numbers, Singles
from pyrglm.compiled.jit import brief, kernel, with_methods
from pyrglm.compiled.lanes import frozen, get, put
from pyrglm.compiled.vectors import assign, clear
from pyrglm.designs.lines import add_lines, dot_lines

_TILE = 512


@with_methods
class DenseStorage(NamedTuple):
    """Columns as the rows of `values`; or, `by_row`, a C-ordered x as it is."""

    values: Floats
    by_row: bool
    counting: Ints  # 0, 1, 2, ...
    spread: Floats  # scratch of one entry per column of x and four more, if by_row
    spread_lanes: Floats

    def focus(self, lines: Ints) -> None:
        pass

    def add(self, lines: Ints, coef: Floats, start: int, out: Floats) -> None:
        if not self.by_row:
            add_lines(self.values, lines, coef, start, out)
            return
        whole = self.spread if out.ndim == 1 else self.spread_lanes
        spread, four = whole[:-4], whole[-4:]
        clear(spread)
        for t in range(len(lines)):
            put(spread, get(lines, t), get(coef, t))
        for i in range(0, len(out), 4):
            rows = self.counting[: min(4, len(out) - i)]
            dot_lines(self.values[start + i :], rows, 0, spread, four)
            for t in range(len(rows)):
                put(out, i + t, get(out, i + t) + get(four, t))

    def dots(self, lines: Ints, start: int, vector: Floats, out: Floats) -> None:
        if not self.by_row:
            dot_lines(self.values, lines, start, vector, out)
            return
        spread = (self.spread if out.ndim == 1 else self.spread_lanes)[:-4]
        clear(spread)
        add_lines(self.values[start:], self.counting[: len(vector)], vector, 0, spread)
        for t in range(len(lines)):
            put(out, t, get(spread, get(lines, t)))

    @brief
    def add_line(self, line: int, scale: float, start: int, lane: int, out: Floats) -> None:
        column = self.values[start:, line] if self.by_row else self.values[line, start:]
        for i in range(len(out)):
            out[i, lane] += scale * column[i]

    def square(
        self, line: int, factor: float, shift: float, weights: Floats, total: float
    ) -> float:
        total = 0.0
        if self.by_row:
            for i in range(len(weights)):
                total += get(weights, i) * (get(self.values[i], line) * factor + shift) ** 2
            return total
        column = self.values[line]
        for i in range(len(weights)):
            total += get(weights, i) * (get(column, i) * factor + shift) ** 2
        return total

    def copy_line(self, line: int, start: int, out: Floats) -> None:
        if self.by_row:
            for i in range(len(out)):
                put(out, i, get(self.values[start + i], line))
        else:
            assign(out, self.values[line][start:])


@with_methods
class SingleStorage(NamedTuple):
    """A copy of standardised columns in single or half precision, as the rows of `values`."""

    values: Numbers

    def focus(self, lines: Ints) -> None:
        pass

    def add(self, lines: Ints, coef: Singles, start: int, out: Singles) -> None:
        add_lines(frozen(self.values), lines, coef, start, out)

    def dots(self, lines: Ints, start: int, vector: Singles, out: Singles) -> None:
        dot_lines(frozen(self.values), lines, start, vector, out)

    @brief
    def add_line(self, line: int, scale: float, start: int, lane: int, out: Singles) -> None:
        if scale != 0:  # otherwise it is 1
            column = self.values[line][start:]
            for i in range(len(out)):
                out[i, lane] = get(column, i)


@kernel
def moments(
    values: Floats,
    by_row: bool,
    weights: Floats,
    pivot: int,
    start: int,
    sums: Floats,
    squares: Floats,
) -> None:
    """Put the weighted means and variances of the columns from `start` into vectors of zeros.

    Sums about the row `pivot` keep their digits, and are exactly 0 for a constant column.
    """
    if by_row:
        origin, last = values[pivot][start:], len(values) - 1
        for i in range(0, last + 1, 2):
            upper, lower = values[i][start:], values[min(i + 1, last)][start:]
            above, below = weights[i], weights[i + 1] if i < last else 0.0
            for j in range(len(sums)):
                one, other = get(upper, j) - get(origin, j), get(lower, j) - get(origin, j)
                put(sums, j, get(sums, j) + above * one + below * other)
                put(squares, j, get(squares, j) + above * one * one + below * other * other)
    else:
        for j in range(len(sums)):
            column, center, first, second = values[start + j], values[start + j, pivot], 0.0, 0.0
            for i in range(len(column)):
                gap = get(column, i) - center
                first += get(weights, i) * gap
                second += get(weights, i) * gap * gap
            sums[j], squares[j] = first, second
    for j in range(len(sums)):
        squares[j] -= sums[j] * sums[j]
        sums[j] += values[pivot, start + j] if by_row else values[start + j, pivot]


@kernel
def lane_products(
    values: Floats, by_row: bool, lines: Ints, residuals: Floats, first: int, out: Floats
) -> None:
    """x.T @ residuals from its row `first`, in tiles that stay in cache. out starts at 0."""
    if by_row:
        for start in range(0, len(out), _TILE):
            add_lines(values, lines, residuals, first + start, out[start : start + _TILE])
    else:
        dot_lines(values, lines[first : first + len(out)], 0, residuals, out)


@kernel
def gather(x: Floats, columns: Ints, slots: Ints, out: Floats) -> None:
    """out[slots] = x[:, columns].T for a C-ordered x."""
    for start in range(0, len(x), 8):
        rows = x[start : start + 8]
        for t in range(len(columns)):
            column, target = get(columns, t), out[get(slots, t)][start:]
            for i in range(len(rows)):
                put(target, i, get(rows[i], column))


@kernel
def standardize_gram(gram: Floats, weight: float, factor: Floats, shift: Floats) -> None:
    """Turn X.T X into Z.T W Z, where every row has this weight."""
    for j in range(len(gram)):
        row, scale, offset = gram[j], weight * factor[j], shift[j]
        for k in range(len(row)):
            put(row, k, get(row, k) * scale * get(factor, k) - offset * get(shift, k))
