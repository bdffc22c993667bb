"""Canonical clustering straight from its definition: a check of pyrglm's, and its rival."""

from itertools import combinations_with_replacement

import numpy as np
from scipy.linalg import orth

from pyrglm.arrays import Floats, Ints


def plain_history(x: Floats) -> tuple[list[Ints], Floats]:
    """Each partition's labels and its largest canonical correlation, from all pairs afresh.

    The history ends at two clusters, or with one that spans all columns. No column is constant.
    """
    z, labels = (x - x.mean(axis=0)) / x.std(axis=0), np.arange(x.shape[1])
    bases = {j: z[:, [j]] / np.sqrt(len(z)) for j in range(x.shape[1])}
    partitions, rho, rank = [], [], orth(z, 1e-9).shape[1]
    while len(bases) > 1:
        top, first, second = _most_correlated(bases)
        partitions.append(np.unique(labels, return_inverse=True)[1])
        rho.append(top)
        if max(basis.shape[1] for basis in bases.values()) == rank:
            break
        labels[labels == second] = first
        bases[first] = orth(z[:, labels == first], 1e-9)
        del bases[second]
    return partitions, np.array(rho)


def _most_correlated(bases: dict[int, Floats]) -> tuple[float, int, int]:
    """Clusters of equal rank are handled together, so that NumPy does the looping."""
    by_rank: dict[int, list[int]] = {}
    for label, basis in bases.items():
        by_rank.setdefault(basis.shape[1], []).append(label)
    stacked = {rank: np.hstack([bases[k] for k in labels]) for rank, labels in by_rank.items()}
    best = (-1.0, 0, 0)
    for a, b in combinations_with_replacement(sorted(by_rank), 2):
        shape = len(by_rank[a]), a, len(by_rank[b]), b
        blocks = (stacked[a].T @ stacked[b]).reshape(shape).swapaxes(1, 2)
        if a == 1:
            squares = np.einsum("ijkl,ijkl->ij", blocks, blocks)
        else:
            squares, pairs = np.zeros(shape[::2]), np.ones(shape[::2], bool)
            pairs = np.triu(pairs, 1) if a == b else pairs
            squares[pairs] = np.linalg.eigvalsh(blocks[pairs] @ blocks[pairs].swapaxes(1, 2))[:, -1]
        if a == b:
            np.fill_diagonal(squares, -1.0)
        i, j = np.unravel_index(squares.argmax(), squares.shape)
        best = max(best, (squares[i, j], *sorted((by_rank[a][i], by_rank[b][j]))))
    return min(np.sqrt(best[0]), 1.0), best[1], best[2]
