"""Proximal gradient steps in the eigenbasis, compiled.

There A needs only the scores of B, so a step is one pass over the variables. A loading of 0 sleeps
until the residual has travelled far enough that its gradient could have reached alpha.
"""

import math
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import inner, kernel
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import add_scaled, dot
from pyrglm.pca.pace import EMPTIED, FINISHED, RUNNING, Goal, momentum, r_stops
from pyrglm.pca.rotation import orthonormalise
from pyrglm.pca.spectrum import line_lengths

_WORK_PER_CALL = 2e9  # Ctrl-C is heard between calls
_LONGEST_CALL = 4096
_LOOK_AHEAD = 32  # steps, for which the list of variables that may wake is made
_AGE, _MOVED, _VALUE = range(3)


class _Walk(NamedTuple):
    lines: Floats  # (p, r)
    lengths: Floats  # of the lines
    roots: Floats  # of the eigenvalues
    b: Floats  # (p, k)
    before: Floats
    wakes: Floats  # the distance at which each loading is next looked at
    scores: Floats  # (k, r): b.T @ lines
    scores_before: Floats
    target: Floats  # a.T @ lines
    residual: Floats
    work: Floats
    turn: Floats  # (k, k)
    travelled: Floats  # (k,): by each row of the residual
    strides: Floats  # (k,): the last addition to that
    horizons: Floats  # (k,): the distances up to which `near` holds
    sizes: Floats  # (k,): the l1 norms of b
    counting: Ints
    near: Ints  # the variables with a loading that may wake
    carried: Floats  # from one call to the next
    alpha: float
    beta: float
    trace: float


def sweep(
    lines: Floats, values: Floats, b: Floats, alpha: float, beta: float, goal: Goal
) -> tuple[Floats, Floats, list[float], int]:
    """Step from b until the goal is met or a column empties.

    Returns the last two B, the objective after each step, and why the steps ended.
    """
    (p, r), k = lines.shape, b.shape[1]
    scores = b.T @ lines
    walk = _Walk(
        lines=lines,
        lengths=line_lengths(lines),
        roots=np.sqrt(values),
        b=b.copy(),
        before=b.copy(),
        wakes=np.zeros((p, k)),
        scores=scores,
        scores_before=scores.copy(),
        target=np.zeros((k, r)),
        residual=np.zeros((k, r)),
        work=np.zeros((k, r)),
        turn=np.zeros((k, k)),
        travelled=np.zeros(k),
        strides=np.zeros(k),
        horizons=np.zeros(k),
        sizes=np.zeros(k),
        counting=np.arange(k),
        near=np.empty(p, np.int64),
        carried=np.array([0.0, 0.0, math.inf]),
        alpha=alpha,
        beta=beta,
        trace=float(values.sum()),
    )
    objective: list[float] = []
    length, status = min(_LONGEST_CALL, 1 + int(_WORK_PER_CALL / (p * r * k))), RUNNING
    while status == RUNNING and len(objective) < goal.most_steps:
        walk.turn[:] = np.eye(k)  # afresh, since rounding wears its orthogonality away
        record = np.empty(min(length, goal.most_steps - len(objective)))
        steps, status = _advance(walk, goal.as_r, goal.tol, record)
        objective += record[:steps].tolist()
    return walk.b, walk.before, objective, status


@kernel
def _advance(walk: _Walk, as_r: bool, tol: float, record: Floats) -> tuple[int, int]:
    carried, near = walk.carried, 0
    for step in range(len(record)):
        share = 0.0 if as_r else momentum(int(carried[_AGE]), carried[_MOVED])
        # R's steps are exact. Others need A only to a small part of their length.
        outran = _aim(walk, share, 1e-16 + (not as_r) * 1e-3 * carried[_MOVED])
        if outran or step % _LOOK_AHEAD == 0:
            near = _list_near(walk)
        value, largest, moved, downhill = _update(walk, walk.near[:near], share)
        previous, record[step] = carried[_VALUE], value
        carried[_AGE] = carried[_AGE] + 1 if downhill > 0 else 0.0
        carried[_MOVED], carried[_VALUE] = moved, value
        if r_stops(previous, value, tol) if as_r else largest <= tol:
            return step + 1, FINISHED
        for j in range(len(walk.sizes)):
            if walk.sizes[j] == 0:
                return step + 1, EMPTIED
    return len(record), RUNNING


@inner
def _aim(walk: _Walk, share: float, accuracy: float) -> bool:
    """Find A and the residual at B carried on by `share` of its last step, and clear the scores.

    Returns whether the residual has passed a horizon.
    """
    k, r = walk.scores.shape
    for j in range(k):
        scores, ahead, target = walk.scores[j], walk.scores_before[j], walk.target[j]
        for t in range(r):
            put(ahead, t, get(scores, t) + share * (get(scores, t) - get(ahead, t)))
            put(target, t, get(ahead, t) * get(walk.roots, t))
    orthonormalise(walk.target, walk.turn, walk.work, walk.sizes, walk.counting, accuracy)
    outran = False
    for j in range(k):
        scores, ahead, target = walk.scores[j], walk.scores_before[j], walk.target[j]
        residual, change = walk.residual[j], 0.0
        for t in range(r):
            put(target, t, get(target, t) * get(walk.roots, t))
            left = get(target, t) - get(ahead, t)
            change += (left - get(residual, t)) * (left - get(residual, t))
            put(residual, t, left)
            put(ahead, t, get(scores, t))
            put(scores, t, 0.0)
        walk.strides[j], walk.sizes[j] = math.sqrt(change), 0.0
        walk.travelled[j] += walk.strides[j]
        outran |= walk.travelled[j] > walk.horizons[j]
    return outran


@inner
def _list_near(walk: _Walk) -> int:
    horizons, count = walk.horizons, 0
    for j in range(len(horizons)):
        horizons[j] = walk.travelled[j] + _LOOK_AHEAD * walk.strides[j]
    for i in range(len(walk.near)):
        wakes, is_near = walk.wakes[i], False
        for j in range(len(horizons)):
            is_near |= get(wakes, j) <= get(horizons, j)
        put(walk.near, count, i)
        count += is_near
    return count


@inner
def _update(walk: _Walk, near: Ints, share: float) -> tuple[float, float, float, float]:
    """Returns the objective, the largest pull, the step's length, and its product with the pull."""
    k, alpha, shrink = len(walk.sizes), walk.alpha, 1 / (1 + walk.beta)
    squares = largest = moved = downhill = 0.0
    for i in near:
        wakes = walk.wakes[i]
        for j in range(k):
            if get(wakes, j) > get(walk.travelled, j):
                continue
            line, b, before = walk.lines[i], walk.b[i], walk.before[i]
            old = get(b, j)
            ahead = old + share * (old - get(before, j))
            free = ahead + dot(line, walk.residual[j])
            new = 0.0
            if abs(free) > alpha:
                new = (free - math.copysign(alpha, free)) * shrink
                add_scaled(walk.scores[j], new, line)
                walk.sizes[j] += abs(new)
                squares += new * new
            elif old == 0 and ahead == 0:
                put(wakes, j, walk.travelled[j] + (alpha - abs(free)) / walk.lengths[i])
            put(before, j, old)
            put(b, j, new)
            largest = max(largest, abs(new - ahead))
            moved += (new - old) * (new - old)
            downhill += (new - old) * (new - ahead)
    value = (walk.trace + walk.beta * squares) / 2
    for j in range(k):
        scores = walk.scores[j]
        value += dot(scores, scores) / 2 - dot(scores, walk.target[j]) + alpha * walk.sizes[j]
    return value, largest / shrink, math.sqrt(moved), downhill
