"""Between glmnet's terms, on the scale of x, and the solver's standardised columns."""

import copy
import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.compiled.jit import kernel
from pyrglm.compiled.lanes import get, put
from pyrglm.designs import Design, StoredDesign
from pyrglm.models.family_rules import MULTIRESPONSE
from pyrglm.models.glmnet.class_shifts import center_classes
from pyrglm.models.glmnet.problem import GlmnetProblem
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.solver.path import Solutions


@kernel
def _pose_penalty(
    given: Floats, excluded: Bools, scale: Floats, standardize: bool, alpha: float, ridge: float
) -> None:
    """Turn the rows of `given` (any, factor, lower, upper, any) into a penalty and its strength."""
    for j in range(len(scale)):
        if excluded[j] or scale[j] == 0:
            given[0, j] = given[1, j] = given[2, j] = given[3, j] = given[4, j] = 0.0
        else:
            # The solver's columns are always standardised, so `standardize=False` rescales this.
            unit = 1.0 if standardize else 1 / scale[j]
            given[4, j] = strength = given[1, j] * unit
            given[0, j], given[1, j] = alpha * strength, ridge * strength * unit
            given[2, j] *= scale[j]
            given[3, j] *= scale[j]


def penalty_for(problem: GlmnetProblem, design: Design) -> tuple[ElasticNet, Floats]:
    """The penalty on standardised coefficients, and its lasso weights as they are at alpha = 1."""
    ridge = 1.0 - problem.alpha
    if ridge and problem.family == "gaussian":
        net = problem.y if problem.offset is None else problem.y - problem.offset
        if problem.intercept:
            net = net - design.weights @ net
        ridge /= math.sqrt(design.weights @ (net * net)) or 1.0
    rows = np.empty((5, design.p))
    rows[1], rows[2], rows[3] = problem.penalty_factor, problem.lower_limits, problem.upper_limits
    flags = problem.excluded.copy()
    _pose_penalty(rows, flags, design.scale, bool(problem.standardize), float(problem.alpha), ridge)
    return ElasticNet(rows[0], rows[1], rows[2], rows[3]), rows[4]


def response_units(problem: GlmnetProblem) -> Floats:
    """What each response is divided by."""
    if not (problem.standardize_response and problem.family == "mgaussian"):
        return np.ones(problem.y.shape[1])
    shares = problem.weights / problem.weights.sum()
    net = problem.y if problem.offset is None else problem.y - problem.offset
    net = net - net[shares.argmax()]
    deviations = np.sqrt(shares @ (net - shares @ net) ** 2)
    return np.where(deviations > 0, deviations, 1.0)


@kernel
def _compress(
    beta: Floats,
    order: Ints,
    columns: Ints,
    by_column: Floats,
    a0: Floats,
    values: Floats,
    rows: NDArray[np.int32],
    bounds: NDArray[np.int32],
) -> None:
    """Write beta[:, order] on the scale of x in compressed columns; take the centres out of a0."""
    factor, center, lower, upper = by_column[0], by_column[1], by_column[2], by_column[3]
    count = bounds[0] = 0
    for k in range(len(beta)):
        standardized, level = beta[k], 0.0
        for t in range(len(order)):
            if get(standardized, get(order, t)) != 0:
                j = get(columns, t)
                value = get(standardized, get(order, t)) * get(factor, j)
                # Scaling there and back must not move a limit.
                value = get(lower, j) if value * (1 + 1e-15) <= get(lower, j) else value
                value = get(upper, j) if value * (1 + 1e-15) >= get(upper, j) else value
                put(values, count, value)
                put(rows, count, j)
                level += value * get(center, j)
                count += 1
        a0[k] -= level
        bounds[k + 1] = count


@lru_cache(maxsize=256)
def _empty(shape: tuple[int, int]) -> csc_array:
    return csc_array(shape)


def on_scale_of_x(
    solved: Solutions, design: Design, problem: GlmnetProblem, lambdas: Floats
) -> tuple[Floats, csc_array]:
    """The intercepts, and the coefficients as variables by lambdas, as in `GlmnetPath`."""
    count, base = design.responses, design.base
    if problem.family not in MULTIRESPONSE:
        a0, beta = _one_response(solved, base, problem)
        return np.zeros(len(a0)) if problem.family == "cox" else a0, beta
    variables, places = np.unique(solved.columns // count, return_inverse=True)
    rows, units = np.zeros((count, len(solved.beta), len(variables))), response_units(problem)
    rows[solved.columns % count, :, places] = solved.beta.T
    if problem.family == "mgaussian":
        rows *= units[:, None, None]
    elif problem.r_steps is None:  # R's steps shift the classes as they go
        center_classes(rows, variables, base.scale[variables], lambdas[: len(solved.beta)], problem)
    intercepts = (solved.intercepts.reshape(-1, count) * units).T.ravel()
    flat = rows.reshape(len(intercepts), len(variables))
    a0, beta = _one_response(
        solved._replace(columns=variables, beta=flat, intercepts=intercepts), base, problem
    )
    a0 = a0.reshape(count, -1)
    return a0 - a0.mean(axis=0) if problem.family == "multinomial" else a0, beta


def _one_response(
    solved: Solutions, design: StoredDesign, problem: GlmnetProblem
) -> tuple[Floats, csc_array]:
    count, stored = len(solved.beta), np.count_nonzero(solved.beta)
    # SciPy's constructor takes longer to check these arrays than a small path takes to solve.
    a0, beta = solved.intercepts.copy(), copy.copy(_empty((design.p, count)))
    index = np.int32 if stored < 2**31 else np.int64
    beta.data, beta.indices = np.empty(stored), np.empty(stored, index)
    beta.indptr = np.empty(count + 1, index)
    by_column = np.array((design.factor, design.center, problem.lower_limits, problem.upper_limits))
    order = solved.columns.argsort()
    _compress(
        solved.beta,
        order,
        solved.columns[order],
        by_column,
        a0,
        beta.data,
        beta.indices,
        beta.indptr,
    )
    return a0, beta
