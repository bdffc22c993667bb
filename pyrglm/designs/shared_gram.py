"""One Gram product for a data set and all of its training sets."""

import threading
from collections.abc import Sequence
from itertools import compress

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.blocks import Source
from pyrglm.designs.dense import DenseDesign

# A training set whose mean is this many of its deviations from the overall mean would lose digits.
_LARGEST_DRIFT = 30.0
_SHARING_PAYS_FROM = 50_000  # entries of x
_SMALL_ENTRIES = 4_000_000  # the folds' Gram matrices take at most this, or a quarter of x


class SharedGram:
    """The Gram matrices of the parts of a partition of the rows, computed on first use."""

    def __init__(self, x: Floats, weights: Floats, centered: bool, parts: Sequence[Ints]) -> None:
        self._x, self._weights, self._centered, self._parts = x, weights, centered, parts
        self._lock = threading.Lock()
        self._grams: Floats | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_lock": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def __call__(self, design: DenseDesign) -> Floats | None:
        """The design's Gram matrix, if its weights are those of a union of parts."""
        with self._lock:
            if self._grams is None:
                weights = self._weights / self._weights.sum()
                self._whole = whole = DenseDesign(self._x, weights, self._centered)
                self._grams = np.array([whole.gram_of_rows(rows) for rows in self._parts])
        whole = self._whole
        included = np.array([design.weights[rows].any() for rows in self._parts])
        weights = whole.weights.copy()
        for rows in compress(self._parts, ~included):
            weights[rows] = 0.0
        share = weights.sum()
        drift = design.drift_from(whole)
        if np.abs(drift).max() > _LARGEST_DRIFT or np.abs(
            weights / share - design.weights
        ).max() > (1e-14 * design.weights.max()):
            return None
        stretch = design.factor * whole.scale
        gram: Floats = np.tensordot(included / share, self._grams, 1)
        gram *= np.outer(stretch, stretch)
        gram -= np.outer(drift, drift)
        return gram


def shared_gram_for(
    x: Source, weights: Floats, centered: bool, test_rows: Sequence[Ints]
) -> SharedGram | None:
    """For these folds, if sharing pays."""
    n, p = x.shape
    if not isinstance(x, np.ndarray) or n * p < _SHARING_PAYS_FROM:
        return None
    is_partition = (np.bincount(np.concatenate(test_rows), minlength=n) == 1).all()
    if not is_partition or len(test_rows) * p > max(n // 4, _SMALL_ENTRIES // p):
        return None
    return SharedGram(x, weights, centered, test_rows)
