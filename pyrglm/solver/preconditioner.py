"""The conjugate form's model, Hessian + penalty's curvature, and rough inverses of it."""

import math
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import inner, with_methods
from pyrglm.compiled.lanes import LANES, get, put
from pyrglm.compiled.vectors import clear, max_abs
from pyrglm.penalties.groups import RIDGE, TANGENT, UNIT, GroupPenalty, inner_product
from pyrglm.solver.cholesky import Cholesky, empty_factor


@inner
def add_curvature(penalty: GroupPenalty, curves: Floats, vector: Floats, out: Floats) -> None:
    """out += the penalty's Hessian @ vector."""
    ridge, unit, tangent, end = curves[RIDGE], curves[UNIT], curves[TANGENT], 0
    for j in range(len(vector)):
        put(out, j, get(out, j) + (get(ridge, j) + get(tangent, j)) * get(vector, j))
    while end < penalty.grouped(len(vector)):
        first, end = end, penalty.end_of(end)
        if get(tangent, first) > 0:
            along = get(tangent, first) * inner_product(unit, vector, first, end)
            for j in range(first, end):
                put(out, j, get(out, j) - along * get(unit, j))


@with_methods
class Preconditioner(NamedTuple):
    """A stale Cholesky factor for the slots that it covers, and each group's block for the rest.

    A block takes the loss's Hessian for diagonal, so its inverse is diagonal plus rank one.
    """

    inverse: Floats
    lean: Floats  # the rank-one part is lean lean.T
    factor: Cholesky
    factored: Ints  # the slot at each position of the factor
    count: Ints  # one entry: the size of the factor
    group_of: Ints  # scratch

    def prepare(self, penalty: GroupPenalty, curves: Floats, bends: Floats, free: Floats) -> None:
        """Invert the blocks over the slots where `free` is 1."""
        ridge, unit, tangent, end = curves[RIDGE], curves[UNIT], curves[TANGENT], 0
        inverse, lean = self.inverse, self.lean
        for j in range(len(free)):
            put(inverse, j, get(free, j) / (get(bends, j) + get(ridge, j) + get(tangent, j)))
        for t in range(self.count[0]):
            put(inverse, get(self.factored, t), 0.0)
        while end < penalty.grouped(len(free)):
            first, end = end, penalty.end_of(end)
            for j in range(first, end):
                put(lean, j, get(inverse, j) * get(unit, j))
            rest = 1 - get(tangent, first) * inner_product(lean, unit, first, end)
            scale = math.sqrt(get(tangent, first) / max(rest, 1e-9))
            for j in range(first, end):
                put(lean, j, get(lean, j) * scale)

    def precondition(
        self, penalty: GroupPenalty, free: Floats, residual: Floats, out: Floats
    ) -> float:
        """Fill in the product with the rough inverse. Returns the residual's largest norm."""
        worst, end = 0.0, 0
        for j in range(len(out)):
            put(out, j, get(self.inverse, j) * get(residual, j))
        while end < penalty.grouped(len(out)):
            first, end = end, penalty.end_of(end)
            square = inner_product(residual, residual, first, end)
            if square > 0:
                worst, along = max(worst, square), inner_product(self.lean, residual, first, end)
                for j in range(first, end):
                    put(out, j, get(out, j) + along * get(self.lean, j))
        vector = self.factor.vector[: self.count[0]]
        if len(vector):
            for t in range(len(vector)):
                put(vector, t, get(residual, get(self.factored, t)))
            self.factor.substitute(vector)
            for t in range(len(vector)):
                put(out, get(self.factored, t), get(vector, t) * get(free, get(self.factored, t)))
        return math.sqrt(worst) if end else max_abs(residual)

    def factorize(self, hessian: Any, penalty: GroupPenalty, curves: Floats, slots: Ints) -> None:
        """Factor the model over these slots, which are in order."""
        ridge, unit, tangent, end = curves[RIDGE], curves[UNIT], curves[TANGENT], 0
        joining, group_of = self.factor.joining, self.group_of
        while end < penalty.grouped(slots[-1] + 1):
            first, end = end, penalty.end_of(end)
            for j in range(first, end):
                put(group_of, j, first)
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
                    if get(slots, i) < get(group_of, j):
                        break
                    joining[i, lane] -= get(tangent, j) * get(unit, j) * get(unit, get(slots, i))
            self.factor.extend(size, count)
        self.count[0] = len(slots)


def empty_preconditioner(capacity: int, factor_capacity: int, jitter: float) -> Preconditioner:
    return Preconditioner(
        np.empty(capacity),
        np.zeros(capacity),
        empty_factor(factor_capacity, jitter),
        np.empty(capacity, np.int64),
        np.zeros(1, np.int64),
        np.arange(capacity),
    )
