"""The public `stand_gl` and `cv_stand_gl`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.arrays import Ints
from pyrglm.formulas.conventions import intercept_column, successes_first, terms_as
from pyrglm.formulas.fitting import takes_formula
from pyrglm.inputs.options import suggests_arguments
from pyrglm.models.groups.held_out import held_out_loss, read_folds, shared_cv_fields
from pyrglm.models.groups.run import cross_validate_path, fit_path
from pyrglm.models.stand_gl.model import StandGlModel
from pyrglm.models.stand_gl.result import CvStandGlFit, StandGlFit, make_fit
from pyrglm.selection.folds import FoldRule
from pyrglm.selection.r_random import RRandom


@takes_formula(intercept_column, successes_first, terms_as("index"))
@suggests_arguments
def stand_gl(
    y: Any,
    x: Any = None,
    index: Any = None,
    family: str = "linear",
    alpha: float = 0.95,
    maxit: int = 1000,
    thresh: float = 0.001,
    nlam: int = 100,
    min_lam_frac: float = 0.05,
    is_pen: Any = None,
    lam_path: ArrayLike | None = None,
    *,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    kkt_tol: float = 1e-6,
    progress: bool | None = None,
    n_jobs: int | None = None,
) -> StandGlFit:
    """Fit the standardised group lasso along a path of lambdas, as R's `standGL` does.

    The response comes first. Nothing is centred and there is no intercept: for one, add a column
    of ones as a group of its own, with an `is_pen` of 0. With p_g columns in group g, it minimises

        L + lambda * sum_g is_pen_g * sqrt(p_g) * ||X_g beta_g||

    where L is half the sum of squared errors, or minus the log-likelihood.

    "ridge" suits groups of nearly as many columns as there are rows, or more. It is the fixed
    point of beta_g = u (1 - alpha lambda is_pen_g sqrt(df_g) / ||X_g u||)+. Here u is the ridge
    regression on X_g of the residual without g, with the penalty (1 - alpha) lambda is_pen_g,
    and df_g is that regression's degrees of freedom.

    Parameters
    ----------
    y : array, shape (n,)
        Numbers; or two classes, of which the second is modelled. Or a formula, with a frame as
        `data=` in place of x; each term is then a group, and the intercept an unpenalised one.
    x : array, sparse matrix or data frame, shape (n, p)
    index : labels of shape (p,)
        Each column's group, in any order. A dict or a Series may give them by column name.
    family : {"linear", "logit", "ridge"}
    alpha : float
        From 0 to 1. Only "ridge" uses it.
    maxit : int
        Accepted so that R scripts run. It does not cut a fit short.
    thresh : float
        If it is under 1e-6, it tightens `kkt_tol`.
    nlam, min_lam_frac
        The path has `nlam` log-spaced lambdas, down to `min_lam_frac` times the first.
    is_pen : array or dict, optional
        Each group's multiplier of lambda, in the order of first appearance in `index`, or by
        label. The default is 1, and 0 leaves a group unpenalised.
    lam_path : array, optional
        Your own path. The results keep its order.
    weights : array, shape (n,), optional
        A row of weight 2 counts as two rows.
    offset : array, shape (n,), optional
        Added to the linear predictor.
    kkt_tol : float
        The accuracy of each solution, as `verify` measures it.
    progress : bool, optional
        Show a progress bar. By default it appears once interactive work has run for two seconds.
    n_jobs : int, optional
        The most threads to use. By default, the process's cores.

    Returns
    -------
    StandGlFit

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 6))
    >>> y = 3 * x[:, 0] - 2 * x[:, 1] + np.random.default_rng(1).normal(size=100)
    >>> fit = pyrglm.stand_gl(y, x, [1, 1, 2, 2, 3, 3])
    >>> fit.coef(lam=50).round(1).tolist()
    [2.3, -1.6, 0.0, 0.0, 0.0, 0.0]
    """
    model = StandGlModel("stand_gl", locals())
    return make_fit(model, fit_path(model, model.run))


def _deal(shuffled: Ints, count: int) -> Ints:
    """Consecutive blocks of the permutation, the longer ones last."""
    size, longer = divmod(len(shuffled), count)
    folds, every = np.empty_like(shuffled), np.arange(count)
    folds[shuffled] = every.repeat(size + (every >= count - longer))
    return folds


_FOLDS = FoldRule("nfold", 2, _deal)


@takes_formula(intercept_column, successes_first, terms_as("index"))
@suggests_arguments
def cv_stand_gl(
    y: Any,
    x: Any = None,
    index: Any = None,
    family: str = "linear",
    alpha: float = 0.95,
    maxit: int = 1000,
    thresh: float = 0.001,
    nlam: int = 100,
    nfold: int = 10,
    min_lam_frac: float = 0.05,
    is_pen: Any = None,
    lam_path: ArrayLike | None = None,
    *,
    foldid: Any = None,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    seed: int | RRandom | None = None,
    stratify: bool | ArrayLike = False,
    kkt_tol: float = 1e-6,
    progress: bool | None = None,
    n_jobs: int | None = None,
) -> CvStandGlFit:
    """Choose the standardised group lasso's lambda by cross-validation, as R's `cv.standGL` does.

    Each fold is `stand_gl` on the other rows, at the full fit's lambdas. Its loss is half the
    squared error, or minus the log-likelihood, summed over its held-out rows. `cv_neg_ll` is the
    sum over k folds, and `cv_neg_ll_sd` is their standard deviation times sqrt(k).

    Parameters
    ----------
    y, x, index, family, alpha, maxit, thresh, nlam, min_lam_frac, is_pen, lam_path
        As in `stand_gl`: y has n rows, x has shape (n, p), and `index` has p labels.
    weights, offset, kkt_tol, progress
        As in `stand_gl`.
    nfold : int
        From 2 to n.
    foldid : labels of shape (n,), a scikit-learn splitter, or (train, test) pairs, optional
        Your own folds, in place of `nfold` drawn ones.
    seed : int or RRandom, optional
        Draw the folds that R draws after `set.seed(seed)`, or draw them from a stream.
    stratify : bool or labels of shape (n,)
        Spread the classes or quantiles of y, or these labels, evenly over the folds.
    n_jobs : int, optional
        The most folds to fit at once, on threads. By default, the process's cores.

    Returns
    -------
    CvStandGlFit

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 6))
    >>> y = 3 * x[:, 0] - 2 * x[:, 1] + np.random.default_rng(1).normal(size=100)
    >>> cv = pyrglm.cv_stand_gl(y, x, [1, 1, 2, 2, 3, 3], seed=1)
    >>> (cv.coef("lambda.1se") != 0).tolist()
    [True, True, False, False, False, False]
    """
    arguments = dict(locals())
    model = StandGlModel("cv_stand_gl", arguments)
    data, folds = model.data, read_folds(model.data, arguments, _FOLDS)
    path, scored = cross_validate_path(model, model.run, folds, [held_out_loss(data)], True, False)
    at = model.grid.as_given(len(path.lambda_))
    return CvStandGlFit(make_fit(model, path), **shared_cv_fields(data, folds, scored, at))
