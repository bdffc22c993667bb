"""grpreg's side of cross-validation: R's folds, and the curve."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.frames import require_same_index
from pyrglm.inputs.options import flag, whole_number
from pyrglm.models.family_rules import NAMED
from pyrglm.models.groups.run import cross_validate_path
from pyrglm.models.grpreg.cv_result import CvGrpregFit
from pyrglm.models.grpreg.outcome import make_fit, shown_order, time_order
from pyrglm.models.grpreg.path import GrpregModel
from pyrglm.models.grpreg.request import Request
from pyrglm.models.running import read_progress
from pyrglm.selection import measures
from pyrglm.selection.curves import Curve
from pyrglm.selection.folds import Fold, FoldRule, fold_labels, is_stratified, make_folds, r_folds
from pyrglm.selection.r_random import RRandom, as_stream
from pyrglm.survival.likelihood import RiskSets

_FOLD_RULE = FoldRule(fewest=2, labels_argument="fold")
_RESAMPLES = 100
_MEASURES: dict[str, list[measures.Measure]] = {
    "gaussian": [measures.SQUARED_ERROR],
    "binomial": [measures.BINOMIAL_MEASURES[name] for name in ("deviance", "class")],
    "poisson": [measures.POISSON_MEASURES["deviance"]],
    "cox": [],  # its folds are scored together
}


def validate(request: Request, given: Mapping[str, Any], bootstraps: bool) -> CvGrpregFit:
    """`given` holds the arguments of the CV function by name."""
    data, model, stream = request.data, GrpregModel(request), as_stream(given["seed"])
    is_cox, folds = data.family == "cox", _folds(request, given, stream)
    keep = flag(given["return_y"], "return_y") or is_cox
    labels = fold_labels(folds, len(data.y))
    if keep and labels is None:
        what = "cv_grpsurv" if is_cox else "return_y=True"
        raise ValueError(f"{what} needs folds that hold each row out at most once.")
    progress = read_progress(request.run.progress, flag(given["trace"], "trace"))
    run = request.run._replace(name=f"cv_{request.run.name}", progress=progress)
    path, scored = cross_validate_path(model, run, folds, _MEASURES[data.family], False, keep)

    # As in R, only the lambdas that every fold reached.
    count = min(report.length for report in scored.reports)
    at = np.arange(count) if (order := shown_order(model, count)) is None else order
    lambdas, held_out = path.lambda_[at], scored.held_out
    falling = np.argsort(-lambdas, kind="stable")
    if held_out is not None and is_cox:
        rows = time_order(data.y)
        held_out = held_out.take(at, axis=1).take(rows, axis=0)
        curve = _pooled(data.y[rows], data.weights[rows], held_out, stream if bootstraps else None)
        null_dev = curve.mean[falling[0]]
    else:
        held_out = None if held_out is None else NAMED[data.family].mean(held_out[:, at])
        engine = model.solver.engine
        curve = scored.curves[0].part(at)
        null_dev = 2 * (engine.null.value - engine.response.saturated)
    best, simplest = falling[list(curve.part(falling).choose())].tolist()
    return CvGrpregFit(
        lambda_=lambdas,
        cve=curve.mean,
        cvse=curve.standard_error,
        fit=make_fit(request, model, path),
        positions=model.places[: len(path.lambda_)].argsort().argsort()[at],
        index=(best, simplest),
        null_dev=float(null_dev) if is_cox else max(null_dev, 1e-300),
        pe=scored.curves[1].mean[at] if data.family == "binomial" else None,
        fold=labels,
        y=held_out,
        _r_folds=r_folds(folds, len(data.y)),
    )


def _folds(request: Request, given: Mapping[str, Any], stream: RRandom) -> list[Fold]:
    """With several responses, the rows of the regression that share a row of x stay together."""
    data, count = request.data, request.settings.response_count
    nfolds, fold, stratify = given["nfolds"], given["fold"], given["stratify"]
    require_same_index(x=given["x"], y=given["y"], fold=fold, stratify=stratify)
    outcomes = data.outcomes()[::count]
    is_plain = fold is None and not is_stratified(stratify) and not hasattr(nfolds, "split")
    if is_plain and count == 1 and data.family in ("binomial", "cox"):
        rows = time_order(data.y) if data.family == "cox" else np.arange(len(outcomes))
        fold = _dealt(rows, outcomes[rows] > 0, nfolds, stream)
    x = data.x if count == 1 else np.empty((len(outcomes), 0))
    folds = make_folds(x, outcomes, nfolds, fold, stream, stratify, _FOLD_RULE)
    if count == 1:
        return folds
    return [
        Fold(label, *((part[:, None] * count + np.arange(count)).ravel() for part in parts))
        for label, *parts in folds
    ]


def _dealt(rows: Ints, is_event: np.ndarray, nfolds: Any, stream: RRandom) -> Ints:
    """R deals the shuffled events to the folds, and then the other rows."""
    nfolds, events = whole_number(nfolds, "nfolds", _FOLD_RULE.fewest, len(rows)), rows[is_event]
    places = np.empty(len(rows), np.int64)
    places[events] = stream.sample(len(events))
    places[rows[~is_event]] = len(events) + stream.sample(len(rows) - len(events))
    return places % nfolds + 1


def _pooled(y: Floats, weights: Floats, eta: Floats, stream: RRandom | None) -> Curve:
    """One partial likelihood of all held-out rows. With a stream, its error is bootstrapped."""
    if not (is_scored := ~np.isnan(eta[:, 0])).all():
        y, weights, eta = y[is_scored], weights[is_scored], eta[is_scored]
    sets = RiskSets(y, weights, False)
    if len(sets.events) < 2:
        raise ValueError("Fewer than two events are held out, so the folds cannot be scored.")
    losses, of_events = 2 * sets.event_losses(eta), sets.weights[sets.events]
    total = of_events.sum()
    mean = of_events @ losses / total
    if stream is None:
        variance = of_events @ np.square(losses - mean) / total
        return Curve(mean, np.sqrt(variance / (len(losses) - 1)), False, 0, False)
    # Efron's rule takes the copies of a row one after another, as if they were not tied.
    draws = (stream.sample(len(y), replace=True) for _ in range(_RESAMPLES))
    totals = [RiskSets(y[rows], weights[rows], True).loss(eta[rows]) for rows in draws]
    return Curve(mean, 2 * np.std(totals, axis=0, ddof=1) / total, False, 0, False)
