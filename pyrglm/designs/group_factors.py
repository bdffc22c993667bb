"""The Gram matrices and singular values of groups of columns, for dense and for sparse x."""

from collections.abc import Iterator
from typing import cast

import numpy as np
from scipy.sparse import csc_array

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import kernel
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import add_scaled
from pyrglm.designs.dense import DenseDesign
from pyrglm.designs.group_roots import GroupFactors, singular_pairs
from pyrglm.designs.lines import dot_lines
from pyrglm.designs.rescaled import RescaledDesign
from pyrglm.designs.sparse import SparseStorage

_TILE = 1 << 16  # entries, which stay in the cache
_FEWEST_ROWS = 512
_SMALLEST_FOR_BLAS = 24  # columns in a group
_TALL = 5  # rows per column, from which the folds' shared Gram matrix is quicker than x
_DOUBTFUL = 1e-4  # a Gram matrix has too few digits of an eigenvalue below this


@kernel
def _pack(
    values: Floats,
    by_row: bool,
    lines: Ints,
    scaling: Floats,
    start: int,
    roots: Floats,
    out: Floats,
) -> None:
    """Rows of out: these columns from `start`, less scaling[0], times scaling[1] and the roots."""
    step = 32 if by_row else len(roots)
    for first in range(0, len(roots), step):
        root = roots[first : first + step]
        for t in range(len(lines)):
            line, center, factor, target = lines[t], scaling[0, t], scaling[1, t], out[t][first:]
            if by_row:
                rows = values[start + first :]
                for i in range(len(root)):
                    put(target, i, (get(rows[i], line) - center) * factor * get(root, i))
            else:
                column = values[line][start:]
                for i in range(len(root)):
                    put(target, i, (get(column, i) - center) * factor * get(root, i))


