"""A grpreg problem as R can fit it, and the part of a path on which R must agree."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import reference_r
from pyrglm.interop.counterpart import for_r, plain_rows
from pyrglm.reference import ReferencePath
from pyrglm.reference.grpreg_terms import GrpregTerms
from validation.parity.grpreg_problems import GroupProblem

FIRST_RAISE = 1e-5
LARGEST_LOGIT = 10  # beyond it, R's binomial fits are not stationary
_STEP = 1e-5


def r_can_fit(problem: GroupProblem) -> bool:
    """R has no offsets, and mishandles tied times, which repeated rows would have too."""
    if problem.family == "cox":
        is_tied = len(np.unique(problem.y.time)) < len(problem.y.time)
        return not (is_tied or problem.options.keys() & {"weights", "offset"})
    return problem.family == "gaussian" or "offset" not in problem.options


def in_r(problem: GroupProblem, cv: bool = False, **changes: Any) -> Any:
    """R's converged fit. Whole weights become repeated rows, and a gaussian offset leaves y."""
    options = dict(problem.options)
    weights, offset = options.pop("weights", None), options.pop("offset", None)
    x, y, _, _ = plain_rows("grpreg", problem.family, problem.x, problem.y, weights, offset)
    # R takes multipliers only with a factor, or with groups that are numbered without gaps.
    group = pd.Categorical(problem.group) if "group_multiplier" in options else problem.group
    as_r = replace(problem, x=x, group=group, options=options, **for_r(y=y))
    return as_r.call(reference_r, cv, **(reference_r.GRPREG_CONVERGED | changes))


def raises_first_lambda(problem: GroupProblem) -> bool:
    has_free_columns = len(problem.terms.groups.blocks[0].columns) > 0
    return has_free_columns and problem.family != "cox" and problem.penalty != "gBridge"


def at_lambdas(problem: GroupProblem, lambdas: np.ndarray, **changes: Any) -> Any:
    """R's fit at exactly these lambdas, which also avoids its faults on a default path."""
    given = lambdas - FIRST_RAISE * raises_first_lambda(problem) * (np.arange(len(lambdas)) == 0)
    return in_r(problem, lambda_=given, **changes)


def r_may_miss(problem: GroupProblem, fit: Any) -> np.ndarray:
    """The steps at which R is known to miss its own equations at times."""
    if problem.penalty in ("gel", "cMCP", "gBridge"):
        leaves_some_out = problem.family != "gaussian"
    else:
        leaves_some_out = problem.family == "gaussian" and problem.options.get("alpha", 1) < 1
    is_extreme = abs(fit.linear_predictors).max(axis=0) > LARGEST_LOGIT
    return leaves_some_out | (is_extreme & (problem.family == "binomial"))


def convex_steps(terms: GrpregTerms, path: ReferencePath) -> int:
    """The length of the first part of the path that is locally convex.

    This is Breheny and Huang's (2011) diagnostic: over the coordinates that are in the model or
    enter at the next step, the loss curves up by more than the penalty can curve down.
    """
    groups, count = terms.groups, len(path.lambda_)
    a, b = groups.coordinates(terms.stacked(path))
    used = abs(b) > 0 if groups.on_sizes.any() else (groups.norms(b) > 0)[groups.members]
    eta, groups_in = groups.eta(a, b), np.count_nonzero(groups.norms(b), axis=0)
    stretch = np.broadcast_to(terms.stretch(eta), b.shape)
    for k in range(count * (terms.penalty != "grLasso")):
        if terms.penalty == "gBridge" and groups_in[k] < groups_in[max(k - 1, 0)]:
            return k  # a group leaves by a jump
        near = used[:, k : k + 2].any(axis=1)
        near |= terms.penalty == "gBridge" and k == 0  # it starts with every column in
        z = np.hstack([groups.z[:, near], np.ones((len(eta), int(groups.intercept)))])
        if not near.any():
            continue
        up, down = (groups.row_slopes(eta[:, [k]] + step * z) for step in (_STEP, -_STEP))
        curvature, size = z.T @ (up - down) / (2 * _STEP), near.sum()
        bend = _concavity(
            terms, path.lambda_[k], groups.members[near], b[near, k], stretch[near, k]
        )
        curvature[:size, :size] -= bend
        if np.linalg.eigvalsh(curvature)[0] <= 0:
            return k
    return count


def _concavity(terms: GrpregTerms, lambda_: float, members: Any, b: Any, v: Any) -> np.ndarray:
    """A bound on minus the penalty's Hessian, less its ridge."""
    strength, gamma = lambda_ * terms.multiplier[members], terms.gamma
    together = members[:, None] == members
    size = together.sum(axis=1)
    if terms.penalty == "gBridge":  # it has no bound, so this is its value at the solution
        total = np.maximum(together @ (abs(b) / v), 1e-30)
        bend = terms.alpha * strength * gamma * (1 - gamma) * total ** (gamma - 2) * size / v
    elif terms.penalty == "cMCP":
        bend = np.sqrt(terms.alpha * strength) * (1 + 2 / v) / gamma
    elif terms.penalty == "gel":
        bend = terms.tau * size / v
    else:
        bend = v / (gamma - (terms.penalty == "grSCAD"))
    return np.diag((strength > 0) * bend - (1 - terms.alpha) * strength * v)
