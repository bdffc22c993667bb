"""The one Newton loop, and the compiled walk that runs it down a stretch of the path."""

import math
from typing import Any, NamedTuple

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import brief, inner, kernel
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import add_scaled, assign, dot, max_abs
from pyrglm.solver.extrapolation import best_degree, extrapolate
from pyrglm.solver.iterate import SLOPE, VIOLATION, Iterate
from pyrglm.solver.stopping import GOES_ON, NOT_CONVERGED, StopRule

_MOST_CUTS = 40


class Accuracy(NamedTuple):
    """A solution's violations are at most `goal` times its yardstick and its largest gradient."""

    goal: float
    acceptable: float  # where rounding keeps the goal out of reach
    least_gradient: float
    gradient_noise: float
    value_noise: float
    square_noise: float  # in the value, per unit of the coefficients' squared norm
    longest_step: float  # in units of 1 plus the largest coefficient
    most_idle: int  # steps in a row that bring no clear gain


class Track(NamedTuple):
    """The path so far, one entry per lambda. Entry 0 is the model that the path starts from."""

    lambdas: Floats
    knots: Floats  # the variable in which solutions are extrapolated
    yardsticks: Floats
    values: Floats
    violations: Floats
    steps: Floats
    lowest_degree: int  # of extrapolation


@inner
@brief
def _backtrack(iterate: Iterate, lane: int, size: int, rise: float, give_up: bool) -> None:
    """Pull the trial point back toward beta, to the bottom of a parabola."""
    beta, trial, slopes = iterate.beta[lane], iterate.trial[lane], iterate.face[lane][SLOPE]
    fall = 0.0
    for j in range(size):
        fall -= get(slopes, j) * (get(trial, j) - get(beta, j))
    share = fall / (2 * (rise + fall))
    share = share if share > 0.1 else 0.1
    for j in range(size):
        part = get(beta, j) + share * (get(trial, j) - get(beta, j))
        put(trial, j, part if fall > 0 and not give_up else get(beta, j))


@inner
@brief
def _shorten(beta: Floats, trial: Floats, longest: float) -> None:
    """Where the data are all but separated, a Newton step can be as long as rounding makes it."""
    reach, allowed = max_abs(trial), longest * (1 + max_abs(beta))
    if reach > 2 * allowed:
        for j in range(len(beta)):
            put(trial, j, get(beta, j) + (get(trial, j) - get(beta, j)) * (allowed / reach))


@inner
def _stand(
    penalty: Any,
    iterate: Iterate,
    lane: int,
    size: int,
    yardstick: float,
    accuracy: Accuracy,
) -> None:
    """Move to the trial point, and see from its gradient how far from optimal it is."""
    beta, gradient = iterate.beta[lane][:size], iterate.gradient[lane][:size]
    face = iterate.face[lane]
    assign(beta, iterate.trial[lane])
    penalty.linearize(iterate.lam[lane], beta, gradient, face)
    scale = min(0.9 * yardstick, 0.6 * max(max_abs(gradient), accuracy.least_gradient))
    iterate.tolerance[lane] = max(accuracy.goal * scale, accuracy.gradient_noise)
    iterate.violation[lane] = max_abs(face[VIOLATION][:size])


