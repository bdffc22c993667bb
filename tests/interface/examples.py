"""Small seeded problems."""

import numpy as np

import pyrglm

FAMILIES = ("gaussian", "binomial", "poisson")
# Variants of the other families, by the names that `make_data` takes: glmnet's arguments for each.
VARIANTS = {
    "multinomial": {"family": "multinomial"},
    "grouped": {"family": "multinomial", "type_multinomial": "grouped"},
    "mgaussian": {"family": "mgaussian"},
    "standardized": {"family": "mgaussian", "standardize_response": True},
    "cox": {"family": "cox"},
    "efron": {"family": "cox", "cox_ties": "efron"},
    "probit": {"family": pyrglm.families.binomial(link="probit")},
    "gamma": {"family": pyrglm.families.gamma(link="log")},
}
MORE_FAMILIES = ("multinomial", "mgaussian", "cox", "probit")


def arguments_for(family):
    return VARIANTS.get(family, {"family": family})


def offset_for(family, offset):
    """Spread over the classes or responses, where the family has several."""
    width = {"multinomial": 3, "mgaussian": 2}.get(str(arguments_for(family)["family"]))
    return offset if width is None else np.outer(offset, np.arange(width) - 0.5)


def as_array(by_label):
    """Coefficients, with any dict by label stacked along a first axis."""
    return np.array(list(by_label.values()) if isinstance(by_label, dict) else by_label)


def make_data(family="gaussian", n=80, p=6, seed=0):
    """x holds small whole numbers, half of them 0, so that every input type can carry it."""
    rng = np.random.default_rng(seed)
    x = rng.integers(1, 4, size=(n, p)) * (rng.random((n, p)) < 0.5) * 1.0
    signal = 0.5 * (x[:, 0] - x[:, 1 % p] * (p > 1))
    if family in ("binomial", "probit"):
        return x, 1.0 * (signal + rng.logistic(size=n) / 2 > 0)
    if family == "poisson":
        return x, 1.0 * rng.poisson(np.exp(signal))
    y = signal + rng.normal(size=n)
    if family in ("multinomial", "grouped"):
        return x, 1.0 * np.digitize(y, [-0.5, 0.5])
    if family in ("mgaussian", "standardized"):
        return x, np.c_[y, 3 * (x[:, -1] + rng.normal(size=n))]
    if family in ("cox", "efron"):
        time, event = np.ceil(4 * np.exp(-y)), rng.random(n) < 0.8
        if family == "cox":
            return x, np.c_[time, event]
        start = time * rng.integers(0, 2, n) / 2
        return x, pyrglm.surv(start, time, event, strata=rng.choice(["u", "v"], n))
    return x, np.exp(y) if family == "gamma" else y


def formula_data():
    """Data that R can make too: x, responses by name, weights and an offset."""
    i, j = np.arange(1, 91), np.arange(1, 7)
    x = np.sin(i[:, None] ** 2 * j * 0.37 + j)
    s = x[:, 0] - x[:, 1] + np.cos(i * i * 1.3)
    counts = np.floor(np.exp(s))
    responses = {"gaussian": s, "binomial": s > 0, "poisson": counts}
    time, event = np.ceil(4 * np.exp(-s)), i % 4 > 0
    responses |= {
        "counts": np.c_[1 + i % 2, counts],
        "multinomial": np.digitize(s, [-0.5, 0.5]),
        "class counts": np.c_[1 + i % 2, counts, i % 3],
        "mgaussian": np.c_[s, 3 * x[:, 2] + counts],
        "cox": pyrglm.surv(time, event),
        "strata": pyrglm.surv(i % 2 * time / 2, time, event, strata=i % 3 == 0),
        "gamma": np.exp(s),
    }
    return x, responses, 1 + i % 3, np.cos(i) / 4
