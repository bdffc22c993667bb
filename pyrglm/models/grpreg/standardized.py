"""The columns that the penalty acts on, written out a few at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.blocks import Source
from pyrglm.models.groups.basis import Basis
from pyrglm.results.frozen import FrozenArrays

_BLOCK_COLUMNS = 64


@dataclass(frozen=True, eq=False, repr=False)
class StandardizedX(FrozenArrays):
    """The columns that the penalty acts on, group by group.

    Attributes
    ----------
    x : array, shape (n, q)
        Standardised columns; for "grLasso", "grMCP" and "grSCAD", orthonormal within each group.
    g : array, shape (q,)
        Each one's group, as a position in the fit's `group_labels`. The indicators of several
        responses come after those.
    """

    x: Floats
    g: Ints


def column_blocks(basis: Basis, x: Source) -> Iterator[tuple[Ints, Floats]]:
    """Each block's groups, and its columns."""
    varying = np.flatnonzero(basis.design.factor)
    for first in range(0, len(varying), _BLOCK_COLUMNS):
        columns = varying[first : first + _BLOCK_COLUMNS]
        recipes = basis.on_scale_of_x(columns, np.eye(len(columns)), np.zeros(len(columns)))
        yield basis.bounds.searchsorted(columns, "right") - 1, recipes.linear_predictor(x, None)


def standardized_x(basis: Basis, x: Source) -> StandardizedX:
    groups, blocks = zip(*column_blocks(basis, x), strict=True)
    return StandardizedX(np.hstack(blocks), np.concatenate(groups))


def mean_squares(x: Source, columns: Ints, shares: Floats, by_row: Floats) -> Floats:
    """Columns by solutions: the sum of `by_row` times each standardised column's square."""
    totals = np.empty((len(columns), by_row.shape[1]))
    for first in range(0, len(columns), _BLOCK_COLUMNS):
        block = x[:, columns[first : first + _BLOCK_COLUMNS]]
        block = block if isinstance(block, np.ndarray) else block.toarray()
        squares = np.square(block - shares @ block)
        totals[first : first + _BLOCK_COLUMNS] = (squares / (shares @ squares)).T @ by_row
    return totals
