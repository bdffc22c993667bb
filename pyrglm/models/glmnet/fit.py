"""The public `glmnet`."""

import math
from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from pyrglm.families import Family
from pyrglm.formulas.conventions import optional_intercept, successes_first
from pyrglm.formulas.fitting import takes_formula
from pyrglm.inputs.options import defaults_of, reject_unknown
from pyrglm.models.glmnet.control import NAMES as CONTROL_NAMES
from pyrglm.models.glmnet.outcome import fit_path, fit_refits
from pyrglm.models.glmnet.relaxed_results import with_refits
from pyrglm.models.glmnet.request import read_request
from pyrglm.models.glmnet.result import GlmnetFit, make_fit


@takes_formula(optional_intercept, successes_first)
def glmnet(
    x: Any,
    y: Any = None,
    family: str | Family = "gaussian",
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    alpha: float = 1.0,
    nlambda: int = 100,
    lambda_min_ratio: float | None = None,
    lambda_: ArrayLike | None = None,
    standardize: bool = True,
    intercept: bool = True,
    thresh: float = 1e-7,
    dfmax: int | None = None,
    pmax: int | None = None,
    exclude: Any = None,
    penalty_factor: ArrayLike | Mapping[Any, float] | None = None,
    lower_limits: ArrayLike | Mapping[Any, float] = -math.inf,
    upper_limits: ArrayLike | Mapping[Any, float] = math.inf,
    maxit: int = 100_000,
    type_gaussian: str | None = None,
    type_logistic: str = "Newton",
    standardize_response: bool = False,
    type_multinomial: str = "ungrouped",
    relax: bool = False,
    trace_it: int = 0,
    cox_ties: str = "breslow",
    control: Mapping[str, Any] | None = None,
    *,
    maxp: int | None = None,
    path: bool = False,
    kkt_tol: float = 1e-6,
    solver: str = "exact",
    progress: bool | None = None,
    n_jobs: int | None = None,
    **control_values: Any,
) -> GlmnetFit:
    """Fit a lasso, ridge or elastic net path for a generalised linear or Cox model.

    At each lambda, with eta = a0 + x beta + offset and weights W scaled to sum to 1, minimise::

        sum_i W_i loss(y_i, eta_i)
            + lambda sum_j v_j (alpha |s_j beta_j| + (1 - alpha) (s_j beta_j)^2 / (2 c))

    The loss is (y - eta)^2 / 2 (gaussian), log(1 + e^eta) - y eta (binomial) or e^eta - y eta
    (poisson). s_j is the weighted standard deviation of column j, v is `penalty_factor` scaled
    to sum to p, and c is the weighted standard deviation of y - offset for gaussian, else 1.

    A family object's loss is half its unit deviance. Cox has no intercept, and its whole loss is
    minus the log partial likelihood over the total weight. Multinomial and mgaussian have a
    column of beta for each of K classes or responses, and the losses log sum_k e^eta_k - y . eta
    and |y - eta|^2 / 2. There |beta_j| is the 2-norm of row j, or the 1-norm if "ungrouped".

    Parameters
    ----------
    x : array, sparse matrix or data frame, shape (n, p)
        Numbers only. Sparse x is never made dense. Or a formula, such as "y ~ a + factor(b)", with
        a frame as `data=` in place of y: see docs/formulas.md.
    y : array, series, data frame or Surv, with n rows
        For binomial: two classes, of which the second in sorted order is modelled; or two
        columns of counts, shape (n, 2), of which the second is modelled. For multinomial:
        classes, or counts of shape (n, K). For mgaussian: shape (n, K). For Cox: `surv(...)`, or
        the columns (time, status) or (start, stop, status).
    family : {"gaussian", "binomial", "poisson", "multinomial", "cox", "mgaussian"} or Family
        Family objects come from `pyrglm.families`.
    weights, offset : array, shape (n,), optional
        For multinomial and mgaussian, the offset has shape (n, K).
    alpha : float
        1 is the lasso and 0 is ridge.
    nlambda : int
        The most lambdas in the path, which ends early once the deviance stops falling.
    lambda_min_ratio : float, optional
        The last lambda over the first: 0.01 if n < p, otherwise 1e-4.
    lambda_ : float or array, optional
        Your own lambdas. All are fitted, largest first.
    standardize : bool
        If False, s_j is 1. Coefficients are always on the scale of x.
    intercept : bool
    thresh : float
        R's tolerance. A value under 1e-12 tightens `kkt_tol` to its square root.
    dfmax, pmax : int, optional
        End the path after a model of more than `dfmax` variables, or before more than `pmax`
        have ever been non-zero.
    exclude : positions, names, a mask or a function, optional
        Columns to leave out. A function is given `x`, `y` and `weights`, and returns them.
    penalty_factor : array of shape (p,), or dict by column, optional
        0 leaves a column unpenalised, and infinity excludes it.
    lower_limits, upper_limits : float, array of shape (p,), or dict by column
        Bounds on the coefficients. They must allow 0.
    maxit, type_gaussian, type_logistic, path
        Accepted so that R scripts run. They do not change the optimum.
    standardize_response : bool
        For mgaussian: scale each response to unit variance. Coefficients keep the scale of y.
    type_multinomial : {"ungrouped", "grouped"}
        If "grouped", a variable enters for all classes at once.
    cox_ties : {"breslow", "efron"}
    relax : bool
        Also refit each solution's variables without a penalty, so that methods take `gamma`.
    maxp : int, optional
        With `relax`, refit only solutions of at most this many variables. By default, n - 3.
    trace_it : int
        1 is the same as `progress=True`.
    control : dict, optional
        Control values by name, such as `{"fdev": 0}`.
    kkt_tol : float
        The accuracy of each solution, as `GlmnetFit.verify` measures it.
    solver : {"exact", "r"}
        "exact" returns the optimum. "r" takes R's steps and stops where R stops, so it gives R's
        digits; `thresh`, `maxit` and R's other algorithm settings then act as they do in R.
    progress : bool, optional
        Show a progress bar. By default one appears during long interactive work.
    n_jobs : int, optional
        The most threads to use. By default, the process's cores.
    **control_values
        Control values as keywords: `fdev`, `devmax`, `mnlam`, `eps` and the rest of R's.

    Returns
    -------
    GlmnetFit

    Examples
    --------
    >>> x = [[1, 0], [2, 1], [3, 0], [4, 1], [5, 0], [6, 1]]
    >>> fit = pyrglm.glmnet(x, [1.1, 1.9, 3.2, 3.9, 5.1, 6.0])
    >>> fit.coef(s=0.5).round(2).to_dict()
    {'(Intercept)': 1.08, 'V1': 0.7, 'V2': 0.0}
    """
    request = read_request(locals())
    solved = fit_path(request.problem, request.columns, request.progress, n_jobs)
    if not request.settings.relax:
        return make_fit(request, solved)
    refits = fit_refits(request.problem, solved, request.settings.maxp, request.progress, n_jobs)
    return with_refits(make_fit(request, solved), refits)


_DEFAULTS = defaults_of(glmnet)


def glmnet_arguments(given: Mapping[str, Any], function: str) -> dict[str, Any]:
    """Every argument of `glmnet`, from those of a function that takes the rest as `options`."""
    options = given["options"]
    reject_unknown(options, (*given, *_DEFAULTS, *CONTROL_NAMES), function)
    control_values = {name: options[name] for name in options if name not in _DEFAULTS}
    shared = {name: given[name] for name in given if name in _DEFAULTS}
    return _DEFAULTS | shared | options | {"control_values": control_values}
