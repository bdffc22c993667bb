"""What a formula has learnt from its first rows, as plain data."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.formulas.algebra import by_contrasts, expand
from pyrglm.formulas.contrasts import read_contrasts
from pyrglm.formulas.evaluation import Scope, function_name
from pyrglm.formulas.syntax import Node, names_in, parse, parse_formula
from pyrglm.formulas.values import Columns, Value, rows_of
from pyrglm.inputs.labels import spelt
from pyrglm.inputs.options import did_you_mean
from pyrglm.results.frozen import FrozenArrays, FrozenDict
from pyrglm.warn import warn

INTERCEPT = "(Intercept)"
_SPECIALS = ("offset", "strata")


@dataclass(frozen=True, eq=False)
class Variable(FrozenArrays):
    """An expression that some term uses."""

    label: str
    suffixes: tuple[str, ...]  # of its columns; for a factor, of its contrasts
    levels: tuple[Any, ...] | None = None
    contrasts: Floats | None = None  # levels by suffixes, unless they are indicators

    def names(self, by_contrasts: bool) -> list[str]:
        if self.levels is not None and not by_contrasts:
            return [self.label + spelt(level) for level in self.levels]
        return [self.label + suffix for suffix in self.suffixes]


@dataclass(frozen=True, eq=False, repr=False)
class Terms(FrozenArrays):
    """A formula with its levels, knots and contrasts, which `model_matrix` applies to new rows.

    Attributes
    ----------
    formula : str
    term_labels : tuple of str
        The terms, in the order of their columns.
    names : tuple of str
        The columns.
    assign : array
        Each column's term, as in R: 0 is the intercept, and 1 is the first of `term_labels`.
    xlevels : dict
        The levels of each factor.
    intercept : bool
        Whether the first column is all ones.
    response : str or None
    offsets, strata : tuple of str
        The expressions of those terms, which get no columns.
    """

    formula: str
    response: str | None
    intercept: bool
    offsets: tuple[str, ...]
    strata: tuple[str, ...]
    variables: tuple[Variable, ...]
    # For each term, the positions of its variables, each with whether contrasts code it.
    products: tuple[tuple[tuple[int, bool], ...], ...]
    memory: FrozenDict  # what `Scope` has learnt
    keeps_factors: bool = False  # for a model that codes its factors itself

    @property
    def term_labels(self) -> tuple[str, ...]:
        return tuple(":".join(self.variables[v].label for v, _ in term) for term in self.products)

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(parse(variable.label) for variable in self.variables)

    @property
    def names(self) -> tuple[str, ...]:
        by_term = (name for names in self._names_by_term for name in names)
        return (INTERCEPT,) * self.intercept + tuple(by_term)

    @property
    def assign(self) -> Ints:
        widths = [int(self.intercept), *map(len, self._names_by_term)]
        return np.repeat(np.arange(len(widths)), widths)

    @property
    def xlevels(self) -> dict[str, tuple[Any, ...]]:
        return {each.label: each.levels for each in self.variables if each.levels is not None}

    def __repr__(self) -> str:
        return f"Terms({self.formula!r})"

    @cached_property
    def _names_by_term(self) -> list[list[str]]:
        """A term's first variable changes fastest."""
        uses = {use for term in self.products for use in term}
        names = {(v, coded): self.variables[v].names(coded) for v, coded in uses}
        by_term = []
        for first, *others in self.products:
            joined = names[first]
            for use in others:
                joined = [f"{fast}:{slow}" for slow in names[use] for fast in joined]
            by_term.append(joined)
        return by_term


class Formula:
    """A formula with its terms multiplied out for the columns of a frame."""

    def __init__(self, text: str, columns: Collection[str], reserved: Collection[str] = ()) -> None:
        """A dot stands for the columns that are neither reserved nor in the response."""
        self.text, (self.response, right) = " ".join(text.split()), parse_formula(text)
        taken = {*reserved, *(() if self.response is None else names_in(self.response))}
        others = (name for name in columns if name not in taken)
        self.mentioned, terms, self.intercept = expand(right, self.response, others)
        self.specials: dict[str, list[str]] = {name: [] for name in _SPECIALS}
        names = enumerate(map(function_name, self.mentioned))
        self._special = {v: name for v, name in names if name in _SPECIALS}
        self.terms = [term for term in terms if self._is_ordinary(term)]

    def learn(self, scope: Scope, rows: Bools | None = None, contrasts: Any = None) -> Terms:
        """As in R, knots and the like come from all rows, but text has the levels of `rows`."""
        place = {v: k for k, v in enumerate(sorted({v for term in self.terms for v in term}))}
        nodes = [self.mentioned[v] for v in place]
        chosen = _read_choices(contrasts)
        scope.read_together(nodes)
        variables = []
        for node in nodes:
            value = scope.column(node)
            value = value if rows is None else rows_of(value, rows)
            variables.append(_describe(str(node), value, chosen))
        if chosen:
            name, factors = next(iter(chosen)), [each.label for each in variables if each.levels]
            raise ValueError(
                f"contrasts_arg has {name!r}, which is not a factor of the formula."
                f"{did_you_mean(name, factors)}"
            )
        terms = [[place[v] for v in term] for term in self.terms]
        coded = by_contrasts(terms, [each.levels is not None for each in variables], self.intercept)
        return Terms(
            self.text,
            None if self.response is None else str(self.response),
            self.intercept,
            tuple(self.specials["offset"]),
            tuple(self.specials["strata"]),
            tuple(variables),
            tuple(tuple(zip(*pair, strict=True)) for pair in zip(terms, coded, strict=True)),
            FrozenDict(scope.memory),
        )

    def _is_ordinary(self, term: tuple[int, ...]) -> bool:
        if self.response is not None and term == (0,):
            warn(f"The response {self.response} is also a term, which is dropped.")
            return False
        for v in term:
            if v in self._special:
                if len(term) > 1:
                    raise ValueError(f"{self.mentioned[v]} cannot be part of an interaction.")
                self.specials[self._special[v]].append(str(self.mentioned[v]))
                return False
        return True


def _read_choices(contrasts: Any) -> dict[str, Any]:
    if not isinstance(contrasts, Mapping | None):
        raise TypeError("contrasts_arg must be a dict, by factor.")
    return dict(contrasts or {})


def _describe(label: str, value: Value, chosen: dict[str, Any]) -> Variable:
    """A factor takes its contrasts out of `chosen`."""
    if isinstance(value, np.ndarray):
        return Variable(label, ("",))
    if isinstance(value, Columns):
        names = value.names if len(value.names) > 1 else ("",)
        is_unnamed = len(names) > 1 and not any(names)
        return Variable(
            label, tuple(str(k + 1) for k in range(len(names))) if is_unnamed else names
        )
    levels = value.compacted().levels if value.kind == "text" else value.levels
    if len(levels) < 2:
        raise ValueError(f"A factor needs two levels or more, but {label} has only {list(levels)}.")
    usual = "contr.poly" if value.kind == "ordered" else "contr.treatment"
    choice = chosen.pop(label if label in chosen else label.strip("`"), usual)
    matrix, suffixes = read_contrasts(choice, label, levels)
    return Variable(label, tuple(suffixes), levels, matrix)
