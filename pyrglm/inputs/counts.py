"""Weights for what depends on the number of rows: quantiles, n - 1, a likelihood's total."""

from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.vectors import as_weights


def as_counts(weights: Any, n: int) -> Floats | None:
    """A row of weight 2 counts as two. Positive weights that average under 1 are scaled to 1."""
    if weights is None:
        return None
    counts = as_weights(weights, n)
    return counts / min(counts.sum() / np.count_nonzero(counts), 1.0)
