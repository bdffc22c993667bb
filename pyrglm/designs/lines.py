"""Products with chosen rows ("lines") of a C-ordered array: the hot loops of dense work.

Each takes four lines at a time, over the positions from `start` that its vector covers.
Given arrays of eight columns in place of vectors, each does eight products in one pass.
"""

from typing import Any

from pyrglm.arrays import Ints, Numbers
from pyrglm.compiled.jit import inlined, inner
from pyrglm.compiled.lanes import get, put, zero_entry
from pyrglm.compiled.strips import (
    HAS_MANY_REGISTERS,
    read_beside,
    read_strip,
    repeat_entry,
    strip_rows,
    sum_strip,
    write_strip,
    zero_strip,
)


@inlined
def four_lines(
    values: Numbers, lines: Ints, t: int, start: int
) -> tuple[Numbers, Numbers, Numbers, Numbers]:
    """Lines t to t + 3, from `start`. The last line repeats to fill the four."""
    last = len(lines) - 1
    return (
        values[get(lines, t)][start:],
        values[get(lines, min(t + 1, last))][start:],
        values[get(lines, min(t + 2, last))][start:],
        values[get(lines, min(t + 3, last))][start:],
    )


@inlined
def _add_strip(four: Any, by: Any, i: int, count: int, out: Numbers) -> None:
    strip = read_strip(out, i, count) + by[0] * read_beside(four[0], i, count, out)
    strip += by[1] * read_beside(four[1], i, count, out)
    strip += by[2] * read_beside(four[2], i, count, out)
    write_strip(out, i, count, strip + by[3] * read_beside(four[3], i, count, out))


@inner
def add_lines(values: Numbers, lines: Ints, coef: Numbers, start: int, out: Numbers) -> None:
    """out[i] += sum over t of coef[t] * values[lines[t], start + i]."""
    count, length, zero, step = len(lines), len(out), zero_entry(coef), strip_rows(out)
    whole = length & -step
    for t in range(0, count, 4):
        four = four_lines(values, lines, t, start)
        by = (
            repeat_entry(get(coef, t), out),
            repeat_entry(get(coef, t + 1) if t + 1 < count else zero, out),
            repeat_entry(get(coef, t + 2) if t + 2 < count else zero, out),
            repeat_entry(get(coef, t + 3) if t + 3 < count else zero, out),
        )
        for i in range(0, whole, step):
            _add_strip(four, by, i, step, out)
        if whole < length:
            _add_strip(four, by, whole, length - whole, out)


@inlined
def _dot_strip(four: Any, vector: Numbers, i: int, count: int, sums: Any) -> Any:
    strip = read_strip(vector, i, count)
    return (
        sums[0] + strip * read_beside(four[0], i, count, vector),
        sums[1] + strip * read_beside(four[1], i, count, vector),
        sums[2] + strip * read_beside(four[2], i, count, vector),
        sums[3] + strip * read_beside(four[3], i, count, vector),
    )


@inner
def dot_lines(values: Numbers, lines: Ints, start: int, vector: Numbers, out: Numbers) -> None:
    """out[t] = sum over i of values[lines[t], start + i] * vector[i]."""
    last, length, step, zero = len(lines) - 1, len(vector), strip_rows(vector), zero_strip(vector)
    # Eight lanes are bound by the multipliers, which four sums are too few to keep busy.
    is_doubled = HAS_MANY_REGISTERS and vector.ndim == 2
    stride = 2 * step if is_doubled else step
    whole = length & -stride
    for t in range(0, last + 1, 4):
        four = four_lines(values, lines, t, start)
        sums = others = zero, zero, zero, zero
        for i in range(0, whole, stride):
            sums = _dot_strip(four, vector, i, step, sums)
            if is_doubled:
                others = _dot_strip(four, vector, i + step, step, others)
        for i in range(whole, length, step):
            others = _dot_strip(four, vector, i, min(step, length - i), others)
        put(out, t, sum_strip(sums[0] + others[0], vector))
        put(out, min(t + 1, last), sum_strip(sums[1] + others[1], vector))
        put(out, min(t + 2, last), sum_strip(sums[2] + others[2], vector))
        put(out, min(t + 3, last), sum_strip(sums[3] + others[3], vector))
