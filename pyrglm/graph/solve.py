"""The graphical lasso, component by component."""

from concurrent.futures import CancelledError
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.crew import Crew
from pyrglm.graph.block import Block, empty_block
from pyrglm.graph.careful import CarefulSolver, invert, least_eigenvalue
from pyrglm.graph.problem import Components, Problem, find_components
from pyrglm.graph.quick import Answer, solve_quickly
from pyrglm.graph.quick_lasso import empty_quick_lasso
from pyrglm.graph.starts import Matrices, Part, dense_part, shrunk, start_at, start_warm

LONG_FROM = 160  # variables: compiled work on fewer is too short to need interrupting
_LARGE = 64  # a component of this size is a task of its own
_WARM_FROM = 12  # a smaller one is solved sooner than a warm start is made safe
_WELL_CONDITIONED = 1e-4  # the least eigenvalue of a start that single precision can work from


class Solution(NamedTuple):
    w: Floats
    wi: Floats
    kkt: float  # the relative violation, or a bound on it
    sweeps: int  # of the component that took most


def solve(
    problem: Problem, tolerance: float, start: Matrices | None, crew: Crew, out: Matrices
) -> Solution:
    """Fill the zeros of `out`. Raises `NoSolutionError` if there is no minimum."""
    components = find_components(problem)
    count, largest = len(components.bounds) - 1, components.largest
    answer = Answer(*out, kkt := np.zeros(count), sweeps := np.zeros(count))
    job = _Job(problem, components, tolerance, start, answer, crew.cancelled)
    alone_from = _LARGE if start is None else _WARM_FROM
    runs = [(0, count, largest)]
    if largest >= alone_from and count > 1:
        sizes = np.diff(components.bounds)
        alone = np.flatnonzero(sizes >= alone_from).tolist()
        cuts = sorted({0, count, *alone, *(c + 1 for c in alone)})
        runs = [(first, end, int(sizes[first:end].max())) for first, end in pairwise(cuts)]
        runs.sort(key=lambda run: -run[2])
        if runs[1][2] < _LARGE:
            crew = crew._replace(threads=min(crew.threads, 1))
    crew.run([partial(job.run, *run) for run in runs], largest >= LONG_FROM)
    return Solution(*out, float(kkt[kkt.argmax()]), int(sweeps[sweeps.argmax()]))


class _Job(NamedTuple):
    problem: Problem
    components: Components
    tolerance: float
    start: Matrices | None
    answer: Answer
    cancelled: Bools

    def run(self, first: int, end: int, largest: int) -> None:
        """Solve these components, of which the largest has this size."""
        kkt = self.answer.kkt[first:end]
        if largest >= _LARGE and self._is_unpenalised(first):
            kkt[0] = np.inf
        else:
            block, is_started = empty_block(self.problem, largest, self.cancelled), False
            if self.start is not None and largest >= _WARM_FROM:
                is_started = start_warm(block, self._part(first), self.start)
            self._quickly(block, first, end, is_started)
        if kkt[kkt.argmax()] == np.inf:
            for c in np.flatnonzero(kkt == np.inf).tolist():
                self._rescue(first + c)

    def _members(self, c: int) -> Ints:
        bounds = self.components.bounds
        return self.components.order[bounds[c] : bounds[c + 1]]

    def _part(self, c: int) -> Part:
        return dense_part(self.problem, self._members(c), self.components.floor)

    def _is_unpenalised(self, c: int) -> bool:
        """Off the diagonal. The first variable usually settles it."""
        first, second = self._members(c)[:2]
        limits = self.problem.limits
        if limits[min(first, len(limits) - 1), second] * self.problem.factors[first]:
            return False
        penalties = self._part(c).penalties
        return np.count_nonzero(penalties) == np.count_nonzero(penalties.diagonal())

    def _quickly(self, block: Block, first: int, end: int, is_started: bool) -> None:
        lasso, which = empty_quick_lasso(block), (*self.components[:3], first, end)
        solve_quickly(self.problem, block, lasso, *which, self.tolerance, is_started, self.answer)
        if self.cancelled[0]:
            raise CancelledError

    def _rescue(self, c: int) -> None:
        part, answer = self._part(c), self.answer
        answer.wi[part.entries] = 0
        if self._is_unpenalised(c):
            w, wi, answer.kkt[c] = invert(part)
        else:
            # Growing w can fail on an easy problem, which only needs another start.
            if answer.sweeps[c] <= 1 and least_eigenvalue(w := shrunk(part)) > _WELL_CONDITIONED:
                start_at(block := empty_block(self.problem, len(w), self.cancelled), w)
                self._quickly(block, c, c + 1, True)
                if answer.kkt[c] < np.inf:
                    return
            solver = CarefulSolver(self.problem, part, answer.wi, self.cancelled)
            w, wi, answer.kkt[c] = solver.solve(self.tolerance)
            answer.sweeps[c] += solver.sweeps
        answer.w[part.entries], answer.wi[part.entries] = w / part.scale, wi * part.scale
