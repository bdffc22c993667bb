"""The matrix of predictors, for a fit and for new rows."""

from collections import Counter
from typing import Any

import numpy as np
from scipy.sparse import csc_array

from pyrglm.arrays import Bools, Ints, Matrix
from pyrglm.blocks import Blocks, Source
from pyrglm.blocks.searches import varying_columns
from pyrglm.inputs.frames import (
    Names,
    column_names,
    is_dask,
    is_pandas,
    list_some,
    take_columns,
)
from pyrglm.inputs.large import as_blocks
from pyrglm.inputs.values import as_numbers, require_finite_matrix
from pyrglm.memory import require_memory

_IN_BLOCKS = "glmnet and the group models read a numpy.memmap or a Dask array in blocks."


def as_matrix(x: Any, name: str = "x") -> Matrix:
    """x in the layout that the solver reads. A vector is one column.

    Contiguous float64 data is not copied, and its values are not read: a fit finds NaN and
    infinity in its own first pass, and then calls `require_finite_matrix`.
    """
    numbers = _loaded(x, name)
    if numbers.ndim == 1:
        numbers = numbers.reshape((numbers.shape[0], 1))
    matrix = _laid_out(numbers, name)
    if 0 in matrix.shape:
        raise ValueError(f"{name} is empty: its shape is {matrix.shape}.")
    return matrix


def as_source(x: Any, name: str = "x") -> Source:
    """As `as_matrix`, except that a memory map or a Dask collection stays where it is."""
    return as_blocks(x, name) or as_matrix(x, name)


def as_new_source(x: Any, name: str, columns: Names | None, width: int) -> Source:
    """Likewise for `as_new_matrix`. The values of blocks are not read."""
    if is_dask(x) and columns is not None and column_names(x) is not None:
        x = _in_order(x, name, columns)
    if (blocks := as_blocks(x, name)) is None:
        return as_new_matrix(x, name, columns, width)
    _require_width(blocks, name, width)
    return blocks


def in_memory(x: Source, need: str) -> Matrix:
    """x for what cannot read it in blocks. A memory map of float64 is still not copied."""
    if not isinstance(x, Blocks):
        return x
    if not x.is_local:
        raise TypeError(f"{need} needs x in memory. If it fits, pass x.compute().")
    return as_matrix(x.array)


def as_new_matrix(
    x: Any, name: str, columns: Names | None, width: int, finite: bool = True
) -> Matrix:
    """New rows for a model of `width` columns, matched by name where both sides have names.

    A vector is one row, unless the model has a single column.
    """
    if columns is not None and width > 1 and is_pandas(x) and x.ndim == 1:
        x = x.to_frame().T  # one row of a frame, labelled by column
    if columns is not None and column_names(x) is not None:
        x = _in_order(x, name, columns)
    numbers = _loaded(x, name)
    if numbers.ndim == 1:
        size = numbers.shape[0]
        numbers = numbers.reshape((size, 1) if width == 1 else (1, size))
    matrix = _laid_out(numbers, name)
    _require_width(matrix, name, width)
    if finite:
        require_finite_matrix(matrix, name, columns)
    return matrix


def _require_width(x: Source, name: str, width: int) -> None:
    if x.shape[1] != width:
        raise ValueError(f"{name} has {x.shape[1]} columns, but the model has {width}.")


def any_column_varies(x: Source, rows: Bools, columns: Ints) -> bool:
    """Whether one of these columns takes two values on these rows."""
    if isinstance(x, Blocks):
        return bool(varying_columns(x, rows)[columns].any())
    for j in columns:
        column = x[:, j] if isinstance(x, np.ndarray) else x[:, [j]].toarray()[:, 0]
        if np.ptp(column[rows]) > 0:
            return True
    return False


def _loaded(x: Any, name: str) -> Any:
    x = x.array if isinstance(x, Blocks) else x
    if is_dask(x):
        raise TypeError(
            f"This function needs {name} in memory, not in Dask. If it fits, pass {name}.compute()."
        )
    if isinstance(x, np.ndarray) and (x.dtype != np.float64 or not x.flags.forc):
        require_memory(8.0 * x.size, f"A float64 copy of {name}", _IN_BLOCKS)
    return as_numbers(x, name)


def _laid_out(numbers: Any, name: str) -> Matrix:
    if numbers.ndim != 2:
        raise ValueError(f"{name} must have rows and columns, but its shape is {numbers.shape}.")
    if isinstance(numbers, np.ndarray):
        flags = numbers.flags
        return numbers if flags.forc and flags.aligned else numbers.copy(order="K")
    matrix = csc_array(numbers, dtype=np.float64)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()  # it may share the user's arrays
        matrix.sum_duplicates()
    return matrix


def _in_order(frame: Any, name: str, columns: Names) -> Any:
    present = column_names(frame) or ()
    if present == columns:
        return frame
    position = {column: j for j, column in enumerate(present)}
    if missing := [column for column in columns if column not in position]:
        raise ValueError(f"{name} lacks columns that the model has: {list_some(missing)}.")
    counts = Counter(columns) | Counter(present)
    if repeated := [column for column in dict.fromkeys(columns) if counts[column] > 1]:
        raise ValueError(
            f"The columns of {name} cannot be matched by name, because some names are "
            f"repeated: {list_some(repeated)}."
        )
    return take_columns(frame, [position[column] for column in columns])
