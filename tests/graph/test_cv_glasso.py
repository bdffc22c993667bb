"""`cv_glasso` against plain loops."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.stats import multivariate_normal
from sklearn.model_selection import KFold, ShuffleSplit

import pyrglm
from tests.graph.graph_problems import rows

X = rows(62, 7)


def losses(training, test, rho, standardize=True, **options):
    s = np.cov(training, rowvar=False, bias=True)
    w = pyrglm.glasso(s, rho * s.diagonal() if standardize else rho, **options).w
    return -multivariate_normal(training.mean(axis=0), w).logpdf(test)


@pytest.mark.parametrize(
    "options", [{}, {"standardize": False}, {"penalize_diagonal": False, "zero": (0, 1)}]
)
def test_the_curve_is_the_held_out_likelihood(options):
    cv = pyrglm.cv_glasso(X, nrho=8, seed=3, **options)
    held = [cv.foldid == label for label in range(1, 6)]
    means = np.array(
        [[losses(X[~h], X[h], rho, **options).mean() for rho in cv.rholist] for h in held]
    )
    shares = np.mean(held, axis=1)
    np.testing.assert_allclose(cv.cvm, shares @ means, rtol=1e-7)
    np.testing.assert_allclose(cv.cvsd, np.sqrt(shares @ (means - cv.cvm) ** 2 / 4), rtol=1e-5)
    best = cv.cvm.argmin()
    assert cv.lambda_min == cv.rholist[best]
    assert cv.lambda_1se == cv.rholist[cv.cvm <= cv.cvm[best] + cv.cvsd[best]].max()
    assert [cv.fit.n_edges, cv.fit_1se.n_edges] == cv.n_edges[list(cv.index)].tolist()
    assert cv.verify(X)["kkt"].item() <= 1e-6


def test_the_extended_bic():
    cv = pyrglm.cv_glasso(X, criterion="ebic", gamma=0.25, nrho=8)
    fits = np.array([2 * losses(X, X, rho).sum() for rho in cv.rholist])
    np.testing.assert_allclose(cv.ebic, fits + cv.n_edges * np.log(62 * 7), rtol=1e-7)
    assert cv.lambda_min == cv.lambda_1se == cv.rholist[cv.ebic.argmin()]
    assert cv.cvm is cv.foldid is None
    assert "1se" not in str(cv)


@pytest.mark.parametrize("options", [{}, {"standardize": False}, {"zero": [(0, 1), (5, 6)]}])
def test_the_grid_starts_where_the_first_edge_does(options):
    cv = pyrglm.cv_glasso(X, criterion="ebic", nrho=2, rho_min_ratio=0.999, **options)
    assert cv.n_edges.tolist() == [1, 0]


def test_folds_from_a_seed_labels_splitters_and_strata():
    theirs = pyrglm.RRandom(8).sample(62) % 5 + 1
    np.testing.assert_array_equal(pyrglm.cv_glasso(X, [0.1], seed=8).foldid, theirs)
    labels = np.repeat(["u", "v"], 31)
    by_labels, by_splitter = (pyrglm.cv_glasso(X, [0.1], foldid=f) for f in (labels, KFold(2)))
    assert by_labels.cvm == by_splitter.cvm
    assert by_labels.foldid.tolist() == labels.tolist()
    assert pyrglm.cv_glasso(X, [0.1], nfolds=ShuffleSplit(9, random_state=0)).foldid is None
    foldid = pyrglm.cv_glasso(X, [0.1], stratify=np.arange(62) < 5).foldid
    assert sorted(foldid[:5]) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("convert", [np.asfortranarray, sparse.csr_array, pl.DataFrame, np.int8])
def test_any_data_gives_the_same_curve(convert):
    x = np.round(3 * X) * (abs(X) > np.linspace(0, 2, 7))
    expected = pyrglm.cv_glasso(x, nrho=4, seed=1)
    cv = pyrglm.cv_glasso(convert(x), nrho=4, seed=1)
    np.testing.assert_allclose(cv.cvm, expected.cvm, rtol=1e-7)
    np.testing.assert_allclose(cv.wi, expected.wi, atol=1e-7)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csc_array])
def test_means_and_scales_do_not_matter(convert):
    expected = pyrglm.cv_glasso(X, nrho=6, seed=1)
    cv = pyrglm.cv_glasso(convert((X + 1e8) * np.logspace(-8, 8, 7)), nrho=6, seed=1)
    np.testing.assert_allclose(cv.cvm, expected.cvm, rtol=1e-6)
    np.testing.assert_allclose(
        cv.partial_correlations(), expected.partial_correlations(), atol=1e-6
    )


def test_a_constant_column_changes_nothing():
    cv, expected = (pyrglm.cv_glasso(x, nrho=5, seed=1) for x in (np.c_[X, np.full(62, 0.1)], X))
    np.testing.assert_allclose(cv.cvm, expected.cvm)
    pd.testing.assert_frame_equal(cv.edges(), expected.edges())


def test_a_column_that_is_constant_without_one_fold():
    x, foldid = np.c_[X, np.arange(62) == 0], np.array(list("abc"))[np.arange(62) % 3]
    assert np.isfinite(pyrglm.cv_glasso(x, nrho=3, foldid=foldid).cvm).all()
    with pytest.raises(ValueError, match=r"variable 7 has no variance.*outside fold a"):
        pyrglm.cv_glasso(x, nrho=3, foldid=foldid, penalize_diagonal=False)


def test_one_column():
    assert pyrglm.cv_glasso(X[:, 0], nrho=3, seed=1).wi.shape == (1, 1)


def test_the_result_does_not_depend_on_the_threads():
    one, three = (pyrglm.cv_glasso(rows(30, 35), nrho=4, seed=1, n_jobs=k) for k in (1, 3))
    np.testing.assert_array_equal(one.cvm, three.cvm)
    np.testing.assert_array_equal(one.ebic, three.ebic)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x": np.where(X > 3, np.nan, X)}, "x has a missing value"),
        ({"x": np.ones((9, 3))}, "No column of x varies"),
        ({"x": 1e200 * X}, "squares overflow"),
        ({"x": pd.DataFrame(X), "foldid": pd.Series(np.arange(62) % 3)[::-1]}, "different indexes"),
        ({"x": X[:6], "rholist": [0, 1], "nfolds": 2}, "no solution"),
        ({"rholist": [0.1, -1]}, "rholist must be finite and not negative"),
        ({"criterion": "EBIC"}, "Did you mean 'ebic'"),
        ({"rho_min_ratio": 0}, "above 0"),
        ({"stratify": True}, "a label for each row"),
        ({"nfold": 3}, "Did you mean 'nfolds'"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        pyrglm.cv_glasso(**{"x": X} | arguments)


@pytest.mark.parametrize(("criterion", "field"), [("likelihood", "cvm"), ("ebic", "ebic")])
def test_the_plot_shows_the_criterion(criterion, field):
    plt.switch_backend("agg")
    cv = pyrglm.cv_glasso(X, criterion=criterion, nrho=5, seed=1)
    curve, mark, *_ = cv.plot().lines
    plt.close("all")
    np.testing.assert_array_equal(curve.get_ydata(), getattr(cv, field))
    assert mark.get_xdata()[0] == -np.log(cv.lambda_min)
