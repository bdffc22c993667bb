"""Minus the log of Cox's partial likelihood: sum over leaves of D log R, less that of w eta.

R is the sum of w exp(eta) over the rows at risk, and the second sum is over events.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Numbers
from pyrglm.compiled.elementary import bounded_exp, log_of_positive
from pyrglm.compiled.jit import brief, kernel, with_methods
from pyrglm.compiled.lanes import (
    LANES,
    get,
    load,
    padded,
    put,
    store,
    total,
    zero_entry,
    zero_lanes,
)
from pyrglm.compiled.vectors import aligned_zeros, assign, clear, dot, fill, max_abs
from pyrglm.families.risk_sets import RiskSets, risk_sets

_SAFE_EXPONENT = 100.0
_TINY = 1e-300


@with_methods
class Cox(NamedTuple):
    """There is no split into blocks of rows.

    `curvature` has a bound on the Hessian's diagonal; each row's risk; each leaf's D / R^2; and
    the factors on the left and the right edge of each node.
    """

    sets: RiskSets
    weights: Floats
    events: Floats  # weighted
    offset: Floats
    sums: Floats  # scratch, one per node
    sum_lanes: Floats

    def parts(self, curvature: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        n, leaves, nodes = len(self.weights), len(self.sets.deaths), len(self.sets.left)
        edges = curvature[2 * n + leaves :]
        return curvature[n : 2 * n], curvature[2 * n :], edges[:nodes], edges[nodes : 2 * nodes]

    def differentiate(self, start: int, eta: Floats, curvature: Floats) -> Any:
        """As for `Pointwise`, for a vector."""
        sets, sums, value = self.sets, self.sums, zero_lanes(eta)
        risks, squares, to_left, to_right = self.parts(curvature)
        for i in range(len(eta)):
            put(eta, i, (get(eta, i) + get(self.offset, i)) * (get(self.weights, i) > 0))
        value -= dot(self.events, eta) / LANES
        fill(to_left, 1.0)
        assign(to_right, sets.shares)
        if max_abs(eta) > _SAFE_EXPONENT:
            value += self.rescale(eta, to_left, to_right) / LANES
        for i in range(0, len(eta), LANES):
            store(risks, i, load(self.weights, i) * bounded_exp(load(eta, i)))
            store(eta, i, 1.0)
        self.to_leaves(eta, curvature, sums)
        for t in range(0, len(sets.deaths), LANES):
            deaths, at_risk = load(sets.deaths, t), load(sums, t) + _TINY
            value += deaths * log_of_positive(at_risk)
            inverse = 1.0 / at_risk
            store(sums, t, deaths * inverse)
            store(squares, t, deaths * inverse * inverse)
        self.from_leaves(curvature, sums)
        for i in range(len(eta)):
            expected = get(risks, i) * get(sums, get(sets.node_of_row, i))
            put(curvature, i, expected)
            put(eta, i, expected - get(self.events, i))
        return value

    @brief
    def rescale(self, eta: Floats, to_left: Floats, to_right: Floats) -> float:
        """Count each node's sum in units of its largest term. Returns the loss that this hides."""
        sets, levels, leaves = self.sets, self.sums, len(self.sets.deaths)
        fill(levels, -1e300)
        for i in range(len(eta)):
            levels[sets.node_of_row[i]] = max(levels[sets.node_of_row[i]], eta[i])
        for i in range(len(sets.left) - 1, -1, -1):
            levels[sets.left[i]] = max(levels[sets.left[i]], levels[leaves + i])
            levels[sets.right[i]] = max(levels[sets.right[i]], levels[leaves + i])
        for i in range(len(sets.left)):
            to_left[i] *= math.exp(levels[leaves + i] - levels[sets.left[i]])
            to_right[i] *= math.exp(levels[leaves + i] - levels[sets.right[i]])
        for i in range(len(eta)):
            eta[i] -= levels[sets.node_of_row[i]]
        return dot(sets.deaths, levels)

    @brief
    def to_leaves(self, by_row: Numbers, curvature: Floats, sums: Floats) -> None:
        """Sum risk times this over the rows at risk, for each leaf."""
        sets, (risks, _, to_left, to_right) = self.sets, self.parts(curvature)
        nodes = sums[len(sets.deaths) :]
        clear(sums)
        for i in range(len(by_row)):
            node = get(sets.node_of_row, i)
            put(sums, node, get(sums, node) + (zero_entry(sums) + get(by_row, i)) * get(risks, i))
        for i in range(len(nodes) - 1, -1, -1):
            held, left, right = get(nodes, i), get(sets.left, i), get(sets.right, i)
            put(sums, left, get(sums, left) + held * get(to_left, i))
            put(sums, right, get(sums, right) + held * get(to_right, i))

    @brief
    def from_leaves(self, curvature: Floats, sums: Floats) -> None:
        """Sum over its leaves, for each node."""
        sets, (_, _, to_left, to_right) = self.sets, self.parts(curvature)
        nodes = sums[len(sets.deaths) :]
        for i in range(len(nodes)):
            later = get(sums, get(sets.right, i)) * get(to_right, i)
            put(nodes, i, get(sums, get(sets.left, i)) * get(to_left, i) + later)

    @brief
    def bend(self, curvature: Floats, vector: Numbers) -> None:
        sets, (risks, squares, _, _) = self.sets, self.parts(curvature)
        sums = self.sums if vector.ndim == 1 else self.sum_lanes
        self.to_leaves(vector, curvature, sums)
        for t in range(len(sets.deaths)):
            put(sums, t, get(sums, t) * get(squares, t))
        self.from_leaves(curvature, sums)
        for i in range(len(vector)):
            mean = get(sums, get(sets.node_of_row, i)) * get(risks, i)
            put(vector, i, (zero_entry(sums) + get(vector, i)) * get(curvature, i) - mean)


def cox(table: Floats, weights: Floats, offset: Floats | None, efron: bool) -> Cox:
    """The family for rows of start, stop, event and stratum."""
    sets, n = risk_sets(table, weights, efron), len(table)
    rows, nodes = np.zeros((3, padded(n))), len(sets.deaths) + len(sets.left)
    rows[0, :n], rows[1, :n] = weights, weights * table[:, 2]
    if offset is not None:
        rows[2, :n] = offset - offset[weights.argmax()]
    return Cox(sets, rows[0], rows[1], rows[2], np.empty(nodes), aligned_zeros(nodes, LANES))


def curvature_size(family: Cox) -> int:
    return 2 * len(family.weights) + len(family.sets.deaths) + 2 * len(family.sets.left)


@kernel
def _losses(family: Cox, etas: Floats, curvature: Floats, out: Floats) -> None:
    for k in range(len(out)):
        out[k] = total(family.differentiate(0, etas[k], curvature))


def cox_losses(table: Floats, weights: Floats, efron: bool, eta: Floats) -> tuple[Floats, float]:
    """Minus the log partial likelihood of each column of eta, and that of the saturated model."""
    family, (n, count) = cox(table, weights, None, efron), eta.shape
    etas, losses = np.zeros((count, padded(n))), np.empty(count)
    np.subtract(eta.T, eta[weights.argmax(), :, None], out=etas[:, :n])
    _losses(family, etas, np.empty(curvature_size(family)), losses)
    return losses, family.sets.saturated


def cox_deviance(table: Floats, weights: Floats, efron: bool, eta: Floats) -> Floats:
    """The deviance of each column of eta."""
    losses, saturated = cox_losses(table, weights, efron, eta)
    return 2 * (losses - saturated)
