"""The cross-validation loop of every model."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.progress import Progress
from pyrglm.selection.curves import Curve, Score, make_curve, pool
from pyrglm.selection.folds import Fold
from pyrglm.selection.measures import Measure, RankMeasure, RowMeasure
from pyrglm.threads import wait_for

Report = TypeVar("Report")
Advance = Callable[[int], None]
# Given rows and a slice of the lambdas: blocks of those rows, each with its linear predictor.
Predictor = Callable[[Ints, slice], Iterator[tuple[Ints, Floats]]]

_RANK_BLOCK = 1 << 18  # predictions that are sorted at a time


@dataclass(frozen=True)
class Scoring:
    """How held-out rows are judged."""

    y: Floats
    weights: Floats
    rank_weights: (
        Floats  # a row's part in its fold's weight, when folds' rank measures are averaged
    )
    measures: Sequence[Measure]
    n_lambda: int
    grouped: bool  # standard errors between folds, not between rows
    keep: bool


@dataclass(frozen=True)
class CrossValidated(Generic[Report]):
    curves: list[Curve]  # one per measure
    held_out: Floats | None  # with `keep`: rows by lambdas, NaN for a row never held out
    reports: list[Report]  # one per fold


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
    held_out = np.full((len(scoring.y), scoring.n_lambda), np.nan) if scoring.keep else None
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
        return _score_fold(predictor, folds[k].test, scoring, held_out), report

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
    return CrossValidated(curves, held_out, [report for _, report in outcomes])


def _score_fold(
    predictor: Predictor, test: Ints, scoring: Scoring, held_out: Floats | None
) -> list[Score]:
    blocks: dict[RowMeasure, list[Score]] = {
        measure: [] for measure in scoring.measures if isinstance(measure, RowMeasure)
    }
    if blocks or held_out is not None:
        for rows, eta in predictor(test, slice(None)):
            if held_out is not None:
                held_out[rows] = eta
            for measure, scores in blocks.items():
                scores.append(_score_rows(measure, rows, eta, scoring))
    return [
        pool(blocks[measure])
        if isinstance(measure, RowMeasure)
        else _score_ranks(measure, predictor, test, scoring)
        for measure in scoring.measures
    ]


def _score_rows(measure: RowMeasure, rows: Ints, eta: Floats, scoring: Scoring) -> Score:
    weights = scoring.weights[rows]
    total = float(weights.sum())
    weights /= total or 1.0
    loss = measure.loss(scoring.y[rows][:, None], eta)
    mean = weights @ loss
    variance = None if scoring.grouped else weights @ np.square(loss - mean)
    return Score(total, len(rows), mean, variance)


def _score_ranks(measure: RankMeasure, predictor: Predictor, test: Ints, scoring: Scoring) -> Score:
    y, weights = scoring.y[test], scoring.weights[test]
    mean = np.empty(scoring.n_lambda)
    step = max(1, _RANK_BLOCK // len(test))
    for start in range(0, scoring.n_lambda, step):
        lambdas = slice(start, start + step)
        eta = np.concatenate([block for _, block in predictor(test, lambdas)])
        mean[lambdas] = measure.score(y, eta, weights)
    if np.isnan(mean[0]):
        return Score(0.0, len(test), np.zeros_like(mean), None)
    return Score(float(scoring.rank_weights[test].sum()), len(test), mean, None)
