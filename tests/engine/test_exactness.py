"""Every path is optimal to 1e-6, whichever way the engine goes about it."""

import numpy as np
import pytest
from scipy import sparse

import pyrglm
from pyrglm.designs import dense
from pyrglm.solver import forms, ridge, score_bounds
from pyrglm.solver.walker import Walker
from tests.engine.problems import FAMILIES, MORE_FAMILIES, problem, random_call


def assert_optimal(fit, x, y, limit=1e-6):
    assert fit.jerr == 0
    assert fit.verify(x, y)["kkt"].max() <= limit


def assert_same_path(fit, other, limit=1e-5):
    np.testing.assert_allclose(fit.lambda_, other.lambda_, rtol=1e-9)
    expected = other.beta.toarray()
    np.testing.assert_allclose(fit.beta.toarray(), expected, atol=limit * abs(expected).max())


@pytest.mark.parametrize("seed", [*range(300), 5973])
def test_random_calls_are_optimal(seed):
    x, y, options = random_call(seed)
    assert_optimal(pyrglm.glmnet(x, y, **options), x, y)


@pytest.mark.parametrize("seed", [*range(1000, 1100), 5019, 5350, 5522, 5666])
def test_random_calls_of_the_other_families_are_optimal(seed):
    x, y, options = random_call(seed, MORE_FAMILIES)
    assert_optimal(pyrglm.glmnet(x, y, **options), x, y)


@pytest.mark.parametrize("seed", [21, 27, 67, 95, 119, 125, 129, 137])
def test_groups_in_tiny_boxes_need_no_careful_form(seed, monkeypatch):
    monkeypatch.setattr("pyrglm.solver.walker.LARGEST_MATRIX", 0)
    x, y, options = random_call(seed, ("grouped", "mgaussian"))
    options |= {"lower_limits": [-0.05, 0, -np.inf][seed % 3], "upper_limits": 0.1}
    x = x * 10.0 ** np.random.default_rng(seed).integers(-3, 2, x.shape[1])
    assert_optimal(pyrglm.glmnet(x, y, **options), x, y)


def test_a_shift_of_the_classes_off_a_limit_stays_optimal():
    x, y, options = random_call(9298, MORE_FAMILIES + FAMILIES)
    assert_optimal(pyrglm.glmnet(x, y, **options), x, y)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("alpha", [1, 0.5, 0.02, 0])
@pytest.mark.parametrize(("n", "p"), [(2500, 60), (250, 250), (150, 3000)])
def test_equicorrelated_columns(family, alpha, n, p):
    x, y = problem(family, n, p, "equicorrelated")
    assert_optimal(pyrglm.glmnet(x, y, family=family, alpha=alpha), x, y)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("form", ["rough gram", "dual", "residual", "conjugate"])
def test_each_form_finds_the_same_path(family, form, monkeypatch):
    x, y = problem(family, 160, 400, "sparse")
    options = {"family": family, "alpha": 0.3, "nlambda": 30, "upper_limits": 0.5}
    used = []

    def fit(x, form):
        monkeypatch.setattr(forms, "choose_form", lambda *_: used.append(form) or form)
        monkeypatch.setattr("pyrglm.solver.walker.LARGEST_MATRIX", 0)
        return pyrglm.glmnet(x, y, **options)

    path = fit(x if form == "residual" else x.toarray(), form)
    assert_optimal(path, x, y)
    assert_same_path(path, fit(x.toarray(), "careful gram"))
    assert set(used) == {form, "careful gram"}


def test_slow_conjugate_gradients_give_way_to_the_dual_form(monkeypatch):
    x, y = problem("gaussian", 60, 900, "equicorrelated")
    choose, used = forms.choose_form, []
    monkeypatch.setattr(
        forms, "choose_form", lambda *given: used.append(choose(*given)) or used[-1]
    )
    monkeypatch.setattr(forms, "_MOST_RIDGE_PRODUCTS", 10)
    assert_optimal(pyrglm.glmnet(x, y, alpha=0.02), x, y)
    assert used[used.index("conjugate") + 1 :] == ["dual"] * used.count("dual") != []


def test_conjugate_gradients_give_way_to_a_factor_within_a_walk(monkeypatch):
    x, y = problem("binomial", 60, 300, "equicorrelated")
    fall_back, falls = Walker.fall_back, []
    monkeypatch.setattr(Walker, "fall_back", lambda self: falls.append(1) or fall_back(self))
    monkeypatch.setattr(forms, "choose_form", lambda *_: "conjugate")
    monkeypatch.setattr(forms, "most_products", lambda held: 20 if not falls else 10**9)
    assert_optimal(pyrglm.glmnet(x, y, family="binomial"), x, y)
    assert falls == [1]


