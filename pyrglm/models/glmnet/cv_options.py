"""The arguments of `cv_glmnet` that say how folds are drawn and scored."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pyrglm.inputs.options import choice
from pyrglm.models.family_rules import rules_for
from pyrglm.models.glmnet.request import Request
from pyrglm.selection.folds import Fold
from pyrglm.selection.measures import SQUARED_ERROR, JointMeasure, Measure, RowMeasure
from pyrglm.selection.scoring import Scoring
from pyrglm.warn import warn

_MEASURES = ("default", "mse", "deviance", "class", "auc", "mae", "C")
_MIN_ROWS_GROUPED = 3
_MIN_ROWS_ALONE = 10  # for a fold to have an AUC or a partial likelihood of its own


class ChosenMeasure(NamedTuple):
    type_measure: str
    measure: Measure
    grouped: bool


def read_measure(
    value: str, grouped: bool, request: Request, folds: Sequence[Fold]
) -> ChosenMeasure:
    """The measure and the kind of standard error, after R's fallbacks."""
    family = request.problem.family
    measures = rules_for(family).measures
    default = next(iter(measures))
    if family in ("gaussian", "mgaussian"):
        measures = {**measures, "deviance": measures["mse"]}
    name = choice(value, "type_measure", _MEASURES)
    if name not in measures:
        if name != "default":
            warn(f"type_measure={name!r} does not suit {family}; {default!r} is used instead.")
        name = default
    rows = sum(len(fold.test) for fold in folds) / len(folds)
    if name == "auc" and rows < _MIN_ROWS_ALONE:
        warn(
            f"type_measure='auc' needs {_MIN_ROWS_ALONE} rows per fold; 'deviance' is used instead."
        )
        name = "deviance"
    measure = measures[name]
    if isinstance(measure, RowMeasure) and grouped and rows < _MIN_ROWS_GROUPED:
        warn(f"With under {_MIN_ROWS_GROUPED} rows per fold, grouped=False is used.")
        grouped = False
    if isinstance(measure, JointMeasure) and not grouped and rows < _MIN_ROWS_ALONE:
        warn(f"With under {_MIN_ROWS_ALONE} rows per fold, grouped=True is used.")
        grouped = True
    return ChosenMeasure(name, measure, grouped)


def read_alignment(value: str, request: Request) -> str:
    alignment = choice(value, "alignment", ("lambda", "fraction"))
    if alignment == "fraction" and request.problem.lambda_ is not None:
        warn("alignment='fraction' is ignored, because lambda_ is given.")
        return "lambda"
    return alignment


def scoring(request: Request, chosen: ChosenMeasure, shape: tuple[int, ...], keep: bool) -> Scoring:
    problem, given = request.problem, request.settings.weights
    measures = [chosen.measure]
    if problem.family == "gaussian" and measures != [SQUARED_ERROR]:
        measures.append(SQUARED_ERROR)  # for r_squared
    # R averages the folds' AUCs by the weights as given, not multiplied by binomial totals.
    rank_weights = np.ones(len(problem.y)) if given is None else given
    return Scoring(problem.y, problem.weights, rank_weights, measures, shape, chosen.grouped, keep)
