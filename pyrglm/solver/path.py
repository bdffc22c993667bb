"""The one path loop.

It solves eight lambdas on a working set, checks them against all columns in one pass over x,
and goes back to the first that has a violator. Once the working set holds every column, there is
nothing to check.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.lanes import LANES
from pyrglm.designs import Design
from pyrglm.designs.dense import DenseDesign
from pyrglm.families.pointwise import GAUSSIAN, MODULES, at_constant, pointwise
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.solver import screening
from pyrglm.solver.newton import Accuracy, Track, walk
from pyrglm.solver.ridge import Reduction, krylov_space, row_space
from pyrglm.solver.stopping import GOES_ON, NEVER, NOT_CONVERGED, StopRule
from pyrglm.solver.working_set import WorkingSet
from pyrglm.solver.workspace import Form

TOO_MANY_EVER = NOT_CONVERGED + 1

_NANOSECONDS_PER_CALL = 2e8  # how long compiled code may run before Python looks for Ctrl-C
_LARGEST_FALLBACK = 6000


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
        self,
        design: Design,
        kind: int,
        y: Floats,
        offset: Floats | None,
        penalty: ElasticNet,
        path_length: int,
    ) -> None:
        self.design, self.penalty, self._response = design, penalty, (kind, y, offset)
        self._is_reduced = False
        module, weights, is_gaussian = MODULES[kind], design.weights, kind == GAUSSIAN
        intercept = module.null_intercept(y, weights, offset) if design.centered else 0.0
        self._fixed_intercept = 0.0
        if is_gaussian:  # on centred columns the intercept never moves
            y, offset = (y if offset is None else y - offset) - intercept, None
            self._fixed_intercept, intercept = intercept, 0.0
        family = pointwise(kind, y, weights, 0.0 if offset is None else offset)
        self.null_value, derivative = at_constant(family, intercept)
        self.saturated_value = module.saturated(y, weights)
        self.scores = design.scores(derivative[: design.n])
        size = np.abs(derivative).sum() + (0.0 if is_gaussian else weights @ y)
        self.gradient_noise = 1e-15 * float(size) + 1e-300
        self._value_noise = 1e-11 * (abs(self.null_value) + abs(self.saturated_value))
        slot = intercept if design.centered and not is_gaussian else None
        self._set = WorkingSet(
            design, family, penalty, self.null_value, self.scores, slot, path_length
        )
        self._start_value, self._free, self._must_be_exact = self.null_value, 0, False
        if slot is not None and offset is not None:
            self.null_value = self._settle(np.empty(0, np.int64))
        unpenalized = (self._set.outside & (penalty.l1 + penalty.l2 == 0)).nonzero()[0]
        if len(unpenalized):
            self._settle(unpenalized)

    def _settle(self, columns: Ints) -> float:
        """Add unpenalised columns to the null model, and solve it as far as rounding allows."""
        held = self._set
        held.hold(columns, False, lambda: "gram")
        track = self._track(np.zeros(1), np.full(1, np.inf))
        self._walk(
            track, Accuracy(0.0, 1.0, 0.0, self.gradient_noise, self._value_noise), NEVER, 1, 1, 2
        )
        held.solutions[0] = held.solutions[1]
        held.used[: held.size] = True
        self._start_value = float(track.values[1])
        if held.complete:
            self.scores = np.zeros(self.design.p)
        else:
            self.scores = self.design.scores(held.space.derivatives(held.solutions[:1], held.size)[:, 0].copy())
        return self._start_value

    def _track(self, lambdas: Floats, yardsticks: Floats) -> Track:
        rows = np.zeros((6, len(lambdas) + 1))
        rows[0, 1:], rows[2, 1:], rows[3, 0] = lambdas, yardsticks, self._start_value
        is_smooth = lambdas[-1] > 0 and not self.penalty.l1.any()
        rows[1, 1:] = np.log(lambdas) if is_smooth else lambdas
        return Track(*rows)

    def _walk(
        self, track: Track, accuracy: Accuracy, rule: StopRule, settled: int, first: int, end: int
    ) -> tuple[int, int]:
        held, space = self._set, self._set.space
        state = space.loss, space.form, space.penalty, space.iterate, held.solutions, held.gradients
        return walk(*state, track, accuracy, rule, held.size, settled, first, end)

    def trace(
        self,
        lambdas: Floats,
        yardsticks: Floats,
        tolerance: float,
        rule: StopRule,
        most_ever: int,
        advance: Callable[[int], None] | None,
    ) -> Solutions:
        """Solve at decreasing lambdas, to violations of at most tolerance * yardsticks.

        The path ends by the rule, or before more than `most_ever` columns have been non-zero.
        """
        if (reduction := self._reduction(lambdas, yardsticks, tolerance, rule, most_ever)) is not None:
            return self._trace_reduced(reduction, lambdas, yardsticks, tolerance, rule, advance)
        design, held, track = self.design, self._set, self._track(lambdas, yardsticks)
        least_gradient = 1e-4 * float(np.abs(self.scores).max())
        accuracy = Accuracy(
            0.9 * tolerance,
            max(tolerance, 1e-6),
            least_gradient,
            self.gradient_noise,
            self._value_noise,
        )
        end, k, verdict, progressed = len(lambdas) + 1, 1, GOES_ON, False
        priority, scores, settled, checked = None, None, 1, 1
        if not self._starts_complete(lambdas, min(most_ever, rule.most_nonzero)):
            priority = screening.first_priority(self.scores, self.penalty, lambdas[:LANES][-1])
        while k < end and verdict == GOES_ON:
            if len(slots := held.hold(self._wanted(priority), progressed, self._choose_form)):
                settled = k if scores is None else checked
                if settled < k and len(held.gradients):
                    held.gradients[settled:k, slots] = scores[held.columns[slots], : k - settled].T
                    held.gradients[settled:k, : held.first] = 0.0
                scores = None
            span = self._span() if held.complete and most_ever >= design.p else LANES
            done, verdict = self._walk(track, accuracy, rule, settled, k, min(k + span, end))
            if not held.complete and done > k:
                held.note_use(k, done)
                slack = 0.1 * tolerance * min(yardsticks[done - 2], least_gradient)
                slack = max(slack, self.gradient_noise)
                derivatives = held.space.derivatives(held.solutions[k:done], held.size)
                checked, scores = k, None
                good, priority, scores = screening.check(
                    design,
                    self.penalty,
                    held.outside,
                    derivatives,
                    lambdas[k - 1 :],
                    done - k,
                    slack,
                )
                if k + good < done:
                    done, verdict = k + good, GOES_ON
            if verdict == NOT_CONVERGED and held.kind != "gram" and held.size < _LARGEST_FALLBACK:
                self._must_be_exact, verdict = True, GOES_ON
            if most_ever < design.p and (allowed := self._within(most_ever, done)) < done:
                done, verdict = allowed, TOO_MANY_EVER
            self._free = np.count_nonzero(held.solutions[done - 1])
            if advance is not None:
                advance(done - k)
            k, progressed = done, done > k
        violations = track.violations[1 : k + (verdict == NOT_CONVERGED)]
        steps = int(track.steps.sum())
        return self._solutions(held.solutions[1:k], track.values[1:k], violations, steps, verdict)

    def _reduction(
        self, lambdas: Floats, yardsticks: Floats, tolerance: float, rule: StopRule, most_ever: int
    ) -> Reduction | None:
        """A narrower problem with the same solutions, if this is ridge and that pays."""
        design, held, (l1, l2, lower, upper) = self.design, self._set, self.penalty
        n, p, is_gaussian = design.n, design.p, held.family.kind == GAUSSIAN
        if self._is_reduced or l1.any() or min(most_ever, rule.most_nonzero) < p:
            return None
        if np.isfinite(lower[held.outside]).any() or np.isfinite(upper[held.outside]).any():
            return None
        l2 = l2 * held.outside
        if is_gaussian and held.size == 0 and (p > 300 or p > 2 * n):
            least = np.abs(self.scores[held.outside]).max()
            goal = 0.5 * tolerance * min(yardsticks[-1], least * min(1.0, lambdas[-1] * l2.max() + 1e-4))
            if reduction := krylov_space(design, l2, self.scores, lambdas[-1], goal):
                return reduction
        return row_space(design, l2) if isinstance(design, DenseDesign) and p > 1.5 * n else None

    def _trace_reduced(
        self,
        reduction: Reduction,
        lambdas: Floats,
        yardsticks: Floats,
        tolerance: float,
        rule: StopRule,
        advance: Callable[[int], None] | None,
    ) -> Solutions:
        design, held, x = self.design, self._set, reduction.x
        unpenalized, width = held.columns[held.first : held.size], x.shape[1]
        if len(unpenalized):
            x = np.hstack((x, design.block(np.arange(design.n), unpenalized, np.ones(design.p))))
        narrow = DenseDesign(x, design.weights, design.centered)
        l2, limit = narrow.factor**2, np.where(narrow.scale > 0, np.inf, 0.0)
        lower, upper = -limit, limit
        l2[width:], lower[width:] = 0.0, self.penalty.lower[unpenalized]
        upper[width:] = self.penalty.upper[unpenalized]
        penalty = ElasticNet(np.zeros_like(l2), l2, lower, upper)
        solver = PathSolver(narrow, *self._response, penalty, len(lambdas))
        solver._is_reduced = True
        # A violation in the narrow problem is at most this many times larger in the wide one.
        spread = 2 * max(1.0, math.sqrt(self.penalty.l2.max() * (narrow.scale[:width] ** 2).sum()))
        solved = solver.trace(lambdas, yardsticks / spread, tolerance, rule, 2**62, advance)
        on_x = np.zeros((len(solved.beta), narrow.p))
        on_x[:, solved.columns] = solved.beta * narrow.factor[solved.columns]
        beta = reduction.expand(on_x[:, :width])
        beta[:, unpenalized] = on_x[:, width:]
        return solved._replace(
            columns=np.arange(design.p),
            beta=beta,
            intercepts=solved.intercepts - on_x @ narrow.center,
            violations=solved.violations * spread,
        )

    def stay(self, count: int, advance: Callable[[int], None] | None) -> Solutions:
        """The null model at every lambda, for when no column can improve on it."""
        if advance is not None:
            advance(count)
        rows = self._set.solutions[:1].repeat(count, axis=0)
        return self._solutions(rows, np.full(count, self._start_value), np.zeros(count), 0, GOES_ON)

    def _solutions(
        self, rows: Floats, values: Floats, violations: Floats, steps: int, verdict: int
    ) -> Solutions:
        held = self._set
        intercepts = rows[:, 0] if held.first else np.full(len(rows), self._fixed_intercept)
        slots = slice(held.first, held.size)
        return Solutions(
            held.columns[slots], rows[:, slots], intercepts, values, violations, steps, verdict
        )

    def _starts_complete(self, lambdas: Floats, most_nonzero: int) -> bool:
        """Whether holding every column from the start is cheaper than screening."""
        design, l1 = self.design, self.penalty.l1
        if design.p <= 32 or (design.p <= 256 and design.n * design.p <= 20_000) or not l1.any():
            return True
        if self._set.family.kind != GAUSSIAN or design.p > design.n or most_nonzero < design.p:
            return False
        if design.is_sparse and not self._sparse_gram_pays(self._set.largest_size):
            return False
        # One Gram product serves a path that goes on until most columns are in.
        return 2 * np.count_nonzero(np.abs(self.scores) > 3 * lambdas[-1] * l1) > design.p

    def _wanted(self, priority: Floats | None) -> Ints:
        held = self._set
        if priority is not None and not held.complete:
            used = held.used_columns()
            wanted = screening.shortlist(priority, used)
            if 0 < len(wanted) + len(used) < 0.8 * held.largest_size:
                return wanted
            if len(wanted) + len(used) == 0:
                return held.outside.nonzero()[0][:1]
        return held.outside.nonzero()[0]

    def _sparse_gram_pays(self, size: int) -> bool:
        if self._set.family.kind != GAUSSIAN:
            return size <= 32
        cost = self.design.column_cost()
        return size <= (100 + 4 * cost if size == self._set.largest_size else 100)

    def _choose_form(self) -> Form:
        held, design = self._set, self.design
        if self._must_be_exact:
            return "gram"
        if design.is_sparse:
            return "gram" if self._sparse_gram_pays(held.size) else "residual"
        if held.size > 1.5 * design.n and self.penalty.l2.any():
            if held.kind == "dual" or self._free > 1.3 * design.n or not self.penalty.l1.any():
                return "dual"
        return "gram" if held.family.kind == GAUSSIAN else "rough gram"

    def _span(self) -> int:
        """How many lambdas one compiled call may take on a complete working set."""
        held, design = self._set, self.design
        if held.kind == "residual" or (design.p > 1.5 * design.n and self.penalty.l2.any()):
            return LANES
        rows = design.n if held.space.gram is None else held.size
        return math.ceil(_NANOSECONDS_PER_CALL / (3.0 * held.size * (rows + held.size)))

    def _within(self, most_ever: int, end: int) -> int:
        """The entry before which at most so many columns have ever been non-zero."""
        held = self._set
        ever = np.logical_or.accumulate(held.solutions[1:end, held.first :] != 0, axis=0)
        return 1 + int(np.count_nonzero(ever.sum(axis=1) <= most_ever))
