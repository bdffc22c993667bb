"""An estimator gives what the function beneath it gives."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.stats import multivariate_normal

import pyrglm
from pyrglm.models.spca.tuning import held_out_curve
from pyrglm.selection.folds import make_folds
from tests.estimators import estimator_examples
from tests.estimators.estimator_examples import (
    COLUMNS,
    COUNTS,
    FOLDS,
    LABELS,
    OUTCOMES,
    THREE,
    WEIGHTS,
    X,
    Y,
)

quick = partial(estimator_examples.quick, kkt_tol=1e-6)  # as the functions have it
GROUP = ["a", "a", "b", "b", "c", "c"]
FRAME = pd.DataFrame(X, columns=COLUMNS)
RULES = pytest.mark.parametrize("rule", ["lambda.min", "lambda.1se"])
FAMILIES = pytest.mark.parametrize(
    ("family", "y"), [("gaussian", Y), ("poisson", COUNTS), ("binomial", LABELS)], ids="GPB"
)


def means(model, family, y, **parameters):
    """The fitted estimator's mean of y, and the function's arguments for the same folds."""
    if family == "binomial":
        fitted = quick(f"{model}Classifier", random_state=5, **parameters).fit(X, y, WEIGHTS)
        found = fitted.predict_proba(X)[:, 1]
    else:
        parameters |= {} if family == "gaussian" else {"family": family}
        found = (
            quick(f"{model}Regressor", random_state=5, **parameters).fit(X, y, WEIGHTS).predict(X)
        )
    return found, {"weights": WEIGHTS, "seed": 5, "stratify": family == "binomial"}


@RULES
@FAMILIES
def test_glmnet(rule, family, y):
    options = {"alpha": 0.5, "standardize": False, "intercept": False, "upper_limits": 0.4}
    options |= {"penalty_factor": [0, 1, 2, 1, 1, 1], "type_measure": "mae", "nlambda": 9}
    found, folds = means("Glmnet", family, y, lambda_=rule, **options)
    cv = pyrglm.cv_glmnet(X, y, family=family, nfolds=3, lambda_min_ratio=0.1, **folds, **options)
    assert_allclose(found, cv.predict(X, rule, "response"))


@RULES
@FAMILIES
@pytest.mark.parametrize("model", ["Grpreg", "Additive"])
def test_grpreg(model, rule, family, y):
    options = {"penalty": "grMCP", "gamma": 20, "alpha": 0.8, "nlambda": 9}
    if model == "Grpreg":
        own, data = {"group": GROUP}, (X, y, GROUP)
    else:
        own = {"df": 4, "degree": 2, "type": "bs"}
        data = pyrglm.expand_spline(X, **own, weights=WEIGHTS), y
    found, folds = means(model, family, y, lambda_=rule, lambda_min_ratio=0.3, **own, **options)
    cv = pyrglm.cv_grpreg(*data, family=family, nfolds=3, lambda_min=0.3, **folds, **options)
    assert_allclose(found, cv.predict(X, rule, type="response"))


@RULES
@pytest.mark.parametrize(
    ("family", "kind", "y"), [("gaussian", "linear", Y), ("binomial", "logit", LABELS)], ids="GB"
)
def test_sgl(rule, family, kind, y):
    found, folds = means("Sgl", family, y, lambda_=rule, index=GROUP, alpha=0.5)
    cv = pyrglm.cv_sgl(X, y, GROUP, kind, nlam=4, min_frac=0.1, nfold=3, alpha=0.5, **folds)
    assert_allclose(found, cv.predict(X, rule))


@RULES
@FAMILIES
def test_glinternet(rule, family, y):
    found, folds = means("Glinternet", family, y, lambda_=rule, interaction_candidates=[0])
    options = {"n_lambda": 4, "lambda_min_ratio": 0.1, "interaction_candidates": [0]}
    cv = pyrglm.cv_glinternet(X, y, 1, 3, family=family, **folds, **options)
    assert_allclose(found, cv.predict(X, lambda_type=rule))


@FAMILIES
@pytest.mark.parametrize(
    ("lambda_", "options"),
    [
        ("lambda.1se", {"method": "crl+lasso", "n_cluster_lambda": 3}),
        (0.05, {"method": "crl+lasso", "n_cluster_lambda": 3}),
        ("lambda.min", {"method": "csgl", "alpha": 0.3}),
    ],
)
def test_cluster_lasso(family, y, lambda_, options):
    own = {"lambda_": lambda_, "clusters": "correlation", "tau": 0.1}
    found, folds = means("ClusterLasso", family, y, **own, **options)
    grid, rule = {"nlambda": 4, "lambda_min_ratio": 0.1, "nfolds": 3}, lambda_
    if lambda_ == 0.05:
        grid["lambda_"], rule = lambda_, "lambda.min"
    clusters = pyrglm.cluster_features(X, "correlation", 0.1, weights=WEIGHTS)
    cv = pyrglm.cv_cluster_lasso(X, y, clusters=clusters, family=family, **folds, **grid, **options)
    assert_allclose(found, cv.predict(X, rule))


def test_several_classes_or_responses_are_one_glmnet_fit():
    model = quick("GlmnetClassifier", lambda_=0.03).fit(X, THREE)
    fit = pyrglm.glmnet(X, THREE, "multinomial", lambda_=0.03)
    assert_allclose(model.predict_proba(X), fit.predict(X, type="response"))
    assert_allclose(X @ model.coef_.T + model.intercept_, fit.predict(X), atol=1e-12)
    both = np.column_stack([Y, COUNTS])
    model = quick("GlmnetRegressor", lambda_=0.1).fit(X, both)
    assert_allclose(model.predict(X), pyrglm.glmnet(X, both, "mgaussian", lambda_=0.1).predict(X))
    assert model.coef_.shape == (2, 6)


def test_a_family_object():
    family = pyrglm.families.gamma(link="log")
    model = quick("GlmnetRegressor", lambda_=0.05, family=family).fit(X, COUNTS + 1)
    fit = pyrglm.glmnet(X, COUNTS + 1, family, lambda_=0.05)
    assert_allclose(model.predict(X), fit.predict(X, type="response"))
    with pytest.raises(ValueError, match="family must be one of 'gaussian', 'poisson'"):
        quick("GlmnetRegressor", family="binomial").fit(X, Y > 0)


@pytest.mark.parametrize("model", ["Grpreg", "Sgl", "Additive", "Glinternet", "ClusterLasso"])
def test_each_class_is_fitted_against_the_rest(model):
    fitted = quick(f"{model}Classifier").fit(X, THREE)
    apart = [quick(f"{model}Classifier").fit(X, label == THREE) for label in fitted.classes_]
    chances = np.column_stack([each.predict_proba(X)[:, 1] for each in apart])
    assert_allclose(fitted.predict_proba(X), chances / chances.sum(axis=1, keepdims=True))
    assert fitted.best_lambda_.tolist() == [each.best_lambda_ for each in apart]
    with pytest.raises(ValueError, match="has class 'rare'"):
        fitted.fit(X, ["rare", *THREE[1:]])


def test_additive_coefficients_go_by_variable():
    model = quick("AdditiveRegressor", lambda_=0.1).fit(X, Y)
    coef = model.result_.coef().to_numpy()
    assert_allclose(model.basis_coef_, coef[1:].reshape(6, 3))
    assert model.intercept_ == coef[0]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_interactions_take_factors(make):
    columns = {"dose": X[:, 0], "arm": np.where(X[:, 3] > 0, "drug", "placebo").tolist()}
    model = quick("GlinternetRegressor", lambda_=0.01).fit(make(columns), Y)
    fit = pyrglm.glinternet(pd.DataFrame(columns), Y, lambda_=0.01)
    assert_allclose(model.predict(make(columns)), fit.predict(make(columns), lambda_=0.01))
    pd.testing.assert_frame_equal(model.effects(), fit.effects())


def test_cox_takes_every_form_of_outcome():
    time, event = OUTCOMES["days"], OUTCOMES["status"]
    y = pyrglm.surv(time, event)
    fit = pyrglm.glmnet(X, y, "cox", WEIGHTS, lambda_=0.05)
    for outcomes in (
        OUTCOMES,
        y,
        np.column_stack([time, event]),
        pd.DataFrame({"time": time, "status": event}),
    ):
        model = quick("GlmnetCox", lambda_=0.05).fit(X, outcomes, WEIGHTS)
        assert_allclose(model.predict(X), fit.predict(X), atol=1e-12)
        assert model.score(X, outcomes) == pytest.approx(pyrglm.cindex(fit.predict(X), y))
    curves = fit.survfit(x=X, y=y, newx=X[:3])
    assert_allclose(model.survfit(X[:3]).surv, curves.surv)
    functions = model.predict_survival_function(X[:3])
    assert_allclose(np.column_stack([each(curves.time) for each in functions]), curves.surv)
    assert functions[0](0) == 1
    uncensored = pyrglm.glmnet(X, pyrglm.surv(time), "cox", lambda_=0.05)
    assert_allclose(model.fit(X, time).predict(X), uncensored.predict(X), atol=1e-12)
    with pytest.raises(ValueError, match="time"):
        model.fit(X, event)


def test_cox_with_strata():
    y = pyrglm.surv(OUTCOMES["days"], OUTCOMES["status"], strata=FOLDS)
    model = quick("GlmnetCox").fit(X, y)
    curves = model.result_.survfit("lambda.min", X, y, X[:2], [2, 0])
    assert_allclose(model.survfit(X[:2], [2, 0]).surv, curves.surv)
    with pytest.raises(ValueError, match="has strata"):
        model.predict_survival_function(X)


def test_covariance():
    model = quick("GlassoCovariance", lambda_=0.1, zero=[("age", "dose")]).fit(FRAME, None, WEIGHTS)
    cv = pyrglm.cv_glasso(FRAME, [0.1], "ebic", weights=WEIGHTS, zero=[("age", "dose")])
    assert_allclose(model.precision_, cv.wi, atol=1e-6)
    assert model.result_.feature_names == tuple(COLUMNS)
    assert_allclose(model.location_, np.average(X, 0, WEIGHTS))
    logs = multivariate_normal(model.location_, model.covariance_).logpdf(X)
    assert model.score(FRAME, None, WEIGHTS) == pytest.approx(np.average(logs, 0, WEIGHTS), 1e-5)
    gaps = X - model.location_
    assert_allclose(model.mahalanobis(FRAME), np.diag(gaps @ model.precision_ @ gaps.T))
    assert model.error_norm(model.covariance_) == 0


@pytest.mark.parametrize("scale", [False, True])
def test_sparse_pca(scale):
    model = quick("SpcaTransformer", lambda_=0.02, scale=scale).fit(X + 5)
    assert_allclose(model.transform(X + 5), pyrglm.spca(X + 5, 2, 0.02, scale=scale).scores)
    model.set_params(lambda_=0, beta=0, n_components=None).fit(X + 5)
    assert_allclose(model.inverse_transform(model.transform(X + 5)), X + 5)
    assert model.explained_variance_ratio_.sum() == pytest.approx(1)


@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
def test_sparse_pca_is_tuned_by_held_out_reconstruction(store):
    options = {"k": 2, "scale": True}
    path = pyrglm.spca_path(X, nalpha=5, **options)
    errors = np.zeros(5)
    for k, alpha in enumerate(path.alpha):
        for fold in range(3):
            fit = pyrglm.spca(X[fold != FOLDS], alpha=alpha, **options)
            held = (X[fold == FOLDS] - fit.center) / fit.scale
            errors[k] += np.square(held - held @ fit.loadings @ fit.transform.T).sum() / len(X)
    folds = make_folds(X, Y, None, FOLDS, None, False)
    assert_allclose(held_out_curve(store(X), path, folds, options).mean, errors, 1e-5)
    grid = {"nlambda": 5, "lambda_min_ratio": 1e-3, "cv": FOLDS, "scale": True}
    model = quick("SpcaTransformer", lambda_="lambda.min", **grid).fit(store(X))
    assert model.best_lambda_ == pytest.approx(path.alpha[errors.argmin()])
