"""Run the solver, and put what went wrong into words."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from pyrglm.inputs.frames import Names
from pyrglm.inputs.matrices import any_column_varies
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.glmnet.path import solve_path
from pyrglm.models.glmnet.problem import GlmnetPath, GlmnetProblem
from pyrglm.models.glmnet.relaxation import refit_path
from pyrglm.models.running import describe_shortfall, solve_finite, thread_count
from pyrglm.progress import Progress
from pyrglm.threads import blas_threads
from pyrglm.warn import ConvergenceWarning, warn


def fit_path(
    problem: GlmnetProblem, columns: Names | None, progress: bool | None, n_jobs: int | None
) -> GlmnetPath:
    """One fit, from the outermost call: with its bar, its threads, its errors and its warning."""
    with (
        blas_threads(thread_count(n_jobs, problem.x)),
        Progress("glmnet", problem.path_length, progress) as bar,
    ):
        path = solve_checked(lambda: solve_path(problem, bar.advance), problem, columns)
    if falls_short(path):
        warn_of_shortfall([("The path", path)], problem)
    return path


def fit_refits(
    problem: GlmnetProblem,
    path: GlmnetPath,
    maxp: int | None,
    progress: bool | None,
    n_jobs: int | None,
) -> GlmnetPath:
    """The unpenalised refits of a path, from the outermost call."""
    with (
        blas_threads(thread_count(n_jobs, problem.x)),
        Progress("relax", len(path.lambda_), progress) as bar,
    ):
        refits = solve_refits(problem, path, maxp, len(problem.y), bar.advance)
    if falls_short(refits):
        warn_of_shortfall([("The relaxed path", refits)], problem)
    return refits


def solve_refits(
    problem: GlmnetProblem,
    path: GlmnetPath,
    maxp: int | None,
    rows: int,
    advance: Callable[[int], None],
) -> GlmnetPath:
    """Refit each solution of at most `maxp` variables, which is by default 3 fewer than `rows`."""
    most = max(rows - 3, 0) if maxp is None else maxp
    kept = Coefficients.from_path(path.a0, path.beta).is_used().sum(axis=0) <= most
    if not kept.any():
        raise ValueError(
            f"There is nothing to relax: every solution has more than maxp={most} variables. "
            "Start from a larger lambda, or raise alpha or maxp."
        )
    return replace(refit_path(problem, path, kept, advance), stop_reason="complete")


def solve_checked(
    solve: Callable[[], GlmnetPath], problem: GlmnetProblem, columns: Names | None
) -> GlmnetPath:
    """The path on the full data."""
    path = solve_finite(solve, problem.x, columns)
    require_solutions("The path", path, problem)
    if not len(path.beta.data):
        usable = np.flatnonzero(~problem.excluded)
        if not any_column_varies(problem.x, problem.weights > 0, usable):
            raise ValueError("Every column of x is constant or excluded: there is nothing to fit.")
    return path


def require_solutions(subject: str, path: GlmnetPath, problem: GlmnetProblem) -> None:
    if not len(path.lambda_):
        error = ValueError if path.stop_reason == "pmax" else RuntimeError
        raise error(f"{subject} is empty: {_cause(path, problem)}. Start from a larger lambda.")


def falls_short(path: GlmnetPath) -> bool:
    return path.stop_reason == "pmax" or path.failed_lambda is not None


def warn_of_shortfall(paths: Iterable[tuple[str, GlmnetPath]], problem: GlmnetProblem) -> None:
    """One warning for all these paths. It describes the first, or the first not to converge."""
    (subject, path), *others = sorted(paths, key=lambda item: item[1].failed_lambda is None)
    also = f" {len(others)} more of the fits also fell short." if others else ""
    is_cut = path.stop_reason in ("pmax", "not converged")
    what = f"ends after {len(path.lambda_)} lambdas" if is_cut else "is less accurate than asked"
    warn(
        f"{subject} {what}: {_cause(path, problem)}.{also}",
        UserWarning if path.failed_lambda is None else ConvergenceWarning,
    )


def _cause(path: GlmnetPath, problem: GlmnetProblem) -> str:
    if path.failed_lambda is None:
        return f"the next would bring the variables ever used above pmax={problem.pmax}"
    kkt_tol = problem.kkt_tol if problem.r_steps is None else None
    return describe_shortfall(path.failed_lambda, path.failed_kkt, kkt_tol)
