"""`RRandom` against R's `set.seed` and `sample`."""

from collections.abc import Iterator
from functools import partial

import pyrglm
import reference_r
from validation.parity.gaps import Case, Gap, same
from validation.parity.glmnet_problems import simulated

_SEEDS = (0, 1, 42, -5, 2**31 - 1, -(2**31) + 1)
# Sizes on both sides of 2^15 and 2^16, where a draw starts to need a second word.
_SAMPLES = ((1, 1), (7, 7), (100, 30), (32768, 50), (32769, 50), (65537, 9), (70000, 70000))


def cases() -> Iterator[Case]:
    for seed in _SEEDS:
        yield Case(f"random: samples from seed {seed}", partial(_samples, seed))
    yield Case("random: one stream through a split and two cross-validations", _one_stream)


def _samples(seed: int) -> Iterator[Gap]:
    rng = pyrglm.RRandom(seed)
    reference_r.call("base", "set.seed", seed)
    for n, size in _SAMPLES:
        expected = reference_r.call("base", "sample", n, size) - 1
        yield same(f"sample({n}, {size})", rng.sample(n, size), expected)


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
