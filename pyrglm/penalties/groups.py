"""The elastic net plus the norms of groups of adjacent coefficients."""

import math
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import brief, with_methods
from pyrglm.compiled.lanes import LANES, get, put
from pyrglm.compiled.vectors import assign, dot, fill, sum_within
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.penalties.shapes import FIXED, GEL, Shape, profile

# The rows of a penalty's curvature, as `GroupPenalty.curve` fills them. With u for UNIT, a group's
# Hessian is diag(RIDGE - DIP) + TANGENT (I - u u.T) - SAG u u.T. STRENGTH is the slope of its norm.
# MEAN_BEND is the group's mean of the loss's diagonal.
RIDGE, UNIT, TANGENT, STRENGTH, DIP, SAG, MEAN_BEND = range(7)
_SMOOTH, _STRETCH, _OTHER_L1, _SHARES = range(4)

# A norm's curvature, over the loss's: the most that keeps any digits, and that of a rigid group.
_STIFFEST, _RIGID = 1e12, 1e7
_BISECTIONS = 50


class Groups(NamedTuple):
    """Group g is the columns from bounds[g] up to bounds[g + 1]."""

    bounds: Ints
    weights: Floats
    shape: Shape = Shape()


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
    sums: Floats  # scratch, as are the rest
    other_sums: Floats
    scratch: Floats

    def follow(self, loss: Any, size: int) -> None:
        """Take the stretch from the loss's last evaluation."""
        if self.shape.rescaling != FIXED:
            loss.fill_stretch(self.shape.rescaling, self.scratch[_STRETCH][:size])

    def sum_groups(self, left: Floats, right: Floats, out: Floats) -> None:
        """For each coefficient, the inner product over its group."""
        sum_within(self.bounds, left, right, out)

    def grouped(self) -> int:
        """How many coefficients there are, or 0 if they have no groups."""
        return get(self.bounds, len(self.bounds) - 1)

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
        value, stretch = self.local.rise(lam, beta, trial), self.scratch[_STRETCH]
        self.sum_groups(beta, beta, self.sums)
        self.sum_groups(trial, trial, self.other_sums)
        old, new = self.sums, self.other_sums
        kind, gamma = self.shape.kind, self.shape.gamma
        for first in self.bounds[:-1]:
            a, by = lam * get(self.weights, first), get(stretch, first)
            after = profile(kind, gamma, a, by * math.sqrt(get(new, first)))[0]
            value += (after - profile(kind, gamma, a, by * math.sqrt(get(old, first)))[0]) / by
        return value

    def confine(self, near: Floats, beta: Floats) -> None:
        """Also empty the groups that are 0 in `near`, or have turned their backs on it."""
        self.net.confine(near, beta)
        self.sum_groups(near, beta, self.sums)
        agreement = self.sums
        for j in range(self.grouped()):
            is_emptied = (get(self.weights, j) > 0) & (get(agreement, j) <= 0)
            put(beta, j, 0.0 if is_emptied else get(beta, j))

    def linearize(self, lam: float, beta: Floats, gradient: Floats, face: Floats) -> None:
        """As for `ElasticNet`. Each violation is the norm of those in its group."""
        slopes, floors, ceilings, violations = face[0], face[1], face[2], face[3]
        smooth, stretch = self.scratch[_SMOOTH][: len(beta)], self.scratch[_STRETCH]
        self.reweigh(lam, beta, self.local.l1)
        assign(smooth, gradient)
        self.sum_groups(beta, beta, self.sums)
        squares, kind, gamma = self.sums, self.shape.kind, self.shape.gamma
        for j in range(self.grouped()):
            norm = math.sqrt(get(squares, j))
            slope = profile(kind, gamma, lam * get(self.weights, j), get(stretch, j) * norm)[1]
            put(smooth, j, get(smooth, j) + (slope / norm * get(beta, j) if norm > 0 else 0.0))
        self.local.linearize(lam, beta, smooth, face)
        self.sum_groups(violations, violations, self.other_sums)
        excess = self.other_sums
        for j in range(self.grouped()):
            norm, kink = math.sqrt(get(excess, j)), lam * get(self.weights, j)
            is_kinked, violates = (kink > 0) & (get(squares, j) == 0), get(violations, j) > 0
            share = max(1 - kink / (norm + 1e-300), 0.0) * violates if is_kinked else 1.0
            put(floors, j, get(floors, j) if share else 0.0)
            put(ceilings, j, get(ceilings, j) if share else 0.0)
            put(slopes, j, get(slopes, j) * share)
            put(violations, j, norm * share * violates)

    def census(self, beta: Floats) -> tuple[int, bool]:
        return self.net.census(beta)

    def limited(self, j: int, value: float) -> float:
        return min(max(value, get(self.net.lower, j)), get(self.net.upper, j))

    @brief
    def shrink(self, target: Floats, first: int, end: int, reach: float) -> None:
        """Move a group to the least of |b - target|^2 / 2 + reach |b| within its limits.

        That is a share of the target, clipped; by bisection if any limit holds.
        """
        norm = math.sqrt(dot(target[first:end], target[first:]))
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

    def shrink_all(self, target: Floats, reaches: Floats, out: Floats) -> None:
        """As `shrink` for every group, into out."""
        self.sum_groups(target, target, self.sums)
        squares, lower, upper, clipped = self.sums, self.net.lower, self.net.upper, 0
        for j in range(self.grouped()):
            share = max(1 - get(reaches, j) / (math.sqrt(get(squares, j)) + 1e-300), 0.0)
            shrunk = share * get(target, j)
            put(out, j, shrunk)
            clipped += (shrunk < get(lower, j)) | (shrunk > get(upper, j))
        if clipped:
            assign(out[: self.grouped()], target)
            for g in range(len(self.bounds) - 1):
                first = get(self.bounds, g)
                self.shrink(out, first, get(self.bounds, g + 1), get(reaches, first))

    def curve(
        self, lam: float, beta: Floats, slopes: Floats, bends: Floats, rigid: bool, out: Floats
    ) -> None:
        """Fill in the penalty's curvature, given the diagonal of the loss's.

        A group that is about to enter gets the slope and the curvature that its norm will have
        after a proximal step; if `rigid`, it can hardly leave that line.
        """
        ridge, unit, tangent, strength = out[RIDGE], out[UNIT], out[TANGENT], out[STRENGTH]
        sags, mean_bends, shares = out[SAG], out[MEAN_BEND], self.scratch[_SHARES]
        for j in range(len(beta)):
            put(ridge, j, lam * get(self.local.l2, j))
        if self.shape.kind >= GEL:
            for g in range(len(self.bounds) - 1):
                self.curve_sum(lam, beta, slopes, get(self.bounds, g), get(self.bounds, g + 1), out)
            return
        self.sum_groups(bends, shares, mean_bends)
        self.sum_groups(beta, beta, self.sums)
        self.sum_groups(slopes, slopes, self.other_sums)
        squares, steepness = self.sums, self.other_sums
        kind, gamma, stretch = self.shape.kind, self.shape.gamma, self.scratch[_STRETCH]
        for j in range(self.grouped()):
            norm, by = math.sqrt(get(squares, j)), get(stretch, j)
            _, kink, sag = profile(kind, gamma, lam * get(self.weights, j), by * norm)
            inverse = 1 / (norm + 1e-300)
            put(unit, j, get(beta, j) * inverse if norm > 0 else 0.0)
            stiffness = min(kink * inverse, _STIFFEST * get(mean_bends, j))
            put(tangent, j, stiffness if get(shares, j) < 1 else 0.0)
            put(strength, j, kink)
            put(sags, j, sag * by)
        for g in range(len(self.bounds) - 1):
            first, end = get(self.bounds, g), get(self.bounds, g + 1)
            if (get(squares, first) == 0) & (get(steepness, first) > 0):
                kink, bend = get(strength, first), get(mean_bends, first) + get(ridge, first)
                stiffness = kink / (self.enter(slopes, first, end, kink, bend, unit) + 1e-300)
                stiffness = max(stiffness, rigid * _RIGID * get(mean_bends, first))
                fill(tangent[first:end], min(stiffness, get(tangent, first)))

    @brief
    def enter(
        self, slopes: Floats, first: int, end: int, kink: float, bend: float, unit: Floats
    ) -> float:
        """Fill in the direction of a proximal step from 0, and return its length."""
        steepness = math.sqrt(dot(slopes[first:end], slopes[first:]))
        for j in range(first, end):
            put(slopes, j, get(slopes, j) + kink * (get(slopes, j) / steepness))
            put(unit, j, -get(slopes, j) / bend)
        self.shrink(unit, first, end, kink / bend)
        norm = math.sqrt(dot(unit[first:end], unit[first:]))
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
    rows[_STRETCH] = shape.stretch
    local = net._replace(l1=rows[6] if shape.kind >= GEL else net.l1, l2=rows[7])
    return GroupPenalty(net, weights, np.zeros(1, np.int64), shape, local, rows[4], rows[5], rows)


def with_bounds(penalty: GroupPenalty, bounds: Ints) -> GroupPenalty:
    sizes = bounds[1:] - bounds[:-1]
    penalty.scratch[_SHARES, : bounds[-1]] = (1 / sizes).repeat(sizes)
    return penalty._replace(bounds=bounds)
