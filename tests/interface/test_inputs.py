"""The input layer by itself."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from pyrglm.inputs.columns import as_positions, per_column
from pyrglm.inputs.labels import as_labels, english_order
from pyrglm.inputs.matrices import as_matrix, as_new_matrix

COLUMNS = ("a", "b", "c")


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("wrap", [np.asarray, lambda x: pd.DataFrame(x, copy=False)])
def test_contiguous_float64_is_not_copied(order, wrap):
    x = np.ones((5, 3), order=order)
    x.setflags(write=False)
    assert np.shares_memory(as_matrix(wrap(x)), x)


def test_sparse_stays_sparse():
    x = sparse.eye_array(4, format="csc")
    assert np.shares_memory(as_matrix(x).data, x.data)
    frame = pd.DataFrame(np.eye(4)).astype(pd.SparseDtype(float, 0))
    assert as_matrix(frame).nnz == 4


def test_masked_and_null_entries_are_missing():
    assert np.isnan(as_matrix(np.ma.masked_equal([[1, 2]], 2))[0, 1])
    assert np.isnan(as_matrix([[1, None]])[0, 1])
    assert np.isnan(as_matrix(pl.DataFrame({"a": [1, None]}))[1, 0])


def test_a_vector_of_new_data_is_one_row():
    assert_array_equal(as_new_matrix([1, 2, 3], "newx", None, 3), [[1, 2, 3]])
    row = pd.Series({"c": 3, "a": 1, "b": 2})
    assert_array_equal(as_new_matrix(row, "newx", COLUMNS, 3), [[1, 2, 3]])


def test_repeated_names_are_not_guessed():
    with pytest.raises(ValueError, match="repeated: 'a'"):
        as_new_matrix(pd.DataFrame(np.eye(4), columns=list("abca")), "newx", COLUMNS, 3)


def test_text_sorts_as_in_r():
    in_r = [" z", "_z", "-1", "+1", "<5", ">5", "1", "10", "9", "a", "A", "a b", "a_b", "a-b"]
    in_r += ["a,b", "a.b", "a+", "a1", "ab", "aB", "Ab", "b", "B", "e", "é", "f"]
    assert sorted(sorted(in_r), key=english_order) == in_r


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        (["Tumor", "control", "Tumor"], ["control", "Tumor"]),
        (pd.Series(["Tumor", "control", "Tumor"], dtype="string"), ["control", "Tumor"]),
        (pl.Series(["Tumor", "control", "Tumor"]), ["control", "Tumor"]),
        (pd.Categorical(list("aza"), categories=list("zma")), ["z", "a"]),
        (pd.Series(pd.Categorical([1, 2, 1], categories=[2, 1])), [2, 1]),
        (pl.Series(list("aza"), dtype=pl.Enum(list("zma"))), ["z", "a"]),
        (pd.Series([True, False, True], dtype="boolean"), [False, True]),
        ([10, 9, -1], [-1, 9, 10]),
        (["x", 2, 1], [1, 2, "x"]),
    ],
)
def test_levels_come_back_as_given(values, levels):
    labels = as_labels(values, "y", 3)
    assert labels.levels.tolist() == levels
    assert labels.levels[labels.codes].tolist() == list(values)


@pytest.mark.parametrize(
    "values",
    [["a", None], ["a", np.nan], pd.Categorical(["a", None]), pd.array([True, None], "boolean")],
)
def test_missing_label(values):
    with pytest.raises(ValueError, match=r"y has a missing value .* at row 1"):
        as_labels(values, "y", 2)


@pytest.mark.parametrize(
    "value", [[0, 2], ["a", 2], np.array([0.0, 2.0]), [True, False, True], np.where([1, 0, 1])]
)
def test_columns_by_position_name_or_mask(value):
    assert_array_equal(as_positions(value, "exclude", COLUMNS, 3), [0, 2])


@pytest.mark.parametrize(
    ("value", "message"),
    [(3, "from 0 to 2"), (-1, "from 0 to 2"), (0.5, "0.5"), ("A", "mean 'a'"), ([True], "mask")],
)
def test_bad_columns(value, message):
    with pytest.raises(ValueError, match=message):
        as_positions(value, "exclude", COLUMNS, 3)


@pytest.mark.parametrize(
    "value", [[2, 1, 3], {"c": 3, 0: 2}, pd.Series({"c": 3, "b": 1, "a": 2}), pd.Series([2, 1, 3])]
)
def test_values_per_column(value):
    assert_array_equal(per_column(value, "penalty_factor", COLUMNS, 3, 1.0), [2, 1, 3])
