"""Variance functions, their deviances, and the losses that simplify under a particular link."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pyrglm.arrays import Bools, Floats
from pyrglm.families.binary_losses import BINARY_LOSSES, binomial_terms
from pyrglm.families.glm import Terms, floored
from pyrglm.families.log_linear import logs

_LARGE_THETA = 100.0


def _y_log_ratio(y: Floats, mu: Floats) -> Floats:
    """y log(y / mu), which is 0 at y = 0."""
    zero = y == 0
    return y * np.log((y + zero) / (mu + zero))


@dataclass(frozen=True)
class PowerVariance:
    """mu ** power: gaussian at 0, Poisson at 1, gamma at 2, inverse gaussian at 3."""

    power: float

    def __call__(self, mu: Floats) -> Floats:
        return mu**self.power

    def derivative(self, mu: Floats) -> Any:
        return self.power * mu ** (self.power - 1) if self.power not in (0, 1) else self.power

    def valid_mean(self, mu: Floats) -> Bools:
        return mu > (0 if self.power else -np.inf)

    def valid_response(self, y: Floats) -> tuple[Bools, str]:
        if self.power <= 0:
            return np.isfinite(y), "be finite"
        return (y >= 0, "not be negative") if self.power < 2 else (y > 0, "be positive")

    def half_deviance(self, y: Floats, mu: Floats) -> Floats:
        p = self.power
        if p == 0:
            return 0.5 * np.square(y - mu)
        if p == 1:
            return _y_log_ratio(y, mu) + (mu - y)
        if p == 2:
            ratio = y / mu
            return ratio - 1 - np.log(ratio)
        if p == 3:
            return np.square(y / mu - 1) / (2 * y)
        # At y = mu = 0 the second term is 0.
        return (
            self._saturated(y) - y * (mu + (y == 0)) ** (1 - p) / (1 - p) + mu ** (2 - p) / (2 - p)
        )

    def _saturated(self, y: Floats) -> Floats:
        return np.maximum(y, 0.0) ** (2 - self.power) / ((1 - self.power) * (2 - self.power))

    def closed_form(self, link: str, y: Floats, eta: Floats) -> Terms | None:
        if link == "log":
            return self._under_log(y, eta)
        if link == "inverse" and self.power == 2:
            mu, ratio = 1 / eta, y * eta
            return ratio - 1 - np.log(ratio), y - mu, mu * mu
        if link == "1/mu^2" and self.power == 3:
            mu = 1 / np.sqrt(eta)
            error = y - mu
            return error * error * eta * (0.5 / y), 0.5 * error, 0.25 * mu / eta
        return None

    def _under_log(self, y: Floats, eta: Floats) -> Terms:
        p = self.power
        if p == 2:
            log_ratio = np.log(y) - eta
            ratio = np.exp(log_ratio)
            slope = 1 - ratio
            log_ratio += slope
            return np.negative(log_ratio, out=log_ratio), slope, ratio
        if p in (0, 1):
            mu = np.exp(eta)
            error = mu - y
            if p == 1:
                gap = eta - logs(y)
                near = np.expm1(np.minimum(gap, 1.0)) - gap  # which keeps large counts' digits
                return np.where(gap < 1, y * near, error - y * gap), error, mu
            return 0.5 * error * error, error * mu, floored((error + mu) * mu, mu * mu)
        fisher = np.exp((2 - p) * eta)
        pull = np.exp((1 - p) * eta + np.log(np.abs(y)))  # y mu^(1 - p), even if mu underflows
        if p < 0:
            pull *= np.sign(y)
        loss = fisher * (1 / (2 - p)) - pull * (1 / (1 - p)) + self._saturated(y)
        curvature = (2 - p) * fisher + (p - 1) * pull
        return loss, fisher - pull, curvature if 1 < p < 2 else floored(curvature, fisher)


@dataclass(frozen=True)
class BinomialVariance:
    """mu (1 - mu)."""

    def __call__(self, mu: Floats) -> Floats:
        return mu * (1 - mu)

    def derivative(self, mu: Floats) -> Floats:
        return 1 - 2 * mu

    def valid_mean(self, mu: Floats) -> Bools:
        return (mu > 0) & (mu < 1)

    def valid_response(self, y: Floats) -> tuple[Bools, str]:
        return (y >= 0) & (y <= 1), "be from 0 to 1"

    def half_deviance(self, y: Floats, mu: Floats) -> Floats:
        return _y_log_ratio(y, mu) + _y_log_ratio(1 - y, 1 - mu)

    def closed_form(self, link: str, y: Floats, eta: Floats) -> Terms | None:
        return binomial_terms(link, y, eta) if link in BINARY_LOSSES else None


@dataclass(frozen=True)
class NegativeBinomialVariance:
    """mu + mu ** 2 / theta."""

    theta: float

    def __call__(self, mu: Floats) -> Floats:
        return mu + mu * mu / self.theta

    def derivative(self, mu: Floats) -> Floats:
        return 1 + mu * (2 / self.theta)

    def valid_mean(self, mu: Floats) -> Bools:
        return mu > 0

    def valid_response(self, y: Floats) -> tuple[Bools, str]:
        return y >= 0, "not be negative"

    def half_deviance(self, y: Floats, mu: Floats) -> Floats:
        return _y_log_ratio(y, mu) + self._size_term(y, mu)

    def _size_term(self, y: Floats, mu: Floats) -> Floats:
        """(y + theta) log((mu + theta) / (y + theta)); a large theta brings the ratio near 1."""
        size = y + self.theta
        if self.theta > _LARGE_THETA:
            return size * np.log1p((mu - y) / size)
        return size * np.log((mu + self.theta) / size)

    def closed_form(self, link: str, y: Floats, eta: Floats) -> Terms | None:
        if link != "log":
            return None
        mu = np.exp(eta)
        loss = np.log(y + (y == 0)) - eta
        loss *= y
        loss += self._size_term(y, mu)
        share = self.theta / (mu + self.theta)
        curvature = mu * share
        curvature *= share
        curvature *= 1 + y / self.theta
        mu -= y
        mu *= share
        return loss, mu, curvature


Variance = PowerVariance | BinomialVariance | NegativeBinomialVariance
