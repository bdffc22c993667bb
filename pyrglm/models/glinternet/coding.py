"""Which columns of x are factors, and the matrix that holds their codes."""

import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.designs.pair_variables import Layout
from pyrglm.inputs.columns import names_or_default, per_column
from pyrglm.inputs.frames import Names, column_names, is_frame, is_pandas, list_some
from pyrglm.inputs.labels import as_labels, declared_order
from pyrglm.inputs.matrices import as_matrix, as_new_matrix
from pyrglm.inputs.values import require_finite_matrix

_TEXT = {"boolean", "bytes", "categorical", "string"}
_MOST_LEVELS = 2**31 - 1


class Coding(NamedTuple):
    """By column of x."""

    names: Names | None
    num_levels: Ints
    labels: list[list[Any] | None]  # of the levels, for a column that came as a factor

    @property
    def order(self) -> Ints:
        """The column of each variable. The categorical ones come first."""
        return (self.num_levels == 1).argsort(kind="stable")

    @property
    def layout(self) -> Layout:
        return Layout(self.num_levels[self.order], int(np.count_nonzero(self.num_levels > 1)))

    def variable_names(self) -> list[Any]:
        names = names_or_default(self.names, len(self.num_levels))
        return [names[j] for j in self.order.tolist()]

    def encode(self, x: Any, name: str) -> Floats:
        """New rows as a matrix, with the codes of the fit."""
        if any(self.labels):
            x = self._with_labels_coded(x, name)
        return self.checked(as_new_matrix(x, name, self.names, len(self.num_levels)), name)

    def checked(self, x: Any, name: str) -> Floats:
        """The finite matrix x as a dense one, if its factors hold valid codes."""
        x, factors = (
            np.asarray(x) if isinstance(x, np.ndarray) else x.toarray(),
            self.num_levels > 1,
        )
        codes = x[:, factors]
        is_bad = (codes != np.floor(codes)) | (codes < 0) | (codes >= self.num_levels[factors])
        if np.count_nonzero(is_bad):
            row, place = np.argwhere(is_bad)[0]
            j = factors.nonzero()[0][place]
            label = "" if self.names is None else f" ({self.names[j]!r})"
            raise ValueError(
                f"{name} has the level code {x[row, j]:.15g} at row {row}, column {j}{label}. With "
                f"{self.num_levels[j]} levels, the codes are the whole numbers from 0 to "
                f"{self.num_levels[j] - 1}."
            )
        return x

    def _with_labels_coded(self, x: Any, name: str) -> Any:
        import pandas as pd

        names = self.names or ()
        if is_pandas(x) and x.ndim == 1:
            x = x.to_frame().T if len(names) > 1 else x.to_frame(names[0])
        elif not is_frame(x):
            rows = np.atleast_2d(np.asarray(x, dtype=object))
            rows = rows.reshape(-1, 1) if len(names) == 1 else rows
            if rows.shape[1:] != (len(names),):
                raise ValueError(
                    f"{name} has {rows.shape[1]} columns, but the model has {len(names)}."
                )
            x = pd.DataFrame(rows, columns=pd.Index(names))
        present = column_names(x) or ()
        labels = self.labels
        if present != names:
            by_name = dict(zip(names, self.labels, strict=True))
            labels = [by_name.get(column) for column in present]
        return _replaced(
            x,
            {
                j: _codes(_column(x, j), levels, f"Column {present[j]!r} of {name}")
                for j, levels in enumerate(labels)
                if levels is not None
            },
        )


def read_coding(x: Any, num_levels: Any) -> tuple[Coding, Floats]:
    """The columns' description, and x as a dense matrix with each factor as its codes."""
    names, factors = column_names(x), _factor_columns(x) if is_frame(x) else []
    if num_levels is None and not is_frame(x):
        raise TypeError(
            "num_levels is required unless x is a data frame. Give each column's number of levels, "
            "or 1 if it is continuous; num_levels=1 makes them all continuous."
        )
    found = {j: _levels(_column(x, j), f"Column {x.columns[j]!r} of x") for j in factors}
    matrix = as_matrix(_replaced(x, {j: codes for j, (_, codes) in found.items()}))
    require_finite_matrix(matrix, "x", names)
    p = matrix.shape[1]
    counts = np.ones(p, np.int64)
    counts[factors] = [len(levels) for levels, _ in found.values()]
    if num_levels is not None:
        counts = _declared_counts(num_levels, names, counts)
    labels: list[list[Any] | None] = [None] * p
    for j, (levels, _) in found.items():
        labels[j] = levels
        if counts[j] < len(levels) and not (counts[j] == 1 and levels == [False, True]):
            raise ValueError(
                f"num_levels is {counts[j]} for column {x.columns[j]!r}, which is a factor with "
                f"{len(levels)} levels: {list_some(levels)}."
            )
    coding = Coding(names, counts, labels)
    return coding, coding.checked(matrix, "x")


def _declared_counts(num_levels: Any, names: Names | None, found: Ints) -> Ints:
    """A dict leaves the other columns as they were found."""
    counts = per_column(num_levels, "num_levels", names, len(found), -np.inf)
    if isinstance(num_levels, Mapping):
        counts = np.where(counts == -np.inf, found, counts)
    if (is_bad := (counts < 1) | (counts != np.floor(counts)) | (counts > _MOST_LEVELS)).any():
        raise ValueError(
            f"num_levels must hold whole numbers from 1, but has {counts[is_bad][0]:g} for column "
            f"{is_bad.argmax()}."
        )
    return counts.astype(np.int64)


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
