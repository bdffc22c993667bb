"""Problems at the edge of float64."""

import numpy as np
import pytest
from scipy import sparse

import pyrglm
from pyrglm.solver.path import PathSolver
from tests.engine.problems import FAMILIES, problem


def worst(fit, x, y):
    return fit.verify(x, y)["kkt"].max()


@pytest.mark.parametrize("convert", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize(("n", "p"), [(60, 8), (200, 700)])
def test_an_unpenalised_column_that_separates_the_classes(convert, n, p):
    x = np.random.default_rng(0).normal(size=(n, p))
    y, options = 1.0 * (x[:, 0] > 0), {"family": "binomial", "penalty_factor": {0: 0}}
    fit = pyrglm.glmnet(convert(x), y, **options)
    assert fit.stop_reason == "devmax"
    assert (fit.predict(x, type="class").ravel() == y).all()
    assert worst(fit, x, y) <= 1e-6
    y[np.argmax(x[:, 0] > 0.5)] = 0  # now only one training set is separated
    assert np.isfinite(pyrglm.cv_glmnet(convert(x), y, seed=1, **options).cvm).all()


def test_an_unpenalised_column_that_fits_exactly():
    x = np.random.default_rng(0).normal(size=(100, 10))
    y = 2 * x[:, 0] + 1
    fit = pyrglm.glmnet(x, y, penalty_factor={0: 0})
    np.testing.assert_allclose(fit.beta.toarray().ravel(), np.eye(10)[0] * 2, atol=1e-12)
    assert worst(fit, x, y) <= 1e-6
    assert worst(fit, x, y + 1e-3 * x[:, 0]) > 1e-6


def polynomial(degree):
    rng = np.random.default_rng(0)
    t = rng.uniform(1, 10, 300)
    return t[:, None] ** np.arange(1, degree + 1), np.sin(t) + 0.1 * rng.normal(size=300)


def test_least_squares_on_raw_polynomials():
    x, y = polynomial(8)
    z = np.c_[np.ones(300), (x - x.mean(axis=0)) / x.std(axis=0)]
    fit = pyrglm.glmnet(x, y, lambda_=0)
    assert worst(fit, x, y) <= 1e-6
    expected = z @ np.linalg.lstsq(z, y, rcond=None)[0]
    np.testing.assert_allclose(fit.predict(x).ravel(), expected, atol=1e-5)


def test_accuracy_out_of_reach_gives_the_fit_and_one_warning():
    x, _ = polynomial(15)
    y = np.sin(2 * x[:, 0])
    with pytest.warns(pyrglm.ConvergenceWarning, match="lambda=0 .* accuracy of") as caught:
        fit = pyrglm.glmnet(x, y, lambda_=[0.01, 0])
    assert len(caught) == 1
    assert fit.dev_ratio[1] > 0.97


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("mean", "weight"), [(1e8, 1e-20), (1e5, 1e-8), (1e3, 1e-2)])
def test_a_sparse_column_with_its_only_zero_in_a_light_row(family, mean, weight):
    x, y = problem(family, 200, 10)
    x[:, 0], weights = x[:, 0] + mean, np.r_[weight, np.ones(199)]
    x[0, 0] = 0
    options = {"family": family, "weights": weights, "nlambda": 15}
    fit, dense = (pyrglm.glmnet(z, y, **options) for z in (sparse.csc_array(x), x))
    np.testing.assert_allclose(fit.beta.toarray(), dense.beta.toarray(), atol=1e-5)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csc_array])
def test_large_means_without_an_intercept(convert):
    x, y = problem("gaussian", 600, 300, "sparse")
    x = x.toarray()
    x[:, :3] += 100
    fit = pyrglm.glmnet(convert(x), y, intercept=False, fdev=0)
    assert len(fit.lambda_) == 100
    assert worst(fit, x, y) <= 1e-6


def test_sweeps_that_crawl_soon_give_way_to_a_factor(monkeypatch):
    x, y = problem("poisson", 200, 700)
    x *= np.random.default_rng(1).random(x.shape) < 0.5
    sweeps, choose = [], PathSolver.form
    monkeypatch.setattr(
        PathSolver, "form", lambda self: sweeps.append(self._sweeps) or choose(self)
    )
    fit = pyrglm.glmnet(sparse.csc_array(x), y, family="poisson", lambda_=0)
    assert worst(fit, x, y) <= 1e-6
    assert 0 < max(sweeps) < 10_000  # where hundreds of Newton steps would take 100,000


def test_huge_counts_have_the_path_of_their_gaussian_limit():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(100, 5))
    y = rng.poisson(1e12 * np.exp(1e-6 * x[:, 0])).astype(float)
    fit = pyrglm.glmnet(x, y, "poisson")
    limit = pyrglm.glmnet(x, y, lambda_=fit.lambda_).deviance() / 1e12
    assert len(fit.lambda_) > 40
    np.testing.assert_allclose(fit.deviance(), limit, rtol=1e-5)
    halves = pyrglm.families.poisson().terms(y, fit.predict(x)[:, -1])[0]
    np.testing.assert_allclose(2 * halves.sum(), limit[-1], rtol=1e-5)
