"""The cross-validation loop of every model."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.progress import Progress
from pyrglm.selection.curves import Curve, Score, make_curve
from pyrglm.selection.folds import Fold
from pyrglm.selection.measures import RankMeasure
from pyrglm.selection.scoring import Predictor, Scoring, score_fold
from pyrglm.threads import wait_for

Report = TypeVar("Report")
Advance = Callable[[int], None]


@dataclass(frozen=True)
class CrossValidated(Generic[Report]):
    curves: list[Curve]  # one per measure
    held_out: Floats | None  # with `keep`: the linear predictors, NaN for a row never held out
    reports: list[Report]  # one per fold
    scores: list[list[Score]]  # by fold, then by measure


class Workers(NamedTuple):
    threads: int
    progress: Progress
    steps_per_fold: int


def cross_validate(
    folds: Sequence[Fold],
    fit_fold: Callable[[int, Advance], tuple[Predictor, Report]],
    scoring: Scoring,
    workers: Workers,
) -> CrossValidated[Report]:
    """Fit without each fold and score on it.

    `fit_fold(k, advance)` fits fold k, calls `advance` as it solves lambdas, and returns its
    predictor with anything that the model wants to report. It must be safe on threads.
    """
    held_out = np.full((len(scoring.y), *scoring.shape), np.nan) if scoring.keep else None
    cancelled = Event()

    def run(k: int) -> tuple[list[Score], Report]:
        remaining = workers.steps_per_fold

        def advance(steps: int) -> None:
            nonlocal remaining
            if cancelled.is_set():
                raise CancelledError
            remaining -= steps
            workers.progress.advance(steps)

        predictor, report = fit_fold(k, advance)
        advance(max(remaining, 0))
        return score_fold(predictor, folds[k], scoring, held_out), report

    if workers.threads == 1:
        outcomes = [run(k) for k in range(len(folds))]
    else:
        with ThreadPoolExecutor(workers.threads, "pyrglm-fold") as executor:
            try:
                futures = [executor.submit(run, k) for k in range(len(folds))]
                wait_for(futures)
            except BaseException:  # an error or Ctrl-C stops the other folds at their next lambda
                cancelled.set()
                executor.shutdown(cancel_futures=True)
                raise
        outcomes = [future.result() for future in futures]
    curves = [
        make_curve([scores[m] for scores, _ in outcomes], isinstance(measure, RankMeasure))
        for m, measure in enumerate(scoring.measures)
    ]
    reports, by_fold = [report for _, report in outcomes], [scores for scores, _ in outcomes]
    return CrossValidated(curves, held_out, reports, by_fold)
