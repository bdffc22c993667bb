"""Which columns the solver holds, and the solutions found on them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.designs import Design
from pyrglm.families.response import Response
from pyrglm.memory import SMALLER_MODEL, require_memory
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.penalties.groups import Groups
from pyrglm.penalties.shapes import LASSO, Shape
from pyrglm.solver.workspace import CONJUGATE_FORMS, LOWER, STARTS_GROUP, UPPER, Form, Workspace

_CONVEX = Shape()
_INTERCEPT = np.array([0.0, 1.0, 0.0, 0.0, -np.inf, np.inf, 0.0, 0.0, 1.0])


class WorkingSet:
    """Slots that hold columns. The first are the intercepts, if the solver fits any.

    A column that has been non-zero keeps its slot; others give way to likelier ones. Groups come
    whole, into adjacent slots, and stay.
    """

    space: Workspace

    def __init__(
        self,
        design: Design,
        response: Response,
        penalty: ElasticNet,
        groups: Groups | None,
        null_value: float,
        null_scores: Floats,
        path_length: int,
    ) -> None:
        self.design, self.response, self.groups = design, response, groups
        self._by_column, self.outside, self.kinks = _describe(design, penalty, groups, null_scores)
        self._null_value, self._has_moved = null_value, False
        self.first = self.size = len(response.intercepts)
        self.candidates = self.outside.nonzero()[0]
        # A design may have columns that it has yet to list: see `admit`.
        self.largest_size = self.first + len(self.candidates) + design.p - len(self.outside)
        self.kind: Form | None = None
        self.columns = np.arange(self.first)
        self.used = self.kept = self.columns >= 0  # by any solution, and by a final one
        self.solutions = np.zeros((path_length + 1, self.first))
        self.solutions[0] = response.intercepts
        self.gradients = self.solutions
        self.has_lasso, self.has_ridge = np.count_nonzero(self.kinks), np.count_nonzero(penalty.l2)
        blocked = design.base.blocked
        self.is_streamed = blocked is not None and blocked.streams(bool(self.has_lasso))
        # Solutions before `solved` are final. Gradients from `settled` on cover all the slots.
        self.solved = self.settled = self.attempted = 1
        self._scores: tuple[int, Floats] | None = None

    @property
    def complete(self) -> bool:
        return bool(self.size == self.largest_size)

    @property
    def is_concave(self) -> bool:
        return self.groups is not None and self.groups.shape.kind != LASSO

    def has_gram(self, kind: Form) -> bool:
        """Whether a Gram matrix holds the whole loss in this form."""
        is_whole = self.design.responses == 1 or self.complete
        return self.response.is_quadratic and is_whole and kind in ("gram", "rough gram", "stored")

    def used_columns(self) -> Ints:
        return self.columns[self.first : self.size][self.used[self.first : self.size]]

    def derivatives(self, first: int, end: int) -> Floats:
        """The loss's derivative in each row, by lanes, for up to eight solutions."""
        return self.space.derivatives(self.solutions[first:end], self.size)

    def note_check(self, first: int, good: int, end: int, scores: Floats | None) -> None:
        """Take in these solutions' gradients, columns by lanes. Those from `good` on failed."""
        self.kept |= np.logical_or.reduce(self.solutions[first:good], axis=0)
        self.attempted = max(self.attempted, end)
        self.used = self.kept | np.logical_or.reduce(self.solutions[good : self.attempted], axis=0)
        self._scores = None if scores is None else (first, scores)

    def admit(
        self, penalty: ElasticNet, groups: Groups, null_scores: Floats, has_moved: bool
    ) -> Ints:
        """Take in the groups that the design has just listed, and return their columns.

        The other arguments cover these alone. `has_moved` says that its storage is a new one.
        """
        table, outside, kinks = _describe(self.design, penalty, groups, null_scores)
        columns = len(self.outside) + outside.nonzero()[0]
        self._by_column = np.concatenate((self._by_column, table), axis=1)
        self.outside, self.kinks = np.append(self.outside, outside), np.append(self.kinks, kinks)
        self.candidates = np.append(self.candidates, columns)
        self._has_moved |= has_moved
        return columns

    def bar(self, is_barred: Bools) -> None:
        """Keep these columns, which are at 0, from moving. All the others lose their limits."""
        self._by_column[UPPER] = np.where(is_barred, 0.0, np.inf)
        self._by_column[LOWER] = -self._by_column[UPPER]
        if self.kind is not None:
            limits, slots = slice(LOWER, UPPER + 1), slice(self.first, self.size)
            self.space.table[limits, slots] = self._by_column[limits, self.columns[slots]]

    def hold(self, wanted: Ints, may_evict: bool, choose_form: Callable[[], Form]) -> None:
        """Bring the wanted columns in, in the form chosen for them."""
        new = wanted[self.outside[wanted]]
        old_size, self.size = self.size, self.size + len(new)
        slots = np.arange(old_size, self.size)
        if may_evict and len(new) and self.groups is None:
            spare = self._spare_slots(wanted, old_size)[: len(new)]
            self.outside[self.columns[spare]] = True
            self.size -= len(spare)
            slots = np.concatenate((spare, slots[: len(new) - len(spare)]))
        self.outside[new] = False
        kind = choose_form()
        grown = self.size > len(self.columns) or (kind == "conjugate") != (self.kind == "conjugate")
        if grown:
            self._require_memory(kind)
            self._grow(old_size, kind)
        self.columns[slots] = new
        if grown or kind != self.kind or self._has_moved or (self.is_streamed and len(new)):
            self._rebuild(kind, slots)
            self.settled = self.solved  # a new workspace has to evaluate before it steps
        elif len(new):
            self.space.table[:, slots] = self._by_column.take(new, axis=1)
            self.space.fill(slots, new, self.size, slots)
            self._recall_gradients(slots)
        self.space.mark_groups(self.size)
        self._scores, self._has_moved = None, False

    def _recall_gradients(self, slots: Ints) -> None:
        """Fill in these slots' gradients at the solutions last checked."""
        if self._scores is None or self.kind == "residual":
            self.settled = self.solved
            return
        self.settled, scores = self._scores
        rows = slice(self.settled, self.solved)
        self.gradients[rows, slots] = scores[self.columns[slots], : self.solved - self.settled].T
        self.gradients[rows, : self.first] = 0.0

    def _spare_slots(self, wanted: Ints, size: int) -> Ints:
        keep = np.zeros(self.design.p, np.bool_)
        keep[wanted] = True
        held = keep[self.columns[:size]] | self.used[:size]
        if self.kind != "residual" and self.kind not in CONJUGATE_FORMS:
            held |= self.space.form.free[:size]
        return (~held).nonzero()[0]

    def _require_memory(self, kind: Form) -> None:
        """For the solutions and their gradients, and for any Hessian with its factor."""
        size = 16.0 * self.size * len(self.solutions)
        if kind not in ("residual", "conjugate", "dual"):
            size += 12.0 * (self.size / (self.design.responses if self.has_gram(kind) else 1)) ** 2
        require_memory(size, f"A working set of {self.size:,} coefficients", SMALLER_MODEL)

    def _grow(self, old_size: int, kind: Form) -> None:
        # Pages that are never touched cost nothing, so start with room for the likely end.
        likely = min(3 * self.design.n // 2 + 100, 1500) * (3 if kind == "conjugate" else 1)
        capacity = min(max(3 * self.size // 2, likely), self.largest_size)
        self.columns = _widened(self.columns, old_size, capacity)
        self.used = self.kept = _widened(self.kept, old_size, capacity)
        self.solutions = _widened(self.solutions, old_size, capacity)

    def _rebuild(self, kind: Form, new_slots: Ints) -> None:
        """Make the workspace afresh, for a new capacity or a new form."""
        old_gram = None if self.kind is None else self.space.gram
        if self.kind is not None:
            del self.space
        self.kind, columns, capacity = kind, self.columns[: self.size], len(self.columns)
        self.gradients = np.empty((0, 0) if kind == "residual" else self.solutions.shape)
        table = self._by_column.take(self.columns, axis=1)
        if self.first:
            table[:, : self.first] = _INTERCEPT[: len(table), None]
            table[STARTS_GROUP:, 1 : self.first] = 0.0
        slots, gram, needs_columns = np.arange(self.size), None, not self.is_streamed
        fresh = slots if old_gram is None else new_slots
        if self.has_gram(kind):
            is_new = 3 * len(fresh) > 2 * self.size or self.design.responses > 1
            if self.is_streamed or (self.complete and is_new):
                gram, needs_columns = self.design.gram(columns), False
            elif old_gram is not None and len(old_gram) == capacity:
                gram, needs_columns = old_gram, not self.complete or len(fresh) > 0
            else:
                gram = np.zeros((capacity, capacity))
                if old_gram is not None:
                    gram[: len(old_gram), : len(old_gram)] = old_gram
        shape = _CONVEX if self.groups is None else self.groups.shape
        streamed = columns[self.first :] if self.is_streamed else None
        self.space = Workspace(
            self.design, self.response, self._null_value, kind, table, gram, shape, streamed
        )
        if needs_columns:
            self.space.fill(slots, columns, self.size, fresh)


def _describe(
    design: Design, penalty: ElasticNet, groups: Groups | None, null_scores: Floats
) -> tuple[Floats, Bools, Floats]:
    """For the design's last columns: their table, which take part, and their kinks."""
    last = slice(len(design.factor) - len(null_scores), None)
    rows = [design.factor[last], design.shift[last], *penalty, null_scores]
    takes_part, kinks = penalty.lower < penalty.upper, penalty.l1
    if groups is not None:
        sizes = np.diff(groups.bounds)
        rows += [groups.weights.repeat(sizes), np.zeros(len(null_scores))]
        rows[-1][groups.bounds[:-1]] = 1.0
        takes_part = np.logical_or.reduceat(takes_part, groups.bounds[:-1]).repeat(sizes)
        kinks = penalty.l1 + rows[-2]
    return np.array(rows), takes_part, kinks


def _widened(array: Any, kept: int, width: int) -> Any:
    wider = np.zeros((*array.shape[:-1], width), array.dtype)
    if kept:
        wider[..., :kept] = array[..., :kept]
    return wider
