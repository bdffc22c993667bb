"""The counterparts of `sgl`, `stand_gl` and their CV functions in R.

These results do not keep the arguments that made their lambdas, so R is always given those.
"""

from dataclasses import replace
from typing import Any

import numpy as np

import reference_r
from pyrglm.arrays import Floats
from pyrglm.inputs.options import reject_unknown
from pyrglm.interop.counterpart import (
    Counterpart,
    Path,
    PlainRows,
    cross_validated,
    plain_rows,
    without_folds,
)
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.groups.path_fit import PathFit
from pyrglm.models.sgl.result import CvSglFit, SglFit
from pyrglm.models.stand_gl.result import CvStandGlFit, StandGlFit
from reference_r.sgl_packages import right_beta, right_intercept


def sgl(fit: SglFit, x: Any, y: Any, **given: Any) -> Counterpart:
    matrix, values, rows, notes = _rows("SGL", fit, x, y, given)
    if fit.type == "cox":
        if fit._cox_ties == "efron" or np.isfinite(values[0, 0]) or values[:, 3].any():
            raise ValueError("R's SGL has no strata, start times or cox_ties='efron'.")
        values = values[:, 1:3]
    if fit.type == "logit":
        notes.append("SGL reflects its logit intercepts. That was undone, but not in its folds.")
    options = {"type": fit.type, "alpha": fit.alpha, "standardize": fit.standardize}
    options |= {"lambdas": fit.lambdas, "nlam": len(fit.lambdas)}

    def run(converged: bool, foldid: Any = None) -> reference_r.RResult:
        data = matrix, values, _index(fit)
        arguments: dict[str, Any] = options | dict(reference_r.SGL_CONVERGED if converged else {})
        if foldid is None:
            return reference_r.sgl(*data, **arguments)
        return reference_r.cv_sgl(*data, foldid=foldid[rows], nfold=foldid.max(), **arguments)

    def read(theirs: Any) -> Path:
        means, scale = fit.x_transform
        beta = theirs.beta.reshape(len(scale), -1) / scale[:, None]
        level = 0.0 if fit.type == "cox" else right_intercept(theirs, values, fit.type)
        return Path(theirs.lambdas, np.vstack([level - means @ beta, beta]))

    return Counterpart("SGL", _path(fit), run, read, _judge(fit, x, y, given), notes)


def cv_sgl(cv: CvSglFit, x: Any, y: Any, **given: Any) -> Counterpart:
    folds = None if cv._r_folds is None else {"foldid": cv._r_folds}
    in_r = "fit", lambda theirs: (theirs.lldiff, float(theirs.lambdas[theirs.lldiff.argmin()]))
    return cross_validated(sgl(cv.fit, x, y, **given), folds, (cv.lldiff, cv.lambda_min), in_r)


def stand_gl(fit: StandGlFit, x: Any, y: Any, **given: Any) -> Counterpart:
    matrix, values, _, notes = _rows("standGL", fit, x, y, given)
    if fit.family == "logit":
        notes.append("standGL leaves its logit coefficients on another scale. That was undone.")
    options = {"family": fit.family, "alpha": fit.alpha, "is_pen": fit.is_pen}
    options |= {"lam_path": fit.lambdas, "nlam": len(fit.lambdas)}

    def run(converged: bool) -> reference_r.RResult:
        arguments = options | dict(reference_r.STAND_GL_CONVERGED if converged else {})
        return reference_r.stand_gl(values, matrix, _index(fit), **arguments)

    def read(theirs: Any) -> Path:
        beta = right_beta(theirs, matrix, _index(fit), fit.family)
        return Path(theirs.lam_path, np.vstack([np.zeros(beta.shape[1]), beta]))

    return Counterpart("standGL", _path(fit), run, read, _judge(fit, x, y, given), notes)


def cv_stand_gl(cv: CvStandGlFit, x: Any, y: Any, **given: Any) -> Counterpart:
    return without_folds(stand_gl(cv.fit, x, y, **given))


def _rows(package: str, fit: PathFit, x: Any, y: Any, given: dict[str, Any]) -> PlainRows:
    reject_unknown(given, ("weights", "offset"), "compare_with_r")
    data = fit._read_again(x, y, **given)
    return plain_rows(package, data.family, data.x, data.y, data.weights, data.offset)


def _index(fit: PathFit) -> np.ndarray:
    """Groups are numbered as they appear, which is the order of `is_pen`."""
    return fit._grouping.by_appearance().argsort()[fit._grouping.codes] + 1


def _path(fit: PathFit) -> Path:
    return Path(fit.lambdas, np.vstack([fit._solutions.a0, fit._dense()]))


def _judge(fit: PathFit, x: Any, y: Any, given: dict[str, Any]) -> Any:
    def judge(table: Floats) -> Any:
        solutions = Coefficients(table[0], np.arange(len(table) - 1), table[1:])
        theirs = replace(fit, lambdas=fit.lambdas[: table.shape[1]], _solutions=solutions)
        return theirs.verify(x, y, **given)

    return judge
