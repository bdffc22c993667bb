"""The ridged group lasso's update, recomputed from the data without any of the solver's code."""

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.groups import Grouping
from pyrglm.inputs.matrices import in_memory
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.groups.data import GroupData
from pyrglm.models.groups.verify import singular_pairs

_SMALLEST_SINGULAR_VALUE = 1e-10  # over the group's longest column


def distance_from_fixed_point(
    data: GroupData,
    grouping: Grouping,
    solutions: Coefficients,
    lambdas: Floats,
    is_pen: Floats,
    alpha: float,
) -> Floats:
    """The most that the update moves a group's X_g beta_g, over max(lambda, 1e-4 lambda_max)."""
    x, weights = in_memory(data.x, 'family="ridge"'), data.weights
    y = data.y if data.offset is None else data.y - data.offset
    scores = x.T @ (weights[:, None] * (y[:, None] - solutions.linear_predictor(x, None)))
    start_scores, beta = x.T @ (weights * y), np.zeros(scores.shape)
    beta[solutions.columns] = solutions.values
    farthest, lambda_max, longest = np.zeros(len(lambdas)), 0.0, 0.0
    for columns, weight in zip(
        np.split(grouping.order, grouping.bounds[1:-1]), is_pen, strict=True
    ):
        values, vectors = singular_pairs(x[:, columns], np.sqrt(weights), 0.0, 1.0)
        lengths = np.linalg.norm(vectors * values[:, None], axis=0)
        kept = values > _SMALLEST_SINGULAR_VALUE * lengths.max()
        d, vectors = values[kept, None], vectors[kept]
        fitted = d * (vectors @ beta[columns])
        shrinkage = d**2 / (d**2 + (1 - alpha) * weight * lambdas)
        u = shrinkage * (fitted + vectors @ scores[columns] / d)
        norms, df = np.linalg.norm(u, axis=0), shrinkage.sum(axis=0)
        u *= np.maximum(norms - alpha * weight * lambdas * np.sqrt(df), 0.0) / (norms + 1e-300)
        farthest = np.maximum(farthest, np.linalg.norm(u - fitted, axis=0))
        projection = float(np.linalg.norm(vectors @ start_scores[columns] / d[:, 0]))
        longest = max(longest, projection)
        if weight > 0:
            lambda_max = max(lambda_max, projection / (weight * np.sqrt(len(columns))))
    return farthest / np.maximum(lambdas, 1e-4 * (lambda_max or longest or 1.0))
