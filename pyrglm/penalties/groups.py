"""The elastic net plus the norms of groups of adjacent coefficients."""

import math
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import brief, inlined, with_methods
from pyrglm.compiled.lanes import LANES, get, if_less, load, put, store, total, zero_lanes
from pyrglm.compiled.vectors import assign, clear
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.penalties.shapes import FIXED, GEL, Shape

# The rows of a penalty's curvature, as `GroupPenalty.curve` fills them. With u for UNIT, a group's
# Hessian is diag(RIDGE - DIP) + TANGENT (I - u u.T) - SAG u u.T. STRENGTH is the slope of its norm.
RIDGE, UNIT, TANGENT, STRENGTH, DIP, SAG = range(6)
_SMOOTH, _STRETCH, _OTHER_L1, _PRODUCTS, _COUNTING = range(5)

_STIFFEST = 1e7  # times the loss's curvature
_BISECTIONS = 50


class Groups(NamedTuple):
    """Group g is the columns from bounds[g] up to bounds[g + 1]."""

    bounds: Ints
    weights: Floats
    shape: Shape = Shape()


@inlined
def inner_product(left: Floats, right: Floats, first: int, end: int) -> float:
    value = 0.0
    for j in range(first, end):
        value += get(left, j) * get(right, j)
    return value


@inlined
def mean_of(vector: Floats, first: int, end: int) -> float:
    value = 0.0
    for j in range(first, end):
        value += get(vector, j)
    return value / (end - first)


