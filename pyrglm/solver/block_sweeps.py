"""The fixed point of a shrink-and-threshold update of orthonormal groups, for squared error.

Group g's update is b_g = u (1 - threshold_g / ||u||)+, where u is the shrinkage times the
least-squares fit to the residual without g. Sweeps over the groups are mixed by Anderson's method.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import inner, kernel, with_methods
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import add_scaled, assign, dot, fill, summed
from pyrglm.designs import Design
from pyrglm.designs.columns import Storage
from pyrglm.designs.lines import add_lines
from pyrglm.solver.anderson import Anderson, empty_anderson

_LARGEST_GRAM = 2000  # columns
_ENTRIES_PER_CALL = 200_000_000  # that compiled code may read before Python takes its turn
_SWEEPS_PER_CALL = (50, 2000)  # the fewest and the most that are allowed
_MOST_SWEEPS = 200_000  # at one lambda
_PATIENCE = 12  # sweeps with no gain, after which the mixing starts afresh


@with_methods
class GramResidual(NamedTuple):
    """The residual's products with all the columns, kept up by their Gram matrix."""

    gram: Floats
    start: Floats
    current: Floats

    def start_over(self) -> None:
        assign(self.current, self.start)

    def project(self, columns: Ints, out: Floats) -> None:
        assign(out, self.current[columns[0] :])

    def take_off(self, columns: Ints, moves: Floats) -> None:
        for j in range(len(moves)):
            put(moves, j, -get(moves, j))
        add_lines(self.gram, columns, moves, 0, self.current)


@with_methods
class RowResidual(NamedTuple):
    """The weighted residual itself. Each column is its own line of the storage."""

    storage: Storage
    shift: Floats
    weights: Floats
    start: Floats
    current: Floats
    fitted_move: Floats  # scratch

    def start_over(self) -> None:
        assign(self.current, self.start)

    def project(self, columns: Ints, out: Floats) -> None:
        self.storage.dots(columns, 0, self.current, out)
        add_scaled(out, summed(self.current), self.shift[columns[0] :])

    def take_off(self, columns: Ints, moves: Floats) -> None:
        fill(self.fitted_move, dot(moves, self.shift[columns[0] :]))
        self.storage.add(columns, moves, 0, self.fitted_move)
        for i in range(len(self.current)):
            put(
                self.current,
                i,
                get(self.current, i) - get(self.weights, i) * get(self.fitted_move, i),
            )


class Blocks(NamedTuple):
    """The groups that are held: group g is columns[edges[g]:edges[g + 1]]."""

    columns: Ints
    edges: Ints
    shrinkage: Floats
    thresholds: Floats


@inner
def _sweep(residual: Any, blocks: Blocks, beta: Floats, scratch: Floats) -> float:
    """Update each group in turn. Returns the length of the whole move."""
    columns, edges, distance = blocks.columns, blocks.edges, 0.0
    residual.start_over()
    for g in range(len(edges) - 1):
        own, moves = beta[edges[g] : edges[g + 1]], scratch[: edges[g + 1] - edges[g]]
        if dot(own, own) > 0:
            assign(moves, own)
            residual.take_off(columns[edges[g] : edges[g + 1]], moves)
    for g in range(len(edges) - 1):
        own, moves = beta[edges[g] : edges[g + 1]], scratch[: edges[g + 1] - edges[g]]
        residual.project(columns[edges[g] : edges[g + 1]], moves)
        for j in range(len(own)):
            put(moves, j, (get(moves, j) + get(own, j)) * get(blocks.shrinkage, edges[g] + j))
        share = max(1 - blocks.thresholds[g] / (math.sqrt(dot(moves, moves)) + 1e-300), 0.0)
        for j in range(len(own)):
            new = share * get(moves, j)
            put(moves, j, new - get(own, j))
            put(own, j, new)
        step = dot(moves, moves)
        if step > 0:
            distance += step
            residual.take_off(columns[edges[g] : edges[g + 1]], moves)
    return math.sqrt(distance)


@kernel
def _settle(
    residual: Any,
    blocks: Blocks,
    anderson: Anderson,
    beta: Floats,
    rows: Floats,
    goal: float,
    most: int,
) -> int:
    """Sweep until a move is at most `goal`. It ends on a plain sweep, and returns their count."""
    before, best = rows[0][: len(beta)], rows[1][: len(beta)]
    seen, idle, shortest = 0, 0, np.inf
    for count in range(1, most):
        assign(before, beta)
        distance = _sweep(residual, blocks, beta, rows[2])
        if distance <= goal:
            return count
        idle += 1
        if distance < shortest:
            assign(best, beta)
            idle, shortest = 0, distance
        if idle < _PATIENCE and distance < 100 * shortest:
            anderson.mix(seen, before, beta)
            seen += 1
        else:
            assign(beta, best)
            seen, idle, shortest = 0, 0, np.inf
    _sweep(residual, blocks, beta, rows[2])
    return most


class BlockSweeps:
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
        if design.p <= min(design.n, _LARGEST_GRAM):
            gram = design.gram(np.arange(design.p))
            self._residual = GramResidual(gram, self._scores, np.empty(design.p))
        else:
            storage, scratch = design.storage(design.p), np.empty((2, design.n))
            self._residual = RowResidual(storage, design.shift, design.weights, weighted, *scratch)

    def solve(self, lam: float, shrinkage: Floats, thresholds: Floats, tolerance: float) -> float:
        """Returns the longest move that the update would still make in one group."""
        tolerance, residual = max(tolerance, 10 * self.noise), self._residual
        goal, sweeps = 0.1 * tolerance, 0
        self._hold(self._moves(shrinkage, thresholds) > 0)
        self._extrapolate(lam)
        while True:
            blocks = Blocks(
                self.columns, self._edges, shrinkage[self.columns], thresholds[self._groups]
            )
            most = _ENTRIES_PER_CALL // ((len(self.columns) + 1) * len(residual.start))
            most = min(max(most, _SWEEPS_PER_CALL[0]), _SWEEPS_PER_CALL[1])
            state = self._anderson, self.solution, self._rows
            sweeps += _settle(residual, blocks, *state, max(goal, self.noise), most)
            is_gram = isinstance(residual, GramResidual)
            self._scores = residual.current if is_gram else self._design.scores(residual.current)
            moves = self._moves(shrinkage, thresholds)
            worst = float(moves.max())
            if not worst > 0.5 * tolerance or sweeps > _MOST_SWEEPS:
                return worst
            if not self._hold(moves > 0):
                if goal <= self.noise and worst <= 100 * self.noise:
                    return worst
                goal *= 0.5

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
        new = np.arange(sizes.sum()) + (self._firsts[groups] - sizes.cumsum() + sizes).repeat(sizes)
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
