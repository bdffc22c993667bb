"""The losses of glmnet's named families, as cvxpy expressions and as derivatives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, softmax

from pyrglm.arrays import Floats
from pyrglm.reference.solving import import_cvxpy


class Loss:
    """A weighted mean loss in the linear predictor, which has a column per class or response."""

    @property
    def start(self) -> float:
        """A constant predictor at which the loss is finite."""
        return 0.0

    def statement(self, eta: Any) -> Any:
        """The loss as a cvxpy expression in eta (n, K)."""
        raise NotImplementedError

    def slopes(self, eta: Floats) -> Floats:
        """The derivatives in eta (n, K, k), for k solutions at once."""
        raise NotImplementedError

    def values(self, eta: Floats) -> Floats:
        """The loss at each of the k solutions in eta (n, K, k)."""
        return np.array([self.statement(each).value for each in np.moveaxis(eta, -1, 0)])


class Canonical(NamedTuple):
    per_row: Callable[[Any, Floats, Any], Any]  # of cvxpy, y and eta
    mean: Callable[[Floats], Floats]  # the loss has the derivative mean(eta) - y


def _multinomial(cp: Any, y: Floats, eta: Any) -> Any:
    observed = cp.sum(cp.multiply(y, eta), axis=1, keepdims=True)
    return cp.log_sum_exp(eta, axis=1, keepdims=True) - observed


_SQUARED_ERROR = Canonical(lambda cp, y, eta: cp.square(y - eta) / 2, lambda eta: eta)
CANONICAL = {
    "gaussian": _SQUARED_ERROR,
    "binomial": Canonical(lambda cp, y, eta: cp.logistic(eta) - cp.multiply(y, eta), expit),
    "poisson": Canonical(lambda cp, y, eta: cp.exp(eta) - cp.multiply(y, eta), np.exp),
    "multinomial": Canonical(_multinomial, partial(softmax, axis=1)),
    "mgaussian": _SQUARED_ERROR,
}


@dataclass(frozen=True)
class CanonicalLoss(Loss):
    family: Canonical
    y: Floats  # (n, K)
    weights: Floats

    def statement(self, eta: Any) -> Any:
        cp = import_cvxpy()
        return cp.sum(self.weights @ self.family.per_row(cp, self.y, eta))

    def slopes(self, eta: Floats) -> Floats:
        return self.weights[:, None, None] * (self.family.mean(eta) - self.y[..., None])
