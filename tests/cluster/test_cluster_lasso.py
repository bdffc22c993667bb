"""The cluster lassos reach their optima, and are the compositions that they claim to be."""

import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csc_array
from sklearn.covariance import ledoit_wolf_shrinkage

import pyrglm
from pyrglm.models.cluster import model as model_module
from pyrglm.solver.stopping import NOT_CONVERGED
from tests.cluster.cluster_problems import (
    LABELS,
    every_method,
    lambdas_of,
    model,
    small,
)


@every_method
@pytest.mark.parametrize(
    ("family", "standardize"),
    [("gaussian", False), ("binomial", True), ("poisson", True), ("cox", True)],
)
def test_against_cvxpy(method, family, standardize):
    x, y = small(family, n=30)
    given = {"clusters": LABELS, "family": family, "standardize": standardize, "lambda_": 0.04}
    given |= {"weights": 1 + np.arange(30) % 3, "offset": np.cos(np.arange(30)) / 4}
    given |= {"cluster_lambda": [50, 0.2]} if method == "crl+lasso" else {}
    fit = pyrglm.cluster_lasso(x, y, method, kkt_tol=1e-8, **given)
    exact = pyrglm.reference.cluster_lasso(x, y, method, **given)
    assert fit.beta.any()
    assert_allclose(fit.beta, exact.beta, atol=1e-5)
    assert_allclose(fit.a0 * (family != "cox"), exact.a0, atol=1e-5)
    assert fit.verify(x, y)["kkt"].max() <= 1e-6


@every_method
def test_verify_notices_other_data_and_gives_the_objective(method):
    x, y = small()
    fit = model(method)(x, y, clusters=LABELS)
    assert fit.verify(x, y[::-1])["kkt"].max() > 0.1
    assert fit.verify(x[:, ::-1], y)["kkt"].max() > 0.1
    terms = pyrglm.reference.cluster.cluster_terms(x, y, method, LABELS, np.arange(8))
    assert_allclose(fit.verify(x, y)["objective"], terms.objective(fit))


def test_verify_notices_a_solution_that_breaks_a_constraint():
    x, y = small()
    lasso = model("csgl")(x, y, clusters=LABELS, alpha=1, lambda_=0.01)
    assert dataclasses.replace(lasso, method="crl").verify(x, y)["kkt"][0] == np.inf
    first = model("crl")(x, y, clusters=LABELS, lambda_=0.5)
    assert dataclasses.replace(lasso, first_stage=first).verify(x, y)["kkt"][0] == np.inf


@every_method
def test_the_path_starts_where_the_first_cluster_enters(method):
    x, y = small()
    fit = model(method)(x, y, clusters=LABELS, lambda_min_ratio=0.999)
    assert not fit.beta[:, 0].round(12).any()
    assert fit.beta[:, -1].any()


def test_crl_lasso_is_glmnet_on_the_clusters_that_crl_keeps():
    x, y = small()
    fit = model("crl+lasso")(x, y, clusters=LABELS, cluster_lambda=[0.01, 9, 0.5])
    assert_array_equal(fit.cluster_lambda, np.repeat([9, 0.5, 0.01], 6))
    assert_array_equal(fit.first_stage.ngroups, [0, 1, 4])
    assert_allclose(fit.second_stage(0).predict(x), y.mean())
    for k in (1, 2):
        path, dropped = fit.second_stage(k), np.flatnonzero(fit.first_stage.beta[:, k] == 0)
        expected = pyrglm.glmnet(x, y, exclude=dropped, lambda_=path.lambda_)
        assert_allclose(path.coef(), expected.coef(), atol=1e-6)
        assert_array_equal(path.beta, fit.beta[:, 6 * k : 6 * k + 6])
        assert path.verify(x, y)["kkt"].max() <= 1e-6


def test_a_second_stage_that_fails_shortens_every_path(monkeypatch):
    (x, y), solve = small(), model_module.second_stages

    def cut_short(*arguments):
        first, second, *rest = solve(*arguments)
        solved = second.solved._replace(verdict=NOT_CONVERGED)
        return [first, second._replace(lambda_=second.lambda_[:4], solved=solved), *rest]

    whole = model("crl+lasso")(x, y)
    monkeypatch.setattr(model_module, "second_stages", cut_short)
    cv = model("crl+lasso", cv=True)(x, y)
    assert (cv.fit.stop_reason, len(cv.cvm)) == ("not converged", 16)
    assert_array_equal(cv.fit.second_stage(3).beta, whole.second_stage(3).beta[:, :4])


def test_the_group_methods_are_the_existing_models():
    x, y = small()
    cgl, csgl = (model(method)(x, y, clusters=LABELS) for method in ("cgl", "csgl"))
    grpreg = pyrglm.grpreg(x, y, LABELS + 1, lambda_=cgl.lambda_)
    assert_allclose(cgl.coef(), grpreg.coef(), atol=1e-5)
    sgl = pyrglm.sgl(x, y, LABELS, lambdas=csgl.lambda_ / np.sqrt(60))
    assert_allclose(csgl.coef(), sgl.coef(), atol=1e-5)
    assert_allclose(model("ridged-cgl")(x, y, clusters=LABELS, ridge=0).beta, cgl.beta, atol=1e-5)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("store", [np.asarray, csc_array])
def test_the_default_ridge_is_ledoit_and_wolfs(standardize, store):
    x, y = small()
    x = x * (x > np.median(x, axis=0)) + np.eye(8)[0] * 1000
    fit = model("ridged-cgl")(store(x), y, clusters=LABELS, standardize=standardize)
    blocks = [(x / x.std(axis=0) if standardize else x)[:, r == LABELS] for r in range(4)]
    assert_allclose(fit.ridge, [ledoit_wolf_shrinkage(z) * z.var(axis=0).mean() for z in blocks])


@every_method
def test_weights_count_rows(method):
    (x, y), weights = small(), np.arange(60) % 3
    weighted = model(method)(x, y, weights=weights)
    repeated = model(method)(x.repeat(weights, axis=0), y.repeat(weights))
    assert_allclose(weighted.lambda_, repeated.lambda_)
    assert_allclose(weighted.coef(), repeated.coef(), atol=1e-5)


@every_method
def test_a_constant_column_changes_nothing(method):
    x, y = small()
    plain = model(method)(x, y, clusters=LABELS)
    wider = model(method)(np.c_[x, np.ones((60, 2))], y, clusters=[*LABELS, 0, 9])
    assert_allclose(wider.beta, np.r_[plain.beta, np.zeros((2, len(plain.a0)))], atol=1e-5)


def test_the_default_is_crl_lasso_on_canonical_clusters():
    x, y = small()
    fit, found = pyrglm.cluster_lasso(x, y), pyrglm.cluster_features(x)
    assert (fit.method, fit.beta.shape) == ("crl+lasso", (8, 2000))
    assert_array_equal(fit.clustering.merges, found.merges)
    for clusters in (found, found.labels, [f"c{label}" for label in found.labels]):
        given = pyrglm.cluster_lasso(x, y, clusters=clusters, **lambdas_of(fit))
        assert_allclose(given.beta, fit.beta, atol=1e-9)
    assert given.clustering is None
    assert given.clusters.tolist() == clusters
