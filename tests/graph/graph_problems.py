"""Small seeded covariance matrices, and the check that every fit must pass."""

import numpy as np
from scipy.linalg import block_diag

from pyrglm.reference import glasso_kkt


def rows(n=60, p=9, seed=0):
    """A chain with a common factor, on uneven scales."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p))
    x[:, 1:] += 0.7 * x[:, :-1]
    return (x + 0.5 * rng.normal(size=(n, 1))) * rng.uniform(0.6, 1.5, p)


def covariance(n=60, p=9, seed=0):
    return np.atleast_2d(np.cov(rows(n, p, seed), rowvar=False))


def shuffled_blocks(sizes):
    s = block_diag(*(covariance(2 * size + 3, size, seed) for seed, size in enumerate(sizes)))
    order = np.random.default_rng(0).permutation(len(s))
    return s[np.ix_(order, order)]


def assert_optimal(fit, s):
    np.testing.assert_array_equal(fit.wi, fit.wi.T)
    np.testing.assert_array_equal(fit.w, fit.w.T)
    roots = np.sqrt(fit.wi.diagonal())
    assert np.linalg.eigvalsh(fit.wi / np.outer(roots, roots))[0] > 0
    assert glasso_kkt(fit.wi, s, fit.rho, fit.zero, fit.penalize_diagonal) <= 1e-6
    np.testing.assert_allclose(fit.w, np.linalg.inv(fit.wi), rtol=0, atol=1e-6 * fit.w.max())
    assert fit.errflag == 0
