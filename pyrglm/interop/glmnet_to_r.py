"""A glmnet fit as the list that R's glmnet would have returned."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csc_array

from pyrglm.inputs.columns import names_or_default
from pyrglm.interop.family_objects import family_call, family_object
from pyrglm.interop.glmnet_terms import (
    CLASS_OF_FAMILY,
    CURVE_FIELDS,
    FAMILY_OBJECT_CLASS,
    glmnet_options,
    label_text,
)
from pyrglm.interop.rds_writing import Attributed, Call, Symbol
from pyrglm.models.glmnet.cv_statistics import CvStatistics, RelaxedCv
from reference_r.conversion import r_name

if TYPE_CHECKING:
    from pyrglm.models.glmnet.cv_result import CvGlmnetFit
    from pyrglm.models.glmnet.result import GlmnetFit


def glmnet_object(fit: "GlmnetFit") -> Attributed:
    steps, family = _steps(len(fit.lambda_)), fit.family
    variables = _texts(names_or_default(fit.feature_names, fit.dim[0]))
    if isinstance(fit.beta, csc_array):
        a0 = None if fit.a0 is None else Attributed(fit.a0, {"names": steps})
        fields: dict[str, Any] = {"a0": a0, "beta": _sparse(fit.beta, variables, steps)}
    else:
        labels = _labels(fit.beta)
        blocks = [_sparse(block, variables, steps) for block in fit.beta.values()]
        fields = {
            "a0": Attributed(fit.a0, {"dimnames": [labels, steps]}),
            "beta": Attributed(blocks, {"names": labels}),
            "dfmat": Attributed(fit.dfmat, {"dimnames": [labels, steps]}),
        }
    fields |= {
        "df": fit.df,
        "dim": np.array(fit.dim),
        "lambda": fit.lambda_,
        "dev.ratio": fit.dev_ratio,
        "nulldev": fit.nulldev,
        "npasses": fit.npasses,
        "jerr": fit.jerr,
        "offset": fit.offset,
    }
    if family in ("binomial", "multinomial") and fit.labels is not None:
        fields["classnames"] = _labels(fit.labels.tolist())
    if family == "multinomial":
        fields["grouped"] = fit.grouped
    is_big = fit.made_by == "big_glm"
    fields["call"] = _call("bigGlm" if is_big else "glmnet", fit)
    if not isinstance(family, str):
        fields["family"] = family_object(family)
    fields["nobs"] = fit.nobs
    kind = CLASS_OF_FAMILY[family] if isinstance(family, str) else FAMILY_OBJECT_CLASS
    classes = ["bigGlm"] * is_big + [kind, "glmnet"]
    if fit.relaxed is not None:
        fields["relaxed"], classes = glmnet_object(fit.relaxed), ["relaxed", *classes]
    return Attributed(fields, {"class": np.array(classes)})


def cv_glmnet_object(cv: "CvGlmnetFit") -> Attributed:
    fields = _curve(cv) | {
        "call": _call("cv.glmnet", cv.glmnet_fit, type_measure=cv.type_measure),
        "name": Attributed(cv.name, {"names": cv.type_measure}),
        "glmnet.fit": glmnet_object(cv.glmnet_fit),
        "lambda.min": cv.lambda_min,
        "lambda.1se": cv.lambda_1se,
        "index": _index(np.array(cv.index)[:, None], "Lambda"),
    }
    if cv.fit_preval is not None:
        fields["fit.preval"] = _held_out(cv)
    if (foldid := cv.foldid) is not None:
        is_numbered = foldid.dtype.kind in "iuf"
        fields["foldid"] = 1.0 * (foldid if is_numbered else _numbered(foldid.tolist()))
    if cv.relaxed is None:
        return Attributed(fields, {"class": "cv.glmnet"})
    fields["relaxed"] = _relaxed(cv.relaxed)
    return Attributed(fields, {"class": np.array(["cv.relaxed", "cv.glmnet"])})


def _call(function: str, fit: "GlmnetFit", **more: Any) -> Call:
    """As in R, it names the vectors, so `exact = TRUE` asks for them again."""
    options = glmnet_options(fit.settings) | dict.fromkeys(fit.settings.unknown) | more
    if function == "bigGlm":
        options.pop("lambda_", None)
    arguments: dict[str, Any] = {"x": Symbol("x"), "y": Symbol("y")}
    for name, value in options.items():
        if value is None or isinstance(value, np.ndarray):
            value = Symbol(r_name(name))
        elif name == "family" and not isinstance(value, str):
            value = family_call(value)
        arguments[r_name(name)] = float(value) if type(value) is int else value
    return Call(Symbol(function), (), arguments)


def _curve(curve: CvStatistics) -> dict[str, Any]:
    nzero = Attributed(curve.nzero, {"names": _steps(len(curve.nzero))})
    measures = {name: getattr(curve, name) for name in CURVE_FIELDS}
    return {"lambda": curve.lambda_, **measures, "nzero": nzero}


def _relaxed(relaxed: RelaxedCv) -> dict[str, Any]:
    chosen = ("lambda_min", "lambda_1se", "gamma_min", "gamma_1se", "nzero_min", "nzero_1se")
    return {
        "statlist": _by_gamma(map(_curve, relaxed.statlist), relaxed.gamma),
        "gamma": relaxed.gamma,
        **{r_name(name): getattr(relaxed, name) for name in chosen},
        "index": _index(relaxed.index, "Lambda", "Gamma"),
    }


def _held_out(cv: "CvGlmnetFit") -> Attributed:
    beta = cv.glmnet_fit.beta
    labels = [_labels(beta)] if isinstance(beta, dict) else []
    names = {"dimnames": [None, *labels, _steps(len(cv.lambda_))]}
    if cv.relaxed is None:
        return Attributed(cv.fit_preval, names)
    tables = (Attributed(table, names) for table in cv.fit_preval)
    return _by_gamma(tables, np.union1d(cv.relaxed.gamma, 1.0))


def _by_gamma(items: Iterable[Any], gammas: np.ndarray) -> Attributed:
    return Attributed(list(items), {"names": _texts(f"g:{gamma:g}" for gamma in gammas)})


def _index(positions: np.ndarray, *columns: str) -> Attributed:
    return Attributed(positions + 1, {"dimnames": [_texts(["min", "1se"]), _texts(columns)]})


def _sparse(matrix: csc_array, rows: np.ndarray, columns: np.ndarray) -> Attributed:
    matrix = matrix.sorted_indices()
    slots = {"i": matrix.indices, "p": matrix.indptr, "Dim": np.array(matrix.shape)}
    kind = Attributed("dgCMatrix", {"package": "Matrix"})
    rest = {"Dimnames": [rows, columns], "x": matrix.data, "factors": [], "class": kind}
    return Attributed(None, slots | rest)


def _numbered(labels: list[Any]) -> np.ndarray:
    number = {label: k for k, label in enumerate(dict.fromkeys(labels), 1)}
    return np.array([number[label] for label in labels])


def _labels(labels: Iterable[Any]) -> np.ndarray:
    texts = _texts(labels)
    if len(set(texts)) < len(texts):
        raise ValueError(f"R keeps labels as text, and as text these repeat: {texts.tolist()}.")
    return texts


def _steps(count: int) -> np.ndarray:
    return _texts(f"s{k}" for k in range(count))


def _texts(values: Iterable[Any]) -> np.ndarray:
    return np.array([label_text(value) for value in values], object)
