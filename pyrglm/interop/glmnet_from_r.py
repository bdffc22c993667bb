"""The lists that R's `glmnet` and `cv.glmnet` return, as pyrglm's results."""

from dataclasses import replace
from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.families import Family
from pyrglm.inputs.columns import names_or_default
from pyrglm.interop.family_objects import read_family_object
from pyrglm.interop.glmnet_calls import read_settings
from pyrglm.interop.glmnet_terms import CLASS_OF_FAMILY, CURVE_FIELDS, labels_from
from pyrglm.interop.r_matrices import read_matrix
from pyrglm.interop.rds_parsing import RValue
from pyrglm.models.family_rules import MULTIRESPONSE
from pyrglm.models.glmnet.cv_result import CvGlmnetFit
from pyrglm.models.glmnet.cv_statistics import CvStatistics, RelaxedCv
from pyrglm.models.glmnet.problem import StopReason
from pyrglm.models.glmnet.relaxed_results import CvRelaxedFit, RelaxedFit
from pyrglm.models.glmnet.result import GlmnetFit
from pyrglm.results.frozen import FrozenDict


def read_glmnet(value: RValue) -> GlmnetFit:
    family, lambdas = _family(value), _numbers(value["lambda"])
    if not np.isfinite(lambdas).all():
        raise ValueError("R fitted none of its lambdas")
    is_several = family in MULTIRESPONSE
    matrices = [
        read_matrix(part) for part in (value["beta"].data if is_several else [value["beta"]])
    ]
    blocks, variables = [matrix for matrix, _, _ in matrices], matrices[0][1]
    p, nobs, labels = blocks[0].shape[0], int(value["nobs"].item()), _labels(value, family)
    width = (len(blocks),) * is_several
    a0 = None if family == "cox" else _numbers(value["a0"])
    shapes = {block.shape for block in blocks}
    if shapes != {(p, len(lambdas))} or (a0 is not None and a0.size != len(blocks) * len(lambdas)):
        raise ValueError("its a0, beta and lambda have different numbers of solutions")

    # The values of an offset are not in the file. This stands for it.
    offset = np.full((nobs, *width), np.nan) if value["offset"].item() else None
    fit = GlmnetFit(
        None if a0 is None else a0.reshape(*width, -1),
        FrozenDict(zip(labels.tolist(), blocks, strict=True)) if is_several else blocks[0],
        lambdas,
        _numbers(value["dev.ratio"]),
        float(value["nulldev"].item()),
        int(value["npasses"].item()),
        nobs,
        labels,
        None
        if tuple(variables or ()) in ((), names_or_default(None, p))
        else tuple(variables or ()),
        np.full(len(lambdas), np.nan),
        _stop_reason(value["jerr"].item()),
        read_settings(value, family, p, offset),
        made_by="big_glm" if "bigGlm" in value.classes else "glmnet",
    )
    if (refits := value.get("relaxed")) is None:
        return fit
    fit = replace(fit, settings=replace(fit.settings, relax=True))
    relaxed = replace(read_glmnet(refits), settings=fit.settings, refit_of=fit, made_by="glmnet")
    return RelaxedFit(**vars(replace(fit, relaxed=relaxed)))


def read_cv_glmnet(value: RValue) -> CvGlmnetFit:
    fit, curve, relaxed = read_glmnet(value["glmnet.fit"]), _curve(value), value.get("relaxed")
    index = _positions(value, "lambda", curve.lambda_)
    (measure,) = value["name"].texts("names") or ["default"]
    r_squared = None
    is_unweighted = "weights" not in fit.settings.unknown
    if fit.family == "gaussian" and measure in ("mse", "deviance") and is_unweighted:
        r_squared = 1 - curve.cvm * (fit.nobs / fit.nulldev)
    held_out, foldid = value.get("fit.preval"), value.get("foldid")
    return (CvGlmnetFit if relaxed is None else CvRelaxedFit)(
        **vars(curve),
        name=value["name"].item(),
        type_measure=measure,
        glmnet_fit=fit,
        lambda_min=float(curve.lambda_[index[0]]),
        lambda_1se=float(curve.lambda_[index[1]]),
        index=index,
        r_squared=r_squared,
        fit_preval=None if held_out is None else _held_out(held_out),
        foldid=None if foldid is None else foldid.data.astype(np.int64),
        relaxed=None if relaxed is None else _relaxed(relaxed, curve.lambda_),
        folding=None,
    )


def _family(value: RValue) -> str | Family:
    for family, kind in CLASS_OF_FAMILY.items():
        if kind in value.classes:
            return family
    return read_family_object(value["family"])


def _labels(value: RValue, family: str | Family) -> Any:
    if family not in ("binomial", "multinomial", "mgaussian"):
        return None
    if family == "binomial":
        names, count = (field := value.get("classnames")) and field.data.tolist(), 2
    else:
        names, count = value["beta"].texts("names"), len(value["beta"].data)
    if names and all(names) and len(set(names)) == count:
        return np.array(names, object) if family == "mgaussian" else labels_from(names)
    if family == "mgaussian":
        return np.array([f"y{k + 1}" for k in range(count)], object)
    return np.arange(count)


def _stop_reason(jerr: int) -> StopReason:
    return "complete" if not jerr else "pmax" if -20000 < jerr < -10000 else "not converged"


def _numbers(value: RValue) -> Floats:
    return value.shaped().astype(np.float64)


def _curve(value: RValue) -> CvStatistics:
    lambdas, cvm, cvsd, cvup, cvlo = (_numbers(value[name]) for name in ("lambda", *CURVE_FIELDS))
    return CvStatistics(lambdas, cvm, cvsd, cvup, cvlo, value["nzero"].data.astype(np.int64))


def _positions(value: RValue, name: str, among: Floats) -> tuple[int, int]:
    """From the chosen values, since older versions keep no `index`."""
    best, simplest = (value[f"{name}.{rule}"].item() for rule in ("min", "1se"))
    return among.tolist().index(best), among.tolist().index(simplest)


def _relaxed(value: RValue, lambdas: Floats) -> RelaxedCv:
    gammas = _numbers(value["gamma"])
    index = np.column_stack(
        [_positions(value, "lambda", lambdas), _positions(value, "gamma", gammas)]
    )
    order = gammas.argsort()
    index[:, 1] = order.argsort()[index[:, 1]]
    return RelaxedCv([_curve(value["statlist"].data[k]) for k in order], gammas[order], index)


def _held_out(value: RValue) -> Any:
    return list(map(_numbers, value.data)) if value.kind == "VEC" else _numbers(value)
