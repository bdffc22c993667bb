"""Classes, folds and groups: any values, in the order that R gives a factor's levels."""

import sys
import unicodedata
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Ints
from pyrglm.inputs.frames import is_frame, is_pandas, is_polars
from pyrglm.inputs.values import is_missing
from pyrglm.inputs.vectors import one_per_row

# English collation puts these first, in this order, then digits, then letters.
_SYMBOLS = "\t\n\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"


class Labels(NamedTuple):
    """`levels[codes]` is the input. Every level occurs."""

    codes: Ints
    levels: np.ndarray


def english_order(text: str) -> tuple[list[tuple[int, int]], str, list[bool]]:
    """A sort key that compares letters first, then accents, then case (lower first).

    >>> sorted(["Tumor", "control", "Control", "_x", "10", "9"], key=english_order)
    ['_x', '10', '9', 'control', 'Control', 'Tumor']
    """
    accented = unicodedata.normalize("NFD", text.casefold())
    letters = [_rank(char) for char in accented if not unicodedata.combining(char)]
    return letters, accented, [char.isupper() for char in text]


def _rank(char: str) -> tuple[int, int]:
    if char in _SYMBOLS:
        return 0, _SYMBOLS.index(char)
    return 2 if char.isalnum() else 1, ord(char)


def spelt(value: Any) -> str:
    """A level or a number as R spells it: with 15 digits, in the shorter of the two notations.

    >>> [spelt(value) for value in (True, 2.0, 100000, 1e5, 0.00012)]
    ['TRUE', '2', '100000', '1e+05', '0.00012']
    """
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, float):
        return str(value)
    if not np.isfinite(value):
        return str(value).replace("inf", "Inf")
    rounded = float(f"{value:.15g}") + 0.0
    notations = np.format_float_positional, np.format_float_scientific
    return min((notation(rounded, trim="-") for notation in notations), key=len)


def as_labels(value: Any, name: str, n: int | None) -> Labels:
    """Code n labels. A Categorical or Enum keeps its order, less the levels that do not occur."""
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return _numeric_labels(one_per_row(value, name, n), name)
    if is_frame(value) and value.shape[1] == 1:
        value = value.iloc[:, 0] if is_pandas(value) else value.to_series()
    array = one_per_row(_label_array(value), name, n)
    order = declared_order(value)
    if order is None and array.dtype.kind in "biufmM":
        return _numeric_labels(array, name)
    items = array.tolist()
    distinct = dict.fromkeys(items)
    if any(map(is_missing, distinct)):
        raise _missing_label(name, [is_missing(item) for item in items].index(True))
    if order is None:
        order = sorted(distinct, key=_level_order)
    code = {level: k for k, level in enumerate(level for level in order if level in distinct)}
    codes = np.fromiter(map(code.__getitem__, items), dtype=np.int64, count=len(items))
    levels = np.empty(len(code), dtype=array.dtype)
    levels[codes] = array
    return Labels(codes, levels)


def _label_array(value: Any) -> np.ndarray:
    if isinstance(value, np.ma.MaskedArray) and value.mask.any():
        return np.where(value.mask, np.array(None), value.data)
    array = np.asarray(value)
    if isinstance(value, list | tuple) and array.dtype.kind in "US":
        as_given = np.asarray(value, dtype=object)
        if not all(isinstance(item, str) for item in as_given.flat):
            return as_given  # NumPy would turn the numbers among them into text
    return array


def declared_order(value: Any) -> list[Any] | None:
    if is_polars(value):
        is_enum = isinstance(getattr(value, "dtype", None), sys.modules["polars"].Enum)
        return value.dtype.categories.to_list() if is_enum else None
    categories = getattr(getattr(value, "dtype", None), "categories", None)
    return None if categories is None else np.asarray(categories).tolist()


def _level_order(level: Any) -> tuple[bool, Any]:
    return (True, english_order(level)) if isinstance(level, str) else (False, level)


def _numeric_labels(array: np.ndarray, name: str) -> Labels:
    low, high = array[array.argmin()], array[array.argmax()]  # both land on a NaN if there is one
    if low != low:
        raise _missing_label(name, int(array.argmin()))
    if array.dtype.kind == "f" and (low == -np.inf or high == np.inf):
        raise ValueError(f"{name} has an infinite value at row {np.isinf(array).argmax()}.")
    is_high = array == high
    if np.count_nonzero(is_high) + np.count_nonzero(array == low) == len(array):
        return Labels(is_high.astype(np.int64), np.array([low, high]))  # two levels need no sort
    levels, codes = np.unique(array, return_inverse=True)
    return Labels(codes, levels)


def _missing_label(name: str, row: int) -> ValueError:
    return ValueError(f"{name} has a missing value (NaN) at row {row}.")
