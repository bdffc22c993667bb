"""What R's steps are for each named family: its start, its approximation and its thresholds."""

import math
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.families.pointwise import BINOMIAL
from pyrglm.families.response import Response
from pyrglm.models.glmnet.control import RSteps
from pyrglm.models.glmnet.problem import GlmnetProblem
from pyrglm.schedule import likelihoods
from pyrglm.schedule.cox import cox_likelihood
from pyrglm.schedule.newton import Iterate, fit_null, new_iterate
from pyrglm.schedule.state import Plan, Quadratic, new_quadratic

BIG = 9.9e35  # R's stand-in for an infinite lambda
_COVARIANCE_BELOW = 500  # columns
_TINY = 1e-300

# Least squares needs no likelihood, but shares its compiled code with the families that do.
NO_ITERATE = new_iterate(likelihoods.no_likelihood(), np.empty(0), 0)


class Start(NamedTuple):
    """A family at its null model."""

    plan: Plan
    model: Quadratic
    iterate: Iterate
    intercepts: Floats
    null_value: float
    null_excess: float  # over the saturated model's loss
    infinity: float  # the lambda of a generated path's first solution


def start_named(problem: GlmnetProblem, steps: RSteps, response: Response, columns: int) -> Start:
    if response.is_quadratic:
        return _least_squares(problem, steps, response, columns)
    if problem.family == "cox":
        return _cox(problem, steps, response, columns)
    return _generalised(problem, steps, response, columns)


def _least_squares(
    problem: GlmnetProblem, steps: RSteps, response: Response, columns: int
) -> Start:
    """Gaussian, with one response or several."""
    weights = response.family.weights
    y = response.family.y.reshape(-1, len(weights))
    slopes = y * -weights
    squares = -float(np.vdot(slopes, y))
    screens, infinity = True, BIG
    if problem.family == "gaussian":
        is_wide = problem.x.shape[1] >= _COVARIANCE_BELOW
        screens = is_wide if steps.type_gaussian is None else steps.type_gaussian == "naive"
        infinity *= math.sqrt(squares) or 1.0
    threshold = steps.thresh * squares / len(y) + _TINY
    plan = Plan(len(y), threshold, 0.0, False, screens, problem.pmax, True, 1.0)
    model, means = new_quadratic(columns, slopes, weights), np.zeros(len(y)) + response.means
    return Start(plan, model, NO_ITERATE, means, squares / 2, squares / 2 + _TINY, infinity)


def _generalised(problem: GlmnetProblem, steps: RSteps, response: Response, columns: int) -> Start:
    """Binomial, Poisson or multinomial."""
    family, has_intercept = response.family, bool(problem.intercept)
    rows = len(family.weights)
    count = len(family.y) // rows
    levels = response.intercepts.copy() if has_intercept else np.zeros(count)
    if count > 1 and not response.is_null_fit:
        levels[:] = 0.0  # their fit stops short of the optimum, so its start matters
    likelihood = likelihoods.row_likelihood(family, levels, steps.pmin)
    iterate = new_iterate(likelihood, family.weights, columns)
    model = new_quadratic(columns, np.empty((count, rows)), np.empty(rows))
    value = fit_null(iterate, model, levels, not response.is_null_fit)
    excess, width = _excess(value, response), count if problem.grouped else 1
    is_bounded = likelihood.family.kind == BINOMIAL and steps.type_logistic == "modified.Newton"
    curvature = 1.0 if width > 1 else 0.25 if is_bounded else 0.0
    threshold = steps.thresh * excess + _TINY
    plan = Plan(width, threshold, threshold, has_intercept, True, problem.pmax, False, curvature)
    return Start(plan, model, iterate, levels, value, excess, BIG)


def _cox(problem: GlmnetProblem, steps: RSteps, response: Response, columns: int) -> Start:
    family, rows, levels = response.family, response.rows, np.zeros(1)
    likelihood = cox_likelihood(family, problem.y, problem.cox_ties == "efron")
    iterate = new_iterate(likelihood, family.weights, columns)._replace(is_cox=True)
    model = new_quadratic(columns, np.empty((1, rows)), np.empty(rows))
    value = fit_null(iterate, model, levels, False)
    excess = _excess(value, response)
    thresholds = steps.thresh * 2 * excess + _TINY, steps.thresh + _TINY
    plan = Plan(1, *thresholds, False, True, problem.pmax, False, 0.0)
    return Start(plan, model, iterate, levels, value, excess, BIG)


def _excess(value: float, response: Response) -> float:
    return max(value - response.saturated, 1e-15 * abs(value), _TINY)
