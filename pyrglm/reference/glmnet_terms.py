"""glmnet's conventions: from its raw arguments to the terms of its objective."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pyrglm.arrays import Bools, Floats
from pyrglm.reference.losses import LOSSES, Loss


@dataclass(frozen=True)
class GlmnetTerms:
    """The problem in b = scale * beta[kept] and a = a0 + centre @ beta[kept]."""

    loss: Loss
    z: Any  # the kept columns, centred and scaled
    y: Floats
    weights: Floats  # summing to 1
    offset: Floats
    intercept: bool
    alpha: float
    ridge_divisor: float
    kept: Bools  # neither excluded nor constant
    centre: Floats
    scale: Floats
    factor: Floats
    lower: Floats
    upper: Floats

    def standardised(self, a0: Any, beta: Any) -> tuple[Floats, Floats]:
        beta = as_dense(beta)[self.kept]
        return np.asarray(a0, float) + self.centre @ beta, self.scale[:, None] * beta

    def eta(self, a: Floats, b: Floats) -> Floats:
        return a + self.z @ b + self.offset[:, None]

    def on_scale_of_x(self, a: Floats, b: Floats) -> tuple[Floats, Floats]:
        beta = np.zeros((len(self.kept), len(a)))
        beta[self.kept] = b / self.scale[:, None]
        return a - self.centre @ beta[self.kept], beta


def as_dense(values: Any) -> Floats:
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values, float)


def glmnet_terms(
    x: Any,
    y: Any,
    family: str = "gaussian",
    weights: Any = None,
    offset: Any = None,
    alpha: float = 1.0,
    standardize: bool = True,
    intercept: bool = True,
    exclude: Any = None,
    penalty_factor: Any = 1.0,
    lower_limits: Any = -np.inf,
    upper_limits: Any = np.inf,
) -> GlmnetTerms:
    if family not in LOSSES:
        raise ValueError(f"family must be one of {', '.join(LOSSES)}, not {family!r}")
    names = list(getattr(x, "columns", ()))
    is_sparse = sparse.issparse(x)
    x = sparse.csc_array(x, dtype=float) if is_sparse else np.asarray(x, float)
    n, p = x.shape
    weights = np.ones(n) if weights is None else np.asarray(weights, float)
    offset = np.zeros(n) if offset is None else np.asarray(offset, float)
    if callable(exclude):
        exclude = exclude(x, y, weights)
    y, totals = _binomial_shares(y) if family == "binomial" else (np.asarray(y, float).ravel(), 1)
    weights = weights * totals / np.sum(weights * totals)

    factor = np.maximum(np.broadcast_to(np.asarray(penalty_factor, float), p), 0)
    excluded = np.isinf(factor)
    for column in () if exclude is None else exclude:
        excluded[names.index(column) if isinstance(column, str) else column] = True
    factor[excluded] = 1
    kept = ~excluded & _varies(x[weights > 0])

    x = x[:, kept]
    mean = weights @ x
    if is_sparse:  # centring would fill it in, and only moves the intercept
        centre, variance = np.zeros_like(mean), weights @ x**2 - mean**2
    else:
        centre, variance = mean * intercept, weights @ (x - mean) ** 2
        x = x - centre
    scale = np.sqrt(variance) if standardize else np.ones_like(mean)

    residual = y - offset - intercept * (weights @ (y - offset))
    return GlmnetTerms(
        loss=LOSSES[family],
        z=x @ sparse.diags_array(1 / scale),
        y=y,
        weights=weights,
        offset=offset,
        intercept=intercept,
        alpha=min(alpha, 1.0),
        ridge_divisor=np.sqrt(weights @ residual**2) if family == "gaussian" else 1.0,
        kept=kept,
        centre=centre,
        scale=scale,
        factor=(factor * p / factor.sum())[kept],
        lower=np.broadcast_to(lower_limits, p)[kept] * scale,
        upper=np.broadcast_to(upper_limits, p)[kept] * scale,
    )


def _binomial_shares(y: Any) -> tuple[Floats, Any]:
    """The share of the second class in each row, and the row's total count."""
    if np.ndim(y) == 2 and np.shape(y)[1] == 2:
        counts = np.asarray(y, float)
        totals = counts.sum(axis=1)
        return counts[:, 1] / np.where(totals > 0, totals, 1), totals
    labels = np.asarray(y).ravel()
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        second = pd.Categorical(y).remove_unused_categories().categories[1]
    else:
        second = max(labels, key=lambda label: label.lower() if isinstance(label, str) else label)
    return (labels == second).astype(float), 1


def _varies(x: Any) -> Bools:
    return as_dense(x.max(axis=0) - x.min(axis=0)).ravel() > 0
