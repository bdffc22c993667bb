"""The kinds of y: numbers, classes, counts of classes, several responses and survival times.

Each reader takes y, the number of rows, and for new rows of a fitted model, that model's labels.
"""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from pyrglm.arrays import Floats
from pyrglm.inputs.frames import column_names, is_labelled, list_some
from pyrglm.inputs.labels import Labels, as_labels
from pyrglm.inputs.survival import Surv, as_survival
from pyrglm.inputs.vectors import as_table, as_vector, by_label, require_non_negative


class Response(NamedTuple):
    # Two classes: the share of the second. More: rows by classes, of shares. Survival: its table.
    values: Floats
    totals: Floats | None = None  # counts of classes: each row's total, which multiplies its weight
    labels: np.ndarray | None = None  # of the classes or the responses

    @property
    def column_labels(self) -> np.ndarray | None:
        """The labels, if each has a linear predictor of its own."""
        return self.labels if self.values.ndim == 2 else None

    def weighted(self, weights: Floats | None) -> Floats:
        """Each row's whole weight, as a fresh array."""
        whole = np.ones(len(self.values)) if weights is None else weights.copy()
        if self.totals is not None:
            whole *= self.totals
        return whole


def read_numbers(y: Any, n: int, labels: np.ndarray | None = None) -> Response:
    return Response(as_vector(y, "y", n))


def read_counts(y: Any, n: int, labels: np.ndarray | None = None) -> Response:
    values = as_vector(y, "y", n)
    require_non_negative(values, "y for family='poisson'")
    return Response(values)


def read_two_classes(y: Any, n: int, labels: np.ndarray | None = None) -> Response:
    if _width(y) == 2:
        shares, totals, labels = _read_class_counts(y, n, labels)
        return Response(shares[:, 1].copy(), totals, labels)
    codes, levels = _read_labels(y, n, labels)
    if len(levels) > 2:
        raise ValueError(
            f"y has {len(levels)} classes ({list_some(levels.tolist(), 5)}), but "
            "family='binomial' needs two. Use 'multinomial', or give proportions as two "
            "columns: 1 - y and y."
        )
    return Response(codes.astype(np.float64), None, levels)


def read_classes(y: Any, n: int, labels: np.ndarray | None = None) -> Response:
    if _width(y) > 1:
        return _read_class_counts(y, n, labels)
    codes, levels = _read_labels(y, n, labels)
    if labels is None and len(levels) > max(2, n // 2):
        raise ValueError(f"y has {len(levels)} classes in {n} rows, but each needs at least two.")
    shares = np.zeros((n, len(levels)))
    shares[np.arange(n), codes] = 1.0
    return Response(shares, None, levels)


def read_successes(y: Any, n: int, labels: np.ndarray | None = None) -> Response:
    """As R's `glm` reads it: proportions, counts of (successes, failures), or classes.

    Every class but the first is a success. The labels put the failures first.
    """
    if _width(y) == 2:
        counts = _read_class_counts(y, n, labels if labels is None else labels[::-1])
        assert counts.labels is not None
        return Response(counts.values[:, 0].copy(), counts.totals, counts.labels[::-1].copy())
    if labels is None and _holds_numbers(y):
        return read_numbers(y, n)
    codes, levels = _read_labels(y, n, labels)
    return Response((codes > 0).astype(np.float64), None, levels)


def read_responses(y: Any, n: int, labels: np.ndarray | None = None) -> Response:
    values = as_table(y, "y", n)
    if labels is not None:
        return Response(by_label(values, "y", column_names(y), labels), None, labels)
    default = np.array([f"y{k + 1}" for k in range(values.shape[1])], dtype=object)
    return Response(values, None, _column_labels(y, default))


def read_survival(y: Any, n: int, labels: np.ndarray | None = None) -> Response:
    return Response(as_survival(y, n).table.copy())


def refuse_survival(y: Any) -> None:
    """For any model but Cox's, which would take its columns for counts or for responses."""
    if isinstance(y, Surv):
        raise TypeError(
            "y is a survival response, which needs a Cox model, such as glmnet's family='cox'."
        )


def has_several(y: Any) -> bool:
    """Whether y is a table of responses."""
    return not isinstance(y, Surv) and _width(y) > 1


def _width(y: Any) -> int:
    shape = y.shape if is_labelled(y) or issparse(y) else np.shape(y)
    return shape[1] if len(shape) == 2 else 1


def _holds_numbers(y: Any) -> bool:
    if hasattr(getattr(y, "dtype", None), "categories"):
        return False
    values = np.asarray(y)
    if values.dtype.kind == "O":
        return not any(isinstance(value, str | bytes | bool) for value in values.flat)
    return values.dtype.kind in "iuf"


def _read_labels(y: Any, n: int, known: np.ndarray | None) -> Labels:
    codes, levels = as_labels(y, "y", n)
    if known is None:
        if len(levels) == 1:
            raise ValueError(f"y is constant: it has only one class, {levels.tolist()[0]!r}.")
        return Labels(codes, levels)
    position = {label: k for k, label in enumerate(known.tolist())}
    if unseen := [level for level in levels.tolist() if level not in position]:
        raise ValueError(
            f"y has {list_some(unseen, 5)}, but the model's classes are "
            f"{list_some(known.tolist())}."
        )
    return Labels(np.array([position[level] for level in levels.tolist()])[codes], known)


def _read_class_counts(y: Any, n: int, labels: np.ndarray | None) -> Response:
    counts = as_table(y, "y", n)
    require_non_negative(counts, "y")
    if labels is None:
        labels = _column_labels(y, np.arange(counts.shape[1]))
    else:
        counts = by_label(counts, "y", column_names(y), labels)
    totals = counts.sum(axis=1)
    counts /= np.where(totals > 0, totals, 1.0)[:, None]
    return Response(counts, totals, labels)


def _column_labels(y: Any, default: np.ndarray) -> np.ndarray:
    if (names := column_names(y)) is None:
        return default
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"The columns of y need names of their own: {list_some(repeated)} repeat.")
    return np.fromiter(names, dtype=object)
