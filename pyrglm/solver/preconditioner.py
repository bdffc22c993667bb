"""Rough inverses of the conjugate form's model."""

import math
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import brief, with_methods
from pyrglm.compiled.lanes import LANES, get, put
from pyrglm.compiled.vectors import clear
from pyrglm.penalties.groups import RIDGE, TANGENT, UNIT
from pyrglm.solver.cholesky import Cholesky, empty_factor
from pyrglm.solver.free_model import BEND, FREE, FreeModel


@with_methods
class Preconditioner(NamedTuple):
    """A stale Cholesky factor for the slots that it covers, and each group's block for the rest.

    A block takes the loss's Hessian for diagonal, so its inverse is diagonal plus rank one.
    """

    inverse: Floats
    lean: Floats  # the rank-one part is lean lean.T
    factor: Cholesky
    factored: Ints  # the slot at each position of the factor
    places: Ints  # its place in the model, or -1 if it is not free
    covered: Ints  # one entry: the size of the factor
    first_of_group: Ints  # scratch

    def prepare(self, model: FreeModel) -> None:
        """Invert the blocks over the free slots."""
        ridge, unit, tangent = model.table[RIDGE], model.table[UNIT], model.table[TANGENT]
        free, bends = model.table[FREE][: model.counts[0]], model.table[BEND]
        inverse, lean = self.inverse, self.lean
        for t in range(len(free)):
            put(inverse, t, get(free, t) / (get(bends, t) + get(ridge, t) + get(tangent, t)))
        for i in range(self.covered[0]):
            t = get(model.places, get(self.factored, i))
            is_free = t < get(model.places, get(self.factored, i) + 1) and get(free, t) != 0
            put(self.places, i, t if is_free else -1)
            if is_free:
                put(inverse, t, 0.0)
        for t in range(len(free)):
            put(lean, t, get(inverse, t) * get(unit, t))
        model.sum_groups(lean, unit, model.sums)
        overlaps = model.sums
        for t in range(len(free)):
            rest = max(1 - get(tangent, t) * get(overlaps, t), 1e-14)
            put(lean, t, get(lean, t) * math.sqrt(get(tangent, t) / rest))

    def precondition(self, model: FreeModel, residual: Floats, out: Floats) -> None:
        """Fill in the product with the rough inverse."""
        model.sum_groups(self.lean, residual, model.sums)
        along, places = model.sums, self.places
        for t in range(len(out)):
            put(out, t, get(self.inverse, t) * get(residual, t) + get(along, t) * get(self.lean, t))
        vector = self.factor.vector[: self.covered[0]]
        if len(vector):
            for i in range(len(vector)):
                put(vector, i, 0.0 if get(places, i) < 0 else get(residual, get(places, i)))
            self.factor.substitute(vector)
            for i in range(len(vector)):
                if get(places, i) >= 0:
                    put(out, get(places, i), get(vector, i))

    @brief
    def factorize(self, model: FreeModel) -> None:
        """Factor the model over its free slots."""
        ridge, unit, tangent = model.table[RIDGE], model.table[UNIT], model.table[TANGENT]
        joining, places, factored, total = self.factor.joining, self.places, self.factored, 0
        for t in range(model.counts[0]):
            places[total], factored[total], self.first_of_group[t] = t, model.slots[t], t
            total += model.table[FREE, t] != 0
        for g in range(model.counts[1] - 1):
            for t in range(model.group_bounds[g], model.group_bounds[g + 1]):
                self.first_of_group[t] = model.group_bounds[g]
        for size in range(0, total, LANES):
            count = min(LANES, total - size)
            clear(joining[: size + count])
            for lane in range(count):
                t, j = get(places, size + lane), get(factored, size + lane)
                for i in range(size + lane + 1):
                    joining[i, lane] = model.curvature.matrix.entry(j, get(factored, i))
                joining[size + lane, lane] += get(ridge, t) + get(tangent, t)
                for i in range(size + lane, -1, -1):
                    if get(places, i) < get(self.first_of_group, t):
                        break
                    joining[i, lane] -= get(tangent, t) * get(unit, t) * get(unit, get(places, i))
            self.factor.extend(size, count)
        self.covered[0] = total


def empty_preconditioner(capacity: int, factor_capacity: int, jitter: float) -> Preconditioner:
    (inverse, lean), lists = np.zeros((2, capacity)), np.empty((3, capacity), np.int64)
    factor, covered = empty_factor(factor_capacity, jitter), np.zeros(1, np.int64)
    return Preconditioner(inverse, lean, factor, lists[0], lists[1], covered, lists[2])
