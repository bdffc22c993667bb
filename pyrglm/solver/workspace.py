"""The compiled state that solves on a working set: its columns, its loss and its form."""

from functools import cached_property
from typing import Any, Literal, cast

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.lanes import LANES, padded
from pyrglm.compiled.vectors import aligned_zeros
from pyrglm.designs import Design
from pyrglm.designs.columns import copy_narrow
from pyrglm.designs.sparse import SparseDesign
from pyrglm.designs.sparse_rows import NoRows, by_rows
from pyrglm.families.response import Response
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.penalties.groups import group_penalty, with_bounds
from pyrglm.penalties.shapes import Shape
from pyrglm.solver.active_set import active_set_form
from pyrglm.solver.anchor import Anchor, NoAnchor, empty_anchor, note_widest_group, unmoor
from pyrglm.solver.conjugate_form import conjugate_form
from pyrglm.solver.curvature import Curvature, empty_curvature, note_new_columns
from pyrglm.solver.dual_system import dual_system
from pyrglm.solver.gram_system import forget, gram_system
from pyrglm.solver.iterate import empty_iterate
from pyrglm.solver.lanes_loss import differentiate_lanes, lanes_loss
from pyrglm.solver.losses import GramLoss, RowLoss, differentiate_each, extend_gram
from pyrglm.solver.matrices import stored_matrix
from pyrglm.solver.residual_form import line_up, residual_form
from pyrglm.solver.streamed_loss import StreamedLoss

# "rough gram" keeps its Hessian and its factor in single precision. "careful gram" takes every
# gradient from x in double precision. "fine gram" does too, and factors matrices that are all but
# singular, at the price of failing on those that are. The "stored" forms are the conjugate form
# on a stored Hessian, in the same three grades.
Form = Literal[
    "gram", "rough gram", "careful gram", "fine gram", "dual", "residual",
    "conjugate", "stored", "careful stored", "fine stored",
]  # fmt: skip
GRAM_FORMS = {"gram": 1e-11, "rough gram": 1e-6, "careful gram": 1e-11, "fine gram": 2e-15}
CONJUGATE_FORMS = {"conjugate": 1e-6, "stored": 1e-6, "careful stored": 1e-11, "fine stored": 2e-15}

# The rows of a table with one column per slot, or per column of x. The last two are for groups.
FACTOR, SHIFT, L1, L2, LOWER, UPPER, NULL_GRADIENT, GROUP_WEIGHT, STARTS_GROUP = range(9)

_FEWEST_ROWS_FOR_SINGLES = 150
_NO_WEIGHTS = np.empty(0)
_idle_anchors: dict[type, Anchor] = {}


