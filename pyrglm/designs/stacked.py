"""One x for K responses: column j K + k is x's column j, in the rows of response k.

Each response has its own block of rows, padded to fill its lanes.
"""

from typing import Any

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.lanes import padded
from pyrglm.designs.columns import Storage
from pyrglm.designs.design import Design, StoredDesign
from pyrglm.designs.stacked_columns import StackedColumns, seat_stacked, stacked_columns


class StackedDesign(Design):
    """`together` says that the K columns of a variable join a working set side by side."""

    def __init__(self, base: StoredDesign, responses: int, together: bool) -> None:
        self.stride = padded(base.n)
        super().__init__((responses * self.stride, responses * base.p), base.weights, base.centered)
        self._base, self.responses, self._together = base, responses, together
        self.is_sparse, self.rows_per_block = base.is_sparse, self.n
        self.scale, self.factor, self.shift = (
            by_column.repeat(responses) for by_column in (base.scale, base.factor, base.shift)
        )

    @property
    def base(self) -> StoredDesign:
        return self._base

    def blocks(self, by_row: Floats) -> list[Floats]:
        return [by_row[first : first + self.base.n] for first in range(0, self.n, self.stride)]

    def columns(self, storage: Any, factor: Floats, shift: Floats) -> StackedColumns:
        rooms = self.rooms(len(factor))
        return stacked_columns(storage, factor, shift, self.base.n, self.responses, rooms)

    def seat(self, held: Any, slots: Ints, columns: Ints, rooms: Ints, lines: Ints) -> None:
        seat_stacked(held, slots, columns % self.responses, rooms, lines)

    def scores(self, residual: Floats) -> Floats:
        return np.array([self.base.scores(block) for block in self.blocks(residual)]).T.ravel()

    def predict(self, beta: Floats) -> Floats:
        eta = np.zeros(self.n)
        for k, block in enumerate(self.blocks(eta)):
            block += self.base.predict(beta[k :: self.responses])
        return eta

    def gram(self, columns: Ints) -> Floats:
        """One response's Gram matrix, for the columns of whole variables."""
        return self.base.gram(columns[:: self.responses] // self.responses)

    def rooms(self, capacity: int) -> int:
        return min(capacity // self.responses + 1 if self._together else capacity, self.base.p)

    def rooms_of(self, slots: Ints, columns: Ints, capacity: int) -> Ints:
        if self.rooms(capacity) == self.base.p:
            return columns // self.responses
        return slots // self.responses if self._together else slots

    def storage(self, capacity: int) -> Storage:
        return self.base.storage(capacity)

    def place(self, storage: Storage, rooms: Ints, columns: Ints) -> Ints:
        distinct, first, back = np.unique(rooms, return_index=True, return_inverse=True)
        return self.base.place(storage, distinct, columns[first] // self.responses)[back]

    def column_cost(self) -> float:
        return self.base.column_cost()

    def expect_most_columns(self) -> None:
        self.base.expect_most_columns()

    def gram_rounding(self) -> float:
        return self.base.gram_rounding()

    def affords_singles(self, capacity: int) -> bool:
        return self.base.affords_singles(capacity)
