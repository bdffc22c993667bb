"""x on disk and in Dask, with a count of what is read."""

import dask.array as da
import numpy as np
import pytest

from pyrglm.blocks.dask_blocks import DaskBlocks
from pyrglm.blocks.mapped import MappedBlocks
from pyrglm.blocks.matrix import Blocks


def mapped(x, folder, order="C"):
    path = folder / f"{len(list(folder.iterdir()))}.npy"
    np.save(path, np.asarray(x, order=order))
    return np.load(path, mmap_mode="r")


def uneven(x, pieces=(3, 2)):
    """A Dask array whose first chunk each way is a single row or column."""
    edges = [
        np.unique([0, 1, *(size * np.linspace(0, 1, count + 1) ** 1.5).astype(int)])
        for size, count in zip(x.shape, pieces, strict=True)
    ]
    return da.from_array(x, tuple(tuple(np.diff(edge).tolist()) for edge in edges))


class Reads:
    passes = gathered = 0


@pytest.fixture
def reads(monkeypatch):
    """Counts passes and gathered columns. Even a small map is read in blocks, of several tiles."""
    monkeypatch.setattr("pyrglm.inputs.large._SMALL_ENTRIES", 0)
    monkeypatch.setattr("pyrglm.inputs.large._ROOM", np.inf)
    monkeypatch.setattr("pyrglm.blocks.matrix.TILE", 4000)
    counts, gather = Reads(), Blocks.gather

    def counted(reduce):
        def spy(self, jobs, *rest):
            counts.passes += bool(jobs)
            return reduce(self, jobs, *rest)

        return spy

    def spy_on_gather(self, columns, *rest):
        counts.gathered += len(columns)
        gather(self, columns, *rest)

    for kind in (MappedBlocks, DaskBlocks):
        monkeypatch.setattr(kind, "reduce", counted(kind.reduce))
    monkeypatch.setattr(Blocks, "gather", spy_on_gather)
    return counts


def assert_same(found, expected):
    """To 1e-6 of the largest value."""
    expected = np.asarray(expected, float)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-6 * np.abs(expected).max())
