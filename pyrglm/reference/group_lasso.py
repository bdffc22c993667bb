"""grpreg's group lasso in cvxpy, and the stationarity equations of all its penalties."""

from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import newton

from pyrglm.arrays import Floats
from pyrglm.reference.grpreg_terms import GrpregTerms, grpreg_terms
from pyrglm.reference.solving import ReferencePath


def grpreg(x: Any, y: Any, group: Any = None, *, lambda_: Any, **options: Any) -> ReferencePath:
    """Solve grpreg's group lasso with cvxpy, for x of shape (n, p), at each lambda.

    With weights w that sum to 1 and eta = a0 + x beta + offset, minimise

        sum_i w_i loss(y_i, eta_i) + lambda sum_g m_g (alpha t_g + (1 - alpha) v t_g^2 / 2)

    where t_g is the weighted standard deviation of x_g beta_g, and m_g is by default the root of
    the group's rank, or 0 for group 0. As in R, v is 1, or 1/4 for "binomial", or for "poisson" the
    largest fitted mean of the solution itself. A y of shape (n, r) is one regression on n r rows.

    `options` are `family`, `alpha`, `group_multiplier` (an array), `weights` and `offset`, as for
    `pyrglm.grpreg`.

    >>> x = np.random.default_rng(0).normal(size=(40, 4))
    >>> y = np.sin(x[:, 0]) + x[:, 1]
    >>> fit = pyrglm.grpreg(x, y, [1, 1, 2, 2], alpha=0.5)
    >>> exact = pyrglm.reference.grpreg(x, y, [1, 1, 2, 2], alpha=0.5, lambda_=fit.lambda_[::20])
    >>> np.allclose(exact.beta, fit.beta[1:, ::20], atol=1e-5)
    True
    """
    terms = grpreg_terms(x, y, group, **options)
    if terms.penalty != "grLasso":
        raise ValueError(
            f"{terms.penalty} is not convex, so cvxpy cannot state it. See grpreg_kkt."
        )
    return terms.by_response(terms.groups.solve(lambda_, partial(_minimiser, terms)))


def grpsurv(x: Any, y: Any, group: Any = None, *, lambda_: Any, **options: Any) -> ReferencePath:
    """`grpreg` for Cox's partial likelihood, with Breslow's ties and no intercept.

    >>> x = np.random.default_rng(0).normal(size=(20, 2))
    >>> y = pyrglm.surv(np.exp(x[:, 0] + np.sin(9 * x[:, 1])), np.ones(20))
    >>> exact = pyrglm.reference.grpsurv(x, y, [1, 1], lambda_=0.1)
    >>> np.allclose(exact.beta, pyrglm.grpsurv(x, y, [1, 1], lambda_=0.1).beta, atol=1e-5)
    True
    """
    return grpreg(x, y, group, lambda_=lambda_, family="cox", **options)


def grpreg_kkt(path: Any, x: Any, y: Any, group: Any = None, **options: Any) -> Floats:
    """The largest violation of grpreg's stationarity equations at each solution, as in `verify`.

    `path` is a fit from either language, with `lambda_` (k,) and `beta` (p + 1, k), or for r
    responses (r, p + 1, k), or for `family="cox"` (p, k). `options` are those of `grpreg`, with
    `penalty` (which may be "gBridge"), `gamma` and `tau`.

    >>> x = np.random.default_rng(0).normal(size=(40, 4))
    >>> fit = pyrglm.grpreg(x, np.sin(x[:, 0]), [1, 1, 2, 2], penalty="grMCP")
    >>> bool(grpreg_kkt(fit, x, np.sin(x[:, 0]), [1, 1, 2, 2], penalty="grMCP").max() <= 1e-6)
    True
    """
    terms = grpreg_terms(x, y, group, **options)
    return terms.kkt(grpreg_path(path, terms.family))


def grpreg_path(fit: Any, family: str) -> ReferencePath:
    """A fit's `beta`, with the intercepts set apart."""
    if family == "cox":
        return ReferencePath(fit.lambda_, 0 * fit.lambda_, fit.beta)
    return ReferencePath(fit.lambda_, fit.beta[..., 0, :], fit.beta[..., 1:, :])


def _minimiser(terms: GrpregTerms, lambda_: float) -> tuple[float, Floats]:
    groups, ridge = terms.groups, (1 - terms.alpha) * terms.multiplier

    def drift(log_v: float) -> float:
        a, b = groups.minimiser(lambda_, ridge * np.exp(log_v))
        return np.log(terms.stretch(groups.eta(np.array([a]), b[:, None]))[0]) - log_v

    if terms.family == "poisson" and terms.alpha < 1:
        return groups.minimiser(lambda_, ridge * np.exp(newton(drift, 0.0, x1=1.0, tol=1e-7)))
    return groups.minimiser(lambda_, ridge * terms.stretch(groups.response.offset))
