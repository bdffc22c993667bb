"""Awkward and bad input, through every model in the table."""

import copy
import dataclasses
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from pyrglm import surv
from tests.interface.examples import (
    CV_MODELS,
    FAMILIES,
    MODELS,
    arguments_for,
    as_array,
    make_data,
    offset_for,
)

NAMES = list("abcdef")


class Case(NamedTuple):
    fit: Any
    family: str
    x: np.ndarray
    y: np.ndarray


def cases(models, families=None):
    return [
        pytest.param((function, family), id=f"{name}-{family}")
        for name, (function, supported) in models.items()
        for family in supported
        if families is None or family in families
    ]


@pytest.fixture(params=cases(MODELS))
def case(request):
    function, family = request.param
    return Case(partial(function, **arguments_for(family)), family, *make_data(family))


def only(models, *families):
    return pytest.mark.parametrize("case", cases(models, families or None), indirect=True)


def read_only(array):
    return np.broadcast_to(array, array.shape)


def repeated_unsorted(x):
    """CSC with 64-bit indices, each entry split in two and each column's rows reversed."""
    tidy = sparse.csc_array(x[::-1])
    untidy = sparse.csc_array(x.shape)
    untidy.data = tidy.data.repeat(2) / 2
    untidy.indices = (len(x) - 1 - tidy.indices).repeat(2).astype(np.int64)
    untidy.indptr = 2 * tidy.indptr.astype(np.int64)
    return untidy


X_FORMS = {
    "fortran": np.asfortranarray,
    "strided": lambda x: x.repeat(2, axis=1)[:, ::2],
    "read-only": read_only,
    "float32": lambda x: x.astype(np.float32),
    "big-endian": lambda x: x.astype(">f8"),
    "int8": lambda x: x.astype(np.int8),
    "object": lambda x: x.astype(object),
    "list": np.ndarray.tolist,
    "csr_matrix": sparse.csr_matrix,
    **{
        name: lambda x, name=name: sparse.coo_array(x).asformat(name)
        for name in ("bsr", "coo", "csc", "dok", "lil")
    },
    "sparse integers": lambda x: sparse.csc_array(x.astype(np.int8)),
    "untidy csc": repeated_unsorted,
    "pandas": pd.DataFrame,
    "nullable": lambda x: pd.DataFrame(x).astype({0: "Int64", 1: "Float32", 2: object}),
    "arrow": lambda x: pd.DataFrame(x).astype("double[pyarrow]"),
    "pandas sparse": lambda x: pd.DataFrame(x).astype(pd.SparseDtype(float, 0)),
    "pandas sparse, other fill": lambda x: pd.DataFrame(x).astype(pd.SparseDtype(float, 1)),
    "polars": lambda x: pl.DataFrame(x).cast({"column_0": pl.Int16}),
}
Y_FORMS = {
    "column": lambda y: y[:, None],
    "list": np.ndarray.tolist,
    "read-only": read_only,
    "frame": pd.DataFrame,
    "nullable": lambda y: pd.Series(y, dtype="Float64"),
    "arrow": lambda y: pd.Series(y, dtype="double[pyarrow]"),
    "sparse series": lambda y: pd.Series(y, dtype=pd.SparseDtype(float, 0)),
    "polars": pl.Series,
}
TABLE_FORMS = Y_FORMS | {
    "column": np.asfortranarray,
    "nullable": lambda y: pd.DataFrame(y, dtype="Float64"),
    "arrow": X_FORMS["arrow"],
    "sparse series": sparse.csr_array,
    "polars": pl.DataFrame,
}


def coef(fit, **arguments):
    return as_array(fit.coef(**arguments))


def contents(value):
    if isinstance(value, sparse.csc_array):
        return pickle.dumps((value.data, value.indices, value.indptr))
    return pickle.dumps(value.toarray() if sparse.issparse(value) else np.asarray(value))


@pytest.mark.parametrize("form", X_FORMS)
def test_any_form_of_x_gives_the_same_fit_and_is_not_changed(case, form):
    x = X_FORMS[form](case.x)
    before = contents(x)
    expected = case.fit(case.x, case.y).predict(case.x)
    assert_allclose(case.fit(x, case.y).predict(x), expected, atol=1e-5)
    assert contents(x) == before


