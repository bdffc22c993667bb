"""`spca`, `rspca`, `robspca` and `spca_path` give what they state."""

import math
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import pyrglm
from pyrglm.models.spca import settings
from pyrglm.reference import spca_step
from tests.memory import peak_bytes
from tests.pca.spca_examples import plain_steps
from validation import spca_basins
from validation.spca_problems import distance, factor_data, with_outliers

TALL, WIDE = factor_data(50, 8, 3, 0), factor_data(12, 30, 3, 1)
SHAPES = pytest.mark.parametrize("x", [TALL, WIDE], ids=["tall", "wide"])


@SHAPES
@pytest.mark.parametrize("solver", ["exact", "r"])
def test_with_no_penalty_it_is_pca(x, solver):
    fit = pyrglm.spca(x, alpha=0, beta=0, solver=solver)
    _, roots, rows = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    assert distance(fit.loadings[:, :7], rows[:7].T) < 1e-10
    assert_allclose(fit.loadings.T @ fit.loadings, np.eye(min(x.shape)), atol=1e-10)
    assert_allclose(fit.eigenvalues, roots**2 / (len(x) - 1), atol=1e-10)
    assert_allclose(fit.pev, roots**2 / (roots**2).sum(), atol=1e-10)


def test_weak_components_keep_their_digits():
    rng = np.random.default_rng(0)
    left, right = (np.linalg.qr(rng.normal(size=(size, 4)))[0] for size in (30, 4))
    fit = pyrglm.spca(left * [1, 1e-3, 1e-6, 1e-7] @ right.T, alpha=0, beta=0, center=False)
    assert distance(fit.loadings, right) < 1e-8


@SHAPES
@pytest.mark.parametrize("alpha", [1e-4, 0.01, 0.25])
def test_solver_r_takes_the_published_steps(x, alpha):
    fit = pyrglm.spca(x, 3, alpha, 0.01, max_iter=120, tol=-math.inf, solver="r")
    assert fit.n_iter == 120
    assert distance(fit.loadings, plain_steps(x, 3, alpha, 0.01, 120)) < 1e-10


def test_solver_r_stops_at_the_first_small_gain():
    objective = pyrglm.spca(TALL, 3, 0.01, solver="r").objective
    gains = -np.diff(objective) / objective[1:]
    assert gains[-1] <= 1e-5 < gains[:-1].min()


@pytest.mark.parametrize("seed", range(5))
def test_momentum_ends_where_the_plain_steps_end(seed):
    outcome = spca_basins.compare(seed, 500_000)
    assert outcome.distance < spca_basins.SAME
    assert outcome.steps < outcome.plain_steps


