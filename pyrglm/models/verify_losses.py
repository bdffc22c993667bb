"""Each family's mean loss in plain NumPy, for `verify`.

Arrays are rows by responses by solutions, with one response for most families.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.families import Family
from pyrglm.survival.likelihood import cox_terms

_DIFFERENCE = 1e-6


class Terms(NamedTuple):
    value: Floats  # by solution
    slopes: Floats  # in each linear predictor
    bend: Callable[[Floats], Floats]  # the change in the slopes along a direction


class Loss:
    """The mean loss as a function of the linear predictor."""

    def __init__(
        self,
        y: Floats,
        weights: Floats,
        offset: Floats | None,
        family: str | Family,
        intercept: bool,
        cox_ties: str,
        standardize_response: bool = False,
    ) -> None:
        n = len(y)
        self.family, self._efron = family, cox_ties == "efron"
        self.has_intercept = intercept and self.family != "cox"
        self._weights, self.shares = weights, weights / weights.sum()
        self.responses = 1 if y.ndim == 1 or family == "cox" else y.shape[1]
        offset = np.zeros((n, self.responses)) if offset is None else offset
        self._y, self._offset = y.reshape(n, -1, 1), offset.reshape(n, -1, 1)
        self.response_scale = np.ones((self.responses, 1))
        if self.family == "mgaussian" and standardize_response:
            self.response_scale = np.where((spread := self._spread(True)) > 0, spread, 1.0)
            self._y, self._offset = (part / self.response_scale for part in (self._y, self._offset))

    def terms(self, intercept: Floats, product: Floats) -> Terms:
        y, shares = self._y, self.shares[:, None, None]
        if self.family in ("gaussian", "mgaussian"):
            error = (intercept - (y - self._offset)) + product  # large means cancel first
            return self._by_row(error**2 / 2, error, 1.0)
        eta = np.where(shares > 0, intercept + self._offset + product, 0.0)
        if self.family == "cox":
            return self._cox(eta)
        if self.family == "multinomial":
            return self._multinomial(eta)
        if isinstance(self.family, Family):
            terms = self.family.terms(np.broadcast_to(y, eta.shape), eta)
            return self._by_row(*(np.where(shares > 0, part, 0.0) for part in terms))
        if self.family == "poisson":
            cumulant = mean = variance = np.exp(np.minimum(eta, 600.0))
        else:
            cumulant = np.logaddexp(0.0, eta)
            mean, variance = np.exp(eta - cumulant), np.exp(eta - 2 * cumulant)
        return self._by_row(cumulant - y * eta, mean - y, variance)

    def first_guess(self) -> Floats:
        """The best intercepts if the offset is constant, and otherwise a start for Newton."""
        if not self.has_intercept:
            return np.zeros((self.responses, 1))
        mean, offset = self._mean(self._y), self._offset[self.shares > 0]
        if isinstance(self.family, Family):
            mean[:] = self.family.start(self._y[:, 0, 0], self.shares)
        elif self.family == "binomial":
            mean = np.log(mean / (1 - mean))
        elif self.family in ("poisson", "multinomial"):
            mean = np.log(mean)
        guesses = mean - np.hstack([offset.mean(axis=0), offset.max(axis=0), offset.min(axis=0)])
        return guesses[:, [self.terms(guesses, np.zeros_like(self._offset)).value.argmin()]]

    def ridge_divisor(self) -> float:
        return self._spread(self.has_intercept).item() if self.family == "gaussian" else 1.0

    def _mean(self, by_row: Floats) -> Floats:
        return np.tensordot(self.shares, by_row, 1)

    def _spread(self, centred: bool) -> Floats:
        y = self._y - self._offset
        if centred:
            y = y - y[self.shares.argmax()]  # a constant response has a spread of exactly 0
            y -= self._mean(y)
        return np.sqrt(self._mean(y**2))

    def _by_row(self, loss: Floats, slopes: Floats, curvature: Floats | float) -> Terms:
        shares = self.shares[:, None, None]
        value = self._mean(loss).sum(axis=0)
        return Terms(value, shares * slopes, lambda direction: shares * curvature * direction)

    def _multinomial(self, eta: Floats) -> Terms:
        shares = self.shares[:, None, None]
        logs = eta - np.logaddexp.reduce(eta, axis=1, keepdims=True)
        chances = np.exp(logs)

        def bend(direction: Floats) -> Floats:
            return shares * chances * (direction - (chances * direction).sum(axis=1, keepdims=True))

        return Terms(-self._mean(self._y * logs).sum(axis=0), shares * (chances - self._y), bend)

    def _cox(self, eta: Floats) -> Terms:
        def at(eta: Floats) -> tuple[Floats, Floats]:
            value, slopes = cox_terms(self._y[:, :, 0], self._weights, self._efron, eta[:, 0])
            return value / self._weights.sum(), slopes[:, None] / self._weights.sum()

        value, slopes = at(eta)
        return Terms(
            value, slopes, lambda step: (at(eta + _DIFFERENCE * step)[1] - slopes) / _DIFFERENCE
        )
