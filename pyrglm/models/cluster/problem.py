"""One set of rows with its clusters, and the solver of each penalty on it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from pyrglm.arrays import Floats, Ints, peak
from pyrglm.clustering.columns import centred_rows
from pyrglm.designs.orthonormal import orthonormal_design
from pyrglm.designs.rescaled import RescaledDesign
from pyrglm.inputs.groups import Grouping
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.groups.basis import Basis, centred_design, column_basis
from pyrglm.models.groups.data import GroupData
from pyrglm.models.groups.path import Advance, GroupPath, GroupSolver, response_for
from pyrglm.solver.path import PathSolver

_FULL_FROM = 10.0  # deviations; a column with such a mean is under 1% zeros


class Solver(NamedTuple):
    """`trace(lambdas, kkt_tol, advance)` gives a path on the columns of x."""

    lambda_max: float
    trace: Callable[[Floats, float, Advance], GroupPath]


class _LassoSolver(GroupSolver):
    """With no groups, the engine takes the lasso's own steps."""

    def __init__(self, data: GroupData, basis: Basis, path_length: int, unit: float) -> None:
        self.basis, self.unit, design = basis, unit, basis.design
        net = basis.penalty(np.zeros(1), 1.0)[0]
        self.engine = PathSolver(design, response_for(data, design.weights), net, None, path_length)
        pull = peak(self.engine.null.scores)
        self.lambda_max = pull / unit if pull > self.engine.null.score_noise else 0.0


class Problem:
    """The penalties act on beta / factor. A column that is constant has a factor of 0."""

    def __init__(self, data: GroupData, grouping: Grouping, standardize: bool) -> None:
        self.data, self.grouping, self.standardize = data, grouping, standardize
        self.centred = centred = centred_design(data)
        self.factor: Floats = centred.factor if standardize else np.sign(centred.scale)
        self.spreads: Floats = centred.scale * self.factor
        # Of the columns that vary; a cluster with none counts as one.
        self.sizes: Floats = np.maximum(np.bincount(grouping.codes, centred.scale > 0), 1.0)
        self._top = 1.0 if standardize else float(centred.scale.max()) or 1.0

    def lasso(self, length: int, columns: Ints | None = None) -> Solver:
        """On these columns, or on all."""
        design = self.centred
        if not self.standardize or (columns is not None and len(columns) < design.p):
            columns = np.arange(design.p) if columns is None else columns
            design = RescaledDesign(design, columns, self.factor / self._top, None)
        whole = np.array([0, design.p])
        solver = _LassoSolver(self.data, Basis(design, whole, whole[1:]), length, 1 / self._top)
        return Solver(solver.lambda_max, solver.trace)

    def sparse_group(self, length: int, alpha: float, weights: Floats) -> Solver:
        factor = None if self.standardize else self.factor / self._top
        basis = column_basis(self.centred, self.grouping, factor)
        terms = basis.penalty((1 - alpha) * weights, alpha)
        solver = GroupSolver(self.data, basis, terms, length, 1 / self._top)
        return Solver(solver.lambda_max, solver.trace)

    def orthonormal_group(self, length: int) -> Solver:
        design = orthonormal_design(self.centred, self.grouping.order, self.grouping.bounds, True)
        basis = Basis(design, design.bounds, design.ranks)
        solver = GroupSolver(self.data, basis, basis.penalty(np.sqrt(self.sizes)), length)
        return Solver(solver.lambda_max, solver.trace)

    def combined(self, recipes: csc_array) -> GroupData:
        """The data with the columns (x - origin) @ recipes."""
        x = self.data.matrix
        if not isinstance(x, np.ndarray):
            sparse = csc_array(self._less_origin(x) @ recipes)
            sparse.sort_indices()
            return self.data._replace(x=sparse, shared_gram=None)
        lines, by_line = np.empty((recipes.shape[1], len(x))), recipes.T
        for rows, tile in centred_rows(x, self._origin()):
            lines[:, rows] = by_line @ tile.T
        return self.data._replace(x=lines.T, shared_gram=None)

    def fourth_moments(self, factor: Floats) -> Floats:
        """For each cluster, the mean fourth power of the lengths of its centred, scaled rows."""
        x, shares, (_, _, order, bounds) = self.data.matrix, self.centred.weights, self.grouping
        sums, centres = csc_array((factor[order] ** 2, order, bounds)), self.centred.center
        if isinstance(x, np.ndarray):
            moments = np.zeros(len(bounds) - 1)
            for rows, tile in centred_rows(x, centres):
                moments += shares[rows] @ np.asarray(tile**2 @ sums) ** 2
            return moments
        # A row's squared length is that of a row of zeros, plus what its stored entries add.
        entries, centres = self._less_origin(x).copy(), centres - self._origin()
        entries.data *= entries.data - 2 * centres.repeat(np.diff(entries.indptr))
        zeros, added = centres**2 @ sums, entries @ sums
        return np.asarray(zeros**2 + 2 * zeros * (shares @ added) + shares @ added.power(2))

    def spread(self, solver: Solver, recipes: csc_array) -> Solver:
        """From a solver on the `combined` columns to one on those of x."""

        def trace(lambdas: Floats, kkt_tol: float, advance: Advance) -> GroupPath:
            path = solver.trace(lambdas, kkt_tol, advance)
            a0, used, values = path.coefficients
            chosen = recipes[:, used]
            columns = np.unique(chosen.indices[chosen.data != 0]).astype(np.int64)
            beta = chosen[columns] @ values
            a0 = a0 - self._origin()[columns] @ beta
            return path._replace(coefficients=Coefficients(a0, columns, beta))

        return Solver(solver.lambda_max, trace)

    def _origin(self) -> Floats:
        """The means, which would swamp a sum's digits; for sparse x, those of its full columns."""
        means = self.centred.center
        if isinstance(self.data.x, np.ndarray):
            return means
        return np.where(np.abs(means) > _FULL_FROM * self.centred.scale, means, 0.0)

    def _less_origin(self, x: csc_array) -> csc_array:
        if not (origin := self._origin()).any():
            return x
        return csc_array(x - csc_array(np.ones((x.shape[0], 1))) @ csc_array(origin[None]))
