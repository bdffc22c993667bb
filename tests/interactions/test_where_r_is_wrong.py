"""Each case in which R's glinternet misses its optimum, crashes or returns nonsense."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyrglm
from pyrglm.solver import forms, walker
from tests.interactions.problems import LEVELS, SHORT, column_pairs, reference_kkt, small

X, Y = small()


def test_the_first_lambda_is_fitted_on_a_users_grid_and_in_each_fold():
    grid = [0.05, 0.04]
    cv = pyrglm.cv_glinternet(X, Y, LEVELS, 3, grid, seed=1)
    assert reference_kkt(cv.glinternet_fit, X, Y) <= 1e-6
    longer = pyrglm.cv_glinternet(X, Y, LEVELS, 3, [9, *grid], seed=1)
    assert_allclose(cv.cv_err, longer.cv_err[1:], rtol=1e-5)
    assert cv.cv_err[0] < 0.9 * longer.cv_err[0]


def test_the_binomial_intercept_is_solved():
    x, y = small("binomial")
    fit = pyrglm.glinternet(x, y, LEVELS, family="binomial", tol=1e-9, **SHORT)
    assert np.abs((y[:, None] - fit.fitted).sum(axis=0)).max() < 1e-7


@pytest.mark.parametrize("path", [{"n_lambda": 5}, {"lambda_": 1e-3}])
def test_long_steps_where_a_kind_of_pair_is_empty(path):
    fit = pyrglm.glinternet(X, Y, LEVELS, interaction_candidates=[0], **path)
    assert reference_kkt(fit, X, Y, interaction_candidates=[0]) <= 1e-6


def test_screen_limit_does_not_depend_on_rounding_and_obeys_the_candidates():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(80, 12))
    y = x[:, :8] @ np.linspace(2, 3, 8) + x[:, 0] * x[:, 1] + rng.normal(size=80)
    loose, tight = (pyrglm.glinternet(x, y, 1, screen_limit=2, tol=tol) for tol in (1e-5, 1e-11))
    assert len(loose.active_set[20].cont) > 2
    assert_allclose(loose.fitted, tight.fitted, atol=1e-4)
    led = pyrglm.glinternet(x, y, 1, screen_limit=2, interaction_candidates=[7])
    assert column_pairs(led, -1)
    assert all(7 in pair for pair in column_pairs(led, -1))


def test_num_to_find_trims_every_field():
    fit = pyrglm.glinternet(X, Y, LEVELS, num_to_find=3)
    counts = [len(column_pairs(fit, k)) for k in range(len(fit.lambda_))]
    assert max(counts[:-1]) < 3 <= counts[-1]
    assert len(fit.obj_value) == len(fit.betahat) == fit.fitted.shape[1] == len(counts) < 50
    assert len(repr(fit).splitlines()) == 3 + len(counts)
    assert fit.stop_reason == "num_to_find"


@pytest.mark.parametrize("code", [3, -1, 1.5])
def test_a_bad_level_code_is_named(code):
    x = X.copy()
    x[4, 1] = code
    message = f"level code {code} at row 4, column 1"
    with pytest.raises(ValueError, match=message):
        pyrglm.glinternet(x, Y, LEVELS)
    with pytest.raises(ValueError, match=message):
        pyrglm.glinternet(X, Y, LEVELS, **SHORT).predict(x)


@pytest.mark.parametrize("mean", [1e6, 1e8, 1e12])
def test_large_column_means_cost_no_digits(mean):
    near = (X * 64).round() / 64
    far = near + mean * (LEVELS == 1)
    fit = pyrglm.glinternet(far, Y, LEVELS, **SHORT)
    assert_allclose(fit.predict(far), pyrglm.glinternet(near, Y, LEVELS, **SHORT).fitted, atol=1e-9)
    assert fit.verify(far, Y).kkt.max() <= 1e-6


def test_what_r_fails_on_obscurely_is_fitted():
    assert len(pyrglm.glinternet(X, Y, LEVELS, n_lambda=1).lambda_) == 1
    one_mixed = pyrglm.glinternet(X[:, :2], Y, LEVELS[:2], interaction_candidates=[0], **SHORT)
    assert column_pairs(one_mixed, -1) == {frozenset((0, 1))}
    cv = pyrglm.cv_glinternet(X[:11], Y[:11], LEVELS, seed=3, **SHORT)
    assert 1 in np.bincount(cv.foldid)
    assert cv.n_folds == len(set(cv.foldid)) < 10
    assert np.isfinite(cv.cv_err_std).all()


@pytest.mark.parametrize(
    ("x", "y", "pairs", "message"),
    [
        (np.where(X[2, 4] == X, np.nan, X), Y, None, r"missing value \(NaN\) at row 2, column 4"),
        (X, Y, [[0, 1], [2, 3], [1, 0]], r"repeats the pair \(0, 1\), in rows 0 and 2"),
        (X, Y, [[0, 1], [2, 2]], r"\(2, 2\), which pairs a column with itself"),
        (X, 0 * Y, None, "y is constant"),
    ],
)
def test_what_r_accepts_in_silence_is_an_error(x, y, pairs, message):
    with pytest.raises(ValueError, match=message):
        pyrglm.glinternet(x, y, LEVELS, interaction_pairs=pairs)


def test_max_iter_cuts_nothing_short_and_a_fit_that_fails_warns(monkeypatch):
    assert pyrglm.glinternet(X, Y, LEVELS, max_iter=1, **SHORT).verify(X, Y).kkt.max() <= 1e-6
    monkeypatch.setattr(forms, "patience", lambda held: 0)
    monkeypatch.setattr(walker, "_GROUP_FALLBACKS", ())
    with pytest.warns(pyrglm.ConvergenceWarning, match="did not converge"):
        assert pyrglm.glinternet(X, Y, LEVELS, **SHORT).stop_reason == "not converged"
