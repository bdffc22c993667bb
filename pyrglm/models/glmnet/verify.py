"""glmnet's optimality conditions, recomputed from the data without any of the solver's code.

Arrays are variables or rows, by responses, by solutions.
"""

import numpy as np
from scipy.sparse import csc_array

from pyrglm.arrays import Bools, Floats
from pyrglm.blocks import Source
from pyrglm.inputs.responses import Response
from pyrglm.models.centred import centred_columns
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.glmnet.settings import Settings
from pyrglm.models.verify_losses import Loss
from pyrglm.models.verify_smooth import (
    at_solutions,
    gradient_scale,
    in_blocks,
    negligible_share,
    null_slopes,
)

_AT_BOUND = 1e-12  # relative: a bound is met on the standardised scale, and then scaled back


def check_optimality(
    x: Source,
    response: Response,
    settings: Settings,
    lambdas: Floats,
    solutions: Coefficients,
    refitted: csc_array | None,
) -> tuple[Floats, Floats]:
    """Each solution's largest violation over max(lambda, 1e-4 lambda_max), and its objective.

    With `refitted`, each is judged at a lambda of 0, on the variables that are non-zero there.
    """
    p, alpha, count = x.shape[1], settings.alpha, len(lambdas)
    rows = response.values, response.weighted(settings.weights), settings.offset
    loss = Loss(
        *rows, settings.family, settings.intercept, settings.cox_ties, settings.standardize_response
    )
    design = centred_columns(x, loss.shares, loss.has_intercept or settings.family == "cox")
    factors, allowed = _penalty_factors(settings, p)
    allowed &= design.varies
    scale = (np.where(allowed, design.sd, 1.0) if settings.standardize else np.ones(p))[
        :, None, None
    ]
    lower = np.full(p, -np.inf) if settings.lower_limits is None else settings.lower_limits
    upper = np.full(p, np.inf) if settings.upper_limits is None else settings.upper_limits
    ridge = (1 - alpha) / loss.ridge_divisor()
    lambdas = lambdas if refitted is None else np.zeros(count)
    a0 = solutions.a0.reshape(loss.responses, count) / loss.response_scale
    values = solutions.values.reshape(-1, loss.responses, count)

    def size(by_response: Floats) -> Floats:
        if settings.grouped:
            return np.linalg.norm(by_response, axis=1, keepdims=True)
        return np.abs(by_response)

    violation, objective = np.empty(count), np.empty(count)
    for block in in_blocks(count, x, loss.responses):
        given = np.zeros((p, *a0[:, block].shape))
        given[solutions.columns] = values[..., block]
        free = allowed[:, None, None]
        if refitted is not None:
            free = free & (refitted[:, block].toarray() != 0)[:, None]
        low, high = (np.where(free, limits[:, None, None], 0.0) for limits in (lower, upper))
        b = given / loss.response_scale
        value, slopes, unmet = at_solutions(loss, design, a0[:, block], b)
        scaled, strength = b * scale, np.outer(factors, lambdas[block])[:, None]
        norms = size(scaled)
        # How fast the objective falls as each coefficient rises; then only where it may move.
        pull = -design.transposed_times(slopes, allowed) / scale
        pull -= strength * (ridge * scaled + alpha * scaled / np.where(norms > 0, norms, 1.0))
        pull[(pull > 0) & (given >= high * (1 - _AT_BOUND))] = 0.0
        pull[(pull < 0) & (given <= low * (1 - _AT_BOUND))] = 0.0
        pull[(given > high * (1 + _AT_BOUND)) | (given < low * (1 + _AT_BOUND))] = np.inf
        worst = (size(pull) - alpha * strength * (norms == 0)).max(axis=(0, 1), initial=0.0)
        worst = np.maximum(worst, size(unmet[None]).max(axis=(0, 1)))
        violation[block] = np.where(np.isfinite(value), worst, np.inf)
        penalty = strength * (alpha * norms + ridge / 2 * norms**2)
        objective[block] = value + penalty.sum(axis=(0, 1))

    slopes = null_slopes(loss, design, x, allowed & (factors == 0), np.array((lower, upper)))
    penalised = allowed & (factors > 0)
    pulls = size(design.transposed_times(slopes, penalised)).max(axis=(1, 2))[penalised]
    entry = pulls / (scale.ravel() * factors)[penalised]
    lambda_max = entry.max(initial=0.0) / max(alpha, 1e-3)
    # If the unpenalised columns leave only rounding to explain, the size of y is the yardstick.
    spread = gradient_scale(loss, design, x)
    noise = negligible_share(loss) * spread
    if pulls.max(initial=0.0) <= noise * design.sd[penalised].max(initial=0.0):
        return violation / np.where(lambdas > 0, lambdas, spread), objective
    return violation / np.maximum(lambdas, 1e-4 * lambda_max), objective


def _penalty_factors(settings: Settings, p: int) -> tuple[Floats, Bools]:
    given = np.ones(p) if settings.penalty_factor is None else settings.penalty_factor
    allowed = given < np.inf
    if settings.exclude is not None:
        allowed[settings.exclude] = False
    factors = np.where(allowed, np.maximum(given, 0.0), 1.0)
    return factors * p / factors.sum(), allowed
