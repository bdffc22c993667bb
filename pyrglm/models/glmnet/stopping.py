"""glmnet's rules for ending a path early, in the solver's terms."""

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.models.family_rules import MULTIRESPONSE
from pyrglm.models.glmnet.problem import GlmnetProblem, StopReason
from pyrglm.solver import stopping
from pyrglm.solver.path import Censor

STOP_REASONS: dict[int, StopReason] = {
    stopping.GOES_ON: "complete",
    stopping.SATURATED: "devmax",
    stopping.FLAT: "fdev",
    stopping.TOO_MANY: "dfmax",
    stopping.NOT_CONVERGED: "not converged",
    stopping.TOO_MANY_EVER: "pmax",
}

# The test for a flat deviance: whether it looks back over mnlam - 1 lambdas in place of one, and
# its absolute and relative gains in units of fdev.
_FLATNESS = {
    "gaussian": (False, 0.0, 1.0),
    "mgaussian": (False, 1.0, -1.0),
    "poisson": (True, 0.0, 10.0),
    "cox": (True, 0.0, 100.0),
}
_OTHER_FLATNESS = (False, 1.0, 0.0)


def stop_rule(problem: GlmnetProblem, null_value: float, null_excess: float) -> stopping.StopRule:
    if problem.lambda_ is not None:
        return stopping.NEVER
    is_named = isinstance(family := problem.family, str)
    name = family if is_named else family.name
    looks_back, absolute, relative = _FLATNESS.get(name, _OTHER_FLATNESS)
    nonzero_limits = np.count_nonzero(problem.lower_limits) + np.count_nonzero(problem.upper_limits)
    fdev = problem.fdev if nonzero_limits == 2 * len(problem.lower_limits) or not is_named else 0.0
    return stopping.StopRule(
        int(problem.mnlam),
        int(problem.dfmax)
        if is_named and family not in MULTIRESPONSE
        else stopping.NEVER.most_nonzero,
        float(problem.devmax),
        int(problem.mnlam) - 1 if looks_back else 1,
        absolute * fdev,
        relative * fdev,
        null_value,
        null_excess,
    )


def size_censor(problem: GlmnetProblem) -> Censor | None:
    """`pmax`; and `dfmax` where a variable has several coefficients."""
    p, is_stacked = problem.x.shape[1], problem.family in MULTIRESPONSE
    dfmax = problem.dfmax if is_stacked and problem.lambda_ is None else p
    if min(dfmax, problem.pmax) >= p:
        return None

    def censor(columns: Ints, solutions: Floats) -> tuple[int, int]:
        variables = columns // (problem.y.shape[1] if is_stacked else 1)
        distinct, places = np.unique(variables, return_inverse=True)
        is_in, (at, slots) = np.zeros((len(solutions), len(distinct)), bool), solutions.nonzero()
        is_in[at, places[slots]] = True
        allowed = np.count_nonzero(np.logical_or.accumulate(is_in).sum(axis=1) <= problem.pmax)
        is_over = is_in[:allowed].sum(axis=1) > dfmax
        is_over[: max(problem.mnlam - 1, 0)] = False
        if is_over.any():
            return int(is_over.argmax()) + 1, stopping.TOO_MANY
        return int(allowed), stopping.TOO_MANY_EVER if allowed < len(is_in) else stopping.GOES_ON

    return censor
