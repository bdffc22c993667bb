"""Seeded data sets, shared by the parity cases, the benchmark and the tests."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from pyrglm.arrays import Floats

FAMILIES = ("gaussian", "binomial", "poisson")


def independent(rng: np.random.Generator, n: int, p: int) -> Floats:
    return rng.standard_normal((n, p))


def autoregressive(rng: np.random.Generator, n: int, p: int, rho: float = 0.7) -> Floats:
    """Columns j and k have the correlation rho ** |j - k|."""
    columns = rng.standard_normal((p, n))
    for j in range(1, p):
        columns[j] = rho * columns[j - 1] + np.sqrt(1 - rho**2) * columns[j]
    return np.ascontiguousarray(columns.T)


def equicorrelated(rng: np.random.Generator, n: int, p: int, rho: float = 0.95) -> Floats:
    """Every two columns have the correlation rho."""
    return np.sqrt(1 - rho) * independent(rng, n, p) + np.sqrt(rho) * independent(rng, n, 1)


def scattered(rng: np.random.Generator, n: int, p: int, density: float = 0.25) -> sparse.csc_array:
    """Sparse columns of standard normal entries."""
    x = sparse.random_array((n, p), density=density, format="csc", random_state=rng)
    x.data = rng.standard_normal(x.nnz)
    return x


def response(rng: np.random.Generator, x: Any, family: str, signals: int = 10) -> Floats:
    """Draw y from a model with `signals` effects of alternating sign, at random columns."""
    n, p = x.shape
    signals = min(signals, p)
    beta = np.zeros(p)
    sizes = rng.uniform(0.5, 1.5, signals) * (-1.0) ** np.arange(signals)
    beta[rng.choice(p, signals, replace=False)] = sizes
    eta = x @ beta
    eta = (eta - eta.mean()) / eta.std()
    if family == "gaussian":
        return 1 + 2 * eta + rng.standard_normal(n)
    if family == "binomial":
        return rng.binomial(1, expit(1.5 * eta)).astype(float)
    return rng.poisson(np.exp(0.5 + 0.6 * eta)).astype(float)
