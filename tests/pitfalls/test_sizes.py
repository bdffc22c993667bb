"""Large sparse x stays sparse. A function that cannot keep it so refuses what will not fit."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import pyrglm
from pyrglm import memory
from tests.interface.examples import make_data
from tests.memory import peak_bytes
from tests.pitfalls.rows import row


def large(entry, n, p):
    """Six columns that matter, and eight entries in each of the others."""
    (x, y), rng = make_data(entry.family, n), np.random.default_rng(0)
    x[:, 2:4] += x[:, :2]
    places = rng.integers(n, size=8 * (p - 6)), np.arange(p - 6).repeat(8)
    rest = sparse.csc_array((rng.random(8 * (p - 6)), places), (n, p - 6))
    return sparse.hstack([sparse.csc_array(x), rest], format="csc"), y


def check_sparse(entry, n, p):
    x, y = large(entry, n, p)
    options = {"group": np.arange(p) // 8 + 1, "length": 2, "ratio": 0.9, "n_jobs": 1}
    if "scale" in entry.options:  # which would make every column count alike
        options["scale"] = False
    peak, _ = peak_bytes(lambda: entry.output(entry.fit(x, y, kkt_tol=0.01, **options), x))
    assert peak < 8 * n * p / 4


@row(
    "never dense",
    families=["gaussian", "cox"],
    where=lambda it: it.predicts and "wide x" not in it.exempt,
)
def test_wide_sparse_x_is_never_made_dense(entry):
    check_sparse(entry, 6000, 8000)


@row("never dense", families=["gaussian"], where=lambda it: it.predicts and not it.takes("folds"))
def test_tall_sparse_x_is_never_made_dense(entry):
    check_sparse(entry, 32_000, 1000)


@row("refused", "x", where=lambda entry: "never dense" in entry.exempt)
def test_what_must_be_dense_is_refused_before_it_is_made(entry, monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 10**8)
    x, y = large(entry, 4000, 4000)

    def refused():
        with pytest.raises(MemoryError, match=r"would take [\d.]+ [MG]B, but only 100 MB"):
            entry.fit(x, y)

    assert peak_bytes(refused)[0] < 8 * 4000**2 / 4


def test_a_frame_of_numbers_and_sparse_indicators_stays_sparse():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"site": rng.integers(500, size=8000), "age": rng.normal(size=8000)})
    x, y = pd.get_dummies(data, columns=["site"], sparse=True), data.age + (data.site < 2)
    peak, fit = peak_bytes(lambda: pyrglm.glmnet(x, y, lambda_=0.02))
    assert peak < 8 * x.size / 4
    assert np.flatnonzero(fit.beta.toarray()).tolist() == [0, 1, 2]
