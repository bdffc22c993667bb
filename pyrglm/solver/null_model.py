"""The model of the intercepts, the offset and the unpenalised columns, where a path starts."""

from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.designs.recipes import Recipe
from pyrglm.solver import forms
from pyrglm.solver.stopping import NEVER
from pyrglm.solver.walker import Walker


class NullModel(NamedTuple):
    bare_value: float  # the loss without the unpenalised columns
    value: float
    scores: Floats
    score_noise: float  # scores no larger than this may as well be 0


def fit_null_model(walker: Walker) -> NullModel:
    """Leaves the model in the first row of the working set's solutions."""
    held, value = walker.held, walker.start_value
    model = NullModel(value, value, walker.start_scores, 100 * walker.gradient_noise)
    if not walker.response.is_null_fit:
        model = _settle(walker, model, np.empty(0, np.int64))
        model = model._replace(bare_value=model.value)
    is_unpenalized = held.outside & (held.kinks + walker.penalty.l2 == 0)
    if np.count_nonzero(is_unpenalized):
        if (groups := walker.groups) is not None:
            is_free = np.logical_and.reduceat(is_unpenalized, groups.bounds[:-1])
            is_unpenalized = is_free.repeat(np.diff(groups.bounds))
        if len(columns := is_unpenalized.nonzero()[0]):
            model = _settle(walker, model, columns)
    return model


def _settle(walker: Walker, model: NullModel, columns: Ints) -> NullModel:
    """Add these columns, and solve as far as rounding allows."""
    held, response = walker.held, walker.response
    track = walker.track(np.zeros(1), np.full(1, np.inf), model.value)
    for choose_form in (lambda: forms.gram_form(held), lambda: walker.fallbacks[0]):
        held.hold(columns, False, choose_form)
        walker.walk(track, walker.accuracy(0.0, 0.0), NEVER, 1, 2)
        if track.violations[1] <= 1000 * walker.gradient_noise:
            break
    value, noise = float(track.values[1]), max(model.score_noise, 100 * float(track.violations[1]))
    excess, bare_excess = value - response.saturated, model.bare_value - response.saturated
    if response.can_separate and len(columns) and excess < 1e-6 * bare_excess:
        noise = np.inf  # the classes are separated: every score is on its way to 0
    held.solutions[0], held.kept[: held.size] = held.solutions[1], True
    if held.complete:
        return NullModel(model.bare_value, value, np.zeros(walker.design.p), noise)
    return NullModel(model.bare_value, value, _scores(walker), noise)


def _scores(walker: Walker) -> Floats:
    """At the first solution."""
    held, design = walker.held, walker.design
    if (streamed := held.space.streamed) is None:
        return design.scores(held.derivatives(0, 1)[:, 0].copy())
    beta, every = held.solutions[0, : held.size], np.arange(design.p)
    if walker.response.is_quadratic:  # which spares two passes
        whole = np.zeros(design.p)
        whole[held.columns[: held.size]] = beta
        moved = design.gram(every) @ whole.reshape(-1, design.responses)
        return walker.start_scores + moved.ravel()
    return Recipe(design, 0, every).scores(streamed.differentiate(beta)[1][..., None])[:, 0]
