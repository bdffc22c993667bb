"""SGL's conventions around the solver: its scale, its divisor of the loss, and its folds."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.groups import read_groups
from pyrglm.inputs.options import choice, flag, number
from pyrglm.models.groups.basis import Basis, centred_design, column_basis
from pyrglm.models.groups.data import GroupData, read_data
from pyrglm.models.groups.grid import read_grid
from pyrglm.models.groups.path import Advance, GroupPath, GroupSolver
from pyrglm.models.groups.run import read_run

_FAMILIES = {"linear": "gaussian", "logit": "binomial", "cox": "cox"}
_INERT = ("maxit", "gamma", "step", "reset")  # these only steer R's algorithm


class XTransform(NamedTuple):
    """`beta` goes with the columns (x - x_means) / x_scale."""

    x_means: Floats
    x_scale: Floats


class SglModel:
    """A call of `sgl` or `cv_sgl`, read and checked. `solve` comes before the folds."""

    transform: XTransform

    def __init__(self, name: str, arguments: Mapping[str, Any]) -> None:
        self.type = choice(arguments["type"], "type", _FAMILIES)
        self.alpha = number(arguments["alpha"], "alpha", 0, 1)
        self.standardize = flag(arguments["standardize"], "standardize")
        for inert in _INERT:
            number(arguments[inert], inert, 0)
        self.grid = read_grid(arguments, "nlam", "min_frac", "lambdas")
        self.run = read_run(name, self.grid.length, arguments, "thresh")
        rows = arguments["x"], arguments["y"], _FAMILIES[self.type], arguments["weights"]
        self.data = data = read_data(*rows, arguments["offset"], True, arguments["cox_ties"])
        self.grouping = read_groups(arguments["index"], "index", data.columns, data.x.shape[1])

    def solve(self, advance: Advance) -> GroupPath:
        centred, root = centred_design(self.data), math.sqrt(np.add.reduce(self.data.weights))
        self._varies = centred.scale > 0
        scale = np.where(self._varies & self.standardize, centred.scale * root, 1.0)
        self.transform = XTransform(centred.center, scale)
        if self.standardize:
            solver = self._solver(self.data, column_basis(centred, self.grouping), 1 / root)
        else:
            factor, top = self._factor(centred.scale)
            solver = self._solver(self.data, column_basis(centred, self.grouping, factor), top)
        return solver.trace(self.grid.lambdas(solver.lambda_max), self.run.kkt_tol, advance)

    def solve_fold(self, training: GroupData, full: GroupPath, advance: Advance) -> GroupPath:
        """As in R, x keeps the scale of all rows, and a linear fit keeps their means as well."""
        centred, means, level = centred_design(training), self.transform.x_means, 0.0
        spreads, centres = centred.scale, None
        if self.type == "linear":
            spreads, centres = np.hypot(spreads, centred.center - means), means
            level = float(full.solved.intercepts[0])
            response = training.response._replace(values=training.y - level)
            training = training._replace(response=response, intercept=False)
        factor, top = self._factor(spreads)
        solver = self._solver(training, column_basis(centred, self.grouping, factor, centres), top)
        path = solver.trace(full.lambda_, self.run.kkt_tol, advance)
        if self.type == "logit":
            return path
        _, columns, values = path.coefficients
        about_means = path.coefficients._replace(a0=level - means[columns] @ values)
        return path._replace(coefficients=about_means)

    def _factor(self, spreads: Floats) -> tuple[Floats, float]:
        """SGL's own columns, all divided by `top`, so that the largest has a mean square of 1."""
        factor = (self._varies & (spreads > 0)) / self.transform.x_scale
        top = float((spreads * factor).max()) or 1.0
        return factor / top, top

    def _solver(self, data: GroupData, basis: Basis, top: float) -> GroupSolver:
        terms = basis.penalty((1 - self.alpha) * np.sqrt(self.grouping.sizes), self.alpha)
        return GroupSolver(data, basis, terms, self.grid.length, counted_share(data) / top)


def counted_share(data: GroupData) -> float:
    """SGL's divisor over the total weight. It leaves out rows censored before the first event."""
    if data.family != "cox":
        return 1.0
    time, strata = data.y[:, 1], data.y[:, 3].astype(np.int64)
    first, fails = np.full(strata.max() + 1, np.inf), data.y[:, 2] * data.weights > 0
    np.minimum.at(first, strata[fails], time[fails])
    return float(data.shares @ (time >= first[strata]))
