"""The variables of a formula on the rows of a frame: checked, and put on their known levels."""

from collections.abc import Iterable

import numpy as np

from pyrglm.arrays import Bools
from pyrglm.formulas.evaluation import Scope, function_name
from pyrglm.formulas.syntax import Call, Node, names_in
from pyrglm.formulas.terms import Terms, Variable
from pyrglm.formulas.values import (
    Columns,
    Factor,
    Value,
    as_factor,
    as_numbers,
    missing_rows,
    rows_of,
)
from pyrglm.inputs.frames import list_some
from pyrglm.inputs.values import describe_bad
from pyrglm.warn import warn

SURVIVAL = ("Surv", "surv")


def parts_of(node: Node) -> list[Node]:
    """The expressions with a value for each row: itself, or the arguments of Surv and strata."""
    if isinstance(node, Call) and function_name(node) in (*SURVIVAL, "strata"):
        return list(node.arguments)
    return [node]


def lacking(scope: Scope, nodes: Iterable[Node]) -> list[str]:
    names = dict.fromkeys(name for node in nodes for name in names_in(node))
    return [name for name in names if name not in scope.labels and not scope.is_constant(name)]


def unchecked_nodes(terms: Terms, scope: Scope) -> list[Node]:
    """The variables that may have missing values. Raises if the frame lacks what they read."""
    scope.read_together(terms.nodes)
    nodes = [node for node in terms.nodes if node not in scope.finite]
    if absent := lacking(scope, nodes):
        raise ValueError(f"{scope.name} lacks columns that the formula has: {list_some(absent)}.")
    return nodes


def usable(scope: Scope, node: Node) -> Value:
    """The value of an expression, if it is known and finite on every row."""
    value = scope.column(node)
    numbers = value.values if isinstance(value, Columns) else value
    is_bad = ~np.isfinite(numbers) if isinstance(numbers, np.ndarray) else missing_rows(value)
    if is_bad.any():
        place = tuple(np.argwhere(is_bad)[0])
        fault = describe_bad(numbers[place] if isinstance(numbers, np.ndarray) else np.nan)
        raise ValueError(
            f"{node} has {fault} at row {place[0]} of {scope.name}. Drop or impute such rows first."
        )
    return value


def complete_rows(scope: Scope, nodes: Iterable[Node]) -> Bools | None:
    """The rows with no missing value, with a warning; or None if that is all of them."""
    is_missing, labels = np.zeros(len(scope.frame), bool), []
    for node in nodes:
        if (here := missing_rows(scope.column(node))).any():
            is_missing |= here
            labels.append(str(node))
    if not labels:
        return None
    if is_missing.all():
        raise ValueError(f"Every row of {scope.name} has a missing value, in {list_some(labels)}.")
    warn(
        f"{is_missing.sum()} of {len(is_missing)} rows are dropped, as in R, for missing values in "
        f"{list_some(labels)}. The index shows which rows are left."
    )
    return ~is_missing


def read_variables(terms: Terms, scope: Scope, rows: Bools | None = None) -> list[Value]:
    """Each variable as numbers, or as a factor with the levels that it had at first."""
    pairs = zip(terms.variables, terms.nodes, strict=True)
    found = [_read_variable(variable, node, scope, rows) for variable, node in pairs]
    return found if rows is None else [rows_of(value, rows) for value in found]


def _read_variable(variable: Variable, node: Node, scope: Scope, rows: Bools | None) -> Value:
    value = scope.column(node)
    if variable.levels is None and not isinstance(value, Factor):
        return value if isinstance(value, Columns) else as_numbers(value)
    with scope.explaining(node):
        if variable.levels is None:
            return as_numbers(value)
        factor = as_factor(value)
        if rows is not None:  # a dropped row may have any level
            factor = factor._replace(codes=np.where(rows, factor.codes, -1))
        return factor.conformed(variable.levels, "factor")
