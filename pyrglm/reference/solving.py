"""The calls to cvxpy that every reference model shares."""

import warnings
from dataclasses import dataclass
from typing import Any

from pyrglm.arrays import Floats

# Neither of cvxpy's solvers is accurate on every problem. SCS stops on the optimality conditions
# themselves, but can crawl when the classes are nearly separable. Clarabel handles those, but now
# and then stalls near 1e-5. Its coefficients are good to about the root of its gap, so it is asked
# for all that rounding allows, and reports "inaccurate" when it meets only the reduced tolerances.
_SCS = {"solver": "SCS", "eps_abs": 1e-11, "eps_rel": 1e-11, "max_iters": 3000}
_CLARABEL = {
    "solver": "CLARABEL",
    **dict.fromkeys(("tol_gap_abs", "tol_gap_rel", "tol_feas"), 1e-14),
    **dict.fromkeys(("reduced_tol_gap_abs", "reduced_tol_gap_rel", "reduced_tol_feas"), 1e-9),
    "max_step_fraction": 0.8,
    "max_iter": 500,
}


@dataclass(frozen=True)
class ReferencePath:
    """Solutions on the scale of x: `a0` is (k,) and `beta` is (p, k), for the k of `lambda_`.

    With K classes or responses they are (K, k) and (K, p, k). Cox's `a0` is 0. Zeros are tiny
    rather than exact.
    """

    lambda_: Floats
    a0: Floats
    beta: Floats


def import_cvxpy() -> Any:
    try:
        import cvxpy
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "pyrglm.reference needs the package cvxpy, which is pyrglm's extra 'reference': run "
            '`pip install cvxpy`, or `pip install ".[reference]"` in the pyrglm source folder.',
            name="cvxpy",
        ) from error
    return cvxpy


def minimise(objective: Any, constraints: list[Any]) -> None:
    """Leave the minimiser in the values of the objective's variables."""
    cp = import_cvxpy()
    problem = cp.Problem(cp.Minimize(objective), constraints)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        problem.solve(**_SCS)
        if problem.status != cp.OPTIMAL:
            problem.solve(**_CLARABEL)
    if problem.status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
        raise RuntimeError(f"cvxpy did not reach the optimum: its status is {problem.status!r}")
