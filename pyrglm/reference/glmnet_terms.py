"""glmnet's conventions: from its raw arguments to the terms of its objective."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import root

from pyrglm.arrays import Bools, Floats
from pyrglm.reference.losses import Loss
from pyrglm.reference.responses import read_response


@dataclass(frozen=True)
class GlmnetTerms:
    """The problem in b = scale * beta[kept] / y_scale and a = (a0 + centre @ beta[kept]) / y_scale.

    For K classes or responses and k solutions, a is (K, k), b is (kept, K, k) and eta is (n, K, k).
    """

    loss: Loss
    z: Any  # the kept columns, centred and scaled
    weights: Floats  # summing to 1
    offset: Floats  # (n, K)
    y_scale: Floats  # (K,)
    intercept: bool
    grouped: bool
    alpha: float
    ridge_divisor: float
    kept: Bools  # neither excluded nor constant
    centre: Floats
    scale: Floats
    factor: Floats
    lower: Floats  # (kept, K)
    upper: Floats

    def standardised(self, path: Any) -> tuple[Floats, Floats]:
        beta = coefficients(path)[self.kept]
        a0 = getattr(path, "a0", None)
        a = np.tensordot(self.centre, beta, 1) + (0.0 if a0 is None else as_dense(a0))
        return a / self.y_scale[:, None], self.scale[:, None, None] * beta / self.y_scale[:, None]

    def on_scale_of_x(self, a: Floats, b: Floats) -> tuple[Floats, Floats]:
        beta = np.zeros((len(self.kept), *a.shape))
        beta[self.kept] = b * self.y_scale[:, None] / self.scale[:, None, None]
        return a * self.y_scale[:, None] - np.tensordot(self.centre, beta[self.kept], 1), beta

    def eta(self, a: Floats, b: Floats) -> Floats:
        return a + _times(self.z, b) + self.offset[..., None]

    def loss_slopes(self, eta: Floats) -> tuple[Floats, Floats]:
        """The loss's derivatives in the intercepts and in the centred columns."""
        by_row = self.loss.slopes(eta)
        total = by_row.sum(axis=0)
        by_row -= self.intercept * self.weights[:, None, None] * total
        return total, _times(self.z.T, by_row)

    def row_sizes(self, values: Floats) -> Floats:
        """The penalty's dual norm over the classes or responses."""
        return np.linalg.norm(values, 2 if self.grouped else np.inf, axis=1)

    def lambda_max(self) -> float:
        """The top of the grid, from the fit of the unpenalised terms alone, without limits."""
        free, (n, k) = self.factor == 0, self.offset.shape
        columns = np.column_stack([as_dense(self.z[:, free]), np.ones((n, int(self.intercept)))])

        def eta(c: Floats) -> Floats:
            return (columns @ c.reshape(columns.shape[1], k) + self.offset)[..., None]

        def slopes(c: Any) -> Any:
            return _times(columns.T, self.loss.slopes(eta(c))).ravel()

        null_fit: Any = np.zeros((columns.shape[1], k))
        null_fit[free.sum() :] = self.loss.start
        if null_fit.size:
            null_fit = root(slopes, null_fit.ravel(), method="lm").x
        sizes = self.row_sizes(self.loss_slopes(eta(null_fit))[1])[:, 0]
        return np.max(sizes[~free] / self.factor[~free]) / max(self.alpha, 1e-3)


def as_dense(values: Any) -> Floats:
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values, float)


def active_columns(path: Any) -> Bools:
    """The columns that any class or response uses, (p, k)."""
    return np.count_nonzero(coefficients(path), axis=1) > 0


def coefficients(path: Any) -> Floats:
    """A result's `beta` as (p, K, k), whether it is one matrix or a dict, list or stack of them."""
    beta = list(path.beta.values()) if isinstance(path.beta, Mapping) else path.beta
    if getattr(beta, "ndim", 3) == 2:
        beta = [beta]
    return np.stack([as_dense(each) for each in beta], axis=1)


def glmnet_terms(
    x: Any,
    y: Any,
    family: Any = "gaussian",
    weights: Any = None,
    offset: Any = None,
    alpha: float = 1.0,
    standardize: bool = True,
    intercept: bool = True,
    exclude: Any = None,
    penalty_factor: Any = 1.0,
    lower_limits: Any = -np.inf,
    upper_limits: Any = np.inf,
    standardize_response: bool = False,
    type_multinomial: str = "ungrouped",
    cox_ties: str = "breslow",
) -> GlmnetTerms:
    names = list(getattr(x, "columns", ()))
    is_sparse = sparse.issparse(x)
    x = sparse.csc_array(x, dtype=float) if is_sparse else np.asarray(x, float)
    n, p = x.shape
    weights = np.ones(n) if weights is None else np.asarray(weights, float)
    if callable(exclude):
        exclude = exclude(x, y, weights)
    intercept = intercept and family != "cox"
    response = read_response(y, family, weights, offset, standardize_response, cox_ties)
    weights = response.weights

    factor = np.maximum(np.broadcast_to(np.asarray(penalty_factor, float), p), 0)
    excluded = np.isinf(factor)
    given = [] if exclude is None else np.array(exclude, object).ravel().tolist()
    excluded[[names.index(item) if isinstance(item, str) else item for item in given]] = True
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

    ridge_divisor = 1.0
    if family == "gaussian":
        residual = np.asarray(y, float).ravel() - response.offset[:, 0]
        ridge_divisor = np.sqrt(weights @ (residual - intercept * (weights @ residual)) ** 2)
    lower, upper = (
        np.outer(np.broadcast_to(limits, p)[kept] * scale, 1 / response.scale)
        for limits in (lower_limits, upper_limits)
    )
    return GlmnetTerms(
        loss=response.loss,
        z=x @ sparse.diags_array(1 / scale),
        weights=weights,
        offset=response.offset,
        y_scale=response.scale,
        intercept=intercept,
        grouped=family == "mgaussian" or (family, type_multinomial) == ("multinomial", "grouped"),
        alpha=min(alpha, 1.0),
        ridge_divisor=ridge_divisor,
        kept=kept,
        centre=centre,
        scale=scale,
        factor=(factor * p / factor.sum())[kept],
        lower=lower,
        upper=upper,
    )


def _times(matrix: Any, stack: Floats) -> Floats:
    _, k, solutions = stack.shape
    return (matrix @ stack.reshape(-1, k * solutions)).reshape(-1, k, solutions)


def _varies(x: Any) -> Bools:
    return as_dense(x.max(axis=0) - x.min(axis=0)).ravel() > 0
