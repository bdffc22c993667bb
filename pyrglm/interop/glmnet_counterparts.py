"""The counterparts of `glmnet` and `cv_glmnet` in R."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csc_array

import reference_r
from pyrglm.arrays import Floats
from pyrglm.inputs.options import reject_unknown
from pyrglm.inputs.responses import Response
from pyrglm.inputs.survival import Surv
from pyrglm.interop.counterpart import Counterpart, Path, cross_validated, for_r
from pyrglm.interop.glmnet_terms import glmnet_options
from pyrglm.models.glmnet.cv_result import CvGlmnetFit
from pyrglm.models.glmnet.printing import changed_options
from pyrglm.models.glmnet.refit import DATA_ARGUMENTS, read_again
from pyrglm.models.glmnet.result import GlmnetFit
from pyrglm.models.glmnet.settings import Settings
from reference_r.glmnet_package import converged as convergence

_STOPPING = ("fdev", "devmax", "mnlam", "eps")


def glmnet(fit: GlmnetFit, x: Any, y: Any, **data: Any) -> Counterpart:
    reject_unknown(data, DATA_ARGUMENTS, "compare_with_r")
    if fit.refit_of is not None:
        raise ValueError("R makes these refits only with their path: compare the relaxed fit.")
    matrix, response, settings = read_again({"x": x, "y": y, **data}, fit)
    if matrix.shape[0] != fit.nobs:
        raise ValueError(f"x has {matrix.shape[0]} rows, but the fit was made from {fit.nobs}.")
    options = {"x": matrix, "y": _response(response, settings)} | _options(settings)

    def run(converged: bool, **folds: Any) -> reference_r.RResult:
        given = options | folds
        if fit.family == "cox":
            given |= _ties(settings)
        if converged:
            given |= convergence(fit.family, not fit.lambda_[-1])
            # Given lambdas, R's folds would be fitted at those, and not along paths of their own.
            given |= {} if folds else {"lambda_": fit.lambda_, "nlambda": None}
        function = reference_r.cv_glmnet if folds else reference_r.glmnet
        return function(**for_r(**given))

    def judge(table: Floats) -> Any:
        a0, blocks = table[:, 0], [csc_array(block) for block in table[:, 1:]]
        if isinstance(fit.beta, dict):
            solutions: dict[str, Any] = {"a0": a0, "beta": dict(zip(fit.beta, blocks, strict=True))}
        else:
            solutions = {"a0": a0[0], "beta": blocks[0]}
        return replace(fit, lambda_=fit.lambda_[: a0.shape[1]], **solutions).verify(x, y, **data)

    notes = ["The penalised path is compared, and not its refits."] * settings.relax
    return Counterpart("glmnet", _path(fit), run, _path, judge, notes)


def cv_glmnet(cv: CvGlmnetFit, x: Any, y: Any, **data: Any) -> Counterpart:
    folds = None
    if (folding := cv.folding) is not None and folding.foldid.max() >= 3:
        folds = {
            "type_measure": cv.type_measure,
            "foldid": folding.foldid,
            "grouped": None if folding.grouped else False,
            "alignment": None if folding.alignment == "lambda" else folding.alignment,
        }
    in_r = "glmnet_fit", lambda theirs: (theirs.cvm, float(theirs.lambda_min[0]))
    return cross_validated(
        glmnet(cv.glmnet_fit, x, y, **data), folds, (cv.cvm, cv.lambda_min), in_r
    )


def _path(fit: Any) -> Path:
    """Of either side: responses, by the intercept and the variables, by lambdas."""
    beta, count = fit.beta, len(fit.lambda_)
    blocks = beta.values() if isinstance(beta, dict) else beta if isinstance(beta, list) else [beta]
    slopes = np.array([block.toarray() for block in blocks])
    a0 = np.zeros(count) if getattr(fit, "a0", None) is None else fit.a0
    return Path(fit.lambda_, np.concatenate([a0.reshape(-1, 1, count), slopes], axis=1))


def _options(settings: Settings) -> dict[str, Any]:
    options, changed = glmnet_options(settings), changed_options(settings)
    options |= {name: changed[name] for name in _STOPPING if name in changed}
    if (steps := settings.control.r_steps) is not None:
        usual = steps._field_defaults | {"type_logistic": "Newton"}
        options |= {name: value for name, value in steps._asdict().items() if value != usual[name]}
    return {name: value for name, value in options.items() if name not in ("relax", "maxp")}


def _ties(settings: Settings) -> dict[str, Any]:
    """Always named, where R knows the argument, since R's default is to change."""
    if not reference_r.package_version("glmnet").startswith(("3.", "4.")):
        return {"cox_ties": settings.cox_ties}
    if settings.cox_ties == "efron":
        raise ValueError("R's glmnet has cox_ties='efron' only from version 5.0.")
    return {}


def _response(response: Response, settings: Settings) -> Any:
    """Classes go to R as numbers, so that it cannot put them in another order."""
    values, totals, family = response.values, response.totals, settings.family
    if family == "cox":
        strata = np.arange(values[:, 3].max() + 1)
        return Surv(values, strata if len(strata) > 1 else None)
    if totals is None:
        return values.argmax(axis=1) if family == "multinomial" else values
    if values.ndim == 1:
        columns = (1 - values, values) if family == "binomial" else (values, 1 - values)
        values = np.column_stack(columns)
    return values * totals[:, None]
