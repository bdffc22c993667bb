"""The public `relax_glmnet` and `big_glm`: fits without a penalty."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_array, hstack

from pyrglm.families import Family
from pyrglm.formulas.conventions import optional_intercept, successes_first
from pyrglm.formulas.fitting import reads_frames, takes_formula
from pyrglm.inputs.options import flag
from pyrglm.models.glmnet.fit import glmnet, glmnet_arguments
from pyrglm.models.glmnet.outcome import fit_refits
from pyrglm.models.glmnet.problem import GlmnetPath
from pyrglm.models.glmnet.refit import read_again
from pyrglm.models.glmnet.relaxed_results import with_refits
from pyrglm.models.glmnet.request import read_maxp
from pyrglm.models.glmnet.result import GlmnetFit
from pyrglm.models.glmnet.settings import pose
from pyrglm.models.running import read_progress
from pyrglm.warn import warn


@reads_frames
def relax_glmnet(
    fit: GlmnetFit,
    x: Any,
    y: Any = None,
    *,
    maxp: int | None = None,
    path: bool = False,
    check_args: bool = True,
    progress: bool | None = None,
    n_jobs: int | None = None,
    **data: Any,
) -> GlmnetFit:
    """Add to a fit the unpenalised refit of each solution, as `glmnet(relax=True)` does.

    A refit minimises the loss alone, over the variables that its solution uses.

    Parameters
    ----------
    fit : GlmnetFit
    x, y
        The data of the fit: x has shape (n, p).
    maxp : int, optional
        Refit only solutions of at most this many variables. By default, n - 3.
    path, check_args : bool
        Accepted so that R scripts run.
    progress, n_jobs
        As in `glmnet`.
    **data
        `weights`, `offset` and the like, to use in place of those that the fit remembers. The
        other arguments of `glmnet` are accepted, and the fit's own are used.

    Returns
    -------
    GlmnetFit
        A copy of the fit with the field `relaxed`, whose methods take `gamma`.

    Examples
    --------
    >>> x, y = [[1, 0], [2, 1], [3, 0], [4, 1], [5, 0]], [1.0, 2.1, 3.0, 3.9, 5.0]
    >>> fit = pyrglm.relax_glmnet(pyrglm.glmnet(x, y), x, y)
    >>> [float(fit.coef(s=0.5, gamma=gamma)["V1"].round(2)) for gamma in (1, 0)]
    [0.63, 0.98]
    """
    if not isinstance(fit, GlmnetFit):
        raise TypeError(f"fit must be a result of glmnet, not a {type(fit).__name__}.")
    glmnet_arguments(locals() | {"options": data}, "relax_glmnet")
    flag(path, "path"), flag(check_args, "check_args")
    fit = fit.refit_of or fit
    given = read_again({"x": x, "y": y, **data}, fit)
    if given.x.shape[0] != fit.nobs:
        raise ValueError(f"x has {given.x.shape[0]} rows, but the fit was made from {fit.nobs}.")
    settings = replace(given.settings, relax=True, maxp=read_maxp(maxp))
    problem = pose(given.x, given.response, settings)
    refits = fit_refits(problem, _path_of(fit), settings.maxp, read_progress(progress), n_jobs)
    return with_refits(replace(fit, settings=settings), refits)


def _path_of(fit: GlmnetFit) -> GlmnetPath:
    blocks = [fit.beta] if isinstance(fit.beta, csc_array) else list(fit.beta.values())
    return GlmnetPath(
        fit.lambda_.copy(),
        np.zeros(len(fit.lambda_)) if fit.a0 is None else fit.a0.copy(),
        csc_array(hstack(blocks, format="csc")),
        fit.dev_ratio.copy(),
        fit.nulldev,
        fit.kkt.copy(),
        fit.npasses,
        fit.stop_reason,
    )


@takes_formula(optional_intercept, successes_first)
def big_glm(
    x: Any,
    y: Any = None,
    family: str | Family = "gaussian",
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    *,
    path: bool = False,
    **options: Any,
) -> GlmnetFit:
    """Fit a generalised linear model without a penalty: `glmnet` at a lambda of 0.

    It minimises sum_i W_i loss(y_i, eta_i), within any limits on the coefficients.

    Parameters
    ----------
    x, y, family, weights, offset
        As in `glmnet`: x has shape (n, p), and may be sparse.
    path : bool
        Accepted so that R scripts run.
    **options
        Any other argument of `glmnet`, such as `lower_limits` or `exclude`.

    Returns
    -------
    GlmnetFit
        With one solution, so `coef()` is a Series.

    Examples
    --------
    >>> x, y = [[1, 0], [2, 1], [3, 0], [4, 1]], [1.0, 1.0, 3.0, 3.0]
    >>> pyrglm.big_glm(x, y, lower_limits=0).coef().round(3).tolist()[1:]
    [0.8, 0.0]
    """
    glmnet_arguments(locals(), "big_glm")
    if options.pop("lambda_", None) is not None:
        warn("lambda_ is ignored, because big_glm fits without a penalty.")
    fit = glmnet(x, y, family, weights, offset, lambda_=0.0, path=path, **options)
    return replace(fit, made_by="big_glm")
