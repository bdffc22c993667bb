"""The conjugate form's model, Hessian + penalty's curvature, and rough inverses of it."""

import math
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import brief, inner, with_methods
from pyrglm.compiled.lanes import LANES, get, put
from pyrglm.compiled.vectors import clear
from pyrglm.penalties.groups import DIP, RIDGE, SAG, TANGENT, UNIT, GroupPenalty, inner_product
from pyrglm.solver.cholesky import Cholesky, empty_factor


@inner
def add_curvature(penalty: GroupPenalty, curves: Floats, vector: Floats, out: Floats) -> None:
    """Add the convex part of the penalty's Hessian, times the vector, to out."""
    ridge, unit, tangent = curves[RIDGE], curves[UNIT], curves[TANGENT]
    if len(penalty.bounds) > 1:
        penalty.sum_within(unit, vector, len(vector))
        for j in range(len(vector)):
            aside = get(vector, j) - get(penalty.sums, j) * get(unit, j)
            put(out, j, get(out, j) + get(tangent, j) * aside)
    for j in range(len(vector)):
        put(out, j, get(out, j) + get(ridge, j) * get(vector, j))


@inner
def take_concavity(penalty: GroupPenalty, curves: Floats, vector: Floats, out: Floats) -> None:
    """Take the concave part from out, straight after `add_curvature`."""
    unit, dip, sag = curves[UNIT], curves[DIP], curves[SAG]
    for j in range(len(vector)):
        along = get(sag, j) * get(penalty.sums, j) * get(unit, j)
        put(out, j, get(out, j) - along - get(dip, j) * get(vector, j))


@with_methods
class Preconditioner(NamedTuple):
    """A stale Cholesky factor for the slots that it covers, and each group's block for the rest.

    A block takes the loss's Hessian for diagonal, so its inverse is diagonal plus rank one.
    """

    inverse: Floats
    lean: Floats  # the rank-one part is lean lean.T
    factor: Cholesky
    factored: Ints  # the slot at each position of the factor
    covered: Ints  # one entry: the size of the factor
    last_of_group: Ints  # scratch

    @brief
    def prepare(self, penalty: GroupPenalty, curves: Floats, bends: Floats, free: Floats) -> None:
        """Invert the blocks over the slots where `free` is 1."""
        ridge, unit, tangent = curves[RIDGE], curves[UNIT], curves[TANGENT]
        inverse, lean = self.inverse, self.lean
        for j in range(len(free)):
            put(inverse, j, get(free, j) / (get(bends, j) + get(ridge, j) + get(tangent, j)))
        for t in range(self.covered[0]):
            put(inverse, get(self.factored, t), 0.0)
        for g in range(len(penalty.bounds) - 1):
            first, end = get(penalty.bounds, g), get(penalty.bounds, g + 1)
            for j in range(first, end):
                put(lean, j, get(inverse, j) * get(unit, j))
            rest = 1 - get(tangent, first) * inner_product(lean, unit, first, end)
            scale = math.sqrt(get(tangent, first) / max(rest, 1e-9))
            for j in range(first, end):
                put(lean, j, get(lean, j) * scale)

    def precondition(
        self, penalty: GroupPenalty, free: Floats, residual: Floats, out: Floats
    ) -> None:
        """Fill in the product with the rough inverse."""
        if len(penalty.bounds) > 1:
            penalty.sum_within(self.lean, residual, len(out))
        for j in range(len(out)):
            along = get(penalty.sums, j) * get(self.lean, j)
            put(out, j, get(self.inverse, j) * get(residual, j) + along)
        vector = self.factor.vector[: self.covered[0]]
        if len(vector):
            for t in range(len(vector)):
                put(vector, t, get(residual, get(self.factored, t)))
            self.factor.substitute(vector)
            for t in range(len(vector)):
                put(out, get(self.factored, t), get(vector, t) * get(free, get(self.factored, t)))

    @brief
    def factorize(self, hessian: Any, penalty: GroupPenalty, curves: Floats, slots: Ints) -> None:
        """Factor the model over these slots, which run from last to first."""
        ridge, unit, tangent = curves[RIDGE], curves[UNIT], curves[TANGENT]
        joining, last_of_group = self.factor.joining, self.last_of_group
        for g in range(len(penalty.bounds) - 1):
            first, end = get(penalty.bounds, g), get(penalty.bounds, g + 1)
            for j in range(first, end):
                put(last_of_group, j, end - 1)
        for size in range(0, len(slots), LANES):
            count = min(LANES, len(slots) - size)
            clear(joining[: size + count])
            for lane in range(count):
                j = get(slots, size + lane)
                self.factored[size + lane] = j
                for i in range(size + lane + 1):
                    joining[i, lane] = hessian.entry(j, get(slots, i))
                joining[size + lane, lane] += get(ridge, j) + get(tangent, j)
                for i in range(size + lane, -1, -1):
                    if get(slots, i) > get(last_of_group, j):
                        break
                    joining[i, lane] -= get(tangent, j) * get(unit, j) * get(unit, get(slots, i))
            self.factor.extend(size, count)
        self.covered[0] = len(slots)


def empty_preconditioner(capacity: int, factor_capacity: int, jitter: float) -> Preconditioner:
    return Preconditioner(
        np.empty(capacity),
        np.zeros(capacity),
        empty_factor(factor_capacity, jitter),
        np.empty(capacity, np.int64),
        np.zeros(1, np.int64),
        np.arange(capacity),
    )
