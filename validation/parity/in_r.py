"""pyrglm's arguments as R takes them, and what makes R converge."""

from typing import Any

import pyrglm
import reference_r
from validation.parity.glmnet_family_problems import FAMILY_OBJECTS, MODELS
from validation.parity.glmnet_problems import Problem
from validation.simulation import FAMILIES

_CALLS = {MODELS[name].options["family"]: call[:2] for name, call in FAMILY_OBJECTS.items()}

# On other families R can circle for ever just above `thresh`. It should give up, not hang.
_MOST_PASSES = 2 * 10**6
# At lambda 0 this brings R's Cox solver within 1e-10 of the optimum. It never meets 1e-18.
_UNPENALISED_COX = 1e-16


def r_call(problem: Problem, unpenalised: bool = False, **changes: Any) -> dict[str, Any]:
    """The arguments with which R solves the problem to convergence."""
    control = dict(reference_r.CONVERGED)
    if problem.family not in FAMILIES:
        control["maxit"] = _MOST_PASSES
    if problem.family == "cox" and (unpenalised or (problem.options | changes).get("relax")):
        control["thresh"] = _UNPENALISED_COX
    return for_r(**{"x": problem.x, "y": problem.y, **control, **problem.options, **changes})


def for_r(**arguments: Any) -> dict[str, Any]:
    """Put R's own objects in place of survival responses and family objects."""
    return {name: _r_value(value) for name, value in arguments.items()}


def _r_value(value: Any) -> Any:
    if isinstance(value, pyrglm.Surv):
        times = (value.time,) if value.start is None else (value.start, value.time)
        return reference_r.surv(*times, value.event, strata=value.strata)
    if isinstance(value, pyrglm.families.Family):
        function, arguments = _CALLS[value]
        return reference_r.family(function, **arguments)
    return value
