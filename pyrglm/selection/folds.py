"""Folds from a seed, from labels or from a scikit-learn splitter."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.blocks import Blocks, Source
from pyrglm.inputs.labels import Labels, as_labels
from pyrglm.inputs.options import flag, whole_number
from pyrglm.selection.r_random import RRandom, as_stream

_QUANTILE_STRATA = 5


class Fold(NamedTuple):
    label: Any
    test: Ints  # the rows that are scored
    left_out: Ints  # the rows that are not fitted: `test`, and more under some splitters


class FoldRule(NamedTuple):
    """An R package's way with folds. The defaults are glmnet's."""

    argument: str = "nfolds"
    fewest: int = 3
    deal: Callable[[Ints, int], Ints] = np.remainder  # from `sample(n)` to folds, all from 0
    labels_argument: str = "foldid"
    is_padded: bool = False  # whether the n draws come from the next multiple of the folds' count


_GLMNET = FoldRule()


def make_folds(
    x: Source,
    y: Floats | Ints,
    nfolds: Any,
    foldid: Any,
    seed: int | RRandom | None,
    stratify: Any,
    rule: FoldRule = _GLMNET,
) -> list[Fold]:
    """The folds that a CV function's arguments ask for. Integers in `y` are classes."""
    n, name = x.shape[0], rule.labels_argument
    if foldid is None and _is_splitter(nfolds):
        foldid = nfolds
    strata = _strata(stratify, y)
    if foldid is None:
        count = whole_number(nfolds, rule.argument, rule.fewest)
        if count > n:
            raise ValueError(f"{rule.argument} is {count}, but x has only {n} rows.")
        return _from_labels(_draw(n, count, as_stream(seed), strata, rule))
    if strata is not None:
        raise ValueError(f"stratify applies to folds that are drawn, so it cannot go with {name}.")
    if isinstance(foldid, Iterator):
        foldid = list(foldid)
    if _is_splitter(foldid):
        folds = _from_splits(foldid.split(x.array if isinstance(x, Blocks) else x, y), n, name)
    elif isinstance(foldid, list) and foldid and np.iterable(foldid[0]) and _is_split(foldid[0]):
        folds = _from_splits(foldid, n, name)
    else:
        folds = _from_labels(as_labels(foldid, name, n))
    if len(folds) < rule.fewest:
        raise ValueError(f"{name} must give at least {rule.fewest} folds, but gives {len(folds)}.")
    return folds


def fold_labels(folds: list[Fold], n: int) -> np.ndarray | None:
    """Each row's fold, as it was given; None if a splitter holds a row out twice.

    A row that is never held out gets 0.
    """
    rows = np.concatenate([fold.test for fold in folds])
    if np.bincount(rows).max() > 1:
        return None
    labels = [fold.label for fold in folds]
    levels = np.array(labels, dtype=None if len(set(map(type, labels))) == 1 else object)
    foldid = np.zeros(n, dtype=levels.dtype)
    foldid[rows] = levels.repeat([len(fold.test) for fold in folds])
    return foldid


def r_folds(folds: list[Fold], n: int) -> Ints | None:
    """Each row's fold, from 1. None unless each row is scored once, by a fit to all other folds."""
    numbers = np.zeros(n, np.int64)
    for number, fold in enumerate(folds, 1):
        numbers[fold.test] = number
    is_partition = numbers.all() and sum(len(fold.left_out) for fold in folds) == n
    return numbers if is_partition else None


def is_stratified(stratify: Any) -> bool:
    return _is_labels(stratify) or (stratify is not None and flag(stratify, "stratify"))


def _is_labels(stratify: Any) -> bool:
    return np.iterable(stratify) and not isinstance(stratify, str)


def _is_splitter(value: Any) -> bool:
    return hasattr(value, "split") and not isinstance(value, str)


def _is_split(pair: Any) -> bool:
    return len(pair) == 2 and np.ndim(pair[0]) == 1


def _strata(stratify: Any, y: Any) -> Ints | None:
    if not is_stratified(stratify):
        return None
    if _is_labels(stratify):
        return as_labels(stratify, "stratify", len(y)).codes
    levels, codes = np.unique(y, return_inverse=True)
    if y.dtype.kind == "i" or len(levels) <= _QUANTILE_STRATA:
        return codes
    return np.searchsorted(np.quantile(y, np.linspace(0, 1, _QUANTILE_STRATA + 1)[1:-1]), y)


def _draw(n: int, count: int, stream: RRandom, strata: Ints | None, rule: FoldRule) -> Labels:
    if rule.is_padded and strata is None:  # which can leave a fold empty
        return as_labels(stream.sample(n + -n % count, n) % count + 1, "foldid", n)
    shuffled, labels = stream.sample(n), np.arange(1, count + 1)
    if strata is None:
        return Labels(rule.deal(shuffled, count), labels)
    # Rank the rows by stratum, at random within each, so that dealing spreads every stratum.
    shuffled[np.lexsort((shuffled, strata))] = np.arange(n)
    return Labels(shuffled % count, labels)


def _from_labels(labels: Labels) -> list[Fold]:
    codes, levels = labels
    rows = np.argsort(codes.astype(np.min_scalar_type(len(levels))), kind="stable")
    ends = np.bincount(codes).cumsum().tolist()
    tests = [rows[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    return [Fold(level, test, test) for level, test in zip(levels.tolist(), tests, strict=True)]


def _from_splits(splits: Iterable[Any], n: int, name: str) -> list[Fold]:
    folds = []
    for label, split in enumerate(splits, start=1):
        train, test = (np.arange(n)[np.asarray(rows)] for rows in split)
        fitted = np.bincount(train, minlength=n)
        if fitted.max() > 1 or fitted[test].any():
            raise ValueError(f"Fold {label} of {name} repeats a training row, or tests on one.")
        folds.append(Fold(label, np.sort(test), np.flatnonzero(fitted == 0)))
    return folds
