"""The settings of a fit from R. Its file holds them only as the text of its call."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pyrglm.families import Family
from pyrglm.inputs.columns import per_column
from pyrglm.inputs.options import flag, number, whole_number
from pyrglm.interop.rds_parsing import RValue
from pyrglm.models.glmnet.control import Control
from pyrglm.models.glmnet.settings import Settings
from reference_r.conversion import r_name

_GRID = ("lambda_", "nlambda", "lambda_min_ratio")
_BOOLEANS = {"T": True, "F": False}


def read_settings(fit: RValue, family: str | Family, p: int, offset: Any) -> Settings:
    """An argument that was not written out as a constant is listed in `unknown`."""
    readers: dict[str, Callable[..., Any]] = {
        "alpha": lambda value, name: min(max(number(value, name), 0.0), 1.0),
        "nlambda": whole_number,
        "lambda_min_ratio": number,
        **dict.fromkeys(("standardize", "intercept", "standardize_response"), flag),
        "cox_ties": _ties,
        "penalty_factor": partial(per_column, columns=None, p=p, default=1.0),
        "lower_limits": partial(per_column, columns=None, p=p, default=-np.inf),
        "upper_limits": partial(per_column, columns=None, p=p, default=np.inf),
    }
    names = (*readers, "lambda_", "weights", "exclude")
    known: dict[str, Any] = {}
    unknown = [] if offset is None else ["offset"]
    if (call := fit.get("call")) is None:  # removed to save space
        unknown += ["alpha"]
    for given, value in () if call is None else call.pairs():
        if value.kind != "NILVALUE" and (name := _matched(given, names)):
            try:
                known[name] = readers[name](_constant(value), name)
            except (KeyError, ValueError, TypeError):
                unknown.append(name)
    if set(unknown) & set(_GRID):
        known["lambda_"] = fit["lambda"].data.copy()
    if (grouped := fit.get("grouped")) is not None and grouped.item():
        known["type_multinomial"] = "grouped"
    usual = Settings(family, 1.0, None, 100, None, True, True, Control(), offset=offset)
    return replace(usual, **known, unknown=tuple(name for name in unknown if name not in _GRID))


def _matched(given: str, names: tuple[str, ...]) -> str | None:
    """As in R, the start of a name will do."""
    exact = [name for name in names if r_name(name) == given]
    matches = exact or [name for name in names if r_name(name).startswith(given)]
    return matches[0] if len(matches) == 1 else None


def _ties(value: str, name: str) -> str:
    return {"b": "breslow", "e": "efron"}[value[:1]]


def _constant(value: RValue) -> Any:
    """The value of a literal, or of `c` or a minus sign applied to literals."""
    if value.kind == "SYM":
        return _BOOLEANS[value.symbol or ""]
    if value.kind != "LANG":
        return value.item() if len(value.data) == 1 else value.data
    function, *arguments = (item for _, item in value.pairs())
    if function.symbol == "c":
        return np.hstack([_constant(item) for item in arguments])
    if function.symbol == "-" and len(arguments) == 1:
        return -_constant(arguments[0])
    raise ValueError("not a constant")
