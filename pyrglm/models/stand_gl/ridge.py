"""The ridged group lasso. It is the fixed point of a block update, and minimises nothing.

Along a group's principal directions, with singular values d, the update shrinks the group's
least-squares fit by d^2 / (d^2 + delta), and then takes a threshold off its norm.
"""

import math

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.designs.orthonormal import principal_design
from pyrglm.inputs.groups import Grouping
from pyrglm.models.groups.basis import Basis, centred_design
from pyrglm.models.groups.data import GroupData
from pyrglm.models.groups.path import Advance, GroupPath, finish_path
from pyrglm.solver.fixed_point import FixedPoint
from pyrglm.solver.path import Solutions
from pyrglm.solver.stopping import GOES_ON, NOT_CONVERGED

_USABLE = 0.1  # the path goes on past violations of up to so many yardsticks, and reports them


class RidgedSolver:
    """Follows a path as `GroupSolver` does. The sweeps work with weights that sum to 1."""

    def __init__(self, data: GroupData, grouping: Grouping, is_pen: Floats, alpha: float) -> None:
        design, values = principal_design(centred_design(data), grouping.order, grouping.bounds)
        total, self._alpha, self._is_pen = data.weights.sum(), alpha, is_pen
        self.basis, self.unit = Basis(design, design.bounds, design.ranks), 1 / math.sqrt(total)
        self._squares = total * values**2
        y = data.y if data.offset is None else data.y - data.offset
        self._sweeps = FixedPoint(design, design.bounds, y)
        self.start_scores = self._sweeps.start_scores
        norms = np.sqrt(np.add.reduceat(self.start_scores**2, design.bounds[:-1]))
        entries = norms / np.where(is_pen > 0, is_pen * np.sqrt(grouping.sizes), np.inf)
        self._floor = 1e-4 * (entries.max() or norms.max()) + 1e-300

    def trace(self, lambdas: Floats, kkt_tol: float, advance: Advance) -> GroupPath:
        sweeps, bounds, squares = self._sweeps, self.basis.bounds, self._squares
        yardsticks, verdict = np.maximum(lambdas * self.unit, self._floor), GOES_ON
        ridges = (1 - self._alpha) * self._is_pen.repeat(np.diff(bounds))
        kinks = self._alpha * self.unit * self._is_pen
        rows, violations = [], []
        for lam, yardstick in zip(lambdas.tolist(), yardsticks.tolist(), strict=True):
            shrinkage = squares / (squares + lam * ridges + 1e-300)
            thresholds = lam * kinks * np.sqrt(np.add.reduceat(shrinkage, bounds[:-1]))
            violations.append(sweeps.solve(lam, shrinkage, thresholds, kkt_tol * yardstick))
            if not violations[-1] <= max(max(kkt_tol, _USABLE) * yardstick, 100 * sweeps.noise):
                verdict = NOT_CONVERGED
                break
            rows.append(sweeps.solution.copy())
            if advance is not None:
                advance(1)
        beta, zeros = np.zeros((len(rows), len(sweeps.columns))), np.zeros(len(rows))
        for whole, row in zip(beta, rows, strict=True):
            whole[: len(row)] = row
        solved = Solutions(sweeps.columns, beta, zeros, zeros, np.array(violations), zeros, verdict)
        return finish_path(self.basis, solved, lambdas, yardsticks, kkt_tol, sweeps.noise)
