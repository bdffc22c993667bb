"""The public `model_matrix`."""

from collections.abc import Mapping
from typing import Any

from pyrglm.formulas.columns import build, labelled
from pyrglm.formulas.evaluation import Scope
from pyrglm.formulas.rows import complete_rows, parts_of, read_variables, unchecked_nodes, usable
from pyrglm.formulas.terms import Formula, Terms
from pyrglm.inputs.options import choice, flag, suggests_arguments


@suggests_arguments
def model_matrix(
    formula: Any,
    data: Any,
    contrasts_arg: Mapping[str, Any] | None = None,
    *,
    na_action: str = "na.omit",
    sparse: bool = False,
) -> Any:
    """R's `model.matrix`: the columns of a formula, with R's order, names and contrasts.

    It needs the extra `formula`. docs/formulas.md lists the operators and functions.

    Parameters
    ----------
    formula : str, Terms, or an earlier result
        Such as "y ~ a + factor(b) + ns(c, 4)". A response is left out of the columns. An earlier
        result, or its `terms`, gives the same columns for new rows, with its own levels and knots.
    data : pandas or Polars frame, or dict of columns
        Text, categorical and boolean columns are factors.
    contrasts_arg : dict by factor, optional
        "contr.treatment", "contr.poly", "contr.sum", "contr.helmert", a matrix with a row for each
        level, or False for an indicator of every level. By default the first, or for an ordered
        factor the second.
    na_action : {"na.omit", "na.fail", "na.pass"}
        Rows with a missing value are dropped with a warning, are an error, or hold NaN.
    sparse : bool
        Give a SciPy CSC array, with the names in its attribute `columns`. Missing values are then
        an error.

    Returns
    -------
    DataFrame, shape (n, p)
        With the index of `data`, the attribute `terms`, and R's `assign` as `attrs["assign"]`.

    Examples
    --------
    >>> data = {"y": [1, 0, 2], "dose": [1, 2, 3], "arm": ["B", "A", "B"]}
    >>> x = pyrglm.model_matrix("y ~ arm + I(dose^2)", data)
    >>> x
       (Intercept)  armB  I(dose^2)
    0          1.0   1.0        1.0
    1          1.0   0.0        4.0
    2          1.0   1.0        9.0
    >>> pyrglm.model_matrix(x, {"dose": [5], "arm": ["B"]})
       (Intercept)  armB  I(dose^2)
    0          1.0   1.0       25.0
    """
    action = choice(na_action, "na_action", ("na.omit", "na.fail", "na.pass"))
    action = "na.fail" if flag(sparse, "sparse") else action
    if isinstance(formula, str):
        scope = Scope(data, "data")
        parsed = Formula(formula, scope.labels)
        scope.read_together(parsed.mentioned)
        unchecked = (node for node in parsed.mentioned if node not in scope.finite)
        nodes = [part for node in unchecked for part in parts_of(node)]
    else:
        terms = _earlier_terms(formula, contrasts_arg)
        scope = Scope(data, "data", terms.memory)
        nodes = unchecked_nodes(terms, scope)
    for node in nodes:
        usable(scope, node) if action == "na.fail" else scope.column(node)
    rows = complete_rows(scope, nodes) if action == "na.omit" else None
    if isinstance(formula, str):
        terms = parsed.learn(scope, rows, contrasts_arg)
    index = scope.frame.index if rows is None else scope.frame.index[rows]
    matrix = build(terms, read_variables(terms, scope, rows), len(index), bool(sparse))
    result = labelled(terms, matrix, index)
    if not sparse:
        result.attrs["assign"] = terms.assign.tolist()
    return result


def _earlier_terms(source: Any, contrasts: Any) -> Terms:
    terms = getattr(source, "terms", source)
    if not isinstance(terms, Terms):
        raise TypeError(
            "formula must be text, a whole result of model_matrix, or the terms of a result or of "
            f"a model that was fitted to a formula, not this {type(source).__name__}."
        )
    if contrasts is not None:
        raise TypeError("contrasts_arg cannot be given for new rows, which keep the first ones'.")
    return terms
