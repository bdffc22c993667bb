"""`cv_cluster_lasso` scores refits on held-out rows, and chooses among them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, ShuffleSplit

import pyrglm
from tests.cluster.cluster_problems import LABELS, every_method, lambdas_of, model, small


@every_method
@pytest.mark.parametrize("n", [60, 6600])  # the folds of the second share a Gram matrix
def test_each_fold_is_a_refit_with_the_same_clusters(method, n):
    (x, y), weights, offset = small(n=n), 1.0 + np.arange(n) % 3, np.cos(np.arange(n))
    cv = model(method, cv=True)(x, y, weights=weights, offset=offset)
    errors, given = np.empty((n, len(cv.cvm))), {"clusters": cv.clusters, **lambdas_of(cv.fit)}
    for out in (cv.foldid == fold for fold in (1, 2, 3)):
        fit = model(method)(x[~out], y[~out], weights=weights[~out], offset=offset[~out], **given)
        errors[out] = np.square(y[out, None] - fit.predict(x[out], new_offset=offset[out]))
    assert_allclose(cv.cvm, weights @ errors / weights.sum(), rtol=1e-5)
    assert_allclose(cv.r_squared, 1 - cv.cvm / np.cov(y - offset, aweights=weights, ddof=0))


@pytest.mark.parametrize(
    ("family", "measure"),
    [
        *(("gaussian", "mae"), ("binomial", "auc"), ("binomial", "class")),
        *(("poisson", "default"), ("cox", "default"), ("cox", "C")),
    ],
)
def test_single_columns_give_cv_glmnet(family, measure):
    x, y = small(family)
    given = {"family": family, "type_measure": measure, "nfolds": 4, "seed": 2}
    given["lambda_"] = np.geomspace(0.2, 0.01, 6)
    ours = pyrglm.cv_cluster_lasso(x, y, "crl", clusters=range(8), **given)
    lasso = pyrglm.cv_glmnet(x, y, **given)
    assert_allclose((ours.cvm, ours.cvsd), (lasso.cvm, lasso.cvsd), rtol=1e-5)
    assert (ours.lambda_min, ours.lambda_1se) == (lasso.lambda_min, lasso.lambda_1se)


@pytest.mark.parametrize("seed", range(5))
def test_both_penalties_are_chosen_together(seed):
    x, y = small(seed=seed)
    cv = model("crl+lasso", cv=True, nlambda=15, n_cluster_lambda=8)(x, y)
    best, simplest = cv.index
    assert cv.cvm[best] == pytest.approx(cv.cvm.min(), rel=1e-12)
    on_path = cv.fit.cluster_lambda == cv.cluster_lambda_min
    assert simplest == (on_path & (cv.cvm <= cv.cvm[best] + cv.cvsd[best])).argmax() <= best
    chosen = {"lambda_": cv.lambda_min, "cluster_lambda": cv.cluster_lambda_min}
    assert_allclose(cv.predict(x), pyrglm.cluster_lasso(x, y, **chosen).predict(x), atol=1e-5)


@every_method
def test_a_validation_set_scores_the_fit_to_x_alone(method):
    (x, y), offset = small(n=90), np.cos(np.arange(90))
    held_out = x[60:], y[60:], offset[60:]
    cv = model(method, cv=True)(x[:60], y[:60], offset=offset[:60], validation=held_out)
    fit = model(method)(x[:60], y[:60], offset=offset[:60])
    errors = np.square(y[60:, None] - fit.predict(x[60:], new_offset=offset[60:]))
    assert_allclose((cv.cvm, cv.cvsd), (errors.mean(0), errors.std(0, ddof=1) / np.sqrt(30)))
    assert_allclose(cv.r_squared, 1 - cv.cvm / (y - offset)[60:].var())
    assert_array_equal(cv.coef(), fit.coef(errors.mean(axis=0).argmin()))
    assert cv.foldid is None
    assert "on 30 validation rows" in repr(cv)


def test_a_validation_set_is_matched_by_names_and_classes():
    x, y = small("binomial", n=90)
    x, words = pd.DataFrame(x, columns=list("abcdefgh")), np.where(y, "yes", "no")
    tune = model("crl", cv=True, family="binomial")
    backwards = pd.Categorical(words[60:], ["yes", "no"])
    cv = tune(x[:60], words[:60], validation=(x.iloc[60:, ::-1], backwards), type_measure="auc")
    assert cv.cvm[cv.index[0]] == pytest.approx(roc_auc_score(y[60:], cv.predict(x[60:])))
    assert (cv.cvm.argmax(), cv.index[1]) == (cv.index[0],) * 2
    assert np.isnan(cv.cvsd).all()
    assert set(cv.predict(x, type="class")) == {"no", "yes"}
    one_class = x[y == 1], words[y == 1]
    assert np.isfinite(tune(x, words, validation=one_class).cvm).all()
    with pytest.raises(ValueError, match="validation has no AUC"):
        tune(x, words, validation=one_class, type_measure="auc")


def test_a_cox_model_is_validated_by_its_partial_likelihood():
    (x, y), tune = small("cox", n=90), model("crl", cv=True, family="cox")
    cv = tune(x[:60], y[:60], validation=(x[60:], y[60:]))
    deviance = pyrglm.coxnet_deviance(cv.predict(x[60:], type="link"), y[60:])
    assert cv.cvm[cv.index[0]] == pytest.approx(deviance / 30)
    with pytest.raises(ValueError, match="validation has no events"):
        tune(x, y, validation=(x, y * [1, 0]))


def test_splitters_and_labels_give_folds():
    (x, y), tune = small(), model("crl+lasso", cv=True)
    by_label = tune(x, y, foldid=np.repeat(["a", "b", "c"], 20))
    assert_allclose(tune(x, y, foldid=KFold(3)).cvm, by_label.cvm)
    assert by_label.foldid[20] == "b"
    assert tune(x, y, foldid=ShuffleSplit(4, test_size=0.5, random_state=0)).foldid is None


def test_threads_change_nothing():
    x, y = small(n=13_000)
    one, two = (model("crl+lasso", cv=True)(x, y, clusters=LABELS, n_jobs=k) for k in (1, 2))
    assert_allclose(one.cvm, two.cvm, rtol=1e-9)


@every_method
def test_a_fold_with_a_constant_response_or_column_is_fitted(method):
    (x, y), foldid = small(), np.arange(60) % 3
    x[:, 3], y = x[:, 3] * (foldid == 0), y * (foldid == 0)
    assert np.isfinite(model(method, cv=True)(x, y, foldid=foldid).cvm).all()


def test_a_class_missing_from_a_fold_is_named():
    x, y = small()[0], np.arange(60) < 5
    with pytest.raises(ValueError, match=r"fold 0 .*stratify=True"):
        model("crl", cv=True)(x, y, family="binomial", foldid=np.arange(60) // 20)
    cv = model("crl", cv=True)(x, y, family="binomial", stratify=True)
    assert np.bincount(cv.foldid[y]).max() == 2
