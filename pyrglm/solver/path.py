"""The one path loop.

It solves eight lambdas on a working set, checks them against all columns in one pass over x,
and goes back to the first that has a violator. Once the working set holds every column, there is
nothing to check.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, max_abs
from pyrglm.compiled.lanes import LANES
from pyrglm.designs import Design
from pyrglm.families.pointwise import BINOMIAL, GAUSSIAN, MODULES, at_constant, pointwise
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.solver import forms
from pyrglm.solver.newton import Accuracy, Track, walk
from pyrglm.solver.screening import Screen
from pyrglm.solver.stopping import GOES_ON, NEVER, NOT_CONVERGED, TOO_MANY_EVER, StopRule
from pyrglm.solver.working_set import WorkingSet
from pyrglm.solver.workspace import Form
from pyrglm.threads import wait_for

# The forms that take over, in turn, when a lambda fails. With the last, the path goes on past
# violations of up to _USABLE yardsticks, and reports them.
_FALLBACKS: tuple[Form, ...] = ("careful gram", "fine gram", "careful gram")
_LARGEST_FALLBACK = 6000  # columns
_USABLE = 0.1
_MOST_STEPS = 500
_EVICTING_RETRIES = 10  # after so many at one lambda the working set only grows, so they end


class Response(NamedTuple):
    """What the loss needs beside the design's weights."""

    kind: int
    y: Floats
    offset: Floats | None


class Course(NamedTuple):
    """A path to follow. Violations are to be at most tolerance * yardsticks."""

    lambdas: Floats  # decreasing
    yardsticks: Floats
    tolerance: float
    rule: StopRule
    most_ever: int  # the path ends before more columns than this have been non-zero
    advance: Callable[[int], None] | None  # is told how many more lambdas are done


class Solutions(NamedTuple):
    """A path on the standardised scale, one row or entry per lambda solved."""

    columns: Ints
    beta: Floats  # lambdas by `columns`
    intercepts: Floats
    values: Floats
    violations: Floats  # with one more entry if the next lambda did not converge
    steps: int
    verdict: int


