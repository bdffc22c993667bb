"""Small data and quick settings for every estimator."""

import numpy as np
from sklearn.base import is_classifier

from pyrglm import sklearn as estimators

NAMES = estimators.__all__
COLUMNS = ["age", "dose", "mass", "pulse", "salt", "sleep"]
N = 90
_RNG = np.random.default_rng(0)
X = _RNG.normal(size=(N, 6)) * (_RNG.random((N, 6)) < 0.8)
X[:, 1] += X[:, 0]
Y = X[:, 0] - X[:, 2] + X[:, 0] * X[:, 3] / 2 + _RNG.normal(size=N)
LABELS = np.where(Y > 0, "ill", "fit")
THREE = np.array(["low", "mid", "top"])[np.digitize(Y, [-0.6, 0.6])]
COUNTS = _RNG.poisson(np.exp(Y / 3))
OUTCOMES = np.array(
    list(zip(_RNG.random(N) < 0.8, _RNG.exponential(np.exp(-Y / 2)), strict=True)),
    [("status", bool), ("days", float)],
)
WEIGHTS = _RNG.integers(0, 4, N)
FOLDS = np.arange(N) % 3
_QUICK = {"nlambda": 4, "lambda_min_ratio": 0.1, "cv": 3, "n_cluster_lambda": 2}


def quick(name, **parameters):
    model = getattr(estimators, name)()
    shared = {key: value for key, value in _QUICK.items() if key in model.get_params()}
    return model.set_params(**shared | parameters)


def y_for(model):
    if isinstance(model, estimators.GlmnetCox):
        return OUTCOMES
    return LABELS if is_classifier(model) else Y


def output(model, x):
    """Numbers for each row."""
    for method in ("decision_function", "predict", "transform", "mahalanobis"):
        if hasattr(model, method):
            return getattr(model, method)(x)
    raise AssertionError(model)
