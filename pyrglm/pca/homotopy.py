"""The exact elastic-net solution, followed knot by knot as its response moves along a line.

It minimises |y - lines.T @ b|^2 / 2 + ridge |b|^2 / 2 + threshold |b|_1. Growing y from 0 traces
the usual path of falling penalties, up to scale. Moving y from its last value is a warm start.
"""

import math
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import brief, inner, kernel
from pyrglm.compiled.lanes import get
from pyrglm.compiled.vectors import add_scaled, assign, dot
from pyrglm.solver.cholesky import Cholesky, empty_factor

ARRIVED, COUNTED, FULL, PAUSED = range(4)
_KNOTS_PER_CALL = 256  # Ctrl-C is heard between calls
_KNOTS_PER_MEMBER = 50  # far more than any path takes, so only a cycle among ties is cut short
_TIE = 1e-12
_DEPENDENT = 1e-14  # a pivot under this share of its diagonal entry is rounding


class Support(NamedTuple):
    """One solution. Its first `size[0]` members, signs and coefficients are in use."""

    lines: Floats  # (p, r)
    lengths: Floats
    factor: Cholesky
    members: Ints
    signs: Floats
    coefficients: Floats
    direction: Floats
    size: Ints
    residual: Floats  # (r,)
    velocity: Floats  # of the residual
    travelled: Floats  # (1,): by the residual
    wakes: Floats  # (p,): the distance before which a variable cannot join; infinite for members
    ridge: float
    threshold: float


def empty_support(
    lines: Floats, lengths: Floats, capacity: int, ridge: float, threshold: float
) -> Support:
    """The solution for y = 0."""
    p, r = lines.shape
    return Support(
        lines=lines,
        lengths=lengths,
        factor=empty_factor(capacity, 0.0),
        members=np.zeros(capacity, np.int64),
        signs=np.zeros(capacity),
        coefficients=np.zeros(capacity),
        direction=np.zeros(capacity),
        size=np.zeros(1, np.int64),
        residual=np.zeros(r),
        velocity=np.zeros(r),
        travelled=np.zeros(1),
        wakes=np.zeros(p),
        ridge=ridge,
        threshold=threshold,
    )


def restart(support: Support) -> None:
    for array in (support.size, support.residual, support.travelled, support.wakes):
        array.fill(0)


