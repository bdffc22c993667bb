"""Small seeded problems for the grpreg tests."""

import numpy as np

import pyrglm

FAMILIES = ("gaussian", "binomial", "poisson", "cox")
PENALTIES = ("grLasso", "grMCP", "grSCAD", "gel", "cMCP")
GROUP = np.array([1, 1, 1, 2, 2, 3, 4, 4])


def make_data(family="gaussian", n=90, p=8, seed=0):
    """Correlated columns of unequal means and scales. Cox's times have ties."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(n, p)) + 0.6 * rng.normal(size=(n, 1))
    signal = 0.7 * z[:, 0] - 0.5 * z[:, 1] + 0.4 * z[:, -1]
    x = z * rng.uniform(0.5, 3, p) + rng.normal(size=p)
    if family == "binomial":
        return x, 1.0 * (signal + rng.logistic(size=n) > 0)
    if family == "poisson":
        return x, 1.0 * rng.poisson(np.exp(0.6 * signal))
    if family == "cox":
        return x, np.c_[np.ceil(8 * rng.exponential(np.exp(-signal))), rng.random(n) < 0.75]
    return x, 3 + signal + rng.normal(size=n)


def fit(family, x, y, group=GROUP, penalty="grLasso", **options):
    options.setdefault("nlambda", 12)
    if family == "cox":
        return pyrglm.grpsurv(x, y, group, penalty, **options)
    if penalty == "gBridge":
        return pyrglm.gbridge(x, y, group, family, **options)
    return pyrglm.grpreg(x, y, group, penalty, family, **options)


def cv(family, x, y, group=GROUP, penalty="grLasso", **options):
    options = {"nlambda": 8, "nfolds": 4, "seed": 1} | options
    if family == "cox":
        return pyrglm.cv_grpsurv(x, y, group, penalty, **options)
    return pyrglm.cv_grpreg(x, y, group, penalty, family, **options)


def worst_kkt(result, x, y):
    return result.verify(x, y)["kkt"].max(skipna=False)


def orthonormal(block):
    """A basis of the centred columns, with mean squares of 1."""
    return np.linalg.svd(block - block.mean(axis=0), full_matrices=False)[0] * len(block) ** 0.5
