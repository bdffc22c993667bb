"""What SGL and standGL give for one call, repaired where R is wrong by a known formula.

Each result is under the name of the field that pyrglm gives it.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np
from scipy.special import expit, logit

import reference_r
from reference_r import SGL_CONVERGED, STAND_GL_CONVERGED
from reference_r.sgl_packages import right_beta, right_intercept

PREDICTED_ROWS, PREDICTED_STEP = slice(5), 3


def _fields(fit: Any, *names: str) -> dict[str, Any]:
    return {name: attrgetter(name)(fit) for name in names}


def _sgl(x: Any, y: Any, index: Any, type: str, **options: Any) -> dict[str, Any]:
    fit = reference_r.sgl(x, y, index, type=type, **options, **SGL_CONVERGED)
    results = _fields(fit, "lambdas", "beta") | {"x_transform.x_means": fit.x_transform["X.means"]}
    results["x_transform.x_scale"] = np.broadcast_to(fit.x_transform["X.scale"], len(index))
    predicted = reference_r.predict_sgl(fit, x[PREDICTED_ROWS], PREDICTED_STEP)
    if type != "cox":
        results["intercept"] = right_intercept(fit, y, type)
    if type == "logit":
        predicted = expit(logit(predicted) + (results["intercept"] - fit.intercept)[PREDICTED_STEP])
    return results | {"predict": predicted}


def _cv_sgl(x: Any, y: Any, index: Any, type: str, **options: Any) -> dict[str, Any]:
    cv = reference_r.cv_sgl(x, y, index, type=type, **options, **SGL_CONVERGED)
    results = _fields(cv, "lambdas", "foldid", "fit.beta", "lldiff", "ll_sd", "prevals")
    if type != "logit":
        return results
    # R scores its folds with the wrong intercepts, so each is fitted again.
    z = (x - x.mean(axis=0)) / (x.std(axis=0) * np.sqrt(len(x)))
    eta, held_out = np.empty_like(cv.prevals), [cv.foldid == k for k in np.unique(cv.foldid)]
    path = {"lambdas": cv.lambdas, "nlam": len(cv.lambdas), "alpha": options.get("alpha")}
    for out in held_out:
        fit = reference_r.sgl(
            z[~out], y[~out], index, type=type, standardize=False, **path, **SGL_CONVERGED
        )
        eta[out] = (z[out] - z[~out].mean(axis=0)) @ fit.beta + right_intercept(fit, y[~out], type)
    losses = np.array(held_out) @ (np.logaddexp(0, eta) - y[:, None] * eta)
    spread = losses.std(axis=0, ddof=1) * np.sqrt(len(losses))
    return results | {"lldiff": losses.sum(axis=0), "ll_sd": spread, "prevals": expit(eta)}


def _stand_gl(x: Any, y: Any, index: Any, family: str, **options: Any) -> dict[str, Any]:
    fit = reference_r.stand_gl(y, x, index, family=family, **options, **STAND_GL_CONVERGED)
    return {"lam_path": fit.lam_path, "beta": right_beta(fit, x, index, family)}


def _cv_stand_gl(x: Any, y: Any, index: Any, **options: Any) -> dict[str, Any]:
    cv = reference_r.cv_stand_gl(y, x, index, **options, **STAND_GL_CONVERGED)
    return _fields(cv, "lambdas", "lambda_min", "cv_neg_ll", "cv_neg_ll_sd", "fit.beta")


# By pyrglm's function: the R package, and what gets its results.
IN_R: dict[str, tuple[str, Callable[..., dict[str, Any]]]] = {
    "sgl": ("SGL", _sgl),
    "cv_sgl": ("SGL", _cv_sgl),
    "stand_gl": ("standGL", _stand_gl),
    "cv_stand_gl": ("standGL", _cv_stand_gl),
}
