"""The reference layer on its own: closed forms, its judges, and its independence."""

import ast
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import pyrglm
from pyrglm import reference
from validation.parity.glmnet_problems import simulated
from validation.simulation import FAMILIES

ROOT = Path(__file__).parents[2]


def test_orthonormal_columns_give_soft_thresholding():
    rng = np.random.default_rng(0)
    x = (
        np.sqrt(60)
        * np.linalg.qr(np.column_stack([np.ones(60), rng.normal(size=(60, 5))]))[0][:, 1:]
    )
    y = 4 + x @ [2, -1, 0.1, 0, 0.6] + rng.normal(size=60)
    slopes = x.T @ y / 60
    expected = np.sign(slopes) * np.maximum(abs(slopes) - 0.3, 0) / (1 + 0.3 / y.std())
    path = reference.glmnet(x, y, alpha=0.5, lambda_=0.6)
    assert_allclose(path.beta[:, 0], expected, atol=1e-8)
    assert_allclose(path.a0, y.mean())


@pytest.mark.parametrize("family", FAMILIES)
def test_its_own_grid_is_the_native_one(family):
    problem = simulated(family, "tall", "factors 0 and inf", "offset", "alpha 0.5", nlambda=4)
    ours, exact = (
        each.glmnet(problem.x, problem.y, **problem.options) for each in (pyrglm, reference)
    )
    assert_allclose(exact.lambda_, ours.lambda_, rtol=1e-6)


def test_sparse_and_dense_x_agree():
    problem = simulated("binomial", "sparse", "weights", lambda_=0.02)
    paths = [
        reference.glmnet(x, problem.y, **problem.options) for x in (problem.x, problem.x.toarray())
    ]
    assert_allclose(paths[0].beta, paths[1].beta, atol=1e-7)
    assert_allclose(paths[0].a0, paths[1].a0, atol=1e-7)


@pytest.mark.parametrize("family", FAMILIES)
def test_judges_prefer_the_optimum_to_its_neighbours(family):
    problem = simulated(family, "tall", alpha=0.0)
    data, options = (problem.x, problem.y), problem.options
    exact = reference.glmnet(*data, lambda_=[0.5, 0.1], **options)
    assert reference.glmnet_kkt(exact, *data, **options).max() < 1e-6
    best = reference.glmnet_objective(exact, *data, **options)
    for near in (replace(exact, beta=1.001 * exact.beta), replace(exact, a0=exact.a0 + 1e-3)):
        assert (reference.glmnet_objective(near, *data, **options) > best).all()
        assert (reference.glmnet_kkt(near, *data, **options) > 1e-5).all()


@pytest.mark.parametrize(
    "constraint", [{"lower_limits": 0}, {"exclude": range(6)}, {"intercept": False}], ids=str
)
def test_a_broken_constraint_is_infinitely_far_from_optimal(constraint):
    problem = simulated("gaussian", "tall")
    free = reference.glmnet(problem.x, problem.y, lambda_=0.01)
    free = replace(free, beta=sparse.csc_array(free.beta))
    assert reference.glmnet_kkt(free, problem.x, problem.y, **constraint) == np.inf


def imported_modules(folder):
    for path in (ROOT / folder).glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module


def test_the_reference_layers_share_no_code_with_the_solver():
    native = {name for name in imported_modules("pyrglm/reference") if name.startswith("pyrglm")}
    assert {name for name in native if not name.startswith("pyrglm.reference")} == {"pyrglm.arrays"}
    packages = {name.partition(".")[0] for name in imported_modules("reference_r")}
    assert "rpy2" in packages
    assert "pyrglm" not in packages


@pytest.mark.parametrize(
    ("package", "module", "extra"),
    [("cvxpy", "pyrglm.reference", "reference"), ("rpy2", "reference_r", "r")],
)
def test_a_missing_extra_says_what_to_install(package, module, extra):
    script = (
        f"import sys; sys.modules['{package}'] = None; import {module}; "
        f"{module}.glmnet([[1, 2], [3, 5], [4, 4]], [1, 2, 4])"
    )
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT
    )
    message = result.stderr.splitlines()[-1]
    assert f"pip install {package}" in message
    assert f'".[{extra}]"' in message
