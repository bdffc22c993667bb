"""Covariances of rows of data, and the normal likelihood of other rows."""

import math
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Bools, Floats, Matrix
from pyrglm.graph.optimality import log_determinant


class Moments(NamedTuple):
    """The covariance divides by the count of rows, and is exactly 0 for a constant column."""

    mean: Floats
    covariance: Floats

    def about(self, centre: Floats) -> Floats:
        """The mean product of the rows' deviations from another centre."""
        return self.covariance + np.outer(self.mean - centre, self.mean - centre)


def moments_of(x: Matrix) -> Moments:
    n = x.shape[0]
    if isinstance(x, np.ndarray):
        centred = x - x[0]
        centred -= (shift := centred.mean(axis=0))
        return Moments(x[0] + shift, centred.T @ centred / n)
    # A column with few zeros may have a mean far above its spread. It is as cheap to hold densely.
    mean, full = np.asarray(x.sum(axis=0)) / n, np.flatnonzero(np.diff(x.indptr) > n / 2)
    covariance = (x.T @ x).toarray() / n - np.outer(mean, mean)
    dense = x[:, full].toarray()
    dense -= dense[0].copy()
    dense -= dense.mean(axis=0)
    covariance[:, full] = x.T @ dense / n
    covariance[full] = covariance[:, full].T
    covariance[np.ix_(full, full)] = dense.T @ dense / n
    return Moments(mean, 0.5 * (covariance + covariance.T))


def mean_loss(products: Floats, wi: Floats, counted: Bools) -> float:
    """Minus the log-likelihood of a row, given the rows' mean `products` about the model's mean.

    The variables that are not `counted` are independent of the rest.
    """
    if not counted.all():
        products, wi = products[np.ix_(counted, counted)], wi[np.ix_(counted, counted)]
    fit = float(np.vdot(products, wi)) - log_determinant(wi)
    return 0.5 * (fit + len(wi) * math.log(2 * math.pi))