@pytest.mark.parametrize("form", Y_FORMS)
def test_any_form_of_y_and_weights_gives_the_same_fit(case, form):
    weights = 1.0 + np.arange(len(case.y)) % 3
    expected = coef(case.fit(case.x, case.y, weights=weights))
    convert = Y_FORMS[form]
    y = convert(case.y) if case.y.ndim == 1 else TABLE_FORMS[form](case.y)
    assert_array_equal(coef(case.fit(case.x, y, weights=convert(weights))), expected)


def test_boolean_x(case):
    x = case.x > 0
    assert_array_equal(coef(case.fit(x, case.y)), coef(case.fit(1.0 * x, case.y)))


def test_arguments_stay_unchanged_and_writable(case):
    given = {
        "x": case.x,
        "y": case.y,
        "weights": np.full(80, 2.0),
        "offset": offset_for(case.family, np.linspace(0, 0.1, 80)),
        "lambda_": np.array([0.01, 0.1]),
    }
    before = copy.deepcopy(given)
    case.fit(**given)
    for name, value in given.items():
        assert_array_equal(value, before[name])
        assert value.flags.writeable


@pytest.mark.parametrize("name", ["y", "weights", "offset"])
def test_indexes_that_disagree(case, name):
    given = {"y": case.y, "weights": np.ones(80), "offset": offset_for(case.family, np.zeros(80))}
    given[name] = pd.DataFrame(given[name]).squeeze()[::-1]
    with pytest.raises(ValueError, match=f"x and {name} have different indexes: row 0"):
        case.fit(pd.DataFrame(case.x), **given)


@pytest.mark.parametrize("library", [pd, pl])
def test_new_data_is_matched_by_name(case, library):
    columns = dict(zip(NAMES, case.x.T, strict=True))
    fit = case.fit(library.DataFrame(columns), case.y)
    shuffled = library.DataFrame({"note": ["text"] * 80, **dict(reversed(columns.items()))})
    assert_allclose(fit.predict(shuffled), fit.predict(case.x), atol=1e-13)
    with pytest.raises(ValueError, match="newx lacks columns that the model has: 'c'"):
        fit.predict(shuffled[list("abdef")])
    with pytest.raises(ValueError, match="newx has 5 columns, but the model has 6"):
        fit.predict(case.x[:, :5])


def test_text_columns_are_named(case):
    frame = pd.DataFrame(case.x, columns=NAMES).astype({"b": str, "e": "category"})
    with pytest.raises(TypeError, match=r"'b', 'e'.*get_dummies"):
        case.fit(frame, case.y)
    with pytest.raises(TypeError, match=r"'column_1'.*to_dummies"):
        case.fit(pl.DataFrame(case.x).cast({"column_1": pl.String}), case.y)
    rows = case.x.tolist()
    rows[3][2] = "1.5"
    with pytest.raises(TypeError, match=r"'1\.5' at row 3, column 2"):
        case.fit(rows, case.y)


@pytest.mark.parametrize("form", ["fortran", "list", "csc", "arrow", "polars"])
@pytest.mark.parametrize(("bad", "words"), [(np.nan, "missing"), (-np.inf, "infinite")])
def test_first_bad_value_of_x_is_located(case, form, bad, words):
    case.x[7, 4] = case.x[9, 1] = bad
    weights = 1.0 * ~np.isin(np.arange(80), [7, 9])  # even where it has no weight
    with pytest.raises(ValueError, match=f"x has an? {words} value .* at row 7, column 4"):
        case.fit(X_FORMS[form](case.x), case.y, weights=weights)


def with_entry(values, value):
    return np.where(np.arange(80) == 5, value, values)


