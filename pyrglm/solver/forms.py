"""Which form of the quadratic step suits a working set, judged by sizes alone."""

import math

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.compiled.lanes import LANES
from pyrglm.families.pointwise import GAUSSIAN
from pyrglm.solver.working_set import WorkingSet
from pyrglm.solver.workspace import Form

_NANOSECONDS_PER_CALL = 2e8  # how long compiled code may run between reports of progress


def choose_form(held: WorkingSet, sweeps: int) -> Form:
    """The form for these slots. `sweeps` is how many the residual form took when last used."""
    design = held.design
    if design.is_sparse and not (
        _sparse_gram_pays(held, held.size) or _factoring_pays(held, sweeps)
    ):
        return "residual"
    if held.size > 1.5 * design.n and held.has_ridge:
        outgrows_rows = np.count_nonzero(held.solutions[held.solved - 1]) > 1.2 * design.n
        if outgrows_rows or held.kind == "dual" or not held.has_lasso:
            return "dual"
    return gram_form(held)


def gram_form(held: WorkingSet) -> Form:
    return "gram" if held.family.kind == GAUSSIAN and held.size <= 600 else "rough gram"


def _factoring_pays(held: WorkingSet, sweeps: int) -> bool:
    """Whether a factor would take eight lambdas sooner than so many sweeps have."""
    n, size = held.design.n, held.size
    columns, rank = size * held.design.column_cost(), min(size, 2 * n)
    step = 0.15 * rank * (rank + size) + (
        0 if held.family.kind == GAUSSIAN else 2 * columns + 4 * n
    )
    factor = 0.01 * rank**3 + min(0.1 * rank, 2 * columns / n + 4) * columns
    reluctance = 1.0 if held.kind == "residual" else 0.5  # going back and forth costs too
    return sweeps * (2.5 * columns + 6 * n) > reluctance * (30 * step + factor)


def _sparse_gram_pays(held: WorkingSet, size: int) -> bool:
    if held.family.kind != GAUSSIAN:
        return held.design.n <= 500 and size <= 100
    return size <= (100 + 4 * held.design.column_cost() if size == held.largest_size else 64)


def screening_pays(held: WorkingSet, scores: Floats, last_kinks: Floats, most_nonzero: int) -> bool:
    """Whether screening is cheaper than holding every column from the start.

    `last_kinks` are the lasso's thresholds at the last lambda, and `scores` the null model's.
    """
    design = held.design
    n, p = design.n, design.p
    if p <= 32 or (p <= 300 and n * p <= 60_000) or not held.has_lasso:
        return False
    if p > n or most_nonzero < p:
        return True
    if held.family.kind != GAUSSIAN and p > 150:
        return True
    if design.is_sparse and not _sparse_gram_pays(held, held.largest_size):
        return True
    # A path that goes on until most columns are in gains little from screening.
    return bool(2 * np.count_nonzero(np.abs(scores) > 3 * last_kinks) <= p)


def span(held: WorkingSet) -> int:
    """How many lambdas to solve before Python takes its turn."""
    design = held.design
    if not held.complete:
        # Where solving outweighs checking, check sooner: there is less to undo.
        is_heavy = 5 * held.size > design.p and held.size * design.n > 100_000
        return LANES // 2 if is_heavy and held.kind != "residual" else LANES
    if held.kind == "residual" or (
        held.kind != "dual" and held.size > 1.5 * design.n and held.has_ridge
    ):
        return LANES
    rows = design.n if held.space.gram is None else held.size
    return math.ceil(_NANOSECONDS_PER_CALL / (3.0 * held.size * (rows + held.size)))


def is_long(held: WorkingSet) -> bool:
    """Whether one hard lambda could take seconds."""
    return held.size * (held.size + 10 * held.design.column_cost()) > 2e7


def patience(held: WorkingSet) -> int:
    """The Newton steps at one lambda after which a form gives way to a more careful one."""
    return 10 + held.size // 100 if held.kind == "residual" else 60
