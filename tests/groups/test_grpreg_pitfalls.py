"""Awkward and bad input to `grpreg`, `grpsurv` and their cross-validation."""

import copy
import dataclasses
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from tests.groups.grpreg_problems import FAMILIES, cv, fit, worst_kkt
from tests.interface import test_pitfalls as shared
from tests.interface.examples import make_data
from tests.memory import peak_bytes

GROUP = [1, 1, 2, 2, 2, 3]
NAMES = list("abcdef")
# Each kind has the family of its data, the model's family, and a penalty.
KINDS = {
    "gaussian": ("gaussian", "gaussian", "grLasso"),
    "binomial": ("binomial", "binomial", "gel"),
    "poisson": ("poisson", "poisson", "grLasso"),
    "cox": ("cox", "cox", "grLasso"),
    "matrix": ("mgaussian", "gaussian", "grLasso"),
    "bridge": ("gaussian", "gaussian", "gBridge"),
}


def kinds(*names):
    return pytest.mark.parametrize("kind", names or KINDS)


def data(kind):
    return make_data(KINDS[kind][0])


def model(kind, x, y, group=GROUP, function=fit, **options):
    return function(KINDS[kind][1], x, y, group, KINDS[kind][2], **options)


@kinds("gaussian", "matrix", "bridge")
@pytest.mark.parametrize("form", shared.X_FORMS)
def test_any_form_of_x_gives_the_same_fit_and_is_not_changed(kind, form):
    clean, y = data(kind)
    x = shared.X_FORMS[form](clean)
    before, expected = shared.contents(x), model(kind, clean, y, function=cv)
    assert_allclose(model(kind, x, y, function=cv).predict(x), expected.predict(clean), atol=1e-5)
    assert shared.contents(x) == before


@kinds("gaussian", "binomial", "cox", "matrix")
@pytest.mark.parametrize("form", shared.Y_FORMS)
def test_any_form_of_y_weights_and_group(kind, form):
    (x, y), weights, convert = data(kind), 1.0 + np.arange(80) % 3, shared.Y_FORMS[form]
    given = convert(y) if y.ndim == 1 else shared.TABLE_FORMS[form](y)
    result = model(kind, x, given, convert(np.array(GROUP)), weights=convert(weights))
    assert_array_equal(result.beta, model(kind, x, y, weights=weights).beta)


@kinds()
def test_arguments_stay_unchanged_and_writable(kind):
    x, y = data(kind)
    given = {
        "x": x,
        "y": y,
        "group": np.array(GROUP) - 1,
        "weights": np.full(80, 2.0),
        "offset": np.zeros(y.shape if kind == "matrix" else 80),
        "lambda_": np.array([0.01, 0.1]),
        "group_multiplier": np.ones(2),
    }
    before = copy.deepcopy(given)
    model(kind, function=cv, **given)
    for name, value in given.items():
        assert_array_equal(value, before[name])
        assert value.flags.writeable


@kinds("gaussian", "matrix")
@pytest.mark.parametrize("name", ["y", "weights", "fold"])
def test_indexes_that_disagree(kind, name):
    x, y = data(kind)
    given = {"y": y, "weights": np.ones(80), "fold": np.arange(80) % 4}
    given[name] = pd.DataFrame(given[name]).squeeze()[::-1]
    with pytest.raises(ValueError, match=f"x and {name} have different indexes"):
        model(kind, pd.DataFrame(x), function=cv, **given)


@pytest.mark.parametrize("library", [pd, pl])
def test_new_data_and_groups_are_matched_by_name(library):
    x, y = data("gaussian")
    columns = dict(zip(NAMES, x.T, strict=True))
    result = fit("gaussian", library.DataFrame(columns), y, pd.Series(GROUP, NAMES)[::-1])
    shuffled = library.DataFrame({"note": ["text"] * 80, **dict(reversed(columns.items()))})
    assert_allclose(result.predict(shuffled), fit("gaussian", x, y, GROUP).predict(x), atol=1e-5)
    with pytest.raises(ValueError, match="lacks columns that the model has: 'c'"):
        result.predict(shuffled[list("abdef")])


@kinds()
@pytest.mark.parametrize(("change", "message"), shared.BAD_ARGUMENTS)
def test_bad_arguments_are_named(kind, change, message):
    x, y = data(kind)
    given = {"x": x, "y": y, "family": KINDS[kind][1], "penalty": KINDS[kind][2]} | change(y)
    with pytest.raises((ValueError, TypeError), match=message):
        cv(group=None, **given)


@kinds()
def test_the_first_bad_values_are_located(kind):
    x, y = data(kind)
    with pytest.raises(ValueError, match=r"has a missing value .* row 5"):
        model(kind, x, shared.with_entry(y.T, np.nan).T)
    x[7, 4] = np.inf
    with pytest.raises(ValueError, match=r"x has an infinite value .* row 7, column 4"):
        model(kind, x, y)
    with pytest.raises(TypeError, match=r"'b'.*get_dummies"):
        model(kind, pd.DataFrame(x, columns=NAMES).astype({"b": str}), y)


