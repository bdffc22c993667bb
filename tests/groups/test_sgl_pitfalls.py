"""Awkward and bad input to `sgl` and `stand_gl`, and their results' methods."""

import copy
import dataclasses
import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csc_array

import pyrglm
from tests.groups.sgl_problems import INDEX, KINDS, model, small
from tests.interface.test_pitfalls import DEGENERATE, X_FORMS, Y_FORMS, contents, with_entry

NAMES = list("abcdef")
every_kind = pytest.mark.parametrize("kind", KINDS)
both_packages = pytest.mark.parametrize("kind", ["linear", "stand linear"])
with_and_without_cv = pytest.mark.parametrize("cv", [False, True])


@both_packages
@pytest.mark.parametrize("form", X_FORMS)
def test_any_form_of_x_gives_the_same_fit_and_is_not_changed(kind, form):
    (clean, y), fit = small(kind), model(kind, cv=True)
    x = X_FORMS[form](clean)
    before = contents(x)
    assert_allclose(fit(x, y, INDEX).predict(x), fit(clean, y, INDEX).predict(clean), atol=1e-5)
    assert contents(x) == before


@pytest.mark.parametrize("kind", ["linear", "stand logit"])
@pytest.mark.parametrize("form", Y_FORMS)
def test_any_form_of_y_weights_and_index(kind, form):
    (x, y), weights, convert = small(kind), 1.0 + np.arange(80) % 3, Y_FORMS[form]
    fit = model(kind)(x, convert(y), convert(np.array(INDEX)), weights=convert(weights))
    assert_array_equal(fit.beta, model(kind)(x, y, INDEX, weights=weights).beta)


@every_kind
@with_and_without_cv
def test_inputs_stay_writable_and_results_do_not(kind, cv):
    x, y = small(kind)
    given = {"x": x, "y": y, "index": np.array(INDEX), "weights": np.full(80, 2.0)}
    given |= {"offset": np.zeros(80), "lam_path" if "stand" in kind else "lambdas": np.ones(1) / 99}
    before, fit = copy.deepcopy(given), model(kind, cv)(**given)
    for name, value in given.items():
        assert_array_equal(value, before[name])
        assert value.flags.writeable
    expected = fit.predict(x, new_offset=np.zeros(80))
    for result in (fit, copy.deepcopy(fit), pickle.loads(pickle.dumps(fit))):
        assert_array_equal(result.predict(x, new_offset=np.zeros(80)), expected)
        with pytest.raises(dataclasses.FrozenInstanceError):
            result.lambdas = None
        for array in (result.lambdas, (result.fit if cv else result).beta):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 0


@both_packages
@pytest.mark.parametrize("library", [pd, pl])
def test_frames_are_matched_by_name(kind, library):
    x, y = small(kind)
    columns, by_name = dict(zip(NAMES, x.T, strict=True)), dict(zip(NAMES, INDEX, strict=True))
    fit = model(kind)(library.DataFrame(columns), y, dict(reversed(by_name.items())))
    shuffled = library.DataFrame({"note": ["text"] * 80, **dict(reversed(columns.items()))})
    assert_allclose(fit.predict(shuffled), model(kind)(x, y, INDEX).predict(x), atol=1e-12)
    assert fit.coef(2).index.tolist() == ["(Intercept)"] * (kind == "linear") + NAMES
    with pytest.raises(ValueError, match="new_x lacks columns that the model has: 'c'"):
        fit.predict(shuffled[list("abdef")])


