"""The columns of each term: products of its variables' columns, written out dense or sparse."""

from collections.abc import Iterable
from functools import reduce
from math import prod
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_array

from pyrglm.arrays import Floats, Ints
from pyrglm.formulas.terms import Terms, Variable
from pyrglm.formulas.values import Columns, Value, missing_rows

_SPARSE_FROM = 1_000_000  # entries
_SPARSE_SHARE = 0.05
_ONE_STEP = np.zeros(1, np.int64)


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
    shape = n, len(terms.names)
    if sparse is None and (sparse := prod(shape) >= _SPARSE_FROM):
        stored = sum(prod(len(block.steps) for block in term) for term in by_term)
        sparse = stored <= _SPARSE_SHARE * shape[1]
    blocks = (reduce(_product, term) for term in by_term)
    if sparse:
        return _sparse(blocks, shape)
    matrix, start = np.zeros(shape, order="F"), 0
    for block in blocks:
        part = matrix[:, start : (start := start + block.width)]
        if block.starts is None:
            part[:] = block.values
            continue
        part[np.arange(n)[:, None], block.starts[:, None] + block.steps] = block.values
        if np.count_nonzero(is_missing := np.isnan(block.values)):
            part[is_missing.any(axis=1)] = np.nan
    return matrix


def _dense(values: Floats) -> _Block:
    return _Block(values, None, np.arange(values.shape[1]), values.shape[1])


def _coded(variable: Variable, value: Value, by_contrasts: bool) -> _Block:
    if isinstance(value, np.ndarray):
        return _Block(value[:, None], None, _ONE_STEP, 1)
    if isinstance(value, Columns):
        return _dense(value.values)
    is_missing = missing_rows(value)[:, None]
    if by_contrasts and variable.contrasts is not None:
        return _dense(np.where(is_missing, np.nan, variable.contrasts[value.codes]))
    width = len(variable.suffixes if by_contrasts else value.levels)
    columns = value.codes - (len(value.levels) - width)
    ones = np.where(is_missing, np.nan, columns[:, None] >= 0)
    return _Block(ones, np.maximum(columns, 0), _ONE_STEP, width)


def _product(fast: _Block, slow: _Block) -> _Block:
    if fast.steps is slow.steps is _ONE_STEP:
        values, steps = slow.values * fast.values, fast.steps
    else:
        values = (slow.values[:, :, None] * fast.values[:, None, :]).reshape(len(fast.values), -1)
        steps = (slow.steps[:, None] * fast.width + fast.steps).ravel()
    starts = fast.starts
    if slow.starts is not None:
        starts = slow.starts * fast.width + (0 if starts is None else starts)
    return _Block(values, starts, steps, fast.width * slow.width)


def _sparse(blocks: Iterable[_Block], shape: tuple[int, int]) -> csc_array:
    index = np.int32 if prod(shape) < 2**31 else np.int64
    entries = [(np.empty(0), np.empty(0, index), np.zeros(1, np.int64))]
    for block in blocks:
        at, rows = block.values.T.nonzero()
        columns = block.steps[at] + (0 if block.starts is None else block.starts[rows])
        order = columns.astype(np.min_scalar_type(block.width)).argsort(kind="stable")
        counts = np.bincount(columns, minlength=block.width)
        entries.append((block.values[rows, at][order], rows[order].astype(index), counts))
    values, rows, counts = map(np.concatenate, zip(*entries, strict=True))
    bounds: Any = counts.cumsum(dtype=index)
    return csc_array((values, rows, bounds), shape=shape)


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
