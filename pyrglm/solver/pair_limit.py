"""A heuristic screen, under which only the pairs of a few leading variables compete."""

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.designs.pair_variables import CATCONT, Variables
from pyrglm.families.response import Response
from pyrglm.solver.pair_candidates import Candidates
from pyrglm.solver.pair_screen import PairScreen
from pyrglm.solver.working_set import WorkingSet

_SCORE_DIGITS = 5  # scores that agree so far are tied


class LimitedScreen(PairScreen):
    """Each lambda is solved over the pairs that the solution before it picks.

    The leaders are the `limit` variables with the highest main-effect scores, and the members of
    active pairs. Active main effects all score lambda, so they rank by their norms; other ties go
    to the earlier variable. A mixed pair needs two leaders, and any other pair one.
    """

    def __init__(
        self,
        variables: Variables,
        weights: Floats,
        response: Response,
        candidates: Candidates,
        path_length: int,
        limit: int,
    ) -> None:
        self._limit, self._entry = limit, 0
        super().__init__(variables, weights, response, candidates, path_length)

    def stride(self, held: WorkingSet) -> int:
        return 1

    def shortlist(self) -> Ints:
        held, layout = self._held, self._layout
        if held.solved - 1 > self._entry:
            self._entry = held.solved - 1
            self._compete(self._in_lanes(self._residual(self._entry)[:, None]))
        columns = super().shortlist()
        first, second = layout.members(self.design.groups)
        held.bar((first != second) & ~self._competes(first, second))
        return columns

    def _compete(self, lanes: Floats) -> None:
        held, layout = self._held, self._layout
        slots = slice(held.first, held.size)
        squares = np.square(held.solutions[self._entry, slots])
        first, second = layout.members(self.design.groups[held.columns[slots]])
        norms = np.bincount(first, squares * (first == second), len(layout.levels))
        scores = self._scorer.main_squares(lanes)[:, 0]
        scores = (scores / (scores.max() or 1.0)).round(_SCORE_DIGITS)
        self._is_leader = is_leader = np.zeros(len(scores), np.bool_)
        is_leader[np.lexsort((-scores, -norms))[: self._limit]] = True
        in_pair = (squares > 0) & (first != second)
        is_leader[first[in_pair]] = is_leader[second[in_pair]] = True
        self._tiles, self._allows = (
            Candidates(layout, is_leader).tiles(self._varying),
            self._competes,
        )

    def _competes(self, one: Ints, other: Ints) -> Bools:
        is_mixed = self._layout.kinds(self._layout.keys(one, other)) == CATCONT
        leaders = 1 * self._is_leader[one] + self._is_leader[other]
        return (leaders > is_mixed) & self._candidates.allows(one, other)
