"""Samples of positions, with equal or unequal probabilities."""

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import inner, kernel
from pyrglm.selection.r_random_stream import RoundingStream, Stream, next_index, next_uniform

_REDRAW_ABOVE = 10**7  # from a larger population R draws again after a repeat, and keeps no pool
_ALIAS_ABOVE = 200  # with more likely items than this, R draws from a table of aliases
_LIKELY = 0.1  # an item is likely if it has more than this share of the mean probability


def distinct_positions(stream: Stream, n: int, size: int) -> Ints:
    if n <= _REDRAW_ABOVE or size > n / 2:
        positions = stream.shrinking_indices(n, size)
        _take_from_pool(np.zeros(n, dtype=np.int64), positions)
        return positions
    distinct: dict[int, None] = {}
    while missing := size - len(distinct):
        distinct |= dict.fromkeys(stream.indices_below(n, missing).tolist())
    return np.array(list(distinct), dtype=np.int64)


def weighted_positions(stream: Stream, weights: Floats, size: int, replace: bool) -> Ints:
    p, n = weights / weights.cumsum()[-1], len(weights)
    positions = np.empty(size, dtype=np.int64)
    if replace and np.count_nonzero(n * p > _LIKELY) > _ALIAS_ABOVE:
        cutoffs, aliases = n * p, np.arange(n)
        short, rich = np.flatnonzero(cutoffs < 1), np.flatnonzero(cutoffs >= 1)
        _pair_up(cutoffs, aliases, np.append(short, rich[::-1]), len(short))
        rounds = isinstance(stream, RoundingStream)
        stream.lend(_draw_aliases, cutoffs, aliases, rounds, positions)
        return positions
    items = np.arange(n)
    _sort_falling(p, items)
    if replace:
        return items[p.cumsum()[:-1].searchsorted(stream.uniforms(size))]
    stream.lend(_take_by_weight, p, items, positions)
    return positions


@kernel
def _take_from_pool(moved: Ints, slots: Ints) -> None:
    """Replace each slot by the item in it, and refill the slot from the end of the pool.

    Slot i holds the item i + moved[i], so a small sample touches little of a large pool.
    """
    for t in range(len(slots)):
        slot, last = slots[t], len(moved) - 1 - t
        slots[t] += moved[slot]
        moved[slot] = last + moved[last] - slot


@kernel
def _sort_falling(p: Floats, items: Ints) -> None:
    """Heapsort (Williams 1964). No other sort would leave equal probabilities in R's order."""
    for root in range(len(p) // 2 - 1, -1, -1):
        _sift(p, items, root, len(p))
    for end in range(len(p) - 1, 0, -1):
        _swap(p, items, 0, end)
        _sift(p, items, 0, end)


@inner
def _sift(p: Floats, items: Ints, parent: int, end: int) -> None:
    while 2 * parent + 1 < end:
        child = 2 * parent + 1
        if child + 1 < end and p[child + 1] < p[child]:
            child += 1
        if p[parent] <= p[child]:
            return
        _swap(p, items, parent, child)
        parent = child


@inner
def _swap(p: Floats, items: Ints, i: int, j: int) -> None:
    p[i], p[j] = p[j], p[i]
    items[i], items[j] = items[j], items[i]


@kernel
def _take_by_weight(state: Ints, p: Floats, items: Ints, positions: Ints) -> None:
    """Inversion, from the likeliest item on. Those that it passes move up into the gap."""
    left = 1.0
    for t in range(len(positions)):
        target, chance, item = left * next_uniform(state), p[t], items[t]
        reached, k = chance, t + 1
        while reached < target and k < len(p):
            chance, p[k], item, items[k] = p[k], chance, items[k], item
            reached, k = reached + chance, k + 1
        positions[t] = item
        left -= chance


@kernel
def _pair_up(cutoffs: Floats, aliases: Ints, queue: Ints, donor: int) -> None:
    """Walker's tables (Ripley 1987). In the queue, the cells short of 1 precede `donor`."""
    for place in range(len(queue) - 1):
        if place >= donor or donor == len(queue):
            return
        short, rich = queue[place], queue[donor]
        aliases[short] = rich
        cutoffs[rich] += cutoffs[short] - 1
        if cutoffs[rich] < 1:
            donor += 1


@kernel
def _draw_aliases(
    state: Ints, cutoffs: Floats, aliases: Ints, rounds: bool, positions: Ints
) -> None:
    for t in range(len(positions)):
        if rounds:  # one uniform number gives the cell and the height in it
            point = next_uniform(state) * len(cutoffs)
            cell = int(point)
            height = point - cell
        else:
            cell = next_index(state, len(cutoffs))
            height = next_uniform(state)
        positions[t] = cell if height < cutoffs[cell] else aliases[cell]
