"""The iteration of Zou, Hastie and Tibshirani: the best A for B, then the best B for A."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.pca.pace import Goal, momentum
from pyrglm.pca.regressions import Counted, Penalised, Ridge
from pyrglm.pca.spectrum import line_lengths, polar

Regression = Ridge | Penalised | Counted

_CYCLE = 1e-6  # a return this close, as a share of one round's move, closes a cycle
_PLAIN_ROUNDS = 200
_MOST_TRIES = 12  # of fixed penalties
_HELD_ROUNDS = 50_000  # for all those tries


class Rounds(NamedTuple):
    b: Floats
    a: Floats
    taken: int
    finished: bool


def unit_columns(b: Floats) -> Floats:
    """A column of zeros stays."""
    lengths = line_lengths(b.T)
    return b / np.where(lengths > 0, lengths, 1.0)


def alternate(
    lines: Floats, start: Floats, regressions: Sequence[Regression], goal: Goal
) -> Rounds:
    """From A = `start`. Counts of variables give no objective, so their momentum starts late."""

    def best_b(a: Floats) -> Floats:
        return np.array([each.solve(y) for each, y in zip(regressions, a.T @ lines, strict=True)]).T

    has_counts = any(isinstance(each, Counted) for each in regressions)
    a = ahead = landmark = start
    b, age = best_b(a), 0
    for taken in range(1, goal.most_steps + 1):
        new = polar(lines @ (b.T @ lines).T)[0]
        step, pull, a = new - a, new - ahead, new
        if goal.as_r:
            before, b = b, best_b(a)
            if _largest_move(unit_columns(before), unit_columns(b)) <= goal.tol:
                return Rounds(b, a, taken, True)
            continue
        used = b.any(axis=0)  # an empty column's A is arbitrary
        moved = np.abs(pull).max(initial=0, where=used)
        if moved <= goal.tol:
            b, ahead, age = best_b(a), a, 0
            if np.array_equal(b.any(axis=0), used):
                return Rounds(b, a, taken, True)
            continue
        if has_counts:
            # Brent's search for a cycle: compare with the round at the last power of two.
            if np.abs(a - landmark).max(initial=0, where=used) < _CYCLE * moved:
                break
            landmark = landmark if taken & (taken - 1) else a
        step *= used
        is_plain = has_counts and taken < _PLAIN_ROUNDS
        age = 0 if is_plain or np.vdot(step, pull) <= 0 else age + 1
        ahead = a + momentum(age, np.vdot(step, step) ** 0.5) * step
        b = best_b(ahead)
    return Rounds(b if goal.as_r else best_b(a), a, taken, False)


def hold_penalties(
    lines: Floats, rounds: Rounds, regressions: list[Regression], goal: Goal
) -> tuple[Rounds, list[Regression]]:
    """For counts whose rounds do not settle: seek fixed penalties whose fit has those counts.

    If there seem to be none, the rounds come back as they were.
    """
    counted = {j: each for j, each in enumerate(regressions) if isinstance(each, Counted)}
    held, a, taken = list(regressions), rounds.a, rounds.taken
    most = taken + _HELD_ROUNDS
    counts, missed = np.count_nonzero(rounds.b, axis=0), list(counted)
    for _ in range(_MOST_TRIES):
        for j in missed:
            held[j] = counted[j].fixed_at(a[:, j] @ lines)
        b, a, more, finished = alternate(lines, a, held, goal._replace(most_steps=most - taken))
        taken += more
        missed = [j for j in counted if np.count_nonzero(b[:, j]) != counts[j]]
        if not finished:
            break
        if not missed:
            return Rounds(b, a, taken, True), held
    return rounds, regressions


def _largest_move(before: Floats, after: Floats) -> float:
    """Up to each column's sign."""
    return np.minimum(np.abs(after - before).max(axis=0), np.abs(after + before).max(axis=0)).max()
