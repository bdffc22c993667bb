"""The cross-validation loop of every model."""

import math
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.memory import require_memory
from pyrglm.progress import Progress
from pyrglm.selection.block_scoring import score_folds
from pyrglm.selection.curves import Curve, Score, make_curve
from pyrglm.selection.folds import Fold
from pyrglm.selection.measures import RankMeasure
from pyrglm.selection.scoring import Predictor, Scoring, score_fold
from pyrglm.threads import blas_threads, wait_for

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
    threads: int
    progress: Progress
    steps_per_fold: int
    x_in_blocks: bool = False  # then folds take turns, with the threads on their passes


def cross_validate(
    folds: Sequence[Fold],
    fit_fold: Callable[[int, Advance], tuple[Predictor, Report]],
    scoring: Scoring,
    workers: Workers,
) -> CrossValidated[Report]:
    """Fit without each fold and score on it.

    `fit_fold(k, advance)` fits fold k, calls `advance` as it solves lambdas, and returns its
    predictor with anything that the model wants to report. It must be safe on threads. Under
    joblib's Dask backend it is sent to workers, so what it does to objects here is lost.
    """
    held_out = None
    if scoring.keep:
        shape = len(scoring.y), *scoring.shape
        require_memory(8.0 * math.prod(shape), "Keeping the held-out predictions")
        held_out = np.full(shape, np.nan)
    by_fold: Sequence[list[Score]]
    if workers.x_in_blocks:
        with blas_threads(workers.threads):
            fits = _on_threads(fit_fold, len(folds), workers._replace(threads=1))
            predictors, reports = zip(*fits, strict=True)
            by_fold = score_folds(predictors, folds, scoring, held_out)
    elif _has_dask_backend():
        by_fold, reports = zip(
            *_on_cluster(fit_fold, folds, scoring, workers, held_out), strict=True
        )
    else:

        def fit_and_score(k: int, advance: Advance) -> tuple[list[Score], Report]:
            with blas_threads(1):
                predictor, report = fit_fold(k, advance)
                return score_fold(predictor, folds[k], scoring, held_out), report

        by_fold, reports = zip(*_on_threads(fit_and_score, len(folds), workers), strict=True)
    curves = [
        make_curve([scores[m] for scores in by_fold], isinstance(measure, RankMeasure))
        for m, measure in enumerate(scoring.measures)
    ]
    return CrossValidated(curves, held_out, list(reports), list(by_fold))


def _on_threads(
    work: Callable[[int, Advance], Outcome], count: int, workers: Workers
) -> list[Outcome]:
    cancelled = Event()

    def run(k: int) -> Outcome:
        remaining = workers.steps_per_fold

        def advance(steps: int) -> None:
            nonlocal remaining
            if cancelled.is_set():
                raise CancelledError
            remaining -= steps
            workers.progress.advance(steps)

        outcome = work(k, advance)
        advance(max(remaining, 0))
        return outcome

    if workers.threads == 1:
        return [run(k) for k in range(count)]
    with blas_threads(1), ThreadPoolExecutor(workers.threads, "pyrglm-fold") as executor:
        try:
            futures = [executor.submit(run, k) for k in range(count)]
            wait_for(futures)
        except BaseException:  # an error or Ctrl-C stops the other folds at their next lambda
            cancelled.set()
            executor.shutdown(cancel_futures=True)
            raise
    return [future.result() for future in futures]


def _has_dask_backend() -> bool:
    """Whether the caller has chosen that backend of joblib's."""
    if (joblib := sys.modules.get("joblib")) is None:
        return False
    return type(joblib.parallel.get_active_backend()[0]).__name__ == "DaskDistributedBackend"


def _on_cluster(
    fit_fold: Callable[[int, Advance], tuple[Predictor, Report]],
    folds: Sequence[Fold],
    scoring: Scoring,
    workers: Workers,
    held_out: Floats | None,
) -> list[tuple[list[Score], Report]]:
    import joblib

    n_jobs = joblib.parallel.get_active_backend()[1] or -1
    calls = (joblib.delayed(_run_apart)(fit_fold, k, fold, scoring) for k, fold in enumerate(folds))
    outcomes = []
    for fold, (*outcome, kept) in zip(folds, joblib.Parallel(n_jobs)(calls), strict=True):
        if held_out is not None:
            held_out[fold.test] = kept
        workers.progress.advance(workers.steps_per_fold)
        outcomes.append(tuple(outcome))
    return outcomes


def _run_apart(
    fit_fold: Callable[[int, Advance], tuple[Predictor, Report]],
    k: int,
    fold: Fold,
    scoring: Scoring,
) -> tuple[list[Score], Report, Floats | None]:
    held_out = np.empty((len(scoring.y), *scoring.shape)) if scoring.keep else None
    with blas_threads(1):
        predictor, report = fit_fold(k, lambda steps: None)
        scores = score_fold(predictor, fold, scoring, held_out)
    return scores, report, None if held_out is None else held_out[fold.test]
