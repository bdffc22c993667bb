"""The right value in each case where R's SGL or standGL gives a wrong one."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyrglm
from tests.groups.sgl_problems import INDEX, model, response, small

SHUFFLE = [4, 0, 5, 2, 1, 3]


def test_the_logit_intercept_matches_the_mean():
    x, y = small("logit")
    y[:25] = 0
    fit = pyrglm.sgl(x, y, INDEX, "logit")
    assert_allclose(fit.predict(x).mean(axis=0), y.mean(), atol=1e-8)
    z = (x - fit.x_transform.x_means) / fit.x_transform.x_scale
    assert_allclose(fit.intercept + z @ fit.beta, fit.predict(x, type="link"), atol=1e-12)


@pytest.mark.parametrize("kind", ["linear", "logit", "cox", "stand linear"])
def test_no_fit_stops_short_or_misses_a_group(kind):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(40, 12)) + rng.normal(size=(40, 1))
        y = response(kind, x[:, 0] - x[:, 5], rng)
        assert model(kind)(x, y, np.arange(12) // 3, nlam=20).verify(x, y)["kkt"].max() <= 1e-6


@pytest.mark.parametrize("kind", ["linear", "stand linear", "stand ridge"])
def test_the_order_of_the_columns_does_not_matter(kind):
    (x, y), fit = small(kind), model(kind, cv=True)
    usual, shuffled = fit(x, y, INDEX), fit(x[:, SHUFFLE], y, np.take(INDEX, SHUFFLE))
    assert_allclose(shuffled.r_squared, usual.r_squared, atol=1e-6)
    assert_allclose(shuffled.fit.beta, usual.fit.beta[SHUFFLE], atol=1e-5)


def test_rows_censored_at_an_event_time_are_at_risk_and_are_not_events():
    x, y = small("cox")
    y[:3], y[3] = [1, 0], [1, 1]
    folds = np.arange(80) % 4
    cv = pyrglm.cv_sgl(x, y, INDEX, "cox", foldid=folds, lambdas=[9, 0.005])
    backwards = pyrglm.sgl(x[::-1], y[::-1], INDEX, "cox", lambdas=[9, 0.005])
    assert_allclose(backwards.beta, cv.fit.beta, atol=1e-6)

    def at_zero(y):
        return y[:, 1] @ np.log((y[:, 0] >= y[:, :1]).sum(axis=1))

    assert_allclose(cv.lldiff[0], sum(at_zero(y) - at_zero(y[folds != k]) for k in range(4)))


@pytest.mark.parametrize("seed", range(5))
def test_lambda_max_at_two_thirds_with_groups_of_four(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(30, 8)), rng.normal(size=30)
    fit = pyrglm.sgl(x, y, np.arange(8) // 4, alpha=2 / 3, nlam=2, min_frac=1 - 1e-4)
    assert (fit.df > 0).tolist() == [False, True]
    assert fit.verify(x, y)["kkt"].max() <= 1e-6


@pytest.mark.parametrize("count", [3, 25])
def test_lambdas_of_any_length(count):
    (x, y), lambdas = small("logit"), np.geomspace(0.02, 0.002, count)
    assert pyrglm.sgl(x, y, INDEX, "logit", lambdas=lambdas).beta.shape == (6, count)
    assert pyrglm.cv_sgl(x, y, INDEX, "logit", lambdas=lambdas, seed=1).lldiff.shape == (count,)


def test_the_fit_of_a_cv_predicts_and_a_constant_column_gets_zero():
    x, y = small("linear")
    x[:, 3] = 0.1
    fit = pyrglm.cv_sgl(x, y, INDEX, seed=1).fit
    assert_allclose(fit.predict(x), pyrglm.sgl(x, y, INDEX, min_frac=0.05).predict(x))
    assert not fit.beta[3].any()


def test_stand_gl_logit_is_on_the_scale_of_x_and_its_path_heeds_is_pen():
    x, y = small("logit")
    fit = pyrglm.stand_gl(y, x, INDEX, "logit", lam_path=[1, 0])
    assert_allclose(x.T @ (y - 1 / (1 + np.exp(-x @ fit.beta[:, 1]))), 0, atol=1e-7)
    projections = [np.linalg.qr(part)[0].T @ (y - 0.5) for part in np.split(x, [2, 5], axis=1)]
    entries = [np.linalg.norm(part) / np.sqrt(len(part)) for part in projections]
    assert entries[0] > max(entries[1:])
    first = pyrglm.stand_gl(y, x, INDEX, "logit", is_pen=[0, 1, 1]).lam_path[0]
    assert_allclose(first, max(entries[1:]))


def test_cv_stand_gl_scores_both_classes_at_the_given_lambdas():
    x, y = small("logit")
    cv = pyrglm.cv_stand_gl(y, x, INDEX, "logit", lam_path=[100, 1], seed=1)
    assert cv.lambdas.tolist() == [100, 1]
    assert_allclose(cv.cv_neg_ll[0], 80 * np.log(2))


def test_folds_leave_the_intercept_unpenalised():
    x, y = small("linear")
    options = {"is_pen": [0, 1, 1, 1], "lam_path": [1e3], "seed": 1}
    cv = pyrglm.cv_stand_gl(y + 5, np.c_[np.ones(80), x], [0, *INDEX], **options)
    means = np.array([y[cv.foldid != fold].mean() for fold in cv.foldid])
    assert_allclose(cv.cv_neg_ll, np.square(y - means).sum() / 2)


@pytest.mark.parametrize("n", [52, 57])
def test_every_row_is_held_out_once(n):
    x, y = small("linear", n)
    cv = pyrglm.cv_stand_gl(y, x, INDEX, lam_path=[1e3], seed=1)
    assert np.bincount(cv.foldid).tolist() == [0] + [5] * (60 - n) + [6] * (n - 50)
    assert_allclose(cv.cv_neg_ll, y @ y / 2)


@pytest.mark.parametrize("kind", ["stand linear", "stand logit", "stand ridge"])
def test_a_rank_deficient_group_is_fitted(kind):
    x, y = small(kind)
    x = np.c_[x, x[:, 0]]
    fit = model(kind)(x, y, [*INDEX, 1])
    assert fit.verify(x, y)["kkt"].max() <= 1e-6
    assert fit.beta[0, -1] != 0
    assert_allclose(fit.beta[0], fit.beta[6])
