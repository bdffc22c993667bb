"""The factors of a data frame as columns of codes, for a model that takes them whole."""

import sys
from typing import Any

import numpy as np

from pyrglm.arrays import Ints
from pyrglm.inputs.frames import Names, column_names, is_frame, is_pandas, list_some
from pyrglm.inputs.labels import as_labels, declared_order

_TEXT = {"boolean", "bytes", "categorical", "string"}


def code_factors(x: Any) -> tuple[Any, dict[int, list[Any]]]:
    """x with each factor as its codes, and the levels of the factors by their positions."""
    factors = _factor_columns(x) if is_frame(x) else []
    found = {j: _levels(_column(x, j), f"Column {x.columns[j]!r} of x") for j in factors}
    coded = _replaced(x, {j: codes for j, (_, codes) in found.items()})
    return coded, {j: levels for j, (levels, _) in found.items()}


def code_new_factors(x: Any, name: str, names: Names, labels: list[list[Any] | None]) -> Any:
    """New rows as a frame, with the codes of a fit whose columns had these names and levels."""
    import pandas as pd

    if is_pandas(x) and x.ndim == 1:
        x = x.to_frame().T if len(names) > 1 else x.to_frame(names[0])
    elif not is_frame(x):
        rows = np.atleast_2d(np.asarray(x, dtype=object))
        rows = rows.reshape(-1, 1) if len(names) == 1 else rows
        if rows.shape[1:] != (len(names),):
            raise ValueError(f"{name} has {rows.shape[1]} columns, but the model has {len(names)}.")
        x = pd.DataFrame(rows, columns=pd.Index(names))
    present = column_names(x) or ()
    if present != names:
        by_name = dict(zip(names, labels, strict=True))
        labels = [by_name.get(column) for column in present]
    return _replaced(
        x,
        {
            j: _codes(_column(x, j), levels, f"Column {present[j]!r} of {name}")
            for j, levels in enumerate(labels)
            if levels is not None
        },
    )


def _factor_columns(frame: Any) -> list[int]:
    if not is_pandas(frame):
        pl = sys.modules["polars"]
        kinds = (pl.String, pl.Categorical, pl.Enum, pl.Boolean)
        return [j for j, dtype in enumerate(frame.dtypes) if dtype in kinds]
    from pandas.api.types import infer_dtype

    return [
        j
        for j, dtype in enumerate(frame.dtypes.tolist())
        if dtype.kind not in "iuf" and infer_dtype(frame.iloc[:, j]) in _TEXT
    ]


def _column(frame: Any, j: int) -> Any:
    return frame.iloc[:, j] if is_pandas(frame) else frame.to_series(j)


def _levels(column: Any, name: str) -> tuple[list[Any], Ints]:
    """Declared levels count, whether or not they occur."""
    codes, found = as_labels(column, name, None)
    levels = declared_order(column) or found.tolist()
    if all(isinstance(level, bool) for level in levels):
        levels = declared_order(column) or [False, True]
    return levels, _positions(found.tolist(), levels, name)[codes]


def _codes(column: Any, levels: list[Any], name: str) -> Ints:
    if not len(column):
        return np.empty(0, np.int64)
    codes, found = as_labels(column, name, None)
    return _positions(found.tolist(), levels, name)[codes]


def _positions(found: list[Any], levels: list[Any], name: str) -> Ints:
    position = {level: k for k, level in enumerate(levels)}
    if unseen := [level for level in found if level not in position]:
        raise ValueError(
            f"{name} has levels that the model has not seen: {list_some(unseen)}. Its levels are "
            f"{list_some(levels)}."
        )
    return np.array([position[level] for level in found], np.int64)


def _replaced(frame: Any, columns: dict[int, Ints]) -> Any:
    if not columns:
        return frame
    if not is_pandas(frame):
        series = sys.modules["polars"].Series
        return frame.with_columns(series(frame.columns[j], codes) for j, codes in columns.items())
    frame = frame.copy(deep=False)
    for j, codes in columns.items():
        frame.isetitem(j, codes)
    return frame
