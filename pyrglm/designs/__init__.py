"""The matrix x as the solver sees it: standardised columns, without a standardised copy."""

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.blocks import Blocks, Source
from pyrglm.designs.blocked import BlockDesign
from pyrglm.designs.dense import DenseDesign
from pyrglm.designs.design import Design, NonFiniteError, StoredDesign
from pyrglm.designs.sparse import SparseDesign

__all__ = ["Design", "NonFiniteError", "StoredDesign", "design_for"]


def design_for(x: Source, weights: Floats, centered: bool) -> StoredDesign:
    """The design of x under weights that sum to 1."""
    if isinstance(x, np.ndarray):
        return DenseDesign(x, weights, centered)
    if isinstance(x, Blocks):
        return BlockDesign(x, weights, centered)
    return SparseDesign(x, weights, centered)
