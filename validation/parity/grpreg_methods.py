"""The methods of a grpreg fit against R's, on a converged fit at the same lambdas."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import stats

import pyrglm
from validation.parity.gaps import Case, Gap, case, close, dense, same
from validation.parity.grpreg_in_r import LARGEST_LOGIT, at_lambdas
from validation.parity.grpreg_paths import birthwt, lung
from validation.parity.grpreg_problems import MILD, GroupProblem, simulated
from validation.parity.tolerances import Tolerance

_CRITERIA = ("BIC", "AIC", "GCV", "AICc", "EBIC")
_STEPS = [4, 9]


def cases() -> Iterator[Case]:
    problems = {
        "Birthwt, gaussian": partial(birthwt, "gaussian"),
        "Birthwt, binomial": partial(birthwt, "binomial"),
        "Lung": lung,
        "poisson": partial(simulated, "poisson", "grLasso", "uneven scales"),
        "group 0": partial(simulated, "gaussian", "grSCAD", "group 0", **MILD["grSCAD"]),
        "labels": partial(simulated, "binomial", "grMCP", "shuffled labels", **MILD["grMCP"]),
        "gel": partial(simulated, "gaussian", "gel", "tall", **MILD["gel"]),
    }
    for name, make in problems.items():
        yield case(f"grpreg methods: {name}", _methods, make)
    yield case("grpreg methods: Lung, survival curves", _curves, lung)
    yield case("grpreg methods: Birthwt, mfdr", _mfdr, partial(birthwt, "gaussian"))
    make = partial(simulated, "3 gaussian", "grLasso", "uneven scales")
    yield case("grpreg methods: three responses", _several_responses, make)


def _both(problem: GroupProblem) -> tuple[Any, Any]:
    """Just below the top of the path, where rounding would decide whether a group is in."""
    fit = problem.call(pyrglm, lambda_=0.9 * problem.call(pyrglm).lambda_[:60])
    if problem.family == "binomial":
        is_moderate = abs(fit.linear_predictors).max(axis=0) <= LARGEST_LOGIT
        fit = problem.call(pyrglm, lambda_=fit.lambda_[is_moderate])
    return fit, at_lambdas(problem, fit.lambda_)


def _methods(problem: GroupProblem) -> Iterator[Gap]:
    fit, r_fit = _both(problem)
    yield from _predictions(fit, r_fit, problem)
    yield from _descriptions(fit, r_fit)
    yield close(Tolerance.PREDICTION, "deviance", fit.deviance(), r_fit.deviance())
    yield close(Tolerance.PREDICTION, "df", fit.df, r_fit.df)
    yield close(Tolerance.PREDICTION, "log_lik", fit.log_lik(), r_fit.log_lik())
    yield close(Tolerance.PREDICTION, "fitted", fit.linear_predictors, r_fit.linear_predictors)
    yield close(Tolerance.FORMULA, "multipliers", fit.group_multiplier, r_fit.group_multiplier)
    if problem.family == "cox":
        yield same("time and fail", [fit.time, fit.fail], [r_fit.time, r_fit.fail])
        # R's residuals are right only at the last lambda, and its `select` fails.
        last = at_lambdas(problem, fit.lambda_[:10]).residuals(which=9)
        yield close(Tolerance.PREDICTION, "residuals", fit.residuals(which=9), last)
        bic = -2 * r_fit.log_lik() + r_fit.df * np.log(fit.n)
        yield close(Tolerance.PREDICTION, "BIC", fit.select().ic, bic)
        return
    residuals = (each.residuals(which=_STEPS) for each in (fit, r_fit))
    yield close(Tolerance.PREDICTION, "residuals", *residuals)
    restricted = (each.log_lik(reml=True) for each in (fit, r_fit))
    yield close(Tolerance.PREDICTION, "log_lik with REML", *restricted)
    choices = [{"criterion": name} for name in _CRITERIA] + [{"df_method": "active"}]
    for options in choices:
        with warnings.catch_warnings(action="ignore"):  # the choice may be the last lambda
            ours, theirs = fit.select(**options), r_fit.select(**options)
        # Once a concave penalty has let go of every group, the fits are all the same.
        is_tied = np.isclose(*np.sort(theirs.ic)[:2], rtol=1e-10)
        for field in ("ic", "df", "beta", *["lambda_"] * (not is_tied)):
            values = getattr(ours, field), getattr(theirs, field)
            yield close(Tolerance.PREDICTION, f"select {options}: {field}", *values)


def _predictions(fit: Any, r_fit: Any, problem: GroupProblem) -> Iterator[Gap]:
    newx, between = dense(problem.x)[:9] + 0.1, np.sqrt(fit.lambda_[[2, 7]] * fit.lambda_[[3, 8]])
    for at in ({}, {"which": 5}, {"which": _STEPS}, {"lambda_": between}, {"lambda_": between[0]}):
        yield close(Tolerance.PREDICTION, f"coef {at}", fit.coef(**at), r_fit.coef(**at))
        for kind in ("link", "response", "coefficients"):
            predicted = (each.predict(newx, type=kind, **at) for each in (fit, r_fit))
            yield close(Tolerance.PREDICTION, f"{kind} {at}", *predicted)
        if problem.family == "binomial":
            yield same("class", *(each.predict(newx, type="class", **at) for each in (fit, r_fit)))


def _descriptions(fit: Any, r_fit: Any) -> Iterator[Gap]:
    for kind in ("nvars", "ngroups"):
        yield same(kind, fit.predict(type=kind), r_fit.predict(type=kind))
    yield close(Tolerance.PREDICTION, "norm", fit.predict(type="norm"), r_fit.predict(type="norm"))
    for step in _STEPS:
        ours, theirs = (partial(each.predict, which=step) for each in (fit, r_fit))
        yield same("vars", ours(type="vars"), theirs(type="vars") - 1)
        labels = (np.asarray(each(type="groups")) for each in (ours, theirs))
        yield same("groups", next(labels), next(labels).astype(fit.group.dtype))


def _curves(problem: GroupProblem) -> Iterator[Gap]:
    """R's curves hold only for centred columns, so it gets those and pyrglm the raw ones."""
    centred = replace(problem, x=problem.x - problem.x.mean(axis=0))
    fit, r_fit = _both(problem)[0], _both(centred)[1]
    ours, theirs, at = problem.x[:6], centred.x[:6], {"lambda_": fit.lambda_[20]}
    times = np.append(fit.time[:-1:7], fit.time[:-1:7] + 0.5)
    for kind in ("survival", "hazard"):
        values = [function(times) for function in fit.predict(ours, type=kind, **at)]
        yield close(
            Tolerance.PREDICTION, kind, values, r_fit.curves(theirs, times, type=kind, **at)
        )
    medians = fit.predict(ours, type="median", **at), r_fit.predict(theirs, type="median", **at)
    yield same("median", *medians)


