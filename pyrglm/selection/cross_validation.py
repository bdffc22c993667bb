"""The cross-validation loop of every model."""

import math
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from functools import partial
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.crew import Crew, crew_of
from pyrglm.memory import require_memory
from pyrglm.progress import Progress
from pyrglm.selection.block_scoring import score_folds
from pyrglm.selection.curves import Curve, Score, make_curve
from pyrglm.selection.folds import Fold
from pyrglm.selection.measures import RankMeasure
from pyrglm.selection.scoring import Predictor, Scoring, score_fold
from pyrglm.threads import blas_threads

Report = TypeVar("Report")
Outcome = TypeVar("Outcome")
Advance = Callable[[int], None]


@dataclass(frozen=True)
class CrossValidated(Generic[Report]):
    curves: list[Curve]  # one per measure
    held_out: Floats | None  # with `keep`: the linear predictors, NaN for a row never held out
    reports: list[Report]  # one per fold
    scores: list[list[Score]]  # by fold, then by measure


class Workers(NamedTuple):
    crew: Crew
    progress: Progress
    steps_per_fold: int
    x_in_blocks: bool = False  # then folds take turns, with the threads on their passes
    is_long: bool = False  # whether a task stays in compiled code for long


def run_folds(tasks: Sequence[Callable[[Advance], Outcome]], workers: Workers) -> list[Outcome]:
    """Each task's outcome. A task calls `advance` as it solves lambdas.

    Tasks must be safe on threads. Under joblib's Dask backend they are sent to its workers, so
    what they do to objects here is lost.
    """
    if _is_on_cluster(workers):
        import joblib

        n_jobs = joblib.parallel.get_active_backend()[1] or -1
        return joblib.Parallel(n_jobs)(joblib.delayed(_run_apart)(task) for task in tasks)

    def advance(steps: int) -> None:
        if workers.crew.cancelled[0]:  # by an error in another fold, or Ctrl-C
            raise CancelledError
        workers.progress.advance(steps)

    return workers.crew.run([partial(task, advance) for task in tasks], workers.is_long)


def cross_validate(
    folds: Sequence[Fold],
    fit_fold: Callable[[int, Advance], tuple[Predictor, Report]],
    scoring: Scoring,
    workers: Workers,
) -> CrossValidated[Report]:
    """Fit without each fold and score on it.

    `fit_fold(k, advance)` is a task of `run_folds`. It returns fold k's predictor, with anything
    that the model wants to report.
    """
    held_out = None
    if scoring.keep:
        shape = len(scoring.y), *scoring.shape
        require_memory(8.0 * math.prod(shape), "Keeping the held-out predictions")
        held_out = np.full(shape, np.nan)
    fits = [partial(_fit, fit_fold, k, workers.steps_per_fold) for k in range(len(folds))]
    by_fold: Sequence[list[Score]]
    if workers.x_in_blocks:
        with blas_threads(workers.crew.threads):
            in_turn = workers._replace(crew=crew_of(1))
            predictors, reports = zip(*run_folds(fits, in_turn), strict=True)
            by_fold = score_folds(predictors, folds, scoring, held_out)
    else:
        shared = None if _is_on_cluster(workers) else held_out
        pairs = zip(fits, folds, strict=True)
        tasks = [partial(_fit_and_score, fit, fold, scoring, shared) for fit, fold in pairs]
        by_fold, reports, sent_back = zip(*run_folds(tasks, workers), strict=True)
        if held_out is not None and shared is None:
            for fold, rows in zip(folds, sent_back, strict=True):
                held_out[fold.test] = rows
    curves = [
        make_curve([scores[m] for scores in by_fold], isinstance(measure, RankMeasure))
        for m, measure in enumerate(scoring.measures)
    ]
    return CrossValidated(curves, held_out, list(reports), list(by_fold))


def _fit(
    fit_fold: Callable[[int, Advance], Outcome], k: int, steps: int, advance: Advance
) -> Outcome:
    """A path that ends early still takes all its steps on the bar."""

    def counting(done: int) -> None:
        nonlocal steps
        steps -= done
        advance(done)

    outcome = fit_fold(k, counting)
    advance(max(steps, 0))
    return outcome


def _fit_and_score(
    fit: Callable[[Advance], tuple[Predictor, Report]],
    fold: Fold,
    scoring: Scoring,
    held_out: Floats | None,
    advance: Advance,
) -> tuple[list[Score], Report, Floats | None]:
    """Kept predictions go into `held_out`. Another machine has none, and returns them last."""
    own = np.empty((len(scoring.y), *scoring.shape)) if scoring.keep and held_out is None else None
    with blas_threads(1):
        predictor, report = fit(advance)
        scores = score_fold(predictor, fold, scoring, held_out if own is None else own)
    return scores, report, None if own is None else own[fold.test]


def _is_on_cluster(workers: Workers) -> bool:
    """Whether the caller has chosen joblib's Dask backend, and x can be sent there."""
    if workers.x_in_blocks or (joblib := sys.modules.get("joblib")) is None:
        return False
    return type(joblib.parallel.get_active_backend()[0]).__name__ == "DaskDistributedBackend"


def _run_apart(task: Callable[[Advance], Outcome]) -> Outcome:
    with blas_threads(1):
        return task(lambda steps: None)
