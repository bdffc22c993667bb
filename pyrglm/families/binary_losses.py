"""The binomial loss under each link, computed from eta, so that no probability rounds to 0 or 1.

Each link's function takes outcomes of 0 and 1. It gives minus the log probability of the outcome,
its two derivatives, and the Fisher weight if the loss is not strictly convex.
"""

from collections.abc import Callable

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.families.glm import Terms, floored
from pyrglm.families.links import NORMAL_PEAK, special

_Outcome = tuple[Floats, Floats, Floats, Floats | None]

_SMALLEST_CURVATURE = 1e-12  # as in the compiled logistic loss
_FAR_NORMAL_TAIL = -60.0


def x_log_x(y: Floats) -> Floats:
    return y * np.log(y + (y == 0))


def _logit(y: Floats, eta: Floats) -> _Outcome:
    sign = 1 - 2 * y
    miss = sign * eta
    size = np.abs(eta)
    odds = np.exp(-size)
    likelier = 1 / (1 + odds)
    rarer = odds * likelier
    slope = sign * np.where(miss > 0, likelier, rarer)
    return np.log1p(odds) + np.maximum(miss, 0.0), slope, rarer * likelier, None


def _probit(y: Floats, eta: Floats) -> _Outcome:
    sign = 2 * y - 1
    z = sign * eta
    loss = special().log_ndtr(z)
    np.negative(loss, out=loss)
    hazard = z * z
    hazard *= -0.5
    hazard += loss
    np.exp(hazard, out=hazard)
    hazard *= NORMAL_PEAK
    excess = hazard + z
    if (far := z < _FAR_NORMAL_TAIL).any():  # both sums cancel there: use Laplace's fraction
        t = -z[far]
        excess[far] = 1 / (t + 2 / (t + 3 / (t + 4 / (t + 5 / t))))
        hazard[far] = t + excess[far]
    excess *= hazard
    hazard *= -sign
    return loss, hazard, excess, None


def _cauchit(y: Floats, eta: Floats) -> _Outcome:
    sign = 1 - 2 * y
    miss = sign * eta
    angle = np.arctan2(1.0, miss)  # pi times the probability
    peak = 1 / (1 + eta * eta)
    hazard = peak / angle
    curvature = hazard * (hazard - 2 * miss * peak)
    fisher = hazard * peak / np.maximum(np.pi - angle, 1e-16)
    return -np.log(angle * (1 / np.pi)), sign * hazard, curvature, fisher


def _cloglog(y: Floats, eta: Floats) -> _Outcome:
    rate = np.exp(eta)  # the loss of a 0, and both its derivatives
    # Beyond these limits the loss of a 1 is a straight line, to rounding.
    held = rate.clip(1e-300, 750.0)
    chance = -np.expm1(-held)
    ratio = held / chance
    hazard = ratio * np.exp(-held)
    loss = np.fmax(-np.log(chance), -eta)
    one = y == 1
    return (
        np.where(one, loss, rate),
        np.where(one, -hazard, rate),
        np.where(one, hazard * (ratio - 1), rate),
        None,
    )


def _log(y: Floats, eta: Floats) -> _Outcome:
    rest = -np.expm1(eta)
    odds = np.exp(eta) / rest
    zero = 1 - y
    # The logarithm makes the loss of either outcome NaN where the probability reaches 1.
    return -y * eta - zero * np.log(rest), zero * odds - y, zero * odds / rest, odds


BINARY_LOSSES: dict[str, Callable[[Floats, Floats], _Outcome]] = {
    "logit": _logit,
    "probit": _probit,
    "cauchit": _cauchit,
    "cloglog": _cloglog,
    "log": _log,
}


def binomial_terms(link: str, y: Floats, eta: Floats) -> Terms:
    """For any y from 0 to 1: a proportion mixes the losses of the two outcomes."""
    outcome = BINARY_LOSSES[link]
    rest = 1 - y
    if np.vdot(y, rest):
        # A row of 0 or 1 meets only its own outcome, since the other's loss may be infinite.
        *upper, fisher = outcome(np.ceil(y), eta)
        *lower, _ = outcome(np.floor(y), eta)
        loss, slope, curvature = (y * a + rest * b for a, b in zip(upper, lower, strict=True))
        loss += x_log_x(y) + x_log_x(rest)
    else:
        loss, slope, curvature, fisher = outcome(y, eta)
    if fisher is not None:
        floored(curvature, fisher)
    return loss, slope, np.maximum(curvature, _SMALLEST_CURVATURE, out=curvature)
