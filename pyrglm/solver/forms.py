"""Which form of the quadratic step suits a working set, judged by sizes alone."""

import math
import sys

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.compiled.lanes import LANES
from pyrglm.solver.cholesky import LARGEST_MATRIX
from pyrglm.solver.working_set import WorkingSet
from pyrglm.solver.workspace import Form

_NANOSECONDS_PER_CALL = 2e8  # how long compiled code may run between reports of progress
_MOST_RIDGE_PRODUCTS = 800  # for eight lambdas; beyond this the dual form is quicker


def choose_form(held: WorkingSet, sweeps: int) -> Form:
    """The form for these slots. An iterative form last took `sweeps` for eight lambdas."""
    design = held.design
    if held.is_streamed:
        return gram_form(held)
    if held.groups is not None:
        return "stored" if _storing_pays(held, sweeps) else "conjugate"
    if not held.response.is_pointwise:
        return "conjugate" if _conjugate_pays(held, sweeps) else "rough gram"
    if design.is_sparse and not (
        _sparse_gram_pays(held, held.size) or _factoring_pays(held, sweeps)
    ):
        return "residual"
    if held.size > 1.5 * design.n and held.has_ridge:
        outgrows_rows = np.count_nonzero(held.solutions[held.solved - 1]) > 1.2 * design.n
        if held.kind == "dual" or not held.has_lasso:
            return "dual"
        if outgrows_rows or held.kind == "conjugate":
            return "dual" if design.is_sparse or sweeps > _MOST_RIDGE_PRODUCTS else "conjugate"
    return gram_form(held)


def gram_form(held: WorkingSet) -> Form:
    if held.groups is not None:
        return "stored"
    return "gram" if held.response.is_quadratic and held.size <= 600 else "rough gram"


def refit_form(held: WorkingSet) -> Form:
    fits = held.size < LARGEST_MATRIX or held.is_streamed or held.has_gram("stored")
    return gram_form(held) if fits else "conjugate"


def _storing_pays(held: WorkingSet, products: int) -> bool:
    """Whether the conjugate form is quicker on a stored Hessian, given its recent products."""
    design, size = held.design, held.size
    from_x = size * design.column_cost() * (1.5 if design.is_sparse else 0.8) + 2 * design.n
    if design.responses > 1 and held.has_gram("stored"):
        return 0.03 * size * size / design.responses < 0.5 * from_x
    from_x /= 1 + (design.responses > 1)
    # A Gram matrix is made once, though wide data outgrow it; other Hessians again and again.
    worth = 0.15 if not held.has_gram("stored") else 1.0 if design.p < 1.5 * design.n else 0.25
    if 0.06 * size * size < worth * from_x:
        return True
    # A factor rescues a badly conditioned problem.
    factor = 0.01 * size**3 + 0.2 * size**2 * design.column_cost()
    if size >= LARGEST_MATRIX or products <= 500:
        return False
    in_use = int(np.count_nonzero(held.solutions[held.solved - 1])) / size
    return products * from_x * in_use > 3 * factor


def _conjugate_pays(held: WorkingSet, products: int) -> bool:
    """Whether products with x beat a factor, for a loss that has no residual or dual form."""
    design, size = held.design, held.size
    from_x = 1.2 * size * design.column_cost() + 4 * design.n
    factor = 0.01 * size**3 + 0.15 * size**2 * design.column_cost()
    by_factor = 30 * (0.15 * size**2 + from_x) + factor
    is_ridge_like = held.has_ridge and size > 1.5 * design.n
    if size > LARGEST_MATRIX:
        return True
    if not (design.is_sparse or is_ridge_like or design.responses > 1):
        return False
    return (products or 150) * from_x < by_factor


def _factoring_pays(held: WorkingSet, sweeps: int) -> bool:
    """Whether a factor would take eight lambdas sooner than so many sweeps have."""
    n, size = held.design.n, held.size
    columns, rank = size * held.design.column_cost(), min(size, 2 * n)
    step = 0.15 * rank * (rank + size) + (0 if held.response.is_quadratic else 2 * columns + 4 * n)
    factor = 0.01 * rank**3 + min(0.1 * rank, 2 * columns / n + 4) * columns
    reluctance = 1.0 if held.kind == "residual" else 0.5  # going back and forth costs too
    leaps = max(sweeps - 12, 0)  # each passes over the rows, and the first sweeps take none
    return 2.5 * columns * sweeps + 6 * n * leaps > reluctance * (30 * step + factor)


def _sparse_gram_pays(held: WorkingSet, size: int) -> bool:
    if not held.response.is_quadratic:
        return held.design.n <= 500 and size <= 100
    if held.groups is not None:  # which have no residual form
        return size <= held.design.responses * min(100 + 20 * held.design.column_cost(), 3000)
    return size <= (100 + 4 * held.design.column_cost() if size == held.largest_size else 64)


def screening_pays(held: WorkingSet, scores: Floats, last_lambda: float, is_capped: bool) -> bool:
    """Whether screening is cheaper than holding every column from the start.

    `scores` are the null model's, and `is_capped` says that the model's size is limited.
    """
    design = held.design
    n, p = design.base.n, design.base.p
    if design.base.blocked is not None:
        return bool(held.has_lasso) and not held.is_streamed
    if design.p <= 32 or (design.p <= 300 and n * design.p <= 60_000) or not held.has_lasso:
        return False
    if p > n or is_capped:
        return True
    if not held.response.is_quadratic and design.p > 150:
        return True
    if design.is_sparse and not _sparse_gram_pays(held, held.largest_size):
        return True
    if not held.response.is_quadratic and design.p <= 64:
        return False  # a check evaluates the loss again, which costs more than so few columns
    # A path that goes on until most columns are in gains little from screening.
    return bool(2 * np.count_nonzero(np.abs(scores) > 3 * last_lambda * held.kinks) <= design.p)


def span(held: WorkingSet) -> int:
    """How many lambdas to solve before Python takes its turn."""
    design = held.design
    if not held.complete:
        # Where solving outweighs checking, check sooner: there is less to undo.
        is_heavy = 5 * held.size > design.p and held.size * design.n > 100_000
        is_steady = held.kind == "residual" or (held.groups is not None and not held.is_concave)
        return LANES // 2 if is_heavy and not is_steady else LANES
    if held.kind in ("residual", "conjugate") or (
        held.kind != "dual" and held.size > 1.5 * design.n and held.has_ridge
    ):
        return LANES
    rows = design.n if held.space.gram is None else held.size
    return math.ceil(_NANOSECONDS_PER_CALL / (3.0 * held.size * (rows + held.size)))


def is_long(held: WorkingSet) -> bool:
    """Whether one hard lambda could take seconds."""
    is_compiled = not held.is_streamed or held.space.gram is not None
    return is_compiled and held.size * (held.size + 10 * held.design.column_cost()) > 2e7


def most_products(held: WorkingSet) -> int:
    """The products with x in one walk after which the conjugate form gives way to a factor."""
    if held.kind != "conjugate" or held.size >= LARGEST_MATRIX:
        return sys.maxsize
    return int(20_000 + held.size**2 / (held.design.column_cost() + 10))


def patience(held: WorkingSet) -> int:
    """The Newton steps at one lambda after which a form gives way to a more careful one."""
    if held.is_concave:
        return 1000  # where a solution vanishes, the way to the next is long
    return 10 + held.size // 100 if held.kind == "residual" else 60
