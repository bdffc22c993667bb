"""The arguments of glmnet, and the methods of its result."""

import inspect
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from pyrglm import cv_glmnet, glmnet
from tests.interface.examples import FAMILIES, formula_data, make_data

X, Y = make_data()
CLASSES = make_data("binomial")[1]


def test_arguments_are_in_rs_order():
    in_r = """x y family weights offset alpha nlambda lambda_min_ratio lambda_ standardize intercept
        thresh dfmax pmax exclude penalty_factor lower_limits upper_limits maxit type_gaussian
        type_logistic standardize_response type_multinomial relax trace_it cox_ties control"""
    assert list(inspect.signature(glmnet).parameters)[:27] == in_r.split()


def test_a_fit_imports_no_heavy_library_and_no_other_model():
    code = (
        "import sys, pyrglm; pyrglm.glmnet([[1, 0], [2, 1], [3, 0], [4, 2]], [1, 3, 3, 5]);"
        "heavy = 'pandas matplotlib joblib tqdm scipy.stats sklearn cvxpy'.split();"
        "heavy += 'pyrglm.models.groups pyrglm.graph pyrglm.schedule pyrglm.interop'.split();"
        "print([name for name in heavy if name in sys.modules])"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == "[]"


def test_fields():
    fit = glmnet(X, Y, nlambda=5)
    assert fit.dim == fit.beta.shape == (6, 5)
    assert (fit.nobs, fit.jerr, fit.offset, fit.classnames) == (80, 0, False, None)
    assert_array_equal(fit.df, (fit.beta != 0).sum(axis=0))
    assert fit.beta.count_nonzero() == fit.df.sum()
    assert_allclose(fit.deviance(), ((Y[:, None] - fit.predict(X)) ** 2).sum(axis=0))


@pytest.mark.parametrize(
    ("scale", "lambdas"),
    [
        (1, " Lambda 0.80890 0.12820 0.02032 0.00322 0.00051 0.00008"),
        (1e3, "Lambda 808.90 128.20 20.32 3.22 0.51 0.08"),
        (1e-6, "Lambda 8.089e-07 1.282e-07 2.032e-08 3.220e-09 5.100e-10 8.000e-11"),
    ],
)
def test_printed_table_has_rs_numbers(scale, lambdas):
    x, responses, _, _ = formula_data()
    call, _, *table = str(glmnet(x, scale * responses["gaussian"], nlambda=6)).splitlines()
    assert call == "Call:  glmnet(x, y, nlambda=6)"
    assert [line.split()[-1] for line in table] == lambdas.split()
    assert [line[:10] for line in table[:3]] == ["  Df  %Dev", "0  0  0.00", "1  2 71.59"]


def test_the_call_names_the_solver():
    assert glmnet(X, Y, solver="r").call == "glmnet(x, y, solver='r')"


def test_coef_is_labelled():
    fit = glmnet(pd.DataFrame(X, columns=list("abcdef")), Y, nlambda=5)
    assert fit.coef(s=0.1).index.tolist() == ["(Intercept)", *"abcdef"]
    assert fit.coef(s=[0.1]).ndim == 1
    assert fit.coef().columns.tolist() == ["s0", "s1", "s2", "s3", "s4"]
    assert_array_equal(fit.coef(), np.vstack([fit.a0, fit.beta.toarray()]))
    assert_array_equal(fit.predict(type="coefficients"), fit.coef())


def test_columns_with_several_levels_keep_their_names():
    columns = pd.MultiIndex.from_product([["a", "b"], [1, 2, 3]])
    fit = glmnet(pd.DataFrame(X, columns=columns), Y, lambda_=0.1)
    assert fit.coef().index.tolist() == ["(Intercept)", *columns]


def test_s_interpolates_in_the_order_given():
    fit = glmnet(X, Y, lambda_=[0.1, 0.3, 0.01])
    path = fit.coef().to_numpy()
    expected = np.c_[path[:, 2], 0.75 * path[:, 0] + 0.25 * path[:, 1]]
    assert_allclose(fit.coef(s=[0.01, 0.25]), expected, atol=1e-15)
    assert_allclose(fit.predict(X, s=[0.01, 0.25]), expected[0] + X @ expected[1:], atol=1e-14)


def test_s_outside_the_path_clamps_and_warns_at_the_callers_line():
    fit = glmnet(X, Y, lambda_=[0.3, 0.1])
    with pytest.warns(UserWarning, match="s=9 is outside the path") as caught:
        assert_array_equal(fit.coef(s=[9, 0]), fit.coef())
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("family", FAMILIES)
def test_exact_refits_with_the_same_settings(family):
    x, y = make_data(family)
    settings = {
        "family": family,
        "alpha": 0.5,
        "weights": 1 + np.arange(80) % 2,
        "offset": np.linspace(0, 1, 80),
        "penalty_factor": [0, 1, 2, np.inf, 1, 1],
        "lower_limits": -0.3,
    }
    fit = glmnet(x, y, nlambda=4, **settings)
    expected = glmnet(x, y, lambda_=[0.05, 0], **settings).coef()
    assert_allclose(fit.coef([0.05, 0], exact=True, x=x, y=y), expected, atol=1e-5)
    again = {name: settings[name] for name in ("weights", "offset", "penalty_factor")}
    assert_allclose(fit.coef([0.05, 0], exact=True, x=x, y=y, **again), expected, atol=1e-5)
    with pytest.raises(ValueError, match="pass x= and y="):
        fit.coef(0.05, exact=True)


def test_binomial_models_the_second_class_in_english_order():
    fit = glmnet(X, np.where(CLASSES > 0, "Tumor", "control"), "binomial", lambda_=0.02)
    assert_array_equal(fit.coef(), glmnet(X, CLASSES, "binomial", lambda_=0.02).coef())
    assert "Modelled class: Tumor" in str(fit)
    chance = fit.predict(X, type="response")
    assert_allclose(np.log(chance / (1 - chance)), fit.predict(X), atol=1e-12)
    assert_array_equal(fit.predict(X, type="class"), np.where(chance > 0.5, "Tumor", "control"))


def test_binomial_counts_are_weighted_rows():
    totals = np.arange(80) % 4
    counts = pd.DataFrame({"no": totals * (1 - CLASSES), "yes": totals * CLASSES})
    fit = glmnet(X, counts, "binomial")
    assert fit.classnames.tolist() == ["no", "yes"]
    assert_allclose(fit.coef(), glmnet(X, CLASSES, "binomial", weights=totals).coef())


def test_small_classes():
    with pytest.raises(ValueError, match="Class True of y has only one row"):
        glmnet(X, np.arange(80) < 1, "binomial")
    with pytest.warns(UserWarning, match="Class False of y has only 7 rows"):
        glmnet(X, np.arange(80) >= 7, "binomial", nlambda=3)


def test_nonzero_is_always_a_list_of_positions():
    fit = glmnet(X, Y, nlambda=5)
    expected = [np.flatnonzero(column).tolist() for column in fit.beta.toarray().T]
    assert [found.tolist() for found in fit.predict(type="nonzero")] == expected
    assert len(fit.predict(s=0.1, type="nonzero")) == 1


def test_offset_is_needed_for_predictions():
    x, y = make_data("poisson")
    offset = np.linspace(0, 1, 80)
    fit = glmnet(x, y, "poisson", offset=offset, lambda_=0.1)
    expected = np.exp(fit.a0 + x @ fit.coef().to_numpy()[1:] + offset)
    assert_allclose(fit.predict(sparse.csr_array(x), type="response", newoffset=offset), expected)
    with pytest.raises(ValueError, match="need newoffset"):
        fit.predict(x)
    with pytest.warns(UserWarning, match="newoffset is ignored"):
        glmnet(x, y).predict(x, newoffset=offset)


@pytest.mark.parametrize(
    "same",
    [
        {"exclude": "V1"},
        {"exclude": lambda x, y, weights: [0]},
        {"exclude": lambda X, response: np.arange(X.shape[1]) == 0},
        {"exclude": lambda weights, **_: int(weights.sum()) - 80},
        {"penalty_factor": [np.inf, 1, 1, 1, 1, 1]},
    ],
)
def test_ways_to_exclude(same):
    expected = glmnet(X, Y, exclude=[0]).coef()
    assert not expected.loc["V1"].any()
    assert_array_equal(glmnet(X, Y, **same).coef(), expected)


def test_control_values_as_keywords_or_a_dict():
    assert len(glmnet(X, Y).lambda_) < 100
    assert (
        len(glmnet(X, Y, fdev=0).lambda_) == len(glmnet(X, Y, control={"fdev": 0}).lambda_) == 100
    )
    lambdas = glmnet(X, Y, nlambda=3, lambda_min_ratio=1e-9).lambda_
    assert lambdas[-1] / lambdas[0] == pytest.approx(1e-6)  # the floor, eps


def test_rs_tolerances_only_tighten():
    expected = glmnet(X, CLASSES, "binomial").coef()
    loose = {"thresh": 0.1, "maxit": 1, "epsnr": 1, "mxitnr": 1, "type_logistic": "modified_Newton"}
    assert_array_equal(glmnet(X, CLASSES, "binomial", **loose).coef(), expected)
    assert glmnet(X, CLASSES, "binomial", thresh=1e-18).verify(X, CLASSES)["kkt"].max() <= 1e-9


def test_pmax_ends_the_path_with_a_warning():
    with pytest.warns(UserWarning, match="pmax=2"):
        fit = glmnet(X, Y, pmax=2)
    assert (fit.stop_reason, fit.jerr) == ("pmax", -10001 - len(fit.lambda_))
    with pytest.raises(ValueError, match=r"path is empty.*pmax=2"):
        glmnet(X, Y, pmax=2, lambda_=0)


def test_alpha_is_cut_to_its_range():
    with pytest.warns(UserWarning, match="1 is used in place of 2"):
        assert_array_equal(glmnet(X, Y, alpha=2).coef(), glmnet(X, Y).coef())


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"family": "cox"}, ValueError, "A survival response is"),
        ({"family": 3}, TypeError, "family must be a name"),
        ({"family": "poisson"}, ValueError, "must not be negative"),
        ({"family": "binomial"}, ValueError, "80 classes"),
        ({"offset": Y - 3}, ValueError, "y minus offset is constant"),
        ({"control": {"fdve": 0}}, ValueError, "Did you mean 'fdev'"),
        ({"control": {"fdev": 0}, "fdev": 1}, ValueError, "fdev is given twice"),
        ({"nlambda": 0}, ValueError, "nlambda must be at least 1"),
        ({"alpha": [1, 0]}, TypeError, "alpha must be a single number"),
        ({"lambda_min_ratio": 1}, ValueError, "between 0 and 1"),
        ({"lower_limits": [0, 0, 1, 0, 0, 0]}, ValueError, "lower_limits .* column 2"),
        ({"upper_limits": [1, 1]}, ValueError, "upper_limits has 2 values"),
        ({"penalty_factor": np.zeros(6)}, ValueError, "zero for every column"),
        ({"exclude": range(6)}, ValueError, "Every column of x is excluded"),
    ],
)
def test_refusals(arguments, error, message):
    with pytest.raises(error, match=message):
        glmnet(X, Y, **arguments)


