"""The functions that score a model, draw its survival curves or prepare its data, against R's."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import pyrglm
import reference_r
from pyrglm.interop.counterpart import for_r
from validation.parity.gaps import Case, Gap, case, close, dense, same
from validation.parity.glmnet_family_problems import MODELS, any_model
from validation.parity.glmnet_methods import new_rows
from validation.parity.glmnet_paths import converged_r
from validation.parity.glmnet_problems import Problem, seeded
from validation.parity.tolerances import Tolerance

_ASSESSED = (
    *("gaussian", "binomial", "counts", "poisson", "multinomial labels", "grouped counts"),
    *("mgaussian", "cox", "cox strata", "negative binomial", "probit"),
)
_COX_MODELS = [name for name in MODELS if name.startswith("cox")]


def cases() -> Iterator[Case]:
    def each(title: str, measure: Any, models: Any, *rows: tuple[str, ...]) -> Iterator[Case]:
        for row in ((model, *row) for model in models for row in rows):
            yield case(
                f"{title}: {', '.join(row)}", measure, partial(any_model, *row, "short grid")
            )

    plain, loaded = ("tall",), ("sparse", "weights", "offset")
    yield from each("assess", _assess, _ASSESSED, plain, loaded)
    yield from each("roc", _roc, ("binomial", "labels"), plain)
    yield from each("confusion", _confusion, ("labels", "multinomial labels", "grouped"), plain)
    yield from each("cox scores", _cox_scores, _COX_MODELS, plain, loaded)
    yield from each("survfit", _survfit, _COX_MODELS, plain, loaded)
    yield Case("make_x: mixed columns with missing values", _make_x)
    yield Case("make_x: MASS survey", lambda: compare_make_x(reference_r.dataset("survey", "MASS")))
    yield Case("glmnet_measures: every family", compare_measures)


def assessments(ours: Any, theirs: dict[str, Any]) -> Iterator[Gap]:
    for name, values in theirs.items():
        field = {"class": "class_", "C": "c"}.get(name, name)
        yield close(Tolerance.CV_CURVE, f"assess {name}", getattr(ours, field), values)


def roc_curves(ours: Any, theirs: Any) -> Iterator[Gap]:
    for curve, r_curve in _paired(ours, theirs):
        yield close(Tolerance.FORMULA, "roc", curve[["FPR", "TPR"]], r_curve[["FPR", "TPR"]])


def confusions(ours: Any, theirs: Any) -> Iterator[Gap]:
    for table, r_table in _paired(ours, theirs):
        yield same("confusion", table, r_table)
        yield same("predicted classes", table.index.astype(str), r_table.index)
        yield same("true classes", table.columns.astype(str), r_table.columns)


def survival_curves(fit: Any, r_fit: Any, **arguments: Any) -> Iterator[Gap]:
    expected = reference_r.survfit(r_fit, **for_r(**arguments))
    for ours, theirs in _paired(fit.survfit(**arguments), expected):
        for field in ("time", "n_risk", "n_event"):
            yield close(Tolerance.FORMULA, field, getattr(ours, field), getattr(theirs, field))
        for field in ("surv", "cumhaz"):
            yield close(Tolerance.PREDICTION, field, getattr(ours, field), getattr(theirs, field))


def compare_make_x(train: Any, test: Any = None, **arguments: Any) -> Iterator[Gap]:
    ours = pyrglm.make_x(train, test, **arguments)
    ours = ours if test is None else [ours.x, ours.xtest]
    for matrix, expected in _paired(ours, reference_r.make_x(train, test, **arguments)):
        yield same("names", list(matrix.columns), expected.columns)
        yield same("missing", np.isnan(dense(matrix)), expected.isna())
        yield close(Tolerance.FORMULA, "values", np.nan_to_num(dense(matrix)), expected.fillna(0))


def compare_measures() -> Iterator[Gap]:
    ours, theirs = pyrglm.glmnet_measures(), reference_r.glmnet_measures()
    yield same("families", list(ours), list(theirs))
    for family, names in theirs.items():
        yield same(family, list(ours[family]), names)
        yield same(f"{family} alone", list(pyrglm.glmnet_measures(family)), names)


def _paired(ours: Any, theirs: Any) -> Iterator[tuple[Any, Any]]:
    return zip(ours, theirs, strict=True) if isinstance(theirs, list) else iter([(ours, theirs)])


def _fits(problem: Problem) -> tuple[Any, Any]:
    return pyrglm.glmnet(problem.x, problem.y, **problem.options), converged_r(problem)


def _assess(problem: Problem) -> Iterator[Gap]:
    fit, r_fit = _fits(problem)
    truth = {"newy": problem.y, "weights": problem.options.get("weights")}
    new = new_rows(problem, slice(None))
    for s in (fit.lambda_[1:], fit.lambda_[7] * 0.95):
        expected = reference_r.assess_glmnet(r_fit, s=s, **new, **for_r(**truth))
        yield from assessments(pyrglm.assess_glmnet(fit, s=s, **new, **truth), expected)
    if isinstance(problem.family, str):
        link = r_fit.predict(**new, s=fit.lambda_[1:])
        expected = reference_r.assess_glmnet(link, family=problem.family, **for_r(**truth))
        yield from assessments(pyrglm.assess_glmnet(link, family=problem.family, **truth), expected)


def _roc(problem: Problem) -> Iterator[Gap]:
    fit, r_fit = _fits(problem)
    new = {"newx": problem.x, "newy": problem.y, "s": fit.lambda_[[3, 12]]}
    yield from roc_curves(pyrglm.roc_glmnet(fit, **new), reference_r.roc_glmnet(r_fit, **new))
    tied = problem.x[:, 0].round(1)
    yield from roc_curves(
        *(side.roc_glmnet(tied, newy=problem.y) for side in (pyrglm, reference_r))
    )


def _confusion(problem: Problem) -> Iterator[Gap]:
    fit, r_fit = _fits(problem)
    for s in (fit.lambda_[[1, 4, 19]], fit.lambda_[9]):
        new = {"newx": problem.x, "newy": problem.y, "s": s}
        expected = reference_r.confusion_glmnet(r_fit, **new)
        yield from confusions(pyrglm.confusion_glmnet(fit, **new), expected)


def _cox_scores(problem: Problem) -> Iterator[Gap]:
    beta = seeded("beta").normal(0, 0.3, (problem.x.shape[1], 3))
    pred = (problem.x @ beta).round(1)  # with ties
    truth = {"y": problem.y, "weights": problem.options.get("weights")}
    for scores in (pred, pred[:, 0]):
        expected = reference_r.cindex(scores, **for_r(**truth))
        yield close(Tolerance.FORMULA, "cindex", pyrglm.cindex(scores, **truth), expected)
    truth |= {"offset": problem.options.get("offset"), "cox_ties": problem.options["cox_ties"]}
    for model in ({"pred": pred}, {"x": problem.x, "beta": beta, "std_weights": False}, {}):
        ours = pyrglm.coxnet_deviance(**model, **truth)
        expected = reference_r.coxnet_deviance(**model, **for_r(**truth))
        yield close(Tolerance.FORMULA, f"coxnet_deviance of {list(model)}", ours, expected)


def _survfit(problem: Problem) -> Iterator[Gap]:
    fit, r_fit = _fits(problem)
    data, new = problem.data, new_rows(problem, slice(3))
    if problem.y.strata is not None:
        new["newstrata"] = problem.y.strata[:3]
    yield from survival_curves(fit, r_fit, s=fit.lambda_[[12, 5]] * 0.95, **data)
    yield from survival_curves(fit, r_fit, s=fit.lambda_[15], **data, **new)


def _make_x() -> Iterator[Gap]:
    rng = seeded("make_x")
    frame = pd.DataFrame(
        {
            "dose": rng.normal(size=30),
            "tissue": rng.choice(["control", "Tumor", "benign"], 30),
            "age": rng.integers(20, 80, 30),
            "grade": pd.Categorical(rng.choice(["low", "high"], 30), categories=["low", "high"]),
        }
    )
    frame.loc[29, "tissue"] = "unseen"
    holed = frame.mask(rng.random(frame.shape) < 0.1)
    for data in (frame, holed):
        for sparse in (False, True):
            for na_impute in (False, True):
                yield from compare_make_x(data, na_impute=na_impute, sparse=sparse)
                yield from compare_make_x(data[:20], data[20:], na_impute=na_impute, sparse=sparse)
