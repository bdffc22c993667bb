"""The public `cv_glasso`."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.graph.solve import LONG_FROM
from pyrglm.inputs.counts import as_counts
from pyrglm.inputs.frames import column_names, require_same_index
from pyrglm.inputs.matrices import as_matrix
from pyrglm.inputs.options import choice, flag, number, suggests_arguments
from pyrglm.inputs.vectors import as_penalties
from pyrglm.models.glasso.cv_result import CvGlassoFit
from pyrglm.models.glasso.moments import checked_moments
from pyrglm.models.glasso.request import Penalty, read_zero
from pyrglm.models.glasso.run import Model, read_crew
from pyrglm.models.glasso.study import ScoredPath, Study
from pyrglm.models.running import read_progress, thread_count
from pyrglm.progress import Progress
from pyrglm.selection.cross_validation import Workers, run_folds
from pyrglm.selection.folds import fold_labels
from pyrglm.selection.no_response import curve_of, draw_folds, splits_of
from pyrglm.selection.r_random import RRandom
from pyrglm.threads import blas_threads

_THREADED_FROM = 30  # variables


@suggests_arguments
def cv_glasso(
    x: Any,
    rholist: ArrayLike | None = None,
    criterion: str = "likelihood",
    *,
    weights: ArrayLike | None = None,
    nrho: int = 20,
    rho_min_ratio: float | None = None,
    gamma: float = 0.5,
    nfolds: Any = 5,
    foldid: Any = None,
    seed: int | RRandom | None = None,
    stratify: Any = None,
    standardize: bool = True,
    penalize_diagonal: bool = True,
    zero: Any = None,
    kkt_tol: float = 1e-6,
    progress: bool | None = None,
    n_jobs: int | None = None,
) -> CvGlassoFit:
    """Fit `glasso` to the covariance of data, and choose its penalty.

    The covariance divides by n. The choice minimises the mean over held-out rows of minus the
    normal log-likelihood, or with E edges the extended BIC of Foygel and Drton (2010):

        -2 * log-likelihood + E * log(n) + 4 * gamma * E * log(p)

    Parameters
    ----------
    x : array, sparse matrix or data frame, shape (n, p)
    rholist : array of shape (k,), optional
        The numbers to choose from. They come back in ascending order.
    criterion : {"likelihood", "ebic"}
        The first predicts best. The second gives sparser graphs, and needs no folds.
    weights : array of shape (n,), optional
        A row of weight 2 counts as two rows. Weights that average under 1 are scaled up to 1.
    nrho, rho_min_ratio
        By default there are `nrho` log-spaced values, from the least that gives no edge down to
        `rho_min_ratio` times that: 0.01 if n > p, and otherwise 0.05.
    gamma : float
        At 0, the extended BIC is the BIC.
    nfolds, foldid, seed
        As in `cv_glmnet`: a count or a scikit-learn splitter; labels by row; R's `set.seed`.
    stratify : labels of shape (n,), optional
        The folds that are drawn spread each label evenly.
    standardize : bool
        Whether rho applies to the correlations, so that units do not matter. The fit is on the
        scale of x either way: its penalty is then the vector of rho times the variances.
    penalize_diagonal, zero, kkt_tol
        As in `glasso`.
    progress : bool, optional
        Whether to show a bar. By default, in interactive work that takes over two seconds.
    n_jobs : int, optional
        Threads for the fits. By default, the process's cores.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(500, 4)).cumsum(axis=1)
    >>> pyrglm.cv_glasso(x, seed=1).edges().head(3)[["source", "target"]]
      source target
    0     V3     V4
    1     V1     V2
    2     V2     V3
    """
    columns, matrix = column_names(x), as_matrix(x)
    require_same_index(x=x, weights=weights, foldid=foldid, stratify=stratify)
    (n, p), criterion = matrix.shape, choice(criterion, "criterion", ("likelihood", "ebic"))
    counts = as_counts(weights, n)
    study = Study(
        matrix,
        counts,
        checked_moments(matrix, counts, columns, thread_count(n_jobs, matrix)),
        Model(columns, False, number(kkt_tol, "kkt_tol", 0)),
        Penalty(0.0, read_zero(zero, columns, p), flag(penalize_diagonal, "penalize_diagonal")),
        flag(standardize, "standardize"),
    )
    edge_cost = math.log(study.total()) + 4 * number(gamma, "gamma", 0) * math.log(p)
    folds = [] if criterion == "ebic" else draw_folds(matrix, nfolds, foldid, seed, stratify)
    splits = splits_of(folds, counts, n) if folds else []
    rhos = study.grid(nrho, rho_min_ratio) if rholist is None else as_penalties(rholist, "rholist")
    rhos, crew = np.sort(rhos)[::-1], read_crew(n_jobs, study.whole.covariance, _THREADED_FROM)
    with Progress("cv_glasso", len(rhos) * (1 + len(splits)), read_progress(progress)) as bar:
        # The fits on all the rows are a task each, so that the threads finish together.
        follow = partial(study.follow, crew.member())
        tasks = [partial(follow, split, rhos) for split in splits]
        tasks += [partial(follow, None, rho) for rho in rhos[::-1, None]]
        with blas_threads(crew.threads):
            paths = run_folds(tasks, Workers(crew, bar, len(rhos), is_long=p >= LONG_FROM))
    held_out, singles = paths[: len(splits)], paths[len(splits) :][::-1]
    whole = ScoredPath(*map(np.concatenate, zip(*singles, strict=True)))
    kkt = np.max([path.kkt for path in (whole, *held_out)], axis=0)
    study.model.warn_if_short(float(kkt.max()), rhos[kkt.argmax()])

    ebic = 2 * study.total() * whole.losses + edge_cost * whole.edges
    cvm = cvsd = labels = None
    best = within = int(ebic.argmin())
    if folds:
        curve = curve_of(splits, [path.losses for path in held_out])
        (best, within), cvm, cvsd = curve.choose(), curve.mean[::-1], curve.standard_error[::-1]
        labels = fold_labels(folds, n)
    fits = {k: study.fit(rhos[k], crew) for k in {best, within}}
    index = len(rhos) - 1 - best, len(rhos) - 1 - within
    curves = rhos[::-1], cvm, cvsd, ebic[::-1], whole.edges[::-1]
    return CvGlassoFit(
        fits[best], fits[within], criterion, index, *curves, labels, counts, study.whole.mean
    )
