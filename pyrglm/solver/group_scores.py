"""One score for each group, which screening can treat as a single column's."""

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints, runs
from pyrglm.compiled.jit import kernel
from pyrglm.compiled.lanes import LANES, get, larger, largest, put, root, zero_entry
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.penalties.groups import Groups

_NO_MARGIN = np.zeros((1, LANES))


@kernel
def _pulls(
    scores: Floats, margins: Floats, penalty: ElasticNet, bounds: Ints, lambdas: Floats, out: Floats
) -> None:
    zero, lam, turn = zero_entry(scores), get(lambdas, 0), 0
    for g in range(len(out)):
        squares = strongest = zero
        for j in range(get(bounds, g), get(bounds, g + 1)):
            down, up = 1.0 * (get(penalty.lower, j) < 0), -1.0 * (get(penalty.upper, j) > 0)
            pull = larger(get(scores, j) * down, get(scores, j) * up) + get(margins, turn)
            excess = larger(pull - lam * get(penalty.l1, j), zero)
            squares += excess * excess
            strongest = larger(strongest, pull - excess)
            turn = turn + 1 if turn + 1 < len(margins) else 0
        put(out, g, root(squares) + strongest)


@kernel
def _pass(pulls: Floats, kinks: Floats, by_lane: Floats, out: Bools) -> None:
    lam, slack = get(by_lane, 0), get(by_lane, 1)
    for g in range(len(out)):
        put(out, g, largest(get(pulls, g) + slack - lam * get(kinks, g)) > 0)


class GroupScores:
    """A group at 0 is optimal while its score is at most lambda times its weight in `penalty`.

    The columns of a group that take part must have the same lasso weight.
    """

    def __init__(self, penalty: ElasticNet, groups: Groups) -> None:
        self._by_column, self._bounds = penalty, groups.bounds
        self.firsts, self.sizes = groups.bounds[:-1], np.diff(groups.bounds)
        kinks = groups.weights + np.maximum.reduceat(penalty.l1, self.firsts)
        unbounded = np.full(len(kinks), np.inf)
        self.penalty = ElasticNet(kinks, kinks, -unbounded, unbounded)

    def __call__(self, scores: Floats, lambdas: Floats, margins: Floats = _NO_MARGIN) -> Floats:
        """From the columns' scores by lanes, raised by the margins of each response in turn."""
        out, by_lane = np.empty((len(self.sizes), LANES)), np.zeros((1, LANES))
        by_lane[0, : len(lambdas)] = lambdas
        _pulls(scores, margins, self._by_column, self._bounds, by_lane, out)
        return out

    def may_enter(self, scores: Floats, lambdas: Floats, margins: Floats, slack: Floats) -> Bools:
        """Whether each group's score, with these margins and this much more, passes in a lane."""
        by_lane = np.full((2, LANES), 1e150)
        by_lane[0, : len(lambdas)], by_lane[1] = lambdas, slack
        passes = np.empty(len(self.sizes), np.bool_)
        _pass(self(scores, lambdas, margins), self.penalty.l1, by_lane, passes)
        return passes

    def columns_of(self, groups: Ints) -> Ints:
        return runs(self.firsts[groups], self.sizes[groups])
