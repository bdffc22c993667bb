"""The lasso on the columns of the clusters that a first stage has kept."""

import numpy as np

from pyrglm.arrays import Bools, Floats
from pyrglm.inputs.groups import Grouping
from pyrglm.models.cluster.problem import Problem
from pyrglm.models.coefficients import Coefficients, by_position
from pyrglm.models.groups.path import Advance, GroupPath
from pyrglm.solver.stopping import NOT_CONVERGED


def kept_clusters(solutions: Coefficients, grouping: Grouping) -> Bools:
    """Solutions by clusters: whether the cluster has a non-zero coefficient."""
    kept = np.zeros((len(solutions.a0), len(grouping.levels)), bool)
    rows, at = solutions.values.nonzero()
    kept[at, grouping.codes[solutions.columns[rows]]] = True
    return kept


def second_stages(
    problem: Problem, first: GroupPath, lambdas: Floats, kkt_tol: float, advance: Advance
) -> list[GroupPath]:
    """A path for each solution of the first stage. Those that keep the same clusters share one."""
    paths, known = [], dict[bytes, GroupPath]()
    for kept in kept_clusters(first.coefficients, problem.grouping):
        if (key := kept.tobytes()) not in known:
            if len(columns := np.flatnonzero(kept[problem.grouping.codes])):
                solver = problem.lasso(len(lambdas), columns)
                known[key] = solver.trace(lambdas, kkt_tol, None)
            else:
                solver = problem.lasso(len(lambdas))
                null = np.full(len(lambdas), 2 * solver.lambda_max)
                known[key] = solver.trace(null, kkt_tol, None)
        paths.append(known[key])
        if advance is not None:
            advance(len(lambdas))
    return paths


def end_to_end(first: GroupPath, paths: list[GroupPath], lambdas: Floats, count: int) -> GroupPath:
    """`count` paths at these lambdas, as one. Whatever ended early repeats its last solution."""
    if empty := [path for path in (first, *paths) if not len(path.lambda_)]:
        return empty[0]
    stages, length = by_position(len(paths), count).left.tolist(), len(lambdas)
    columns = np.unique(np.concatenate([path.coefficients.columns for path in paths]))
    a0, kkt = np.empty((2, count, length))
    values = np.zeros((len(columns), count, length))
    for k, stage in enumerate(stages):
        path = paths[stage]
        at, own = by_position(len(path.lambda_), length).left, path.coefficients
        a0[k], kkt[k] = own.a0[at], np.maximum(path.kkt[at], first.kkt[stage])
        values[columns.searchsorted(own.columns), k] = own.values[:, at]
    shortfalls = [path.shortfall for path in (first, *paths) if path.shortfall is not None]
    return GroupPath(
        np.tile(lambdas, count),
        Coefficients(a0.ravel(), columns, values.reshape(len(columns), a0.size)),
        kkt.ravel(),
        next((path for path in paths if path.solved.verdict == NOT_CONVERGED), first).solved,
        max(shortfalls, key=lambda shortfall: shortfall.kkt, default=None),
    )
