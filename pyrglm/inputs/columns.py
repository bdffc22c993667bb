"""Arguments that pick columns, or give one number per column."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from pyrglm.arrays import Floats, Ints, Numbers
from pyrglm.inputs.frames import Names, is_pandas
from pyrglm.inputs.options import did_you_mean
from pyrglm.inputs.values import as_dense_numbers


def names_or_default(columns: Names | None, p: int) -> Names:
    """The columns' own names, or R's: V1, V2, ..."""
    return tuple(f"V{j + 1}" for j in range(p)) if columns is None else columns


def as_positions(value: Any, name: str, columns: Names | None, p: int) -> Ints:
    """Column positions, from positions (counted from 0), names or a mask of length p."""
    if isinstance(value, tuple) and len(value) == 1 and isinstance(value[0], np.ndarray):
        value = value[0]  # as numpy.where returns it
    if isinstance(value, np.ndarray):
        items = value.ravel().tolist()
    elif isinstance(value, Iterable) and not isinstance(value, str):
        items = list(value)
    else:
        items = [] if value is None else [value]
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        if len(items) != p:
            raise ValueError(f"{name} is a mask of {len(items)} values, but x has {p} columns.")
        return np.flatnonzero(items)
    positions: list[int] = []
    by_name: dict[Any, list[int]] = {}
    for item in items:
        if type(item) is int or isinstance(item, Real):
            positions.append(_position(item, name, p))
            continue
        by_name = by_name or _positions_by_name(columns, p)
        positions += _look_up(item, name, by_name)
    return np.array(positions, dtype=np.int64)


def per_column(value: Any, name: str, columns: Names | None, p: int, default: float) -> Floats:
    """One number per column, from a single number, a vector, or a dict or Series by column.

    Columns that a dict leaves out get `default`. Infinity is allowed.
    """
    if isinstance(value, Mapping):
        values = np.full(p, default)
        by_name = _positions_by_name(columns, p)
        for key, item in zip(value, as_dense_numbers(list(value.values()), name), strict=True):
            is_position = isinstance(key, Real)
            values[_position(key, name, p) if is_position else _look_up(key, name, by_name)] = item
    else:
        values = as_dense_numbers(value, name).flatten()
        if values.size not in (1, p):
            raise ValueError(f"{name} has {values.size} values, but x has {p} columns.")
        if columns is not None and is_pandas(value):
            values = in_column_order(values, value.index.tolist(), name, columns)
        values = np.full(p, values)
    if np.isnan(values).any():
        raise ValueError(f"{name} has a missing value (NaN) at column {np.isnan(values).argmax()}.")
    return values


def in_column_order(values: Numbers, labels: list[Any], name: str, columns: Names) -> Numbers:
    """A Series in the order of the columns; one with a default index is already in order."""
    if labels in (list(columns), list(range(len(labels)))):
        return values
    position = {label: i for i, label in enumerate(labels)}
    for column in columns:
        if column not in position:
            raise ValueError(f"{name} is labelled by column, but has no entry for {column!r}.")
    return values[[position[column] for column in columns]]


def _position(item: Any, name: str, p: int) -> int:
    if not 0 <= item < p or item != int(item):
        raise ValueError(
            f"{name} has position {item}, but the columns of x count from 0 to {p - 1}."
        )
    return int(item)


def _positions_by_name(columns: Names | None, p: int) -> dict[Any, list[int]]:
    by_name: dict[Any, list[int]] = {}
    for j, column in enumerate(names_or_default(columns, p)):
        by_name.setdefault(column, []).append(j)
    return by_name


def _look_up(column: Any, name: str, by_name: dict[Any, list[int]]) -> list[int]:
    if isinstance(column, list) or column not in by_name:
        raise ValueError(
            f"{name} has {column!r}, which is not a column of x.{did_you_mean(column, by_name)}"
        )
    return by_name[column]
