"""A family's quadratic approximation at the linear predictor, with R's guards."""

import math
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.compiled.elementary import bounded_exp
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import (
    LANES,
    get,
    if_less,
    larger,
    largest,
    load,
    smaller,
    store,
    total,
    zero_lanes,
)
from pyrglm.compiled.vectors import add_scaled, assign, clear
from pyrglm.families.logistic import _SMALLEST_CURVATURE
from pyrglm.families.multiresponse import Multiresponse
from pyrglm.families.pointwise import BINOMIAL, Pointwise
from pyrglm.schedule.state import Quadratic

_NONE = np.empty(0)
_NO_ROWS = np.empty((1, 0))


@with_methods
class RowLikelihood(NamedTuple):
    """Binomial or Poisson; with several responses, the multinomial."""

    family: Pointwise  # the multinomial's y has a block of rows per class
    eta: Floats  # responses by rows, with the offset
    odds: Floats  # multinomial: exp(eta), and in one more row their sum
    least_share: float  # a probability this close to 0 or 1 is rounded
    value: Floats  # one entry

    def approximate(self, model: Quadratic, first: int, width: int) -> float:
        """These responses have moved. Approximate for those next in turn; after the last, for all.

        Returns the factor by which the model's weights fall short of bounding the curvature.
        """
        if len(self.eta) > 1:
            return self.approximate_classes(model, first, width)
        family, eta, slopes = self.family, self.eta[0], model.slopes[0]
        assign(slopes, eta)
        self.value[0] = total(family.differentiate(0, slopes, model.weights))
        if family.kind == BINOMIAL:
            farthest = math.log(1 / self.least_share - 1)
            for i in range(0, len(eta), LANES):
                link, weight = load(eta, i), load(family.weights, i)
                size = larger(link, 0.0 - link)
                rounded = weight * (if_less(0.0, link, 1.0, 0.0) - load(family.y, i))
                store(slopes, i, if_less(farthest, size, rounded, load(slopes, i)))
                bend = load(model.weights, i) - weight * _SMALLEST_CURVATURE
                store(model.weights, i, if_less(farthest, size, 0.0, bend))
        return 1.0

    def approximate_classes(self, model: Quadratic, first: int, width: int) -> float:
        (classes, rows), weights = self.eta.shape, self.family.weights
        sums, after = self.odds[classes], (first + width) % classes
        least = self.least_share
        least_odds = least / (1 - least)
        for k in range(first, first + width):
            eta, odds = self.eta[k], self.odds[k]
            for i in range(0, rows, LANES):
                others = load(sums, i) - load(odds, i)
                fresh = larger(bounded_exp(load(eta, i)), others * least_odds)
                fresh = smaller(fresh, others * (1 / least_odds))
                store(sums, i, others + fresh)
                store(odds, i, fresh)
        if after == 0:
            clear(sums)
            for k in range(classes):
                add_scaled(sums, 1.0, self.odds[k])
        # R rounds the probabilities at the floor and the ceiling, unless the classes are grouped.
        low, high = (least * (1 + least), (1 - least) ** 2) if width == 1 else (0.0, 1.0)
        steepest = zero_lanes(sums)
        for k in range(after, after + 1 if after else classes):
            odds, slopes, y = self.odds[k], model.slopes[k], self.family.y[k * rows :]
            for i in range(0, rows, LANES):
                share, weight = load(odds, i) / load(sums, i), load(weights, i)
                share = if_less(share, low, 0.0, if_less(high, share, 1.0, share))
                bend = share * (1.0 - share)
                store(slopes, i, weight * (share - load(y, i)))
                steepest = larger(steepest, if_less(0.0, weight, bend, 0.0))
                if k == after:
                    store(model.weights, i, weight * bend)
        return float(2 * largest(steepest))

    def loss(self) -> float:
        """At the last approximation for all responses."""
        (classes, rows), weights = self.eta.shape, self.family.weights
        if classes == 1:
            return float(self.value[0])
        value, sums = 0.0, self.odds[classes]
        for k in range(classes):
            odds, y = self.odds[k], self.family.y[k * rows :]
            for i in range(rows):
                if get(y, i) > 0:
                    value -= get(weights, i) * get(y, i) * math.log(get(odds, i) / get(sums, i))
        return value


def row_likelihood(
    family: Pointwise | Multiresponse, intercepts: Floats, least_share: float
) -> RowLikelihood:
    """At the model with only these intercepts and the family's offset."""
    eta, odds = np.zeros((len(intercepts), len(family.weights))) + intercepts[:, None], _NO_ROWS
    if len(family.offset):
        eta += family.offset.reshape(eta.shape)
    if isinstance(family, Multiresponse):
        eta -= eta.max(axis=0)
        odds = np.empty((len(eta) + 1, eta.shape[1]))
        np.add.reduce(np.exp(eta, out=odds[:-1]), out=odds[-1])
        family = Pointwise(BINOMIAL, family.y, family.weights, _NONE, _NONE, _NONE)
    return RowLikelihood(family._replace(offset=_NONE), eta, odds, least_share, np.empty(1))


def no_likelihood() -> RowLikelihood:
    """One of no rows, for a loss that is its own approximation."""
    family = Pointwise(BINOMIAL, _NONE, _NONE, _NONE, _NONE, _NONE)
    return RowLikelihood(family, _NO_ROWS, _NO_ROWS, 0.0, _NONE)
