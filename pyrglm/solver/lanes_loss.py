"""A pointwise family's loss for eight lambdas at once, one in each vector lane."""

from typing import Any, NamedTuple

from pyrglm.arrays import Floats
from pyrglm.compiled.across import get_across, put_across
from pyrglm.compiled.jit import kernel, with_methods
from pyrglm.compiled.lanes import LANES, get, put, store, zero_entry
from pyrglm.compiled.vectors import aligned_zeros, clear, summed
from pyrglm.designs.columns import Columns
from pyrglm.designs.sparse_rows import BLOCK
from pyrglm.families.callback import EXCHANGED
from pyrglm.families.pointwise import CALLBACK, Pointwise
from pyrglm.families.response import Response
from pyrglm.solver.iterate import Iterate


@with_methods
class LanesLoss(NamedTuple):
    """On sparse columns. It takes them a block of rows at a time, which stays in the cache."""

    rows: Any  # `SparseRows`, once there are columns
    shift: Floats
    family: Pointwise
    span: int  # the rows to take at a time: whole blocks
    derivative: Floats  # rows by lanes, at the last evaluation
    curvature: Floats  # likewise; of a quadratic loss, only for the last block
    total_curvature: Floats  # one row
    betas: Floats  # scratch, slots by lanes
    sums: Floats

    def evaluate(self, iterate: Iterate, size: int) -> None:
        betas, sums = self.betas[:size], self.sums[:size]
        constant = value = slope = bend = zero_entry(betas)
        for j in range(size):
            put(betas, j, get_across(iterate.trial, j))
            constant += get(betas, j) * get(self.shift, j)
        clear(sums)
        for start in range(0, len(self.derivative), self.span):
            eta = self.derivative[start : start + self.span]
            curvature = self.curvature[start % len(self.curvature) :][: len(eta)]
            self.rows.fill_products(betas, constant, start, eta)
            value += self.family.differentiate(start, eta, curvature)
            slope += self.rows.add_transposed(eta, start, sums)
            bend += summed(curvature)
        store(iterate.value, 0, value)
        put(self.total_curvature, 0, bend)
        for j in range(size):
            put_across(iterate.gradient, j, get(sums, j) + slope * get(self.shift, j))


def lanes_loss(response: Response, shift: Floats, derivative: Floats) -> LanesLoss:
    span = BLOCK * (-(-EXCHANGED // (LANES * BLOCK)) if response.family.kind == CALLBACK else 1)
    curved = span if response.is_quadratic else len(derivative)
    lanes = (aligned_zeros(rows, LANES) for rows in (curved, 1, len(shift), len(shift)))
    return LanesLoss(None, shift, response.family, span, derivative, *lanes)


@kernel
def differentiate_lanes(
    columns: Columns,
    family: Pointwise,
    betas: Floats,
    lanes: Floats,
    curvature: Floats,
    out: Floats,
) -> None:
    """The derivative, rows by lanes, for up to eight rows of coefficients on any columns.

    `lanes` and `curvature` are scratch: for each slot, and for each row of a block.
    """
    clear(lanes)
    for lane in range(len(betas)):
        for j in range(len(lanes)):
            lanes[j, lane] = betas[lane, j]
    for start in range(0, len(out), len(curvature)):
        eta = out[start : start + len(curvature)]
        columns.predict(lanes, start, eta)
        family.differentiate(start, eta, curvature)
