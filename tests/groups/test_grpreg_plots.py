"""grpreg's plots draw the numbers of the fit."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyrglm
from tests.groups.grpreg_problems import GROUP, cv, fit, make_data


@pytest.fixture(autouse=True)
def figures():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def heights(ax):
    return np.array([line.get_ydata() for line in ax.lines])


def test_the_path_has_a_colour_for_each_penalised_group():
    group = np.array(["", "_a", "$b_$", "c", "0"])[GROUP]
    result = fit("gaussian", *make_data(), group)
    ax = result.plot(legend_loc="topleft", label=True, main="$x_$")
    ax.figure.canvas.draw()
    assert_allclose(heights(ax), result.beta[1:7])
    assert_allclose(ax.lines[0].get_xdata(), result.lambda_)
    assert ax.xaxis_inverted()
    colors = [tuple(line.get_color()) for line in ax.lines]
    assert [colors.index(color) for color in colors] == [0, 0, 0, 3, 3, 5]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_a", "$b_$", "c"]
    norms = result.predict(type="norm")[result.group_labels != "0"]
    assert_allclose(heights(result.plot(norm=True, log_l=True)), norms)


def test_paths_that_are_empty_rising_or_of_several_responses():
    x, y = make_data()
    assert not fit("gaussian", x, y, lambda_=9).plot(label=True, legend_loc="best").lines
    bridge = fit("gaussian", x, y, penalty="gBridge")
    assert_allclose(heights(bridge.plot())[0], bridge.beta[1, ::-1])
    assert len(fit("gaussian", x, np.c_[y, -y]).plot().lines) == 16


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_cv_panels(family):
    result = cv(family, *make_data(family))
    summary, axes = result.summary(), result.plot(type="all")
    last = summary.sigma if family == "gaussian" else summary.pe
    for ax, values in zip(axes, [result.cve, summary.r_squared, summary.snr, last], strict=True):
        assert_allclose(ax.lines[0].get_ydata(), values)
        assert_allclose(ax.lines[1].get_xdata(), np.log(result.lambda_min))
    bare = result.plot(False, selected=False, vertical_line=False)
    assert (len(bare.lines), bare.child_axes) == (1, [])


def test_survival_curves():
    x, y = make_data("cox")
    curves = fit("cox", x, y).predict(x[:3], "survival", which=4)
    assert_allclose(heights(curves.plot()), [np.r_[1, curve.values] for curve in curves])


def test_a_component_of_an_additive_model():
    x, y = make_data(p=3)
    frame = pd.DataFrame(x, columns=list("abc"))
    result = fit("gaussian", pyrglm.expand_spline(frame), y, None)

    def moving_b(values):
        return result.predict(
            frame.mean().to_frame().T.loc[[0] * len(values)].assign(b=values), which=5
        )

    curve, points = result.plot_spline("b", which=5, partial=True, type="conditional").lines
    assert_allclose(curve.get_ydata(), moving_b(curve.get_xdata()))
    assert_allclose(points.get_ydata(), moving_b(x[:, 1]) + result.residuals(which=5))
    ax = result.plot_spline(1, result.lambda_[[5, 6]], add=True)
    assert len(ax.lines) == 4
    assert_allclose(ax.lines[2].get_ydata(), curve.get_ydata() - moving_b([x[:, 1].mean()]))
    with pytest.warns(UserWarning, match="'b' is not in the model"):
        result.plot_spline("b", which=0)
    with pytest.raises(ValueError, match="expand_spline"):
        fit("gaussian", x, y, None).plot_spline(0, which=1)
