"""Small seeded problems with clusters of correlated columns."""

from functools import partial

import numpy as np
import pytest

import pyrglm
from pyrglm.models.cluster.model import METHODS

LABELS = np.array([0, 1, 0, 2, 1, 0, 3, 1])
every_method = pytest.mark.parametrize("method", METHODS)


def correlated(rng, n, labels, noise=0.5):
    shared = rng.normal(size=(n, max(labels) + 1))[:, labels]
    return shared + noise * rng.normal(size=shared.shape)


def small(family="gaussian", n=60, seed=0):
    """Columns in the clusters LABELS, with uneven means and scales."""
    rng = np.random.default_rng(seed)
    x = correlated(rng, n, LABELS)
    y = x[:, 0] - 0.7 * x[:, 1] + rng.normal(size=n)
    responses = {
        "gaussian": y,
        "binomial": 1.0 * (y > 0),
        "poisson": rng.poisson(np.exp(y / 2)),
        "cox": np.c_[np.exp(-y), rng.random(n) < 0.8],
    }
    return (x + rng.normal(size=8)) * rng.uniform(0.5, 3, 8), responses[family]


def model(method, cv=False, **options):
    """On short paths."""
    options = {"method": method, "nlambda": 6, "n_cluster_lambda": 4, **options}
    if cv:
        return partial(pyrglm.cv_cluster_lasso, **{"nfolds": 3, "seed": 1, **options})
    return partial(pyrglm.cluster_lasso, **options)


def lambdas_of(fit):
    """The arguments that give another fit the same penalties."""
    if fit.first_stage is None:
        return {"lambda_": fit.lambda_}
    return {"lambda_": fit.second_stage(0).lambda_, "cluster_lambda": fit.first_stage.lambda_}
