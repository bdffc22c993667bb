"""Data frames whose columns may hold numbers or labels."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

import numpy as np

from pyrglm.inputs.frames import frame_numbers, is_dask, is_dict, is_pandas, is_polars, list_some
from pyrglm.inputs.values import nested_array

NUMBERS = {"decimal", "floating", "integer", "mixed-integer-float"}
_LABELS = {"boolean", "categorical", "mixed", "mixed-integer", "string"}


def as_frame(data: Any, name: str) -> Any:
    """A pandas frame, from any frame, a dict of columns or an array. It may share their values."""
    import pandas as pd

    if is_dask(data):
        raise TypeError(f"{name} must be in memory here. If it fits, pass {name}.compute().")
    if is_polars(data):
        columns = data.get_columns() if len(data.shape) == 2 else [data]
        data = {column.name: _from_polars(column) for column in columns}
    if not (is_pandas(data) or is_dict(data) or isinstance(data, np.ndarray | list | tuple)):
        raise TypeError(f"{name} must be a data frame, not {type(data).__name__}.")
    is_rows = not (is_pandas(data) or is_dict(data))
    if is_rows and len(shape := nested_array(data, name).shape) > 2:
        raise ValueError(f"{name} must have rows and columns, but its shape is {shape}.")
    frame = pd.DataFrame(data)
    if 0 in frame.shape:
        raise ValueError(f"{name} is empty: its shape is {frame.shape}.")
    if isinstance(frame.columns, pd.RangeIndex) and not is_pandas(data):
        frame.columns = [f"V{j + 1}" for j in frame.columns]
    if repeated := [column for column, count in Counter(frame.columns).items() if count > 1]:
        raise ValueError(f"{name} has repeated column names: {list_some(repeated)}.")
    return frame


def _from_polars(column: Any) -> Any:
    import pandas as pd

    kind = column.dtype.base_type().__name__
    if (column.dtype.is_integer() or kind == "Boolean") and not column.null_count():
        return column.to_numpy()
    if column.dtype.is_numeric():
        return frame_numbers(column, column.name)
    if kind == "Enum":
        return pd.Categorical(column.to_list(), column.dtype.categories.to_list())
    return pd.Series(column.to_list(), dtype=object)


def content(column: Any, name: Hashable) -> str | None:
    """What a Series holds, in pandas' words: one of `NUMBERS`, a kind of label, or nothing."""
    from pandas.api.types import infer_dtype

    if column.dtype != "category" and not column.count():
        return None
    if (kind := infer_dtype(column)) not in NUMBERS | _LABELS:
        raise TypeError(f"Column {name!r} holds {kind} values. Convert it to numbers or to text.")
    return kind