class Workspace:
    """Room for the slots that `table` describes. `fill` puts columns into them.

    A quadratic loss comes with its Gram matrix. If that is complete, x is never touched. The
    columns that are `streamed` stay in their blocks.
    """

    loss: Any
    form: Any
    penalty: Any
    streamed: StreamedLoss | None = None

    def __init__(
        self,
        design: Design,
        response: Response,
        null_value: float,
        kind: Form,
        table: Floats,
        gram: Floats | None,
        shape: Shape,
        streamed: Ints | None = None,
    ) -> None:
        self.design, self.response, self.kind = design, response, kind
        self.table, self.gram, self._first = table, gram, len(response.intercepts)
        self.capacity = capacity = table.shape[1]
        self.penalty = ElasticNet(table[L1], table[L2], table[LOWER], table[UPPER])
        self.iterate = empty_iterate(LANES if kind == "residual" else 1, capacity)
        if kind == "residual":
            self.loss = lanes_loss(response, table[SHIFT], self._derivatives)
            self.form = residual_form(design, response.is_quadratic, self._first, capacity)
            return
        if streamed is not None:
            self.streamed = StreamedLoss(design, response, streamed, self.iterate, shape.rescaling)
            self._hook = self.streamed.hook()
        if gram is None and self.streamed is not None:
            self.loss = self.streamed.compiled
            gram = self.loss.gram.values
        elif gram is None:
            self.loss = self._row_loss
        else:
            matrix = stored_matrix(gram, design.responses)
            self.loss = GramLoss(matrix, table[NULL_GRADIENT], null_value, design.gram_rounding())
        if kind in CONJUGATE_FORMS:
            weights = table[GROUP_WEIGHT] if len(table) > GROUP_WEIGHT else _NO_WEIGHTS
            self.penalty = group_penalty(self.penalty, weights, shape)
            self.form = conjugate_form(self._curvature(), CONJUGATE_FORMS[kind])
        elif kind == "dual":
            bend = response.differentiate(response.null_predictor())[1]
            self.form = active_set_form(dual_system(design.n, table[L2], bend), capacity)
        else:
            self.form = active_set_form(gram_system(capacity, gram, GRAM_FORMS[kind]), capacity)

    def _curvature(self) -> Curvature:
        design, dtype = (
            self.design,
            np.float32 if CONJUGATE_FORMS[self.kind] >= 1e-6 else np.float64,
        )
        if self.gram is not None and design.responses > 1:
            matrix = stored_matrix(self.gram.astype(dtype), design.responses)
        else:
            size = 0 if self.kind == "conjugate" else self.capacity
            matrix = stored_matrix(np.zeros((size, size), dtype))
        together = design.responses if len(self.table) > GROUP_WEIGHT else 1
        return empty_curvature(matrix, self.capacity, together, design.n)

    def fill(self, slots: Ints, columns: Ints, size: int, fresh: Ints) -> None:
        """Put columns into slots, of `size` in all. Those in `fresh` are new to the Gram matrix."""
        design, held = self.design, self._columns
        rooms = design.rooms_of(slots, columns, self.capacity)
        lines = design.place(held.storage, rooms, columns)
        design.seat(held, slots, columns, rooms, lines)
        if self.kind in CONJUGATE_FORMS:
            note_new_columns(self.form.descent.model.curvature)
        if self.kind == "residual":
            self.loss = self.loss._replace(rows=None)  # frees their room
            rows = by_rows(held.storage, design.n, held.lines[:size], held.factor)
            self.loss = self.loss._replace(rows=rows)
            self.form = line_up(self.form, held, size, design.weights)
        elif self.gram is not None:
            is_fresh = np.zeros(size, np.bool_)
            is_fresh[fresh] = True
            order = is_fresh.argsort(kind="stable")
            extend_gram(self._row_loss, order, size - len(fresh), self.gram)
        else:
            if self.kind in GRAM_FORMS:
                forget(self.form.system, slots)
            has_hessian = self.kind not in ("dual", "conjugate") and self.response.is_pointwise
            if has_hessian and isinstance(design, SparseDesign):
                self._sum_by_rows(design, size)
            if len((anchor := self._row_loss.anchor).eta):
                self._copy_narrow(cast(Anchor, anchor), slots, columns, rooms, lines)

    def raise_failure(self) -> None:
        """Raise what Python met while compiled code was calling it."""
        self.response.raise_failure()
        if self.streamed is not None:
            self._hook.raise_failure()

    def allow(self, products: int) -> None:
        """Start a walk in which the conjugate form may take so many products."""
        self.iterate.cancelled[0] = 0
        if self.kind in CONJUGATE_FORMS:
            self.form.descent.model.curvature.products[:] = 0, products

    def take_work(self, lambdas: int) -> int | None:
        """An iterative form's sweeps or products for eight lambdas, since this was last asked."""
        if self.kind == "residual":
            work, self.form.sweeps[0] = int(self.form.sweeps[0]), 0
            return work
        if self.kind == "conjugate":
            return LANES * int(self.form.descent.model.curvature.products[0]) // max(lambdas, 1)
        return None

    def mark_groups(self, size: int) -> None:
        """Take in where the groups lie, after the table has changed."""
        if len(self.table) > STARTS_GROUP:
            bounds = np.append(self.table[STARTS_GROUP, :size].nonzero()[0], size)
            self.penalty = with_bounds(self.penalty, bounds)
            if isinstance(self.loss, RowLoss) and len(self.loss.anchor.eta):
                note_widest_group(cast(Anchor, self.loss.anchor), np.diff(bounds).max(initial=1))

    def _copy_narrow(
        self, anchor: Anchor, slots: Ints, columns: Ints, rooms: Ints, lines: Ints
    ) -> None:
        copies, new = (anchor.columns, anchor.halves), (slots >= self._first).nonzero()[0]
        for copy in copies[: 1 + (self.kind == "conjugate")]:
            self.design.seat(copy, slots, columns, rooms, rooms)
        if self.design.responses > 1:
            new = new[np.unique(rooms[new], return_index=True)[1]]
        scaling = self.table[: SHIFT + 1].take(slots[new], axis=1)
        column = anchor.eta[: self.design.base.n]
        targets = (copy.storage.values for copy in copies)
        copy_narrow(self._columns.storage, lines[new], scaling, rooms[new], column, *targets)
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
        if not self.response.is_pointwise:
            differentiate_each(self._row_loss, betas, size, self._derivatives)
        elif self.kind != "residual":  # which has just evaluated these very solutions
            lanes, curvature = self._lanes_scratch
            scratch, family = (lanes[:size], curvature), self.response.family
            differentiate_lanes(self._columns, family, betas, *scratch, self._derivatives)
        self.response.raise_failure()
        return self._derivatives

    @cached_property
    def _derivatives(self) -> Floats:
        return aligned_zeros(self.design.n, LANES)

    @cached_property
    def _columns(self) -> Any:
        storage = self.design.storage(self.design.rooms(self.capacity))
        return self.design.columns(storage, self.table[FACTOR], self.table[SHIFT])

    @property
    def _block_rows(self) -> int:
        rows = self.response.rows
        return min(rows, padded(self.design.rows_per_block)) if self.response.is_pointwise else rows

    def _anchor(self) -> Anchor | NoAnchor:
        design = self.design
        if design.is_sparse:
            return NoAnchor()
        is_rough = self.kind in ("rough gram", "dual", "conjugate", "stored") and self.gram is None
        has_halves, rooms = self.kind == "conjugate", design.rooms(self.capacity)
        is_large = design.base.n >= _FEWEST_ROWS_FOR_SINGLES or has_halves
        if is_rough and is_large and design.affords_singles(rooms + has_halves * rooms // 2):
            return empty_anchor(design, self._block_rows, self.capacity, self._first, has_halves)
        if (key := type(design)) not in _idle_anchors:
            _idle_anchors[key] = empty_anchor(design, 0, 0, 0, False)
        return _idle_anchors[key]

    @cached_property
    def _row_loss(self) -> RowLoss:
        design, response, capacity = self.design, self.response, self.capacity
        rows = self._block_rows
        if self.gram is None:
            curvature, frozen = np.zeros((2, response.curvature_size))
        else:
            curvature = frozen = response.family.weights
        anchor = self._anchor()
        return RowLoss(
            self._columns,
            response.family,
            anchor,
            NoRows(),
            design.n,
            curvature,
            frozen,
            np.arange(capacity),
            design.column_cost() * (0.6 if len(anchor.eta) else 1.0),
            np.inf,
            np.zeros(1, np.bool_),
            np.zeros(rows),
            aligned_zeros(rows, LANES),
            aligned_zeros(capacity, LANES),
        )

    @cached_property
    def _lanes_scratch(self) -> tuple[Floats, Floats]:
        rows = min(self.design.n, self.design.rows_per_block)
        return aligned_zeros(self.capacity, LANES), aligned_zeros(rows, LANES)
