"""glmnet's conventions around the solver: scaling, the lambda grid, and the way back to x."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from pyrglm.arrays import Floats, Ints, peak
from pyrglm.blocks import Blocks
from pyrglm.designs.blocked import share_cross_products
from pyrglm.designs.dense import DenseDesign
from pyrglm.designs.shared_gram import SharedGram, shared_gram_for
from pyrglm.models.glmnet.class_shifts import shifts_add_violations
from pyrglm.models.glmnet.problem import SMALLEST_ALPHA, GlmnetPath, GlmnetProblem
from pyrglm.models.glmnet.scaling import on_scale_of_x
from pyrglm.models.glmnet.standardized import standardize
from pyrglm.models.glmnet.stopping import STOP_REASONS, size_censor, stop_rule
from pyrglm.models.running import accuracy_reached, yardsticks_for
from pyrglm.solver import ridge
from pyrglm.solver.path import Course, PathSolver, Solutions

Advance = Callable[[int], None] | None

_GAUSSIAN = ("gaussian", "mgaussian")


def solve_path(
    problem: GlmnetProblem, advance: Advance = None, shared_gram: SharedGram | None = None
) -> GlmnetPath:
    """Solve a problem, calling `advance` with the number of lambdas done since its last call."""
    if problem.r_steps is not None:
        from pyrglm.models.glmnet.r_path import solve_as_r  # other fits start sooner without it

        return solve_as_r(problem, advance)
    _share_cross_products(problem, None)
    design, response, penalty, groups, strength = standardize(problem)
    if isinstance(base := design.base, DenseDesign):
        base.shared_gram = shared_gram
    count = problem.path_length
    solver = PathSolver(design, response, penalty, groups, count)

    lambda_max = lasso_lambda_max(solver, strength) / max(problem.alpha, SMALLEST_ALPHA)
    lambdas = _lambdas(problem, lambda_max)
    yardsticks = solver_yardsticks(lambdas, lambda_max, problem, solver)
    rule = stop_rule(problem, solver.null.bare_value, _null_excess(solver))
    course = Course(
        lambdas, yardsticks, problem.kkt_tol, rule, size_censor(problem), advance, problem.pmax
    )
    if lambda_max == 0 or solver.held.largest_size == solver.held.size:
        solved = solver.stay(course)
    else:
        solved = ridge.trace(solver, course) or solver.trace(course)
    return as_path(solved, lambdas, yardsticks, problem, solver)


def solver_yardsticks(
    lambdas: Floats, lambda_max: float, problem: GlmnetProblem, solver: PathSolver
) -> Floats:
    """What the solver's violations are measured against."""
    yardsticks = yardsticks_for(lambdas, lambda_max)
    if not problem.standardize:  # violations count on the scale of x, and the intercept's on 1
        scales = solver.design.base.scale[~problem.excluded]
        yardsticks /= max(float(scales.max(initial=1e-300)), problem.intercept)
    if problem.family == "multinomial" and shifts_add_violations(problem):
        yardsticks /= problem.y.shape[1] - 1
    return yardsticks


def as_path(
    solved: Solutions,
    lambdas: Floats,
    yardsticks: Floats,
    problem: GlmnetProblem,
    solver: PathSolver,
) -> GlmnetPath:
    count, null_excess = len(solved.values), _null_excess(solver)
    dev_ratio = (solver.null.bare_value - solved.values) / null_excess
    kkt, shortfall = accuracy_reached(
        solved.violations, lambdas, yardsticks, problem.kkt_tol, solver.gradient_noise
    )
    is_saturated = lambdas[0] == 0 and problem.lambda_ is None and dev_ratio[0] > problem.devmax
    a0, beta = on_scale_of_x(solved, solver.design, problem, lambdas)
    return GlmnetPath(
        lambdas[:count],
        a0,
        beta,
        dev_ratio,
        float(2 * np.add.reduce(problem.weights) * null_excess),
        kkt[:count],
        int(np.add.reduce(solved.steps)),
        "devmax" if is_saturated else STOP_REASONS[solved.verdict],
        *(shortfall or (None, None)),
    )


def _null_excess(solver: PathSolver) -> float:
    return max(solver.null.bare_value - solver.response.saturated, 1e-300)


def solve_folds(
    problem: GlmnetProblem, test_rows: Sequence[Ints]
) -> Callable[[GlmnetProblem, Advance], GlmnetPath]:
    """`solve_path` for a problem and its folds, sharing work between them where it can."""
    _share_cross_products(problem, list(test_rows))
    if problem.family not in _GAUSSIAN:
        return solve_path
    shared = shared_gram_for(problem.x, problem.weights, problem.intercept, test_rows)
    return partial(solve_path, shared_gram=shared)


def _share_cross_products(problem: GlmnetProblem, parts: list[Ints] | None) -> None:
    if isinstance(problem.x, Blocks):
        y = problem.y if problem.family in _GAUSSIAN else None
        share_cross_products(problem.x, problem.weights, y, problem.offset, parts)


def lasso_lambda_max(solver: PathSolver, strength: Floats) -> float:
    """Where the first column would enter at alpha = 1, limits aside; 0 if none ever would."""
    pulls, count = solver.null.scores, solver.design.responses
    if count > 1:
        by_variable = np.abs(pulls).reshape(-1, count)
        pulls = (
            by_variable.max(axis=1)
            if solver.groups is None
            else np.linalg.norm(by_variable, axis=1)
        )
    pulls = pulls * (strength > 0)
    return 0.0 if peak(pulls) <= solver.null.score_noise else peak(pulls / (strength + 1e-300))


def _lambdas(problem: GlmnetProblem, lambda_max: float) -> Floats:
    if problem.lambda_ is not None:
        return np.array(problem.lambda_)
    if lambda_max == 0:
        return np.zeros(1)
    step = math.log(problem.lambda_min_ratio) / max(problem.nlambda - 1, 1)
    return lambda_max * np.exp(step * np.arange(problem.nlambda))
