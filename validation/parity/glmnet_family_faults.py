"""What R gets wrong or refuses beyond the first three families. Each case also shows R's fault."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

import pyrglm
import reference_r
from pyrglm import reference
from pyrglm.interop.counterpart import for_r
from validation.parity.gaps import Case, Gap, close, dense, same
from validation.parity.glmnet_comparisons import Path, against_cvxpy, against_path, optimality
from validation.parity.glmnet_family_problems import MAIN_MODELS, any_model, modelled
from validation.parity.glmnet_paths import converged_r, expected_path
from validation.parity.glmnet_problems import Problem, simulated
from validation.parity.glmnet_r_faults import bad_input, fold_labels, matches, short_grid
from validation.parity.in_r import r_call
from validation.parity.real_data import REAL_FAMILY_PROBLEMS
from validation.parity.tolerances import Tolerance


def cases() -> Iterator[Case]:
    for model in MAIN_MODELS:
        for name, measure in {
            "one lambda": partial(short_grid, nlambda=1),
            "two lambdas": partial(short_grid, nlambda=2),
            "any fold labels": fold_labels,
            "bad input": bad_input,
        }.items():
            yield Case(f"R is wrong: {model}, {name}", partial(measure, model))
    for model in ("multinomial", "grouped", "mgaussian", "cox efron", "poisson()"):
        name = f"R is wrong: {model}, sparse constant column"
        yield Case(name, partial(_sparse_constant_column, model))
    for name, measure in {
        "mgaussian misses the optimum within limits": _mgaussian_limits,
        "mgaussian deviance, no intercept": partial(_deviance, "mgaussian", "no intercept"),
        "mgaussian deviance, scaled responses": partial(_deviance, "mgaussian scaled"),
        "grouped multinomial counts the intercept": partial(_counted_intercept, "grouped"),
        "mgaussian counts the intercept": partial(_counted_intercept, "mgaussian"),
        "an empty multinomial fit has no df": _empty_multinomial,
        "Cox C leaves out the offset": _concordance_with_offset,
        "Cox crawls on uncentred columns": _uncentred_cox,
        "auc of a few rows is the deviance": _auc_of_few_rows,
        "bigGlm ignores exclude and refuses limits": _big_glm_options,
        "a relaxed fit refuses several gammas": _several_gammas,
    }.items():
        yield Case(f"R is wrong: {name}", measure)


def _fit(problem: Problem, **options: Any) -> Any:
    return pyrglm.glmnet(problem.x, problem.y, **problem.options, **options)


def _differs(what: str, r_value: Any, right: Any) -> Gap:
    return same(f"R's {what} is wrong", np.allclose(r_value, right, rtol=1e-4, atol=0), False)


def _refuses(what: str, r_function: Callable[[], Any]) -> Gap:
    return same(f"R refuses {what}", reference_r.fails(r_function), True)


def _sparse_constant_column(model: str) -> Iterator[Gap]:
    """R gets the dense matrix, where it rightly drops the column."""
    problem = modelled(model, "sparse", "short grid", *["no intercept"] * ("cox" not in model))
    x = problem.x.toarray()
    x[:, 4] = 2.0
    expected = expected_path(replace(problem, x=x))
    yield from matches(replace(problem, x=sparse.csc_array(x)), expected)


def _mgaussian_limits() -> Iterator[Gap]:
    problem = modelled("mgaussian", "equicorrelated", "limits")
    fit, r_fit = _fit(problem), converged_r(problem)
    r_kkt = reference.glmnet_kkt(r_fit, problem.x, problem.y, **problem.objective_options)
    yield same("R misses the optimum", r_kkt.max() > 1e-4, True)
    yield from optimality(fit, problem)
    yield from against_cvxpy(fit, replace(problem, cvxpy_points=5))


def _deviance(model: str, *option_names: str) -> Iterator[Gap]:
    """The deviance is the sum of squares of the residuals, on the scale that is fitted."""
    problem = modelled(model, "tall", *option_names)
    r_fit = converged_r(problem)
    residuals = problem.y[..., None] - r_fit.predict(problem.x)
    if problem.options.get("standardize_response"):
        residuals /= problem.y.std(axis=0)[:, None]
    squares = np.square(residuals).sum(axis=(0, 1))
    yield _differs("deviance", r_fit.deviance(), squares)
    yield close(Tolerance.DEV_RATIO, "deviance", _fit(problem).deviance(), squares)


def _counted_intercept(model: str) -> Iterator[Gap]:
    problem = modelled(model, "tall", "short grid")
    r_cv = reference_r.cv_glmnet(**r_call(problem, nfolds=3, seed=1))
    cv = pyrglm.cv_glmnet(problem.x, problem.y, **problem.options, nfolds=3, seed=1)
    active = Path.of(r_cv.glmnet_fit).active
    yield _differs("nzero", r_cv.nzero, active.sum(axis=0))
    yield same("nzero", cv.nzero, active.sum(axis=0), Tolerance.DF)
    yield same("nonzero", cv.predict(type="nonzero", s=cv.lambda_[3]), np.flatnonzero(active[:, 3]))


def _empty_multinomial() -> Iterator[Gap]:
    problem = modelled("multinomial", "tall", lambda_=[9.0, 5.0])
    fit = _fit(problem)
    yield same("df", fit.df, [0, 0], Tolerance.DF)
    yield same("dfmat", fit.dfmat, np.zeros((3, 2)), Tolerance.DF)
    yield close(Tolerance.COEFFICIENTS_R, "a0", fit.a0, converged_r(problem).a0)


def _concordance_with_offset() -> Iterator[Gap]:
    """R's own `Cindex`, on each fold's predictions with the offset."""
    problem = modelled("cox", "tall", "offset", "user lambdas")
    arguments = {"type_measure": "C", "foldid": np.arange(150) % 3 + 1}
    by_fold = []
    for fold in (1, 2, 3):
        out, offset = arguments["foldid"] == fold, problem.options["offset"]
        training = {"x": problem.x[~out], "y": problem.y[~out], "offset": offset[~out]}
        link = converged_r(problem, **training).predict(problem.x[out], newoffset=offset[out])
        by_fold.append(reference_r.cindex(link, **for_r(y=problem.y[out])))
    expected = np.mean(by_fold, axis=0)
    yield _differs("cvm", reference_r.cv_glmnet(**r_call(problem, **arguments)).cvm, expected)
    cv = pyrglm.cv_glmnet(problem.x, problem.y, **problem.options, **arguments)
    yield close(Tolerance.CV_CURVE, "cvm", cv.cvm, expected)


def _uncentred_cox() -> Iterator[Gap]:
    """Shifting a column changes nothing in a Cox model, yet R runs out of passes."""
    centred = REAL_FAMILY_PROBLEMS["survival lung"]()
    shifted = replace(centred, x=centred.x + 10 * centred.x.std(axis=0))
    yield same("R gives up", converged_r(shifted, maxit=10**5).jerr[0] < 0, True)
    fit = _fit(shifted)
    yield from optimality(fit, shifted)
    yield from against_path(fit, Path.of(converged_r(centred)), centred)


def _auc_of_few_rows() -> Iterator[Gap]:
    """Repeating every row leaves the AUC alone, and gives R enough of them."""
    link, y = np.array([0.3, -1, 2, 0.5, -0.2, 0.1]), np.array([1, 0, 1, 0, 0, 1])
    few, many = (
        reference_r.assess_glmnet(np.tile(link, k), newy=np.tile(y, k), family="binomial")["auc"]
        for k in (1, 2)
    )
    yield _differs("auc", few, many)
    ours = pyrglm.assess_glmnet(link, newy=y, family="binomial").auc
    yield close(Tolerance.FORMULA, "auc", ours, many)


def _big_glm_options() -> Iterator[Gap]:
    """`glmnet` at a lambda of 0 honours both."""
    excluding, limited = (
        simulated("binomial", "tall", name) for name in ("exclude list", "limits")
    )
    yield same("R's df ignores exclude", reference_r.big_glm(**r_call(excluding)).df, 12)
    yield _refuses("a limit for each column", lambda: reference_r.big_glm(**r_call(limited)))
    for problem in (excluding, limited):
        fit = pyrglm.big_glm(problem.x, problem.y, **problem.options)
        yield close(
            Tolerance.PREDICTION, "coef", fit.coef(), converged_r(problem, lambda_=0).coef()
        )


def _several_gammas() -> Iterator[Gap]:
    problem, gammas = any_model("gaussian", "tall"), [0, 0.3, 1]
    fit, r_fit = _fit(problem, relax=True), converged_r(problem, relax=True)
    yield _refuses("several gammas", lambda: r_fit.predict(problem.x, s=0.1, gamma=gammas))
    expected = [r_fit.predict(problem.x, s=0.1, gamma=gamma) for gamma in gammas]
    ours = dense(fit.predict(problem.x, s=0.1, gamma=gammas))
    yield close(Tolerance.PREDICTION, "predict", ours, expected)
