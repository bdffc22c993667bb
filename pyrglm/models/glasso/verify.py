"""The optimality conditions of the graphical lasso, recomputed without any of the solver's code."""

import numpy as np

from pyrglm.arrays import Floats


def check(s: Floats, penalties: Floats, wi: Floats, approx: bool) -> tuple[float, float]:
    """The objective, and the largest relative violation."""
    is_edge = wi != 0
    penalty = penalties[is_edge] @ np.abs(wi[is_edge])
    if approx:
        pulls, variances = s - s @ wi, np.where(s.diagonal() > 0, s.diagonal(), 1.0)
        objective = penalty - 0.5 * np.vdot(wi, s + pulls)
        np.fill_diagonal(pulls, 0)
    else:
        roots = np.sqrt(np.abs(wi.diagonal()))
        try:
            factor = np.linalg.cholesky(unit := wi / np.outer(roots, roots))
        except np.linalg.LinAlgError:
            return np.inf, np.inf
        w = np.linalg.inv(unit) / np.outer(roots, roots)
        pulls, variances = 0.5 * (w + w.T) - s, w.diagonal()
        objective = penalty + np.vdot(s, wi) - 2 * np.log(factor.diagonal() * roots).sum()
    scale = np.outer(np.sqrt(variances), np.sqrt(variances))
    rho_max = np.triu(np.abs(s) / scale, 1).max() or 1.0
    slopes = np.where(is_edge, np.copysign(penalties, wi), pulls.clip(-penalties, penalties))
    yardsticks = np.maximum(np.where(np.isinf(penalties), 0, penalties), 1e-4 * rho_max * scale)
    return float(objective), float(np.max(np.abs(pulls - slopes) / yardsticks))
