"""Cox's partial likelihood as glmnet 5.0 approximates it, with a diagonal for its Hessian."""

import math
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import get, put, total
from pyrglm.compiled.vectors import assign, clear
from pyrglm.families.cox import Cox, curvature_size
from pyrglm.schedule.state import Quadratic

# R caps a row's log risk, about its stratum's mean. The floor keeps the family from rescaling.
_HIGHEST, _LOWEST = 30.0, -99.0


class Ties(NamedTuple):
    """Under Efron's rule each event is a leaf. Under Breslow's these are empty."""

    first_of_leaf: Ints  # the first leaf at the same time
    first_of_row: Ints  # for a censored row, the last leaf, which has no weight
    gone: Floats  # by leaf: the share of the tied events that is no longer at risk


@with_methods
class CoxLikelihood(NamedTuple):
    """The methods are those of `RowLikelihood`."""

    family: Cox
    eta: Floats  # one row, with the offset
    strata: Ints
    shares: Floats  # of each row in its stratum's mean
    ties: Ties
    means: Floats  # scratch, one per stratum
    curvature: Floats  # scratch for the family
    value: Floats

    def approximate(self, model: Quadratic, first: int, width: int) -> float:
        family, eta, slopes, hidden = self.family, self.eta[0], model.slopes[0], 0.0
        clear(self.means)
        for i in range(len(eta)):
            stratum = get(self.strata, i)
            put(self.means, stratum, get(self.means, stratum) + get(self.shares, i) * get(eta, i))
        for i in range(len(eta)):
            link = get(eta, i) - get(self.means, get(self.strata, i))
            put(slopes, i, min(max(link, _LOWEST), _HIGHEST))
            hidden += get(family.events, i) * (link - get(slopes, i))
        self.value[0] = total(family.differentiate(0, slopes, self.curvature)) - hidden
        risks, nodes = family.parts(self.curvature)[0], family.sets.node_of_row
        if len(self.ties.gone):
            self.square_own_leaves()
            nodes = self.ties.first_of_row
        else:
            self.square_all_leaves()
        for i in range(len(risks)):
            square = get(risks, i) * get(family.sums, get(nodes, i)) * get(risks, i)
            put(model.weights, i, get(self.curvature, i) - square)
        return 1.0

    def square_all_leaves(self) -> None:
        """Sum D / R^2 over each node's leaves, which gives the Hessian's own diagonal."""
        family = self.family
        assign(family.sums[: len(family.sets.deaths)], family.parts(self.curvature)[1])
        family.from_leaves(self.curvature, family.sums)

    def square_own_leaves(self) -> None:
        """What R has in its place under Efron's rule: a sum over the leaves of a row's own event.

        That is not the diagonal, but any weights lead to the same optimum if they converge.
        """
        sums, squares = self.family.sums, self.family.parts(self.curvature)[1]
        clear(sums)
        for leaf in range(len(self.ties.gone)):
            square, gone = get(squares, leaf), get(self.ties.gone, leaf) ** 2
            hazard = math.sqrt(square * get(self.family.sets.deaths, leaf))
            first = get(self.ties.first_of_leaf, leaf)
            put(sums, first, get(sums, first) + square * (1 + gone) - 2 * gone * hazard)

    def loss(self) -> float:
        return float(self.value[0])


def cox_likelihood(family: Cox, table: Floats, efron: bool) -> CoxLikelihood:
    """At the offset, for rows of start, stop, event and stratum."""
    strata, is_seen = np.zeros(len(family.weights), np.int64), family.weights > 0
    strata[: len(table)] = table[:, 3]
    sizes = np.bincount(strata, is_seen)
    return CoxLikelihood(
        family._replace(offset=np.zeros(len(strata))),
        family.offset[None].copy(),
        strata,
        is_seen / np.maximum(sizes, 1.0)[strata],
        _ties(family, table) if efron else Ties(strata[:0], strata[:0], np.empty(0)),
        np.empty(len(sizes)),
        np.empty(curvature_size(family)),
        np.empty(1),
    )


def _ties(family: Cox, table: Floats) -> Ties:
    dying = family.events.nonzero()[0]
    dying = dying[np.lexsort((table[dying, 1], table[dying, 3]))]  # the order of the leaves
    leaves, keys = np.arange(len(dying)), table[dying, 1::2]
    is_new = np.concatenate(([True], (keys[1:] != keys[:-1]).any(axis=1)))
    first = np.maximum.accumulate(leaves * is_new)
    first_of_row = np.full(len(family.weights), len(family.sets.deaths) - 1)
    first_of_row[dying] = first
    return Ties(first, first_of_row, (leaves - first) / np.bincount(first)[first])
