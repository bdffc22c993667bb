"""From the folds' scores to the CV curve and the two lambdas that it chooses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.options import choice

# Equal error counts tie despite rounding, and so do the equal fits on a concave penalty's plateau.
_TIE = 1e-10
RULES = ("lambda.min", "lambda.1se")  # in the order of `Curve.choose`


class Score(NamedTuple):
    """A measure on some rows, per lambda."""

    weight: float
    rows: int
    mean: Floats
    variance: Floats | None  # between the rows, if that is wanted
    counted: Floats | None = None  # if some rows have no finite loss, the weight of the others


class Curve(NamedTuple):
    mean: Floats
    standard_error: Floats
    larger_is_better: bool
    unscored_folds: int
    omits_rows: bool  # that have no finite loss at some lambda

    def part(self, at: slice | Ints) -> "Curve":
        return self._replace(mean=self.mean[at], standard_error=self.standard_error[at])

    def choose(self) -> tuple[int, int]:
        """The first position at the best mean, and the first within one standard error of it."""
        loss = -self.mean if self.larger_is_better else self.mean
        lowest = loss.min()
        lowest += _TIE * abs(lowest)
        best = int(np.argmax(loss <= lowest))
        return best, int(np.argmax(loss <= lowest + self.standard_error[best]))


def read_rule(value: str, name: str) -> int:
    """Which of the two choices is named."""
    return RULES.index(choice(value, name, RULES))


def pool(scores: Sequence[Score]) -> Score:
    """The score of all these rows together."""
    if len(scores) == 1:
        return scores[0]
    weights = np.array([score.weight for score in scores])
    means = np.array([score.mean for score in scores])
    total = float(weights.sum())
    shares = weights[:, None] / (total or 1.0)
    counted: Floats | None = None
    if any(score.counted is not None for score in scores):
        parts = np.array([_counted(score) for score in scores])
        counted = parts.sum(axis=0)
        shares = parts / np.where(counted > 0, counted, 1.0)
    mean = (shares * means).sum(axis=0)
    variance = None
    if scores[0].variance is not None:
        within = np.array([score.variance for score in scores])
        variance = (shares * (within + np.square(means - mean))).sum(axis=0)
    return Score(total, sum(score.rows for score in scores), mean, variance, counted)


def _counted(score: Score) -> Floats:
    return np.full_like(score.mean, score.weight) if score.counted is None else score.counted


def _as_one_row(fold: Score, none_within: Floats) -> Score:
    counted = None if fold.counted is None else np.where(fold.counted > 0, fold.weight, 0.0)
    return Score(fold.weight, 1, fold.mean, none_within, counted)


def make_curve(folds: Sequence[Score], larger_is_better: bool) -> Curve:
    """The spread is between rows if the scores carry it, and otherwise between folds."""
    scored = [fold for fold in folds if fold.weight > 0]
    if len(scored) < 2:
        raise ValueError(
            "Fewer than two folds can be scored: the others hold no weight or, for the AUC or "
            "the C-index, no pair to compare. Use fewer folds, or stratify=True."
        )
    if folds[0].variance is None:
        none_within = np.zeros_like(folds[0].mean)
        folds = [_as_one_row(fold, none_within) for fold in folds]
    overall = pool(folds)
    assert overall.variance is not None
    mean = overall.mean
    if overall.counted is not None:
        mean = np.where(overall.counted > 0, mean, np.inf)
    error = np.sqrt(overall.variance / (overall.rows - 1))
    return Curve(
        mean, error, larger_is_better, len(folds) - len(scored), overall.counted is not None
    )
