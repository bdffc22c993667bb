"""Cox's risk sets as a graph of sums, in which nothing is ever subtracted.

A leaf is one logarithm of the partial likelihood: a time with events, or under Efron's rule each
of its events. A row is at risk for a run of leaves. Runs share nodes, each the sum of two others,
so that right-censored data need one node a leaf, and start-stop data a few a row.
"""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import kernel
from pyrglm.compiled.lanes import padded


class RiskSets(NamedTuple):
    """Node len(deaths) + m is node left[m] plus shares[m] times node right[m]."""

    deaths: Floats  # the weight of each leaf; the last is 0, and stands for an empty run
    left: Ints
    right: Ints
    shares: Floats
    node_of_row: Ints
    saturated: float  # the lowest loss


@kernel
def _join_runs(order: Ints, runs: Ints, leaves: int, scratch: Ints, out: Ints, nodes: Ints) -> int:
    """Give each run [first, end) a node, in the order of their ends. Returns the nodes needed.

    Every leaf keeps the longest run made so far that starts at it, as in path compression.
    """
    reach, node_at, path = scratch[0], scratch[1], scratch[2]
    for leaf in range(leaves):
        reach[leaf], node_at[leaf] = leaf + 1, leaf
    count = 0
    for row in order:
        leaf, end, length = runs[0, row], runs[1, row], 0
        while leaf < end:
            path[length], leaf = leaf, reach[leaf]
            length += 1
        for step in range(length - 2, -1, -1):
            leaf = path[step]
            if count < nodes.shape[1]:
                nodes[0, count], nodes[1, count] = node_at[leaf], node_at[path[step + 1]]
            reach[leaf], node_at[leaf] = end, leaves + count
            count += 1
        out[row] = node_at[path[0]] if length else leaves - 1
    return count


def _places(marks: Any, rows: Any) -> Ints:
    """For each entry of two rows, how many distinct marks are no larger."""
    marks = np.sort(marks)
    marks = np.concatenate((marks[:1], marks[1:][marks[1:] > marks[:-1]]))
    places = np.empty((2, len(rows[0])), np.int64)
    for found, values in zip(places, rows, strict=True):
        order = values.argsort()  # a search in order is several times quicker
        found[order] = marks.searchsorted(values[order], "right")
    return places


def risk_sets(table: Floats, weights: Floats, efron: bool) -> RiskSets:
    """For rows of start, stop, event and stratum. Rows of weight 0 take no part."""
    n, (start, stop, event, stratum) = len(table), table.T
    dying = ((event > 0) & (weights > 0)).nonzero()[0]
    # A row's ends count the times of events up to its own, stratum after stratum.
    ends = _places(stop[dying], (start, stop))
    if np.count_nonzero(stratum):
        ends += stratum.astype(np.int64) * (n + 1)
        ends = _places(ends[1, dying], ends)
    time_of = ends[1, dying] - 1
    ties, totals = np.bincount(time_of), np.bincount(time_of, weights[dying])
    terms = ties if efron else np.ones_like(ties)
    bounds = np.concatenate(([0], terms.cumsum()))
    remaining = bounds[1:].repeat(terms) - np.arange(bounds[-1])
    deaths = np.zeros(leaves := padded(int(bounds[-1]) + 1))
    deaths[: bounds[-1]] = each = (totals / terms).repeat(terms)
    saturated = float(each @ np.log(each * remaining))

    runs = bounds[ends] * (weights > 0)
    is_tied = terms[time_of] > 1
    tied, tie_leaves = dying[is_tied], bounds[time_of[is_tied]]
    runs[1, tied] = tie_leaves
    order, scratch = runs[1].argsort(), np.empty((3, leaves), np.int64)
    node_of_row, nodes = np.full(padded(n), leaves - 1), np.empty((2, leaves), np.int64)
    if (count := _join_runs(order, runs, leaves, scratch, node_of_row, nodes)) > leaves:
        _join_runs(
            order, runs, leaves, scratch, node_of_row, nodes := np.empty((2, count), np.int64)
        )
    left, right, shares = nodes[0, :count], nodes[1, :count], np.ones(count)
    if len(tied):
        # One of d tied events is at risk for 1, (d - 1) / d, ..., 1 / d of their leaves.
        fading = (remaining > 1).nonzero()[0][::-1]
        from_leaf = np.arange(leaves)
        from_leaf[fading] = leaves + count + np.arange(len(fading))
        left = np.concatenate((left, fading, node_of_row[tied]))
        right = np.concatenate((right, from_leaf[fading + 1], from_leaf[tie_leaves]))
        shares = np.concatenate((shares, 1 - 1 / remaining[fading], np.ones(len(tied))))
        node_of_row[tied] = leaves + count + len(fading) + np.arange(len(tied))
    return RiskSets(deaths, left, right, shares, node_of_row, saturated)
