"""What the plots draw."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from pyrglm import cv_glmnet, glmnet
from tests.interface.examples import make_data

X, Y = make_data()


@pytest.fixture
def ax():
    return FigureCanvasAgg(Figure(layout="constrained")).figure.subplots()


def labels_of(ax):
    ax.figure.canvas.draw()
    return [text for text in ax.texts if text.get_text()]


@pytest.mark.parametrize(
    ("arguments", "positions"),
    [
        ({}, lambda fit: -np.log(fit.lambda_)),
        ({"sign_lambda": 1}, lambda fit: np.log(fit.lambda_)),
        ({"xvar": "norm"}, lambda fit: abs(fit.beta).sum(axis=0)),
        ({"xvar": "dev"}, lambda fit: fit.dev_ratio),
    ],
)
def test_path_has_a_curve_per_variable_used(ax, arguments, positions):
    fit = glmnet(X, Y, exclude=[0])
    assert fit.plot(ax=ax, **arguments) is ax
    assert_allclose([line.get_ydata() for line in ax.lines], fit.beta.toarray()[1:])
    assert_allclose(ax.lines[0].get_xdata(), positions(fit))
    sizes = [int(tick.get_text()) for tick in ax.child_axes[0].get_xticklabels()]
    assert {sizes[0], sizes[-1]} == {0, 5}


@pytest.mark.parametrize("sign_lambda", [-1, 1])
@pytest.mark.parametrize("p", [12, 60])
def test_labels_neither_collide_nor_leave_the_axes(ax, sign_lambda, p):
    x, y = make_data(p=p)
    fit = glmnet(pd.DataFrame(x).add_prefix("column "), y, nlambda=10)
    fit.plot(label=True, sign_lambda=sign_lambda, ax=ax, main="Title")
    boxes = [text.get_window_extent() for text in labels_of(ax)]
    assert len(boxes) >= 12
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(ax.bbox.count_contains(box.corners()) == 4 for box in boxes)


def test_no_tick_stands_among_the_labels(ax):
    glmnet(pd.DataFrame(X).add_prefix("a long name " * 2), Y).plot("dev", label=True, ax=ax)
    end = ax.lines[0].get_xdata()[-1]
    assert end / 2 < max(ax.get_xticks()) < 1.1 * end < 0.8 * ax.get_xlim()[1]


def test_users_text_is_shown_as_typed(ax):
    names = ["$a_b$", "_x", "<b>", r"$\nonsense$", "e", "f"]
    fit = glmnet(pd.DataFrame(X, columns=names), Y)
    fit.plot(label=True, ax=ax, main=names[3], xlab=names[3], ylab=names[3])
    assert {text.get_text() for text in labels_of(ax)} == set(names)
    assert ax.get_title() == ax.get_xlabel() == ax.get_ylabel() == names[3]


@pytest.mark.parametrize(("lambdas", "points"), [([0.1, 0], 1), ([0.01], 1), ([9, 8], 0)])
def test_short_and_empty_paths(ax, lambdas, points):
    glmnet(X, Y, lambda_=lambdas).plot(label=True, ax=ax)
    assert len(labels_of(ax)) == len(ax.lines)
    assert max((len(line.get_xdata()) for line in ax.lines), default=0) == points


def test_cv_plot(ax):
    cv = cv_glmnet(X, Y, seed=1)
    points, at_min, at_1se = cv.plot(ax=ax, color="black").lines
    assert_allclose(points.get_xydata(), np.c_[-np.log(cv.lambda_), cv.cvm])
    assert_allclose(np.array(ax.collections[0].get_segments())[:, :, 1], np.c_[cv.cvlo, cv.cvup])
    marked = [at_min.get_xdata()[0], at_1se.get_xdata()[0]]
    assert_allclose(marked, -np.log([cv.lambda_min, cv.lambda_1se]))
    assert (ax.get_ylabel(), points.get_color()) == (cv.name, "black")


def test_misspelt_argument(ax):
    with pytest.raises(TypeError, match="Did you mean 'xlab'"):
        glmnet(X, Y).plot(ax=ax, xlabel="a")


def test_a_panel_for_each_class():
    x, y = make_data("multinomial")
    fit = glmnet(x, np.array(["$a$", "b", "c"])[y.astype(int)], "multinomial", nlambda=5)
    axes = FigureCanvasAgg(Figure()).figure.subplots(2, 2)
    for ax, (label, beta) in zip(fit.plot(ax=axes), fit.beta.items(), strict=True):
        curves = beta.toarray()
        assert_allclose([line.get_ydata() for line in ax.lines], curves[curves.any(axis=1)])
        assert ax.get_ylabel() == f"Coefficients: {label}"
    with pytest.raises(ValueError, match="3 panels, but ax holds 1"):
        fit.plot(ax=axes[0, 0])


def test_norms_of_several_responses(ax):
    fit = glmnet(*make_data("mgaussian"), "mgaussian", nlambda=5)
    fit.plot(type_coef="2norm", ax=ax)
    expected = np.hypot(*(beta.toarray() for beta in fit.beta.values()))
    assert_allclose([line.get_ydata() for line in ax.lines], expected)


def test_relaxed_path(ax):
    fit = glmnet(X, Y, relax=True)
    fit.plot("dev", gamma=0.5, ax=ax)
    assert_allclose(ax.lines[0].get_xdata(), (fit.dev_ratio + fit.relaxed.dev_ratio) / 2)
    assert_allclose([line.get_ydata() for line in ax.lines], fit.coef(gamma=0.5).iloc[1:])


@pytest.mark.parametrize("se_bands", [True, False])
def test_relaxed_cv_has_a_curve_for_each_gamma(ax, se_bands):
    cv = cv_glmnet(X, Y, seed=1, relax=True)
    *curves, at_min, _ = cv.plot(ax=ax, se_bands=se_bands).lines
    assert_allclose([line.get_ydata() for line in curves], [s.cvm for s in cv.relaxed.statlist])
    assert at_min.get_xdata()[0] == -np.log(cv.relaxed.lambda_min)
    assert len(ax.collections) == 5 * se_bands


def test_a_variable_has_one_colour_in_every_panel():
    fit = glmnet(*make_data("multinomial"), "multinomial", nlambda=8)
    axes = fit.plot(ax=Figure().subplots(len(fit.beta)))
    assert len({len(ax.lines) for ax in axes}) > 1
    drawn = {(line.get_label(), line.get_color()) for ax in axes for line in ax.lines}
    assert len(drawn) == len(dict(drawn)) == len({colour for _, colour in drawn})
