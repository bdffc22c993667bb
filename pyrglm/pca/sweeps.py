"""Proximal gradient steps in the eigenbasis, compiled.

There A needs only the scores of B, so a step is one pass over the variables. A loading of 0 sleeps
until the residual has travelled far enough that its gradient could have reached alpha.
"""

import math
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import inner, kernel
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import add_scaled, dot
from pyrglm.pca.pace import EMPTIED, FINISHED, RUNNING, Goal, momentum, r_stops
from pyrglm.pca.rotation import orthonormalise

_WORK_PER_CALL = 2e9  # Ctrl-C is heard between calls
_LONGEST_CALL = 4096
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
    sizes: Floats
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
        *(lines, np.sqrt(np.einsum("ij,ij->i", lines, lines)), np.sqrt(values)),
        *(b.copy(), b.copy(), np.zeros((p, k)), scores, scores.copy()),
        *np.zeros((3, k, r)),
        *(np.eye(k), np.zeros(k), np.zeros(k), np.array([0.0, 0.0, math.inf])),
        *(alpha, beta, float(values.sum())),
    )
    objective: list[float] = []
    length, status = min(_LONGEST_CALL, 1 + int(_WORK_PER_CALL / (p * r * k))), RUNNING
    while status == RUNNING and len(objective) < goal.most_steps:
        record = np.empty(min(length, goal.most_steps - len(objective)))
        steps, status = _advance(walk, goal.as_r, goal.tol, record)
        objective += record[:steps].tolist()
        walk.turn[:] = np.eye(k)  # rounding wears its orthogonality away
    return walk.b, walk.before, objective, status


@kernel
def _advance(walk: _Walk, as_r: bool, tol: float, record: Floats) -> tuple[int, int]:
    carried = walk.carried
    for step in range(len(record)):
        share = 0.0 if as_r else momentum(int(carried[_AGE]), carried[_MOVED])
        _aim(walk, share)
        value, largest, moved, downhill = _update(walk, share)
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
def _aim(walk: _Walk, share: float) -> None:
    """Find A and the residual at B carried on by `share` of its last step. Clears the scores."""
    k, r = walk.scores.shape
    for j in range(k):
        scores, ahead, target = walk.scores[j], walk.scores_before[j], walk.target[j]
        for t in range(r):
            put(ahead, t, get(scores, t) + share * (get(scores, t) - get(ahead, t)))
            put(target, t, get(ahead, t) * get(walk.roots, t))
    orthonormalise(walk.target, walk.turn, walk.work, walk.sizes)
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
        walk.travelled[j] += math.sqrt(change)
        walk.sizes[j] = 0.0


@inner
def _update(walk: _Walk, share: float) -> tuple[float, float, float, float]:
    """Returns the objective, the largest pull, the step's length, and its product with the pull."""
    p, k = walk.b.shape
    alpha, shrink = walk.alpha, 1 / (1 + walk.beta)
    squares = largest = moved = downhill = 0.0
    for i in range(p):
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
