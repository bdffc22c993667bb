"""From checked arguments to an `SpcaFit`."""

from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.options import flag, number
from pyrglm.models.running import thread_count
from pyrglm.models.spca.data import Rows, read_rows
from pyrglm.models.spca.result import SpcaFit
from pyrglm.models.spca.settings import Stopping, read_k
from pyrglm.pca.descent import descend, descend_robustly, soft
from pyrglm.pca.spectrum import Spectrum
from pyrglm.threads import blas_threads
from pyrglm.warn import warn

_MANY_COMPONENTS = 100


class Request(NamedTuple):
    function: str
    rows: Rows
    k: int
    beta: float
    stopping: Stopping


def read_request(
    function: str,
    x: Any,
    k: Any,
    beta: Any,
    center: Any,
    scale: Any,
    stopping: Stopping,
    is_penalised: bool,
    weights: Any = None,
) -> Request:
    rows = read_rows(
        x, flag(center, "center"), flag(scale, "scale"), drop_missing=True, weights=weights
    )
    count = read_k(k, min(rows.n, rows.p))
    if k is None and count > _MANY_COMPONENTS and is_penalised and stopping.solver == "exact":
        warn(
            f"k defaults to {count} here, and so many sparse components take from minutes to "
            "hours to converge. Give the k that you need."
        )
    return Request(function, rows, count, number(beta, "beta", 0), stopping)


def threads_for(rows: Rows) -> AbstractContextManager[None]:
    return blas_threads(thread_count(None, rows.x))


def solve(
    request: Request,
    spectrum: Spectrum,
    alpha: float,
    gamma: float | None = None,
    sketch_basis: Floats | None = None,
) -> SpcaFit:
    function, rows, k, beta, stopping = request
    goal, outliers = stopping.goal(spectrum, alpha), None
    if gamma is None:
        solution = descend(spectrum, alpha, beta, goal)
        scores = rows.scores(solution.b)
    else:
        x, root = rows.dense(), spectrum.top**0.5
        solution = descend_robustly(x / root, spectrum, alpha, beta, gamma / root, goal)
        scores = x @ solution.b
        outliers = soft(x - scores @ solution.a.T, gamma)
    shown = f"k={k}, alpha={alpha:g}, beta={beta:g}"
    shown += "" if gamma is None else f", gamma={gamma:g}"
    shown += ", center=False" * (rows.center is False) + ", scale=True" * (rows.scale is not False)
    shown += ", solver='r'" * goal.as_r
    return SpcaFit(
        call=f"{function}(x, {shown})",
        loadings=solution.b + 0.0,  # no negative zero
        transform=solution.a,
        center=rows.center,
        scale=rows.scale,
        feature_names=rows.names,
        solver=stopping.solver,
        n_iter=len(solution.objective),
        converged=solution.finished,
        scores=scores,
        eigenvalues=solution.singular_values * (spectrum.top / (rows.total - 1)),
        var=rows.trace / (rows.total - 1),
        objective=np.multiply(solution.objective, spectrum.top),
        sparse=outliers,
        sketch_basis=sketch_basis,
        penalty_scale=spectrum.top,
        alpha=alpha,
        beta=beta,
        gamma=gamma,
        weights=rows.weights,
    )


def announced(request: Request, fit: SpcaFit) -> SpcaFit:
    """The fit, after a warning if it did not converge."""
    if not fit.converged:
        what = f"The fit at alpha={fit.alpha:g}"
        request.stopping.warn_unfinished(what, fit.n_iter, fit._check(request.rows)[0])
    return fit
