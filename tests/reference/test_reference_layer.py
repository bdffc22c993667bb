"""The reference layer on its own: closed forms, its judges, and its independence."""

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
from pyrglm.reference.glmnet_terms import glmnet_terms
from validation.parity.glmnet_family_problems import BEYOND_CVXPY, MODELS, modelled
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


@pytest.mark.parametrize("model", [name for name in MODELS if name not in BEYOND_CVXPY])
def test_each_statement_agrees_with_both_judges(model):
    problem = modelled(model, "small", "weights", "alpha 0.5")
    data, options = (problem.x, problem.y), problem.objective_options
    top = glmnet_terms(*data, **options).lambda_max()
    exact = reference.glmnet(*data, lambda_=0.2 * top, **options)
    near = replace(exact, beta=1.001 * exact.beta)
    assert reference.glmnet_objective(near, *data, **options) > reference.glmnet_objective(
        exact, *data, **options
    )
    exact.beta[abs(exact.beta) < 1e-7 * abs(exact.beta).max()] = 0
    assert reference.glmnet_kkt(exact, *data, **options) < 1e-5
    assert reference.glmnet_kkt(replace(exact, beta=1.001 * exact.beta), *data, **options) > 1e-4


@pytest.mark.parametrize("model", MODELS)
def test_slopes_are_the_derivatives_of_the_values(model):
    problem = modelled(model, "small", "zero weights")
    terms = glmnet_terms(problem.x, problem.y, **problem.objective_options)
    wobble, direction = np.random.default_rng(0).normal(size=(2, *terms.offset.shape, 1))
    eta = terms.loss.start * (1 + wobble / 10) if terms.loss.start else wobble
    rise = terms.loss.values(eta + 1e-7 * direction) - terms.loss.values(eta - 1e-7 * direction)
    assert_allclose(np.vdot(terms.loss.slopes(eta), direction), rise / 2e-7, rtol=1e-5)


@pytest.mark.parametrize(("ties", "risk_sets"), [("breslow", [3, 3, 2]), ("efron", [3, 2, 2])])
def test_partial_likelihood_counts_the_rows_at_risk(ties, risk_sets):
    """Two tied events among three rows; then one event, beside a row that entered at the tie."""
    y = pyrglm.surv([0, 0, 0, 1, 0], [1, 1, 2, 3, 9], [1, 1, 1, 0, 0], strata=[1, 1, 1, 1, 2])
    empty = reference.ReferencePath(np.ones(1), np.zeros(1), np.zeros((1, 1)))
    value = reference.glmnet_objective(empty, np.arange(5.0)[:, None], y, "cox", cox_ties=ties)
    assert_allclose(value, np.log(np.divide(risk_sets, 5)).sum() / 5)


def test_a_family_that_cvxpy_cannot_state_is_refused():
    problem = modelled("probit", "small")
    with pytest.raises(ValueError, match=r"cannot state .*probit"):
        reference.glmnet(problem.x, problem.y, problem.family, lambda_=0.1)
    own = pyrglm.families.Family("own", "log", np.square, lambda y, mu, wt: wt * (y - mu) ** 2)
    with pytest.raises(ValueError, match="no statement"):
        reference.glmnet(problem.x, problem.y, own, lambda_=0.1)


def test_a_refit_must_be_unpenalised_and_keep_to_its_active_set():
    problem = simulated("gaussian", "tall")
    data = (problem.x, problem.y)
    fit = pyrglm.glmnet(*data, lambda_=0.5)
    assert reference.relaxed_kkt(fit, reference.relaxed(fit, *data), *data) < 1e-6
    assert 1 < reference.relaxed_kkt(fit, fit, *data) < np.inf
    assert reference.relaxed_kkt(fit, pyrglm.glmnet(*data, lambda_=0), *data) == np.inf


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


def test_the_judge_reads_masks_and_classes_as_the_fit_does():
    x = np.random.default_rng(0).normal(size=(30, 3))
    y = np.array(["a", "A", "b"])[np.digitize(x[:, 0] + np.sin(9 * x[:, 2]), [-0.3, 0.3])]
    options = {"family": pyrglm.families.binomial(), "exclude": [False, True, False]}
    fit = pyrglm.glmnet(x, y, nlambda=3, lambda_min_ratio=0.2, **options)
    assert reference.glmnet_kkt(fit, x, y, **options).max() < 1e-6
