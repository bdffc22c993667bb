"""Bottom-up clustering by canonical correlation, without a p x p matrix.

A merge never lowers a correlation with a third cluster. So each cluster remembers only the best
partner that it had when it was formed: if that partner has merged since, the newer cluster holds
a correlation at least as large. The largest of these memories is thus the largest of all pairs.
"""

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.clustering.columns import RANK_TOLERANCE, correlation_blocks
from pyrglm.clustering.history import DECIMALS, History

_GONE = -1.0  # in place of a correlation
_FEW = 3  # clusters whose eigenvalues cost less than bounds on them


def canonical_history(units: Floats) -> History:
    """For two columns or more. rho is the largest canonical correlation before each merge."""
    spans, (best, partners) = Spans(units), _best_partners(units)
    pairs, rho = np.empty((len(units) - 1, 2), np.int64), np.ones(len(units) - 1)
    for k in range(len(pairs)):
        top = int(best.argmax())
        first, second = sorted((top, int(spans.owners[partners[top]])))
        pairs[k], rho[k], best[second] = (first, second), best[top], _GONE
        spans.merge(first, second)
        if spans.newest_spans_all():  # its correlation with any cluster that is left is 1
            others = np.flatnonzero(spans.ranks)
            others = others[others != first]
            pairs[k + 1 :, 0] = np.minimum.accumulate(np.append(first, others))[:-1]
            pairs[k + 1 :, 1] = others
            pairs.sort(axis=1)
            break
        best[first], partners[first] = spans.nearest_to_newest()
    return History(pairs, rho)


def at_lowest(rho: Floats) -> int:
    """The merges before the first partition whose largest correlation is the lowest."""
    return int(rho.argmin())


def _best_partners(units: Floats) -> tuple[Floats, Ints]:
    """Each column's largest absolute correlation with a later column, and that column."""
    best, partners = np.full(len(units), _GONE), np.zeros(len(units), np.int64)
    for start, block in correlation_blocks(units):
        count = len(block)
        block[:, :count][np.tri(count, dtype=bool)] = _GONE
        at, rows = block.argmax(axis=1), slice(start, start + count)
        best[rows], partners[rows] = block[np.arange(count), at], start + at
    return best.round(DECIMALS), partners


class Spans:
    """An orthonormal basis of each cluster, which is known by its first column.

    The basis takes the rows of some of the cluster's columns, and its other rows are 0. The newest
    cluster's products with all rows are kept, since the next merge most often extends it.
    """

    def __init__(self, units: Floats) -> None:
        p, dimension = units.shape
        self.owners, self.ranks = np.arange(p), np.ones(p, np.int64)
        self._bases, self._rows = units.copy(), [[j] for j in range(p)]
        self._newest, self._rank, self._total_rank = -1, 0, p
        self._basis, self._products = np.empty((dimension, dimension)), np.empty((dimension, p))
        self._squares = np.zeros(p)  # of each row's projection on the newest cluster

    def merge(self, first: int, second: int) -> None:
        kept, added = first, second
        if first != self._newest and (
            second == self._newest or self.ranks[second] > self.ranks[first]
        ):
            kept, added = second, first
        if kept != self._newest:
            self._rank, self._squares[:] = 0, 0.0
            self._extend(self._bases[self._rows[kept]])
        rows = self._rows[added]
        directions = self._beyond_newest(self._bases[rows])
        taken, spare = rows[: len(directions)], rows[len(directions) :]
        self._bases[taken], self._squares[rows] = directions, 0.0
        if spare:
            self._bases[spare] = 0.0
            self._total_rank -= len(spare)
        self._extend(directions)
        self._rows[first], self._rows[second] = self._rows[kept] + taken, []
        self.owners[self.owners == second] = self._newest = first
        self.ranks[first], self.ranks[second] = self._rank, 0

    def newest_spans_all(self) -> bool:
        return bool(np.add.reduce(self._squares) >= self._total_rank * (1 - 10.0**-DECIMALS))

    def nearest_to_newest(self) -> tuple[float, int]:
        """The largest canonical correlation with another cluster, and that cluster."""
        # A sum of all squared canonical correlations bounds the largest, and is it at rank 1.
        sums = np.bincount(self.owners, self._squares, len(self.owners))
        sums[self._newest] = _GONE
        sums[self.ranks == 0] = _GONE
        exact = np.where(self.ranks == 1, sums, _GONE) if self._rank > 1 else sums
        nearest = int(exact.argmax())
        square = float(exact[nearest])
        rivals = np.flatnonzero(sums > square)
        for rank in set(self.ranks[rivals].tolist()):
            clusters = rivals[self.ranks[rivals] == rank]
            square, nearest = max((square, nearest), self._nearest_of(clusters, square))
        return round(min(square, 1.0) ** 0.5, DECIMALS), nearest

    def _nearest_of(self, clusters: Ints, to_beat: float) -> tuple[float, int]:
        """The largest squared correlation among clusters of one rank, if it can pass `to_beat`."""
        rows = np.array([self._rows[cluster] for cluster in clusters.tolist()])
        blocks = self._products[: self._rank].T[rows]
        if blocks.shape[1] > blocks.shape[2]:
            blocks = blocks.swapaxes(1, 2)
        grams = blocks @ blocks.swapaxes(1, 2)
        if len(clusters) > _FEW:
            # The sums of the eigenvalues' 4th and 8th powers bound the largest from both sides.
            power = grams @ grams
            fourth = np.einsum("kij,kij->k", power, power)
            power = power @ power
            eighth = np.einsum("kij,kij->k", power, power)
            floor = max(to_beat, float((eighth / (fourth + 1e-300)).max()) ** 0.25)
            if not (may_win := eighth >= floor**8 * (1 - 1e-9)).any():
                return _GONE, 0
            clusters, grams = clusters[may_win], grams[may_win]
        squares = np.linalg.eigvalsh(grams)[:, -1]
        return max(float(squares.max()), 0.0), int(clusters[squares.argmax()])

    def _beyond_newest(self, vectors: Floats) -> Floats:
        """Orthonormal directions that these unit vectors add to the newest cluster."""
        basis = self._basis[: self._rank]
        vectors -= (vectors @ basis.T) @ basis
        if len(vectors) == 1:
            lengths = np.sqrt(vectors[0] @ vectors.T)
            vectors /= max(lengths[0], RANK_TOLERANCE)
        else:
            _, lengths, vectors = np.linalg.svd(vectors, full_matrices=False)
        vectors = vectors[lengths > RANK_TOLERANCE]
        vectors -= (vectors @ basis.T) @ basis  # short remainders magnify the first's rounding
        return vectors

    def _extend(self, directions: Floats) -> None:
        added = slice(self._rank, self._rank + len(directions))
        self._basis[added], self._rank = directions, added.stop
        products = np.matmul(directions, self._bases.T, out=self._products[added])
        self._squares += np.einsum("kj,kj->j", products, products)
