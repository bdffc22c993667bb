"""The public `cv_glmnet`."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.inputs.frames import require_same_index
from pyrglm.inputs.options import choice, flag, reject_unknown
from pyrglm.models.glmnet.control import NAMES as CONTROL_NAMES
from pyrglm.models.glmnet.cv_result import CvGlmnetFit
from pyrglm.models.glmnet.fit import glmnet
from pyrglm.models.glmnet.fold_fits import FoldFits
from pyrglm.models.glmnet.outcome import (
    falls_short,
    path_length,
    thread_count,
    warn_of_shortfall,
)
from pyrglm.models.glmnet.problem import GlmnetPath
from pyrglm.models.glmnet.request import Request, read_request
from pyrglm.models.glmnet.responses import FAMILIES
from pyrglm.models.glmnet.result import make_fit
from pyrglm.progress import Progress
from pyrglm.selection.cross_validation import CrossValidated, Scoring, Workers, cross_validate
from pyrglm.selection.folds import Fold, fold_labels, make_folds
from pyrglm.selection.measures import SQUARED_ERROR
from pyrglm.selection.r_random import RRandom
from pyrglm.threads import blas_threads
from pyrglm.warn import warn

_GLMNET_DEFAULTS = {
    name: parameter.default
    for name, parameter in inspect.signature(glmnet).parameters.items()
    if parameter.kind is not parameter.VAR_KEYWORD
}
_MEASURES = ("default", "mse", "deviance", "class", "auc", "mae", "C")
_THREADED_FOLDS_FROM = 10_000  # stored values of x
_MIN_ROWS_GROUPED = 3
_MIN_ROWS_AUC = 10


def cv_glmnet(
    x: Any,
    y: Any,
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
        As in `glmnet`: x has shape (n, p), and the next three (n,).
    type_measure : {"default", "mse", "mae", "deviance", "class", "auc"}
        The default is "mse" for gaussian, and otherwise "deviance". "class" and "auc" are for
        binomial.
    nfolds : int
        From 3 to n.
    foldid : labels of shape (n,), a scikit-learn splitter, or (train, test) pairs, optional
        Your own folds, in place of `nfolds` drawn ones.
    alignment : {"lambda", "fraction"}
        Compare the folds' paths at equal lambdas, or at equal positions.
    grouped : bool
        If False, the standard error is between rows and not between folds.
    keep : bool
        Keep the held-out predictions and the folds, as `fit_preval` and `foldid`.
    parallel, gamma
        Accepted so that R scripts run. `n_jobs` decides the threads.
    relax, trace_it, control, progress
        As in `glmnet`.
    seed : int or RRandom, optional
        Draw the folds that R draws after `set.seed(seed)`, or draw them from a stream.
    stratify : bool or labels of shape (n,)
        Spread the classes (or quantiles) of y, or these labels, evenly over the folds.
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
    request = read_request(_glmnet_arguments(locals()))
    problem = request.problem
    require_same_index(x=x, y=y, weights=weights, offset=offset, foldid=foldid, stratify=stratify)
    flag(parallel, "parallel")
    keep = flag(keep, "keep")
    strata = problem.y if request.response.totals is None else problem.y.round()
    folds = make_folds(problem.x, strata, nfolds, foldid, seed, stratify)
    labels = fold_labels(folds, len(problem.y)) if keep else None
    type_measure, grouped = _read_measure(type_measure, flag(grouped, "grouped"), request, folds)
    fits = FoldFits(request, folds, _read_alignment(alignment, request))

    steps = path_length(problem)
    fold_threads = min(thread_count(n_jobs, problem.x, _THREADED_FOLDS_FROM), len(folds))
    with Progress("cv_glmnet", steps * (len(folds) + 1), request.progress) as bar:
        with blas_threads(thread_count(n_jobs, problem.x)):
            path = fits.fit_all_rows(bar.advance)
        bar.advance(steps - len(path.lambda_))
        scoring = _scoring(request, type_measure, len(path.lambda_), grouped, keep)
        with blas_threads(1):
            scored = cross_validate(
                folds, fits.fit_fold, scoring, Workers(fold_threads, bar, steps)
            )

    shortfalls = [("The path", path)] if falls_short(path) else []
    if shortfalls := shortfalls + [report for report in scored.reports if report is not None]:
        warn_of_shortfall(shortfalls, problem)
    if type_measure == "auc" and (count := scored.curves[0].unscored_folds):
        warn(f"The AUC leaves out {count} of the folds, which hold one class. Try stratify=True.")
    return _make_result(request, path, scored, type_measure, labels)


def _glmnet_arguments(given: Mapping[str, Any]) -> dict[str, Any]:
    options = given["options"]
    reject_unknown(options, (*given, *_GLMNET_DEFAULTS, *CONTROL_NAMES), "cv_glmnet")
    control_values = {name: options[name] for name in options if name not in _GLMNET_DEFAULTS}
    shared = {name: given[name] for name in given if name in _GLMNET_DEFAULTS}
    return _GLMNET_DEFAULTS | shared | options | {"control_values": control_values}


def _read_measure(
    value: str, grouped: bool, request: Request, folds: Sequence[Fold]
) -> tuple[str, bool]:
    """The measure and the kind of standard error, after R's fallbacks."""
    family = request.problem.family
    available = list(FAMILIES[family].measures)
    name = choice(value, "type_measure", _MEASURES)
    if name not in available:
        if name != "default":
            warn(f"type_measure={name!r} does not suit {family}; {available[0]!r} is used instead.")
        name = available[0]
    rows = sum(len(fold.test) for fold in folds) / len(folds)
    if name == "auc" and rows < _MIN_ROWS_AUC:
        warn(f"type_measure='auc' needs {_MIN_ROWS_AUC} rows per fold; 'deviance' is used instead.")
        name = "deviance"
    if grouped and rows < _MIN_ROWS_GROUPED:
        warn(f"With under {_MIN_ROWS_GROUPED} rows per fold, grouped=False is used.")
        grouped = False
    return name, grouped


