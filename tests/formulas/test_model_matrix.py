"""`model_matrix`. Names and numbers that are written out are R 4.5's."""

import pickle
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pyrglm import expand_spline, load, model_matrix

RICH = (
    "y ~ g * ns(a, 3) + o + factor(k):b + poly(a, 2) + bs(b, 5) + scale(b) + cut(a, 3) + flag"
    " + I(a - mean(a)) + relevel(factor(k), '2') + as.numeric(o) + I(o > 'low')"
)


@pytest.fixture
def data():
    rng, n = np.random.default_rng(0), 60
    grades = pd.Categorical(rng.choice(["low", "mid", "top"], n), ["top", "low", "mid"], True)
    columns = {"y": rng.normal(size=n), "a": rng.normal(size=n), "b": rng.uniform(1, 9, n)}
    columns |= {"g": rng.choice(["u", "V", "w"], n), "o": grades, "k": rng.integers(1, 4, n)}
    return pd.DataFrame(columns | {"flag": rng.random(n) < 0.5}, index=np.arange(n) + 100)


@pytest.mark.parametrize(
    ("formula", "names"),
    [
        ("y ~ .", "(Intercept) a b gV gw o.L o.Q k flagTRUE"),
        ("log(y + 9) ~ . - o - g - 1", "a b k flagFALSE flagTRUE"),
        ("~ b:a + a + b", "(Intercept) a b b:a"),
        ("~ g * flag", "(Intercept) gV gw flagTRUE gV:flagTRUE gw:flagTRUE"),
        ("~ g / a", "(Intercept) gV gw gu:a gV:a gw:a"),
        ("~ 0 + a %in% flag", "a:flagFALSE a:flagTRUE"),
        ("~ (a + b + k)^2 - a:b", "(Intercept) a b k a:k b:k"),
        ("~ I(a**2/1e5) + factor(k) + offset(b)", "(Intercept) I(a^2/1e+05) factor(k)2 factor(k)3"),
        ("~ -1 + a + 1", "(Intercept) a"),
    ],
)
def test_names_and_order(data, formula, names):
    assert model_matrix(formula, data).columns.tolist() == names.split()


def test_values_assign_and_index(data):
    x = model_matrix("y ~ g * a + I((a + b)^2) + I(-a^2)", data)
    v, w, a = data.g == "V", data.g == "w", data.a
    assert_allclose(x, np.column_stack([a**0, v, w, a, (a + data.b) ** 2, -(a**2), v * a, w * a]))
    assert x.attrs["assign"] == x.terms.assign.tolist() == [0, 1, 1, 2, 3, 4, 5, 5]
    assert x.terms.term_labels == ("g", "a", "I((a + b)^2)", "I(-a^2)", "g:a")
    assert x.terms.xlevels == {"g": ("u", "V", "w")}
    assert x.index.equals(data.index)


def test_polynomials_are_those_of_r():
    x = model_matrix("~ poly(a, 2) + ordered(a)", {"a": [1, 2, 4]}).to_numpy()
    assert_allclose(x[:, 1], [-0.6172134, -0.1543033, 0.7715167], rtol=1e-6)
    assert_allclose(x[:, 2], [0.5345225, -0.8017837, 0.2672612], rtol=1e-6)
    assert_allclose(
        x[:, 3:].T, [[-0.7071068, 0, 0.7071068], [0.4082483, -0.8164966, 0.4082483]], atol=1e-7
    )


def test_polynomials_stay_orthonormal_far_from_zero_and_at_many_levels():
    for formula in ("~ poly(I(a + 1e8), 6)", "~ ordered(a)"):
        x = model_matrix(formula, {"a": np.arange(80.0)}).to_numpy()[:, 1:]
        assert_allclose(x.T @ x, np.eye(x.shape[1]), atol=1e-8)


@pytest.mark.parametrize("kind", ["ns", "bs"])
def test_splines_are_those_of_expand_spline(data, kind):
    expected = expand_spline(data[["a"]], df=5, type=kind).x
    assert_array_equal(model_matrix(f"~ {kind}(a, df = 5) - 1", data), expected)


