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


def random_problem(kind, seed):
    """Correlated groups in any order, some of them degenerate, under random options."""
    rng = np.random.default_rng(seed)
    n, sizes = (
        rng.choice([25, 60, 170]),
        rng.integers(1, rng.choice([4, 12]), rng.choice([2, 9, 60])),
    )
    index = np.repeat(rng.permutation(len(sizes)), sizes)
    p = len(index)
    x = rng.normal(size=(n, p)) + rng.choice([0, 2]) * rng.normal(size=(n, len(sizes)))[:, index]
    x += rng.choice([0, 1]) * rng.normal(size=(n, 1)) + rng.choice([0, 1]) * rng.normal(size=p)
    x *= rng.random((n, p)) < rng.choice([0.3, 1])
    y = response(kind, x[:, :4].sum(axis=1) / x[:, :4].sum(axis=1).std(), rng)
    if p > 5 and rng.random() < 0.5:
        x[:, -1], x[:, -3] = rng.choice([0, 2.5]), x[:, -2]
    x *= 10 ** rng.uniform(-1, 1, p)
    if rng.random() < 0.5:
        index = rng.permutation(index)
    options = {"alpha": rng.choice([0, 0.3, 0.95, 1]), "nlam": rng.choice([3, 20])}
    if rng.random() < 0.5:
        options["weights"] = rng.exponential(size=n) * (rng.random(n) < 0.9)
    if rng.random() < 0.5:
        options["offset"] = rng.normal(size=n) / 2
    if kind.startswith("stand"):
        options["is_pen"] = rng.choice([1, 1, 2.5], len(sizes))
        if n > 100 and rng.random() < 0.5:
            options["is_pen"][0] = 0
        options["min_lam_frac"] = rng.choice([0.05, 0.005])
    else:
        options["standardize"], options["min_frac"] = rng.random() < 0.6, rng.choice([0.1, 0.005])
        options["cox_ties"] = rng.choice(["breslow", "efron"])
    return np.asarray(x, order=rng.choice(["C", "F"])), y, index, options