def _mfdr(problem: GroupProblem) -> Iterator[Gap]:
    """grpreg 3.5 has no `mfdr`, so its formula is applied to R's fit."""
    fit, r_fit = _both(problem)
    selected, ranks = r_fit.predict(type="ngroups"), r_fit.group_multiplier[:, None] ** 2
    bars = fit.n * ranks * r_fit.lambda_**2 * (fit.n - r_fit.df) / r_fit.deviance()
    expected = np.minimum(stats.chi2.sf(bars, ranks.round()).sum(axis=0), selected)
    table = np.column_stack([expected, selected, expected / selected])
    yield close(Tolerance.PREDICTION, "mfdr", fit.mfdr(), table)


def _several_responses(problem: GroupProblem) -> Iterator[Gap]:
    """R scrambles the predictions of several lambdas, so it is asked for one at a time."""
    (fit, r_fit), newx = _both(problem), problem.x[:7]
    expected = np.stack([r_fit.predict(newx, which=step) for step in _STEPS], axis=-1)
    yield close(Tolerance.PREDICTION, "link", fit.predict(newx, which=_STEPS), expected)
    yield close(Tolerance.PREDICTION, "coef", fit.coef(which=4), r_fit.coef(which=4))
    yield close(Tolerance.PREDICTION, "deviance", fit.deviance(), r_fit.deviance())
    yield close(Tolerance.PREDICTION, "df", fit.df, r_fit.df)
    yield close(Tolerance.PREDICTION, "norm", fit.predict(type="norm"), r_fit.predict(type="norm"))
    for kind in ("nvars", "ngroups"):
        yield same(kind, fit.predict(type=kind), r_fit.predict(type=kind))
