"""Products of the same lines with every response at once, for each kind of storage.

Line t's coefficient or product for response k is at homes[t] + k in `stage`. Both lists are padded
to a multiple of four, with a home that is not read and holds 0. A vector has a block of rows for
each response.
"""

from typing import Any, NamedTuple

from pyrglm.arrays import Floats, Ints, Singles
from pyrglm.compiled.jit import brief, with_methods
from pyrglm.compiled.lanes import LANES, frozen, get, load, put, store, totals, zero_lanes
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


@with_methods
class InPairs(NamedTuple):
    """Padded lines in single precision, four by two responses, which keeps the multipliers busy."""

    responses: int
    eight: Singles  # scratch

    @brief
    def add_all(self, storage: Any, lines: Ints, homes: Ints, stage: Singles, out: Singles) -> None:
        stride, last = len(out) // self.responses, self.responses - 1
        for start in range(0, stride, _TILE):
            for t in range(0, len(lines), 4):
                a, b, c, d = four_lines(frozen(storage.values), lines, t, start)
                ha, hb = get(homes, t), get(homes, t + 1)
                hc, hd = get(homes, t + 2), get(homes, t + 3)
                for u in range(0, last + 1, 2):
                    v = min(u + 1, last)  # an odd response is written twice over
                    ua, ub = get(stage, ha + u), get(stage, hb + u)
                    uc, ud = get(stage, hc + u), get(stage, hd + u)
                    va, vb = get(stage, ha + v), get(stage, hb + v)
                    vc, vd = get(stage, hc + v), get(stage, hd + v)
                    one, two = u * stride + start, v * stride + start
                    for i in range(0, min(_TILE, stride - start), LANES):
                        la, lb, lc, ld = load(a, i), load(b, i), load(c, i), load(d, i)
                        first = load(out, one + i) + ua * la + ub * lb + uc * lc + ud * ld
                        second = load(out, two + i) + va * la + vb * lb + vc * lc + vd * ld
                        store(out, one + i, first)
                        store(out, two + i, second)

    @brief
    def dot_all(
        self, storage: Any, lines: Ints, homes: Ints, rows: Singles, stage: Singles
    ) -> None:
        stride, last, sums = len(rows) // self.responses, self.responses - 1, self.eight
        for start in range(0, stride, _TILE):
            for t in range(0, len(lines), 4):
                a, b, c, d = four_lines(frozen(storage.values), lines, t, start)
                for u in range(0, last + 1, 2):
                    v = min(u + 1, last)
                    ua = ub = uc = ud = va = vb = vc = vd = zero_lanes(rows)
                    one, two = u * stride + start, v * stride + start
                    for i in range(0, min(_TILE, stride - start), LANES):
                        first, second = load(rows, one + i), load(rows, two + i)
                        line = load(a, i)
                        ua, va = ua + first * line, va + second * line
                        line = load(b, i)
                        ub, vb = ub + first * line, vb + second * line
                        line = load(c, i)
                        uc, vc = uc + first * line, vc + second * line
                        line = load(d, i)
                        ud, vd = ud + first * line, vd + second * line
                    store(sums, 0, totals(ua, va, ub, vb, uc, vc, ud, vd))
                    for place in range(4):
                        at = get(homes, t + place)
                        first_sum = get(stage, at + u) + get(sums, 2 * place)
                        put(stage, at + v, get(stage, at + v) + get(sums, 2 * place + 1))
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