def test_new_rows_get_the_first_rows_levels_and_knots(data):
    x = model_matrix(RICH, data)
    for rows in ([3], [7, 2, 7], list(range(10, 30))):
        new = data.iloc[rows, ::-1].drop(columns="y").astype({"o": str, "k": float})
        for source in (x, x.terms, pickle.loads(pickle.dumps(x))):
            found = model_matrix(source, new)
            assert found.columns.equals(x.columns)
            assert_allclose(found, x.iloc[rows], atol=1e-13)
    assert_allclose(model_matrix(x, data.iloc[3]), x.iloc[[3]], atol=1e-13)


def test_terms_are_saved_as_plain_data(data, tmp_path):
    x = model_matrix(RICH, data)
    x.terms.save(tmp_path / "terms")
    assert model_matrix(load(tmp_path / "terms"), data[:2]).equals(model_matrix(x, data[:2]))


def test_every_way_to_hold_the_data_gives_the_same_and_is_not_changed(data):
    formula, before = "y ~ g * a + factor(k) + flag", data.copy(deep=True)
    expected = model_matrix(formula, data)
    columns = {name: data[name].tolist() for name in data}
    arrow = data.drop(columns="o").convert_dtypes(dtype_backend="pyarrow")
    for held in (columns, pl.DataFrame(columns), data.convert_dtypes(), data.astype(object), arrow):
        found = model_matrix(formula, held)
        assert found.columns.equals(expected.columns)
        assert_array_equal(found, expected)
    assert data.equals(before)


def test_many_columns_are_read_as_each_is_alone(data):
    data = data.assign(T=data.a.astype("float32"), big=data.k.astype("int8") * 40, c=data.b**2)
    data = data.assign(holed=data.b.mask(data.k == 1), coded=pd.Categorical(data.k))
    with pytest.warns(UserWarning, match="missing values in 'holed'"):
        x = model_matrix("y ~ . + big:k", data)
    kept = data[data.k > 1]
    alone = [model_matrix(f"~ {term}", data).loc[kept.index] for term in ("T", "k:big", "coded")]
    for each in alone:
        assert_array_equal(x[each.columns], each)
    assert model_matrix(x, kept.assign(coded=kept.k).iloc[:, ::-1]).equals(x)
    with pytest.raises(ValueError, match=r"c has an infinite value .* row 0"):
        model_matrix(x, kept.assign(c=np.inf), sparse=True)


def test_small_integers_do_not_overflow():
    x = model_matrix("~ a:b + I(a * b) - 1", {"a": np.int8([100, 2]), "b": np.int8([100, 3])})
    assert x.to_numpy().tolist() == [[10_000, 10_000], [6, 6]]


def test_declared_levels_keep_their_order_and_unused_ones():
    declared = ["z", "unused", "a"]
    for column in (
        pd.Categorical(["a", "z"], declared),
        pl.Series(["a", "z"], dtype=pl.Enum(declared)),
    ):
        frame = (pl if isinstance(column, pl.Series) else pd).DataFrame({"g": column})
        assert list(model_matrix("~ g + factor(g)", frame))[1:] == ["gunused", "ga", "factor(g)a"]


def test_unusual_column_names():
    frame = pd.DataFrame(
        {"my var": [1, 2], "a.b": ["x", "y"], 3: [0, 5], "class": [2, 1], "T": [3, 4]}
    )
    x = model_matrix("~ . + log(`my var`)", frame)
    assert list(x)[1:] == ["`my var`", "a.by", "`3`", "class", "T", "log(`my var`)"]
    with pytest.raises(ValueError, match="lacks columns that the formula has: 'T'"):
        model_matrix(x, frame.drop(columns="T"))


def test_contrasts(data):
    given = pd.DataFrame({"step": [5, 6, 7]}, index=["mid", "low", "top"])
    x = model_matrix("~ g + o + flag", data, {"g": "contr.sum", "o": given, "flag": False})
    assert list(x)[1:] == ["g1", "g2", "ostep", "flagFALSE", "flagTRUE"]
    assert_array_equal(x["g1"], data.g.map({"u": 1, "V": 0, "w": -1}))
    assert_array_equal(x["ostep"], data.o.map(given.step))


def test_sparse_is_dense_without_its_zeros(data):
    dense, sparse = model_matrix(RICH, data), model_matrix(RICH, data, sparse=True)
    assert sparse.columns == tuple(dense.columns)
    assert_array_equal(sparse.toarray(), dense)
    assert sparse.nnz == np.count_nonzero(dense)


