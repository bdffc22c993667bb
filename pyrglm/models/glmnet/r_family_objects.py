"""R's steps for a family object: Fisher scoring around the sweeps, with step halving.

Tay, Narasimhan and Hastie (2023) describe the loop.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.lanes import padded
from pyrglm.designs import StoredDesign
from pyrglm.models.glmnet.control import RSteps
from pyrglm.models.glmnet.problem import GlmnetProblem
from pyrglm.models.glmnet.r_families import BIG, NO_ITERATE, Start
from pyrglm.models.glmnet.r_glm import FamilyRows, has_settled
from pyrglm.schedule.path import Schedule
from pyrglm.schedule.state import Plan, new_quadratic
from pyrglm.schedule.walk import Trail, find_lambda_max
from pyrglm.solver.path import Solutions
from pyrglm.solver.stopping import FLAT, GOES_ON, NOT_CONVERGED, StopRule

_TOLERATED_RISE = 1e-7  # of the objective


class _Point(NamedTuple):
    beta: Floats
    level: float
    eta: Floats

    def halfway_to(self, other: "_Point") -> "_Point":
        beta, eta = (self.beta + other.beta) / 2, (self.eta + other.eta) / 2
        return _Point(beta, (self.level + other.level) / 2, eta)


class FisherScoring:
    """A path for a family object."""

    def __init__(
        self, problem: GlmnetProblem, steps: RSteps, design: StoredDesign, chosen: Ints
    ) -> None:
        self._problem, self._steps, self._design, self._chosen = problem, steps, design, chosen
        self._rows = FamilyRows(problem, design.weights)
        self._eta, self._value, self._null_level = self._rows.offset, math.inf, 0.0
        self._free = chosen[problem.penalty_factor[chosen] == 0]
        self.unconverged: list[int] = []  # the lambdas that used up `mxitnr`

    def start(self) -> Start:
        problem, rows, count = self._problem, padded(self._design.n), len(self._chosen)
        self._eta = self._rows.glm(self._free[:0], float(problem.weights.sum()))
        value, threshold = self._rows.loss(self._eta), self._steps.thresh + 1e-300
        self._null_level = float(self._eta[0] - self._rows.offset[0])
        plan = Plan(1, threshold, 0.0, bool(problem.intercept), True, count, True, 1.0)
        model = new_quadratic(count, np.zeros((1, rows)), np.zeros(rows))
        return Start(plan, model, NO_ITERATE, np.zeros(1), value, value + 1e-300, BIG)

    def _begin(self, schedule: Schedule, trail: Trail) -> None:
        """R fits the unpenalised model twice: for lambda, and to start, with weights of sum 1."""
        model, rows = schedule.model, self._rows
        self._approximate(schedule, rows.glm(self._free, float(self._problem.weights.sum())))
        schedule.violation(0.0, trail.units)
        find_lambda_max(trail, schedule.state.pulls)
        self._eta = rows.glm(self._free, 1.0)
        self._value = rows.loss(self._eta)
        self._approximate(schedule, self._eta)
        # The first approximation is at that fit, while the coefficients start from 0.
        model.slopes[0, rows.seen] -= model.weights[rows.seen] * (self._eta - rows.offset)

    def follow(
        self,
        schedule: Schedule,
        trail: Trail,
        rule: StopRule,
        advance: Callable[[int], None] | None,
    ) -> Solutions:
        """As `Schedule.follow`."""
        lambdas, solutions, verdict, previous = trail.lambdas, [], GOES_ON, 0.0
        self._begin(schedule, trail)
        for k in range(len(lambdas)):
            lam = trail.infinity if k == 0 and trail.infinity else float(lambdas[k])
            found, previous = self._solve(schedule, k, previous, lam), lam
            trail.violations[k] = self._violation(schedule, found, lambdas[k], trail.units)
            if found is None:
                verdict = NOT_CONVERGED
                break
            trail.values[k + 1], trail.intercepts[k] = self._value, found.level
            solutions.append(found.beta[schedule.active])
            if advance is not None:
                advance(1)
            is_empty = trail.infinity and not lambdas[0]
            verdict = FLAT if is_empty else rule.verdict(trail.values, k + 1, 0, False)
            if verdict != GOES_ON:
                break
        rows = np.zeros((len(solutions), len(schedule.active)))
        for row, beta in zip(rows, solutions, strict=True):
            row[: len(beta)] = beta
        return schedule.solutions(trail, rows, len(rows), verdict)

    def _solve(self, schedule: Schedule, k: int, previous: float, lam: float) -> _Point | None:
        """Solve at lambda number k. R reports the last full step, and goes on from its halving."""
        state, penalty, everywhere = schedule.state, schedule.penalty, np.zeros(self._design.p)

        def objective_at(beta: Floats, value: float) -> float:
            return value + lam * float(penalty.l1 @ np.abs(beta) + 0.5 * penalty.l2 @ (beta * beta))

        objective = objective_at(state.beta, self._value)
        for step in range(self._steps.mxitnr):
            old = _Point(state.beta.copy(), state.intercepts[0], self._eta)
            old_objective = objective
            if schedule.solve_one(lam if step else previous, lam) != GOES_ON:
                return None
            everywhere[self._chosen], level = state.beta, state.intercepts[0]
            eta = self._design.predict(everywhere)[self._rows.seen] + (self._rows.offset + level)
            full = point = _Point(state.beta.copy(), level, eta)
            if k + step == 0:
                old = _Point(old.beta, self._null_level, self._rows.offset + self._null_level)
            for _ in range(self._steps.mxitnr + 1):
                objective = objective_at(point.beta, value := self._rows.loss(point.eta))
                if objective <= old_objective + _TOLERATED_RISE:
                    break
                point = point.halfway_to(old)
            else:
                # R's first objective is that of its own start, which halving need not reach.
                point, objective = full, objective_at(full.beta, value := self._rows.loss(full.eta))
                if k + step or not math.isfinite(objective):
                    return None
            (state.beta[:], state.intercepts[0], self._eta), self._value = point, value
            self._approximate(schedule, self._eta)
            if has_settled(old_objective, objective, self._steps.epsnr):
                break
        else:
            self.unconverged.append(k)
        return full if point is full or math.isfinite(self._rows.loss(full.eta)) else point

    def _violation(
        self, schedule: Schedule, point: _Point | None, lam: float, units: Floats
    ) -> float:
        if point is None or point.eta is self._eta:
            return schedule.violation(lam, units)
        beta, kept = schedule.state.beta, schedule.state.beta.copy()
        beta[:] = point.beta
        self._approximate(schedule, point.eta)
        violation, beta[:] = schedule.violation(lam, units), kept
        self._approximate(schedule, self._eta)
        return violation

    def _approximate(self, schedule: Schedule, eta: Floats) -> None:
        model, seen = schedule.model, self._rows.seen
        model.slopes[0, seen], model.weights[seen] = self._rows.fisher(eta)
