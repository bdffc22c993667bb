"""The residual form: the quadratic step on sparse columns, with no matrix to factor.

It solves for eight lambdas at once, one in each vector lane and in single precision, so that a
stored value costs one instruction for all eight. The Newton loop corrects the rounding, since it
takes its gradients in double precision.
"""

from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import LANES, get, larger, put, zero_entry
from pyrglm.compiled.vectors import assign, clear
from pyrglm.designs.sparse import SparseDesign, SparseStorage
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.solver.coordinate_descent import BoxProblem, box_problem
from pyrglm.solver.iterate import CEILING, FLOOR, SLOPE, Iterate
from pyrglm.solver.lanes_loss import LanesLoss

_FAR = 1e30
_UNIT, _INTERCEPT_SLOPE, _GOAL = range(3)


@with_methods
class ResidualForm(NamedTuple):
    """Poses each lane's step as a `BoxProblem` with a total curvature and a violation of 1.

    Its columns are centred under the lane's curvature, which solves for the intercept as it goes.
    """

    problem: BoxProblem
    scaled: SparseStorage  # all columns, in single precision
    centered: bool
    first: int  # the first slot after the intercept
    order: Ints  # the slots by length, which lets the processor foresee where each loop ends
    by_lane: Floats
    sweeps: Ints  # one entry: how many there have been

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
        problem, order = self.problem, self.order[: size - self.first]
        # There is no point in solving a model far beyond where it describes the loss.
        forcing = 3e-7 if problem.stride == 1 else 0.015 if count == 0 else 1e-3 / count**2
        self.pose(loss, penalty, iterate, order, forcing)
        self.weigh(loss, order)
        self.sweeps[0] += problem.minimize(len(order), not damped)
        for lane in range(LANES):
            beta, face, trial = iterate.beta[lane], iterate.face[lane], iterate.trial[lane]
            if self.by_lane[_GOAL, lane] >= 1:  # optimal already, and its zeros stay exact
                assign(trial[:size], beta)
                continue
            floors, ceilings = face[FLOOR], face[CEILING]
            unit, drift = self.by_lane[_UNIT, lane], 0.0
            for t in range(len(order)):
                j, x = get(order, t), problem.x[t, lane]
                moved = min(max(get(beta, j) + unit * x, get(floors, j)), get(ceilings, j))
                moved = get(floors, j) if (x < 0) & (x <= problem.floor[t, lane]) else moved
                moved = get(ceilings, j) if (x > 0) & (x >= problem.ceiling[t, lane]) else moved
                drift += (problem.mean[t, lane] + get(loss.columns.shift, j)) * x
                put(trial, j, moved)
            if self.first:
                trial[0] = beta[0] - unit * (self.by_lane[_INTERCEPT_SLOPE, lane] + drift)

    def pose(
        self, loss: LanesLoss, penalty: ElasticNet, iterate: Iterate, order: Ints, forcing: float
    ) -> None:
        """Take each row's curvature and each lane's face from the Newton loop."""
        problem, total = self.problem, zero_entry(loss.curvature) + 1e-300
        for i in range(len(loss.curvature)):
            total += get(loss.curvature, i)
        put(self.by_lane, _UNIT, total)
        clear(problem.by_row)
        if problem.stride == 2:
            total = 1.0 / total
            for i in range(len(loss.curvature)):
                put(problem.by_row, 2 * i + 1, larger(get(loss.curvature, i) * total, 1e-20))
        for lane in range(LANES):
            beta, face, lam = iterate.beta[lane], iterate.face[lane], iterate.lam[lane]
            slopes, floors, ceilings = face[SLOPE], face[FLOOR], face[CEILING]
            tolerance, curvature = iterate.tolerance[lane], self.by_lane[_UNIT, lane]
            inverse = 1 / max(iterate.violation[lane], 1e-3 * tolerance)
            allowed, scale, ridge = tolerance * inverse, curvature * inverse, lam / curvature
            self.by_lane[_UNIT, lane] = 1 / scale
            self.by_lane[_GOAL, lane] = 9.0 if allowed >= 1 else max(0.6 * allowed, forcing)
            self.by_lane[_INTERCEPT_SLOPE, lane] = slopes[0] * inverse * self.first
            for t in range(len(order)):
                j = get(order, t)
                kink = lam * get(penalty.l1, j) + abs(get(slopes, j))
                problem.slope[t, lane] = min(max(get(slopes, j) * inverse, -_FAR), _FAR)
                problem.floor[t, lane] = max((get(floors, j) - get(beta, j)) * scale, -_FAR)
                problem.ceiling[t, lane] = min((get(ceilings, j) - get(beta, j)) * scale, _FAR)
                problem.wall[t, lane] = min(2 * kink * inverse, 1e10)
                problem.ridge[t, lane] = ridge * get(penalty.l2, j)
        put(problem.goal, 0, get(self.by_lane, _GOAL))

    def weigh(self, loss: LanesLoss, order: Ints) -> None:
        """Line the columns up in the order of a sweep, with their means and variances."""
        problem, scaled = self.problem, self.scaled
        values, rows, bounds = scaled.values, scaled.rows, scaled.bounds
        lined_up, zero, count = problem.columns, zero_entry(problem.x), 0
        by_row, is_weighted = problem.by_row, problem.stride == 2
        for t in range(len(order)):
            j, mean, square = get(order, t), zero, zero
            line, shift = get(loss.columns.lines, j), get(loss.columns.shift, j)
            for k in range(get(bounds, line), get(bounds, line + 1)):
                row, value = get(rows, k), get(values, k)
                weighted = get(by_row, 2 * row + 1) * value if is_weighted else zero + value
                mean += weighted
                square += weighted * value
                put(lined_up.rows, count, problem.stride * row)
                put(lined_up.values, count, value)
                count += 1
            lined_up.bounds[t + 1] = count
            if not (is_weighted and self.centered):
                mean = zero - shift
            variance = larger(square - mean * mean, 1e-6 * square)
            shared = get(self.by_lane, _INTERCEPT_SLOPE) * (mean + shift)
            put(problem.slope, t, get(problem.slope, t) - shared)
            put(problem.mean, t, mean)
            put(problem.diagonal, t, variance + get(problem.ridge, t) + 1e-12)


def residual_form(
    design: SparseDesign, is_quadratic: bool, first: int, capacity: int
) -> ResidualForm:
    scaled = design.single_precision(is_quadratic)
    problem = box_problem(design.n, capacity, len(scaled.values), not is_quadratic)
    order = np.empty(capacity, np.int64)
    return ResidualForm(
        problem, scaled, design.centered, first, order, np.empty((3, LANES)), np.zeros(1, np.int64)
    )


def order_slots(form: ResidualForm, lines: Ints) -> None:
    """Take in that the slots now hold these lines."""
    lines, bounds = lines[form.first :], form.scaled.bounds
    form.order[: len(lines)] = form.first + (bounds[lines] - bounds[lines + 1]).argsort(
        kind="stable"
    )
