"""Single-valued arguments: choices, flags and numbers."""

import inspect
import math
from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches
from functools import wraps
from numbers import Real
from typing import Any, ParamSpec, TypeVar

import numpy as np

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def did_you_mean(word: object, known: Iterable[object]) -> str:
    """A sentence that offers the nearest known word, or nothing if none is near."""
    spelling = {str(name).lower().removesuffix("_"): name for name in known}  # as in lambda_
    typed = str(word).lower()
    near = [name for name in spelling if typed and name.startswith(typed)]
    near = near or [name for name in spelling if len(name) > 3 and typed.startswith(name)]
    near = get_close_matches(typed, near or spelling, n=1, cutoff=0 if near else 0.6)
    return f" Did you mean {spelling[near[0]]!r}?" if near else ""


def reject_unknown(given: Iterable[str], known: Collection[str], function: str) -> None:
    """Raise for the first keyword that `function` does not take."""
    for name in given:
        if name not in known:
            raise TypeError(f"{function}() has no argument {name!r}.{did_you_mean(name, known)}")


def suggests_arguments(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Give a function without `**options` the error of `reject_unknown`."""
    known = [name for name in inspect.signature(function).parameters if name != "self"]

    @wraps(function)
    def checked(*args: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        reject_unknown(keywords, known, function.__name__)
        return function(*args, **keywords)

    return checked


def defaults_of(function: Callable[..., Any]) -> dict[str, Any]:
    """Its named parameters, with their defaults."""
    parameters = inspect.signature(function).parameters.values()
    return {each.name: each.default for each in parameters if each.kind is not each.VAR_KEYWORD}


def choice(value: object, name: str, choices: Collection[str]) -> str:
    """One of `choices`, as R spells it; an underscore may stand for a dot."""
    if isinstance(value, str):
        if value in choices:
            return value
        if value.replace("_", ".") in choices:
            return value.replace("_", ".")
    listed = ", ".join(map(repr, choices))
    raise ValueError(
        f"{name} must be one of {listed}, not {value!r}.{did_you_mean(value, choices)}"
    )


def flag(value: object, name: str) -> bool:
    if value is True or value is False:
        return value
    if isinstance(value, int | np.integer | np.bool_) and value in (0, 1):
        return bool(value)
    raise TypeError(f"{name} must be True or False, not {value!r}.")


def number(value: Any, name: str, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number from `low` to `high`."""
    if type(value) not in (float, int) and not isinstance(value, Real):
        raise TypeError(f"{name} must be a single number, not {value!r}.")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, not {value}.")
    if not low <= value <= high:
        span = f"at least {low}" if high == math.inf else f"from {low} to {high}"
        raise ValueError(f"{name} must be {span}, not {value}.")
    return float(value)


def whole_number(value: Any, name: str, low: float = 0, high: float = math.inf) -> int:
    """A whole number from `low` to `high`; R scripts write some as floats, such as 1e5."""
    if not number(value, name, low, high).is_integer():
        raise ValueError(f"{name} must be a whole number, not {value}.")
    return int(value)
