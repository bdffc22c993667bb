"""What glmnet does differently by family, outside the solver: reading y, checking it, scoring."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.frames import column_names, list_some
from pyrglm.inputs.labels import as_labels
from pyrglm.inputs.options import choice
from pyrglm.inputs.values import as_dense_numbers, require_finite_matrix
from pyrglm.inputs.vectors import as_vector, require_non_negative
from pyrglm.models.glmnet.problem import GlmnetProblem
from pyrglm.selection import measures
from pyrglm.warn import warn

_UNSUPPORTED = ("multinomial", "cox", "mgaussian")
_SMALL_CLASS = 8
_ROUNDING = 4 * np.finfo(float).eps


class Response(NamedTuple):
    values: Floats  # binomial: the share of the second class
    totals: Floats | None = None  # binomial counts: each row's total, which multiplies its weight
    classnames: np.ndarray | None = None


class Family(NamedTuple):
    read: Callable[[Any, int], Response]
    # What the rows of positive weight lack for any fit to exist, in words; None if nothing.
    lacks: Callable[[Response, Floats], str | None]
    # Raises if the full data are not worth fitting. A fold like that gets the null model.
    require_signal: Callable[[Response, GlmnetProblem], None]
    mean: Callable[[Floats], Floats]
    measures: dict[str, measures.Measure]


def family_name(family: Any) -> str:
    if not isinstance(family, str) or family in _UNSUPPORTED:
        raise NotImplementedError(
            f"family={family!r} is not supported; use {list_some(list(FAMILIES))}."
        )
    return choice(family, "family", FAMILIES)


def _read_numbers(y: Any, n: int) -> Response:
    return Response(as_vector(y, "y", n))


def _read_counts(y: Any, n: int) -> Response:
    values = as_vector(y, "y", n)
    require_non_negative(values, "y for family='poisson'")
    return Response(values)


def _read_classes(y: Any, n: int) -> Response:
    if np.shape(y)[1:] == (2,):
        return _read_class_counts(y, n)
    codes, levels = as_labels(y, "y", n)
    if len(levels) == 1:
        raise ValueError(f"y is constant: it has only one class, {levels.tolist()[0]!r}.")
    if len(levels) > 2:
        raise ValueError(
            f"y has {len(levels)} classes ({list_some(levels.tolist(), 5)}), but "
            "family='binomial' needs two. Give proportions as two columns: 1 - y and y."
        )
    return Response(codes.astype(np.float64), None, levels)


def _read_class_counts(y: Any, n: int) -> Response:
    counts = as_dense_numbers(y, "y")
    if len(counts) != n:
        raise ValueError(f"y has {len(counts)} rows, but x has {n} rows.")
    require_finite_matrix(counts, "y")
    require_non_negative(counts, "y")
    totals = counts[:, 0] + counts[:, 1]
    names = column_names(y)
    classnames = np.arange(2) if names is None else np.array(names, dtype=object)
    return Response(counts[:, 1] / np.where(totals > 0, totals, 1.0), totals, classnames)


def _lacks_class(response: Response, weights: Floats) -> str | None:
    assert response.classnames is not None
    for k, shares in enumerate((1.0 - response.values, response.values)):
        if not weights.dot(shares):
            return f"class {response.classnames.tolist()[k]!r}"
    return None


def _lacks_events(response: Response, weights: Floats) -> str | None:
    return None if weights.dot(response.values) else "a count above zero"


def _require_class_sizes(response: Response, problem: GlmnetProblem) -> None:
    if response.totals is not None:
        return
    second = np.count_nonzero(response.values)
    size, k = min((len(response.values) - second, 0), (second, 1))
    if size < _SMALL_CLASS:
        assert response.classnames is not None
        label = response.classnames.tolist()[k]
        if size == 1:
            raise ValueError(f"Class {label!r} of y has only one row; each needs at least two.")
        warn(f"Class {label!r} of y has only {size} rows; under 8, the fit is unreliable.")


def _weighted_rows(values: Floats, problem: GlmnetProblem) -> Floats:
    if np.count_nonzero(problem.weights) == len(values):
        return values
    return values[problem.weights > 0]


def _require_varying_numbers(response: Response, problem: GlmnetProblem) -> None:
    y = _weighted_rows(response.values, problem)
    if problem.offset is None:
        if not np.count_nonzero(y != (y[0] if problem.intercept else 0.0)):
            raise ValueError(f"y is constant ({y[0]:g}), so there is nothing to fit.")
        return
    offset = _weighted_rows(problem.offset, problem)
    rest = y - offset
    spread = np.abs(rest - (rest[0] if problem.intercept else 0.0)).max()
    if spread <= _ROUNDING * np.abs(offset).max():
        raise ValueError("y minus offset is constant, so there is nothing to fit.")


def _require_varying_counts(response: Response, problem: GlmnetProblem) -> None:
    y = _weighted_rows(response.values, problem)
    if problem.intercept and not np.count_nonzero(y != y[0]):
        offset = problem.offset
        if offset is None or np.ptp(_weighted_rows(offset, problem)) == 0:
            raise ValueError(f"y is constant ({y[0]:g}), so there is nothing to fit.")


FAMILIES = {
    "gaussian": Family(
        _read_numbers,
        lambda response, weights: None,
        _require_varying_numbers,
        lambda eta: eta,
        measures.GAUSSIAN_MEASURES,
    ),
    "binomial": Family(
        _read_classes,
        _lacks_class,
        _require_class_sizes,
        measures.logistic,
        measures.BINOMIAL_MEASURES,
    ),
    "poisson": Family(
        _read_counts,
        _lacks_events,
        _require_varying_counts,
        np.exp,
        measures.POISSON_MEASURES,
    ),
}
