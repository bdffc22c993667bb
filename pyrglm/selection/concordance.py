"""Harrell's concordance, by one sweep back through time over a Fenwick tree of the scores."""

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import kernel

_ROUNDING = 1e-14
# What the sweep does at one time, in order.
_LEAVE, _JOIN_CENSORED, _COMPARE, _JOIN_FAILED = range(4)


def concordance(y: Floats, eta: Floats, weights: Floats) -> Floats:
    """For each column of eta, the weighted share of pairs in which the higher score fails first.

    y is a survival table. A pair is an event and a row that is then at risk and does not fail at
    that time, in any stratum. Tied scores count half. With no pair, the result is NaN.
    """
    rows, actions = _schedule(y, weights > 0)
    change = np.array([-1, 1, 0, 1])[actions]
    has_partner = (actions == _COMPARE) & (np.cumsum(change) > 0)
    if not has_partner.any():
        return np.full(eta.shape[1], np.nan)
    needed = has_partner | (change != 0)
    rows, change = rows[needed], change[needed]
    amounts = weights[rows] / weights.max()
    pairs = amounts @ (np.cumsum(change * amounts) * (change == 0))

    scores = np.array(eta.T, dtype=np.float64, order="C")
    (count, n), order = scores.shape, np.argsort(scores, axis=1)
    agreeing = np.empty(count)
    _sweep(
        scores, order, rows, change, amounts, np.empty(n, np.int64), np.empty((2, n + 1)), agreeing
    )
    return np.clip(agreeing / pairs, 0.0, 1.0)


def _schedule(y: Floats, counted: np.ndarray) -> tuple[Ints, Ints]:
    """The rows and the actions of the sweep, latest time first."""
    failed = y[:, 2] > 0
    events = np.flatnonzero(counted & failed)
    late = np.flatnonzero(counted & (y[:, 0] > -np.inf))
    parts = late, np.flatnonzero(counted & ~failed), events, events
    rows = np.concatenate(parts)
    actions = np.repeat([_LEAVE, _JOIN_CENSORED, _COMPARE, _JOIN_FAILED], list(map(len, parts)))
    order = np.argsort(-np.where(actions == _LEAVE, y[rows, 0], y[rows, 1]), kind="stable")
    return rows[order], actions[order]


@kernel
def _sweep(
    scores: Floats,
    order: Ints,
    rows: Ints,
    change: Ints,
    amounts: Floats,
    rank: Ints,
    at_risk: Floats,
    agreeing: Floats,
) -> None:
    """`at_risk` holds the weight at each rank of the score: as a tree, and plainly."""
    n = len(rank)
    for k in range(len(agreeing)):
        # Equal rows of x must tie, though a matrix product may round them differently. Scores of
        # one sign, such as relative risks, may span many orders of size, and tie only relatively.
        previous = scores[k, order[k, 0]]
        reach = min(-previous, scores[k, order[k, n - 1]])
        ranks = 1
        for i in range(n):
            score = scores[k, order[k, i]]
            ranks += score - previous > _ROUNDING * max(reach, abs(score))
            rank[order[k, i]] = ranks
            previous = score
        for node in range(ranks + 1):
            at_risk[0, node] = at_risk[1, node] = 0.0
        total = 0.0
        for step in range(len(rows)):
            node = rank[rows[step]]
            if change[step]:
                amount = change[step] * amounts[step]
                at_risk[1, node] += amount
                while node <= ranks:
                    at_risk[0, node] += amount
                    node += node & -node
            else:
                lower = 0.5 * at_risk[1, node]
                node -= 1
                while node:
                    lower += at_risk[0, node]
                    node &= node - 1
                total += amounts[step] * lower
        agreeing[k] = total
