"""Small seeded problems, and the table of sparse PCA functions."""

from functools import partial

import numpy as np

import pyrglm

FITTERS = {
    "spca": partial(pyrglm.spca, k=2, alpha=0.01),
    "rspca": partial(pyrglm.rspca, k=2, alpha=0.01, o=2, seed=1),
    "robspca": partial(pyrglm.robspca, k=2, alpha=0.05, gamma=1.5),
    "enet_spca": partial(pyrglm.enet_spca, k=2, para=[25, 15]),
    "spca_path": lambda x, **options: pyrglm.spca_path(x, 2, [0.1, 0.01], **options).fits[1],
}


def counts(n=40, p=6, seed=0):
    """Small whole numbers, half of them 0, so that every input type can carry them."""
    rng = np.random.default_rng(seed)
    factors = rng.integers(1, 4, (n, 2)) * (rng.random((n, 2)) < 0.4) * [2, 1]
    return 1.0 * factors[:, np.arange(p) % 2] + rng.integers(1, 3, (n, p)) * (
        rng.random((n, p)) < 0.2
    )


def plain_steps(x, k, alpha, beta, steps):
    """The published iteration, with nothing added."""
    x = x - x.mean(axis=0)
    _, roots, rows = np.linalg.svd(x, full_matrices=False)
    gram, b = x.T @ x / roots[0] ** 2, rows[:k].T
    for _ in range(steps):
        left, _, right = np.linalg.svd(gram @ b, full_matrices=False)
        free = b + (gram @ (left @ right - b) - beta * b) / (1 + beta)
        b = np.sign(free) * np.maximum(np.abs(free) - alpha / (1 + beta), 0)
    return b
