"""Dense x, in C or Fortran order."""

from collections.abc import Callable
from typing import cast

import numpy as np

from pyrglm.arrays import Floats, Ints, take_rows
from pyrglm.compiled.lanes import LANES
from pyrglm.compiled.vectors import aligned_zeros
from pyrglm.designs import dense_storage, row_gram
from pyrglm.designs.columns import Storage
from pyrglm.designs.dense_storage import DenseStorage
from pyrglm.designs.design import StoredDesign
from pyrglm.threads import in_shares, pass_threads

# Centring after a product loses the digits of mean / sd, and twice as many in a Gram matrix.
_FARTHEST_IMPLICIT_MEAN = 1e4
_FARTHEST_IMPLICIT_GRAM_MEAN = 4.0
_BLOCK_ENTRIES = 1 << 17
_SMALL_ENTRIES = 12_000_000  # beyond this, copies and workspace stay within half of x
_NO_SPREAD = (np.empty(0, np.int64), np.empty(0), np.empty((0, LANES)))


def _read_only(array: Floats) -> Floats:
    view = array.view()
    view.setflags(write=False)
    return view


def dense_lines(values: Floats) -> DenseStorage:
    """Storage whose lines are the rows of these values."""
    return DenseStorage(_read_only(values), False, *_NO_SPREAD)


