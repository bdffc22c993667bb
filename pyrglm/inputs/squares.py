"""Matrices with a row and a column for each variable, such as covariances."""

from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.frames import Names, column_names, is_pandas, list_some
from pyrglm.inputs.values import as_dense, as_numbers, require_finite_matrix

ASYMMETRY = 1e-6  # of a correlation: single precision leaves a little less
_COPIES = 4  # the matrix, its symmetric part, and the two matrices that are found from it


def as_square(
    value: Any, name: str, advice: str = "", columns: Names | None = None, p: int | None = None
) -> Floats:
    """A labelled matrix is put in the order of `columns`. `advice` is for one of another shape."""
    matrix = as_numbers(value, name)
    if matrix.ndim == 0:
        matrix = matrix.reshape(1, 1)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or 0 in matrix.shape:
        raise ValueError(
            f"{name} must be a square matrix, but its shape is {matrix.shape}.{advice}"
        )
    matrix = as_dense(matrix, name, _COPIES)
    if p not in (None, len(matrix)):
        raise ValueError(f"{name} has {len(matrix)} rows and columns, but there are {p} variables.")
    if (own := column_names(value)) is not None:
        matrix = _by_name(matrix, value, name, own, columns or own)
    return matrix


def _by_name(matrix: Floats, frame: Any, name: str, own: Names, wanted: Names) -> Floats:
    rows = tuple(frame.index.tolist()) if is_pandas(frame) else own
    rows = rows if set(rows) == set(own) else own
    if rows == own == wanted or (own == tuple(range(len(own))) and set(own) != set(wanted)):
        return matrix
    if missing := [column for column in wanted if column not in set(own)]:
        raise ValueError(f"{name} lacks variables that the model has: {list_some(missing)}.")
    if len(set(wanted)) < len(wanted):
        raise ValueError(f"{name} cannot be matched by name, because some names are repeated.")
    places = [{label: i for i, label in enumerate(labels)} for labels in (rows, own)]
    return matrix[np.ix_(*([place[column] for column in wanted] for place in places))]


def require_symmetric(matrix: Floats, name: str, columns: Names | None) -> None:
    """A matrix of penalties may have a diagonal of zeros, so entries are their own scale too."""
    require_finite_matrix(matrix, name, columns)
    roots = np.sqrt(np.abs(matrix.diagonal()))
    scale = np.maximum(np.outer(roots, roots), np.abs(matrix))
    if len(wrong := np.argwhere(np.abs(matrix - matrix.T) > ASYMMETRY * scale)):
        i, j = wrong[0]
        raise ValueError(
            f"{name} must be symmetric, but entries ({i}, {j}) and ({j}, {i}) differ by "
            f"{abs(matrix[i, j] - matrix[j, i]):.3g}."
        )
