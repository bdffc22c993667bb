"""Any array-like as float64, and where its first unusable value is."""

import math
from typing import Any, cast

import numpy as np
from scipy.sparse import issparse

from pyrglm.arrays import Floats
from pyrglm.blocks import Blocks, Source
from pyrglm.blocks.searches import first_not_finite
from pyrglm.inputs.frames import Names, frame_numbers, is_labelled
from pyrglm.memory import FEWER_COLUMNS, require_memory

_SCAN_BLOCK = 1 << 20


def as_numbers(value: Any, name: str) -> Any:
    """A float64 array of the value's own shape, copied only if it must be; sparse stays sparse."""
    if type(value) is not np.ndarray:
        if is_labelled(value):
            return frame_numbers(value, name)
        if issparse(value):
            if np.iscomplexobj(cast(Any, value)):
                raise TypeError(f"{name} must hold real numbers, not complex ones.")
            return value
        if isinstance(value, np.ma.MaskedArray):
            return np.where(value.mask, np.nan, as_numbers(value.data, name))
        if value is None:
            raise TypeError(f"{name} is required.")
        value = nested_array(value, name)
    if value.dtype.kind in "biuf":
        return value.astype(np.float64, copy=False)
    if value.dtype.kind in "OUST":
        return _convert_each(value, name)
    raise TypeError(f"{name} must hold real numbers, not {value.dtype}.")


def as_dense_numbers(value: Any, name: str) -> Floats:
    return as_dense(as_numbers(value, name), name)


def as_dense(numbers: Any, name: str, copies: float = 1) -> Floats:
    """For what has no use for zeros. Memory must hold so many dense `copies` of sparse numbers."""
    if isinstance(numbers, np.ndarray):
        return numbers
    size = 8.0 * copies * math.prod(numbers.shape)
    require_memory(size, f"This needs {name} as a dense array, and", FEWER_COLUMNS)
    return numbers.astype(np.float64, copy=False).toarray()


def nested_array(value: Any, name: str) -> np.ndarray:
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"The rows of {name} differ in length.") from error
    # One text entry turns a whole list into text, which would hide where it is.
    return np.asarray(value, dtype=object) if array.dtype.kind in "US" else array


def _convert_each(array: np.ndarray, name: str) -> Floats:
    numbers = np.empty(array.shape)
    for position, item in np.ndenumerate(array):
        if is_missing(item):
            numbers[position] = np.nan
        elif hasattr(item, "__float__") and not isinstance(item, str | bytes):
            numbers[position] = float(item)
        else:
            if isinstance(item, dict):
                raise TypeError(f"{name} must hold numbers, not a dict. Pass each array by itself.")
            shown = str(item) if isinstance(item, str) else item
            axes = zip(("row", "column"), position, strict=False)
            place = ", ".join(f"{axis} {i}" for axis, i in axes)
            advice = " Encode text and categories first, for example with pandas.get_dummies."
            raise TypeError(
                f"{name} must hold numbers, but has {shown!r}{place and ' at ' + place}."
                + (advice if array.ndim == 2 else "")
            )
    return numbers


def is_missing(item: Any) -> bool:
    """None, or a value that is not equal to itself: NaN, NaT or pandas.NA."""
    if item is None or type(item).__name__ == "NAType":
        return True
    return (item != item) is True or (item != item) is np.True_


def describe_bad(value: float) -> str:
    return "a missing value (NaN)" if np.isnan(value) else f"an infinite value ({value})"


def require_finite_matrix(x: Source, name: str, columns: Names | None = None) -> None:
    """Raise for the first row of x that holds a NaN or an infinity."""
    if (place := _first_bad(x)) is not None:
        row, column, value = place
        label = "" if columns is None else f" ({columns[column]!r})"
        raise ValueError(
            f"{name} has {describe_bad(value)} at row {row}, column {column}{label}. "
            "Drop or impute such values first."
        ) from None


def _first_bad(x: Source) -> tuple[int, int, float] | None:
    if isinstance(x, Blocks):
        return first_not_finite(x)
    place = _first_dense_bad(x) if isinstance(x, np.ndarray) else _first_sparse_bad(x)
    return None if place is None else (*place, x[place])


def _first_dense_bad(x: Floats) -> tuple[int, int] | None:
    step = max(1, _SCAN_BLOCK // max(1, x.shape[1]))
    for start in range(0, len(x), step):
        finite = np.isfinite(x[start : start + step])
        if not finite.all():
            row, column = np.argwhere(~finite)[0]
            return start + int(row), int(column)
    return None


def _first_sparse_bad(x: Any) -> tuple[int, int] | None:
    finite = np.isfinite(x.data)
    if finite.all():
        return None
    entries = np.flatnonzero(~finite)
    first = entries[np.argmin(x.indices[entries])]
    return int(x.indices[first]), int(np.searchsorted(x.indptr, first, side="right")) - 1
