"""Dense x, in C or Fortran order."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import kernel, with_methods
from pyrglm.compiled.lanes import LANES, get, put
from pyrglm.compiled.vectors import aligned_zeros, assign
from pyrglm.designs import rough_products
from pyrglm.designs.design import Design, Storage
from pyrglm.designs.lines import add_lines, dot_lines

# Centring after a product loses the digits of mean / sd. Past this, x is centred in a copy.
_LARGEST_IMPLICIT_MEAN = 1e4
_BLOCK_ENTRIES = 1 << 17
_ROWS_PER_BLOCK = 2048
_SMALL_ENTRIES = 12_000_000  # beyond this, copies and workspace stay within half of x
_NO_SPREAD = (np.empty(0), np.empty((0, LANES)))


@with_methods
class DenseStorage(NamedTuple):
    """Columns as the rows of `values`; or, `by_row`, a C-ordered x as it is."""

    values: Floats
    by_row: bool
    counting: Ints  # 0, 1, 2, ...
    spread: Floats  # scratch of one entry per column of x, if by_row
    spread_lanes: Floats

    def combine(self, lines: Ints, coef: Floats, start: int, out: Floats) -> None:
        if out.ndim == 1:
            spread = self.spread
        else:
            spread = self.spread_lanes
        sums = spread if self.by_row else out
        for i in range(len(sums)):
            put(sums, i, 0.0)
        if self.by_row:
            for t in range(len(lines)):
                put(spread, get(lines, t), get(coef, t))
            dot_lines(self.values[start:], self.counting[: len(out)], 0, spread, out)
        else:
            add_lines(self.values, lines, coef, start, out)

    def dots(self, lines: Ints, start: int, vector: Floats, out: Floats) -> None:
        if not self.by_row:
            dot_lines(self.values, lines, start, vector, out)
            return
        if out.ndim == 1:
            spread = self.spread
        else:
            spread = self.spread_lanes
        for j in range(len(spread)):
            put(spread, j, 0.0)
        add_lines(self.values[start:], self.counting[: len(vector)], vector, 0, spread)
        for t in range(len(lines)):
            put(out, t, get(spread, get(lines, t)))

    def copy_line(self, line: int, start: int, out: Floats) -> None:
        if self.by_row:
            for i in range(len(out)):
                put(out, i, get(self.values[start + i], line))
        else:
            assign(out, self.values[line][start:])


@kernel
def _moments(values: Floats, by_row: bool, weights: Floats, origin: Floats, out: Floats) -> None:
    """Add each column's weighted sum and sum of squares about its origin to the rows of out."""
    sums, squares = out[0], out[1]
    for line in range(len(values)):
        entries = values[line]
        if by_row:
            weight = weights[line]
            for j in range(len(entries)):
                gap = get(entries, j) - get(origin, j)
                put(sums, j, get(sums, j) + weight * gap)
                put(squares, j, get(squares, j) + weight * gap * gap)
        else:
            center, first, second = origin[line], 0.0, 0.0
            for i in range(len(entries)):
                gap = get(entries, i) - center
                first += get(weights, i) * gap
                second += get(weights, i) * gap * gap
            sums[line], squares[line] = first, second


@kernel
def _gather(x: Floats, columns: Ints, slots: Ints, out: Floats) -> None:
    """out[slots] = x[:, columns].T for a C-ordered x."""
    for start in range(0, len(x), 16):
        for t in range(len(columns)):
            column, target = get(columns, t), out[get(slots, t)]
            for i in range(start, min(start + 16, len(x))):
                put(target, i, get(x[i], column))


def _read_only(array: Floats) -> Floats:
    view = array.view()
    view.setflags(write=False)
    return view


