"""Whole glmnet paths against the optimality conditions, cvxpy and R run to convergence."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import pyrglm
import reference_r
from reference_r import CONVERGED, RResult
from validation.parity.gaps import Case, Gap, same
from validation.parity.glmnet_comparisons import Path, against_cvxpy, against_path, optimality
from validation.parity.glmnet_problems import Problem, table
from validation.parity.real_data import REAL_PROBLEMS

_LIMITS = ("lower_limits", "upper_limits")


def cases() -> Iterator[Case]:
    for name, make in (*table(), *REAL_PROBLEMS.items()):
        yield Case(f"path: {name}", partial(_measure, make))


def converged_r(problem: Problem, **changes: Any) -> RResult:
    return reference_r.glmnet(problem.x, problem.y, **{**problem.options, **CONVERGED, **changes})


def expected_path(problem: Problem) -> Path:
    """R's converged path, with R itself made to supply the right values where it is wrong."""
    options = problem.options
    fit = converged_r(problem)
    path = Path.of(fit)
    if _may_have_ended_wrongly(fit, options):
        whole = Path.of(converged_r(problem, mnlam=100, dfmax=None, pmax=None))
        path = Path.of(whole, slice(_length_by_the_rules(whole, options)))
    if options.get("alpha") == 0 and "lambda_" not in options:
        return _ridge_path(problem, path.lambda_)
    return path


def _ridge_path(problem: Problem, lambdas: np.ndarray) -> Path:
    """R's first ridge solution is for an infinite lambda, unless it is given the lambdas."""
    top = converged_r(problem, alpha=1e-3, nlambda=3, lambda_min_ratio=0.9).lambda_[0]
    if np.isclose(top, lambdas[0], rtol=1e-9, atol=0):
        return Path.of(converged_r(problem, lambda_=lambdas))
    # At alpha = 0, and only there, R's binomial and Poisson grids ignore unpenalised columns.
    grid = top * (lambdas[1] / lambdas[0]) ** np.arange(problem.options.get("nlambda", 100))
    whole = Path.of(converged_r(problem, lambda_=grid))
    return Path.of(whole, slice(_length_by_the_rules(whole, problem.options)))


def _measure(make: Callable[[], Problem]) -> Iterator[Gap]:
    problem = make()
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        fit = pyrglm.glmnet(problem.x, problem.y, **problem.options)
    expected = expected_path(problem)
    yield from optimality(fit, problem)
    yield from against_cvxpy(fit, problem)
    yield from against_path(fit, expected, problem)
    if "pmax" in problem.options:
        uncapped = expected_path(replace(problem, options=problem.options | {"pmax": None}))
        is_cut = len(expected.lambda_) < len(uncapped.lambda_)
        yield same("jerr", fit.jerr, is_cut * (-10001 - len(expected.lambda_)))
        yield same("warned", bool(raised), is_cut)
    else:
        yield same("warnings", [str(warning.message) for warning in raised], [])


def _may_have_ended_wrongly(fit: RResult, options: dict[str, Any]) -> bool:
    """R's pmax also counts columns that were non-zero only between solutions; a coefficient at
    its limit can make the deviance flat for a while; and with fdev = 0 rounding can end a path."""
    path = Path.of(fit)
    by_rounding = _fdev(options) == 0 and abs(np.diff(path.dev_ratio[-2:])[0]) < 1e-14
    return bool(fit.jerr[0] < -10000 or _at_nonzero_limit(path, options)[-1] or by_rounding)


def _length_by_the_rules(whole: Path, options: dict[str, Any]) -> int:
    """Where glmnet's stopping rules end the solutions of a whole grid."""
    explained, fdev, steps = whole.dev_ratio, _fdev(options), len(whole.lambda_)
    lag, least_gain = {
        "gaussian": (1, fdev * explained),
        "binomial": (1, fdev),
        "poisson": (4, 10 * fdev * explained),
    }[options["family"]]
    flat = (explained - np.roll(explained, lag) < least_gain) & (fdev > 0)
    ends = flat & ~_at_nonzero_limit(whole, options)
    ends |= explained > options.get("devmax", 0.999)
    ends |= whole.nonzero.sum(axis=0) > options.get("dfmax", np.inf)
    ends &= (np.arange(1, steps + 1) >= options.get("mnlam", 5)) & ("lambda_" not in options)

    ever_used = np.logical_or.accumulate(whole.nonzero, axis=1).sum(axis=0)
    pmax = options.get("pmax") or 2 * options.get("dfmax", np.inf) + 20
    return min(np.argmax(ends) + 1 if ends.any() else steps, np.sum(ever_used <= pmax))


def _fdev(options: dict[str, Any]) -> float:
    has_zero_limit = any(np.any(options.get(side) == 0) for side in _LIMITS)
    return 0 if has_zero_limit else options.get("fdev", 1e-5)


def _at_nonzero_limit(path: Path, options: dict[str, Any]) -> np.ndarray:
    lower, upper = (
        np.isclose(path.beta.T, options.get(side, np.inf), rtol=1e-10, atol=0) for side in _LIMITS
    )
    return ((lower | upper) & path.nonzero.T).any(axis=1)
