"""Folds, held-out predictions and the result of cv_glmnet."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, RepeatedKFold, StratifiedKFold, TimeSeriesSplit

from pyrglm import ConvergenceWarning, RRandom, cv_glmnet, glmnet
from pyrglm.models import coefficients
from pyrglm.models.glmnet import fold_fits, outcome
from pyrglm.selection import scoring
from pyrglm.selection.measures import area_under_roc
from tests.interface.examples import make_data

X, Y = make_data()
CLASSES = make_data("binomial")[1]
FOLDID = np.arange(80) % 4
LAMBDAS = [0.3, 0.1, 0.01]


def folds_of(y=Y, **arguments):
    return cv_glmnet(X[: len(y)], y, lambda_=LAMBDAS, keep=True, **arguments).foldid


def test_seed_gives_rs_folds():
    assert folds_of(Y[:12], nfolds=5, seed=1, grouped=False).tolist() == [
        int(label) for label in "442125331125"
    ]


def test_a_stream_advances():
    stream, twin = RRandom(7), RRandom(7)
    for _ in range(2):
        assert_array_equal(folds_of(seed=stream), twin.sample(80) % 10 + 1)


@pytest.mark.parametrize("labels", [list("wxyz"), [0, 5, -2, 9], [0.5, 1.5, 2.5, 3.5]])
def test_fold_labels_are_any_values(labels):
    foldid = [labels[k] for k in FOLDID]
    assert folds_of(foldid=foldid).tolist() == foldid
    assert_allclose(cv_glmnet(X, Y, foldid=foldid).cvm, cv_glmnet(X, Y, foldid=FOLDID).cvm)


def test_splitters():
    blocks = np.repeat([1, 2, 3, 4], 20)
    assert_array_equal(folds_of(foldid=KFold(4)), blocks)
    assert_array_equal(folds_of(foldid=KFold(4).split(X)), blocks)
    foldid = folds_of(CLASSES, family="binomial", foldid=StratifiedKFold(4))
    assert np.ptp(np.bincount(foldid, CLASSES)[1:]) <= 1


@pytest.mark.parametrize(
    "splitter", [TimeSeriesSplit(3), RepeatedKFold(n_splits=2, n_repeats=2, random_state=0)]
)
def test_splitters_that_do_not_partition_the_rows(splitter):
    errors = [
        np.mean(
            (Y[test, None] - glmnet(X[train], Y[train], lambda_=LAMBDAS).predict(X[test])) ** 2, 0
        )
        for train, test in splitter.split(X)
    ]
    cv = cv_glmnet(X, Y, lambda_=LAMBDAS, foldid=splitter)
    assert_allclose(cv.cvm, np.mean(errors, axis=0), rtol=1e-6)


def test_stratify_spreads_each_stratum():
    by_class = folds_of(CLASSES, family="binomial", stratify=True, seed=1)
    for foldid in (by_class, folds_of(stratify=CLASSES, seed=2)):
        assert np.ptp(np.bincount(foldid, CLASSES)[1:]) <= 1
        assert np.ptp(np.bincount(foldid)[1:]) == 0
    foldid = folds_of(nfolds=4, stratify=True, seed=1)
    assert np.bincount(foldid[np.argsort(Y)[:16]]).tolist() == [0, 4, 4, 4, 4]


@pytest.mark.parametrize("store", [np.asarray, np.asfortranarray, sparse.csc_array])
@pytest.mark.parametrize("arguments", [{}, {"dfmax": 2, "pmax": 70}, {"alpha": 0}])
def test_a_fold_is_a_fit_of_its_own_rows(store, arguments):
    x, y = make_data(p=70)  # only the folds have fewer rows than columns
    cv = cv_glmnet(store(x), y, foldid=FOLDID, keep=True, nlambda=15, **arguments)
    fold = glmnet(x[FOLDID > 0], y[FOLDID > 0], nlambda=15, **arguments)
    s = np.clip(cv.lambda_, fold.lambda_[-1], fold.lambda_[0])
    assert_allclose(cv.fit_preval[FOLDID == 0], fold.predict(x[FOLDID == 0], s=s), atol=1e-5)


@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize(
    "arguments",
    [
        {"type_measure": "auc"},
        {"grouped": False},
        {"family": "multinomial", "grouped": False},
        {"family": "cox"},
        {"family": "cox", "relax": True},
    ],
)
def test_blocks_do_not_change_the_scores(monkeypatch, store, arguments):
    arguments = {"family": "binomial", "foldid": FOLDID, "nlambda": 7, **arguments}
    x, y = make_data(arguments["family"])
    expected = cv_glmnet(store(x), y, **arguments)
    monkeypatch.setattr(coefficients, "_BLOCK", 1)
    monkeypatch.setattr(coefficients, "_SPARSE_BLOCK", 60)
    monkeypatch.setattr(scoring, "_BLOCK", 1)
    monkeypatch.setattr(scoring, "_MIN_SOLUTIONS", 3)
    cv = cv_glmnet(store(x), y, **arguments)
    assert_allclose([cv.cvm, cv.cvsd], [expected.cvm, expected.cvsd], rtol=1e-12)


def test_exclude_function_sees_only_training_rows():
    seen = []
    frame = pd.DataFrame(X, columns=list("abcdef"))
    cv = cv_glmnet(frame, Y, foldid=FOLDID, exclude=lambda x: seen.append(x.index) or ["a"])
    assert [sorted(set(FOLDID[rows])) for rows in seen[:2]] == [[0, 1, 2, 3], [1, 2, 3]]
    assert cv.coef()["a"] == 0


def test_auc_with_weights_and_ties():
    rng = np.random.default_rng(0)
    eta, weights = rng.integers(-2, 3, size=(80, 3)) * [1.0, 0.0, 0.1], rng.random(80)
    expected = [roc_auc_score(CLASSES, column, sample_weight=weights) for column in eta.T]
    assert_allclose(area_under_roc(CLASSES, eta, weights), expected)


def test_methods_default_to_lambda_1se():
    cv = cv_glmnet(X, Y, seed=1)
    fit = cv.glmnet_fit
    assert (cv.lambda_min, cv.lambda_1se) == tuple(cv.lambda_[list(cv.index)])
    assert_array_equal(cv.coef(), fit.coef(s=cv.lambda_1se))
    assert_array_equal(cv.predict(X, s="lambda_min"), fit.predict(X, s=cv.lambda_min))
    assert_array_equal([cv.cvup, cv.cvlo, cv.nzero], [cv.cvm + cv.cvsd, cv.cvm - cv.cvsd, fit.df])
    assert cv.foldid is None
    with pytest.raises(ValueError, match=r"Did you mean 'lambda\.min'"):
        cv.coef("lambda.mn")


def test_r_squared_uses_squared_error_whatever_the_measure():
    expected = 1 - cv_glmnet(X, Y, seed=1).cvm / Y.var()
    assert_allclose(cv_glmnet(X, Y, seed=1, type_measure="mae").r_squared, expected, atol=1e-14)


@pytest.mark.parametrize(
    ("asked", "used", "message"),
    [
        ({"type_measure": "auc"}, {}, "10 rows per fold"),
        ({"type_measure": "C"}, {}, "does not suit binomial"),
        ({"nfolds": 30}, {"nfolds": 30, "grouped": False}, "grouped=False is used"),
        ({"alignment": "fraction"}, {}, "is ignored"),
    ],
)
def test_rs_fallbacks(asked, used, message):
    common = {"x": X, "y": CLASSES, "family": "binomial", "lambda_": LAMBDAS, "seed": 1}
    with pytest.warns(UserWarning, match=message):
        cv = cv_glmnet(**common, **asked)
    assert_array_equal(cv.cvsd, cv_glmnet(**common, **used).cvsd)


def test_auc_leaves_out_a_fold_of_one_class():
    y = CLASSES * (FOLDID > 0)
    with pytest.warns(UserWarning, match="leaves out 1 of the folds"):
        cv = cv_glmnet(X, y, family="binomial", type_measure="auc", foldid=FOLDID, keep=True)
    areas = [roc_auc_score(y[k == FOLDID], cv.fit_preval[k == FOLDID, -1]) for k in (1, 2, 3)]
    assert cv.cvm[-1] == pytest.approx(np.mean(areas))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"nfolds": 2}, "nfolds must be at least 3"),
        ({"nfolds": 81}, "only 80 rows"),
        ({"foldid": FOLDID % 2}, "at least 3 folds"),
        ({"foldid": FOLDID[1:]}, "foldid has 79 values"),
        ({"foldid": FOLDID, "stratify": True}, "cannot go with foldid"),
        ({"foldid": FOLDID, "weights": FOLDID == 2}, "No row outside fold 2"),
        ({"foldid": RepeatedKFold(random_state=0), "keep": True}, "at most once"),
        ({"foldid": [([0, 1], [1, 2])] * 3}, "Fold 1 of foldid"),
        ({"type_measure": "msee"}, "Did you mean 'mse'"),
        ({"nfold": 5}, "Did you mean 'nfolds'"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cv_glmnet(X, Y, **arguments)


def test_one_warning_when_fits_do_not_converge(monkeypatch):
    solve_path = outcome.solve_path

    def stalled(problem, advance):
        path = solve_path(problem, advance)
        return replace(path, stop_reason="not converged", failed_lambda=0.005, failed_kkt=0.02)

    monkeypatch.setattr(outcome, "solve_path", stalled)
    monkeypatch.setattr(fold_fits, "solve_folds", lambda problem, rows: stalled)
    with pytest.warns(ConvergenceWarning, match=r"lambda=0\.005 .* accuracy of 0\.02"):
        assert glmnet(X, Y, lambda_=LAMBDAS).jerr == -4
    with pytest.warns(ConvergenceWarning, match="4 more of the fits") as caught:
        cv_glmnet(X, Y, lambda_=LAMBDAS, foldid=FOLDID)
    assert len(caught) == 1
