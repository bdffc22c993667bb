"""Spline bases: values recorded from R's ns and bs, and the properties that define them."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from pyrglm import expand_spline

X, NEW = [1, 2, 4, 7, 8, 9.5], [0, 5, 12]
FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=["a", "b", "c"])
every_type = pytest.mark.parametrize("kind", ["ns", "bs", "tp"])


def test_values_of_r():
    natural = [  # predict(ns(x, df = 3), new)
        [0.0683807250168121, -0.263002788526200, 0.194622063509388],
        [0.2854974951114491, 0.465582571973294, -0.322008580737715],
        [-1.0886577513620606, 0.725606736007925, 1.363051015354135],
    ]
    quadratic = [  # predict(bs(x, df = 4, degree = 2), new)
        [-1.108485499462943, 0.0676691729323308, 0, 0],
        [0.214912280701754, 0.6724751066856329, 0.112612612612613, 0],
        [0, 0.4677754677754676, -4.106828722213336, 4.63905325443787],
    ]
    assert_allclose(expand_spline(X).expand(NEW), natural, atol=1e-14, rtol=0)
    assert_allclose(expand_spline(X, 4, 2, "bs").expand(NEW), quadratic, atol=1e-14, rtol=0)


@pytest.mark.parametrize(
    ("x", "df", "knots"),
    [
        ([0, 0, 0, 0, 1, 2], 3, [1 / 24, 1 / 3]),
        ([0, 0, 0, 1, 1, 1], 3, [0.125, 0.890625]),
        ([0, 0, 0, 0, 3, 4, 5, 5, 5, 5], 6, [0.4375, 0.4375, 3.5, 4.8125, 4.8125]),
    ],
)
def test_knots_move_off_the_boundary_as_in_r(x, df, knots):
    assert_allclose(expand_spline(x, df).knots, [knots])
    assert_allclose(expand_spline(x, df + 2, type="bs").knots, [knots])


def test_all_knots_on_one_boundary():
    low, high = (expand_spline(x, 4, type="bs") for x in ([0, 0, 0, 1, 5], [0, 4, 5, 5, 5]))
    assert_allclose(low.x[2:], [[1, 0, 0, 0], [0.512, 0.384, 0.096, 0.008], [0, 0, 0, 1]])
    assert_allclose(high.x[:3], [[0, 0, 0, 0], [0.096, 0.384, 0.512, 0], [0, 0, 1, 0]])
    rare = expand_spline([0] * 9 + [1]).x  # R has no natural spline here
    assert not rare[:9].any()
    assert np.linalg.matrix_rank(rare) == 1


@pytest.mark.parametrize(("df", "degree"), [(1, 1), (4, 1), (5, 2), (3, 3), (7, 3)])
def test_b_splines_and_truncated_powers_span_the_same_functions(df, degree):
    grid = np.linspace(-4, 4, 50)
    b, t = (expand_spline(FRAME.a, df, degree, kind).expand(grid) for kind in ("bs", "tp"))
    assert np.linalg.matrix_rank(b) == np.linalg.matrix_rank(t) == df
    assert_allclose(t @ np.linalg.lstsq(t, b, rcond=None)[0], b, atol=1e-9)


@pytest.mark.parametrize("df", [1, 2, 6])
def test_natural_splines_are_straight_from_the_boundary_on(df):
    basis = expand_spline(FRAME.a, df)
    assert np.linalg.matrix_rank(basis.x) == df
    for edge, outward in zip(basis.boundary[0], (-1, 1), strict=True):
        steps = outward * np.array([-1e-5, 0, 1, 50])
        slopes = np.diff(basis.expand(edge + steps), axis=0) / np.diff(steps)[:, None]
        assert_allclose(slopes, slopes[[1, 1, 1]], atol=1e-8)


@every_type
def test_new_rows_are_matched_by_name(kind):
    basis = pickle.loads(pickle.dumps(expand_spline(FRAME, 4, type=kind)))
    assert basis.group.tolist() == list("aaaabbbbcccc")
    assert basis.names[3:5] == ("a_4", "b_1")
    shuffled = FRAME.assign(extra="text")[["c", "extra", "a", "b"]]
    for rows in (shuffled, pl.DataFrame(shuffled.to_dict("list")), csr_array(FRAME.to_numpy())):
        assert_array_equal(basis.expand(rows), basis.x)
    for variable in ("b", 1):
        assert_array_equal(basis.expand_variable(variable, FRAME.b), basis.x[:, 4:8])


@every_type
def test_units_do_not_matter_and_a_constant_gives_zeros(kind):
    x = np.column_stack([FRAME.a, 1e-8 * FRAME.a, 1e8 * (FRAME.a + 5), np.full(30, 2.0)])
    first, small, large, constant = np.hsplit(expand_spline(x, 5, type=kind).x, 4)
    assert_allclose([small, large], [first, first], atol=1e-12)
    assert not constant.any()
    assert x.flags.writeable


def test_numbered_columns_do_not_become_the_unpenalised_group():
    assert expand_spline(pd.DataFrame(np.eye(2))).variables == ("V1", "V2")


def test_errors_and_warnings():
    with pytest.warns(UserWarning, match="degree=2 is ignored"):
        assert_array_equal(expand_spline(X, degree=2).x, expand_spline(X).x)
    for call, message in [
        (lambda: expand_spline(X, 2, type="bs"), "df must be at least the degree"),
        (lambda: expand_spline([1, np.nan]), "missing value .* row 1"),
        (lambda: expand_spline(FRAME[["a", "a"]]), "repeated column names: 'a'"),
        (lambda: expand_spline(FRAME).expand(FRAME[["a", "b"]]), "lacks columns .* 'c'"),
        (lambda: expand_spline(FRAME).expand_variable("d", X), "'d', which is not a column"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
