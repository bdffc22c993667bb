"""Unpenalised fits on a sequence of sets of columns, each from the one before it."""

from collections.abc import Callable

import numpy as np

from pyrglm.arrays import Bools, Floats
from pyrglm.solver import forms
from pyrglm.solver.path import PathSolver, Solutions
from pyrglm.solver.stopping import GOES_ON, NEVER, NOT_CONVERGED
from pyrglm.solver.workspace import LOWER, UPPER


def refit(
    solver: PathSolver,
    allowed: Bools,
    starts: Floats,
    values: Floats,
    yardstick: float,
    tolerance: float,
    advance: Callable[[int], None] | None,
) -> Solutions:
    """One fit per row of `allowed`, which is by the solver's candidate columns.

    A row of `starts` has intercepts and then those columns, and its loss is in `values`. The fit
    begins there, unless the last fit is better. The working set holds all the candidates, and
    limits keep the others at 0.
    """
    held, first, penalty = solver.held, solver.held.first, solver.penalty
    held.hold(held.candidates, False, lambda: forms.refit_form(held))
    order = held.candidates.searchsorted(held.columns[first : held.size])
    allowed, size = allowed[:, order], held.size
    starts = np.hstack((starts[:, :first], starts[:, first:][:, order]))
    limits = np.array((penalty.lower, penalty.upper))[:, held.columns[first:size]]
    track = solver.track(np.zeros(1), np.full(1, yardstick), np.inf)
    rows, outcomes = np.empty((len(starts), size)), np.empty((3, len(starts)))
    for k, is_allowed in enumerate(allowed):
        held.solutions[0, :size], held.attempted = starts[k], 1
        if k:
            held.solutions[1, :size], held.attempted, track.values[0] = rows[k - 1], 2, values[k]
            held.solutions[1, first:size] *= is_allowed
        while True:
            held.space.table[LOWER : UPPER + 1, first:size] = np.where(is_allowed, limits, 0.0)
            verdict = solver.walk(track, solver.accuracy(tolerance, yardstick), NEVER, 1, 2)[1]
            if verdict != NOT_CONVERGED or not solver.fall_back():
                break
            held.hold(held.candidates, False, solver.form)
        rows[k] = held.solutions[1, :size]
        outcomes[:, k] = track.values[1], track.violations[1], track.steps[1]
        track.steps[1] = 0
        if advance is not None:
            advance(1)
    return solver.solutions(rows, outcomes[0], outcomes[1], outcomes[2], GOES_ON)
