"""Judges of any solver's glmnet coefficients: the objective, and the optimality conditions."""

from dataclasses import replace
from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.reference.elastic_net import penalty
from pyrglm.reference.glmnet_terms import GlmnetTerms, active_columns, glmnet_terms

_ROUNDING = 1e-12  # relative, at a limit


def glmnet_objective(path: Any, x: Any, y: Any, family: Any = "gaussian", **options: Any) -> Floats:
    """The objective of `glmnet` at each solution of `path`, whichever solver found it.

    `path` has `lambda_` (k,), `a0` (k,) and `beta` (p, k); for several classes or responses, `a0`
    (K, k) and a `beta` for each. Limits are not looked at.

    >>> x, y = [[1, 0], [2, 1], [3, 0], [4, 1]], [1, 1, 3, 3]
    >>> glmnet_objective(pyrglm.glmnet(x, y, lambda_=10.0), x, y).round(6)
    array([0.5])
    """
    terms = glmnet_terms(x, y, family, **options)
    a, b = terms.standardised(path)
    penalties = np.array([penalty(terms, each).value for each in np.moveaxis(b, -1, 0)])
    return terms.loss.values(terms.eta(a, b)) + path.lambda_ * penalties


def glmnet_kkt(path: Any, x: Any, y: Any, family: Any = "gaussian", **options: Any) -> Floats:
    """The largest violation of the optimality conditions at each solution of `path`.

    It is on the standardised scale, over max(lambda, 1e-4 lambda_max), as in `fit.verify`, and
    infinite for a solution that breaks a constraint. A group's violation is a 2-norm. `path` is as
    for `glmnet_objective`.

    >>> x, y = [[1, 0], [2, 1], [3, 0], [4, 1]], [1, 1, 3, 4]
    >>> bool(glmnet_kkt(pyrglm.glmnet(x, y), x, y).max() <= 1e-6)
    True
    """
    terms = glmnet_terms(x, y, family, **options)
    worst = _violations(terms, path, terms.kept[:, None])
    return worst / np.maximum(path.lambda_, 1e-4 * terms.lambda_max())


def relaxed_kkt(
    path: Any, refits: Any, x: Any, y: Any, family: Any = "gaussian", **options: Any
) -> Floats:
    """`glmnet_kkt` for `refits`, the unpenalised fits on the active sets of `path`.

    Each refit is paired with the solution of `path` at its lambda, and is judged as a fit at
    lambda 0: over 1e-4 lambda_max.

    >>> x, y = [[1, 0], [2, 1], [3, 0], [4, 1]], [1, 1, 3, 4]
    >>> fit = pyrglm.glmnet(x, y, lambda_=0.5)
    >>> bool(relaxed_kkt(fit, pyrglm.reference.relaxed(fit, x, y), x, y).max() <= 1e-6)
    True
    """
    terms = glmnet_terms(x, y, family, **options)
    steps = abs(np.subtract.outer(refits.lambda_, path.lambda_)).argmin(axis=1)
    active = active_columns(path)[:, steps]
    worst = _violations(replace(terms, factor=0 * terms.factor), refits, active)
    return worst / (1e-4 * terms.lambda_max())


def _violations(terms: GlmnetTerms, path: Any, allowed: np.ndarray) -> Floats:
    """`allowed` marks the columns that may be non-zero: (p, k), or (p, 1) for all solutions."""
    a, b = terms.standardised(path)
    strength = np.outer(terms.factor, path.lambda_)[:, None]
    intercept_slope, slope = terms.loss_slopes(terms.eta(a, b))
    size = terms.row_sizes(b)[:, None] if terms.grouped else abs(b)
    slope += strength * (1 - terms.alpha) / terms.ridge_divisor * b
    slope += strength * terms.alpha * b / np.where(size > 0, size, 1)

    # A limit holds a coefficient against any slope, and the kink at 0 against a gentle one.
    lower, upper = terms.lower[..., None], terms.upper[..., None]
    slope[(slope < 0) & (b >= upper * (1 - _ROUNDING))] = 0
    slope[(slope > 0) & (b <= lower * (1 - _ROUNDING))] = 0
    steepness = terms.row_sizes(slope)[:, None] if terms.grouped else abs(slope)
    excess = (steepness - (size == 0) * strength * terms.alpha) * allowed[terms.kept, None]
    worst = excess.max(axis=(0, 1), initial=0)
    if terms.intercept:
        worst = np.maximum(worst, abs(intercept_slope).max(axis=0))

    infeasible = ((b > upper * (1 + _ROUNDING)) | (b < lower * (1 + _ROUNDING))).any(axis=(0, 1))
    infeasible |= (active_columns(path) & ~allowed).any(axis=0)
    infeasible |= a.any(axis=0) & (not terms.intercept)
    return np.where(infeasible, np.inf, worst)
