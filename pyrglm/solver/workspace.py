"""The compiled state that solves on a working set: its columns, its loss and its form."""

from functools import cached_property
from typing import Any, Literal, cast

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.lanes import LANES
from pyrglm.compiled.vectors import aligned_zeros
from pyrglm.designs import Design
from pyrglm.designs.columns import Columns, copy_singles
from pyrglm.designs.sparse import SparseDesign
from pyrglm.designs.sparse_rows import NoRows
from pyrglm.families.pointwise import GAUSSIAN, POISSON, Pointwise, padded
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.solver.active_set import active_set_form
from pyrglm.solver.anchor import NO_ANCHOR, empty_anchor, unmoor
from pyrglm.solver.dual_system import dual_system
from pyrglm.solver.gram_system import forget, gram_system
from pyrglm.solver.iterate import empty_iterate
from pyrglm.solver.losses import GramLoss, LanesLoss, RowLoss, differentiate_lanes, extend_gram
from pyrglm.solver.residual_form import order_slots, residual_form

# "rough gram" keeps its Hessian and its factor in single precision. "careful gram" takes every
# gradient from x in double precision. "fine gram" does too, and factors matrices that are all but
# singular, at the price of failing on those that are.
Form = Literal["gram", "rough gram", "careful gram", "fine gram", "dual", "residual"]
_JITTERS = {"gram": 1e-11, "rough gram": 1e-6, "careful gram": 1e-11, "fine gram": 2e-15}

# The rows of a table with one column per slot, or per column of x.
FACTOR, SHIFT, L1, L2, LOWER, UPPER, NULL_GRADIENT = range(7)

_FEWEST_ROWS_FOR_SINGLES = 150


def is_quadratic(family: Pointwise, kind: Form) -> bool:
    """Whether a Gram matrix holds the whole loss."""
    return family.kind == GAUSSIAN and kind in ("gram", "rough gram")


class Workspace:
    """Room for the slots that `table` describes. `fill` puts columns into them.

    A quadratic loss comes with its Gram matrix. If that is complete, x is never touched.
    """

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
        self.design, self.family, self.kind = design, family, kind
        self.table, self.gram = table, gram
        self.capacity = capacity = table.shape[1]
        self.penalty = ElasticNet(table[L1], table[L2], table[LOWER], table[UPPER])
        self.iterate = empty_iterate(LANES if kind == "residual" else 1, capacity)
        if kind == "residual":
            self.loss, is_gaussian = self._lanes_loss, family.kind == GAUSSIAN
            self.form = residual_form(cast(SparseDesign, design), is_gaussian, first, capacity)
            return
        if gram is None:
            self.loss = self._row_loss
        else:
            rounding = design.gram_rounding()
            scratch = np.empty(capacity, np.int64), np.empty(capacity)
            self.loss = GramLoss(gram, table[NULL_GRADIENT], null_value, rounding, *scratch)
        if kind == "dual":
            curvature = float(family.weights @ family.y) if family.kind == POISSON else 1.0
            system: Any = dual_system(design.n, table[L2], curvature)
        else:
            system = gram_system(capacity, gram, _JITTERS[kind])
        self.form = active_set_form(system, capacity)

    def fill(self, slots: Ints, columns: Ints, size: int, fresh: Ints) -> None:
        """Put columns into slots, of `size` in all. Those in `fresh` are new to the Gram matrix."""
        self._columns.lines[slots] = self.design.place(self._columns.storage, slots, columns)
        if self.kind == "residual":
            order_slots(self.form, self._columns.lines[:size])
        elif self.gram is not None:
            is_fresh = np.zeros(size, np.bool_)
            is_fresh[fresh] = True
            extend_gram(
                self._row_loss, is_fresh.argsort(kind="stable"), size - len(fresh), self.gram
            )
        else:
            if self.kind != "dual":
                forget(self.form.system, slots)
            if isinstance(self.design, SparseDesign) and self.kind != "dual":
                self._sum_by_rows(self.design, size)
            elif (anchor := self._row_loss.anchor) is not NO_ANCHOR:
                copy_singles(self._columns, slots, anchor.eta, anchor.columns)
                unmoor(anchor)

    def _sum_by_rows(self, design: SparseDesign, size: int) -> None:
        """Take Hessians from the rows of sparse columns, if those rows are short."""
        rows = design.rows(self._columns.lines[:size], self.table[FACTOR])
        per_row = len(rows.values) / design.n
        cost = design.n * (4 + per_row * (per_row + 3)) + 2.0 * size**2
        self.loss = self._row_loss._replace(
            rows=rows, rows_cost=cost if 10 * per_row < size else np.inf
        )
        self.loss.is_summed[0] = False

    def derivatives(self, betas: Floats, size: int) -> Floats:
        """The loss's derivative in each row, by lanes, for up to eight solutions."""
        if self.kind != "residual":  # which has just evaluated these very solutions
            differentiate_lanes(self._lanes_loss, betas, size)
        return self._lanes_loss.derivative

    @cached_property
    def _columns(self) -> Columns:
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

    @cached_property
    def _row_loss(self) -> RowLoss:
        design, weights, capacity = self.design, self.family.weights, self.capacity
        rows, has_gram = padded(min(design.n, design.rows_per_block)), self.gram is not None
        wants_singles = (
            self.kind in ("rough gram", "dual")
            and not has_gram
            and design.n >= _FEWEST_ROWS_FOR_SINGLES
        )
        has_singles = wants_singles and design.affords_singles(capacity)
        return RowLoss(
            self._columns,
            self.family,
            empty_anchor(design.n, rows, capacity) if has_singles else NO_ANCHOR,
            NoRows(),
            design.n,
            weights if has_gram else np.empty_like(weights),
            weights if has_gram else np.empty_like(weights),
            np.arange(capacity),
            design.column_cost() * (0.6 if has_singles else 1.0),
            np.inf,
            np.zeros(1, np.bool_),
            np.zeros(rows),
            aligned_zeros(rows, LANES),
            aligned_zeros(capacity, LANES),
        )

    @cached_property
    def _lanes_loss(self) -> LanesLoss:
        design = self.design
        return LanesLoss(
            self._columns,
            self.family,
            np.arange(self.capacity),
            aligned_zeros(design.n, LANES),
            aligned_zeros(min(design.n, design.rows_per_block), LANES),
            aligned_zeros(self.capacity, LANES),
        )
