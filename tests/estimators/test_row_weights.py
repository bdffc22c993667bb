"""The functions without a y count a row of weight 2 as two rows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import pyrglm
from tests.estimators.estimator_examples import FOLDS, WEIGHTS, N, X

ROWS = np.arange(N).repeat(WEIGHTS)
# The first column is mostly zero, and the last varies only on rows of weight 0.
WIDER = np.column_stack([X[:, 0] * (X[:, 0] > 0.5), X[:, 1:], 0.1 + (WEIGHTS == 0)])
stores = pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])


@stores
def test_cv_glasso(store, tmp_path):
    cv = pyrglm.cv_glasso(store(WIDER), weights=WEIGHTS, foldid=FOLDS, nrho=5, kkt_tol=1e-10)
    repeated = pyrglm.cv_glasso(WIDER[ROWS], foldid=FOLDS[ROWS], nrho=5, kkt_tol=1e-10)
    for field in ("rholist", "cvm", "cvsd", "ebic", "wi", "mean"):
        assert_allclose(getattr(cv, field), getattr(repeated, field), 1e-7, 1e-9)
    cv.save(tmp_path / "cv")
    assert pyrglm.load(tmp_path / "cv").verify(store(WIDER))["kkt"].max() < 1e-6


def test_folds_without_weight():
    weights = 1.0 * (FOLDS > 0)
    cv = pyrglm.cv_glasso(X, weights=weights, foldid=FOLDS, nrho=3)
    assert_allclose(cv.cvm, pyrglm.cv_glasso(X[FOLDS > 0], foldid=FOLDS[FOLDS > 0], nrho=3).cvm)
    with pytest.raises(ValueError, match="No row outside fold 0 has a positive weight"):
        pyrglm.cv_glasso(X, weights=1 - weights, foldid=FOLDS)


@stores
@pytest.mark.parametrize(("center", "scale"), [(True, False), (True, True), (False, True)])
def test_spca(store, center, scale):
    options = {"k": 2, "alpha": 0.01, "center": center, "scale": scale, "kkt_tol": 1e-9}
    fit = pyrglm.spca(store(WIDER), weights=WEIGHTS, **options)
    repeated = pyrglm.spca(WIDER[ROWS], **options)
    for field in ("loadings", "center", "scale", "eigenvalues", "pev", "var"):
        assert_allclose(getattr(fit, field), getattr(repeated, field), 1e-6, 1e-7)
    assert_allclose(fit.scores, repeated.predict(WIDER), atol=1e-6)
    assert fit.verify(store(WIDER))["kkt"].max() < 1e-6


def test_spca_refuses_weights_that_leave_nothing_or_meet_a_missing_value():
    with pytest.raises(ValueError, match="2 rows of positive weight"):
        pyrglm.spca(X, weights=np.arange(N) == 4)
    with pytest.raises(ValueError, match="missing value"):
        pyrglm.spca(np.where(X > 2, np.nan, X), weights=WEIGHTS)


@pytest.mark.parametrize(("kind", "df"), [("ns", 1), ("ns", 5), ("bs", 7), ("tp", 4)])
def test_expand_spline(kind, df):
    weighted = pyrglm.expand_spline(WIDER, df, type=kind, weights=WEIGHTS)
    assert_allclose(weighted.x, pyrglm.expand_spline(WIDER[ROWS], df, type=kind).expand(WIDER))
    shares = pyrglm.expand_spline(X, df, type=kind, weights=np.full(N, 1 / N))
    assert_allclose(shares.x, pyrglm.expand_spline(X, df, type=kind).x, atol=1e-12)
