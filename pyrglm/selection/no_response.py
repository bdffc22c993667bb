"""Folds for a model that has no response, and scores the held-out rows of x itself."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, Matrix
from pyrglm.selection.curves import Curve, Score, make_curve
from pyrglm.selection.folds import Fold, FoldRule, make_folds

RULE = FoldRule(fewest=2)


class Split(NamedTuple):
    label: Any
    train: Ints
    test: Ints
    weight: float  # of the test rows


def draw_folds(
    x: Matrix, nfolds: Any = None, foldid: Any = None, seed: Any = None, stratify: Any = None
) -> list[Fold]:
    if not np.iterable(stratify) and stratify:
        raise ValueError("There is no response to stratify by; give stratify a label for each row.")
    return make_folds(x, np.zeros(x.shape[0]), nfolds, foldid, seed, stratify, RULE)


def splits_of(folds: Sequence[Fold], weights: Floats | None, n: int) -> list[Split]:
    """Of the folds that have something to score. Raises if one leaves nothing to fit."""
    weights, splits = np.ones(n) if weights is None else weights, []
    for label, test, left_out in folds:
        train = np.delete(np.arange(n), left_out)
        if not weights[train].any():
            raise ValueError(f"No row outside fold {label!r} has a positive weight.")
        if weight := float(weights[test].sum()):
            splits.append(Split(label, train, test, weight))
    if len(splits) < 2:
        raise ValueError("Fewer than two folds hold a row of positive weight.")
    return splits


def curve_of(splits: Sequence[Split], losses: Sequence[Floats]) -> Curve:
    """From each split's mean loss of a test row."""
    pairs = zip(splits, losses, strict=True)
    return make_curve([Score(s.weight, len(s.test), mean, None) for s, mean in pairs], False)
