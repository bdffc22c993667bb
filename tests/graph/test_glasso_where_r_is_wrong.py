"""Each known fault of R's glasso, with the right answer."""

import numpy as np
import pytest

import pyrglm
from tests.graph.graph_problems import assert_optimal, covariance

WIDE = covariance(30, 40)


@pytest.mark.parametrize("rho", [0.3, 0.01])
def test_wi_is_symmetric(rho):
    assert_optimal(pyrglm.glasso(WIDE, rho), WIDE)


@pytest.mark.parametrize("scale", [1e4, 1e-4])
def test_loglik_does_not_overflow(scale):
    s = covariance(200, 100)
    expected = pyrglm.glasso(s, 0.2, nobs=200).loglik - 100 * 100 * np.log(scale)
    assert pyrglm.glasso(scale * s, scale * 0.2, nobs=200).loglik == pytest.approx(expected)


def test_regressions_have_no_loglik():
    assert np.isnan(pyrglm.glasso(WIDE, 0.2, nobs=30, approx=True).loglik)


def test_a_long_step_in_rho_does_not_hang():
    far = pyrglm.glasso(WIDE, 1.5)
    assert_optimal(pyrglm.glasso(WIDE, 0.02, start="warm", w_init=far.w, wi_init=far.wi), WIDE)
    assert pyrglm.glassopath(WIDE, [0.02, 1.5]).verify(WIDE)["kkt"].max() <= 1e-6


@pytest.mark.parametrize("zero", [None, (0, 1)])
@pytest.mark.parametrize("s", [WIDE, covariance(20, 70), np.ones((4, 4))], ids=len)
def test_a_singular_matrix_with_no_penalty_has_no_solution(s, zero):
    with pytest.raises(ValueError, match="no solution at rho=0: s is singular"):
        pyrglm.glasso(s, 0, zero=zero)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"s": [[1, 2], [2, 1]]}, "no solution at rho=0.1: s is singular or indefinite"),
        ({"s": 2 - np.eye(3), "approx": True}, "far from positive semi-definite"),
        ({"s": [[1, 0.5], [0.4, 1]]}, r"s must be symmetric.*\(0, 1\)"),
        ({"rho": [[0, 0.1], [0.2, 0]]}, "rho must be symmetric"),
        ({"zero": (1, 1)}, "pairs a variable with itself"),
        ({"s": np.diag([1, 0]), "penalize_diagonal": False}, "variable 1 has no variance"),
    ],
)
def test_nonsense_gets_an_error(arguments, message):
    with pytest.raises(ValueError, match=message):
        pyrglm.glasso(**{"s": np.eye(2), "rho": 0.1} | arguments)


def test_falling_short_is_not_silent():
    assert_optimal(pyrglm.glasso(WIDE, 0.05, maxit=1), WIDE)
    s = covariance(4, 20)
    with pytest.warns(pyrglm.ConvergenceWarning, match="rho=1e-09 reached an accuracy") as caught:
        path = pyrglm.glassopath(s, [1e-9, 1e-8, 0.1])
    assert len(caught) == 1
    assert path.errflag.tolist() == [1, 1, 0]


def test_zero_is_a_constraint_at_any_scale():
    fit = pyrglm.glasso(1e14 * WIDE, 1e13, zero=(0, 1))
    assert fit.wi[0, 1] == 0 != pyrglm.glasso(1e14 * WIDE, 1e13).wi[0, 1]
    np.testing.assert_allclose(1e14 * fit.wi, pyrglm.glasso(WIDE, 0.1, zero=(1, 0)).wi, atol=1e-6)
