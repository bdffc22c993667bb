"""The group models' cvxpy statements and judges, and that the parity checks on them can fail."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import pyrglm
from pyrglm import reference
from pyrglm.reference.group_lasso import grpreg_path
from pyrglm.reference.sparse_group import sgl_terms
from validation.parity.grpreg_in_r import convex_steps
from validation.parity.grpreg_problems import MILD, PENALTIES, simulated
from validation.parity.recordings import FILES, Recording
from validation.parity.sgl_against_r import agreement

# Centred, orthogonal, with a mean square of 1, so that each solution has a closed form.
X = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]], float)
SLOPES, GROUP = np.array([3.0, 4.0, 0.5]), [1, 1, 2]


def test_grpreg_shrinks_each_group_by_its_norm():
    exact = reference.grpreg(X, 7 + X @ SLOPES, GROUP, lambda_=2.0, alpha=0.5)
    shrunk = SLOPES[:2] * (1 - np.sqrt(2) / 5) / (1 + np.sqrt(2))
    np.testing.assert_allclose(exact.beta[:, 0], [*shrunk, 0], atol=1e-7)
    np.testing.assert_allclose(exact.a0, 7)


def test_sgl_shrinks_each_column_and_then_each_group():
    exact = reference.sgl(X, X @ SLOPES, GROUP, lambdas=1.0, alpha=0.5, standardize=False)
    softened = SLOPES[:2] - 0.5
    shrunk = softened * (1 - np.sqrt(0.5) / np.linalg.norm(softened))
    np.testing.assert_allclose(exact.beta[:, 0], [*shrunk, 0], atol=1e-7)
    assert sgl_terms(X, X @ SLOPES, GROUP, alpha=1).lambda_max() == pytest.approx(2)


def test_stand_gl_shrinks_each_group_by_its_fitted_values():
    exact = reference.stand_gl(X @ SLOPES, X, GROUP, lam_path=2.0, is_pen=[1, 0])
    shrunk = SLOPES[:2] * (1 - 2 * np.sqrt(2) / 10)
    np.testing.assert_allclose(exact.beta[:, 0], [*shrunk, 0.5], atol=1e-7)


def test_what_has_no_convex_objective_is_refused():
    with pytest.raises(ValueError, match="grMCP is not convex"):
        reference.grpreg(X, X @ SLOPES, GROUP, lambda_=1.0, penalty="grMCP")
    with pytest.raises(ValueError, match="'ridge'"):
        reference.stand_gl(X @ SLOPES, X, GROUP, lam_path=1.0, family="ridge")


@pytest.mark.parametrize("penalty", PENALTIES)
def test_the_judge_accepts_a_fit_and_notices_a_small_error(penalty):
    problem = simulated("gaussian", penalty, "tall")
    fit, data = problem.call(pyrglm), (problem.x, problem.y, problem.group)
    assert reference.grpreg_kkt(fit, *data, penalty=penalty).max() <= 1e-6
    stretched = SimpleNamespace(lambda_=fit.lambda_ * (1 + 1e-4), beta=fit.beta)
    assert reference.grpreg_kkt(stretched, *data, penalty=penalty).max() > 1e-6


def test_the_judge_notices_a_group_that_is_left_out():
    empty = SimpleNamespace(lambda_=np.array([1.0]), beta=np.zeros((4, 1)))
    assert reference.grpreg_kkt(empty, X, X @ SLOPES, GROUP) == pytest.approx(5 - np.sqrt(2))


@pytest.mark.parametrize("penalty", MILD)
def test_a_mild_penalty_is_convex_throughout_and_a_sharp_one_is_not(penalty):
    def steps(**options):
        problem = simulated("gaussian", penalty, "tall", **options)
        return convex_steps(problem.terms, grpreg_path(problem.call(pyrglm), "gaussian"))

    sharp = {"tau": 1.0} if penalty == "gel" else {"gamma": 2.01 if penalty == "grSCAD" else 1.01}
    assert steps(**sharp) < steps(**MILD[penalty]) == 20


@pytest.mark.parametrize("name", ["sgl_linear_default", "cv_sgl_linear_seed", "stand_gl_linear"])
def test_a_small_change_in_any_recorded_result_is_noticed(name):
    recording = Recording.read(next(file for file in FILES if file.stem == name))
    assert all(gap.passed for gap in agreement(recording))
    changed = {field: values * (1 + 1e-4) for field, values in recording.results.items()}
    gaps = agreement(replace(recording, results=changed))
    assert sum(not gap.passed for gap in gaps) == len(changed)
