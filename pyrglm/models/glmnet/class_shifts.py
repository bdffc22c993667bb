"""R's choice among multinomial solutions that differ by a shift of a variable's coefficients."""

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.models.glmnet.problem import GlmnetProblem


def shifts_add_violations(problem: GlmnetProblem) -> bool:
    """Whether a shift can move a coefficient off 0 or a limit, to take on the others' errors."""
    is_lasso = problem.alpha == 1 and not problem.grouped
    has_limits = np.isfinite(problem.lower_limits).any() or np.isfinite(problem.upper_limits).any()
    return bool(has_limits or (is_lasso and problem.y.shape[1] % 2 == 0))


def center_classes(
    beta: Floats, variables: Ints, scale: Floats, lambdas: Floats, problem: GlmnetProblem
) -> None:
    """Shift standardised coefficients, classes by lambdas by variables, where that costs nothing.

    The centre is the one that the penalty prefers: for the lasso, midway between the middle two.
    """
    count, alpha = len(beta), 0.0 if problem.grouped else problem.alpha
    is_free = problem.penalty_factor[variables] == 0
    is_open = is_free | (lambdas[:, None] == 0)
    if alpha == 1 and count % 2 == 0:
        is_open |= 2 * np.count_nonzero(beta, axis=0) >= count
    at, columns = is_open.nonzero()
    if not len(at):
        return
    rows = beta[:, at, columns]
    mean = rows.mean(axis=0)
    if alpha == 1:
        centre = np.median(rows, axis=0)
    else:  # the least of alpha |b - c| + (1 - alpha) (b - c)^2 / 2, summed, is such a median
        unit = 1.0 if problem.standardize else scale[columns]
        reach = np.linspace(-1, 1, count + 1)[:, None] * (alpha / (1 - alpha) * unit)
        centre = np.median(np.vstack((rows, mean + reach)), axis=0)
    lower, upper = (
        limits[variables[columns]] * np.maximum(scale[columns], 1e-300)
        for limits in (problem.lower_limits, problem.upper_limits)
    )
    centre = np.where(is_free[columns], mean, centre)
    beta[:, at, columns] -= centre.clip(rows.max(axis=0) - upper, rows.min(axis=0) - lower)
