"""SGL's sparse-group lasso and standGL's standardised group lasso, in cvxpy."""

from typing import Any

import numpy as np
import pandas as pd

from pyrglm.arrays import Floats, Ints
from pyrglm.reference.glmnet_terms import as_dense
from pyrglm.reference.group_terms import GroupTerms, moments, orthonormal, scaled
from pyrglm.reference.responses import read_response
from pyrglm.reference.solving import ReferencePath

_FAMILIES = {"linear": "gaussian", "logit": "binomial", "cox": "cox"}


def sgl(x: Any, y: Any, index: Any, *, lambdas: Any, **options: Any) -> ReferencePath:
    """Solve the sparse-group lasso with cvxpy, for x of shape (n, p), at each lambda.

    With b for the coefficients of the centred columns over their Euclidean norms, minimise

        L / N + lambda (alpha |b|_1 + (1 - alpha) sum_g sqrt(p_g) |b_g|_2)

    where L is the loss summed over the rows. N counts them, less for "cox" those censored before
    the first event. The result is on the scale of x, as `fit.coef()` is. `options` are `type`,
    `alpha`, `standardize`, `weights`, `offset` and `cox_ties`, as for `pyrglm.sgl`.

    >>> x = np.random.default_rng(0).normal(size=(40, 4))
    >>> y = np.sin(x[:, 0]) + x[:, 1]
    >>> fit = pyrglm.sgl(x, y, [1, 1, 2, 2], nlam=4)
    >>> exact = pyrglm.reference.sgl(x, y, [1, 1, 2, 2], lambdas=fit.lambdas)
    >>> np.allclose(exact.beta, fit.coef()[1:], atol=1e-5)
    True
    """
    return sgl_terms(x, y, index, **options).solve(lambdas)


def stand_gl(y: Any, x: Any, index: Any, *, lam_path: Any, **options: Any) -> ReferencePath:
    """Solve the standardised group lasso with cvxpy, for x of shape (n, p), at each lambda.

    With no centring and no intercept, and L for the loss summed over the rows, minimise

        L + lambda sum_g is_pen_g sqrt(p_g) |x_g beta_g|_2

    `options` are `family` ("linear" or "logit"), `is_pen` (an array), `weights` and `offset`, as
    for `pyrglm.stand_gl`.

    >>> x = np.random.default_rng(0).normal(size=(40, 4))
    >>> y = np.sin(x[:, 0]) + x[:, 1]
    >>> fit = pyrglm.stand_gl(y, x, [1, 1, 2, 2], nlam=4)
    >>> exact = pyrglm.reference.stand_gl(y, x, [1, 1, 2, 2], lam_path=fit.lam_path)
    >>> np.allclose(exact.beta, fit.beta, atol=1e-5)
    True
    """
    return stand_gl_terms(y, x, index, **options).solve(lam_path)


def sgl_terms(
    x: Any,
    y: Any,
    index: Any,
    type: str = "linear",
    alpha: float = 0.95,
    standardize: bool = True,
    weights: Any = None,
    offset: Any = None,
    cox_ties: str = "breslow",
) -> GroupTerms:
    x, weights = _rows(x, weights)
    response = read_response(y, _FAMILIES[type], weights, offset, False, cox_ties)
    centre, sd = moments(x, response.weights)
    scale = sd * np.sqrt(weights.sum()) if standardize else np.sign(sd)
    columns, sizes = _groups(index)
    blocks = [scaled(each, scale) for each in columns]
    penalty = (1 - alpha) * np.sqrt(sizes), np.full(len(sizes), alpha)
    counted = _counted_share(response.loss) if type == "cox" else 1.0
    return GroupTerms(response, x - centre, centre, type != "cox", blocks, *penalty, unit=counted)


def stand_gl_terms(
    y: Any,
    x: Any,
    index: Any,
    family: str = "linear",
    is_pen: Any = 1.0,
    weights: Any = None,
    offset: Any = None,
) -> GroupTerms:
    if family not in ("linear", "logit"):
        raise ValueError(f"Only 'linear' and 'logit' have an objective, and not {family!r}.")
    x, weights = _rows(x, weights)
    response = read_response(y, _FAMILIES[family], weights, offset, False, "breslow")
    scale, (columns, sizes) = np.sqrt(response.weights @ x**2), _groups(index)
    blocks = [orthonormal(each, x, response.weights, scale) for each in columns]
    penalty = np.asarray(is_pen) * np.sqrt(sizes), 0 * sizes
    return GroupTerms(response, x, 0 * scale, False, blocks, *penalty, unit=weights.sum() ** -0.5)


def _rows(x: Any, weights: Any) -> tuple[Floats, Floats]:
    x = as_dense(x)
    return x, np.ones(len(x)) if weights is None else np.asarray(weights, float)


def _groups(index: Any) -> tuple[list[Ints], Floats]:
    """Each group's columns and their number, in the order of first appearance."""
    codes, labels = pd.factorize(np.asarray(index))
    return [np.flatnonzero(codes == g) for g in range(len(labels))], np.bincount(codes).astype(
        float
    )


def _counted_share(loss: Any) -> float:
    """The weight of the rows that last until the first event of their stratum."""
    times = pd.Series(np.where(loss.event & (loss.weights > 0), loss.stop_time, np.inf))
    first = times.groupby(np.asarray(loss.strata)).transform("min").to_numpy()
    return float(loss.weights @ (loss.stop_time >= first))
