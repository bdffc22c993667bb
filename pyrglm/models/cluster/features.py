"""The public `cluster_features`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.arrays import Floats, Matrix
from pyrglm.clustering.average import average_history, before_widest_gap
from pyrglm.clustering.canonical import at_lowest, canonical_history
from pyrglm.clustering.columns import condition_numbers, unit_columns
from pyrglm.clustering.history import History
from pyrglm.designs import design_for
from pyrglm.inputs.frames import Names, column_names, require_same_index
from pyrglm.inputs.matrices import as_matrix
from pyrglm.inputs.options import choice, number, suggests_arguments
from pyrglm.inputs.vectors import as_weights
from pyrglm.memory import require_memory
from pyrglm.models.cluster.features_result import FeatureClusters
from pyrglm.models.running import solve_finite, thread_count
from pyrglm.threads import blas_threads

_TOO_MANY = "Leave out some of them first, or give a cluster lasso your own clusters."
# Each method's merges, and its default cut.
_METHODS = {
    "canonical": (canonical_history, at_lowest),
    "correlation": (average_history, before_widest_gap),
}


@suggests_arguments
def cluster_features(
    x: Any,
    method: str = "canonical",
    tau: float | None = None,
    *,
    weights: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> FeatureClusters:
    """Cluster the columns of x from the bottom up, by merging the two most correlated clusters.

    Parameters
    ----------
    x : array, sparse matrix or data frame, shape (n, p)
        Each constant column is a cluster of its own.
    method : {"canonical", "correlation"}
        The correlation of two clusters: the largest between a combination of the columns of one
        and a combination of those of the other; or the mean absolute correlation over their
        pairs of columns, which is average linkage.
    tau : float, optional
        From 0 to 1. Take the first partition in which no two clusters correlate by more. By
        default, "canonical" takes the partition of two clusters or more with the least such
        tau, and "correlation" cuts at the largest fall from one merge to the next.
    weights : array, shape (n,), optional
        A row of weight 2 counts as two rows.
    n_jobs : int, optional
        The most threads to use. By default, the process's cores.

    Returns
    -------
    FeatureClusters

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = rng.normal(size=(100, 3))[:, [0, 0, 1, 1, 0, 2, 2]] + 0.3 * rng.normal(size=(100, 7))
    >>> pyrglm.cluster_features(x, tau=0.5).labels
    array([0, 0, 1, 1, 0, 2, 2])
    """
    method = choice(method, "method", _METHODS)
    tau = None if tau is None else number(tau, "tau", 0, 1)
    require_same_index(x=x, weights=weights)
    matrix = as_matrix(x)
    n = matrix.shape[0]
    rows = np.ones(n) if weights is None else as_weights(weights, n)
    return find_clusters(matrix, column_names(x), rows / rows.sum(), n_jobs, method, tau)


def find_clusters(
    x: Matrix,
    names: Names | None,
    shares: Floats,
    n_jobs: int | None,
    method: str = "canonical",
    tau: float | None = None,
) -> FeatureClusters:
    """From checked arguments. `shares` are weights that sum to 1."""
    p, entries = x.shape[1], min(x.shape) * x.shape[1]
    entries = 4 * entries if method == "canonical" else 2 * entries + p * p
    require_memory(8.0 * entries, f"Clustering {p:,} columns", _TOO_MANY)
    design = solve_finite(lambda: design_for(x, shares, True), x, names)
    varying, (merge_all, default_cut) = np.flatnonzero(design.scale), _METHODS[method]
    history, count = History(np.empty((0, 2), np.int64), np.empty(0)), 0
    with blas_threads(thread_count(n_jobs, x)):
        units = unit_columns(x, design)
        if len(varying) > 1:
            pairs, rho = merge_all(units)
            history = History(varying[pairs], rho)
            count = default_cut(rho) if tau is None else history.merges_until(tau)
        labels = history.codes(count, x.shape[1])
        conditions = np.full(labels.max() + 1, np.inf)
        clusters, codes = np.unique(labels[varying], return_inverse=True)
        conditions[clusters] = condition_numbers(units, codes)
    return FeatureClusters(labels, conditions, *history, count, method, tau, names)
