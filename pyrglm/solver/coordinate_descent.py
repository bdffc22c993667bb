"""Coordinate descent on sparse columns, in eight lanes of single precision.

When sweeps converge slowly, each is followed by the best step along the way that the last two
went, which cuts their number to about its square root.
"""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Ints, Singles
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import (
    LANES,
    get,
    if_less,
    larger,
    largest,
    nonzero,
    put,
    smaller,
    zero_entry,
)
from pyrglm.compiled.vectors import aligned_zeros, assign, clear
from pyrglm.designs.sparse import SparseStorage

_MOST_SWEEPS = 500
_FULL_EVERY = 8  # other sweeps take only the columns that have moved
_OVER_RELAXATION = 1.1
_SLOW = 0.55  # the contraction of a sweep that calls for momentum
_MOST_MOMENTUM = 0.95  # from 1 on, rounding errors in the residual would grow without bound
_MOMENTUM_PRECISION = 1e-4  # single precision sizes momentum well down to about this
_TINY = 1e-30


@with_methods
class BoxProblem(NamedTuple):
    """Minimise slope.x + x.(S.T W S - mean mean.T + ridge).x / 2 for floor <= x <= ceiling.

    Arrays are columns by lanes.
    """

    columns: SparseStorage  # S, with its rows as positions in `by_row`
    stride: int  # of `by_row`: 1 if W is the same in every lane, and its root is part of S
    x: Singles
    last_x: Singles
    slope: Singles
    floor: Singles
    ceiling: Singles
    wall: Singles  # how much steeper the objective is outside the box
    ridge: Singles
    mean: Singles
    diagonal: Singles
    by_row: Singles  # for each row W S x, and then W if the stride is 2
    last_residual: Singles
    goal: Singles  # one row: the violation at which to stop
    counting: Ints
    movers: Ints  # the columns that have moved

    def minimize(self, size: int, may_leap: bool) -> int:
        """Solve from x = 0, and return the number of sweeps."""
        clear(self.x[:size])
        goal, zero = get(self.goal, 0), zero_entry(self.x)
        level = last_level = zero
        last_worst, leaping, is_full, count = zero + _TINY, False, True, 0
        clear(self.last_x[:size])
        for sweep in range(_MOST_SWEEPS):
            level, worst = self.sweep(
                self.counting[:size] if is_full else self.movers[:count], level
            )
            rate = smaller(worst / last_worst, 1.0)
            left, last_worst = worst * smaller(1.3 * rate, 1.0), worst + _TINY
            is_done = not largest(left - goal) > 0
            if is_full:
                if is_done:
                    return sweep + 1
                count = 0
                for j in range(size):
                    put(self.movers, count, j)
                    count += nonzero(get(self.x, j)) | nonzero(get(self.last_x, j))
            is_full = is_done or sweep % _FULL_EVERY == 0 or 5 * count > 4 * size
            if leaping:
                level, last_level = self.leap(self.movers[:count], level, last_level), level
            elif may_leap and sweep > 2 and largest(if_less(goal, left, rate, zero)) > _SLOW:
                leaping, last_level, goal = True, level, larger(goal, _MOMENTUM_PRECISION)
                assign(self.last_x[:size], self.x)
                for i in range(len(self.last_residual)):
                    put(self.last_residual, i, get(self.by_row, self.stride * i))
        return _MOST_SWEEPS

    def sweep(self, columns: Ints, level: Any) -> tuple[Any, Any]:
        """Update each coordinate. Returns the level, mean.x, and the largest violation met."""
        values, rows, bounds = self.columns.values, self.columns.rows, self.columns.bounds
        by_row, zero = self.by_row, zero_entry(self.x)
        worst = zero
        for j in columns:
            first, end = get(bounds, j), get(bounds, j + 1)
            here, mean, diagonal = get(self.x, j), get(self.mean, j), get(self.diagonal, j)
            even, odd = get(self.ridge, j) * here, get(self.slope, j)
            for k in range(first, end - 1, 2):
                even += get(by_row, get(rows, k)) * get(values, k)
                odd += get(by_row, get(rows, k + 1)) * get(values, k + 1)
            if (end - first) % 2:
                odd += get(by_row, get(rows, end - 1)) * get(values, end - 1)
            moved = here - (even + odd - mean * level) * (_OVER_RELAXATION / diagonal)
            moved = smaller(larger(moved, get(self.floor, j)), get(self.ceiling, j))
            move = moved - here
            if not nonzero(move):
                continue
            put(self.x, j, moved)
            level += mean * move
            worst = larger(worst, larger(move, zero - move) * diagonal)
            if self.stride == 1:
                for k in range(first, end):
                    row = get(rows, k)
                    put(by_row, row, get(by_row, row) + move * get(values, k))
            else:
                for k in range(first, end):
                    row, change = get(rows, k), move * get(values, k)
                    put(by_row, row, get(by_row, row) + get(by_row, row + 1) * change)
        return level, worst

    def leap(self, columns: Ints, level: Any, last_level: Any) -> Any:
        """Go on along the line from the last sweep's end to this one's, as far as pays."""
        x, by_row, stride, zero = self.x, self.by_row, self.stride, zero_entry(self.x)
        rise = level - last_level
        slope, bend = zero - level * rise, zero - rise * rise
        for j in columns:
            here, ridge = get(x, j), get(self.ridge, j)
            way = here - get(self.last_x, j)
            outward = if_less(get(self.floor, j), here, zero, larger(zero - way, zero))
            outward += if_less(here, get(self.ceiling, j), zero, larger(way, zero))
            slope += way * (get(self.slope, j) + ridge * here) + outward * get(self.wall, j)
            bend += way * way * ridge
        for i in range(len(self.last_residual)):
            change = get(by_row, stride * i) - get(self.last_residual, i)
            unweighted = change / get(by_row, 2 * i + 1) if stride == 2 else change
            slope += unweighted * get(by_row, stride * i)
            bend += unweighted * change
        length = smaller(larger((zero - slope) / bend, zero), _MOST_MOMENTUM)
        length = if_less(_TINY, bend, length, zero)
        for j in columns:
            here = get(x, j)
            put(x, j, here + length * (here - get(self.last_x, j)))
            put(self.last_x, j, here)
        for i in range(len(self.last_residual)):
            here = get(by_row, stride * i)
            put(by_row, stride * i, here + length * (here - get(self.last_residual, i)))
            put(self.last_residual, i, here)
        return level + length * rise


def box_problem(n: int, capacity: int, stored: int, is_weighted: bool) -> BoxProblem:
    stride = 2 if is_weighted else 1
    columns = SparseStorage(
        np.empty(stored, np.float32), np.empty(stored, np.int32), np.zeros(capacity + 1, np.int64)
    )
    by_column = (aligned_zeros(capacity, LANES, np.float32) for _ in range(9))
    by_row = (aligned_zeros(rows, LANES, np.float32) for rows in (stride * n, n, 1))
    lists = np.arange(capacity), np.empty(capacity, np.int64)
    return BoxProblem._make((columns, stride, *by_column, *by_row, *lists))
