"""Sparse PCA against sparsepca, elasticnet and cvxpy."""

import inspect
import warnings
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np

import pyrglm
import reference_r
from pyrglm.reference import enet_spca_step, spca_step
from validation.parity.gaps import Case, Gap, case, close, same
from validation.parity.tolerances import Tolerance
from validation.spca_problems import factor_data, signs_to_match, with_outliers


@cache
def stock_returns() -> np.ndarray:
    return np.diff(np.log(reference_r.dataset("stockdata", "huge")["data"]), axis=0)


_DATA = {
    "tall": partial(factor_data, 60, 10, 3, 1),
    "wide": partial(factor_data, 15, 30, 3, 2),
    "outliers": lambda: with_outliers(factor_data(40, 8, 2, 3), 3),
    "pitprops": partial(reference_r.dataset, "pitprops", "elasticnet"),
    "stocks": stock_returns,
    "30 stocks": lambda: stock_returns()[:250, :30],
}
# The function, the data, the arguments, and the steps in which R converges (0: too many to run).
_SPARSEPCA = (
    ("spca", "tall", {"k": 2}, 25_000),
    ("spca", "tall", {"k": 3, "alpha": 0.01, "scale": True}, 3000),
    ("spca", "tall", {"k": 3, "alpha": 0.15}, 1000),  # a column empties
    ("spca", "tall", {"k": 2, "alpha": 0.02, "beta": 0.1, "center": False}, 1500),
    ("spca", "tall", {"k": 3, "alpha": 0, "beta": 0.1}, 500),
    ("spca", "tall", {"alpha": 1e-3, "max_iter": 50}, 0),
    ("spca", "wide", {"k": 3, "alpha": 0.02, "beta": 0.01}, 3000),
    ("spca", "30 stocks", {"k": 3, "alpha": 0.01, "scale": True}, 3000),
    ("spca", "stocks", {"k": 4, "scale": True, "tol": 1e-4}, 0),
    ("rspca", "wide", {"k": 2, "alpha": 0.02, "beta": 0.01, "o": 4, "seed": 1}, 3000),
    ("rspca", "tall", {"k": 2, "alpha": 0.01, "seed": -5}, 0),
    ("rspca", "stocks", {"k": 4, "alpha": 1e-3, "scale": True, "seed": 2}, 0),
    ("robspca", "outliers", {"k": 2, "alpha": 0.02, "gamma": 2}, 3000),
    ("robspca", "outliers", {"k": 2, "alpha": 0.02}, 0),
    ("robspca", "30 stocks", {"k": 2, "alpha": 0.01, "gamma": 2, "scale": True}, 0),
)
_GRAM, _COUNTS = {"type": "Gram"}, {"sparse": "varnum"}
# The data, the arguments, and whether R is run to convergence too.
_ELASTICNET = (
    ("pitprops", {"k": 6, "para": [0.06, 0.16, 0.1, 0.5, 0.5, 0.5], **_GRAM}, True),
    ("pitprops", {"k": 6, "para": [7, 4, 4, 1, 1, 1], **_GRAM, **_COUNTS}, True),
    ("tall", {"k": 2, "para": [150, 80]}, True),
    ("tall", {"k": 2, "para": [10, 15], "use_corr": True, "lambda_": 20}, True),
    ("tall", {"k": 2, "para": [0, 50], **_COUNTS}, False),
    ("wide", {"k": 2, "para": [60, 40], "lambda_": 1}, False),
    ("30 stocks", {"k": 2, "para": [8, 4], "use_corr": True, **_COUNTS}, False),
)
_COMPARED = (
    ("rspca", "tall", {"k": 2, "alpha": 0.05, "o": 3, "seed": 1, "scale": True}),
    ("robspca", "outliers", {"k": 2, "alpha": 0.06, "gamma": 3}),
    ("enet_spca", "tall", {"k": 2, "para": [60, 60]}),
)
_STEP_ARGUMENTS = ("alpha", "beta", "center", "scale", "gamma", "type", "use_corr", "lambda_")


def cases() -> Iterator[Case]:
    yield Case("sparse PCA: R's arguments, in R's order", _arguments)
    for function, data, options, steps in _SPARSEPCA:
        name, given = f"{function}, {data}, {options}", {"function": function, "options": options}
        yield case(f"sparse PCA, R's steps: {name}", _r_steps, _DATA[data], **given)
        if steps:
            yield case(f"sparse PCA, exact: {name}", _exact, _DATA[data], steps=steps, **given)
    for data, options, converges in _ELASTICNET:
        name = f"enet_spca, {data}, {options}"
        yield case(f"sparse PCA: {name}", _enet, _DATA[data], options=options, converges=converges)
    for function, data, options in _COMPARED:
        name, given = f"sparse PCA: compare_with_r, {function}", {"options": options}
        yield case(name, _compared, _DATA[data], function=function, **given)


