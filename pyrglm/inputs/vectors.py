"""Arguments with one number, or a few, per row."""

from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.frames import Names, column_names, list_some
from pyrglm.inputs.values import as_dense_numbers, describe_bad, require_finite_matrix


def one_per_row(array: np.ndarray, name: str, n: int | None, matrix: str = "x") -> np.ndarray:
    """The array as a vector of length n; a single column counts as a vector."""
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"{name} must have one value per row, but its shape is {array.shape}.")
    if n is not None and len(array) != n:
        raise ValueError(f"{name} has {len(array)} values, but {matrix} has {n} rows.")
    return array


def as_vector(value: Any, name: str, n: int, matrix: str = "x") -> Floats:
    """A fresh vector of n finite numbers."""
    vector = one_per_row(as_dense_numbers(value, name), name, n, matrix).copy()
    finite = np.isfinite(vector)
    if np.count_nonzero(finite) < n:
        row = np.argmin(finite)
        raise ValueError(f"{name} has {describe_bad(vector[row])} at row {row}.")
    return vector


def as_table(value: Any, name: str, n: int, matrix: str = "x") -> Floats:
    """A fresh C-ordered matrix of finite numbers with n rows. A vector is one column."""
    table = as_dense_numbers(value, name)
    if table.ndim == 1:
        table = table[:, None]
    if table.ndim != 2 or not table.shape[1]:
        raise ValueError(f"{name} must have rows and columns, but its shape is {table.shape}.")
    if len(table) != n:
        raise ValueError(f"{name} has {len(table)} rows, but {matrix} has {n} rows.")
    require_finite_matrix(table, name, column_names(value))
    return table.copy()


def as_offset(
    value: Any, name: str, n: int, labels: np.ndarray | None, matrix: str = "x"
) -> Floats:
    """A number per row or, for responses with these labels, a number per row and response."""
    if labels is None:
        return as_vector(value, name, n, matrix)
    return by_label(as_table(value, name, n, matrix), name, column_names(value), labels)


def by_label(table: Floats, name: str, columns: Names | None, labels: np.ndarray) -> Floats:
    """A column for each label: by name if the columns are named so, and otherwise as they come."""
    if table.shape[1] != len(labels):
        raise ValueError(
            f"{name} needs a column for each of {list_some(labels.tolist())}, but has "
            f"{table.shape[1]}."
        )
    if columns is None or set(columns) != set(labels.tolist()):
        return table
    return table.take([columns.index(label) for label in labels.tolist()], axis=1)


def require_non_negative(values: Floats, name: str) -> None:
    negative = values < 0
    if np.count_nonzero(negative):
        first = tuple(np.argwhere(negative)[0])
        raise ValueError(f"{name} must not be negative, but row {first[0]} has {values[first]:g}.")


def as_weights(value: Any, n: int) -> Floats:
    weights = as_vector(value, "weights", n)
    require_non_negative(weights, "weights")
    if not np.count_nonzero(weights):
        raise ValueError("weights are all zero; at least one row needs a positive weight.")
    return weights


def as_penalties(value: Any, name: str) -> Floats:
    """One or more values of lambda, as a fresh vector in the order given."""
    if isinstance(value, str) and value.startswith("lambda"):
        raise TypeError(
            f"{name} must hold numbers here. Only a cross-validated result, as from cv_glmnet, "
            f"knows {value!r}."
        )
    values = as_dense_numbers(value, name).flatten()
    if not values.size:
        raise ValueError(f"{name} is empty; it needs at least one value.")
    valid = np.isfinite(values) & (values >= 0)
    if not valid.all():
        first = np.argmin(valid)
        raise ValueError(
            f"{name} must be finite and not negative, but position {first} is {values[first]}."
        )
    return values
