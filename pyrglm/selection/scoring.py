"""The scores of one fold's held-out rows."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.selection.curves import Score, pool
from pyrglm.selection.folds import Fold
from pyrglm.selection.measures import JointMeasure, Measure, RankMeasure, RowMeasure
from pyrglm.warn import warn

# Given rows and some of the solutions: blocks of those rows, each with its linear predictor.
Predictor = Callable[[Ints, slice | Ints], Iterator[tuple[Ints, Floats]]]

_BLOCK = 1 << 18  # predictions held at a time, for a measure that needs all rows at once
_MIN_SOLUTIONS = 25  # in such a block, so that they share the work on x and y


@dataclass(frozen=True)
class Scoring:
    """How held-out rows are judged."""

    y: Floats
    weights: Floats
    rank_weights: Floats  # a row's part in its fold's weight, when rank measures are averaged
    measures: Sequence[Measure]
    shape: tuple[int, ...]  # of one row's predictions: the responses if several, then solutions
    # Row measures: standard errors between folds, not rows. Joint ones: what a fold adds.
    grouped: bool
    keep: bool


def score_fold(
    predictor: Predictor, fold: Fold, scoring: Scoring, held_out: Floats | None
) -> list[Score]:
    """A score for each measure. The predictions go into `held_out`, if that is given."""
    blocks: dict[RowMeasure, list[Score]] = {
        measure: [] for measure in scoring.measures if isinstance(measure, RowMeasure)
    }
    with np.errstate(all="ignore"):  # a prediction that its family cannot make scores NaN
        if blocks or held_out is not None:
            for rows, eta in predictor(fold.test, slice(None)):
                if held_out is not None:
                    held_out[rows] = eta
                y, weights = scoring.y[rows], scoring.weights[rows]
                for measure, parts in blocks.items():
                    parts.append(score_rows(measure, y, eta, weights, not scoring.grouped))
        scores = []
        for wanted in scoring.measures:
            if isinstance(wanted, RowMeasure):
                scores.append(pool(blocks[wanted]))
            elif isinstance(wanted, RankMeasure):
                scores.append(_score_ranks(wanted, predictor, fold.test, scoring))
            else:
                scores.append(_score_jointly(wanted, predictor, fold, scoring))
    return scores


def score_rows(
    measure: RowMeasure, y: Floats, eta: Floats, weights: Floats, with_variance: bool = False
) -> Score:
    total = float(weights.sum())
    shares = weights / (total or 1.0)
    loss = measure.loss(y[..., None], eta)
    mean = shares @ loss
    if math.isfinite(mean.sum()):
        variance = shares @ np.square(loss - mean) if with_variance else None
        return Score(total, len(y), mean, variance)
    # As in R, a row takes no part where its prediction is impossible, such as a negative mean.
    counts = np.isfinite(loss) | (weights == 0)[:, None]
    loss[~np.isfinite(loss)] = 0.0
    counted = weights @ counts
    by_row = weights[:, None] * counts / np.where(counted > 0, counted, 1.0)
    mean = (by_row * loss).sum(axis=0)
    variance = (by_row * np.square(loss - mean)).sum(axis=0) if with_variance else None
    return Score(total, len(y), mean, variance, None if counts.all() else counted)


def warn_of_omitted_rows(measure: Measure) -> None:
    warn(
        f"The {measure.name} leaves out rows whose predicted mean the family cannot have, so it "
        "flatters those fits. A link such as 'log' avoids this."
    )


def _score_ranks(measure: RankMeasure, predictor: Predictor, test: Ints, scoring: Scoring) -> Score:
    y, weights = scoring.y[test], scoring.weights[test]
    mean = _by_blocks(lambda eta: measure.score(y, eta, weights), predictor, test, scoring)
    if np.isnan(mean[0]):
        return Score(0.0, len(test), np.zeros_like(mean), None)
    return Score(float(scoring.rank_weights[test].sum()), len(test), mean, None)


def _score_jointly(
    measure: JointMeasure, predictor: Predictor, fold: Fold, scoring: Scoring
) -> Score:
    rows = fold.test
    if scoring.grouped:
        rows = np.concatenate((np.delete(np.arange(len(scoring.y)), fold.left_out), rows))
    y, weights, trained = scoring.y[rows], scoring.weights[rows], len(rows) - len(fold.test)

    def added(eta: Floats) -> Floats:
        total = measure.total(y, eta, weights)
        if trained:
            total = total - measure.total(y[:trained], eta[:trained], weights[:trained])
        return total

    if not (weight := float(weights[trained:].sum())):
        return Score(0.0, len(fold.test), np.zeros(scoring.shape[-1]), None)
    return Score(weight, len(fold.test), _by_blocks(added, predictor, rows, scoring) / weight, None)


def _by_blocks(
    score: Callable[[Floats], Floats], predictor: Predictor, rows: Ints, scoring: Scoring
) -> Floats:
    """`score` of all these rows at each solution, taking a bounded number of those at a time."""
    scores = np.empty(scoring.shape[-1])
    step = max(_MIN_SOLUTIONS, _BLOCK // len(rows))
    for start in range(0, len(scores), step):
        at = slice(start, start + step)
        scores[at] = score(np.concatenate([block for _, block in predictor(rows, at)]))
    return scores
