"""Evaluations near an exact one, and Hessians, from narrow copies of the columns.

Only the change from the anchor is computed, so its rounding is small beside the tolerance. An
estimate of that rounding counts against the tolerance, and decides when to anchor again.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, Singles
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import LANES, get, padded, put, total
from pyrglm.compiled.strips import HALF
from pyrglm.compiled.vectors import (
    add_scaled,
    aligned_lines,
    aligned_zeros,
    assign,
    clear,
    max_abs,
    summed,
)
from pyrglm.designs import Design
from pyrglm.designs.dense_storage import SingleStorage
from pyrglm.solver.hessian import cross_by_blocks, product_by_blocks
from pyrglm.solver.iterate import Iterate

_CURVATURE, _ERROR_RATE, _BREADTH = range(3)
_ROUNDING = 1e-7  # four deviations of one rounding


@with_methods
class Anchor(NamedTuple):
    """The last exact evaluation. With no rows it does nothing, and its methods return False."""

    columns: Any
    halves: Any  # the same in half precision, for products with the Hessian
    beta: Floats
    gradient: Floats
    eta: Floats
    derivative: Floats
    scalars: Floats  # the total curvature, and the gradient's error per unit of distance
    moves: Floats  # scratch
    block: Singles
    block_lanes: Singles

    def moor(self, beta: Floats, gradient: Floats, curvature: Floats) -> None:
        """Anchor at an exact evaluation, whose eta and derivative are filled in already."""
        if len(self.eta):
            assign(self.beta[: len(beta)], beta)
            assign(self.gradient[: len(beta)], gradient)
            self.scalars[_CURVATURE] = summed(curvature[: len(self.eta)])
            self.scalars[_ERROR_RATE] = (
                _ROUNDING * self.scalars[_CURVATURE] * self.scalars[_BREADTH]
            )

    def evaluate_near(
        self, family: Any, iterate: Iterate, slots: Ints, block: Floats, curvature: Floats
    ) -> bool:
        """Evaluate the loss at the trial point, if that is near enough. Returns whether it was."""
        size, n = len(slots), len(self.eta)
        if n == 0:
            return False
        beta, gradient, moves = iterate.trial[0], iterate.gradient[0][:size], self.moves[:size]
        count, distance, value, moved = 0, 0.0, 0.0, 0.0
        for j in range(size):
            move = get(beta, j) - get(self.beta, j)
            put(moves, j, move)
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
            eta, change = block[: padded(n - start)], self.block[: n - start]
            anchor_eta, anchor_derivative = self.eta[start:], self.derivative[start:]
            self.columns.predict(moves, start, change)
            for i in range(len(change)):
                put(eta, i, get(anchor_eta, i) + get(change, i))
                # The loss's linear part was counted above, without rounding.
                value -= get(anchor_derivative, i) * get(change, i)
            value += total(family.differentiate(start, eta, curvature[start:]))
            for i in range(len(change)):
                put(change, i, get(eta, i) - get(anchor_derivative, i))
                moved += abs(get(change, i))
            self.columns.correlate(slots, start, change, gradient)
        # The rounding of the columns themselves, of the sums across them, and of those down them.
        doubt = self.scalars[_CURVATURE] * distance + math.sqrt(count / n) * moved
        doubt = _ROUNDING * (
            doubt
            + (0.6 + math.sqrt(min(len(block), self.columns.storage.values.shape[1]) / 512))
            * max_abs(gradient)
        )
        doubt *= self.scalars[_BREADTH]
        if distance > 0:
            self.scalars[_ERROR_RATE] = doubt / distance
        add_scaled(gradient, 1.0, self.gradient)
        iterate.value[0], iterate.doubt[0] = value, doubt
        iterate.value_doubt[0] = 5 * doubt * distance
        return True

    def focus(self, slots: Ints) -> bool:
        if len(self.eta):
            self.halves.focus(slots)
        return len(self.eta) > 0

    def add_product(self, family: Any, curvature: Floats, vector: Floats, out: Floats) -> bool:
        n = len(self.eta)
        if n:
            product_by_blocks(self.halves, family, curvature, vector, n, self.block, out)
        return n > 0

    def add_cross(
        self, family: Any, curvature: Floats, slots: Ints, first: int, out: Floats
    ) -> bool:
        n = len(self.eta)
        if n:
            cross_by_blocks(self.columns, family, curvature, slots, first, n, self.block_lanes, out)
        return n > 0


@with_methods
class NoAnchor(NamedTuple):
    """In the place of `Anchor`, for sparse columns: there is less to compile."""

    eta: Floats = np.empty(0)
    derivative: Floats = np.empty(0)

    def moor(self, beta: Floats, gradient: Floats, curvature: Floats) -> None:
        pass

    def evaluate_near(
        self, family: Any, iterate: Iterate, slots: Ints, block: Floats, curvature: Floats
    ) -> bool:
        return False

    def focus(self, slots: Ints) -> bool:
        return False

    def add_product(self, family: Any, curvature: Floats, vector: Floats, out: Floats) -> bool:
        return False

    def add_cross(
        self, family: Any, curvature: Floats, slots: Ints, first: int, out: Floats
    ) -> bool:
        return False


def empty_anchor(
    design: Design, block_rows: int, capacity: int, first: int, has_halves: bool
) -> Anchor:
    """For a working set whose first slots are intercepts. With no capacity it has no rows."""
    n, rooms = (design.n, design.rooms(capacity)) if capacity else (0, 0)
    by_slot = np.zeros((5, capacity))
    by_slot[0, first:] = by_slot[1, :first] = 1.0
    singles = SingleStorage(aligned_lines(rooms, design.base.n, np.float32))
    halves = SingleStorage(aligned_lines(rooms * has_halves, design.base.n, HALF))
    return Anchor(
        design.columns(singles, by_slot[0], by_slot[1]),
        design.columns(halves, *by_slot[:2, : capacity * has_halves]),
        by_slot[2],
        by_slot[3],
        np.empty(n),
        np.empty(n),
        np.array([0.0, np.inf, 1.0]),
        by_slot[4],
        aligned_zeros(1, block_rows, np.float32)[0],
        aligned_zeros(block_rows, LANES, np.float32),
    )


def note_widest_group(anchor: Anchor, size: int) -> None:
    """A group's violation is a norm over its errors. Two of them fit in the estimate's margin."""
    anchor.scalars[_BREADTH] = math.sqrt(max(size / 2, 1))


def unmoor(anchor: Anchor) -> None:
    """Make the next evaluation exact, since the slots have changed."""
    anchor.scalars[_ERROR_RATE] = np.inf
