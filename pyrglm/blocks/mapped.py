"""A memory-mapped matrix, read by threads."""

import operator
from collections.abc import Sequence
from functools import reduce
from threading import Event
from typing import Any

import numpy as np

from pyrglm.arrays import Ints, Numbers
from pyrglm.blocks.matrix import Blocks, Job, Merge, by_tiles
from pyrglm.threads import blas_threads, in_shares, pass_threads

_PANEL = 512  # columns


class MappedBlocks(Blocks):
    """Tiles are visited in the order of the file, as far as the jobs allow."""

    is_local = True

    def panels(self, columns: Ints) -> list[slice]:
        return [slice(first, first + _PANEL) for first in range(0, len(columns), _PANEL)]

    def reduce(
        self, jobs: Sequence[Job], by_row: Sequence[Numbers] = (), merge: Merge = operator.add
    ) -> list[Any]:
        if not jobs:
            return []
        x, threads, stop = self.array, pass_threads(), Event()
        places = [_as_run(job.columns) for job in jobs]
        height = min(job.height for job in jobs)
        strips = [slice(start, start + height) for start in range(0, len(x), height)]

        def visit(some_strips: Sequence[slice], chosen: Sequence[int]) -> list[Any]:
            results: list[Any] = [None] * len(chosen)
            for strip in some_strips:
                rows = [values[strip] for values in by_row]
                for t, j in enumerate(chosen):
                    if stop.is_set():
                        return results
                    result = by_tiles(jobs[j], merge, x[strip, places[j]], rows)
                    results[t] = result if results[t] is None else merge(results[t], result)
            return results

        every = range(len(jobs))
        with blas_threads(1):
            if abs(x.strides[0]) < abs(x.strides[1]) and len(jobs) >= threads:
                shares = in_shares(
                    lambda part: [visit(strips, [j])[0] for j in every[part]],
                    len(jobs),
                    threads,
                    stop,
                )
                return [result for share in shares for result in share]
            shares = in_shares(lambda part: visit(strips[part], every), len(strips), threads, stop)
        return [reduce(merge, results) for results in zip(*shares, strict=True)]


def _as_run(columns: Ints) -> slice | Ints:
    """A slice, which copies nothing, where the columns are adjacent."""
    is_run = len(columns) and (np.diff(columns) == 1).all()
    return slice(columns[0], columns[-1] + 1) if is_run else columns
