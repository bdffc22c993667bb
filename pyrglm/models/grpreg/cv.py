"""The public `cv_grpreg` and `cv_grpsurv`."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from pyrglm.formulas.conventions import fixed_intercept, terms_as
from pyrglm.formulas.fitting import takes_formula
from pyrglm.inputs.options import choice, defaults_of, reject_unknown
from pyrglm.models.grpreg.cv_result import CvGrpregFit
from pyrglm.models.grpreg.fit import gbridge, grpreg, grpsurv
from pyrglm.models.grpreg.request import Request, read_request
from pyrglm.models.grpreg.validation import validate
from pyrglm.selection.r_random import RRandom

_DEFAULTS = {function.__name__: defaults_of(function) for function in (grpreg, grpsurv, gbridge)}


@takes_formula(fixed_intercept, terms_as("group"))
def cv_grpreg(
    x: Any,
    y: Any = None,
    group: ArrayLike | None = None,
    penalty: str = "grLasso",
    family: str = "gaussian",
    *,
    nfolds: int = 10,
    seed: int | RRandom | None = None,
    fold: Any = None,
    return_y: bool = False,
    trace: bool = False,
    stratify: bool | ArrayLike = False,
    progress: bool | None = None,
    n_jobs: int | None = None,
    **options: Any,
) -> CvGrpregFit:
    """Choose the lambda of `grpreg` or `gbridge` by cross-validation.

    Fits all rows, and then the rows outside each fold at the same lambdas and multipliers. `cve`
    is the weighted mean over the rows of their held-out squared error or deviance, and `cvse` is
    its standard error between rows.

    Parameters
    ----------
    x, y, group, family
        As in `grpreg`: x has shape (n, p).
    penalty : {"grLasso", "grMCP", "grSCAD", "gel", "cMCP", "gBridge"}
    nfolds : int
        As in R, drawn folds share out the two classes of a binomial y evenly.
    seed : int or RRandom, optional
        Draw the folds that R draws after `set.seed(seed)`, or draw them from a stream.
    fold : labels of shape (n,), a scikit-learn splitter, or (train, test) pairs, optional
        Your own folds, in place of `nfolds` drawn ones.
    return_y : bool
        Keep the held-out fitted means, as `y`.
    trace : bool
        True is the same as `progress=True`.
    stratify : bool or labels of shape (n,)
        Spread the classes or quantiles of y, or these labels, evenly over the folds.
    progress : bool, optional
        Show a progress bar. By default one appears during long interactive work.
    n_jobs : int, optional
        The most folds to fit at once, on threads. By default, the process's cores.
    **options
        Any other argument of `grpreg`, or for "gBridge", of `gbridge`.

    Returns
    -------
    CvGrpregFit

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 6))
    >>> y = x[:, 0] - x[:, 1] + np.random.default_rng(1).normal(size=100)
    >>> cv = pyrglm.cv_grpreg(x, y, ["a", "a", "b", "b", "c", "c"], seed=1)
    >>> cv.predict(type="groups", lambda_="lambda.1se").tolist()
    ['a']
    """
    given = locals()
    function = "gbridge" if isinstance(penalty, str) and penalty == "gBridge" else "grpreg"
    return validate(_request(function, "cv_grpreg", given), given, False)


@takes_formula(fixed_intercept, terms_as("group"))
def cv_grpsurv(
    x: Any,
    y: Any = None,
    group: ArrayLike | None = None,
    penalty: str = "grLasso",
    *,
    nfolds: int = 10,
    seed: int | RRandom | None = None,
    fold: Any = None,
    se: str = "quick",
    return_y: bool = False,
    trace: bool = False,
    stratify: bool | ArrayLike = False,
    progress: bool | None = None,
    n_jobs: int | None = None,
    **options: Any,
) -> CvGrpregFit:
    """Choose the lambda of `grpsurv` by cross-validation.

    The held-out linear predictors eta of all folds go into one partial likelihood. `cve` is the
    weighted mean over the events of -2 (eta_i - log R_i), where R_i sums the weighted exp(eta) of
    the rows at risk.

    Parameters
    ----------
    x, y, group, penalty
        As in `grpsurv`: x has shape (n, p).
    se : {"quick", "bootstrap"}
        `cvse` is the standard error between events, or comes from 100 resamples of the rows.
    return_y : bool
        Accepted so that R scripts run. The held-out linear predictors are always kept, as `y`.
    nfolds, seed, fold, trace, stratify, progress, n_jobs
        As in `cv_grpreg`. Drawn folds share out the events evenly.
    **options
        Any other argument of `grpsurv`.

    Returns
    -------
    CvGrpregFit

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 4))
    >>> time = np.random.default_rng(1).exponential(np.exp(x[:, 3]))
    >>> cv = pyrglm.cv_grpsurv(x, pyrglm.surv(time, time < 5), [1, 1, 2, 2], seed=1)
    >>> bool(cv.auc()[cv.min] > 0.7)
    True
    """
    given = locals()
    bootstraps = choice(se, "se", ("quick", "bootstrap")) == "bootstrap"
    return validate(_request("grpsurv", "cv_grpsurv", given), given, bootstraps)


def _request(function: str, caller: str, given: Mapping[str, Any]) -> Request:
    defaults, options = _DEFAULTS[function], given["options"]
    reject_unknown(options, (*given, *defaults), caller)
    shared = {name: given[name] for name in given if name in defaults}
    return read_request(function, defaults | shared | options)
