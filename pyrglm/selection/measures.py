"""Scores of held-out predictions. `eta` is rows by lambdas, on the scale of the link."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats

_LOGIT_LIMIT = math.log((1 - 1e-5) / 1e-5)  # R keeps probabilities 1e-5 from 0 and 1 in a deviance
_EXP_LIMIT = 150.0  # the square of a squared error must still be finite


class RowMeasure(NamedTuple):
    """A weighted mean of `loss(y, eta)`, with y as a column. Smaller is better."""

    name: str
    loss: Callable[[Floats, Floats], Floats]


class RankMeasure(NamedTuple):
    """`score(y, eta, weights)` of a whole fold, or NaN where it has none. Larger is better."""

    name: str
    score: Callable[[Floats, Floats, Floats], Floats]


Measure = RowMeasure | RankMeasure


def logistic(eta: Floats) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-eta, 700.0)))


def _x_log_x(y: Floats) -> Floats:
    return y * np.log(np.where(y > 0, y, 1.0))


def _poisson_mean(eta: Floats) -> Floats:
    return np.exp(np.minimum(eta, _EXP_LIMIT))


def _binomial_deviance(y: Floats, eta: Floats) -> Floats:
    eta = eta.clip(-_LOGIT_LIMIT, _LOGIT_LIMIT)
    loss = np.exp(eta)  # in place from here: temporaries would cost more than the logarithm
    loss += 1.0
    np.log(loss, out=loss)
    eta *= y
    loss -= eta
    loss += _x_log_x(y) + _x_log_x(1.0 - y)
    loss *= 2.0
    return loss


def _poisson_deviance(y: Floats, eta: Floats) -> Floats:
    eta = np.minimum(eta, _EXP_LIMIT)
    return 2 * (np.exp(eta) - y * eta + (_x_log_x(y) - y))


def area_under_roc(y: Floats, eta: Floats, weights: Floats) -> Floats:
    """The weighted share of (event, non-event) pairs in the right order; a tie counts half."""
    events, others = weights * y, weights * (1 - y)
    pairs = events.sum() * others.sum()
    if pairs == 0:
        return np.full(eta.shape[1], np.nan)
    scores = np.ascontiguousarray(eta.T)
    order = np.argsort(scores, axis=1)
    scores = np.take_along_axis(scores, order, axis=1)
    # Equal rows of x must tie, though a matrix product may round them differently.
    rises = np.diff(scores, axis=1) > 1e-14 * np.maximum(-scores[:, :1], scores[:, -1:])
    through = np.cumsum(others[order], axis=1)
    below = np.zeros_like(through)
    below[:, 1:] = np.maximum.accumulate(through[:, :-1] * rises, axis=1)
    through[:, :-1][~rises] = np.inf
    through = np.minimum.accumulate(through[:, ::-1], axis=1)[:, ::-1]
    return np.einsum("ki,ki->k", events[order], below + through) / (2 * pairs)


_MSE, _MAE = "Mean-Squared Error", "Mean Absolute Error"
SQUARED_ERROR = RowMeasure(_MSE, lambda y, eta: np.square(y - eta))

# The first measure of a family is its default.
GAUSSIAN_MEASURES: dict[str, Measure] = {
    "mse": SQUARED_ERROR,
    "deviance": SQUARED_ERROR,
    "mae": RowMeasure(_MAE, lambda y, eta: np.abs(y - eta)),
}
BINOMIAL_MEASURES: dict[str, Measure] = {
    "deviance": RowMeasure("Binomial Deviance", _binomial_deviance),
    "class": RowMeasure("Misclassification Error", lambda y, eta: np.where(eta > 0, 1 - y, y)),
    "auc": RankMeasure("AUC", area_under_roc),
    # These two sum over both classes.
    "mse": RowMeasure(_MSE, lambda y, eta: 2 * np.square(y - logistic(eta))),
    "mae": RowMeasure(_MAE, lambda y, eta: 2 * np.abs(y - logistic(eta))),
}
POISSON_MEASURES: dict[str, Measure] = {
    "deviance": RowMeasure("Poisson Deviance", _poisson_deviance),
    "mse": RowMeasure(_MSE, lambda y, eta: np.square(y - _poisson_mean(eta))),
    "mae": RowMeasure(_MAE, lambda y, eta: np.abs(y - _poisson_mean(eta))),
}
