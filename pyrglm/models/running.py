"""What every model does around a solve: choosing threads, and putting faults into words."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn, TypeVar

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.blocks import Source
from pyrglm.designs import NonFiniteError
from pyrglm.inputs.frames import Names
from pyrglm.inputs.options import flag, whole_number
from pyrglm.inputs.values import require_finite_matrix
from pyrglm.threads import resolve_n_jobs

Path = TypeVar("Path")

_THREADED_BLAS_FROM = 200_000  # stored values of x


class Shortfall(NamedTuple):
    """Where the accuracy fell farthest short of what was asked."""

    lambda_: float
    kkt: float


def thread_count(n_jobs: int | None, x: Source, worthwhile_from: int = _THREADED_BLAS_FROM) -> int:
    """The threads to use: one, unless x stores enough values for more to pay."""
    if n_jobs is not None and not (n_jobs := whole_number(n_jobs, "n_jobs", -math.inf)):
        raise ValueError("n_jobs must not be 0; use 1 for a single thread, or -1 for all cores.")
    return resolve_n_jobs(n_jobs) if x.size >= worthwhile_from else 1


def read_progress(progress: Any, verbose: bool = False) -> bool | None:
    """Whether to show a bar, or None for automatic. `verbose` is R's own way to ask for one."""
    return (verbose or None) if progress is None else flag(progress, "progress")


def tightened(kkt_tol: float, threshold: float) -> float:
    """R's own threshold tightens a fit if it is tight, and never loosens it."""
    return min(kkt_tol, max(threshold, 0.0)) if threshold < 1e-6 else kkt_tol


def yardsticks_for(lambdas: Floats, lambda_max: float) -> Floats:
    """What violations are measured against, as in `verify`."""
    return np.maximum(lambdas, 1e-4 * lambda_max + 1e-300)


def accuracy_reached(
    violations: Floats, lambdas: Floats, yardsticks: Floats, kkt_tol: float, noise: float
) -> tuple[Floats, Shortfall | None]:
    """Violations on the scale of `verify`. Those near the gradient's `noise` never fall short."""
    kkt = violations / yardsticks[: len(violations)]
    is_short = (kkt > max(kkt_tol, 1e-6)) & (violations > 100 * noise)
    if not np.count_nonzero(is_short):
        return kkt, None
    worst = (kkt * is_short).argmax()
    return kkt, Shortfall(float(lambdas[worst]), float(kkt[worst]))


def solve_finite(solve: Callable[[], Path], x: Source, columns: Names | None) -> Path:
    """Faults in x are looked for only once the solver has met one."""
    try:
        return solve()
    except NonFiniteError:
        refuse_values(x, columns)


def refuse_values(x: Source, columns: Names | None) -> NoReturn:
    """For an x whose sums of squares are not finite."""
    require_finite_matrix(x, "x", columns)
    raise ValueError("x has values so large that their squares overflow; rescale it.")


def describe_shortfall(lambda_: float, kkt: float | None, kkt_tol: float | None) -> str:
    """There is no `kkt_tol` under solver="r"."""
    limit = "R's steps give up" if kkt_tol is None else f"kkt_tol is {kkt_tol:.2g}"
    return (
        f"the fit at lambda={lambda_:.6g} did not converge, reaching an accuracy of "
        f"{kkt:.2g} where {limit}"
    )
