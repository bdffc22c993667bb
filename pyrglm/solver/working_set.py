"""The columns that the solver works on, with the loss and the form that suit their number."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.lanes import LANES
from pyrglm.designs import Design
from pyrglm.designs.columns import Columns
from pyrglm.families.pointwise import GAUSSIAN, Pointwise
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.solver.active_set import active_set_form
from pyrglm.solver.dual_system import dual_system
from pyrglm.solver.gram_system import forget, gram_system
from pyrglm.solver.iterate import empty_iterate
from pyrglm.solver.losses import GramLoss, LanesLoss, RowLoss, differentiate_lanes, extend_gram
from pyrglm.solver.residual_form import residual_form

GRAM, DUAL, RESIDUAL = "gram", "dual", "residual"
_INTERCEPT = (0.0, 1.0, 0.0, 0.0, -np.inf, np.inf, 0.0)


class WorkingSet:
    """Slots that hold columns. Slot 0 is the intercept, if the solver fits one.

    A column that has been non-zero keeps its slot; others give way to likelier ones.
    """

    loss: Any
    form: Any

    def __init__(
        self,
        design: Design,
        family: Pointwise,
        penalty: ElasticNet,
        null_value: float,
        null_scores: Floats,
        has_intercept: bool,
        path_length: int,
    ) -> None:
        self.design, self.family, self.null_value = design, family, null_value
        self._by_column = (design.factor, design.shift, *penalty, null_scores)
        self.outside = penalty.lower < penalty.upper
        self.first = self.size = int(has_intercept)
        self.largest_size = self.first + np.count_nonzero(self.outside)
        self.capacity = 0
        self.columns = np.zeros(self.first, np.int64)
        self.used = np.ones(self.first, np.bool_)
        self.solutions = np.zeros((path_length + 1, self.first))
        self.kind = ""
        self._gram: Floats | None = None
        self._lanes_loss: LanesLoss | None = None

    @property
    def complete(self) -> bool:
        return self.size == self.largest_size

    def used_columns(self) -> Ints:
        return self.columns[self.first : self.size][self.used[self.first : self.size]]

    def note_use(self, first: int, end: int) -> None:
        self.used |= self.solutions[first:end].any(axis=0)

    def hold(self, wanted: Ints, may_evict: bool, choose_form: Callable[[], str]) -> None:
        """Bring the wanted columns in, and be ready to solve in the form chosen for them."""
        new = wanted[self.outside[wanted]]
        spare = self._spare_slots(wanted)[: len(new)] if may_evict else new[:0]
        self.outside[self.columns[spare]] = True
        self.outside[new] = False
        old_size, self.size = self.size, self.size + len(new) - len(spare)
        slots = np.concatenate((spare, np.arange(old_size, self.size)))
        grown = self.size > self.capacity
        if grown:
            self._grow(old_size)
        self.columns[slots] = new
        kind = choose_form()
        if grown or kind != self.kind:
            self._build(kind, slots)
        elif len(slots):
            self._fill(slots)
            self._extend_gram(slots)
            if len(spare) and kind == GRAM:
                forget(self.form.system, spare)

    def _spare_slots(self, wanted: Ints) -> Ints:
        keep = np.zeros(self.design.p, np.bool_)
        keep[wanted] = True
        held = keep[self.columns[: self.size]] | self.used[: self.size]
        if self.kind != RESIDUAL:
            held |= self.form.free[: self.size]
        return (~held).nonzero()[0]

    def _grow(self, old_size: int) -> None:
        start = min(3 * self.design.n // 2 + 100, 400)
        self.capacity = min(max(3 * self.size // 2, start), self.largest_size)
        self.columns = _widened(self.columns, old_size, self.capacity)
        self.used = _widened(self.used, old_size, self.capacity)
        self.solutions = _widened(self.solutions, old_size, self.capacity)

    def _build(self, kind: str, new_slots: Ints) -> None:
        """Make the compiled state afresh, for a new capacity or a new form."""
        design, capacity, old_gram = self.design, self.capacity, self._gram
        self.kind = kind
        self.loss = self.form = self._columns = self._row_loss = self._lanes_loss = None
        self._gram = None
        self._counting = np.arange(capacity)
        self._table = np.zeros((len(_INTERCEPT), capacity))
        self.penalty = ElasticNet(*self._table[2:6])
        self.iterate = empty_iterate(LANES if kind == RESIDUAL else 1, capacity)
        is_quadratic = kind == GRAM and self.family.kind == GAUSSIAN
        held = self._counting[: self.size]
        if is_quadratic and self.complete and len(new_slots) == self.size:
            self._fill(held)
            self._gram = design.gram(self.columns)
        else:
            self._columns = Columns(
                design.storage(capacity),
                np.zeros(capacity, np.int64),
                self._table[0],
                self._table[1],
                np.empty(capacity, np.int64),
                np.empty(capacity),
                np.empty((capacity, LANES)),
            )
            self._fill(held)
        if kind == RESIDUAL:
            self.loss = self._lanes_loss = self._make_lanes_loss(LANES)
            self.form = residual_form(self._columns, design.single_precision, design.n, self.first)
            return
        if self._columns is not None:
            self.loss = self._row_loss = self._make_row_loss(is_quadratic)
        if is_quadratic:
            if self._gram is None:
                self._gram = np.zeros((capacity, capacity))
                if old_gram is not None:
                    self._gram[: len(old_gram), : len(old_gram)] = old_gram
                self._extend_gram(held if old_gram is None else new_slots)
            scratch = np.empty(capacity, np.int64), np.empty(capacity)
            self.loss = GramLoss(self._gram, self._table[6], self.null_value, *scratch)
        if kind == GRAM:
            self.form = active_set_form(gram_system(capacity, self._gram), capacity)
        else:
            l2 = self.penalty.l2
            curvature = (
                max(float(self.family.weights @ self.family.y), 1.0)
                if self.family.kind == 2
                else 1.0
            )
            system = dual_system(design.n, l2, float(np.median(l2[l2 > 0])), curvature)
            self.form = active_set_form(system, capacity)

    def _fill(self, slots: Ints) -> None:
        columns = self.columns[slots]
        self._table[:, slots] = [row[columns] for row in self._by_column]
        if self.first:
            self._table[:, 0] = _INTERCEPT
        if self._columns is not None:
            self._columns.lines[slots] = self.design.place(self._columns.storage, slots, columns)

    def _extend_gram(self, slots: Ints) -> None:
        if self._gram is not None:
            is_new = np.zeros(self.size, np.bool_)
            is_new[slots] = True
            order = is_new.argsort(kind="stable")
            extend_gram(self._row_loss, order, self.size - len(slots), self._gram)

    def _make_row_loss(self, is_quadratic: bool) -> RowLoss:
        design, weights = self.design, self.family.weights
        rows = min(design.n, design.rows_per_block)
        return RowLoss(
            self._columns,
            self.family,
            *((weights, weights) if is_quadratic else np.empty((2, design.n))),
            self._counting,
            design.column_cost(self.columns[: self.size]),
            np.empty(rows),
            np.zeros((rows, LANES)),
            np.empty((self.capacity, LANES)),
        )

    def _make_lanes_loss(self, curvatures: int) -> LanesLoss:
        n = self.design.n
        return LanesLoss(
            self._columns,
            self.family,
            np.empty((curvatures, n)),
            self._counting,
            np.empty(n),
            np.empty((n, LANES)),
            np.empty((self.capacity, LANES)),
        )

    def derivatives(self, first: int, end: int) -> Floats:
        """The loss's derivative in each row, by lanes, for up to eight solutions."""
        if self._lanes_loss is None:
            self._lanes_loss = self._make_lanes_loss(1)
        differentiate_lanes(self._lanes_loss, self.size, self.solutions[first:end], np.empty(LANES))
        return self._lanes_loss.derivative


def _widened(array: Any, kept: int, width: int) -> Any:
    wider = np.zeros((*array.shape[:-1], width), array.dtype)
    wider[..., :kept] = array[..., :kept]
    return wider
