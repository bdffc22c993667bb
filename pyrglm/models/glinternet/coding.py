"""Which columns of x are factors, and the matrix that holds their codes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.designs.pair_variables import Layout
from pyrglm.inputs.columns import names_or_default, per_column
from pyrglm.inputs.factors import code_factors, code_new_factors
from pyrglm.inputs.frames import Names, column_names, is_frame, list_some
from pyrglm.inputs.matrices import as_matrix, as_new_matrix
from pyrglm.inputs.values import as_dense, require_finite_matrix

_COPIES = 6  # of a dense x, in a fit: itself, its variables, and the search for pairs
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
            x = code_new_factors(x, name, self.names or (), self.labels)
        rows = as_new_matrix(x, name, self.names, len(self.num_levels))
        return self.checked(as_dense(rows, name, 2), name)

    def checked(self, x: Floats, name: str) -> Floats:
        """The finite matrix x, if its factors hold valid codes."""
        x, factors = np.asarray(x), self.num_levels > 1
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


def read_coding(x: Any, num_levels: Any) -> tuple[Coding, Floats]:
    """The columns' description, and x as a dense matrix with each factor as its codes."""
    if num_levels is None and not is_frame(x):
        raise TypeError(
            "num_levels is required unless x is a data frame. Give each column's number of levels, "
            "or 1 if it is continuous; num_levels=1 makes them all continuous."
        )
    names, (coded, factors) = column_names(x), code_factors(x)
    matrix = as_matrix(coded)
    require_finite_matrix(matrix, "x", names)
    p = matrix.shape[1]
    counts = np.ones(p, np.int64)
    counts[list(factors)] = [len(levels) for levels in factors.values()]
    if num_levels is not None:
        counts = _declared_counts(num_levels, names, counts)
    labels: list[list[Any] | None] = [None] * p
    for j, levels in factors.items():
        labels[j] = levels
        if counts[j] < len(levels) and not (counts[j] == 1 and levels == [False, True]):
            raise ValueError(
                f"num_levels is {counts[j]} for column {x.columns[j]!r}, which is a factor with "
                f"{len(levels)} levels: {list_some(levels)}."
            )
    coding = Coding(names, counts, labels)
    return coding, coding.checked(as_dense(matrix, "x", _COPIES), "x")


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
