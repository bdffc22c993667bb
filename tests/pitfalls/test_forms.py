"""Data as users hold it gives the result of clean float64, and is never changed."""

import copy

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import pyrglm
from tests.interface.examples import offset_for
from tests.pitfalls.entry import GROUP, NAMES, assert_same, full_fit
from tests.pitfalls.forms import DENSE_FORMS, SPARSE_FORMS, TABLE_FORMS, Y_FORMS, contents
from tests.pitfalls.rows import row

LIBRARIES = {"pandas": pd.DataFrame, "polars": pl.DataFrame}
WEIGHTS = 1.0 + np.arange(80) % 3


def check_form(entry, form):
    clean, y = entry.data()
    x = form(clean)
    before = contents(x)
    assert_same(entry.numbers(entry.fit(x, y), x), entry.clean)
    assert contents(x) == before


test_any_dense_form_of_x = row("dense forms", "x", cases=DENSE_FORMS)(check_form)
test_any_sparse_form_of_x = row("sparse forms", "x", cases=SPARSE_FORMS)(check_form)


@row("no sparse forms", cases=SPARSE_FORMS, where=lambda entry: "sparse forms" in entry.exempt)
def test_a_function_of_frames_refuses_every_sparse_form(entry, form):
    x, y = entry.data()
    with pytest.raises(TypeError, match="must be a data frame"):
        entry.fit(form(x), y)


@row("boolean x", "x")
def test_boolean_x(entry):
    x, y = entry.data()
    x = x > 0
    assert_same(*(entry.numbers(entry.fit(it, y), it) for it in (x, 1.0 * x)), atol=0)


@row("vector forms", where=lambda entry: entry.takes("y") or entry.takes("weights"))
def test_any_form_of_y_weights_and_groups(entry):
    x, y = entry.data()
    expected = entry.numbers(entry.fit(x, y, weights=WEIGHTS, group=GROUP), x)
    for name, form in Y_FORMS.items():
        if f"vector forms: {name}" not in entry.exempt:
            given = form(y) if y.ndim == 1 else TABLE_FORMS[name](y)
            result = entry.fit(x, given, weights=form(WEIGHTS), group=form(GROUP))
            assert_same(entry.numbers(result, x), expected, atol=0)


def by_row(entry):
    """Every argument that has a value for each row."""
    x, y = entry.data()
    offset = offset_for(entry.family, np.linspace(0, 0.1, 80))
    return {"x": x, "y": y, "weights": WEIGHTS * 2, "offset": offset, "folds": np.arange(80) % 4}


@row("unchanged")
def test_arguments_stay_unchanged_and_writable(entry):
    given = by_row(entry) | {"group": GROUP - 1, "lambdas": np.array([0.02, 0.01])}
    if "num_levels" not in entry.options:  # glinternet refuses a rise; the others must sort a copy
        given["lambdas"] = given["lambdas"][::-1].copy()
    before = copy.deepcopy(given)
    entry.fit(**given)
    for name, value in given.items():
        assert_array_equal(value, before[name])
        assert value.flags.writeable


@row("indexes", "x", cases={word: word for word in ("y", "weights", "offset", "folds")})
def test_indexes_that_disagree(entry, word):
    if entry.takes(word):
        given = by_row(entry)
        given |= {"x": pd.DataFrame(given["x"]), word: pd.DataFrame(given[word]).squeeze()[::-1]}
        with pytest.raises(ValueError, match=r"\w+ and \w+ have different indexes: row 0"):
            entry.fit(**given)


@row("indexes", "x", "y", families=["cox"])
def test_a_survival_response_keeps_its_index(entry):
    x, y = entry.data()
    table = pd.DataFrame(y)[::-1]
    with pytest.raises(ValueError, match=r"different indexes.*(make \w*y from arrays|x.to_numpy)"):
        entry.fit(pd.DataFrame(x), pyrglm.surv(table[0], table[1]))


