"""Memory, threads, processes and interruption."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse
from threadpoolctl import threadpool_info

import pyrglm
from pyrglm.solver.newton import walk
from pyrglm.solver.stopping import NOT_CONVERGED
from tests.engine.problems import problem, response
from tests.memory import peak_bytes


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("n", "p"), [(130_000, 100), (650_000, 20), (260, 50_000)])
def test_a_fit_needs_under_half_of_x(n, p, order):
    rng = np.random.default_rng(0)
    x = rng.random((n, p)) if order == "C" else rng.random((p, n)).T
    for family, alpha in [("gaussian", 1), ("binomial", 1), ("gaussian", 0), ("poisson", 0)]:
        y, options = response(rng, x, family), {"family": family, "alpha": alpha, "nlambda": 6}
        peak, fit = peak_bytes(lambda: pyrglm.glmnet(x, y, **options))  # noqa: B023
        assert peak - 12 * fit.beta.nnz < x.nbytes / 2, options


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
@pytest.mark.parametrize("alpha", [1, 0])
def test_sparse_x_is_never_made_dense(family, alpha):
    rng = np.random.default_rng(1)
    n, p = 20_000, 100_000  # 16 GB if dense
    x = sparse.csc_array((rng.random(2 * p), (rng.integers(n, size=2 * p), np.arange(2 * p) // 2)))
    y = 1.0 * (x[:, :3000].sum(axis=1) > 0.3)
    options = {"family": family, "alpha": alpha, "nlambda": 4, "lambda_min_ratio": 0.7}
    assert peak_bytes(lambda: pyrglm.glmnet(x, y, **options))[0] < 200e6


def test_concurrent_callers_agree_and_leave_blas_as_it_was():
    x, y = problem("binomial", 300, 900)
    expected = pyrglm.glmnet(x, y, family="binomial", n_jobs=1).beta.toarray()
    before = threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        fits = list(pool.map(lambda k: pyrglm.glmnet(x, y, "binomial", n_jobs=1 + k % 2), range(8)))
    for fit in fits:
        np.testing.assert_allclose(fit.beta.toarray(), expected, atol=1e-6)
    assert threadpool_info() == before


@pytest.fixture
def ctrl_c():
    """A background job starts with the signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_ends_a_long_fit_part_way(monkeypatch):
    x, y = problem("binomial", 1500, 1200)
    done = []

    def advance(self, count):
        done.append(count)
        signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch:
        patch.setattr("pyrglm.progress.Progress.advance", advance)
        with pytest.raises(KeyboardInterrupt):
            pyrglm.glmnet(x, y, family="binomial", alpha=0, progress=True)
    assert 0 < sum(done) < 50
    assert pyrglm.glmnet(x[:, :5], y, family="binomial").jerr == 0


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_reaches_a_single_long_lambda(monkeypatch):
    x, y = problem("binomial", 200, 30)
    cancelled = []

    def long_walk(loss, form, penalty, iterate, *rest):
        time.sleep(0.2)  # until the caller is waiting
        signal.raise_signal(signal.SIGINT)
        for _ in range(3000):
            if iterate.cancelled[0]:
                cancelled.append(walk(loss, form, penalty, iterate, *rest))
                return
            time.sleep(0.01)

    monkeypatch.setattr("pyrglm.solver.forms.is_long", lambda _: True)
    monkeypatch.setattr("pyrglm.solver.walker.walk", long_walk)
    with pytest.raises(KeyboardInterrupt):
        pyrglm.glmnet(x, y, family="binomial", lambda_=0.001)
    assert cancelled == [(1, NOT_CONVERGED)]
