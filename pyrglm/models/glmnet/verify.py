"""glmnet's optimality conditions, recomputed from the data without any of the solver's code."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csc_array

from pyrglm.arrays import Bools, Floats, Matrix
from pyrglm.models.centred import CentredColumns
from pyrglm.models.glmnet.responses import Response
from pyrglm.models.glmnet.settings import Settings

_ROUNDING = 8 * np.finfo(float).eps
_AT_BOUND = 1e-12  # relative: a bound is met on the standardised scale, and then scaled back
_BLOCK = 1 << 19
_NOTHING_LEFT = 1e-10
_NEWTON_STEPS = 100


class _Loss:
    """The mean loss as a function of the linear predictor. Arrays are rows by solutions."""

    def __init__(self, response: Response, settings: Settings) -> None:
        n = len(response.values)
        weights = np.ones(n) if settings.weights is None else settings.weights
        if response.totals is not None:
            weights = weights * response.totals
        self.family = settings.family
        self.shares = weights / weights.sum()
        self.y = response.values[:, None]
        self.offset = np.zeros((n, 1)) if settings.offset is None else settings.offset[:, None]

    def terms(self, intercept: Floats, product: Floats) -> tuple[Floats, Floats, Floats]:
        """Each solution's loss, and its first and second derivatives in each row's predictor."""
        shares = self.shares[:, None]
        if self.family == "gaussian":
            error = (intercept - (self.y - self.offset)) + product  # large means cancel first
            return self.shares @ error**2 / 2, shares * error, shares
        eta = np.where(shares > 0, intercept + self.offset + product, 0.0)
        if self.family == "poisson":
            cumulant = mean = variance = np.exp(np.minimum(eta, 600.0))
        else:
            cumulant = np.logaddexp(0.0, eta)
            mean, variance = np.exp(eta - cumulant), np.exp(eta - 2 * cumulant)
        return self.shares @ (cumulant - self.y * eta), shares * (mean - self.y), shares * variance

    def first_guess(self) -> float:
        """The best intercept if the offset is constant, and otherwise a start for Newton."""
        y, offset = self.shares @ self.y[:, 0], self.offset[self.shares > 0, 0]
        if self.family == "poisson":
            return float(np.log(y) - offset.max())
        return float((y if self.family == "gaussian" else np.log(y / (1 - y))) - offset.mean())

    def ridge_divisor(self, intercept: bool) -> float:
        if self.family != "gaussian":
            return 1.0
        y = (self.y - self.offset)[:, 0]
        return float(np.sqrt(self.shares @ (y - intercept * (self.shares @ y)) ** 2))


def check_optimality(
    x: Matrix, response: Response, settings: Settings, lambdas: Floats, a0: Floats, beta: csc_array
) -> tuple[Floats, Floats]:
    """Each solution's largest violation over max(lambda, 1e-4 lambda_max), and its objective."""
    p, alpha = x.shape[1], settings.alpha
    loss = _Loss(response, settings)
    design = CentredColumns(x, loss.shares, settings.intercept)
    factors, allowed = _penalty_factors(settings, p)
    allowed &= design.varies
    scale = np.where(allowed, design.sd, 1.0) if settings.standardize else np.ones(p)
    lower = np.full(p, -np.inf) if settings.lower_limits is None else settings.lower_limits
    upper = np.full(p, np.inf) if settings.upper_limits is None else settings.upper_limits
    lower, upper = (np.where(allowed, limits, 0.0)[:, None] for limits in (lower, upper))
    ridge = (1 - alpha) / loss.ridge_divisor(settings.intercept)

    violation, objective = np.empty(len(lambdas)), np.empty(len(lambdas))
    for block in _blocks(len(lambdas), x):
        b = beta[:, block].toarray()
        value, slopes, intercept_violation = _at_solutions(
            loss, design, a0[block], b, settings.intercept
        )
        scaled = b * scale[:, None]
        strength = np.outer(factors, lambdas[block])
        gradient = design.transposed_times(slopes, allowed) / scale[:, None]
        gradient += ridge * strength * scaled
        # How fast the objective falls as a coefficient moves up, or down, where it may.
        upwards = -gradient - alpha * strength * np.where(b < 0, -1, 1)
        downwards = gradient - alpha * strength * np.where(b > 0, -1, 1)
        worst = np.maximum(
            np.where(b < upper * (1 - _AT_BOUND), upwards, 0.0),
            np.where(b > lower * (1 - _AT_BOUND), downwards, 0.0),
        )
        worst[(b > upper * (1 + _AT_BOUND)) | (b < lower * (1 + _AT_BOUND))] = np.inf
        violation[block] = np.maximum(worst.max(axis=0, initial=0.0), intercept_violation)
        penalty = strength * (alpha * np.abs(scaled) + ridge / 2 * scaled**2)
        objective[block] = value + penalty.sum(axis=0)

    slopes = _null_slopes(loss, design, x, allowed & (factors == 0), settings.intercept)
    penalised = allowed & (factors > 0)
    entry = np.abs(design.transposed_times(slopes, penalised)[:, 0]) / scale
    lambda_max = (entry[penalised] / factors[penalised]).max(initial=0.0) / max(alpha, 1e-3)
    # If the unpenalised columns leave only rounding to explain, the size of y is the yardstick.
    size = np.abs(_null_slopes(loss, design, x, allowed & False, settings.intercept)).sum() or 1.0
    if (entry * scale)[penalised].max(initial=0.0) <= _NOTHING_LEFT * size * design.sd[
        penalised
    ].max(initial=0.0):
        return violation / np.where(lambdas > 0, lambdas, size), objective
    return violation / np.maximum(lambdas, 1e-4 * lambda_max), objective


