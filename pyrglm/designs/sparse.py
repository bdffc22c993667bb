"""Sparse x, in compressed columns. It is centred implicitly and never made dense."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csc_array

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import brief, kernel, with_methods
from pyrglm.compiled.lanes import LANES, get, put, zero_entry
from pyrglm.compiled.vectors import aligned_zeros
from pyrglm.designs.columns import Storage
from pyrglm.designs.design import StoredDesign
from pyrglm.designs.sparse_rows import SparseRows, by_rows, fill_gram
from pyrglm.threads import in_shares, pass_threads

_NEARLY_ALL = 1 - 1e-4  # of the weight


@with_methods
class SparseStorage(NamedTuple):
    """Compressed columns. All rows are one block, so `start` is 0."""

    values: NDArray[np.floating]
    rows: NDArray[np.int32]
    bounds: Ints

    def focus(self, lines: Ints) -> None:
        pass

    def add(self, lines: Ints, coef: Floats, start: int, out: Floats) -> None:
        for t in range(len(lines)):
            line, coefficient = get(lines, t), get(coef, t)
            for k in range(get(self.bounds, line), get(self.bounds, line + 1)):
                row = get(self.rows, k)
                put(out, row, get(out, row) + coefficient * get(self.values, k))

    @brief
    def dots(self, lines: Ints, start: int, vector: Floats, out: Floats) -> None:
        values, rows = self.values, self.rows
        for t in range(len(lines)):
            k, end = get(self.bounds, get(lines, t)), get(self.bounds, get(lines, t) + 1)
            a = b = c = d = zero_entry(out)
            while k + 4 < end:
                a += get(vector, get(rows, k)) * get(values, k)
                b += get(vector, get(rows, k + 1)) * get(values, k + 1)
                c += get(vector, get(rows, k + 2)) * get(values, k + 2)
                d += get(vector, get(rows, k + 3)) * get(values, k + 3)
                k += 4
            if k < end:  # the last one to four, with no branch to guess
                second, third, last = min(k + 1, end - 1), min(k + 2, end - 1), end - 1
                a += get(vector, get(rows, k)) * get(values, k)
                b += get(vector, get(rows, second)) * (get(values, second) * (second - k))
                c += get(vector, get(rows, third)) * (get(values, third) * (third - second))
                d += get(vector, get(rows, last)) * (get(values, last) * (last - third))
            put(out, t, (a + b) + (c + d))

    def add_line(self, line: int, scale: float, start: int, lane: int, out: Floats) -> None:
        for k in range(get(self.bounds, line), get(self.bounds, line + 1)):
            out[get(self.rows, k), lane] += scale * get(self.values, k)

    def square(
        self, line: int, factor: float, shift: float, weights: Floats, total: float
    ) -> float:
        total *= shift * shift
        for k in range(get(self.bounds, line), get(self.bounds, line + 1)):
            scaled = factor * get(self.values, k)
            total += get(weights, get(self.rows, k)) * scaled * (scaled + 2 * shift)
        return total

    def copy_line(self, line: int, start: int, out: Floats) -> None:
        for i in range(len(out)):
            put(out, i, 0.0)
        for k in range(get(self.bounds, line), get(self.bounds, line + 1)):
            put(out, get(self.rows, k), get(self.values, k))


@kernel
def _moments(storage: SparseStorage, weights: Floats, weighted_rows: int, out: Floats) -> None:
    """Each column's weighted mean about an origin, its variance, that origin, and a flag.

    A column stored in every weighted row takes its value in the heaviest as its origin, and other
    columns take 0. The flag marks those that miss so little weight that 0 is no good origin.
    """
    for j in range(len(storage.bounds) - 1):
        first, end = storage.bounds[j], storage.bounds[j + 1]
        count, origin, heaviest, stored_weight, mean = 0, 0.0, 0.0, 0.0, 0.0
        for k in range(first, end):
            weight = get(weights, get(storage.rows, k))
            count += weight > 0
            stored_weight += weight
            mean += weight * get(storage.values, k)
            if weight > heaviest:
                origin, heaviest = get(storage.values, k), weight
        out[3, j] = count < weighted_rows and stored_weight > _NEARLY_ALL
        if count == weighted_rows:
            stored_weight, mean = 1.0, 0.0
            for k in range(first, end):
                mean += get(weights, get(storage.rows, k)) * (get(storage.values, k) - origin)
        else:
            origin = 0.0
        variance = max(1.0 - stored_weight, 0.0) * mean * mean
        for k in range(first, end):
            gap = get(storage.values, k) - origin - mean
            variance += get(weights, get(storage.rows, k)) * gap * gap
        out[0, j], out[1, j], out[2, j] = mean, variance, origin


def _with_zeros_stored(x: csc_array, columns: Ints) -> csc_array:
    n, entries = x.shape[0], x.tocoo()
    rows = np.concatenate((entries.row, np.tile(np.arange(n), len(columns))))
    values = np.concatenate((entries.data, np.zeros(n * len(columns))))
    places = (
        rows.astype(np.int64),
        np.concatenate((entries.col, columns.repeat(n))).astype(np.int64),
    )
    return coo_array((values, places), x.shape).tocsc()


@kernel
def _products(storage: SparseStorage, lines: Ints, residuals: Floats, out: Floats) -> None:
    storage.dots(lines, 0, residuals, out)


@kernel
def _combination(storage: SparseStorage, lines: Ints, coef: Floats, out: Floats) -> None:
    storage.add(lines, coef, 0, out)


class SparseDesign(StoredDesign):
    """A sparse x, read in place."""

    is_sparse = True
    _storage: SparseStorage
    _lengths: Ints

    def __init__(self, x: csc_array, weights: Floats, centered: bool) -> None:
        super().__init__(x.shape, weights, centered)
        self.rows_per_block = self.n
        self._counting = np.arange(self.p)
        moments = self._hold(x)
        if len(nearly_full := moments[3].nonzero()[0]):
            moments = self._hold(_with_zeros_stored(x, nearly_full))
        origin = moments[2].copy()
        if centered and origin.any():
            self._origin = origin
            moved = self._storage.values - origin.repeat(self._lengths)
            self._storage = self._storage._replace(values=moved)
        else:
            moments[0] += origin
        self._take_moments(moments)

    def _hold(self, x: csc_array) -> Floats:
        self._storage = SparseStorage(
            np.require(x.data, np.float64, ["C", "W"]),
            np.require(x.indices, np.int32, ["C", "W"]),
            x.indptr.astype(np.int64),
        )
        self._lengths, moments = np.diff(self._storage.bounds), np.empty((4, self.p))
        _moments(self._storage, self.weights, int(np.count_nonzero(self.weights)), moments)
        return moments

    def products(self, residual: Floats) -> Floats:
        out = np.empty(self.p)
        _products(self._storage, self._counting, residual, out)
        return out

    def combination(self, coef: Floats) -> Floats:
        out = np.zeros(self.n)
        _combination(self._storage, self._counting, coef, out)
        return out

    def lane_products(self, residuals: Floats, columns: Ints | None) -> Floats:
        lines = self._counting if columns is None else columns
        out: Floats = aligned_zeros(len(lines), LANES)
        storage, threads = self._storage, pass_threads(40 * self.column_cost() * len(lines))
        in_shares(lambda at: _products(storage, lines[at], residuals, out[at]), len(out), threads)
        return out

    def gram(self, columns: Ints) -> Floats:
        gram, rows = np.empty((len(columns),) * 2), self.rows(columns, self.factor[columns])
        fill_gram(rows, self.weights, self.shift[columns], gram)
        return gram

    def rows(self, columns: Ints, factor: Floats) -> SparseRows:
        return by_rows(self._storage, self.n, columns, factor)

    def storage(self, capacity: int) -> Storage:
        return self._storage

    def place(self, storage: Storage, rooms: Ints, columns: Ints) -> Ints:
        return columns

    def column_cost(self) -> float:
        return 0.7 * len(self._storage.values) / self.p + 5
