"""What tests/pitfalls leaves to the graphical lasso."""

import copy
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from sklearn.datasets import load_breast_cancer

import pyrglm
from pyrglm.graph.quick import solve_quickly
from pyrglm.saving.archive import load
from tests.graph.graph_problems import assert_optimal, covariance, rows
from tests.memory import peak_bytes

S = np.round(8 * covariance()) + np.eye(9)  # whole numbers, which every type can carry
NAMES = list("abcdefghi")
FRAME = pd.DataFrame(S, NAMES, NAMES)


def test_rows_are_matched_to_columns_by_name():
    np.testing.assert_array_equal(pyrglm.glasso(FRAME.iloc[::-1], 1).wi, pyrglm.glasso(S, 1).wi)


def test_inputs_stay_as_they_were():
    given = [S.copy(), np.full(S.shape, 0.5), np.array([[0, 1]])]
    before = copy.deepcopy(given)
    pyrglm.glasso(given[0], given[1], zero=given[2], penalize_diagonal=False)
    for array, original in zip(given, before, strict=True):
        np.testing.assert_array_equal(array, original)
        assert array.flags.writeable


def test_rounding_in_the_symmetry_is_averaged_away():
    s = S * (1 + 1e-7 * np.tri(9))
    np.testing.assert_allclose(pyrglm.glasso(s, 1).wi, pyrglm.glasso((s + s.T) / 2, 1).wi, 1e-12)


