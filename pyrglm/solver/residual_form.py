"""The residual form: the quadratic step on sparse columns, with no matrix to factor.

It runs projected conjugate gradients for eight lambdas at once, one in each vector lane and in
single precision, so that a stored value costs one instruction for all eight. The Newton loop
corrects the rounding, since it takes its gradients in double precision.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyrglm.arrays import Ints
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import LANES, get, if_less, larger, largest, put, smaller, zero_entry
from pyrglm.compiled.vectors import clear
from pyrglm.designs.columns import Columns
from pyrglm.designs.sparse import SparseStorage
from pyrglm.families.pointwise import GAUSSIAN
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.solver.iterate import CEILING, FLOOR, SLOPE, Iterate
from pyrglm.solver.losses import LanesLoss

Singles = NDArray[np.float32]

_MOST_ITERATIONS = 400
_TINY = 1e-30
_FAR = 1e30


@with_methods
class ResidualForm(NamedTuple):
    """Minimises slope.x + x.(Z.T W Z + ridge).x / 2 over floor <= x <= ceiling, in each lane.

    Arrays are slots by lanes, or rows by lanes. Each lane is scaled to a largest violation of 1.
    """

    columns: Columns  # in single precision
    squares: SparseStorage
    counting: Ints
    x: Singles
    slope: Singles
    floor: Singles
    ceiling: Singles
    ridge: Singles
    inverse_diagonal: Singles
    gradient: Singles
    descent: Singles  # the preconditioned gradient, where x may move
    direction: Singles
    overshoot: Singles
    curvature: Singles
    residual: Singles  # W Z x
    image: Singles
    correction: Singles
    goal: Singles  # one row

    def step(
        self,
        loss: LanesLoss,
        penalty: ElasticNet,
        iterate: Iterate,
        size: int,
        count: int,
        damped: bool,
    ) -> None:
        self.pose(loss, penalty, iterate, size)
        self.minimize(size)
        for lane in range(len(iterate.lam)):
            beta, face, trial = iterate.beta[lane], iterate.face[lane], iterate.trial[lane]
            floors, ceilings = face[FLOOR], face[CEILING]
            unit = iterate.violation[lane] / self.goal[1, lane]
            for j in range(size):
                x = self.x[j, lane]
                moved = min(max(get(beta, j) + unit * x, get(floors, j)), get(ceilings, j))
                if x != 0 and x <= self.floor[j, lane]:
                    moved = get(floors, j)
                elif x != 0 and x >= self.ceiling[j, lane]:
                    moved = get(ceilings, j)
                put(trial, j, moved)

    def pose(self, loss: LanesLoss, penalty: ElasticNet, iterate: Iterate, size: int) -> None:
        """Set up the model in each lane."""
        forcing = 1e-4 if loss.family.kind == GAUSSIAN else 1e-2
        for lane in range(len(iterate.lam)):
            beta, face, curvature = iterate.beta[lane], iterate.face[lane], loss.curvature[lane]
            slopes, floors, ceilings = face[SLOPE], face[FLOOR], face[CEILING]
            violation, mean = iterate.violation[lane] + 1e-300, 0.0
            for i in range(len(curvature)):
                mean += get(curvature, i)
            for i in range(len(curvature)):
                self.curvature[i, lane] = max(get(curvature, i) * (1 / mean), 1e-20)
            self.goal[0, lane] = min(max(0.6 * iterate.tolerance[lane] / violation, forcing), 2.0)
            self.goal[1, lane] = mean
            scale, ridge = mean / violation, iterate.lam[lane] / mean
            for j in range(size):
                self.slope[j, lane] = min(max(get(slopes, j) * (1 / violation), -_FAR), _FAR)
                self.floor[j, lane] = max((get(floors, j) - get(beta, j)) * scale, -_FAR)
                self.ceiling[j, lane] = min((get(ceilings, j) - get(beta, j)) * scale, _FAR)
                self.ridge[j, lane] = ridge * get(penalty.l2, j)
        columns, sums, squares = self.columns, self.descent[:size], self.inverse_diagonal
        clear(sums)
        columns.correlate(self.counting[:size], 0, self.curvature, sums)
        self.squares.dots(columns.lines[:size], 0, self.curvature, squares)
        for j in range(size):
            shift, raw = get(columns.shift, j), get(squares, j) * get(columns.factor, j)
            diagonal = larger(raw + (2.0 * get(sums, j) - shift) * shift, 1e-6 * raw)
            put(self.inverse_diagonal, j, 1.0 / (diagonal + get(self.ridge, j) + 1e-12))

    def minimize(self, size: int) -> None:
        x, direction, gradient = self.x[:size], self.direction[:size], self.gradient[:size]
        for array in (x, direction, gradient, self.descent[:size], self.residual):
            clear(array)
        zero = zero_entry(x)
        last_norm = zero + 1.0
        for _ in range(_MOST_ITERATIONS):
            norm = overlap = worst = zero
            for j in range(size):
                here = get(x, j)
                slope = get(gradient, j) + get(self.ridge, j) * here + get(self.slope, j)
                down = if_less(get(self.floor, j), here, larger(slope, zero), zero)
                open_slope = down + if_less(here, get(self.ceiling, j), smaller(slope, zero), zero)
                descent = open_slope * get(self.inverse_diagonal, j)
                norm += descent * open_slope
                overlap += get(self.descent, j) * open_slope
                worst = larger(worst, open_slope * open_slope)
                put(gradient, j, slope)
                put(self.descent, j, descent)
            goal = get(self.goal, 0)
            if not largest(worst - goal * goal) > 0:
                return
            memory = larger((norm - overlap) / last_norm, zero)
            last_norm = norm + _TINY
            self.advance(size, memory, if_less(0.01 * goal * goal, worst, 1.0, zero))
            clear(gradient)
            self.columns.correlate(self.counting[:size], 0, self.residual, gradient)

    def advance(self, size: int, memory: Singles, running: Singles) -> None:
        """Take the best step along the conjugate direction, clipped to the box."""
        x, direction, overshoot = self.x, self.direction[:size], self.overshoot[:size]
        zero = zero_entry(x)
        fall = bend = zero
        for j in range(size):
            here, descent = get(x, j), get(self.descent, j)
            way = if_less(zero, descent * descent, memory * get(direction, j) - descent, zero)
            down = if_less(get(self.floor, j), here, smaller(way, zero), zero)
            way = down + if_less(here, get(self.ceiling, j), larger(way, zero), zero)
            put(direction, j, way)
            fall -= way * get(self.gradient, j)
            bend += way * way * get(self.ridge, j)
        self.columns.predict(direction, 0, self.image)
        for i in range(len(self.image)):
            bend += get(self.curvature, i) * get(self.image, i) * get(self.image, i)
        length = running * larger(fall, zero) / (bend + _TINY)
        fall = bend = zero
        for j in range(size):
            end = get(x, j) + length * get(direction, j)
            clipped = smaller(larger(end, get(self.floor, j)), get(self.ceiling, j))
            put(overshoot, j, clipped - end)
            move = clipped - get(x, j)
            fall -= move * get(self.gradient, j)
            bend += move * move * get(self.ridge, j)
        self.columns.predict(overshoot, 0, self.correction)
        for i in range(len(self.image)):
            change = length * get(self.image, i) + get(self.correction, i)
            weighted = get(self.curvature, i) * change
            bend += weighted * change
            put(self.image, i, weighted)
        # Clipping can spoil the step. Then take the best part of it, and forget the direction.
        share = if_less(2.0 * fall, bend, larger(fall, zero) / (bend + _TINY), 1.0)
        for i in range(len(self.image)):
            put(self.residual, i, get(self.residual, i) + share * get(self.image, i))
        for j in range(size):
            here, way, excess = get(x, j), get(direction, j), get(overshoot, j)
            clipped = smaller(larger(here + length * way, get(self.floor, j)), get(self.ceiling, j))
            put(x, j, if_less(share, 1.0, here + share * (clipped - here), clipped))
            put(direction, j, if_less(zero, excess * excess + (1.0 - share), zero, way))


def residual_form(
    columns: Columns, single: SparseStorage, n: int, has_intercept: bool
) -> ResidualForm:
    """The form for these columns, given their scaled values in single precision."""
    capacity = len(columns.lines)
    by_slot = np.zeros((11, capacity, LANES), np.float32)
    by_row = np.zeros((4, n, LANES), np.float32)
    scaled = columns._replace(
        storage=single,
        factor=np.ones(capacity),
        raw_lanes=by_slot[10],  # type: ignore[arg-type]
    )
    scaled.factor[0] = not has_intercept
    squares = single._replace(values=single.values**2)
    goal = np.ones((2, LANES), np.float32)
    return ResidualForm(scaled, squares, np.arange(capacity), *by_slot[:10], *by_row, goal)
