"""The loss as a function of the working set's coefficients.

`evaluate` fills in the loss and its gradient at the trial point of each lambda in flight.
`cross` gives rows of the Hessian as it was at the last `freeze`. `multiply` and `fill_diagonal`
use the Hessian at the last evaluation, without storing it.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.compiled.hooks import ask
from pyrglm.compiled.jit import kernel, with_methods
from pyrglm.compiled.lanes import LANES, get, padded, put, total
from pyrglm.compiled.vectors import assign, clear, dot, fill
from pyrglm.designs.sparse_rows import NoRows, SparseRows
from pyrglm.penalties.shapes import HAZARD
from pyrglm.solver.anchor import Anchor, NoAnchor
from pyrglm.solver.hessian import cross_by_blocks, product_by_blocks
from pyrglm.solver.iterate import Iterate
from pyrglm.solver.matrices import Kronecker, Square

# What a `GramLoss` asks of its hook.
EVALUATE, FREEZE, STRETCH = range(3)
_SLIP, _LEAST_SLIP = 1.6e-16, 1e-13  # in eta: for each unit of the coefficients, and worth counting


@with_methods
class GramLoss(NamedTuple):
    """A quadratic loss, held whole by its Gram matrix: x is not touched again.

    With an `exchange` it is any loss that Python evaluates, and the matrix is its Hessian.
    """

    gram: Square | Kronecker
    null_gradient: Floats  # or the answer to STRETCH
    null_value: float
    rounding: float  # in an entry of the matrix
    exchange: Floats = np.empty(0)  # the two `costs`, and then a hook's request

    def evaluate(self, iterate: Iterate, size: int) -> None:
        if len(self.exchange):
            ask(self.exchange, EVALUATE, size, 0)
            return
        beta, gradient = iterate.trial[0][:size], iterate.gradient[0][:size]
        assign(gradient, self.null_gradient)
        self.gram.add_times(beta, gradient)
        change = (dot(beta, gradient) + dot(beta, self.null_gradient)) / 2
        iterate.value[0] = self.null_value + change
        iterate.doubt[0] = self.rounding * math.sqrt(dot(beta, beta))

    def freeze(self) -> bool:
        """Take the current curvature for the Hessian. Returns whether the Hessian changed."""
        if len(self.exchange):
            ask(self.exchange, FREEZE, 0, 0)
        return len(self.exchange) > 0

    def cross(self, slots: Ints, first_new: int, hessian: Floats) -> None:
        """The Gram matrix is the Hessian. Leading slots are copied into a form's own."""
        if len(hessian) >= len(slots):
            values = self.gram.values
            for j in range(len(slots)):
                first = first_new if j < first_new else 0
                assign(hessian[j][first : len(slots)], values[j][first:])

    def focus(self, slots: Ints) -> None:
        """Never called, since the Hessian is stored."""

    def multiply(self, vector: Floats, out: Floats) -> None:
        """Likewise."""

    def fill_diagonal(self, out: Floats) -> None:
        """Likewise."""

    def fill_stretch(self, rescaling: int, out: Floats) -> None:
        """A quadratic loss stretches no penalty, so there is a hook."""
        ask(self.exchange, STRETCH, len(out), rescaling)
        assign(out, self.null_gradient)

    def costs(self, size: int, free: int) -> tuple[float, float]:
        """About how many nanoseconds an evaluation and a new Hessian take."""
        if len(self.exchange):
            return self.exchange[0], self.exchange[1]
        return 0.12 * size * free, 0.0


