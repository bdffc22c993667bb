"""The public `glasso` and `glassopath`."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.arrays import peak
from pyrglm.graph.solve import LONG_FROM
from pyrglm.graph.starts import Matrices
from pyrglm.inputs.frames import column_names
from pyrglm.inputs.options import choice, flag, number, suggests_arguments
from pyrglm.inputs.vectors import as_penalties
from pyrglm.models.glasso.path_result import GlassoPath
from pyrglm.models.glasso.request import (
    Penalty,
    read_rho,
    read_start,
    read_symmetric,
    read_tolerance,
    read_zero,
)
from pyrglm.models.glasso.result import GlassoFit
from pyrglm.models.glasso.run import Model, read_crew
from pyrglm.models.running import read_progress
from pyrglm.progress import Progress


@suggests_arguments
def glasso(
    s: Any,
    rho: Any,
    nobs: float | None = None,
    zero: Any = None,
    thr: float = 1e-4,
    maxit: int = 10000,
    approx: bool = False,
    penalize_diagonal: bool = True,
    start: str = "cold",
    w_init: Any = None,
    wi_init: Any = None,
    trace: bool = False,
    *,
    kkt_tol: float = 1e-6,
    n_jobs: int | None = None,
) -> GlassoFit:
    """Estimate a sparse inverse covariance matrix, as R's `glasso` does.

    Over positive definite T, it minimises

        -log det T + trace(s T) + sum_ij rho_ij * |T_ij|

    The sum covers both triangles. If there is no minimum, a ValueError says why.

    Parameters
    ----------
    s : array or data frame, shape (p, p)
        A covariance or correlation matrix. It may be singular, or even slightly indefinite.
    rho : float, or array of shape (p,) or (p, p)
        The penalty. A vector gives entry (i, j) the penalty sqrt(rho_i * rho_j).
    nobs : float, optional
        The number of rows behind s, for `loglik`.
    zero : a pair of variables, or pairs in rows, optional
        These entries of T, by position or name, are held at 0 in both triangles.
    thr : float
        If it is under 1e-6, it tightens `kkt_tol`.
    maxit, trace
        Accepted so that R scripts run.
    approx : bool
        Fit each variable's lasso on the others instead. Column j of `wi` is then the b, with
        b_j = 0, that minimises b's b / 2 - s[:, j]'b + sum_i rho_ij * |b_i|.
    penalize_diagonal : bool
        If False, rho_ii is 0.
    start : {"cold", "warm"}
    w_init, wi_init : arrays of shape (p, p)
        An earlier fit's `w` and `wi`, for a warm start. They do not change the optimum.
    kkt_tol : float
        The accuracy, as `GlassoFit.verify` measures it.
    n_jobs : int, optional
        Threads for the graph's large components. By default, the process's cores.

    Examples
    --------
    >>> s = [[1, 0.8, 0.3], [0.8, 1, 0.5], [0.3, 0.5, 1]]
    >>> pyrglm.glasso(s, 0.35).edges().round(3)
      source target  partial_correlation
    0     V1     V2                0.331
    1     V2     V3                0.105
    """
    columns, matrix = column_names(s), read_symmetric(s, "s")
    p, on_diagonal = len(matrix), flag(penalize_diagonal, "penalize_diagonal")
    penalty = Penalty(read_rho(rho, columns, p), read_zero(zero, columns, p), on_diagonal)
    model = Model(columns, flag(approx, "approx"), read_tolerance(kkt_tol, thr))
    count = math.nan if nobs is None else number(nobs, "nobs", 0)
    is_warm = choice(start, "start", ("cold", "warm")) == "warm"
    earlier = read_start(w_init, wi_init, columns, p) if is_warm else None
    crew = read_crew(n_jobs, matrix)
    solution = model.solve(matrix, penalty, crew, earlier)
    model.warn_if_short(solution.kkt, penalty.rho)
    return model.fit(matrix, penalty, solution, count, crew)


@suggests_arguments
def glassopath(
    s: Any,
    rholist: ArrayLike | None = None,
    thr: float = 1e-4,
    maxit: int = 10000,
    approx: bool = False,
    penalize_diagonal: bool = True,
    w_init: Any = None,
    wi_init: Any = None,
    trace: int = 1,
    *,
    kkt_tol: float = 1e-6,
    progress: bool | None = None,
    n_jobs: int | None = None,
) -> GlassoPath:
    """Minimise `glasso`'s objective for each of several numbers rho, as R's `glassopath` does.

    Parameters
    ----------
    s, thr, maxit, approx, penalize_diagonal, trace, kkt_tol
        As in `glasso`.
    rholist : array of shape (k,), optional
        By default, 0.1, 0.2, ..., 1 times the largest |s_ij|. It comes back in ascending order,
        which is that of the last axis of `w` and `wi`, of shape (p, p, k).
    w_init, wi_init : arrays of shape (p, p), optional
        A warm start for the largest rho.
    progress : bool, optional
        Whether to show a bar. By default, in interactive work that takes over two seconds.
    n_jobs : int, optional
        Threads for the values of rho. By default, the process's cores.

    Examples
    --------
    >>> s = [[1, 0.8, 0.3], [0.8, 1, 0.5], [0.3, 0.5, 1]]
    >>> pyrglm.glassopath(s, [0.9, 0.6, 0.35]).n_edges
    array([2, 1, 0])
    """
    columns, matrix = column_names(s), read_symmetric(s, "s")
    p, on_diagonal = len(matrix), flag(penalize_diagonal, "penalize_diagonal")
    if rholist is None:
        rholist = peak(matrix.ravel()) * np.arange(1, 11) / 10
    rhos, crew = np.sort(as_penalties(rholist, "rholist")), read_crew(n_jobs, matrix)
    model = Model(columns, flag(approx, "approx"), read_tolerance(kkt_tol, thr))
    is_warm = w_init is not None or wi_init is not None
    start = read_start(w_init, wi_init, columns, p) if is_warm else None
    w, wi = np.zeros((len(rhos), p, p)), np.zeros((len(rhos), p, p))
    inner, last = crew.member() if len(rhos) > 1 else crew, len(rhos) - 1

    def fit(k: int) -> tuple[float, int]:
        penalty, out = Penalty(float(rhos[k]), None, on_diagonal), Matrices(w[k], wi[k])
        solution = model.solve(matrix, penalty, inner, start if k == last else None, out)
        bar.advance(1)
        return solution.kkt, solution.sweeps

    with Progress("glassopath", len(rhos), read_progress(progress)) as bar:
        efforts = crew.run([partial(fit, k) for k in range(len(rhos))], last > 0 and p >= LONG_FROM)
    kkt, sweeps = map(np.array, zip(*efforts, strict=True))
    model.warn_if_short(kkt.max(), rhos[kkt.argmax()])
    matrices, flags = (w.transpose(1, 2, 0), wi.transpose(1, 2, 0)), 1 * (kkt > model.acceptable)
    return GlassoPath(*matrices, model.approx, rhos, flags, kkt, sweeps, on_diagonal, columns)
