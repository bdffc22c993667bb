"""The columns of x as unit vectors, and batches of clusters of one size."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyrglm.arrays import Floats, Ints, Matrix
from pyrglm.designs import StoredDesign

_TILE = 1 << 18  # entries made dense at a time
_FEWEST_ROWS = 64  # of a block of correlations, for a quick product
# A unit vector this near a span lies in it. That leaves room for single precision and large means.
RANK_TOLERANCE = 1e-7


def centred_rows(x: Matrix, centres: Floats, fewest: int = 1) -> Iterator[tuple[slice, Floats]]:
    """Fresh dense blocks of rows of x - centres."""
    by_row = x if isinstance(x, np.ndarray) else x.tocsr()
    step = max(_TILE // x.shape[1], fewest)
    for start in range(0, x.shape[0], step):
        rows = slice(start, start + step)
        yield rows, by_row[rows] - centres


def unit_columns(x: Matrix, design: StoredDesign) -> Floats:
    """A row for each column that varies, such that products of rows are weighted correlations.

    The rows are coordinates in a basis of the centred columns, so they are no longer than
    min(n - 1, p).
    """
    varies, roots = design.scale > 0, np.sqrt(design.weights)
    triangle: Any = np.empty((0, 1 + np.count_nonzero(varies)))
    for rows, tile in centred_rows(x, design.center, 4 * x.shape[1]):
        tile *= design.factor
        # The leading constant takes up what rounding has left of the means.
        tile = np.column_stack((np.ones(len(tile)), tile[:, varies])) * roots[rows, None]
        triangle = np.linalg.qr(np.vstack((triangle, tile[roots[rows] > 0])), "r")
    units = triangle[1:, 1:].T.copy()
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    return units


def correlation_blocks(units: Floats) -> Iterator[tuple[int, Floats]]:
    """Blocks of rows of the absolute correlations, from the diagonal on, with their starts."""
    step = max(_TILE // len(units), _FEWEST_ROWS)
    for start in range(0, len(units) - 1, step):
        block = units[start : start + step] @ units[start:].T
        yield start, np.abs(block, out=block)


def by_size(sizes: Ints) -> Iterator[tuple[Ints, Ints]]:
    """For each size: its clusters, and a row for each of its places when all lie end to end."""
    firsts = sizes.cumsum() - sizes
    for size in np.unique(sizes).tolist():
        clusters = np.flatnonzero(sizes == size)
        yield clusters, firsts[clusters, None] + np.arange(size)


def condition_numbers(units: Floats, codes: Ints) -> Floats:
    """Each cluster's largest singular value over its smallest; infinite if it lacks full rank."""
    order, sizes = codes.argsort(kind="stable"), np.bincount(codes)
    numbers = np.where(sizes > units.shape[1], np.inf, 1.0)
    for clusters, places in by_size(sizes):
        if 1 < places.shape[1] <= units.shape[1]:
            values = np.linalg.svd(units[order[places]], compute_uv=False)
            with np.errstate(divide="ignore"):
                numbers[clusters] = values[:, 0] / (values * (values > RANK_TOLERANCE))[:, -1]
    return numbers
