"""Arguments with one number per row."""

from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.values import as_dense_numbers, describe_bad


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
