"""For each group of columns Z_g, a matrix T_g with T_g Z_g' W Z_g T_g' = I.

T_g is the inverse of a Cholesky factor where the group is well conditioned. Elsewhere it comes
from singular values, and its rows span the directions in which the group varies.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import kernel
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import assign, clear, dot
from pyrglm.designs.lines import add_lines, dot_lines
from pyrglm.designs.mixture import Mixture
from pyrglm.designs.rescaled import RescaledDesign

_LARGEST_INVERSE = 1e5  # the trace of a Gram matrix's inverse, which magnifies its rounding
_SMALLEST_SINGULAR_VALUE = 1e-10
_ROUNDING = 2 * np.finfo(float).eps
_FAILED = -1


@kernel
def _invert(grams: Floats, counting: Ints, scratch: Floats, ranks: Ints) -> None:
    """Overwrite each Gram matrix with its T, passing over columns of zeros."""
    size = grams.shape[1]
    overlaps, row = scratch[0], scratch[1][:size]
    for g in range(len(grams)):
        block, rank, trace = grams[g], 0, 0.0
        for i in range(size):
            if block[i, i] == 0:
                continue
            dot_lines(block, counting[:rank], 0, block[i][:i], overlaps)
            left = block[i, i] - dot(overlaps[:rank], overlaps)
            clear(row)
            add_lines(block, counting[:rank], overlaps, 0, row[:i])
            row[i], scale = -1.0, -1 / math.sqrt(left)
            for j in range(i + 1):
                put(row, j, get(row, j) * scale)
            trace += dot(row, row)
            if not trace < _LARGEST_INVERSE:
                rank = _FAILED
                break
            assign(block[rank], row)
            rank += 1
        ranks[g] = rank


class GroupFactors(ABC):
    """Factors groups of one size at a time. `members` has a row of columns for each.

    If `principal`, every T comes from singular values.
    """

    def __init__(self, source: RescaledDesign, principal: bool) -> None:
        self.source, self._principal = source, principal

    @abstractmethod
    def fill_grams(self, members: Ints, out: Floats) -> None:
        """The lower triangles of the groups' Gram matrices."""

    @abstractmethod
    def decompose(self, members: Ints) -> Iterator[tuple[Floats, Floats]]:
        """Each group's singular values, in decreasing order, and its right vectors as rows."""

    def mixture(self, bounds: Ints) -> tuple[Mixture, Ints, Ints]:
        """The T of all groups, their ranks, and their bounds among the new columns.

        A group of rank 0 gets one column of zeros.
        """
        sizes, n = bounds[1:] - bounds[:-1], self.source.n
        by_size = sizes.argsort(kind="stable")
        areas = sizes * np.minimum(sizes, n)
        starts, ranks = np.empty((2, len(sizes)), np.int64)
        starts[by_size] = areas[by_size].cumsum() - areas[by_size]
        values, counts, done = np.zeros(areas.sum()), np.bincount(sizes), 0
        for size in counts.nonzero()[0].tolist():
            groups = by_size[done : (done := done + counts[size])]
            blocks = values[starts[groups[0]] :][: len(groups) * size * min(size, n)]
            ranks[groups] = self._fill(bounds[groups], blocks.reshape(len(groups), -1, size))
        widths, new_bounds = np.maximum(ranks, 1), np.zeros_like(bounds)
        widths.cumsum(out=new_bounds[1:])
        starts, sizes = (starts - new_bounds[:-1] * sizes).repeat(widths), sizes.repeat(widths)
        starts += np.arange(len(sizes)) * sizes
        return Mixture(values, starts, bounds[:-1].repeat(widths), sizes), ranks, new_bounds

    def _fill(self, firsts: Ints, blocks: Floats) -> Ints:
        count, height, size = blocks.shape
        counting, ranks = np.arange(size), np.full(count, _FAILED)
        members = firsts[:, None] + counting
        if height == size and not self._principal:
            self.fill_grams(members, blocks)
            _invert(blocks, counting, np.empty((2, size)), ranks)
        if len(hard := (ranks == _FAILED).nonzero()[0]):
            # Values far from 0 were rounded when they were stored, which can hide a dependence.
            noise = _ROUNDING * np.abs(self.source.center * self.source.factor)[members[hard]]
            floors = np.maximum(noise.sum(axis=1), _SMALLEST_SINGULAR_VALUE)
            for g, floor, parts in zip(hard, floors, self.decompose(members[hard]), strict=True):
                lengths, directions = parts
                ranks[g] = rank = np.count_nonzero(lengths > floor)
                blocks[g] = 0.0
                blocks[g, :rank] = directions[:rank] / lengths[:rank, None]
        return ranks


def singular_pairs(tiles: Iterable[Floats]) -> tuple[Floats, Floats]:
    """The singular values and right vectors of matrices that come some rows at a time."""
    triangle = None
    for tile in tiles:
        rows = tile if triangle is None else np.concatenate((triangle, tile), axis=-2)
        triangle = np.linalg.qr(rows, "r")
    assert triangle is not None
    return np.linalg.svd(triangle, full_matrices=False)[1:]
