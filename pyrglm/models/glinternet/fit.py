"""The public `glinternet` and `cv_glinternet`."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.arrays import Floats
from pyrglm.formulas.conventions import fixed_intercept, successes_first, variables_only
from pyrglm.formulas.fitting import takes_formula
from pyrglm.inputs.options import suggests_arguments
from pyrglm.models.family_rules import NAMED
from pyrglm.models.glinternet.cv_result import CvGlinternetFit
from pyrglm.models.glinternet.model import GlinternetModel
from pyrglm.models.glinternet.result import GlinternetFit, make_fit
from pyrglm.models.groups.data import GroupData
from pyrglm.models.groups.held_out import held_out_loss, r_squared, read_folds
from pyrglm.models.groups.run import cross_validate_path, fit_path
from pyrglm.selection.folds import FoldRule, fold_labels
from pyrglm.selection.measures import Measure, RowMeasure
from pyrglm.selection.r_random import RRandom

_FOLDS = FoldRule("n_folds", 2, is_padded=True)
_LOGIT_LIMIT = math.log(1e15)  # R keeps a held-out probability 1e-15 from 0 and 1


@takes_formula(fixed_intercept, successes_first, variables_only)
@suggests_arguments
def glinternet(
    x: Any,
    y: Any,
    num_levels: Any = None,
    lambda_: ArrayLike | None = None,
    n_lambda: int = 50,
    lambda_min_ratio: float = 0.01,
    interaction_candidates: Any = None,
    interaction_pairs: Any = None,
    screen_limit: int | None = None,
    num_to_find: int | None = None,
    family: str = "gaussian",
    tol: float = 1e-5,
    max_iter: int = 5000,
    verbose: bool = False,
    num_cores: int = 1,
    *,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    cox_ties: str = "breslow",
    kkt_tol: float = 1e-6,
    progress: bool | None = None,
    n_jobs: int | None = None,
) -> GlinternetFit:
    """Select main effects and pairwise interactions under strong hierarchy, as R's `glinternet`.

    With a free intercept mu, and a group g for each variable and each pair, it minimises

        mean loss(mu + sum_g X_g b_g) + lambda * sum_g ||b_g||

    The loss is half the squared error, or minus the log-likelihood. With z for a centred column
    of unit norm, and D for a factor's indicators over sqrt(n), a main effect's X_g is z or D. A
    pair's is the indicators of its cells over sqrt(n); [z1, z2, z1 z2] / sqrt(3), with the product
    centred and scaled as z is; or [D, sqrt(n) D z] / sqrt(2). So a pair brings its main effects.

    Parameters
    ----------
    x : array, sparse matrix or data frame, shape (n, p)
        In a frame, categorical, text and boolean columns are factors. Other factors are coded
        from 0. Or a formula of main effects, with a frame as `data=` in place of y.
    y : array of shape (n,), or Surv
        Numbers; two classes, of which the second is modelled; counts; or `surv(time, status)`.
    num_levels : int, array of shape (p,), or dict by column
        1 for a continuous column, and otherwise its number of levels. Optional for a frame.
    lambda_ : array, optional
        Your own path, positive and decreasing. As in R, a single value is joined by the least
        lambda that selects nothing.
    n_lambda, lambda_min_ratio
        The path has `n_lambda` log-spaced lambdas, from the least that selects nothing down to
        `lambda_min_ratio` times that.
    interaction_candidates : positions or names of columns, optional
        Only pairs with a member among these compete.
    interaction_pairs : positions or names of columns, shape (m, 2), optional
        Only these pairs compete.
    screen_limit : int, optional
        R's heuristic, which changes the answer: at each lambda, only the pairs of so many leading
        variables compete.
    num_to_find : int, optional
        End the path at the first lambda with at least so many pairs.
    family : {"gaussian", "binomial", "poisson", "cox"}
    tol : float
        If it is under 1e-6, it tightens `kkt_tol`.
    max_iter, num_cores
        Accepted so that R scripts run. They do not change the optimum.
    verbose, progress : bool
        Show a progress bar. By default it appears once interactive work has run for two seconds.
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
    GlinternetFit

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 6))
    >>> y = x[:, 0] + 2 * x[:, 0] * x[:, 3] + np.random.default_rng(1).normal(size=100)
    >>> fit = pyrglm.glinternet(x, y, num_levels=1, num_to_find=1)
    >>> fit.effects().index.tolist()
    ['(Intercept)', 'V1', 'V4', 'V1:V4']
    """
    model = GlinternetModel("glinternet", locals())
    return make_fit(model, fit_path(model, model.run))


@takes_formula(fixed_intercept, successes_first, variables_only)
@suggests_arguments
def cv_glinternet(
    x: Any,
    y: Any,
    num_levels: Any = None,
    n_folds: int = 10,
    lambda_: ArrayLike | None = None,
    n_lambda: int = 50,
    lambda_min_ratio: float = 0.01,
    interaction_candidates: Any = None,
    interaction_pairs: Any = None,
    screen_limit: int | None = None,
    family: str = "gaussian",
    tol: float = 1e-5,
    max_iter: int = 5000,
    verbose: bool = False,
    num_cores: int = 1,
    *,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    cox_ties: str = "breslow",
    foldid: Any = None,
    seed: int | RRandom | None = None,
    stratify: bool | ArrayLike = False,
    kkt_tol: float = 1e-6,
    progress: bool | None = None,
    n_jobs: int | None = None,
) -> CvGlinternetFit:
    """Choose glinternet's lambda by cross-validation, as R's `glinternet.cv` does.

    Each fold standardises its own rows, and is fitted at the lambdas of the full fit. Its loss is
    the mean over its held-out rows of half the squared error, minus the log-likelihood, or half
    Poisson's deviance; for Cox, it is what those rows add to the training rows' loss, per row.

    Parameters
    ----------
    x, y, num_levels, lambda_, n_lambda, lambda_min_ratio, family, tol, max_iter, verbose
        As in `glinternet`: x has shape (n, p), and y has n rows.
    interaction_candidates, interaction_pairs, screen_limit, num_cores
        As in `glinternet`.
    weights, offset, cox_ties, kkt_tol, progress
        As in `glinternet`.
    n_folds : int
        From 2 to n. As in R, the folds' sizes can differ by more than one.
    foldid : labels of shape (n,), a scikit-learn splitter, or (train, test) pairs, optional
        Your own folds, in place of `n_folds` drawn ones.
    seed : int or RRandom, optional
        Draw the folds that R draws after `set.seed(seed)`, or draw them from a stream.
    stratify : bool or labels of shape (n,)
        Spread the classes, events or quantiles of y, or these labels, evenly over the folds.
    n_jobs : int, optional
        The most folds to fit at once, on threads. By default, the process's cores.

    Returns
    -------
    CvGlinternetFit

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 6))
    >>> y = x[:, 0] + 2 * x[:, 0] * x[:, 3] + np.random.default_rng(1).normal(size=100)
    >>> cv = pyrglm.cv_glinternet(x, y, num_levels=1, seed=1)
    >>> cv.coef("lambdaHat1Std").interactions.contcont.tolist()
    [[0, 3]]
    """
    arguments = dict(locals())
    model = GlinternetModel("cv_glinternet", arguments)
    data, measure = model.data, _measure(model.data)
    folds = read_folds(data, arguments | {"nfold": n_folds}, _FOLDS)
    path, scored = cross_validate_path(model, model.run, folds, [measure], True, False)
    losses = np.array([score.mean for score, *_ in scored.scores if score.weight > 0])
    return CvGlinternetFit(
        make_fit(model, path),
        losses.mean(axis=0),
        losses.std(axis=0, ddof=1),
        len(losses),
        fold_labels(folds, len(data.weights)),
        r_squared(data, scored, slice(None)),
        measure.name,
    )


def _measure(data: GroupData) -> Measure:
    if data.family == "poisson":
        deviance: Any = NAMED["poisson"].measures["deviance"]
        return RowMeasure("Half the Poisson deviance", lambda y, eta: deviance.loss(y, eta) / 2)
    measure: Any = held_out_loss(data)
    if data.family != "binomial":
        return measure

    def clipped(y: Floats, eta: Floats) -> Floats:
        return measure.loss(y, eta.clip(-_LOGIT_LIMIT, _LOGIT_LIMIT))

    return RowMeasure(measure.name, clipped)
