"""Times adelie on one saved group lasso, in a process and an environment of its own.

Usage: python -m validation.benchmark.group_peer FOLDER. It imports nothing from pyrglm.
"""

import logging
import signal
import sys
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import adelie
import numpy as np

from validation.benchmark.timing import BUDGET_SECONDS, fastest, timed

_DEFAULT_TOLERANCE = 1e-7
_ACCURACY = 1e-6
_MOST_ATTEMPTS = 5


class Job(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    sizes: np.ndarray  # of the groups, which are adjacent and in the order of their sizes
    lambdas: np.ndarray
    family: str
    folds: int
    cap_seconds: float


def _orthonormalised(job: Job) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """grpreg's columns, the means of x, and the maps back. Groups of a size go in one product."""
    mean, n = job.x.mean(axis=0), len(job.x)
    centred = np.subtract(job.x, mean, order="F").T
    z, maps, start = np.empty_like(centred), [], 0
    for size, count in zip(*np.unique(job.sizes, return_counts=True), strict=True):
        part = slice(start, start := start + size * count)
        groups = centred[part].reshape(count, size, n)
        maps.append(np.linalg.inv(np.linalg.cholesky(groups @ groups.swapaxes(1, 2) / n)))
        np.matmul(maps[-1], groups, out=z[part].reshape(groups.shape))
    return z.T, mean, maps


def _glm(job: Job) -> Any:
    if job.family == "cox":
        time, status = job.y.T.copy()
        return adelie.glm.cox(0 * time, time, status, tie_method="breslow")
    return getattr(adelie.glm, job.family)(job.y)


def _whole_call(job: Job, tolerance: float) -> tuple[Any, np.ndarray]:
    """Orthonormalise as grpreg does, fit, and return to the scale of x, intercepts first."""
    (z, mean, maps), glm = _orthonormalised(job), _glm(job)
    options = {"groups": job.sizes.cumsum() - job.sizes, "intercept": job.family != "cox"}
    options |= {"tol": tolerance, "irls_tol": tolerance, "early_exit": False, "progress_bar": False}
    if job.folds:
        grid = {"min_ratio": job.lambdas[-1] / job.lambdas[0], "lmda_path_size": len(job.lambdas)}
        adelie.cv_grpnet(z, glm, n_folds=job.folds, seed=1, **grid, **options)
    state = adelie.grpnet(z, glm, lmda_path=job.lambdas, **options)
    beta, start = np.ascontiguousarray(state.betas.T.toarray()), 0
    for inverse in maps:
        part = beta[start : (start := start + inverse[..., 0].size)]
        part = part.reshape(*inverse.shape[:2], -1)
        part[...] = inverse.swapaxes(1, 2) @ part
    return state, beta if job.family == "cox" else np.vstack([state.intercepts - mean @ beta, beta])


def _violation(job: Job, state: Any) -> float:
    """This only steers the search for a tolerance. The common judge gives the reported figure."""
    z, glm, b = _orthonormalised(job)[0], _glm(job), state.betas.T.toarray()
    eta = np.ascontiguousarray((z @ b + state.intercepts).T)
    residuals = np.empty_like(eta)
    for each, residual in zip(eta, residuals, strict=True):
        glm.gradient(each, residual)

    def norms(values: np.ndarray) -> np.ndarray:
        return np.sqrt(np.add.reduceat(values**2, job.sizes.cumsum() - job.sizes))

    strength, sizes = np.outer(np.sqrt(job.sizes), state.lmdas), norms(b)
    pull = b * (strength / np.where(sizes > 0, sizes, 1)).repeat(job.sizes, axis=0)
    worst = (norms(z.T @ residuals.T - pull) - strength * (sizes == 0)).max(axis=0)
    return (np.maximum(worst, abs(residuals.sum(axis=1))) / state.lmdas).max()


def main(folder: Path) -> None:
    """Write default.npz, and tight.npz for the tolerance that the search ends at."""
    with np.load(folder / "job.npz") as saved:
        job = Job(**{name: saved[name][()] for name in saved})
    adelie.logger.logger.setLevel(logging.CRITICAL)  # a failure shows in the accuracy

    def capped_call(tolerance: float) -> tuple[Any, np.ndarray]:
        signal.setitimer(signal.ITIMER_REAL, job.cap_seconds)  # SIGALRM ends this process
        result = _whole_call(job, tolerance)
        signal.setitimer(signal.ITIMER_REAL, 0)
        return result

    tolerance = _DEFAULT_TOLERANCE
    seconds, (state, beta) = fastest(partial(capped_call, tolerance))
    np.savez(folder / "default.npz", seconds=seconds, lambda_=state.lmdas, beta=beta)
    for _ in range(_MOST_ATTEMPTS):
        if (violation := _violation(job, state)) <= _ACCURACY:
            break
        tolerance *= (0.7 * _ACCURACY / violation) ** 2  # it bounds the square of a step
        seconds, (state, beta) = timed(partial(capped_call, tolerance))
    if seconds < BUDGET_SECONDS:
        seconds = min(seconds, fastest(partial(capped_call, tolerance))[0])
    np.savez(folder / "tight.npz", seconds=seconds, lambda_=state.lmdas, beta=beta)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
