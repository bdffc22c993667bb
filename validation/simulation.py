"""Seeded data sets, shared by the parity cases, the benchmark and the tests."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from pyrglm import Surv, surv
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


def grouped(
    rng: np.random.Generator, n: int, group: Any, within: float = 0.0, between: float = 0.0
) -> Floats:
    """Two columns have the correlation `within` if they share a group, and otherwise `between`."""
    labels, codes = np.unique(group, return_inverse=True)
    x = np.sqrt(1 - within) * independent(rng, n, len(codes))
    x += np.sqrt(within - between) * independent(rng, n, len(labels))[:, codes]
    return x + np.sqrt(between) * independent(rng, n, 1)


def scattered(rng: np.random.Generator, n: int, p: int, density: float = 0.25) -> sparse.csc_array:
    """Sparse columns of standard normal entries."""
    x = sparse.random_array((n, p), density=density, format="csc", random_state=rng)
    x.data = rng.standard_normal(x.nnz)
    return x


def signal(rng: np.random.Generator, x: Any, signals: int = 10, responses: int = 1) -> Floats:
    """Standardised predictors (n, responses), from effects of mixed sign at the same columns."""
    p = x.shape[1]
    signals = min(signals, p)
    beta = np.zeros((p, responses))
    sizes = rng.uniform(0.5, 1.5, (signals, responses)) * (-1.0) ** np.arange(signals)[:, None]
    if responses > 1:
        sizes = rng.permuted(sizes, axis=0)
    beta[rng.choice(p, signals, replace=False)] = sizes
    eta = x @ beta
    return (eta - eta.mean(axis=0)) / eta.std(axis=0)


def response(
    rng: np.random.Generator, x: Any, family: str, signals: int = 10, responses: int = 3
) -> Floats:
    """Draw y from a named family, or from "gamma", "negative binomial" or "tweedie"."""
    n = x.shape[0]
    if family == "multinomial":
        return np.argmax(signal(rng, x, signals, responses) + rng.gumbel(size=(n, responses)), 1)
    if family == "mgaussian":
        noisy = 1 + 2 * signal(rng, x, signals, responses) + rng.standard_normal((n, responses))
        return noisy * np.linspace(1, 2, responses)
    eta = signal(rng, x, signals)[:, 0]
    if family == "gaussian":
        return 1 + 2 * eta + rng.standard_normal(n)
    if family == "binomial":
        return rng.binomial(1, expit(1.5 * eta)).astype(float)
    mean = np.exp(0.5 + 0.6 * eta)
    draw = {
        "poisson": lambda: rng.poisson(mean),
        "gamma": lambda: rng.gamma(5, mean / 5),
        "negative binomial": lambda: rng.poisson(rng.gamma(3, mean / 3)),
        "tweedie": lambda: rng.gamma(2 * rng.poisson(mean), 0.5),
    }[family]
    return draw().astype(float)


def survival(
    rng: np.random.Generator,
    x: Any,
    signals: int = 10,
    tied: bool = False,
    late_entry: bool = False,
    strata: int = 0,
) -> Surv:
    """Times with proportional hazards, three in ten censored. Tied times are whole numbers."""
    n = x.shape[0]
    rounded = np.ceil if tied else np.asarray
    time = rounded(8 * rng.exponential(np.exp(-0.8 * signal(rng, x, signals)[:, 0])))
    event = rng.random(n) < 0.7
    start = rounded(rng.uniform(0, 4, n))
    times = (start, start + time) if late_entry else (time,)
    return surv(*times, event, strata=rng.integers(1, strata + 1, n) if strata else None)
