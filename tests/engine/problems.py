"""Seeded random problems for the engine's tests."""

import numpy as np
from scipy import sparse

import pyrglm

FAMILIES = ("gaussian", "binomial", "poisson")
MORE_FAMILIES = ("multinomial", "grouped", "mgaussian", "cox", "probit", "gamma")


def columns(rng, n, p, kind):
    if kind == "sparse":
        mask = rng.random((n, p)) < max(0.03, 4 / n)
        return sparse.csc_array(mask * rng.exponential(size=(n, p)))
    if kind == "dummies":
        return 1.0 * (rng.random((n, p)) < rng.uniform(0.05, 0.5, p))
    x = rng.normal(size=(n, p))
    if kind == "equicorrelated":
        x = np.sqrt(0.05) * x + np.sqrt(0.95) * rng.normal(size=(n, 1))
    elif kind == "duplicated":
        x[:, 1::2] = x[:, : p - 1 : 2]
    elif kind == "low rank":
        x = 1e-3 * x + rng.normal(size=(n, 4)) @ rng.normal(size=(4, p))
    elif kind == "heavy tails":
        x = rng.standard_t(2, size=(n, p))
    return x


def signal_of(rng, x):
    signal = x[:, :8] @ rng.normal(size=min(8, x.shape[1]))
    return np.clip((signal - signal.mean()) / (signal.std() or 1.0), -4, 4)


def family_options(rng, family):
    if family == "grouped":
        return {"family": "multinomial", "type_multinomial": "grouped"}
    if family == "cox":
        return {"family": family, "cox_ties": rng.choice(["breslow", "efron"])}
    objects = {"probit": pyrglm.families.binomial("probit"), "gamma": pyrglm.families.gamma("log")}
    return {"family": objects.get(family, family)}


def response(rng, x, family):
    signal, n = signal_of(rng, x), x.shape[0]
    if family in ("multinomial", "grouped", "mgaussian"):
        count = min(rng.choice([2, 3, 4, 9] if n > 100 else [2, 3]), n // 8)
        signals = np.column_stack([signal_of(rng, x) for _ in range(count)])
        if family == "mgaussian":
            return signals + rng.normal(size=signals.shape)
        y = (1.5 * signals + rng.gumbel(size=signals.shape)).argmax(axis=1)
        y[: 8 * count] = np.arange(8 * count) % count
        return y
    if family == "cox":
        stop = np.ceil(rng.choice([3, 1e6]) * rng.exponential(size=n) / np.exp(signal))
        start = np.floor(stop * rng.random(n)) * (rng.random() < 0.3)
        event = (rng.random(n) < 0.7) | (np.arange(n) < 16)
        return pyrglm.surv(start, stop, event, strata=np.arange(n) % rng.choice([1, 1, 2]))
    if family == "gamma":
        return rng.gamma(2, np.exp(0.7 * signal))
    if family == "gaussian":
        return signal + rng.normal(size=len(signal))
    if family == "poisson":
        return 1.0 * rng.poisson(np.exp(0.7 * signal + 0.5))
    y = 1.0 * (1.5 * signal + rng.logistic(size=len(signal)) > 0)
    y[:16] = np.arange(16) % 2
    return y


def problem(family, n, p, kind="independent", seed=0):
    rng = np.random.default_rng([seed, n, p])
    x = columns(rng, n, p, kind)
    return x, response(rng, x, family)


def random_call(seed, families=FAMILIES):
    """x, y and options, drawn over every shape, kind of column and option."""
    rng = np.random.default_rng(seed)
    n, p = rng.choice([20, 45, 160, 500]), rng.choice([1, 3, 20, 70, 350, 1100])
    kinds = ["independent", "equicorrelated", "duplicated", "low rank", "heavy tails", "dummies"]
    kind = rng.choice([*kinds, "sparse", "sparse"])
    x = columns(rng, n, p, kind)
    family, alpha = rng.choice(families), rng.choice([1, 1, 0.5, 0.05, 0])
    y, options = response(rng, x, family), {"alpha": alpha, **family_options(rng, family)}
    classes = (y.max() + 1,) if family in ("multinomial", "grouped") else ()

    def sometimes(chance=0.2):
        return rng.random() < chance

    if kind != "sparse":
        x = x * 10.0 ** rng.integers(-3, 4, p) if sometimes() else x
        x = np.asfortranarray(x) if sometimes(0.5) else x
    if sometimes():
        options["weights"] = rng.exponential(size=n) * ((rng.random(n) > 0.1) | (np.arange(n) < 16))
    if sometimes():
        options["offset"] = rng.normal(size=y.shape if family == "mgaussian" else (n, *classes)) / 2
    if sometimes() and p > 2:
        factors = rng.uniform(0.2, 3, p)
        factors[rng.integers(p)] = 0
        options["penalty_factor"] = factors
    if sometimes():
        options["lower_limits"] = rng.choice([0, -0.05])
    if sometimes():
        options["upper_limits"] = 0.1
    if sometimes():
        options["standardize"] = False
    if sometimes() and family != "cox":
        options["intercept"] = False
    if sometimes():
        options["lambda_"] = 10.0 ** rng.uniform(-3, 0, rng.choice([1, 4]))
    elif sometimes(0.5):
        options["nlambda"] = rng.choice([3, 10, 30])
    return x, y, options
