"""The public `grpreg`, `grpsurv` and `gbridge`."""

from collections.abc import Mapping
from typing import Any, cast

from numpy.typing import ArrayLike

from pyrglm.formulas.conventions import fixed_intercept, terms_as
from pyrglm.formulas.fitting import takes_formula
from pyrglm.inputs.options import suggests_arguments
from pyrglm.models.grpreg.outcome import fit_request
from pyrglm.models.grpreg.request import read_request
from pyrglm.models.grpreg.result import GrpregFit, GrpsurvFit

Multipliers = ArrayLike | Mapping[Any, float] | None


@takes_formula(fixed_intercept, terms_as("group"))
@suggests_arguments
def grpreg(
    x: Any,
    y: Any = None,
    group: ArrayLike | None = None,
    penalty: str = "grLasso",
    family: str = "gaussian",
    nlambda: int = 100,
    lambda_: ArrayLike | None = None,
    lambda_min: float | None = None,
    log_lambda: bool = True,
    alpha: float = 1.0,
    eps: float = 1e-4,
    max_iter: int = 10_000,
    dfmax: int | None = None,
    gmax: int | None = None,
    gamma: float | None = None,
    tau: float = 1 / 3,
    group_multiplier: Multipliers = None,
    warn: bool = True,
    return_x: bool = False,
    *,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    kkt_tol: float = 1e-6,
    progress: bool | None = None,
    n_jobs: int | None = None,
) -> GrpregFit:
    """Fit a path of linear, logistic or Poisson models with a penalty on groups of columns.

    At each lambda, with eta = a0 + x beta + offset and weights W scaled to sum to 1, minimise::

        sum_i W_i loss(y_i, eta_i)
            + sum_g [P(t_g; lambda alpha m_g) + lambda (1 - alpha) m_g t_g^2 / 2]

    The loss is (y - eta)^2 / 2, log(1 + e^eta) - y eta or e^eta - y eta, and m_g is the group's
    multiplier. For "grLasso", "grMCP" and "grSCAD", P is the lasso, MCP or SCAD, and t_g is the
    weighted standard deviation of x_g beta_g. "gel" and "cMCP" select within groups too: P acts on
    the group's standardised coefficients, and t_g is their 2-norm.

    Outside the gaussian family, all but the plain group lasso solve R's rescaled equations, which
    docs/grpreg.md gives. A nonconvex path is warm-started from its largest lambda.

    Parameters
    ----------
    x : array, sparse matrix, data frame or SplineExpansion, shape (n, p)
        Sparse x is never made dense. The result of `expand_spline` gives an additive model.
        Or a formula, with a frame as `data=` in place of y; each term is then a group.
    y : array, series or data frame, shape (n,) or (n, r)
        For binomial: two classes, of which the second in sorted order is modelled. With r
        columns, each group enters for all the responses at once.
    group : labels of shape (p,), optional
        Each column's group. Group 0 or "0" is not penalised. By default, one group per column.
    penalty : {"grLasso", "grMCP", "grSCAD", "gel", "cMCP"}
    family : {"gaussian", "binomial", "poisson"}
    nlambda : int
    lambda_ : float or array, optional
        Your own lambdas. The result keeps their order.
    lambda_min : float, optional
        The last lambda over the first: 1e-4 if n > p, otherwise 0.05. With 0, the path ends at 0.
    log_lambda : bool
        Space the lambdas evenly on the log scale, and not on their own.
    alpha : float
        Above 0, and at most 1. Under 1, part of the penalty is a ridge.
    eps : float
        R's tolerance. A value under 1e-6 tightens `kkt_tol` to it.
    max_iter : int
        Accepted so that R scripts run. It does not change the fit.
    dfmax, gmax : int, optional
        End the path after a model with more penalised variables, or groups, than this.
    gamma : float, optional
        The concavity of MCP (above 1; 3 by default) or SCAD (above 2; 4 by default).
    tau : float
        The rate of decay of "gel".
    group_multiplier : array, or dict by label, optional
        m_g for each group but 0, in the sorted order of the labels. By default, the root of the
        group's rank, or 1 for "gel" and "cMCP". A group with 0 is not penalised.
    warn : bool
        Warn if the path ends at a saturated model, or a fit does not converge.
    return_x : bool
        Keep the standardised columns, as `xg`. They are dense.
    weights, offset : array, shape (n,), optional
        With r responses, the offset has shape (n, r).
    kkt_tol : float
        The accuracy of each solution, as `GrpregFit.verify` measures it.
    progress : bool, optional
        Show a progress bar. By default one appears during long interactive work.
    n_jobs : int, optional
        The most threads to use. By default, the process's cores.

    Returns
    -------
    GrpregFit

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 6))
    >>> y = x[:, 0] - x[:, 1] + np.random.default_rng(1).normal(size=100)
    >>> fit = pyrglm.grpreg(x, y, ["a", "a", "b", "b", "c", "c"], penalty="grMCP")
    >>> fit.predict(type="groups", lambda_=0.3).tolist()
    ['a']
    """
    return fit_request(read_request("grpreg", locals()))


