"""From a basis and a penalty to the engine, and back to coefficients of x."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, peak
from pyrglm.families.response import Response, single_response
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.groups.basis import Basis
from pyrglm.models.groups.data import GroupData
from pyrglm.models.running import Shortfall, accuracy_reached, yardsticks_for
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.penalties.groups import Groups
from pyrglm.solver.path import Censor, Course, PathSolver, Solutions
from pyrglm.solver.stopping import NEVER, StopRule

Advance = Callable[[int], None] | None


class GroupPath(NamedTuple):
    """One entry for each lambda that was solved."""

    lambda_: Floats
    coefficients: Coefficients  # on the scale of x; Cox's a0 centres the linear predictor
    kkt: Floats  # the accuracy reached, on the scale of `verify`
    solved: Solutions  # on the basis, with the mean losses and the verdict on the path's end
    shortfall: Shortfall | None


class GroupSolver:
    """Fits the intercept and the unpenalised groups at once; `trace` follows the path from there.

    `terms` is from `basis.penalty`. The engine's lambda is `unit` times the model's, and the
    engine's loss is a weighted mean.
    """

    def __init__(
        self,
        data: GroupData,
        basis: Basis,
        terms: tuple[ElasticNet, Groups],
        path_length: int,
        unit: float = 1.0,
    ) -> None:
        self.basis, self.unit, (net, groups) = basis, unit, terms
        response = response_for(data, basis.design.weights)
        self.engine = engine = PathSolver(basis.design, response, net, groups, path_length)
        self.start_scores = engine.start_scores  # before any group is fitted
        # 0 if no penalised group can improve on the null model.
        self.lambda_max = 0.0
        pulls = np.abs(engine.null.scores) * ((engine.held.kinks > 0) & (net.lower < net.upper))
        if peak(pulls) > engine.null.score_noise:
            l1 = np.maximum.reduceat(net.l1, groups.bounds[:-1])
            self.lambda_max = first_entry(pulls, groups.bounds, l1, groups.weights) / unit

    def trace(
        self,
        lambdas: Floats,
        kkt_tol: float,
        advance: Advance = None,
        rule: StopRule = NEVER,
        censor: Censor | None = None,
        start: Floats | None = None,
        most_columns: float = np.inf,
    ) -> GroupPath:
        """Solve at decreasing lambdas; or at any, from a `start` on the basis."""
        engine, scaled = self.engine, lambdas * self.unit
        yardsticks = yardsticks_for(scaled, self.lambda_max * self.unit)
        course = Course(scaled, yardsticks, kkt_tol, rule, censor, advance, most_columns)
        solved = engine.trace(course, start) if self.lambda_max else engine.stay(course)
        return finish_path(self.basis, solved, lambdas, yardsticks, kkt_tol, engine.gradient_noise)


def finish_path(
    basis: Basis,
    solved: Solutions,
    lambdas: Floats,
    yardsticks: Floats,
    kkt_tol: float,
    noise: float,
) -> GroupPath:
    kkt, shortfall = accuracy_reached(solved.violations, lambdas, yardsticks, kkt_tol, noise)
    coefficients = basis.on_scale_of_x(solved.columns, solved.beta, solved.intercepts)
    count = len(solved.beta)
    return GroupPath(lambdas[:count].copy(), coefficients, kkt[:count], solved, shortfall)


def response_for(data: GroupData, shares: Floats) -> Response:
    return single_response(data.family, data.y, shares, data.offset, data.intercept, data.cox_ties)


def first_entry(pulls: Floats, bounds: Ints, l1: Floats, weights: Floats) -> float:
    """The least lambda with ||(pulls_g - lambda l1_g)+|| <= lambda weights_g in every group.

    The left side is convex and falls with lambda, so Newton's steps rise to the root.
    """
    firsts, sizes = bounds[:-1], bounds[1:] - bounds[:-1]
    top = peak(pulls)
    pulls, by_column = pulls / top, l1.repeat(sizes)
    lam = float((np.maximum.reduceat(pulls, firsts) / (l1 + weights + 1e-300)).max())
    while True:
        excess = np.maximum(pulls - lam * by_column, 0.0)
        norms = np.sqrt(np.add.reduceat(excess * excess, firsts))
        slopes = weights + l1 * np.add.reduceat(excess, firsts) / (norms + 1e-300)
        step = float(((norms - lam * weights) / (slopes + 1e-300)).max())
        lam += max(step, 0.0)
        if step <= 1e-13 * lam:
            return lam * top
