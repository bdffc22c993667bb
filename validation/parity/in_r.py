"""A problem's arguments as R takes them, with what makes R converge."""

from typing import Any

from pyrglm.interop.counterpart import for_r
from reference_r.glmnet_package import converged
from validation.parity.glmnet_problems import Problem


def r_call(problem: Problem, unpenalised: bool = False, **changes: Any) -> dict[str, Any]:
    """The arguments with which R solves the problem to convergence."""
    options = problem.options | changes
    control = converged(problem.family, unpenalised or bool(options.get("relax")))
    return for_r(**{"x": problem.x, "y": problem.y, **control, **options})
