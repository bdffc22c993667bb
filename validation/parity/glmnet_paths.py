"""Whole glmnet paths against the optimality conditions, cvxpy and R run to convergence."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

import pyrglm
import reference_r
from pyrglm import reference
from pyrglm.reference.glmnet_terms import glmnet_terms
from reference_r import RResult
from validation.parity.gaps import Case, Gap, case, same
from validation.parity.glmnet_comparisons import Path, against_cvxpy, against_path, optimality
from validation.parity.glmnet_problems import Problem, table
from validation.parity.in_r import r_call
from validation.parity.real_data import REAL_PROBLEMS
from validation.parity.tolerances import Tolerance

_LIMITS = ("lower_limits", "upper_limits")


def cases() -> Iterator[Case]:
    for name, make in (*table(), *REAL_PROBLEMS.items()):
        yield case(f"path: {name}", compare_path, make)


def converged_r(problem: Problem, **changes: Any) -> RResult:
    return reference_r.glmnet(**r_call(problem, **changes))


def on_one_grid(problem: Problem) -> Problem:
    """Give both sides the right lambdas, where R's are a little off."""
    if not _has_rough_grid(problem):
        return problem
    grid = pyrglm.glmnet(problem.x, problem.y, **problem.options).lambda_
    return replace(problem, options=problem.options | {"lambda_": grid})


def expected_path(problem: Problem) -> Path:
    """R's converged path, with R itself made to supply the right values where it is wrong."""
    options = problem.options
    fit = converged_r(problem)
    path = Path.of(fit)
    if _has_rough_grid(problem):
        top = glmnet_terms(problem.x, problem.y, **problem.objective_options).lambda_max()
        path = Path.of(converged_r(problem, lambda_=path.lambda_ * top / path.lambda_[0]))
        first = path.beta[:, 0]  # the null fit, in which R's roughness lets a column just enter
        first[abs(first) < 1e-7 * abs(path.beta).max()] = 0
    elif _may_have_ended_wrongly(fit, options):
        whole = Path.of(converged_r(problem, mnlam=100, dfmax=None, pmax=None))
        path = Path.of(whole, slice(_length_by_the_rules(whole, options)))
    if options.get("pmax") and not isinstance(problem.family, str):  # R ignores it, with no word
        path = Path.of(path, slice(_length_within(options["pmax"], path)))
    if options.get("alpha") == 0 and "lambda_" not in options:
        path = _ridge_path(problem, path.lambda_)
    if problem.family == "mgaussian":
        path = replace(path, nulldev=sums_of_squares(problem, path)[0] / (1 - path.dev_ratio[0]))
    return path


def sums_of_squares(problem: Problem, path: Path) -> np.ndarray:
    """The deviance of mgaussian solutions. R's `nulldev` can be on another scale, or centred."""
    unpenalised = replace(path, lambda_=0 * path.lambda_)
    loss = reference.glmnet_objective(
        unpenalised, problem.x, problem.y, **problem.objective_options
    )
    return 2 * loss * np.sum(problem.options.get("weights", len(problem.y)))


def _has_rough_grid(problem: Problem) -> bool:
    """For a family object, R's null fit stops near 1e-6 unless it has a closed form."""
    options = problem.options
    is_iterated = "offset" in options or np.any(options.get("penalty_factor") == 0)
    return is_iterated and not isinstance(problem.family, str) and "lambda_" not in options


def _ridge_path(problem: Problem, lambdas: np.ndarray) -> Path:
    """R's first ridge solution is for an infinite lambda, unless it is given the lambdas."""
    top = converged_r(problem, alpha=1e-3, nlambda=3, lambda_min_ratio=0.9).lambda_[0]
    if np.isclose(top, lambdas[0], rtol=1e-9, atol=0):
        return Path.of(converged_r(problem, lambda_=lambdas))
    # At alpha = 0, and only there, R's binomial and Poisson grids ignore unpenalised columns.
    grid = top * (lambdas[1] / lambdas[0]) ** np.arange(problem.options.get("nlambda", 100))
    whole = Path.of(converged_r(problem, lambda_=grid))
    return Path.of(whole, slice(_length_by_the_rules(whole, problem.options)))


def compare_path(problem: Problem) -> Iterator[Gap]:
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        fit = pyrglm.glmnet(problem.x, problem.y, **problem.options)
    expected = expected_path(problem)
    yield from optimality(fit, problem)
    yield from against_cvxpy(fit, problem)
    if -10000 < expected.jerr < 0 and len(expected.lambda_) < len(fit.lambda_):
        yield from _as_far_as_r_went(fit, expected, problem)
    elif _r_misses_the_optimum(problem, expected):
        gaps = against_path(fit, expected, replace(problem, unique=False))
        yield from (gap for gap in gaps if gap.tolerance is not Tolerance.DEV_RATIO)
    else:
        yield from against_path(fit, expected, problem)
    if "pmax" in problem.options:
        uncapped = expected_path(replace(problem, options=problem.options | {"pmax": None}))
        is_cut = len(expected.lambda_) < len(uncapped.lambda_)
        yield same("jerr", fit.jerr, is_cut * (-10001 - len(expected.lambda_)))
        yield same("warned", bool(raised), is_cut)
    else:
        yield same("warnings", [str(warning.message) for warning in raised], [])


