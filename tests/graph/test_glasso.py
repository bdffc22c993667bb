"""`glasso` and `glassopath` reach the optimum, and their results describe it."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import connected_components

import pyrglm
from pyrglm import reference
from pyrglm.graph.problem import find_components
from pyrglm.models.glasso.request import Penalty, make_problem
from tests.graph.graph_problems import assert_optimal, covariance, rows, shuffled_blocks
from validation.differential.unsupervised import glasso_call, singular_glasso_call

S = covariance()
SPREAD = np.random.default_rng(1).uniform(0, 0.2, S.shape)
PENALTIES = {
    "scalar": {"rho": 0.15},
    "vector": {"rho": SPREAD[0] * (np.arange(9) != 4)},
    "matrix": {"rho": (SPREAD + SPREAD.T) * (1 - np.eye(9))},
    "free diagonal": {"rho": 0.15, "penalize_diagonal": False},
    "zero": {"rho": 0.1, "zero": [(0, 1), (5, 4)]},
    "zero alone": {"rho": 0, "zero": [(0, 1), (5, 4), (2, 7)]},
}


@pytest.mark.parametrize("approx", [False, True])
@pytest.mark.parametrize("name", PENALTIES)
def test_it_agrees_with_cvxpy(name, approx):
    fit = pyrglm.glasso(S, approx=approx, **PENALTIES[name])
    expected = reference.glasso(S, approx=approx, **PENALTIES[name])
    np.testing.assert_allclose(fit.wi, expected, atol=1e-6)
    np.testing.assert_array_equal(fit.wi != 0, abs(expected) > 1e-7)
    assert fit.verify(S)["kkt"].item() <= 1e-6
    assert fit.w.any() != approx


@pytest.mark.parametrize("seed", range(40))
def test_random_problems_are_optimal_and_within_their_own_bound(seed):
    call = glasso_call(seed)
    fits, s = call.fit(), call.data["s"]
    for fit in fits if call.function is pyrglm.glassopath else [fits]:
        assert fit.verify(s)["kkt"].item() <= min(1.001 * fit.del_ + 1e-8, 1e-6)
        if not fit.approx:
            assert_optimal(fit, s)


@pytest.mark.parametrize("seed", [*range(0, 1000, 13), 21, 30, 47, 295, 452, 693])
def test_a_singular_problem_is_optimal_but_for_rounding_and_warns_of_that(seed):
    call = singular_glasso_call(seed)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", pyrglm.ConvergenceWarning)
        fit = call.fit()
    assert np.array_equal(fit.wi, fit.wi.T)
    assert np.array_equal(fit.w, fit.w.T)
    roots, kkt = np.sqrt(fit.wi.diagonal()), call.kkt(fit)
    least, *_, most = np.linalg.eigvalsh(fit.wi / np.outer(roots, roots))
    assert least > 0
    assert bool(caught) == (kkt > 1e-6)
    # The rounding in any inverse of wi, against a yardstick down to 1e-4, up to half the digits.
    assert kkt <= 1e-6 + np.finfo(float).eps * most / least / 1e-4 or most / least > 1e8


@pytest.mark.parametrize("seed", range(12))
def test_the_components_are_those_of_the_thresholded_matrix(seed):
    s, rho = covariance(20, 5 + 4 * seed, seed), 0.5 + seed / 15
    order, bounds, _, largest = find_components(make_problem(s, Penalty(rho, None, True), None, 0))
    labels = connected_components(abs(s) > rho)[1]
    expected = [np.flatnonzero(labels == label).tolist() for label in range(labels.max() + 1)]
    assert [part.tolist() for part in np.split(order, bounds[1:-1])] == expected
    assert largest == max(map(len, expected))


@pytest.mark.parametrize("rho", [1e-3, 1e-2])
def test_repeated_columns_with_a_free_diagonal(rho):
    x = np.random.default_rng(0).normal(size=(30, 10))
    s = np.corrcoef(np.c_[x, x[:, :6]], rowvar=False)
    fit = pyrglm.glasso(s, rho, penalize_diagonal=False)
    assert_optimal(fit, s)
    assert fit.niter < 400


def test_components_of_any_sizes_give_one_result_on_any_count_of_threads():
    s = shuffled_blocks([1, 170, 2, 7, 1, 70, 16, 9, 65])
    one, three = (pyrglm.glasso(s, 0.15, n_jobs=count) for count in (1, 3))
    assert_optimal(one, s)
    np.testing.assert_array_equal(one.wi, three.wi)
    paths = [pyrglm.glassopath(s, [0.15, 0.4, 0.9], n_jobs=count) for count in (1, 3)]
    np.testing.assert_array_equal(paths[0].wi, paths[1].wi)
    np.testing.assert_array_equal(paths[0][0].wi, one.wi)


@pytest.mark.parametrize("p", [1, 2, 9, 70])
def test_no_penalty_gives_the_inverse(p):
    s = covariance(200, p)
    np.testing.assert_allclose(pyrglm.glasso(s, 0).wi, np.linalg.inv(s), atol=1e-8)


def test_a_large_penalty_gives_the_diagonal():
    fit = pyrglm.glasso(S, 9)
    np.testing.assert_array_equal(fit.wi, np.diag(1 / (S.diagonal() + 9)))
    assert fit.edges().shape == (0, 3)
    assert "0 of 36 edges" in str(fit)


def test_zeros_can_make_a_singular_problem_solvable():
    s, apart = covariance(8, 30), abs(np.subtract.outer(range(30), range(30)))
    fit = pyrglm.glasso(s, 0, zero=np.argwhere(apart > 3))
    assert_optimal(fit, s)
    assert not fit.wi[apart > 3].any()


def test_an_indefinite_matrix_is_fitted_exactly_when_it_can_be():
    """The nearest matrix in reach has 1 + rho on its diagonal and rho - 0.6 elsewhere."""
    s, edge = 1.6 * np.eye(3) - 0.6, 0.2 / 3
    assert_optimal(pyrglm.glasso(s, 1.02 * edge), s)
    with pytest.raises(ValueError, match="no solution"):
        pyrglm.glasso(s, 0.98 * edge)


def test_an_indefinite_matrix_from_pairwise_correlations():
    x = pd.DataFrame(rows(30, 25))
    s = x.mask(np.random.default_rng(0).random(x.shape) < 0.3).corr().to_numpy()
    assert np.linalg.eigvalsh(s)[0] < -0.3
    least = 0.06222195  # the distance to the semi-definite matrices, by cvxpy
    assert_optimal(pyrglm.glasso(s, 1.002 * least), s)
    with pytest.raises(ValueError, match="no solution"):
        pyrglm.glasso(s, 0.99 * least)


def test_tolerances():
    def accuracy(**options):
        return pyrglm.glasso(S, 0.05, **options).verify(S)["kkt"].item()

    assert accuracy(thr=0.1, maxit=1) <= 1e-6 < accuracy(kkt_tol=0.1) <= 0.1
    assert accuracy(thr=1e-18) <= 1e-11


def test_a_warm_start_from_the_optimum_saves_sweeps():
    s = covariance(30, 40)
    cold = pyrglm.glasso(s, 0.1)
    warm = pyrglm.glasso(s, 0.1, start="warm", w_init=cold.w, wi_init=cold.wi)
    assert_optimal(warm, s)
    assert warm.niter <= 3 < cold.niter
    assert pyrglm.glassopath(s, [0.05, 0.1], w_init=cold.w, wi_init=cold.wi).niter[1] <= 3


@pytest.mark.parametrize("scale", [0, -1, 1, 1e9])
def test_a_useless_warm_start_does_no_harm(scale):
    s, other = covariance(30, 40), scale * covariance(5, 40, seed=3)
    assert_optimal(pyrglm.glasso(s, 0.1, start="warm", w_init=other, wi_init=other), s)


def test_loglik_is_the_penalised_objective():
    fit = pyrglm.glasso(S, 0.2, nobs=60, zero=(0, 1))
    objective = np.vdot(S, fit.wi) + 0.2 * abs(fit.wi).sum() - np.linalg.slogdet(fit.wi)[1]
    assert fit.loglik == pytest.approx(-30 * objective, rel=1e-12)
    assert fit.verify(S)["objective"].item() == pytest.approx(objective, rel=1e-12)
    assert np.isnan(pyrglm.glasso(S, 0.2).loglik)


@pytest.mark.parametrize("approx", [False, True])
def test_verify_sees_a_wrong_answer(approx):
    fit = pyrglm.glasso(S, 0.15, approx=approx)
    for wrong in (fit.wi * 1.0001, -fit.wi, np.diag(fit.wi.diagonal())):
        assert replace(fit, wi=wrong).verify(S)["kkt"].item() > 1e-5
    assert reference.glasso_kkt(pyrglm.glasso(S, 0.1501).wi, S, 0.15) > 1e-5


@pytest.mark.parametrize("approx", [False, True])
def test_partial_correlations_are_those_of_residuals(approx):
    x = rows()
    x -= x.mean(axis=0)
    residuals = x[:, :2] - x[:, 2:] @ np.linalg.lstsq(x[:, 2:], x[:, :2], rcond=None)[0]
    table = pyrglm.glasso(S, 0, approx=approx).partial_correlations()
    assert table.loc["V2", "V1"] == pytest.approx(np.corrcoef(residuals.T)[0, 1], abs=1e-8)


def test_the_edge_table_is_named_and_sorted():
    fit = pyrglm.glasso(pd.DataFrame(rows(), columns=list("abcdefghi")).cov(), 0.3)
    edges, table = fit.edges(), fit.partial_correlations()
    assert len(edges) == fit.n_edges == np.count_nonzero(np.triu(fit.wi, 1))
    assert edges["partial_correlation"].abs().is_monotonic_decreasing
    assert all(table.loc[a, b] == value for a, b, value in edges.itertuples(index=False))


@pytest.mark.parametrize("options", [{}, {"approx": True}, {"penalize_diagonal": False}])
def test_a_path_is_its_fits_in_ascending_order(options):
    path = pyrglm.glassopath(S, [0.3, 0.05, 0.1], **options)
    assert path.rholist.tolist() == [0.05, 0.1, 0.3]
    assert path.wi.shape == path.w.shape == (9, 9, 3)
    for rho, fit in zip(path.rholist, path, strict=True):
        np.testing.assert_array_equal(fit.wi, pyrglm.glasso(S, rho, **options).wi)
    assert path.verify(S)["kkt"].max() <= 1e-6
    assert path.n_edges.tolist() == [len(fit.edges()) for fit in path]


def test_the_default_path_counts_the_diagonal():
    np.testing.assert_allclose(pyrglm.glassopath(S).rholist, S.max() * np.arange(1, 11) / 10)
