"""glmnet's conventions around the solver: scaling, the lambda grid, and the way back to x."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.sparse import csc_array

from pyrglm.arrays import Floats, Ints
from pyrglm.designs import Design, design_for
from pyrglm.designs.dense import DenseDesign
from pyrglm.designs.shared_gram import SharedGram
from pyrglm.families.pointwise import KINDS
from pyrglm.models.glmnet.problem import GlmnetPath, GlmnetProblem
from pyrglm.models.glmnet.stopping import STOP_REASONS, stop_rule
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.solver.path import PathSolver, Solutions

Advance = Callable[[int], None] | None

_SMALLEST_ALPHA = 1e-3  # for the first lambda, which would be infinite for ridge
_SHARING_PAYS_FROM = 50_000  # entries of x
_SMALL_ENTRIES = 4_000_000  # the folds' Gram matrices take at most this, or a quarter of x


def solve_path(problem: GlmnetProblem, advance: Advance = None, shared_gram: SharedGram | None = None) -> GlmnetPath:
    """Solve a problem, calling `advance` with the number of lambdas done since its last call."""
    total_weight = problem.weights.sum()
    weights = problem.weights / total_weight
    design = design_for(problem.x, weights, problem.intercept)
    if isinstance(design, DenseDesign):
        design.shared_gram = shared_gram
    # The solver's columns are always standardised, so `standardize=False` rescales the penalty.
    unit = (design.scale > 0) * 1.0 if problem.standardize else design.factor
    strength = problem.penalty_factor * unit * ~problem.excluded
    penalty = _penalty(problem, design, strength, unit)
    count = problem.nlambda if problem.lambda_ is None else len(problem.lambda_)
    solver = PathSolver(design, KINDS[problem.family], problem.y, problem.offset, penalty, count)

    pulls = np.abs(solver.scores) * ((strength > 0) & (penalty.lower < penalty.upper))
    lambda_max = float((pulls / (strength + 1e-300)).max()) / max(problem.alpha, _SMALLEST_ALPHA)
    if pulls.max() <= 100 * solver.gradient_noise:
        lambda_max = 0.0
    lambdas = _lambdas(problem, lambda_max)
    yardsticks = np.maximum(lambdas, 1e-4 * lambda_max)
    if not problem.standardize:
        yardsticks /= max(
            float((design.scale * ~problem.excluded).max()), problem.intercept, 1e-300
        )
    null_excess = max(solver.null_value - solver.saturated_value, 1e-300)
    if lambda_max == 0:
        solved = solver.stay(len(lambdas), advance)
    else:
        rule = stop_rule(problem, solver.null_value, null_excess)
        solved = solver.trace(lambdas, yardsticks, problem.kkt_tol, rule, problem.pmax, advance)

    count, failed = len(solved.values), len(solved.violations) > len(solved.values)
    kkt = solved.violations / (yardsticks[: len(solved.violations)] + 1e-300)
    a0, beta = _on_scale_of_x(solved, design, problem)
    return GlmnetPath(
        lambdas[:count],
        a0,
        beta,
        (solver.null_value - solved.values) / null_excess,
        float(2 * total_weight * null_excess),
        kkt[:count],
        solved.steps,
        STOP_REASONS[solved.verdict],
        float(lambdas[count]) if failed else None,
        float(kkt[count]) if failed else None,
    )


def solve_folds(
    problem: GlmnetProblem, test_rows: Sequence[Ints]
) -> Callable[[GlmnetProblem, Advance], GlmnetPath]:
    """`solve_path` for a problem and its folds, sharing work between them where it can."""
    x, (n, p) = problem.x, problem.x.shape
    if problem.family != "gaussian" or not isinstance(x, np.ndarray) or n * p < _SHARING_PAYS_FROM:
        return solve_path
    is_partition = (np.bincount(np.concatenate(test_rows), minlength=n) == 1).all()
    if not is_partition or len(test_rows) * p > max(n // 4, _SMALL_ENTRIES // p):
        return solve_path
    return partial(solve_path, shared_gram=SharedGram(x, problem.weights, problem.intercept, test_rows))


def _penalty(
    problem: GlmnetProblem, design: Design, strength: Floats, unit: Floats
) -> ElasticNet:
    ridge = 1.0 - problem.alpha
    if ridge and problem.family == "gaussian":
        net = problem.y if problem.offset is None else problem.y - problem.offset
        if problem.intercept:
            net = net - design.weights @ net
        ridge /= math.sqrt(design.weights @ (net * net)) or 1.0
    takes_part = (design.scale > 0) & ~problem.excluded
    lower, upper = np.zeros((2, design.p))
    np.multiply(problem.lower_limits, design.scale, out=lower, where=takes_part)
    np.multiply(problem.upper_limits, design.scale, out=upper, where=takes_part)
    return ElasticNet(problem.alpha * strength, ridge * strength * unit, lower, upper)


def _lambdas(problem: GlmnetProblem, lambda_max: float) -> Floats:
    if problem.lambda_ is not None:
        return np.array(problem.lambda_)
    if lambda_max == 0:
        return np.zeros(1)
    step = math.log(problem.lambda_min_ratio) / max(problem.nlambda - 1, 1)
    return lambda_max * np.exp(step * np.arange(problem.nlambda))


def _on_scale_of_x(
    solved: Solutions, design: Design, problem: GlmnetProblem
) -> tuple[Floats, csc_array]:
    order = solved.columns.argsort()
    columns = solved.columns[order]
    standardized = solved.beta.take(order, axis=1)
    beta = standardized * design.factor[columns]
    for limits in (problem.lower_limits[columns], problem.upper_limits[columns]):
        if np.isfinite(limits).any():  # scaling there and back must not move a limit
            np.copyto(beta, limits, where=standardized == limits * design.scale[columns])
    a0 = solved.intercepts - beta @ design.center[columns]
    is_stored = beta != 0
    bounds = np.zeros(len(beta) + 1, np.int32)
    is_stored.sum(axis=1).cumsum(out=bounds[1:])
    rows = np.broadcast_to(columns.astype(np.int32), beta.shape)[is_stored]
    return a0, csc_array((beta[is_stored], rows, bounds), shape=(design.p, len(beta)))
