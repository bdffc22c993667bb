"""What tests/pitfalls leaves to `grpreg`: its other penalties, arguments and fields."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyrglm
from tests.groups.grpreg_problems import fit, worst_kkt
from tests.interface.examples import make_data

GROUP = [1, 1, 2, 2, 2, 3]


@pytest.mark.parametrize("penalty", ["grMCP", "cMCP"])
def test_more_columns_than_rows_at_lambda_zero(penalty):
    x, y = make_data("gaussian", n=20, p=50)
    result = fit("gaussian", x, y, np.arange(50) // 5 + 1, penalty, lambda_=[0.5, 0])
    assert_allclose(result.predict(x, lambda_=0), y, atol=1e-5)


@pytest.mark.parametrize("penalty", ["grLasso", "grMCP"])
@pytest.mark.parametrize("family", ["poisson", "cox"])
def test_huge_counts_and_a_perfect_order_of_times(family, penalty):
    x, y = make_data(family)
    x[:, 0] += np.linspace(0, 0.5, 80)
    y = 1e12 * y if family == "poisson" else np.c_[5 - x[:, 0], np.ones(80)]
    result = fit(family, x, y, GROUP, penalty, nlambda=30, lambda_min=1e-6, warn=False)
    assert result.stop_reason in ("complete", "saturated")
    assert np.isfinite(np.r_[result.df, result.log_lik(), result.residuals().ravel()]).all()
    assert worst_kkt(result, x, y) <= 1e-6


def test_multipliers_stay_writable_and_solutions_do_not():
    multipliers = np.ones(3)
    result = fit("gaussian", *make_data(), GROUP, group_multiplier=multipliers)
    assert multipliers.flags.writeable
    assert multipliers.tolist() == [1, 1, 1]
    assert not pickle.loads(pickle.dumps(result)).solutions.values.flags.writeable


def test_poisson_scores_of_huge_counts_keep_their_digits():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(50, 2))
    y = rng.poisson(1e12 * np.exp(1e-6 * x[:, 0])).astype(float)
    result = pyrglm.grpreg(x, y, family="poisson", nlambda=3)
    eta = result.predict(x)
    pearson = (y[:, None] - np.exp(eta)) / np.exp(eta / 2)  # the limit for large counts
    assert_allclose(result.residuals(), pearson, atol=1e-5)
    scored = pyrglm.assess_glmnet(eta, newy=y, family="poisson")
    assert_allclose(scored.deviance, np.square(pearson).mean(axis=0), rtol=1e-6)
    best = result.log_lik() + result.deviance() / 2
    assert_allclose(best, -np.log(2 * np.pi * y).sum() / 2, rtol=1e-12)
