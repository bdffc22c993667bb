"""What an expression evaluates to: a vector of numbers (NaN if missing), a factor, or a matrix."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.inputs.frames import list_some
from pyrglm.inputs.labels import as_labels, spelt
from pyrglm.inputs.tables import NUMBERS, content

Kind = Literal["logical", "text", "factor", "ordered"]


class Factor(NamedTuple):
    """Text and logical values are held as factors too. A missing value has the code -1."""

    codes: Ints
    levels: tuple[Any, ...]
    kind: Kind

    def by_row(self, by_level: Sequence[Any] | np.ndarray, missing: Any) -> np.ndarray:
        return np.append(by_level, missing)[self.codes]

    def recoded(self, levels: Sequence[Any], kind: Kind) -> "Factor":
        """A value that is not among the levels becomes missing."""
        position = {_key(level): k for k, level in enumerate(levels)}
        places = np.array([position.get(_key(level), -1) for level in self.levels], np.int64)
        return Factor(self.by_row(places, -1), tuple(levels), kind)

    def conformed(self, levels: Sequence[Any], kind: Kind) -> "Factor":
        """On the levels of the rows that a formula learnt from. Any other value is an error."""
        known = self.recoded(levels, kind)
        if (is_new := known.codes < np.minimum(self.codes, 0)).any():
            row = int(is_new.argmax())
            raise ValueError(
                f"row {row} has the new level {self.levels[self.codes[row]]!r}, but the known "
                f"levels are {list_some(levels)}."
            )
        return known

    def compacted(self) -> "Factor":
        """Without the levels that do not occur."""
        counts = np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]
        return self.recoded([self.levels[k] for k in np.flatnonzero(counts)], self.kind)


class Columns(NamedTuple):
    values: Floats
    names: tuple[str, ...]


Value = np.ndarray | Factor | Columns


def plain_numbers(values: np.ndarray) -> np.ndarray:
    """Integers stay integers, since R spells large ones differently as levels."""
    return values.astype(np.float64, copy=False) if values.dtype.kind == "f" else values


def read_column(column: Any, name: str) -> Value:
    """A pandas Series."""
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "iufb":
        values = plain_numbers(column.to_numpy())
        return logical(values) if dtype.kind == "b" else values
    if dtype == "category":
        kind: Kind = "ordered" if dtype.ordered else "factor"
        codes = column.array.codes.astype(np.int64)
        return Factor(codes, tuple(map(_plain, dtype.categories.tolist())), kind)
    if content(column, name) in {*NUMBERS, None}:
        is_whole = dtype.kind in "iu" and not column.hasnans
        return column.to_numpy(np.int64) if is_whole else column.to_numpy(float, na_value=np.nan)
    codes, found = column.factorize()
    unsorted = Factor(codes, tuple(map(_plain, found.tolist())), "text")
    if all(isinstance(level, bool) for level in unsorted.levels):
        return unsorted.recoded((False, True), "logical")
    return _sorted(unsorted)


def text(value: str) -> Factor:
    return Factor(np.zeros(1, np.int64), (value,), "text")


def logical(is_true: Bools, is_missing: Bools | bool = False) -> Factor:
    return Factor(np.where(is_missing, -1, is_true), (False, True), "logical")


def as_numbers(value: Value) -> Floats:
    if isinstance(value, np.ndarray):
        return value.astype(np.float64, copy=False)
    if isinstance(value, Columns):
        if len(value.names) > 1:
            raise TypeError(f"it needs one column, but has {len(value.names)}.")
        return value.values[:, 0]
    if value.kind != "logical":
        raise TypeError("it needs numbers, but has text or categories.")
    return value.by_row([0.0, 1.0], np.nan)


def as_factor(value: Value) -> Factor:
    """Numbers that R spells alike share a level."""
    if isinstance(value, Factor):
        return value
    numbers = value if isinstance(value, np.ndarray) else as_numbers(value)
    found, codes = np.unique(numbers, return_inverse=True)
    levels = {_key(level): level for level in found.tolist() if level == level}
    return Factor(codes, tuple(found.tolist()), "factor").recoded(list(levels.values()), "factor")


def is_text(value: Value) -> bool:
    return isinstance(value, Factor) and value.kind != "logical"


def on_shared_levels(values: Sequence[Value]) -> list[Factor]:
    factors = [as_factor(value) for value in values]
    levels = {_key(level): level for factor in factors for level in factor.levels}
    shared = _sorted(Factor(np.empty(0, np.int64), tuple(levels.values()), "text")).levels
    return [factor.recoded(shared, "text") for factor in factors]


def missing_rows(value: Value) -> Bools:
    if isinstance(value, Factor):
        return value.codes < 0
    return np.isnan(value.values.max(axis=1) if isinstance(value, Columns) else value)


def rows_of(value: Value, rows: Bools) -> Value:
    if isinstance(value, Factor):
        return value._replace(codes=value.codes[rows])
    return value._replace(values=value.values[rows]) if isinstance(value, Columns) else value[rows]


def as_list(value: Value) -> list[Any]:
    """The entries of a short vector, such as an argument that lists levels."""
    if isinstance(value, Factor):
        return [value.levels[code] for code in value.codes if code >= 0]
    return as_numbers(value).tolist()


def single(value: Any, name: str) -> Any:
    """An argument that takes one number, text or flag. A default is already that."""
    if not isinstance(value, Value):
        return value
    if len(entries := as_list(value)) != 1:
        raise ValueError(f"{name} must be a single value, but it has {len(entries)}.")
    return entries[0]


def _key(level: Any) -> str:
    """Levels are matched by their spelling, as in R, and so 2, 2.0 and "2" are one."""
    return f"{level + 0.0:.15g}" if isinstance(level, float) else spelt(level)


def _plain(level: Any) -> Any:
    level = level.item() if isinstance(level, np.generic) else level
    return level if isinstance(level, str | int | float) else str(level)


def _sorted(factor: Factor) -> Factor:
    if not factor.levels:
        return factor
    order = as_labels(np.fromiter(factor.levels, object), "The levels", None).levels
    return factor.recoded(order.tolist(), factor.kind)
