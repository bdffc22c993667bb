"""glmnet's elastic net and its relaxed refit, in cvxpy."""

from dataclasses import replace
from typing import Any

import numpy as np

from pyrglm.arrays import Bools, Floats
from pyrglm.reference.glmnet_terms import GlmnetTerms, active_columns, glmnet_terms
from pyrglm.reference.solving import ReferencePath, import_cvxpy, minimise


def glmnet(
    x: Any,
    y: Any,
    family: Any = "gaussian",
    *,
    nlambda: int = 100,
    lambda_min_ratio: float | None = None,
    lambda_: Any = None,
    **options: Any,
) -> ReferencePath:
    """Solve glmnet's problem with cvxpy, for x of shape (n, p), at each lambda.

    With weights w that sum to 1 and eta = a0 + x beta + offset, minimise, within the limits,

        sum_i w_i loss(y_i, eta_i)
        + lambda sum_j v_j (alpha |s_j beta_j| + (1 - alpha) / (2 c) |s_j beta_j|_2^2)

    where v is the penalty factor, scaled to sum to p; s_j is column j's weighted standard
    deviation (1 without `standardize`); and c is that of y - offset for "gaussian", otherwise 1.
    Over classes or responses, |.| is the 1-norm for ungrouped multinomial and otherwise the 2-norm.
    For "cox" the first sum is minus the log partial likelihood, and there is no intercept.

    `family` is any of glmnet's names, or an object of `pyrglm.families` whose deviance cvxpy can
    state. `options` are `weights`, `offset`, `alpha`, `standardize`, `intercept`, `exclude`,
    `penalty_factor`, `lower_limits`, `upper_limits`, `standardize_response`, `type_multinomial`
    and `cox_ties`, as for `pyrglm.glmnet`. Without `lambda_` the whole of glmnet's grid is solved:
    no rule ends the path early.

    >>> x = np.random.default_rng(0).normal(size=(40, 5))
    >>> y = np.sin(x[:, 0]) + x[:, 1]
    >>> fit = pyrglm.glmnet(x, y, alpha=0.5)
    >>> exact = pyrglm.reference.glmnet(x, y, alpha=0.5, lambda_=fit.lambda_[::20])
    >>> np.allclose(exact.beta, fit.beta.toarray()[:, ::20], atol=1e-5)
    True
    """
    terms = glmnet_terms(x, y, family, **options)
    if lambda_ is None:
        if lambda_min_ratio is None:
            lambda_min_ratio = 0.01 if len(terms.weights) < len(terms.kept) else 1e-4
        lambda_ = terms.lambda_max() * np.geomspace(1, lambda_min_ratio, nlambda)
    lambdas = np.sort(np.asarray(lambda_, float).ravel())[::-1]
    everything = np.ones(len(terms.factor), bool)
    solutions = [_solve(terms, value, everything) for value in lambdas]
    return _path(terms, family, lambdas, solutions)


def relaxed(path: Any, x: Any, y: Any, family: Any = "gaussian", **options: Any) -> ReferencePath:
    """Minimise the loss alone, within the limits, over each active set of `path`.

    `path` has `lambda_` (k,) and a `beta` with exact zeros. The rest is as for `glmnet`.

    >>> x = np.random.default_rng(0).normal(size=(40, 5))
    >>> fit = pyrglm.glmnet(x, 3 * x[:, 1], lambda_=1.0)
    >>> pyrglm.reference.relaxed(fit, x, 3 * x[:, 1]).beta.ravel().round(6)
    array([0., 3., 0., 0., 0.])
    """
    terms = glmnet_terms(x, y, family, **options)
    terms = replace(terms, factor=0 * terms.factor)
    active_sets = active_columns(path)[terms.kept].T
    solutions = [_solve(terms, 0.0, active) for active in active_sets]
    return _path(terms, family, np.asarray(path.lambda_), solutions)


def penalty(terms: GlmnetTerms, b: Any) -> Any:
    """What lambda multiplies, as a cvxpy expression in b (kept, K)."""
    cp = import_cvxpy()
    lasso = cp.norm(b, 2, axis=1) if terms.grouped else cp.sum(cp.abs(b), axis=1)
    ridge = cp.sum(cp.square(b), axis=1) / (2 * terms.ridge_divisor)
    return terms.factor @ (terms.alpha * lasso + (1 - terms.alpha) * ridge)


def _solve(terms: GlmnetTerms, lambda_: float, allowed: Bools) -> tuple[Floats, Floats]:
    cp = import_cvxpy()
    n, k = terms.offset.shape
    a = cp.Variable((1, k)) if terms.intercept else cp.Constant(np.zeros((1, k)))
    b = cp.Variable(terms.lower.shape, bounds=[terms.lower, terms.upper])
    eta = cp.Variable((n, k))
    objective = terms.loss.statement(eta) + (lambda_ * penalty(terms, b) if lambda_ else 0)
    constraints = [eta == np.ones((n, 1)) @ a + terms.z @ b + terms.offset]
    constraints += [b[~allowed] == 0] if not allowed.all() else []
    minimise(n * objective, constraints)  # times n, a row has a weight near 1: that suits solvers
    return a.value[0], np.where(allowed[:, None], b.value, 0.0)


def _path(
    terms: GlmnetTerms, family: Any, lambdas: Floats, solutions: list[tuple[Floats, Floats]]
) -> ReferencePath:
    a, b = (np.stack(part, axis=-1) for part in zip(*solutions, strict=True))
    if family == "multinomial":
        b = b - _free_shifts(terms, b)
    a0, beta = terms.on_scale_of_x(a, b)
    if family == "multinomial":
        a0 = a0 - a0.mean(axis=0)
    if family in ("multinomial", "mgaussian"):
        return ReferencePath(lambdas, a0, np.moveaxis(beta, 1, 0))
    return ReferencePath(lambdas, a0[0], beta[:, 0])


def _free_shifts(terms: GlmnetTerms, b: Floats) -> Floats:
    """Adding a number to a multinomial row leaves the loss alone. Where it also leaves the penalty
    alone, glmnet gives an unpenalised row a mean of 0 and a lasso row a median of 0."""
    is_lasso = terms.alpha == 1 and not terms.grouped
    mean, median = b.mean(axis=1, keepdims=True), np.median(b, axis=1, keepdims=True)
    shifts = np.where(terms.factor[:, None, None] == 0, mean, is_lasso * median)
    least = (b - terms.upper[..., None]).max(axis=1, keepdims=True)
    return np.clip(shifts, least, (b - terms.lower[..., None]).min(axis=1, keepdims=True))
