"""From a solved path to the fields of a fit."""

import math

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.designs.rescaled import RescaledDesign
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.groups.path import GroupPath
from pyrglm.models.groups.run import fit_path
from pyrglm.models.grpreg.path import STOP_REASONS, GrpregModel
from pyrglm.models.grpreg.penalty import row_stretch
from pyrglm.models.grpreg.request import Request
from pyrglm.models.grpreg.responses import by_response
from pyrglm.models.grpreg.result import GrpregFit, GrpsurvFit
from pyrglm.models.grpreg.settings import Rows
from pyrglm.models.grpreg.standardized import mean_squares, standardized_x
from pyrglm.models.running import thread_count
from pyrglm.threads import blas_threads
from pyrglm.warn import warn


def fit_request(request: Request) -> GrpregFit:
    model = GrpregModel(request)
    return make_fit(request, model, fit_path(model, request.run))


def make_fit(request: Request, model: GrpregModel, path: GroupPath) -> GrpregFit:
    data, settings, basis = request.data, request.settings, model.solver.basis
    rows, is_cox = Rows(data.y, data.weights, data.offset), data.family == "cox"
    solutions, lambdas, reason = path.coefficients, path.lambda_, STOP_REASONS[path.solved.verdict]
    if reason == "saturated" and request.run.warns:
        warn(
            f"The path ends after {len(lambdas)} lambdas: the model is saturated, with under 1% of "
            "the null deviance left."
        )
    if is_cox and data.offset is not None:
        solutions = solutions._replace(a0=solutions.a0 - data.shares @ data.offset)
    with blas_threads(thread_count(request.run.n_jobs, data.x)):
        eta = solutions.linear_predictor(data.x, data.offset)
        df, deviances = _degrees_of_freedom(model, path, eta), _deviances(model, path)
        xg = standardized_x(basis, data.x) if request.return_x else None
    if (at := shown_order(model, len(lambdas))) is not None:
        solutions = Coefficients(solutions.a0[at], solutions.columns, solutions.values[:, at])
        lambdas, eta, df, deviances = lambdas[at], eta[:, at], df[at], deviances[at]
    if settings.responses is not None:
        solutions = by_response(solutions, len(settings.responses))

    groups = settings.groups
    beta = np.zeros((len(groups.codes) + 1, *solutions.a0.shape))
    beta[0], beta[solutions.columns + 1] = solutions.a0, solutions.values
    labels, classes = groups.levels[groups.codes], data.response.labels
    rest = (
        df,
        labels,
        data.family,
        classes,
        path.solved.steps.astype(np.int64),
        reason,
        xg,
        settings,
        rows,
    )
    inner = (solutions, deviances, basis.ranks[: len(model.multipliers)], model.multipliers)
    if is_cox:
        order = time_order(data.y)
        return GrpsurvFit(beta[1:], lambdas, eta[order], *rest, *inner, order)
    return GrpregFit(beta.swapaxes(0, -2), lambdas, eta, *rest, *inner)


def shown_order(model: GrpregModel, count: int) -> Ints | None:
    """The first `count` solutions in the order of the user's lambdas; None if they are in it."""
    places = model.places[:count]
    return places.argsort() if np.count_nonzero(places[1:] < places[:-1]) else None


def time_order(y: Floats) -> Ints:
    return y[:, 1].argsort(kind="stable")


def _deviances(model: GrpregModel, path: GroupPath) -> Floats:
    data, losses = model.data, path.solved.values
    total = float(np.add.reduce(data.weights))
    if data.family == "cox":  # the solver's risk sets sum shares, and R's sum weights
        return 2 * (total * losses + data.weights @ data.y[:, 2] * math.log(total))
    return 2 * total * np.maximum(losses - model.solver.engine.response.saturated, 0.0)


def _degrees_of_freedom(model: GrpregModel, path: GroupPath, eta: Floats) -> Floats:
    """Each group or coefficient counts by the share of its unpenalised update that it keeps.

    At a solution the update exceeds it by the penalty's slope, so x is not needed.
    """
    data, penalty, basis = model.data, model.penalty, model.solver.basis
    columns, b = path.solved.columns, path.solved.beta.T
    groups = basis.bounds.searchsorted(columns, "right") - 1
    is_edge = np.ones(len(groups) + 1, bool)
    is_edge[1:-1] = groups[1:] != groups[:-1]
    bounds = is_edge.nonzero()[0]
    groups = groups[bounds[:-1]]
    multipliers, counts = model.strengths(basis)[groups], basis.ranks[groups]
    strengths, stretch = multipliers[:, None] * path.lambda_, row_stretch(data, eta)
    if penalty.is_bilevel:
        sizes = np.abs(b)
        if data.family == "cox":
            stretch = _column_stretches(model, columns, sizes, eta)
        slopes = penalty.coefficient_slopes(strengths, sizes, stretch, bounds, counts)
        counts = np.where(multipliers > 0, 1, 0).repeat(bounds[1:] - bounds[:-1])
    else:
        sizes = np.sqrt(np.add.reduceat(b * b, bounds[:-1]))
        slopes, counts = penalty.norm_slopes(strengths, sizes, stretch), counts * (multipliers > 0)
    free = (model.strengths(basis) == 0) @ basis.ranks + (data.family != "cox")
    return free + counts @ (sizes / (sizes + slopes / stretch + 1e-300))


def _column_stretches(model: GrpregModel, columns: Ints, sizes: Floats, eta: Floats) -> Floats:
    data, design = model.data, model.solver.basis.design
    of_x = design.order[columns] if isinstance(design, RescaledDesign) else columns
    stretches, is_used = np.ones(sizes.shape), sizes.any(axis=1)
    response = model.solver.engine.response
    slopes = np.zeros((eta.shape[1], response.rows))
    slopes[:, : design.n] = eta.T if data.offset is None else eta.T - data.offset
    for row in slopes:
        response.differentiate(row)
    expected = slopes[:, : design.n] + design.weights * data.y[:, 2]
    stretches[is_used] = mean_squares(data.x, of_x[is_used], design.weights, expected.T)
    return stretches
