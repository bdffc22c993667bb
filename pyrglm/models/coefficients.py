"""Coefficients along a path: interpolation between lambdas, and the linear predictor."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array, hstack

from pyrglm.arrays import Floats, Ints, Matrix, take_rows
from pyrglm.selection.cross_validation import Predictor

_BLOCK = 1 << 15  # numbers in a block of rows or of predictions; it stays in the cache
_MIN_BLOCK_ROWS = 16
_SPARSE_BLOCK = 1 << 18  # stored entries copied at a time


class Blend(NamedTuple):
    """New solution k is (1 - share[k]) * solution left[k] + share[k] * solution right[k]."""

    left: Ints
    right: Ints
    share: Floats

    def apply(self, by_solution: Floats) -> Floats:
        """Blend anything that is linear in the solutions, which run along its last axis."""
        start, blended = by_solution[..., self.left], by_solution[..., self.right]
        blended -= start
        blended *= self.share
        blended += start
        return blended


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
    def from_path(cls, a0: Floats, beta: csc_array) -> "Coefficients":
        p, stored = beta.shape[0], len(beta.data)
        if stored == p * len(a0) and beta.has_sorted_indices:  # ridge: dense already
            return cls(a0, np.arange(p), beta.data.reshape(len(a0), p).T)
        if p * len(a0) <= max(_BLOCK // 4, 2 * stored):  # small, or mostly filled
            values = beta.toarray(order="F")
            columns = np.nonzero(values.any(axis=1))[0]
            return cls(a0, columns, values if len(columns) == p else values[columns])
        columns = np.flatnonzero(np.bincount(beta.indices))
        return cls(a0, columns, beta[columns].toarray(order="F"))

    def blended(self, blend: Blend) -> "Coefficients":
        return Coefficients(blend.apply(self.a0), self.columns, blend.apply(self.values))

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

    def predictor(self, x: Matrix, offset: Floats | None, blend: Blend) -> Predictor:
        """For held-out rows. It blends the coefficients or the predictions, whichever are fewer."""

        def predict(rows: Ints, at: slice) -> Iterator[tuple[Ints, Floats]]:
            part = Blend(blend.left[at], blend.right[at], blend.share[at])
            if len(self.columns) < len(rows):
                return self.blended(part)._predict_rows(x, offset, rows)
            return ((block, part.apply(eta)) for block, eta in self._predict_rows(x, offset, rows))

        return predict

    def _predict_rows(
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
                taken = take_rows(x, block)
                eta = (taken if used == p else taken[:, self.columns]) @ self.values
            eta += self.a0
            if offset is not None:
                eta += offset[block][:, None]
            yield block, eta


def _gather_sparse(x: csc_array, rows: Ints, columns: Ints) -> csr_array:
    stored = np.cumsum(x.indptr[columns + 1] - x.indptr[columns])
    groups = np.split(columns, np.flatnonzero(np.diff(stored // _SPARSE_BLOCK)) + 1)
    parts = [x[:, group][rows] for group in groups]
    return csr_array(parts[0] if len(parts) == 1 else hstack(parts, format="csc"))
