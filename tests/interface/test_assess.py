"""assess_glmnet, roc_glmnet, confusion_glmnet and glmnet_measures."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics

from pyrglm import (
    assess_glmnet,
    confusion_glmnet,
    cv_glmnet,
    families,
    glmnet,
    glmnet_measures,
    roc_glmnet,
)
from tests.interface.examples import arguments_for, make_data

X, Y = make_data("binomial")
LABELS = np.where(Y > 0, "yes", "no")
FOLDID = np.arange(80) % 4


@pytest.mark.parametrize("family", ["gaussian", "poisson", "multinomial", "mgaussian", "gamma"])
def test_held_out_predictions_give_the_cv_curve(family):
    x, y = make_data(family)
    given = arguments_for(family) | {"weights": 1 + np.arange(80) % 3}
    for name in glmnet_measures(given["family"]):
        cv = cv_glmnet(x, y, foldid=FOLDID, keep=True, nlambda=4, type_measure=name, **given)
        assert_allclose(assess_glmnet(cv.fit_preval, newy=y, **given).measures[name], cv.cvm)


def test_a_cv_fit_is_assessed_at_its_chosen_lambda_and_gamma():
    cv = cv_glmnet(X, LABELS, family="binomial", foldid=FOLDID, nlambda=8, relax=True)
    for options in ({}, {"s": "lambda.min", "gamma": 0.5}):
        scores = pickle.loads(pickle.dumps(assess_glmnet(cv, X, LABELS, **options)))
        chance = cv.predict(X, type="response", **options)
        assert scores.deviance == pytest.approx(2 * metrics.log_loss(Y, chance))
        assert scores.class_ == pytest.approx(np.mean((chance > 0.5) != Y))
        assert scores.auc == pytest.approx(metrics.roc_auc_score(Y, chance))
    with pytest.raises(AttributeError, match="has deviance, class_, auc, mse, mae, but not 'c'"):
        _ = scores.c


def test_few_rows_still_have_an_auc():
    assert assess_glmnet([0.1, 0.3, 0.2], newy=[0, 1, 1], family="binomial").auc == 1


def test_new_classes_are_matched_by_label():
    fit = glmnet(X, LABELS, "binomial", lambda_=0.05)
    missed = np.mean(fit.predict(X[Y > 0]) <= 0)
    assert assess_glmnet(fit, X[Y > 0], LABELS[Y > 0]).class_ == pytest.approx(missed)
    flipped = pd.Categorical(LABELS, ["yes", "no"])
    assert assess_glmnet(fit, X, flipped).auc == assess_glmnet(fit, X, LABELS).auc > 0.5
    with pytest.raises(ValueError, match=r"newy.*has 0\.0, 1\.0, but the model's classes are 'no'"):
        assess_glmnet(fit, X, Y)


def test_roc():
    fit = glmnet(X, LABELS, "binomial", nlambda=5, lambda_min_ratio=0.1)
    for table, eta in zip(roc_glmnet(fit, X, LABELS), fit.predict(X).T, strict=True):
        fpr, tpr, _ = metrics.roc_curve(Y, eta.round(12), drop_intermediate=False)
        assert_allclose(table[["FPR", "TPR"]], np.c_[fpr, tpr][1:])


def test_counts_are_repeated_rows():
    eta, totals = X[:, 0] - X[:, 1], 1 + FOLDID
    counts = np.c_[1 - Y, Y] * totals[:, None]
    for table in (roc_glmnet, confusion_glmnet):
        assert_allclose(table(eta, newy=counts), table(eta.repeat(totals), newy=Y.repeat(totals)))


@pytest.mark.parametrize("family", ["binomial", "multinomial"])
def test_confusion(family):
    x, y = make_data(family)
    y = np.array(["c", "a", "b"])[y.astype(int)]
    fit = glmnet(x, y, family, lambda_=[9, 0.02])
    null, table = confusion_glmnet(fit, x, y)
    predicted = fit.predict(x, s=0.02, type="class")
    assert_array_equal(table, metrics.confusion_matrix(predicted, y))
    assert table.equals(confusion_glmnet(fit.predict(x, s=0.02), newy=y, family=family))
    assert table.index.tolist() == table.columns.tolist() == fit.classnames.tolist()
    assert null.index.tolist() == [pd.Series(y).mode()[0]]
    assert null.percent_correct == np.mean(y == null.index[0])
    assert str(table).endswith(f"80\n\nPercent Correct: {np.mean(predicted == y):.4g}")


def test_measures():
    assert glmnet_measures("gaussian") == ["mse", "mae"]
    assert (
        glmnet_measures(families.gamma()) == glmnet_measures()["GLM"] == ["deviance", "mse", "mae"]
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: assess_glmnet(Y), "newy is required"),
        (lambda: assess_glmnet(glmnet(X, Y), newy=Y), "newx is required"),
        (lambda: assess_glmnet(Y, newy=Y[1:]), "newy.*79 values"),
        (lambda: assess_glmnet(Y * np.nan, newy=Y), "object has a missing value"),
        (lambda: assess_glmnet(Y, newy=Y, s=1), "'s' is for a fit"),
        (lambda: assess_glmnet(Y, newy=Y, family="multinomial"), "do not suit"),
        (lambda: assess_glmnet(X, newy=Y, family="multinomial"), "for 6 classes.*newy has 2"),
        (lambda: assess_glmnet(pd.Series(Y), newy=pd.Series(Y)[::-1]), "different indexes"),
        (lambda: roc_glmnet(glmnet(X, Y), X, Y), "needs a binomial model"),
        (lambda: roc_glmnet(glmnet(X, Y, "binomial"), X, 0 * Y), "needs both classes"),
        (lambda: confusion_glmnet(glmnet(X, Y), X, Y), "binomial or multinomial"),
    ],
)
def test_refusals(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
