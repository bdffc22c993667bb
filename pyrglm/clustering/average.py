"""Average linkage on one less the absolute correlation."""

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.clustering.columns import correlation_blocks
from pyrglm.clustering.history import DECIMALS, History


def average_history(units: Floats) -> History:
    """For two columns or more. rho is the mean absolute correlation across the two clusters."""
    from scipy.cluster.hierarchy import linkage

    p, filled = len(units), 0
    distances = np.empty(p * (p - 1) // 2)
    for _, block in correlation_blocks(units):
        above = block[np.arange(len(block))[:, None] < np.arange(block.shape[1])]
        distances[filled : (filled := filled + len(above))] = (1 - above).round(DECIMALS)
    tree = linkage(distances, "average")
    firsts, pairs = list(range(p)), []
    for left, right in tree[:, :2].astype(np.int64).tolist():
        pairs.append(sorted((firsts[left], firsts[right])))
        firsts.append(pairs[-1][0])
    return History(np.array(pairs), 1 - tree[:, 2])


def before_widest_gap(rho: Floats) -> int:
    """The merges before the largest fall in correlation from one to the next; 0 if none falls."""
    return int(np.diff(rho, prepend=rho[0]).round(DECIMALS).argmin())
