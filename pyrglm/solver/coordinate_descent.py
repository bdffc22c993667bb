"""Coordinate descent on sparse columns, in eight lanes of single precision.

When sweeps converge slowly because of a few columns, those get sweeps of their own. If they stay
slow, each is followed by a leap along the way that the last two went, which cuts their number to
about its square root.
"""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, Numbers, Singles
from pyrglm.compiled.jit import brief, inlined, kernel, with_methods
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
from pyrglm.compiled.vectors import aligned_zeros, assign
from pyrglm.designs.sparse import SparseStorage

# The rows of `by_lane`. GOAL is the violation at which to stop.
GOAL, TILT, RIDGE, KINK = range(4)
# Kinds of sweep. The last two begin with a leap, and the last also sizes the next leap.
_FIRST, _PLAIN, _LEAPING, _SIZING = range(4)

_STRETCH = 4  # entries; a column has a whole number of them
_SHORT = 16  # entries that cost about as much as a column's own arithmetic, or a misjudged branch
_MOST_SWEEPS = 500
_FULL_EVERY = 8  # other sweeps take only the columns that have moved
_OVER_RELAXATION = 0.45  # for each degree of freedom per row
_MOST_REACH = 1.32
_UNEVEN = 0.3  # the contraction of a sweep that has us look for a few slow columns
_SLOW = 0.55  # and that calls for momentum
_MOST_MOMENTUM = 0.95  # from 1 on, rounding errors in the residual would grow without bound
_MOMENTUM_PRECISION = 1e-4  # single precision sizes momentum well down to about this
_TINY = 1e-30


@inlined
def _stretch(entries: Numbers, k: int) -> tuple[Any, Any, Any, Any]:
    return get(entries, k), get(entries, k + 1), get(entries, k + 2), get(entries, k + 3)


