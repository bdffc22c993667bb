"""grpreg's conventions around the solver: the penalty's terms, the lambdas, and the path's end."""

from functools import cached_property

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.groups import Grouping, grouping_of
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.groups.basis import Basis, centred_design, column_basis, orthonormal_basis
from pyrglm.models.groups.data import GroupData
from pyrglm.models.groups.grid import log_spaced
from pyrglm.models.groups.path import Advance, GroupPath, GroupSolver
from pyrglm.models.grpreg.bridge import dense_start
from pyrglm.models.grpreg.penalty import Penalty
from pyrglm.models.grpreg.request import Request
from pyrglm.models.grpreg.responses import stack_groups
from pyrglm.models.grpreg.settings import Grid, StopReason
from pyrglm.penalties import shapes
from pyrglm.solver import stopping
from pyrglm.solver.path import Censor

_KINDS = {
    "grLasso": shapes.LASSO,
    "grMCP": shapes.MCP,
    "grSCAD": shapes.SCAD,
    "gel": shapes.GEL,
    "cMCP": shapes.CMCP,
    "gBridge": shapes.BRIDGE,
}
_TOO_MANY_GROUPS = stopping.TOO_MANY_EVER
STOP_REASONS: dict[int, StopReason] = {
    stopping.GOES_ON: "complete",
    stopping.SATURATED: "saturated",
    stopping.TOO_MANY: "dfmax",
    _TOO_MANY_GROUPS: "gmax",
    stopping.NOT_CONVERGED: "not converged",
}
_SATURATED_FROM = 0.99  # of the null deviance explained
_RATIO_BEFORE_ZERO = 1e-3


class GrpregModel:
    """Solves from the largest lambda down, or for the group bridge, from the smallest up."""

    # `solve` sets these, for the result and the folds.
    solver: GroupSolver
    multipliers: Floats
    places: Ints  # of the lambdas, as they are solved, in the order that the result shows

    def __init__(self, request: Request) -> None:
        self.data, self.multipliers = request.data, request.multipliers
        self.penalty, self._grid = request.settings.penalty, request.settings.grid
        self._groups = stack_groups(request.settings.groups, request.settings.response_count)
        self._run = request.run

    def solve(self, advance: Advance) -> GroupPath:
        basis = basis_for(self.data, self._groups, self.penalty)
        ranks = basis.ranks[: len(self.multipliers)]
        default = 1.0 if self.penalty.is_bilevel else np.sqrt(ranks)
        self.multipliers = np.where(np.isnan(self.multipliers), default, self.multipliers)
        self.solver = self._solver(self.data, basis)
        lambdas = _lambdas(self._grid, self.penalty, self.data.family, self.solver.lambda_max)
        lambdas[0] += self._grid.first_raise
        self.places = (lambdas if self.penalty.name == "gBridge" else -lambdas).argsort(
            kind="stable"
        )
        return self._trace(self.data, self.solver, lambdas[self.places], advance)

    def solve_fold(self, training: GroupData, full: GroupPath, advance: Advance) -> GroupPath:
        solver = self._solver(training, basis_for(training, self._groups, self.penalty))
        path = self._trace(training, solver, full.lambda_, advance)
        if training.family != "cox":
            return path
        _, columns, values = path.coefficients  # all folds take the centre of the full data
        a0 = -(self._centres[columns] @ values)
        return path._replace(coefficients=Coefficients(a0, columns, values))

    @cached_property
    def _centres(self) -> Floats:
        return centred_design(self.data).center

    def strengths(self, basis: Basis) -> Floats:
        """The multiplier of each group of a basis, which may have one more for constant columns."""
        if len(basis.ranks) == len(self.multipliers):
            return self.multipliers
        return np.append(self.multipliers, 1.0)

    def _solver(self, data: GroupData, basis: Basis) -> GroupSolver:
        penalty, strengths = self.penalty, self.strengths(basis)
        kinks, ridge = penalty.alpha * strengths, (1 - penalty.alpha) * strengths
        if penalty.is_bilevel:
            net, groups = basis.penalty(np.zeros(len(kinks)), kinks, ridge)
        else:
            net, groups = basis.penalty(kinks, 0.0, ridge)
        groups = groups._replace(shape=_shape(penalty, data.family))
        return GroupSolver(data, basis, (net, groups), self._run.path_length)

    def _trace(
        self, data: GroupData, solver: GroupSolver, lambdas: Floats, advance: Advance
    ) -> GroupPath:
        tolerance, engine = self._run.kkt_tol, solver.engine
        if self.penalty.name == "gBridge":
            return solver.trace(lambdas, tolerance, advance, start=dense_start(data, solver))
        rule = stopping.NEVER
        if data.family != "gaussian":
            excess = max(engine.null.bare_value - engine.response.saturated, 1e-300)
            rule = rule._replace(
                earliest=1,
                largest_ratio=_SATURATED_FROM,
                null_value=engine.null.bare_value,
                null_excess=excess,
            )
        path = solver.trace(
            lambdas, tolerance, advance, rule, self._censor(solver.basis), None, self._grid.dfmax
        )
        is_past = path.solved.verdict == stopping.SATURATED and len(path.lambda_) > 1
        return _without_last(path) if is_past else path

    def _censor(self, basis: Basis) -> Censor | None:
        dfmax, gmax, strengths = self._grid.dfmax, self._grid.gmax, self.strengths(basis)
        if dfmax >= basis.design.p and gmax >= len(strengths):
            return None

        def censor(columns: Ints, solutions: Floats) -> tuple[int, int]:
            groups = basis.bounds.searchsorted(columns, "right") - 1
            is_in = (solutions != 0) & (strengths[groups] > 0)
            starts = np.flatnonzero(np.diff(groups, prepend=-1))
            too_many = is_in.sum(axis=1) > dfmax
            is_over = too_many | (np.logical_or.reduceat(is_in, starts, axis=1).sum(axis=1) > gmax)
            if not is_over.any():
                return len(solutions), stopping.GOES_ON
            first = int(is_over.argmax())
            return first + 1, stopping.TOO_MANY if too_many[first] else _TOO_MANY_GROUPS

        return censor


