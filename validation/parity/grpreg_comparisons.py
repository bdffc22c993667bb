"""How a grpreg path is compared with its equations and with cvxpy. It needs no R."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyrglm import reference
from pyrglm.reference import ReferencePath
from pyrglm.reference.group_lasso import grpreg_path
from validation.parity.gaps import Gap, close, dense
from validation.parity.grpreg_problems import GroupProblem
from validation.parity.tolerances import Tolerance

_NEARLY_EMPTY = 1e-3


def is_beyond_cvxpy(x: Any, family: str | None) -> bool:
    """Its statement of Cox's likelihood grows as the square of the rows."""
    return family == "cox" and x.shape[0] > 40


def steps_of(path: ReferencePath, steps: Any) -> ReferencePath:
    return ReferencePath(path.lambda_[steps], path.a0[..., steps], path.beta[..., steps])


def stationarity(fit: Any, problem: GroupProblem) -> Iterator[Gap]:
    verified = fit.verify(problem.x, problem.y)["kkt"].to_numpy()
    yield close(Tolerance.VERIFY, "verify", verified, np.zeros(len(fit.lambda_)), scale=1)
    kkt = problem.terms.kkt(grpreg_path(fit, problem.family))
    yield Gap(Tolerance.KKT, "stationarity equations", kkt.max())


def against_cvxpy(fit: Any, problem: GroupProblem) -> Iterator[Gap]:
    """Compare a group lasso a third of the way down its path."""
    if problem.penalty != "grLasso" or is_beyond_cvxpy(problem.x, problem.family):
        return
    ours = steps_of(grpreg_path(fit, problem.family), [max(len(fit.lambda_) // 3, 1)])
    data = problem.x, problem.y, problem.group
    exact = reference.grpreg(*data, lambda_=ours.lambda_, **problem.objective_options)
    yield from coefficients(ours, exact, problem.x, Tolerance.COEFFICIENTS_CVXPY, "cvxpy")


def coefficients(
    ours: ReferencePath, theirs: ReferencePath, x: Any, tolerance: Tolerance, source: str
) -> Iterator[Gap]:
    spread = dense(x).std(axis=0)[:, None]
    largest = max(abs(spread * theirs.beta).max(), _NEARLY_EMPTY)
    largest_raw = max(abs(theirs.beta).max(), _NEARLY_EMPTY)
    yield close(tolerance, f"beta against {source}", ours.beta, theirs.beta, largest_raw)
    standardised = (spread * ours.beta, spread * theirs.beta)
    yield close(tolerance, f"standardised beta against {source}", *standardised, largest)
    yield close(
        tolerance, f"a0 against {source}", ours.a0, theirs.a0, max(largest, abs(theirs.a0).max())
    )