@with_methods
class BoxProblem(NamedTuple):
    """Minimise (slope - tilt mean).x + x.(S.T W S - mean mean.T + ridge l2).x / 2 in a box.

    Arrays are columns by lanes. Outside the box the objective is steeper, by about 2 kink l1.
    """

    columns: Any  # S, as `with_columns` stores it
    stride: int  # of `by_row`: 1 if W is the same in every lane, and its root is part of S
    finds_means: bool  # if the stride is 2; otherwise they are given
    x: Singles
    last_x: Singles
    slope: Singles
    floor: Singles
    ceiling: Singles
    mean: Singles
    diagonal: Singles
    violation: Singles  # as the last sweep without a leap met it
    by_row: Singles  # for each row W S x, and then W if the stride is 2
    last_residual: Singles
    by_lane: Singles
    l1: Singles  # one entry per column
    l2: Singles
    squares: Singles  # of S
    counting: Ints
    movers: Ints  # the columns that have moved
    laggards: Ints

    @brief
    def minimize(self, size: int, may_leap: bool) -> int:
        """Solve from x = 0, and return the number of sweeps."""
        goal, zero, n = get(self.by_lane, GOAL), zero_entry(self.x), len(self.last_residual)
        level = last_level = get(self.by_lane, TILT)
        length, last_worst, leaping, is_full, count = zero, zero + _TINY, False, True, 0
        reach = zero + 1.0
        for sweep in range(_MOST_SWEEPS):
            kind = _SIZING - sweep % 2 if leaping else _PLAIN if sweep else _FIRST
            columns = self.counting[:size] if is_full else self.movers[:count]
            level, worst, slope, bend = self.sweep(kind, columns, reach, level, length)
            rate = smaller(worst / last_worst, 1.0)
            left, last_worst = worst * smaller(1.3 * rate, 1.0), worst + _TINY
            is_done = not largest(left - goal) > 0
            if is_full and is_done:
                return sweep + 1
            if is_full and (5 * count <= 4 * size or sweep % _FULL_EVERY == 0):
                count, freedom = self.find_movers(size, leaping)
                reach = smaller(1.0 + freedom * (_OVER_RELAXATION / n), _MOST_REACH)
            is_full = is_done or sweep % _FULL_EVERY == 0 or 5 * count > 4 * size
            if leaping:
                rise = level - last_level
                if kind == _SIZING:
                    length = self.best_leap(slope - level * rise, bend - rise * rise)
                self.leap_rows(length)
                level, last_level = level + length * rise, level
                continue
            slowest = largest(if_less(goal, left, rate, zero))
            if sweep and slowest > _UNEVEN:
                level = self.catch_up(columns, level, larger(0.1 * worst, 0.3 * goal))
            if may_leap and sweep > 2 and slowest > _SLOW:
                leaping, last_level, goal = True, level, larger(goal, _MOMENTUM_PRECISION)
                assign(self.last_x[:size], self.x)
                for i in range(n):
                    put(self.last_residual, i, get(self.by_row, self.stride * i))
        return _MOST_SWEEPS

    @brief
    def sweep(
        self, kind: int, columns: Ints, reach: Any, level: Any, length: Any
    ) -> tuple[Any, Any, Any, Any]:
        """Move each coordinate by its part in a leap, and then `reach` times the way to its best.

        Returns the level, tilt + mean.x; the largest violation met; and the columns' own parts of
        the slope and the curvature along the way from the last sweep's end to this one's.
        """
        bounds, zero = self.columns.bounds, zero_entry(self.x)
        worst = way_slope = way_bend = zero
        for t in range(len(columns)):
            j = get(columns, t)
            first, end = get(bounds, j), get(bounds, j + 1)
            ridge, slope = get(self.by_lane, RIDGE) * get(self.l2, j), get(self.slope, j)
            if kind == _FIRST:
                self.start_column(j, ridge)
            last = here = get(self.x, j)
            if kind >= _LEAPING:
                here += length * (last - get(self.last_x, j))
                put(self.last_x, j, last)
            mean, diagonal = get(self.mean, j), get(self.diagonal, j)
            floor, ceiling = get(self.floor, j), get(self.ceiling, j)
            gradient = _add_product(self, first, end, slope + ridge * here) - mean * level
            moved = smaller(larger(here - gradient * (reach / diagonal), floor), ceiling)
            move = moved - here
            violation = larger(move, zero - move) * diagonal
            put(self.x, j, moved)
            if kind < _LEAPING:
                put(self.violation, j, violation)
            elif kind == _SIZING:
                way, room = moved - last, smaller(moved - floor, ceiling - moved)
                wall = get(self.by_lane, KINK) * get(self.l1, j) + larger(slope, zero - slope)
                wall = if_less(zero, room, zero, smaller(wall + wall, 1e10))
                way_slope += way * (slope + ridge * moved) + larger(way, zero - way) * wall
                way_bend += way * way * ridge
            if end - first <= _SHORT or nonzero(move):
                level, worst = level + mean * move, larger(worst, violation)
                _move_rows(self, first, end, move)
        return level, worst, way_slope, way_bend

    @brief
    def start_column(self, j: int, ridge: Any) -> None:
        """Set its x to 0 and find its diagonal, just before the first sweep needs the same rows."""
        columns, mean, zero = self.columns, get(self.mean, j), zero_entry(self.x)
        square = zero + get(self.squares, j)
        if self.stride == 2:
            total = square = zero
            k, end, by_row = get(columns.bounds, j), get(columns.bounds, j + 1), self.by_row
            while k < end:
                (a, b, c, d), (p, q, r, s) = _stretch(columns.rows, k), _stretch(columns.values, k)
                one, two = get(by_row, a + 1) * p, get(by_row, b + 1) * q
                three, four = get(by_row, c + 1) * r, get(by_row, d + 1) * s
                total += (one + two) + (three + four)
                square += (one * p + two * q) + (three * r + four * s)
                k += _STRETCH
            mean = total if self.finds_means else mean
        put(self.x, j, zero)
        put(self.mean, j, mean)
        put(self.diagonal, j, larger(square - mean * mean, 1e-6 * square) + ridge + 1e-12)

    @brief
    def find_movers(self, size: int, leaping: bool) -> tuple[int, Any]:
        """List them. Returns their number, and about how many degrees of freedom each lane has."""
        count, zero = 0, zero_entry(self.x)
        freedom = zero
        for j in range(size):
            x, ridge = get(self.x, j), get(self.by_lane, RIDGE) * get(self.l2, j)
            put(self.movers, count, j)
            count += nonzero(x) | (leaping & nonzero(get(self.last_x, j)))
            freedom += if_less(zero, x * x, 1.0 - ridge / get(self.diagonal, j), zero)
        return count, freedom

    @brief
    def catch_up(self, columns: Ints, level: Any, bar: Any) -> Any:
        """Spend up to a sweep's work on the violations above the bar, if they are few.

        Rows of great weight, as in a Poisson fit, bind the columns that meet in them.
        """
        bounds, zero, count, work = self.columns.bounds, zero_entry(self.x), 0, 1
        for t in range(len(columns)):
            j = get(columns, t)
            lags = nonzero(larger(get(self.violation, j) - bar, zero))
            put(self.laggards, count, j)
            count += lags
            work += lags * (get(bounds, j + 1) - get(bounds, j) + _SHORT)
        times = (len(self.columns.rows) + _SHORT * len(columns)) // work
        for _ in range(min(times, 30) if times >= 3 else 0):
            level, worst = self.sweep(_PLAIN, self.laggards[:count], zero + 1.0, level, zero)[:2]
            if not largest(worst - 0.5 * bar) > 0:
                break
        return level

    def best_leap(self, slope: Any, bend: Any) -> Any:
        """How far it pays to go on along the way, given what all but the rows contribute."""
        by_row, stride, zero = self.by_row, self.stride, zero_entry(self.x)
        for i in range(len(self.last_residual)):
            change = get(by_row, stride * i) - get(self.last_residual, i)
            unweighted = change / get(by_row, 2 * i + 1) if stride == 2 else change
            slope += unweighted * get(by_row, stride * i)
            bend += unweighted * change
        length = smaller(larger((zero - slope) / bend, zero), _MOST_MOMENTUM)
        return if_less(_TINY, bend, length, zero)

    def leap_rows(self, length: Any) -> None:
        """The next sweep moves x as far."""
        for i in range(len(self.last_residual)):
            here = get(self.by_row, self.stride * i)
            put(self.by_row, self.stride * i, here + length * (here - get(self.last_residual, i)))
            put(self.last_residual, i, here)


