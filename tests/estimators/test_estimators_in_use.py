"""Every estimator with the data and the tools that its users have."""

import inspect
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import SelectFromModel
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pyrglm
from tests.estimators.estimator_examples import (
    COLUMNS,
    FOLDS,
    LABELS,
    NAMES,
    OUTCOMES,
    THREE,
    WEIGHTS,
    N,
    X,
    Y,
    output,
    quick,
    y_for,
)

every = pytest.mark.parametrize("name", NAMES)
classifiers = pytest.mark.parametrize("name", [name for name in NAMES if "Classifier" in name])
FRAME = pd.DataFrame(X, columns=COLUMNS)


def test_scikit_learn_is_imported_on_first_use():
    code = (
        "import sys, pyrglm; assert 'sklearn' not in sys.modules; pyrglm.sklearn.GlmnetRegressor()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@every
def test_docstring_lists_the_parameters(name):
    model = getattr(pyrglm.sklearn, name)()
    section = inspect.getdoc(model).split("Parameters\n----------\n")[1].split("\n\n")[0]
    entries = [line.split(" : ")[0] for line in section.splitlines() if not line.startswith(" ")]
    assert {key for entry in entries for key in entry.split(", ")} == set(model.get_params())


@every
def test_names_follow_the_rules_of_scikit_learn(name):
    model = quick(name, lambda_=0.05)
    y = y_for(model)
    for x in (FRAME, pl.DataFrame(X, COLUMNS)):
        assert model.fit(x, y).feature_names_in_.tolist() == COLUMNS
        assert_allclose(output(pickle.loads(pickle.dumps(model)), FRAME), output(model, x))
        with pytest.raises(ValueError, match="same order"):
            output(model, x[COLUMNS[::-1]])
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        output(model, X)
    assert not hasattr(model.fit(sparse.csr_matrix(X), y), "feature_names_in_")


@every
@pytest.mark.parametrize("container", ["pandas", "polars"])
def test_grid_search_over_a_pipeline_of_frames(name, container):
    model = quick(name)
    steps, strong = [StandardScaler(), model], 10.0
    if name == "SpcaTransformer":
        model.set_params(n_components=5, beta=0.1)
        steps, strong = [*steps, quick("GlmnetRegressor", lambda_=0.01)], 0.5
    pipeline = make_pipeline(*steps).set_output(transform=container)
    grid = {f"{name.lower()}__lambda_": [0.01, strong]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise")
    search.fit(FRAME if container == "pandas" else pl.DataFrame(X, COLUMNS), y_for(model))
    first, second = search.cv_results_["mean_test_score"]
    assert first > second
    scaler, fitted = search.best_estimator_[:2]
    assert_array_equal(fitted.feature_names_in_, scaler.get_feature_names_out())


@every
def test_weights_matter_and_may_sum_to_one(name):
    model = quick(name, lambda_="lambda.min", kkt_tol=1e-10, cv=FOLDS)
    y = y_for(model)
    plain = output(model.fit(X, y), X)
    assert np.abs(plain - output(model.fit(X, y, WEIGHTS), X)).max() > 0.01
    assert_allclose(output(model.fit(X, y, np.full(N, 1 / N)), X), plain, atol=1e-6)


@every
def test_the_chosen_lambda_can_be_given(name):
    model = quick(name, lambda_="lambda.1se", kkt_tol=1e-10)
    if "method" in model.get_params():
        model.set_params(cluster_lambda=0.05)
    y = y_for(model)
    again = clone(model).set_params(lambda_=model.fit(X, y).best_lambda_).fit(X, y)
    assert_allclose(output(again, X), output(model, X), atol=1e-6)
    assert (
        model.best_lambda_ >= clone(model).set_params(lambda_="lambda_min").fit(X, y).best_lambda_
    )


@every
def test_bad_input_is_named_and_leaves_no_fit(name):
    model = quick(name, lambda_="lambda.min")
    y = y_for(model)
    for parameters, error, message in (
        ({"lambda_": "min"}, ValueError, "lambda_, if it is not a number, must be one of"),
        ({"lambda_": -1}, ValueError, "lambda_ must be at least 0"),
        ({"lambda_": [1, 2]}, TypeError, "lambda_ must be a single number"),
        ({"cv": 1}, ValueError, "cv must be at least"),
        ({"cv": KFold(3).split(X)}, TypeError, "Pass list"),
    ):
        with pytest.raises(error, match=message):
            quick(name, lambda_="lambda.min").set_params(**parameters).fit(X, y)
    model.fit(X, y)
    with pytest.raises(ValueError, match=r"NaN\) at row 3, column 1 \('dose'\)"):
        model.fit(FRAME.assign(dose=FRAME["dose"].mask(FRAME.index == 3)), y)
    with pytest.raises(NotFittedError):
        output(model, X)


@classifiers
@pytest.mark.parametrize("labels", [LABELS, THREE], ids=["two", "three"])
def test_classes_sort_as_in_scikit_learn(name, labels):
    """R puts "fit" before "Ill", and a Categorical has an order of its own."""
    expected = quick(name, lambda_=0.01).fit(X, labels)
    last = expected.classes_[-1]
    capital = np.where(labels == last, last.capitalize(), labels)
    model = quick(name, lambda_=0.01).fit(X, capital)
    assert_array_equal(model.classes_, np.unique(capital))
    chances = expected.predict_proba(X)
    assert_allclose(model.predict_proba(X), np.roll(chances, 1, axis=1), atol=1e-4)
    model.fit(X, pd.Series(pd.Categorical(labels, expected.classes_[::-1])))
    assert_allclose(model.predict_proba(X), chances, atol=1e-4)
    assert_array_equal(model.predict(X), expected.classes_[chances.argmax(axis=1)])
    assert_allclose(np.exp(expected.predict_log_proba(X)), chances)
    assert np.isfinite(expected.predict_log_proba(1e4 * X)).all()


def test_numbered_columns_are_not_paired_against_their_labels():
    frame = pd.DataFrame(X)
    model = quick("GlmnetRegressor").fit(frame, Y)
    assert_allclose(model.predict(frame.iloc[:, ::-1]), model.predict(X))


def test_weights_are_routed():
    with sklearn.config_context(enable_metadata_routing=True):
        model = quick("GlmnetCox").set_fit_request(sample_weight=True)
        model.set_score_request(sample_weight=True)
        scores = cross_val_score(model, X, OUTCOMES, cv=2, params={"sample_weight": WEIGHTS})
    half = slice(N // 2, None), slice(N // 2)
    train, test = ((X[rows], OUTCOMES[rows], WEIGHTS[rows]) for rows in half)
    assert scores[0] == model.fit(*train).score(*test)


def test_a_linear_model_selects_features_and_an_additive_one_refuses():
    selector = SelectFromModel(quick("GlmnetRegressor", lambda_=0.4), threshold=1e-12)
    assert selector.fit(FRAME, Y).get_feature_names_out().tolist() == ["age", "mass"]
    with pytest.raises(ValueError, match="coef_"):
        SelectFromModel(quick("AdditiveRegressor")).fit(X, Y).transform(X)


def test_folds_come_from_a_seed_a_splitter_pairs_or_labels():
    def curve(**parameters):
        return quick("GlmnetRegressor", **parameters).fit(X, Y).result_.cvm

    for cv in (KFold(3), tuple(KFold(3).split(X))):
        assert_allclose(curve(cv=cv), curve(cv=np.arange(N) // 30))
    assert_array_equal(*(curve(random_state=np.random.RandomState(1)) for _ in range(2)))
    assert not np.allclose(curve(random_state=1), curve(random_state=2))
