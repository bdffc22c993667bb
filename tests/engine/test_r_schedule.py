"""solver="r": R's recorded digits, and what must hold on any data."""

import numpy as np
import pytest
from scipy import sparse

import pyrglm
from pyrglm.progress import Progress
from pyrglm.schedule import path as schedule_path
from pyrglm.warn import ConvergenceWarning
from tests.engine.problems import response
from tests.memory import peak_bytes

MODELS = {
    "gaussian": {},
    "naive": {"type_gaussian": "naive", "alpha": 0.5},
    "binomial": {"family": "binomial"},
    "modified Newton": {"family": "binomial", "type_logistic": "modified_Newton"},
    "poisson": {"family": "poisson", "alpha": 0.5},
    "mgaussian": {"family": "mgaussian", "lower_limits": -0.2, "upper_limits": 0.3},
    "multinomial": {"family": "multinomial", "alpha": 0.7},
    "grouped": {"family": "multinomial", "type_multinomial": "grouped"},
    "breslow": {"family": "cox"},
    "efron": {"family": "cox", "cox_ties": "efron"},
    "probit": {"family": pyrglm.families.binomial(link="probit"), "nlambda": 20},
}

# From glmnet 5.0 on `data(model)`: the path's length, `npasses`, and the last solution's sum of
# absolute coefficients.
RECORDED = {
    "gaussian": (66, 370, 1.515846127004),
    "naive": (67, 368, 1.515127070535),
    "binomial": (57, 368, 1.942470715388),
    "modified Newton": (57, 390, 1.942076323212),
    "poisson": (65, 514, 0.9036082647193),
    "mgaussian": (54, 305, 4.189354120747),
    "multinomial": (53, 1209, 2.273482882503),
    "grouped": (53, 2232, 2.731587127558),
    "breslow": (52, 406, 1.133707249599),
    "efron": (52, 406, 1.22217324922),
    "probit": (14, 191, 1.230048346263),
}


def data(model, n=120, p=9):
    """Correlated columns with many zeros, a response, and the model's options."""
    rng, options = np.random.default_rng([n, p]), MODELS[model]
    x = (rng.normal(size=(n, p)) + rng.normal(size=(n, 1)) + 0.5) * (rng.random((n, p)) < 0.8)
    family = options.get("family", "gaussian")
    several = x[:, :3] + 2 * rng.normal(size=(n, 3))
    if family == "mgaussian":
        return x, several, options
    if family == "multinomial":
        return x, several.argmax(axis=1), options
    if family == "cox":
        times = np.ceil(6 * rng.exponential(np.exp(-0.4 * x[:, 0])))
        return x, np.column_stack([times, rng.random(n) < 0.7]), options
    return x, response(rng, x, family if isinstance(family, str) else "binomial"), options


def as_r(x, y, **options):
    return pyrglm.glmnet(x, y, solver="r", **options)


def beta_of(fit):
    blocks = [fit.beta] if sparse.issparse(fit.beta) else fit.beta.values()
    return np.vstack([block.toarray() for block in blocks])


def assert_same_steps(fit, other, tolerance=1e-10):
    assert fit.npasses == other.npasses
    np.testing.assert_allclose(fit.lambda_, other.lambda_, rtol=tolerance)
    np.testing.assert_allclose(beta_of(fit), beta_of(other), atol=tolerance)


@pytest.mark.parametrize("model", MODELS)
def test_it_stops_where_r_stops_in_every_storage(model):
    x, y, options = data(model)
    length, passes, size = RECORDED[model]
    for stored in (x, np.asfortranarray(x), sparse.csc_array(x)):
        fit = as_r(stored, y, **options)
        assert (len(fit.lambda_), fit.npasses) == (length, passes)
        assert np.abs(beta_of(fit)[:, -1]).sum() == pytest.approx(size, rel=1e-10)


@pytest.mark.parametrize("model", MODELS)
def test_a_fold_takes_the_steps_of_its_own_rows(model):
    x, y, options = data(model)
    folds = np.arange(len(x)) % 3
    cv = pyrglm.cv_glmnet(x, y, foldid=folds, keep=True, solver="r", **options)
    fit = as_r(x[folds > 0], y[folds > 0], **options)
    inside = (cv.lambda_ <= fit.lambda_[0]) & (cv.lambda_ >= fit.lambda_[-1])
    expected = fit.predict(x[folds == 0], s=cv.lambda_[inside])
    np.testing.assert_allclose(cv.fit_preval[folds == 0][..., inside], expected, atol=1e-9)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("more", [{}, {"standardize": False}, {"lower_limits": 0}, {"alpha": 0}])
def test_kkt_is_the_accuracy_reached(model, more):
    x, y, options = data(model)
    fit = as_r(x * np.geomspace(0.2, 5, 9), y, **(options | more))
    verified = fit.verify(x * np.geomspace(0.2, 5, 9), y)["kkt"]
    assert verified.max() > 1e-5
    np.testing.assert_allclose(fit.kkt, verified, rtol=1e-4, atol=1e-8)


@pytest.mark.parametrize("model", [model for model in MODELS if model != "mgaussian"])
def test_tight_thresholds_reach_the_optimum(model):
    x, y, options = data(model)
    options = options | {"nlambda": 6, "lambda_min_ratio": 0.05}
    fit = as_r(x, y, thresh=1e-20, epsnr=1e-15, **options)
    assert fit.verify(x, y)["kkt"].max() < 1e-6


@pytest.mark.parametrize("model", ["gaussian", "poisson", "multinomial"])
def test_large_means_and_constant_columns_change_no_step(model):
    x, y, options = data(model)
    moved = as_r(x + np.geomspace(1, 1e6, 9), y, **options)
    assert_same_steps(moved, as_r(x, y, **options), 1e-7)
    x[:, 4] = 2.0
    assert_same_steps(as_r(x, y, **options), as_r(x, y, exclude=[4], **options))