@inlined
def _add_product(problem: BoxProblem, k: int, end: int, one: Any) -> Any:
    """Add the product of these entries with W S x."""
    columns, by_row = problem.columns, problem.by_row
    two = three = four = zero_entry(by_row)
    while k < end:
        (a, b, c, d), (p, q, r, s) = _stretch(columns.rows, k), _stretch(columns.values, k)
        one, two = one + get(by_row, a) * p, two + get(by_row, b) * q
        three, four = three + get(by_row, c) * r, four + get(by_row, d) * s
        k += _STRETCH
    return (one + two) + (three + four)


@inlined
def _move_rows(problem: BoxProblem, k: int, end: int, move: Any) -> None:
    """A stretch is read whole before it is written, and so the zeros that pad it do no harm."""
    columns, by_row = problem.columns, problem.by_row
    while k < end:
        (a, b, c, d), (p, q, r, s) = _stretch(columns.rows, k), _stretch(columns.values, k)
        one, two, three, four = move * p, move * q, move * r, move * s
        if problem.stride == 2:
            one, two = one * get(by_row, a + 1), two * get(by_row, b + 1)
            three, four = three * get(by_row, c + 1), four * get(by_row, d + 1)
        one, two = one + get(by_row, a), two + get(by_row, b)
        three, four = three + get(by_row, c), four + get(by_row, d)
        put(by_row, a, one)
        put(by_row, b, two)
        put(by_row, c, three)
        put(by_row, d, four)
        k += _STRETCH


def box_problem(n: int, capacity: int, is_weighted: bool, is_centered: bool) -> BoxProblem:
    """With no columns yet."""
    stride = 2 if is_weighted else 1
    lanes = (aligned_zeros(rows, LANES, np.float32) for rows in (*[capacity] * 8, stride * n, n, 4))
    by_column = *np.empty((3, capacity), np.float32), *np.tile(np.arange(capacity), (3, 1))
    return BoxProblem._make((None, stride, is_centered, *lanes, *by_column))


@kernel
def _copy_columns(
    source: SparseStorage, lines: Ints, factor: Floats, roots: Floats, problem: BoxProblem
) -> None:
    target = problem.columns
    for t in range(len(lines)):
        first, end = get(source.bounds, get(lines, t)), get(source.bounds, get(lines, t) + 1)
        square, offset = 0.0, get(target.bounds, t + 1) - end
        for k in range(get(target.bounds, t), first + offset):
            put(target.rows, k, problem.stride * get(source.rows, first))
            put(target.values, k, 0.0)
        for k in range(first, end):
            row, value = get(source.rows, k), get(source.values, k) * get(factor, t)
            value = min(max(value * get(roots, row) if len(roots) else value, -1e15), 1e15)
            square += value * value
            put(target.rows, k + offset, problem.stride * row)
            put(target.values, k + offset, value)
        put(problem.squares, t, min(square, 1e36))


def with_columns(
    problem: BoxProblem, source: SparseStorage, lines: Ints, factor: Floats, weights: Floats
) -> tuple[BoxProblem, Ints]:
    """The problem on these lines times their factors, and which of them each of its columns is.

    They lie by length, which lets the processor foresee where each loop ends. Their rows are
    positions in `by_row`, and zeros in the first row fill up the first stretch.
    """
    stretches = (source.bounds[lines + 1] - source.bounds[lines] + _STRETCH - 1) // _STRETCH
    order = (~np.minimum(stretches, 2**16 - 1).astype(np.uint16)).argsort(kind="stable")
    bounds = _STRETCH * np.append(0, stretches[order].cumsum())
    entries = np.empty(bounds[-1], np.float32), np.empty(bounds[-1], np.int32)
    problem = problem._replace(columns=SparseStorage(*entries, bounds))
    roots = np.sqrt(weights if problem.stride == 1 else weights[:0])
    _copy_columns(source, lines[order], factor[order], roots, problem)
    return problem, order