class DenseDesign(Design):
    """A dense x, read in place. Only columns of a C-ordered x are ever gathered."""

    rows_per_block = _ROWS_PER_BLOCK
    shared_gram: Callable[["DenseDesign"], Floats | None] | None = None

    def __init__(self, x: Floats, weights: Floats, centered: bool) -> None:
        super().__init__((x.shape[0], x.shape[1]), weights, centered)
        self.by_row = not x.flags.f_contiguous
        self._hold(x)
        mean, scale = self._moments()
        if centered and (np.abs(mean) * (scale > 0) > _LARGEST_IMPLICIT_MEAN * scale).any():
            self._origin = mean
            self._hold(x - mean)
            mean, scale = self._moments()
        self._standardize(mean, scale)
        self._counting = np.arange(max(len(self._values), min(self.n, _ROWS_PER_BLOCK)))

    def _hold(self, x: Floats) -> None:
        self.x = _read_only(x)
        self._values = self.x if self.by_row else self.x.T

    def _moments(self) -> tuple[Floats, Floats]:
        # Sums about one of the rows keep their digits, and are exactly 0 for a constant column.
        origin = self.x[self.weights.argmax()].copy()
        sums = np.zeros((2, self.p))
        _moments(self._values, self.by_row, self.weights, origin, sums)
        gap = sums[0]
        with np.errstate(invalid="ignore", over="ignore"):
            return origin + gap, np.sqrt(np.abs(sums[1] - gap * gap))

    def products(self, residual: Floats) -> Floats:
        return residual @ self.x

    def combination(self, coef: Floats) -> Floats:
        return self.x @ coef

    def lane_products(self, residuals: Floats) -> tuple[Floats, float]:
        unit = float(np.abs(residuals).max())
        if not (self._fits_single and 1e-15 < unit < 1e15):
            return np.ascontiguousarray((residuals.T @ self.x).T), 0.0
        out = np.empty((self.p, LANES))
        if self.by_row:
            tile = aligned_zeros(LANES, rough_products.TILE + LANES, np.float32)
            rough_products.from_rows(self.x, residuals.astype(np.float32), tile, out)
        else:
            by_lane = aligned_zeros(LANES, self.n + -self.n % LANES, np.float32)
            by_lane[:, : self.n] = residuals.T
            rough_products.from_columns(self._values, by_lane, out)
        return out, 6e-8 * (8 + self.n**0.5)

    @cached_property
    def _fits_single(self) -> bool:
        """Whether products can be taken in single precision without leaving its range."""
        scale = self.scale[self.scale > 0]
        in_range = 1e-15 < scale.min() and scale.max() < 1e15
        return bool(self.centered and self.p >= LANES and in_range)

    def gram(self, columns: Ints) -> Floats:
        gram = None if self.shared_gram is None else self.shared_gram(self)
        if gram is None:
            gram = self.gram_of_rows(np.arange(self.n))
        is_all = len(columns) == self.p and (columns[1:] > columns[:-1]).all()
        return gram if is_all else gram.take(columns, axis=0).take(columns, axis=1)

    def gram_of_rows(self, rows: Ints) -> Floats:
        """Z.T W Z over these rows, centred a bounded block at a time."""
        gram = np.zeros((self.p, self.p))
        step = max(_BLOCK_ENTRIES // self.p, min(1024, self.n // 8), 1)
        weights = self.weights[rows]
        is_even = len(rows) > 0 and weights.min() == weights.max()
        # Small means cost few digits, so x can go to BLAS as it is and be centred afterwards.
        if is_even and len(rows) == self.n and np.abs(self.shift).max() < 4 and self.scale.all():
            gram = self.x.T @ self.x
            gram *= np.outer(self.factor * weights[0], self.factor)
            gram -= np.outer(self.shift, self.shift)
            return gram
        for start in range(0, len(rows), step):
            part = slice(start, start + step)
            block = self.x[part if len(rows) == self.n else rows[part]] - self._stored_center
            if not is_even:
                block *= np.sqrt(weights[part, None])
            gram += block.T @ block
        gram *= np.outer(self.factor * (weights[0] if is_even else 1.0), self.factor)
        return gram

    def block(self, rows: Ints, columns: slice, stretch: Floats) -> Floats:
        """Z[rows, columns], with each column times its entry of `stretch`."""
        chosen = self.x[:, columns] if len(rows) == self.n else self.x[rows, columns]
        block = chosen - self._stored_center[columns]
        block *= self.factor[columns] * stretch[columns]
        return block

    def storage(self, capacity: int) -> Storage:
        if not self.by_row:
            return DenseStorage(self._values, False, self._counting, *_NO_SPREAD)
        if self._may_copy(capacity, 1.0):
            gathered = _read_only(np.empty((capacity, self.n)))
            return DenseStorage(gathered, False, self._counting, *_NO_SPREAD)
        spread = np.empty(self.p), aligned_zeros(self.p, LANES)
        return DenseStorage(self._values, True, self._counting, *spread)

    def affords_singles(self, capacity: int) -> bool:
        return self.centered and self._may_copy(capacity, 0.5 + self.by_row)

    def _may_copy(self, capacity: int, share: float) -> bool:
        """Whether this share of the columns' size, with the solver's own arrays, is within bounds."""
        entries = self.n * self.p
        allowed = 0.45 * entries - 20 * (self.n + self.p) - 1.3 * capacity**2
        return entries <= _SMALL_ENTRIES or share * capacity * self.n <= allowed

    def place(self, storage: Storage, slots: Ints, columns: Ints) -> Ints:
        values = cast(DenseStorage, storage).values
        if values is self._values:
            return columns
        _gather(self.x, columns, slots, cast(Floats, values.base))
        return slots

    def column_cost(self) -> float:
        return 0.15 * self.n
