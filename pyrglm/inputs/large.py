"""Memory maps and Dask collections, as matrices in blocks."""

from typing import Any

import numpy as np

from pyrglm.blocks import Blocks
from pyrglm.blocks.mapped import MappedBlocks
from pyrglm.inputs.frames import frame_numbers, is_dask
from pyrglm.memory import fits_in_memory

_SMALL_ENTRIES = 1 << 20  # a map of no more is read as one block
_ROOM = 4.0  # the free memory, in sizes of a map, from which it is read as an array


def as_blocks(x: Any, name: str) -> Blocks | None:
    """None if x is, or may as well be, in memory."""
    if isinstance(x, Blocks):
        return x
    if isinstance(x, np.memmap):
        is_large = x.filename is not None and x.ndim == 2 and x.size > _SMALL_ENTRIES
        needs_blocks = is_large and x.dtype.kind in "biuf" and not _serves_as_array(x)
        return MappedBlocks(np.asarray(x)) if needs_blocks else None
    if not is_dask(x):
        return None
    from pyrglm.blocks.dask_blocks import DaskBlocks

    return DaskBlocks(_dask_matrix(x, name))


def _serves_as_array(x: np.ndarray) -> bool:
    """Whether the solver can read it in place, with ample room for its working copies."""
    is_ready = x.dtype == np.float64 and x.flags.forc and x.flags.aligned
    return bool(is_ready) and fits_in_memory(_ROOM * x.nbytes)


def _dask_matrix(x: Any, name: str) -> Any:
    from dask.array.utils import meta_from_array

    if hasattr(x, "to_dask_array"):
        frame = x.to_frame() if x.ndim == 1 else x
        frame_numbers(frame._meta_nonempty, name)  # which refuses text
        x = frame.astype(np.float64).to_dask_array(lengths=True)
    elif np.isnan(x.shape).any():
        x = x.copy().compute_chunk_sizes()
    if not isinstance(meta_from_array(x), np.ndarray):
        raise TypeError(f"The chunks of {name} must be NumPy arrays. Pass a sparse x in memory.")
    if x.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {x.dtype}.")
    if x.ndim not in (1, 2) or not x.size:
        raise ValueError(f"{name} must have rows and columns, but its shape is {x.shape}.")
    return x[:, None] if x.ndim == 1 else x
