"""`RRandom` against R's `set.seed`, `sample`, `runif`, `rnorm`, `rexp`, `rbinom` and `rpois`."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import pyrglm
import reference_r
from validation.parity.gaps import Case, Gap, close, same
from validation.parity.glmnet_problems import simulated
from validation.parity.tolerances import Tolerance

_SEEDS = (0, 1, 42, -5, 2**31 - 1, -(2**31) + 1)
# Sizes on both sides of 2^15 and 2^16, where a draw starts to need a second word.
_SAMPLES = ((1, 1), (7, 7), (100, 30), (32768, 50), (32769, 50), (65537, 9), (70000, 70000))
# Parameters on both sides of each change of algorithm.
_LONG_DRAWS = {
    "runif": [(), (-3, 7)],
    "rnorm": [(), (2, 0.3)],
    "rexp": [(), (0.7,)],
    "rbinom": [(1, 0.5), (59, 0.5), (60, 0.5), (300, 0.8), (1e5, 0.3), (1e8, 0.5), (1e8, 2e-7)],
    "rpois": [(0.3,), (9.99,), (10,), (17.3,), (400,), (1e12,)],
}


def cases() -> Iterator[Case]:
    for seed in _SEEDS:
        yield Case(f"random: samples from seed {seed}", partial(_samples, seed))
    for kind in ("Rejection", "Rounding"):
        yield Case(f"random: mixed draws from 40 seeds, {kind}", partial(_mixed, kind))
    for name in _LONG_DRAWS:
        yield Case(f"random: long draws of {name}", partial(_long, name))
    yield Case("random: one stream through a split and two cross-validations", _one_stream)


def _samples(seed: int) -> Iterator[Gap]:
    rng = pyrglm.RRandom(seed)
    reference_r.call("base", "set.seed", seed)
    for n, size in _SAMPLES:
        expected = reference_r.call("base", "sample", n, size) - 1
        yield same(f"sample({n}, {size})", rng.sample(n, size), expected)


def _compare(rng: pyrglm.RRandom, name: str, *arguments: object) -> Gap:
    ours = getattr(rng, name)(*arguments)
    expected = reference_r.call("base" if name == "sample" else "stats", name, *arguments)
    what = f"{name}({', '.join(str(a) if np.ndim(a) == 0 else '...' for a in arguments)})"
    if name == "rnorm":  # NumPy's logarithm may differ from R's in the last bit
        return close(Tolerance.FORMULA, what, ours, expected)
    are_positions = name == "sample" and np.ndim(arguments[0]) == 0
    return same(what, ours, expected - 1 if are_positions else expected)


def _long(name: str) -> Iterator[Gap]:
    rng = pyrglm.RRandom(11)
    reference_r.call("base", "set.seed", 11)
    for parameters in _LONG_DRAWS[name]:
        yield _compare(rng, name, 200_000, *parameters)


def _mixed(kind: str) -> Iterator[Gap]:
    """Each draw is right only if those before it moved the stream as far as R did."""
    choose = np.random.default_rng(0)
    try:
        for seed in choose.integers(1 - 2**31, 2**31, 40).tolist():
            rng = pyrglm.RRandom(seed, sample_kind=kind)
            reference_r.call("base", "set.seed", seed, sample_kind=kind)
            calls = _some_calls(choose)
            for k in choose.permutation(len(calls))[:8]:
                yield _compare(rng, *calls[k])
    finally:
        reference_r.call("base", "RNGkind", sample_kind="default")


def _some_calls(choose: np.random.Generator) -> list[tuple]:
    size, n = int(choose.integers(2, 300)), int(choose.choice([5, 64, 200, 201, 700]))
    tied, few = choose.integers(0, 4, n) + (np.arange(n) < 3), min(size, n // 3)
    return [
        ("sample", n),
        ("sample", n, 0.7 * n),
        ("sample", n, size, True),
        ("sample", np.array(list("abcdefg")), 4),
        ("sample", choose.normal(size=n), size, True, choose.uniform(0.2, 1, n)),
        ("sample", n, size, True, tied),
        ("sample", n, few, False, tied),
        ("sample", n, few, False, choose.exponential(size=n)),
        ("sample", int(choose.choice([2e7, 2**31, 5e9])), size, bool(size % 2)),
        ("runif", size, [0, 1, 2], [2, 2.5]),
        ("rnorm", size, choose.normal(size=size), [1, 0, 2.5]),
        ("rexp", size, choose.exponential(size=3)),
        ("rbinom", size, 1, choose.random(size)),
        ("rbinom", size, choose.integers(0, 400, 7), [0, 0.1, 0.5, 0.77, 1]),
        ("rpois", size, np.append(choose.exponential(15, 9), 0)),
    ]


def _one_stream() -> Iterator[Gap]:
    problem = simulated("gaussian", "tall")
    rng = pyrglm.RRandom(7)
    reference_r.call("base", "set.seed", 7)
    training = rng.sample(150, 100)
    yield same("training rows", training, reference_r.call("base", "sample", 150, 100) - 1)
    data = (problem.x[training], problem.y[training])
    for nfolds in (10, 3):
        ours = pyrglm.cv_glmnet(*data, nfolds=nfolds, keep=True, seed=rng)
        theirs = reference_r.cv_glmnet(*data, nfolds=nfolds, keep=True)
        yield same(f"{nfolds} folds", ours.foldid, theirs.foldid)
