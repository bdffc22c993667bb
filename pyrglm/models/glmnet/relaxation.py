"""The relaxed lasso's refits: no penalty, on the variables of each solution of a path."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csc_array, hstack

from pyrglm.arrays import Bools, Floats, Ints, peak
from pyrglm.blocks import Blocks
from pyrglm.designs.blocked import is_tall
from pyrglm.models.glmnet.path import (
    Advance,
    as_path,
    lasso_lambda_max,
    solve_path,
    solver_yardsticks,
)
from pyrglm.models.glmnet.problem import GlmnetPath, GlmnetProblem
from pyrglm.models.glmnet.scaling import response_units
from pyrglm.models.glmnet.standardized import standardize
from pyrglm.solver.path import PathSolver
from pyrglm.solver.refits import refit


def refit_path(
    problem: GlmnetProblem, path: GlmnetPath, kept: Bools, advance: Advance = None
) -> GlmnetPath:
    """One refit for each kept solution of the path, under that solution's lambda."""
    count, chosen = path.beta.shape[1] // len(path.lambda_), kept.nonzero()[0]
    variables: Ints = np.unique(path.beta.indices).astype(np.int64)
    variables = variables if len(variables) else (~problem.excluded).nonzero()[0][:1]
    x = problem.x
    if isinstance(x, Blocks) and is_tall(x):  # which is not gathered
        variables = np.arange(x.shape[1])
    else:
        x = x.T[variables].T if isinstance(x, np.ndarray) else x[:, variables]
    beta = path.beta[variables].toarray().reshape(len(variables), count, -1)[:, :, chosen].T
    supports = np.logical_or.reduce(beta != 0, axis=1)
    is_new = np.ones(len(chosen), np.bool_)
    is_new[1:] = (supports[1:] != supports[:-1]).any(axis=1)
    narrow = replace(
        problem,
        x=x,
        lambda_=np.zeros(1),
        penalty_factor=problem.penalty_factor[variables],
        excluded=problem.excluded[variables],
        lower_limits=problem.lower_limits[variables],
        upper_limits=problem.upper_limits[variables],
        pmax=len(variables),
    )
    if problem.r_steps is None:
        a0 = path.a0.reshape(count, -1).T[chosen]
        starts = a0[is_new], beta[is_new], path.dev_ratio[chosen[is_new]]
        refits = _refit_all(narrow, supports[is_new], *starts, advance)
    else:
        refits = _refit_each(narrow, supports[is_new], advance)
    if advance is not None:
        advance(len(chosen) - int(is_new.sum()))
    at = is_new.cumsum() - 1
    taken = refits.beta[:, (at + len(refits.lambda_) * np.arange(count)[:, None]).ravel()]
    stored = taken.data, variables[taken.indices], taken.indptr
    return replace(
        refits,
        lambda_=path.lambda_[chosen],
        a0=refits.a0[..., at],
        beta=csc_array(stored, (problem.x.shape[1], taken.shape[1])),
        dev_ratio=refits.dev_ratio[at],
        kkt=refits.kkt[at],
        stop_reason=path.stop_reason,
    )


def _refit_all(
    problem: GlmnetProblem,
    supports: Bools,
    a0: Floats,
    beta: Floats,
    dev_ratio: Floats,
    advance: Advance,
) -> GlmnetPath:
    """`a0` and `beta` are the penalised solutions, by responses (and by variables)."""
    # With no unpenalised column, the solver's null model is the bare one.
    bare = replace(problem, penalty_factor=np.ones(len(problem.excluded)), alpha=1.0, grouped=False)
    design, response, penalty, groups, _ = standardize(bare)
    solver, count = PathSolver(design, response, penalty, groups, 1), design.responses
    units = response_units(problem) if count > 1 else 1.0
    intercepts = (a0 + beta @ design.base.center)[:, : solver.held.first]
    intercepts -= intercepts.mean(axis=1, keepdims=True) if intercepts.shape[1] > 1 else 0.0
    standardized = (beta.swapaxes(1, 2) / units).reshape(len(beta), -1) * design.scale
    columns = solver.held.candidates
    starts = np.hstack((intercepts, standardized.clip(penalty.lower, penalty.upper)[:, columns]))
    lambdas, allowed = np.zeros(len(starts)), supports.repeat(count, axis=1)[:, columns]
    yardsticks = _yardsticks(lambdas, problem, solver)
    values = solver.null.bare_value - dev_ratio * (solver.null.bare_value - response.saturated)
    solved = refit(solver, allowed, starts, values, yardsticks[0], problem.kkt_tol, advance)
    return as_path(solved, lambdas, yardsticks, problem, solver)


def _yardsticks(lambdas: Floats, problem: GlmnetProblem, solver: PathSolver) -> Floats:
    """At most those of `verify`, which has the penalised path's largest lambda."""
    design, response, penalty, groups, strength = standardize(problem)
    penalised = PathSolver(design, response, penalty, groups, 1)
    lambda_max = lasso_lambda_max(penalised, strength) or peak(solver.null.scores)
    yardsticks = solver_yardsticks(lambdas, lambda_max, problem, solver)
    # `verify` takes the norm of a variable's violations, and the refits take the largest.
    return yardsticks if groups is None else yardsticks / np.sqrt(design.responses)


def _refit_as_r(problem: GlmnetProblem, advance: Advance) -> GlmnetPath:
    """Where R runs out of passes, it warns and leaves a model of zeros."""
    fit = solve_path(problem, advance)
    if len(fit.lambda_):
        return fit
    a0 = np.zeros((*fit.a0.shape[:-1], 1))
    beta = csc_array((problem.x.shape[1], a0.size))
    return replace(fit, a0=a0, beta=beta, dev_ratio=np.zeros(1), kkt=np.full(1, np.inf))


def _refit_each(problem: GlmnetProblem, supports: Bools, advance: Advance) -> GlmnetPath:
    fits = [_refit_as_r(replace(problem, excluded=~support), advance) for support in supports]
    count = fits[0].beta.shape[1]
    by_response = np.arange(len(fits) * count).reshape(-1, count).T.ravel()
    return replace(
        max(fits, key=lambda fit: fit.failed_kkt or 0.0),
        lambda_=np.zeros(len(fits)),
        a0=np.hstack([fit.a0 for fit in fits]),
        beta=hstack([fit.beta for fit in fits], format="csc")[:, by_response],
        dev_ratio=np.hstack([fit.dev_ratio for fit in fits]),
        kkt=np.hstack([fit.kkt for fit in fits]),
        npasses=sum(fit.npasses for fit in fits),
    )
