"""Several responses as one regression: x (x) I, after indicators of the later responses."""

from typing import Any

import numpy as np
from scipy import sparse

from pyrglm.arrays import Floats, Matrix
from pyrglm.inputs.frames import column_names, require_same_index
from pyrglm.inputs.groups import Grouping, grouping_of
from pyrglm.inputs.matrices import as_matrix
from pyrglm.inputs.responses import read_responses
from pyrglm.inputs.values import require_finite_matrix
from pyrglm.inputs.vectors import as_offset, as_weights, require_non_negative
from pyrglm.models.centred import CentredColumns
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.groups.data import GroupData, read_data

_DENSE_ENTRIES = 10_000_000  # up to this size, a few responses are stacked in a dense matrix


def read_stacked(
    x: Any, y: Any, family: str, weights: Any, offset: Any
) -> tuple[GroupData, np.ndarray]:
    """The regression, and the labels of the responses."""
    require_same_index(x=x, y=y, weights=weights, offset=offset)
    matrix = as_matrix(x)
    require_finite_matrix(matrix, "x", column_names(x))
    n = matrix.shape[0]
    values, _, labels = read_responses(y, n)
    assert labels is not None
    weights = np.ones(n) if weights is None else as_weights(weights, n)
    offset = None if offset is None else as_offset(offset, "offset", n, labels).ravel()
    if family == "poisson":
        require_non_negative(values, "y for family='poisson'")
    is_constant = np.ptp(values[weights > 0], axis=0) == 0
    if is_constant.all() if family == "gaussian" else is_constant.any():
        raise ValueError(f"y is constant in its column {labels[is_constant][0]!r}.")
    stacked = stack_columns(matrix, weights, count := len(labels))
    return read_data(stacked, values.ravel(), family, weights.repeat(count), offset), labels


def stack_columns(x: Matrix, weights: Floats, count: int) -> Matrix:
    """A constant column is emptied, since its copies would vary from response to response."""
    varies = CentredColumns(x, weights / weights.sum(), True).varies
    if not varies.any():
        raise ValueError("Every column of x is constant: there is nothing to fit.")
    n, p = x.shape
    if isinstance(x, np.ndarray) and count <= 6 and x.size * count**2 <= _DENSE_ENTRIES:
        dense, every = np.zeros((p + 1, count, n, count)), np.arange(count)
        dense[:, every, :, every] = np.vstack((np.ones(n), x.T * varies[:, None]))
        return dense.reshape(-1, n * count)[1:].T
    kept, identity = sparse.csc_array(x) * varies, sparse.eye_array(count, format="csc")
    indicators = sparse.kron(np.ones((n, 1)), identity[:, 1:], format="csc")
    return as_matrix(sparse.hstack([indicators, sparse.kron(kept, identity, format="csc")]))


def stack_groups(groups: Grouping, count: int) -> Grouping:
    """The indicators are one more group, which comes last."""
    if count == 1:
        return groups
    last = len(groups.levels)
    codes = np.append(np.full(count - 1, last), groups.codes.repeat(count))
    return grouping_of(codes, np.arange(last + 1))


def by_response(stacked: Coefficients, count: int) -> Coefficients:
    """Solutions on the stacked columns as solutions on x, with an intercept for each response."""
    a0, columns, values = stacked
    variables, responses = np.divmod(columns + 1, count)  # the indicators are variable 0
    used = np.union1d(0, variables)
    table = np.zeros((len(used), count, len(a0)))
    table[used.searchsorted(variables), responses] = values
    return Coefficients(table[0] + a0, used[1:] - 1, table[1:])


def stacked_solutions(beta: Floats) -> Coefficients:
    """The way back, from a fit's `beta`."""
    values = beta.swapaxes(0, 1).reshape(-1, beta.shape[-1]).copy()
    values[1 : len(beta)] -= values[0]
    return Coefficients(values[0], np.arange(len(values) - 1), values[1:])