def basis_for(data: GroupData, groups: Grouping, penalty: Penalty) -> Basis:
    if not penalty.is_bilevel:
        return orthonormal_basis(data, groups)
    design = centred_design(data)
    basis = column_basis(design, groups)
    if penalty.name == "cMCP":  # it counts a group's columns, so constant ones leave their groups
        leaves, last = (design.factor == 0) & (basis.ranks[groups.codes] > 0), len(groups.levels)
        if np.count_nonzero(leaves):
            codes = np.where(leaves, last, groups.codes)
            return column_basis(design, grouping_of(codes, np.arange(last + 1)))
    return basis


def _shape(penalty: Penalty, family: str) -> shapes.Shape:
    if penalty.name == "grLasso" and penalty.alpha == 1:
        return shapes.Shape()  # the stretch cancels
    rescaling = shapes.FIXED
    if family == "poisson":
        rescaling = shapes.LARGEST_MEAN
    elif family == "cox" and penalty.is_bilevel:
        rescaling = shapes.HAZARD
    stretch = 0.25 if family == "binomial" else 1.0
    return shapes.Shape(_KINDS[penalty.name], penalty.gamma, penalty.tau, stretch, rescaling)


def _lambdas(grid: Grid, penalty: Penalty, family: str, lambda_max: float) -> Floats:
    """In the order that the result shows."""
    if grid.lambda_ is not None:
        return grid.lambda_.copy()
    if is_bridge := penalty.name == "gBridge":
        guess = (0.35 if family == "gaussian" else 0.2) ** (1 - penalty.gamma) / penalty.gamma
        lambda_max = grid.lambda_max or lambda_max * guess
    if lambda_max == 0:
        return np.zeros(1)
    ends_at_zero = grid.lambda_min == 0 and grid.nlambda > 1
    ratio, count = grid.lambda_min or _RATIO_BEFORE_ZERO, grid.nlambda - ends_at_zero
    if grid.log_lambda:
        lambdas = log_spaced(lambda_max, ratio, count)
    else:
        lambdas = np.linspace(lambda_max, ratio * lambda_max, count)
    lambdas = np.append(lambdas, 0.0) if ends_at_zero else lambdas
    return lambdas[::-1].copy() if is_bridge else lambdas


def _without_last(path: GroupPath) -> GroupPath:
    (a0, columns, values), solved = path.coefficients, path.solved
    shortfall = path.shortfall
    return GroupPath(
        path.lambda_[:-1],
        Coefficients(a0[:-1], columns, values[:, :-1]),
        path.kkt[:-1],
        solved._replace(beta=solved.beta[:-1], values=solved.values[:-1]),
        None if shortfall is None or shortfall.lambda_ == path.lambda_[-1] else shortfall,
    )
