"""Folds and held-out losses, as SGL, standGL and glinternet have them."""

import math
from typing import Any

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.families.cox import cox_losses
from pyrglm.inputs.frames import require_same_index
from pyrglm.models.groups.data import GroupData
from pyrglm.selection.cross_validation import CrossValidated
from pyrglm.selection.folds import Fold, FoldRule, fold_labels, make_folds, r_folds
from pyrglm.selection.measures import JointMeasure, Measure, RowMeasure

LOSS_NAMES = {
    "gaussian": "Half the squared error",
    "binomial": "Negative log-likelihood",
    "cox": "Negative log partial likelihood",
}


def read_folds(data: GroupData, arguments: dict[str, Any], rule: FoldRule) -> list[Fold]:
    """From a CV function's arguments, by name."""
    by_row = ("x", "y", "weights", "offset", "foldid", "stratify")
    require_same_index(**{name: arguments[name] for name in by_row})
    given = (arguments[name] for name in ("nfold", "foldid", "seed", "stratify"))
    nfold, foldid, seed, stratify = given
    return make_folds(data.x, data.outcomes(), nfold, foldid, seed, stratify, rule)


def held_out_loss(data: GroupData) -> Measure:
    name, efron = LOSS_NAMES[data.family], data.cox_ties == "efron"
    if data.family == "cox":
        return JointMeasure(name, lambda y, eta, weights: cox_losses(y, weights, efron, eta)[0])
    if data.family == "binomial":
        return RowMeasure(name, lambda y, eta: np.logaddexp(0.0, eta) - y * eta)
    return RowMeasure(name, lambda y, eta: 0.5 * np.square(y - eta))


def shared_cv_fields(
    data: GroupData, folds: list[Fold], scored: CrossValidated[Any], at: Ints
) -> dict[str, Any]:
    """The fields of `PathCv` after the fit, with the lambdas in the order `at`."""
    sums = np.array([score.weight * score.mean for score, *_ in scored.scores if score.weight])
    loss, error = sums.sum(axis=0), sums.std(axis=0, ddof=1) * math.sqrt(len(sums))
    curve = scored.curves[0]._replace(mean=loss, standard_error=error)
    index = tuple(at.argsort()[list(curve.choose())].tolist())
    return {
        "index": index,
        "r_squared": r_squared(data, scored, at),
        "foldid": fold_labels(folds, len(data.weights)),
        "_loss": loss[at],
        "_loss_sd": error[at],
        "_r_folds": r_folds(folds, len(data.weights)),
    }


def r_squared(data: GroupData, scored: CrossValidated[Any], at: Ints | slice) -> Floats | None:
    """From the scores of `held_out_loss`."""
    if data.family != "gaussian":
        return None
    return explained(2 * scored.curves[0].mean[at], data.y, data.weights, data.offset)


def explained(errors: Floats, y: Floats, weights: Floats, offset: Floats | None) -> Floats | None:
    """1 less these mean squared errors over the variance of y; None if that is 0."""
    y, shares = y if offset is None else y - offset, weights / weights.sum()
    y = y - y[shares.argmax()]
    variance = shares @ np.square(y - shares @ y)
    return 1 - errors / variance if variance else None
