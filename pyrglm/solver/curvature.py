"""The loss's Hessian as the conjugate form uses it: by products, and by its diagonal."""

import math
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import brief, with_methods
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import fill, max_abs, summed
from pyrglm.penalties.groups import RIDGE, TANGENT

_DEBT, _UNABSORBED = range(2)
_KNOWN, _DIAGONAL_LIFE = range(2)
IDEAL_CONTRACTION = 0.02  # of the violation in one step
_STEPS_PER_DIAGONAL = 25


@with_methods
class Curvature(NamedTuple):
    """Products come from a stored matrix, which may be stale; or, if that is empty, from x."""

    matrix: Any
    responses: int  # the adjacent slots that belong to one variable
    rank: int  # at most
    diagonal: Floats
    bends: Floats  # the part of the diagonal that the other free slots cannot absorb
    counting: Ints
    scalars: Floats
    counts: Ints
    products: Ints  # how many there have been, and may be

    def is_stored(self) -> bool:
        return len(self.matrix.values) > 0

    def goes_stale(self, loss: Any, size: int) -> bool:
        return self.is_stored() and loss.costs(size, size)[1] > 0

    def renew(self, loss: Any, size: int, contraction: float, damped: bool) -> bool:
        """Prepare for a step, given how the last one went. Returns whether the Hessian is new.

        It is, once slow steps have cost as much time as a new one does.
        """
        evaluation, hessian = loss.costs(size, size)
        if contraction > IDEAL_CONTRACTION:
            wasted = 1 - math.log(min(contraction, 1.0)) / math.log(IDEAL_CONTRACTION)
            self.scalars[_DEBT] += wasted * (evaluation + size * (size + 200.0))
        self.scalars[_DEBT] += 0.3 * damped * hessian
        is_new = self.goes_stale(loss, size) and self.scalars[_DEBT] > hessian
        self.cover(loss, size, is_new)
        self.counts[_DIAGONAL_LIFE] -= 1
        if self.counts[_DIAGONAL_LIFE] <= 0 or damped:
            self.measure(loss, size)
        for j in range(size):
            put(self.bends, j, get(self.diagonal, j) * self.scalars[_UNABSORBED])
        return is_new

    def cover(self, loss: Any, size: int, afresh: bool) -> None:
        """Have a stored matrix reach to these slots."""
        if self.is_stored():
            if (afresh or self.counts[_KNOWN] == 0) and loss.freeze():
                self.counts[_KNOWN] = self.counts[_DIAGONAL_LIFE] = 0
                self.scalars[_DEBT] = 0.0
            if self.counts[_KNOWN] < size:
                loss.cross(self.counting[:size], self.counts[_KNOWN], self.matrix.values)
            self.counts[_KNOWN] = size

    @brief
    def measure(self, loss: Any, size: int) -> None:
        """One value for all of a variable's classes keeps steps from shifting them together."""
        diagonal, self.counts[_DIAGONAL_LIFE] = self.diagonal[:size], _STEPS_PER_DIAGONAL
        if self.is_stored():
            for j in range(size):
                put(diagonal, j, self.matrix.entry(j, j))
        else:
            loss.fill_diagonal(diagonal)
        least = 1e-8 * max_abs(diagonal) + 1e-300
        for first in range(0, size, self.responses):
            variable = diagonal[first : first + self.responses]
            fill(variable, max(summed(variable) / self.responses, least))

    def absorb(self, curves: Floats, free: Floats) -> None:
        """Estimate the share of a slot's curvature that is left once the others have responded.

        For random columns it is 1 less the degrees of freedom per row. Where it is small, the
        penalty's own curvature is what conditions the problem.
        """
        ridge, tangent, share = curves[RIDGE], curves[TANGENT], self.scalars[_UNABSORBED]
        for _ in range(2):
            load = 0.0
            for j in range(len(free)):
                bend = get(self.diagonal, j)
                load += get(free, j) * bend / (share * bend + get(ridge, j) + get(tangent, j))
            share = max(1 / (1 + load / self.rank), 0.01)
        self.scalars[_UNABSORBED] = share

    def aim_at(self, loss: Any, slots: Ints) -> None:
        """Prepare for products among these slots, which are in order."""
        if self.is_stored():
            self.matrix.focus(slots)
        else:
            loss.focus(slots)

    def times(self, loss: Any, vector: Floats, out: Floats) -> None:
        """out = Hessian @ vector, among those slots."""
        self.products[0] += 1
        if self.is_stored():
            self.matrix.multiply(vector, out)
        else:
            loss.multiply(vector, out)


def empty_curvature(matrix: Any, capacity: int, responses: int, rank: int) -> Curvature:
    (diagonal, bends), counts = np.zeros((2, capacity)), np.zeros(4, np.int64)
    scratch = np.arange(capacity), np.array([0.0, 1.0]), counts[:2], counts[2:]
    return Curvature(matrix, responses, rank, diagonal, bends, *scratch)


def note_new_columns(curvature: Curvature) -> None:
    curvature.counts[_DIAGONAL_LIFE] = 0
