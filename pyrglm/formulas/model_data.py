"""What a model takes from a frame through its formula: x, y, the offset and the strata."""

from typing import Any

import numpy as np

from pyrglm.formulas.columns import build, labelled
from pyrglm.formulas.evaluation import Scope, bound_names, call_with, function_name
from pyrglm.formulas.rows import (
    SURVIVAL,
    lacking,
    parts_of,
    read_variables,
    unchecked_nodes,
    usable,
)
from pyrglm.formulas.syntax import Call, Name, Node, parse
from pyrglm.formulas.terms import Terms
from pyrglm.formulas.values import Columns, Factor, Value, as_factor, as_numbers
from pyrglm.inputs.labels import spelt
from pyrglm.inputs.options import did_you_mean
from pyrglm.inputs.survival import surv


def predictors(terms: Terms, scope: Scope) -> Any:
    for node in unchecked_nodes(terms, scope):
        usable(scope, node)
    values, index = read_variables(terms, scope), scope.frame.index
    if terms.keeps_factors:
        return _with_factors(terms, values, index)
    return labelled(terms, build(terms, values, len(index), None), index)


def _with_factors(terms: Terms, values: list[Value], index: Any) -> Any:
    import pandas as pd

    from pyrglm.formulas.frame import ModelMatrix

    columns: dict[str, Any] = {}
    for variable, value in zip(terms.variables, values, strict=True):
        if isinstance(value, Factor):
            columns[variable.label] = pd.Categorical.from_codes(value.codes, pd.Index(value.levels))
        else:
            numbers = value.values.T if isinstance(value, Columns) else [value]
            columns |= zip(variable.names(False), numbers, strict=True)
    frame = ModelMatrix(columns, index)
    frame.terms = terms
    return frame


def offset(terms: Terms, scope: Scope) -> Any:
    """The sum of the offset terms, or None."""
    return sum(usable(scope, parse(label)) for label in terms.offsets) if terms.offsets else None


def response(terms: Terms, scope: Scope) -> Any:
    import pandas as pd

    node, index = parse(terms.response or ""), scope.frame.index
    if isinstance(node, Call) and function_name(node) in SURVIVAL:
        with scope.explaining(node):
            parts = call_with(_times, node, list(node.arguments))
        values = [None if part is None else usable(scope, part) for part in parts]
        groups = strata(terms, scope)
        with scope.explaining(node):
            times = (
                None if each is None else pd.Series(as_numbers(each), index) for each in values
            )
            return surv(*times, strata=groups)
    if terms.strata:
        raise ValueError(f"{terms.strata[0]} needs a survival response: Surv(time, event) ~ ...")
    if not isinstance(value := usable(scope, node), Columns):
        return _series(scope, node)
    names = list(value.names)
    if isinstance(node, Call) and len(node.arguments) == len(names):
        pairs = zip(bound_names(node), node.arguments, strict=True)
        names = [name or str(argument) for name, argument in pairs]
    return pd.DataFrame(value.values, index, names)


def new_strata(terms: Terms, scope: Scope) -> Any:
    """Rows that do not say their strata get a curve in each, as in R."""
    return None if lacking(scope, map(parse, terms.strata)) else strata(terms, scope)


def strata(terms: Terms, scope: Scope) -> Any:
    """One variable's own labels, or labels such as "sex=1, centre=B" for several."""
    import pandas as pd

    nodes = [part for label in terms.strata for part in parts_of(parse(label))]
    factors = [as_factor(usable(scope, node)) for node in nodes]
    if len(nodes) < 2:
        return _series(scope, nodes[0]) if nodes else None
    cells, codes = np.unique([factor.codes for factor in factors], axis=1, return_inverse=True)
    parts = [
        [f"{node}={spelt(factor.levels[code])}" for code in used]
        for node, factor, used in zip(nodes, factors, cells, strict=True)
    ]
    labels = pd.Index([", ".join(cell) for cell in zip(*parts, strict=True)])
    return pd.Series(pd.Categorical.from_codes(codes.ravel(), labels), scope.frame.index)


def named_column(scope: Scope, argument: str, name: str) -> Any:
    if name not in scope.labels:
        raise ValueError(
            f"{argument} is {name!r}, which is not a column of {scope.name}."
            f"{did_you_mean(name, scope.labels)}"
        )
    return scope.frame[scope.labels[name]]


def _times(time: Any, time2: Any = None, event: Any = None) -> tuple[Any, Any, Any]:
    return time, time2, event


def _series(scope: Scope, node: Node) -> Any:
    """Labels stay as they were given."""
    import pandas as pd

    if isinstance(node, Name):
        return scope.frame[scope.labels[node.name]]
    values: Any = scope.column(node)
    if isinstance(values, Factor) and values.kind == "logical":
        values = values.codes > 0
    elif isinstance(values, Factor):
        values = pd.Categorical.from_codes(values.codes, pd.Index(values.levels))
    return pd.Series(values, scope.frame.index)
