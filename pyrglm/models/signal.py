"""Whether y allows a fit at all, and whether it leaves anything to fit."""

from typing import Protocol

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.families import Family
from pyrglm.inputs.responses import Response
from pyrglm.warn import warn

_SMALL_CLASS = 8
_ROUNDING = 4 * np.finfo(float).eps


class Rows(Protocol):
    """What these checks need of a problem, beside y."""

    @property
    def weights(self) -> Floats: ...

    @property
    def offset(self) -> Floats | None: ...

    @property
    def intercept(self) -> bool: ...


def lacks_class(response: Response, weights: Floats) -> str | None:
    for k, total in enumerate(_class_totals(response.values, weights)):
        if not total:
            if response.labels is None:
                return ("a failure", "a success")[k]
            return f"class {response.labels.tolist()[k]!r}"
    return None


def lacks_counts(response: Response, weights: Floats) -> str | None:
    return None if weights.dot(response.values) else "a count above zero"


def lacks_events(response: Response, weights: Floats) -> str | None:
    return None if weights.dot(response.values[:, 2]) else "an event"


def lacks_mean(family: Family, response: Response, weights: Floats) -> str | None:
    if not weights.dot(response.values != 0):
        try:
            family.start(response.values, weights)
        except ValueError:
            return "a value above zero"
    return None


def require_class_sizes(response: Response, problem: Rows) -> None:
    if response.totals is not None:
        return
    sizes = _class_totals(response.values, np.ones(len(response.values)))
    if (size := min(sizes)) < _SMALL_CLASS:
        assert response.labels is not None
        label = response.labels.tolist()[sizes.index(size)]
        if size == 1:
            raise ValueError(f"Class {label!r} of y has only one row; each needs at least two.")
        warn(f"Class {label!r} of y has only {size:g} rows; under 8, the fit is unreliable.")


def require_varying_numbers(response: Response, problem: Rows) -> None:
    y = _weighted_rows(response.values, problem)
    if problem.offset is None:
        if not np.count_nonzero(y != (y[0] if problem.intercept else 0.0)):
            raise _constant(y[0])
        return
    offset = _weighted_rows(problem.offset, problem)
    rest = y - offset
    spread = np.abs(rest - (rest[0] if problem.intercept else 0.0)).max()
    if spread <= _ROUNDING * np.abs(offset).max():
        raise ValueError("y minus offset is constant, so there is nothing to fit.")


def require_varying_means(response: Response, problem: Rows) -> None:
    y = _weighted_rows(response.values, problem)
    if problem.intercept and not np.count_nonzero(y != y[0]):
        offset = problem.offset
        if offset is None or np.ptp(_weighted_rows(offset, problem)) == 0:
            raise _constant(y[0])


def require_positive_times(response: Response, problem: Rows) -> None:
    times = response.values[:, 1]
    if times[row := times.argmin()] <= 0:
        raise ValueError(f"The times in y must be positive, but row {row} has {times[row]:g}.")


def _constant(row: Floats) -> ValueError:
    shown = ", ".join(f"{value:g}" for value in np.ravel(row))
    return ValueError(f"y is constant ({shown}), so there is nothing to fit.")


def _class_totals(shares: Floats, weights: Floats) -> list[float]:
    if shares.ndim == 2:
        return weights.dot(shares).tolist()
    return [weights.dot(1.0 - shares), weights.dot(shares)]


def _weighted_rows(values: Floats, problem: Rows) -> Floats:
    if np.count_nonzero(problem.weights) == len(values):
        return values
    return values[problem.weights > 0]