@pytest.mark.parametrize("model", ["naive", "multinomial"])
def test_solutions_widen_as_columns_enter(model, monkeypatch):
    x, y, options = data(model)
    roomy = as_r(x, y, **options)
    monkeypatch.setattr(schedule_path, "_FIRST_ENTRIES", 100)
    assert_same_steps(as_r(x, y, **options), roomy, 0.0)


def test_ridge_starts_at_an_infinite_lambda_under_its_true_label():
    x, y, _ = data("gaussian")
    for nlambda in (1, 2, 5):
        fit = as_r(x, y, alpha=0, nlambda=nlambda)
        assert fit.lambda_[0] == pytest.approx(1000 * as_r(x, y).lambda_[0])
        assert 0 < np.abs(beta_of(fit)[:, 0]).max() < 1e-34


def test_a_coefficient_at_its_limit_can_end_the_path():
    x, _, _ = data("gaussian")
    fit = as_r(x, 5 * x[:, 0] + x[:, 1], upper_limits=0.01)
    assert (len(fit.lambda_), fit.stop_reason) == (5, "fdev")


@pytest.mark.parametrize("model", ["gaussian", "binomial", "grouped", "probit"])
def test_running_out_of_passes_keeps_the_path_so_far(model):
    x, y, options = data(model)
    with pytest.warns(ConvergenceWarning, match="ends after"):
        cut = as_r(x, y, maxit=60, **options)
    whole = beta_of(as_r(x, y, **options))
    assert 1 < len(cut.lambda_) < whole.shape[1]
    np.testing.assert_array_equal(beta_of(cut), whole[:, : len(cut.lambda_)])


@pytest.mark.parametrize("model", ["gaussian", "multinomial"])
def test_a_refit_that_runs_out_of_passes_is_empty_as_in_r(model):
    x, y, options = data(model)
    with pytest.warns(ConvergenceWarning, match="relaxed path"):
        fit = as_r(x, y, **(options | {"alpha": 0, "lambda_": 1e3, "maxit": 12, "relax": True}))
    assert beta_of(fit).any()
    assert not beta_of(fit.relaxed).any()


def test_cox_without_a_penalty_may_rest_at_a_limit():
    x, y, options = data("breslow")
    beta = beta_of(as_r(x, y, lambda_=0, lower_limits=0, **options))
    assert 0 < np.count_nonzero(beta) < 9


@pytest.mark.parametrize("family", ["binomial", "multinomial", "poisson"])
def test_separated_classes_and_huge_counts_stay_finite(family):
    x, _, _ = data("gaussian")
    y = np.exp(3 * x[:, 0]).round() if family == "poisson" else x[:, 0] > 0.5
    fit = as_r(x, y, family=family, lambda_=[1.0, 1e-2, 0.0])
    assert np.isfinite(beta_of(fit)).all()
    assert 0.999 < fit.dev_ratio[-1] <= 1


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_a_fold_with_a_constant_response_fits_its_intercept(family):
    x, folds = data("gaussian")[0], np.arange(120) % 3
    y = 2.0 + (folds == 0) * (x[:, 0] > 0)
    cv = pyrglm.cv_glmnet(x, y, family=family, foldid=folds, keep=True, solver="r")
    np.testing.assert_allclose(cv.fit_preval[folds == 0], 2 if family == "gaussian" else np.log(2))


@pytest.mark.parametrize("model", ["gaussian", "binomial", "breslow", "probit"])
def test_one_column_is_fitted_and_none_is_an_error(model):
    x, y, options = data(model)
    assert as_r(x[:, :1], y, **options).df[-1] == 1
    with pytest.raises(ValueError, match="constant or excluded"):
        as_r(np.ones_like(x), y, **options)


def test_what_cannot_be_matched_is_refused():
    x, y, options = data("probit")
    with pytest.raises(ValueError, match="sparse x with a penalty_factor of 0"):
        as_r(sparse.csc_array(x), y, penalty_factor=np.arange(9), **options)
    x, y, options = data("efron")
    with pytest.raises(ValueError, match="'efron' with weights of 0"):
        as_r(x, y, weights=np.arange(120), **options)


def test_sparse_x_stays_sparse():
    rng = np.random.default_rng(0)
    x = sparse.random_array((4000, 4000), density=0.002, format="csc", random_state=rng)
    y = response(rng, x, "gaussian")
    peak, _ = peak_bytes(
        lambda: as_r(x, y, nlambda=5, lambda_min_ratio=0.3, type_gaussian="covariance")
    )
    assert peak < 4000 * 4000 * 8 / 20


@pytest.mark.parametrize("watched_from", [0, np.inf])
@pytest.mark.parametrize("model", ["gaussian", "probit"])
def test_progress_counts_every_lambda(model, watched_from, monkeypatch):
    x, y, options = data(model)
    steps = []
    monkeypatch.setattr(schedule_path, "_WATCHED_FROM", watched_from)
    monkeypatch.setattr(Progress, "advance", lambda self, count: steps.append(count))
    assert len(as_r(x, y, **options).lambda_) == sum(steps)


@pytest.mark.parametrize("model", ["gaussian", "binomial"])
def test_an_interrupt_ends_sweeps_that_would_never_converge(model, monkeypatch):
    def interrupt(self, count):
        raise KeyboardInterrupt

    x, y, options = data(model, 200, 150)
    monkeypatch.setattr(Progress, "advance", interrupt)
    with pytest.raises(KeyboardInterrupt):
        as_r(x, y, thresh=0, maxit=10**15, **options)
