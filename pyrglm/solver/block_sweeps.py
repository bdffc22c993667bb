"""Compiled sweeps of a shrink-and-threshold update of orthonormal groups, for squared error.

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
from pyrglm.designs.columns import Storage
from pyrglm.designs.lines import add_lines
from pyrglm.solver.anderson import Anderson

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
def settle(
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