def tiles(source: RescaledDesign, columns: Ints, roots: Floats) -> Iterator[tuple[int, Floats]]:
    """Dense columns as lines, each row times its root, by blocks of rows with their starts."""
    inner, step = cast(DenseDesign, source.inner), max(_TILE // len(columns), _FEWEST_ROWS)
    values, by_row, lines = inner.lines(source.order[columns])
    scaling = np.array((source._stored_center[columns], source.factor[columns]))
    for start in range(0, source.n, step):
        tile = np.empty((len(columns), min(step, source.n - start)))
        _pack(values, by_row, lines, scaling, start, roots[start : start + step], tile)
        yield start, tile


@kernel
def _add_grams(tile: Floats, counting: Ints, row: Floats, out: Floats) -> None:
    """Add the lower triangles for groups that are runs of the tile's lines."""
    for g in range(len(out)):
        lines = tile[g * len(row) :]
        for i in range(len(row)):
            dot_lines(lines, counting[: i + 1], 0, lines[i], row)
            add_scaled(out[g, i][: i + 1], 1.0, row)


class DenseFactors(GroupFactors):
    def __init__(self, source: RescaledDesign, principal: bool) -> None:
        super().__init__(source, principal)
        self._roots, self._gram = np.sqrt(source.weights), None
        is_shared = cast(DenseDesign, source.inner).shared_gram is not None
        if is_shared and source.n >= _TALL * source.p and not principal:
            self._gram = source.gram(np.arange(source.p))

    def fill_grams(self, members: Ints, out: Floats) -> None:
        if self._gram is not None:
            out[:] = self._gram[members[:, :, None], members[:, None]]
            return
        size = members.shape[1]
        for batch in self._batches(members):
            if size < _SMALLEST_FOR_BLAS:
                for _, tile in tiles(self.source, members[batch].ravel(), self._roots):
                    _add_grams(tile, np.arange(size), np.empty(size), out[batch])
            else:
                for stack in self._stacks(members[batch]):
                    out[batch] += stack.swapaxes(1, 2) @ stack

    def decompose(self, members: Ints) -> Iterator[tuple[Floats, Floats]]:
        for batch in self._batches(members):
            yield from zip(*singular_pairs(self._stacks(members[batch])), strict=True)

    def _batches(self, members: Ints) -> Iterator[slice]:
        step = max(_TILE // (members.shape[1] * min(self.source.n, _FEWEST_ROWS)), 1)
        return (slice(first, first + step) for first in range(0, len(members), step))

    def _stacks(self, members: Ints) -> Iterator[Floats]:
        """Groups by some rows by columns."""
        for _, tile in tiles(self.source, members.ravel(), self._roots):
            yield tile.reshape(*members.shape, -1).swapaxes(1, 2)


@kernel
def _sparse_grams(
    storage: SparseStorage, members: Ints, weights: Floats, column: Floats, out: Floats
) -> None:
    """Lower triangles of products of the stored values. `column` starts and ends at 0."""
    for g in range(len(members)):
        for i, line in enumerate(members[g]):
            for k in range(storage.bounds[line], storage.bounds[line + 1]):
                row = get(storage.rows, k)
                put(column, row, get(storage.values, k) * get(weights, row))
            storage.dots(members[g][: i + 1], 0, column, out[g, i])
            for k in range(storage.bounds[line], storage.bounds[line + 1]):
                put(column, get(storage.rows, k), 0.0)


class SparseFactors(GroupFactors):
    def __init__(self, source: RescaledDesign, principal: bool) -> None:
        super().__init__(source, principal)
        self._storage = cast(SparseStorage, source.storage(0))

    def fill_grams(self, members: Ints, out: Floats) -> None:
        source = self.source
        _sparse_grams(self._storage, source.order[members], source.weights, np.zeros(source.n), out)
        factor, shift, means = (row[members] for row in (source.factor, source.shift, source.means))
        out *= factor[:, :, None] * factor[:, None]
        out += shift[:, :, None] * means[:, None] + (means - shift)[:, :, None] * shift[:, None]

    def decompose(self, members: Ints) -> Iterator[tuple[Floats, Floats]]:
        """From each Gram matrix. Only the directions that it leaves in doubt are made dense."""
        source = self.source
        x = csc_array(self._storage, (source.n, source.inner.p))
        for columns in members:
            gram = np.zeros((1, len(columns), len(columns)))
            self.fill_grams(columns[None], gram)
            squares, vectors = np.linalg.eigh(gram[0])
            doubtful = np.count_nonzero(squares < _DOUBTFUL)
            lengths, firm = np.sqrt(squares[doubtful:][::-1]), vectors[:, doubtful:][:, ::-1]
            if not doubtful:
                yield lengths, firm.T
                continue
            group = x[:, source.order[columns]].tocsr()
            small, rest = self._refine(group, columns, firm / lengths, vectors[:, :doubtful])
            yield np.concatenate((lengths, small)), np.concatenate((firm.T, rest))

    def _refine(
        self, group: csc_array, columns: Ints, firm: Floats, rest: Floats
    ) -> tuple[Floats, Floats]:
        """The singular pairs in the directions `rest`, once the `firm` ones are projected out."""
        source = self.source
        factor, shift = source.factor[columns, None], source.shift[columns]
        step = max(_TILE // rest.shape[1], rest.shape[1], _FEWEST_ROWS)
        rows = [slice(start, start + step) for start in range(0, source.n, step)]
        parts = [(group[at], source.weights[at, None]) for at in rows]
        overlaps = np.zeros_like(rest)
        for part, weights in parts:
            weighted = (part @ (rest * factor) + shift @ rest) * weights
            overlaps += (part.T @ weighted) * factor + np.outer(shift, weighted.sum(axis=0))
        rest = rest - firm @ (firm.T @ overlaps)
        lengths, turn = singular_pairs(
            (part @ (rest * factor) + shift @ rest) * np.sqrt(weights) for part, weights in parts
        )
        return lengths, turn @ rest.T
