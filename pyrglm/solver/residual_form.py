"""The residual form: the quadratic step on sparse columns, with no matrix to factor.

It solves for eight lambdas at once, one in each vector lane and in single precision, so that a
stored value costs one instruction for all eight. The Newton loop corrects the rounding, since it
takes its gradients in double precision.
"""

from typing import Any, NamedTuple, cast

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.across import get_across, put_across
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import get, if_less, larger, load, put, smaller, zero_entry
from pyrglm.compiled.vectors import clear
from pyrglm.designs import Design
from pyrglm.designs.columns import Columns
from pyrglm.designs.sparse import SparseStorage
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.solver.coordinate_descent import (
    GOAL,
    KINK,
    RIDGE,
    TILT,
    BoxProblem,
    box_problem,
    with_columns,
)
from pyrglm.solver.iterate import CEILING, FLOOR, SLOPE, Iterate
from pyrglm.solver.lanes_loss import LanesLoss

_FAR = 1e30


@with_methods
class ResidualForm(NamedTuple):
    """Poses each lane's step as a `BoxProblem` with a total curvature and a violation of 1.

    Its columns are centred under the lane's curvature, which solves for the intercept as it goes.
    """

    problem: BoxProblem
    first: int  # the first slot after the intercept
    places: Ints  # of each slot among the problem's columns; as long as a row of a face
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
        problem, beta, face, apart = self.problem, iterate.beta, iterate.face, len(self.places)
        # There is no point in solving a model far beyond where it describes the loss.
        forcing = 3e-7 if problem.stride == 1 else 0.05 if count == 0 else 5e-3 / count**2
        unit = self.pose(loss, penalty, iterate, size, forcing)
        self.sweeps[0] += problem.minimize(size - self.first, not damped)
        zero = zero_entry(loss.betas)
        drift, goal = zero + get(problem.by_lane, TILT), zero + get(problem.by_lane, GOAL)
        for j in range(self.first, size):
            t, here = get(self.places, j), get_across(beta, j)
            floor = get_across(face, FLOOR * apart + j)
            ceiling = get_across(face, CEILING * apart + j)
            x = zero + get(problem.x, t)
            moved = smaller(larger(here + unit * x, floor), ceiling)
            moved = if_less(x, 0.0, if_less(zero + get(problem.floor, t), x, moved, floor), moved)
            moved = if_less(0.0, x, if_less(x, get(problem.ceiling, t), moved, ceiling), moved)
            drift += (zero + get(problem.mean, t) + get(loss.shift, j)) * x
            # A lane that is optimal already stays, so that its zeros are exact.
            put_across(iterate.trial, j, if_less(goal, 1.0, moved, here))
        if self.first:
            put_across(
                iterate.trial, 0, get_across(beta, 0) - if_less(goal, 1.0, unit * drift, 0.0)
            )

    def pose(
        self, loss: LanesLoss, penalty: ElasticNet, iterate: Iterate, size: int, forcing: float
    ) -> Any:
        """Take the rows' curvature and the lanes' faces. Returns the unit of the problem's x."""
        problem, face, apart = self.problem, iterate.face, len(self.places)
        curvature = get(loss.total_curvature, 0) + 1e-300
        if problem.stride == 1:
            clear(problem.by_row)
        else:
            share = 1.0 / curvature
            for i in range(len(loss.curvature)):
                put(problem.by_row, 2 * i, 0.0)
                put(problem.by_row, 2 * i + 1, larger(get(loss.curvature, i) * share, 1e-20))
        lam, tolerance = load(iterate.lam, 0), load(iterate.tolerance, 0)
        inverse = 1.0 / larger(load(iterate.violation, 0), 1e-3 * tolerance)
        allowed, scale = tolerance * inverse, curvature * inverse
        tilt = get_across(face, SLOPE * apart) * inverse * self.first
        put(problem.by_lane, GOAL, if_less(allowed, 1.0, larger(0.6 * allowed, forcing), 9.0))
        put(problem.by_lane, TILT, tilt)
        put(problem.by_lane, RIDGE, lam / curvature)
        put(problem.by_lane, KINK, smaller(lam * inverse, 1e10))
        for j in range(self.first, size):
            t, here, shift = get(self.places, j), get_across(iterate.beta, j), get(loss.shift, j)
            slope = get_across(face, SLOPE * apart + j) * inverse - tilt * shift
            floor = get_across(face, FLOOR * apart + j) - here
            ceiling = get_across(face, CEILING * apart + j) - here
            put(problem.slope, t, smaller(larger(slope, -_FAR), _FAR))
            put(problem.floor, t, larger(floor * scale, -_FAR))
            put(problem.ceiling, t, smaller(ceiling * scale, _FAR))
            put(problem.mean, t, -shift)
            put(problem.l1, t, get(penalty.l1, j))
            put(problem.l2, t, get(penalty.l2, j))
        return 1.0 / scale


def residual_form(design: Design, is_quadratic: bool, first: int, capacity: int) -> ResidualForm:
    problem = box_problem(design.n, capacity, not is_quadratic, design.centered)
    return ResidualForm(problem, first, np.empty(capacity, np.int64), np.zeros(1, np.int64))


def line_up(form: ResidualForm, columns: Columns, size: int, weights: Floats) -> ResidualForm:
    """The form for what these slots now hold."""
    slots, storage = slice(form.first, size), cast(SparseStorage, columns.storage)
    lines, factor = columns.lines[slots], columns.factor[slots]
    problem, order = with_columns(form.problem, storage, lines, factor, weights)
    form.places[slots][order] = np.arange(len(order))
    return form._replace(problem=problem)