def _blocks(count: int, x: Matrix) -> Iterator[slice]:
    step = max(1, max(_BLOCK, x.size // 64) // max(x.shape))
    return (slice(start, start + step) for start in range(0, count, step))


def _penalty_factors(settings: Settings, p: int) -> tuple[Floats, Bools]:
    given = np.ones(p) if settings.penalty_factor is None else settings.penalty_factor
    allowed = given < np.inf
    if settings.exclude is not None:
        allowed[settings.exclude] = False
    factors = np.where(allowed, np.maximum(given, 0.0), 1.0)
    return factors * p / factors.sum(), allowed


def _at_solutions(
    loss: _Loss, design: CentredColumns, a0: Floats, beta: Floats, has_intercept: bool
) -> tuple[Floats, Floats, Floats]:
    """The loss, its slopes by row, and the violation of the intercept's condition."""
    product = design.times(beta)
    centred = a0 + design.centres @ beta
    value, slopes, curvature = loss.terms(centred, product)
    if not has_intercept:
        return value, slopes, np.where(a0 == 0, 0.0, np.inf)
    # With large column means, float64 holds a0 only to within `slack`. Judge the best value there.
    slack = _ROUNDING * (np.abs(a0) + np.abs(design.centres) @ np.abs(beta))
    total_curvature = np.maximum(curvature.sum(axis=0), np.finfo(float).tiny)
    shift = np.clip(-slopes.sum(axis=0), -slack * total_curvature, slack * total_curvature)
    slopes += curvature * (shift / total_curvature)
    noise = _ROUNDING * np.abs(slopes).sum(axis=0)
    return value, slopes, np.abs(slopes.sum(axis=0)) - noise


def _null_slopes(
    loss: _Loss, design: CentredColumns, x: Matrix, free: Bools, has_intercept: bool
) -> Floats:
    """The slopes by row after fitting the intercept and the unpenalised columns, by Newton."""
    size = 1 + int(free.sum())
    sd = design.sd[free][:, None]

    def expand(theta: Floats) -> tuple[Floats, Floats]:
        beta = np.zeros((len(free), theta.shape[1]))
        beta[free] = theta[1:] / sd
        return theta[0] * has_intercept, design.times(beta)

    def collect(by_row: Floats) -> Floats:
        by_column = design.transposed_times(by_row, free)[free] / sd
        return np.vstack([by_row.sum(axis=0) * has_intercept, by_column])

    theta = np.zeros((size, 1))
    theta[0] = loss.first_guess() if has_intercept else 0.0
    value, slopes, curvature = loss.terms(*expand(theta))
    for _ in range(_NEWTON_STEPS):
        directions = (np.add(*expand(np.eye(size)[:, block])) for block in _blocks(size, x))
        hessian = np.hstack([collect(curvature * direction) for direction in directions])
        step = np.linalg.lstsq(hessian, collect(slopes), rcond=None)[0]
        for length in 0.5 ** np.arange(40):
            trial = loss.terms(*expand(theta - length * step))
            if trial[0] <= value:
                break
        if not trial[0] < value:
            break
        theta -= length * step
        value, slopes, curvature = trial
    return slopes
