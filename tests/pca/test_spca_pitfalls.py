"""What tests/pitfalls leaves to sparse PCA."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import pyrglm
from pyrglm.saving.archive import load
from tests.pca.spca_examples import FITTERS, counts

X = counts()
NAMES = ["$a_b$", "_x", "<b>", "d", "e", "f"]
FRAME = pd.DataFrame(X, columns=NAMES)


@pytest.fixture(params=FITTERS)
def fitter(request):
    return FITTERS[request.param]


@pytest.fixture(autouse=True)
def _figures():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def scaled(fitter, x):
    return fitter(x, **{"use_corr" if fitter is FITTERS["enet_spca"] else "scale": True})


def test_scores_and_labels(fitter):
    fit = fitter(FRAME)
    assert_allclose(fit.predict(FRAME), (X - X.mean(axis=0)) @ fit.loadings, atol=1e-12)
    assert fit.coef().index.tolist() == NAMES
    assert "PC2" in fit._repr_html_()


@pytest.mark.parametrize("form", [np.array, sparse.csc_array])
def test_a_constant_column_gets_zero(fitter, form):
    fit = scaled(fitter, form(np.c_[X[:, :3], np.full(40, 0.1), X[:, 3:], X[:, 0]]))
    assert not fit.loadings[3].any()
    assert fit.scale[3] == 1
    assert fit.loadings.any()


def test_one_column_and_more_components_than_the_rank():
    assert pyrglm.spca(X[:, 0], 5).loadings.shape == (1, 1)
    x = np.c_[X[:, :2], X[:, :2]]
    for fit in (pyrglm.spca(x, alpha=0.01), pyrglm.enet_spca(x, 4, 5)):
        assert_array_equal(fit.nonzero[2:], 0)
        assert fit.verify(x).kkt[0] < 1e-6


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_rows_with_missing_values_are_dropped_as_in_r(form):
    x = X.copy()
    x[[4, 9], [1, 2]] = np.nan
    with pytest.warns(UserWarning, match="Dropped 2 of the 40 rows.*row 4"):
        fit = pyrglm.spca(form(x), 2, 0.01)
    assert_allclose(fit.scores, pyrglm.spca(np.delete(X, [4, 9], 0), 2, 0.01).scores, atol=1e-6)
    with pytest.raises(ValueError, match="row 4, column 1"):
        pyrglm.enet_spca(form(x), 2, 1)
    x[20, 3] = np.inf
    with pytest.raises(ValueError, match=r"infinite value.*row 20, column 3"):
        pyrglm.spca(form(x), 2)


@pytest.mark.parametrize(
    ("x", "error", "message"),
    [
        (np.full((5, 3), 0.1), ValueError, "no variance"),
        (X[:1], ValueError, "at least 2 rows"),
        (X * 1e200, ValueError, "overflow"),
        (X * 1e-200, ValueError, "no variance"),
    ],
)
def test_bad_data(fitter, x, error, message):
    with pytest.raises(error, match=message):
        fitter(x)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"k": 0}, ValueError, "k must be at least 1"),
        ({"k": 1.5}, ValueError, "k must be a whole number"),
        ({"alpha": -1}, ValueError, "alpha must be at least 0"),
        ({"alpha": [1, 2]}, TypeError, "alpha must be a single number"),
        ({"beta": np.nan}, ValueError, "beta must be finite"),
        ({"gamma": 0}, ValueError, "gamma must be positive"),
        ({"solver": "R"}, ValueError, "Did you mean 'r'"),
        ({"centre": False}, TypeError, "Did you mean 'center'"),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        pyrglm.robspca(X, **arguments)


def test_saved_results_come_back(fitter, tmp_path):
    for result in (fitter(FRAME), pyrglm.spca_path(FRAME, 2, nalpha=3)):
        result.save(tmp_path / "fit")
        loaded = load(tmp_path / "fit")
        assert str(loaded) == str(result)
        assert loaded.verify(FRAME).equals(result.verify(FRAME))


def test_the_loadings_plot_shows_names_as_typed_and_leaves_zeros_blank():
    fit = pyrglm.spca(FRAME, 2, 0.05)
    ax = fit.plot(main="$")
    ax.figure.canvas.draw()
    assert [label.get_text() for label in ax.get_yticklabels()] == NAMES
    assert not any(label.get_parse_math() for label in ax.get_yticklabels())
    assert_array_equal(ax.images[0].get_array().mask, fit.loadings == 0)
    shown = [label.get_text() for label in fit.plot(2).get_yticklabels()]
    assert shown == fit.coef().abs().idxmax().tolist()
    assert pyrglm.spca(X, 2, 9).plot(3).images[0].get_array().mask.all()


def test_the_path_plots():
    path = pyrglm.spca_path(FRAME, 2, nalpha=4)
    assert_allclose(path.plot().lines[-1].get_ydata(), path.pev.sum(axis=0))
    line = path.plot("loadings", 1, label=False).lines[0]
    assert_array_equal(line.get_ydata(), path.loadings[NAMES.index(line.get_label()), 1])
    assert_allclose(line.get_xdata(), -np.log(path.alpha))
    with pytest.raises(ValueError, match="component must be from 0 to 1"):
        path.plot("loadings", 2)
