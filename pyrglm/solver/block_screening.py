"""Screening for x in blocks, where a pass costs far more than a working set that is too large."""

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.lanes import LANES
from pyrglm.compiled.vectors import aligned_zeros
from pyrglm.designs.recipes import Recipe
from pyrglm.solver.screening import Screen
from pyrglm.solver.working_set import WorkingSet

SPAN = 3 * LANES  # the lambdas that one pass checks
_FEWEST_SPARE = 400  # columns
_SPARE_SHARE = 0.5  # of those that have been non-zero


class BlockScreen(Screen):
    """Checks three batches of lambdas in a pass, and gathers generously for the next three."""

    def start(self, scores: Floats) -> None:
        self._first_priorities(scores, self._lambdas[:SPAN][-1])
        design = self._held.design
        self._recipe = Recipe(design, 0, np.arange(design.p))

    def require_room(self, most_nonzero: float) -> None:
        """Refuse, before any gathering, a path whose working set is likely to grow too large."""
        held, lambdas, count = self._held, self._lambdas, self._held.design.responses
        assert self._priority is not None
        sizes = 1 if self._units is None else self._units.sizes
        # Columns that the null model's scores put past their thresholds by the last lambda.
        likely = int(np.sum(sizes * (self._priority * lambdas[:SPAN][-1] > lambdas[-1])))
        if not held.has_ridge:
            likely = min(likely, held.design.n)
        size = int(min(likely / count, most_nonzero))
        self._recipe.design.require_memory(
            min(size + int(_SPARE_SHARE * size) + _FEWEST_SPARE, held.design.base.p)
        )

    def stride(self, held: WorkingSet) -> int:
        return super().stride(held) if held.complete else SPAN

    def check(self, first: int, end: int, slack: float) -> int:
        held, design = self._held, self._held.design
        batches = [(start, min(start + LANES, end)) for start in range(first, end, LANES)]
        by_row = np.empty((design.base.n, design.responses, end - first))
        for start, stop in batches:
            for k, block in enumerate(design.blocks(held.derivatives(start, stop))):
                by_row[:, k, start - first : stop - first] = block[:, : stop - start]
        scores, good, priorities = self._recipe.scores(by_row), first, []
        for start, stop in batches:
            lanes = aligned_zeros(design.p, LANES)
            lanes[:, : stop - start] = scores[:, start - first : stop - first]
            passed, priority = self._rank(lanes, start, stop, good - first + LANES, slack)
            if good < start or passed < stop or stop == end:
                priorities.append(priority)
            good = passed if good == start else good
        self._priority = np.maximum.reduce(priorities)
        held.note_check(first, good, end, scores)
        return good

    def shortlist(self) -> Ints:
        held, priority, units = self._held, self._priority, self._units
        if priority is None or held.complete:
            return held.candidates
        used = held.used_columns()
        if units is None:
            priority[used] = 0.0
        else:
            priority *= held.outside[units.firsts]
        ranked = (-priority).argsort()[: np.count_nonzero(priority > 0)]
        widths = np.arange(len(ranked)) + 1 if units is None else units.sizes[ranked].cumsum()
        room = _FEWEST_SPARE * held.design.responses + int(_SPARE_SHARE * len(used))
        if units is not None:  # groups stay
            room = max(room - (held.size - len(used)) // 2, _FEWEST_SPARE // 2)
        best = np.sort(ranked[: 1 + widths.searchsorted(room)])
        columns = best if units is None else units.columns_of(best)
        return columns if len(columns) or held.size else held.candidates[:1]
