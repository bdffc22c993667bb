"""x.T @ residuals for eight residuals in single precision, at about the speed of reading x."""

from typing import Any

from pyrglm.arrays import Floats, Singles
from pyrglm.compiled.jit import inlined, kernel
from pyrglm.compiled.lanes import LANES, load, narrowed, store, total, zero_lanes

TILE = 512
_ROWS_AT_ONCE = 16


@inlined
def _accumulate(sums: Any, x: Any, weights: Any) -> Any:
    s, w = sums, weights
    return (
        s[0] + x * w[0], s[1] + x * w[1], s[2] + x * w[2], s[3] + x * w[3],
        s[4] + x * w[4], s[5] + x * w[5], s[6] + x * w[6], s[7] + x * w[7],
    )  # fmt: skip


@inlined
def _load_eight(a: Singles, i: int) -> Any:
    return (
        load(a[0], i), load(a[1], i), load(a[2], i), load(a[3], i),
        load(a[4], i), load(a[5], i), load(a[6], i), load(a[7], i),
    )  # fmt: skip


@kernel
def from_rows(x: Floats, residuals: Singles, tile: Singles, out: Floats) -> None:
    """For a C-ordered x of at least eight columns. `residuals` is rows by lanes."""
    n, p = x.shape
    for first in range(0, p, TILE):
        start = min(first, p - LANES)
        width = min(TILE, p - start)
        whole = width - width % LANES
        for lane in range(LANES):
            for j in range(0, TILE, LANES):
                store(tile[lane], j, 0.0)
        for top in range(0, n, _ROWS_AT_ONCE):
            rows, weights = x[top : top + _ROWS_AT_ONCE], residuals[top:]
            for j in range(0, width, LANES):
                # The last strip overlaps its neighbour, so that it too is eight wide.
                column, sums = start + min(j, width - LANES), _load_eight(tile, j)
                for i in range(len(rows)):
                    sums = _accumulate(sums, narrowed(load(rows[i], column)), weights[i])
                for lane in range(LANES):
                    store(tile[lane], j, sums[lane])
        for j in range(width):
            position = j if j < whole else j + whole + LANES - width
            for lane in range(LANES):
                out[start + j, lane] = tile[lane, position]


@kernel
def from_columns(columns: Floats, residuals: Singles, out: Floats) -> None:
    """For the transpose of an x in Fortran order. `residuals` is lanes by rows."""
    n, zero = columns.shape[1], zero_lanes(residuals)
    whole = n - n % LANES
    for j in range(len(columns)):
        column, sums = columns[j], (zero, zero, zero, zero, zero, zero, zero, zero)
        for i in range(0, whole, LANES):
            sums = _accumulate(sums, narrowed(load(column, i)), _load_eight(residuals, i))
        for lane in range(LANES):
            out[j, lane] = total(sums[lane])
        for i in range(whole, n):
            for lane in range(LANES):
                out[j, lane] += column[i] * residuals[lane, i]
