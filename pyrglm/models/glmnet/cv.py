"""The public `cv_glmnet`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.blocks import Blocks
from pyrglm.crew import crew_of
from pyrglm.formulas.conventions import optional_intercept, successes_first
from pyrglm.formulas.fitting import takes_formula
from pyrglm.inputs.frames import require_same_index
from pyrglm.inputs.options import flag
from pyrglm.models.family_rules import outcomes
from pyrglm.models.glmnet import cv_options
from pyrglm.models.glmnet.cv_assembly import assemble
from pyrglm.models.glmnet.cv_result import CvGlmnetFit
from pyrglm.models.glmnet.cv_statistics import Folding
from pyrglm.models.glmnet.fit import glmnet_arguments
from pyrglm.models.glmnet.fold_fits import FoldFits
from pyrglm.models.glmnet.outcome import (
    falls_short,
    solve_refits,
    warn_of_shortfall,
)
from pyrglm.models.glmnet.relaxed_results import with_refits
from pyrglm.models.glmnet.request import read_request
from pyrglm.models.glmnet.result import make_fit
from pyrglm.models.glmnet.solutions import read_gammas
from pyrglm.models.running import thread_count
from pyrglm.progress import Progress
from pyrglm.selection.cross_validation import Workers, cross_validate
from pyrglm.selection.folds import fold_labels, make_folds, r_folds
from pyrglm.selection.r_random import RRandom
from pyrglm.threads import blas_threads

_THREADED_FOLDS_FROM = 10_000  # stored values of x


@takes_formula(optional_intercept, successes_first)
def cv_glmnet(
    x: Any,
    y: Any = None,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    lambda_: ArrayLike | None = None,
    type_measure: str = "default",
    nfolds: int = 10,
    foldid: Any = None,
    alignment: str = "lambda",
    grouped: bool = True,
    keep: bool = False,
    parallel: bool = False,
    gamma: ArrayLike = (0, 0.25, 0.5, 0.75, 1),
    relax: bool = False,
    trace_it: int = 0,
    control: Mapping[str, Any] | None = None,
    *,
    seed: int | RRandom | None = None,
    stratify: bool | ArrayLike = False,
    progress: bool | None = None,
    n_jobs: int | None = None,
    **options: Any,
) -> CvGlmnetFit:
    """Choose glmnet's lambda by cross-validation.

    Fits `glmnet` to all rows and then without each fold, and scores each fold's held-out rows
    at the full fit's lambdas. With e_f the weighted mean loss of fold f and u_f its share of the
    weight, `cvm` is sum_f u_f e_f and `cvsd`^2 is sum_f u_f (e_f - cvm)^2 / (folds - 1).

    Parameters
    ----------
    x, y, weights, offset, lambda_
        As in `glmnet`: x has shape (n, p), and the next three have n rows; or x is a formula.
    type_measure : {"default", "mse", "mae", "deviance", "class", "auc", "C"}
        The default is "mse" for gaussian and mgaussian, and otherwise "deviance".
        `glmnet_measures` lists those that suit each family.
    nfolds : int
        From 3 to n.
    foldid : labels of shape (n,), a scikit-learn splitter, or (train, test) pairs, optional
        Your own folds, in place of `nfolds` drawn ones.
    alignment : {"lambda", "fraction"}
        Compare the folds' paths at equal lambdas, or at equal positions.
    grouped : bool
        If False, the standard error is between rows and not between folds. For Cox's deviance,
        False scores each fold's rows alone, and not by what they add to the training rows.
    keep : bool
        Keep the held-out predictions and the folds, as `fit_preval` and `foldid`.
    parallel : bool
        Accepted so that R scripts run. `n_jobs` decides the threads.
    gamma : array
        With `relax`, the blends to try, from 0 (the unpenalised refit) to 1 (the penalised fit).
    relax, trace_it, control, progress
        As in `glmnet`.
    seed : int or RRandom, optional
        Draw the folds that R draws after `set.seed(seed)`, or draw them from a stream.
    stratify : bool or labels of shape (n,)
        Spread the classes, events or quantiles of y, or these labels, evenly over the folds.
    n_jobs : int, optional
        The most folds to fit at once, on threads. By default, the process's cores.
    **options
        Any other argument of `glmnet`, such as `family` or `alpha`.

    Returns
    -------
    CvGlmnetFit

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 6))
    >>> y = 3 * x[:, 0] - 2 * x[:, 1] + np.random.default_rng(1).normal(size=100)
    >>> cv = pyrglm.cv_glmnet(x, y, seed=1)
    >>> cv.predict(type="nonzero")
    [array([0, 1])]
    """
    request = read_request(glmnet_arguments(locals(), "cv_glmnet"))
    problem, settings = request.problem, request.settings
    require_same_index(x=x, y=y, weights=weights, offset=offset, foldid=foldid, stratify=stratify)
    flag(parallel, "parallel")
    keep = flag(keep, "keep")
    spread = outcomes(problem.family, request.response)
    folds = make_folds(problem.x, spread, nfolds, foldid, seed, stratify)
    labels = fold_labels(folds, len(problem.y)) if keep else None
    if keep and labels is None:
        raise ValueError("keep=True needs folds that hold each row out at most once.")
    measure = cv_options.read_measure(type_measure, flag(grouped, "grouped"), request, folds)
    gammas = np.unique(read_gammas(gamma)) if settings.relax else None
    tried = None if gammas is None else np.union1d(gammas, 1.0)  # 1 is for the plain fields
    alignment = cv_options.read_alignment(alignment, request)
    fits = FoldFits(request, folds, alignment, tried)

    steps = problem.path_length * (1 + settings.relax)
    fold_threads = thread_count(n_jobs, problem.x, _THREADED_FOLDS_FROM)
    with Progress("cv_glmnet", steps * (len(folds) + 1), request.progress) as bar:
        with blas_threads(thread_count(n_jobs, problem.x)):
            path = fits.fit_all_rows(bar.advance)
            paths = {"The path": path}
            if settings.relax:
                refits = solve_refits(problem, path, settings.maxp, len(problem.y), bar.advance)
                paths["The relaxed path"] = refits
        bar.advance(steps - sum(len(solved.lambda_) for solved in paths.values()))
        count = len(path.lambda_) * (1 if tried is None else len(tried))
        scoring = cv_options.scoring(request, measure, (*path.a0.shape[:-1], count), keep)
        workers = Workers(crew_of(fold_threads), bar, steps, isinstance(problem.x, Blocks))
        scored = cross_validate(folds, fits.fit_fold, scoring, workers)

    shortfalls = [named for named in paths.items() if falls_short(named[1])]
    if shortfalls := shortfalls + [named for report in scored.reports for named in report]:
        warn_of_shortfall(shortfalls, problem)
    fit = make_fit(request, path)
    if settings.relax:
        fit = with_refits(fit, refits)
    numbers = r_folds(folds, len(problem.y))
    folding = None if numbers is None else Folding(numbers, measure.grouped, alignment)
    return assemble(fit, problem.weights.sum(), scored, measure, gammas, labels, folding)
