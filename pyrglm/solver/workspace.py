"""The compiled state that solves on a working set: its columns, its loss and its form."""

from typing import Any, Literal, cast

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.lanes import LANES
from pyrglm.compiled.vectors import aligned_zeros
from pyrglm.designs import Design
from pyrglm.designs.columns import Columns, copy_singles
from pyrglm.designs.sparse import SparseDesign
from pyrglm.families.pointwise import GAUSSIAN, POISSON, Pointwise, padded
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.solver.active_set import active_set_form
from pyrglm.solver.dual_system import dual_system
from pyrglm.solver.gram_system import forget, gram_system
from pyrglm.solver.iterate import empty_iterate
from pyrglm.solver.losses import (
    Anchor,
    GramLoss,
    LanesLoss,
    RowLoss,
    differentiate_lanes,
    extend_gram,
)
from pyrglm.solver.residual_form import order_slots, residual_form

# "rough gram" takes Hessians and small changes in single precision, where that pays.
Form = Literal["gram", "rough gram", "dual", "residual"]

# The rows of a table with one column per slot, or per column of x.
FACTOR, SHIFT, L1, L2, LOWER, UPPER, NULL_GRADIENT = range(7)

_FEWEST_ROWS_FOR_SINGLES = 150
_NO_SINGLES = np.empty((0, 0), np.float32)


class Workspace:
    """Room for `capacity` slots in one form. `fill` puts columns into them."""

    loss: Any
    form: Any

    def __init__(
        self,
        design: Design,
        family: Pointwise,
        null_value: float,
        kind: Form,
        first: int,
        table: Floats,
        gram: Floats | None,
    ) -> None:
        """`table` describes the slots, and `gram` is a quadratic loss's matrix for all of them."""
        self.design, self.family, self.kind, self.table = design, family, kind, table
        self.capacity = capacity = table.shape[1]
        self.penalty = ElasticNet(table[L1], table[L2], table[LOWER], table[UPPER])
        self.iterate = empty_iterate(LANES if kind == "residual" else 1, capacity)
        self._lanes_loss: LanesLoss | None = None
        is_quadratic = family.kind == GAUSSIAN and kind.endswith("gram")
        if gram is None:
            self._counting = np.arange(capacity)
            self._columns = self._make_columns()
            if kind == "residual":
                self.loss = self._lanes_loss = self._make_lanes_loss()
                sparse = cast(SparseDesign, design)
                self.form = residual_form(sparse, family.kind == GAUSSIAN, first, capacity)
                self.gram = None
                return
            self.loss = self._row_loss = self._make_row_loss(is_quadratic)
            gram = np.zeros((capacity, capacity)) if is_quadratic else None
        self.gram = gram
        if gram is not None:
            scratch = np.empty(capacity, np.int64), np.empty(capacity)
            self.loss = GramLoss(gram, table[NULL_GRADIENT], null_value, *scratch)
        if kind == "dual":
            l2 = table[L2]
            curvature = float(family.weights @ family.y) if family.kind == POISSON else 1.0
            system: Any = dual_system(design.n, l2, float(np.median(l2[l2 > 0])), curvature)
        else:
            system = gram_system(capacity, gram, kind == "rough gram")
        self.form = active_set_form(system, capacity)

    def fill(self, slots: Ints, columns: Ints, size: int, known: Ints | None = None) -> None:
        """Put columns into slots, of `size` in all. The table already describes them.

        `known` are those among the slots whose part of the Gram matrix is there.
        """
        self._columns.lines[slots] = self.design.place(self._columns.storage, slots, columns)
        if self.kind == "residual":
            order_slots(self.form, self._columns.lines[:size])
            return
        anchor = self._row_loss.anchor
        if self.gram is not None:
            is_new = np.zeros(size, np.bool_)
            is_new[slots] = True
            if known is not None:
                is_new[known] = False
            order = is_new.argsort(kind="stable")
            extend_gram(self._row_loss, order, size - int(np.count_nonzero(is_new)), self.gram)
        elif self.kind != "dual":
            forget(self.form.system, slots)
        if len(anchor.columns):
            copy_singles(self._columns, slots, anchor.eta, anchor.columns)
            anchor.scalars[1] = np.inf

    def derivatives(self, betas: Floats, size: int) -> Floats:
        """The loss's derivative in each row, by lanes, for up to eight solutions."""
        if self._lanes_loss is None:
            self._lanes_loss = self._make_lanes_loss()
        if self.kind != "residual":  # which has just evaluated these very solutions
            differentiate_lanes(self._lanes_loss, betas, size)
        return self._lanes_loss.derivative

    def _make_columns(self) -> Columns:
        capacity = self.capacity
        return Columns(
            self.design.storage(capacity),
            np.zeros(capacity, np.int64),
            self.table[FACTOR],
            self.table[SHIFT],
            np.empty(capacity, np.int64),
            np.empty(capacity),
            aligned_zeros(capacity, LANES),
        )

    def _make_row_loss(self, is_quadratic: bool) -> RowLoss:
        design, weights, capacity = self.design, self.family.weights, self.capacity
        rows = padded(min(design.n, design.rows_per_block))
        has_singles = (
            self.kind in ("rough gram", "dual")
            and not is_quadratic
            and design.n >= _FEWEST_ROWS_FOR_SINGLES
            and design.affords_singles(capacity)
        )
        n, single_rows = (design.n, rows) if has_singles else (0, 0)
        anchor = Anchor(
            aligned_zeros(capacity, padded(n), np.float32) if has_singles else _NO_SINGLES,
            np.zeros(capacity),
            np.empty(capacity),
            np.empty(n),
            np.empty(n),
            np.array([0.0, np.inf]),
            np.empty(2 * capacity, np.float32),
            np.empty(single_rows, np.float32),
            aligned_zeros(single_rows, LANES, np.float32),
            aligned_zeros(capacity * has_singles, LANES, np.float32),
        )
        return RowLoss(
            self._columns,
            self.family,
            anchor,
            design.n,
            weights if is_quadratic else np.empty_like(weights),
            weights if is_quadratic else np.empty_like(weights),
            self._counting,
            design.column_cost() * (0.6 if has_singles else 1.0),
            np.zeros(rows),
            aligned_zeros(rows, LANES),
            aligned_zeros(capacity, LANES),
        )

    def _make_lanes_loss(self) -> LanesLoss:
        design = self.design
        return LanesLoss(
            self._columns,
            self.family,
            self._counting,
            aligned_zeros(design.n, LANES),
            aligned_zeros(min(design.n, design.rows_per_block), LANES),
            aligned_zeros(self.capacity, LANES),
        )
