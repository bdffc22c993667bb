"""Several responses, Cox and Python families reach the same optimum by every route."""

import numpy as np
import pytest

import pyrglm
from pyrglm.solver import forms, ridge, score_bounds
from tests.engine.problems import family_options, problem
from tests.engine.test_exactness import assert_optimal
from tests.memory import peak_bytes


def posed(family, n, p, kind="independent"):
    return *problem(family, n, p, kind), family_options(np.random.default_rng(0), family)


@pytest.mark.parametrize(
    ("family", "routes"),
    [
        ("multinomial", ["rough gram", "conjugate"]),
        ("cox", ["rough gram", "conjugate"]),
        ("grouped", ["stored", "conjugate"]),
        ("mgaussian", ["stored", "conjugate"]),
    ],
)
def test_each_form_finds_the_same_path(family, routes, monkeypatch):
    x, y, options = posed(family, 160, 200, "equicorrelated")
    options |= {"alpha": 0.5, "nlambda": 20, "upper_limits": 0.1, "lambda_min_ratio": 0.05}
    monkeypatch.setattr("pyrglm.solver.walker.LARGEST_MATRIX", 0)
    predictions = []
    for form in routes:
        monkeypatch.setattr(forms, "choose_form", lambda *_, form=form: form)
        assert_optimal(fit := pyrglm.glmnet(x, y, **options), x, y)
        predictions.append(fit.predict(x))
    np.testing.assert_allclose(*predictions, atol=1e-4)


@pytest.mark.parametrize("family", ["multinomial", "grouped", "mgaussian", "cox"])
def test_ridge_on_few_directions_is_ridge(family, monkeypatch):
    x, y, options = posed(family, 60, 200)
    options |= {"alpha": 0, "nlambda": 10, "penalty_factor": np.r_[0, np.linspace(0.5, 2, 199)]}
    traced, trace = [], ridge.trace
    monkeypatch.setattr(ridge, "trace", lambda *a: traced.append(trace(*a)) or traced[0])
    assert_optimal(pyrglm.glmnet(x, y, **options), x, y)
    assert traced[0] is not None


@pytest.mark.parametrize("family", ["multinomial", "mgaussian"])
def test_bounded_scores_miss_no_variable(family, monkeypatch):
    x, y, options = posed(family, 60, 4000)
    doubts, in_doubt = [], score_bounds.Scorer._in_doubt
    spy = lambda *a: doubts.append(in_doubt(*a)) or doubts[-1]  # noqa: E731
    monkeypatch.setattr(score_bounds.Scorer, "_in_doubt", spy)
    assert_optimal(pyrglm.glmnet(x, y, lambda_min_ratio=0.1, **options), x, y)
    assert np.median([len(doubt[0]) for doubt in doubts]) < 400


def test_cox_follows_a_perfect_order_of_the_times_without_overflow():
    x = np.random.default_rng(0).normal(size=(200, 3))
    y = pyrglm.surv(x[:, 0].argsort().argsort() + 1, np.ones(200))
    fit = pyrglm.glmnet(x, y, family="cox", lambda_=np.logspace(0, -4, 30))
    assert_optimal(fit, x, y)
    assert np.ptp(fit.predict(x)[:, -1]) > 1500


@pytest.mark.parametrize("family", ["binomial", "multinomial", "cox"])
def test_refits_of_separated_data_stay_finite(family):
    x, y, options = posed(family, 50, 120)
    relaxed = pyrglm.glmnet(x, y, nlambda=15, relax=True, **options).relaxed
    assert relaxed.dev_ratio[-1] > 0.999
    assert relaxed.kkt.max() <= 1e-6


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_an_error_in_a_python_family_reaches_the_caller(error):
    x, y = problem("gamma", 50, 5)

    def variance(mu):
        if np.ptp(mu) > 1:  # well down the path
            raise error
        return mu**2

    family = pyrglm.families.Family("mine", "log", variance, pyrglm.families.gamma().dev_resids)
    with pytest.raises(error):
        pyrglm.glmnet(x, y, family=family)


def test_a_few_columns_of_a_wide_x_need_no_large_gram_matrix():
    x, y = problem("gaussian", 30, 5000)
    peak, fit = peak_bytes(lambda: pyrglm.glmnet(x, y, exclude=range(10, 5000)))
    assert peak < 5 * x.nbytes
    assert_optimal(fit, x, y)


def test_many_responses_need_no_matrix_over_all_coefficients():
    x, _ = problem("gaussian", 400, 150)
    y = x[:, :100] + np.random.default_rng(0).normal(size=(400, 100))
    peak, fit = peak_bytes(lambda: pyrglm.glmnet(x, y, family="mgaussian", nlambda=4))
    assert peak < (150 * 100) ** 2
    assert_optimal(fit, x, y)
