"""The conversions of docs/scikit-learn.md, against scikit-learn itself."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import covariance, decomposition, linear_model

from pyrglm.sklearn import GlassoCovariance, GlmnetClassifier, GlmnetRegressor, SpcaTransformer
from tests.estimators import estimator_examples as examples
from tests.estimators.estimator_examples import COUNTS, LABELS, THREE, WEIGHTS, N

X, Y = examples.X * [1, 2, 0.5, 1, 3, 1] + 0.5, 3 * examples.Y + 2  # so that every scale matters
EXACT = {"standardize": False, "kkt_tol": 1e-10}
TIGHT = {"tol": 1e-12, "max_iter": 100_000}
weightings = pytest.mark.parametrize("w", [np.ones(N), WEIGHTS], ids=["plain", "weighted"])


def assert_same(ours, theirs, y, w):
    ours.fit(X, y, w)
    theirs.fit(X, y, w)
    assert np.abs(theirs.coef_).max() > 0.1
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-6)


def spread(w, intercept=True):
    return np.sqrt(np.average((Y - intercept * np.average(Y, 0, w)) ** 2, 0, w))


@weightings
@pytest.mark.parametrize("positive", [False, True])
def test_lasso(w, positive):
    ours = GlmnetRegressor(lambda_=0.4, lower_limits=0 if positive else -np.inf, **EXACT)
    assert_same(ours, linear_model.Lasso(0.4, positive=positive, **TIGHT), Y, w)


@weightings
@pytest.mark.parametrize("intercept", [True, False])
def test_elastic_net(w, intercept):
    a, r = 0.4, 0.3
    total = a * r + a * (1 - r) * spread(w, intercept)
    ours = GlmnetRegressor(lambda_=total, alpha=a * r / total, intercept=intercept, **EXACT)
    assert_same(
        ours, linear_model.ElasticNet(a, l1_ratio=r, fit_intercept=intercept, **TIGHT), Y, w
    )


@weightings
def test_ridge(w):
    ours = GlmnetRegressor(lambda_=20 * spread(w) / w.sum(), alpha=0, **EXACT)
    assert_same(ours, linear_model.Ridge(20), Y, w)


@weightings
@pytest.mark.parametrize(
    ("y", "r"), [(LABELS, 0), (LABELS, 0.4), (LABELS, 1), (THREE, 0), (THREE, 0.4)]
)
@pytest.mark.filterwarnings("ignore:.*(penalty|C)' was deprecated")  # by newer versions
def test_logistic_regression(w, y, r):
    theirs = linear_model.LogisticRegression(
        C=0.3, l1_ratio=r, solver="saga", random_state=0, **TIGHT
    )
    if "penalty" in theirs.get_params():
        theirs.set_params(penalty="elasticnet")
    assert_same(GlmnetClassifier(lambda_=1 / (0.3 * w.sum()), alpha=r, **EXACT), theirs, y, w)


@weightings
def test_poisson_regressor(w):
    ours = GlmnetRegressor(family="poisson", lambda_=0.2, alpha=0, **EXACT)
    theirs = linear_model.PoissonRegressor(alpha=0.2, solver="newton-cholesky", **TIGHT)
    assert_same(ours, theirs, COUNTS, w)


def test_graphical_lasso():
    theirs = covariance.GraphicalLasso(0.15, tol=1e-10, enet_tol=1e-12).fit(X)
    ours = GlassoCovariance(lambda_=0.15, penalize_diagonal=False, **EXACT).fit(X)
    assert 6 < np.count_nonzero(theirs.precision_) < 36
    assert_allclose(ours.precision_, theirs.precision_, atol=1e-7)
    assert ours.score(X) == pytest.approx(theirs.score(X))


@pytest.mark.parametrize(("noise", "accuracy"), [(0, 1e-5), (0.5, 0.02)])
def test_sparse_pca(noise, accuracy):
    """The objectives differ, and give one component only if X has rank 1."""
    x = np.outer(examples.Y, [2, -1.5, 1, 0.6, 0.1, 0]) + noise * examples.X
    theirs = decomposition.SparsePCA(1, alpha=8, tol=1e-14, random_state=0).fit(x)
    d = np.linalg.norm(x - x.mean(axis=0), 2)
    ours = SpcaTransformer(n_components=1, lambda_=8 / d, beta=1e6, kkt_tol=1e-10).fit(x)
    found, expected = ours.components_[0], theirs.components_[0]
    assert (found != 0).tolist() == (expected != 0).tolist() == [True] * 4 + [False] * 2
    unit = found / np.linalg.norm(found) * np.sign(found @ expected)
    assert_allclose(unit, expected, atol=accuracy)
