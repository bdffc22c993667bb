"""Each fault of sparsepca and elasticnet, and the right value in its place."""

import math

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import pyrglm
from validation.spca_problems import distance, factor_data, with_outliers

X = factor_data(50, 10, 3, 0)


def test_the_default_does_not_stop_far_from_the_fixed_point():
    fit, stopped = pyrglm.spca(X, 3), pyrglm.spca(X, 3, solver="r")
    run_on = pyrglm.spca(X, 3, max_iter=200_000, tol=-math.inf, solver="r")
    assert distance(fit.loadings, run_on.loadings) < 1e-6
    assert distance(fit.loadings, stopped.loadings) > 0.1
    assert fit.nonzero.sum() < stopped.nonzero.sum()


def test_robspca_descends_and_reports_its_true_objective():
    x = with_outliers(X, 0)
    fit = pyrglm.robspca(x, 2, 0.01, gamma=1)
    stopped = pyrglm.robspca(x, 2, 0.01, gamma=1, tol=0, solver="r")
    residual = x - fit.center - fit.scores @ fit.transform.T - fit.sparse
    penalty = 0.01 * np.abs(fit.loadings).sum() + 1e-4 * np.square(fit.loadings).sum() / 2
    objective = np.square(residual).sum() / 2 + np.abs(fit.sparse).sum()
    assert_allclose(fit.objective[-1], objective + fit.penalty_scale * penalty)
    assert fit.verify(x).kkt[0] < 1e-6
    assert stopped.objective[-1] > stopped.objective[-2]
    assert stopped.verify(x).objective[0] > 1.01 * fit.objective[-1]


def test_rspca_makes_q_power_iterations():
    def loadings(q, **options):
        return pyrglm.rspca(X, 2, 0, o=1, q=q, seed=1, **options).loadings

    errors = [distance(loadings(q), pyrglm.spca(X, 2, 0).loadings) for q in (0, 2)]
    assert errors[0] > 3 * errors[1]
    assert_array_equal(loadings(0, solver="r"), loadings(2, solver="r"))


def test_uncentred_proportions_add_up_to_one():
    fit = pyrglm.spca(X + 10, alpha=0, beta=0, center=False)
    assert_allclose(fit.var, np.square(X + 10).sum() / 49)
    assert_allclose(fit.summary().loc["Cumulative proportion"].iloc[-1], 1)


def test_an_empty_component_keeps_its_place_in_pev():
    fit = pyrglm.enet_spca(X, 3, [1e9, 50, 50])
    assert fit.nonzero[0] == fit.pev[0] == 0
    assert_allclose(fit.pev[1], np.square(fit.predict(X)[:, 1]).sum() / fit.var_all)
    assert fit.pev[2] > 0


def test_a_penalty_of_zero_is_the_limit_of_small_ones_under_a_large_ridge():
    zero, small = (pyrglm.enet_spca(X, 2, [first, 100], lambda_=50) for first in (0, 1e-7))
    assert_allclose(zero.norms, small.norms, atol=1e-6)
    assert_allclose(zero.loadings, small.loadings, atol=1e-6)
