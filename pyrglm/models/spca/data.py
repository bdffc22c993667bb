"""x as sparse PCA sees it: centred and scaled rows, or a Gram matrix."""

from typing import Any, Literal, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Matrix
from pyrglm.inputs.counts import as_counts
from pyrglm.inputs.frames import Names, column_names, require_same_index
from pyrglm.inputs.matrices import as_matrix, as_new_matrix
from pyrglm.inputs.squares import ASYMMETRY, as_square, require_symmetric
from pyrglm.inputs.values import as_dense, require_finite_matrix
from pyrglm.memory import FEWER_COLUMNS, require_memory
from pyrglm.models.centred import CentredColumns
from pyrglm.models.running import refuse_values
from pyrglm.pca import spectrum
from pyrglm.pca.spectrum import Spectrum
from pyrglm.warn import warn

Shift = Floats | Literal[False]

_WIDEST_SPARSE_GRAM = 500
_COPIES = 4  # of a dense x or of its Gram matrix, that a fit holds at once
_BLOCK = 1 << 16  # the values in a dense block of sparse x


class Rows:
    """X: x less `center`, over `scale`, with each row times the root of its weight.

    Dense x is copied, and sparse x stays as it is.
    """

    def __init__(
        self, x: Matrix, names: Names | None, center: bool, scale: bool, weights: Floats | None
    ) -> None:
        self.n, self.p = x.shape
        self.names, self.x, self.weights = names, x, weights
        counts = np.ones(self.n) if weights is None else weights
        self.total, self._roots = float(counts.sum()), np.sqrt(counts)[:, None]
        self._columns: CentredColumns | None = None
        if isinstance(x, np.ndarray):
            # Taking off one row leaves a constant column exactly 0, and a large mean small.
            origin = x[counts.argmax()]
            self._dense = x - origin if center else x.copy(order="K")
            means = (counts / self.total) @ self._dense
            if center:
                self._dense -= means
                means += origin
            if weights is not None:
                self._dense *= self._roots
            squares = np.einsum("ij,ij->j", self._dense, self._dense)
        else:
            self._columns = CentredColumns(x, counts / self.total, center)
            means = self._columns.centres
            squares = self.total * self._columns.sd**2 * self._columns.varies
            squares = squares if center else counts @ x.power(2)
        self._varies = squares > 0
        self._divisors = np.ones(self.p)
        self.trace = float(squares.sum())
        if scale and self.trace < np.inf:
            self._divisors[self._varies] = np.sqrt(squares[self._varies] / (self.total - 1))
            self.trace = (self.total - 1) * np.count_nonzero(self._varies)
            if self._columns is None:
                self._dense /= self._divisors
        self.center: Shift = means if center else False
        self.scale: Shift = self._divisors if scale else False

    def times(self, b: Floats) -> Floats:
        if self._columns is None:
            return self._dense @ b
        return self._roots * self.scores(b)

    def scores(self, b: Floats) -> Floats:
        """X b without the weights."""
        if self._columns is not None:
            return self._columns.times(b * (self._varies / self._divisors)[:, None])
        if self.weights is None:
            return self._dense @ b
        return (self.x - self.center) @ (b / self._divisors[:, None])

    def transposed_times(self, scores: Floats) -> Floats:
        if self._columns is None:
            return (scores.T @ self._dense).T
        product = self._columns.transposed_times(self._roots * scores, self._varies)
        return product / self._divisors[:, None]

    def gram_times(self, b: Floats) -> Floats:
        return self.transposed_times(self.times(b))

    def dense(self) -> Floats:
        if isinstance(self.x, np.ndarray):
            return self._dense
        x = as_dense(self.x, "x", _COPIES)
        return (x - self.center) * (self._varies / self._divisors) * self._roots

    def spectrum(self, k: int, in_full: bool = False) -> Spectrum:
        """Unless it is wanted `in_full`, large sparse x gives only its leading eigenpairs."""
        n, p = self.n, self.p
        # With k near the shorter side, the loadings or the scores are as large as a dense x.
        if self._columns is None or 2 * k >= min(n, p) or (in_full and p > n):
            return spectrum.of_rows(self.dense(), k)
        if not in_full and p > min(n, _WIDEST_SPARSE_GRAM):
            return spectrum.of_products(self.gram_times, self.trace, p, k)
        require_memory(8.0 * _COPIES * p * p, f"The Gram matrix of {p:,} columns", FEWER_COLUMNS)
        blocks = np.array_split(np.eye(p), min(p, 1 + n * p // _BLOCK), axis=1)
        return spectrum.of_gram(np.hstack([self.gram_times(block) for block in blocks]), k)


def read_rows(x: Any, center: bool, scale: bool, drop_missing: bool, weights: Any = None) -> Rows:
    require_same_index(x=x, weights=weights)
    names, matrix = column_names(x), as_matrix(x)
    return _checked_rows(matrix, names, center, scale, drop_missing, weights)


def reread_rows(
    x: Any,
    names: Names | None,
    p: int,
    center: Shift,
    scale: Shift,
    drop_missing: bool,
    weights: Any = None,
) -> Rows:
    """The data of a fit once more, with its columns in any order."""
    matrix = as_new_matrix(x, "x", names, p, finite=False)
    return _checked_rows(
        matrix, names, center is not False, scale is not False, drop_missing, weights
    )


def _checked_rows(
    x: Matrix, names: Names | None, center: bool, scale: bool, drop_missing: bool, weights: Any
) -> Rows:
    if x.shape[0] < 2:
        raise ValueError(f"x needs at least 2 rows without missing values, but has {x.shape[0]}.")
    if (counts := as_counts(weights, x.shape[0])) is not None and np.count_nonzero(counts) < 2:
        raise ValueError("x needs at least 2 rows of positive weight, but has 1.")
    with np.errstate(invalid="ignore", over="ignore"):
        rows = Rows(x, names, center, scale, counts)
    if rows.trace == 0:
        raise ValueError(
            "x has no variance to explain: its columns are constant, or too small to square."
        )
    if rows.trace < np.inf:
        return rows
    if drop_missing and counts is None and (missing := _missing_rows(x, names)).any():
        warn(
            f"Dropped {missing.sum()} of the {len(missing)} rows of x for missing values; the "
            f"first is row {missing.argmax()}."
        )
        return _checked_rows(x[np.flatnonzero(~missing)], names, center, scale, False, None)
    refuse_values(x, names)


def _missing_rows(x: Matrix, names: Names | None) -> np.ndarray:
    """An infinite value is an error, found while the rows still have the user's positions."""
    filled = x.copy()
    values = filled if isinstance(filled, np.ndarray) else filled.data
    values[np.isnan(values)] = 0
    require_finite_matrix(filled, "x", names)
    return np.isnan(x.max(axis=1) if isinstance(x, np.ndarray) else x @ np.zeros(x.shape[1]))


class Gram(NamedTuple):
    """A symmetric matrix with no negative eigenvalue."""

    matrix: Floats
    names: Names | None
    values: Floats  # descending
    vectors: Floats

    @property
    def trace(self) -> float:
        return float(self.matrix.trace())

    def gram_times(self, b: Floats) -> Floats:
        return self.matrix @ b


def read_gram(x: Any) -> Gram:
    names, matrix = column_names(x), as_square(x, "x", " For data, use type='predictor'.")
    require_symmetric(matrix, "x", names)
    matrix = (matrix + matrix.T) / 2
    values, vectors = np.linalg.eigh(matrix)
    if values[-1] <= 0:
        raise ValueError("x has no variance to explain: it has no positive eigenvalue.")
    if values[0] < -ASYMMETRY * values[-1]:
        warn(
            f"x is not a Gram matrix: its eigenvalues go down to {values[0]:.3g}. The negative "
            "ones are taken as 0."
        )
    if values[0] < 0:
        matrix = (vectors * np.maximum(values, 0.0)) @ vectors.T
    return Gram(matrix, names, values[::-1], vectors[:, ::-1])
