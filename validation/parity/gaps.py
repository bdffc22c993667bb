"""Measured differences between pyrglm's values and the expected ones."""

from collections.abc import Callable, Iterable, Mapping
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


def case(name: str, measure: Callable[..., Iterable[Gap]], make: Any, **arguments: Any) -> Case:
    """Measure the problem that `make` returns, which is drawn or loaded only if the case runs."""
    return Case(name, lambda: measure(make(), **arguments))


def dense(values: Any) -> np.ndarray:
    """An array; matrices by class or response are stacked along a first axis."""
    if isinstance(values, Mapping):
        values = list(values.values())
    if isinstance(values, list) and any(map(sparse.issparse, values)):
        values = [each.toarray() for each in values]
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