BAD_ARGUMENTS = {
    "x has a missing value .* row 5": lambda x, y: {"x": with_entry(x.T, np.nan).T},
    "x has an infinite .* row 5": lambda x, y: {"x": csc_array(with_entry(x.T, np.inf).T)},
    "Every column of x is constant": lambda x, y: {"x": 0 * x},
    "not numbers: 1": lambda x, y: {"x": pd.DataFrame(x).astype({1: str})},
    "different indexes": lambda x, y: {"x": pd.DataFrame(x), "y": pd.Series(y)[::-1]},
    "y has a missing value .* row 5": lambda x, y: {"y": with_entry(y, np.nan)},
    "y has 79 values": lambda x, y: {"y": y[1:]},
    "y is constant": lambda x, y: {"y": 0 * y},
    "needs a Cox model": lambda x, y: {"y": pyrglm.surv(1 + y**2)},
    "weights must not be negative": lambda x, y: {"weights": with_entry(np.ones(80), -1)},
    "weights are all zero": lambda x, y: {"weights": np.zeros(80)},
    "offset has 3 values": lambda x, y: {"offset": np.ones(3)},
    "index has 5 labels, but x has 6 columns": lambda x, y: {"index": INDEX[1:]},
    "alpha must be from 0 to 1": lambda x, y: {"alpha": 1.5},
    "nlam must be at least 1": lambda x, y: {"nlam": 0},
    "no argument 'wieghts'. Did you mean 'weights'": lambda x, y: {"wieghts": 1},
    "n_jobs must not be 0": lambda x, y: {"n_jobs": 0},
    "progress must be True or False": lambda x, y: {"progress": "yes"},
}


@pytest.mark.parametrize("kind", ["linear", "stand logit", "stand ridge"])
@with_and_without_cv
@pytest.mark.parametrize("message", BAD_ARGUMENTS)
def test_bad_arguments_are_named(kind, cv, message):
    x, y = small(kind)
    with pytest.raises((ValueError, TypeError), match=message):
        model(kind, cv)(**{"x": x, "y": y, "index": INDEX} | BAD_ARGUMENTS[message](x, y))


