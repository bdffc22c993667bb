"""The native solver against cvxpy, on a quick part of the parity table."""

import pytest

import pyrglm
from validation.parity.glmnet_comparisons import against_cvxpy, optimality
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
