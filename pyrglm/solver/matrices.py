"""Stored Hessians, by slots."""

from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import LANES, frozen, get, nonzero, put
from pyrglm.compiled.vectors import aligned_zeros, clear
from pyrglm.designs.lines import add_lines


@with_methods
class Square(NamedTuple):
    """A symmetric matrix."""

    values: Floats
    picked: Ints  # scratch
    coef: Floats

    def add_times(self, vector: Floats, out: Floats) -> None:
        """out += matrix @ vector, over the leading slots."""
        count = 0
        for j in range(len(vector)):
            put(self.picked, count, j)
            put(self.coef, count, get(vector, j))
            count += nonzero(get(vector, j))
        add_lines(frozen(self.values), self.picked[:count], self.coef, 0, out)

    def entry(self, j: int, k: int) -> float:
        return self.values[j, k]


@with_methods
class Kronecker(NamedTuple):
    """One matrix for each of K responses, where slot j K + k belongs to response k."""

    values: Floats
    responses: int
    single: Square  # of `values`, on eight responses at a time
    lanes: Floats  # scratch
    sums: Floats

    def add_times(self, vector: Floats, out: Floats) -> None:
        count = self.responses
        lanes, sums = self.lanes[: len(vector) // count], self.sums[: len(vector) // count]
        for first in range(0, count, LANES):
            width = min(LANES, count - first)
            clear(lanes)
            clear(sums)
            for j in range(len(lanes)):
                for lane in range(width):
                    lanes[j, lane] = get(vector, j * count + first + lane)
            self.single.add_times(lanes, sums)
            for j in range(len(lanes)):
                for lane in range(width):
                    at = j * count + first + lane
                    put(out, at, get(out, at) + sums[j, lane])

    def entry(self, j: int, k: int) -> float:
        count = self.responses
        return self.values[j // count, k // count] if j % count == k % count else 0.0


def stored_matrix(values: Floats, responses: int = 1) -> Square | Kronecker:
    size = len(values)
    if responses == 1:
        return Square(values, np.empty(size, np.int64), np.empty(size))
    coef, lanes, sums = (aligned_zeros(size, LANES) for _ in range(3))
    return Kronecker(values, responses, Square(values, np.empty(size, np.int64), coef), lanes, sums)