@with_methods
class RowLoss(NamedTuple):
    """Any family's loss, computed from the columns a block of rows at a time."""

    columns: Any
    family: Any
    anchor: Anchor | NoAnchor
    rows: SparseRows | NoRows
    n: int
    curvature: Floats  # as the family describes it, at the last evaluation
    frozen_curvature: Floats
    counting: Ints
    column_cost: float
    rows_cost: float  # of a Hessian from the rows; infinite if that is not the way
    is_summed: Bools  # one entry: whether the rows have given the frozen Hessian
    block: Floats  # scratch, one entry per row of a block
    block_lanes: Floats
    slot_lanes: Floats

    def evaluate(self, iterate: Iterate, size: int) -> None:
        anchor, slots = self.anchor, self.counting[:size]
        if anchor.evaluate_near(self.family, iterate, slots, self.block, self.curvature):
            return
        beta, gradient, value = iterate.trial[0][:size], iterate.gradient[0][:size], 0.0
        clear(gradient)
        for start in range(0, self.n, len(self.block)):
            whole = self.block[: padded(self.n - start)]
            eta = whole[: self.n - start]
            self.columns.predict(beta, start, eta)
            assign(anchor.eta[start : start + len(eta)], eta)
            value += total(self.family.differentiate(start, whole, self.curvature[start:]))
            assign(anchor.derivative[start : start + len(eta)], eta)
            self.columns.correlate(slots, start, eta, gradient)
        anchor.moor(beta, gradient, self.curvature)
        iterate.value[0], iterate.doubt[0], iterate.value_doubt[0] = value, 0.0, 0.0
        # Coefficients that run away leave few digits in eta, and at last none in the curvature.
        slip = _SLIP * math.sqrt(dot(beta, beta))
        if slip > _LEAST_SLIP:
            bends = self.curvature[: self.n]
            iterate.doubt[0] = slip * (math.sqrt(dot(bends, bends)) + slip)

    def freeze(self) -> bool:
        assign(self.frozen_curvature, self.curvature)
        self.is_summed[0] = False
        return True

    def cross(self, slots: Ints, first_new: int, hessian: Floats) -> None:
        """Fill in the Hessian between slots[first_new:] and all the slots, eight at a time."""
        if self.rows_cost < np.inf:
            if not self.is_summed[0]:
                weights, shift = self.frozen_curvature, self.columns.shift
                self.rows.sum_outer(weights, shift, hessian)
                self.is_summed[0] = True
            return
        for first in range(first_new, len(slots), LANES):
            known = slots[: first + LANES]
            sums = self.slot_lanes[: len(known)]
            clear(sums)
            if not self.anchor.add_cross(self.family, self.frozen_curvature, known, first, sums):
                cross_by_blocks(
                    self.columns, self.family, self.frozen_curvature, known, first,
                    self.n, self.block_lanes, sums,
                )  # fmt: skip
            for t in range(len(known)):
                for lane in range(len(known) - first):
                    j, k = get(known, t), get(known, first + lane)
                    hessian[j, k] = hessian[k, j] = sums[t, lane]

    def focus(self, slots: Ints) -> None:
        """Prepare for `multiply`, until the next evaluation."""
        if not self.anchor.focus(slots):
            self.columns.focus(slots)

    def multiply(self, vector: Floats, out: Floats) -> None:
        """out = Hessian @ vector, among the slots in focus."""
        clear(out)
        if not self.anchor.add_product(self.family, self.curvature, vector, out):
            product_by_blocks(
                self.columns, self.family, self.curvature, vector, self.n, self.block, out
            )

    def fill_diagonal(self, out: Floats) -> None:
        """For Cox, a bound on it."""
        self.columns.squares(self.curvature[: self.n], out)

    def fill_stretch(self, rescaling: int, out: Floats) -> None:
        """What a penalty is stretched by: see `Shape`."""
        if rescaling == HAZARD:
            self.fill_diagonal(out)
            for j in range(len(out)):
                put(out, j, max(get(out, j), 1e-150))
            return
        weights, top = self.family.weights, 1e-150
        for i in range(len(weights)):
            top = max(top, get(self.curvature, i) / (get(weights, i) + 1e-300))
        fill(out, top)

    def costs(self, size: int, free: int) -> tuple[float, float]:
        evaluation = self.column_cost * (size + free) + 3.0 * self.n
        by_columns = free * (0.18 * self.column_cost * free + 0.7 * self.n)
        return evaluation, self.rows_cost if self.rows_cost < np.inf else by_columns


@kernel
def extend_gram(loss: RowLoss, slots: Ints, first_new: int, gram: Floats) -> None:
    loss.cross(slots, first_new, gram)


@kernel
def differentiate_each(loss: RowLoss, betas: Floats, size: int, out: Floats) -> None:
    """As `differentiate_lanes`, for a family that takes all rows at once."""
    for lane in range(len(betas)):
        loss.columns.predict(betas[lane][:size], 0, loss.block[: loss.n])
        loss.family.differentiate(0, loss.block, loss.curvature)
        for i in range(len(out)):
            out[i, lane] = get(loss.block, i)
