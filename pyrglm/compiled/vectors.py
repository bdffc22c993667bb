"""Small loops over vectors. They compile far faster than numba's array expressions."""

from typing import Any

import numpy as np

from pyrglm.arrays import Numbers
from pyrglm.compiled.jit import inlined, inner
from pyrglm.compiled.lanes import LANES, get, larger, largest, load, put, zero_entry, zero_lanes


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
    total = zero_entry(vector)
    for i in range(len(vector)):
        total += get(vector, i)
    return total


@inner
def add_scaled(out: Numbers, scale: float, source: Numbers) -> None:
    for i in range(len(out)):
        put(out, i, get(out, i) + scale * get(source, i))


@inner
def dot(left: Numbers, right: Numbers) -> float:
    total = 0.0
    for i in range(len(left)):
        total += get(left, i) * get(right, i)
    return total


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


def aligned_zeros(rows: int, width: int, dtype: type[np.floating] = np.float64) -> Any:
    """A matrix that starts on a cache line, so that lanes do not straddle two."""
    if rows * width < 2048:
        return np.zeros((rows, width), dtype)
    spare = np.zeros(rows * width + 16, dtype)
    start = -spare.ctypes.data % 64 // spare.itemsize
    return spare[start : start + rows * width].reshape(rows, width)