@takes_formula(fixed_intercept, terms_as("group"))
@suggests_arguments
def grpsurv(
    x: Any,
    y: Any = None,
    group: ArrayLike | None = None,
    penalty: str = "grLasso",
    gamma: float | None = None,
    alpha: float = 1.0,
    nlambda: int = 100,
    lambda_: ArrayLike | None = None,
    lambda_min: float | None = None,
    eps: float = 1e-3,
    max_iter: int = 10_000,
    dfmax: int | None = None,
    gmax: int | None = None,
    tau: float = 1 / 3,
    group_multiplier: Multipliers = None,
    warn: bool = True,
    return_x: bool = False,
    *,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    kkt_tol: float = 1e-6,
    progress: bool | None = None,
    n_jobs: int | None = None,
) -> GrpsurvFit:
    """Fit a path of Cox models with a penalty on groups of columns.

    The penalty is that of `grpreg`. The loss is minus the log partial likelihood, with Breslow's
    ties, over the total weight. There is no intercept.

    Parameters
    ----------
    x : array, sparse matrix, data frame or SplineExpansion, shape (n, p)
    y : Surv, or an array or data frame of shape (n, 2)
        `surv(time, event)`, or those two columns. Start times and strata work too.
    lambda_min : float, optional
        The last lambda over the first: 1e-3 if n > p, otherwise 0.05.
    group, penalty, gamma, alpha, nlambda, lambda_, eps, max_iter, dfmax, gmax, tau
        As in `grpreg`.
    group_multiplier, warn, return_x, weights, offset, kkt_tol, progress, n_jobs
        As in `grpreg`.

    Returns
    -------
    GrpsurvFit

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 4))
    >>> time = np.random.default_rng(1).exponential(np.exp(x[:, 3]))
    >>> fit = pyrglm.grpsurv(x, pyrglm.surv(time, time < 5), [1, 1, 2, 2])
    >>> fit.predict(type="vars", lambda_=0.2)
    array([2, 3])
    """
    return cast(GrpsurvFit, fit_request(read_request("grpsurv", locals())))


@takes_formula(fixed_intercept, terms_as("group"))
@suggests_arguments
def gbridge(
    x: Any,
    y: Any = None,
    group: ArrayLike | None = None,
    family: str = "gaussian",
    nlambda: int = 100,
    lambda_: ArrayLike | None = None,
    lambda_min: float | None = None,
    lambda_max: float | None = None,
    alpha: float = 1.0,
    eps: float = 1e-3,
    delta: float = 1e-7,
    max_iter: int = 10_000,
    gamma: float = 0.5,
    group_multiplier: Multipliers = None,
    warn: bool = True,
    return_x: bool = False,
    *,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    kkt_tol: float = 1e-6,
    progress: bool | None = None,
    n_jobs: int | None = None,
) -> GrpregFit:
    """Fit a path of group bridge models, from the smallest lambda upwards.

    With the loss of `grpreg` and standardised coefficients b, each fit is a stationary point of::

        loss + lambda sum_g m_g [alpha (sum_j |b_gj|)^gamma + (1 - alpha) sum_j b_gj^2 / 2]

    The slope is infinite at 0, so the path starts from a dense fit, and a group that reaches 0
    stays there. Outside the gaussian family the equations are rescaled, as in `grpreg`.

    Parameters
    ----------
    x, y, group, family, nlambda, lambda_, alpha, eps, max_iter, group_multiplier
        As in `grpreg`: x has shape (n, p). The multipliers are 1 by default.
    lambda_min : float, optional
        The smallest lambda over the largest: 1e-3 if n > p, otherwise 0.05.
    lambda_max : float, optional
        The largest lambda. By default, a guess at where the last group leaves.
    delta : float
        Accepted so that R scripts run. It does not change the fit.
    gamma : float
        The exponent, between 0 and 1.
    warn, return_x, weights, offset, kkt_tol, progress, n_jobs
        As in `grpreg`.

    Returns
    -------
    GrpregFit

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 6))
    >>> y = 2 * x[:, 0] + np.random.default_rng(1).normal(size=100)
    >>> fit = pyrglm.gbridge(x, y, [1, 1, 2, 2, 3, 3])
    >>> fit.predict(type="vars", lambda_=0.8)
    array([0])
    """
    return fit_request(read_request("gbridge", locals()))
