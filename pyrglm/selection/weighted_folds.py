"""Folds for a model that has no response, where only the weights can leave a fold empty."""

from pyrglm.arrays import Floats
from pyrglm.selection.folds import Fold


def weighted_folds(folds: list[Fold], weights: Floats | None) -> list[Fold]:
    """Those that have something to score. Raises if one leaves nothing to fit."""
    if weights is None:
        return folds
    counted = weights > 0
    for fold in folds:
        if counted[fold.left_out].sum() == counted.sum():
            raise ValueError(f"No row outside fold {fold.label!r} has a positive weight.")
    if len(scored := [fold for fold in folds if counted[fold.test].any()]) < 2:
        raise ValueError("Fewer than two folds hold a row of positive weight.")
    return scored