def follow(
    support: Support, start: Floats, change: Floats, span: float, count: int
) -> tuple[float, int]:
    """Move y from `start` by up to `span` times `change`; return how far, and why no farther.

    It stops where a variable would join `count` members, unless it ties with the last to join.
    """
    gone, status = 0.0, PAUSED
    for _ in range(2 + _KNOTS_PER_MEMBER * len(support.members) // _KNOTS_PER_CALL):
        gone, status = _follow(support, start, change, gone, span, count)
        if status != PAUSED:
            break
    return gone, status


@kernel
def _follow(
    support: Support, start: Floats, change: Floats, gone: float, span: float, count: int
) -> tuple[float, int]:
    status, left, has_joined = PAUSED, -1, False
    for _ in range(_KNOTS_PER_CALL):
        size = support.size[0]
        speed = _find_direction(support, change)
        step, leaver = span - gone, -1
        for q in range(size):
            rate = support.signs[q] * support.direction[q]
            if rate < 0 and support.signs[q] * support.coefficients[q] < -rate * step:
                step, leaver = max(0.0, -support.signs[q] * support.coefficients[q] / rate), q
        step, joiner, sign = _first_to_join(support, step, speed, left)
        add_scaled(support.coefficients[:size], step, support.direction)
        add_scaled(support.residual, step, support.velocity)
        support.travelled[0] += step * speed
        gone, left = gone + step, -1
        if joiner >= 0:
            if size >= count and not (has_joined and step == 0):
                status = COUNTED
                break
            if size == len(support.members):
                status = FULL
                break
            _join(support, joiner, sign)
        elif leaver >= 0:
            left = support.members[leaver]
            _leave(support, leaver)
        else:
            gone, status = span, ARRIVED
            break
        has_joined = joiner >= 0
    _refine(support, start, change, gone)
    return gone, status


@inner
def _find_direction(support: Support, change: Floats) -> float:
    """The rates of the coefficients and of the residual. Returns the length of the second."""
    direction, velocity = support.direction[: support.size[0]], support.velocity
    for q in range(len(direction)):
        direction[q] = dot(support.lines[support.members[q]], change)
    support.factor.substitute(direction)
    assign(velocity, change)
    for q in range(len(direction)):
        add_scaled(velocity, -direction[q], support.lines[support.members[q]])
    return math.sqrt(dot(velocity, velocity))


@inner
def _first_to_join(
    support: Support, step: float, speed: float, left: int
) -> tuple[float, int, float]:
    """The first variable to reach the threshold within `step`, or -1: when, which, and its sign."""
    joiner, sign, travelled, threshold = -1, 0.0, support.travelled[0], support.threshold
    for i in range(len(support.wakes)):
        if get(support.wakes, i) > travelled + step * speed:
            continue
        score = dot(support.lines[i], support.residual)
        rate = dot(support.lines[i], support.velocity)
        slack = threshold * (1 - _TIE) - abs(score)
        support.wakes[i] = travelled + slack / support.lengths[i]
        side = math.copysign(1.0, rate)
        gap = threshold - side * score
        if i == left and gap < threshold:
            continue
        if gap < _TIE * threshold:
            gap = 0.0
        if gap < step * abs(rate):
            step, joiner, sign = gap / abs(rate), i, side
    return step, joiner, sign


@inner
@brief
def _join(support: Support, joiner: int, sign: float) -> None:
    size, line, factor = support.size[0], support.lines[joiner], support.factor
    for q in range(size):
        factor.joining[q, 0] = dot(support.lines[support.members[q]], line)
    diagonal = dot(line, line) + support.ridge
    factor.joining[size, 0] = diagonal
    factor.extend(size, 1)
    support.wakes[joiner] = math.inf
    # With no ridge, a variable that the members span is passed over until one of them leaves.
    if factor.inverse_diagonal[size] ** 2 * diagonal * _DEPENDENT < 1:
        support.members[size], support.signs[size], support.coefficients[size] = joiner, sign, 0.0
        support.size[0] = size + 1


@inner
@brief
def _leave(support: Support, leaver: int) -> None:
    size, factor = support.size[0], support.factor
    upper, vector = factor.upper, factor.vector[:size]
    for q in range(leaver + 1, size):
        vector[q] = upper[leaver, q]
    factor.update(leaver + 1, 1.0, vector)
    for row in range(size - 1):
        source = row + (row >= leaver)
        for q in range(max(row, leaver), size - 1):
            upper[row, q] = upper[source, q + 1]
    for q in range(leaver, size - 1):
        factor.inverse_diagonal[q] = factor.inverse_diagonal[q + 1]
        support.members[q], support.signs[q] = support.members[q + 1], support.signs[q + 1]
        support.coefficients[q] = support.coefficients[q + 1]
    support.size[0] = size - 1
    for i in range(len(support.wakes)):
        if support.wakes[i] == math.inf:
            support.wakes[i] = 0.0
    for q in range(size - 1):
        support.wakes[support.members[q]] = math.inf


@inner
@brief
def _refine(support: Support, start: Floats, change: Floats, gone: float) -> None:
    """One Newton step on the members, so that rounding does not build up from call to call."""
    size, residual = support.size[0], support.residual
    coefficients, correction = support.coefficients[:size], support.direction[:size]
    assign(residual, start)
    add_scaled(residual, gone, change)
    for q in range(size):
        add_scaled(residual, -coefficients[q], support.lines[support.members[q]])
    for q in range(size):
        slope = support.ridge * coefficients[q] + support.threshold * support.signs[q]
        correction[q] = dot(support.lines[support.members[q]], residual) - slope
    support.factor.substitute(correction)
    for q in range(size):
        coefficients[q] += correction[q]
        add_scaled(residual, -correction[q], support.lines[support.members[q]])
