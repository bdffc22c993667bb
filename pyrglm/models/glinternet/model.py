"""glinternet's conventions around the solver: its arguments, its scale and its lambdas."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.designs.pair_design import PairDesign
from pyrglm.designs.pair_variables import GROUP_WEIGHTS
from pyrglm.families import log_linear
from pyrglm.inputs.frames import require_same_index
from pyrglm.inputs.options import choice, number, whole_number
from pyrglm.models.glinternet.coding import read_coding
from pyrglm.models.glinternet.pairs import read_candidates
from pyrglm.models.glinternet.solutions import Scaling, Solutions, scaling_of
from pyrglm.models.groups.data import GroupData, read_data
from pyrglm.models.groups.grid import Grid, read_grid
from pyrglm.models.groups.path import Advance, response_for
from pyrglm.models.groups.run import read_run
from pyrglm.models.running import Shortfall, accuracy_reached, yardsticks_for
from pyrglm.solver import path as engine
from pyrglm.solver.pair_limit import LimitedScreen
from pyrglm.solver.pair_screen import PairScreen
from pyrglm.solver.stopping import GOES_ON, NEVER, TOO_MANY

_FAMILIES = ("gaussian", "binomial", "poisson", "cox")
# The engine also holds violations under the tolerance times the largest entry of the gradient,
# which in a group is only a part of lambda. This widens that limit, and leaves the one by lambda.
_GRADIENT_ALLOWANCE = 3.0


class PairPath(NamedTuple):
    """One entry for each lambda that was solved."""

    lambda_: Floats
    coefficients: Solutions
    objective: Floats
    kkt: Floats
    verdict: int
    shortfall: Shortfall | None


class GlinternetModel:
    """A call of `glinternet` or `cv_glinternet`, read and checked."""

    def __init__(self, name: str, arguments: Mapping[str, Any]) -> None:
        family = choice(arguments["family"], "family", _FAMILIES)
        number(arguments["max_iter"], "max_iter", 0)
        whole_number(arguments["num_cores"], "num_cores", 1)
        self.screen_limit, self._to_find = (
            None if arguments.get(key) is None else whole_number(arguments[key], key, 1)
            for key in ("screen_limit", "num_to_find")
        )
        self._grid = _read_grid(arguments)
        run = read_run(name, self._grid.length, arguments, "tol")
        y, weights, offset = (arguments[key] for key in ("y", "weights", "offset"))
        require_same_index(x=arguments["x"], y=y, weights=weights, offset=offset)
        self.coding, x = read_coding(arguments["x"], arguments["num_levels"])
        self.data = read_data(x, y, family, weights, offset, True, arguments["cox_ties"])
        self.candidates = read_candidates(
            arguments["interaction_candidates"], arguments["interaction_pairs"], self.coding
        )
        p = x.shape[1]
        self.run = run._replace(effort=p + 20)
        if self.candidates.listed is not None or (self.screen_limit or p) >= p:
            self.screen_limit = None

    def solve(self, advance: Advance) -> PairPath:
        return self._solve(self.data, None, advance)

    def solve_fold(self, training: GroupData, full: PairPath, advance: Advance) -> PairPath:
        """As in R, a fold standardises its own rows."""
        return self._solve(training, full.lambda_, advance)

    def _lambdas(self, largest: float) -> Floats:
        """As in R, a single value is joined by the least lambda that selects nothing."""
        grid = self._grid
        if grid.given is not None and len(grid.given) == 1 and largest:
            grid = grid._replace(given=np.append(grid.given, largest))
        return grid.lambdas(largest)

    def _solve(self, data: GroupData, lambdas: Floats | None, advance: Advance) -> PairPath:
        data = _weighted_rows(data)
        x, shares = np.asarray(data.x), data.shares
        scaling = scaling_of(x, shares, self.candidates.layout, self.coding.order)
        problem = scaling.variables(x), shares, response_for(data, shares), self.candidates
        if self.screen_limit is None:
            screen = PairScreen(*problem, self._grid.length)
        else:
            screen = LimitedScreen(*problem, self._grid.length, self.screen_limit)
        # The solver's columns have unit variance where R's have unit norm.
        unit, solver = math.sqrt(data.weights.sum()), screen.engine
        lambdas = self._lambdas(screen.largest / unit) if lambdas is None else lambdas
        scaled, tolerance = lambdas * unit, self.run.kkt_tol
        yardsticks = yardsticks_for(scaled, screen.largest)
        censor = None if self._to_find is None else _censor(screen.design, self._to_find)
        # R's indicators are not centred, so their conditions take on an intercept's violation too.
        narrowing = _GRADIENT_ALLOWANCE * (1 + solver.held.first)
        accuracy = yardsticks / narrowing, _GRADIENT_ALLOWANCE * tolerance
        course = engine.Course(scaled, *accuracy, NEVER, censor, advance)
        solved = screen.trace(course) if screen.largest else solver.stay(course)
        kkt, shortfall = accuracy_reached(
            solved.violations, lambdas, yardsticks, tolerance, solver.gradient_noise
        )
        solutions, count = _solutions(scaling, screen.design, solved, unit), len(solved.beta)
        objective = solved.values + lambdas[:count] * solutions.norms.sum(axis=0)
        if data.family == "cox":  # the solver's risk sets add up shares, and not weights
            objective += (shares @ data.y[:, 2]) * math.log(data.weights.sum())
        elif data.family == "poisson":  # the solver's loss is half the deviance
            objective += shares @ (data.y * (1 - log_linear.logs(data.y)))
        return PairPath(
            lambdas[:count].copy(), solutions, objective, kkt[:count], solved.verdict, shortfall
        )


def _read_grid(arguments: Mapping[str, Any]) -> Grid:
    grid = read_grid(arguments, "n_lambda", "lambda_min_ratio", "lambda_")
    if (given := grid.given) is None:
        return grid
    if not given.all():
        raise ValueError(f"lambda_ must be positive, but position {given.argmin()} is 0.")
    if (rises := given[1:] > given[:-1]).any():
        k = rises.argmax() + 1
        raise ValueError(
            f"lambda_ must not increase, but position {k} is {given[k]:g}, after {given[k - 1]:g}."
        )
    return grid._replace(length=max(len(given), 2))


def _weighted_rows(data: GroupData) -> GroupData:
    if len(rows := data.weights.nonzero()[0]) == len(data.weights):
        return data
    return data._replace(
        x=np.asarray(data.x)[rows],
        response=data.response._replace(values=data.y[rows]),
        weights=data.weights[rows],
        offset=None if data.offset is None else data.offset[rows],
    )


def _group_norms(design: PairDesign, columns: Ints, beta: Floats) -> tuple[Ints, Floats]:
    """Where each group starts among these columns, and its norm in each solution."""
    firsts = np.diff(design.groups[columns], prepend=-1).nonzero()[0]
    return firsts, np.sqrt(np.add.reduceat(np.square(beta), firsts, axis=1))


def _censor(design: PairDesign, to_find: int) -> engine.Censor:
    def censor(columns: Ints, beta: Floats) -> tuple[int, int]:
        firsts, norms = _group_norms(design, columns, beta)
        one, other = design.variables.layout.members(design.groups[columns[firsts]])
        is_enough = np.count_nonzero(norms * (one != other), axis=1) >= to_find
        return (int(is_enough.argmax()) + 1, TOO_MANY) if is_enough.any() else (len(beta), GOES_ON)

    return censor


def _solutions(
    scaling: Scaling, design: PairDesign, solved: engine.Solutions, unit: float
) -> Solutions:
    firsts, norms = _group_norms(design, solved.columns, solved.beta)
    is_used, sizes = norms.any(axis=0), np.diff(firsts, append=len(solved.columns))
    groups, kept = design.groups[solved.columns[firsts[is_used]]], is_used.repeat(sizes)
    columns, beta = solved.columns[kept], solved.beta.T[kept]
    return Solutions(
        scaling,
        solved.intercepts + design.scaling[1, columns] @ beta,
        groups,
        norms.T[is_used] * (unit * GROUP_WEIGHTS[scaling.layout.kinds(groups), None]),
        np.append(0, sizes[is_used].cumsum()),
        design.terms[columns],
        design.cells[columns],
        beta * design.scaling[0, columns, None],
    )
