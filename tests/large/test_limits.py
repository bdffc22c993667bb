"""Threads stay within `n_jobs`, and work that cannot fit is refused before it starts."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse
from threadpoolctl import ThreadpoolController

import pyrglm
from pyrglm import memory, threads
from pyrglm.blocks import matrix
from pyrglm.designs import dense_storage
from tests.engine.problems import problem
from tests.large.stores import assert_same, mapped, uneven

sees_blas = pytest.mark.skipif(
    sys.platform == "darwin", reason="threadpoolctl cannot limit Apple's Accelerate"
)


@pytest.mark.parametrize("kind", ["C", "F", "sparse"])
def test_passes_on_threads_give_the_same_fit(kind, monkeypatch):
    x, y = problem("gaussian", 101, 4003)
    x = sparse.csc_array(x * (x > 0)) if kind == "sparse" else np.asarray(x, order=kind)
    monkeypatch.setattr(threads, "_BYTES_PER_THREAD", 100)
    pools, pool = [], threads.ThreadPoolExecutor
    monkeypatch.setattr(threads, "ThreadPoolExecutor", lambda *a: pools.append(a[0]) or pool(*a))
    expected = pyrglm.glmnet(x, y, n_jobs=1)
    assert not pools
    with threads.blas_threads(3):
        found = pyrglm.glmnet(x, y, n_jobs=5)
    assert max(pools) == 2
    assert_same(found.coef(), expected.coef())


@sees_blas
@pytest.mark.parametrize("n_jobs", [1, 3])
@pytest.mark.parametrize("store", ["map", "dask", "memory"])
def test_no_more_threads_work_at_once_than_n_jobs(store, n_jobs, reads, tmp_path, monkeypatch):
    x, y = problem("gaussian", 100, 2500)
    x = {"map": mapped(x, tmp_path), "dask": uneven(x), "memory": x}[store]
    monkeypatch.setattr(threads, "_BYTES_PER_THREAD", 100)
    free, seen = threading.BoundedSemaphore(n_jobs), set()
    blas = ThreadpoolController().select(user_api="blas")

    def watched(function):
        def spy(*arguments):
            assert free.acquire(blocking=False)
            seen.add(threading.get_ident())
            assert store == "memory" or {pool["num_threads"] for pool in blas.info()} == {1}
            result = function(*arguments)
            free.release()
            return result

        return spy

    monkeypatch.setattr(matrix, "as_floats", watched(matrix.as_floats))
    monkeypatch.setattr(dense_storage, "moments", watched(dense_storage.moments))
    with blas.limit(limits=4):
        pyrglm.cv_glmnet(x, y, nlambda=5, nfolds=3, seed=1, n_jobs=n_jobs)
    assert n_jobs == 1 or len(seen) > 1


@sees_blas
def test_the_last_caller_out_restores_blas_whichever_came_first():
    blas = ThreadpoolController().select(user_api="blas")
    with blas.limit(limits=2), ThreadPoolExecutor(1) as other:
        before, second = blas.info(), threads.blas_threads(1)
        with threads.blas_threads(1):
            other.submit(second.__enter__).result()
        assert {pool["num_threads"] for pool in blas.info()} == {1}
        other.submit(second.__exit__, None, None, None).result()
        assert blas.info() == before
        assert any(pool["num_threads"] == 2 for pool in before)


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 10**8)


def test_a_copy_that_cannot_fit_is_refused():
    x = np.broadcast_to(np.int8(1), (10**5, 10**8))
    with pytest.raises(MemoryError, match=r"float64 copy of x would take 80,000.0 GB"):
        pyrglm.glmnet(x, np.arange(10**5))


def test_large_results_are_refused(little_memory):
    x, y = problem("gaussian", 200_000, 2)
    fit = pyrglm.glmnet(x, y, fdev=0)
    for call in (
        lambda: fit.predict(x),
        lambda: pyrglm.cv_glmnet(x, y, fdev=0, keep=True),
        lambda: pyrglm.grpreg(x, y),
    ):
        with pytest.raises(MemoryError, match=r"would take (160|320) MB, but only 100 MB"):
            call()


def test_a_working_set_that_cannot_fit_is_refused_before_any_is_gathered(
    little_memory, reads, tmp_path
):
    rng = np.random.default_rng(0)
    x, y = mapped(rng.integers(0, 3, (2000, 2500), np.int8), tmp_path), rng.normal(size=2000)
    with pytest.raises(MemoryError, match=r"2,500 columns of x would take 145 MB.*dfmax"):
        pyrglm.glmnet(x, y)
    assert not reads.gathered
    assert pyrglm.glmnet(x, y, dfmax=20).df.max() >= 20


def test_a_containers_limit_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_CONTAINER", tmp_path)
    (tmp_path / "memory.stat").write_text("anon 400\nfile 500\n")
    (tmp_path / "memory.max").write_text("1000\n")
    assert memory.available_memory() == 600
    (tmp_path / "memory.max").write_text("max\n")
    assert memory.available_memory() > 1000
