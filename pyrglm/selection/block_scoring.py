"""The scores of all folds from one pass over an x in blocks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pyrglm.arrays import Floats, Ints, Numbers
from pyrglm.blocks import Blocks
from pyrglm.blocks.matrix import Job
from pyrglm.selection.curves import Score, pool
from pyrglm.selection.folds import Fold
from pyrglm.selection.measures import RowMeasure
from pyrglm.selection.scoring import Scoring, score_fold, score_rows

_BLOCK = 1 << 17  # predictions at a time


@dataclass(frozen=True)
class BlockPredictor:
    """A `Predictor` that has not read x yet. Solutions run along the last axis."""

    x: Blocks
    offset: Floats | None
    a0: Floats
    columns: Ints
    values: Floats

    def mapped(self, linear: Callable[[Floats], Floats]) -> "BlockPredictor":
        return replace(self, a0=linear(self.a0), values=linear(self.values))

    def __call__(self, rows: Ints, at: slice | Ints) -> Iterator[tuple[Ints, Floats]]:
        is_wanted = np.zeros((self.x.shape[0], 1), np.bool_)
        is_wanted[rows] = True
        part = self.mapped(lambda by_solution: by_solution[..., at])
        eta = np.concatenate(_visit([part], is_wanted, _keep, [])[0])
        yield rows, eta[is_wanted[:, 0].cumsum()[rows] - 1]


def _keep(eta: Floats) -> Floats:
    return eta


def _visit(
    predictors: Sequence[BlockPredictor],
    is_wanted: Numbers,
    function: Callable[..., object],
    by_row: list[Floats],
) -> list[list]:
    """For each predictor, `function(eta, *by_row)` on runs of the rows in its column of flags."""
    x, offset = predictors[0].x, predictors[0].offset
    columns = np.unique(np.concatenate([[0], *(part.columns for part in predictors)]))
    models = [(part.a0, columns.searchsorted(part.columns), part.values) for part in predictors]
    offset = np.zeros(x.shape[0], np.int8) if offset is None else offset
    job = Job(columns, partial(_visit_tile, models, function))
    return x.reduce([job], [is_wanted, offset, *by_row], _side_by_side)[0]


def _visit_tile(
    models: list[tuple[Floats, Ints, Floats]],
    function: Callable[..., object],
    tile: Numbers,
    is_wanted: Numbers,
    offset: Floats,
    *by_row: Floats,
) -> list[list]:
    results: list[list] = [[] for _ in models]
    for (a0, places, values), flags, found in zip(models, is_wanted.T, results, strict=True):
        wanted, step = flags.nonzero()[0], max(_BLOCK // a0.size, 1)
        for rows in (wanted[start : start + step] for start in range(0, len(wanted), step)):
            eta = np.tensordot(tile[rows[:, None], places], values, 1) + a0
            eta += offset[rows].reshape(*offset[rows].shape, *[1] * (eta.ndim - offset.ndim))
            found.append(function(eta, *(part[rows] for part in by_row)))
    return results


def _side_by_side(first: list[list], second: list[list]) -> list[list]:
    return [one + other for one, other in zip(first, second, strict=True)]


def _score(
    measures: Sequence[RowMeasure],
    grouped: bool,
    keep: bool,
    eta: Floats,
    y: Floats,
    weights: Floats,
) -> tuple[list[Score], Floats | None]:
    scores = [score_rows(measure, y, eta, weights, not grouped) for measure in measures]
    return scores, eta if keep else None


def score_folds(
    predictors: Sequence[BlockPredictor],
    folds: Sequence[Fold],
    scoring: Scoring,
    held_out: Floats | None,
) -> list[list[Score]]:
    """As `score_fold` for each. A measure that needs all of a fold's rows takes its own passes."""
    measures = [measure for measure in scoring.measures if isinstance(measure, RowMeasure)]
    if len(measures) < len(scoring.measures):
        pairs = zip(predictors, folds, strict=True)
        return [score_fold(predictor, fold, scoring, held_out) for predictor, fold in pairs]
    is_tested = np.zeros((len(scoring.y), len(folds)), np.bool_)
    for k, fold in enumerate(folds):
        is_tested[fold.test, k] = True
    function = partial(_score, measures, scoring.grouped, held_out is not None)
    by_fold = []
    for k, runs in enumerate(_visit(predictors, is_tested, function, [scoring.y, scoring.weights])):
        scores, etas = zip(*runs, strict=True)
        if held_out is not None:
            held_out[is_tested[:, k]] = np.concatenate(etas)
        by_fold.append([pool(parts) for parts in zip(*scores, strict=True)])
    return by_fold