def _as_far_as_r_went(fit: Any, expected: Path, problem: Problem) -> Iterator[Gap]:
    """R gave up on the rest, so the length comes from the stopping rules on our whole grid."""
    gaps = against_path(fit, expected, problem)
    yield from (gap for gap in gaps if gap.tolerance is not Tolerance.PATH_LENGTH)
    yield Gap(Tolerance.R_GAVE_UP, "R gave up", 1 - len(expected.lambda_) / len(fit.lambda_))
    endless = problem.options | {"mnlam": 100, "dfmax": None, "pmax": None}
    whole = Path.of(pyrglm.glmnet(problem.x, problem.y, **endless))
    length = _length_by_the_rules(whole, problem.options)
    yield same("path length", len(fit.lambda_), length, Tolerance.PATH_LENGTH)


def _r_misses_the_optimum(problem: Problem, path: Path) -> bool:
    """R's mgaussian can within limits, and its Fisher scoring of a family object can go round in
    circles. Then only cvxpy gives the coefficients."""
    is_limited = problem.family == "mgaussian" and problem.options.keys() & _LIMITS
    circled = any("did not converge" in warning for warning in path.warnings)
    if not (problem.cvxpy_points and (is_limited or circled)):
        return False
    return (
        reference.glmnet_kkt(path, problem.x, problem.y, **problem.objective_options).max() > 1e-6
    )


def _may_have_ended_wrongly(fit: RResult, options: dict[str, Any]) -> bool:
    """R's pmax also counts columns that were non-zero only between solutions; a coefficient at
    its limit can make the deviance flat for a while; with fdev = 0 rounding can end a path; and
    mgaussian's dfmax looks at the first response alone."""
    path = Path.of(fit)
    by_rounding = _fdev(options) == 0 and abs(np.diff(path.dev_ratio[-2:])[0]) < 1e-14
    is_mgaussian = options.get("family") == "mgaussian"
    overshot = is_mgaussian and path.active[:, -2].sum() > options.get("dfmax", np.inf)
    return bool(
        fit.jerr[0] < -10000 or overshot or _at_nonzero_limit(path, options)[-1] or by_rounding
    )


def _length_by_the_rules(whole: Path, options: dict[str, Any]) -> int:
    """Where glmnet's stopping rules end the solutions of a whole grid."""
    explained, fdev, steps = whole.dev_ratio, _fdev(options), len(whole.lambda_)
    family = options.get("family", "gaussian")
    lag, least_gain = {
        "gaussian": (1, fdev * explained),
        "mgaussian": (1, fdev * (1 - explained)),
        "poisson": (4, 10 * fdev * explained),
        "cox": (4, 100 * fdev * explained),
    }.get(getattr(family, "name", family), (1, fdev))
    flat = (explained - np.roll(explained, lag) < least_gain) & (fdev > 0)
    ends = flat & ~_at_nonzero_limit(whole, options)
    ends |= explained > options.get("devmax", 0.999)
    ends |= whole.active.sum(axis=0) > options.get("dfmax", np.inf)
    ends &= (np.arange(1, steps + 1) >= options.get("mnlam", 5)) & ("lambda_" not in options)

    pmax = options.get("pmax") or 2 * options.get("dfmax", np.inf) + 20
    return min(np.argmax(ends) + 1 if ends.any() else steps, _length_within(pmax, whole))


def _length_within(pmax: float, path: Path) -> int:
    return np.sum(np.logical_or.accumulate(path.active, axis=1).sum(axis=0) <= pmax)


def _fdev(options: dict[str, Any]) -> float:
    has_zero_limit = any(np.any(options.get(side) == 0) for side in _LIMITS)
    return (
        0
        if has_zero_limit and isinstance(options.get("family", ""), str)
        else options.get("fdev", 1e-5)
    )


def _at_nonzero_limit(path: Path, options: dict[str, Any]) -> np.ndarray:
    lower, upper = (
        np.isclose(path.beta, np.reshape(options.get(side, np.inf), (-1, 1)), rtol=1e-10, atol=0)
        for side in _LIMITS
    )
    return ((lower | upper) & path.nonzero).reshape(-1, len(path.lambda_)).any(axis=0)