@pytest.mark.parametrize("seed", range(30))
def test_any_fit_is_a_fixed_point(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.integers(2, 25, 2)
    x = factor_data(n, p, 2, seed) * 10 ** rng.uniform(-1, 1, p)
    options = {"k": rng.integers(1, 6), "alpha": 10 ** rng.uniform(-4, 0), "beta": seed % 3 / 100}
    fit = pyrglm.spca(x, **options, center=seed % 4 > 0, scale=seed % 2)
    check = fit.verify(x)
    assert check.kkt[0] < 1e-6
    assert_allclose(fit.objective[-1], check.objective[0], rtol=1e-8)


@pytest.mark.parametrize("options", [{}, {"scale": True, "beta": 0.1}, {"gamma": 2}])
def test_the_loadings_solve_the_convex_step(options):
    x = with_outliers(TALL[:25], 0)
    fit = (pyrglm.robspca if "gamma" in options else pyrglm.spca)(x, 2, 0.02, **options)
    assert_allclose(fit.loadings, spca_step(x, fit.transform, 0.02, **options), atol=1e-6)
    assert fit.verify(x).kkt[0] < 1e-6


def test_verify_sees_a_wrong_b_a_wrong_a_and_other_data():
    fit = pyrglm.spca(TALL, 2, 0.01)
    assert replace(fit, loadings=fit.loadings * 1.0001).verify(TALL).kkt[0] > 1e-4
    assert fit.verify(TALL + np.eye(50, 8)).kkt[0] > 1e-4
    a = np.linalg.qr(fit.transform + 0.01)[0]
    best_for_a = replace(fit, transform=a, loadings=spca_step(TALL, a, 0.01).round(9))
    assert best_for_a.verify(TALL).kkt[0] > 1e-3


def test_r_s_limits_never_loosen_a_fit_and_a_tight_one_tightens_it():
    fit = pyrglm.spca(TALL, 3)
    assert_array_equal(pyrglm.spca(TALL, 3, max_iter=1, tol=0.1).loadings, fit.loadings)
    assert pyrglm.spca(TALL, 3, tol=1e-18).verify(TALL).kkt[0] < 1e-9
    assert pyrglm.spca(TALL, 3, kkt_tol=1e-2).n_iter < fit.n_iter


def test_the_limit_on_steps_gives_one_warning(monkeypatch):
    monkeypatch.setattr(settings, "MOST_STEPS", 5)
    with pytest.warns(pyrglm.ConvergenceWarning, match="alpha=0.01 .* accuracy of") as caught:
        path = pyrglm.spca_path(TALL, 2, [0.01, 0.001], max_iter=5)
    assert len(caught) == 1
    assert "did not converge" in str(path.fits[0])


def test_a_large_default_k_is_announced(monkeypatch):
    monkeypatch.setattr("pyrglm.models.spca.run._MANY_COMPONENTS", 5)
    with pytest.warns(UserWarning, match="k defaults to 8"):
        pyrglm.spca(TALL, alpha=0.1)


def test_pev_is_what_each_component_adds():
    fit = pyrglm.spca(TALL, 3, 0.02, scale=True)
    scores = fit.scores / np.linalg.norm(fit.loadings, axis=0)
    assert_allclose(fit.pev, np.linalg.qr(scores, mode="r").diagonal() ** 2 / (49 * 8))
    assert_allclose(fit.summary().loc["Cumulative adjusted"], fit.pev.cumsum())


@SHAPES
def test_a_full_sketch_gives_spca(x):
    fit = pyrglm.rspca(x, 3, 0.01, seed=1)
    assert distance(fit.loadings, pyrglm.spca(x, 3, 0.01).loadings) < 1e-7


def test_the_sketch_follows_r_s_stream():
    stream, other = pyrglm.RRandom(4), pyrglm.RRandom(4)
    fit = pyrglm.rspca(WIDE, 2, 0.01, o=1, q=0, seed=stream)
    sketched = (WIDE - fit.center) @ other.rnorm(90).reshape(3, 30).T
    assert_allclose(fit.sketch_basis @ (fit.sketch_basis.T @ sketched), sketched, atol=1e-10)
    assert stream.rnorm(1) == other.rnorm(1)
    assert fit.verify(WIDE).kkt[0] < 1e-6


@pytest.mark.parametrize("solver", ["exact", "r"])
def test_robspca_without_outliers_is_spca(solver):
    fit = pyrglm.robspca(TALL, 2, 0.01, solver=solver)
    assert not fit.sparse.any()
    assert_allclose(fit.loadings, pyrglm.spca(TALL, 2, 0.01, solver=solver).loadings)


def test_robspca_without_penalties_still_moves_from_pca():
    x = with_outliers(TALL, 1)
    assert pyrglm.robspca(x, 2, 0, 0, gamma=1).verify(x).kkt[0] < 1e-6


def test_the_path_is_spca_at_each_alpha():
    path = pyrglm.spca_path(TALL, 3, nalpha=6)
    assert path.loadings.shape == (8, 3, 6)
    assert_allclose(path.alpha[-1] / path.alpha[0], 1e-3)
    assert path.nonzero[:, 0].sum() == 0 < path.nonzero[:, 1].sum()
    for i, alpha in enumerate(path.alpha):
        fit = pyrglm.spca(TALL, 3, alpha)
        assert_array_equal(path.loadings[..., i], fit.loadings)
        assert_array_equal(path.pev[:, i], fit.pev)
    assert path.verify(TALL).kkt.max() < 1e-6
    assert_allclose(path.summary().pev, path.pev.sum(axis=0))
    assert pyrglm.spca_path(TALL, 1, [0, 0.1, 0.01]).alpha.tolist() == [0.1, 0.01, 0]


@pytest.mark.parametrize(
    "fitter",
    [
        lambda x: pyrglm.spca(x, 2, 0.01, 0.01),
        lambda x: pyrglm.rspca(x, 2, 0.01, 0.01, o=2, seed=1),
        lambda x: pyrglm.enet_spca(x, 2, 500),
    ],
)
def test_wide_data_need_no_square_matrix(fitter):
    x = factor_data(30, 3000, 2, 0, density=0.05)
    peak, fit = peak_bytes(lambda: fitter(x))
    assert peak < 4 * x.nbytes  # a p x p matrix is 100 times x
    assert fit.verify(x).kkt[0] < 1e-6


@pytest.mark.parametrize("shape", [(700, 900), (6000, 120)])
def test_large_sparse_x_stays_sparse(shape):
    x = sparse.random_array(shape, density=0.01, random_state=0, format="csc")
    x.data[: x.indptr[2]] *= 6
    peak, fit = peak_bytes(lambda: pyrglm.spca(x, 2, 0.05))
    assert peak < 4 * math.prod(shape)
    assert_allclose(fit.loadings, pyrglm.spca(x.toarray(), 2, 0.05).loadings, atol=1e-7)