def test_methods_refuse_in_words():
    fit = glmnet(X, Y, nlambda=3)
    with pytest.raises(TypeError, match="Did you mean 'newoffset'"):
        fit.predict(X, new_offset=Y)
    with pytest.raises(ValueError, match="Did you mean 'coefficients'"):
        fit.predict(type="coef")
    with pytest.raises(ValueError, match="type='class' is for"):
        fit.predict(X, type="class")
    with pytest.raises(TypeError, match="newx is required"):
        fit.predict()
    with pytest.raises(ValueError, match=r"newx has a missing value .* row 0, column 0"):
        fit.predict(X * np.nan)


def test_a_fit_with_a_function_for_exclude_can_be_pickled():
    x, y = make_data()
    fit = cv_glmnet(x, y, exclude=lambda x: [5], nlambda=8, seed=1)
    assert_allclose(pickle.loads(pickle.dumps(fit)).predict(x), fit.predict(x), rtol=0)


@pytest.mark.parametrize(("family", "reason"), [("binomial", "devmax"), ("poisson", "fdev")])
def test_why_the_path_ends_under_separation_and_huge_counts(family, reason):
    x, y = make_data(family)
    y = x[:, 0] > 0 if family == "binomial" else 1e12 * y
    assert glmnet(x, y, family, nlambda=50, lambda_min_ratio=1e-6).stop_reason == reason
