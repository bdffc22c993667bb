"""Fits on a real cluster of worker processes, on loopback."""

import os
from functools import partial

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster

import pyrglm
from pyrglm.blocks.dask_blocks import DaskBlocks
from tests.engine.problems import problem
from tests.large.stores import assert_same, uneven

TIGHT = {"kkt_tol": 1e-9}


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(2, 1, processes=True, **options) as cluster, Client(cluster) as client:
        yield client


def on_workers(x):
    """Its chunks refuse to be made in this process."""
    here = os.getpid()

    def checked(block):
        assert os.getpid() != here
        return block

    return uneven(x).map_blocks(checked, meta=x[:0])


@pytest.mark.parametrize(
    ("family", "shape", "count"),
    [("gaussian", (400, 15), 100), ("binomial", (400, 6), 3), ("gaussian", (50, 1500), 20)],
)
def test_glmnet(client, family, shape, count):
    x, y = problem(family, *shape)
    options = {"family": family, "nlambda": count, "lambda_min_ratio": 0.1, **TIGHT}
    cv = partial(pyrglm.cv_glmnet, y=y, nfolds=3, seed=1, **options)
    found, expected = cv(stored := on_workers(x)), cv(x)
    assert_same(found.cvm, expected.cvm)
    assert_same(found.glmnet_fit.coef(), expected.glmnet_fit.coef())
    assert_same(found.predict(stored), expected.predict(x))


@pytest.mark.parametrize("shape", [(400, 15), (50, 1500)])
def test_group_models(client, shape):
    x, y = problem("gaussian", *shape)
    groups = np.arange(shape[1]) % (shape[1] // 3) + 1
    cv = partial(pyrglm.cv_grpreg, y=y, group=groups, nlambda=10, nfolds=2, seed=1, **TIGHT)
    found, expected = cv(on_workers(x)), cv(x)
    assert_same(found.cve, expected.cve)
    assert_same(found.fit.beta, expected.fit.beta)
    fit = partial(pyrglm.sgl, y=y, index=groups, **TIGHT)
    assert_same(fit(on_workers(x)).beta, fit(x).beta)


def test_folds_go_to_joblibs_backend(client):
    x, y = problem("gaussian", 6000, 12)
    calls = (
        lambda: pyrglm.cv_glmnet(x, y, nfolds=3, seed=1, keep=True).fit_preval,
        lambda: pyrglm.cv_grpreg(x, y, np.arange(12) // 3, nfolds=3, seed=1).cve,
        lambda: pyrglm.cv_glasso(x, nrho=2, nfolds=2, seed=1).cvm,
    )
    for call in calls:
        with joblib.parallel_config("dask"):
            before = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
            found = call()
        assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > before
        assert_same(found, call())


def test_killing_a_worker_in_a_pass_changes_nothing(client, tmp_path, monkeypatch):
    x, y = problem("gaussian", 50, 1500)
    armed, passes, reduce = tmp_path / "armed", iter(range(99)), DaskBlocks.reduce

    def arming(*arguments):
        if next(passes) == 3:
            armed.touch()
        return reduce(*arguments)

    def fatal(block):
        try:
            armed.rename(armed.with_name("fired"))
        except FileNotFoundError:
            return block
        os._exit(1)

    monkeypatch.setattr(DaskBlocks, "reduce", arming)
    before = set(client.run(os.getpid).values())
    found = pyrglm.glmnet(uneven(x).persist().map_blocks(fatal, meta=x[:0]), y, **TIGHT)
    assert before - set(client.run(os.getpid).values())
    assert_same(found.coef(), pyrglm.glmnet(x, y, **TIGHT).coef())
