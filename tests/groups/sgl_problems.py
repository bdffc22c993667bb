"""Small seeded problems for `sgl` and `stand_gl`, and the two behind one signature."""

from functools import partial

import numpy as np

import pyrglm

INDEX = [1, 1, 2, 2, 2, 3]
KINDS = ("linear", "logit", "cox", "stand linear", "stand logit", "stand ridge")


def model(kind, cv=False):
    """A function of (x, y, index, ...) with a short path."""
    folds = {"nfold": 4, "seed": 1} if cv else {}
    if not kind.startswith("stand"):
        return partial(pyrglm.cv_sgl if cv else pyrglm.sgl, type=kind, nlam=8, **folds)
    function = pyrglm.cv_stand_gl if cv else pyrglm.stand_gl
    fixed = {"family": kind.split()[1], "nlam": 8, **folds}
    return lambda x, y, index, **options: function(y, x, index, **fixed | options)


def response(kind, signal, rng):
    y = signal + rng.normal(size=len(signal))
    if kind == "cox":
        return np.c_[np.ceil(4 * np.exp(-y.clip(-5, 5))), rng.random(len(y)) < 0.75]
    return 1.0 * (y > np.median(y)) if kind.endswith("logit") else y


def small(kind, n=80, seed=0):
    """x holds small whole numbers, half of them 0, so that every input type can carry it."""
    rng = np.random.default_rng(seed)
    x = rng.integers(1, 4, size=(n, 6)) * (rng.random((n, 6)) < 0.5) * 1.0
    return x, response(kind, 0.5 * (x[:, 0] - x[:, 1]), rng)
