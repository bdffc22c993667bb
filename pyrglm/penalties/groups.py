"""The elastic net plus the norms of groups of adjacent coefficients."""

import math
from typing import NamedTuple

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import inlined, with_methods
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import assign
from pyrglm.penalties.elastic_net import ElasticNet

# The rows of a penalty's curvature, as `GroupPenalty.curve` fills them. In each group the Hessian
# is diag(RIDGE) + TANGENT (I - u u.T), where u is UNIT. STRENGTH is the slope along u.
RIDGE, UNIT, TANGENT, STRENGTH = range(4)

_STIFFEST = 1e7  # times the loss's curvature


class Groups(NamedTuple):
    """Group g is the columns from bounds[g] up to bounds[g + 1]."""

    bounds: Ints
    weights: Floats


@inlined
def inner_product(left: Floats, right: Floats, first: int, end: int) -> float:
    value = 0.0
    for j in range(first, end):
        value += get(left, j) * get(right, j)
    return value


@with_methods
class GroupPenalty(NamedTuple):
    """`net` plus lambda * sum_g weight_g ||b_g||.

    `weights` and `sizes` have an entry per coefficient, or none if there are no groups.
    """

    net: ElasticNet
    weights: Floats
    sizes: Floats
    smooth: Floats  # scratch

    def end_of(self, first: int) -> int:
        """Where the group that starts here ends."""
        return first + int(get(self.sizes, first))

    def grouped(self, size: int) -> int:
        """How many of so many coefficients are in groups."""
        return min(size, len(self.sizes))

    def rise(self, lam: float, beta: Floats, trial: Floats) -> float:
        value, end = self.net.rise(lam, beta, trial), 0
        while end < self.grouped(len(trial)):
            first, end = end, self.end_of(end)
            old, new = (
                inner_product(beta, beta, first, end),
                inner_product(trial, trial, first, end),
            )
            value += lam * get(self.weights, first) * (math.sqrt(new) - math.sqrt(old))
        return value

    def confine(self, near: Floats, beta: Floats) -> None:
        """Also empty the groups that are 0 in `near`, or have turned their backs on it."""
        self.net.confine(near, beta)
        end = 0
        while end < self.grouped(len(beta)):
            first, end = end, self.end_of(end)
            if get(self.weights, first) > 0 and inner_product(near, beta, first, end) <= 0:
                for j in range(first, end):
                    put(beta, j, 0.0)

    def linearize(self, lam: float, beta: Floats, gradient: Floats, face: Floats) -> None:
        """As for `ElasticNet`. Each violation is the norm of those in its group."""
        slopes, floors, ceilings, violations = face[0], face[1], face[2], face[3]
        smooth, end = self.smooth[: len(beta)], 0
        assign(smooth, gradient)
        while end < self.grouped(len(beta)):
            first, end = end, self.end_of(end)
            square = inner_product(beta, beta, first, end)
            if square > 0:
                pull = lam * get(self.weights, first) / math.sqrt(square)
                for j in range(first, end):
                    put(smooth, j, get(smooth, j) + pull * get(beta, j))
        self.net.linearize(lam, beta, smooth, face)
        end = 0
        while end < self.grouped(len(beta)):
            first, end = end, self.end_of(end)
            norm = math.sqrt(inner_product(violations, violations, first, end))
            kink = lam * get(self.weights, first)
            if kink > 0 and inner_product(beta, beta, first, end) == 0:
                share = max(1 - kink / (norm + 1e-300), 0.0)
                norm *= share
                for j in range(first, end):
                    if share == 0 or get(violations, j) == 0:
                        put(floors, j, 0.0)
                        put(ceilings, j, 0.0)
                    put(slopes, j, get(slopes, j) * share * (get(violations, j) > 0))
            for j in range(first, end):
                put(violations, j, norm * (get(violations, j) > 0))

    def census(self, beta: Floats) -> tuple[int, bool]:
        return self.net.census(beta)

    def curve(
        self, lam: float, beta: Floats, slopes: Floats, bends: Floats, rigid: bool, out: Floats
    ) -> None:
        """Fill in the penalty's curvature, given the diagonal of the loss's.

        A group that is about to enter gets the curvature that it will have after a step down its
        slope; if `rigid`, it can hardly leave that line.
        """
        ridge, unit, tangent, strength = out[RIDGE], out[UNIT], out[TANGENT], out[STRENGTH]
        for j in range(len(beta)):
            put(ridge, j, lam * get(self.net.l2, j))
        end = 0
        while end < self.grouped(len(beta)):
            first, end = end, self.end_of(end)
            bend, kink = get(bends, first), lam * get(self.weights, first)
            norm = math.sqrt(inner_product(beta, beta, first, end))
            way, scale = beta, 1 / (norm + 1e-300)
            if norm == 0:
                steepness = math.sqrt(inner_product(slopes, slopes, first, end))
                way, scale = slopes, -1 / (steepness + 1e-300)
                norm = 0.0 if rigid else steepness / (bend + get(ridge, first))
            stiffness = min(kink / (norm + 1e-300), _STIFFEST * bend) if end > first + 1 else 0.0
            for j in range(first, end):
                put(unit, j, get(way, j) * scale)
                put(tangent, j, stiffness)
                put(strength, j, kink)
