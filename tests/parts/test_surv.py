"""Survival responses, however they are given."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import train_test_split

from pyrglm import surv
from pyrglm.inputs.survival import as_survival

START, TIME, EVENT = [0, 1, 2], [5, 8, 3], [1, 0, 1]


@pytest.mark.parametrize(
    "y",
    [
        surv(TIME, EVENT),
        surv(TIME, event=[2, 1, 2]),
        surv(pd.Series(TIME, dtype="Int64"), pl.Series([True, False, True])),
        np.column_stack([TIME, EVENT]),
        [[5, True], [8, False], [3, True]],
        pd.DataFrame({"status": EVENT, "time": TIME}),
        pd.DataFrame({"days": TIME, "died": [True, False, True]}),
        pl.DataFrame({"Event": EVENT, "Time": TIME}),
        np.rec.fromarrays([[True, False, True], TIME], names="died,days"),
        np.rec.fromarrays([EVENT, TIME], names="status,time"),
    ],
)
def test_right_censored_forms(y):
    y = as_survival(y, 3)
    assert_array_equal(y.table.T, [[-np.inf] * 3, TIME, EVENT, [0] * 3])
    assert y.start is y.strata is None


@pytest.mark.parametrize(
    "y",
    [
        surv(START, TIME, EVENT),
        surv(start=START, stop=TIME, event=EVENT),
        np.rec.fromarrays([EVENT, TIME, START], names="event,stop,start"),
        np.column_stack([START, TIME, EVENT]),
        pd.DataFrame({"status": EVENT, "stop": TIME, "start": START}),
    ],
)
def test_start_stop_forms(y):
    y = as_survival(y, 3)
    assert_array_equal([y.start, y.time, y.event], [START, TIME, EVENT])
    assert repr(y) == "Surv(n=3, events=2): (0,5] (1,8+] (2,3]"


def test_it_splits_and_converts_like_an_array():
    y = surv(TIME, EVENT, strata=list("aab"))
    train, test = train_test_split(y, test_size=1, shuffle=False)
    assert_array_equal(train, [[5, 1], [8, 0]])
    assert test.strata.tolist() == y[2:, :].strata.tolist() == ["b"]
    assert_array_equal(surv(START, TIME, EVENT), np.column_stack([START, TIME, EVENT]))
    with pytest.raises(IndexError, match="by rows alone"):
        y[:, 0]


def test_a_constant_event_column():
    assert [surv([1], code).event[0] for code in ([0], [1], [2], None)] == [0, 1, 1, 1]


@pytest.mark.parametrize(
    "rows", [slice(None, None, 2), [0, -1], np.array([True, False, True]), pd.Series([0, 2])]
)
def test_rows_keep_their_strata_and_index(rows):
    y = surv(pd.Series(TIME, index=list("uvw")), EVENT, strata=["Tumor", "control", "x"])
    assert y.levels.tolist() == ["control", "Tumor", "x"]
    part = pickle.loads(pickle.dumps(y[rows]))
    assert (part.time.tolist(), part.index.tolist()) == ([5, 3], ["u", "w"])
    assert part.strata.tolist() == part.levels.tolist() == ["Tumor", "x"]
    assert y[1].strata.tolist() == ["control"]
    with pytest.raises(ValueError, match="read-only"):
        part.time[0] = 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: surv(TIME, [0, 1, 2]), "row 2 has 2"),
        (lambda: surv(EVENT, TIME), "event must code"),
        (lambda: surv([1, np.nan, 2], EVENT), "time has a missing value .* row 1"),
        (lambda: surv(TIME, [1, 0]), "event has 2 values, but time has 3"),
        (lambda: surv(TIME, EVENT, strata=[1, 2]), "strata has 2 values"),
        (lambda: surv(TIME, EVENT, strata=["a", None, "b"]), "strata has a missing"),
        (lambda: surv([0, 8, 0], TIME, EVENT), "row 1 runs from 8 to 8"),
        (lambda: surv([], []), "time is empty"),
        (lambda: surv(pd.Series(TIME), pd.Series(EVENT)[::-1]), "different indexes"),
        (lambda: as_survival(TIME, 3), r"pyrglm.surv\(time, event\)"),
        (lambda: as_survival(surv(TIME), 4), "y has 3 rows, but x has 4"),
    ],
)
def test_errors(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("times", [{"start": START}, {"time": START, "stop": TIME}])
def test_start_and_stop_go_together(times):
    with pytest.raises(TypeError, match="start and stop together"):
        surv(**times, event=EVENT)
