"""Scores of held-out predictions.

`eta` is on the scale of the link: rows by lambdas, or rows by responses by lambdas.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.families import Family
from pyrglm.families.cox import cox_deviance
from pyrglm.selection.concordance import concordance

_MARGIN = 1e-5  # R keeps probabilities this far from 0 and 1 in a deviance
_LOGIT_LIMIT = math.log((1 - _MARGIN) / _MARGIN)
_EPSILON = np.finfo(float).eps
_EXP_LIMIT = 150.0  # the square of a squared error must still be finite


class RowMeasure(NamedTuple):
    """A weighted mean of `loss(y, eta)`, with a last axis added to y. Smaller is better."""

    name: str
    loss: Callable[[Floats, Floats], Floats]


class RankMeasure(NamedTuple):
    """`score(y, eta, weights)` of a whole fold, or NaN where it has none. Larger is better."""

    name: str
    score: Callable[[Floats, Floats, Floats], Floats]


class JointMeasure(NamedTuple):
    """`total(y, eta, weights)`, a loss that is not a sum over rows. Smaller is better.

    A fold's part is what its rows add to the total of the training rows, or else their own total.
    """

    name: str
    total: Callable[[Floats, Floats, Floats], Floats]


Measure = RowMeasure | RankMeasure | JointMeasure


def logistic(eta: Floats) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-eta, 700.0)))


def softmax(eta: Floats) -> Floats:
    """The probabilities of the classes, which run along the second axis."""
    chances = np.exp(eta - eta.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    return chances


def likeliest_class(eta: Floats) -> Ints:
    """Its position, rows by lambdas. With one linear predictor, that is for the second class."""
    return (eta > 0).astype(np.int64) if eta.ndim == 2 else eta.argmax(axis=1)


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


def poisson_deviance(y: Floats, eta: Floats) -> Floats:
    """From log(mean / y), so that large counts lose no digits."""
    is_zero = y < 1e-100
    size = np.where(is_zero, 1.0, y)
    gap = np.minimum(eta, _EXP_LIMIT) - np.log(size)
    loss = np.expm1(gap)
    loss *= 2 * size
    gap *= 2 * y
    loss -= gap
    loss += 2 * is_zero
    return loss


def _multinomial_deviance(y: Floats, eta: Floats) -> Floats:
    logs = eta - eta.max(axis=1, keepdims=True)
    logs -= np.log(np.exp(logs).sum(axis=1, keepdims=True))
    logs.clip(math.log(_MARGIN), math.log1p(-_MARGIN), out=logs)
    return 2 * (_x_log_x(y).sum(axis=1) - np.einsum("ik,ikl->il", y[:, :, 0], logs))


def _misclassified(y: Floats, eta: Floats) -> Floats:
    return 1 - np.take_along_axis(y[:, :, 0], likeliest_class(eta), axis=1)


def rises(scores: Floats) -> Bools:
    """Along a sorted last axis, whether each score is below the next.

    Equal rows of x must tie, though a matrix product may round them differently.
    """
    return np.diff(scores) > 1e-14 * np.maximum(-scores[..., :1], scores[..., -1:])


def area_under_roc(y: Floats, eta: Floats, weights: Floats) -> Floats:
    """The weighted share of (event, non-event) pairs in the right order; a tie counts half."""
    events, others = weights * y, weights * (1 - y)
    pairs = events.sum() * others.sum()
    if pairs == 0:
        return np.full(eta.shape[1], np.nan)
    scores = np.ascontiguousarray(eta.T)
    order = np.argsort(scores, axis=1)
    scores = np.take_along_axis(scores, order, axis=1)
    is_higher = rises(scores)
    through = np.cumsum(others[order], axis=1)
    below = np.zeros_like(through)
    below[:, 1:] = np.maximum.accumulate(through[:, :-1] * is_higher, axis=1)
    through[:, :-1][~is_higher] = np.inf
    through = np.minimum.accumulate(through[:, ::-1], axis=1)[:, ::-1]
    return np.einsum("ki,ki->k", events[order], below + through) / (2 * pairs)


_MSE, _MAE, _CLASS = "Mean-Squared Error", "Mean Absolute Error", "Misclassification Error"
SQUARED_ERROR = RowMeasure(_MSE, lambda y, eta: np.square(y - eta))

# The first measure of a family is its default.
GAUSSIAN_MEASURES: dict[str, Measure] = {
    "mse": SQUARED_ERROR,
    "mae": RowMeasure(_MAE, lambda y, eta: np.abs(y - eta)),
}
BINOMIAL_MEASURES: dict[str, Measure] = {
    "deviance": RowMeasure("Binomial Deviance", _binomial_deviance),
    "class": RowMeasure(_CLASS, lambda y, eta: np.where(eta > 0, 1 - y, y)),
    "auc": RankMeasure("AUC", area_under_roc),
    # These two sum over both classes.
    "mse": RowMeasure(_MSE, lambda y, eta: 2 * np.square(y - logistic(eta))),
    "mae": RowMeasure(_MAE, lambda y, eta: 2 * np.abs(y - logistic(eta))),
}
POISSON_MEASURES: dict[str, Measure] = {
    "deviance": RowMeasure("Poisson Deviance", poisson_deviance),
    "mse": RowMeasure(_MSE, lambda y, eta: np.square(y - _poisson_mean(eta))),
    "mae": RowMeasure(_MAE, lambda y, eta: np.abs(y - _poisson_mean(eta))),
}
MULTINOMIAL_MEASURES: dict[str, Measure] = {
    "deviance": RowMeasure("Multinomial Deviance", _multinomial_deviance),
    "class": RowMeasure(_CLASS, _misclassified),
    "mse": RowMeasure(_MSE, lambda y, eta: np.square(y - softmax(eta)).sum(axis=1)),
    "mae": RowMeasure(_MAE, lambda y, eta: np.abs(y - softmax(eta)).sum(axis=1)),
}
MGAUSSIAN_MEASURES: dict[str, Measure] = {
    "mse": RowMeasure(_MSE, lambda y, eta: np.square(y - eta).sum(axis=1)),
    "mae": RowMeasure(_MAE, lambda y, eta: np.abs(y - eta).sum(axis=1)),
}
COX_MEASURES: dict[str, Measure] = {
    "deviance": JointMeasure(
        "Partial Likelihood Deviance", lambda y, eta, weights: cox_deviance(y, weights, False, eta)
    ),
    "C": RankMeasure("C-index", concordance),
}


def family_measures(family: Family) -> dict[str, Measure]:
    def deviance(y: Floats, eta: Floats) -> Floats:
        mean = family.mean(eta)
        if family.takes_classes:  # as in R, a probability never rounds to 0 or 1
            mean = np.where((mean >= 0) & (mean <= 1), mean.clip(_EPSILON, 1 - _EPSILON), mean)
        return family.unit_deviance(y, mean)

    return {
        "deviance": RowMeasure("GLM Deviance", deviance),
        "mse": RowMeasure(_MSE, lambda y, eta: np.square(y - family.mean(eta))),
        "mae": RowMeasure(_MAE, lambda y, eta: np.abs(y - family.mean(eta))),
    }