@with_methods
class GroupPenalty(NamedTuple):
    """`net` plus lambda * sum_g weight_g ||b_g||, or a concave relative of either.

    `weights` has an entry per coefficient. With one entry in `bounds` there are no groups.
    """

    net: ElasticNet
    weights: Floats
    bounds: Ints
    shape: Shape
    local: ElasticNet  # with the slopes and the stretch that hold at the last point linearised
    sums: Floats
    scratch: Floats

    @brief
    def sum_within(self, left: Floats, right: Floats, size: int) -> None:
        """Fill `sums` with the inner product over each coefficient's group."""
        products, sums = self.scratch[_PRODUCTS], self.sums
        counting = load(self.scratch[_COUNTING], 0)
        for j in range(size):
            put(products, j, get(left, j) * get(right, j))
        for g in range(len(self.bounds) - 1):
            first, end = get(self.bounds, g), get(self.bounds, g + 1)
            lanes, at = zero_lanes(sums), first
            while at + LANES < end:
                lanes, at = lanes + load(products, at), at + LANES
            value = total(lanes + if_less(counting, float(end - at), load(products, at), 0.0))
            store(sums, first, value)  # what spills over is overwritten by the next group
            while at > first:
                store(sums, at, value)
                at -= LANES

    def follow(self, loss: Any, size: int) -> None:
        """Take the stretch from the loss's last evaluation."""
        if self.shape.rescaling != FIXED:
            loss.fill_stretch(self.shape.rescaling, self.scratch[_STRETCH][:size])

    def norm_terms(self, lam: float, first: int, norm: float) -> tuple[float, float, float]:
        """The value, the slope and minus the curvature of this group's penalty in its norm."""
        stretch = get(self.scratch[_STRETCH], first)
        value, slope, sag = self.shape.profile(lam * get(self.weights, first), stretch * norm)
        return value / stretch, slope, sag * stretch

    @brief
    def group_terms(self, lam: float, beta: Floats, first: int, end: int) -> tuple[float, ...]:
        """A bi-level group's slope at 0, and the slope and minus the curvature in its sum."""
        stretch, a, inside, count = self.scratch[_STRETCH], 0.0, 0.0, 0
        for j in range(first, end):
            a = max(a, lam * get(self.net.l1, j))
            count += get(self.net.upper, j) > 0
        if a == 0:
            return 0.0, 0.0, 0.0
        for j in range(first, end):
            inside += self.shape.within(a, abs(get(beta, j)) / get(stretch, j))[0]
        slope, sag = self.shape.across(a, inside, count)
        return a, slope, sag

    def reweigh(self, lam: float, beta: Floats, l1: Floats) -> None:
        """Fill in a bi-level penalty's slopes, over lambda, and the stretched ridge weights."""
        stretch = self.scratch[_STRETCH]
        for j in range(len(beta)):
            put(self.local.l2, j, get(self.net.l2, j) * get(stretch, j))
        for g in range(len(self.bounds) - 1 if self.shape.kind >= GEL else 0):
            first, end = get(self.bounds, g), get(self.bounds, g + 1)
            a, slope, _ = self.group_terms(lam, beta, first, end)
            for j in range(first, end):
                put(l1, j, slope * self.shape.within(a, abs(get(beta, j)))[1] / (lam + 1e-300))

    @brief
    def rise(self, lam: float, beta: Floats, trial: Floats) -> float:
        """A bi-level penalty may be known by its slopes alone, so it takes the trapezoid rule."""
        self.reweigh(lam, beta, self.local.l1)
        if self.shape.kind >= GEL:
            l1, other = self.local.l1, self.scratch[_OTHER_L1]
            self.reweigh(lam, trial, other)
            for j in range(len(trial)):
                put(l1, j, 0.5 * (get(l1, j) + min(get(other, j), 4 * get(l1, j))))
            return self.local.rise(lam, beta, trial)
        value = self.local.rise(lam, beta, trial)
        for g in range(len(self.bounds) - 1):
            first, end = get(self.bounds, g), get(self.bounds, g + 1)
            old = math.sqrt(inner_product(beta, beta, first, end))
            new = math.sqrt(inner_product(trial, trial, first, end))
            value += self.norm_terms(lam, first, new)[0] - self.norm_terms(lam, first, old)[0]
        return value

    @brief
    def confine(self, near: Floats, beta: Floats) -> None:
        """Also empty the groups that are 0 in `near`, or have turned their backs on it."""
        self.net.confine(near, beta)
        for g in range(len(self.bounds) - 1):
            first, end = get(self.bounds, g), get(self.bounds, g + 1)
            if get(self.weights, first) > 0 and inner_product(near, beta, first, end) <= 0:
                for j in range(first, end):
                    put(beta, j, 0.0)

    @brief
    def linearize(self, lam: float, beta: Floats, gradient: Floats, face: Floats) -> None:
        """As for `ElasticNet`. Each violation is the norm of those in its group."""
        slopes, floors, ceilings, violations = face[0], face[1], face[2], face[3]
        smooth = self.scratch[_SMOOTH][: len(beta)]
        self.reweigh(lam, beta, self.local.l1)
        assign(smooth, gradient)
        for g in range(len(self.bounds) - 1):
            first, end = get(self.bounds, g), get(self.bounds, g + 1)
            square = inner_product(beta, beta, first, end)
            if square > 0:
                pull = self.norm_terms(lam, first, math.sqrt(square))[1] / math.sqrt(square)
                for j in range(first, end):
                    put(smooth, j, get(smooth, j) + pull * get(beta, j))
        self.local.linearize(lam, beta, smooth, face)
        for g in range(len(self.bounds) - 1):
            first, end = get(self.bounds, g), get(self.bounds, g + 1)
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

    def limited(self, j: int, value: float) -> float:
        return min(max(value, get(self.net.lower, j)), get(self.net.upper, j))

    @brief
    def shrink(self, target: Floats, first: int, end: int, reach: float) -> None:
        """Move a group to the least of |b - target|^2 / 2 + reach |b| within its limits.

        That is a share of the target, clipped; by bisection if any limit holds.
        """
        norm = math.sqrt(inner_product(target, target, first, end))
        share, is_clipped = max(1 - reach / (norm + 1e-300), 0.0), False
        for j in range(first, end):
            is_clipped |= self.limited(j, share * get(target, j)) != share * get(target, j)
        if is_clipped:
            high, share = share, 0.0
            for _ in range(_BISECTIONS):
                middle, square = math.sqrt(high * max(share, 1e-30)), 0.0
                for j in range(first, end):
                    square += self.limited(j, middle * get(target, j)) ** 2
                is_low = reach * middle < (1 - middle) * math.sqrt(square)
                share, high = middle if is_low else share, high if is_low else middle
        for j in range(first, end):
            put(target, j, self.limited(j, share * get(target, j)))

    @brief
    def curve(
        self, lam: float, beta: Floats, slopes: Floats, bends: Floats, rigid: bool, out: Floats
    ) -> None:
        """Fill in the penalty's curvature, given the diagonal of the loss's.

        A group that is about to enter gets the slope and the curvature that its norm will have
        after a proximal step; if `rigid`, it can hardly leave that line.
        """
        ridge, unit, tangent, strength = out[RIDGE], out[UNIT], out[TANGENT], out[STRENGTH]
        for j in range(len(beta)):
            put(ridge, j, lam * get(self.local.l2, j))
        for g in range(len(self.bounds) - 1):
            first, end = get(self.bounds, g), get(self.bounds, g + 1)
            if self.shape.kind >= GEL:
                self.curve_sum(lam, beta, slopes, first, end, out)
                continue
            bend = mean_of(bends, first, end)
            norm = math.sqrt(inner_product(beta, beta, first, end))
            _, kink, sag = self.norm_terms(lam, first, norm)
            if norm == 0:
                norm = self.enter(slopes, first, end, kink, bend + get(ridge, first), unit)
                norm *= not rigid
            else:
                for j in range(first, end):
                    put(unit, j, get(beta, j) / norm)
            stiffness = min(kink / (norm + 1e-300), _STIFFEST * bend) if end > first + 1 else 0.0
            for j in range(first, end):
                put(tangent, j, stiffness)
                put(strength, j, kink)
                put(out[SAG], j, sag)

    @brief
    def enter(
        self, slopes: Floats, first: int, end: int, kink: float, bend: float, unit: Floats
    ) -> float:
        """Fill in the direction of a proximal step from 0, and return its length."""
        steepness = math.sqrt(inner_product(slopes, slopes, first, end))
        if steepness == 0:
            clear(unit[first:end])
            return 0.0
        for j in range(first, end):
            put(slopes, j, get(slopes, j) + kink * (get(slopes, j) / steepness))
            put(unit, j, -get(slopes, j) / bend)
        self.shrink(unit, first, end, kink / bend)
        norm = math.sqrt(inner_product(unit, unit, first, end))
        for j in range(first, end):
            put(unit, j, get(unit, j) / (norm + 1e-300))
            put(slopes, j, (get(slopes, j) + kink * get(unit, j)) * (norm > 0))
        return norm

    @brief
    def curve_sum(
        self, lam: float, beta: Floats, slopes: Floats, first: int, end: int, out: Floats
    ) -> None:
        """A bi-level group's curvature, made symmetric."""
        a, slope, sag = self.group_terms(lam, beta, first, end)
        for j in range(first, end):
            b, stretch = get(beta, j), get(self.scratch[_STRETCH], j)
            _, own, dip = self.shape.within(a, abs(b))
            size = math.sqrt(own * self.shape.within(a, abs(b) / stretch)[1] / stretch)
            put(out[UNIT], j, size if b > 0 or (b == 0 and get(slopes, j) < 0) else -size)
            put(out[SAG], j, sag)
            put(out[DIP], j, slope * dip)


def group_penalty(net: ElasticNet, weights: Floats, shape: Shape) -> GroupPenalty:
    """With no groups yet."""
    capacity = len(net.l1)
    rows = np.zeros((8, capacity + LANES))
    rows[_STRETCH], rows[_COUNTING, :LANES] = shape.stretch, range(LANES)
    local = net._replace(l1=rows[5] if shape.kind >= GEL else net.l1, l2=rows[6])
    return GroupPenalty(net, weights, np.zeros(1, np.int64), shape, local, rows[7], rows)
