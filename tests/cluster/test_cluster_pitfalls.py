"""What tests/pitfalls leaves to the cluster lassos."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csc_array

import pyrglm
from tests.cluster.cluster_problems import LABELS, correlated, every_method, model, small

NAMES = list("abcdefgh")


@every_method
@pytest.mark.parametrize("store", [np.asarray, csc_array])
def test_clusters_that_span_the_rows_are_fitted_down_to_lambda_zero(method, store):
    rng, labels = np.random.default_rng(0), np.arange(48) // 24
    x, y = correlated(rng, 12, labels), rng.normal(size=12)
    x[:, 30:] = x[:, 29:30]
    fit = model(method)(store(x), y, clusters=labels, lambda_=[0.1, 0.01, 0])
    assert fit.verify(x, y)["kkt"].max() <= 1e-6
    if method != "crl":
        assert_allclose(fit.predict(x)[:, -1], y, atol=1e-5)


@every_method
@pytest.mark.parametrize("store", [np.asarray, csc_array])
def test_clusters_are_found_under_large_means_and_scales(method, store):
    (x, y), fit = small(), model(method, lambda_min_ratio=0.01)
    moved = store((x + 1e8 * x.std(axis=0)) * np.logspace(-8, 8, 8))
    result = fit(moved, y)
    assert_allclose(result.predict(moved), fit(x, y).predict(x), atol=1e-5)
    assert result.verify(moved, y)["kkt"].max() <= 1e-6


@every_method
@pytest.mark.parametrize("unit", [1e-8, 1e8])
def test_a_common_unit_changes_nothing_without_standardising(method, unit):
    (x, y), fit = small("binomial"), model(method, standardize=False, family="binomial")
    result = fit(x * unit, y)
    assert_allclose(result.predict(x * unit), fit(x, y).predict(x), atol=1e-5)
    assert result.verify(x * unit, y)["kkt"].max() <= 1e-6


@pytest.mark.parametrize("method", ["crl", "crl+lasso"])
@pytest.mark.parametrize("others", [0, 2])
def test_given_clusters_that_cancel_in_their_mean_bring_one_warning(method, others):
    x, y = small()
    x, labels = np.c_[x[:, 0], 1 - 3 * x[:, 0], x[:, 3 : 3 + others]], ["pair", "pair", "u", "v"]
    with pytest.warns(UserWarning, match="cancel .* clusters: 'pair'") as caught:
        cv = model(method, cv=True)(x, y, clusters=labels[: 2 + others])
    assert len(caught) == 1
    assert not cv.fit.beta[:2].any()
    assert cv.verify(x, y)["kkt"].max() <= 1e-6


@pytest.mark.parametrize("method", ["crl", "crl+lasso"])
@pytest.mark.parametrize("store", [np.asarray, csc_array])
@pytest.mark.parametrize("standardize", [True, False])
def test_found_clusters_do_not_cancel(method, store, standardize):
    rng, signs = np.random.default_rng(0), np.array([1, -1, -1, 1, 1, 1])
    agreeing = correlated(rng, 60, [0, 0, 0, 0, 1, 1], 0.1)
    x, y = store(agreeing * signs + 1e6), agreeing[:, 0] + rng.normal(size=60) / 2
    fit = model(method, cv=True, standardize=standardize)
    cv, expected = fit(x, y), fit(agreeing, y)
    assert_array_equal(cv.fit.signs, signs)
    assert expected.fit.signs is None
    assert_allclose(cv.fit.predict(x), expected.fit.predict(agreeing), atol=1e-5)
    assert_allclose(cv.cvm, expected.cvm, rtol=1e-5)
    assert cv.verify(x, y)["kkt"].max() <= 1e-6


@every_method
def test_separable_classes_give_finite_fits(method):
    x = small()[0]
    y = x[:, 0] > np.median(x[:, 0])
    assert model(method)(x, y, family="binomial").verify(x, y)["kkt"].max() <= 1e-6


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_and_clusters_are_matched_by_name(library):
    x, y = small()
    columns, fit = dict(zip(NAMES, x.T, strict=True)), model("crl+lasso", cv=True)
    frame, backwards = (library.DataFrame(dict(turn(columns.items()))) for turn in (iter, reversed))
    found, expected = pyrglm.cluster_features(backwards), fit(x, y).predict(x)
    for clusters in (found, dict(zip(NAMES[::-1], found.labels, strict=True))):
        cv = fit(frame, y, clusters=clusters)
        assert_allclose(cv.predict(backwards), expected, atol=1e-6)
    assert cv.coef().index.tolist() == ["(Intercept)", *NAMES]
    with pytest.raises(ValueError, match=r"clusters .* no entry for 'a'"):
        fit(frame, y, clusters=pyrglm.cluster_features(backwards[NAMES[1:]]))


BAD_ARGUMENTS = {
    "clusters has 3 labels": lambda x, y: {"clusters": pyrglm.cluster_features(x[:, :3])},
    "clusters must give a group label": lambda x, y: {"clusters": 3},
    "Did you mean 'ridged-cgl'": lambda x, y: {"method": "ridged"},
    "family must be one of": lambda x, y: {"family": "multinomial"},
    "alpha is for method='csgl'": lambda x, y: {"method": "cgl", "alpha": 0.5},
    "alpha must be from 0 to 1": lambda x, y: {"method": "csgl", "alpha": 2},
    "ridge must be at least 0": lambda x, y: {"method": "ridged-cgl", "ridge": -1},
    "lambda_min_ratio must be above 0": lambda x, y: {"lambda_min_ratio": 0},
    "no argument 'cluster'. Did you mean": lambda x, y: {"cluster": LABELS},
}
BAD_TUNING = {
    "type_measure must be one of": lambda x, y: {"type_measure": "auc"},
    r"validation must be \(x, y\)\.": lambda x, y: {"validation": x},
    r"must be \(x, y, offset\)": lambda x, y: {"validation": (x, y), "offset": y / 2},
    "In validation: x has 7 columns": lambda x, y: {"validation": (x[:, 1:], y)},
    "In validation: y has 59 values": lambda x, y: {"validation": (x, y[1:])},
    "at least 2 rows": lambda x, y: {"validation": (x[:1], y[:1])},
    "validation replaces the folds": lambda x, y: {"validation": (x, y), "stratify": True},
    "nfolds must be at least 3": lambda x, y: {"nfolds": 2},
}


@every_method
@pytest.mark.parametrize("message", BAD_ARGUMENTS)
def test_bad_arguments_are_named(method, message):
    x, y = small(n=80)
    with pytest.raises((ValueError, TypeError), match=message):
        model(method)(**{"x": x, "y": y} | BAD_ARGUMENTS[message](x, y))


@pytest.mark.parametrize("message", BAD_TUNING)
def test_bad_tuning_arguments_are_named(message):
    x, y = small()
    with pytest.raises((ValueError, TypeError), match=message):
        model("crl", cv=True)(x, y, **BAD_TUNING[message](x, y))


@pytest.mark.parametrize("standardize", [True, False])
def test_a_second_stage_on_many_sparse_columns(standardize):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 400)) * (rng.random((300, 400)) < 0.02) * rng.uniform(1, 9, 400)
    x[:, 5] = 0
    y, clusters = x[:, :8].sum(axis=1) + 3 * rng.normal(size=300), np.arange(400) // 4
    options = {"clusters": clusters, "n_cluster_lambda": 3, "nlambda": 8}
    fit = pyrglm.cluster_lasso(csc_array(x), y, standardize=standardize, **options)
    assert fit.df.max() > 150
    assert fit.verify(x, y)["kkt"].max() <= 1e-6
