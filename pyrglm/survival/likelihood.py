"""The Cox partial likelihood in plain NumPy. It shares no code with the solver, which it checks."""

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.survival.ranges import Ranges, in_logs

_BLOCK = 1 << 17  # entries of eta at a time, which keeps the temporaries in cache


class RiskSets:
    """Who is at risk at each distinct time of each stratum. Rows of weight 0 are left out.

    Each event has a denominator: the risk of the rows that do not fail at its time, plus a share
    of the risk of those that do. The share is 1 for Breslow, and falls through a tie for Efron.
    """

    def __init__(self, y: Floats, weights: Floats, efron: bool) -> None:
        self.rows = np.flatnonzero(weights > 0)
        start, stop, event, stratum = y[self.rows].T
        self.weights = weights[self.rows]
        clock, tick = np.unique(stop, return_inverse=True)
        base = stratum.astype(np.int64) * len(clock)
        keys, self.last = np.unique(base + tick, return_inverse=True)
        first = np.searchsorted(keys, base + np.searchsorted(clock, start, side="right"))
        self.stratum, self.time = keys // len(clock), clock[keys % len(clock)]
        self.surviving = Ranges(first, self.last - (event > 0), len(keys))

        events = np.flatnonzero(event)
        self.events = events[np.argsort(self.last[events])]
        self._at = at = self.last[self.events]
        self._failing = Ranges(at, at, len(keys))
        self.failed = np.bincount(at, self.weights[self.events], len(keys))
        tied = np.bincount(at)[at]
        self._mass = self.failed[at] / tied
        place_in_tie = np.arange(len(at)) - np.searchsorted(at, at)
        self._log_share = np.log1p(-(efron * place_in_tie) / tied)[:, None]

    def saturated_loss(self) -> float:
        """The least value that `loss` can approach."""
        return float(self._mass @ (np.log(self.failed[self._at]) + self._log_share[:, 0]))

    def loss(self, eta: Floats) -> Floats:
        """Minus the log partial likelihood of each column."""
        return np.concatenate([self._evaluate(eta[:, part])[0] for part in self._blocks(eta)])

    def terms(self, eta: Floats) -> tuple[Floats, Floats]:
        """`loss`, and its gradient."""
        loss, gradient = np.empty(eta.shape[1]), np.zeros(eta.shape)
        for part in self._blocks(eta):
            loss[part], log_risk, log_steps = self._evaluate(eta[:, part])
            hazard = in_logs(self._failing.onto_positions, log_steps)
            expected = np.exp(log_risk + in_logs(self.surviving.over_positions, hazard))
            own = in_logs(self._failing.onto_positions, log_steps + self._log_share)[self._at]
            own = np.exp(own + log_risk[self.events]) - self.weights[self.events, None]
            expected[self.events] += own
            gradient[self.rows, part] = expected
        return loss, gradient

    def log_hazard(self, eta: Floats) -> Floats:
        """At each time, the log of the step in the cumulative hazard of a row whose eta is 0."""
        log_steps = self._evaluate(eta[:, None])[2]
        return in_logs(self._failing.onto_positions, log_steps)[:, 0] - eta[self.rows].max()

    def _blocks(self, eta: Floats) -> list[slice]:
        width = max(8, _BLOCK // len(eta))
        return [slice(k, k + width) for k in range(0, eta.shape[1], width)]

    def _evaluate(self, eta: Floats) -> tuple[Floats, Floats, Floats]:
        """The loss; and, with the top eta as 0, the logs of rows' risks and of events' hazards."""
        eta = eta[self.rows]
        eta = eta - eta.max(axis=0, initial=-np.inf)
        log_risk = eta + np.log(self.weights)[:, None]
        others = in_logs(self.surviving.onto_positions, log_risk)[self._at]
        tied = in_logs(self._failing.onto_positions, log_risk[self.events])[self._at]
        log_totals = np.logaddexp(others, tied + self._log_share)
        loss = self._mass @ log_totals - self.weights[self.events] @ eta[self.events]
        return loss, log_risk, np.log(self._mass)[:, None] - log_totals


def cox_terms(y: Floats, weights: Floats, efron: bool, eta: Floats) -> tuple[Floats, Floats]:
    """Minus the log partial likelihood (k,) and its gradient (n, k), for eta of shape (n, k).

    y is a survival table, and the weights are used as they are.
    """
    return RiskSets(y, weights, efron).terms(eta)


def cox_deviance(y: Floats, weights: Floats, efron: bool, eta: Floats) -> Floats:
    """Twice the excess of that loss over the saturated model's, for each column of eta."""
    risk_sets = RiskSets(y, weights, efron)
    return 2 * (risk_sets.loss(eta) - risk_sets.saturated_loss())
