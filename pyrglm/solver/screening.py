"""The check of solutions against all columns, and the choice of columns for the next lambdas."""

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.compiled.jit import kernel
from pyrglm.compiled.lanes import LANES, get, larger, largest, put, zero_entry
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.solver.score_bounds import Scorer
from pyrglm.solver.working_set import WorkingSet

_VIOLATOR = 1e6  # added to the priority of a column that must join
_SPARE_COLUMNS = 16
_SPARE_SHARE = 0.5


@kernel
def _screen(
    scores: Floats,
    penalty: ElasticNet,
    outside: Bools,
    lambdas: Floats,
    count: int,
    horizon: int,
    slack: float,
    by_lane: Floats,
    priority: Floats,
) -> int:
    """Count the leading lanes with no violator, and rank the columns.

    A column's priority is the highest share of its threshold that its score is expected to
    reach, by linear extrapolation, over the next `horizon` lambdas.
    """
    worst = zero_entry(scores) - 1.0
    for lane in range(LANES):
        by_lane[0, lane] = lambdas[lane] if lane < count else 1e150
    lam = get(by_lane, 0)
    for j in range(len(scores)):
        if outside[j]:
            score = get(scores, j)
            down, up = 1.0 * (get(penalty.lower, j) < 0), -1.0 * (get(penalty.upper, j) > 0)
            pull = larger(score * down, score * up)
            worst = larger(worst, pull - lam * get(penalty.l1, j))
    put(by_lane, 1, worst)
    good = 0
    while good < count and by_lane[1, good] <= slack:
        good += 1
    last, base = count - 1, max(count - 5, 0)
    ahead = lambdas[min(good + horizon, len(lambdas)) - 1]
    reach = 0.0
    if lambdas[base] > lambdas[last]:
        reach = max(lambdas[last] - ahead, 0.0) / (lambdas[base] - lambdas[last])
    inverse_lam, inverse_ahead = 1.0 / (lam + 1e-150), 1.0 / (ahead + 1e-150)
    for j in range(len(scores)):
        down, up = 1.0 * (get(penalty.lower, j) < 0), -1.0 * (get(penalty.upper, j) > 0)
        score, kink = get(scores, j), get(penalty.l1, j)
        later = scores[j, last] + reach * (scores[j, last] - scores[j, base])
        share = max(later * down, later * up) * inverse_ahead
        if good < count:
            share = max(share, largest(larger(score * down, score * up) * inverse_lam))
        share = min(share / (kink + 1e-150), _VIOLATOR)
        if good < count and outside[j]:
            pull = max(scores[j, good] * down, scores[j, good] * up)
            share += _VIOLATOR * (pull - lambdas[good] * kink > 0.5 * slack)
        put(priority, j, share)
    return good


def check(
    held: WorkingSet,
    scorer: Scorer,
    penalty: ElasticNet,
    lambdas: Floats,
    first: int,
    end: int,
    slack: float,
) -> tuple[int, Floats]:
    """Where up to eight solutions stop holding over all columns, and each column's priority."""
    scores = scorer(held.derivatives(first, end), lambdas[first - 1 : end - 1], held.outside)
    priority = np.empty(len(scores))
    good = _screen(
        scores,
        penalty,
        held.outside,
        lambdas[first - 1 :],
        end - first,
        min(2 * (end - first) - 2, LANES) if end - first > 2 else LANES,
        slack,
        np.empty((2, LANES)),
        priority,
    )
    held.note_check(first, first + good, end, scores)
    return first + good, priority


def first_priority(scores: Floats, penalty: ElasticNet, lam: float) -> Floats:
    """Priorities from the scores of the null model alone."""
    pull = np.maximum(scores * (penalty.lower < 0), -scores * (penalty.upper > 0))
    priority: Floats = pull / np.maximum(penalty.l1 * lam, 1e-150)
    return priority


def shortlist(priority: Floats | None, held: WorkingSet) -> Ints:
    """The columns worth holding beside those that have been non-zero. Overwrites `priority`."""
    if priority is None or held.complete:
        return held.candidates
    used, is_sparse = held.used_columns(), held.design.is_sparse
    priority[used] = 0.0
    near = (priority > 0.3).nonzero()[0]
    ranks = priority[near]
    count = int(np.count_nonzero(ranks >= 1) * (1 + _SPARE_SHARE)) + _SPARE_COLUMNS
    # Sparse columns cost little to hold. Dense ones at most double, since most may not be needed.
    count = count + len(used) // 8 + 50 if is_sparse else min(count, 64 + len(used))
    if len(near) > count:
        near = near[ranks.argpartition(-count)[-count:]]
        near.sort()
    if max(len(near) + len(used), held.size) >= (0.6 if is_sparse else 0.8) * held.largest_size:
        return held.candidates
    return near if len(near) or held.size else held.outside.nonzero()[0][:1]
