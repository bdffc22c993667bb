"""standGL's conventions around the solver: no centring, and a loss that is a sum over rows."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.groups import Grouping, per_group, read_groups
from pyrglm.inputs.options import choice, number
from pyrglm.models.groups.basis import orthonormal_basis
from pyrglm.models.groups.data import GroupData, read_data
from pyrglm.models.groups.grid import read_grid
from pyrglm.models.groups.path import Advance, GroupPath, GroupSolver
from pyrglm.models.groups.run import read_run
from pyrglm.models.stand_gl.ridge import RidgedSolver
from pyrglm.warn import warn

_FAMILIES = {"linear": "gaussian", "logit": "binomial", "ridge": "gaussian"}


class StandGlModel:
    """A call of `stand_gl` or `cv_stand_gl`, read and checked."""

    def __init__(self, name: str, arguments: Mapping[str, Any]) -> None:
        self.family = choice(arguments["family"], "family", _FAMILIES)
        self.alpha = number(arguments["alpha"], "alpha", 0, 1)
        number(arguments["maxit"], "maxit", 0)
        self.grid = read_grid(arguments, "nlam", "min_lam_frac", "lam_path")
        self.run = read_run(name, self.grid.length, arguments, "thresh")
        rows = arguments["x"], arguments["y"], _FAMILIES[self.family], arguments["weights"]
        self.data = data = read_data(*rows, arguments["offset"], False)
        if self.family == "ridge":
            self.data = data.loaded('family="ridge"')
        self.grouping = read_groups(arguments["index"], "index", data.columns, data.x.shape[1])
        self.is_pen = _read_is_pen(arguments["is_pen"], self.grouping)
        self._weights = self.is_pen * np.sqrt(self.grouping.sizes)

    def solve(self, advance: Advance) -> GroupPath:
        """As in R, the path starts from the scores at 0: no group is fitted first."""
        solver = self._solver(self.data)
        if isinstance(solver, GroupSolver) and solver.engine.null.score_noise == np.inf:
            warn("The unpenalised groups separate the classes, so no finite optimum exists.")
        norms = np.sqrt(np.add.reduceat(solver.start_scores**2, solver.basis.bounds[:-1]))
        largest = (norms / np.where(self._weights > 0, self._weights, np.inf)).max() / solver.unit
        return solver.trace(self.grid.lambdas(float(largest)), self.run.kkt_tol, advance)

    def solve_fold(self, training: GroupData, full: GroupPath, advance: Advance) -> GroupPath:
        return self._solver(training).trace(full.lambda_, self.run.kkt_tol, advance)

    def _solver(self, data: GroupData) -> GroupSolver | RidgedSolver:
        if self.family == "ridge":
            return RidgedSolver(data, self.grouping, self.is_pen, self.alpha)
        basis, unit = orthonormal_basis(data, self.grouping), 1 / math.sqrt(data.weights.sum())
        return GroupSolver(data, basis, basis.penalty(self._weights), self.grid.length, unit)


def _read_is_pen(value: Any, grouping: Grouping) -> Floats:
    """By sorted label, from a vector in the order of first appearance, or a dict by label."""
    at = grouping.by_appearance()
    return per_group(value, "is_pen", grouping.levels[at], 1.0, "group")[at.argsort()]
