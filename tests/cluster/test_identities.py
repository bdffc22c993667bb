"""What each method does with identical columns, and the elastic net's grouping bound.

Columns have a mean square of 1 and the loss is a mean, so a ridge adds directly to a size.
"""

from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyrglm
from tests.cluster.cluster_problems import correlated

LAMBDAS = np.array([0.5, 0.2, 0.05])
EXACT = {"standardize": False, "kkt_tol": 1e-9}
seeds = pytest.mark.parametrize("seed", range(6))


def standardised(x):
    return (x - x.mean(axis=0)) / x.std(axis=0)


class Copies(NamedTuple):
    """Cluster r is sizes[r] copies of column r of `distinct`, in shuffled order."""

    distinct: np.ndarray
    y: np.ndarray
    sizes: np.ndarray
    labels: np.ndarray

    @classmethod
    def draw(cls, seed, size=None):
        rng = np.random.default_rng(seed)
        distinct = standardised(correlated(rng, 30, [0, 0, 1, 1, 2, 3], 1.0))
        y = standardised(distinct @ rng.normal(size=6) + rng.normal(size=30))
        sizes = rng.integers(1, 6, 6) if size is None else np.full(6, size)
        return cls(distinct, y, sizes, rng.permutation(np.arange(6).repeat(sizes)))

    def fit(self, method, lambdas=LAMBDAS, **options):
        given = {"clusters": self.labels, "lambda_": lambdas, **EXACT, **options}
        return pyrglm.cluster_lasso(self.distinct[:, self.labels], self.y, method, **given).beta

    def lasso(self, factors):
        """glmnet scales its penalty factors to a mean of 1."""
        path = {"lambda_": LAMBDAS * factors.mean(), "penalty_factor": factors}
        delta = pyrglm.glmnet(self.distinct, self.y, **path, **EXACT).beta.toarray()
        assert delta[:, -1].any()
        return delta

    def even(self, delta):
        return (delta / self.sizes[:, None])[self.labels]

    def sums(self, beta):
        return np.eye(6)[self.labels].T @ beta


@seeds
def test_crl_spreads_the_lasso_evenly(seed):
    copies = Copies.draw(seed)
    assert_allclose(copies.fit("crl"), copies.even(copies.lasso(np.ones(6))), atol=1e-7)


@seeds
def test_cgl_is_a_lasso_weighted_by_the_roots_of_the_sizes(seed):
    copies = Copies.draw(seed)
    assert_allclose(copies.sums(copies.fit("cgl")), copies.lasso(np.sqrt(copies.sizes)), atol=1e-7)
    equal = Copies.draw(seed, size=4)
    assert_allclose(equal.fit("cgl"), equal.fit("crl", 2 * LAMBDAS), atol=1e-7)


@seeds
def test_cugl_equals_crl(seed):
    copies = Copies.draw(seed)
    assert_allclose(copies.fit("cugl"), copies.fit("crl"), atol=1e-7)


@seeds
@pytest.mark.parametrize("alpha", [0.3, 0.95])
def test_csgl_equals_crl(seed, alpha):
    copies = Copies.draw(seed)
    assert_allclose(copies.fit("csgl", alpha=alpha), copies.fit("crl"), atol=1e-7)


@seeds
@pytest.mark.parametrize("ridge", [0.01, 2.0])
def test_the_ridge_of_cgl_adds_to_the_sizes(seed, ridge):
    copies = Copies.draw(seed)
    expected = copies.even(copies.lasso(np.sqrt(copies.sizes + ridge)))
    assert_allclose(copies.fit("ridged-cgl", ridge=ridge), expected, atol=1e-7)


@seeds
@pytest.mark.parametrize("alpha", [0.2, 0.8])
def test_the_elastic_net_is_even_with_its_ridge_divided_by_the_sizes(seed, alpha):
    copies = Copies.draw(seed)
    (distinct, y, sizes, labels), path = copies, {"alpha": alpha, "lambda_": LAMBDAS}
    beta = pyrglm.glmnet(distinct[:, labels], y, **path, **EXACT).beta.toarray()
    delta = copies.sums(beta)
    assert_allclose(beta, copies.even(delta), atol=1e-7)
    pulls = distinct.T @ (y[:, None] - distinct @ delta) / 30
    pulls -= LAMBDAS * (1 - alpha) * delta / sizes[:, None]
    expected = np.where(delta != 0, np.sign(delta), (pulls / (LAMBDAS * alpha)).clip(-1, 1))
    assert_allclose(pulls, LAMBDAS * alpha * expected, atol=1e-7)


@seeds
@pytest.mark.parametrize("alpha", [0.1, 0.5, 0.9])
def test_the_elastic_net_keeps_correlated_coefficients_together(seed, alpha):
    """y has a mean square of 1, so the bound is sqrt(2 (1 - c)) / (lambda (1 - alpha))."""
    rng = np.random.default_rng(seed)
    x = standardised(correlated(rng, 30, np.arange(12) // 4, rng.choice([0.003, 0.03], 12)))
    y = standardised(x[:, 0] - x[:, 5] + rng.normal(size=30))
    fit = pyrglm.glmnet(x, y, alpha=alpha, lambda_=LAMBDAS, **EXACT)
    distances = np.sqrt(2 * (1 - np.corrcoef(x.T)))
    for beta, strength in zip(fit.beta.toarray().T, LAMBDAS, strict=True):
        alike = np.triu(np.outer(beta, beta) > 0, 1)
        bounds = distances[alike] / (strength * (1 - alpha))
        assert (abs(beta[:, None] - beta)[alike] <= bounds + 1e-7).all()
    assert alike.any()
