"""verify passes optimal solutions, and measures the distance of others."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from pyrglm import glmnet
from tests.interface.examples import FAMILIES, VARIANTS, arguments_for, make_data, offset_for

SETTINGS = {
    "plain": {},
    "ridge": {"alpha": 0},
    "weighted": {"alpha": 0.5, "weights": np.arange(80) % 3, "offset": np.linspace(-1, 1, 80)},
    "raw": {"alpha": 0.5, "standardize": False, "intercept": False},
    "factors": {"penalty_factor": [0, 1, 2, np.inf, 0, 1], "exclude": [5]},
    "limits": {"lower_limits": -0.1, "upper_limits": [0.2, 1, 0, 1, 1, np.inf]},
}


def rebuilt(fit, change):
    """The fit with `change` applied to its coefficients."""
    if isinstance(fit.beta, dict):
        return replace(fit, beta={label: change(beta) for label, beta in fit.beta.items()})
    return replace(fit, beta=change(fit.beta))


@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("family", [*FAMILIES, *VARIANTS])
def test_optimum_passes_and_a_disturbance_fails(family, settings, store):
    x, y = make_data(family)
    x = store(x)
    arguments = arguments_for(family) | SETTINGS[settings]
    if "offset" in arguments:
        arguments["offset"] = offset_for(family, arguments["offset"])
    fit = glmnet(x, y, nlambda=10, **arguments)
    report = fit.verify(x, y)
    assert_allclose(report["lambda_"], fit.lambda_)
    assert report["kkt"].max() <= 1e-6
    assert rebuilt(fit, lambda beta: beta * 0.999).verify(x, y)["kkt"].iloc[-1] > 1e-4
    assert (rebuilt(fit, lambda beta: beta * 0.9).verify(x, y) >= report)["objective"].all()
    if fit.a0 is not None:
        a0 = fit.a0.copy()
        a0.flat[-1] += 1e-3
        assert replace(fit, a0=a0).verify(x, y)["kkt"].iloc[-1] > 1e-4


@pytest.mark.parametrize("family", [*FAMILIES, *VARIANTS])
def test_scale_is_lambda_with_a_floor_from_lambda_max(family):
    x, y = make_data(family)
    factors = [0, 1, 1, 1, 1, 1]
    path = glmnet(x, y, penalty_factor=factors, nlambda=2, kkt_tol=1e-9, **arguments_for(family))
    # The null fit, offered at smaller lambdas, misses by 1.2 (lambda_max - lambda).
    null = rebuilt(path, lambda beta: beta[:, [0, 0]])
    null = replace(null, a0=None if path.a0 is None else path.a0[..., [0, 0]])
    report = replace(null, lambda_=path.lambda_[0] * np.array([0.25, 0])).verify(x, y)
    assert_allclose(report["kkt"], [1.2 * 3, 1.2e4], rtol=1e-6)


def test_objective():
    x, y = make_data()
    fit = glmnet(x, y, lambda_=0.1)
    penalty = 0.1 * np.abs(fit.coef().to_numpy()[1:]) @ x.std(axis=0)
    assert_allclose(fit.verify(x, y)["objective"], np.mean((y - fit.predict(x)) ** 2) / 2 + penalty)


def test_objective_with_row_norms():
    x, y = make_data("mgaussian")
    fit = glmnet(x, y, "mgaussian", lambda_=0.1, alpha=0.5)
    norms = np.hypot(*(part[1:] for part in fit.coef().values())) * x.std(axis=0)
    expected = np.square(y - fit.predict(x)).sum() / 160 + 0.1 * (norms / 2 + norms**2 / 4).sum()
    assert_allclose(fit.verify(x, y)["objective"], expected)


def test_a_coefficient_out_of_bounds_fails():
    x, y = make_data()
    assert glmnet(x, y).verify(x, y, lower_limits=0)["kkt"].iloc[-1] == np.inf


def test_weights_can_be_given_again():
    x, y = make_data()
    weights = 1.0 + np.arange(80) % 3
    fit = glmnet(x, y, weights=weights)
    weights[:] = 1  # the fit keeps its own copy
    assert fit.verify(x, y)["kkt"].max() <= 1e-6
    assert fit.verify(x, y, weights=weights)["kkt"].max() > 1
    with pytest.raises(ValueError, match="x has 9 rows, but the fit has weights for 80"):
        fit.verify(x[:9], y[:9])


def test_data_of_many_tiles():
    x, y = make_data(n=1100, p=300)
    fit = glmnet(x, y, nlambda=4, lambda_min_ratio=0.01)
    wrong = replace(fit, beta=fit.beta * 0.9, a0=y.mean() - x.mean(axis=0) @ fit.beta * 0.9)
    assert fit.verify(x, y)["kkt"].max() <= 1e-6
    assert_allclose(wrong.verify(sparse.csc_array(x), y), wrong.verify(x, y), atol=1e-9)