def test_missing_values():
    frame = pd.DataFrame({"y": [1, None, 3, 4], "g": ["a", "b", None, "c"], "a": [1, 2, 3, 4]})
    with pytest.warns(UserWarning, match="2 of 4 rows are dropped.* 'y', 'g'"):
        x = model_matrix("y ~ g:a", frame)
    assert (x.index.tolist(), list(x)[1:]) == ([0, 3], ["ga:a", "gc:a"])
    with pytest.raises(ValueError, match=r"g has a missing value \(NaN\) at row 2 of data"):
        model_matrix("~ g", frame, na_action="na.fail")
    passed = model_matrix("y ~ a + g", frame, na_action="na.pass")
    assert passed.isna().sum(axis=1).tolist() == [0, 0, 2, 0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"g": "new"}, "g from data: row 0 has the new level 'new'.* 'u', 'V', 'w'"),
        ({"k": 7}, r"factor\(k\) from data: row 0 has the new level 7"),
        ({"o": "new"}, "o from data: row 0 has the new level 'new'"),
        ({"a": "text"}, "a from data: it needs numbers"),
    ],
)
def test_new_rows_that_do_not_fit(data, change, message):
    x = model_matrix("y ~ a + g + o + factor(k)", data)
    with pytest.raises((TypeError, ValueError), match=message):
        model_matrix(x, data.assign(**change))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("a + b", "needs a ~"),
        ("y ~ a +", "ends too soon"),
        ("y ~ a b", "unexpected 'b' after 'y ~ a '"),
        ("y ~ ns(a, knots=[1, 2])", r"write vectors as c\(1, 2\)"),
        ("yy ~ .", "no column 'yy'. Did you mean 'y'"),
        ("y ~ . - flga", "no column 'flga'. Did you mean 'flag'"),
        ("y ~ np.log(b)", r"no function np.log\(\). Did you mean 'log'"),
        ("y ~ C(g)", "Did you mean 'factor'"),
        ("y ~ print(a)", r"no function print\(\)"),
        ("y ~ 2 * a", r"write I\(2\)"),
        ("y ~ a > 0", r"write I\(a > 0\)"),
        ("y ~ a^b", "whole order"),
        ("y ~ log(g)", r"log\(g\) from data: it needs numbers"),
        ("y ~ ns(a, intercept=TRUE)", "'intercept' of ns.* is not supported"),
        ("y ~ poly(k, 3)", "degree 3 needs more than the 3 distinct values"),
        ("y ~ bs(a, 2)", "df must be at least 3"),
        ("y ~ ns(a, knots=50)", "knots must lie from"),
        ("y ~ mean(a)", "has 1 values, but data has 60 rows"),
        ("y ~ factor(b > 0)", "two levels or more"),
        ("y ~ a:offset(b)", "cannot be part of an interaction"),
    ],
)
def test_bad_formulas_are_explained(data, formula, message):
    with pytest.raises((TypeError, ValueError), match=message):
        model_matrix(formula, data)


def test_other_bad_arguments(data):
    with pytest.raises(TypeError, match="whole result of model_matrix"):
        model_matrix(model_matrix("~ a", data).iloc[:, 1:], data)
    with pytest.raises(ValueError, match="contrasts_arg has 'a', which is not a factor"):
        model_matrix("~ a + g", data, {"a": "contr.sum"})
    with pytest.raises(TypeError, match="'when' holds datetime64 values"):
        model_matrix("y ~ .", data.assign(when=pd.Timestamp(0)))


def test_long_formulas():
    assert model_matrix("~ .^99", np.eye(2, 9)).shape == (2, 2**9)
    frame = pd.DataFrame(np.eye(2, 1200)).add_prefix("x")
    assert list(model_matrix("~ 0 + " + " + ".join(frame), frame)) == list(frame)


def test_only_a_new_formula_needs_formulaic(data, monkeypatch):
    x = model_matrix(RICH, data)
    monkeypatch.setitem(sys.modules, "formulaic.parser", None)
    assert_allclose(model_matrix(x, data), x)
    with pytest.raises(ImportError, match=r"\.\[formula\]"):
        model_matrix("y ~ a", data)
