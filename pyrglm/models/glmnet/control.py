"""glmnet's control values, given as keywords or in `control={...}`."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pyrglm.inputs.options import choice, did_you_mean, number, whole_number
from pyrglm.inputs.vectors import as_vector

# These steer only R's own algorithm: they are checked, and have no effect on the optimum.
_INERT = ("maxit", "mxitnr", "mxit", "prec", "big", "pmin", "exmx")
_TOLERANCES = ("thresh", "epsnr")
_TRACE = ("trace_it", "itrace")
_TIGHT = 1e-12  # R's tolerances bound a squared step, so this matches the default accuracy

# The control values that are also in R's signature, with their defaults there.
POSITIONAL = {"thresh": 1e-7, "dfmax": None, "pmax": None, "maxit": 100_000, "trace_it": 0}


class RSteps(NamedTuple):
    """What steers solver="r", with R's defaults. None leaves a type to R's own choice."""

    thresh: float = 1e-7
    maxit: int = 100_000
    pmin: float = 1e-9
    epsnr: float = 1e-6
    mxitnr: int = 25
    type_gaussian: str | None = None
    type_logistic: str | None = None


class Control(NamedTuple):
    dfmax: int | None = None
    pmax: int | None = None
    fdev: float = 1e-5
    devmax: float = 0.999
    mnlam: int = 5
    eps: float = 1e-6
    kkt_tol: float = 1e-6
    trace_it: bool = False
    r_steps: RSteps | None = None


NAMES = tuple(dict.fromkeys((*Control._fields[:-1], *_TOLERANCES, *_INERT, *_TRACE)))
_DEFAULT = Control()
_KEYWORD_DEFAULTS = {**POSITIONAL, "kkt_tol": _DEFAULT.kkt_tol}


def read_control(arguments: Mapping[str, Any]) -> Control:
    """The checked control values among glmnet's arguments."""
    given = dict(arguments["control_values"])
    for name, default in _KEYWORD_DEFAULTS.items():
        if arguments[name] != default:
            given[name] = arguments[name]
    if arguments["control"] is not None:
        _merge(given, arguments["control"])
    control = _checked(given) if given else _DEFAULT
    if choice(arguments["solver"], "solver", ("exact", "r")) == "r":
        return control._replace(r_steps=_r_steps(given, arguments))
    return control


def _r_steps(given: dict[str, Any], arguments: Mapping[str, Any]) -> RSteps:
    if arguments["cox_ties"] == "efron" and arguments["family"] == "cox":
        _require_no_weightless_rows(arguments["weights"])
    values: dict[str, Any] = {}
    for name in ("type_gaussian", "type_logistic"):
        if arguments[name] is not None:
            values[name] = arguments[name].replace("_", ".")
    for name in ("thresh", "epsnr"):
        if given.get(name) is not None:
            values[name] = float(given[name])
    for name in ("maxit", "mxitnr"):
        if given.get(name) is not None:
            values[name] = max(int(min(float(given[name]), 2**62)), 1)
    if given.get("pmin") is not None:
        values["pmin"] = max(number(given["pmin"], "pmin", 0, 0.25), 1e-15)
    return RSteps(**values)


def _require_no_weightless_rows(weights: Any) -> None:
    """R's steps depend on such rows, but not on a fold's, and a problem holds the two alike."""
    if weights is not None and not as_vector(weights, "weights", np.size(weights)).all():
        raise ValueError(
            "solver='r' cannot reproduce R's steps for cox_ties='efron' with weights of 0. "
            "Drop those rows, or use solver='exact'."
        )


def _merge(given: dict[str, Any], control: Any) -> None:
    if not isinstance(control, Mapping):
        raise TypeError(f"control must be a dict, such as {{'fdev': 0}}, not {control!r}.")
    for key, value in control.items():
        name = str(key).replace(".", "_")
        if name not in NAMES:
            raise ValueError(f"control has no key {key!r}.{did_you_mean(key, NAMES)}")
        if given.setdefault(name, value) != value:
            raise ValueError(f"{name} is given twice: as {given[name]} and, in control, {value}.")


def _checked(given: dict[str, Any]) -> Control:
    values: dict[str, Any] = {}
    tightest = math.inf
    for name, value in given.items():
        if value is None:
            continue
        if name in ("dfmax", "pmax", "mnlam"):
            values[name] = min(whole_number(value, name), 2**31)
        elif name in _TRACE:
            values["trace_it"] = values.get("trace_it", False) or bool(value)
        elif name in _TOLERANCES:
            tightest = min(tightest, number(value, name, 0))
        elif name in _INERT:
            if value != math.inf:
                number(value, name, 0)
        else:
            values[name] = number(value, name, 0, 1 if name == "eps" else math.inf)
    if tightest < _TIGHT:
        values["kkt_tol"] = min(values.get("kkt_tol", _DEFAULT.kkt_tol), math.sqrt(tightest))
    return Control(**values)
