"""Looking through a matrix in blocks for faults."""

import numpy as np

from pyrglm.arrays import Bools, Ints, Numbers
from pyrglm.blocks.matrix import Blocks, Job
from pyrglm.blocks.moments import column_moments


def _first_in_tile(tile: Numbers, rows: Ints) -> list[tuple[int, int, float]]:
    return [(int(rows[i]), j, tile[i, j]) for i, j in np.argwhere(~np.isfinite(tile))[:1]]


def first_not_finite(x: Blocks) -> tuple[int, int, float] | None:
    """Its row, its column and its value."""
    every = np.arange(x.shape[1])
    jobs = [Job(every[panel], _first_in_tile) for panel in x.panels(every)]
    found = zip(jobs, x.reduce(jobs, [np.arange(x.shape[0])]), strict=True)
    places = [(i, int(job.columns[j]), value) for job, some in found for i, j, value in some[:1]]
    return min(places, default=None)


def varying_columns(x: Blocks, rows: Bools) -> Bools:
    return column_moments(x, rows.astype(np.float64)).variances > 0
