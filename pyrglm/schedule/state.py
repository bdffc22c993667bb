"""What the schedule is told, and what it keeps from one lambda to the next.

Kernels freeze these constants. Naming `pyrglm.compiled` puts this file in its cache's hash.
"""

from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints

OUTSIDE, STRONG, ACTIVE = range(3)  # a column's standing, which only rises

# Places in `State.counts`. Another thread ends the work by setting MOST_PASSES below 0.
STRONG_COUNT, ACTIVE_COUNT, PASSES, MOST_PASSES, HAS_CYCLED, SOLVED, RECORDED = range(7)


class Plan(NamedTuple):
    """How one family's sweeps go."""

    width: int  # the responses that one step moves together
    threshold: float  # a sweep has converged if no step's curvature * length**2 reaches this
    outer_threshold: float  # the same for all the steps on one quadratic approximation
    moves_intercept: bool
    screens: bool  # if not, every column is in the strong set
    most_active: int
    is_quadratic: bool  # whether the approximation is the loss itself
    # A column's curvature as a share of its weighted sum of squares; 0 for the loss's own.
    fixed_curvature: float


class Quadratic(NamedTuple):
    """A weighted least-squares approximation to the loss, as the steps change it.

    Response k's derivative in the rows is slopes[k] + lags[k] * weights, and sums to totals[k].
    """

    slopes: Floats  # responses by rows
    weights: Floats
    lags: Floats
    totals: Floats
    sums: Floats  # of each strong column's stored part, under the weights
    curvatures: Floats  # of each strong column
    gain: Floats  # one entry: how far the steps have lowered the approximation


class State(NamedTuple):
    beta: Floats  # column j's coefficient for response k is at j * K + k
    intercepts: Floats
    standing: Ints
    strong: Ints  # in column order
    active: Ints  # the columns that have ever moved, in order of entry
    counts: Ints
    block: Floats  # scratch: three rows of K
    scores: Floats  # responses by columns: the loss's gradient at the last check
    pulls: Floats  # by column: the norm of its scores if they move together, or else the largest


def new_state(columns: int, intercepts: Floats, most_passes: int) -> State:
    lists, counts = np.zeros((3, columns), np.int64), np.zeros(7, np.int64)
    counts[MOST_PASSES] = most_passes
    beta, block = np.zeros(columns * len(intercepts)), np.empty((3, len(intercepts)))
    scores = np.empty((len(intercepts) + 1, columns))
    return State(
        beta, intercepts, lists[0], lists[1], lists[2], counts, block, scores[1:], scores[0]
    )


def new_quadratic(columns: int, slopes: Floats, weights: Floats) -> Quadratic:
    by_response, by_column = np.zeros((2, len(slopes))), np.zeros((2, columns))
    return Quadratic(
        slopes, weights, by_response[0], by_response[1], by_column[0], by_column[1], np.zeros(1)
    )
