"""What tests/pitfalls leaves to `sgl` and `stand_gl`, and their results' methods."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csc_array

import pyrglm
from tests.groups.sgl_problems import INDEX, model, small

NAMES = list("abcdef")
both_packages = pytest.mark.parametrize("kind", ["linear", "stand linear"])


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


@both_packages
def test_alpha_is_checked_and_coefficients_are_labelled(kind):
    x, y = small(kind)
    with pytest.raises(ValueError, match="alpha must be from 0 to 1"):
        model(kind)(x, y, INDEX, alpha=1.5)
    fit = model(kind)(pd.DataFrame(x, columns=NAMES), y, INDEX)
    assert fit.coef(2).index.tolist() == ["(Intercept)"] * (kind == "linear") + NAMES
