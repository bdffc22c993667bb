"""The columns of x in another order, on another scale or about another centre."""

import numpy as np
from scipy.sparse import csc_array

from pyrglm.arrays import Floats, Ints
from pyrglm.designs.blocked import BlockDesign
from pyrglm.designs.columns import Storage
from pyrglm.designs.design import StoredDesign


class RescaledDesign(StoredDesign):
    """Column k is factor_j (x_j - centres_j), for j = order[k]. `inner` is centred.

    No column may be much larger than 1. By default the centres are the means.
    """

    def __init__(
        self, inner: StoredDesign, order: Ints, factor: Floats, centres: Floats | None
    ) -> None:
        super().__init__((inner.n, len(order)), inner.weights, centres is None)
        self.inner, self.order = inner, order
        self._is_in_order = len(order) == inner.p and not np.count_nonzero(order[1:] < order[:-1])
        self.is_sparse, self.rows_per_block = inner.is_sparse, inner.rows_per_block
        self.scale, self.factor = inner.scale[order], factor[order]
        means = inner.center[order]
        self._centres = means if centres is None else centres[order]
        lift = means - self._centres
        self.means = lift * self.factor
        self._stored_center = inner._stored_center[order] - lift
        self.shift = -self._stored_center * self.factor

    @property
    def center(self) -> Floats:
        return self._centres

    @property
    def blocked(self) -> BlockDesign | None:
        return self.inner.blocked

    def mixing(self, columns: Ints) -> tuple[csc_array, Floats]:
        stored = self.factor[columns], self.order[columns], np.arange(len(columns) + 1)
        return csc_array(stored, (self.inner.p, len(columns))), self.shift[columns]

    def products(self, residual: Floats) -> Floats:
        return self.inner.products(residual)[self.order]

    def lane_products(self, residuals: Floats, columns: Ints | None) -> Floats:
        if columns is None:
            products = self.inner.lane_products(residuals, None)
            return products if self._is_in_order else products.take(self.order, axis=0)
        return self.inner.lane_products(residuals, self.order[columns])

    def combination(self, coef: Floats) -> Floats:
        whole = np.zeros(self.inner.p)
        whole[self.order] = coef
        return self.inner.combination(whole)

    def gram(self, columns: Ints) -> Floats:
        spreads, means = (self.scale * self.factor)[columns], self.means[columns]
        gram = self.inner.gram(self.order[columns]) * spreads
        gram *= spreads[:, None]
        if not self.centered:
            gram += np.outer(means, means)
        return gram

    def gram_rounding(self) -> float:
        return self.inner.gram_rounding()

    def storage(self, capacity: int) -> Storage:
        return self.inner.storage(capacity)

    def place(self, storage: Storage, rooms: Ints, columns: Ints) -> Ints:
        return self.inner.place(storage, rooms, self.order[columns])

    def column_cost(self) -> float:
        return self.inner.column_cost()

    def expect_most_columns(self) -> None:
        self.inner.expect_most_columns()

    def affords_singles(self, capacity: int) -> bool:
        return self.inner.affords_singles(capacity)
