"""The cluster representative lasso: a lasso on the mean of each cluster's columns."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.clustering.columns import RANK_TOLERANCE
from pyrglm.inputs.groups import grouping_of
from pyrglm.models.cluster.problem import Problem, Solver
from pyrglm.models.groups.basis import centred_design

_CANCELS_BELOW = 0.25  # of the variance that the mean of uncorrelated columns would have


class Representatives(NamedTuple):
    solver: Solver
    signs: Floats  # of the columns in their means
    cancels: Bools  # whether each cluster's columns largely cancel in their mean


def representative_lasso(problem: Problem, length: int, may_turn: bool) -> Representatives:
    """With `may_turn`, columns that would cancel enter their mean with signs that agree."""
    signs = np.ones(len(problem.factor))
    recipes, means, kept = _means(problem, signs)
    if may_turn and (cancels := kept < _CANCELS_BELOW).any():
        _, _, order, bounds = problem.grouping
        for cluster in np.flatnonzero(cancels):
            columns = order[bounds[cluster] : bounds[cluster + 1]]
            columns = columns[problem.spreads[columns] > 0]
            signs[columns] = _agreeing_signs(problem, columns)
        recipes, means, kept = _means(problem, signs)
    # A mean that cancels to rounding is constant, and must not be scaled up into a column.
    real = np.flatnonzero((kept > RANK_TOLERANCE**2) & (means.centred.scale > 0))
    if not len(real):
        recipes, real = 0 * recipes, means.grouping.order
        means = Problem(problem.combined(recipes), means.grouping, problem.standardize)
    solver = problem.spread(means.lasso(length, real), recipes)
    return Representatives(solver, signs, kept < _CANCELS_BELOW)


def _means(problem: Problem, signs: Floats) -> tuple[csc_array, Problem, Floats]:
    """How they are made, their problem, and their variances over those of uncorrelated columns."""
    codes, _, order, bounds = problem.grouping
    count, shares = len(bounds) - 1, signs / problem.sizes[codes]
    recipes = csc_array(((problem.factor * shares)[order], order, bounds), (len(codes), count))
    alone = grouping_of(np.arange(count), np.arange(count))
    means = Problem(problem.combined(recipes), alone, problem.standardize)
    uncorrelated = np.bincount(codes, np.square(problem.spreads * shares))
    kept = np.divide(means.centred.scale**2, uncorrelated, np.ones(count), where=uncorrelated > 0)
    return recipes, means, kept


def _agreeing_signs(problem: Problem, columns: Ints) -> Floats:
    """Those of the columns' first principal component, such that the first is 1."""
    places, shape = np.arange(len(columns)), (len(problem.factor), len(columns))
    own = problem.combined(csc_array((problem.factor[columns], (columns, places)), shape))
    leading = np.linalg.eigh(centred_design(own).gram(places))[1][:, -1]
    return np.where((leading < 0) == (leading[0] < 0), 1.0, -1.0)
