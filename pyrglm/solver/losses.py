"""The loss as a function of the working set's coefficients.

`evaluate` takes one row of coefficients per lambda in flight, and fills in the loss and its
gradient for each. `cross` gives rows of the Hessian as it was at the last `freeze`.
"""

from typing import NamedTuple

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import kernel, with_methods
from pyrglm.compiled.lanes import LANES, frozen, get, put
from pyrglm.compiled.vectors import assign, clear, dot
from pyrglm.designs.columns import Columns
from pyrglm.designs.lines import add_lines
from pyrglm.families.pointwise import Pointwise


@with_methods
class GramLoss(NamedTuple):
    """A quadratic loss, held whole by its Gram matrix: x is not touched again."""

    gram: Floats
    null_gradient: Floats
    null_value: float
    picked: Ints  # scratch
    coef: Floats  # scratch

    def evaluate(self, betas: Floats, size: int, gradients: Floats, values: Floats) -> None:
        beta, gradient = betas[0][:size], gradients[0][:size]
        count = 0
        for j in range(size):
            put(self.picked, count, j)
            put(self.coef, count, get(beta, j))
            count += get(beta, j) != 0
        assign(gradient, self.null_gradient)
        add_lines(frozen(self.gram), self.picked[:count], self.coef, 0, gradient)
        values[0] = self.null_value + (dot(beta, gradient) + dot(beta, self.null_gradient)) / 2

    def freeze(self) -> bool:
        """Take the current curvature for the Hessian. Returns whether the Hessian changed."""
        return False

    def cross(self, slots: Ints, first_new: int, hessian: Floats) -> None:
        """The Gram matrix is the Hessian, and is complete."""

    def costs(self, size: int, free: int) -> tuple[float, float]:
        """About how many nanoseconds an evaluation and a new Hessian take."""
        return 0.12 * size * free, 0.0


@with_methods
class RowLoss(NamedTuple):
    """Any family's loss, computed from the columns a block of rows at a time."""

    columns: Columns
    family: Pointwise
    curvature: Floats  # of each row, at the last evaluation
    frozen_curvature: Floats
    counting: Ints
    column_cost: float
    block: Floats  # scratch, one entry per row of a block
    block_lanes: Floats
    slot_lanes: Floats

    def evaluate(self, betas: Floats, size: int, gradients: Floats, values: Floats) -> None:
        beta, gradient, n = betas[0][:size], gradients[0][:size], len(self.curvature)
        clear(gradient)
        values[0] = 0.0
        for start in range(0, n, len(self.block)):
            eta = self.block[: n - start]
            self.columns.predict(beta, start, eta)
            values[0] += self.family.differentiate(start, eta, self.curvature[start:])
            self.columns.correlate(self.counting[:size], start, eta, gradient)

    def freeze(self) -> bool:
        assign(self.frozen_curvature, self.curvature)
        return True

    def cross(self, slots: Ints, first_new: int, hessian: Floats) -> None:
        """Fill in the Hessian between slots[first_new:] and all the slots, eight at a time."""
        n = len(self.frozen_curvature)
        for first in range(first_new, len(slots), LANES):
            known = slots[: first + LANES]
            sums = self.slot_lanes[: len(known)]
            clear(sums)
            for start in range(0, n, len(self.block)):
                column, weighted = self.block[: n - start], self.block_lanes[: n - start]
                weights = self.frozen_curvature[start:]
                for lane in range(len(known) - first):
                    self.columns.column(get(known, first + lane), start, column)
                    for i in range(len(column)):
                        weighted[i, lane] = get(weights, i) * get(column, i)
                self.columns.correlate(known, start, weighted, sums)
            for t in range(len(known)):
                for lane in range(len(known) - first):
                    j, k = get(known, t), get(known, first + lane)
                    hessian[j, k] = hessian[k, j] = sums[t, lane]

    def costs(self, size: int, free: int) -> tuple[float, float]:
        n = len(self.curvature)
        evaluation = self.column_cost * (size + free) + 3.0 * n
        return evaluation, free * (0.16 * self.column_cost * free + 1.5 * n)


@with_methods
class LanesLoss(NamedTuple):
    """A `RowLoss` for eight lambdas in each pass over the columns. All rows are one block."""

    columns: Columns
    family: Pointwise
    curvature: Floats  # lanes by rows
    counting: Ints
    eta: Floats  # scratch
    derivative: Floats  # rows by lanes, at the last evaluation
    slot_lanes: Floats  # scratch

    def differentiate(self, size: int, betas: Floats, values: Floats) -> None:
        """The loss and its derivative in each row, for up to eight rows of coefficients."""
        lanes, eta, derivative = self.slot_lanes[:size], self.eta, self.derivative
        clear(lanes)
        for lane in range(len(betas)):
            for j in range(size):
                lanes[j, lane] = betas[lane, j]
        self.columns.predict(lanes, 0, derivative)
        for lane in range(len(betas)):
            for i in range(len(eta)):
                put(eta, i, derivative[i, lane])
            curvature = self.curvature[min(lane, len(self.curvature) - 1)]
            values[lane] = self.family.differentiate(0, eta, curvature)
            for i in range(len(eta)):
                derivative[i, lane] = get(eta, i)

    def evaluate(self, betas: Floats, size: int, gradients: Floats, values: Floats) -> None:
        self.differentiate(size, betas, values)
        lanes = self.slot_lanes[:size]
        clear(lanes)
        self.columns.correlate(self.counting[:size], 0, self.derivative, lanes)
        for lane in range(len(betas)):
            for j in range(size):
                gradients[lane, j] = lanes[j, lane]


@kernel
def extend_gram(loss: RowLoss, slots: Ints, first_new: int, gram: Floats) -> None:
    loss.cross(slots, first_new, gram)


@kernel
def differentiate_lanes(loss: LanesLoss, size: int, betas: Floats, values: Floats) -> None:
    loss.differentiate(size, betas, values)
