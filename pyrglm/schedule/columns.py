"""One standardised column at a time, dense or sparse.

Column j is u_j + lazy_j. The methods see only u_j, and the sweep accounts for the constant,
so that a step costs no more than the column's stored values.
"""

from typing import NamedTuple, cast

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import LANES, get, load, put, store, total, zero_lanes
from pyrglm.designs import StoredDesign
from pyrglm.designs.dense import DenseDesign
from pyrglm.designs.dense_storage import gather
from pyrglm.designs.lines import dot_lines
from pyrglm.designs.sparse import SparseStorage


@with_methods
class DenseColumns(NamedTuple):
    """u_j = factor_j (values[lines_j] - center_j).

    If `is_gram`, the values are a Gram matrix, and a vector holds one product per column in place
    of one entry per row. The steps are the same, and their cost does not depend on n.
    """

    values: Floats
    lines: Ints
    factor: Floats
    center: Floats
    lazy: Floats
    is_gram: bool

    def column_product(self, j: int, vector: Floats) -> float:
        """u_j @ vector."""
        if self.is_gram:
            return float(get(vector, j))
        column, center = self.values[get(self.lines, j)], get(self.center, j)
        whole = len(column) & -(2 * LANES)
        even = odd = zero_lanes(vector)
        for i in range(0, whole, 2 * LANES):
            even += (load(column, i) - center) * load(vector, i)
            odd += (load(column, i + LANES) - center) * load(vector, i + LANES)
        product = total(even + odd)
        for i in range(len(column) & (2 * LANES - 1)):
            product += (get(column, whole + i) - center) * get(vector, whole + i)
        return float(product * get(self.factor, j))

    def add_column(self, j: int, step: float, weights: Floats, out: Floats) -> None:
        """out += step * weights * u_j."""
        column, center = self.values[get(self.lines, j)], get(self.center, j)
        whole, step = len(column) & -LANES, step * get(self.factor, j)
        for i in range(0, whole, LANES):
            store(out, i, load(out, i) + step * load(weights, i) * (load(column, i) - center))
        for rest in range(len(column) & (LANES - 1)):
            i = whole + rest
            put(out, i, get(out, i) + step * get(weights, i) * (get(column, i) - center))

    def column_sums(self, j: int, weights: Floats) -> tuple[float, float]:
        """weights @ u_j and weights @ u_j**2."""
        column, center = self.values[get(self.lines, j)], get(self.center, j)
        if self.is_gram:
            return 0.0, get(column, j)
        first, second, factor = 0.0, 0.0, get(self.factor, j)
        for i in range(len(column)):
            gap = get(column, i) - center
            first += get(weights, i) * gap
            second += get(weights, i) * gap * gap
        return first * factor, second * factor * factor

    def all_products(self, vector: Floats, vector_sum: float, out: Floats) -> None:
        """out[j] = (u_j + lazy_j) @ vector."""
        if self.is_gram:
            for j in range(len(out)):
                put(out, j, get(vector, j))
            return
        dot_lines(self.values, self.lines, 0, vector[: self.values.shape[1]], out)
        for j in range(len(out)):
            product = (get(out, j) - get(self.center, j) * vector_sum) * get(self.factor, j)
            put(out, j, product + get(self.lazy, j) * vector_sum)


@with_methods
class SparseColumns(NamedTuple):
    """u_j = factor_j times line lines_j of the storage. The methods are those of `DenseColumns`."""

    storage: SparseStorage
    lines: Ints
    factor: Floats
    lazy: Floats

    def column_product(self, j: int, vector: Floats) -> float:
        values, rows, bounds = self.storage.values, self.storage.rows, self.storage.bounds
        line = get(self.lines, j)
        first, end = get(bounds, line), get(bounds, line + 1)
        even = odd = 0.0
        for t in range(first, end - 1, 2):
            even += get(vector, get(rows, t)) * get(values, t)
            odd += get(vector, get(rows, t + 1)) * get(values, t + 1)
        if (end - first) & 1:
            even += get(vector, get(rows, end - 1)) * get(values, end - 1)
        return float((even + odd) * get(self.factor, j))

    def add_column(self, j: int, step: float, weights: Floats, out: Floats) -> None:
        values, rows, bounds = self.storage.values, self.storage.rows, self.storage.bounds
        line, step = get(self.lines, j), step * get(self.factor, j)
        for t in range(get(bounds, line), get(bounds, line + 1)):
            i = get(rows, t)
            put(out, i, get(out, i) + step * get(weights, i) * get(values, t))

    def column_sums(self, j: int, weights: Floats) -> tuple[float, float]:
        values, rows, bounds = self.storage.values, self.storage.rows, self.storage.bounds
        line, factor, first, second = get(self.lines, j), get(self.factor, j), 0.0, 0.0
        for t in range(get(bounds, line), get(bounds, line + 1), 1):
            weighted = get(weights, get(rows, t)) * get(values, t)
            first += weighted
            second += weighted * get(values, t)
        return first * factor, second * factor * factor

    def all_products(self, vector: Floats, vector_sum: float, out: Floats) -> None:
        self.storage.dots(self.lines, 0, vector, out)
        for j in range(len(out)):
            put(out, j, get(out, j) * get(self.factor, j) + get(self.lazy, j) * vector_sum)


Columns = DenseColumns | SparseColumns


def columns_of(design: StoredDesign, chosen: Ints, centered: bool) -> Columns:
    """These columns of the design; unless `centered`, with their centres put back.

    Those of a C-ordered x are copied, to be read in sequence.
    """
    factor, shift = design.factor[chosen], design.shift[chosen]
    lazy = np.zeros(len(chosen)) if centered else design.center[chosen] * factor
    if not isinstance(design, DenseDesign):
        storage = cast(SparseStorage, design.storage(design.p))
        return SparseColumns(storage, chosen, factor, lazy + shift)
    values, lines = design.x.T, chosen
    if design.by_row:
        values, lines = np.empty((len(chosen), design.n)), np.arange(len(chosen))
        gather(design.x, chosen, lines, values)
        values.setflags(write=False)
    return DenseColumns(values, lines, factor, -shift / factor, lazy, False)


def gram_columns(gram: Floats) -> DenseColumns:
    count = len(gram)
    gram.setflags(write=False)
    zeros = np.zeros(count)
    return DenseColumns(gram, np.arange(count), zeros + 1.0, zeros, zeros, True)