class DenseDesign(StoredDesign):
    """A dense x, read in place. Only columns of a C-ordered x are ever gathered."""

    rows_per_block = 4096
    _reserved = 0.0
    shared_gram: Callable[["DenseDesign"], Floats | None] | None = None

    def __init__(self, x: Floats, weights: Floats, centered: bool) -> None:
        super().__init__(x.shape, weights, centered)
        self.by_row = not x.flags.f_contiguous
        self._hold(x)
        if centered and self._farthest_mean > _FARTHEST_IMPLICIT_MEAN:
            self._origin = self._stored_center
            self._hold(x - self._origin)
        self._counting = np.arange(max(len(self._values), min(self.n, self.rows_per_block)))

    def _hold(self, x: Floats) -> None:
        self.x = _read_only(x)
        self._values = self.x if self.by_row else self.x.T
        moments, pivot = np.zeros((4, self.p)), int(self.weights.argmax())
        self._in_shares(
            lambda part: dense_storage.moments(
                self._values, self.by_row, self.weights, pivot, part.start, *moments[:2, part]
            ),
            self.p,
        )
        self._take_moments(moments)

    def _in_shares(self, work: Callable[[slice], None], columns: int) -> None:
        in_shares(work, columns, pass_threads(8 * self.n * columns))

    def lines(self, columns: Ints) -> tuple[Floats, bool, Ints]:
        """An array that holds these columns, whether it is by rows of x, and where they are."""
        return self._values, self.by_row, columns

    def products(self, residual: Floats) -> Floats:
        return residual @ self.x

    def lane_products(self, residuals: Floats, columns: Ints | None) -> Floats:
        values, lines = self._values, self._counting[: len(self._values)]
        if columns is not None and self.by_row:
            values = _read_only(self.x.take(columns, axis=1))
        elif columns is not None:
            lines = columns
        out: Floats = aligned_zeros(self.p if columns is None else len(columns), LANES)
        self._in_shares(
            lambda part: dense_storage.lane_products(
                values, self.by_row, lines, residuals, part.start, out[part]
            ),
            len(out),
        )
        return out

    def combination(self, coef: Floats) -> Floats:
        return self.x @ coef

    def gram(self, columns: Ints) -> Floats:
        if 3 * len(columns) < self.p:
            few = DenseDesign(np.asfortranarray(self.x[:, columns]), self.weights, self.centered)
            return few.gram_of_rows(None)
        gram = None if self.shared_gram is None else self.shared_gram(self)
        if gram is None:
            gram = self.gram_of_rows(None)
        is_all = len(columns) == self.p and not np.count_nonzero(columns[1:] < columns[:-1])
        return gram if is_all else gram.take(columns, axis=0).take(columns, axis=1)

    def gram_of_rows(self, rows: Ints | None) -> Floats:
        """Z.T W Z over these rows, or over all."""
        if self.by_row and self.p <= row_gram.WIDEST and self.n * self.p > _BLOCK_ENTRIES:
            chosen = self._counting[: self.n] if rows is None else rows
            gram = row_gram.gram_by_rows(self.x, chosen, self.weights, self._stored_center)
            dense_storage.standardize_gram(gram, 1.0, self.factor, np.zeros(self.p))
            return gram
        weights = self.weights if rows is None else self.weights[rows]
        is_even = not np.count_nonzero(weights != weights[0])
        is_near = self._farthest_mean < _FARTHEST_IMPLICIT_GRAM_MEAN
        if rows is None and is_even and is_near and np.count_nonzero(self.scale) == self.p:
            gram = self.x.T @ self.x
            dense_storage.standardize_gram(gram, weights[0], self.factor, self.shift)
            return gram
        gram = np.zeros((self.p, self.p))
        step = max(_BLOCK_ENTRIES // self.p, min(1024, self.n // 8), 1)
        for start in range(0, len(weights), step):
            part = slice(start, start + step)
            block = (
                self.x[part] if rows is None else take_rows(self.x, rows[part])
            ) - self._stored_center
            if not is_even:
                block *= np.sqrt(weights[part, None])
            gram += block.T @ block
        weight = weights[0] if is_even else 1.0
        dense_storage.standardize_gram(gram, weight, self.factor, np.zeros(self.p))
        return gram

    def gram_rounding(self) -> float:
        # At least one side of each product is centred beforehand.
        return 1e-15 * (1 + self._farthest_mean) if self.centered else super().gram_rounding()

    def block(self, rows: Ints, columns: slice | Ints, stretch: Floats) -> Floats:
        """Z[rows, columns], with each column times its entry of `stretch`."""
        chosen = self.x[:, columns] if len(rows) == self.n else self.x[:, columns][rows]
        block = chosen - self._stored_center[columns]
        block *= self.factor[columns] * stretch[columns]
        return block

    def expect_most_columns(self) -> None:
        if self.by_row and self.n * self.p <= _SMALL_ENTRIES:
            values, every = np.empty((self.p, self.n)), np.arange(self.p)
            dense_storage.gather(self.x, every, every, values)
            self._values, self.by_row = _read_only(values), False
            self.x, self._counting = self._values.T, np.arange(max(self.p, self.rows_per_block))

    def storage(self, capacity: int) -> Storage:
        if not self.by_row:
            return DenseStorage(self._values, False, *_NO_SPREAD)
        if self._may_copy(capacity, 1.0):
            return dense_lines(np.empty((capacity, self.n)))
        spread = np.empty(self.p + 4), aligned_zeros(self.p + 4, LANES)
        return DenseStorage(self._values, True, self._counting, *spread)

    def affords_singles(self, capacity: int) -> bool:
        return self.centered and self._may_copy(capacity, 0.5 + self.by_row)

    def affords_sketch(self) -> bool:
        """Whether a copy in 16 bits fits. If so, it counts against later copies."""
        self._reserved = 0.25 * self.n * self.p + 8 * self.p
        if not self._may_copy(5 * self.n // 2, 0.0):  # the largest likely working set
            self._reserved = 0.0
        return self._reserved > 0

    def _may_copy(self, capacity: int, share: float) -> bool:
        """Whether this share of the columns' size fits beside the solver's vectors and factor."""
        entries = self.n * self.p
        allowed = 0.45 * entries - 20 * (self.n + self.p) - 1.3 * capacity**2 - self._reserved
        return entries <= _SMALL_ENTRIES or share * capacity * self.n <= allowed

    def place(self, storage: Storage, rooms: Ints, columns: Ints) -> Ints:
        values = cast(DenseStorage, storage).values
        if values is self._values:
            return columns
        dense_storage.gather(self.x, columns, rooms, cast(Floats, values.base))
        return rooms

    def column_cost(self) -> float:
        return 0.15 * self.n
