"""The Cox partial likelihood in plain NumPy. It shares no code with the solver, which it checks."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.survival.ranges import Ranges, sum_runs

_BLOCK = 1 << 16  # entries of eta at a time, which keeps the temporaries in cache
_SAFE_SPREAD = 500.0  # of logarithms whose exponentials can share one scale


class _Arithmetic(NamedTuple):
    """Positive numbers, held as they are or as logarithms."""

    add: np.ufunc
    multiply: np.ufunc
    divide: np.ufunc
    from_log: np.ufunc
    to_log: np.ufunc
    to_plain: np.ufunc


_PLAIN = _Arithmetic(np.add, np.multiply, np.divide, np.exp, np.log, np.positive)
_LOGS = _Arithmetic(np.logaddexp, np.add, np.subtract, np.positive, np.positive, np.exp)


class _Evaluation(NamedTuple):
    """Each row's risk and each event's denominator, over exp(shift), as `numbers` holds them."""

    loss: Floats
    numbers: _Arithmetic
    shift: Floats
    risk: Floats
    denominators: Floats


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
        self.failed = np.zeros(len(keys))
        np.add.at(self.failed, at, self.weights[self.events])
        fresh = at != np.append(-1, at[:-1])
        self._tie_starts, self._tie = np.flatnonzero(fresh), np.cumsum(fresh) - 1
        tied = np.bincount(self._tie)[self._tie]
        self._mass = self.failed[at] / tied
        place_in_tie = np.arange(len(at)) - self._tie_starts[self._tie]
        self._log_share = np.log1p(-(efron * place_in_tie) / tied)[:, None]

    def loss(self, eta: Floats) -> Floats:
        """Minus the log partial likelihood of each column."""
        return by_blocks(lambda block: self._evaluate(block).loss, eta)

    def event_losses(self, eta: Floats) -> Floats:
        """For each of `events` and each column, the log of its denominator less its own eta."""

        def losses(block: Floats) -> Floats:
            _, numbers, shift, _, denominators = self._evaluate(block)
            return numbers.to_log(denominators) + (shift - block[self.rows[self.events]])

        return by_blocks(losses, eta)

    def terms(self, eta: Floats) -> tuple[Floats, Floats]:
        """`loss`, and its gradient."""
        loss, gradient = np.empty(eta.shape[1]), np.zeros(eta.shape)
        for part in _blocks(eta):
            loss[part], numbers, _, risk, denominators = self._evaluate(eta[:, part])
            add, multiply = numbers.add, numbers.multiply
            steps = self._steps(numbers, denominators)
            exposure = self.surviving.over_positions(self.by_time(add, steps), add)
            own = self._within_ties(add, multiply(steps, numbers.from_log(self._log_share)))
            exposure[self.events] = add(exposure[self.events], own)
            gradient[self.rows, part] = numbers.to_plain(multiply(risk, exposure))
        gradient[self.rows[self.events]] -= self.weights[self.events, None]
        return loss, gradient

    def log_hazard(self, eta: Floats) -> Floats:
        """At each time, the log of the step in the cumulative hazard of a row whose eta is 0."""
        _, numbers, shift, _, denominators = self._evaluate(eta[:, None])
        log_steps = numbers.to_log(self._steps(numbers, denominators))
        return self.by_time(np.logaddexp, log_steps)[:, 0] - shift

    def _evaluate(self, eta: Floats) -> _Evaluation:
        eta = eta[self.rows]
        shift = eta.max(axis=0, initial=-np.inf)
        eta -= shift
        log_risk = eta + np.log(self.weights)[:, None]
        extreme = max(log_risk.max(initial=0.0), -log_risk.min(initial=0.0))
        numbers = _PLAIN if extreme < _SAFE_SPREAD else _LOGS
        add, risk = numbers.add, numbers.from_log(log_risk)
        tied = self._within_ties(add, risk[self.events])
        denominators = add(
            self.surviving.onto_positions(risk, add)[self._at],
            numbers.multiply(tied, numbers.from_log(self._log_share)),
        )
        loss = self._mass @ numbers.to_log(denominators)
        loss -= self.weights[self.events] @ eta[self.events]
        return _Evaluation(loss, numbers, shift, risk, denominators)

    def _steps(self, numbers: _Arithmetic, denominators: Floats) -> Floats:
        """What each event adds to the cumulative hazard."""
        return numbers.divide(numbers.from_log(np.log(self._mass))[:, None], denominators)

    def _within_ties(self, add: np.ufunc, by_event: Floats) -> Floats:
        return sum_runs(add, by_event, self._tie_starts)[self._tie]

    def by_time(self, add: np.ufunc, by_event: Floats) -> Floats:
        total = np.full((len(self.time), by_event.shape[1]), add.identity, dtype=np.float64)
        total[self._at[self._tie_starts]] = sum_runs(add, by_event, self._tie_starts)
        return total


def by_blocks(function: Callable[[Floats], Floats], eta: Floats) -> Floats:
    """A function of each column of eta, taken a few columns at a time."""
    return np.concatenate([function(eta[:, part]) for part in _blocks(eta)], axis=-1)


def _blocks(eta: Floats) -> list[slice]:
    width = max(8, _BLOCK // len(eta))
    return [slice(k, k + width) for k in range(0, eta.shape[1], width)]


def cox_terms(y: Floats, weights: Floats, efron: bool, eta: Floats) -> tuple[Floats, Floats]:
    """Minus the log partial likelihood (k,) and its gradient (n, k), for eta of shape (n, k).

    y is a survival table, and the weights are used as they are.
    """
    return RiskSets(y, weights, efron).terms(eta)