def _read_alignment(value: str, request: Request) -> str:
    alignment = choice(value, "alignment", ("lambda", "fraction"))
    if alignment == "fraction" and request.problem.lambda_ is not None:
        warn("alignment='fraction' is ignored, because lambda_ is given.")
        return "lambda"
    return alignment


def _scoring(
    request: Request, type_measure: str, n_lambda: int, grouped: bool, keep: bool
) -> Scoring:
    problem, given = request.problem, request.settings.weights
    measures = [FAMILIES[problem.family].measures[type_measure]]
    if problem.family == "gaussian" and measures != [SQUARED_ERROR]:
        measures.append(SQUARED_ERROR)  # for r_squared
    # R averages the folds' AUCs by the weights as given, not multiplied by binomial totals.
    rank_weights = np.ones(len(problem.y)) if given is None else given
    return Scoring(problem.y, problem.weights, rank_weights, measures, n_lambda, grouped, keep)


def _make_result(
    request: Request,
    path: GlmnetPath,
    scored: CrossValidated[Any],
    type_measure: str,
    foldid: np.ndarray | None,
) -> CvGlmnetFit:
    fit, curve = make_fit(request, path), scored.curves[0]
    r_squared = None
    if fit.family == "gaussian":
        r_squared = 1 - scored.curves[-1].mean * (request.problem.weights.sum() / fit.nulldev)
    return CvGlmnetFit(
        lambda_=fit.lambda_,
        cvm=curve.mean,
        cvsd=curve.standard_error,
        cvup=curve.mean + curve.standard_error,
        cvlo=curve.mean - curve.standard_error,
        nzero=fit.df,
        name=FAMILIES[fit.family].measures[type_measure].name,
        type_measure=type_measure,
        glmnet_fit=fit,
        lambda_min=float(fit.lambda_[curve.best]),
        lambda_1se=float(fit.lambda_[curve.within_one_se]),
        index=(curve.best, curve.within_one_se),
        r_squared=r_squared,
        fit_preval=scored.held_out,
        foldid=foldid,
    )