class PathSolver:
    """Fits the null model at once, and `trace` then follows the path from it.

    A column whose lower and upper limits are both 0 takes no part.
    """

    def __init__(
        self, design: Design, response: Response, penalty: ElasticNet, path_length: int
    ) -> None:
        self.design, self.response, self.penalty = design, response, penalty
        kind, y, offset = response
        module, weights, is_gaussian = MODULES[kind], design.weights, kind == GAUSSIAN
        intercept = module.null_intercept(y, weights, offset) if design.centered else 0.0
        self._fixed_intercept = 0.0
        if is_gaussian:  # on centred columns the intercept never moves
            y, offset = (y if offset is None else y - offset) - intercept, None
            self._fixed_intercept, intercept = intercept, 0.0
        family = pointwise(kind, y, weights, offset)
        self.null_value, derivative, magnitude = at_constant(family, intercept)
        self.saturated_value: float = module.saturated(y, weights)
        self.scores = design.scores(derivative[: design.n])
        self.gradient_noise = 1e-15 * magnitude + 1e-300
        self.score_noise = 100 * self.gradient_noise
        self._value_noise = 1e-11 * (abs(self.null_value) + abs(self.saturated_value))
        slot = intercept if design.centered and not is_gaussian else None
        self.held = WorkingSet(
            design, family, penalty, self.null_value, self.scores, slot, path_length
        )
        self._start_value, self._sweeps, self._setbacks = self.null_value, 0, 0
        if slot is not None and offset is not None:
            self.null_value = self._settle(np.empty(0, np.int64))
        if len(unpenalized := (self.held.outside & (penalty.l1 + penalty.l2 == 0)).nonzero()[0]):
            self._settle(unpenalized)

    def _settle(self, columns: Ints) -> float:
        """Add unpenalised columns to the null model, and solve it as far as rounding allows."""
        held = self.held
        track = self._track(np.zeros(1), np.full(1, np.inf))
        for choose_form in (lambda: forms.gram_form(held), lambda: _FALLBACKS[0]):
            held.hold(columns, False, choose_form)
            self._walk(track, self._accuracy(0.0, 0.0), NEVER, 1, 2)
            if track.violations[1] <= 1000 * self.gradient_noise:
                break
        self.score_noise = max(self.score_noise, 100 * float(track.violations[1]))
        excess, null_excess = (v - self.saturated_value for v in (track.values[1], self.null_value))
        if self.response.kind == BINOMIAL and excess < 1e-6 * null_excess:
            self.score_noise = np.inf  # the classes are separated: every score is on its way to 0
        held.solutions[0], held.kept[: held.size] = held.solutions[1], True
        self._start_value = float(track.values[1])
        if held.complete:
            self.scores = np.zeros(self.design.p)
        else:
            self.scores = self.design.scores(held.derivatives(0, 1)[:, 0].copy())
        return self._start_value

    def trace(self, course: Course) -> Solutions:
        """Solve at each lambda until the course, or one of its rules, ends the path."""
        held, lambdas, counts_ever = self.held, course.lambdas, course.most_ever < self.design.p
        track, least_gradient = self._track(lambdas, course.yardsticks), 1e-4 * max_abs(self.scores)
        accuracy = self._accuracy(course.tolerance, least_gradient)
        # The solver counts the intercept among the non-zero coefficients.
        rule = course.rule._replace(most_nonzero=course.rule.most_nonzero + held.first)
        screen = Screen(held, self.penalty, lambdas)
        most_nonzero = min(course.most_ever, course.rule.most_nonzero)
        if forms.screening_pays(held, self.scores, lambdas[-1] * self.penalty.l1, most_nonzero):
            screen.start(self.scores)
        end, k, verdict, retries = len(lambdas) + 1, 1, GOES_ON, -1
        while k < end and verdict == GOES_ON:
            held.hold(screen.shortlist(), 0 <= retries < _EVICTING_RETRIES, self._form)
            span = min(forms.span(held), LANES) if counts_ever else forms.span(held)
            done, verdict = self._walk(track, accuracy, rule, k, min(k + span, end))
            if not held.complete and done > k:
                slack = 0.1 * course.tolerance * min(course.yardsticks[done - 2], least_gradient)
                if (good := screen.check(k, done, max(slack, self.gradient_noise))) < done:
                    done, verdict = good, GOES_ON
            if verdict == NOT_CONVERGED and self._setbacks < len(_FALLBACKS):
                self._setbacks, verdict = self._setbacks + 1, GOES_ON
                if self._setbacks == len(_FALLBACKS):
                    accuracy = accuracy._replace(acceptable=max(accuracy.acceptable, _USABLE))
            if counts_ever and (allowed := held.end_within(course.most_ever, done)) < done:
                done, verdict = allowed, TOO_MANY_EVER
            if course.advance is not None:
                course.advance(done - k)
            k, retries, held.solved = done, 0 if done > k else retries + 1, done
        violations = track.violations[1 : k + (verdict == NOT_CONVERGED)]
        steps = int(np.add.reduce(track.steps))
        return self._solutions(held.solutions[1:k], track.values[1:k], violations, steps, verdict)

    def stay(self, course: Course) -> Solutions:
        """The null model at every lambda, for when no column can improve on it."""
        count = len(course.lambdas)
        if course.advance is not None:
            course.advance(count)
        rows = self.held.solutions[:1].repeat(count, axis=0)
        return self._solutions(rows, np.full(count, self._start_value), np.zeros(count), 0, GOES_ON)

    def _form(self) -> Form:
        if self._setbacks and self.held.size < _LARGEST_FALLBACK:
            return _FALLBACKS[self._setbacks - 1]
        return forms.choose_form(self.held, self._sweeps)

    def _accuracy(self, tolerance: float, least_gradient: float) -> Accuracy:
        acceptable = max(tolerance, 1e-6)
        return Accuracy(
            tolerance, acceptable, least_gradient, self.gradient_noise, self._value_noise
        )

    def _track(self, lambdas: Floats, yardsticks: Floats) -> Track:
        rows = np.zeros((6, len(lambdas) + 1))
        rows[0, 1:], rows[2, 1:], rows[3, 0] = lambdas, yardsticks, self._start_value
        is_smooth = not self.held.has_lasso and lambdas[-1] > 0
        rows[1, 1:] = np.log(lambdas) if is_smooth else lambdas
        is_linear = self.response.kind == GAUSSIAN or self.design.is_sparse
        return Track(rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], 1 if is_linear else 2)

    def _walk(
        self, track: Track, accuracy: Accuracy, rule: StopRule, first: int, end: int
    ) -> tuple[int, int]:
        held, space = self.held, self.held.space
        state = space.loss, space.form, space.penalty, space.iterate, held.solutions, held.gradients
        most_steps = _MOST_STEPS if self._setbacks else forms.patience(held)
        entries = held.size, held.settled, held.attempted, first, end
        arguments = (*state, track, accuracy, rule, most_steps, *entries)
        if forms.is_long(held):
            # Compiled code does not see Ctrl-C, but a thread that waits for it does.
            with ThreadPoolExecutor(1) as thread:
                try:
                    wait_for([future := thread.submit(walk, *arguments)])
                except BaseException:
                    space.iterate.cancelled[0] = 1
                    raise
            outcome = future.result()
        else:
            outcome = walk(*arguments)
        if held.kind == "residual":
            self._sweeps, space.form.sweeps[0] = int(space.form.sweeps[0]), 0
        return outcome

    def _solutions(
        self, rows: Floats, values: Floats, violations: Floats, steps: int, verdict: int
    ) -> Solutions:
        held = self.held
        intercepts = rows[:, 0] if held.first else np.zeros(len(rows)) + self._fixed_intercept
        slots = slice(held.first, held.size)
        beta = np.ascontiguousarray(rows[:, slots])
        return Solutions(held.columns[slots], beta, intercepts, values, violations, steps, verdict)
