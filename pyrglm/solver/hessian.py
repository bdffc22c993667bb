"""Products with Z.T H Z, for the Hessian H in eta, a block of rows at a time.

The columns and the block may be in either precision.
"""

from typing import Any

from pyrglm.arrays import Floats, Ints, Numbers
from pyrglm.compiled.jit import inner


@inner
def product_by_blocks(
    columns: Any,
    family: Any,
    curvature: Floats,
    vector: Floats,
    n: int,
    block: Numbers,
    out: Floats,
) -> None:
    """Add the product with a vector, over the columns in focus."""
    for start in range(0, n, len(block)):
        rows = block[: n - start]
        columns.sum_focused(vector, start, rows)
        family.bend(curvature[start:], rows)
        columns.dot_focused(start, rows, out)


@inner
def cross_by_blocks(
    columns: Any,
    family: Any,
    curvature: Floats,
    slots: Ints,
    first: int,
    n: int,
    block: Numbers,
    out: Floats,
) -> None:
    """Add the entries between these slots and the last of them, up to eight from `first`."""
    for start in range(0, n, len(block)):
        rows = block[: n - start]
        columns.lay_out(slots[first:], start, rows)
        family.bend(curvature[start:], rows)
        columns.correlate(slots, start, rows, out)
