"""The public `sgl` and `cv_sgl`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.arrays import Ints
from pyrglm.formulas.conventions import fixed_intercept, successes_first, terms_as
from pyrglm.formulas.fitting import takes_formula
from pyrglm.inputs.options import suggests_arguments
from pyrglm.models.family_rules import NAMED
from pyrglm.models.groups.held_out import held_out_loss, read_folds, shared_cv_fields
from pyrglm.models.groups.run import cross_validate_path, fit_path
from pyrglm.models.sgl.model import SglModel
from pyrglm.models.sgl.result import CvSglFit, SglFit, make_fit
from pyrglm.selection.folds import FoldRule
from pyrglm.selection.r_random import RRandom


@takes_formula(fixed_intercept, successes_first, terms_as("index"))
@suggests_arguments
def sgl(
    x: Any,
    y: Any = None,
    index: Any = None,
    type: str = "linear",
    maxit: int = 1000,
    thresh: float = 0.001,
    min_frac: float = 0.1,
    nlam: int = 20,
    gamma: float = 0.8,
    standardize: bool = True,
    verbose: bool = False,
    step: float = 1,
    reset: int = 10,
    alpha: float = 0.95,
    lambdas: ArrayLike | None = None,
    *,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    cox_ties: str = "breslow",
    kkt_tol: float = 1e-6,
    progress: bool | None = None,
    n_jobs: int | None = None,
) -> SglFit:
    """Fit the sparse-group lasso along a path of lambdas, as R's `SGL` does.

    With Z for the centred columns of x, each divided by its Euclidean norm, and p_g columns in
    group g, it minimises

        L / N + lambda * (alpha * sum_j |b_j| + (1 - alpha) * sum_g sqrt(p_g) * ||b_g||)

    L is half the squared error, minus the log-likelihood, or minus the log partial likelihood
    of a free intercept plus Z b. N counts the rows, less for Cox those that are censored before
    the first event.

    Parameters
    ----------
    x : array, sparse matrix or data frame, shape (n, p)
        Or a formula, with a frame as `data=` in place of y; each term is then a group.
    y : array of shape (n,), or Surv
        Numbers; two classes, of which the second is modelled; or `surv(time, status)`.
    index : labels of shape (p,)
        Each column's group, in any order. A dict or a Series may give them by column name.
    type : {"linear", "logit", "cox"}
    maxit, gamma, step, reset
        Accepted so that R scripts run. They do not change the optimum.
    thresh : float
        If it is under 1e-6, it tightens `kkt_tol`.
    min_frac, nlam
        The path has `nlam` log-spaced lambdas, from the least that selects nothing down to
        `min_frac` times that.
    standardize : bool
        If False, x is centred and not scaled.
    verbose, progress : bool
        Show a progress bar. By default it appears once interactive work has run for two seconds.
    alpha : float
        From 0, the group lasso, to 1, the lasso.
    lambdas : array, optional
        Your own path. The results keep its order.
    weights : array, shape (n,), optional
        A row of weight 2 counts as two rows.
    offset : array, shape (n,), optional
        Added to the linear predictor.
    cox_ties : {"breslow", "efron"}
    kkt_tol : float
        The accuracy of each solution, as `verify` measures it.
    n_jobs : int, optional
        The most threads to use. By default, the process's cores.

    Returns
    -------
    SglFit

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 6))
    >>> y = 3 * x[:, 0] - 2 * x[:, 1] + np.random.default_rng(1).normal(size=100)
    >>> fit = pyrglm.sgl(x, y, ["a", "a", "a", "b", "b", "b"])
    >>> fit.coef(lam=19).round(1).tolist()
    [-0.2, 2.7, -1.7, 0.0, 0.0, 0.0, 0.0]
    """
    model = SglModel("sgl", locals())
    return make_fit(model, fit_path(model, model.run))


def _deal(shuffled: Ints, count: int) -> Ints:
    return np.maximum(-(-shuffled * count // (len(shuffled) - 1)), 1) - 1


_FOLDS = FoldRule("nfold", 2, _deal)


@takes_formula(fixed_intercept, successes_first, terms_as("index"))
@suggests_arguments
def cv_sgl(
    x: Any,
    y: Any = None,
    index: Any = None,
    type: str = "linear",
    maxit: int = 1000,
    thresh: float = 0.001,
    min_frac: float = 0.05,
    nlam: int = 20,
    gamma: float = 0.8,
    nfold: int = 10,
    standardize: bool = True,
    verbose: bool = False,
    step: float = 1,
    reset: int = 10,
    alpha: float = 0.95,
    lambdas: ArrayLike | None = None,
    foldid: Any = None,
    *,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    cox_ties: str = "breslow",
    seed: int | RRandom | None = None,
    stratify: bool | ArrayLike = False,
    kkt_tol: float = 1e-6,
    progress: bool | None = None,
    n_jobs: int | None = None,
) -> CvSglFit:
    """Choose the sparse-group lasso's lambda by cross-validation, as R's `cvSGL` does.

    A fold's loss is the L of `sgl`, summed over its held-out rows; for Cox, it is what those rows
    add to the training rows' L. `lldiff` is the sum over k folds, and `ll_sd` is their standard
    deviation times sqrt(k). As in R, x is centred and scaled once, on all rows, and so is a
    linear y centred: linear folds fit no intercept of their own.

    Parameters
    ----------
    x, y, index, type, maxit, thresh, min_frac, nlam, gamma, standardize, verbose, step, reset
        As in `sgl`: x has shape (n, p), y has n rows, and `index` has p labels.
    alpha, lambdas, weights, offset, cox_ties, kkt_tol, progress
        As in `sgl`.
    nfold : int
        From 2 to n.
    foldid : labels of shape (n,), a scikit-learn splitter, or (train, test) pairs, optional
        Your own folds, in place of `nfold` drawn ones.
    seed : int or RRandom, optional
        Draw the folds that R draws after `set.seed(seed)`, or draw them from a stream.
    stratify : bool or labels of shape (n,)
        Spread the classes, events or quantiles of y, or these labels, evenly over the folds.
    n_jobs : int, optional
        The most folds to fit at once, on threads. By default, the process's cores.

    Returns
    -------
    CvSglFit

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 6))
    >>> y = 3 * x[:, 0] - 2 * x[:, 1] + np.random.default_rng(1).normal(size=100)
    >>> cv = pyrglm.cv_sgl(x, y, [1, 1, 1, 2, 2, 2], seed=1)
    >>> (cv.coef("lambda.1se")[1:] != 0).tolist()
    [True, True, False, False, False, False]
    """
    arguments = dict(locals())
    model = SglModel("cv_sgl", arguments)
    data, folds = model.data, read_folds(model.data, arguments, _FOLDS)
    path, scored = cross_validate_path(model, model.run, folds, [held_out_loss(data)], True, True)
    at = model.grid.as_given(len(path.lambda_))
    fields, prevals = shared_cv_fields(data, folds, scored, at), None
    if fields["foldid"] is not None and scored.held_out is not None:
        with np.errstate(over="ignore"):  # a relative risk may be infinite
            prevals = NAMED[data.family].mean(scored.held_out.take(at, axis=1))
    return CvSglFit(make_fit(model, path), **fields, prevals=prevals)
