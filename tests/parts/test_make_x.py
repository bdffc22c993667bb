"""make_x: the expected columns are those of R's makeX on the same data."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pyrglm import make_x

NAN = np.nan
DATA = {"n": [1, None, 3, 4], "s": ["b", "A", None, "a"], "l": [True, False, True, True]}
LEVELS, FACTOR = ["z", "q", "y"], ["z", "y", "z", "z"]
TRAIN = pd.DataFrame(DATA | {"f": pd.Categorical(FACTOR, LEVELS)})
NAMES = ["n", "sa", "sA", "sb", "lFALSE", "lTRUE", "fz", "fq", "fy"]
EXPECTED = [
    [1, 0, 0, 1, 0, 1, 1, 0, 0],
    [NAN, 0, 1, 0, 1, 0, 0, 0, 1],
    [3, NAN, NAN, NAN, 0, 1, 1, 0, 0],
    [4, 1, 0, 0, 0, 1, 1, 0, 0],
]


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(
    "train",
    [
        TRAIN,
        TRAIN.convert_dtypes(),
        TRAIN.convert_dtypes(dtype_backend="pyarrow"),
        TRAIN.astype({"n": object, "s": object, "l": object}),
        pl.DataFrame(DATA | {"f": pl.Series(FACTOR, dtype=pl.Enum(LEVELS))}),
        DATA | {"f": TRAIN.f},
    ],
    ids=["pandas", "nullable", "arrow", "objects", "polars", "dict"],
)
def test_every_level_gets_a_column_in_place(train, sparse):
    x = make_x(train, sparse=sparse)
    assert list(x.columns) == NAMES
    assert_array_equal(x.toarray() if sparse else x, EXPECTED)


@pytest.mark.parametrize("sparse", [False, True])
def test_test_data_adds_levels_and_takes_the_training_means(sparse):
    test = pd.DataFrame({"f": ["c", "y"], "extra": 0, "l": None, "s": ["B", None], "n": [NAN, 9]})
    before = TRAIN.copy()
    both = make_x(TRAIN, test, na_impute=True, sparse=sparse)
    assert list(both.x.columns) == list(both.xtest.columns) == [*NAMES[:4], "sB", *NAMES[4:], "fc"]
    x, xtest = (part.toarray() if sparse else part.to_numpy() for part in both)
    assert_allclose(x[1:3, :5], [[8 / 3, 0, 1, 0, 0], [3, 1 / 3, 1 / 3, 1 / 3, 0]])
    assert_allclose(xtest[0], [8 / 3, 0, 0, 0, 1, 0.25, 0.75, 0, 0, 0, 1])
    assert_allclose(xtest[1], [9, 1 / 3, 1 / 3, 1 / 3, 0, 0.25, 0.75, 0, 0, 1, 0])
    pd.testing.assert_frame_equal(TRAIN, before)


def test_names_and_indexes():
    train = pd.DataFrame({"g": pd.Categorical([10.0, 2.0])}, index=["u", "v"])
    x, xtest = make_x(train, pd.DataFrame({"g": [10]}, index=["w"]))
    assert x.to_dict("index") == {"u": {"g2": 0, "g10": 1}, "v": {"g2": 1, "g10": 0}}
    assert xtest.to_dict("index") == {"w": {"g2": 0, "g10": 1}}
    assert list(make_x(np.eye(2))) == ["V1", "V2"]
    with pytest.warns(UserWarning, match="'k' has a single level"):
        assert make_x({"k": ["a", "a"]}).ka.tolist() == [1, 1]


def test_many_levels_stay_sparse():
    x = make_x({"id": pd.Categorical(np.arange(100_000))}, sparse=True)
    assert (x.shape, x.nnz) == ((100_000, 100_000), 100_000)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((TRAIN, TRAIN[["n", "s", "l"]]), "test lacks columns that train has: 'f'"),
        (({"a": [1, 2]}, {"a": ["1"]}), "'a' holds numbers in only one"),
        (({"a": [NAN, NAN]}, None, True), "'a' of train is all missing"),
        (({"day": pd.date_range("2020", periods=2)},), "'day' holds datetime"),
        ((TRAIN[["n", "n"]],), "repeated column names: 'n'"),
        ((TRAIN[:0],), "train is empty"),
        (("data.csv",), "must be a data frame"),
    ],
)
def test_errors(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make_x(*arguments)
