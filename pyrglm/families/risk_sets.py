"""Cox's risk sets as a graph of sums, in which nothing is ever subtracted.

A leaf is one logarithm of the partial likelihood: a time with events, or under Efron's rule each
of its events. A row is at risk for a run of leaves. Runs share nodes, each the sum of two others,
so that right-censored data need one node a leaf, and start-stop data a few a row.
"""

from typing import NamedTuple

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


def risk_sets(table: Floats, weights: Floats, efron: bool) -> RiskSets:
    """For rows of start, stop, event and stratum. Rows of weight 0 take no part."""
    n, (start, stop, event, stratum) = len(table), table.T
    dying = ((event > 0) & (weights > 0)).nonzero()[0]
    # A row's key counts the times of events up to its own, and keeps the strata apart.
    moments = np.unique(stop[dying])
    origins = stratum.astype(np.int64) * (len(moments) + 1)
    first_keys, last_keys = (origins + moments.searchsorted(t, "right") for t in (start, stop))
    keys, time_of, ties = np.unique(last_keys[dying], return_inverse=True, return_counts=True)
    totals = np.bincount(time_of, weights[dying], len(keys))
    terms = ties if efron else np.ones_like(ties)
    bounds = np.concatenate(([0], terms.cumsum()))
    remaining = bounds[1:].repeat(terms) - np.arange(bounds[-1])
    deaths = np.zeros(leaves := padded(int(bounds[-1]) + 1))
    deaths[: bounds[-1]] = each = (totals / terms).repeat(terms)
    saturated = float(each @ np.log(each * remaining))

    runs = bounds[keys.searchsorted(np.array((first_keys, last_keys)), "right")] * (weights > 0)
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