@inner
def _newton(
    loss: Any,
    form: Any,
    penalty: Any,
    iterate: Iterate,
    size: int,
    yardsticks: Floats,
    accuracy: Accuracy,
    most_steps: int,
) -> int:
    """Solve the lambdas in flight, from `trial` or, where that is worse, from `beta`."""
    width, idle, best, count = len(iterate.lam), 0, 1e300, 0
    cuts, damped, value_doubt = _MOST_CUTS, False, iterate.value_doubt[0]
    while True:
        loss.evaluate(iterate, size)
        value_doubt = max(value_doubt, iterate.value_doubt[0])
        worse, better, excess = False, False, 0.0
        for lane in range(width):
            lam, trial = iterate.lam[lane], iterate.trial[lane][:size]
            rise = iterate.value[lane] - iterate.last_value[lane]
            rise += penalty.rise(lam, iterate.beta[lane][:size], trial)
            square = dot(trial, trial)
            noise = accuracy.value_noise + 2 * value_doubt + accuracy.square_noise * square
            noise += accuracy.gradient_noise * math.sqrt(square)
            if not rise <= noise and cuts <= _MOST_CUTS:
                _backtrack(iterate, lane, size, rise, cuts == _MOST_CUTS)
                worse = True
                continue
            better |= rise < -noise
            iterate.last_value[lane] = iterate.value[lane]
            penalty.follow(loss, size)
            yardstick = yardsticks[min(lane, len(yardsticks) - 1)]  # spare lanes repeat the last
            _stand(penalty, iterate, lane, size, yardstick, accuracy)
            excess = max(
                excess, (iterate.violation[lane] + iterate.doubt[lane]) / iterate.tolerance[lane]
            )
        if worse:
            cuts, damped = cuts + 1, count > 0
            continue
        # Slow steps add up: `best` moves only with a gain.
        idle, best = (0, min(best, excess)) if better or excess < 0.7 * best else (idle + 1, best)
        if excess <= 1 or idle > accuracy.most_idle or count == most_steps or iterate.cancelled[0]:
            return count
        form.step(loss, penalty, iterate, size, count, damped or idle == accuracy.most_idle // 2)
        for lane in range(width if accuracy.longest_step < math.inf else 0):
            _shorten(iterate.beta[lane][:size], iterate.trial[lane][:size], accuracy.longest_step)
        count, cuts, damped = count + 1, 0, False


@kernel
def walk(
    loss: Any,
    form: Any,
    penalty: Any,
    iterate: Iterate,
    solutions: Floats,
    gradients: Floats,
    track: Track,
    accuracy: Accuracy,
    rule: StopRule,
    most_steps: int,
    size: int,
    settled: int,
    attempted: int,
    first: int,
    end: int,
) -> tuple[int, int]:
    """Solve entries first to end - 1 of the track on a working set of this size.

    The gradients of entries from `settled` on cover this working set. Entries before
    `attempted` hold solutions on an earlier working set, and start from those.
    Returns the entry after the last one solved, and why the path ends there if it does.
    """
    width = len(iterate.lam)
    highest = 99 if width == 1 else 2  # of the degree: high ones do badly eight lambdas ahead
    for start in range(first, end, width):
        previous = solutions[start - 1][:size]
        scratch = iterate.trial[0][:size]
        degree = best_degree(track.knots, solutions, start - 1, track.lowest_degree, scratch)
        if width == 1 and start - 2 >= settled:
            degree = min(degree, start - 1 - settled)
        for lane in range(width):
            k, trial = min(start + lane, end - 1), iterate.trial[lane][:size]
            iterate.lam[lane], iterate.last_value[lane] = track.lambdas[k], track.values[start - 1]
            overshoot, at = iterate.beta[lane][:size], track.knots[k]
            extrapolate(track.knots, solutions, start - 1, min(degree, highest), at, trial)
            assign(overshoot, trial)
            penalty.confine(previous, trial)
            if k < attempted:
                assign(trial, solutions[k])
            # The gradient extrapolates as well as the solution, so the first step needs no data.
            elif width == 1 and degree > 0 and start - 1 - degree >= settled:
                gradient = iterate.gradient[lane][:size]
                extrapolate(track.knots, gradients, start - 1, degree, at, gradient)
                add_scaled(overshoot, -1.0, trial)
                form.anticipate(loss, overshoot, gradient)
                _stand(penalty, iterate, lane, size, track.yardsticks[k], accuracy)
                form.step(loss, penalty, iterate, size, -1, False)
            assign(iterate.beta[lane][:size], previous)
        # A start from far away gets ten times the steps.
        is_far = track.lambdas[start] < 0.7 * track.lambdas[start - 1] or start == 1
        is_cold = is_far and width == 1
        limit, yardsticks = most_steps * (10 if is_cold else 1), track.yardsticks[start:end]
        steps = _newton(loss, form, penalty, iterate, size, yardsticks, accuracy, limit)
        for k in range(start, min(start + width, end)):
            beta, violation = iterate.beta[k - start][:size], iterate.violation[k - start]
            violation += iterate.doubt[k - start]
            assign(solutions[k][:size], beta)
            if width == 1:
                assign(gradients[k][:size], iterate.gradient[0])
            track.values[k], track.violations[k] = iterate.value[k - start], violation
            track.steps[k] += steps + 1
            allowed = accuracy.acceptable * track.yardsticks[k]
            if not violation <= max(allowed, 100 * accuracy.gradient_noise):
                return k, NOT_CONVERGED
            nonzero, at_limit = penalty.census(beta)
            verdict = rule.verdict(track.values, k, nonzero, at_limit)
            if verdict != GOES_ON:
                return k + 1, verdict
    return end, GOES_ON
