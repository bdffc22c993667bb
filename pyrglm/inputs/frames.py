"""pandas and Polars objects, recognised without importing either library."""

import sys
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csc_array, issparse

Names = tuple[Hashable, ...]

_NUMERIC_CONTENT = {"boolean", "decimal", "empty", "floating", "integer", "mixed-integer-float"}


def is_pandas(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def is_polars(value: object) -> bool:
    polars = sys.modules.get("polars")
    return polars is not None and isinstance(value, polars.DataFrame | polars.Series)


def is_dask(value: object) -> bool:
    dask = sys.modules.get("dask")
    return dask is not None and bool(dask.is_dask_collection(value))


def is_labelled(value: object) -> bool:
    """Whether this is a data frame or a series."""
    return type(value) is not np.ndarray and (is_pandas(value) or is_polars(value))


def is_frame(value: Any) -> bool:
    return is_labelled(value) and len(value.shape) == 2


def is_dict(value: object) -> bool:
    """SciPy's dictionary of keys is a Mapping too, but not of columns."""
    return isinstance(value, Mapping) and not issparse(value)


def column_names(value: Any) -> Names | None:
    """Those of a frame, or of a sparse matrix from `make_x`."""
    if is_dask(value):
        return tuple(value.columns) if value.ndim == 2 and hasattr(value, "columns") else None
    if not is_frame(value):
        return getattr(value, "columns", None) if type(value) is csc_array else None
    return tuple(value.columns.tolist() if is_pandas(value) else value.columns)


def take_rows(value: Any, rows: np.ndarray) -> Any:
    return value.iloc[rows] if is_pandas(value) else value[rows]


def take_columns(frame: Any, positions: Sequence[int]) -> Any:
    return frame.iloc[:, positions] if hasattr(frame, "iloc") else frame[:, positions]


def _has_index(value: Any) -> bool:
    """Whether this is a pandas object, or a survival response that was made from one."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(getattr(value, "index", None), pandas.Index)


def require_same_index(**arguments: Any) -> None:
    """Refuse pandas arguments whose rows would be paired by position against their labels."""
    indexes = [
        (name, value.index)
        for name, value in arguments.items()
        if value is not None and type(value) is not np.ndarray and _has_index(value)
    ]
    for name, index in indexes[1:]:
        first_name, first = indexes[0]
        if len(index) != len(first) or index.equals(first):
            continue  # a difference in length has its own error
        for row, (ours, theirs) in enumerate(zip(first, index, strict=True)):
            if (ours == theirs) is not True and str(ours) != str(theirs):
                remedy = (
                    f"pass {name}.to_numpy()"
                    if is_pandas(arguments[name])
                    else f"make {name} from arrays"
                )
                raise ValueError(
                    f"{first_name} and {name} have different indexes: row {row} is {ours!r} in "
                    f"{first_name} and {theirs!r} in {name}. Align them, or {remedy} "
                    "to pair the rows by position."
                )


def frame_numbers(labelled: Any, name: str) -> Any:
    """The numbers of a frame or series, with NaN for missing; sparse if most columns are."""
    frame = labelled if len(labelled.shape) == 2 else labelled.to_frame(name)
    numbers = _pandas_numbers(frame, name) if is_pandas(frame) else _polars_numbers(frame, name)
    if frame is labelled:
        return numbers
    return (numbers if isinstance(numbers, np.ndarray) else numbers.toarray())[:, 0]


def _pandas_numbers(frame: Any, name: str) -> Any:
    import pandas as pd

    dtypes = frame.dtypes.tolist()
    distinct = set(dtypes)
    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in distinct):
        return frame.to_numpy(dtype=np.float64)
    text = [
        frame.columns[j]
        for j, dtype in enumerate(dtypes)
        if dtype.kind not in "biuf"
        and pd.api.types.infer_dtype(frame.iloc[:, j]) not in _NUMERIC_CONTENT
    ]
    _refuse_text(text, name, frame.shape[1])
    if 2 * sum(map(_leaves_out_zeros, dtypes)) > len(dtypes):
        return _sparse_numbers(frame)
    numbers = np.empty(frame.shape, order="F")
    for j, (_, column) in enumerate(frame.items()):
        numbers[:, j] = column.to_numpy(dtype=np.float64, na_value=np.nan)
    return numbers


def _leaves_out_zeros(dtype: Any) -> bool:
    return isinstance(dtype, sys.modules["pandas"].SparseDtype) and dtype.fill_value == 0


def _sparse_numbers(frame: Any) -> csc_array:
    rows, values = [], []
    for _, column in frame.items():
        if _leaves_out_zeros(column.dtype):
            rows.append(column.array.sp_index.indices)
            values.append(column.array.sp_values.astype(np.float64))
        else:
            numbers = column.to_numpy(dtype=np.float64, na_value=np.nan)
            rows.append(np.flatnonzero(numbers))
            values.append(numbers[rows[-1]])
    starts = np.cumsum([0, *map(len, rows)])
    return csc_array((np.concatenate(values), np.concatenate(rows), starts), frame.shape)


def _polars_numbers(frame: Any, name: str) -> Any:
    polars = sys.modules["polars"]
    if set(frame.dtypes) == {polars.Float64}:  # a cast takes its time over each column
        return frame.to_numpy()
    text = [
        column
        for column, dtype in frame.schema.items()
        if not (dtype.is_numeric() or dtype in (polars.Boolean, polars.Null))
    ]
    _refuse_text(text, name, frame.width)
    return frame.cast(polars.Float64).to_numpy()


def _refuse_text(columns: list[Hashable], name: str, width: int) -> None:
    if columns == [name] and width == 1:
        raise TypeError(f"{name} must hold numbers, not text, categories or dates.")
    if columns:
        raise TypeError(
            f"{name} has columns that are not numbers: {list_some(columns)}. Encode text and "
            f"categories first, for example with pandas.get_dummies({name}) or, in Polars, "
            f"{name}.to_dummies(); or fit a formula, which does so as R does."
        )


def list_some(items: Sequence[object], limit: int = 8) -> str:
    more = f" and {len(items) - limit} more" if len(items) > limit else ""
    return ", ".join(map(repr, items[:limit])) + more
