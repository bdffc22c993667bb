"""`enet_spca` gives what it states."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyrglm
from pyrglm.reference import enet_spca_step
from validation.spca_problems import distance, factor_data

TALL, WIDE = factor_data(50, 8, 3, 0), factor_data(10, 60, 2, 1)


@pytest.mark.parametrize("x", [TALL, WIDE], ids=["tall", "wide"])
@pytest.mark.parametrize("options", [{"para": 0}, {"para": 99, "sparse": "varnum"}])
def test_with_no_lasso_it_is_pca(x, options):
    fit = pyrglm.enet_spca(x, 3, **options)
    _, roots, rows = np.linalg.svd(x - x.mean(axis=0))
    assert distance(fit.loadings, rows[:3].T) < 1e-10
    assert_allclose(fit.pev, roots[:3] ** 2 / (roots**2).sum())


@pytest.mark.parametrize(
    ("x", "options"),
    [(TALL, {"use_corr": True}), (WIDE, {"lambda_": 0.5}), (WIDE, {"lambda_": 500})],
    ids=["tall", "wide", "far more variables than rows"],
)
def test_the_loadings_solve_the_convex_step(x, options):
    fit = pyrglm.enet_spca(x, 2, [8, 5], **options)
    best = enet_spca_step(x, fit.transform, [8, 5], **options)
    assert_allclose(fit.loadings * fit.norms, best, atol=1e-6)
    assert fit.verify(x).kkt[0] < 1e-6


@pytest.mark.parametrize("seed", range(15))
def test_any_fit_is_a_fixed_point(seed):
    rng = np.random.default_rng(seed)
    x = factor_data(*rng.integers(4, 25, 2), 2, seed)
    x = np.c_[x, x[:, : seed % 3]]
    para = np.linalg.norm(x - x.mean(axis=0), 2) ** 2 * 10 ** rng.uniform(-2, 0, 3)
    fit = pyrglm.enet_spca(x, 3, para, lambda_=[0, 1e-6, 1, 100][seed % 4])
    assert fit.verify(x).kkt[0] < 1e-6


def test_it_minimises_the_objective_of_spca():
    fit = pyrglm.spca(TALL, 2, 0.02, 0.01)
    size = fit.penalty_scale
    other = pyrglm.enet_spca(TALL, 2, 0.04 * size, lambda_=0.01 * size)
    assert_allclose(other.loadings * other.norms, fit.loadings, atol=1e-6)
    assert_allclose(other.verify(TALL).objective, 2 * fit.objective[-1])
    assert_allclose(other.pev, fit.pev, atol=1e-7)


def test_data_and_their_covariance_agree_once_the_penalties_are_scaled():
    fit = pyrglm.enet_spca(TALL, 2, [49, 98], lambda_=4.9)
    gram = pyrglm.enet_spca(np.cov(TALL.T), 2, [1, 2], type="Gram", lambda_=0.1)
    assert_allclose(gram.loadings, fit.loadings, atol=1e-7)
    assert_allclose(49 * gram.var_all, fit.var_all)
    assert_allclose(gram.predict(TALL - fit.center), fit.predict(TALL), atol=1e-5)
    assert gram.verify(np.cov(TALL.T)).kkt[0] < 1e-6


@pytest.mark.parametrize(("count", "expected"), [(0, 1), (1, 1), (3, 3)])
def test_a_count_ends_just_before_one_more_variable_enters(count, expected):
    fit = pyrglm.enet_spca(TALL, 1, count, sparse="varnum")
    assert fit.nonzero[0] == expected
    assert fit.verify(TALL).kkt[0] < 1e-6
    lower = enet_spca_step(TALL, fit.transform, 0.999 * fit.penalties)
    assert (np.abs(lower) > 1e-7).sum() == expected + 1


def test_duplicated_columns_enter_together():
    loadings = pyrglm.enet_spca(np.c_[TALL, TALL], 1, 3, sparse="varnum").loadings
    assert np.count_nonzero(loadings) == 4
    assert_allclose(loadings[:8], loadings[8:], atol=1e-5)


def test_counts_that_cycle_settle_at_fixed_penalties(monkeypatch):
    x = factor_data(60, 30, 3, 5)
    fit = pyrglm.enet_spca(x, 3, 4, sparse="varnum")
    assert_array_equal(fit.nonzero, 4)
    assert fit.verify(x)["kkt"].item() <= 1e-6
    monkeypatch.setattr("pyrglm.pca.alternation._MOST_TRIES", 0)
    with pytest.warns(pyrglm.ConvergenceWarning, match="cycle"):
        pyrglm.enet_spca(x, 3, 4, sparse="varnum")


def test_counts_with_no_fixed_point_say_so():
    with pytest.warns(pyrglm.ConvergenceWarning, match="cycle"):
        fit = pyrglm.enet_spca(factor_data(60, 30, 3, 9), 3, 4, sparse="varnum")
    assert_array_equal(fit.nonzero, 4)
    assert not fit.converged


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"para": [1, 2, 3]}, "para has 3 values, but there are 2"),
        ({"para": [1, -1]}, "position 1"),
        ({"para": 1.5, "sparse": "varnum"}, "whole numbers"),
        ({"k": 9}, "k must be from 1 to 8"),
        ({"type": "gram"}, "Did you mean 'Gram'"),
        ({"type": "Gram"}, "must be a square matrix"),
        ({"type": "Gram", "x": np.triu(np.ones((3, 3)))}, r"symmetric, but .*\(0, 1\)"),
        ({"type": "Gram", "x": -np.eye(3)}, "no positive eigenvalue"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        pyrglm.enet_spca(**{"x": TALL, "k": 2, "para": 1} | arguments)


def test_an_indefinite_matrix_is_clipped_with_a_warning():
    x = np.array([[1, 0.9, 0.9], [0.9, 1, 0.2], [0.9, 0.2, 1]])
    with pytest.warns(UserWarning, match="taken as 0"):
        fit = pyrglm.enet_spca(x, 2, 0, type="Gram")
    assert_allclose(fit.pev.sum(), 1)
