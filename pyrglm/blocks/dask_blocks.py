"""A Dask array, read by Dask's own scheduler: the client's if there is one."""

import operator
import sys
import threading
from collections.abc import Sequence
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import dask
import dask.array as da
import numpy as np

from pyrglm.arrays import Ints, Numbers
from pyrglm.blocks.matrix import Blocks, Job, Merge, by_tiles
from pyrglm.threads import blas_threads, pass_threads

_LARGEST_BLOCK = 1 << 25  # entries, once a job's columns are side by side
_BOXES = np.empty((0, 0), object)
# Each pass sends the values by row, which Dask would take for a mistake.
_SETTINGS = {"distributed.admin.large-graph-warning-threshold": "1 PB"}
_settings_lock = threading.Lock()  # they belong to the whole process


class DaskBlocks(Blocks):
    is_local = False

    def panels(self, columns: Ints) -> list[slice]:
        if len(columns) <= max(self.array.chunks[1]):
            return [slice(None)] if len(columns) else []
        edges = np.unique(columns.searchsorted(np.cumsum((0, *self.array.chunks[1]))))
        return [slice(*pair) for pair in pairwise(edges)]

    def reduce(
        self, jobs: Sequence[Job], by_row: Sequence[Numbers] = (), merge: Merge = operator.add
    ) -> list[Any]:
        if not jobs:
            return []
        x, columns = self.array, np.concatenate([job.columns for job in jobs])
        if not np.array_equal(columns, np.arange(self.shape[1])):
            x = x[:, columns]
        widths = tuple(len(job.columns) for job in jobs)
        tallest, ends = max(_LARGEST_BLOCK // max(widths), 1), np.cumsum((0, *x.chunks[0]))
        edges = [*(row for pair in pairwise(ends) for row in range(*pair, tallest)), len(x)]
        x = x.rechunk((tuple(np.diff(edges).tolist()), widths))
        rows = _boxed([[values[a:b] for values in by_row] for a, b in pairwise(edges)])
        results = da.blockwise(
            partial(_run, merge), "ij", x, "ij", rows, "i", _boxed(jobs), "j",
            align_arrays=False, adjust_chunks={"i": 1, "j": 1}, meta=_BOXES,
        )  # fmt: skip
        combine = partial(_combine, merge)
        merged = da.reduction(results, combine, combine, axis=0, dtype=object, meta=_BOXES[:, 0:0])
        threads, settings = pass_threads(), _SETTINGS if "distributed" in sys.modules else {}
        with _settings_lock, dask.config.set(settings), blas_threads(1):
            return list(merged.compute(num_workers=threads))


def _box(items: Sequence[Any]) -> Numbers:
    return np.fromiter(items, object, len(items))


def _boxed(items: Sequence[Any]) -> Any:
    """One item to a chunk, so that each goes only to the workers that use it."""
    return da.from_array(_box(items), chunks=1, name=False)


def _run(merge: Merge, block: Numbers, rows: Numbers, job: Numbers) -> Numbers:
    return _box([by_tiles(job[0], merge, block, rows[0])])[None]


def _combine(merge: Merge, boxes: Numbers, axis: Any, keepdims: bool) -> Numbers:
    merged = _box([reduce(merge, column) for column in boxes.T])
    return merged[None] if keepdims else merged