def _compared(x: np.ndarray, function: str, options: dict[str, Any]) -> Iterator[Gap]:
    table = getattr(pyrglm, function)(x, **options).compare_with_r(x).table
    yield Gap(Tolerance.COEFFICIENTS_R, "loadings", table.coefficient_gap["converged R"])
    yield Gap(Tolerance.VERIFY, "R's accuracy", table.kkt["converged R"])
    yield same("the lower objective", table.lower.tolist(), ["pyrglm", "equal"])


def _arguments() -> Iterator[Gap]:
    sparsepca = reference_r.signatures("sparsepca")
    in_r = {name: sparsepca[name] for name in ("spca", "rspca", "robspca")}
    for name, expected in (
        in_r | {"enet_spca": reference_r.signatures("elasticnet")["spca"]}
    ).items():
        parameters = inspect.signature(getattr(pyrglm, name)).parameters.values()
        ours = [each.name.rstrip("_") for each in parameters if each.kind != each.KEYWORD_ONLY]
        yield same(name, ours, [each.lower().replace(".", "_") for each in expected])


def _r_steps(x: np.ndarray, function: str, options: dict[str, Any]) -> Iterator[Gap]:
    fit = _stopped_as_r(function, x, options)
    r_fit = getattr(reference_r, function)(x, **options)
    yield from _fields(fit, r_fit, Tolerance.R_STEPS, Tolerance.R_STEPS)
    yield close(Tolerance.R_STEPS, "objective", fit.objective, r_fit.objective)
    for name in ("center", "scale"):
        yield close(Tolerance.FORMULA, name, getattr(fit, name) * 1.0, getattr(r_fit, name) * 1.0)
    if options.get("center", True):  # otherwise R's is wrong
        yield close(Tolerance.FORMULA, "var", fit.var, r_fit.var)


def _exact(x: np.ndarray, function: str, options: dict[str, Any], steps: int) -> Iterator[Gap]:
    fit = getattr(pyrglm, function)(x, **options)
    limits = {"max_iter": steps, **reference_r.SPCA_UNSTOPPED}
    r_fit = getattr(reference_r, function)(x, **options, **limits)
    yield from _fields(fit, r_fit, Tolerance.COEFFICIENTS_R, Tolerance.PREDICTION)
    yield Gap(Tolerance.VERIFY, "verify", fit.verify(x).kkt[0])
    given = _for_step(options)
    if fit.sketch_basis is not None:
        x, given = fit.sketch_basis.T @ (x - fit.center), given | {"center": False}
    best = spca_step(x, fit.transform, **given)
    yield close(Tolerance.COEFFICIENTS_CVXPY, "loadings", fit.loadings, best)


def _fields(fit: Any, r_fit: Any, tight: Tolerance, derived: Tolerance) -> Iterator[Gap]:
    signs, used = signs_to_match(fit.loadings, r_fit.loadings), fit.nonzero > 0
    yield close(tight, "loadings", fit.loadings * signs, r_fit.loadings)
    yield same("zeros", fit.loadings == 0, r_fit.loadings == 0)
    yield close(tight, "transform", (fit.transform * signs)[:, used], r_fit.transform[:, used])
    yield close(derived, "scores", fit.scores * signs, r_fit.scores)
    yield close(derived, "eigenvalues", fit.eigenvalues, r_fit.eigenvalues)
    if fit.sparse is not None:
        yield close(derived, "sparse", fit.sparse, r_fit.sparse)


def _enet(x: np.ndarray, options: dict[str, Any], converges: bool) -> Iterator[Gap]:
    stopped = _stopped_as_r("enet_spca", x, options)
    yield from _enet_fields(stopped, reference_r.enet_spca(x, **options), Tolerance.R_STEPS)
    if converges:
        fit = pyrglm.enet_spca(x, **options)
        r_fit = reference_r.enet_spca(x, **options, **reference_r.ENET_SPCA_CONVERGED)
        yield from _enet_fields(fit, r_fit, Tolerance.COEFFICIENTS_R)
        yield Gap(Tolerance.VERIFY, "verify", fit.verify(x).kkt[0])
        best = enet_spca_step(x, fit.transform, fit.penalties, **_for_step(options))
        yield close(Tolerance.COEFFICIENTS_CVXPY, "loadings", fit.loadings * fit.norms, best)


def _enet_fields(fit: Any, r_fit: Any, tolerance: Tolerance) -> Iterator[Gap]:
    signs = signs_to_match(fit.loadings, r_fit.loadings)
    yield close(tolerance, "loadings", fit.loadings * signs, r_fit.loadings)
    yield same("zeros", fit.loadings == 0, r_fit.loadings == 0)
    yield close(tolerance, "pev", fit.pev, r_fit.pev)
    yield close(Tolerance.FORMULA, "var_all", fit.var_all, r_fit.var_all)


def _stopped_as_r(function: str, x: np.ndarray, options: dict[str, Any]) -> Any:
    with warnings.catch_warnings(action="ignore", category=pyrglm.ConvergenceWarning):
        return getattr(pyrglm, function)(x, **options, solver="r")


def _for_step(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in _STEP_ARGUMENTS}
