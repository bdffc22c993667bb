"""The engine's parts against plain NumPy."""

import numpy as np
import pytest
from scipy import sparse

from pyrglm.compiled.elementary import bounded_exp, log1p_of_fraction
from pyrglm.compiled.jit import kernel
from pyrglm.compiled.lanes import LANES, load, store
from pyrglm.designs import dense, design_for
from pyrglm.designs.columns import Columns
from pyrglm.families.pointwise import KINDS, MODULES, at_constant, pointwise
from pyrglm.solver.cholesky import empty_factor


@kernel
def elementary(x, exps, logs):
    for i in range(0, len(x), LANES):
        store(exps, i, bounded_exp(load(x, i)))
        store(logs, i, log1p_of_fraction(load(logs, i)))


@kernel
def products(columns, slots, beta, predicted, vector, correlated):
    columns.predict(beta, 0, predicted)
    columns.correlate(slots, 0, vector, correlated)


@kernel
def use_factor(factor, size, count, sign, change, rhs):
    factor.extend(size, count)
    factor.update(0, sign, change)
    factor.substitute(rhs)


def test_exp_and_log_are_good_to_the_last_places():
    x = np.r_[np.linspace(-599, 599, 4000), np.linspace(-1, 1, 4000)]
    fractions = np.r_[np.linspace(0, 1, 4000), np.logspace(-300, 0, 4000)]
    exps, logs = np.empty(8000), fractions.copy()
    elementary(x, exps, logs)
    np.testing.assert_allclose(exps, np.exp(x), rtol=5e-16)
    np.testing.assert_allclose(logs, np.log1p(fractions), rtol=1e-15)


@pytest.mark.parametrize("layout", ["C", "C in place", "F", "sparse"])
@pytest.mark.parametrize("centered", [True, False])
def test_every_design_is_the_standardised_matrix(layout, centered, monkeypatch):
    rng = np.random.default_rng(0)
    n, p = 37, 13
    x = rng.exponential(size=(n, p)) * (rng.random((n, p)) < 0.6)
    x[:, 4], x[:, 5] = 2.5, rng.normal(3, size=n)
    weights = rng.integers(0, 3, n) / 1.0
    weights /= weights.sum()
    mean = weights @ x
    scale = np.sqrt(weights @ (x - mean) ** 2)
    z = (x - mean * centered) / np.where(scale > 1e-12, scale, np.inf)
    if layout == "C in place":
        monkeypatch.setattr(dense.DenseDesign, "_may_copy", lambda *_: False)
    given = sparse.csc_array(x) if layout == "sparse" else np.asarray(x, order=layout[0])
    design, seen = design_for(given, weights, centered), weights > 0

    residuals, beta = rng.normal(size=(n, LANES)) * seen[:, None], rng.normal(size=p)
    np.testing.assert_allclose(design.scores(residuals[:, 0].copy()), z.T @ residuals[:, 0])
    np.testing.assert_allclose(design.predict(beta)[seen], (z @ beta)[seen])
    chosen, slots = np.array([9, 0, 5, 4, 12, 2, 7]), np.arange(7)
    gram = z[:, chosen].T @ (weights[:, None] * z[:, chosen])
    np.testing.assert_allclose(design.gram(chosen), gram, atol=1e-12)

    storage = design.storage(7)
    lines, scratch = (
        design.place(storage, slots, chosen),
        (slots * 0, np.empty(7), np.empty((7, 8))),
    )
    columns = Columns(storage, lines, design.factor[chosen], design.shift[chosen], *scratch)
    for lanes in ((), (LANES,)):
        coef, vector = rng.normal(size=(7, *lanes)), residuals if lanes else residuals[:, 0].copy()
        predicted, correlated = np.empty_like(vector), np.zeros_like(coef)
        products(columns, slots, coef, predicted, vector, correlated)
        np.testing.assert_allclose(predicted[seen], (z[:, chosen] @ coef)[seen])
        np.testing.assert_allclose(correlated, z[:, chosen].T @ vector, atol=1e-12)


@pytest.mark.parametrize("name", KINDS)
def test_a_family_has_the_derivative_of_its_loss(name):
    rng = np.random.default_rng(1)
    y, weights, offset = rng.random(21), rng.dirichlet(np.ones(21)), rng.normal(size=21)
    family = pointwise(KINDS[name], y, weights, offset)
    value, derivative, _ = at_constant(family, 0.3)
    slope = (at_constant(family, 0.3 + 1e-6)[0] - at_constant(family, 0.3 - 1e-6)[0]) / 2e-6
    assert derivative.sum() == pytest.approx(slope, rel=1e-7)

    module = MODULES[KINDS[name]]
    links = {"gaussian": y, "binomial": np.log(y / (1 - y)), "poisson": np.log(y)}
    saturated = at_constant(pointwise(KINDS[name], y, weights, links[name]), 0.0)[0]
    assert module.saturated(y, weights) == pytest.approx(saturated, abs=1e-14)
    assert value > saturated
    null = module.null_intercept(y, weights, None)
    assert abs(at_constant(pointwise(KINDS[name], y, weights, None), null)[1].sum()) < 1e-15


def test_the_cholesky_factor_follows_its_matrix():
    rng = np.random.default_rng(2)
    root = rng.normal(size=(60, 30))
    matrix, factor, size = root.T @ root, empty_factor(30), 0
    for count, sign in [(1, 1.0), (8, -1.0), (2, 1.0), (5, 1.0), (8, -1.0), (6, 1.0)]:
        end = size + count
        factor.joining[:] = 0
        factor.joining[:end, :count] = matrix[:end, size:end]
        change, rhs = rng.normal(size=end) / 2, rng.normal(size=end)
        matrix[:end, :end] += sign * np.outer(change, change)
        expected = np.linalg.solve(matrix[:end, :end], rhs)
        use_factor(factor, size, count, sign, change, rhs)
        np.testing.assert_allclose(rhs, expected, atol=1e-9)
        size = end