@row("by name", cases=LIBRARIES, where=lambda entry: entry.predicts)
def test_new_rows_are_matched_by_name(entry, frame):
    x, y = entry.data()
    columns = dict(zip(NAMES, x.T, strict=True))
    result = entry.fit(frame(columns), y)
    shuffled = frame({"note": ["text"] * 80, **dict(reversed(columns.items()))})
    assert_same(entry.numbers(result, shuffled), entry.numbers(result, frame(columns)), 1e-12)
    assert_same(entry.numbers(result, shuffled), entry.clean)
    entry.assert_optimal(result, shuffled, y)
    with pytest.raises(ValueError, match=r"lacks columns that .*: 'c'"):
        entry.output(result, shuffled[list("abdef")])


@row("coef", "x", where=lambda entry: entry.predicts and entry.function.__name__.islower())
def test_coefficients_follow_their_columns_names(entry):
    x, y = entry.data()
    frame = pd.DataFrame(x, columns=NAMES).assign(flat=0.0)
    group = pd.Series([*GROUP, 1], frame.columns)
    results = [entry.fit(it, y, group=group) for it in (frame, frame.iloc[:, ::-1])]
    tables = [full_fit(result).coef() for result in results]
    if isinstance(tables[0], dict):
        tables = [pd.concat(table, axis=1) for table in tables]
    first, second = (table.loc[frame.columns].to_numpy() for table in tables)
    assert first.any()
    assert not first[-1].any()
    np.testing.assert_allclose(np.abs(first), np.abs(second), atol=1e-4)  # a loading has no sign


@row("one row", where=lambda entry: entry.predicts)
def test_new_rows_may_be_few_but_not_narrow_or_missing(entry):
    x, y = entry.data()
    frame = pd.DataFrame(x, columns=NAMES)
    result = entry.fit(frame, y)
    for rows in (frame[3:4], frame.iloc[3], x[3]):
        np.testing.assert_allclose(entry.output(result, rows), entry.clean[0][3:4], atol=1e-5)
    with pytest.raises(ValueError, match="x has 5 columns, but the model has 6"):
        entry.output(result, x[:, :5])
    with pytest.raises(ValueError, match=r"missing value .* row 5, column 2 \('c'\)"):
        entry.output(result, frame.assign(c=frame.c.mask(frame.index == 5)))


@row("groups by name", "group", once=True)
def test_groups_are_matched_by_name(entry):
    x, y = entry.data()
    frame, labels = pd.DataFrame(x, columns=NAMES), pd.Series(GROUP, NAMES)[::-1]
    expected = entry.numbers(entry.fit(x, y, group=GROUP), x)
    for group in (labels, labels.to_dict()):
        assert_same(entry.numbers(entry.fit(frame, y, group=group), frame), expected)
    with pytest.raises(ValueError, match="has 5 labels, but x has 6 columns"):
        entry.fit(x, y, group=GROUP[1:])


@row("levels", "y", "offset", "n_jobs", once=True, where=lambda entry: entry.name != "relax_glmnet")
def test_the_levels_of_a_formulas_factor_are_matched_by_label(entry):
    x, y = entry.data()
    frame = pd.DataFrame({"a": x[:, 0], "arm": np.array(list("uvwz"))[x[:, 1].astype(int)]})
    columns = {"y": y} if y.ndim == 1 else {"time": y[:, 0], "event": y[:, 1]}
    formula = ("y" if y.ndim == 1 else "Surv(time, event)") + " ~ a + arm"
    options = {key: value for key, value in entry.options.items() if key != "num_levels"}
    result = entry.function(formula, data=frame.assign(**columns), **options)
    some = (frame.arm > "v").to_numpy()
    new = frame[some].astype({"arm": pd.CategoricalDtype(["z", "w"])}).iloc[:, ::-1]
    np.testing.assert_allclose(entry.output(result, new), entry.output(result, frame)[some])
    with pytest.raises(ValueError, match=r"arm.*new level 'sham'"):
        entry.output(result, frame.assign(arm="sham"))
