"""R's operators, and those of its functions that treat each row by itself."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.formulas.values import (
    Columns,
    Factor,
    Value,
    as_factor,
    as_numbers,
    is_text,
    logical,
    missing_rows,
    on_shared_levels,
    single,
)
from pyrglm.inputs.labels import spelt
from pyrglm.inputs.options import whole_number


def _on_numbers(function: np.ufunc) -> Callable[..., Floats]:
    if function.nin == 1:
        return lambda x: function(as_numbers(x))
    return lambda *values: reduce(function, map(as_numbers, values))


def _compare(function: np.ufunc, left: Value, right: Value) -> Factor:
    if not (is_text(left) or is_text(right)):
        a, b = as_numbers(left), as_numbers(right)
        return logical(function(a, b), np.isnan(a) | np.isnan(b))
    if function in (np.equal, np.not_equal):
        sides = on_shared_levels([left, right])
    else:
        sides = [as_factor(left), as_factor(right)]
        orders = [side.levels for side in sides if side.kind == "ordered"]
        if not orders:
            raise TypeError("only numbers and ordered factors have an order.")
        sides = [side.recoded(orders[0], "ordered") for side in sides]
    first, second = (side.codes for side in sides)
    return logical(function(first, second), (first < 0) | (second < 0))


def _decide(decisive: bool, left: Value, right: Value) -> Factor:
    """One decisive side settles & or |, even if the other is missing."""
    a, b = (np.abs(np.sign(as_numbers(side))) for side in (left, right))
    is_settled = (a == decisive) | (b == decisive)
    return logical(is_settled == decisive, ~is_settled & np.isnan(a + b))


def _is_in(left: Value, right: Value) -> Factor:
    items, table = on_shared_levels([left, right])
    return logical(np.isin(items.codes, table.codes))


def _sequence(left: Value, right: Value) -> Floats:
    start, end = single(left, "each side of :"), single(right, "each side of :")
    return start + np.sign(end - start) * np.arange(int(abs(end - start)) + 1.0)


def _combine(*values: Value) -> Value:
    if not any(map(is_text, values)):
        return np.concatenate([as_numbers(value) for value in values])
    parts = on_shared_levels(values)
    return parts[0]._replace(codes=np.concatenate([part.codes for part in parts]))


def _ifelse(test: Value, yes: Value, no: Value) -> Value:
    chosen = as_numbers(test)
    has_text = is_text(yes) or is_text(no)
    if not (has_text or (isinstance(yes, Factor) and isinstance(no, Factor))):
        return np.where(np.isnan(chosen), np.nan, np.where(chosen, as_numbers(yes), as_numbers(no)))
    first, second = on_shared_levels([yes, no])
    codes = np.where(np.isnan(chosen), -1, np.where(chosen, first.codes, second.codes))
    return Factor(codes, first.levels, "text" if has_text else "logical")


def _log(x: Value, base: Value | None = None) -> Floats:
    return np.log(as_numbers(x)) / (1.0 if base is None else np.log(as_numbers(base)))


def _round(x: Value, digits: Any = 0) -> Floats:
    """As in R, the nearer of the two neighbours as they are stored, or else the even one."""
    values, unit = as_numbers(x), 10.0 ** whole_number(single(digits, "digits"), "digits", -15, 15)
    steps = np.floor(values * unit)
    below, above = steps / unit, np.ceil(values * unit) / unit
    lean = (values - below) - (above - values)
    return np.where((lean < 0) | ((lean == 0) & (steps % 2 == 0)), below, above)


def _as_numeric(x: Value) -> Floats:
    """A factor gives its codes from 1, as in R."""
    if not isinstance(x, Factor) or x.kind == "logical":
        return as_numbers(x)
    numbers = x.levels if x.kind == "text" else range(1, len(x.levels) + 1)
    return x.by_row(np.array(numbers, float), np.nan)


def _as_character(x: Value) -> Factor:
    factor = as_factor(x)
    return on_shared_levels([factor._replace(levels=tuple(map(spelt, factor.levels)))])[0]


def bind_columns(values: list[Value], names: list[str]) -> Columns:
    """R's `cbind`. `names` has one for each value, or "" for none."""
    blocks = [
        value if isinstance(value, Columns) else Columns(as_numbers(value)[:, None], (name,))
        for value, name in zip(values, names, strict=True)
    ]
    joined = tuple(name for block in blocks for name in block.names)
    return Columns(np.hstack([block.values for block in blocks]), joined)


_ARITHMETIC = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
_COMPARISONS = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
OPERATORS: dict[str, Callable[..., Value]] = {
    **{name: _on_numbers(function) for name, function in _ARITHMETIC.items()},
    **{name: partial(_compare, function) for name, function in _COMPARISONS.items()},
    "&": partial(_decide, False),
    "|": partial(_decide, True),
    "%in%": _is_in,
    ":": _sequence,
}
PREFIXES: dict[str, Callable[..., Value]] = {
    "+": as_numbers,
    "-": _on_numbers(np.negative),
    "!": lambda x: _compare(np.equal, x, np.zeros(1)),
}
_AS_IN_NUMPY = "abs cos exp expm1 floor log10 log1p log2 sign sin sqrt tan tanh trunc"
FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: _on_numbers(getattr(np, name)) for name in _AS_IN_NUMPY.split()},
    "": lambda x: x,
    "I": lambda x: x,
    "as.character": _as_character,
    "as.integer": lambda x: np.trunc(_as_numeric(x)),
    "as.numeric": _as_numeric,
    "c": _combine,
    "ceiling": _on_numbers(np.ceil),
    "ifelse": _ifelse,
    "is.na": lambda x: logical(missing_rows(x)),
    "log": _log,
    "offset": lambda object: as_numbers(object),
    "pmax": _on_numbers(np.maximum),
    "pmin": _on_numbers(np.minimum),
    "round": _round,
}
