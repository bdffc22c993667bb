"""The columns of each term: products of its variables' columns, written out dense or sparse."""

from functools import reduce
from math import prod
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_array, hstack

from pyrglm.arrays import Floats, Ints
from pyrglm.formulas.terms import Terms, Variable
from pyrglm.formulas.values import Columns, Factor, Value, missing_rows

_SPARSE_FROM = 1_000_000  # entries
_SPARSE_SHARE = 0.05


class _Block(NamedTuple):
    """Row i has values[i, k] in column starts[i] + steps[k], and 0 in the others.

    So the indicators of any number of levels take one number a row. A missing row has a NaN.
    """

    values: Floats
    starts: Ints | None  # None for all 0, where the steps cover every column
    steps: Ints
    width: int


def build(terms: Terms, values: list[Value], n: int, sparse: bool | None) -> Floats | csc_array:
    """If `sparse` is None, a large matrix is sparse if nearly all of it must be 0."""
    used = {use for term in terms.products for use in term}
    coded = {(v, by): _coded(terms.variables[v], values[v], by) for v, by in used}
    by_term = [[_dense(np.ones((n, 1)))]] * terms.intercept
    by_term += [[coded[use] for use in term] for term in terms.products]
    widths = [prod(block.width for block in term) for term in by_term]
    shape, starts = (n, sum(widths)), np.cumsum([0, *widths])
    if sparse is None:
        stored = sum(prod(len(block.steps) for block in term) for term in by_term)
        sparse = prod(shape) >= _SPARSE_FROM and stored <= _SPARSE_SHARE * shape[1]
    blocks = (reduce(_product, term) for term in by_term)
    if sparse:
        return csc_array(hstack([csc_array((n, 0)), *map(_sparse, blocks)], format="csc"))
    matrix = np.zeros(shape, order="F")
    for block, start, stop in zip(blocks, starts, starts[1:], strict=False):
        if block.starts is None:
            matrix[:, start:stop] = block.values
        else:
            matrix[np.arange(n)[:, None], start + block.starts[:, None] + block.steps] = (
                block.values
            )
            matrix[np.isnan(block.values).any(axis=1), start:stop] = np.nan
    return matrix


def _dense(values: Floats) -> _Block:
    return _Block(values, None, np.arange(values.shape[1]), values.shape[1])


def _coded(variable: Variable, value: Value, by_contrasts: bool) -> _Block:
    if not isinstance(value, Factor):
        return _dense(value.values if isinstance(value, Columns) else value[:, None])
    is_missing = missing_rows(value)[:, None]
    if by_contrasts and variable.contrasts is not None:
        return _dense(np.where(is_missing, np.nan, variable.contrasts[value.codes]))
    width = len(variable.suffixes if by_contrasts else value.levels)
    columns = value.codes - (len(value.levels) - width)
    ones = np.where(is_missing, np.nan, columns[:, None] >= 0)
    return _Block(ones, np.maximum(columns, 0), np.zeros(1, np.int64), width)


def _product(fast: _Block, slow: _Block) -> _Block:
    values = (slow.values[:, :, None] * fast.values[:, None, :]).reshape(len(fast.values), -1)
    steps = (slow.steps[:, None] * fast.width + fast.steps).ravel()
    starts = fast.starts
    if slow.starts is not None:
        starts = slow.starts * fast.width + (0 if starts is None else starts)
    return _Block(values, starts, steps, fast.width * slow.width)


def _sparse(block: _Block) -> csc_array:
    rows, at = block.values.nonzero()
    columns = block.steps[at] + (0 if block.starts is None else block.starts[rows])
    shape = len(block.values), block.width
    return csc_array((block.values[rows, at], (rows, columns)), shape=shape)


def labelled(terms: Terms, matrix: Floats | csc_array, index: Any) -> Any:
    """A frame, or a sparse array with the attribute `columns`. Both have the attribute `terms`."""
    result: Any = matrix
    if isinstance(matrix, np.ndarray):
        from pyrglm.formulas.frame import ModelMatrix

        result = ModelMatrix(matrix, index=index, columns=list(terms.names), copy=False)
    else:
        result.columns = terms.names
    result.terms = terms
    return result
