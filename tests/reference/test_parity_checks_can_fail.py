"""Each parity check notices a small error of its kind, and the report counts it."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import pyrglm
from validation.parity.gaps import Case, close, same
from validation.parity.glmnet_comparisons import Path as FittedPath
from validation.parity.glmnet_comparisons import against_cvxpy, against_path, optimality
from validation.parity.glmnet_problems import simulated
from validation.parity.report import run_cases
from validation.parity.tolerances import Tolerance

PROBLEM = simulated("gaussian", "tall")


@pytest.fixture(scope="module")
def fit():
    return pyrglm.glmnet(PROBLEM.x, PROBLEM.y)


def failed(gaps):
    return {gap.tolerance for gap in gaps if not gap.passed}


def test_a_path_agrees_with_itself(fit):
    assert failed(against_path(fit, FittedPath.of(fit), PROBLEM)) == set()


@pytest.mark.parametrize(
    ("field", "change", "noticed_by"),
    [
        ("lambda_", lambda values: values * (1 + 1e-8), Tolerance.LAMBDA),
        ("beta", lambda values: values * (1 + 1e-4), Tolerance.COEFFICIENTS_R),
        ("beta", lambda values: values + 1e-9, Tolerance.DF),
        ("a0", lambda values: values + 1e-4, Tolerance.COEFFICIENTS_R),
        ("a0", lambda values: values * np.nan, Tolerance.COEFFICIENTS_R),
        ("dev_ratio", lambda values: values + 1e-5, Tolerance.DEV_RATIO),
        ("nulldev", lambda value: value * (1 + 1e-8), Tolerance.NULLDEV),
    ],
)
def test_a_small_difference_is_noticed(fit, field, change, noticed_by):
    path = FittedPath.of(fit)
    expected = replace(path, **{field: change(getattr(path, field))})
    assert noticed_by in failed(against_path(fit, expected, PROBLEM))


def test_a_shorter_path_is_noticed(fit):
    shorter = FittedPath.of(fit, slice(-1))
    assert failed(against_path(fit, shorter, PROBLEM)) == {Tolerance.PATH_LENGTH}


def test_the_optimum_of_slightly_different_data_is_noticed(fit):
    other = replace(PROBLEM, y=PROBLEM.y + 1e-3 * PROBLEM.x[:, 0])
    assert failed(optimality(fit, other)) == {Tolerance.VERIFY, Tolerance.KKT}
    assert failed(against_cvxpy(fit, other)) == {Tolerance.COEFFICIENTS_CVXPY, Tolerance.OBJECTIVE}


def test_the_report_fails_a_difference_a_crash_and_an_empty_case(capsys):
    cases = [
        Case("right", lambda: [same("labels", ["a", "b"], ["a", "b"])]),
        Case("wrong label", lambda: [same("labels", ["a", "b"], ["a", "c"])]),
        Case("wrong shape", lambda: [close(Tolerance.PREDICTION, "eta", np.ones(3), 1.0)]),
        Case("crash", lambda: [same("labels", 1 / 0, 1)]),
        Case("empty", list),
    ]
    assert not run_cases(cases)
    assert capsys.readouterr().out.splitlines()[-1] == "1 passed, 4 failed"
    assert run_cases(cases[:1])
    assert not run_cases([])


def test_a_missing_r_is_a_failure():
    script = (
        "import runpy, sys; sys.modules['rpy2'] = None; "
        "runpy.run_module('validation.parity', run_name='__main__')"
    )
    root = Path(__file__).parents[2]
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, cwd=root
    )
    assert result.returncode != 0
    assert "pip install rpy2" in result.stderr
