"""glmnet's rules for ending a path early, in the solver's terms."""

import numpy as np

from pyrglm.models.glmnet.problem import GlmnetProblem, StopReason
from pyrglm.solver import stopping

STOP_REASONS: dict[int, StopReason] = {
    stopping.GOES_ON: "complete",
    stopping.SATURATED: "devmax",
    stopping.FLAT: "fdev",
    stopping.TOO_MANY: "dfmax",
    stopping.NOT_CONVERGED: "not converged",
    stopping.TOO_MANY_EVER: "pmax",
}

# The lag of the test for a flat deviance, and its absolute and relative gains in units of fdev.
_FLATNESS = {"gaussian": (1, 0.0, 1.0), "binomial": (1, 1.0, 0.0), "poisson": (4, 0.0, 10.0)}


def stop_rule(problem: GlmnetProblem, null_value: float, null_excess: float) -> stopping.StopRule:
    if problem.lambda_ is not None:
        return stopping.NEVER
    lag, absolute, relative = _FLATNESS[problem.family]
    nonzero_limits = np.count_nonzero(problem.lower_limits) + np.count_nonzero(problem.upper_limits)
    fdev = problem.fdev if nonzero_limits == 2 * len(problem.lower_limits) else 0.0
    return stopping.StopRule(
        int(problem.mnlam),
        int(problem.dfmax),
        float(problem.devmax),
        lag,
        absolute * fdev,
        relative * fdev,
        null_value,
        null_excess,
    )
