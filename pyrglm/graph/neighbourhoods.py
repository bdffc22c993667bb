"""Each variable's lasso on all the others, from s alone (Meinshausen and Bühlmann, 2006)."""

from concurrent.futures import CancelledError

import numpy as np

from pyrglm.crew import Crew
from pyrglm.graph.block import empty_block
from pyrglm.graph.careful import NoSolutionError, load_exactly, sweep_exactly
from pyrglm.graph.exact_lasso import empty_exact_lasso
from pyrglm.graph.problem import Problem, find_components
from pyrglm.graph.solve import LONG_FROM, Solution
from pyrglm.graph.starts import Matrices

_JITTER = 1e-12  # s may be singular
_MOST_SWEEPS = 8


def select_neighbourhoods(
    problem: Problem, tolerance: float, crew: Crew, out: Matrices
) -> Solution:
    """Into the zeros of `out`: column j of wi gets the slopes of variable j."""
    p = len(problem.s)
    block, everything = empty_block(problem, p, crew.cancelled), np.arange(p)
    block = block._replace(w=block.s)
    lasso = empty_exact_lasso(block, _JITTER)
    block.counts[:] = 0
    yardstick = max(load_exactly(problem, block, everything), find_components(problem).floor)

    def regress() -> tuple[float, int]:
        sweeps, violation = 0, np.inf
        while violation > max(tolerance * yardstick, 1e-14) and sweeps < _MOST_SWEEPS:
            sweeps += 1
            violation, _, unbounded = sweep_exactly(block, lasso, p, 0.0, False)
            if crew.cancelled[0]:
                raise CancelledError
            if unbounded:
                raise NoSolutionError(everything)
        return violation / yardstick, sweeps

    ((kkt, sweeps),) = crew.run([regress], p >= LONG_FROM)
    counts, (w, wi) = block.counts[:p], out
    places, columns = np.nonzero(everything[: counts.max(), None] < counts)
    rows, scales = block.neighbours[places, columns], problem.scales
    wi[rows, columns] = block.slopes[places, columns] * scales[rows] / scales[columns]
    return Solution(w, wi, kkt, sweeps)
