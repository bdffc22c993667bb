"""What the clustering and the cluster lassos print and draw."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyrglm
from tests.cluster.cluster_problems import model, small


@pytest.fixture(autouse=True)
def _figures():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def test_the_history_is_drawn_with_its_cut():
    found = pyrglm.cluster_features(small()[0], tau=0.6)
    history, cut, tau = found.plot(main="$a_b$", color="k").lines
    assert_array_equal(history.get_xydata(), np.c_[8:1:-1, found.rho])
    assert (cut.get_xdata()[0], tau.get_ydata()[0]) == (4, 0.6)
    assert not history.axes.title.get_parse_math()
    with pytest.raises(ValueError, match="nothing to plot"):
        pyrglm.cluster_features([1, 2, 3]).plot()


def test_the_closing_run_of_ones_is_cropped():
    found = pyrglm.cluster_features(np.random.default_rng(0).normal(size=(10, 200)))
    heights = found.plot().lines[0].get_ydata()
    assert np.count_nonzero(found.rho < 1) < len(heights) < 20


def test_names_stay_text():
    frame = pd.DataFrame(small()[0], columns=["<b>", *"bcdefgh"])
    found = pyrglm.cluster_features(frame, tau=0.6)
    assert "'<b>', 'c', 'f'" in repr(found)
    assert "<b>" not in found._repr_html_()


@pytest.mark.parametrize("method", ["crl+lasso", "cugl"])
def test_a_fit_draws_its_last_path(method):
    fit = model(method)(*small())
    drawn = np.array([line.get_ydata() for line in fit.plot(label=True).lines])
    assert_array_equal(drawn, fit.beta[:, -6:])
    assert ("Clusters kept" in repr(fit)) == (method == "crl+lasso")


@pytest.mark.parametrize(("method", "paths"), [("crl+lasso", 4), ("crl", 1)])
def test_the_cv_plot_shows_the_best_path_over_the_others(method, paths):
    cv = model(method, cv=True)(*small())
    points, best, simplest, *others = cv.plot().lines
    assert (points.get_ydata().min(), len(others)) == (cv.cvm[cv.index[0]], paths - 1)
    marked = [line.get_xdata()[0] for line in (best, simplest)]
    assert_allclose(marked, -np.log([cv.lambda_min, cv.lambda_1se]))
    assert "Mean-Squared Error, on 3 folds" in cv._repr_html_()


def test_only_crl_lasso_has_second_stages():
    path = model("crl+lasso")(*small(), cluster_lambda=[0.1, 9]).second_stage(0)
    assert "Clusters kept at cluster lambda 9: 0" in repr(path)
    with pytest.raises(ValueError, match="has a second stage, not 'crl'"):
        model("crl")(*small()).second_stage(0)
    with pytest.raises(ValueError, match="k must be from 0 to 3"):
        model("crl+lasso")(*small()).second_stage(4)
