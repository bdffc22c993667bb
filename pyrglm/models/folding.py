"""Folds in the form that R's packages take, which a CV result keeps for `compare_with_r`."""

import numpy as np

from pyrglm.arrays import Ints
from pyrglm.selection.folds import Fold


def r_folds(folds: list[Fold], n: int) -> Ints | None:
    """Each row's fold, from 1. None unless each row is scored once, by a fit to all other folds."""
    numbers = np.zeros(n, np.int64)
    for number, fold in enumerate(folds, 1):
        numbers[fold.test] = number
    is_partition = numbers.all() and sum(len(fold.left_out) for fold in folds) == n
    return numbers if is_partition else None
