"""Every column of x as a group of spline columns, for sparse additive models."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.columns import as_positions, names_or_default
from pyrglm.inputs.counts import as_counts
from pyrglm.inputs.frames import Names, column_names, is_pandas, list_some, require_same_index
from pyrglm.inputs.matrices import as_matrix, as_new_matrix
from pyrglm.inputs.options import choice, suggests_arguments, whole_number
from pyrglm.inputs.values import as_dense, require_finite_matrix
from pyrglm.results.frozen import FrozenArrays
from pyrglm.splines.bases import (
    Basis,
    BSplineBasis,
    NaturalBasis,
    TruncatedPowerBasis,
    quantile_knots,
)
from pyrglm.warn import warn

_BASES = {"ns": NaturalBasis, "bs": BSplineBasis, "tp": TruncatedPowerBasis}


@dataclass(frozen=True, eq=False, repr=False)
class SplineExpansion(FrozenArrays):
    """The result of `expand_spline`.

    Attributes
    ----------
    x : (n, p df) array
        The basis: df columns for each variable in turn.
    originalx : (n, p) array
        The variables themselves.
    variables : tuple of str
        Their names, which label the groups.
    type : str
        The kind of spline.
    bases : tuple of callables
        Each variable's basis.
    columns, index : tuple and pandas.Index, or None
        The labels of the original columns and rows, if they had any.
    """

    x: Floats
    originalx: Floats
    variables: tuple[str, ...]
    type: str
    bases: tuple[Basis, ...]
    columns: Names | None
    index: Any

    @property
    def df(self) -> int:
        """The number of columns for each variable."""
        return self.bases[0].df

    @property
    def degree(self) -> int:
        """The degree of the polynomial pieces."""
        return self.bases[0].degree

    @property
    def group(self) -> np.ndarray:
        """For each column of `x`, the name of its variable."""
        return np.repeat(self.variables, self.df)

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the columns of `x`: age_1, age_2, ..."""
        return tuple(f"{name}_{k + 1}" for name in self.variables for k in range(self.df))

    @property
    def knots(self) -> list[Floats]:
        """Each variable's interior knots."""
        return [basis.knots for basis in self.bases]

    @property
    def boundary(self) -> list[tuple[float, float]]:
        """Each variable's boundary knots."""
        return [basis.boundary for basis in self.bases]

    def expand(self, newx: Any, name: str = "newx") -> Floats:
        """The basis at new rows of the original variables. A frame is matched by name.

        Errors refer to the rows as `name`.
        """
        rows = as_new_matrix(newx, name, self.columns, len(self.bases))
        return _expand(self.bases, as_dense(rows, name, 1 + self.df))

    def position(self, variable: Any) -> int:
        """Where a variable, given by name or position, is among the original columns."""
        names = self.variables if variable in self.variables else self.columns
        return int(as_positions([variable], "variable", names, len(self.bases))[0])

    def expand_variable(self, variable: Any, values: Any) -> Floats:
        """One variable's (len(values), df) basis."""
        return self.bases[self.position(variable)](
            as_dense(as_new_matrix(values, "values", None, 1), "values")[:, 0]
        )

    def __repr__(self) -> str:
        n, p = self.originalx.shape
        return f"SplineExpansion({n} rows, {p} variables, df={self.df}, type={self.type!r})"


@suggests_arguments
def expand_spline(
    x: Any, df: int = 3, degree: int = 3, type: str = "ns", *, weights: Any = None
) -> SplineExpansion:
    """Expand each column of x in a spline basis with no intercept, as one group of columns.

    The interior knots are at equally spaced quantiles, and the boundary knots at the extremes.
    A constant column gives columns of 0.

    Parameters
    ----------
    x : (n, p) array or data frame
        The variables.
    df : int
        The number of columns for each variable.
    degree : int
        The degree of the polynomial pieces. Natural splines are always cubic.
    type : "ns", "bs" or "tp"
        R's natural splines, R's B-splines, or truncated powers of the variable scaled to [0, 1].
        With an intercept, the last two span the same functions.
    weights : (n,) array, optional
        For the knots, a row of weight 2 counts as two rows, and one of weight 0 as none.

    Examples
    --------
    >>> basis = pyrglm.expand_spline(np.arange(20.0).reshape(10, 2), df=2)
    >>> basis.x.shape, basis.names
    ((10, 4), ('V1_1', 'V1_2', 'V2_1', 'V2_2'))
    >>> basis.expand([[9.0, 30.0]]).round(3)
    array([[ 0.566, -0.211, -0.168,  2.334]])
    """
    type = choice(type, "type", _BASES)
    df, degree = whole_number(df, "df", 1), whole_number(degree, "degree", 1)
    natural = type == "ns"
    if natural and degree != 3:
        warn(f"Natural splines are cubic, so degree={degree} is ignored.")
        degree = 3
    count = df - 1 if natural else df - degree
    if count < 0:
        raise ValueError(f"df must be at least the degree, {degree}, not {df}.")
    columns = column_names(x)
    raw = np.array(as_dense(as_matrix(x), "x", 1 + df), order="F")
    require_finite_matrix(raw, "x", columns)
    require_same_index(x=x, weights=weights)
    bases = tuple(
        _BASES[type](
            quantile_knots(column, count, natural, counts=counts),
            tuple(column[[0, -1]].tolist()),
            degree,
        )
        for column, counts in _sorted_columns(raw, as_counts(weights, len(raw)))
    )
    variables, index = _group_labels(columns, len(bases)), x.index if is_pandas(x) else None
    return SplineExpansion(_expand(bases, raw), raw, variables, type, bases, columns, index)


def _sorted_columns(raw: Floats, counts: Floats | None) -> Iterator[tuple[Floats, Floats | None]]:
    """Each column on the rows that count, with their counts in its order."""
    if counts is None:
        yield from ((column, None) for column in np.sort(raw.T))
        return
    rows = np.flatnonzero(counts)
    for column in raw.T:
        order = rows[column[rows].argsort()]
        yield column[order], counts[order]


def _group_labels(columns: Names | None, p: int) -> tuple[str, ...]:
    labels = tuple(map(str, names_or_default(columns, p)))
    if repeated := [label for label, count in Counter(labels).items() if count > 1]:
        raise ValueError(f"x has repeated column names: {list_some(repeated)}.")
    # Group 0 is the unpenalised one, so a frame with numbered columns takes the default names.
    return _group_labels(None, p) if "0" in labels else labels


def _expand(bases: tuple[Basis, ...], raw: Floats) -> Floats:
    df = bases[0].df
    expanded = np.empty((len(raw), len(bases) * df), order="F")
    for j, basis in enumerate(bases):
        expanded[:, j * df : (j + 1) * df] = basis(raw[:, j])
    return expanded
