"""Covariances of rows of data, and the normal likelihood of other rows."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from pyrglm.arrays import Bools, Floats, Matrix
from pyrglm.graph.optimality import log_determinant
from pyrglm.inputs.frames import Names
from pyrglm.inputs.values import require_finite_matrix
from pyrglm.memory import FEWER_COLUMNS, require_memory
from pyrglm.models.running import refuse_values
from pyrglm.threads import blas_threads

_SQUARES = 6  # p x p matrices: covariances, penalties and results


class Moments(NamedTuple):
    """The covariance divides by the total weight, and is exactly 0 for a constant column."""

    mean: Floats
    covariance: Floats

    def about(self, centre: Floats) -> Floats:
        """The mean product of the rows' deviations from another centre."""
        return self.covariance + np.outer(self.mean - centre, self.mean - centre)


def moments_of(x: Matrix, weights: Floats | None = None) -> Moments:
    if weights is not None and not weights.all():
        x, weights = x[np.flatnonzero(weights)], weights[weights > 0]
    n = x.shape[0]
    counts = np.ones(n) if weights is None else weights
    total = n if weights is None else counts.sum()
    if isinstance(x, np.ndarray):
        centred = x - x[0]
        centred -= (shift := counts @ centred / total)
        if weights is not None:
            centred *= np.sqrt(weights)[:, None]
        return Moments(x[0] + shift, centred.T @ centred / total)
    # A column with few zeros may have a mean far above its spread. It is as cheap to hold densely.
    mean, full = counts @ x / total, np.flatnonzero(np.diff(x.indptr) > n / 2)
    weighted = csc_array((x.data * counts[x.indices], x.indices, x.indptr), x.shape)
    covariance = (weighted.T @ x).toarray() / total - np.outer(mean, mean)
    dense = x[:, full].toarray()
    dense -= dense[0].copy()
    dense -= counts @ dense / total
    covariance[:, full] = weighted.T @ dense / total
    covariance[full] = covariance[:, full].T
    covariance[np.ix_(full, full)] = dense.T * counts @ dense / total
    return Moments(mean, 0.5 * (covariance + covariance.T))


def checked_moments(
    x: Matrix, weights: Floats | None, names: Names | None, threads: int
) -> Moments:
    """Raises if x has no covariance to estimate."""
    p = x.shape[1]
    require_memory(8.0 * _SQUARES * p * p, f"A graph of {p:,} variables", FEWER_COLUMNS)
    if weights is not None:  # a bad value on a row of weight 0 would leave no trace
        require_finite_matrix(x, "x", names)
    with blas_threads(threads), np.errstate(over="ignore", invalid="ignore"):
        moments = moments_of(x, weights)
    if not (trace := moments.covariance.trace()) < np.inf:
        refuse_values(x, names)
    if not trace:
        raise ValueError("No column of x varies, so there is no covariance to estimate.")
    return moments


def mean_loss(products: Floats, wi: Floats, counted: Bools) -> float:
    """Minus the log-likelihood of a row, given the rows' mean `products` about the model's mean.

    The variables that are not `counted` are independent of the rest.
    """
    if not counted.all():
        products, wi = products[np.ix_(counted, counted)], wi[np.ix_(counted, counted)]
    fit = float(np.vdot(products, wi)) - log_determinant(wi)
    return 0.5 * (fit + len(wi) * math.log(2 * math.pi))
