"""The schedule from Python: its buffers, and running it so that Ctrl-C and progress are seen."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.schedule.columns import Columns
from pyrglm.schedule.newton import Iterate
from pyrglm.schedule.state import (
    ACTIVE_COUNT,
    MOST_PASSES,
    PASSES,
    RECORDED,
    SOLVED,
    Plan,
    Quadratic,
    State,
)
from pyrglm.schedule.walk import Trail, audit, walk
from pyrglm.solver.path import Solutions
from pyrglm.solver.stopping import GOES_ON, NEVER, NOT_CONVERGED, StopRule

_FIRST_ENTRIES = 1 << 19  # of the solutions, which widen when the active list outgrows them
_WATCHED_FROM = 2e9  # nanoseconds that the passes allowed could take
_GLANCE = 0.1  # seconds


class Schedule:
    """One problem's descent. `chosen` are the places in x of the columns that it works on."""

    def __init__(
        self,
        parts: tuple[Columns, ElasticNet, Plan, Quadratic, State, Iterate],
        chosen: Ints,
        column_cost: float,
    ) -> None:
        self.columns, self.penalty, self.plan, self.model, self.state, self.iterate = parts
        self.chosen = chosen
        longest = column_cost * len(self.state.beta) * float(self.state.counts[MOST_PASSES])
        self._is_long = longest > _WATCHED_FROM

    def follow(
        self, trail: Trail, rule: StopRule, advance: Callable[[int], None] | None = None
    ) -> Solutions:
        """Solve at each lambda until the trail, or a rule, ends the path."""
        counts, count = self.state.counts, len(trail.lambdas)
        rows = np.zeros((count, min(len(self.state.beta), _FIRST_ENTRIES // count)))
        while (verdict := self._walk(trail, rule, rows, advance)) == GOES_ON:
            if counts[RECORDED] == count:
                break
            width = min(len(self.state.beta), 2 * len(self.active) * len(self.state.intercepts))
            rows = np.pad(rows, ((0, 0), (0, width - rows.shape[1])))
        return self.solutions(trail, rows, int(counts[RECORDED]), verdict)

    def solve_one(self, previous: float, lam: float) -> int:
        """Solve a least-squares model that the caller has just set. Returns the verdict."""
        self.state.counts[SOLVED] = self.state.counts[RECORDED] = 1
        lambdas, ones, spare = np.array((previous, lam)), np.ones(len(self.chosen)), np.zeros(3)
        trail = Trail(lambdas, 0.0, False, ones, ones, spare, spare, spare, np.empty((2, 1)))
        return self._walk(trail, NEVER, np.empty((2, len(ones))), None)

    def violation(self, lam: float, units: Floats) -> float:
        """For a model that the caller has just set. It also renews the state's pulls."""
        return audit(self.columns, self.penalty, self.plan, self.model, self.state, lam, units)

    @property
    def active(self) -> Ints:
        return self.state.active[: self.state.counts[ACTIVE_COUNT]]

    def solutions(self, trail: Trail, rows: Floats, done: int, verdict: int) -> Solutions:
        counts, responses = self.state.counts, len(self.state.intercepts)
        active = self.active[: rows.shape[1] // responses]
        columns, intercepts = self.chosen[active], trail.intercepts[:done]
        if responses > 1:
            columns = (columns[:, None] * responses + np.arange(responses)).ravel()
        return Solutions(
            columns,
            np.ascontiguousarray(rows[:done, : len(columns)]),
            intercepts if responses > 1 else intercepts[:, 0],
            trail.values[1 : done + 1],
            trail.violations[: done + (verdict == NOT_CONVERGED)],
            np.array([counts[PASSES]], np.float64),
            verdict,
        )

    def _walk(
        self, trail: Trail, rule: StopRule, rows: Floats, advance: Callable[[int], None] | None
    ) -> int:
        counts, report = self.state.counts, advance or (lambda steps: None)
        parts = self.columns, self.penalty, self.plan, self.model, self.state, self.iterate
        told = int(counts[RECORDED])
        if not self._is_long:
            verdict = walk(*parts, trail, rule, rows)
        else:
            # Compiled code does not see Ctrl-C, but a thread that waits for it does.
            with ThreadPoolExecutor(1) as thread:
                try:
                    future = thread.submit(walk, *parts, trail, rule, rows)
                    while wait([future], _GLANCE).not_done:
                        told, before = int(counts[RECORDED]), told
                        report(told - before)
                except BaseException:
                    counts[MOST_PASSES] = -1
                    raise
            verdict = future.result()
        report(int(counts[RECORDED]) - told)
        return verdict