@kinds()
@pytest.mark.parametrize("form", shared.DEGENERATE)
def test_degenerate_columns_are_fitted(kind, form):
    x, y = data(kind)
    x = shared.DEGENERATE[form](x)
    result = model(kind, x, y, [*GROUP, 1, 4][: x.size // 80])
    assert worst_kkt(result, x, y) <= 1e-6


@kinds()
def test_a_constant_column_gets_zero(kind):
    x, y = data(kind)
    assert not model(kind, np.c_[x, np.full(80, 0.1)], y, [*GROUP, 1]).beta[..., -1, :].any()


@pytest.mark.parametrize("penalty", ["grLasso", "grMCP", "gel", "cMCP", "gBridge"])
def test_more_columns_than_rows_at_lambda_zero(penalty):
    x, y = make_data("gaussian", n=20, p=50)
    result = fit("gaussian", x, y, np.arange(50) // 5 + 1, penalty, lambda_=[0.5, 0])
    assert_allclose(result.predict(x, lambda_=0), y, atol=1e-5)


@kinds("gaussian", "binomial", "cox", "bridge")
@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize(("shift", "scale"), [(1e8, 1), (0, np.logspace(-8, 8, 6))])
def test_large_means_and_scales(kind, store, shift, scale):
    plain, y = data(kind)
    x = store(plain * scale + shift)
    result, expected = model(kind, x, y, function=cv), model(kind, plain, y, function=cv)
    assert_allclose(result.fit.linear_predictors, expected.fit.linear_predictors, atol=1e-5)
    assert_allclose(result.cve, expected.cve, rtol=1e-5)
    assert worst_kkt(result, x, y) <= 1e-6


@kinds("gaussian", "poisson", "bridge")
def test_a_constant_response_in_a_fold_gives_the_intercept(kind):
    (x, y), fold = data(kind), np.arange(80) % 4
    result = model(kind, x, np.where(fold == 0, y, 1.0), function=cv, fold=fold, return_y=True)
    assert_allclose(result.y[fold == 0], 1)


@pytest.mark.parametrize("family", FAMILIES[1:])
def test_a_class_missing_from_a_training_fold(family):
    x, y = data(family)[0], 1.0 * (np.arange(80) < 10)
    y = np.c_[1 + x[:, 0], y] if family == "cox" else y
    with pytest.raises(ValueError, match=r"fold 'a' has .*stratify=True"):
        cv(family, x, y, GROUP, fold=np.repeat(list("abcd"), 20))
    assert np.isfinite(cv(family, x, y, GROUP, stratify=True, lambda_min=0.1).cve).all()


@pytest.mark.parametrize("penalty", ["grLasso", "grMCP"])
@pytest.mark.parametrize("family", ["poisson", "cox"])
def test_huge_counts_and_a_perfect_order_of_times(family, penalty):
    x, y = data(family)
    x[:, 0] += np.linspace(0, 0.5, 80)
    y = 1e12 * y if family == "poisson" else np.c_[5 - x[:, 0], np.ones(80)]
    result = fit(family, x, y, GROUP, penalty, nlambda=30, lambda_min=1e-6, warn=False)
    assert result.stop_reason in ("complete", "saturated")
    assert np.isfinite(np.r_[result.df, result.log_lik(), result.residuals().ravel()]).all()
    assert worst_kkt(result, x, y) <= 1e-6


@pytest.mark.parametrize("penalty", ["grLasso", "gel"])
def test_wide_sparse_x_is_never_made_dense(penalty):
    rng = np.random.default_rng(0)
    x, y = sparse.random(500, 30_000, 0.004, "csc", random_state=rng), rng.normal(size=500)
    arguments = "gaussian", x, y, np.arange(30_000) // 3 + 1, penalty
    peak, _ = peak_bytes(lambda: fit(*arguments, nlambda=3, lambda_min=0.8))
    assert peak < 8 * 500 * 30_000 / 4


@kinds("gaussian", "cox", "matrix")
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda a: pickle.loads(pickle.dumps(a, 4))])
def test_copies_predict_alike_and_stay_immutable(kind, duplicate):
    x, y = data(kind)
    result = model(kind, x, y, function=cv)
    for each in (result, duplicate(result)):
        assert_array_equal(each.predict(x), result.predict(x))
        with pytest.raises(dataclasses.FrozenInstanceError):
            each.fit.beta = None
        for array in (each.cve, each.fit.beta, each.fit.y, each.fit.solutions.values):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 0


def test_threads_do_not_change_the_result():
    x, y = make_data("gaussian", n=2500, p=40)
    one, two = (cv("gaussian", x, y, np.arange(40) // 4, n_jobs=count) for count in (1, 2))
    assert_allclose(one.cve, two.cve, rtol=1e-10)


@pytest.mark.parametrize("function", [fit, cv])
def test_labels_stay_text_in_a_notebook(function):
    x, y = data("binomial")
    page = function("binomial", x, np.where(y, "<b>", "$a_b$"), GROUP)._repr_html_()
    assert "&lt;b&gt;" in page
    assert "$a_b$" in page
