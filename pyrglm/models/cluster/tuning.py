"""Scoring a cluster lasso's solutions on folds or on a validation set, and choosing among them."""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Matrix
from pyrglm.inputs.frames import require_same_index
from pyrglm.inputs.matrices import as_new_matrix
from pyrglm.inputs.options import choice
from pyrglm.inputs.vectors import as_vector
from pyrglm.models.cluster.cv_result import CvClusterLassoFit
from pyrglm.models.cluster.model import ClusterModel
from pyrglm.models.cluster.result import ClusterLassoFit, make_fit
from pyrglm.models.coefficients import by_position
from pyrglm.models.family_rules import NAMED
from pyrglm.models.groups.data import GroupData
from pyrglm.models.groups.held_out import explained
from pyrglm.models.groups.run import cross_validate_path, fit_path
from pyrglm.selection.curves import Curve, Score
from pyrglm.selection.folds import Fold, fold_labels
from pyrglm.selection.measures import SQUARED_ERROR, Measure, RankMeasure
from pyrglm.selection.scoring import Scoring, score_fold


class HeldOut(NamedTuple):
    x: Matrix
    y: Floats
    weights: Floats
    offset: Floats | None


def read_measures(type_measure: Any, family: str) -> list[Measure]:
    """The one asked for. For gaussian the last is the squared error, for `r_squared`."""
    known = NAMED[family].measures
    if family == "gaussian":
        known = {**known, "deviance": SQUARED_ERROR}
    name = choice(type_measure, "type_measure", ("default", *known))
    measure = known[next(iter(known)) if name == "default" else name]
    return [measure] + [SQUARED_ERROR] * (family == "gaussian" and measure != SQUARED_ERROR)


def read_validation(validation: Any, data: GroupData) -> HeldOut:
    parts = "(x, y)" if data.offset is None else "(x, y, offset), since the model has an offset"
    if not isinstance(validation, tuple | list) or len(validation) != 2 + (data.offset is not None):
        raise TypeError(f"validation must be {parts}.")
    x, y, offset = (*validation, None)[:3]
    try:
        require_same_index(x=x, y=y, offset=offset)
        matrix = as_new_matrix(x, "x", data.columns, data.x.shape[1])
        n = matrix.shape[0]
        response = NAMED[data.family].read(y, n, data.response.labels)
        offset = None if data.offset is None else as_vector(offset, "offset", n)
    except (TypeError, ValueError) as error:
        raise type(error)(f"In validation: {error}") from None
    if n < 2:
        raise ValueError(f"validation needs at least 2 rows, but has {n}.")
    if data.family == "cox" and not response.values[:, 2].any():
        raise ValueError("validation has no events, so it cannot score a Cox model.")
    return HeldOut(matrix, response.values, response.weighted(None), offset)


def on_folds(model: ClusterModel, folds: list[Fold], measures: list[Measure]) -> CvClusterLassoFit:
    path, scored = cross_validate_path(model, model.run, folds, measures, True, False)
    data = model.data
    foldid = fold_labels(folds, len(data.weights))
    rows, words = HeldOut(data.matrix, data.y, data.weights, data.offset), f"{len(folds)} folds"
    return _tuned(make_fit(model, path), scored.curves, measures[0], rows, foldid, words)


def on_validation(model: ClusterModel, rows: HeldOut, measures: list[Measure]) -> CvClusterLassoFit:
    path, every = fit_path(model, model.run), np.arange(len(rows.weights))
    count = len(path.lambda_)
    predictor = path.coefficients.predictor(rows.x, rows.offset, by_position(count, count))
    scoring = Scoring(rows.y, rows.weights, rows.weights, measures, (count,), False, False)
    scores = score_fold(predictor, Fold("validation", every, every), scoring, None)
    curves = list(map(_curve_of, scores, measures))
    words = f"{len(every)} validation rows"
    return _tuned(make_fit(model, path), curves, measures[0], rows, None, words)


def _curve_of(score: Score, measure: Measure) -> Curve:
    if not score.weight:
        raise ValueError(f"validation has no {measure.name}: it holds no pair of rows to compare.")
    variance = np.full_like(score.mean, np.nan) if score.variance is None else score.variance
    error = np.sqrt(variance / (score.rows - 1))
    return Curve(score.mean, error, isinstance(measure, RankMeasure), 0, False)


def _tuned(
    fit: ClusterLassoFit,
    curves: list[Curve],
    measure: Measure,
    rows: HeldOut,
    foldid: np.ndarray | None,
    held_out: str,
) -> CvClusterLassoFit:
    curve = curves[0]
    choosing = curve._replace(standard_error=np.nan_to_num(curve.standard_error))
    start = choosing.choose()[0] // fit._length * fit._length
    best, simplest = choosing.part(slice(start, start + fit._length)).choose()
    is_gaussian = fit.family == "gaussian"
    r_squared = (
        explained(curves[-1].mean, rows.y, rows.weights, rows.offset) if is_gaussian else None
    )
    index, losses = (start + best, start + simplest), (curve.mean, curve.standard_error)
    return CvClusterLassoFit(fit, index, r_squared, foldid, *losses, measure.name, held_out)
