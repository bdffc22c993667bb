"""The one path loop.

It solves eight lambdas on a working set, checks them against all columns in one pass over x,
and goes back to the first that has a violator. Once the working set holds every column, there is
nothing to check.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from pyrglm.arrays import Floats, Ints, peak
from pyrglm.compiled.lanes import LANES
from pyrglm.designs import Design
from pyrglm.families.response import Response
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.penalties.groups import Groups
from pyrglm.solver import forms
from pyrglm.solver.block_screening import BlockScreen
from pyrglm.solver.null_model import fit_null_model
from pyrglm.solver.screening import Screen
from pyrglm.solver.stopping import GOES_ON, NOT_CONVERGED, StopRule
from pyrglm.solver.walker import Walker
from pyrglm.solver.working_set import WorkingSet

_EVICTING_RETRIES = 10  # after so many at one lambda the working set only grows, so they end

# Given columns and the solutions so far by those columns: how many may stay, and a verdict.
Censor = Callable[[Ints, Floats], tuple[int, int]]


class Screening(Protocol):
    """What the loop asks of a screen: see `Screen`."""

    def stride(self, held: WorkingSet) -> int: ...

    def check(self, first: int, end: int, slack: float) -> int: ...

    def shortlist(self) -> Ints: ...


class Course(NamedTuple):
    """A path to follow. Violations are to be at most tolerance * yardsticks."""

    lambdas: Floats  # decreasing
    yardsticks: Floats
    tolerance: float
    rule: StopRule
    censor: Censor | None  # for limits on the size of the model that the rule cannot state
    advance: Callable[[int], None] | None  # is told how many more lambdas are done
    most_columns: float = np.inf  # that the censor lets a solution have


class Solutions(NamedTuple):
    """A path on the standardised scale, one row or entry per lambda solved."""

    columns: Ints
    beta: Floats  # lambdas by `columns`
    intercepts: Floats  # lambdas by responses, if there are several
    values: Floats
    violations: Floats  # with one more entry if the next lambda did not converge
    steps: Floats  # evaluations of the loss; or one total, of sweeps
    verdict: int


class PathSolver(Walker):
    """Fits the null model at once, and `trace` then follows the path from it."""

    def __init__(
        self,
        design: Design,
        response: Response,
        penalty: ElasticNet,
        groups: Groups | None,
        path_length: int,
    ) -> None:
        super().__init__(design, response, penalty, groups, path_length)
        self.null = fit_null_model(self)

    def trace(
        self,
        course: Course,
        start: Floats | None = None,
        screen: Screening | None = None,
    ) -> Solutions:
        """Solve at each lambda until the course, or one of its rules, ends the path.

        From a `start`, which has a coefficient for every column, lambdas may also increase. A
        design that lists its columns as it goes brings its own `screen`.
        """
        held, lambdas, censor, scores = self.held, course.lambdas, course.censor, self.null.scores
        track = self.track(lambdas, course.yardsticks, self.null.value if start is None else np.inf)
        least_gradient = 1e-4 * peak(scores)
        accuracy = self.accuracy(course.tolerance, least_gradient)
        # The solver counts the intercepts among the non-zero coefficients.
        rule = course.rule._replace(most_nonzero=course.rule.most_nonzero + held.first)
        screen = screen or self._column_screen(course, start)
        end, k, verdict, retries = len(lambdas) + 1, 1, GOES_ON, -1
        while k < end and verdict == GOES_ON:
            held.hold(screen.shortlist(), 0 <= retries < _EVICTING_RETRIES, self.form)
            span = screen.stride(held)
            if censor is not None and held.complete:
                span = min(span, LANES)
            done, verdict = self.walk(track, accuracy, rule, k, min(k + span, end))
            if not held.complete and done > k:
                slack = 0.1 * course.tolerance * min(course.yardsticks[done - 2], least_gradient)
                if (good := screen.check(k, done, max(slack, self.gradient_noise))) < done:
                    done, verdict = good, GOES_ON
            if verdict == NOT_CONVERGED and self.fall_back():
                verdict, accuracy = GOES_ON, self.accuracy(course.tolerance, least_gradient)
            if censor is not None:
                slots = slice(held.first, held.size)
                allowed, reason = censor(held.columns[slots], held.solutions[1:done, slots])
                if reason != GOES_ON and (
                    verdict in (GOES_ON, NOT_CONVERGED) or allowed < done - 1
                ):
                    done, verdict = allowed + 1, reason
            if course.advance is not None:
                course.advance(done - k)
            k, retries, held.solved = done, 0 if done > k else retries + 1, done
        violations = track.violations[1 : k + (verdict == NOT_CONVERGED)]
        steps = track.steps[1:k]
        return self.solutions(held.solutions[1:k], track.values[1:k], violations, steps, verdict)

    def _column_screen(self, course: Course, start: Floats | None) -> Screen:
        held, scores = self.held, self.null.scores
        kind = Screen if self.design.base.blocked is None else BlockScreen
        screen = kind(held, self.penalty, course.lambdas)
        is_capped = course.censor is not None or course.rule.most_nonzero < self.design.p
        if start is not None:
            held.hold(held.candidates, False, self.form)
            slots = slice(held.first, held.size)
            held.solutions[0, slots] = start[held.columns[slots]]
        elif forms.screening_pays(held, scores, course.lambdas[-1], is_capped):
            screen.start(scores)
            if isinstance(screen, BlockScreen):
                screen.require_room(min(course.rule.most_nonzero, course.most_columns))
        return screen

    def stay(self, course: Course) -> Solutions:
        """The null model at every lambda, for when no column can improve on it."""
        count, zeros = len(course.lambdas), np.zeros(len(course.lambdas))
        if course.advance is not None:
            course.advance(count)
        rows = self.held.solutions[:1].repeat(count, axis=0)
        return self.solutions(rows, np.full(count, self.null.value), zeros, zeros, GOES_ON)

    def solutions(
        self, rows: Floats, values: Floats, violations: Floats, steps: Floats, verdict: int
    ) -> Solutions:
        held, count = self.held, self.design.responses
        intercepts = (
            rows[:, :count] if held.first else np.zeros((len(rows), count)) + self.response.means
        )
        slots = slice(held.first, held.size)
        beta, intercepts = (
            np.ascontiguousarray(rows[:, slots]),
            intercepts[:, 0] if count == 1 else intercepts,
        )
        return Solutions(held.columns[slots], beta, intercepts, values, violations, steps, verdict)
