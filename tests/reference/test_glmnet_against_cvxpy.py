"""The native solver against cvxpy, on a quick part of the parity table."""

import pytest
from numpy.testing import assert_allclose

import pyrglm
from pyrglm import reference
from validation.parity.glmnet_comparisons import Path, against_cvxpy, optimality
from validation.parity.glmnet_family_problems import modelled
from validation.parity.glmnet_problems import simulated, with_repeated_columns
from validation.simulation import FAMILIES

ROWS = [
    ("tall", "defaults"),
    ("equicorrelated", "defaults"),
    ("wide equicorrelated", "alpha 0.5"),
    ("wide", "alpha 0"),
    ("wide", "alpha 0.02", "factors 0 and inf"),
    ("sparse", "weights", "offset"),
    ("wide sparse", "alpha 0.5", "non-negative"),
    ("uneven scales", "alpha 0.5", "unstandardised", "limits"),
    ("uneven scales", "no intercept", "zero weights"),
    ("autoregressive", "exclude function", "user lambdas"),
]


def failures(problem):
    fit = pyrglm.glmnet(problem.x, problem.y, **problem.options)
    gaps = [*optimality(fit, problem), *against_cvxpy(fit, problem)]
    return [gap for gap in gaps if not gap.passed]


@pytest.mark.parametrize("row", ROWS, ids=", ".join)
@pytest.mark.parametrize("family", [*FAMILIES, "counts"])
def test_native_path_is_the_cvxpy_optimum(family, row):
    assert failures(simulated(family, *row)) == []


@pytest.mark.parametrize("family", FAMILIES)
def test_repeated_columns_reach_the_cvxpy_objective(family):
    assert failures(with_repeated_columns(family)) == []


@pytest.mark.parametrize(
    "row",
    [
        ("multinomial of four", "tall", "weights", "offset"),
        ("grouped counts", "small", "alpha 0.5", "factors 0 and inf"),
        ("mgaussian scaled", "small", "limits", "weights"),
        ("cox", "small", "zero weights"),
        ("cox start-stop strata efron", "small", "alpha 0.5", "weights", "offset"),
        ("gamma inverse", "small", "weights"),
        ("tweedie", "small", "alpha 0.5", "offset"),
    ],
    ids=", ".join,
)
def test_other_families_reach_the_cvxpy_optimum(row):
    assert failures(modelled(*row, "short grid")) == []


@pytest.mark.parametrize("model", ["mgaussian", "cox efron"])
def test_relaxed_refits_are_the_cvxpy_optimum(model):
    problem = modelled(model, "small", "weights", nlambda=3, lambda_min_ratio=0.4)
    data, options = (problem.x, problem.y), problem.objective_options
    fit = pyrglm.glmnet(*data, relax=True, **problem.options)
    exact = reference.relaxed(fit, *data, **options)
    assert_allclose(Path.of(fit.relaxed).beta, exact.beta, atol=1e-5 * abs(exact.beta).max())
