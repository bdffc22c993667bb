"""Small loops over vectors. They compile far faster than numba's array expressions."""

from typing import Any

import numpy as np

from pyrglm.arrays import Floats, Ints, Numbers
from pyrglm.compiled.jit import inlined, inner
from pyrglm.compiled.lanes import (
    LANES,
    get,
    larger,
    largest,
    load,
    put,
    store,
    total,
    zero_entry,
    zero_lanes,
)
from pyrglm.compiled.strips import narrowed, read_strip


@inlined
def beside(vector: Numbers, by_row: Numbers, i: int) -> Any:
    """What goes with the lanes of a vector at i: eight rows, or one row for all eight columns."""
    if vector.ndim == 1:
        return load(by_row, i)
    return get(by_row, i)


@inner
def assign(out: Numbers, source: Numbers) -> None:
    """Fill out with the leading entries of source."""
    for i in range(len(out)):
        put(out, i, get(source, i))


@inner
def clear(out: Numbers) -> None:
    for i in range(len(out)):
        put(out, i, 0.0)


@inner
def fill(out: Numbers, value: Any) -> None:
    for i in range(len(out)):
        put(out, i, value)


@inner
def summed(vector: Numbers) -> Any:
    value = zero_entry(vector)
    for i in range(len(vector)):
        value += get(vector, i)
    return value


@inner
def add_scaled(out: Numbers, scale: float, source: Numbers) -> None:
    for i in range(len(out)):
        put(out, i, get(out, i) + scale * get(source, i))


@inner
def dot(left: Numbers, right: Numbers) -> float:
    value = 0.0
    for i in range(len(left)):
        value += get(left, i) * get(right, i)
    return value


@inner
def max_abs(vector: Numbers) -> float:
    whole = len(vector) - len(vector) % LANES
    tops = zero_lanes(vector)
    for i in range(0, whole, LANES):
        eight = load(vector, i)
        tops = larger(tops, larger(eight, 0.0 - eight))
    top: float = largest(tops)
    for i in range(whole, len(vector)):
        top = max(top, abs(get(vector, i)))
    return top


@inner
def sum_within(bounds: Ints, left: Floats, right: Floats, out: Floats) -> None:
    """Fill each run of out with the inner product over that run. out has eight spare entries."""
    for g in range(len(bounds) - 1):
        first, end = get(bounds, g), get(bounds, g + 1)
        at = ((end - first - 1) & -LANES) + first
        sums = read_strip(left, at, end - at) * read_strip(right, at, end - at)
        for i in range(first, at, LANES):
            sums += load(left, i) * load(right, i)
        value = total(sums)
        store(out, at, value)  # what spills over is overwritten by the next run
        for i in range(first, at, LANES):
            store(out, i, value)


@inner
def take(out: Numbers, source: Numbers, places: Ints) -> None:
    for t in range(len(places)):
        put(out, t, get(source, get(places, t)))


@inner
def narrow(out: Numbers, source: Numbers) -> None:
    """Copy into single or half precision."""
    for i in range(len(source)):
        put(out, i, narrowed(get(source, i), out))


def aligned_lines(count: int, length: int, dtype: type[np.number]) -> Any:
    """Rows of at least this length, each of which starts on a strip."""
    return aligned_zeros(count, length + -length % (2 * LANES), dtype)


def aligned_zeros(rows: int, width: int, dtype: type[np.number] = np.float64) -> Any:
    """A matrix that starts on a cache line, so that lanes do not straddle two."""
    if rows * width < 2048:
        return np.zeros((rows, width), dtype)
    spare = np.zeros(rows * width + 32, dtype)
    start = -spare.ctypes.data % 64 // spare.itemsize
    return spare[start : start + rows * width].reshape(rows, width)
