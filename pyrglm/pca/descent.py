"""sparsepca's iteration: the best A for B, then one proximal gradient step in B."""

import math
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.pca.losses import Huber, Loss, Squares
from pyrglm.pca.pace import FINISHED, Goal, momentum, r_stops
from pyrglm.pca.spectrum import Spectrum, line_lengths, polar, shrunken_start, spanned_start
from pyrglm.pca.sweeps import sweep


class Solution(NamedTuple):
    b: Floats
    a: Floats
    singular_values: Floats
    objective: list[float]  # after each step
    finished: bool


def soft(values: Floats, threshold: float) -> Floats:
    return values - values.clip(-threshold, threshold)


def descend(spectrum: Spectrum, alpha: float, beta: float, goal: Goal) -> Solution:
    """From the leading eigenvectors."""
    if not alpha and not (goal.as_r and beta):
        b = shrunken_start(spectrum, beta)
        loss = Squares(spectrum, b)
        value = max(0.0, loss.move(b)) + beta * float(np.vdot(b, b)) / 2
        explained = spectrum.values[: b.shape[1]] * np.linalg.norm(b, axis=0)
        steps = min(1 + goal.as_r, goal.most_steps)  # R takes two to see that it gains nothing
        return Solution(b, spectrum.start, explained, [value] * steps, True)
    b = spanned_start(spectrum)
    if spectrum.lines is None or (goal.as_r and not b.any(axis=0).all()):
        return _steps(Squares(spectrum, b), b, alpha, beta, goal, [])
    if not goal.as_r:
        return _converge(spectrum, spectrum.lines, b, alpha, beta, goal)
    b, before, objective, status = sweep(spectrum.lines, spectrum.values, b, alpha, beta, goal)
    if status == FINISHED or len(objective) == goal.most_steps:
        return Solution(b, *polar(spectrum.times(before)), objective, status == FINISHED)
    return _steps(Squares(spectrum, b), b, alpha, beta, goal, objective)


def descend_robustly(
    x: Floats, spectrum: Spectrum, alpha: float, beta: float, gamma: float, goal: Goal
) -> Solution:
    """As `descend`, with outliers beyond gamma. Both x and gamma are over x's largest root."""

    def has_outliers(b: Floats, a: Floats) -> bool:
        return bool(np.abs(x - (x @ b) @ a.T).max() > gamma)

    start = spectrum.start
    # With short rows S stays 0 all the way. For a fixed point, 0 at both ends is enough.
    if line_lengths(x).max() < gamma or not (goal.as_r or has_outliers(start, start)):
        plain = descend(spectrum, alpha, beta, goal)
        if not has_outliers(plain.b, plain.a):
            return plain
    return _steps(Huber(x, start, gamma, goal.as_r), start, alpha, beta, goal, [])


def _converge(
    spectrum: Spectrum, lines: Floats, b: Floats, alpha: float, beta: float, goal: Goal
) -> Solution:
    """Compiled steps on the columns in use, and between their runs one step on all the columns.

    An empty column's A is any direction that is left. LAPACK's choice can refill it, as in R.
    """
    objective: list[float] = []
    while True:
        if (used := b.any(axis=0)).any():
            rest = goal._replace(most_steps=goal.most_steps - len(objective))
            b[:, used], _, values, _ = sweep(lines, spectrum.values, b[:, used], alpha, beta, rest)
            objective += values
        check = Goal(False, 2 * goal.tol, len(objective) + 1)
        solution = _steps(Squares(spectrum, b), b, alpha, beta, check, objective)
        if solution.finished or len(objective) >= goal.most_steps:
            return solution
        b = solution.b


def _steps(
    loss: Loss, b: Floats, alpha: float, beta: float, goal: Goal, objective: list[float]
) -> Solution:
    """The steps in NumPy, for any loss. They extend `objective`."""
    step, age, moved, finished = np.zeros(b.shape), 0, 0.0, False
    while not finished and len(objective) < goal.most_steps:
        share = 0.0 if goal.as_r else momentum(age, moved)
        ahead = b + share * step
        new = soft(ahead + loss.pull(share), alpha) / (1 + beta)
        value = loss.move(new) + alpha * np.abs(new).sum() + beta * np.vdot(new, new) / 2
        step, pull, b = new - b, new - ahead, new
        if goal.as_r:
            finished = r_stops(objective[-1] if objective else math.inf, value, goal.tol)
        else:
            finished = max(np.abs(pull).max() * (1 + beta), loss.lag) <= goal.tol
            age, moved = age + 1 if np.vdot(step, pull) > 0 else 0, np.vdot(step, step) ** 0.5
        objective.append(float(value))
    return Solution(b, loss.a, loss.singular_values, objective, bool(finished))
