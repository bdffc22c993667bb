"""Matrices that stay on disk or on a cluster, and are only ever read a block at a time."""

from pyrglm.blocks.matrix import Blocks, Source

__all__ = ["Blocks", "Source"]
