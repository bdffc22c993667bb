"""The interface of multinomial, mgaussian, Cox and family objects."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.model_selection import TimeSeriesSplit

from pyrglm import assess_glmnet, cindex, coxnet_deviance, cv_glmnet, families, glmnet, make_x, surv
from pyrglm.models import coefficients
from tests.interface.examples import VARIANTS, arguments_for, as_array, make_data, offset_for

X, CODES = make_data("multinomial")
CLASSES = np.array(["b", "Tumor", "a"])[CODES.astype(int)]
SEVERAL = ["multinomial", "grouped", "mgaussian"]
FOLDID = np.arange(80) % 4


@pytest.mark.parametrize("family", SEVERAL)
def test_fields_and_shapes_with_several_responses(family):
    x, y = make_data(family)
    fit = glmnet(x, y, nlambda=5, **arguments_for(family))
    labels = ["y1", "y2"] if family == "mgaussian" else [0, 1, 2]
    assert list(fit.beta) == list(fit.coef()) == labels
    beta = np.array([block.toarray() for block in fit.beta.values()])
    assert (fit.dim, fit.a0.shape) == ((6, 5), (len(labels), 5))
    assert fit.grouped == (family != "multinomial")
    assert_array_equal(fit.dfmat, np.count_nonzero(beta, axis=1))
    assert_array_equal(fit.df, beta.any(axis=0).sum(axis=0))
    assert_array_equal(as_array(fit.coef()), np.concatenate([fit.a0[:, None], beta], axis=1))
    eta = np.einsum("ij,kjl->ikl", x, beta) + fit.a0
    assert_allclose(fit.predict(x), eta, atol=1e-13)
    halfway = fit.predict(sparse.csr_array(x), s=fit.lambda_[1:3].mean())
    assert_allclose(halfway, eta[:, :, 1:3].mean(axis=2), atol=1e-13)
    assert fit.predict(x[:1], s=fit.lambda_[0]).shape == (1, len(labels))


def test_nonzero_is_by_class_unless_grouped():
    found = glmnet(X, CLASSES, "multinomial", lambda_=0.05)
    for label, (positions,) in found.predict(type="nonzero").items():
        assert_array_equal(positions, found.beta[label].nonzero()[0])
    cv = cv_glmnet(X, CLASSES, family="multinomial", type_multinomial="grouped", seed=1, nlambda=6)
    assert [len(used) for used in cv.glmnet_fit.predict(type="nonzero")] == cv.nzero.tolist()
    assert cv.nzero[0] == 0


def test_multinomial_classes_and_probabilities():
    fit = glmnet(X, CLASSES, "multinomial", lambda_=[0.1, 0.01])
    assert fit.classnames.tolist() == ["a", "b", "Tumor"]
    assert "Classes: a, b, Tumor" in str(fit)
    chances, odds = fit.predict(X, type="response"), np.exp(fit.predict(X))
    assert_allclose(chances, odds / odds.sum(axis=1, keepdims=True))
    assert_array_equal(fit.predict(X, type="class"), fit.classnames[chances.argmax(axis=1)])
    assert fit.predict(X, s=0.1, type="class").shape == (80,)
    assert np.isfinite(fit.predict(1e5 * X, type="response")).all()


def test_multinomial_counts_are_weighted_rows():
    totals = np.arange(80) % 4
    counts = pd.get_dummies(CLASSES)[["a", "b", "Tumor"]].mul(totals, axis=0)
    fit, expected = glmnet(X, counts, "multinomial"), glmnet(X, CLASSES, "multinomial", totals)
    assert list(fit.beta) == list(expected.beta)
    assert_allclose(as_array(fit.coef()), as_array(expected.coef()), atol=1e-12)


def test_named_columns_of_offsets_and_responses_are_matched():
    x, y = make_data("mgaussian")
    y = pd.DataFrame(y, columns=["u", "v"])
    offset = pd.DataFrame(offset_for("mgaussian", np.linspace(0, 1, 80)), columns=["u", "v"])
    fit = glmnet(x, y, "mgaussian", offset=offset[["v", "u"]], lambda_=0.1)
    expected = glmnet(x, y - offset, "mgaussian", lambda_=0.1).predict(x) + offset
    assert_allclose(fit.predict(x, newoffset=offset[["v", "u"]]), expected, atol=1e-6)
    assert fit.verify(x, y[["v", "u"]])["kkt"].max() <= 1e-6
    with pytest.raises(ValueError, match="newoffset needs a column for each of 'u', 'v'"):
        fit.predict(x, newoffset=offset["u"])


@pytest.mark.parametrize("settings", [{"intercept": False}, {"standardize_response": True}])
def test_mgaussian_deviance_is_a_sum_of_squares(settings):
    x, y = make_data("mgaussian")
    fit = glmnet(x, y + 3, "mgaussian", nlambda=5, **settings)
    scale = y.std(axis=0)[:, None] if "standardize_response" in settings else 1
    errors = (y[:, :, None] + 3 - fit.predict(x)) / scale
    assert_allclose(fit.deviance(), np.square(errors).sum(axis=(0, 1)))


def test_coefficients_by_label_cannot_be_changed():
    fit = pickle.loads(pickle.dumps(glmnet(X, CLASSES, "multinomial", nlambda=3)))
    with pytest.raises(TypeError, match="read-only"):
        fit.beta["a"] = None
    with pytest.raises(ValueError, match="read-only"):
        fit.beta["a"].data[0] = 1


@pytest.mark.parametrize("family", VARIANTS)
def test_exact_refits_with_the_same_settings(family):
    x, y = make_data(family)
    offset = offset_for(family, np.linspace(0, 1, 80))
    settings = arguments_for(family) | {"alpha": 0.5, "weights": 1 + FOLDID, "offset": offset}
    found = glmnet(x, y, nlambda=4, **settings).coef(0.05, exact=True, x=x, y=y)
    expected = glmnet(x, y, lambda_=0.05, **settings).coef()
    assert_allclose(as_array(found), as_array(expected), atol=1e-5)


@pytest.mark.parametrize("family", VARIANTS)
def test_a_fold_is_a_fit_of_its_own_rows(family):
    x, y = make_data(family)
    settings = arguments_for(family) | {"lambda_": [0.2, 0.02], "exclude": lambda x, y: len(y) % 7}
    offset, train = offset_for(family, np.linspace(0, 1, 80)), FOLDID > 0
    cv = cv_glmnet(x, y, offset=offset, foldid=FOLDID, keep=True, **settings)
    fold = glmnet(x[train], y[train], offset=offset[train], **settings)
    expected = fold.predict(x[~train], newoffset=offset[~train])
    assert_allclose(cv.fit_preval[~train], expected, atol=1e-5)


def test_stratify_spreads_many_classes():
    y = np.arange(80) % 8
    cv = cv_glmnet(X, y, family="multinomial", nfolds=5, nlambda=2, stratify=True, keep=True)
    assert (pd.crosstab(y, cv.foldid) == 2).all(axis=None)


def test_cox_has_no_intercept():
    x, y = make_data("cox")
    fit = glmnet(x, y, "cox", lambda_=0.05)
    assert fit.a0 is None
    assert fit.coef().index[0] == "V1"
    assert_allclose(fit.predict(x, type="response"), np.exp(x @ fit.coef()))
    assert_array_equal(glmnet(x, surv(*y.T), "cox", lambda_=0.05).coef(), fit.coef())


def test_cox_c_index_includes_the_offset():
    x, y = make_data("cox")
    arguments = {"family": "cox", "type_measure": "C", "foldid": FOLDID, "lambda_": [9, 8]}
    offset = -np.log(y[:, 0]) + np.cos(np.arange(80))
    expected = np.mean([cindex(offset[k == FOLDID], y[k == FOLDID]) for k in range(4)])
    assert_allclose(cv_glmnet(x, y, offset=offset, **arguments).cvm, expected)


def test_cox_deviance_with_folds_that_leave_rows_unused():
    x, y = make_data("cox")
    added = []
    for train, test in TimeSeriesSplit(3).split(x):
        eta, both = glmnet(x[train], y[train], "cox", lambda_=0.1).predict(x), np.r_[train, test]
        added.append(coxnet_deviance(eta[both], y[both]) - coxnet_deviance(eta[train], y[train]))
    cv = cv_glmnet(x, y, family="cox", lambda_=0.1, foldid=TimeSeriesSplit(3))
    assert_allclose(cv.cvm, sum(added) / 60, rtol=1e-5)


def test_cox_folds_too_small_to_score_alone():
    x, y = make_data("cox")
    common = {"family": "cox", "nfolds": 40, "seed": 1, "nlambda": 3}
    with pytest.warns(UserWarning, match="grouped=True is used"):
        cv = cv_glmnet(x, y, grouped=False, **common)
    assert_array_equal(cv.cvm, cv_glmnet(x, y, **common).cvm)
    with pytest.warns(UserWarning, match="C-index leaves out"):
        cv_glmnet(x, y, type_measure="C", **common)


def test_survfit():
    x, y = make_data("cox")
    offset = np.linspace(0, 1, 80)
    cv = cv_glmnet(x, y, offset=offset, family="cox", seed=1, nlambda=6)
    curves = cv.survfit("lambda.min", x=x, y=y, newx=x[:2], newoffset=[0, 1])
    risks = cv.predict(x[:2], "lambda.min", "response", newoffset=[0, 1])
    assert_allclose(curves.cumhaz[:, 1] / curves.cumhaz[:, 0], risks[1] / risks[0])
    every = cv.glmnet_fit.survfit(x=x, y=y)
    assert len(every) == len(cv.lambda_)
    assert_allclose(every[cv.index[1]].surv, cv.survfit(x=x, y=y).surv)
    with pytest.raises(ValueError, match="pass x= and y="):
        cv.survfit()
    with pytest.raises(ValueError, match="need newoffset"):
        cv.survfit(x=x, y=y, newx=x)
    with pytest.raises(ValueError, match="survfit is for family='cox'"):
        glmnet(x, offset).survfit(x=x, y=offset)


def test_binomial_object_reads_y_as_glm_does():
    x, y = make_data("binomial")
    expected = glmnet(x, y, "binomial", lambda_=0.05).coef()
    counts = pd.DataFrame({"won": y, "lost": 1 - y})
    others = np.where(y > 0, np.where(FOLDID, "b", "c"), "a")
    for same in (y, y > 0, counts, pd.Categorical(5 - y, [5, 4]), others):
        assert_allclose(
            glmnet(x, same, families.binomial, lambda_=0.05).coef(), expected, atol=1e-6
        )
    assert "Modelled class: won (against lost)" in str(glmnet(x, counts, families.binomial()))
    assert "Modelled class: b or c (against a)" in str(glmnet(x, others, families.binomial()))


def test_family_object_predicts_its_mean():
    x, y = make_data("gamma")
    fit = glmnet(x, y, families.gamma(link="log"), nlambda=4)
    assert_allclose(fit.predict(x, type="response"), np.exp(fit.predict(x)))
    assert "family=gamma(link='log')" in fit.call


@pytest.mark.parametrize("block", [1, 1 << 15])
@pytest.mark.parametrize("grouped", [True, False])
def test_a_row_with_an_impossible_mean_is_left_out(monkeypatch, block, grouped):
    monkeypatch.setattr(coefficients, "_BLOCK", block)
    x = np.r_[-3, np.linspace(0, 2, 79)]
    y = np.r_[1, 0.2 + x[1:] * (1 + np.cos(np.arange(79)) / 4)]
    given = {"family": families.gamma("identity"), "foldid": FOLDID, "lambda_": [9, 1e-3]}
    with pytest.warns(UserWarning, match="leaves out rows"):
        cv = cv_glmnet(x, y, grouped=grouped, keep=True, **given)
    losses = pd.DataFrame(given["family"].unit_deviance(y[:, None], cv.fit_preval))
    assert losses.isna().sum().tolist() == [0, 1]
    units = losses.groupby(FOLDID).mean() if grouped else losses
    assert_allclose([cv.cvm, cv.cvsd], [units.mean(), units.std(ddof=0) / np.sqrt(len(units) - 1)])
    with pytest.warns(UserWarning, match="leaves out rows"):
        scores = assess_glmnet(cv.fit_preval, newy=y, family=given["family"])
    assert_allclose(scores.deviance, losses.mean())


def test_a_certain_and_wrong_prediction_has_a_finite_deviance():
    scores = assess_glmnet([50, -50], newy=[0, 1], family=families.binomial("probit"))
    assert scores.deviance == pytest.approx(-2 * np.log(np.finfo(float).eps))


def test_sparse_make_x_keeps_its_names():
    frame = pd.DataFrame({"size": X[:, 0], "kind": CLASSES})
    fit = glmnet(make_x(frame, sparse=True), X[:, 1], lambda_=0.01)
    assert fit.coef().index[1:].tolist() == make_x(frame).columns.tolist()
    reordered = make_x(frame[["kind", "size"]], sparse=True)
    assert_allclose(fit.predict(reordered), fit.predict(make_x(frame)))


@pytest.mark.parametrize(
    ("y", "arguments", "message"),
    [
        (X[:, 0] + np.arange(80) / 99, {"family": "multinomial"}, "80 classes in 80 rows"),
        (np.r_[3, CODES[1:]], {"family": "multinomial"}, "Class 3.0 of y has only one row"),
        (X[:, :3] * [1, 0, 1], {"family": "multinomial"}, "positive weight has class 1"),
        (X[:, :3] - 1, {"family": "multinomial"}, "y must not be negative"),
        (CLASSES, {"family": "multinomial", "offset": CODES}, "offset needs a column for each"),
        (CLASSES, {"family": "multinomial", "type_multinomial": "group"}, "mean 'grouped'"),
        (pd.DataFrame(X[:, :2], columns=["a", "a"]), {"family": "mgaussian"}, "'a' repeat"),
        (surv(CODES), {"family": "cox"}, "times in y must be positive"),
        (surv(CODES + 1), {"family": "cox", "cox_ties": "exact"}, "cox_ties must be one of"),
        (CODES, {"family": families.gamma()}, "y must"),
        (CODES, {"family": families.binomial()}, "y must"),
    ],
)
def test_refusals(y, arguments, message):
    with pytest.raises(ValueError, match=message):
        glmnet(X, y, **arguments)
