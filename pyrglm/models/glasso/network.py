"""A fitted matrix as a graph: its edges and their partial correlations."""

from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints


class Edges(NamedTuple):
    """Each has `first` under `second`. The strongest come first."""

    first: Ints
    second: Ints
    partial_correlation: Floats


def partial_correlations_at(wi: Floats, rows: Ints, columns: Ints, approx: bool) -> Floats:
    """For pairs of distinct variables. wi may have a third axis.

    Two regressions on each other have slopes whose product is the squared partial correlation.
    """
    ours = wi[rows, columns]
    if approx:
        return np.sign(ours) * np.sqrt(np.maximum(ours * wi[columns, rows], 0)) + 0.0
    return 0.0 - ours / (np.sqrt(wi[rows, rows]) * np.sqrt(wi[columns, columns]))


def find_edges(wi: Floats, approx: bool) -> Edges:
    rows, columns = np.nonzero(np.triu(wi != 0, 1))
    values = partial_correlations_at(wi, rows, columns, approx)
    order = np.argsort(-np.abs(values), kind="stable")[: np.count_nonzero(values)]
    return Edges(rows[order], columns[order], values[order])


def count_edges(wi: Floats, approx: bool) -> int:
    if approx:
        return len(find_edges(wi, approx).first)
    return (int(np.count_nonzero(wi)) - len(wi)) // 2
