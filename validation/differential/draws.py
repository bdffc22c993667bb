"""Random shapes, columns, responses and options. Tests name seeds, so the order of draws stays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import sparse

import pyrglm
from pyrglm.arrays import Floats, Ints
from validation import simulation
from validation.differential.call import is_compared

KINDS = ("independent", "equicorrelated", "duplicated", "low rank", "heavy tails", "dummies")

# Each has the range of its rows and of its columns.
_SMALL_SHAPES = [((4, 9), (1, 7)), *2 * [((20, 41), (2, 12))], ((16, 25), (16, 30))]
_SHAPES = [
    *3 * [((4, 12), (1, 10))],
    *8 * [((40, 200), (1, 20))],
    *4 * [((30, 50), (30, 50))],
    *4 * [((16, 50), (50, 150))],
    *2 * [((130, 300), (70, 400))],
    ((600, 2500), (3, 40)),
    ((20, 60), (1000, 3000)),
]


def sometimes(rng: Generator, chance: float = 0.2) -> bool:
    return rng.random() < chance


def pick(rng: Generator, choices: Sequence[Any]) -> Any:
    return choices[rng.integers(len(choices))]


def start(model: str, seed: int) -> tuple[Generator, int, int]:
    """A problem's stream, and its rows and columns: tiny, tall, square, wide or large."""
    rng = np.random.default_rng([seed, *model.encode()])
    rows, widths = pick(rng, _SMALL_SHAPES if is_compared(seed) else _SHAPES)
    return rng, int(rng.integers(*rows)), int(rng.integers(*widths))


def columns(rng: Generator, n: int, p: int, kind: str) -> Any:
    if kind == "sparse":
        mask = rng.random((n, p)) < max(0.03, 4 / n)
        return sparse.csc_array(mask * rng.exponential(size=(n, p)))
    if kind == "dummies":
        return 1.0 * (rng.random((n, p)) < rng.uniform(0.05, 0.5, p))
    if kind == "equicorrelated":
        return simulation.equicorrelated(rng, n, p)
    x = simulation.independent(rng, n, p)
    if kind == "duplicated":
        x[:, 1::2] = x[:, : p - 1 : 2]
    elif kind == "low rank":
        x = 1e-3 * x + rng.normal(size=(n, 4)) @ rng.normal(size=(4, p))
    elif kind == "heavy tails":
        x = rng.standard_t(2, size=(n, p))
    return x


def any_columns(rng: Generator, n: int, p: int, group: Ints | None = None) -> Any:
    if group is not None and sometimes(rng, 0.3):
        return simulation.grouped(rng, n, group, pick(rng, [0.5, 0.9, 0.998]), 0.2)
    return columns(rng, n, p, pick(rng, [*KINDS, "independent", "sparse"]))


def groups(rng: Generator, p: int) -> Ints:
    """Labels from 1, of uneven counts, and side by side or scattered."""
    labels = rng.integers(0, max(1, p // pick(rng, [1, 3, 3, 10])), p)
    return 1 + np.unique(np.sort(labels) if sometimes(rng, 0.5) else labels, return_inverse=True)[1]


def dense(x: Any) -> Floats:
    return x.toarray() if sparse.issparse(x) else x


def roughened(rng: Generator, x: Any, rescale: bool = True) -> Any:
    """x with constant and repeated columns, far means and uneven scales, in any storage."""
    is_sparse, x, p = sparse.issparse(x), dense(x).copy(), x.shape[1]
    if p > 2 and sometimes(rng):
        x[:, rng.integers(p)] = pick(rng, [0, 1, 2.7])
    if p > 2 and sometimes(rng):
        x[:, rng.integers(p)] = pick(rng, [1, -2]) * x[:, rng.integers(p)]
    if sometimes(rng):
        x += rng.normal(size=p) * (rng.random(p) < 0.4) * pick(rng, [1, 10, 1000])
    if rescale and sometimes(rng, 0.3):
        x *= 10 ** (rng.uniform(-2, 2, p) if sometimes(rng, 0.7) else rng.uniform(-6, 6))
    if is_sparse or sometimes(rng, 0.15):
        return pick(rng, [sparse.csc_array, sparse.csr_array])(x)
    return np.asarray(x, order=pick(rng, "CF"))


def response(rng: Generator, x: Any, family: str) -> Any:
    """Unlike `simulation.response`, it suits any x: the first rows hold every class, or events."""
    signal, n = _signal(rng, x), x.shape[0]
    if family in ("multinomial", "grouped", "mgaussian"):
        count = min(rng.choice([2, 3, 4, 9] if n > 100 else [2, 3]), max(2, n // 8))
        signals = np.column_stack([_signal(rng, x) for _ in range(count)])
        if family == "mgaussian":
            return signals + rng.normal(size=signals.shape)
        y = (1.5 * signals + rng.gumbel(size=signals.shape)).argmax(axis=1)
        y[: 8 * count] = np.arange(min(n, 8 * count)) % count
        return y
    if family == "cox":
        stop = np.ceil(rng.choice([3, 1e6]) * rng.exponential(size=n) / np.exp(signal))
        entry = np.floor(stop * rng.random(n)) * (rng.random() < 0.3)
        event = (rng.random(n) < 0.7) | (np.arange(n) < 16)
        return pyrglm.surv(entry, stop, event, strata=np.arange(n) % rng.choice([1, 1, 2]))
    if family == "gamma":
        return rng.gamma(2, np.exp(0.7 * signal))
    if family == "gaussian":
        return signal + rng.normal(size=n)
    if family == "poisson":
        return 1.0 * rng.poisson(np.exp(0.7 * signal + 0.5))
    y = 1.0 * (1.5 * signal + rng.logistic(size=n) > 0)
    y[:16] = np.arange(min(n, 16)) % 2
    return y


def in_any_units(rng: Generator, y: Any, family: str) -> Any:
    if family in ("gaussian", "mgaussian") and sometimes(rng):
        return (y + pick(rng, [0, 5, 1000])) * 10 ** rng.uniform(-4, 4)
    return y * pick(rng, [10, 1000]) if family == "poisson" and sometimes(rng, 0.1) else y


def row_options(rng: Generator, shape: tuple[int, ...]) -> dict[str, Any]:
    """Perhaps weights, some of them 0, and perhaps an offset of this shape."""
    options, n = {}, shape[0]
    if sometimes(rng):
        options["weights"] = rng.exponential(size=n) * ((rng.random(n) > 0.1) | (np.arange(n) < 16))
    if sometimes(rng):
        options["offset"] = rng.normal(size=shape) / 2
    return options


def some_of(rng: Generator, chance: float = 0.3, **choices: Sequence[Any]) -> dict[str, Any]:
    """Each option is left at its default, or by this chance takes one of its choices."""
    return {name: pick(rng, values) for name, values in choices.items() if sometimes(rng, chance)}


def lambdas(rng: Generator, unit: float = 1.0) -> Floats:
    return unit * np.sort(10.0 ** rng.uniform(-3, 0, pick(rng, [1, 4])))[::-1]


def _signal(rng: Generator, x: Any) -> Floats:
    signal = x[:, :8] @ rng.normal(size=min(8, x.shape[1]))
    return np.clip((signal - signal.mean()) / (signal.std() or 1.0), -4, 4)
