"""The ridged cluster group lasso, which is a group lasso on shrunken principal components.

With singular values d and a ridge k, a cluster's penalty is the plain norm of the coefficients of
its principal components, each divided by sqrt(d^2 + k).
"""

import numpy as np
from scipy.sparse import csc_array

from pyrglm.arrays import Floats
from pyrglm.clustering.columns import by_size
from pyrglm.designs.group_factors import DenseFactors, SparseFactors
from pyrglm.designs.rescaled import RescaledDesign
from pyrglm.inputs.groups import grouping_of
from pyrglm.models.cluster.problem import Problem, Solver

_SMALLEST_SINGULAR_VALUE = 1e-10  # over the cluster's longest column


def ridged_group_lasso(problem: Problem, length: int, ridge: float | None) -> tuple[Solver, Floats]:
    """The solver, and each cluster's ridge: the one given, or else from Ledoit and Wolf's rule."""
    codes, levels, order, bounds = problem.grouping
    # Each cluster is decomposed on a scale where its longest column is 1.
    longest = np.maximum.reduceat(problem.spreads[order], bounds[:-1])
    longest[longest == 0] = 1.0
    factor = problem.factor / longest[codes]
    source = RescaledDesign(problem.centred, order, factor, None)
    factors = (SparseFactors if source.is_sparse else DenseFactors)(source, True)
    moments = problem.fourth_moments(factor) if ridge is None else None
    ridges, entries, owners, width = np.empty(len(levels)), [], [], 0
    for clusters, places in by_size(problem.grouping.sizes):
        pairs = ((d[: source.n], v[: source.n]) for d, v in factors.decompose(places))
        values, vectors = map(np.array, zip(*pairs, strict=True))
        if moments is None:
            ridges[clusters] = ridge / longest[clusters] ** 2
        else:
            terms = moments[clusters], problem.sizes[clusters], problem.data.weights.sum()
            ridges[clusters] = _ledoit_wolf(values**2, *terms)
        scale = np.sqrt(values**2 + ridges[clusters, None])
        scale[values <= _SMALLEST_SINGULAR_VALUE] = np.inf
        blocks = vectors / scale[:, :, None] * source.factor[places][:, None]
        components = np.arange(width, width := width + values.size).reshape(*values.shape, 1)
        parts = np.broadcast_arrays(blocks, order[places][:, None], components)
        entries.append([part.ravel() for part in parts])
        owners.append(clusters.repeat(values.shape[1]))
    weights, rows, columns = map(np.concatenate, zip(*entries, strict=True))
    recipes = csc_array((weights, (rows, columns)), (len(codes), width))
    shrunken = Problem(
        problem.combined(recipes), grouping_of(np.concatenate(owners), levels), False
    )
    solver = shrunken.sparse_group(length, 0.0, np.sqrt(problem.sizes))
    return problem.spread(solver, recipes), ridges * longest**2


def _ledoit_wolf(eigenvalues: Floats, moments: Floats, sizes: Floats, rows: float) -> Floats:
    """The multiple of the identity in each cluster's shrunken covariance matrix."""
    variance, square = eigenvalues.sum(axis=1) / sizes, np.square(eigenvalues).sum(axis=1)
    distance = square - sizes * variance**2  # from the matrix to that multiple, squared
    noise = np.maximum(moments - square, 0.0) / rows
    shrinkage = noise / np.maximum(np.maximum(distance, noise), 1e-300)
    return np.where(sizes > 1, shrinkage * variance, 0.0)
