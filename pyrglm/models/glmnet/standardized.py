"""A glmnet problem in the solver's terms."""

from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.designs import Design, design_for
from pyrglm.designs.stacked import StackedDesign
from pyrglm.families import response as responses
from pyrglm.families.response import Response
from pyrglm.models.family_rules import MULTIRESPONSE
from pyrglm.models.glmnet.problem import GlmnetProblem
from pyrglm.models.glmnet.scaling import penalty_for, response_units
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.penalties.groups import Groups


class Standardized(NamedTuple):
    design: Design
    response: Response
    penalty: ElasticNet
    groups: Groups | None
    strength: Floats  # of the lasso term on each variable, as it is at alpha = 1


def standardize(problem: GlmnetProblem) -> Standardized:
    weights = problem.weights / np.add.reduce(problem.weights)
    design = design_for(problem.x, weights, bool(problem.intercept) or problem.family == "cox")
    penalty, strength = penalty_for(problem, design)
    if problem.family not in MULTIRESPONSE:
        return Standardized(design, _response(problem, weights), penalty, None, strength)
    count, groups, units = problem.y.shape[1], None, response_units(problem)
    y, offset = problem.y, problem.offset
    if problem.family == "multinomial":
        response = responses.multinomial_response(y, weights, offset, problem.intercept)
    else:
        net = (y if offset is None else y - offset) / units
        response = responses.gaussian_responses(net, weights, problem.intercept)
    l1, l2, lower, upper = (row.repeat(count) for row in penalty)
    if problem.family == "mgaussian" or problem.grouped:
        groups, l1 = Groups(count * np.arange(design.p + 1), penalty.l1), np.zeros_like(l1)
    units = np.resize(units, len(l1))
    stacked = StackedDesign(design, count, groups is not None)
    return Standardized(
        stacked, response, ElasticNet(l1, l2, lower / units, upper / units), groups, strength
    )


def _response(problem: GlmnetProblem, weights: Floats) -> Response:
    family, y, offset, has_intercept = problem.family, problem.y, problem.offset, problem.intercept
    if not isinstance(family, str):
        if family.canonical is None:
            start = family.start(y, weights) if has_intercept else None
            return responses.called_response(family.terms, start, y, weights, offset)
        family = family.canonical
    return responses.single_response(family, y, weights, offset, has_intercept, problem.cox_ties)
