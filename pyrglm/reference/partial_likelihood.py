"""Cox's partial likelihood, with every risk set written out: O(n^2), and plainly right."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from pyrglm.arrays import Bools, Floats
from pyrglm.reference.losses import Loss
from pyrglm.reference.solving import import_cvxpy

_TERMS_AT_ONCE = 256


@dataclass(frozen=True)
class PartialLikelihood(Loss):
    """sum_t mass_t log(sum_i share_ti exp(eta_i)) - sum_i w_i event_i eta_i.

    Breslow has a term t per event time and stratum, whose mass is the weight of its d events and
    whose shares are the weights of the rows at risk. Efron splits it into d terms of equal mass,
    and in term l = 0, ..., d - 1 the events keep only 1 - l / d of their shares.
    """

    start_time: Floats
    stop_time: Floats
    event: Bools
    strata: np.ndarray
    weights: Floats
    efron: bool

    def statement(self, eta: Any) -> Any:
        cp = import_cvxpy()
        at_risk = sum(
            mass * cp.log_sum_exp(eta[share > 0, 0] + np.log(share[share > 0]))
            for mass, share in self._terms()
        )
        return at_risk - (self.weights * self.event) @ eta[:, 0]

    def values(self, eta: Floats) -> Floats:
        eta = eta[:, 0] - eta.max(axis=0)
        risk = np.exp(eta)
        at_risk = sum(masses @ np.log(shares @ risk) for masses, shares in self._blocks())
        return at_risk - (self.weights * self.event) @ eta

    def slopes(self, eta: Floats) -> Floats:
        risk = np.exp(eta[:, 0] - eta.max(axis=0))
        hazard = sum(
            shares.T @ (masses[:, None] / (shares @ risk)) for masses, shares in self._blocks()
        )
        return (risk * hazard - (self.weights * self.event)[:, None])[:, None]

    def _terms(self) -> Iterator[tuple[float, Floats]]:
        counts = self.event & (self.weights > 0)
        for stratum in np.unique(self.strata):
            within = self.strata == stratum
            for time in np.unique(self.stop_time[within & counts]):
                at_risk = within & (self.start_time < time) & (time <= self.stop_time)
                tied = at_risk & counts & (self.stop_time == time)
                parts = tied.sum() if self.efron else 1
                for part in range(parts):
                    share = self.weights * (at_risk - tied * part / parts)
                    yield self.weights[tied].sum() / parts, share

    def _blocks(self) -> Iterator[tuple[Floats, Floats]]:
        terms = self._terms()
        while block := list(islice(terms, _TERMS_AT_ONCE)):
            masses, shares = zip(*block, strict=True)
            yield np.array(masses), np.array(shares)
