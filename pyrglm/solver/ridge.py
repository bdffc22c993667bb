"""Ridge on few directions in place of many columns.

With no lasso term and no limits, every solution lies in the span of x's rows, and a gaussian path
lies to within any tolerance in a far smaller Krylov space. In an orthonormal basis of such a
space the problem is ridge again, on a narrow design, and the same solver follows its path.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from pyrglm.arrays import Floats, peak
from pyrglm.designs import Design
from pyrglm.designs.blocked import BlockDesign
from pyrglm.designs.dense import DenseDesign
from pyrglm.designs.stacked import StackedDesign
from pyrglm.memory import require_memory
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.penalties.groups import Groups
from pyrglm.solver.path import Course, PathSolver, Solutions

_JITTER = 1e-13
_BLOCK_ENTRIES = 1 << 19


class Reduction(NamedTuple):
    """Columns whose coefficients have a ridge weight of 1, and the way back from them."""

    x: Floats
    expand: Callable[[Floats], Floats]  # solutions by these columns, to solutions by all of Z's


def trace(solver: PathSolver, course: Course) -> Solutions | None:
    """The path by way of a narrow design, or None if that does not apply, pay or hold."""
    design, held = solver.design, solver.held
    penalty, count = solver.penalty, solver.design.responses
    if held.has_lasso or held.is_streamed or (reduction := _reduce(solver, course)) is None:
        return None
    unpenalized, x = np.sort(held.columns[held.first : held.size]), reduction.x
    width = count * x.shape[1]
    if len(unpenalized):
        base, variables = cast(DenseDesign, design.base), unpenalized[::count] // count
        x = np.hstack((x, base.block(np.arange(base.n), variables, np.ones(base.p))))
    stored = DenseDesign(x, design.weights, design.centered)
    narrow, groups = stored if count == 1 else StackedDesign(stored, count, True), None
    if count > 1:
        groups = Groups(count * np.arange(stored.p + 1), np.zeros(stored.p))
    l2, upper = narrow.factor**2, np.where(narrow.scale > 0, np.inf, 0.0)
    lower = -upper
    l2[width:], lower[width:], upper[width:] = (row[unpenalized] for row in penalty[1:])
    narrow_penalty = ElasticNet(np.zeros(narrow.p), l2, lower, upper)
    # A violation in the narrow problem is at most half this many times larger in the wide one.
    spread = 2 * max(1.0, math.sqrt(penalty.l2.max() * (narrow.scale[:width:count] ** 2).sum()))
    solved = PathSolver(narrow, solver.response, narrow_penalty, groups, len(course.lambdas)).trace(
        course._replace(
            yardsticks=course.yardsticks / spread, rule=course.rule._replace(most_nonzero=narrow.p)
        )
    )
    length = len(solved.beta)
    on_x = np.zeros((length, narrow.p))
    on_x[:, solved.columns] = solved.beta * narrow.factor[solved.columns]
    by_response = on_x.reshape(length, stored.p, count).swapaxes(1, 2).reshape(-1, stored.p)
    beta = reduction.expand(by_response[:, : width // count])
    beta = beta.reshape(length, count, design.base.p).swapaxes(1, 2).reshape(length, design.p)
    beta[:, unpenalized] = np.clip(on_x[:, width:], lower[width:], upper[width:])
    intercepts = solved.intercepts - (by_response @ stored.center).reshape(solved.intercepts.shape)
    violations = solved.violations * spread
    # The last lambda is the hardest for the reduction, and uneven ridge weights loosen the bound.
    allowed = max(course.tolerance, 1e-6) * course.yardsticks[:length]
    for k in ((violations[:length] > allowed) | (np.arange(length) == length - 1)).nonzero()[0]:
        measured = _violation(solver, course.lambdas[k], intercepts[k], beta[k])
        if measured > allowed[k]:
            return None
        violations[k] = max(measured, solved.violations[k])
    every = np.arange(design.p)
    return solved._replace(columns=every, beta=beta, intercepts=intercepts, violations=violations)


def _violation(solver: PathSolver, lam: float, intercepts: Floats, beta: Floats) -> float:
    """The largest violation among the penalised columns, from the data."""
    design, response = solver.design, solver.response
    eta = response._replace(intercepts=np.atleast_1d(intercepts - response.means)).null_predictor()
    eta[: design.n] += design.predict(beta)
    response.differentiate(eta)
    slopes = design.scores(eta[: design.n]) + lam * solver.penalty.l2 * beta
    return peak(slopes[solver.held.outside]) * (
        1 if solver.groups is None else design.responses**0.5
    )


def _reduce(solver: PathSolver, course: Course) -> Reduction | None:
    design, held, (_, l2, lower, upper) = solver.design.base, solver.held, solver.penalty
    n, p, outside, count = design.n, design.p, held.outside, solver.design.responses
    if course.censor is not None or course.rule.most_nonzero < len(l2) or course.lambdas[-1] <= 0:
        return None
    if np.isfinite(lower[outside]).any() or np.isfinite(upper[outside]).any():
        return None
    l2, lam, scores = (l2 * outside)[::count], course.lambdas[-1], solver.null.scores
    if solver.response.is_quadratic and count == 1 and held.size == 0 and (p > 300 or p > 2 * n):
        last_gradient = np.abs(scores[outside]).max() * min(1.0, lam * l2.max() + 1e-4)
        goal = 0.3 * course.tolerance * min(course.yardsticks[-1], last_gradient)
        if reduction := _krylov_space(design, l2, scores, lam, goal):
            return reduction
    is_local = isinstance(design, BlockDesign) and design.x.is_local
    if p > 1.5 * n and (is_local or isinstance(design, DenseDesign)):
        require_memory(32.0 * n * n, f"Ridge on {n:,} rows")
        return _row_space(cast(DenseDesign, design), l2)
    return None


def _krylov_space(
    design: Design, l2: Floats, scores: Floats, lam: float, tolerance: float
) -> Reduction | None:
    """Lanczos directions for a gaussian path down to `lam`, or None if it takes too many.

    `l2` is 0 for columns that take no part, and `scores` is the gradient at 0.
    """
    stretch = _inverse_root(l2)
    most = min(design.n, design.p, max(100, min(design.n, design.p) // 5))
    most = min(most, 300) if design.is_sparse else most
    basis, images = np.empty((0, design.p)), np.empty((0, design.n))
    direction = scores * stretch
    length = math.sqrt(direction @ direction)
    # Eliminating the tridiagonal system as it grows gives the residual at lam.
    residual, pivot, root = 1.0, math.inf, np.sqrt(l2)
    for k in range(most):
        if k == len(basis):
            basis, images = (np.pad(rows, ((0, 16 + k // 4), (0, 0))) for rows in (basis, images))
        np.divide(direction, length, out=basis[k])
        images[k] = design.predict(basis[k] * stretch)
        direction = design.scores(design.weights * images[k]) * stretch
        overlaps = basis[: k + 1] @ direction
        direction -= overlaps @ basis[: k + 1]
        direction -= (basis[: k + 1] @ direction) @ basis[: k + 1]
        pivot = overlaps[k] + lam - length * length / pivot
        residual *= length / max(pivot, 1e-300)
        length = math.sqrt(direction @ direction)
        if residual * np.abs(direction * root).max() <= tolerance:
            kept = basis[: k + 1]
            kept *= stretch
            return Reduction(images[: k + 1].T, lambda solutions: solutions @ kept)  # noqa: B023
    return None


def _row_space(design: DenseDesign, l2: Floats) -> Reduction:
    """A Cholesky factor of the n x n matrix Z diag(1 / l2) Z.T, for any family."""
    from scipy.linalg import solve_triangular

    rows = design.weights.nonzero()[0]
    stretch, root = _inverse_root(l2), np.sqrt(design.weights[rows, None])
    outer = np.zeros((len(rows), len(rows)))
    for columns in _column_blocks(design):
        block = design.block(rows, columns, stretch)
        outer += block @ block.T
    outer *= root * root.T
    outer.flat[:: len(rows) + 1] += _JITTER * outer.trace()
    factor = np.linalg.cholesky(outer)
    x = np.zeros((design.n, len(rows)), order="F")
    x[rows] = factor / root

    def expand(solutions: Floats) -> Floats:
        duals = (
            solve_triangular(factor, solutions.T, lower=True, trans=1, check_finite=False) * root
        )
        beta = np.empty((len(solutions), design.p))
        for columns in _column_blocks(design):
            beta[:, columns] = duals.T @ design.block(rows, columns, stretch * stretch)
        return beta

    return Reduction(x, expand)


def _inverse_root(l2: Floats) -> Floats:
    return np.divide(1.0, np.sqrt(l2), out=np.zeros_like(l2), where=l2 > 0)


def _column_blocks(design: Design) -> list[slice]:
    step = max(_BLOCK_ENTRIES // design.n, 256)
    return [slice(start, start + step) for start in range(0, design.p, step)]
