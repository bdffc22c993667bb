"""How a glmnet path is compared with the optimality conditions, cvxpy and an expected path."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

import pyrglm
from pyrglm import reference
from pyrglm.arrays import Floats
from validation.parity.gaps import Gap, close, dense, same
from validation.parity.glmnet_problems import Problem
from validation.parity.tolerances import Tolerance

# The least value of "the largest coefficient": a whole path can be zero, up to rounding.
_NEARLY_EMPTY = 1e-3


@dataclass(frozen=True)
class Path:
    """The numbers of a fit from either language, with beta dense: (p, k) or (K, p, k)."""

    lambda_: Floats
    a0: Floats
    beta: Floats
    dev_ratio: Floats
    nulldev: float
    jerr: int  # -k if the solver ran out of passes at lambda k
    warnings: tuple[str, ...]

    @classmethod
    def of(cls, fit: Any, steps: Any = slice(None)) -> "Path":
        a0 = np.zeros(len(fit.lambda_)) if getattr(fit, "a0", None) is None else fit.a0
        fields = (fit.lambda_, a0, fit.beta, fit.dev_ratio)
        scalars = (np.ravel(field)[0] for field in (fit.nulldev, fit.jerr))
        warnings = getattr(fit, "warnings", ())
        return cls(*(dense(field)[..., steps] for field in fields), *scalars, warnings)

    @property
    def nonzero(self) -> np.ndarray:
        return abs(self.beta) > 1e-12 * max(abs(self.beta).max(), _NEARLY_EMPTY)

    @property
    def active(self) -> np.ndarray:
        """The columns that any class or response uses, (p, k)."""
        return self.nonzero.reshape(-1, *self.beta.shape[-2:]).any(axis=0)


def optimality(fit: Any, problem: Problem) -> Iterator[Gap]:
    verified = fit.verify(**problem.data)["kkt"].to_numpy()
    yield close(Tolerance.VERIFY, "verify", verified, np.zeros(len(fit.lambda_)), scale=1)
    kkt = reference.glmnet_kkt(fit, problem.x, problem.y, **problem.objective_options)
    yield Gap(Tolerance.KKT, "optimality conditions", kkt.max())


def against_cvxpy(fit: Any, problem: Problem) -> Iterator[Gap]:
    """Compare at lambdas spread over the path, the last among them."""
    last, points = len(fit.lambda_) - 1, problem.cvxpy_points
    if not points:
        return
    ours = Path.of(fit, np.unique(np.linspace(0, last, points + 1)[1:].astype(int)))
    exact = reference.glmnet(
        problem.x, problem.y, lambda_=ours.lambda_, **problem.objective_options
    )
    yield from _solutions(ours, exact, problem, Tolerance.COEFFICIENTS_CVXPY, "cvxpy")


def against_path(fit: Any, expected: Path, problem: Problem) -> Iterator[Gap]:
    yield same("path length", len(fit.lambda_), len(expected.lambda_), Tolerance.PATH_LENGTH)
    shared = slice(min(len(fit.lambda_), len(expected.lambda_)))
    ours, expected = Path.of(fit, shared), Path.of(expected, shared)
    yield close(Tolerance.LAMBDA, "lambda", ours.lambda_, expected.lambda_, expected.lambda_)
    yield close(Tolerance.NULLDEV, "nulldev", ours.nulldev, expected.nulldev)
    yield close(Tolerance.DEV_RATIO, "dev_ratio", ours.dev_ratio, expected.dev_ratio, scale=1)
    yield from _solutions(ours, expected, problem, Tolerance.COEFFICIENTS_R, "R")
    if problem.unique:
        yield same("df", fit.df[shared], expected.active.sum(axis=0), Tolerance.DF)
        if expected.beta.ndim == 3:
            yield _counts_by_class(fit, expected, problem)


def _counts_by_class(fit: Any, expected: Path, problem: Problem) -> Gap:
    """A fit that is optimal to 1e-6 may leave at 0 a coefficient of 1e-7. A tighter one may not."""
    if (abs(expected.beta[expected.nonzero]) < 1e-6).any():
        fit = pyrglm.glmnet(problem.x, problem.y, **problem.options, kkt_tol=1e-9)
    counts = dense(fit.dfmat)[:, : len(expected.lambda_)]
    return same("dfmat", counts, expected.nonzero.sum(axis=1), Tolerance.DF)


def _solutions(
    ours: Path, theirs: Any, problem: Problem, tolerance: Tolerance, source: str
) -> Iterator[Gap]:
    # Both are judged at our lambdas: the grids may differ by more than the objectives do.
    at_our_lambdas = reference.ReferencePath(ours.lambda_, theirs.a0, theirs.beta)
    our_value, their_value = (
        reference.glmnet_objective(path, problem.x, problem.y, **problem.objective_options)
        for path in (ours, at_our_lambdas)
    )
    excess = np.max(our_value - their_value) / abs(their_value).max()
    yield Gap(Tolerance.OBJECTIVE, f"objective against {source}", excess)
    if problem.unique:
        yield from coefficients(ours, theirs, problem, tolerance, source)


def coefficients(
    ours: Path, theirs: Any, problem: Problem, tolerance: Tolerance, source: str
) -> Iterator[Gap]:
    spread = dense(problem.x).std(axis=0)[:, None]
    largest = max(abs(spread * theirs.beta).max(), _NEARLY_EMPTY)
    largest_raw = max(abs(theirs.beta).max(), _NEARLY_EMPTY)
    yield close(tolerance, f"beta against {source}", ours.beta, theirs.beta, largest_raw)
    standardised = (spread * ours.beta, spread * theirs.beta)
    yield close(tolerance, f"standardised beta against {source}", *standardised, largest)
    yield close(
        tolerance, f"a0 against {source}", ours.a0, theirs.a0, max(largest, abs(theirs.a0).max())
    )
