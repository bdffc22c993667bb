"""The dual form: the Newton system through an n x n matrix, for more free columns than rows.

With ridge lambda D, curvature W and K = Z D^-1 Z.T over the free columns, Woodbury's identity gives

    (Z.T W Z + lambda D)^-1 = (D^-1 - D^-1 Z.T W^½ (lambda + W^½ K W^½)^-1 W^½ Z D^-1) / lambda.
"""

import math
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import LANES, frozen, get, put
from pyrglm.compiled.vectors import clear
from pyrglm.designs.lines import add_lines
from pyrglm.solver.cholesky import Cholesky, empty_factor
from pyrglm.solver.losses import RowLoss

_FACTORED_LAMBDA, _SMALLEST_LAMBDA, _SOFTENING = range(3)
_NOT_FACTORED = -1.0


@with_methods
class DualSystem(NamedTuple):
    """Z.T W Z + lambda D over the free slots. Unpenalised slots get a slight ridge."""

    l2: Floats
    outer: Floats  # the lower triangle of K
    inverse_ridge: Floats  # 1 / D for the slots in K, else 0
    factor: Cholesky
    root_curvature: Floats
    scalars: Floats
    gathered: Floats  # scratch: eight columns
    coef: Floats
    by_row: Floats
    by_slot: Floats
    picked: Ints

    def restart(self, loss: RowLoss, lam: float) -> None:
        """Factor afresh at the next solve. K does not go stale, so its columns stay."""
        self.scalars[_FACTORED_LAMBDA] = _NOT_FACTORED
        for j in range(len(self.inverse_ridge)):
            self.inverse_ridge[j] = -abs(self.inverse_ridge[j])

    def admit(self, loss: RowLoss, slots: Ints, ridge: Floats, face: Floats) -> None:
        # After a restart, columns in K that are not asked for again are marked by their sign.
        count = 0
        for t in range(len(slots)):
            slot = get(slots, t)
            self.picked[count] = slot
            count += self.inverse_ridge[slot] == 0
            self.inverse_ridge[slot] = 1 / (self.l2[slot] + self.scalars[_SOFTENING])
        self.change(loss, self.picked[:count], 1.0)
        count = 0
        for slot in range(len(face)):
            if self.inverse_ridge[slot] < 0:
                self.picked[count] = slot
                count += 1
        self.release(loss, self.picked[:count], ridge)

    def release(self, loss: RowLoss, slots: Ints, ridge: Floats) -> None:
        self.change(loss, slots, -1.0)
        for t in range(len(slots)):
            self.inverse_ridge[get(slots, t)] = 0.0

    def change(self, loss: RowLoss, slots: Ints, sign: float) -> None:
        """Add columns to K or take them out. A few update the factor; many discard it."""
        n, gathered, vector = len(self.outer), self.gathered, self.by_row
        if len(slots) > 4 + n // 32:
            self.scalars[_FACTORED_LAMBDA] = _NOT_FACTORED
        for first in range(0, len(slots), LANES):
            count = min(LANES, len(slots) - first)
            for lane in range(count):
                slot, column = get(slots, first + lane), gathered[lane]
                loss.columns.column(slot, 0, column)
                scale = math.sqrt(abs(self.inverse_ridge[slot]))
                for i in range(n):
                    put(column, i, get(column, i) * scale)
                    put(vector, i, get(column, i) * get(self.root_curvature, i))
                if self.scalars[_FACTORED_LAMBDA] != _NOT_FACTORED:
                    self.factor.update(0, sign, vector)
            for i in range(n):
                for lane in range(count):
                    put(self.coef, lane, sign * gathered[lane, i])
                lines = self.factor.counting[:count]
                add_lines(frozen(gathered), lines, self.coef, 0, self.outer[i][: i + 1])

    def refactor(self, loss: RowLoss, lam: float) -> None:
        n, root, joining = len(self.outer), self.root_curvature, self.factor.joining
        for i in range(n):
            put(root, i, math.sqrt(get(loss.curvature, i)))
        for size in range(0, n, LANES):
            count = min(LANES, n - size)
            clear(joining[: size + count])
            for lane in range(count):
                row, scale = self.outer[size + lane], get(root, size + lane)
                for i in range(size + lane + 1):
                    joining[i, lane] = scale * get(row, i) * get(root, i)
                joining[size + lane, lane] += lam
            self.factor.extend(size, count)
        self.scalars[_FACTORED_LAMBDA] = lam

    def solve(self, loss: RowLoss, lam: float, rhs: Floats, step: Floats) -> None:
        lam = max(lam, self.scalars[_SMALLEST_LAMBDA])
        if self.scalars[_FACTORED_LAMBDA] == _NOT_FACTORED:
            self.refactor(loss, lam)
        vector, root, count = self.by_row, self.root_curvature, 0
        for j in range(len(step)):
            put(step, j, get(rhs, j) * get(self.inverse_ridge, j) / lam)
            put(self.picked, count, j)
            count += get(self.inverse_ridge, j) != 0
        loss.columns.predict(step, 0, vector)
        for i in range(len(vector)):
            put(vector, i, get(vector, i) * get(root, i))
        self.factor.substitute(vector)
        for i in range(len(vector)):
            put(vector, i, get(vector, i) * get(root, i))
        back = self.by_slot[:count]
        clear(back)
        loss.columns.correlate(self.picked[:count], 0, vector, back)
        for t in range(count):
            j = get(self.picked, t)
            put(step, j, get(step, j) - get(back, t) * get(self.inverse_ridge, j))

    def couple(self, loss: RowLoss, slots: Ints, moves: Floats, rhs: Floats) -> None:
        vector, opposite = self.by_row, self.by_slot[: len(rhs)]
        clear(opposite)
        for t in range(len(slots)):
            put(opposite, get(slots, t), -get(moves, get(slots, t)))
        loss.columns.predict(opposite, 0, vector)
        for i in range(len(vector)):
            put(vector, i, get(vector, i) * get(self.root_curvature, i) ** 2)
        loss.columns.correlate(loss.counting[: len(rhs)], 0, vector, rhs)

    def overheads(self, loss: RowLoss, size: int, free: int) -> tuple[float, float]:
        n = len(self.outer)
        return 2 * loss.costs(size, free)[0] + 0.15 * n * n, (0.01 * n + 2.0) * n * n


def dual_system(n: int, l2: Floats, curvature: float) -> DualSystem:
    """An empty system for the slots whose ridge weights are l2, given the mean curvature."""
    capacity, typical_l2 = len(l2), float(np.median(l2[l2 > 0]))
    return DualSystem(
        l2,
        np.zeros((n, n)),
        np.zeros(capacity),
        empty_factor(max(n, LANES)),
        np.zeros(n),
        np.array([_NOT_FACTORED, 1e-6 * curvature / typical_l2, 1e-5 * typical_l2]),
        np.empty((LANES, n)),
        np.empty(LANES),
        np.empty(n),
        np.empty(capacity),
        np.empty(capacity, np.int64),
    )