BAD_VECTORS = [
    (lambda y: {"y": with_entry(y, np.nan)}, "y has a missing value .* row 5"),
    (
        lambda y: {"y": pd.Series(with_entry(y, np.nan), dtype="Float64")},
        "y has a missing .* row 5",
    ),
    (lambda y: {"y": with_entry(y, np.inf)}, "y has an infinite value .*row 5"),
    (lambda y: {"y": y[1:]}, "y has 79 values, but x has 80 rows"),
    (lambda y: {"y": np.ones(80)}, "y is constant"),
    (lambda y: {"weights": 1.0 * (y == y[0])}, "no row of positive weight|y is constant"),
    (lambda y: {"y": surv(1 + y**2)}, "needs family='cox'"),
]
BAD_TABLES = [
    (lambda y: {"y": with_entry(y.T, np.nan).T}, "has a missing value .* row 5"),
    (lambda y: {"y": with_entry(y.T, np.inf).T}, "has an infinite value .* row 5"),
    (lambda y: {"y": y[1:]}, "y has 79 rows, but x has 80"),
    (lambda y: {"y": y[:, :, None]}, "shape .* \\(80, 2, 1\\)"),
    (lambda y: {"y": 0 * y + [1, 0]}, "y is constant|no row of positive weight has an event"),
]
BAD_ARGUMENTS = [
    (lambda y: {"weights": with_entry(np.ones(80), -1)}, "weights must not be negative.* row 5"),
    (lambda y: {"weights": np.zeros(80)}, "weights are all zero"),
    (lambda y: {"weights": np.ones(3)}, "weights has 3 values"),
    (lambda y: {"offset": with_entry(np.ones(80), np.nan)}, "offset has a missing .* row 5"),
    (lambda y: {"x": np.ones((80, 3))}, "Every column of x is constant"),
    (lambda y: {"x": sparse.csc_array((80, 3))}, "Every column of x is constant"),
    (lambda y: {"x": np.ones((80, 0))}, "x is empty"),
    (lambda y: {"x": np.ones((80, 2, 2))}, "x must have rows and columns"),
    (lambda y: {"x": np.ones((80, 2), complex)}, "x must hold real numbers"),
    (lambda y: {"x": [[1, 2], [3]]}, "rows of x differ in length"),
    (lambda y: {"family": "binomal"}, "Did you mean 'binomial'"),
    (lambda y: {"wieghts": 1}, "no argument 'wieghts'. Did you mean 'weights'"),
    (lambda y: {"lambda": 1}, "Did you mean 'lambda_'"),
    (lambda y: {"lambda_": [1, -1]}, "lambda_ must be finite and not negative.* position 1"),
    (lambda y: {"n_jobs": 0}, "n_jobs must not be 0"),
    (lambda y: {"progress": "yes"}, "progress must be True or False"),
]


