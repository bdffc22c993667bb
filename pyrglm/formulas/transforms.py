"""R's functions that learn from all rows: levels, knots, breaks, centres and summaries.

Each takes `learn`. On the first rows, `learn(find)` calls `find` and keeps the result, which must
be plain data. On new rows it returns what it kept.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.formulas.polynomials import exponents, monomials, polynomial_columns, recurrence
from pyrglm.formulas.values import Columns, Factor, Value, as_factor, as_list, as_numbers, single
from pyrglm.inputs.frames import list_some
from pyrglm.inputs.labels import spelt
from pyrglm.inputs.options import flag, whole_number
from pyrglm.splines.bases import Basis, BSplineBasis, NaturalBasis, quantile_knots

Learn = Callable[[Callable[[], Any]], Any]


def _flag(value: Any, name: str) -> bool:
    return flag(single(value, name), name)


def _count(value: Any, name: str, low: float = 1, high: float = np.inf) -> int:
    return whole_number(single(value, name), name, low, high)


def _known(values: Floats) -> Floats:
    if not len(known := values[np.isfinite(values)]):
        raise ValueError("every value is missing.")
    return known


def _factor(
    learn: Learn, x: Value, levels: Any = None, labels: Any = None, *, ordered: Any = None
) -> Factor:
    given = as_factor(x)
    is_ordered = given.kind == "ordered" if ordered is None else _flag(ordered, "ordered")
    if levels is None:
        factor = given.conformed(learn(lambda: given.compacted().levels), "factor")
    else:
        factor = given.recoded(as_list(levels), "factor")
    return _labelled(factor, labels, is_ordered)


def _labelled(factor: Factor, labels: Any, is_ordered: bool) -> Factor:
    """Levels that get the same label merge."""
    names = factor.levels if labels is None else tuple(as_list(labels))
    if len(names) != len(factor.levels):
        raise ValueError(f"it has {len(names)} labels for {len(factor.levels)} levels.")
    distinct = list(dict.fromkeys(names))
    return factor._replace(levels=names).recoded(distinct, "ordered" if is_ordered else "factor")


def _as_factor(learn: Learn, x: Value) -> Factor:
    return x if isinstance(x, Factor) and x.kind in ("factor", "ordered") else _factor(learn, x)


def _relevel(learn: Learn, x: Value, ref: Value) -> Factor:
    factor, first = _as_factor(learn, x), single(ref, "ref")
    levels, names = list(factor.levels), [spelt(level) for level in factor.levels]
    if isinstance(first, str) and first not in names:
        raise ValueError(f"ref must be one of the levels {list_some(names)}, not {first!r}.")
    at = names.index(first) if isinstance(first, str) else _count(first, "ref", 1, len(names)) - 1
    return factor.recoded([levels.pop(at), *levels], "factor")


def _cut(
    learn: Learn,
    x: Value,
    breaks: Value,
    labels: Any = None,
    include_lowest: Any = False,
    right: Any = True,
    dig_lab: Any = 3,
    ordered_result: Any = False,
) -> Factor:
    values, edges = as_numbers(x), np.sort(as_numbers(breaks))
    if len(edges) == 1:
        edges = learn(lambda: _equal_breaks(_known(values), _count(breaks, "breaks", 2)))
    if not (np.diff(edges) > 0).all():
        raise ValueError("its breaks must all differ.")
    is_right, is_closed = _flag(right, "right"), _flag(include_lowest, "include.lowest")
    codes = np.searchsorted(edges, values, "left" if is_right else "right") - 1
    codes[codes == len(edges) - 1] = -1
    for digits in range(_count(dig_lab, "dig.lab", 1, 17), 18):
        ends = [f"{edge + 0.0:.{digits}g}".replace("inf", "Inf") for edge in edges]
        if len(set(ends)) == len(ends):
            break
    if ends[0] == "-Inf" and ends[-1] == "Inf":
        ends[-1] = " Inf"  # R pads it to the other's width
    pairs = [f"{low},{high}" for low, high in pairwise(ends)]
    names = [f"({pair}]" if is_right else f"[{pair})" for pair in pairs]
    if is_closed:
        at = 0 if is_right else len(names) - 1
        codes[values == edges[at + (not is_right)]], names[at] = at, f"[{pairs[at]}]"
    is_ordered = _flag(ordered_result, "ordered_result")
    return _labelled(Factor(codes, tuple(names), "factor"), labels, is_ordered)


def _equal_breaks(values: Floats, count: int) -> Floats:
    edges = np.linspace(values.min(), values.max(), count + 1)
    edges[[0, -1]] += np.array([-1, 1]) * np.ptp(values) / 1000
    return edges


def _scale(learn: Learn, x: Value, center: Any = True, scale: Any = True) -> Floats:
    values = as_numbers(x)
    centre, spread = single(center, "center"), single(scale, "scale")

    def find() -> tuple[float, float]:
        known = _known(values)
        shift = known.mean() if centre is True else float(centre)
        root_mean_square = np.sqrt(np.square(known - shift).sum() / max(len(known) - 1, 1))
        return float(shift), float(root_mean_square if spread is True else spread or 1)

    shift, divisor = learn(find)
    if not divisor:
        raise ValueError("a constant cannot be scaled.")
    return (values - shift) / divisor


def _poly(learn: Learn, x: Value, *more: Value, degree: Any = 1, raw: Any = False) -> Columns:
    """As in R, one number after x is the degree. Several variables give their products too."""
    variables = [as_numbers(value) for value in (x, *more)]

    def find() -> Floats:
        has_degree = len(more) == 1 and len(variables[1]) == 1
        top = _count(more[0] if has_degree else degree, "degree")
        given = variables[:1] if has_degree else variables
        if _flag(raw, "raw"):
            return np.array([monomials(top)] * len(given))
        return np.array([recurrence(_known(values), top) for values in given])

    tables = learn(find)
    blocks, top = list(map(polynomial_columns, variables, tables)), tables.shape[1]
    powers = np.array(exponents(len(blocks), top)[1:])
    columns = np.prod([block[:, at] for block, at in zip(blocks, powers.T, strict=True)], axis=0)
    return Columns(columns, tuple(".".join(map(str, power)) for power in powers))


def _ns(
    learn: Learn, x: Value, df: Any = None, knots: Any = None, *, boundary_knots: Any = None
) -> Columns:
    return _spline(learn, NaturalBasis, as_numbers(x), df, knots, 3, boundary_knots)


def _bs(
    learn: Learn,
    x: Value,
    df: Any = None,
    knots: Any = None,
    degree: Any = 3,
    *,
    boundary_knots: Any = None,
) -> Columns:
    degree = _count(degree, "degree")
    return _spline(learn, BSplineBasis, as_numbers(x), df, knots, degree, boundary_knots)


def _spline(
    learn: Learn, kind: type[Basis], values: Floats, df: Any, knots: Any, degree: int, ends: Any
) -> Columns:
    def find() -> Basis:
        ordered, natural = np.sort(_known(values)), kind is NaturalBasis
        limits = ordered[[0, -1]] if ends is None else np.sort(as_numbers(ends))
        if len(limits) != 2:
            raise ValueError(f"Boundary.knots must have 2 values, not {len(limits)}.")
        low, high = boundary = float(limits[0]), float(limits[1])
        if knots is not None:
            inner = np.sort(as_numbers(knots))
            if not low <= inner[0] <= inner[-1] <= high:
                raise ValueError(f"its knots must lie from {low:g} to {high:g}.")
            return kind(inner, boundary, degree)
        least = 1 if natural else degree
        count = 0 if df is None else _count(df, "df", least) - least
        if not len(inside := ordered[(low <= ordered) & (ordered <= high)]):
            raise ValueError("no value lies between its Boundary.knots.")
        return kind(quantile_knots(inside, count, natural, boundary), boundary, degree)

    basis, is_known = learn(find), np.isfinite(values)
    columns = np.full((len(values), basis.df), np.nan)
    columns[is_known] = basis(values[is_known])
    return Columns(columns, tuple(str(k + 1) for k in range(basis.df)))


def _summary(function: Callable[..., Any], learn: Learn, x: Value, *, na_rm: Any = False) -> Floats:
    values = as_numbers(x)
    return learn(lambda: np.ravel(function(_known(values) if _flag(na_rm, "na.rm") else values)))


def _quantile(learn: Learn, x: Value, probs: Value, na_rm: Any = False) -> Floats:
    return _summary(partial(np.quantile, q=as_numbers(probs)), learn, x, na_rm=na_rm)


TRANSFORMS: dict[str, Callable[..., Value]] = {
    "as.factor": _as_factor,
    "bs": _bs,
    "cut": _cut,
    "factor": _factor,
    "max": partial(_summary, np.max),
    "mean": partial(_summary, np.mean),
    "median": partial(_summary, np.median),
    "min": partial(_summary, np.min),
    "ns": _ns,
    "ordered": partial(_factor, ordered=True),
    "poly": _poly,
    "quantile": _quantile,
    "relevel": _relevel,
    "scale": _scale,
    "sd": partial(_summary, partial(np.std, ddof=1)),
}
