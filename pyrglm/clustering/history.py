"""A sequence of merges, and the partitions along it."""

from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints

DECIMALS = 12  # correlations that agree to so many are tied


class History(NamedTuple):
    """Merge k joins the clusters of the two columns pairs[k], whose correlation is rho[k]."""

    pairs: Ints
    rho: Floats

    def merges_until(self, tau: float) -> int:
        """The merges before the first partition with no correlation above tau, or else all."""
        return int(np.append(self.rho <= tau, True).argmax())

    def codes(self, merges: int, p: int) -> Ints:
        """Each column's cluster after so many merges, numbered by first appearance.

        A pair must hold the first column of each of its clusters, the lesser first.
        """
        parents = np.arange(p)
        parents[self.pairs[:merges, 1]] = self.pairs[:merges, 0]
        while not np.array_equal(above := parents[parents], parents):
            parents = above
        return (np.cumsum(parents == np.arange(p)) - 1)[parents]
