"""The search of all main effects and pairs for the groups with the highest scores.

A group's score is the norm of its columns' products with a residual, over the group's weight.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.compiled.lanes import LANES
from pyrglm.compiled.vectors import aligned_zeros
from pyrglm.designs.pair_variables import CATCAT, CONTCONT, FLAT_PRODUCT, Variables
from pyrglm.solver import pair_products
from pyrglm.solver.pair_candidates import Tile
from pyrglm.solver.pair_products import SPARE_ROWS, SortedLevels
from pyrglm.solver.pair_sieve import Sieve, Span, single_rounding

Filter = Callable[[Ints, Ints], Bools]

_SIEVE_FROM = 300_000  # products in a tile
_ALIGNED = 256  # rows; a shorter table may straddle cache lines
_PRODUCTS_PER_CALL = 1 << 28  # compiled code does not see Ctrl-C


class Found(NamedTuple):
    """Groups by urgency: by the first lane where they pass, and then by their scores in it."""

    keys: Ints
    lanes: Ints
    scores: Floats


class _Leaderboard:
    """The most urgent groups so far. `floors` has the squared score that is needed to join them."""

    def __init__(self, size: int, floor: float, excluded: Ints) -> None:
        self._size, self._floor, self._excluded = size, floor**2, excluded
        self.floors = np.full(LANES, self._floor)
        self.found = Found(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))

    def passing(self, squares: Floats) -> Ints:
        return (squares > self.floors).view(np.uint64).nonzero()[0]  # a row is eight bytes

    def enter(self, keys: Ints, squares: Floats) -> None:
        if not len(keys):
            return
        excluded = self._excluded
        is_new = excluded.take(excluded.searchsorted(keys), mode="clip") != keys
        keys, squares = keys[is_new], squares[is_new]
        lanes = (squares > self._floor).argmax(axis=1)
        scores = np.append(self.found.scores, np.sqrt(squares[np.arange(len(keys)), lanes]))
        keys, lanes = np.append(self.found.keys, keys), np.append(self.found.lanes, lanes)
        best = np.lexsort((-scores, lanes))[: self._size]
        self.found = Found(keys[best], lanes[best], scores[best])
        if len(best) == self._size:
            last = best[-1]
            self.floors[lanes[last]], self.floors[lanes[last] + 1 :] = scores[last] ** 2, np.inf


class PairScorer:
    """Takes residuals that sum to 0, in eight lanes."""

    def __init__(self, variables: Variables, weights: Floats) -> None:
        self._layout, self._z, self._weights = variables.layout, variables.z, weights
        self._cats = _sort_levels(variables)
        self._table = aligned_zeros(max(8 * int(self._layout.levels.max()), _ALIGNED), LANES)

    def main_squares(self, lanes: Floats) -> Floats:
        """The squared score of each main effect."""
        count = self._layout.categorical
        squares = np.empty((len(self._layout.levels) + SPARE_ROWS, LANES))
        if count:
            ones, pairs = np.ones((1, len(lanes))), (np.arange(count), np.zeros(count, np.int64))
            pair_products.mixed_squares(self._cats, ones, lanes, *pairs, squares)
        np.square(self._z @ lanes, out=squares[count:-SPARE_ROWS])
        return squares[:-SPARE_ROWS]

    def search(
        self,
        lanes: Floats,
        floor: float,
        tiles: Sequence[Tile],
        allows: Filter | None,
        excluded: Ints,
        most: int,
    ) -> Found:
        """The `most` urgent of the groups that score over `floor` in some lane.

        `excluded` has the keys to pass over, in increasing order, and is not empty.
        """
        board, mains = _Leaderboard(most, floor, excluded), self.main_squares(lanes)
        span: Span | None = None
        passing, count = board.passing(mains), self._layout.categorical
        board.enter(self._layout.keys(passing, passing), mains[passing])
        for tile in tiles:
            kind, rows, columns, lead = tile
            is_large = len(rows) * len(columns) * len(lanes) >= _SIEVE_FROM and len(rows) > 4
            if kind == CONTCONT and lead is not None and is_large:
                span = span or self._sieve.span(lanes)
                first, second = self._sieve.sift(
                    rows - count, columns - count, lead, span, mains[count:], 3 * board.floors
                )
                first, second = first + count, second + count
            else:
                first, second = tile.pairs()
            if allows is not None:
                is_allowed = allows(first, second)
                first, second = first[is_allowed], second[is_allowed]
            step = max(min(_PRODUCTS_PER_CALL // len(lanes), 1 << 14), 1)
            for start in range(0, len(first), step):
                one, other = first[start : start + step], second[start : start + step]
                if kind == CATCAT and is_large:
                    doubtful = board.passing(self._cell_bounds(one, other, lanes))
                    one, other = one[doubtful], other[doubtful]
                squares = self._squares(kind, one, other, lanes, mains)
                passing = board.passing(squares)
                board.enter(self._layout.keys(one[passing], other[passing]), squares[passing])
        return board.found

    def _squares(
        self, kind: int, first: Ints, second: Ints, lanes: Floats, mains: Floats
    ) -> Floats:
        out, count = np.empty((len(first) + SPARE_ROWS, LANES)), self._layout.categorical
        squares = out[:-SPARE_ROWS]
        if kind == CATCAT:
            pair_products.categorical_squares(self._cats, self._table, lanes, first, second, out)
            return squares
        if kind == CONTCONT:
            pair_products.continuous_squares(
                self._z, self._weights, FLAT_PRODUCT, lanes, first - count, second - count, out
            )
            squares += mains.take(second, axis=0)
        else:
            pair_products.mixed_squares(self._cats, self._z, lanes, first, second - count, out)
        squares += mains.take(first, axis=0)
        squares *= 1 / 3 if kind == CONTCONT else 1 / 2
        return squares

    def _cell_bounds(self, first: Ints, second: Ints, lanes: Floats) -> Floats:
        """Upper bounds on the squared scores of categorical pairs, from single precision."""
        sizes = np.abs(lanes).sum(axis=0) + 1e-300
        singles = aligned_zeros(len(lanes), LANES, np.float32)
        singles[:] = lanes / sizes
        table = aligned_zeros(len(self._table), LANES, np.float32)
        out: Any = np.empty((len(first) + SPARE_ROWS, LANES), np.float32)
        pair_products.categorical_squares(self._cats, table, singles, first, second, out)
        rounding = single_rounding(len(lanes))  # in the cells, and again in their squares
        return np.square((np.sqrt(out[:-SPARE_ROWS]) + 2 * rounding) * sizes)

    @cached_property
    def _sieve(self) -> Sieve:
        return Sieve(self._z, self._weights)


def _sort_levels(variables: Variables) -> SortedLevels:
    codes, levels = variables.codes, variables.layout.levels[: variables.layout.categorical]
    firsts = (levels + 1).cumsum() - (levels + 1)
    small = codes.astype(np.min_scalar_type(levels.max(initial=0)))
    order = small.argsort(axis=1, kind="stable").astype(np.int32)
    counts = np.bincount((codes + firsts[:, None] + 1).ravel(), minlength=(levels + 1).sum())
    edges = counts.cumsum() - (codes.shape[1] * np.arange(len(levels))).repeat(levels + 1)
    return SortedLevels(codes, order, edges, firsts, levels.copy())
