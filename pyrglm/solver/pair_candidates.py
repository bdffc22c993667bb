"""Which pairs of variables compete, and their division into tiles of bounded size."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Bools, Ints
from pyrglm.designs.pair_variables import CATCAT, CATCONT, CONTCONT, Layout

_TILE_ROWS, _TILE_COLUMNS = 256, 1024


class Tile(NamedTuple):
    """Pairs of one kind. In a mixed pair, the categorical variable is the one in `rows`."""

    kind: int
    rows: Ints
    columns: Ints
    # Row i goes with the columns from i + lead on, or if this is None, with column i alone.
    lead: int | None

    def pairs(self) -> tuple[Ints, Ints]:
        if self.lead is None:
            return self.rows, self.columns
        i, j = (~np.tri(len(self.rows), len(self.columns), self.lead - 1, dtype=bool)).nonzero()
        return self.rows[i], self.columns[j]


class Candidates(NamedTuple):
    """The pairs with a member among the leaders; or, if there is a list, those on it."""

    layout: Layout
    is_leader: Bools
    listed: Ints | None = None  # keys, in increasing order

    def allows(self, one: Ints, other: Ints) -> Bools:
        if self.listed is not None:
            return np.isin(self.layout.keys(one, other), self.listed)
        return self.is_leader[one] | self.is_leader[other]

    def tiles(self, variables: Ints) -> list[Tile]:
        """Each pair of these variables once."""
        if self.listed is not None:
            return list(self._listed_tiles(self.listed, variables))
        leaders, others = (variables[self.is_leader[variables] == side] for side in (True, False))
        (cats, conts), (other_cats, other_conts) = (
            np.split(part, [part.searchsorted(self.layout.categorical)])
            for part in (leaders, others)
        )
        every_cat, every_cont = np.append(cats, other_cats), np.append(conts, other_conts)
        return [
            *_cut(CATCAT, cats, every_cat),
            *_cut(CONTCONT, conts, every_cont),
            *_cut(CATCONT, cats, every_cont),
            *_cut(CATCONT, other_cats, conts),
        ]

    def _listed_tiles(self, listed: Ints, variables: Ints) -> Iterator[Tile]:
        listed = listed[np.isin(self.layout.members(listed), variables).all(axis=0)]
        kinds, step = self.layout.kinds(listed), _TILE_ROWS * _TILE_COLUMNS
        for kind in (CATCAT, CONTCONT, CATCONT):
            keys = listed[kinds == kind]
            for start in range(0, len(keys), step):
                yield Tile(kind, *self.layout.members(keys[start : start + step]), None)


def _cut(kind: int, rows: Ints, columns: Ints) -> Iterator[Tile]:
    """Unless the pairs are mixed, the columns begin with the rows."""
    for top in range(0, len(rows), _TILE_ROWS):
        for left in range(0 if kind == CATCONT else top + 1, len(columns), _TILE_COLUMNS):
            lead = -_TILE_ROWS if kind == CATCONT else top + 1 - left
            yield Tile(
                kind, rows[top : top + _TILE_ROWS], columns[left : left + _TILE_COLUMNS], lead
            )


def sum_over_pairs(tile: Tile, by_row: Ints, by_column: Ints) -> int:
    """The total of by_row[a] * by_column[b] over the tile's pairs (a, b)."""
    left, right = by_row[tile.rows], by_column[tile.columns]
    if tile.lead is not None:
        tails = np.append(right[::-1].cumsum()[::-1], 0)
        right = tails[np.minimum(np.maximum(np.arange(len(left)) + tile.lead, 0), len(right))]
    return int(left @ right)
