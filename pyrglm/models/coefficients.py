"""Coefficients along a path: interpolation between lambdas, and the linear predictor."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array, hstack

from pyrglm.arrays import Bools, Floats, Ints, Matrix, take_rows
from pyrglm.blocks import Blocks, Source
from pyrglm.inputs.values import require_finite_matrix
from pyrglm.memory import require_memory
from pyrglm.selection.block_scoring import BlockPredictor
from pyrglm.selection.scoring import Predictor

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
        start = by_solution[..., self.left]
        if not np.count_nonzero(self.share):
            return np.add(start, 0.0, out=start)  # no negative zeros, as below
        blended = by_solution[..., self.right]
        blended -= start
        blended *= self.share
        blended += start
        return blended

    def take(self, at: slice | Ints) -> "Blend":
        return Blend(self.left[at], self.right[at], self.share[at])

    def after(self, predictor: Predictor) -> Predictor:
        """A predictor for these blends, which predicts each solution that they use only once."""
        if isinstance(predictor, BlockPredictor):
            return predictor.mapped(self.apply)

        def predict(rows: Ints, at: slice | Ints) -> Iterator[tuple[Ints, Floats]]:
            left, right, share = self.take(at)
            used = np.flatnonzero(np.bincount(np.concatenate((left, right))))
            part = Blend(used.searchsorted(left), used.searchsorted(right), share)
            return ((block, part.apply(eta)) for block, eta in predictor(rows, used))

        return predict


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
    """Several solutions, stored for just the columns that some of them use.

    Solutions run along the last axis. With several responses, those run along the one before.
    """

    a0: Floats
    columns: Ints
    values: Floats  # for each of those columns, an array shaped like a0

    @classmethod
    def from_path(cls, a0: Floats, beta: csc_array) -> "Coefficients":
        """`beta` has a column for each entry of `a0`, in C order."""
        (p, count), stored = beta.shape, len(beta.data)
        if stored == p * count and beta.has_sorted_indices:  # ridge: dense already
            columns, values = np.arange(p), beta.data.reshape(count, p).T
        elif p * count <= max(_BLOCK // 4, 2 * stored):  # small, or mostly filled
            values = beta.toarray(order="F")
            columns = np.nonzero(values.any(axis=1))[0]
            values = values if len(columns) == p else values[columns]
        else:
            columns = np.flatnonzero(np.bincount(beta.indices))
            values = beta[columns].toarray(order="F")
        return cls(a0, columns, values.reshape(len(columns), *a0.shape))

    @classmethod
    def joined(cls, parts: Sequence["Coefficients"], axis: int = -1) -> "Coefficients":
        """More solutions side by side, or with an axis of -2, more responses."""
        columns = np.flatnonzero(np.bincount(np.concatenate([part.columns for part in parts])))
        return cls(
            np.concatenate([part.a0 for part in parts], axis),
            columns,
            np.concatenate([part._on(columns) for part in parts], axis),
        )

    def is_used(self) -> Bools:
        """Columns by solutions: whether some response has a non-zero coefficient."""
        return np.asarray(self.values != 0 if self.a0.ndim == 1 else self.values.any(axis=1))

    def blended(self, blend: Blend) -> "Coefficients":
        return Coefficients(blend.apply(self.a0), self.columns, blend.apply(self.values))

    def linear_predictor(self, x: Source, offset: Floats | None) -> Floats:
        """For each row of x, an array shaped like a0."""
        (n, p), values = x.shape, self.values
        require_memory(8.0 * n * self.a0.size, f"Predictions for {n:,} rows", "Ask for fewer.")
        if isinstance(x, Blocks):
            product = x.times(values.reshape(len(values), self.a0.size), self.columns)
            if not np.isfinite(product).all():
                require_finite_matrix(x, "x")
            return self._completed(product, offset)
        idle_cost = (p - len(self.columns)) * (16 + self.a0.size)
        if isinstance(x, np.ndarray) and idle_cost < 50 * len(self.columns):
            values = self._on(np.arange(p))  # cheaper than gathering the columns
        elif len(self.columns) < p:
            x = x[:, self.columns]
        return self._completed(x @ values.reshape(len(values), self.a0.size), offset)

    def predictor(self, x: Source, offset: Floats | None, blend: Blend) -> Predictor:
        """For held-out rows. It blends the coefficients or the predictions, whichever are fewer."""
        if isinstance(x, Blocks):
            return BlockPredictor(x, offset, *self.blended(blend))

        def predict(rows: Ints, at: slice | Ints) -> Iterator[tuple[Ints, Floats]]:
            part = blend.take(at)
            if len(self.columns) < len(rows):
                return self.blended(part)._predict_rows(x, offset, rows)
            return ((block, part.apply(eta)) for block, eta in self._predict_rows(x, offset, rows))

        return predict

    def _on(self, columns: Ints) -> Floats:
        """The values on columns that include these solutions' own."""
        if len(columns) == len(self.columns):
            return self.values
        values = np.zeros((len(columns), *self.a0.shape))
        values[columns.searchsorted(self.columns)] = self.values
        return values

    def _completed(self, product: Floats, offset: Floats | None) -> Floats:
        eta = product.reshape(len(product), *self.a0.shape)
        eta += self.a0
        if offset is not None:
            eta += offset[..., None]
        return eta

    def _predict_rows(
        self, x: Matrix, offset: Floats | None, rows: Ints
    ) -> Iterator[tuple[Ints, Floats]]:
        """Blocks of `rows`, each with its linear predictor. x is never copied whole."""
        p, used = x.shape[1], len(self.columns)
        values = self.values.reshape(used, self.a0.size)
        whole_rows = 4 * used > p
        width = p if whole_rows else used
        if not isinstance(x, np.ndarray):
            gathered, width = _gather_sparse(x, rows, self.columns), 0
        step = max(_MIN_BLOCK_ROWS, _BLOCK // max(width, self.a0.size))
        for start in range(0, len(rows), step):
            block = rows[start : start + step]
            if not isinstance(x, np.ndarray):
                eta = gathered[start : start + step] @ values
            elif not whole_rows:
                eta = x[block[:, None], self.columns] @ values
            else:
                taken = take_rows(x, block)
                eta = (taken if used == p else taken[:, self.columns]) @ values
            yield block, self._completed(eta, None if offset is None else offset[block])


def split_columns(beta: csc_array, count: int) -> list[csc_array]:
    """`count` blocks of equal width, side by side."""
    p, width = beta.shape[0], beta.shape[1] // count
    blocks = []
    for k in range(count):
        bounds = beta.indptr[k * width : (k + 1) * width + 1]
        stored = slice(bounds[0], bounds[-1])
        arrays = beta.data[stored].copy(), beta.indices[stored].copy(), bounds - bounds[0]
        blocks.append(csc_array(arrays, shape=(p, width)))
    return blocks


def _gather_sparse(x: csc_array, rows: Ints, columns: Ints) -> csr_array:
    stored = np.cumsum(x.indptr[columns + 1] - x.indptr[columns])
    groups = np.split(columns, np.flatnonzero(np.diff(stored // _SPARSE_BLOCK)) + 1)
    parts = [x[:, group][rows] for group in groups]
    return csr_array(parts[0] if len(parts) == 1 else hstack(parts, format="csc"))
