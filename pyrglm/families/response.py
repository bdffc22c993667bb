"""A family with its data, as the solver takes it. Weights sum to 1."""

import math
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.compiled.hooks import Hook
from pyrglm.compiled.jit import kernel
from pyrglm.compiled.lanes import get, padded, total
from pyrglm.families import cox
from pyrglm.families.callback import Terms, answer_terms
from pyrglm.families.multiresponse import multiresponse
from pyrglm.families.pointwise import (
    BINOMIAL,
    CALLBACK,
    GAUSSIAN,
    KINDS,
    MODULES,
    Pointwise,
    pointwise,
)

_NONE = np.empty(0)
_BLOCK = 4096


class Response(NamedTuple):
    """The compiled family has `differentiate` and `bend`: see `Pointwise`."""

    family: Any
    rows: int  # with padding, and over all responses
    curvature_size: int
    saturated: float  # the lowest loss that any predictor reaches
    magnitude: float  # of the terms that cancel in a gradient
    intercepts: Floats = _NONE  # one per response, if the solver is to fit them
    is_null_fit: bool = True  # whether those are exact for the model with no columns
    means: Floats | float = 0.0  # taken off y: on centred columns such an intercept never moves
    is_quadratic: bool = False
    can_separate: bool = False
    callback: Hook | None = None

    @property
    def is_pointwise(self) -> bool:
        return isinstance(self.family, Pointwise)

    def null_predictor(self) -> Floats:
        count = len(self.intercepts)
        return self.intercepts.repeat(self.rows // count) if count else np.zeros(self.rows)

    def differentiate(
        self, eta: Floats, curvature: Floats | None = None
    ) -> tuple[float, float, float]:
        """Overwrite a padded eta with the loss's derivative, and fill in any `curvature`.

        Returns the loss, the total of its curvature, and the sum of the derivative's sizes.
        """
        block = min(_BLOCK, self.rows) if self.is_pointwise and curvature is None else self.rows
        if curvature is None:
            curvature = np.empty(block + self.curvature_size - self.rows)
        totals = _differentiate(self.family, block, eta, curvature)
        self.raise_failure()
        return totals

    def raise_failure(self) -> None:
        if self.callback is not None:
            self.callback.raise_failure()


@kernel
def _differentiate(family: Any, block: int, eta: Floats, curvature: Floats) -> Any:
    value = bend = size = 0.0
    for start in range(0, len(eta), block):
        part = eta[start : start + block]
        value += total(family.differentiate(start, part, curvature))
        for i in range(len(part)):
            bend += get(curvature, i)
            size += abs(get(part, i))
    return value, bend, size


def pointwise_terms(
    kind: int, eta: Floats, y: Floats, weights: Floats, offset: Floats | None = None
) -> tuple[float, Floats, Floats]:
    """These rows' part of a compiled loss, and its first two derivatives in each eta."""
    (slopes, bends), n = np.zeros((2, padded(len(y)))), len(y)
    slopes[:n] = eta
    loss = _differentiate(pointwise(kind, y, weights, offset), len(slopes), slopes, bends)[0]
    return loss, slopes[:n], bends[:n]


def single_response(
    family: str, y: Floats, weights: Floats, offset: Floats | None, has_intercept: bool, ties: str
) -> Response:
    """Gaussian, binomial, Poisson or Cox, by name."""
    if family == "cox":
        return cox_response(y, weights, offset, ties == "efron")
    return named_response(KINDS[family], y, weights, offset, has_intercept)


def named_response(
    kind: int, y: Floats, weights: Floats, offset: Floats | None, has_intercept: bool
) -> Response:
    """Gaussian, binomial or Poisson."""
    module, rows = MODULES[kind], padded(len(y))
    level = module.null_intercept(y, weights, offset) if has_intercept else 0.0
    if kind == GAUSSIAN:
        family = pointwise(kind, (y if offset is None else y - offset) - level, weights, None)
        return Response(family, rows, rows, 0.0, 0.0, means=level, is_quadratic=True)
    return Response(
        pointwise(kind, y, weights, offset),
        rows,
        rows,
        module.saturated(y, weights),
        float(weights @ y),
        np.array([level]) if has_intercept else _NONE,
        offset is None or not has_intercept,
        can_separate=kind == BINOMIAL,
    )


def called_response(
    terms: Terms, start: float | None, y: Floats, weights: Floats, offset: Floats | None
) -> Response:
    """A loss in Python that is 0 when saturated. `start` is the intercept with no offset."""
    (exchange, callback), rows, seen = answer_terms(terms, y, weights), padded(len(y)), weights > 0
    shifts = np.zeros(np.count_nonzero(seen)) if offset is None else offset[seen]
    levels = (
        [0.0] if start is None else start - np.unique([shifts.min(), shifts.mean(), shifts.max()])
    )
    trials = [terms(y[seen], level + shifts) for level in levels]
    losses = [weights[seen] @ loss for loss, _, _ in trials]
    if not math.isfinite(losses[best := int(np.argmin(losses))]):
        raise ValueError(
            "The model with no variables is outside the range of this family's link. Use an "
            "intercept, another link or another offset."
        )
    return Response(
        pointwise(CALLBACK, y, weights, offset, exchange),
        rows,
        rows,
        0.0,
        float(weights[seen] @ np.abs(trials[best][2] * (levels[best] + shifts))),
        _NONE if start is None else np.array([levels[best]]),
        offset is None or start is None,
        can_separate=True,
        callback=callback,
    )


def gaussian_responses(y: Floats, weights: Floats, has_intercept: bool) -> Response:
    """Squared error, summed over the columns of y."""
    origin = y[weights.argmax()]  # makes the mean of a constant exact
    means = (origin + weights @ (y - origin)) * has_intercept
    family = multiresponse(False, y - means, weights, None, 0.0)
    rows = len(family.y)
    return Response(family, rows, rows, 0.0, 0.0, means=means, is_quadratic=True)


def multinomial_response(
    y: Floats, weights: Floats, offset: Floats | None, has_intercept: bool
) -> Response:
    """y has the share of each class in each row."""
    levels = np.log(weights @ y + 1e-300) - (0.0 if offset is None else weights @ offset)
    family = multiresponse(True, y, weights, offset, 0.3 * has_intercept / y.shape[1] ** 2)
    rows, mixed = len(family.y), np.nonzero(y * (1 - y))
    return Response(
        family,
        rows,
        2 * rows,
        -float(weights[mixed[0]] @ (y[mixed] * np.log(y[mixed]))),
        1.0,
        levels - levels.mean() if has_intercept else _NONE,
        offset is None or not has_intercept,
        can_separate=True,
    )


def cox_response(table: Floats, weights: Floats, offset: Floats | None, efron: bool) -> Response:
    """For rows of start, stop, event and stratum."""
    family = cox.cox(table, weights, offset, efron)
    sizes = len(family.weights), cox.curvature_size(family)
    return Response(family, *sizes, family.sets.saturated, family.events.sum(), can_separate=True)
