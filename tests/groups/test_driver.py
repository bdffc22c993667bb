import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csc_array

import pyrglm
from pyrglm.inputs.groups import read_groups
from pyrglm.models.groups.basis import centred_design, column_basis, orthonormal_basis
from pyrglm.models.groups.data import read_data
from pyrglm.models.groups.grid import log_spaced
from pyrglm.models.groups.path import GroupSolver
from pyrglm.models.groups.verify import GroupCheck


@pytest.mark.parametrize("orthonormal", [True, False])
@pytest.mark.parametrize(
    ("family", "layout"),
    [
        ("gaussian", np.asarray),
        ("poisson", np.asarray),
        ("poisson", csc_array),
        ("cox", np.asarray),
    ],
)
def test_paths_start_at_lambda_max_and_are_optimal(layout, orthonormal, family):
    rng = np.random.default_rng(3)
    n, p = 160, 420
    x = rng.normal(1, 2, (n, p)) * (rng.random((n, p)) < 0.4)
    labels = rng.integers(0, 90, p)
    x[:, 5], x[:, 7], labels[7] = 3.0, x[:, 6], labels[6]
    y = rng.poisson(np.exp(0.3 * x[:, 0] - 0.3 * x[:, 1])).astype(float)
    y = pyrglm.surv(y + 1, rng.random(n) < 0.8) if family == "cox" else y
    data = read_data(layout(x), y, family, rng.random(n), 0.1 * rng.normal(size=n))
    grouping, centred = read_groups(labels, "group", None, p), centred_design(data)
    basis = orthonormal_basis(data, grouping) if orthonormal else column_basis(centred, grouping)
    weights = np.sqrt(basis.ranks) * (grouping.levels != 4)
    l1 = (weights > 0) * (0.0 if orthonormal else 0.7)
    solver = GroupSolver(data, basis, basis.penalty(weights, l1), 12)
    lambdas = solver.lambda_max * np.append([1, 1 - 1e-4], log_spaced(0.9, 0.2, 10))
    path = solver.trace(lambdas, 1e-6)

    check = GroupCheck(data, grouping, None if orthonormal else centred.scale)
    assert check.ranks.tolist() == basis.ranks.tolist()
    assert check.convex(path.coefficients, lambdas, weights, l1)[0].max() < 1e-6
    assert check.convex(path.coefficients, lambdas * 1.01, weights, l1)[0][1:].min() > 1e-3
    penalised = path.coefficients.values[labels[path.coefficients.columns] != 4]
    assert penalised.any(axis=0)[:2].tolist() == [False, True]


def test_labels_follow_the_columns_by_name():
    expected, names = [1, 0, 1], ("a", "b", "c")
    by_name = {"c": "Tumor", "a": "Tumor", "b": "control"}
    for labels in (["Tumor", "control", "Tumor"], by_name, pd.Series(by_name)):
        grouping = read_groups(labels, "group", names, 3)
        assert grouping.codes.tolist() == expected
        assert grouping.levels[grouping.by_appearance()].tolist() == ["Tumor", "control"]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([1, 2], "2 labels, but x has 3 columns"),
        ([1, np.nan, 2], "missing value .* at column 1"),
        ({"a": 1, "b": 1, "d": 2}, "no entry for 'c'"),
        (None, "a group label for each column"),
    ],
)
def test_bad_labels_are_named(labels, message):
    with pytest.raises((ValueError, TypeError), match=message):
        read_groups(labels, "group", ("a", "b", "c"), 3)
