"""Small seeded problems, and the table of public fitting functions."""

from functools import partial

import numpy as np

import pyrglm

FAMILIES = ("gaussian", "binomial", "poisson")


def make_data(family="gaussian", n=80, p=6, seed=0):
    """x holds small whole numbers, half of them 0, so that every input type can carry it."""
    rng = np.random.default_rng(seed)
    x = rng.integers(1, 4, size=(n, p)) * (rng.random((n, p)) < 0.5) * 1.0
    signal = 0.5 * (x[:, 0] - x[:, 1 % p] * (p > 1))
    if family == "binomial":
        return x, 1.0 * (signal + rng.logistic(size=n) / 2 > 0)
    return x, 1.0 * rng.poisson(np.exp(signal)) if family == "poisson" else signal + rng.normal(
        size=n
    )


def formula_data():
    """Data that R can make too: x, responses by name, weights and an offset."""
    i, j = np.arange(1, 91), np.arange(1, 7)
    x = np.sin(i[:, None] ** 2 * j * 0.37 + j)
    s = x[:, 0] - x[:, 1] + np.cos(i * i * 1.3)
    counts = np.floor(np.exp(s))
    responses = {"gaussian": s, "binomial": s > 0, "poisson": counts}
    return x, responses | {"counts": np.c_[1 + i % 2, counts]}, 1 + i % 3, np.cos(i) / 4


# Every entry is run through tests/interface/test_pitfalls.py: name -> (function, families).
MODELS = {
    "glmnet": (partial(pyrglm.glmnet, nlambda=12), FAMILIES),
    "cv_glmnet": (partial(pyrglm.cv_glmnet, nlambda=12, nfolds=4, seed=1), FAMILIES),
}
CV_MODELS = {name: model for name, model in MODELS.items() if name.startswith("cv_")}
