"""What a Cox fit gives beyond its coefficients: hazards, residuals and survival functions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.arrays import Floats
from pyrglm.inputs.values import as_dense_numbers
from pyrglm.models.grpreg.settings import Rows
from pyrglm.results.frozen import FrozenArrays
from pyrglm.survival.likelihood import RiskSets, by_blocks

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NEWTON_STEPS = 50
_LARGEST_EXPONENT = 300.0


class Hazards:
    """Sums over the risk sets of some rows. Linear predictors are rows by solutions."""

    def __init__(self, rows: Rows) -> None:
        self._y, self._weights = rows.y, rows.weights
        self._sets = sets = RiskSets(rows.y, rows.weights, False)
        self.time = sets.time
        self._events, self._at = sets.rows[sets.events], sets.last[sets.events]
        self._is_tied = np.bincount(self._at, minlength=len(self.time))[:, None] > 1

    def curvatures(self, eta: Floats) -> Floats:
        """The diagonal of the Hessian of minus the log partial likelihood."""
        return by_blocks(self._curvatures, eta)

    def _curvatures(self, eta: Floats) -> Floats:
        risks, failed = relative_risk(eta), self._sets.failed[:, None]
        at_risk = np.where(failed > 0, self._surviving(risks) + self._failing(risks), 1.0)
        steps = failed / at_risk
        hazards, squares = self._while_at_risk(steps), self._while_at_risk(steps / at_risk)
        return self._weights[:, None] * risks * (hazards - risks * squares)

    def log_survival_steps(self, eta: Floats) -> Floats:
        """At each time, the log of the chance that a row whose eta is 0 survives it.

        This is Kalbfleisch and Prentice's estimate. With u minus that log, the sum over the events
        of weight * risk / (exp(u risk) - 1) equals the risk of the rows that survive the time.
        """
        risks = relative_risk(eta)
        surviving, failing = self._surviving(risks), self._failing(risks)
        failed, own = self._sets.failed[:, None], risks[self._events]
        is_solved = (failed > 0) & (surviving > 0)
        # Exact if the events have equal risks, and otherwise below the root, as Newton needs.
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            u = np.where(is_solved, np.log1p(failing / surviving) * failed / failing, 1.0)
            u = np.where(is_solved & self._is_tied, failed / (surviving + failing), u)
            for _ in range(_NEWTON_STEPS if self._is_tied.any() else 0):
                terms = own / np.expm1(u[self._at] * own)
                total, slope = self._by_time(terms), self._by_time(terms * (terms + own))
                step = np.where(is_solved, np.log(total / surviving) * total / slope, 0.0)
                u += np.nan_to_num(step)
                if not (np.abs(step) > 1e-12 * u).any():
                    break
        return np.where(is_solved, -u, np.where(failed > 0, -np.inf, 0.0))

    def deviance_residuals(self, eta: Floats) -> Floats:
        """From the cumulative hazard that `predict` gives."""
        return by_blocks(self._deviance_residuals, eta)

    def _deviance_residuals(self, eta: Floats) -> Floats:
        steps = -np.expm1(self.log_survival_steps(eta))
        expected, event = relative_risk(eta) * self._while_at_risk(steps), self._y[:, 2:3]
        logs = np.log(np.where((event > 0) & (expected > 0), expected, 1.0))
        halves = np.maximum(expected - event - logs, 0.0) * self._weights[:, None]
        return np.sign(event - expected) * np.sqrt(2 * halves)

    def _surviving(self, risks: Floats) -> Floats:
        sets = self._sets
        return sets.surviving.onto_positions(risks[sets.rows] * sets.weights[:, None])

    def _failing(self, risks: Floats) -> Floats:
        return self._by_time(risks[self._events])

    def _by_time(self, by_event: Floats) -> Floats:
        return self._sets.by_time(np.add, by_event * self._weights[self._events, None])

    def _while_at_risk(self, by_time: Floats) -> Floats:
        total = np.zeros((len(self._y), by_time.shape[1]))
        total[self._sets.rows] = self._sets.surviving.over_positions(by_time)
        total[self._events] += by_time[self._at]
        return total


def relative_risk(eta: Floats) -> Floats:
    return np.exp(eta.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT))


@dataclass(frozen=True, eq=False, repr=False)
class StepFunction(FrozenArrays):
    """One row's survival or cumulative hazard, as a right-continuous function of time.

    Attributes
    ----------
    time : array
        The distinct times of the fit. Past the last, the function is NaN.
    type : {"survival", "hazard"}
    """

    time: Floats
    type: str
    _baseline: Floats  # the log of the survival or the hazard itself, from before the first time
    _risk: float

    @property
    def values(self) -> Floats:
        """At each of `time`."""
        return self(self.time)

    def __call__(self, t: ArrayLike) -> Any:
        times = as_dense_numbers(t, "t")
        values = self._risk * self._baseline[self.time.searchsorted(times, "right")]
        values = np.exp(values) if self.type == "survival" else values
        return np.where(times <= self.time[-1], values, np.nan)[()]

    def plot(self, alpha: float = 1.0, **options: Any) -> "Axes":
        """As `StepFunctions.plot`."""
        return StepFunctions([self]).plot(alpha, **options)

    def __repr__(self) -> str:
        return f"StepFunction({self.type}, up to time {self.time[-1]:g})"


class StepFunctions(list[StepFunction]):
    """A list with one function of time for each row."""

    def plot(
        self,
        alpha: float = 1.0,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        **style: Any,
    ) -> "Axes":
        """Draw each function. `alpha` is the opacity, and `style` holds properties of lines."""
        from pyrglm.plots.axes import Titles
        from pyrglm.plots.grouped import plot_steps

        times = np.append(min(0.0, self[0].time[0] - 1e-300), self[0].time)
        name = "Survival" if self[0].type == "survival" else "Cumulative hazard"
        heights = np.array([function(times) for function in self])
        titles = Titles(main, xlab, ylab)
        return plot_steps(times, (heights, name), ax, titles, {"alpha": alpha} | style)


def step_functions(rows: Rows, eta: Floats, new_eta: Floats, kind: str) -> StepFunctions:
    """For one solution. The new rows' predictor has the same centre as the fitted rows'."""
    hazards = Hazards(rows)
    steps = hazards.log_survival_steps(eta[:, None])[:, 0]
    baseline = np.append(0.0, np.cumsum(steps if kind == "survival" else -np.expm1(steps)))
    risks: Sequence[float] = relative_risk(new_eta).tolist()
    return StepFunctions(StepFunction(hazards.time, kind, baseline, risk) for risk in risks)


def median_times(rows: Rows, eta: Floats, new_eta: Floats) -> Floats:
    """New rows by solutions: the first time with survival under a half, or NaN if there is none."""
    hazards = Hazards(rows)
    falls = -np.cumsum(by_blocks(hazards.log_survival_steps, eta), axis=0)
    halved = np.log(2) * (1 + 1e-12) / relative_risk(new_eta)
    places = [
        fall.searchsorted(need, "right") for fall, need in zip(falls.T, halved.T, strict=True)
    ]
    return np.append(hazards.time, np.nan)[np.array(places).T]
