"""Family objects: derivatives, tails, invalid predictors, and users' own families."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, special, stats

from pyrglm import families as f

POSITIVE_LINKS = ["log", "identity", "sqrt", "inverse", "1/mu^2", f.power(1 / 3)]
PROBABILITY_LINKS = ["logit", "probit", "cauchit", "cloglog"]
FAMILIES = [
    *(f.binomial(link) for link in [*PROBABILITY_LINKS, "log", "identity"]),
    *(f.quasi(link, "constant") for link in PROBABILITY_LINKS),
    *(
        make(link)
        for make in (f.gaussian, f.poisson, f.gamma, f.inverse_gaussian)
        for link in POSITIVE_LINKS
    ),
    *(f.negative_binomial(2.5, link) for link in POSITIVE_LINKS[:3]),
    *(f.tweedie(power, link) for power in (-1, 1.5, 2.5) for link in (0, None)),
    f.negative_binomial(1e9),
    f.quasibinomial(),
    f.quasipoisson(),
]
every_family = pytest.mark.parametrize("family", FAMILIES, ids=repr)


def sample(family, binary=False):
    rng = np.random.default_rng(0)
    y, mu = rng.uniform(0.05, 0.95, (2, 40))
    if family.takes_classes:
        ends = slice(None if binary else 10)
        y[ends] = y[ends].round()
    elif family.variance.valid_response(np.zeros(1))[0].all():
        y[:5] = 0
    return y, family.link.linkfun(mu)


def as_users(family):
    link = family.link
    link = f.Link("mine", link.linkfun, link.linkinv, link.mu_eta, link.valideta)
    return f.Family("mine", link, family.variance, family.dev_resids, family.validmu)


@every_family
def test_the_deviance_is_the_integral_that_the_variance_defines(family):
    y, eta = sample(family)
    y, mu = y[-3:], family.mean(eta[-3:])
    expected = [
        2 * integrate.quad(lambda t, a=a: (t - a) / family.variance(t), a, b)[0]
        for a, b in zip(y, mu, strict=True)
    ]
    assert_allclose(family.unit_deviance(y, mu), expected, rtol=1e-9)


@every_family
@pytest.mark.parametrize("binary", [False, True])
def test_terms_are_the_loss_and_its_derivatives(family, binary):
    y, eta = sample(family, binary)
    loss, slope, curvature = family.terms(y, eta)
    mu, step = family.mean(eta), 1e-5 * np.maximum(np.abs(eta), 0.1)
    assert_allclose(loss, family.unit_deviance(y, mu) / 2, rtol=1e-11, atol=1e-13)
    above, below = family.terms(y, eta + step), family.terms(y, eta - step)
    assert_allclose(slope, (above[0] - below[0]) / (2 * step), rtol=1e-6, atol=1e-8)
    observed = (above[1] - below[1]) / (2 * step)
    floor = 1e-3 * family.link.mu_eta(eta) ** 2 / family.variance(mu)
    assert_allclose(curvature, np.maximum(observed, floor), rtol=1e-5)
    theirs = as_users(family).terms(y, eta)
    assert_allclose(theirs[:2], (loss, slope), rtol=1e-10, atol=1e-13)
    assert_allclose(theirs[2], curvature, rtol=1e-4, atol=1e-5)


@every_family
def test_any_eta_gives_usable_terms_and_columns_are_independent(family):
    sizes = [0, 1e-300, 1e-8, 0.5, 3, 40, 720, 1e5, 1e200, np.inf, np.nan]
    y = sample(family)[0][[0, 1, 2, 3, 20], None]
    eta = np.tile([*sizes, *np.negative(sizes)], (5, 1))
    before = eta.copy()
    for each in (family, as_users(family)):
        loss, slope, curvature = terms = each.terms(y, eta)
        assert (loss > -1e-12).all()
        assert np.isfinite([slope, curvature]).all()
        assert (curvature > 0).all()
        assert np.isinf(loss[np.isnan(eta)]).all()
        for k in range(eta.shape[1]):
            assert_allclose(each.terms(y[:, 0], eta[:, k]), np.array(terms)[:, :, k], rtol=1e-12)
    np.testing.assert_array_equal(eta, before)


@pytest.mark.parametrize(
    ("family", "y", "invalid"),
    [
        (f.binomial("log"), [0, 1], [0, 0.1]),
        (f.binomial("identity"), [0, 1], [0, 1, -0.1, 1.1]),
        (f.poisson("identity"), [0, 2], [0, -0.5]),
        (f.poisson("sqrt"), [0, 2], [0, -1]),
        (f.gamma(), [1, 2], [0, -1]),
        (f.inverse_gaussian(), [1, 2], [0, -1]),
        (f.inverse_gaussian("inverse"), [1, 2], [0, -1]),
        (f.gaussian("inverse"), [1, 2], [0]),
        (f.tweedie(1.5), [0, 2], [0, -1]),
    ],
    ids=repr,
)
def test_invalid_predictors_have_infinite_loss(family, y, invalid):
    y, eta = np.array(y, float)[:, None], np.array([invalid, invalid], float)
    assert (family.terms(y, eta)[0] == np.inf).all()
    assert (as_users(family).terms(y, eta)[0] == np.inf).all()


@pytest.mark.parametrize(
    ("link", "law"),
    [
        ("logit", stats.logistic),
        ("probit", stats.norm),
        ("cauchit", stats.cauchy),
        ("cloglog", stats.gumbel_l),
    ],
)
def test_binomial_tails(link, law):
    eta = np.array([-300, -70, -59, -30, -9, 3, 9, 30, 59, 70, 300.0])
    for y, log_chance in ((1, law.logcdf(eta)), (0, law.logsf(eta))):
        loss, slope, _ = f.binomial(link).terms(np.full(len(eta), float(y)), eta)
        assert_allclose(loss, -log_chance, rtol=1e-12, atol=1e-15)
        hazard = np.exp(eta if (link, y) == ("cloglog", 0) else law.logpdf(eta) - log_chance)
        assert_allclose(slope, (1 - 2 * y) * hazard, rtol=1e-10, atol=1e-300)


def test_the_farthest_tails():
    one, far = np.ones(3), np.array([-1e3, -1e6, -1e12])
    _, slope, curvature = f.binomial("probit").terms(one, far)
    assert_allclose(slope, -np.sqrt(2 / np.pi) / special.erfcx(-far / np.sqrt(2)), rtol=1e-14)
    assert_allclose(curvature, 1 - far**-2, rtol=1e-10)
    assert_allclose(f.binomial("cloglog").terms(one, far)[:2], (-far, -one), rtol=1e-15)
    assert not np.any(f.binomial("cloglog").terms(one, -far)[:2])
    for family in (f.poisson(), f.negative_binomial(2), f.tweedie(1.5, 0)):
        assert_allclose(family.terms(0 * one, far)[:2], 0, atol=1e-200)


@every_family
def test_start_is_the_null_fit_and_copies_are_equal(family):
    y, weights = sample(family)[0], np.linspace(0, 2, 40)
    slope = family.terms(y, np.full(40, family.start(y, weights)))[1]
    assert abs(weights @ slope) < 1e-13 * (weights @ np.abs(slope))
    for twin in (pickle.loads(pickle.dumps(family)), copy.deepcopy(family)):
        assert (twin, hash(twin), repr(twin)) == (family, hash(family), repr(family))
    assert FAMILIES.count(family) == 1


def test_which_families_have_a_named_loss():
    assert {repr(family): family.canonical for family in FAMILIES if family.canonical} == {
        "gaussian(link='identity')": "gaussian",
        "binomial(link='logit')": "binomial",
        "quasibinomial(link='logit')": "binomial",
        "poisson(link='log')": "poisson",
        "quasipoisson(link='log')": "poisson",
    }
    assert f.tweedie(1).canonical == "poisson"
    assert f.poisson(f.Link("log", np.log2, np.exp2, np.exp2)).canonical is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: f.binomial("probbit"), "Did you mean 'probit'"),
        (lambda: f.quasi(variance="mu^4"), "variance must be one of"),
        (lambda: f.negative_binomial(0), "theta must be positive"),
        (lambda: f.Family("mine", "log", 1, np.add), "variance must be a function"),
        (lambda: f.gamma().check_response(np.array([1.0, 0])), "positive, but row 1 has 0"),
        (lambda: f.poisson().check_response(np.array([0, -1.0])), "negative, but row 1 has -1"),
        (lambda: f.binomial().check_response(np.array([1, 2.0])), "0 to 1, but row 1 has 2"),
        (lambda: as_users(f.gamma()).check_response(np.array([3, -1.0])), "row 1 has -1"),
        (lambda: f.gaussian("log").start(-np.ones(2), np.ones(2)), "mean of y is -1"),
        (lambda: f.gaussian("1/mu^2").start(-np.ones(2), np.ones(2)), "mean of y is -1"),
        (lambda: f.poisson().start(np.zeros(2), np.ones(2)), "mean of y is 0"),
    ],
)
def test_errors(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
