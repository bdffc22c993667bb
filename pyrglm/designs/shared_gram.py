"""One Gram product for a data set and all of its training sets."""

import threading
from collections.abc import Sequence
from itertools import compress

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.designs.dense import DenseDesign

# A training set whose mean is this many of its deviations from the overall mean would lose digits.
_LARGEST_DRIFT = 30.0


class SharedGram:
    """The Gram matrices of the parts of a partition of the rows, computed on first use."""

    def __init__(self, x: Floats, weights: Floats, centered: bool, parts: Sequence[Ints]) -> None:
        self._x, self._weights, self._centered, self._parts = x, weights, centered, parts
        self._lock = threading.Lock()
        self._grams: Floats | None = None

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
