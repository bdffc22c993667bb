"""The conjugate form's quadratic model, packed so that its loops pass over no idle slot."""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.compiled.jit import brief, with_methods
from pyrglm.compiled.lanes import LANES, get, put
from pyrglm.compiled.vectors import aligned_lines, sum_within, take
from pyrglm.penalties.groups import DIP, RIDGE, SAG, STRENGTH, TANGENT, UNIT
from pyrglm.solver.curvature import Curvature
from pyrglm.solver.iterate import CEILING, FLOOR, SLOPE

# The rows of the table, after those of the penalty's curvature. ROOM is how far a slot may move.
BEND, BETA, ROOM_BELOW, ROOM_ABOVE, FREE, PULL = range(6, 12)


@with_methods
class FreeModel(NamedTuple):
    """The loss's Hessian plus the penalty's, over the slots that are free or not 0.

    Vectors have an entry for each of those, at its place in `slots`.
    """

    curvature: Curvature
    table: Floats
    sums: Floats  # scratch
    other_sums: Floats
    slots: Ints
    places: Ints  # for each slot, how many of the model's come before it
    group_bounds: Ints
    counts: Ints  # of the slots and of the bounds
    is_concave: Bools  # one entry: whether the model has the penalty's concave part

    def sum_groups(self, left: Floats, right: Floats, out: Floats) -> None:
        """As for `GroupPenalty`."""
        sum_within(self.group_bounds[: self.counts[1]], left, right, out)

    @brief
    def pack(
        self,
        loss: Any,
        bounds: Ints,
        curves: Floats,
        beta: Floats,
        face: Floats,
        free: Floats,
        is_concave: bool,
    ) -> None:
        size, count, table = 0, 1, self.table
        for j in range(len(beta)):
            put(self.slots, size, j)
            put(self.places, j, size)
            size += (get(free, j) != 0) | (get(beta, j) != 0)
        self.places[len(beta)] = size
        for bound in bounds[1:]:
            put(self.group_bounds, count, get(self.places, bound))
            count += get(self.group_bounds, count) > get(self.group_bounds, count - 1)
        self.counts[0], self.counts[1], self.is_concave[0] = size, count, is_concave
        slots = self.slots[:size]
        for row in range(SAG + 1 if is_concave else STRENGTH + 1):
            take(table[row], curves[row], slots)
        take(table[BEND], self.curvature.bends, slots)
        for t in range(size):
            j = get(slots, t)
            put(table[BETA], t, get(beta, j))
            put(table[ROOM_BELOW], t, get(face[FLOOR], j) - get(beta, j))
            put(table[ROOM_ABOVE], t, get(face[CEILING], j) - get(beta, j))
            put(table[FREE], t, get(free, j))
            put(table[PULL], t, -get(face[SLOPE], j) * get(free, j))
        self.curvature.aim_at(loss, slots)

    def times(self, loss: Any, vector: Floats, out: Floats) -> float:
        """The product in the free slots. Returns the convex part's curvature along the vector."""
        table, convex = self.table, 0.0
        ridge, unit, tangent, free = table[RIDGE], table[UNIT], table[TANGENT], table[FREE]
        self.curvature.times(loss, vector, out)
        self.sum_groups(unit, vector, self.sums)
        along = self.sums
        for t in range(len(out)):
            entry = get(vector, t)
            aside = entry - get(along, t) * get(unit, t)
            bent = get(out, t) + get(tangent, t) * aside + get(ridge, t) * entry
            convex += bent * entry
            put(out, t, bent * get(free, t))
        dip, sag = table[DIP], table[SAG]
        for t in range(len(out) if self.is_concave[0] else 0):
            concave = get(sag, t) * get(along, t) * get(unit, t) + get(dip, t) * get(vector, t)
            put(out, t, get(out, t) - concave * get(free, t))
        return convex


def empty_model(curvature: Curvature) -> FreeModel:
    capacity = len(curvature.diagonal)
    table = aligned_lines(PULL + 3, capacity + LANES, np.float64)
    slots, places, bounds = np.zeros((3, capacity + 2), np.int64)
    state = np.zeros(2, np.int64), np.zeros(1, np.bool_)
    return FreeModel(curvature, table, table[-2], table[-1], slots, places, bounds, *state)
