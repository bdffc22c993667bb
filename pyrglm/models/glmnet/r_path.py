"""glmnet's path by R's own steps."""

import math
from collections.abc import Callable

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.designs import StoredDesign
from pyrglm.models.glmnet.control import RSteps
from pyrglm.models.glmnet.problem import SMALLEST_ALPHA, GlmnetPath, GlmnetProblem
from pyrglm.models.glmnet.r_families import Start, start_named
from pyrglm.models.glmnet.r_family_objects import FisherScoring
from pyrglm.models.glmnet.scaling import on_scale_of_x
from pyrglm.models.glmnet.standardized import Standardized, standardize
from pyrglm.models.glmnet.stopping import STOP_REASONS, stop_rule
from pyrglm.models.running import yardsticks_for
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.schedule.columns import Columns, columns_of, gram_columns
from pyrglm.schedule.path import Schedule
from pyrglm.schedule.state import new_state
from pyrglm.schedule.walk import Trail
from pyrglm.solver.stopping import NOT_CONVERGED, StopRule

_GRAM_COLUMNS = 500  # a Gram matrix of so many always repays its cost
_GRAM_COLUMNS_PER_LAMBDA = 15


def solve_as_r(problem: GlmnetProblem, advance: Callable[[int], None] | None) -> GlmnetPath:
    """Take R's steps, and stop where R stops."""
    _require_covered(problem)
    steps, posed = problem.r_steps or RSteps(), standardize(problem)
    design = posed.design.base
    chosen = ((design.scale > 0) & ~problem.excluded).nonzero()[0]
    scoring = None
    if isinstance(problem.family, str):
        start = start_named(problem, steps, posed.response, len(chosen))
    else:
        scoring = FisherScoring(problem, steps, design, chosen)
        start = scoring.start()
    trail, rule = _trail(problem, start, posed, chosen), _rule(problem, start)
    schedule = _schedule(problem, steps, start, posed, chosen)
    if scoring is None:
        solved = schedule.follow(trail, rule, advance)
    else:
        solved = scoring.follow(schedule, trail, rule, advance)

    lambdas, count = trail.lambdas, len(solved.values)
    yardsticks = yardsticks_for(lambdas, trail.lambda_max[0])
    kkt = solved.violations / yardsticks[: len(solved.violations)]
    failed = count if solved.verdict == NOT_CONVERGED else None
    if failed is None and scoring is not None and scoring.unconverged:
        failed = max(scoring.unconverged, key=kkt.item)
    a0, beta = on_scale_of_x(solved, posed.design, problem, lambdas)
    return GlmnetPath(
        lambdas[:count],
        a0,
        beta,
        (start.null_value - solved.values) / start.null_excess,
        float(2 * np.add.reduce(problem.weights) * start.null_excess),
        kkt[:count],
        int(solved.steps.sum()),
        STOP_REASONS[solved.verdict],
        None if failed is None else float(lambdas[failed]),
        None if failed is None else float(kkt[failed]),
    )


def _require_covered(problem: GlmnetProblem) -> None:
    if isinstance(problem.family, str) or isinstance(problem.x, np.ndarray):
        return
    if not problem.penalty_factor.all():
        raise ValueError(
            "solver='r' cannot reproduce R's steps for a family object on sparse x with a "
            "penalty_factor of 0. Use a dense x, or solver='exact'."
        )


def _trail(problem: GlmnetProblem, start: Start, posed: Standardized, chosen: Ints) -> Trail:
    if problem.lambda_ is None:
        step = math.log(problem.lambda_min_ratio) / max(problem.nlambda - 1, 1)
        lambdas, infinity = np.exp(step * np.arange(problem.nlambda)), start.infinity
    else:
        lambdas, infinity = np.array(problem.lambda_), 0.0
    # R's first lambda uses the gradients of columns outside the strong set, and ridge has none.
    is_stale = problem.alpha == 0 and start.plan.screens
    by_lambda = np.zeros((2, len(lambdas) + 1))
    by_lambda[0, 0] = start.null_value
    return Trail(
        lambdas,
        infinity,
        is_stale or not infinity,
        posed.strength[chosen] * max(problem.alpha, SMALLEST_ALPHA),
        np.ones(len(chosen)) if problem.standardize else posed.design.base.scale[chosen],
        by_lambda[1, :1],
        by_lambda[0],
        by_lambda[1, 1:],
        np.empty((len(lambdas), len(start.intercepts))),
    )


def _rule(problem: GlmnetProblem, start: Start) -> StopRule:
    rule = stop_rule(problem, start.null_value, start.null_excess)
    if len(start.intercepts) > 1:
        rule = rule._replace(most_nonzero=int(problem.dfmax))
    return rule


def _schedule(
    problem: GlmnetProblem, steps: RSteps, start: Start, posed: Standardized, chosen: Ints
) -> Schedule:
    design, model, count = posed.design.base, start.model, len(start.intercepts)
    l1, l2, lower, upper = posed.penalty
    penalty = ElasticNet(
        l1[chosen * count] if posed.groups is None else posed.groups.weights[chosen],
        l2[chosen * count],
        *(limits.reshape(-1, count).take(chosen, axis=0).ravel() for limits in (lower, upper)),
    )
    if problem.family in ("gaussian", "mgaussian") and _gram_pays(problem, design, len(chosen)):
        columns: Columns = gram_columns(design.gram(chosen))
        scores: Floats = np.array([design.scores(row[: design.n])[chosen] for row in model.slopes])
        model = model._replace(slopes=scores, weights=np.ones(len(chosen)))
    else:
        # R does not centre Cox's columns, and with a diagonal Hessian that changes its steps.
        columns = columns_of(design, chosen, problem.family != "cox")
    state = new_state(len(chosen), start.intercepts, steps.maxit)
    parts = columns, penalty, start.plan, model, state, start.iterate
    return Schedule(parts, chosen, design.column_cost())


def _gram_pays(problem: GlmnetProblem, design: StoredDesign, columns: int) -> bool:
    """Either way the steps are the same, so this need not follow `type_gaussian`."""
    lambdas = problem.path_length
    most = max(_GRAM_COLUMNS, min(_GRAM_COLUMNS_PER_LAMBDA * lambdas, problem.pmax + 1))
    return 0 < columns < min(most, 6 * design.column_cost())
