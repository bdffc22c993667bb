"""Evaluations near an exact one, and Hessians, from a copy of the columns in single precision.

Only the change from the anchor is computed, so its rounding is small beside the tolerance. An
estimate of that rounding counts against the tolerance, and decides when to anchor again.
"""

import math
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, Singles
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import LANES, frozen, get, put, total
from pyrglm.compiled.vectors import aligned_zeros, assign, clear, max_abs
from pyrglm.designs.lines import add_lines, dot_lines
from pyrglm.families.pointwise import Pointwise, padded
from pyrglm.solver.iterate import Iterate

_CURVATURE, _ERROR_RATE = range(2)
_ROUNDING = 1e-7  # four deviations of one rounding


@with_methods
class Anchor(NamedTuple):
    """The last exact evaluation. With no columns, every evaluation is exact."""

    columns: Singles  # standardised, slots by rows
    beta: Floats
    gradient: Floats
    eta: Floats
    derivative: Floats
    scalars: Floats  # the total curvature, and the gradient's error per unit of distance
    picked: Ints  # scratch
    moves: Singles
    sums: Singles
    block: Singles
    block_lanes: Singles
    slot_lanes: Singles

    def moor(self, beta: Floats, gradient: Floats, curvature: Floats) -> None:
        """Anchor at an exact evaluation, whose eta and derivative are filled in already."""
        assign(self.beta[: len(beta)], beta)
        assign(self.gradient[: len(beta)], gradient)
        total_curvature = 0.0
        for i in range(len(curvature)):
            total_curvature += get(curvature, i)
        self.scalars[_CURVATURE] = total_curvature
        self.scalars[_ERROR_RATE] = _ROUNDING * total_curvature

    def evaluate_near(
        self, family: Pointwise, iterate: Iterate, slots: Ints, block: Floats, curvature: Floats
    ) -> bool:
        """Evaluate the loss at the trial point, if that is near enough. Returns whether it was."""
        size, n, columns = len(slots), len(self.eta), frozen(self.columns)
        beta, gradient = iterate.trial[0], iterate.gradient[0][:size]
        count, distance, value, moved = 0, 0.0, 0.0, 0.0
        for j in range(size):
            move = get(beta, j) - get(self.beta, j)
            put(self.picked, count, j)
            put(self.moves, count, move)
            count += move != 0
            distance += move * move
            value += move * get(self.gradient, j)
        distance, tolerance = math.sqrt(distance), iterate.tolerance[0]
        # The last steps need a steadier gradient than the first.
        allowed = (0.6 if iterate.violation[0] > 3 * tolerance else 0.2) * tolerance
        if not self.scalars[_ERROR_RATE] * distance < allowed:
            return False
        clear(gradient)
        for start in range(0, n, len(block)):
            eta, change = block[: len(curvature) - start], self.block[: n - start]
            anchor_eta, anchor_derivative = self.eta[start:], self.derivative[start:]
            clear(change)
            add_lines(columns, self.picked[:count], self.moves, start, change)
            for i in range(len(change)):
                put(eta, i, get(anchor_eta, i) + get(change, i))
                # The loss's linear part was counted above, without rounding.
                value -= get(anchor_derivative, i) * get(change, i)
            value += total(family.differentiate(start, eta, curvature[start:]))
            for i in range(len(change)):
                put(change, i, get(eta, i) - get(anchor_derivative, i))
                moved += abs(get(change, i))
            dot_lines(columns, slots, start, change, self.sums)
            for j in range(size):
                put(gradient, j, get(gradient, j) + get(self.sums, j))
        # The rounding of the columns themselves, of the sums across them, and of those down them.
        doubt = self.scalars[_CURVATURE] * distance + math.sqrt(count / n) * moved
        doubt = _ROUNDING * (doubt + (0.6 + math.sqrt(len(block) / 512)) * max_abs(gradient))
        if distance > 0:
            self.scalars[_ERROR_RATE] = doubt / distance
        for j in range(size):
            put(gradient, j, get(gradient, j) + get(self.gradient, j))
        iterate.value[0], iterate.doubt[0], iterate.value_doubt[0] = (
            value,
            doubt,
            5 * doubt * distance,
        )
        return True

    def add_products(
        self, slots: Ints, first: int, start: int, weights: Floats, out: Floats
    ) -> None:
        """out += Z[:, slots].T @ (weights[:, None] * Z[:, slots[first:]]), for a block of rows."""
        columns, weighted = frozen(self.columns), self.block_lanes[: len(weights)]
        for lane in range(len(slots) - first):
            column = columns[get(slots, first + lane)][start:]
            for i in range(len(weights)):
                weighted[i, lane] = get(weights, i) * get(column, i)
        dot_lines(columns, slots, start, weighted, self.slot_lanes)
        for t in range(len(slots)):
            put(out, t, get(out, t) + get(self.slot_lanes, t))


def empty_anchor(n: int, rows_per_block: int, capacity: int) -> Anchor:
    return Anchor(
        aligned_zeros(capacity if n else 0, padded(n), np.float32),
        np.zeros(capacity),
        np.zeros(capacity),
        np.empty(n),
        np.empty(n),
        np.array([0.0, np.inf]),
        np.empty(capacity, np.int64),
        np.empty(capacity, np.float32),
        np.empty(capacity, np.float32),
        np.empty(rows_per_block, np.float32),
        aligned_zeros(rows_per_block, LANES, np.float32),
        aligned_zeros(capacity, LANES, np.float32),
    )


def unmoor(anchor: Anchor) -> None:
    """Make the next evaluation exact, since the slots have changed."""
    anchor.scalars[_ERROR_RATE] = np.inf


NO_ANCHOR = empty_anchor(0, 0, 0)
