"""The counterparts of `glasso`, `glassopath` and `cv_glasso` in R.

R's own path can hang, so each rho is a call of its own.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import reference_r
from pyrglm.arrays import Floats
from pyrglm.inputs.matrices import as_new_matrix
from pyrglm.inputs.options import reject_unknown
from pyrglm.interop.counterpart import Counterpart, Path
from pyrglm.models.glasso.cv_result import CvGlassoFit
from pyrglm.models.glasso.moments import moments_of
from pyrglm.models.glasso.path_result import GlassoPath
from pyrglm.models.glasso.request import read_symmetric
from pyrglm.models.glasso.result import GlassoFit
from reference_r.conversion import from_r
from reference_r.runtime import exported

_ROUNDING = 1e-10  # in an eigenvalue of the correlations


def glasso(fit: GlassoFit, s: Any, y: Any, **given: Any) -> Counterpart:
    return _counterpart([fit], s, y, given)


def glassopath(path: GlassoPath, s: Any, y: Any, **given: Any) -> Counterpart:
    return _counterpart([path[k] for k in range(len(path))], s, y, given)


def cv_glasso(cv: CvGlassoFit, x: Any, y: Any, **given: Any) -> Counterpart:
    s = moments_of(as_new_matrix(x, "x", cv.fit.feature_names, len(cv.wi)), cv.weights).covariance
    full = _counterpart([cv.fit], s, y, given)
    return full._replace(notes=[*full.notes, "R cannot choose rho, so only `fit` is compared."])


def _counterpart(fits: Sequence[GlassoFit], s: Any, y: Any, given: dict[str, Any]) -> Counterpart:
    first = fits[0]
    reject_unknown([*given, *["y"] * (y is not None)], (), "compare_with_r")
    matrix = read_symmetric(s, "s", first.feature_names, len(first.wi))
    _refuse_what_hangs(first, matrix)
    rhos = np.array([np.mean(fit.rho) for fit in fits])

    def run(converged: bool) -> reference_r.RResult:
        options: dict[str, Any] = {"approx": first.approx, "zero": first.zero}
        options |= {"penalize_diagonal": first.penalize_diagonal}
        options |= reference_r.GLASSO_CONVERGED if converged else {}
        results = [reference_r.glasso(matrix, fit.rho, **options) for fit in fits]
        return reference_r.RResult(
            exported("base", "list")(*(result.r_object.rx2("wi") for result in results)),
            warnings=sum((result.warnings for result in results), ()),
            requests=sum((result.requests for result in results), ()),
        )

    def read(theirs: reference_r.RResult) -> Path:
        wi = np.stack(from_r(theirs.r_object), axis=2)
        return Path(rhos, wi if first.approx else (wi + wi.swapaxes(0, 1)) / 2)

    def judge(wi: Floats) -> pd.DataFrame:
        return pd.concat(replace(fit, wi=wi[..., k]).verify(matrix) for k, fit in enumerate(fits))

    ours = Path(rhos, np.stack([fit.wi for fit in fits], axis=2))
    notes = [] if first.approx else ["R's wi is not quite symmetric, so it was made so."]
    return Counterpart("glasso", ours, run, read, judge, notes)


def _refuse_what_hangs(fit: GlassoFit, s: Floats) -> None:
    roots = np.sqrt(np.where(s.diagonal() > 0, s.diagonal(), 1.0))
    least = np.linalg.eigvalsh(s / np.outer(roots, roots))[0]
    if least < (-_ROUNDING if np.any(fit.rho) else _ROUNDING):
        raise ValueError("R's glasso may never return if s is indefinite, or singular at rho=0.")
