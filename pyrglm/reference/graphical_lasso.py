"""The graphical lasso in cvxpy, and its optimality conditions."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.arrays import Bools, Floats
from pyrglm.reference.solving import import_cvxpy, minimise


def glasso(
    s: ArrayLike,
    rho: ArrayLike,
    zero: ArrayLike | None = None,
    approx: bool = False,
    penalize_diagonal: bool = True,
) -> Floats:
    """Return the (p, p) matrix `wi` of `pyrglm.glasso`, whose zeros here are tiny and not exact.

    It minimises -log det T + trace(s T) + sum_ij rho_ij |T_ij|. `zero` holds pairs of positions.

    >>> from pyrglm import reference
    >>> reference.glasso([[1, 0.6], [0.6, 1]], 0.1, penalize_diagonal=False).round(4)
    array([[ 1.3333, -0.6667],
           [-0.6667,  1.3333]])
    """
    cp, s = import_cvxpy(), np.asarray(s, dtype=float)
    penalties, is_zero = _penalties(len(s), rho, zero, penalize_diagonal)
    # The same problem in variables of unit variance, where the solvers are accurate.
    roots = np.sqrt(s.diagonal() + (0 if approx else penalties.diagonal()))
    s, penalties = s / np.outer(roots, roots), penalties / np.outer(roots, roots)
    t = cp.Variable(s.shape, symmetric=not approx)
    if approx:
        squares = sum(cp.quad_form(t[:, j], cp.psd_wrap(s)) for j in range(len(s)))
        loss, is_zero = squares / 2 - cp.trace(s @ t), is_zero | np.eye(len(s), dtype=bool)
    else:
        loss = -cp.log_det(t) + cp.trace(s @ t)
    constraints = [t[is_zero] == 0] if is_zero.any() else []
    minimise(loss + cp.sum(cp.multiply(penalties, cp.abs(t))), constraints)
    return t.value / roots[:, None] * (roots if approx else 1 / roots)


def glasso_kkt(
    wi: ArrayLike,
    s: ArrayLike,
    rho: ArrayLike,
    zero: ArrayLike | None = None,
    penalize_diagonal: bool = True,
) -> float:
    """The `kkt` of `GlassoFit.verify` for any solver's precision matrix, made symmetric."""
    wi, s = np.asarray(wi, dtype=float), np.asarray(s, dtype=float)
    penalties, is_zero = _penalties(len(s), rho, zero, penalize_diagonal)
    w = np.linalg.inv(wi := (wi + wi.T) / 2)
    violations = np.where(wi, abs(w - s - penalties * np.sign(wi)), abs(w - s) - penalties)
    violations[is_zero] = np.where(wi[is_zero], np.inf, 0)
    scale = np.sqrt(np.outer(w.diagonal(), w.diagonal()))
    floor = 1e-4 * np.triu(abs(s) / scale, 1).max()
    return float((violations / np.maximum(penalties, floor * scale)).max())


def _penalties(p: int, rho: Any, zero: Any, on_diagonal: bool) -> tuple[Floats, Bools]:
    rho = np.asarray(rho, dtype=float)
    penalties = np.sqrt(np.outer(rho, rho)) if rho.ndim == 1 else np.full((p, p), rho)
    is_zero = np.zeros((p, p), dtype=bool)
    for i, j in np.reshape(() if zero is None else zero, (-1, 2)):
        is_zero[i, j] = is_zero[j, i] = True
    return penalties * (1 if on_diagonal else 1 - np.eye(p)), is_zero
