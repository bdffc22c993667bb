"""The fixed point of the update in `block_sweeps`, from one lambda to the next."""

import math

import numpy as np

from pyrglm.arrays import Floats, Ints, runs
from pyrglm.designs import Design
from pyrglm.solver.anderson import empty_anderson
from pyrglm.solver.block_sweeps import Blocks, GramResidual, RowResidual, settle

_LARGEST_MATRIX = 2000  # columns
_ENTRIES_PER_ROUND = 200_000_000  # that compiled code may read before Python takes its turn
_FEWEST_SWEEPS = 60  # that a round is allowed
_MOST_ROUNDS = 500  # at one lambda
_DAMPING = 1e-11


class FixedPoint:
    """Solves one lambda after another. `solution` is on `columns`, which only grow."""

    def __init__(self, design: Design, bounds: Ints, y: Floats) -> None:
        self._design, self._firsts, self._sizes = design, bounds[:-1], np.diff(bounds)
        weighted = design.weights * y
        self.start_scores = self._scores = design.scores(weighted)
        self.noise = 1e-15 * math.sqrt(weighted @ y) + 1e-300
        self._is_held, self._groups = np.zeros(len(self._sizes), bool), np.empty(0, np.int64)
        self.columns, self._edges = np.empty(0, np.int64), np.zeros(1, np.int64)
        self._anderson, self._rows = empty_anderson(design.p), np.zeros((3, design.p))
        self._past, self._knots = np.zeros((3, design.p)), [np.inf, np.inf]
        self.solution = self._past[0, :0]
        self._residual: GramResidual | RowResidual
        if design.p <= min(design.n, _LARGEST_MATRIX):
            gram = design.gram(np.arange(design.p))
            self._residual = GramResidual(gram, self._scores, np.empty(design.p))
        else:
            storage, scratch = design.storage(design.p), np.empty((2, design.n))
            self._residual = RowResidual(storage, design.shift, design.weights, weighted, *scratch)

    def solve(self, lam: float, shrinkage: Floats, thresholds: Floats, tolerance: float) -> float:
        """Returns the longest move that the update would still make in one group."""
        tolerance = max(tolerance, 10 * self.noise)
        goal, rounds, before = 0.1 * tolerance, 0, None
        self._hold(self._moves(shrinkage, thresholds) > 0)
        self._extrapolate(lam)
        while True:
            held = self.columns
            blocks = Blocks(held, self._edges, shrinkage[held], thresholds[self._groups])
            is_settled, rounds = self._sweep(blocks, max(goal, self.noise)), rounds + 1
            moves = self._moves(shrinkage, thresholds)
            worst = float(moves.max())
            is_rounding = goal <= self.noise and worst <= 100 * self.noise
            if not worst > 0.5 * tolerance or is_rounding or rounds >= _MOST_ROUNDS:
                return worst
            if before is not None and worst > before[0]:  # Newton's step did harm
                self.solution[:], before = before[1], None
            elif self._hold(moves > 0):
                before = None
            elif is_settled:
                goal, before = 0.5 * goal, None
            else:
                before = worst, self.solution.copy()
                self._newton_step(blocks)

    def _sweep(self, blocks: Blocks, goal: float) -> bool:
        """Sweep for about as long as Newton's step would take. Returns whether the goal was met."""
        residual, size = self._residual, len(self.columns) + 1
        most = max(min(size, _ENTRIES_PER_ROUND // (size * len(residual.start))), _FEWEST_SWEEPS)
        count = settle(residual, blocks, self._anderson, self.solution, self._rows, goal, most)
        is_gram = isinstance(residual, GramResidual)
        self._scores = residual.current if is_gram else self._design.scores(residual.current)
        return count < most

    def _newton_step(self, blocks: Blocks) -> None:
        """For badly conditioned problems. In each group that is not 0, it solves the linear part of

        scores = b (1 + threshold / ||b||) / shrinkage - b.
        """
        beta, residual, sizes = self.solution, self._residual, np.diff(blocks.edges)
        norms = np.sqrt(np.add.reduceat(beta * beta, blocks.edges[:-1])).repeat(sizes)
        if not 0 < len(free := norms.nonzero()[0]) <= _LARGEST_MATRIX:
            return
        columns, groups = self.columns[free], np.arange(len(sizes)).repeat(sizes)[free]
        b, unit, shrinkage = beta[free], beta[free] / norms[free], blocks.shrinkage[free]
        pull = blocks.thresholds[groups] / norms[free] / shrinkage
        diagonal = 1 / shrinkage - 1 + pull
        if isinstance(residual, GramResidual):
            jacobian = residual.gram[np.ix_(columns, columns)]
        else:
            jacobian = self._design.gram(columns)
        jacobian -= np.outer(pull * unit, unit) * (groups[:, None] == groups)
        jacobian.flat[:: len(free) + 1] += diagonal + _DAMPING
        step = np.linalg.solve(jacobian, self._scores[columns] - diagonal * b)
        # Stop where the first group with a threshold passes 0.
        inward = np.bincount(groups, -step * unit * (pull > 0) / norms[free])
        beta[free] += step / max(inward.max(), 1.0)

    def _moves(self, shrinkage: Floats, thresholds: Floats) -> Floats:
        """How far the update would move each group, if the others stood still."""
        fit = self._scores.copy()
        fit[self.columns] += self.solution
        fit *= shrinkage
        norms = np.sqrt(np.add.reduceat(fit * fit, self._firsts))
        fit *= (np.maximum(norms - thresholds, 0.0) / (norms + 1e-300)).repeat(self._sizes)
        fit[self.columns] -= self.solution
        return np.sqrt(np.add.reduceat(fit * fit, self._firsts))

    def _hold(self, wanted: np.ndarray) -> bool:
        """Returns whether any of these groups was new."""
        if not len(groups := (wanted & ~self._is_held).nonzero()[0]):
            return False
        self._is_held[groups], sizes = True, self._sizes[groups]
        new = runs(self._firsts[groups], sizes)
        if isinstance(self._residual, RowResidual):
            self._design.place(self._residual.storage, new, new)
        self._groups, self.columns = np.append(self._groups, groups), np.append(self.columns, new)
        self._edges = np.append(self._edges, self._edges[-1] + sizes.cumsum())
        self.solution = self._past[0, : len(self.columns)]
        return True

    def _extrapolate(self, lam: float) -> None:
        """Start on the line through the last two solutions, if the step is like the last."""
        (last, earlier), past = self._knots, self._past[:, : len(self.columns)]
        past[2], past[1] = past[1], past[0]
        if 0 < last - lam <= 2 * (earlier - last) < np.inf:
            past[0] += (past[1] - past[2]) * ((last - lam) / (earlier - last))
        self._knots = [lam, last]