@every_kind
@pytest.mark.parametrize("form", DEGENERATE)
def test_degenerate_columns_are_fitted(kind, form):
    x, y = small(kind)
    x = DEGENERATE[form](x)
    index = np.arange(x.size // 80) % 3
    assert model(kind, cv=True)(x, y, index).verify(x, y)["kkt"].max() <= 1e-6


@pytest.mark.parametrize("kind", ["linear", "stand linear", "stand ridge"])
def test_more_columns_than_rows_at_lambda_zero(kind):
    rng = np.random.default_rng(0)
    x, y, name = rng.normal(size=(20, 50)), rng.normal(size=20), "lambdas"
    fit = model(kind)(
        x, y, np.arange(50) // 5, **{"lam_path" if "stand" in kind else name: [0.1, 0]}
    )
    assert_allclose(fit.predict(x, 1), y, atol=1e-5)


@pytest.mark.parametrize("store", [np.asarray, csc_array])
@pytest.mark.parametrize(
    ("kind", "shift"), [("linear", 1e8), ("logit", 1e8), ("stand linear", 0), ("stand logit", 0)]
)
def test_large_means_and_scales(kind, shift, store):
    clean, y = small(kind)
    x, fit = store((clean + shift) * 2.0 ** np.linspace(-25, 25, 6)), model(kind, cv=True)
    awkward, usual = fit(x, y, INDEX), fit(clean, y, INDEX)
    assert_allclose(awkward.fit.predict(x), usual.fit.predict(clean), atol=1e-5)
    assert awkward.index == usual.index
    assert awkward.verify(x, y)["kkt"].max() <= 1e-6


@pytest.mark.parametrize("store", [np.asarray, csc_array])
def test_raw_polynomials_fit_as_orthogonal_ones_do(store):
    x, y = small("linear")
    u = np.linspace(10, 20, 80)
    y, index = y + np.sin(u), [0] * 7 + INDEX
    raw = store(np.c_[np.vander(u, 7), x])
    tame = np.c_[np.polynomial.legendre.legvander((u - 15) / 5, 6), x]
    fit = pyrglm.stand_gl(y, raw, index)
    assert_allclose(fit.predict(raw), pyrglm.stand_gl(y, tame, index).predict(tame), atol=1e-5)
    assert fit.verify(raw, y)["kkt"].max() <= 1e-6


@pytest.mark.parametrize("kind", ["logit", "cox", "stand logit"])
def test_perfect_prediction(kind):
    x = small(kind)[0] + np.linspace(-1.5, -1.2, 80)[:, None] * np.eye(6)[0]
    y = pyrglm.surv(5 - x[:, 0]) if kind == "cox" else x[:, 0] > 0
    ratio = {"min_lam_frac" if "stand" in kind else "min_frac": 1e-5}
    fit = model(kind)(x, y, INDEX, nlam=30, **ratio)
    assert fit.stop_reason == "complete"
    assert np.isfinite(fit.predict(x, type="link")).all()
    assert fit.verify(x, y)["kkt"].max() <= 1e-6


def test_separation_by_unpenalised_groups_is_reported():
    x = small("logit")[0] - 0.5
    with pytest.warns(UserWarning, match="unpenalised groups separate the classes"):
        pyrglm.stand_gl(x[:, 0] > 0, x, INDEX, "logit", is_pen=[0, 1, 1])


def test_one_warning_when_fits_fall_short(monkeypatch):
    monkeypatch.setattr("pyrglm.solver.fixed_point._MOST_ROUNDS", 1)
    monkeypatch.setattr("pyrglm.solver.fixed_point._FEWEST_SWEEPS", 1)
    monkeypatch.setattr("pyrglm.solver.fixed_point._ENTRIES_PER_ROUND", 0)
    x, y = small("linear")
    with pytest.warns(pyrglm.ConvergenceWarning, match="lambda=.* accuracy of .* more of") as seen:
        pyrglm.cv_stand_gl(y, x, INDEX, "ridge", seed=1)
    assert len(seen) == 1


def test_prediction_shapes_types_and_errors():
    x, y = small("logit")
    labels = np.where(y > 0, "<b>", "#a")
    cv = pyrglm.cv_sgl(x, labels, INDEX, "logit", seed=1)
    assert cv.fit.predict(x).shape == (80, 20)
    assert_array_equal(
        cv.predict(x, ["lambda.1se", 3])[:, 0], cv.fit.predict(x, [cv.index[1], 3])[:, 0]
    )
    assert_array_equal(cv.predict(x, type="class") == "<b>", cv.predict(x) > 0.5)
    for page in (cv._repr_html_(), cv.fit._repr_html_()):
        assert "Modelled class: &lt;b&gt; (against #a)" in page
    for lam in (0.05, 20, -1):
        with pytest.raises(ValueError, match="positions in the path, from 0 to 19"):
            cv.predict(x, lam)
    with pytest.warns(UserWarning, match="new_offset is ignored"):
        cv.predict(x, new_offset=y)
    with pytest.raises(ValueError, match="need new_offset"):
        pyrglm.sgl(x, y, INDEX, offset=x[:, 0]).predict(x)
    with pytest.raises(ValueError, match="needs a logit model"):
        pyrglm.sgl(x, y, INDEX).predict(x, type="class")


@both_packages
def test_plots(kind):
    plt.switch_backend("agg")
    x, y = small(kind)
    cv = model(kind, cv=True)(pd.DataFrame(x, columns=["$a_b$", *NAMES[1:]]), y, INDEX, alpha=0)
    ax = cv.fit.plot(label=True, main="$x")
    assert_allclose([line.get_ydata() for line in ax.lines], cv.fit.coef().to_numpy()[-6:])
    assert pd.factorize(pd.Series([line.get_color() for line in ax.lines]))[0].tolist() == [
        label - 1 for label in INDEX
    ]
    assert "$a_b$" in [text.get_text() for text in ax.texts]
    ax.figure.canvas.draw()
    points, best, _ = cv.plot().lines
    assert_allclose(points.get_xdata(), -np.log(cv.lambdas))
    assert_allclose(best.get_xdata(), points.get_xdata()[points.get_ydata().argmin()])
    plt.close("all")
