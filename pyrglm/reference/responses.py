"""From glmnet's y, in each of its forms, to a loss."""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.reference.deviances import Deviance
from pyrglm.reference.losses import CANONICAL, CanonicalLoss, Loss
from pyrglm.reference.partial_likelihood import PartialLikelihood


class Response(NamedTuple):
    loss: Loss
    weights: Floats  # summing to 1
    offset: Floats  # (n, K)
    scale: Floats  # (K,): what y and the offset were divided by


def read_response(
    y: Any, family: Any, weights: Floats, offset: Any, standardize: bool, cox_ties: str
) -> Response:
    n = len(weights)
    if family == "cox":
        weights = weights / weights.sum()
        loss: Loss = PartialLikelihood(*_survival_columns(y), weights, cox_ties == "efron")
        return Response(loss, weights, _offset(offset, (n, 1)), np.ones(1))
    if isinstance(family, str) and family not in CANONICAL:
        raise ValueError(f"family must be cox or one of {', '.join(CANONICAL)}, not {family!r}")

    values = _values(y, family, n)
    if _has_classes(family):
        totals = values.sum(axis=1, keepdims=True)
        values, weights = values / np.where(totals > 0, totals, 1), weights * totals[:, 0]
        if family != "multinomial":
            values = values[:, 1:].sum(axis=1, keepdims=True)  # all but the first succeed
    weights = weights / weights.sum()
    offset, scale = _offset(offset, values.shape), np.ones(values.shape[1])
    if family == "mgaussian" and standardize:
        rest = values - offset
        scale = np.sqrt(weights @ (rest - weights @ rest) ** 2)
    if isinstance(family, str):
        loss = CanonicalLoss(CANONICAL[family], values / scale, weights)
    else:
        loss = Deviance(family, values, weights)
    return Response(loss, weights, offset / scale, scale)


def _has_classes(family: Any) -> bool:
    return family in ("binomial", "multinomial") or getattr(family, "takes_classes", False)


def _values(y: Any, family: Any, n: int) -> Floats:
    """A column per response; or the counts of each class, with a binomial's successes second."""
    if not _has_classes(family):
        return np.asarray(y, float).reshape(n, -1)
    is_object = not isinstance(family, str)
    if np.size(y) > n:
        return np.asarray(y, float)[:, :: -1 if is_object else 1]
    labels = np.asarray(y).ravel()
    if is_object and labels.dtype.kind == "f" and not _is_categorical(y):  # proportions
        return np.column_stack([1 - labels, labels])
    classes = sorted_labels(y if _is_categorical(y) else labels)
    return np.column_stack([labels == each for each in classes]).astype(float)


def _is_categorical(values: Any) -> bool:
    return hasattr(getattr(values, "dtype", None), "categories")


def sorted_labels(labels: Any) -> list[Any]:
    """A Categorical's own order; otherwise numbers as numbers, and text as a, A, b."""
    present = set(labels)
    if _is_categorical(labels):
        return [label for label in labels.dtype.categories if label in present]
    return sorted(present, key=lambda c: (c.lower(), c.swapcase()) if isinstance(c, str) else c)


def _survival_columns(y: Any) -> tuple[Floats, Floats, np.ndarray, np.ndarray]:
    """Start, stop, event and stratum, from `pyrglm.surv` or from two or three columns."""
    if hasattr(y, "strata"):
        start, stop, event, strata = y.start, y.time, y.event, y.strata
    else:
        *starts, stop, event = np.asarray(y, float).T
        start, strata = next(iter(starts), None), None
    n = len(stop)
    start = np.full(n, -np.inf) if start is None else start
    return start, stop, event == event.max(), np.zeros(n) if strata is None else strata


def _offset(offset: Any, shape: tuple[int, ...]) -> Floats:
    return np.zeros(shape) if offset is None else np.asarray(offset, float).reshape(shape)
