"""glmnet's functions that score a model or prepare its data.

A `model` is a fit from this package, or an array of predictions on the scale of the link.
"""

from types import SimpleNamespace
from typing import Any

import pandas as pd

from reference_r.conversion import frame_to_r, from_r, labelled
from reference_r.results import RResult
from reference_r.runtime import robjects
from reference_r.session import call, r_arguments, run


def assess_glmnet(model: Any, **arguments: Any) -> dict[str, Any]:
    """R's `assess.glmnet`: an array for each measure."""
    return from_r(_scored("assess.glmnet", model, arguments))


def roc_glmnet(model: Any, **arguments: Any) -> Any:
    """R's `roc.glmnet`: a table of FPR and TPR, or a list of them for several lambdas."""
    curves = from_r(_scored("roc.glmnet", model, arguments))
    return list(curves.values()) if isinstance(curves, dict) else curves


def confusion_glmnet(model: Any, **arguments: Any) -> Any:
    """R's `confusion.glmnet`: a table of predicted by true classes, or a list of them."""
    return _each_labelled(_scored("confusion.glmnet", model, arguments))


def cindex(pred: Any, y: Any, weights: Any = None) -> Any:
    """R's `Cindex`."""
    return call("glmnet", "Cindex", pred, y, weights=weights)


def coxnet_deviance(**arguments: Any) -> Any:
    """R's `coxnet.deviance`."""
    return call("glmnet", "coxnet.deviance", **arguments)


def glmnet_measures(family: str | None = None) -> Any:
    """R's `glmnet.measures`."""
    return call("glmnet", "glmnet.measures", family=family)


def survfit(fit: RResult, **arguments: Any) -> Any:
    """R's `survfit` of a Cox fit: the curves' fields, or a list of those for several lambdas."""
    result = run("survival", "survfit", [fit.r_object], r_arguments(arguments)).value
    if "survfit" in result.rclass:
        return _curves(RResult(result))
    return [_curves(RResult(each)) for each in result]


def make_x(train: pd.DataFrame, test: pd.DataFrame | None = None, **arguments: Any) -> Any:
    """R's `makeX`, as a DataFrame, or a list of two given `test`."""
    frames = [frame_to_r(frame) for frame in (train, test) if frame is not None]
    return _each_labelled(run("glmnet", "makeX", frames, r_arguments(arguments)).value)


def _scored(function: str, model: Any, arguments: dict[str, Any]) -> Any:
    model = model.r_object if isinstance(model, RResult) else model
    return run("glmnet", function, [model], r_arguments(arguments)).value


def _each_labelled(value: Any) -> Any:
    if isinstance(value, robjects().ListVector):
        return [labelled(each) for each in value]
    return labelled(value)


def _curves(result: RResult) -> SimpleNamespace:
    fields = ("time", "surv", "cumhaz", "n_risk", "n_event")
    return SimpleNamespace(**{name: getattr(result, name) for name in fields})
