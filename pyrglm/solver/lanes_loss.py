"""A pointwise family's loss for eight lambdas at once, one in each vector lane."""

from typing import Any, NamedTuple

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import kernel, with_methods
from pyrglm.compiled.lanes import LANES, store, zero_entry
from pyrglm.compiled.vectors import clear
from pyrglm.designs.columns import Columns
from pyrglm.families.pointwise import Pointwise
from pyrglm.solver.iterate import Iterate


@with_methods
class LanesLoss(NamedTuple):
    """A pointwise family's loss for eight lambdas in each pass over the columns."""

    columns: Columns
    family: Pointwise
    counting: Ints
    derivative: Floats  # rows by lanes, at the last evaluation
    curvature: Floats  # likewise, for the last block of rows
    slot_lanes: Floats  # scratch

    def differentiate_at(self, betas: Floats, size: int) -> Any:
        """Fill in the derivative for up to eight rows of coefficients, and return the loss."""
        lanes, value = self.slot_lanes[:size], zero_entry(self.derivative)
        clear(lanes)
        for lane in range(len(betas)):
            for j in range(size):
                lanes[j, lane] = betas[lane, j]
        for start in range(0, len(self.derivative), len(self.curvature)):
            eta = self.derivative[start : start + len(self.curvature)]
            self.columns.predict(lanes, start, eta)
            value += self.family.differentiate(start, eta, self.curvature)
        return value

    def evaluate(self, iterate: Iterate, size: int) -> None:
        store(iterate.value, 0, self.differentiate_at(iterate.trial, size))
        lanes = self.slot_lanes[:size]
        clear(lanes)
        self.columns.correlate(self.counting[:size], 0, self.derivative, lanes)
        for lane in range(LANES):
            for j in range(size):
                iterate.gradient[lane, j] = lanes[j, lane]


@kernel
def differentiate_lanes(loss: LanesLoss, betas: Floats, size: int) -> None:
    loss.differentiate_at(betas, size)
