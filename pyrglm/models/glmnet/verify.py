"""glmnet's optimality conditions, recomputed from the data without any of the solver's code.

Arrays are variables or rows, by responses, by solutions.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csc_array

from pyrglm.arrays import Bools, Floats, Matrix
from pyrglm.inputs.responses import Response
from pyrglm.models.centred import CentredColumns
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.glmnet.settings import Settings
from pyrglm.models.glmnet.verify_losses import Loss

_ROUNDING = 8 * np.finfo(float).eps
_AT_BOUND = 1e-12  # relative: a bound is met on the standardised scale, and then scaled back
_BLOCK = 1 << 19
_NOTHING_LEFT = 1e-10
_NEWTON_STEPS = 100


def check_optimality(
    x: Matrix,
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
    loss = Loss(response, settings)
    design = CentredColumns(x, loss.shares, loss.has_intercept or settings.family == "cox")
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
    for block in _blocks(count, x, loss.responses):
        given = np.zeros((p, *a0[:, block].shape))
        given[solutions.columns] = values[..., block]
        free = allowed[:, None, None]
        if refitted is not None:
            free = free & (refitted[:, block].toarray() != 0)[:, None]
        low, high = (np.where(free, limits[:, None, None], 0.0) for limits in (lower, upper))
        b = given / loss.response_scale
        value, slopes, unmet = _at_solutions(loss, design, a0[:, block], b)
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

    slopes = _null_slopes(loss, design, x, allowed & (factors == 0))
    penalised = allowed & (factors > 0)
    pulls = size(design.transposed_times(slopes, penalised)).max(axis=(1, 2))[penalised]
    entry = pulls / (scale.ravel() * factors)[penalised]
    lambda_max = entry.max(initial=0.0) / max(alpha, 1e-3)
    # If the unpenalised columns leave only rounding to explain, the size of y is the yardstick.
    spread = np.abs(_null_slopes(loss, design, x, allowed & False)).sum() or 1.0
    if pulls.max(initial=0.0) <= _NOTHING_LEFT * spread * design.sd[penalised].max(initial=0.0):
        return violation / np.where(lambdas > 0, lambdas, spread), objective
    return violation / np.maximum(lambdas, 1e-4 * lambda_max), objective


def _blocks(count: int, x: Matrix, responses: int) -> Iterator[slice]:
    step = max(1, max(_BLOCK, x.size // 64) // (max(x.shape) * responses))
    return (slice(start, start + step) for start in range(0, count, step))


def _penalty_factors(settings: Settings, p: int) -> tuple[Floats, Bools]:
    given = np.ones(p) if settings.penalty_factor is None else settings.penalty_factor
    allowed = given < np.inf
    if settings.exclude is not None:
        allowed[settings.exclude] = False
    factors = np.where(allowed, np.maximum(given, 0.0), 1.0)
    return factors * p / factors.sum(), allowed


def _at_solutions(
    loss: Loss, design: CentredColumns, a0: Floats, beta: Floats
) -> tuple[Floats, Floats, Floats]:
    """The loss, its slopes by row, and the violations of the intercepts' conditions."""
    centred = a0 + np.tensordot(design.centres, beta, 1) * loss.has_intercept
    if loss.family == "multinomial":  # a shift of all classes changes nothing, but costs digits
        centred -= centred[0].copy()
    value, slopes, bend = loss.terms(centred, design.times(beta))
    if not loss.has_intercept:
        return value, slopes, np.where(a0 == 0, 0.0, np.inf)
    # With large column means, float64 holds a0 only to within `slack`. Judge the best value there.
    slack = _ROUNDING * (np.abs(a0) + np.tensordot(np.abs(design.centres), np.abs(beta), 1))
    units = np.eye(loss.responses)[:, None, :, None] + np.zeros_like(a0)
    hessians = np.array([bend(unit).sum(axis=0) for unit in units]).T
    shift = -np.einsum("lij,jl->il", np.linalg.pinv(hessians, 1e-12), slopes.sum(axis=0))
    if loss.family == "multinomial":
        slack = slack.max(axis=0)
    slopes += bend(np.clip(shift, -slack, slack)[None])
    noise = _ROUNDING * np.abs(slopes).sum(axis=0)
    return value, slopes, np.maximum(np.abs(slopes.sum(axis=0)) - noise, 0.0)


def _null_slopes(loss: Loss, design: CentredColumns, x: Matrix, free: Bools) -> Floats:
    """The slopes by row after fitting the intercept and the unpenalised columns, by Newton."""
    shape = 1 + int(free.sum()), loss.responses
    size, sd = shape[0] * shape[1], design.sd[free][:, None, None]

    def expand(theta: Floats) -> tuple[Floats, Floats]:
        theta = theta.reshape(*shape, -1)
        beta = np.zeros((len(free), *theta.shape[1:]))
        beta[free] = theta[1:] / sd
        return theta[0] * loss.has_intercept, design.times(beta)

    def collect(by_row: Floats) -> Floats:
        by_column = design.transposed_times(by_row, free)[free] / sd
        return np.vstack([by_row.sum(axis=0)[None] * loss.has_intercept, by_column]).reshape(
            size, -1
        )

    theta = np.zeros((size, 1))
    theta[: loss.responses] = loss.first_guess()
    value, slopes, bend = loss.terms(*expand(theta))
    for _ in range(_NEWTON_STEPS):
        blocks = _blocks(size, x, loss.responses)
        directions = (np.add(*expand(np.eye(size)[:, block])) for block in blocks)
        hessian = np.hstack([collect(bend(direction)) for direction in directions])
        step = np.linalg.lstsq(hessian, collect(slopes), rcond=1e-13)[0]
        for length in 0.5 ** np.arange(40):
            trial = loss.terms(*expand(theta - length * step))
            if trial.value <= value:
                break
        if not trial.value < value:
            break
        theta -= length * step
        value, slopes, bend = trial
    return slopes
