"""The Gram matrices of groups of columns, for x in blocks: all from at most one pass."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, cast

import numpy as np

from pyrglm.arrays import Floats, Ints, Numbers
from pyrglm.blocks.matrix import Job, as_floats, origin_of
from pyrglm.designs.blocked import BlockDesign
from pyrglm.designs.group_roots import GroupFactors, singular_pairs
from pyrglm.designs.mixture import Mixture
from pyrglm.designs.rescaled import RescaledDesign

# A Gram matrix's eigenvalues under the first are rounding, and those over the second are firm.
_ZERO, _FIRM = 1e-14, 1e-6


def _stack(origin: Floats | None, scaling: Floats, tile: Numbers, roots: Floats) -> Floats:
    """Groups by rows by columns. `scaling` has centres and factors, as groups by columns."""
    values = as_floats(tile, origin) - scaling[0].ravel()
    values *= scaling[1].ravel()
    values *= roots[:, None]
    return values.reshape(len(tile), *scaling.shape[1:]).swapaxes(0, 1)


def _grams(*arguments: Numbers) -> Floats:
    stack = _stack(*arguments)
    return stack.swapaxes(1, 2) @ stack


def _triangles(*arguments: Numbers) -> Any:
    return np.linalg.qr(_stack(*arguments), "r")


def _joined(first: Floats, second: Floats) -> Any:
    return np.linalg.qr(np.concatenate((first, second), axis=1), "r")


class BlockFactors(GroupFactors):
    def __init__(self, source: RescaledDesign, principal: bool) -> None:
        super().__init__(source, principal)
        self._inner, self._roots = cast(BlockDesign, source.inner), np.sqrt(source.weights)
        self._by_size: dict[int, tuple[Ints, Floats]] = {}  # the groups' first columns, and Grams

    def mixture(self, bounds: Ints) -> tuple[Mixture, Ints, Ints]:
        sizes, source = np.diff(bounds), self.source
        members = [bounds[:-1][sizes == size, None] + np.arange(size) for size in np.unique(sizes)]
        if self._inner.has_gram:
            gram = source.gram(np.arange(source.p))
            grams = [gram[some[:, :, None], some[:, None]] for some in members]
        else:
            jobs = [self._jobs(_grams, some) for some in members]
            results = iter(
                self._inner.x.reduce([job for some in jobs for job in some], [self._roots])
            )
            grams = [np.concatenate([next(results) for _ in some]) for some in jobs]
        for some, of_these in zip(members, grams, strict=True):
            self._by_size[some.shape[1]] = some[:, 0], of_these
        return super().mixture(bounds)

    def fill_grams(self, members: Ints, out: Floats) -> None:
        firsts, grams = self._by_size[members.shape[1]]
        out[:] = grams[firsts.searchsorted(members[:, 0])]

    def decompose(self, members: Ints) -> Iterator[tuple[Floats, Floats]]:
        """From the Gram matrices if they leave no doubt about the ranks; or else by a pass."""
        size = members.shape[1]
        self.fill_grams(members, grams := np.empty((len(members), size, size)))
        squares, vectors = np.linalg.eigh(grams)
        squares[squares < _ZERO * size] = 0.0
        if ((squares == 0) | (squares > _FIRM)).all():
            yield from zip(np.sqrt(squares[:, ::-1]), vectors.swapaxes(1, 2)[:, ::-1], strict=True)
            return
        jobs = self._jobs(_triangles, members)
        for triangles in self._inner.x.reduce(jobs, [self._roots], _joined):
            yield from zip(*singular_pairs([triangles]), strict=True)

    def _jobs(self, function: Callable[..., Floats], members: Ints) -> list[Job]:
        """One for each batch of groups, about as wide as a panel of x."""
        source, inner, jobs = self.source, self._inner, []
        batches = min(len(inner.x.panels(np.sort(source.order[members.ravel()]))), len(members))
        for batch in np.array_split(members, batches):
            columns = source.order[batch.ravel()]
            scaling = np.array((source._stored_center[batch], source.factor[batch]))
            jobs.append(Job(columns, partial(function, origin_of(inner.origin, columns), scaling)))
        return jobs
