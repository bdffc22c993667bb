"""`sgl` and `stand_gl` reach their optima, and mean what their objectives say."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyrglm
from tests.groups.sgl_problems import INDEX, KINDS, model, small


@pytest.mark.parametrize("kind", KINDS)
def test_verify_notices_other_data(kind):
    x, y = small(kind)
    fit = model(kind)(x, y, INDEX)
    x[:, 0] *= 1 + 0.01 * np.cos(np.arange(80))
    assert fit.verify(x, y)["kkt"].iloc[-1] > 1e-4


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(
    ("kind", "family"), [("linear", "gaussian"), ("logit", "binomial"), ("cox", "cox")]
)
def test_alpha_one_is_glmnet(kind, family, standardize):
    x, y = small(kind)
    if kind == "cox":
        y[y[:, 0].argmin(), 1] = 1  # so that every row counts
    shared = {"weights": 1 + np.arange(80) % 3, "offset": np.cos(np.arange(80)) / 3}
    fit = pyrglm.sgl(x, y, INDEX, kind, alpha=1, standardize=standardize, **shared)
    lambdas = fit.lambdas * (np.sqrt(shared["weights"].sum()) if standardize else 1)
    lasso = pyrglm.glmnet(x, y, family, lambda_=lambdas, standardize=standardize, **shared)
    assert_allclose(fit.coef(), lasso.coef(), atol=2e-6)


def test_groups_of_one_with_an_intercept_are_glmnet():
    x, y = small("linear")
    design = np.c_[np.ones(80), x - x.mean(axis=0)]
    fit = pyrglm.stand_gl(y, design, range(7), is_pen={0: 0})
    lasso = pyrglm.glmnet(x, y, lambda_=fit.lam_path / np.sqrt(80))
    assert_allclose(fit.beta[1:], lasso.beta.toarray(), atol=1e-6)


def test_the_objectives_are_those_stated():
    x, y = small("linear")
    fit, roots = pyrglm.sgl(x, y, INDEX, alpha=0.4), np.sqrt([2, 3, 1])
    z = (x - x.mean(axis=0)) / np.linalg.norm(x - x.mean(axis=0), axis=0)
    assert_allclose(fit.predict(x), fit.intercept + z @ fit.beta, atol=1e-12)
    norms = [np.linalg.norm(part, axis=0) for part in np.split(fit.beta, [2, 5])]
    penalty = 0.4 * np.abs(fit.beta).sum(axis=0) + 0.6 * roots @ norms
    loss = np.square(y[:, None] - fit.predict(x)).mean(axis=0) / 2
    assert_allclose(fit.verify(x, y)["objective"], loss + fit.lambdas * penalty)

    fit = pyrglm.stand_gl(y, x, INDEX)
    parts = [np.equal(INDEX, g) for g in (1, 2, 3)]
    norms = [np.linalg.norm(x[:, part] @ fit.beta[part], axis=0) for part in parts]
    loss = np.square(y[:, None] - x @ fit.beta).sum(axis=0) / 2
    assert_allclose(fit.verify(x, y)["objective"], loss + fit.lam_path * (roots @ norms))


def test_ridge_is_the_fixed_point_of_its_update_even_for_wide_groups():
    rng = np.random.default_rng(0)
    x, y, index = rng.normal(size=(12, 35)), rng.normal(size=12), np.repeat([0, 1, 2], [20, 12, 3])
    fit = pyrglm.stand_gl(y, x, index, "ridge", alpha=0.6, nlam=5, thresh=1e-10)
    assert fit.ngroups[-1] > 1
    for lam, beta in zip(fit.lam_path, fit.beta.T, strict=True):
        for own in (index == g for g in range(3)):
            part = x[:, own]
            ridge = np.linalg.solve(part.T @ part + 0.4 * lam * np.eye(own.sum()), part.T)
            u = ridge @ (y - x[:, ~own] @ beta[~own])
            share = 1 - 0.6 * lam * np.sqrt(np.trace(part @ ridge)) / np.linalg.norm(part @ u)
            assert_allclose(beta[own], u * max(share, 0), atol=1e-8)


def test_ridge_with_alpha_one_is_linear():
    x, y = small("linear")
    ridge, linear = (pyrglm.stand_gl(y, x, INDEX, name, alpha=1) for name in ("ridge", "linear"))
    assert_allclose(ridge.beta, linear.beta, atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_a_weight_repeats_a_row(kind):
    x, y = small(kind)
    counts = np.arange(80) % 3
    weighted = model(kind)(x, y, INDEX, weights=counts)
    repeated = model(kind)(x.repeat(counts, axis=0), y.repeat(counts, axis=0), INDEX)
    assert_allclose(weighted.lambdas, repeated.lambdas)
    assert_allclose(weighted.beta, repeated.beta, atol=1e-5)


def test_cox_leaves_early_censored_rows_out_of_its_divisor():
    x, y = small("cox")
    fit = pyrglm.sgl(x, y, INDEX, "cox", standardize=False)
    x, y = np.r_[x, x[:9]], np.r_[y, [[0.5, 0]] * 9]
    more = pyrglm.sgl(x, y, INDEX, "cox", standardize=False)
    assert_allclose(more.lambdas, fit.lambdas)
    assert_allclose(more.beta, fit.beta, atol=1e-6)


def test_cox_with_strata_and_late_entry():
    x, y = small("cox")
    rows = np.arange(80)
    y = pyrglm.surv(y[:, 0] * (rows % 2) / 2, y[:, 0], y[:, 1], strata=rows % 3)
    assert pyrglm.cv_sgl(x, y, INDEX, "cox", seed=1).verify(x, y)["kkt"].max() <= 1e-6


@pytest.mark.parametrize("kind", KINDS)
def test_given_lambdas_keep_their_order(kind):
    x, y = small(kind)
    usual, order = model(kind, cv=True)(x, y, INDEX), [3, 7, 0, 5, 1, 6, 2, 4]
    name = "lam_path" if kind.startswith("stand") else "lambdas"
    given = model(kind, cv=True)(x, y, INDEX, **{name: usual.lambdas[order]})
    assert_array_equal(given.lambdas, usual.lambdas[order])
    assert_allclose(given.fit.beta, usual.fit.beta[:, order], atol=1e-6)
    assert (given.lambda_min, given.lambda_1se) == (usual.lambda_min, usual.lambda_1se)
    assert_allclose(given.predict(x), usual.predict(x), atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_a_tight_threshold_tightens_and_loose_limits_do_nothing(kind):
    x, y = small(kind)
    assert model(kind)(x, y, INDEX, thresh=1e-18).verify(x, y)["kkt"].max() <= 1e-10
    assert model(kind)(x, y, INDEX, thresh=0.5, maxit=1).verify(x, y)["kkt"].max() <= 1e-6


def test_is_pen_goes_by_first_appearance_or_by_label():
    x, y = small("linear")
    index = ["z", "z", "a", "a", "m", "z"]
    for is_pen in ([0, 1, 1], {"z": 0}):
        fit = pyrglm.stand_gl(y, x, index, is_pen=is_pen, lam_path=[1e3])
        assert (fit.beta[:, 0] != 0).tolist() == [label == "z" for label in index]
        assert fit.is_pen.tolist() == [0, 1, 1]
    with pytest.raises(ValueError, match="is_pen has 2 values, but there are 3 groups"):
        pyrglm.stand_gl(y, x, index, is_pen=[0, 1])
    with pytest.raises(ValueError, match="is_pen has 'q', which is not a group"):
        pyrglm.stand_gl(y, x, index, is_pen={"q": 0})


@pytest.mark.parametrize("family", ["linear", "ridge"])
def test_with_nothing_penalised_the_fit_is_least_squares(family):
    x, y = small("linear")
    fit = pyrglm.stand_gl(y, x, INDEX, family, is_pen=[0, 0, 0])
    assert fit.lam_path.tolist() == [0]
    assert_allclose(fit.coef(), np.linalg.lstsq(x, y, None)[0], atol=1e-8)
