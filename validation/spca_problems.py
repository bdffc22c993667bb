"""Seeded data for sparse PCA, and the distance between two sets of loadings."""

import numpy as np


def factor_data(n: int, p: int, k: int, seed: int, density: float = 0.4) -> np.ndarray:
    """k factors of falling strength, each on a share `density` of the columns, and unit noise."""
    rng = np.random.default_rng(seed)
    loadings = rng.normal(size=(k, p)) * (rng.random((k, p)) < density)
    signal = rng.normal(size=(n, k)) * np.linspace(3, 1.5, k) @ loadings
    return signal + rng.normal(size=(n, p)) + rng.normal(size=p)


def with_outliers(x: np.ndarray, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    return x + 12 * rng.normal(size=x.shape) * (rng.random(x.shape) < 0.02)


def signs_to_match(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """What to multiply our columns by."""
    return np.where((ours * theirs).sum(axis=0) < 0, -1.0, 1.0)


def distance(ours: np.ndarray, theirs: np.ndarray) -> float:
    """The largest difference, up to each column's sign."""
    return float(np.abs(ours * signs_to_match(ours, theirs) - theirs).max())
