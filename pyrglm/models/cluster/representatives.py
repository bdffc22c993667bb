"""The cluster representative lasso: a lasso on the mean of each cluster's columns."""

import numpy as np
from scipy.sparse import csc_array

from pyrglm.arrays import Bools
from pyrglm.clustering.columns import RANK_TOLERANCE
from pyrglm.inputs.groups import grouping_of
from pyrglm.models.cluster.problem import Problem, Solver

_CANCELS_BELOW = 0.25  # of the variance that the mean of uncorrelated columns would have


def representative_lasso(problem: Problem, length: int) -> tuple[Solver, Bools]:
    """The solver, and for each cluster whether its columns largely cancel in their mean."""
    codes, _, order, bounds = problem.grouping
    count, shares = len(bounds) - 1, 1 / problem.sizes[codes]
    recipes = csc_array(((problem.factor * shares)[order], order, bounds), (len(codes), count))
    alone = grouping_of(np.arange(count), np.arange(count))
    means = Problem(problem.combined(recipes), alone, problem.standardize)
    uncorrelated = np.sqrt(np.bincount(codes, np.square(problem.spreads * shares)))
    # A mean that cancels to rounding is constant, and must not be scaled up into a column.
    real = np.flatnonzero(means.centred.scale > RANK_TOLERANCE * uncorrelated)
    if not len(real):
        recipes = 0 * recipes
        means, real = Problem(problem.combined(recipes), alone, problem.standardize), alone.order
    cancels = means.centred.scale**2 < _CANCELS_BELOW * uncorrelated**2
    return problem.spread(means.lasso(length, real), recipes), cancels
