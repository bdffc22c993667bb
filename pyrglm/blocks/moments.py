"""Weighted means, variances and covariances of a matrix in blocks, each from one pass."""

import threading
from collections.abc import Sequence
from functools import partial, reduce
from itertools import compress
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, Numbers
from pyrglm.blocks.matrix import Blocks, Job
from pyrglm.memory import fits_in_memory, require_memory
from pyrglm.threads import pass_threads

_MOST_PARTS = 100
_COPIES = 4  # of a result, for each thread


class Moments(NamedTuple):
    """Of some rows. Means are kept apart from one of those rows, so large ones cost no digits."""

    weight: float
    pivot: Floats
    lift: Floats  # the mean less the pivot
    scatter: Floats  # about the mean: a matrix of sums of products, or just its diagonal

    def merged(self, other: "Moments") -> "Moments":
        """Chan, Golub and LeVeque's update."""
        if not self.weight:
            return other._replace(scatter=other.scatter + self.scatter)  # which keeps any NaN
        weight = self.weight + other.weight
        gap = (other.pivot - self.pivot) + (other.lift - self.lift)
        pull = gap * (other.weight / weight)
        product = np.multiply.outer if self.scatter.ndim == 2 else np.multiply
        scatter = product(gap * self.weight, pull)
        scatter += self.scatter
        scatter += other.scatter
        return Moments(weight, self.pivot, self.lift + pull, scatter)

    @property
    def variances(self) -> Floats:
        squares = self.scatter if self.scatter.ndim == 1 else self.scatter.diagonal()
        return squares / self.weight


def _of_tile(is_joint: bool, tile: Numbers, weights: Floats) -> Moments:
    pivot, total = tile[weights.argmax()].astype(np.float64), float(weights.sum())
    gaps = tile - pivot
    lift = weights @ gaps / (total or 1.0)
    gaps -= lift
    if not is_joint:
        return Moments(total, pivot, lift, weights @ np.square(gaps, out=gaps))
    gaps *= np.sqrt(weights)[:, None]
    return Moments(total, pivot, lift, gaps.T @ gaps)


def column_moments(x: Blocks, weights: Floats) -> Moments:
    every = np.arange(x.shape[1])
    jobs = [Job(every[panel], partial(_of_tile, False)) for panel in x.panels(every)]
    totals, *by_panel = zip(*x.reduce(jobs, [weights], Moments.merged), strict=True)
    return Moments(totals[0], *map(np.concatenate, by_panel))


def _of_parts(tile: Numbers, weights: Floats, y: Floats, parts: Ints) -> dict[int, Moments]:
    by_part = {int(part): (parts == part).nonzero()[0] for part in np.unique(parts)}
    whole = np.concatenate((tile, y), axis=1)
    if len(by_part) == 1:
        return {int(parts[0]): _of_tile(True, whole, weights)}
    return {part: _of_tile(True, whole[rows], weights[rows]) for part, rows in by_part.items()}


def _merge_parts(first: dict[int, Moments], second: dict[int, Moments]) -> dict[int, Moments]:
    both = {part: first[part].merged(second[part]) for part in first.keys() & second.keys()}
    return first | second | both


class CrossProducts:
    """The joint moments of these columns of x and then of y, for all rows or for training sets.

    If `parts` splits the rows, one pass serves every union of them.
    """

    def __init__(
        self, x: Blocks, columns: Ints, y: Floats, weights: Floats, parts: Sequence[Ints] = ()
    ) -> None:
        self._x, self._columns, self.y, self._weights = x, columns, y, weights
        size = 8.0 * _COPIES * pass_threads() * (len(columns) + y.shape[1]) ** 2
        require_memory(size, f"The Gram matrix of {len(columns):,} columns")
        self._parts = np.zeros(len(y), np.uint8)
        is_split = len(parts) and (np.bincount(np.concatenate(parts), minlength=len(y)) == 1).all()
        if is_split and len(parts) <= _MOST_PARTS and fits_in_memory(size * len(parts)):
            for part, rows in enumerate(parts):
                self._parts[rows] = part
        self._lock = threading.Lock()
        self._by_part: list[Moments] = []

    def under(self, weights: Floats) -> Moments:
        """Up to a factor in the weights."""
        is_in = np.bincount(self._parts, weights) > 0
        expected = self._weights * is_in[self._parts]
        if not np.allclose(expected * (weights.sum() / expected.sum()), weights, 1e-13, 0):
            return self._read(weights, np.zeros_like(self._parts))[0]
        with self._lock:
            self._by_part = self._by_part or self._read(self._weights, self._parts)
        return reduce(Moments.merged, compress(self._by_part, is_in | _is_empty(self._by_part)))

    def _read(self, weights: Floats, parts: Numbers) -> list[Moments]:
        job = Job(self._columns, _of_parts, True)
        by_part = self._x.reduce([job], [weights, self.y, parts], _merge_parts)[0]
        return [by_part[part] for part in range(len(by_part))]


def _is_empty(by_part: list[Moments]) -> Numbers:
    """Rows of weight 0 add nothing, unless they are not finite."""
    return np.array([not moments.weight for moments in by_part])
