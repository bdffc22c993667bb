"""The analyses of glmnet's vignette on the Cox model, on its data, in both languages."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

import pyrglm
import reference_r
from pyrglm.interop.counterpart import for_r
from validation.parity.gaps import Case, Gap, close, same
from validation.parity.glmnet_helpers import survival_curves
from validation.parity.side_by_side import (
    cross_validated,
    draws,
    example,
    fitted,
    r_draw,
    r_normal,
    r_sample,
    r_seed,
)
from validation.parity.tolerances import Tolerance


def cases() -> Iterator[Case]:
    for analysis in (_first_fit, _tied_times, _late_entry, _strata, _curves, _curves_by_stratum):
        yield Case(f"vignette, Cox:{analysis.__name__.replace('_', ' ')}", analysis)


def _first_fit() -> Iterator[Gap]:
    x, columns = example("CoxExample")
    y = pyrglm.surv(*columns.T)
    fit = fitted(x, y, family="cox")
    yield from fit.agree()
    yield fit.plots_path()
    yield fit.coef(s=0.05)
    from_columns = pyrglm.glmnet(x, columns, family="cox")
    yield close(Tolerance.COEFFICIENTS_R, "y as two columns", from_columns.beta, fit.r.beta)
    cv = cross_validated(x, y, family="cox", type_measure="C")
    yield from cv.agree()
    yield cv.plots_curve()


def _against_coxph(x: np.ndarray, y: pyrglm.Surv, ties: str) -> Gap:
    fit = pyrglm.glmnet(x, y, family="cox", lambda_=0, cox_ties=ties)
    formula = reference_r.formula(**for_r(x=x, y=y))
    expected = reference_r.model("survival", "coxph", formula, ties=ties).coefficients
    return close(Tolerance.COEFFICIENTS_R, f"against coxph, {ties}", fit.coef(), expected)


def _in_fives() -> pyrglm.Surv:
    r_seed(1)
    r_normal(1500)
    return pyrglm.surv(r_draw("rexp", 20).repeat(5), r_draw("rbinom", 100, 1, 0.3))


def _with_zeros() -> np.ndarray:
    r_seed(2)
    entries = r_normal(1500)
    entries[r_sample(1500, 600)] = 0
    return entries.reshape((100, 15), order="F")


def _stratified(groups: int) -> tuple[np.ndarray, Any]:
    y = _in_fives()
    return _with_zeros(), pyrglm.surv(y.time, y.event, strata=np.arange(100) % groups + 1)


def _tied_times() -> Iterator[Gap]:
    y = _in_fives()
    r_seed(1)
    x = r_normal(100, 15)
    yield from (_against_coxph(x, y, ties) for ties in ("efron", "breslow"))


def _late_entry() -> Iterator[Gap]:
    x = _with_zeros()
    duration = r_draw("rexp", 100, np.exp(x[:, :5] @ r_normal(5) / 3))
    event, start = r_draw("rbinom", 100, 1, 0.3), r_draw("runif", 100)
    y = pyrglm.surv(start, start + duration, event)
    for columns in (x, sparse.csc_array(x)):
        yield from fitted(columns, y, family="cox").agree()
    cv = cross_validated(x, y, family="cox", nfolds=5)
    yield from cv.agree()
    yield cv.plots_curve()
    yield _against_coxph(x, y, "efron")


def _strata() -> Iterator[Gap]:
    x, y = _stratified(5)
    yield same("indexing keeps the strata", y[:6].strata, [1, 2, 3, 4, 5, 1])
    yield from fitted(x, y, family="cox").agree()
    cv = cross_validated(x, y, family="cox", nfolds=5)
    yield from cv.agree()
    yield cv.plots_curve()


def _curves() -> Iterator[Gap]:
    data = {"y": _in_fives(), "x": _with_zeros()}
    fit = fitted(**data, family="cox")
    for new in ({}, {"newx": data["x"][:3]}):
        yield from survival_curves(fit.ours, fit.r, s=0.05, **data, **new)
        expected = reference_r.survfit(fit.r, s=0.05, **for_r(**data), **new).surv
        yield draws(fit.ours.survfit(s=0.05, **data, **new), np.atleast_2d(expected.T))


def _curves_by_stratum() -> Iterator[Gap]:
    x, y = _stratified(2)
    fit = fitted(x, y, family="cox")
    for at in ({}, {"s": 0.01}, {"s": 0.01, "newx": x[:2], "newstrata": [1, 2]}):
        yield from survival_curves(fit.ours, fit.r, x=x, y=y, **at)
    cv = cross_validated(x, y, family="cox", nfolds=5)
    for at in ({}, {"s": "lambda.min"}):
        yield from survival_curves(cv.ours, cv.r, x=x, y=y, **at)
