"""Measured differences between pyrglm's values and the expected ones."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from validation.parity.tolerances import Tolerance


class Gap(NamedTuple):
    tolerance: Tolerance
    what: str
    error: float

    @property
    def passed(self) -> bool:
        return bool(self.error <= self.tolerance.limit)  # so NaN fails


class Case(NamedTuple):
    name: str
    measure: Callable[[], Iterable[Gap]]


def dense(values: Any) -> np.ndarray:
    return np.asarray(values.toarray() if sparse.issparse(values) else values)


def close(tolerance: Tolerance, what: str, ours: Any, expected: Any, scale: Any = None) -> Gap:
    """The largest difference over `scale`, by default the largest expected value."""
    ours, expected = dense(ours).squeeze(), dense(expected).squeeze()
    if ours.shape != expected.shape:
        return Gap(tolerance, f"{what}: shape {ours.shape}, not {expected.shape}", np.inf)
    if scale is None:
        scale = abs(expected).max() or 1.0
    return Gap(tolerance, what, float(np.max(abs(ours - expected) / scale)))


def same(what: str, ours: Any, expected: Any, tolerance: Tolerance = Tolerance.IDENTICAL) -> Gap:
    """The number of entries that differ."""
    ours, expected = np.atleast_1d(dense(ours).squeeze(), dense(expected).squeeze())
    if ours.shape != expected.shape:
        return Gap(tolerance, f"{what}: shape {ours.shape}, not {expected.shape}", np.inf)
    differs = ours != expected
    if differs.any():
        what = f"{what}: {ours[differs][0]}, not {expected[differs][0]}"
    return Gap(tolerance, what, float(differs.sum()))
