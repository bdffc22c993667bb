"""glinternet against R, live where the package is installed and otherwise as recorded."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import pyrglm
from pyrglm.reference.interactions import InteractionProblem
from validation.parity.gaps import Case, Gap, close, same
from validation.parity.glinternet_in_r import ROWS, first_fitted, in_order, step_of
from validation.parity.recordings import FOLDER, Recording, recorded_cases
from validation.parity.tolerances import Tolerance

_PROBLEM = ("x", "y", "num_levels", "family", "interaction_candidates", "interaction_pairs")
_TOLERANCES = {
    **dict.fromkeys(("lambda_", "lambda_hat", "lambda_hat1_std"), Tolerance.LAMBDA),
    **dict.fromkeys(("fitted", "link", "obj_value"), Tolerance.PREDICTION),
    **dict.fromkeys(("cv_err", "cv_err_std"), Tolerance.CV_CURVE),
    **dict.fromkeys(("intercept", "coefficients"), Tolerance.COEFFICIENTS_R),
}


def cases() -> Iterator[Case]:
    return recorded_cases(sorted((FOLDER / "glinternet").glob("*.json")), agreement)


def agreement(recording: Recording) -> Iterator[Gap]:
    arguments, theirs = recording.arguments, recording.results
    fit = getattr(pyrglm, recording.function)(**arguments)
    is_cv = recording.function.startswith("cv_")
    ours = (_of_cv if is_cv else _of_path)(fit, arguments)
    yield same("the quantities", sorted(ours), sorted(theirs))
    for name, expected in theirs.items():
        quantity = name.split()[-1]
        tolerance = _TOLERANCES.get(quantity, Tolerance.IDENTICAL)
        if fit.family == "binomial" and tolerance is not Tolerance.LAMBDA:
            tolerance = Tolerance.ROUGH_INTERCEPT
        if quantity == "positions":
            yield same(name, ours[name], expected)
        elif quantity in ("intercept", "coefficients"):
            effects = [each for key, each in theirs.items() if key.endswith("coefficients")]
            largest = max(np.abs(each).max() for each in effects)
            yield close(tolerance, name, ours[name], expected, largest)
        else:
            yield close(tolerance, name, ours[name], expected)
    if not is_cv and "screen_limit" not in arguments:
        problem = InteractionProblem(**{k: v for k, v in arguments.items() if k in _PROBLEM})
        yield Gap(Tolerance.KKT, "kkt", problem.terms.kkt(problem.path_of(fit)).max())
        yield Gap(Tolerance.VERIFY, "verify", fit.verify(problem.x, problem.y).kkt.max())


def _effects(coef: Any) -> dict[str, Any]:
    kinds = coef.main_effects._fields + coef.interactions._fields
    parts = coef.main_effects + coef.interactions, coef.main_effects_coef + coef.interactions_coef
    return {k: v for each in zip(kinds, *parts, strict=True) for k, v in in_order(*each).items()}


def _of_path(fit: Any, arguments: dict[str, Any]) -> dict[str, Any]:
    at, step = slice(first_fitted(arguments), None), step_of(fit.lambda_)
    return {
        "lambda_": fit.lambda_,
        "obj_value": fit.obj_value[at],
        "fitted": fit.fitted[ROWS, at],
        "link": fit.predict(arguments["x"][ROWS], "link")[:, at],
        "intercept": fit.betahat[step][:1],
        **_effects(fit.coef(step)),
    }


def _of_cv(cv: Any, arguments: dict[str, Any]) -> dict[str, Any]:
    return {
        **{name: getattr(cv, name) for name in ("lambda_", "lambda_hat", "lambda_hat1_std")},
        "cv_err": cv.cv_err[1:],
        "cv_err_std": cv.cv_err_std[1:],
        "fitted": cv.fitted[ROWS],
        "link": cv.predict(arguments["x"][ROWS], "link", "lambdaHat1Std"),
        **_effects(cv.coef()),
    }
