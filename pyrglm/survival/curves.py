"""Survival curves of a Cox model: exp(-cumulative hazard), from Efron's baseline, as in R."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.frames import list_some
from pyrglm.inputs.labels import as_labels
from pyrglm.inputs.options import flag
from pyrglm.inputs.survival import Surv
from pyrglm.inputs.vectors import one_per_row
from pyrglm.results.frozen import FrozenArrays, FrozenDict
from pyrglm.results.tables import Printed, Summary, format_column
from pyrglm.survival.likelihood import RiskSets

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HALF_TOLERANCE = 1.5e-8


class Curve(NamedTuple):
    """One curve of a `SurvivalCurves`."""

    label: str
    n: int
    time: Floats
    surv: Floats
    cumhaz: Floats
    n_event: Floats
    n_censor: Floats

    def median(self) -> float:
        below = np.flatnonzero(self.surv < 0.5 + _HALF_TOLERANCE)
        if not len(below):
            return np.nan
        beyond = below[self.surv[below] < 0.5 - _HALF_TOLERANCE]
        # A curve that rests at one half has its median in the middle of that stretch.
        return float(self.time[below[0]] + self.time[beyond[0] if len(beyond) else below[0]]) / 2


@dataclass(frozen=True, eq=False, repr=False)
class SurvivalCurves(Printed, FrozenArrays):
    """Estimated survival, as R's `survfit` object. With strata, the curves are joined end to end.

    Attributes
    ----------
    time : (t,) array
        Every distinct time of an event or of censoring.
    surv, cumhaz : (t,) or (t, new rows) array
        Survival and cumulative hazard just after each time. Several new rows get a column each,
        unless each has its own stratum.
    n_risk, n_event, n_censor : (t,) array
        The weight at risk, failing and censored at each time.
    n : array
        The number of rows behind each stretch of `time`.
    strata : dict or None
        The length of each stretch: by stratum, or by new row if `newstrata` was given.
    """

    time: Floats
    surv: Floats
    cumhaz: Floats
    n_risk: Floats
    n_event: Floats
    n_censor: Floats
    n: Ints
    strata: dict[Any, int] | None

    @property
    def median(self) -> Floats:
        """When each curve falls to one half, or NaN if it never does; in the printed order."""
        return np.array([curve.median() for curve in self._curves()])

    def plot(
        self,
        *,
        cumhaz: bool = False,
        mark_time: bool = False,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        **style: Any,
    ) -> "Axes":
        """Draw each curve as steps, and return the axes.

        Parameters
        ----------
        cumhaz : bool
            Draw the cumulative hazard in place of survival.
        mark_time : bool
            Mark the times at which rows were censored.
        ax : matplotlib Axes, optional
            Where to draw. By default, a new figure.
        main, xlab, ylab : str, optional
            The title and the axis labels.
        **style
            Properties of the lines, such as `linewidth`.
        """
        from pyrglm.plots.axes import Titles
        from pyrglm.plots.survival import Steps, plot_survival

        cumhaz, mark_time = flag(cumhaz, "cumhaz"), flag(mark_time, "mark_time")
        curves = [
            Steps(curve.label, curve.time, curve.cumhaz if cumhaz else curve.surv, curve.n_censor)
            for curve in self._curves()
        ]
        return plot_survival(curves, cumhaz, mark_time, ax, Titles(main, xlab, ylab), style)

    def _curves(self) -> list[Curve]:
        lengths = self.strata or {"": len(self.time)}
        stretches = [slice(*ends) for ends in pairwise(np.cumsum([0, *lengths.values()]))]
        surv, cumhaz = (field.reshape(len(self.time), -1) for field in (self.surv, self.cumhaz))
        return [
            Curve(
                f"{label}{', ' if self.strata else ''}{k}" if self.surv.ndim == 2 else str(label),
                int(n),
                self.time[part],
                surv[part, k],
                cumhaz[part, k],
                self.n_event[part],
                self.n_censor[part],
            )
            for k in range(surv.shape[1])
            for label, n, part in zip(lengths, self.n, stretches, strict=True)
        ]

    def _summary(self) -> Summary:
        curves = self._curves()
        medians = format_column(self.median, 3)
        columns = {
            "n": [str(curve.n) for curve in curves],
            "events": format_column((curve.n_event.sum() for curve in curves), 3),
            "median": [median.replace("nan", "NA") for median in medians],
        }
        return Summary(["Survival curves"], [curve.label for curve in curves], columns, [])


def survival_curves(
    y: Surv,
    weights: Floats,
    eta: Floats,
    new_eta: Floats | None = None,
    newstrata: Any = None,
    offset: Floats | None = None,
    sets: RiskSets | None = None,
) -> SurvivalCurves:
    """The curves of rows with predictors `new_eta`, under a model that gave y's rows `eta`.

    Both include any offset. Without `new_eta` the curves are at the mean row. Without `newstrata`,
    each new row gets a curve in every stratum. Rows of weight 0 take no part. Calls on the same
    rows can share their `sets`, under Efron's rule.
    """
    if newstrata is not None and new_eta is None:
        raise ValueError("newstrata needs newx: it gives the stratum of each new row.")
    if new_eta is None:
        new_eta = np.array([_mean_row(y, weights, eta, offset)])
    sets = sets or RiskSets(y.table, weights, efron=True)
    codes, starts, lengths = np.unique(sets.stratum, return_index=True, return_counts=True)
    steps = np.split(sets.log_hazard(eta), starts[1:])
    baseline = np.concatenate([np.logaddexp.accumulate(part) for part in steps])
    labels = None if y.levels is None else y.levels[codes].tolist()

    if newstrata is None:
        chosen, places = np.arange(len(codes)), np.arange(len(baseline))
        log_hazard = baseline + new_eta if len(new_eta) == 1 else baseline[:, None] + new_eta
    else:
        chosen = _stratum_positions(newstrata, labels, len(new_eta))
        places = np.concatenate([starts[k] + np.arange(lengths[k]) for k in chosen])
        log_hazard = baseline[places] + np.repeat(new_eta, lengths[chosen])
        labels = list(range(len(new_eta)))
    with np.errstate(over="ignore"):
        cumhaz = np.exp(log_hazard)
    censored = sets.weights * (1 - y.event[sets.rows])
    sizes = lengths[chosen].tolist()
    return SurvivalCurves(
        time=sets.time[places],
        surv=np.exp(-cumhaz),
        cumhaz=cumhaz,
        n_risk=(sets.surviving.onto_positions(sets.weights[:, None])[:, 0] + sets.failed)[places],
        n_event=sets.failed[places],
        n_censor=np.bincount(sets.last, censored).astype(np.float64)[places],
        n=np.bincount(sets.stratum[sets.last])[codes[chosen]],
        strata=None if labels is None else FrozenDict(zip(labels, sizes, strict=True)),
    )


def _mean_row(y: Surv, weights: Floats, eta: Floats, offset: Floats | None) -> float:
    """The weighted mean of eta; but for start-stop data R weighs only its offset."""
    if y.start is None:
        return float(np.average(eta, weights=weights))
    offset = np.zeros(len(y)) if offset is None else offset
    return float((eta - offset)[weights > 0].mean() + np.average(offset, weights=weights))


def _stratum_positions(newstrata: Any, known: list[Any] | None, rows: int) -> Ints:
    if known is None:
        raise ValueError("newstrata was given, but y has no strata.")
    codes, levels = as_labels(
        [newstrata] if np.isscalar(newstrata) else newstrata, "newstrata", None
    )
    one_per_row(codes, "newstrata", rows, "newx")
    position = {label: k for k, label in enumerate(known)}
    if unseen := [label for label in levels.tolist() if label not in position]:
        raise ValueError(
            f"newstrata has labels that y does not: {list_some(unseen)}. "
            f"The strata are {list_some(known)}."
        )
    return np.array([position[label] for label in levels.tolist()])[codes]
