"""The check of solutions against all columns, and the choice of columns for the next lambdas."""

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.compiled.jit import kernel
from pyrglm.compiled.lanes import LANES, get, larger, largest, put, zero_entry
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.solver import forms
from pyrglm.solver.group_scores import GroupScores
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


class Screen:
    """Ranks the columns for a working set. Until it is started, it asks for all of them."""

    def __init__(self, held: WorkingSet, penalty: ElasticNet, lambdas: Floats) -> None:
        self._held, self._penalty, self._lambdas = held, penalty, lambdas
        self._priority: Floats | None = None
        self._units = None if held.groups is None else GroupScores(penalty, held.groups)

    def start(self, scores: Floats) -> None:
        """Take first priorities from the scores of the null model."""
        self._first_priorities(scores, self._lambdas[:LANES][-1])
        design, is_long = self._held.design, len(self._lambdas) > 4 * LANES
        if design.p <= 4 * design.n and is_long and self._held.kind is None:
            design.expect_most_columns()
        self._scorer = Scorer(design, self._penalty.l1, self._units, len(self._lambdas))

    def _first_priorities(self, scores: Floats, lam: float) -> None:
        l1, _, lower, upper = self._penalty
        if self._units is None:
            pull = np.maximum(scores * (lower < 0), -scores * (upper > 0))
        else:
            pull = self._units(scores[:, None].repeat(LANES, axis=1), np.array([lam]))[:, 0]
            l1 = self._units.penalty.l1
        self._priority = pull / np.maximum(l1 * lam, 1e-150)

    def stride(self, held: WorkingSet) -> int:
        """How many lambdas to solve before the next check."""
        return forms.span(held)

    def check(self, first: int, end: int, slack: float) -> int:
        """The entry from which these solutions, up to eight, fail to hold over all columns."""
        held, count = self._held, end - first
        lambdas = self._lambdas[first - 1 : end - 1]
        scores = self._scorer(held.derivatives(first, end), lambdas, held.outside)
        horizon = min(2 * count - 2, LANES) if count > 2 else LANES
        good, self._priority = self._rank(scores, first, end, horizon, slack)
        held.note_check(first, good, end, scores)
        return good

    def _rank(
        self, scores: Floats, first: int, end: int, horizon: int, slack: float
    ) -> tuple[int, Floats]:
        """As `_screen`, for the entries whose scores these are."""
        lambdas, count = self._lambdas[first - 1 :], end - first
        penalty, outside = self._penalty, self._held.outside
        if (units := self._units) is not None:
            scores, penalty = units(scores, lambdas[:count]), units.penalty
            outside = outside[units.firsts]
        priority, by_lane = np.empty(len(scores)), np.empty((2, LANES))
        good = _screen(scores, penalty, outside, lambdas, count, horizon, slack, by_lane, priority)
        return first + good, priority

    def shortlist(self) -> Ints:
        """The columns worth holding beside those that have been non-zero."""
        held, priority = self._held, self._priority
        if priority is None or held.complete:
            return held.candidates
        if self._units is not None:
            return self._whole_groups(self._units, priority)
        used, is_sparse = held.used_columns(), held.design.is_sparse
        priority[used] = 0.0
        near = (priority > 0.3).nonzero()[0]
        ranks = priority[near]
        count = int(np.count_nonzero(ranks >= 1) * (1 + _SPARE_SHARE)) + _SPARE_COLUMNS
        # Sparse columns cost little to hold. Dense ones at most double, as most may not be needed.
        count = count + len(used) // 8 + 50 if is_sparse else min(count, 64 + len(used))
        if len(near) > count:
            near = near[ranks.argpartition(-count)[-count:]]
            near.sort()
        if max(len(near) + len(used), held.size) >= (0.6 if is_sparse else 0.8) * held.largest_size:
            return held.candidates
        return near if len(near) or held.size else held.candidates[:1]

    def _whole_groups(self, units: GroupScores, priority: Floats) -> Ints:
        """Groups stay once they are held, so there are fewer spare ones."""
        held = self._held
        # The norms of large groups crowd together, so those must come nearer.
        is_near = (1 - priority) * np.sqrt(units.sizes) < 0.12
        near = (is_near & held.outside[units.firsts]).nonzero()[0]
        near = near[(-priority[near]).argsort()]
        likely, widths = np.count_nonzero(priority[near] >= 1), units.sizes[near].cumsum()
        count = min(likely + likely // 4 + 2, 2 + widths.searchsorted(200 + held.size))
        columns = units.columns_of(np.sort(near[:count]))
        if len(columns) + held.size >= 0.9 * held.largest_size:
            return held.candidates
        if len(columns) or held.size:
            return columns
        return units.columns_of(held.outside[units.firsts].nonzero()[0][:1])
