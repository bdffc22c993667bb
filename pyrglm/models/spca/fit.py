"""`spca`, `rspca` and `robspca`, as in R's sparsepca package."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.arrays import Floats
from pyrglm.inputs.options import number, suggests_arguments, whole_number
from pyrglm.models.spca.data import Rows
from pyrglm.models.spca.result import SpcaFit
from pyrglm.models.spca.run import announced, read_request, solve, threads_for
from pyrglm.models.spca.settings import read_stopping
from pyrglm.pca.spectrum import of_rows
from pyrglm.selection.r_random import RRandom, as_stream

_R_POWER_ITERATIONS = 2  # whatever q is


@suggests_arguments
def spca(
    x: Any,
    k: int | None = None,
    alpha: float = 1e-4,
    beta: float = 1e-4,
    center: bool = True,
    scale: bool = False,
    max_iter: int = 1000,
    tol: float = 1e-5,
    verbose: bool = True,
    *,
    weights: ArrayLike | None = None,
    solver: str = "exact",
    kkt_tol: float = 1e-6,
) -> SpcaFit:
    """Sparse principal components.

    With X the centred and scaled x, and d its largest singular value, it minimises

        |X - X B A'|^2 / 2 + alpha d^2 |B|_1 + beta d^2 |B|^2 / 2,    where A'A = I,

    over the loadings B and the transform A, both (p, k). The problem is not convex. The result is
    the fixed point to which R's steps lead from the ordinary principal components.

    Parameters
    ----------
    x : array, data frame or sparse matrix, shape (n, p)
        Rows with a missing value are dropped, with a warning.
    k : int, optional
        The number of components: at most min(n, p), which is the default.
    alpha, beta : float
        The lasso and ridge penalties. With both at 0 the result is PCA.
    center, scale : bool
        Whether to take off each column's mean, and to divide by its standard deviation.
    max_iter, tol
        R's limit on the steps, and its least relative gain in the objective. They never cut an
        exact fit short; a `tol` under 1e-6 tightens it.
    verbose : bool
        Accepted, and has no effect.
    weights : array, shape (n,), optional
        A row of weight 2 counts as two rows. Weights that average under 1 are scaled up to 1.
        With weights, a missing value is an error.
    solver : {"exact", "r"}
        "r" takes R's steps and stops where R stops, which is usually far from the fixed point.
    kkt_tol : float
        The accuracy of an exact fit, as `verify` measures it.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = np.repeat(rng.normal(size=(100, 2)) * [3, 2], 3, axis=1) + rng.normal(size=(100, 6))
    >>> fit = pyrglm.spca(x, k=2, alpha=0.01)
    >>> (fit.loadings.T != 0).astype(int)
    array([[1, 1, 1, 0, 0, 0],
           [0, 0, 0, 1, 1, 1]])
    >>> fit.predict(x[:5]).shape
    (5, 2)
    """
    stopping = read_stopping(solver, max_iter, tol, kkt_tol, "tol")
    alpha = number(alpha, "alpha", 0)
    request = read_request("spca", x, k, beta, center, scale, stopping, alpha > 0, weights)
    with threads_for(request.rows):
        return announced(request, solve(request, request.rows.spectrum(request.k), alpha))


@suggests_arguments
def rspca(
    x: Any,
    k: int | None = None,
    alpha: float = 1e-4,
    beta: float = 1e-4,
    center: bool = True,
    scale: bool = False,
    max_iter: int = 1000,
    tol: float = 1e-5,
    o: int = 20,
    q: int = 2,
    verbose: bool = True,
    *,
    seed: int | RRandom | None = None,
    solver: str = "exact",
    kkt_tol: float = 1e-6,
) -> SpcaFit:
    """`spca` on a random sketch of the rows, for data that are large in both directions.

    The objective is that of `spca` with Q'X in place of X. Q is an orthonormal basis of
    (X X')^q X O, where O holds p by min(k + o, n, p) standard normal draws. `scores`, `var` and
    `pev` use all of X.

    Parameters
    ----------
    x, k, alpha, beta, center, scale, max_iter, tol, verbose, solver, kkt_tol
        As for `spca`.
    o : int
        The rows of the sketch beyond k.
    q : int
        The number of power iterations. R always makes 2, and so does solver="r".
    seed : int or RRandom, optional
        R's `set.seed(seed)` before the call.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = rng.normal(size=(100, 60))
    >>> x[:, :4] += 5 * rng.normal(size=(100, 1))
    >>> np.flatnonzero(pyrglm.rspca(x, k=1, alpha=0.01, seed=1).loadings)
    array([0, 1, 2, 3])
    """
    stopping = read_stopping(solver, max_iter, tol, kkt_tol, "tol")
    alpha, o, q = number(alpha, "alpha", 0), whole_number(o, "o"), whole_number(q, "q")
    request = read_request("rspca", x, k, beta, center, scale, stopping, alpha > 0)
    rows, k = request.rows, request.k
    with threads_for(rows):
        powers = _R_POWER_ITERATIONS if stopping.solver == "r" else q
        basis = _sketch_basis(rows, min(k + o, rows.n, rows.p), powers, as_stream(seed))
        spectrum = of_rows(rows.transposed_times(basis).T, k)
        return announced(request, solve(request, spectrum, alpha, sketch_basis=basis))


@suggests_arguments
def robspca(
    x: Any,
    k: int | None = None,
    alpha: float = 1e-4,
    beta: float = 1e-4,
    gamma: float = 100,
    center: bool = True,
    scale: bool = False,
    max_iter: int = 1000,
    tol: float = 1e-5,
    verbose: bool = True,
    *,
    solver: str = "exact",
    kkt_tol: float = 1e-6,
) -> SpcaFit:
    """`spca` that sets gross errors in single cells aside, in the (n, p) matrix `sparse`.

    With S that matrix, it minimises

        |X - X B A' - S|^2 / 2 + gamma |S|_1 + alpha d^2 |B|_1 + beta d^2 |B|^2 / 2.

    The centre, the scale and d are not robust.

    Parameters
    ----------
    x, k, alpha, beta, center, scale, max_iter, tol, verbose, solver, kkt_tol
        As for `spca`. Sparse x is made dense, as the residuals are.
    gamma : float
        The residual, in the units of X, beyond which a cell is an outlier.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = 3 * rng.normal(size=(100, 1)) + 0.3 * rng.normal(size=(100, 12))
    >>> x[7, 2] += 15
    >>> np.argwhere(pyrglm.robspca(x, k=1, gamma=2).sparse)
    array([[7, 2]])
    """
    stopping = read_stopping(solver, max_iter, tol, kkt_tol, "tol")
    alpha, gamma = number(alpha, "alpha", 0), number(gamma, "gamma", 0)
    if not gamma:
        raise ValueError("gamma must be positive: at 0 every cell is an outlier.")
    request = read_request("robspca", x, k, beta, center, scale, stopping, alpha > 0)
    with threads_for(request.rows):
        spectrum = of_rows(request.rows.dense(), request.k)
        return announced(request, solve(request, spectrum, alpha, gamma))


def _sketch_basis(rows: Rows, width: int, powers: int, stream: RRandom) -> Floats:
    draws = stream.rnorm(rows.p * width).reshape(width, rows.p).T
    basis = np.linalg.qr(rows.times(draws))[0]
    for _ in range(powers):
        basis = np.linalg.qr(rows.times(rows.transposed_times(basis)))[0]
    return basis
