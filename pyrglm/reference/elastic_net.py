"""glmnet's elastic net in cvxpy, and two judges of any solver's coefficients."""

from typing import Any

import numpy as np
from scipy.optimize import root

from pyrglm.arrays import Floats
from pyrglm.reference.glmnet_terms import GlmnetTerms, as_dense, glmnet_terms
from pyrglm.reference.solving import ReferencePath, import_cvxpy, minimise


def glmnet(
    x: Any,
    y: Any,
    family: str = "gaussian",
    *,
    nlambda: int = 100,
    lambda_min_ratio: float | None = None,
    lambda_: Any = None,
    **options: Any,
) -> ReferencePath:
    """Solve glmnet's problem with cvxpy, for x of shape (n, p), at each lambda.

    With weights w that sum to 1 and eta = a0 + x beta + offset, minimise, within the limits,

        sum_i w_i loss(y_i, eta_i)
        + lambda sum_j v_j (alpha |s_j beta_j| + (1 - alpha) / (2 c) (s_j beta_j)^2)

    where v is the penalty factor, scaled to sum to p; s_j is column j's weighted standard
    deviation (1 without `standardize`); and c is that of y - offset for "gaussian", otherwise 1.

    `options` are `weights`, `offset`, `alpha`, `standardize`, `intercept`, `exclude`,
    `penalty_factor`, `lower_limits` and `upper_limits`, as for `pyrglm.glmnet`. Without `lambda_`
    the whole of glmnet's grid is solved: no rule ends the path early.

    >>> fit = pyrglm.glmnet(x, y, alpha=0.5)
    >>> exact = pyrglm.reference.glmnet(x, y, alpha=0.5, lambda_=fit.lambda_[::10])
    >>> abs(exact.beta - fit.beta.toarray()[:, ::10]).max()
    """
    terms = glmnet_terms(x, y, family, **options)
    if lambda_ is None:
        if lambda_min_ratio is None:
            lambda_min_ratio = 0.01 if len(terms.y) < len(terms.kept) else 1e-4
        lambda_ = _lambda_max(terms) * np.geomspace(1, lambda_min_ratio, nlambda)
    lambdas = np.sort(np.asarray(lambda_, float).ravel())[::-1]
    a, b = zip(*(_solve(terms, value) for value in lambdas), strict=True)
    return ReferencePath(lambdas, *terms.on_scale_of_x(np.array(a), np.column_stack(b)))


def glmnet_objective(path: Any, x: Any, y: Any, family: str = "gaussian", **options: Any) -> Floats:
    """The objective of `glmnet` at each solution of `path`, whichever solver found it.

    `path` has `lambda_` (k,), `a0` (k,) and `beta` (p, k). Limits are not looked at.

    >>> glmnet_objective(pyrglm.glmnet(x, y, alpha=0.5), x, y, alpha=0.5)
    """
    terms = glmnet_terms(x, y, family, **options)
    a, b = terms.standardised(path.a0, path.beta)
    solutions = zip(path.lambda_, terms.eta(a, b).T, b.T, strict=True)
    return np.array([_objective(terms, *solution).value for solution in solutions])


def glmnet_kkt(path: Any, x: Any, y: Any, family: str = "gaussian", **options: Any) -> Floats:
    """The largest violation of the optimality conditions at each solution of `path`.

    It is on the standardised scale, over max(lambda, 1e-4 lambda_max), as in `fit.verify`, and
    infinite for a solution that breaks a constraint. `path` is as for `glmnet_objective`.

    >>> glmnet_kkt(pyrglm.glmnet(x, y), x, y).max() <= 1e-6
    """
    terms = glmnet_terms(x, y, family, **options)
    a, b = terms.standardised(path.a0, path.beta)
    strength = np.outer(terms.factor, path.lambda_)
    intercept_slope, slope = _loss_slopes(terms, terms.eta(a, b))
    slope += strength * (1 - terms.alpha) / terms.ridge_divisor * b

    # How fast the objective falls as each coefficient moves up or down, where it may.
    lower, upper, rounding = terms.lower[:, None], terms.upper[:, None], 1e-12
    up = -slope - strength * terms.alpha * np.where(b >= 0, 1, -1)
    down = slope - strength * terms.alpha * np.where(b <= 0, 1, -1)
    up[b >= upper * (1 - rounding)] = 0
    down[b <= lower * (1 - rounding)] = 0
    violation = np.maximum(up, down).max(axis=0, initial=0)
    if terms.intercept:
        violation = np.maximum(violation, abs(intercept_slope))

    infeasible = ((b > upper * (1 + rounding)) | (b < lower * (1 + rounding))).any(axis=0)
    infeasible |= abs(path.beta[~terms.kept]).sum(axis=0) > 0
    infeasible |= (a != 0) & (not terms.intercept)
    violation[infeasible] = np.inf
    return violation / np.maximum(path.lambda_, 1e-4 * _lambda_max(terms))


def _objective(terms: GlmnetTerms, lambda_: float, eta: Any, b: Any) -> Any:
    cp = import_cvxpy()
    loss = terms.weights @ terms.loss.per_row(cp, terms.y, eta)
    lasso = terms.factor @ cp.abs(b)
    ridge = terms.factor @ cp.square(b) / (2 * terms.ridge_divisor)
    return loss + lambda_ * (terms.alpha * lasso + (1 - terms.alpha) * ridge)


def _solve(terms: GlmnetTerms, lambda_: float) -> tuple[Any, Floats]:
    cp = import_cvxpy()
    a = cp.Variable() if terms.intercept else cp.Constant(0.0)
    b = cp.Variable(len(terms.factor), bounds=[terms.lower, terms.upper])
    n = len(terms.y)
    eta = cp.Variable(n)
    # Times n, each row's loss has a weight near 1, which suits the solver.
    minimise(n * _objective(terms, lambda_, eta, b), [eta == a + terms.z @ b + terms.offset])
    return a.value, b.value


def _loss_slopes(terms: GlmnetTerms, eta: Floats) -> tuple[Floats, Floats]:
    """The loss's derivatives in the intercept (k,) and in the centred columns (p, k)."""
    residual = terms.weights[:, None] * (terms.loss.mean(eta) - terms.y[:, None])
    total = residual.sum(axis=0)
    return total, terms.z.T @ (residual - terms.intercept * np.outer(terms.weights, total))


def _lambda_max(terms: GlmnetTerms) -> float:
    """The top of the grid, from the fit of the unpenalised terms alone, without limits."""
    free = terms.factor == 0
    columns = as_dense(terms.z[:, free])
    if terms.intercept:
        columns = np.column_stack([columns, np.ones(len(terms.y))])

    def slopes(c: Floats) -> Floats:
        return columns.T @ (terms.weights * (terms.loss.mean(columns @ c + terms.offset) - terms.y))

    null_fit = np.zeros(columns.shape[1])
    if len(null_fit):
        null_fit = root(slopes, null_fit, method="lm").x
    _, slope = _loss_slopes(terms, (columns @ null_fit + terms.offset)[:, None])
    return np.max(abs(slope[~free, 0]) / terms.factor[~free]) / max(terms.alpha, 1e-3)
