"""Coefficients along a path: interpolation between lambdas, and the linear predictor."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array, hstack

from pyrglm.arrays import Floats, Ints, Matrix

_BLOCK = 1 << 16  # numbers in a block of rows or of predictions; it stays in the cache
_MIN_BLOCK_ROWS = 16
_SPARSE_BLOCK = 1 << 18  # stored entries copied at a time


class Blend(NamedTuple):
    """New solution k is (1 - share[k]) * solution left[k] + share[k] * solution right[k]."""

    left: Ints
    right: Ints
    share: Floats


def interpolate(lambdas: Floats, s: Floats) -> Blend:
    """Linear in lambda along a decreasing path, and clamped to its ends."""
    position = np.interp(-s, -lambdas, np.arange(float(len(lambdas))))
    left = position.astype(np.int64)
    return Blend(left, np.minimum(left + 1, len(lambdas) - 1), position - left)


def by_position(length: int, count: int) -> Blend:
    """The first `count` solutions of a path, repeating its last if it is shorter."""
    positions = np.minimum(np.arange(count), length - 1)
    return Blend(positions, positions, np.zeros(count))


class Coefficients(NamedTuple):
    """Several solutions, stored for just the columns that some of them use."""

    a0: Floats
    columns: Ints
    values: Floats  # those columns by solutions

    @classmethod
    def from_path(cls, a0: Floats, beta: csc_array, blend: Blend | None) -> "Coefficients":
        used = np.zeros(beta.shape[0], dtype=bool)
        used[beta.indices] = True
        columns = used.nonzero()[0]
        values = np.zeros((len(a0), len(columns)))
        solutions = np.arange(len(a0)).repeat(beta.indptr[1:] - beta.indptr[:-1])
        values[solutions, (used.cumsum() - 1)[beta.indices]] = beta.data
        if blend is not None:
            left, right, share = blend
            a0 = a0[left] + share * (a0[right] - a0[left])
            start = values[left]
            values = values[right]
            values -= start
            values *= share[:, None]
            values += start
        return cls(a0, columns, values.T)

    def select(self, solutions: slice) -> "Coefficients":
        return Coefficients(self.a0[solutions], self.columns, self.values[:, solutions])

    def linear_predictor(self, x: Matrix, offset: Floats | None) -> Floats:
        """Rows of x by solutions."""
        values = self.values
        if isinstance(x, np.ndarray) and 4 * len(self.columns) > x.shape[1]:
            values = np.zeros((x.shape[1], len(self.a0)))  # cheaper than gathering the columns
            values[self.columns] = self.values
        elif len(self.columns) < x.shape[1]:
            x = x[:, self.columns]
        eta = x @ values
        eta += self.a0
        if offset is not None:
            eta += offset[:, None]
        return eta

    def predict_rows(
        self, x: Matrix, offset: Floats | None, rows: Ints
    ) -> Iterator[tuple[Ints, Floats]]:
        """Blocks of `rows`, each with its linear predictor. x is never copied whole."""
        p, used = x.shape[1], len(self.columns)
        whole_rows = 4 * used > p
        width = p if whole_rows else used
        if not isinstance(x, np.ndarray):
            gathered, width = _gather_sparse(x, rows, self.columns), 0
        step = max(_MIN_BLOCK_ROWS, _BLOCK // max(width, len(self.a0)))
        for start in range(0, len(rows), step):
            block = rows[start : start + step]
            if not isinstance(x, np.ndarray):
                eta = gathered[start : start + step] @ self.values
            elif not whole_rows:
                eta = x[block[:, None], self.columns] @ self.values
            else:
                eta = (x[block] if used == p else x[block][:, self.columns]) @ self.values
            eta += self.a0
            if offset is not None:
                eta += offset[block][:, None]
            yield block, eta


def _gather_sparse(x: csc_array, rows: Ints, columns: Ints) -> csr_array:
    stored = np.cumsum(x.indptr[columns + 1] - x.indptr[columns])
    groups = np.split(columns, np.flatnonzero(np.diff(stored // _SPARSE_BLOCK)) + 1)
    parts = [x[:, group][rows] for group in groups]
    return csr_array(parts[0] if len(parts) == 1 else hstack(parts, format="csc"))
