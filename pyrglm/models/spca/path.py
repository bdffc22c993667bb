"""`spca_path`: sparse PCA along a grid of penalties."""

from typing import Any

import numpy as np

from pyrglm.inputs.options import number, suggests_arguments, whole_number
from pyrglm.inputs.vectors import as_penalties
from pyrglm.models.running import read_progress
from pyrglm.models.spca.path_result import SpcaPath
from pyrglm.models.spca.run import announced, read_request, solve, threads_for
from pyrglm.models.spca.settings import read_stopping
from pyrglm.pca.spectrum import Spectrum
from pyrglm.progress import Progress


@suggests_arguments
def spca_path(
    x: Any,
    k: int | None = None,
    alpha: Any = None,
    beta: float = 1e-4,
    center: bool = True,
    scale: bool = False,
    max_iter: int = 1000,
    tol: float = 1e-5,
    *,
    weights: Any = None,
    nalpha: int = 20,
    alpha_min_ratio: float = 1e-3,
    solver: str = "exact",
    kkt_tol: float = 1e-6,
    progress: bool | None = None,
) -> SpcaPath:
    """`spca` for each alpha of a grid, from one decomposition of x.

    Each fit starts from the principal components, so it is the one that `spca` gives for its alpha.

    Parameters
    ----------
    x, k, beta, center, scale, max_iter, tol, weights, solver, kkt_tol
        As for `spca`.
    alpha : sequence of float, optional
        The lasso penalties. They are fitted in descending order.
    nalpha, alpha_min_ratio
        The default grid has `nalpha` log-spaced values. It runs from about the least alpha that
        selects nothing, down to `alpha_min_ratio` times that.
    progress : bool, optional
        Whether to show a progress bar. By default one appears in slow interactive work.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = np.repeat(rng.normal(size=(100, 2)) * [3, 2], 3, axis=1) + rng.normal(size=(100, 6))
    >>> path = pyrglm.spca_path(x, k=2, alpha=[0.01, 1])
    >>> path.nonzero
    array([[0, 3],
           [0, 3]])
    """
    stopping = read_stopping(solver, max_iter, tol, kkt_tol, "tol")
    count = whole_number(nalpha, "nalpha", 1)
    if not (ratio := number(alpha_min_ratio, "alpha_min_ratio", 0, 1)):
        raise ValueError("alpha_min_ratio must be positive.")
    given = None if alpha is None else -np.sort(-as_penalties(alpha, "alpha"))
    request = read_request("spca", x, k, beta, center, scale, stopping, True, weights)
    with threads_for(request.rows):
        spectrum = request.rows.spectrum(request.k)
        grid = _largest_alpha(spectrum) * np.geomspace(1, ratio, count) if given is None else given
        fits = []
        with Progress("spca_path", len(grid), read_progress(progress)) as bar:
            for value in grid.tolist():
                fits.append(solve(request, spectrum, value))
                bar.advance(1)
        announced(request, next((fit for fit in fits if not fit.converged), fits[0]))
    return SpcaPath(f"spca_path(x, k={request.k}, beta={request.beta:g})", grid, fits)


def _largest_alpha(spectrum: Spectrum) -> float:
    """The largest gradient at B = 0, for any A among the leading components."""
    pulls = spectrum.start * spectrum.values[: spectrum.start.shape[1]]
    return 1.001 * float(np.linalg.norm(pulls, axis=1).max())  # exactly there, B fades slowly
