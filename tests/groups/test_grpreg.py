"""grpreg, grpsurv and gbridge reach their equations, under every option."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyrglm
from tests.groups.grpreg_problems import (
    FAMILIES,
    GROUP,
    PENALTIES,
    fit,
    make_data,
    orthonormal,
    worst_kkt,
)
from tests.random_calls import assert_optimal
from validation.differential.group_models import grpreg_call

MODELS = [
    (family, penalty)
    for family in FAMILIES
    for penalty in (*PENALTIES, "gBridge")
    if (family, penalty) != ("cox", "gBridge")
]


@pytest.mark.parametrize(("family", "penalty"), MODELS)
def test_random_problems_meet_their_equations(family, penalty):
    for seed in range(0, 56, 7):  # the small ones
        assert_optimal(grpreg_call([family], [penalty], seed))


@pytest.mark.parametrize(("family", "penalty"), MODELS)
def test_verify_sees_a_small_error(family, penalty):
    x, y = make_data(family)
    result = fit(family, x, y, penalty=penalty)
    beta = result.beta.copy()
    beta[-8, 4] *= 1.001
    kkt = dataclasses.replace(result, beta=beta).verify(x, y)["kkt"]
    assert kkt[4] > 1e-5
    assert kkt.drop(4).max() <= 1e-6


@pytest.mark.parametrize("family", FAMILIES)
def test_groups_of_one_are_glmnet(family):
    x, y = make_data(family)
    data = {"weights": 1 + np.arange(90) % 3, "offset": np.cos(np.arange(90)) / 4}
    ours = fit(family, x, y, None, **data)
    theirs = pyrglm.glmnet(x, y, family, lambda_=ours.lambda_, **data)
    assert_allclose(ours.beta, theirs.coef(), atol=1e-5)
    assert_allclose(ours.lambda_[0], pyrglm.glmnet(x, y, family, **data).lambda_[0], rtol=1e-9)


@pytest.mark.parametrize("penalty", ["grLasso", "grMCP", "grSCAD"])
def test_one_group_has_a_closed_form(penalty):
    x, y = make_data(p=3)
    result = fit("gaussian", x, y, [1, 1, 1], penalty, nlambda=30, lambda_min=0.02)
    z = orthonormal(x)
    whole, a = z @ (z.T @ y) / 90, 3**0.5 * result.lambda_
    size = whole.std()
    kept = np.maximum(size - a, 0)
    if penalty == "grMCP":
        kept = np.minimum(kept * 3 / 2, size)
    elif penalty == "grSCAD":
        kept = np.where(size > 2 * a, np.minimum((size - 4 * a / 3) * 3 / 2, size), kept)
    assert_allclose(result.predict(x), y.mean() + np.outer(whole, kept / size), atol=1e-5)
    assert_allclose(result.df, 1 + 3 * kept / size, atol=1e-5)


@pytest.mark.parametrize(("family", "penalty"), MODELS)
def test_a_weight_of_two_repeats_a_row(family, penalty):
    x, y = make_data(family)
    weights = np.arange(90) % 3
    rows = np.arange(90).repeat(weights)
    options = {"penalty": penalty, "lambda_min": 0.05}
    weighted = fit(family, x, y, weights=weights, **options)
    repeated = fit(family, x[rows], y[rows], **options)
    assert_allclose(weighted.beta, repeated.beta, atol=1e-4)
    assert_allclose(weighted.deviance(), repeated.deviance(), rtol=1e-5)
    assert_allclose(weighted.df, repeated.df, atol=1e-4)


def test_the_grids_of_lambda():
    x, y = make_data()
    largest = max(
        np.linalg.norm(orthonormal(x[:, at]).T @ y) / 90 / at.sum() ** 0.5
        for at in np.equal.outer([1, 2, 3, 4], GROUP)
    )

    def grid(**options):
        return fit("gaussian", x, y, **{"nlambda": 3} | options).lambda_ / largest

    assert_allclose(grid(), [1, 1e-2, 1e-4])
    assert_allclose(grid(alpha=0.5), [2, 2e-2, 2e-4])
    assert_allclose(grid(lambda_min=0), [1, 1e-3, 0])
    assert_allclose(grid(lambda_min=0.2, log_lambda=False), [1, 0.6, 0.2])
    bridge, gel = grid(penalty="gBridge"), grid(penalty="gel")
    assert_allclose(bridge, gel[0] * 0.35**0.5 / 0.5 * np.geomspace(1e-3, 1, 3))
    assert_allclose(grid(penalty="gBridge", lambda_max=largest, lambda_min=0.25), [0.25, 0.5, 1])
    wide = fit("gaussian", x[:8], y[:8]).lambda_
    assert_allclose(wide[-1] / wide[0], 0.05)


def test_lambdas_keep_the_users_order():
    x, y = make_data()
    mixed, ordered = (
        fit("gaussian", x, y, lambda_=s) for s in ([0.1, 0.3, 0.01], [0.3, 0.1, 0.01])
    )
    assert_array_equal(mixed.lambda_, [0.1, 0.3, 0.01])
    for field in ("beta", "df", "linear_predictors", "deviances"):
        assert_array_equal(getattr(mixed, field), getattr(ordered, field)[..., [1, 0, 2]])
    assert_array_equal(mixed.coef(0.2), ordered.coef(0.2))


def test_group_zero_is_free_and_raises_the_first_lambda_as_in_r():
    x, y = make_data()
    result = fit("gaussian", x, y, ["0", "0", "a", "a", "b", "b", "c", "c"], lambda_=5)
    assert_allclose(result.lambda_, 5 + 1e-5, rtol=1e-12)
    free = np.linalg.lstsq(np.c_[np.ones(90), x[:, :2]], y, rcond=None)[0]
    assert_allclose(result.coef(5), np.r_[free, np.zeros(6)], atol=1e-9)
    assert_allclose(result.df, 3)
    assert_allclose(result.group_multiplier, np.full(3, 2**0.5))


def test_a_rank_deficient_group_shares_its_standardised_coefficients():
    x, y = make_data()
    plain, doubled = fit("gaussian", x, y), fit("gaussian", np.c_[x, 5 * x[:, 0]], y, [*GROUP, 1])
    assert_allclose(doubled.group_multiplier, plain.group_multiplier)
    assert_allclose(doubled.linear_predictors, plain.linear_predictors, atol=1e-5)
    assert_allclose(doubled.beta[1], 5 * doubled.beta[-1], atol=1e-10)


@pytest.mark.parametrize("penalty", [*PENALTIES, "gBridge"])
def test_constant_columns_change_nothing(penalty):
    x, y = make_data()
    padded = fit("gaussian", np.c_[x, np.full((90, 2), 0.1)], y, [*GROUP, 1, 5], penalty)
    plain = fit("gaussian", x, y, penalty=penalty)
    assert not padded.beta[-2:].any()
    assert_allclose(padded.beta[:-2], plain.beta, atol=1e-5)
    assert_allclose(padded.df, plain.df, atol=1e-4)


def test_labels_are_any_values_in_any_order():
    x, y = make_data()
    plain, order = fit("gaussian", x, y), np.array([7, 0, 3, 5, 1, 6, 4, 2])
    names = np.array(["", "B", "a", "c", "A"])[GROUP]
    mixed = fit("gaussian", x[:, order], y, names[order])
    assert_allclose(mixed.beta[1:], plain.beta[1:][order], atol=1e-5)
    assert mixed.group_labels.tolist() == ["a", "A", "B", "c"]
    assert_allclose(mixed.group_multiplier**2, [2, 2, 3, 1])
    assert_array_equal(mixed.group, names[order])
    factor = pd.Categorical(names, ["c", "B", "unused", "a", "A"])
    assert_allclose(fit("gaussian", x, y, factor).group_multiplier ** 2, [1, 3, 2, 2])


@pytest.mark.parametrize("penalty", ["grLasso", "gel"])
@pytest.mark.parametrize(
    ("limit", "count", "free"), [("dfmax", "nvars", 3), ("gmax", "ngroups", 1)]
)
def test_the_path_ends_after_the_first_model_that_is_too_large(penalty, limit, count, free):
    x, y = make_data(p=12)
    group = [0, 1, 1, 2, 2, 0, 0, 3, 3, 4, 5, 5]
    result = fit("gaussian", x, y, group, penalty, nlambda=40, **{limit: 2})
    sizes = result.predict(type=count) - free
    assert (sizes[:-1] <= 2).all()
    assert sizes[-1] > 2
    assert result.stop_reason == limit
    assert f"more than {limit}" in repr(result)


@pytest.mark.parametrize("penalty", ["grLasso", "grMCP", "gel"])
def test_the_path_ends_before_a_saturated_fit(penalty):
    x, _ = make_data()
    y = x[:, 0] > x[:, 0].mean()
    with pytest.warns(UserWarning, match="saturated"):
        result = fit("binomial", x, y, penalty=penalty, nlambda=50, lambda_min=1e-6)
    assert result.stop_reason == "saturated"
    assert result.deviance()[-1] >= 0.01 * result.deviance()[0]
    assert worst_kkt(result, x, y) <= 1e-6


@pytest.mark.parametrize("family", FAMILIES[:3])
@pytest.mark.parametrize("penalty", ["grLasso", "cMCP"])
def test_several_responses_are_one_stacked_regression(family, penalty):
    x, y = make_data(family)
    y = np.c_[y, y[::-1], np.roll(y, 1)]
    result = fit(family, x, y, penalty=penalty)
    stacked = np.c_[np.tile(np.eye(3)[:, 1:], (90, 1)), np.kron(x, np.eye(3))]
    plain = fit(family, stacked, y.ravel(), np.r_[0, 0, GROUP.repeat(3)], penalty)
    assert (result.n, result.beta.shape) == (270, (3, 9, 12))
    assert_allclose(result.predict(x).reshape(270, 12), plain.predict(stacked), atol=1e-4)
    assert_allclose(result.group_multiplier, plain.group_multiplier)
    assert worst_kkt(result, x, y) <= 1e-6


def test_cox_takes_start_times_and_strata():
    x, y = make_data("cox")
    y = pyrglm.surv(y[:, 0] * (np.arange(90) % 2) / 2, *y.T, strata=np.arange(90) % 3)
    result = fit("cox", x, y, None)
    assert_allclose(
        result.beta, pyrglm.glmnet(x, y, "cox", lambda_=result.lambda_).coef(), atol=1e-5
    )
    with pytest.raises(ValueError, match="has strata"):
        result.predict(x, "median")


def test_only_a_tight_tolerance_of_rs_changes_the_fit():
    x, y = make_data("binomial")
    assert worst_kkt(fit("binomial", x, y, eps=0.5, max_iter=1), x, y) <= 1e-6
    assert worst_kkt(fit("binomial", x, y, eps=1e-9, lambda_min=0.01), x, y) <= 1e-9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": [1, 2]}, "group has 2 labels, but x has 8 columns"),
        ({"group": [0] * 8}, "No group is penalised"),
        ({"penalty": "grlasso"}, "Did you mean 'grLasso'"),
        ({"penalty": "gBridge"}, "call pyrglm.gbridge"),
        ({"family": "cox"}, "call pyrglm.grpsurv"),
        ({"family": "binomial"}, r"y has 90 classes .* needs two\.$"),
        ({"alpha": 0}, "alpha must be above 0"),
        ({"penalty": "grSCAD", "gamma": 2}, "gamma must be above 2"),
        ({"penalty": "cMCP", "gamma": 1}, "gamma must be above 1"),
        ({"lambda_min": 1}, "lambda_min is a share"),
        ({"group_multiplier": [1, 2]}, "has 2 values, but there are 4 penalised groups"),
        ({"group_multiplier": [1, 2, -1, 1]}, "group_multiplier must be finite and not negative"),
        ({"group_multiplier": {5: 1}}, "5, which is not a penalised group"),
        ({"returnX": True}, "Did you mean 'return_x'"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        pyrglm.grpreg(*make_data(), **{"group": GROUP} | options)
