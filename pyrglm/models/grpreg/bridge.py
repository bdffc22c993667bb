"""Where the group bridge starts. Its slope at 0 is infinite, so every group must start in."""

import numpy as np

from pyrglm.arrays import Floats, peak
from pyrglm.designs import design_for
from pyrglm.designs.rescaled import RescaledDesign
from pyrglm.inputs.matrices import as_matrix
from pyrglm.models.groups.data import GroupData
from pyrglm.models.groups.path import GroupSolver

_BLOCK = 128  # columns
_FARTHEST = 10.0  # that a GLM's start moves the linear predictor, which large counts would overflow


def dense_start(data: GroupData, solver: GroupSolver) -> Floats:
    """As in R: one unpenalised sweep of coordinate descent, or for a GLM, a step down the slope."""
    if data.family != "gaussian":
        start = -solver.engine.start_scores / 4
        return start / max(1.0, peak(solver.basis.design.predict(start)) / _FARTHEST)
    from scipy.linalg import solve_triangular

    design, shares = solver.basis.design, solver.basis.design.weights
    order = design.order if isinstance(design, RescaledDesign) else np.arange(design.p)
    residual = data.y if data.offset is None else data.y - data.offset
    residual, start = residual - shares @ residual, np.empty(design.p)
    for first in range(0, design.p, _BLOCK):
        block = design_for(as_matrix(data.x[:, order[first : first + _BLOCK]]), shares, True)
        gram, scores = block.gram(np.arange(block.p)), block.scores(shares * residual)
        step = solve_triangular(gram, scores, lower=True, unit_diagonal=True, check_finite=False)
        start[first : first + _BLOCK] = step
        residual -= block.predict(step)
    return start
