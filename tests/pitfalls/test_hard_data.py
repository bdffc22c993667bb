"""Degenerate and extreme data is fitted, or the result says why not."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import pyrglm
from pyrglm.models.running import accuracy_reached
from tests.interface.examples import make_data
from tests.pitfalls.entry import GROUP, assert_same, full_fit
from tests.pitfalls.rows import replace_everywhere, row

STORES = {"dense": np.asarray, "sparse": sparse.csc_array}
FOLDS = np.arange(80) % 4
DEGENERATE = {
    "one column": lambda x: x[:, :1],
    "a vector": lambda x: x[:, 0],
    "duplicated columns": lambda x: np.c_[x, x[:, :2]],
    "dependent columns": lambda x: np.c_[x, x[:, 0] - x[:, 1]],
}
MOVES = {
    "means": lambda x: x + 1e8,
    "scales": lambda x: x * np.logspace(-8, 8, 6),
    "both": lambda x: (x + 1e8) * 2.0 ** np.linspace(-25, 25, 6),
}


@row("degenerate", "x", cases=DEGENERATE)
def test_degenerate_columns_are_fitted(entry, change):
    x, y = make_data(entry.family)
    x = change(x)
    group, x = {"group": [*GROUP, 1, 4][: x.size // 80]}, entry.prepare(x)
    group = {} if "clusters" in entry.options else group  # which are to be found
    entry.assert_optimal(entry.fit(x, y, **group), x, y)


@row("constant column", cases=STORES, where=lambda entry: entry.predicts)
def test_a_constant_column_gets_zero(entry, store):
    x, y = entry.data()
    constant, varying = np.c_[x, np.full(80, 0.1)], np.c_[x, np.arange(80)]
    assert np.ptp(entry.clean[0], axis=0).any()
    for intercept in (True, False) if entry.takes("intercept") else (True,):
        result = entry.fit(store(constant), y, intercept=intercept, group=[*GROUP, 1])
        assert_array_equal(entry.output(result, varying), entry.output(result, constant))


@row("lambda zero", "y", "lambdas", families=["gaussian", "mgaussian"])
def test_more_columns_than_rows_at_lambda_zero(entry):
    x, y = entry.data(n=20, p=50)
    result = entry.fit(x, y, lambdas=[0.5, 0], group=np.arange(50) // 5 + 1)
    residuals = full_fit(result).predict(x) - y[..., None]
    assert np.abs(residuals).reshape(y.size, -1).max(axis=0).min() < 1e-5


@row(
    "scales",
    "x",
    cases={f"{m}, {s}": (MOVES[m], STORES[s]) for m in MOVES for s in STORES},
)
def test_large_means_and_scales(entry, case):
    (x, y), (move, store) = entry.data(), case
    x = store(move(x))
    result = entry.fit(x, y)
    found, expected = list(entry.numbers(result, x)), list(entry.clean)
    for numbers in (found, expected):
        if entry.family == "cox":  # with no intercept to take up the shift
            numbers[0] = numbers[0] - numbers[0][0]
        if entry.family == "multinomial":  # whose intercepts sum to 0, wherever x is centred
            numbers[0] = numbers[0] - numbers[0][:, :1]
    assert_same(found, expected)
    entry.assert_optimal(result, x, y)


# How to have the held-out means, of the functions that can keep them. cv_sgl can, but as in R its
# linear folds take the intercept of all rows.
HELD_OUT = {
    "cv_glmnet": ({"keep": True}, lambda cv: cv.fit_preval[0] if cv.relaxed else cv.fit_preval),
    "cv_grpreg": ({"return_y": True}, lambda cv: cv.y.reshape(80, -1)),
}


@row("constant in a fold", "y", "folds", families=["gaussian", "poisson", "mgaussian"])
def test_a_constant_response_in_a_fold_gives_the_intercept(entry):
    x, y = entry.data()
    y, (options, held_out) = np.where(FOLDS == 0, y.T, 1.0).T, HELD_OUT.get(entry.name, ({}, None))
    result = entry.fit(x, y, folds=FOLDS, **options)
    entry.assert_optimal(result, x, y)
    if held_out is not None:
        is_log = entry.label == "cv_glmnet-poisson"
        assert_allclose(held_out(result)[FOLDS == 0], 1 - is_log, atol=1e-12)


MISSING = {
    "binomial": "class 1.0",
    "multinomial": "class 1.0",
    "poisson": "a count above zero",
    "cox": "an event",
    "probit": "a success",
}


@row("missing class", "y", "folds", families=MISSING)
def test_a_class_missing_from_a_training_fold(entry):
    x, y = entry.data()[0], 1.0 * (np.arange(80) < 10)
    y = {
        "multinomial": np.where(y, 1.0, 2 * (np.arange(80) % 2)),
        "cox": np.c_[1 + x[:, 0], y],
    }.get(entry.family, y)
    with pytest.raises(ValueError, match=f"fold 'a' has {MISSING[entry.family]}.*stratify=True"):
        entry.fit(x, y, folds=np.repeat(list("abcd"), 20))
    entry.assert_optimal(entry.fit(x, y, stratify=True, ratio=0.1), x, y)


@row("separation", "y", "ratio", families=MISSING)
def test_perfect_prediction_and_huge_counts(entry):
    whole, y = entry.data()
    x = whole + np.linspace(-1.5, -1.2, 80)[:, None] * np.eye(6)[0]
    y = {
        "multinomial": whole[:, 0].clip(0, 2),
        "cox": pyrglm.surv(5 - x[:, 0]),
        "poisson": 1e12 * y,
    }.get(entry.family, x[:, 0] > 0)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The path ends .* the model is saturated")
        result = entry.fit(x, y, length=30, ratio=1e-6)
    entry.assert_optimal(result, x, y)
    fit = full_fit(result)
    assert fit.stop_reason in ("complete", "devmax", "fdev", "saturated")
    if entry.family != "cox":
        assert np.isfinite(fit.predict(x, type="response")).all()


@row("iteration limit", "y", "length")
def test_one_warning_when_every_fit_falls_short(entry, monkeypatch):
    def short(violations, *rest):
        return accuracy_reached(violations + 1e-3, *rest)

    x, y = entry.data()
    entry.fit(x, y)  # which imports its modules
    replace_everywhere(monkeypatch, accuracy_reached, short)
    with pytest.warns(pyrglm.ConvergenceWarning, match="lambda=.* accuracy of") as caught:
        entry.fit(x, y)
    assert len(caught) == 1