@pytest.mark.parametrize(("change", "message"), BAD_ARGUMENTS, ids=[m for _, m in BAD_ARGUMENTS])
def test_bad_arguments_are_named(case, change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        case.fit(**{"x": case.x, "y": case.y} | change(case.y))


@only(MODELS, *FAMILIES, "multinomial", "probit")
@pytest.mark.parametrize(("change", "message"), BAD_VECTORS, ids=[m for _, m in BAD_VECTORS])
def test_a_bad_response_is_named(case, change, message):
    test_bad_arguments_are_named(case, change, message)


@only(MODELS, "mgaussian", "cox")
@pytest.mark.parametrize(("change", "message"), BAD_TABLES, ids=[m for _, m in BAD_TABLES])
def test_a_bad_table_of_responses_is_named(case, change, message):
    test_bad_arguments_are_named(case, change, message)


@only(MODELS, *FAMILIES, "probit")
def test_several_columns_where_one_is_expected(case):
    with pytest.raises(ValueError, match="y must have one value per row"):
        case.fit(case.x, np.c_[case.y, case.y, case.y])


@only(MODELS, "cox")
def test_a_survival_response_keeps_its_index(case):
    table = pd.DataFrame(case.y)[::-1]
    with pytest.raises(ValueError, match=r"x and y have different indexes.*make y from arrays"):
        case.fit(pd.DataFrame(case.x), surv(table[0], table[1]))


DEGENERATE = {
    "one column": lambda x: x[:, :1],
    "a vector": lambda x: x[:, 0],
    "duplicated columns": lambda x: np.c_[x, x[:, :2]],
    "dependent columns": lambda x: np.c_[x, x[:, 0] - x[:, 1]],
}


@pytest.mark.parametrize("form", DEGENERATE)
def test_degenerate_columns_are_fitted(case, form):
    x = DEGENERATE[form](case.x)
    assert case.fit(x, case.y).verify(x, case.y)["kkt"].max() <= 1e-6


@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("intercept", [True, False])
def test_constant_column_gets_zero(case, store, intercept):
    fit = case.fit(store(np.c_[case.x, np.full(80, 0.1)]), case.y, intercept=intercept)
    assert not coef(fit, s=fit.lambda_)[..., -1, :].any()


@only(MODELS, "gaussian", "mgaussian")
def test_more_columns_than_rows_at_lambda_zero(case):
    x, y = make_data(case.family, n=20, p=50)
    assert_allclose(case.fit(x, y, lambda_=[0.5, 0]).predict(x, s=0, gamma=1), y, atol=1e-5)


@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize(("shift", "scale"), [(1e8, 1), (0, np.logspace(-8, 8, 6))])
def test_large_means_and_scales(case, store, shift, scale):
    x = store(case.x * scale + shift)
    fit = case.fit(x, case.y)
    eta, expected = fit.predict(x), case.fit(case.x, case.y).predict(case.x)
    if case.family == "cox":  # with no intercept to take up the shift
        eta, expected = eta - eta[0], expected - expected[0]
    if case.family == "multinomial":  # whose intercepts sum to 0, wherever x is centred
        eta, expected = eta - eta[:, :1], expected - expected[:, :1]
    assert_allclose(eta, expected, atol=1e-5)
    assert fit.verify(x, case.y)["kkt"].max() <= 1e-6


@only(CV_MODELS, "gaussian", "poisson", "mgaussian")
def test_constant_response_in_a_fold_gives_the_intercept(case):
    foldid = np.arange(80) % 4
    fit = case.fit(case.x, np.where(foldid == 0, case.y.T, 1.0).T, foldid=foldid, keep=True)
    held_out = fit.fit_preval if fit.relaxed is None else fit.fit_preval[0]
    assert_allclose(held_out[foldid == 0], float(case.family != "poisson"), atol=1e-12)


@only(CV_MODELS, "binomial", "poisson", "multinomial", "cox", "probit")
def test_class_missing_from_a_training_fold(case):
    y = 1.0 * (np.arange(80) < 10)
    y = {
        "multinomial": np.where(y, 1.0, 2 * (np.arange(80) % 2)),
        "cox": surv(1 + case.x[:, 0], y),
    }.get(case.family, y)
    missing = {"poisson": "a count above zero", "cox": "an event", "probit": "a success"}.get(
        case.family, "class 1.0"
    )
    with pytest.raises(ValueError, match=f"fold 'a' has {missing}.*stratify=True"):
        case.fit(case.x, y, foldid=np.repeat(list("abcd"), 20))
    assert np.isfinite(case.fit(case.x, y, stratify=True).cvm).all()


@only(MODELS, "binomial", "poisson")
def test_separation_and_huge_counts(case):
    y = case.x[:, 0] > 0 if case.family == "binomial" else 1e12 * case.y
    fit = case.fit(case.x, y, nlambda=50, lambda_min_ratio=1e-6)
    assert np.isfinite(fit.predict(case.x, type="response")).all()
    assert fit.verify(case.x, y)["kkt"].max() <= 1e-6
    reason = getattr(fit, "glmnet_fit", fit).stop_reason
    assert reason == ("devmax" if case.family == "binomial" else "fdev")


@only(MODELS, "multinomial", "cox", "probit")
def test_perfect_prediction(case):
    x = case.x + np.linspace(0, 0.5, 80)[:, None] * np.eye(6)[0]
    y = {"multinomial": case.x[:, 0].clip(0, 2), "cox": surv(5 - x[:, 0]), "probit": x[:, 0] > 1}
    fit = case.fit(x, y[case.family], nlambda=50, lambda_min_ratio=1e-6)
    assert np.isfinite(fit.predict(x)).all()
    assert np.isfinite(getattr(fit, "cvm", 0)).all()
    assert fit.verify(x, y[case.family])["kkt"].max() <= 1e-6


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda fit: pickle.loads(pickle.dumps(fit, 4))]
)
def test_copies_predict_alike_and_stay_immutable(case, duplicate):
    fit = case.fit(case.x, case.y, exclude=lambda x: [5])
    for result in (fit, duplicate(fit)):
        assert_array_equal(result.predict(case.x), fit.predict(case.x))
        with pytest.raises(dataclasses.FrozenInstanceError):
            result.lambda_ = None
        with pytest.raises(ValueError, match="read-only"):
            result.lambda_[0] = 0


def test_threads_do_not_change_the_result(case):
    x, y = make_data(case.family, n=600, p=20)
    expected = case.fit(x, y, n_jobs=1)
    with ThreadPoolExecutor(2) as callers:
        for fit in callers.map(lambda n_jobs: case.fit(x, y, n_jobs=n_jobs), [2, 3]):
            assert_allclose(coef(fit), coef(expected), atol=1e-10)
            assert_allclose(getattr(fit, "cvm", 0), getattr(expected, "cvm", 0), rtol=1e-10)


@only(MODELS, "binomial", "multinomial", "probit")
def test_labels_stay_text_in_a_notebook(case):
    page = case.fit(case.x, np.where(case.y > 0, "<b>", "$a_b$"))._repr_html_()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    assert "$a_b$" in page
