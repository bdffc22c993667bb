"""Products of the same lines with every response at once, for each kind of storage.

Line t's coefficient or product for response k is at homes[t] + k in `stage`. Both lists are padded
to a multiple of four, with a home that is not read and holds 0. A vector has a block of rows for
each response.
"""

from typing import Any, NamedTuple

from pyrglm.arrays import Floats, Ints, Singles
from pyrglm.compiled.jit import brief, inlined, with_methods
from pyrglm.compiled.lanes import LANES, frozen, get, load, put, store
from pyrglm.compiled.strips import (
    read_beside,
    read_strip,
    strip_rows,
    totals,
    write_strip,
    zero_strip,
)
from pyrglm.compiled.vectors import clear
from pyrglm.designs.lines import four_lines

_TILE = 512  # rows, which keeps four lines and every response in cache


@with_methods
class InTiles(NamedTuple):
    """Dense lines in double precision, one response after another."""

    responses: int
    n: int
    four: Floats  # scratch

    @brief
    def add_all(self, storage: Any, lines: Ints, homes: Ints, stage: Floats, out: Floats) -> None:
        stride = len(out) // self.responses
        for start in range(0, self.n, _TILE):
            for t in range(0, len(lines), 4):
                for k in range(self.responses):
                    for place in range(4):
                        put(self.four, place, get(stage, get(homes, t + place) + k))
                    part = out[k * stride + start : k * stride + min(start + _TILE, self.n)]
                    storage.add(lines[t : t + 4], self.four, start, part)

    @brief
    def dot_all(self, storage: Any, lines: Ints, homes: Ints, rows: Floats, stage: Floats) -> None:
        stride = len(rows) // self.responses
        for start in range(0, self.n, _TILE):
            for t in range(0, len(lines), 4):
                for k in range(self.responses):
                    part = rows[k * stride + start : k * stride + min(start + _TILE, self.n)]
                    storage.dots(lines[t : t + 4], start, part, self.four)
                    for place in range(4):
                        at = get(homes, t + place) + k
                        put(stage, at, get(stage, at) + get(self.four, place))


@inlined
def _read_four(four: Any, i: int, count: int, like: Singles) -> Any:
    return (
        read_beside(four[0], i, count, like),
        read_beside(four[1], i, count, like),
        read_beside(four[2], i, count, like),
        read_beside(four[3], i, count, like),
    )


@inlined
def _four_coefficients(stage: Singles, homes: Ints, k: int) -> Any:
    return (
        get(stage, get(homes, 0) + k),
        get(stage, get(homes, 1) + k),
        get(stage, get(homes, 2) + k),
        get(stage, get(homes, 3) + k),
    )


@inlined
def _add_to_both(four: Any, u: Any, v: Any, i: int, count: int, one: Singles, two: Singles) -> None:
    a, b, c, d = _read_four(four, i, count, one)
    first = read_strip(one, i, count) + u[0] * a + u[1] * b + u[2] * c + u[3] * d
    second = read_strip(two, i, count) + v[0] * a + v[1] * b + v[2] * c + v[3] * d
    write_strip(one, i, count, first)
    write_strip(two, i, count, second)


@inlined
def _dot_with_both(four: Any, i: int, count: int, one: Singles, two: Singles, sums: Any) -> Any:
    a, b, c, d = _read_four(four, i, count, one)
    u, v = read_strip(one, i, count), read_strip(two, i, count)
    left = sums[0] + u * a, sums[1] + v * a, sums[2] + u * b, sums[3] + v * b
    return left + (sums[4] + u * c, sums[5] + v * c, sums[6] + u * d, sums[7] + v * d)  # noqa: RUF005


@with_methods
class InPairs(NamedTuple):
    """Narrow lines, four by two responses, which keeps the multipliers busy."""

    responses: int
    eight: Singles  # scratch

    @brief
    def add_all(self, storage: Any, lines: Ints, homes: Ints, stage: Singles, out: Singles) -> None:
        stride, last, step = len(out) // self.responses, self.responses - 1, strip_rows(out)
        for start in range(0, stride, _TILE):
            length = min(_TILE, stride - start)
            whole = length & -step
            for t in range(0, len(lines), 4):
                four = four_lines(frozen(storage.values), lines, t, start)
                for u in range(0, last + 1, 2):
                    v = min(u + 1, last)  # an odd response is written twice over
                    by_u = _four_coefficients(stage, homes[t:], u)
                    by_v = _four_coefficients(stage, homes[t:], v)
                    one, two = out[u * stride + start :], out[v * stride + start :]
                    for i in range(0, whole, step):
                        _add_to_both(four, by_u, by_v, i, step, one, two)
                    if whole < length:
                        _add_to_both(four, by_u, by_v, whole, length - whole, one, two)

    @brief
    def dot_all(
        self, storage: Any, lines: Ints, homes: Ints, rows: Singles, stage: Singles
    ) -> None:
        stride, last, step = len(rows) // self.responses, self.responses - 1, strip_rows(rows)
        eight, zero = self.eight, zero_strip(rows)
        for start in range(0, stride, _TILE):
            length = min(_TILE, stride - start)
            whole = length & -step
            for t in range(0, len(lines), 4):
                four = four_lines(frozen(storage.values), lines, t, start)
                for u in range(0, last + 1, 2):
                    v, sums = min(u + 1, last), (zero, zero, zero, zero, zero, zero, zero, zero)
                    one, two = rows[u * stride + start :], rows[v * stride + start :]
                    for i in range(0, whole, step):
                        sums = _dot_with_both(four, i, step, one, two, sums)
                    if whole < length:
                        sums = _dot_with_both(four, whole, length - whole, one, two, sums)
                    store(eight, 0, totals(sums))
                    for place in range(4):
                        at = get(homes, t + place)
                        first_sum = get(stage, at + u) + get(eight, 2 * place)
                        put(stage, at + v, get(stage, at + v) + get(eight, 2 * place + 1))
                        put(stage, at + u, first_sum)


@with_methods
class InLanes(NamedTuple):
    """Sparse lines, with eight responses in the lanes: each stored value is met once."""

    responses: int
    by_row: Floats  # scratch
    by_line: Floats

    @brief
    def add_all(self, storage: Any, lines: Ints, homes: Ints, stage: Floats, out: Floats) -> None:
        stride, by_row, by_line = len(out) // self.responses, self.by_row, self.by_line
        for first in range(0, self.responses, LANES):
            for t in range(len(lines)):
                put(by_line, t, load(stage, get(homes, t) + first))
            clear(by_row)
            storage.add(lines, by_line, 0, by_row)
            for lane in range(min(LANES, self.responses - first)):
                part = out[(first + lane) * stride :]
                for i in range(len(by_row)):
                    put(part, i, get(part, i) + by_row[i, lane])

    @brief
    def dot_all(self, storage: Any, lines: Ints, homes: Ints, rows: Floats, stage: Floats) -> None:
        stride, by_row, by_line = len(rows) // self.responses, self.by_row, self.by_line
        for first in range(0, self.responses, LANES):
            width = min(LANES, self.responses - first)
            for lane in range(width):
                part = rows[(first + lane) * stride :]
                for i in range(len(by_row)):
                    by_row[i, lane] = get(part, i)
            storage.dots(lines, 0, by_row, by_line)
            for t in range(len(lines)):
                for lane in range(width):
                    put(stage, get(homes, t) + first + lane, by_line[t, lane])
