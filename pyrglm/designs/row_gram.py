"""The Gram matrix of a narrow x in C order, on which BLAS spends most of its time copying."""

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import kernel
from pyrglm.compiled.lanes import LANES, get, padded, put
from pyrglm.compiled.strips import read_strip
from pyrglm.compiled.vectors import aligned_zeros
from pyrglm.designs.lines import add_lines
from pyrglm.threads import in_shares, pass_threads

WIDEST = 400
_BLOCK_ROWS = 64


@kernel
def _add_panels(
    x: Floats, rows: Ints, weights: Floats, center: Floats, lanes: Floats, panels: Floats
) -> None:
    """Panel k sums the products of eight centred columns from 8 k with those up to them.

    Its last row sums the eight themselves.
    """
    p = len(center)
    for start in range(0, len(rows), len(lanes)):
        block = rows[start : start + len(lanes)]
        for k in range(len(panels)):
            first, panel = k * LANES, panels[k]
            count, sums = min(LANES, p - first), get(panel, p)
            middle = read_strip(center, first, count)
            for t in range(len(block)):
                i = get(block, t)
                eight = (read_strip(x[i], first, count) - middle) * get(weights, i)
                put(lanes, t, eight)
                sums += eight
            put(panel, p, sums)
            add_lines(x, block, lanes, 0, panel[: first + count])


def gram_by_rows(x: Floats, rows: Ints, weights: Floats, center: Floats) -> Floats:
    """The weighted products of x - center over these rows. One side is centred afterwards."""
    p = len(center)

    def panels_of(part: slice) -> Floats:
        panels = aligned_zeros(padded(p) // LANES * (p + 1), LANES).reshape(-1, p + 1, LANES)
        _add_panels(x, rows[part], weights, center, aligned_zeros(_BLOCK_ROWS, LANES), panels)
        return np.hstack(panels)[:, :p]

    sums = np.add.reduce(in_shares(panels_of, len(rows), pass_threads(8 * len(rows) * p)))
    upper = np.triu(sums[:p] - np.outer(center, sums[p]))
    return upper + np.triu(upper, 1).T
