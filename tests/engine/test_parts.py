"""The engine's parts against plain NumPy."""

import numpy as np
import pytest
from scipy import sparse

import pyrglm
from pyrglm.compiled.elementary import bounded_exp, log1p_of_fraction, log_of_positive
from pyrglm.compiled.jit import kernel
from pyrglm.compiled.lanes import LANES, load, store
from pyrglm.designs import dense, design_for
from pyrglm.designs.stacked import StackedDesign
from pyrglm.families import cox, response
from pyrglm.families.pointwise import KINDS
from pyrglm.solver.cholesky import empty_factor
from pyrglm.survival.likelihood import cox_terms


@kernel
def elementary(x, exps, logs, inverted):
    for i in range(0, len(x), LANES):
        store(exps, i, bounded_exp(load(x, i)))
        store(logs, i, log1p_of_fraction(load(logs, i)))
        store(inverted, i, log_of_positive(load(exps, i)))


@kernel
def bend(family, eta, curvature, vector):
    family.differentiate(0, eta, curvature)
    family.bend(curvature, vector)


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
    exps, logs, inverted = np.empty(8000), fractions.copy(), np.empty(8000)
    elementary(x, exps, logs, inverted)
    np.testing.assert_allclose(inverted, np.log(exps), rtol=5e-16, atol=3e-16)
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

    columns = design.columns(design.storage(7), design.factor[chosen], design.shift[chosen])
    columns.lines[:] = design.place(columns.storage, slots, chosen)
    for lanes in ((), (LANES,)):
        coef, vector = rng.normal(size=(7, *lanes)), residuals if lanes else residuals[:, 0].copy()
        predicted, correlated = np.empty_like(vector), np.zeros_like(coef)
        products(columns, slots, coef, predicted, vector, correlated)
        np.testing.assert_allclose(predicted[seen], (z[:, chosen] @ coef)[seen])
        np.testing.assert_allclose(correlated, z[:, chosen].T @ vector, atol=1e-12)


@pytest.mark.parametrize("together", [True, False])
def test_a_stacked_design_is_a_kronecker_product(together):
    rng = np.random.default_rng(0)
    x, weights = rng.normal(2, size=(16, 9)), np.full(16, 1 / 16)
    design = StackedDesign(design_for(x, weights, True), 3, together)
    z = np.vstack([np.kron((x - x.mean(axis=0)) / x.std(axis=0), row) for row in np.eye(3)])
    chosen = np.arange(6, 27) if together else rng.permutation(27)[:21]
    slots, beta, vector = np.arange(21), rng.normal(size=27), rng.normal(size=48)
    np.testing.assert_allclose(design.predict(beta), z @ beta)
    np.testing.assert_allclose(design.scores(vector), z.T @ vector)

    storage = design.storage(design.rooms(21))
    columns = design.columns(storage, design.factor[chosen], design.shift[chosen])
    rooms = design.rooms_of(slots, chosen, 21)
    design.seat(columns, slots, chosen, rooms, design.place(storage, rooms, chosen))
    predicted, correlated = np.empty(48), np.zeros(21)
    products(columns, slots, beta[:21], predicted, vector, correlated)
    np.testing.assert_allclose(predicted, z[:, chosen] @ beta[:21])
    np.testing.assert_allclose(correlated, z[:, chosen].T @ vector)


def survival_table(rng, n, times=6):
    stop = rng.integers(1, times + 1, n)
    return (
        np.c_[stop - rng.integers(1, times, n), stop, rng.random(n) < 0.7, np.arange(n) % 2] * 1.0
    )


def some_response(name, rng, weights):
    y, offset = rng.dirichlet(np.ones(3), 21), rng.normal(size=(21, 3))
    if name in KINDS:
        return response.named_response(KINDS[name], y[:, 0].copy(), weights, offset[:, 0], True)
    if name == "probit":
        terms = pyrglm.families.binomial("probit").terms
        return response.called_response(terms, 0.0, y[:, 0], weights, offset[:, 0])
    if name == "multinomial":
        return response.multinomial_response(y, weights, offset, True)
    if name == "mgaussian":
        return response.gaussian_responses(y, weights, True)
    return response.cox_response(survival_table(rng, 21), weights, offset[:, 0], name == "efron")


@pytest.mark.parametrize("name", [*KINDS, "probit", "multinomial", "mgaussian", "breslow", "efron"])
def test_a_family_has_the_derivatives_of_its_loss(name):
    rng = np.random.default_rng(1)
    posed = some_response(name, rng, rng.dirichlet(np.ones(21)))
    eta, way = rng.normal(size=(2, posed.rows))
    here, above, below = eta.copy(), eta + 1e-5 * way, eta - 1e-5 * way
    value, up, down = (posed.differentiate(point)[0] for point in (here, above, below))
    assert value > posed.saturated
    assert here @ way == pytest.approx((up - down) / 2e-5, rel=1e-7)
    bend(posed.family, eta, np.empty(posed.curvature_size), way)
    np.testing.assert_allclose(way, (above - below) / 2e-5, atol=1e-8)


@pytest.mark.parametrize("name", KINDS)
def test_a_named_family_knows_its_null_and_saturated_models(name):
    rng = np.random.default_rng(1)
    y, weights = rng.random(21), rng.dirichlet(np.ones(21))
    links = {"gaussian": y, "binomial": np.log(y / (1 - y)), "poisson": np.log(y)}
    posed = response.named_response(KINDS[name], y, weights, links[name], False)
    assert posed.differentiate(np.zeros(24))[0] == pytest.approx(posed.saturated, abs=1e-14)
    posed = response.named_response(KINDS[name], y, weights, None, True)
    posed.differentiate(derivative := posed.null_predictor())
    assert abs(derivative.sum()) < 1e-15


@pytest.mark.parametrize("efron", [False, True])
@pytest.mark.parametrize("spread", [1, 40, 5000])
def test_cox_loses_no_digits_however_the_risks_differ(efron, spread):
    rng = np.random.default_rng(spread)
    table, weights = survival_table(rng, 200, 40), rng.integers(0, 3, 200) / 200
    eta = spread * rng.normal(size=200)
    value, gradient = cox_terms(table, weights, efron, eta[:, None])
    posed = response.cox_response(table, weights, None, efron)
    assert posed.differentiate(eta)[0] == pytest.approx(value[0], rel=1e-12)
    np.testing.assert_allclose(eta, gradient[:, 0], atol=1e-13)


def test_risk_sets_take_a_few_nodes_a_row():
    table = survival_table(np.random.default_rng(0), 20_000, 10**6)
    weights = np.full(20_000, 1 / 20_000)
    assert len(cox.cox(table, weights, None, False).sets.left) < 5 * 20_000
    table[:, 0] = -np.inf
    assert len(cox.cox(table, weights, None, False).sets.left) < 20_000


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
