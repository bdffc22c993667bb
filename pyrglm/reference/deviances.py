"""Half the unit deviance of a family object, derived afresh from its link and its variance.

Only the object's description is read: the link's name or exponent, and the variance's parameter.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from scipy.special import xlogy

from pyrglm.arrays import Floats
from pyrglm.reference.losses import Loss
from pyrglm.reference.solving import import_cvxpy

# The inverse of each of these links is a distribution function.
_DISTRIBUTIONS = {
    "logit": stats.logistic,
    "probit": stats.norm,
    "cauchit": stats.cauchy,
    "cloglog": stats.gumbel_l,
}


class _Mean(NamedTuple):
    value: Floats
    complement: Floats  # 1 - value, without cancellation
    slope: Floats


@dataclass(frozen=True)
class Deviance(Loss):
    """The integral of (t - y) / variance(t) from y to the mean."""

    family: Any
    y: Floats  # (n, 1)
    weights: Floats

    def __post_init__(self) -> None:
        link, variance = self.family.link, self.family.variance
        if not (hasattr(link, "exponent") and hasattr(variance, "valid_mean")):  # a user's own
            raise ValueError(f"The reference layer has no statement of its own for {self.family}.")

    @property
    def power(self) -> float | None:
        """The variance is mu^power, or mu + mu^2 / theta, or else mu (1 - mu)."""
        return getattr(self.family.variance, "power", None)

    @property
    def theta(self) -> float | None:
        return getattr(self.family.variance, "theta", None)

    @property
    def start(self) -> float:
        mean, link = float(self.weights @ self.y[:, 0]), self.family.link
        if link.name in _DISTRIBUTIONS:
            return float(_DISTRIBUTIONS[link.name].ppf(mean))
        return mean**link.exponent if link.exponent else np.log(mean)

    def statement(self, eta: Any) -> Any:
        """Up to a constant."""
        cp = import_cvxpy()
        per_row = self._convex_terms(cp, eta)
        if per_row is None or not per_row.is_convex():
            raise ValueError(f"cvxpy cannot state the deviance of {self.family} as convex.")
        return cp.sum(self.weights @ per_row)

    def values(self, eta: Floats) -> Floats:
        y, mean = self.y[..., None], self._mean(eta)
        half = self._integral(y, mean.value, mean.complement) - self._integral(y, y, 1 - y)
        return self.weights @ half[:, 0]

    def slopes(self, eta: Floats) -> Floats:
        y, (mu, complement, slope) = self.y[..., None], self._mean(eta)
        if self.power is not None:
            score = (mu - y) / mu**self.power
        elif self.theta is not None:
            score = (mu - y) / (mu + mu**2 / self.theta)
        else:
            score = _ratio(1 - y, complement) - _ratio(y, mu)
        return self.weights[:, None, None] * score * slope

    def _mean(self, eta: Floats) -> _Mean:
        link = self.family.link
        if distribution := _DISTRIBUTIONS.get(link.name):
            return _Mean(distribution.cdf(eta), distribution.sf(eta), distribution.pdf(eta))
        if link.exponent == 0:
            return _Mean(np.exp(eta), -np.expm1(eta), np.exp(eta))
        root = 1 / link.exponent
        return _Mean(eta**root, 1 - eta**root, root * eta ** (root - 1))

    def _integral(self, y: Floats, mu: Floats, complement: Floats) -> Any:
        if self.theta is not None:
            return (y + self.theta) * np.log(mu + self.theta) - xlogy(y, mu)
        if self.power is None:
            return -xlogy(y, mu) - xlogy(1 - y, complement)
        first = _power_integral(mu, 2 - self.power)
        return first - y * _power_integral(np.where(y == 0, 1, mu), 1 - self.power)

    def _convex_terms(self, cp: Any, eta: Any) -> Any:
        y, link = self.y, self.family.link
        if self.theta is not None and link.name == "log":
            spread = cp.logistic(eta - np.log(self.theta))
            return cp.multiply(y + self.theta, spread) - cp.multiply(y, eta)
        if self.power is None and self.theta is None and link.name == "logit":
            return cp.logistic(eta) - cp.multiply(y, eta)
        if self.power is None or link.name in _DISTRIBUTIONS:
            return None

        def integral(k: float) -> Any:
            if link.exponent == 0:
                return cp.exp(k * eta) / k if k else eta
            return cp.power(eta, k / link.exponent) / k if k else cp.log(eta) / link.exponent

        return integral(2 - self.power) - cp.multiply(y, integral(1 - self.power))


def _power_integral(mu: Floats, k: float) -> Floats:
    """An antiderivative of mu^(k - 1)."""
    return mu**k / k if k else np.log(mu)


def _ratio(share: Floats, probability: Floats) -> Floats:
    return share / np.where(share == 0, 1, probability)
