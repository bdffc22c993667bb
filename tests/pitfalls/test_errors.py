"""Bad input gets an error that names the argument, and the first bad row or column."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from pyrglm import surv
from tests.pitfalls.entry import NAMES, WORDS
from tests.pitfalls.forms import X_FORMS, with_entry
from tests.pitfalls.rows import row

ONES = np.ones(80)
CONSTANT = "Every column of x is constant|no (co)?variance"
# Each case has the arguments to change, and the error. It is for the functions that take them.
BAD_ARGUMENTS = {
    "negative weight": ({"weights": with_entry(ONES, -1)}, "weights must not be negative.* row 5"),
    "no weight": ({"weights": 0 * ONES}, "weights are all zero"),
    "few weights": ({"weights": ONES[:3]}, "weights has 3 values"),
    "missing weight": ({"weights": with_entry(ONES, np.nan)}, "weights has a missing .* row 5"),
    "missing offset": ({"offset": with_entry(ONES, np.nan)}, "offset has a missing .* row 5"),
    "few offsets": ({"offset": ONES[:3]}, "offset has 3 (values|rows)"),
    "few folds": ({"folds": np.arange(79) % 4}, "has 79 (values|labels)"),
    "constant x": ({"x": np.ones((80, 6))}, CONSTANT),
    "zero x": ({"x": sparse.csc_array((80, 6))}, CONSTANT),
    "empty x": ({"x": np.ones((80, 0))}, "{x} is empty|{x} must be a vector or a matrix"),
    "no rows": ({"x": np.ones((0, 6))}, r"{x} is empty|shape (is )?\(0,|x has 0"),
    "cube x": ({"x": np.ones((80, 2, 2))}, "{x} must (have rows and columns|be a vector)"),
    "complex x": (
        {"x": np.ones((80, 6), complex)},
        "{x} must hold real numbers|holds complex values",
    ),
    "ragged x": ({"x": [[1, 2], [3]]}, "rows of {x} differ in length"),
    "misspelt": ({"wieghts": 1}, "no argument 'wieghts'"),
    "negative lambda": ({"lambdas": [1, -1]}, "{lambdas} must be finite and not negative.* 1"),
    "no lambdas": ({"length": 0}, "{length} must be at least 1"),
    "no threads": ({"n_jobs": 0}, "n_jobs must not be 0"),
    "progress": ({"progress": "yes"}, "progress must be True or False"),
}
BAD_VECTORS = {
    "missing": (lambda y: with_entry(y, np.nan), "(y|time) has a missing value .* row 5"),
    "null": (lambda y: pd.Series(with_entry(y, np.nan), dtype="Float64"), "a missing .* row 5"),
    "infinite": (lambda y: with_entry(y, np.inf), "(y|time) has an infinite value .*row 5"),
    "short": (lambda y: y[1:], "y has 79 values, but x has 80 rows"),
    "constant": (lambda y: ONES, "y is constant"),
    "survival": (lambda y: surv(1 + y**2), "needs a Cox model"),
}
BAD_TABLES = {
    "missing": (lambda y: with_entry(y, np.nan), "has a missing value .* row 5"),
    "infinite": (lambda y: with_entry(y, np.inf), "has an infinite value .* row 5"),
    "short": (lambda y: y[1:], "y has 79 rows, but (x|pred) has 80"),
    "cube": (lambda y: y[:, :, None], r"shape .* \(80, 2, 1\)"),
    "constant": (lambda y: 0 * y + [1, 0], "y is constant|no row of positive weight has an event"),
}
TABLES = ("mgaussian", "cox")


@row("bad argument", cases=BAD_ARGUMENTS)
def test_bad_arguments_are_named(entry, case):
    (x, y), (change, message) = entry.data(), case
    if entry.takes(*change.keys() & WORDS):
        with pytest.raises((ValueError, TypeError), match=message.format(**entry.words)):
            entry.fit(**{"x": x, "y": y} | change)


@row("misspelt", once=True)
def test_a_misspelt_argument_gets_a_suggestion(entry):
    words = [entry.words[word] for word in ("weights", "lambdas") if entry.takes(word)]
    for name in words or list(entry.words.values())[:1]:
        with pytest.raises(TypeError, match=f"Did you mean '{name}'"):
            entry.fit(*entry.data(), **{"lambda" if name == "lambda_" else name.upper(): 1})


@row("misspelt family", "family", once=True)
def test_a_misspelt_family_gets_a_suggestion(entry):
    family = entry.options.get("family", "gaussian")
    with pytest.raises(ValueError, match=f"Did you mean '{family}'"):
        entry.fit(*entry.data(), family=family[:-2] + family[-1])


@row("bad y", "y", cases=BAD_VECTORS, where=lambda entry: entry.family not in TABLES)
def test_a_bad_response_is_named(entry, case):
    (x, y), (spoil, message) = entry.data(), case
    with pytest.raises((ValueError, TypeError), match=message):
        entry.fit(x, spoil(y))


@row("bad y", "y", cases=BAD_TABLES, families=TABLES)
def test_a_bad_table_of_responses_is_named(entry, case):
    (x, y), (spoil, message) = entry.data(), case
    with pytest.raises((ValueError, TypeError), match=message):
        entry.fit(x, spoil(y))


@row("weighted constant y", "y", "weights", where=lambda entry: entry.family not in TABLES)
def test_weights_that_leave_y_constant(entry):
    x, y = entry.data()
    with pytest.raises(ValueError, match=r"no row of positive weight|y is constant"):
        entry.fit(x, y, weights=1.0 * (y == y[0]))


@row("wide y", "y", where=lambda entry: entry.family not in (*TABLES, "multinomial"))
def test_several_columns_where_one_is_expected(entry):
    x, y = entry.data()
    with pytest.raises(ValueError, match="must have one value per row"):
        entry.fit(x, np.c_[y, y, y])


def text_in_a_list(x):
    rows = x.tolist()
    rows[3][2] = "1.5"
    return rows


TEXT = {
    "pandas": (
        lambda x: pd.DataFrame(x, columns=NAMES).astype({"b": str, "e": "category"}),
        "'b', 'e'.*get_dummies",
    ),
    "polars": (lambda x: pl.DataFrame(x).cast({"column_1": pl.String}), "'column_1'.*to_dummies"),
    "list": (text_in_a_list, r"'1\.5' at row 3, column 2"),
}


@row("text", "x", cases=TEXT)
def test_text_is_named(entry, case):
    (x, y), (spoil, message) = entry.data(), case
    with pytest.raises(TypeError, match=message):
        entry.fit(spoil(x), y)


@row(
    "bad value",
    "x",
    cases={
        f"{words} in {form}": (X_FORMS[form], bad, words)
        for form in ("fortran", "list", "csc", "arrow", "polars")
        for bad, words in [(np.nan, "missing"), (-np.inf, "infinite")]
    },
)
def test_the_first_bad_value_of_x_is_located(entry, case):
    (x, y), (form, bad, words) = entry.data(), case
    x[3, 4] = x[5, 1] = bad
    weights = 1.0 * ~np.isin(np.arange(80), [3, 5])  # even where it has no weight
    message = f"(?i){entry.words['x']} has an? {words} value .* at row 3, column 4"
    with pytest.raises(ValueError, match=message):
        entry.fit(form(x), y, weights=weights)