def test_labelled_arguments_are_matched_by_name():
    rho = pd.Series(np.linspace(0.5, 2, 9), NAMES)
    matrix = pd.DataFrame(np.sqrt(np.outer(rho, rho)), NAMES, NAMES)
    expected = pyrglm.glasso(S, rho.to_numpy(), zero=[(0, 1), (3, 2)])
    for given in (rho[::-1], rho.to_dict(), matrix.iloc[::-1, ::-1]):
        fit = pyrglm.glasso(FRAME, given, zero=[("a", "b"), ("d", 2)])
        np.testing.assert_allclose(fit.wi, expected.wi, atol=1e-7)
    assert fit.verify(FRAME.iloc[::-1, ::-1])["kkt"].item() <= 1e-6
    warm = {"start": "warm", "w_init": fit.w, "wi_init": fit.wi}
    assert pyrglm.glasso(FRAME, 1, **warm).feature_names == tuple(NAMES)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"s": rows()}, r"square matrix.*\(60, 9\).*cv_glasso"),
        ({"s": FRAME.mask(np.eye(9, k=2) > 0)}, r"s has a missing.*row 0, column 2 \('c'\)"),
        ({"s": FRAME - 99 * np.eye(9)}, r"variable 0 \('a'\) has the variance -"),
        ({"s": [[1e300]]}, "too extreme"),
        ({"rho": -1}, "rho must be at least 0"),
        ({"rho": np.nan}, "rho must be finite"),
        ({"rho": [0.1, 0.2]}, "rho has 2 values.*glassopath"),
        ({"rho": -np.arange(9)}, r"rho\[1\] is -1"),
        ({"rho": np.ones((3, 3))}, "rho has 3 rows and columns, but there are 9"),
        ({"rho": FRAME.rename(columns={"a": "z"})}, "rho lacks variables.*'a'"),
        ({"zero": (0, 9)}, "zero has position 9"),
        ({"zero": ("a", "z")}, "zero has 'z'"),
        ({"zero": (0, 1, 2)}, "zero must be a pair"),
        ({"zero": S > 3}, "numpy.argwhere"),
        ({"nobs": -1}, "nobs must be at least 0"),
        ({"start": "hot"}, "start must be one of"),
        ({"start": "warm", "w_init": S}, "both w_init and wi_init"),
        ({"start": "warm", "w_init": S, "wi_init": np.eye(2)}, "wi_init has the shape"),
        ({"approx": "yes"}, "approx must be True or False"),
        ({"penalise_diagonal": False}, "Did you mean 'penalize_diagonal'"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        pyrglm.glasso(**{"s": FRAME, "rho": 1} | arguments)


def test_constant_and_duplicated_columns():
    x = rows()
    x[:, 2], x[:, 5] = 0.0, x[:, 4]
    fit = pyrglm.glasso(s := np.cov(x, rowvar=False), 0.1)
    assert_optimal(fit, s)
    assert fit.wi[2].tolist() == [0, 0, 10, *[0] * 6]
    assert pyrglm.glasso(s, 0.1, approx=True).verify(s)["kkt"].item() <= 1e-6


@pytest.mark.parametrize("approx", [False, True])
def test_scales_do_not_matter(approx):
    scales = np.logspace(-8, 8, 9)
    fit = pyrglm.glasso(S * np.outer(scales, scales), scales**2, approx=approx)
    wi = fit.wi * np.outer(scales, 1 / scales if approx else scales)
    np.testing.assert_allclose(wi, pyrglm.glasso(S, 1, approx=approx).wi, atol=1e-7)


def test_small_components_need_only_s_and_the_result():
    s = np.kron(np.eye(50), S)
    assert peak_bytes(lambda: pyrglm.glasso(s, 1))[0] < 3.1 * s.nbytes


@pytest.mark.parametrize(
    "make",
    [
        lambda: pyrglm.glasso(FRAME, 1),
        lambda: pyrglm.glassopath(S),
        lambda: pyrglm.cv_glasso(rows()),
    ],
)
def test_saved_results_come_back_immutable(make, tmp_path):
    (result := make()).save(tmp_path / "fit")
    loaded = load(tmp_path / "fit")
    np.testing.assert_array_equal(loaded.wi, result.wi)
    assert str(loaded) == str(result)
    assert not loaded.wi.flags.writeable


def test_callers_on_threads_do_not_disturb_each_other():
    s, rhos = covariance(30, 40), np.linspace(0.05, 0.4, 8)
    with ThreadPoolExecutor(4) as threads:
        fits = list(threads.map(lambda rho: pyrglm.glasso(s, rho).wi, rhos))
    np.testing.assert_array_equal(np.stack(fits, axis=2), pyrglm.glassopath(s, rhos).wi)


@pytest.mark.parametrize(
    "call",
    [
        lambda: pyrglm.glasso(covariance(300, 200), 0.1),
        lambda: pyrglm.glassopath(covariance(300, 200), [0.1, 0.2], n_jobs=1),
        lambda: pyrglm.cv_glasso(rows(300, 200), [0.1], n_jobs=1),
    ],
)
def test_ctrl_c_stops_the_compiled_sweeps(call, monkeypatch):
    sweeps = []

    def interrupted(problem, block, *rest):
        time.sleep(0.1)  # until the caller is waiting
        signal.raise_signal(signal.SIGINT)
        for _ in range(3000):
            if block.cancelled[0]:
                break
            time.sleep(0.01)
        solve_quickly(problem, block, *rest)
        sweeps.append(rest[-1].sweeps.max())

    monkeypatch.setattr("pyrglm.graph.solve.solve_quickly", interrupted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        signal.signal(signal.SIGINT, before)
    assert sweeps == [1]


@pytest.fixture
def figures():
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.mark.usefixtures("figures")
@pytest.mark.parametrize("layout", ["spring", "circle"])
def test_the_network_shows_each_edge_and_names_as_typed(layout):
    names = ["$a_b$", "_x", "<b>", r"$\no$", *"efghi"]
    fit = pyrglm.glasso(pd.DataFrame(S, names, names), 1)
    groups = pd.Series(["_u"] * 4 + [r"$\v$"] * 5, names)[::-1]
    ax = fit.plot(layout, groups=groups, main=r"$\title$")
    ax.figure.canvas.draw()
    lines, dots = ax.collections
    assert [text.get_text() for text in ax.texts] == names
    assert [text.get_text() for text in ax.get_legend().get_texts()][2:] == ["_u", r"$\v$"]
    assert (dots.get_facecolors()[:4] == dots.get_facecolors()[0]).all()
    place = dict(zip(names, dots.get_offsets(), strict=True))
    ends = [(place[a], place[b]) for a, b, _ in fit.edges().itertuples(index=False)]
    np.testing.assert_array_equal(lines.get_segments()[::-1], ends)
    assert "<b>" not in pyrglm.glasso(pd.DataFrame(S[:3, :3], columns=names[:3]), 0)._repr_html_()


@pytest.mark.usefixtures("figures")
def test_the_networks_names_are_clear_of_each_other_and_of_the_dots():
    ax = pyrglm.glasso(load_breast_cancer(as_frame=True).data.corr(), 0.5).plot()
    ax.figure.set_size_inches(7, 4)  # after the call
    ax.figure.canvas.draw()
    boxes = [Text.get_window_extent(text) for text in ax.texts]
    dots = ax.transData.transform(ax.collections[1].get_offsets())
    assert len(boxes) == 30
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert not any(box.count_contains(dots) for box in boxes)
    assert all(ax.bbox.count_contains(box.corners()) == 4 for box in boxes)


@pytest.mark.usefixtures("figures")
def test_plots_of_few_edges():
    for s, rho, threshold, count in (
        (S, 99, 0, 0),
        (S, 1, 1, 0),
        (S[:2, :2], 1, 0, 1),
        (1, 1, 0, 0),
    ):
        lines, dots = pyrglm.glasso(s, rho).plot(threshold=threshold).collections
        assert len(lines.get_segments()) == count
        assert np.isfinite(dots.get_offsets()).all()
    assert not pyrglm.glassopath(S, [98, 99]).plot(label=True).lines


@pytest.mark.usefixtures("figures")
def test_the_path_plot_has_a_curve_for_each_edge():
    path = pyrglm.glassopath(FRAME, [1, 2, 4])
    curves = {line.get_label(): line.get_ydata() for line in path.plot(label=True).lines}
    for a, b, value in path[0].edges().itertuples(index=False):
        assert curves[f"{a} - {b}"][-1] == value
