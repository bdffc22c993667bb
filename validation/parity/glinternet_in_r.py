"""What R's glinternet gives for one call, less what it gets wrong."""

from collections.abc import Callable
from typing import Any

import numpy as np

import reference_r
from reference_r import GLINTERNET_CONVERGED, call

ROWS = slice(12)


def step_of(lambdas: np.ndarray) -> int:
    """The solution whose effects are compared."""
    return 3 * len(lambdas) // 4


def first_fitted(options: dict[str, Any]) -> int:
    """R gives the first of a user's lambdas the null model."""
    return int(np.size(options.get("lambda_")) > 1)


def in_order(kind: str, positions: Any, values: Any) -> dict[str, np.ndarray]:
    """One kind of effect, sorted by position, with the coefficients in one vector."""
    if not len(positions):
        return {}
    rows, values = np.reshape(positions, (len(positions), -1)).astype(int), list(values)
    for k, row in enumerate(rows):
        if kind in ("catcat", "contcont") and row[0] > row[1]:
            rows[k], values[k] = row[::-1].copy(), np.transpose(values[k])
    order = np.lexsort(rows.T[::-1])
    flat = np.concatenate([np.ravel(values[k]) for k in order])
    return {f"{kind} positions": rows[order], f"{kind} coefficients": flat}


def _effects(coef: dict[str, Any]) -> dict[str, np.ndarray]:
    results = {}
    for part in ("mainEffects", "interactions"):
        for kind, positions in (coef[part] or {}).items():
            if positions is not None:
                results |= in_order(kind, positions - 1, coef[f"{part}Coef"][kind])
    return results


def _path(x: Any, y: Any, num_levels: Any, **options: Any) -> dict[str, Any]:
    fit = reference_r.glinternet(x, y, num_levels, **options, **GLINTERNET_CONVERGED)
    at, step = slice(first_fitted(options), len(fit.lambda_)), step_of(fit.lambda_)
    return {
        "lambda_": fit.lambda_,
        "obj_value": fit.obj_value[at],
        "fitted": fit.fitted[ROWS, at],
        "link": reference_r.predict_glinternet(fit, x[ROWS], type="link")[:, at],
        "intercept": fit.betahat[step][:1],
        **_effects(call("stats", "coef", fit.r_object, step + 1)[0]),
    }


def _cv(x: Any, y: Any, num_levels: Any, **options: Any) -> dict[str, Any]:
    cv = reference_r.cv_glinternet(x, y, num_levels, **options, **GLINTERNET_CONVERGED)
    simpler = reference_r.predict_glinternet(cv, x[ROWS], type="link", lambda_type="lambdaHat1Std")
    return {
        **{name: getattr(cv, name) for name in ("lambda_", "lambda_hat", "lambda_hat1_std")},
        "cv_err": cv.cv_err[1:],  # no fold fits its first lambda
        "cv_err_std": cv.cv_err_std[1:],
        "fitted": cv.fitted[ROWS],
        "link": simpler,
        **_effects(call("stats", "coef", cv.r_object)),
    }


# By pyrglm's function: the R package, and what gets its results.
IN_R: dict[str, tuple[str, Callable[..., dict[str, Any]]]] = {
    "glinternet": ("glinternet", _path),
    "cv_glinternet": ("glinternet", _cv),
}