@pytest.mark.parametrize("family", FAMILIES)
def test_c_order_read_in_place_gives_the_same_path(family, monkeypatch):
    x, y = problem(family, 2100, 200)
    gathered = pyrglm.glmnet(x, y, family=family, dfmax=60)
    monkeypatch.setattr(dense.DenseDesign, "_may_copy", lambda *_: False)
    assert_same_path(pyrglm.glmnet(x, y, family=family, dfmax=60), gathered)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("free", [0, 2])
def test_ridge_on_few_directions_is_ridge(family, free, monkeypatch):
    x, y = problem(family, 60, 500)
    rng = np.random.default_rng(1)
    factors = np.r_[np.zeros(free), rng.uniform(0.5, 2, 500 - free)]
    options = {"family": family, "alpha": 0, "penalty_factor": factors, "exclude": [7]}
    options["weights"] = rng.integers(0, 4, 60)
    reductions, reduce = [], ridge._reduce
    monkeypatch.setattr(ridge, "_reduce", lambda *a: reductions.append(reduce(*a)) or reductions[0])
    narrow = pyrglm.glmnet(x, y, **options)
    assert reductions[0].x.shape[1] <= 60
    assert_optimal(narrow, x, y)
    monkeypatch.setattr(ridge, "_reduce", lambda *_: None)
    assert_same_path(narrow, pyrglm.glmnet(x, y, **options))


@pytest.mark.parametrize("order", "CF")
def test_bounded_scores_miss_no_column(order, monkeypatch):
    x, y = problem("gaussian", 100, 6000)
    x, doubts, in_doubt = np.asarray(x, order=order), [], score_bounds.Scorer._in_doubt
    spy = lambda *a: doubts.append(in_doubt(*a)) or doubts[-1]  # noqa: E731
    monkeypatch.setattr(score_bounds.Scorer, "_in_doubt", spy)
    assert_optimal(pyrglm.glmnet(x, y), x, y)
    assert np.median([len(doubt) for (doubt,) in doubts]) < 300


@pytest.mark.parametrize("outlier", [0, 1e9])
def test_folds_that_share_a_gram_matrix_are_their_own_fits(outlier):
    x, y = problem("gaussian", 3000, 30)
    x[0, 3] += outlier  # leaves one training set far from the overall mean
    weights, foldid = np.random.default_rng(2).exponential(size=3000), np.arange(3000) % 4
    lambdas = [0.3, 0.01, 0.001]
    cv = pyrglm.cv_glmnet(x, y, weights=weights, foldid=foldid, lambda_=lambdas, keep=True)
    for fold in range(4):
        train = foldid != fold
        own = pyrglm.glmnet(x[train], y[train], weights=weights[train], lambda_=lambdas)
        np.testing.assert_allclose(cv.fit_preval[~train], own.predict(x[~train]), 1e-7, 1e-7)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("kind", ["independent", "sparse"])
def test_a_tight_tolerance_is_met(family, kind):
    x, y = problem(family, 600, 150, kind)
    fit = pyrglm.glmnet(x, y, family=family, kkt_tol=1e-10, lambda_min_ratio=0.05)
    assert_optimal(fit, x, y, 1e-10)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_first_solution_is_exactly_null(family):
    x, y = problem(family, 700, 2000, "sparse")
    assert pyrglm.glmnet(x, y, family=family, lambda_min_ratio=0.5).df[0] == 0


@pytest.mark.parametrize("family", FAMILIES)
def test_dfmax_keeps_the_first_model_above_it(family):
    x, y = problem(family, 200, 40)
    df = pyrglm.glmnet(x, y, family=family).df
    limit = df[12]
    assert list(pyrglm.glmnet(x, y, family=family, dfmax=limit).df) == list(
        df[: np.argmax(df > limit) + 1]
    )


def test_limits_that_leave_nothing_to_fit():
    x, y = problem("gaussian", 50, 5)
    fit = pyrglm.glmnet(x, y, lower_limits=0, upper_limits=0)
    assert fit.beta.nnz == 0
    np.testing.assert_allclose(fit.a0, y.mean())


def test_sparse_columns_with_huge_means():
    x, y = problem("binomial", 600, 80, "sparse")
    full = np.random.default_rng(3).integers(0, 5, size=(600, 1)) + y[:, None]
    near, far = (sparse.hstack([x, full + shift], format="csc") for shift in (1, 1e9))
    assert_same_path(*(pyrglm.glmnet(z, y, family="binomial", nlambda=20) for z in (far, near)))
