"""The residual form: the quadratic step on sparse columns, with no matrix to factor.

It runs coordinate descent for eight lambdas at once, one in each vector lane and in single
precision, so that a stored value costs one instruction for all eight. The Newton loop corrects
the rounding, since it takes its gradients in double precision. When sweeps converge slowly, each
is followed by the best step along the way that the last one went.
"""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Singles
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
from pyrglm.designs import Design
from pyrglm.designs.sparse import SparseStorage
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.solver.iterate import CEILING, FLOOR, SLOPE, Iterate
from pyrglm.solver.losses import LanesLoss

_MOST_SWEEPS = 500
_OVER_RELAXATION = 1.1
_SLOW = 0.55  # the contraction of a sweep that calls for momentum
_MOMENTUM_PRECISION = 1e-4  # single precision sizes momentum well down to about this
_MOST_MOMENTUM = 0.95  # from 1 on, rounding errors in the residual would grow without bound
_TINY = 1e-30
_FAR = 1e30
_GOAL, _UNIT, _INTERCEPT_SLOPE = range(3)


@with_methods
class ResidualForm(NamedTuple):
    """Minimises slope.x + x.(S.T W S + ridge).x / 2 over floor <= x <= ceiling, in each lane.

    S is the scaled columns less their means under W, which solves for the intercept as it goes.
    Arrays are slots by lanes. Each lane is scaled to a total curvature and a violation of 1.
    """

    storage: SparseStorage  # scaled, in single precision
    centered: bool
    stride: int  # of `by_row`: 1 if W is the same in every lane, and its root is in the storage
    first: int  # the first slot after the intercept
    x: Singles
    last_x: Singles
    slope: Singles
    floor: Singles
    ceiling: Singles
    ridge: Singles
    wall: Singles  # how much steeper the objective is outside the box
    mean: Singles
    diagonal: Singles
    by_row: Singles  # for each row, W times the uncentred columns times x; then W, if stride is 2
    last_residual: Singles
    by_lane: Singles

    def anticipate(self, loss: LanesLoss, moves: Floats, gradient: Floats) -> None:
        """Not used with several lambdas in flight."""

    def step(
        self,
        loss: LanesLoss,
        penalty: ElasticNet,
        iterate: Iterate,
        size: int,
        count: int,
        damped: bool,
    ) -> None:
        forcing = 3e-7 if self.stride == 1 else 0.015 if count == 0 else 1e-3 / count**2
        self.pose(loss, penalty, iterate, size, forcing)
        self.weigh(loss, size)
        self.minimize(loss, size, not damped)
        for lane in range(len(iterate.lam)):
            beta, face, trial = iterate.beta[lane], iterate.face[lane], iterate.trial[lane]
            if self.by_lane[_GOAL, lane] >= 1:  # optimal already, and its zeros stay exact
                assign(trial[:size], beta)
                continue
            floors, ceilings, drift = face[FLOOR], face[CEILING], 0.0
            unit = iterate.violation[lane] / loss.total_curvature[0, lane]
            for j in range(self.first, size):
                x = self.x[j, lane]
                moved = min(max(get(beta, j) + unit * x, get(floors, j)), get(ceilings, j))
                moved = get(floors, j) if (x < 0) & (x <= self.floor[j, lane]) else moved
                moved = get(ceilings, j) if (x > 0) & (x >= self.ceiling[j, lane]) else moved
                drift += (self.mean[j, lane] + get(loss.columns.shift, j)) * x
                put(trial, j, moved)
            if self.first:
                trial[0] = beta[0] - unit * (self.by_lane[_INTERCEPT_SLOPE, lane] + drift)

    def pose(
        self, loss: LanesLoss, penalty: ElasticNet, iterate: Iterate, size: int, forcing: float
    ) -> None:
        """Take each lane's face from the Newton loop."""
        total = zero_entry(loss.curvature) + 1e-300
        for i in range(len(loss.curvature)):
            total += get(loss.curvature, i)
        put(loss.total_curvature, 0, total)
        for lane in range(len(iterate.lam)):
            beta, face = iterate.beta[lane], iterate.face[lane]
            slopes, floors, ceilings = face[SLOPE], face[FLOOR], face[CEILING]
            inverse = 1 / max(iterate.violation[lane], 1e-3 * iterate.tolerance[lane])
            iterate.violation[lane] = 1 / inverse
            allowed = iterate.tolerance[lane] * inverse
            self.by_lane[_GOAL, lane] = 9.0 if allowed >= 1 else max(0.7 * allowed, forcing)
            self.by_lane[_INTERCEPT_SLOPE, lane] = slopes[0] * inverse * self.first
            scale = loss.total_curvature[0, lane] * inverse
            ridge = iterate.lam[lane] / loss.total_curvature[0, lane]
            for j in range(self.first, size):
                self.slope[j, lane] = min(max(get(slopes, j) * inverse, -_FAR), _FAR)
                self.floor[j, lane] = max((get(floors, j) - get(beta, j)) * scale, -_FAR)
                self.ceiling[j, lane] = min((get(ceilings, j) - get(beta, j)) * scale, _FAR)
                kink = iterate.lam[lane] * get(penalty.l1, j) + abs(get(slopes, j))
                self.wall[j, lane] = min(2 * kink * inverse, 1e10)
                self.ridge[j, lane] = ridge * get(penalty.l2, j)

    def weigh(self, loss: LanesLoss, size: int) -> None:
        """Take the curvature of each row, and with it each column's mean and variance."""
        values, rows, bounds = self.storage
        inverse, zero = 1.0 / get(loss.total_curvature, 0), zero_entry(self.x)
        clear(self.by_row)
        if self.stride == 2:
            for i in range(len(loss.curvature)):
                put(self.by_row, 2 * i + 1, larger(get(loss.curvature, i) * inverse, 1e-20))
        for j in range(self.first, size):
            line, mean, square = get(loss.columns.lines, j), zero, zero
            for k in range(get(bounds, line), get(bounds, line + 1)):
                weighted = self.weight(self.stride * get(rows, k)) * get(values, k)
                mean += weighted
                square += weighted * get(values, k)
            if self.stride == 1 or not self.centered:
                mean = zero - get(loss.columns.shift, j)
            variance = larger(square - mean * mean, 1e-6 * square)
            shared = (mean + get(loss.columns.shift, j)) * get(self.by_lane, _INTERCEPT_SLOPE)
            put(self.slope, j, get(self.slope, j) - shared)
            put(self.mean, j, mean)
            put(self.diagonal, j, (variance + get(self.ridge, j) + 1e-12) / _OVER_RELAXATION)
            put(self.x, j, zero)

    def weight(self, position: int) -> Any:
        return get(self.by_row, position + 1) if self.stride == 2 else zero_entry(self.x) + 1.0

    def minimize(self, loss: LanesLoss, size: int, may_leap: bool) -> None:
        goal, zero = get(self.by_lane, _GOAL), zero_entry(self.x)
        level = last_level = zero
        last_worst, leaping = zero + _TINY, False
        for sweep in range(_MOST_SWEEPS):
            level, worst = self.sweep(loss, size, level)
            rate = smaller(worst / last_worst, 1.0)
            left, last_worst = worst * smaller(1.3 * rate, 1.0), worst + _TINY
            if not largest(left - goal) > 0:
                return
            if leaping:
                level, last_level = self.leap(size, level, last_level), level
            elif may_leap and sweep > 2 and largest(if_less(goal, left, rate, zero)) > _SLOW:
                leaping, last_level, goal = True, level, larger(goal, _MOMENTUM_PRECISION)
                assign(self.last_x[:size], self.x)
                for i in range(len(self.last_residual)):
                    put(self.last_residual, i, get(self.by_row, self.stride * i))

    def sweep(self, loss: LanesLoss, size: int, level: Any) -> tuple[Any, Any]:
        """Update each coordinate. Returns the level, mean.x, and the largest violation met."""
        values, rows, bounds = self.storage
        by_row, lines, zero = self.by_row, loss.columns.lines, zero_entry(self.x)
        worst, stride = zero, self.stride
        for j in range(self.first, size):
            first, end = get(bounds, get(lines, j)), get(bounds, get(lines, j) + 1)
            here, mean, diagonal = get(self.x, j), get(self.mean, j), get(self.diagonal, j)
            even, odd = get(self.ridge, j) * here, zero
            for k in range(first, end - 1, 2):
                even += get(by_row, stride * get(rows, k)) * get(values, k)
                odd += get(by_row, stride * get(rows, k + 1)) * get(values, k + 1)
            if (end - first) % 2:
                odd += get(by_row, stride * get(rows, end - 1)) * get(values, end - 1)
            slope = even + odd + get(self.slope, j) - mean * level
            moved = here - slope * (1.0 / diagonal)
            moved = smaller(larger(moved, get(self.floor, j)), get(self.ceiling, j))
            move = moved - here
            if nonzero(move):
                put(self.x, j, moved)
                level += mean * move
                worst = larger(worst, larger(move, zero - move) * diagonal)
                if stride == 1:
                    for k in range(first, end):
                        row = get(rows, k)
                        put(by_row, row, get(by_row, row) + move * get(values, k))
                else:
                    for k in range(first, end):
                        row, change = 2 * get(rows, k), move * get(values, k)
                        put(by_row, row, get(by_row, row) + get(by_row, row + 1) * change)
        return level, worst

    def leap(self, size: int, level: Any, last_level: Any) -> Any:
        """Go on along the line from the last sweep's end to this one's, as far as pays."""
        x, by_row, zero, rise = self.x, self.by_row, zero_entry(self.x), level - last_level
        slope, bend = zero - level * rise, zero - rise * rise
        for j in range(self.first, size):
            here, ridge = get(x, j), get(self.ridge, j)
            way = here - get(self.last_x, j)
            slope += way * (get(self.slope, j) + ridge * here)
            outward = if_less(get(self.floor, j), here, zero, larger(zero - way, zero))
            outward += if_less(here, get(self.ceiling, j), zero, larger(way, zero))
            slope += outward * get(self.wall, j)
            bend += way * way * ridge
        for i in range(len(self.last_residual)):
            change = get(by_row, self.stride * i) - get(self.last_residual, i)
            unweighted = change / self.weight(self.stride * i)
            slope += unweighted * get(by_row, self.stride * i)
            bend += unweighted * change
        length = if_less(
            _TINY, bend, smaller(larger((zero - slope) / bend, zero), _MOST_MOMENTUM), zero
        )
        for j in range(self.first, size):
            here = get(x, j)
            put(x, j, here + length * (here - get(self.last_x, j)))
            put(self.last_x, j, here)
        for i in range(len(self.last_residual)):
            here = get(by_row, self.stride * i)
            put(by_row, self.stride * i, here + length * (here - get(self.last_residual, i)))
            put(self.last_residual, i, here)
        return level + length * rise


def residual_form(
    storage: SparseStorage, design: Design, is_quadratic: bool, first: int, capacity: int
) -> ResidualForm:
    stride = 1 if is_quadratic else 2
    by_slot = (aligned_zeros(capacity, LANES, np.float32) for _ in range(9))
    by_row = (aligned_zeros(rows, LANES, np.float32) for rows in (stride * design.n, design.n, 3))
    return ResidualForm(storage, design.centered, stride, first, *by_slot, *by_row)
