"""Groups of columns, each replaced by an orthonormal basis of its span, without a copy of x."""

from functools import cached_property
from typing import Any, cast

import numpy as np
from scipy.sparse import csc_array

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.lanes import LANES
from pyrglm.compiled.vectors import aligned_zeros
from pyrglm.designs.block_factors import BlockFactors
from pyrglm.designs.blocked import BlockDesign
from pyrglm.designs.columns import Storage
from pyrglm.designs.dense import dense_lines
from pyrglm.designs.design import StoredDesign
from pyrglm.designs.group_factors import DenseFactors, SparseFactors, tiles
from pyrglm.designs.group_roots import GroupFactors
from pyrglm.designs.mixture import MixedStorage, Mixture, mix, mix_lanes, mix_lines, unmix
from pyrglm.designs.rescaled import RescaledDesign

_LARGEST_GROWTH = 100.0  # of a Gram matrix's rounding, if it is mixed after it is summed


def orthonormal_design(
    inner: StoredDesign, order: Ints, bounds: Ints, centered: bool
) -> "OrthonormalDesign":
    """For the groups order[bounds[g]:bounds[g + 1]] of the columns of a centred design."""
    if centered:
        source = RescaledDesign(inner, order, inner.factor, None)
    else:
        lengths = np.hypot(inner.scale, inner.center)
        factor = 1 / np.where(lengths > 0, lengths, np.inf)
        source = RescaledDesign(inner, order, factor, np.zeros(inner.p))
    return _over(source, bounds, False)


def principal_design(
    inner: StoredDesign, order: Ints, bounds: Ints
) -> tuple["OrthonormalDesign", Floats]:
    """Each group's left singular vectors, with x neither centred nor scaled; and their values."""
    longest = np.maximum.reduceat(np.hypot(inner.scale, inner.center)[order], bounds[:-1])
    factor = np.empty(inner.p)
    factor[order] = 1 / np.where(longest > 0, longest, np.inf).repeat(np.diff(bounds))
    factor *= (inner.scale > 0) | (inner.center != 0)
    design = _over(RescaledDesign(inner, order, factor, np.zeros(inner.p)), bounds, True)
    values, starts = design._mixture[:2]
    by_start, lengths = starts.argsort(), np.empty(design.p)
    lengths[by_start] = np.sqrt(np.add.reduceat(values**2, starts[by_start]))
    return design, longest.repeat(np.diff(design.bounds)) / np.where(lengths > 0, lengths, np.inf)


def _over(source: RescaledDesign, bounds: Ints, principal: bool) -> "OrthonormalDesign":
    if source.is_sparse:
        return _SparseOrthonormal(SparseFactors(source, principal), bounds)
    factors = DenseFactors if source.blocked is None else BlockFactors
    return _DenseOrthonormal(factors(source, principal), bounds)


class OrthonormalDesign(StoredDesign):
    """Group g is the columns U_g from bounds[g] up to bounds[g + 1], with U_g' W U_g = I.

    They number ranks[g], except that a group of rank 0 has one column with a factor of 0.
    """

    def __init__(self, factors: GroupFactors, bounds: Ints) -> None:
        self.source = source = factors.source
        self._mixture, self.ranks, self.bounds = factors.mixture(bounds)
        super().__init__((source.n, int(self.bounds[-1])), source.weights, source.centered)
        self.is_sparse, self.rows_per_block = source.is_sparse, source.rows_per_block
        self.scale = self.factor = np.ones(self.p)
        self.factor[self.bounds[:-1][self.ranks == 0]] = 0.0
        # Mixtures of stored values lack these constants. Sparse storage leaves them to `shift`.
        levels = self.mixed(source.shift)
        self.shift = levels * self.is_sparse
        self._levels: Floats = levels - self.shift

    def restore(self, columns: Ints, beta: Floats) -> tuple[Ints, Floats]:
        """From rows of coefficients of these columns to columns of `source`, and theirs."""
        sources, lines = self._sources(columns)
        restored = np.zeros((len(beta), len(sources)))
        unmix(self._mixture, columns, np.ascontiguousarray(beta), lines, restored)
        return sources, restored

    @property
    def blocked(self) -> BlockDesign | None:
        return self.source.blocked

    def mixing(self, columns: Ints) -> tuple[csc_array, Floats]:
        values, (starts, firsts, sizes) = (
            self._mixture.values,
            np.array(self._mixture[1:])[:, columns],
        )
        bounds = np.append(0, sizes.cumsum())
        within = np.arange(bounds[-1]) - bounds[:-1].repeat(sizes)
        stored = values[starts.repeat(sizes) + within], firsts.repeat(sizes) + within, bounds
        mixture = csc_array(stored, (self.source.p, len(columns)))
        return self.source.mixing(np.arange(self.source.p))[0] @ mixture, self._levels[columns]

    def products(self, residual: Floats) -> Floats:
        products = self.mixed(self.source.products(residual) * self.source.factor)
        return products + self._levels * np.add.reduce(residual)

    def lane_products(self, residuals: Floats, columns: Ints | None) -> Floats:
        source, mixture, sources = self.source, self._mixture, None
        if columns is not None:
            (sources, lines), (values, starts, firsts, sizes) = self._sources(columns), mixture
            mixture = Mixture(values, starts[columns], lines[firsts[columns]], sizes[columns])
        products = source.lane_products(residuals, sources)
        mixed = np.empty((len(mixture.starts), LANES))
        factor = source.factor if sources is None else source.factor[sources]
        levels = self._levels if columns is None else self._levels[columns]
        mix_lanes(mixture, products, factor, levels, residuals, mixed)
        return mixed

    def combination(self, coef: Floats) -> Floats:
        restored = self.restore(np.arange(self.p), coef[None])[1][0]
        return self.source.combination(restored * self.source.factor) + self._levels @ coef

    def gram(self, columns: Ints) -> Floats:
        (sources, lines), rooms = self._sources(columns), np.arange(len(columns))
        half, gram = np.empty((len(columns), len(sources))), np.empty((len(columns),) * 2)
        mix_lines(self._mixture, columns, self.source.gram(sources), lines, rooms, 0, half)
        mix_lines(self._mixture, columns, half.T.copy(), lines, rooms, 0, gram)
        return gram

    def gram_rounding(self) -> float:
        return self.source.gram_rounding() * max(self.widest_mix, 1.0) ** 2

    def _growth(self) -> float:
        """About the most by which mixing magnifies the rounding of a product of two columns."""
        values = self._mixture.values
        return float(max(values.max(), -values.min(), 1.0)) ** 2

    @cached_property
    def widest_mix(self) -> float:
        """The most by which mixing can magnify errors in the products of `source`."""
        sizes = self._mixture._replace(values=np.abs(self._mixture.values))
        mix(sizes, np.ones(self.source.p), sums := np.empty(self.p))
        return float(sums.max())

    def mixed(self, products: Floats) -> Floats:
        """From a vector's products with the columns of `source` to those with these."""
        mixed = np.empty(self.p)
        mix(self._mixture, products, mixed)
        return mixed

    def _sources(self, columns: Ints) -> tuple[Ints, Ints]:
        """The columns of `source` that these are made of, and the place of each among them."""
        edges, firsts = np.zeros(self.source.p + 1, np.int64), self._mixture.firsts[columns]
        edges[firsts] = 1
        edges[firsts + self._mixture.sizes[columns]] -= 1
        is_used = edges[:-1].cumsum()
        return is_used.nonzero()[0], is_used.cumsum() - 1


class _DenseOrthonormal(OrthonormalDesign):
    """A working set's columns are written out."""

    def gram(self, columns: Ints) -> Floats:
        if self._mixes_gram():
            return super().gram(columns)
        (sources, lines), rooms = self._sources(columns), np.arange(len(columns))
        gram = np.zeros((len(columns),) * 2)
        for _, tile in tiles(self.source, sources, np.sqrt(self.weights)):
            block = np.empty((len(columns), tile.shape[1]))
            mix_lines(self._mixture, columns, tile, lines, rooms, 0, block)
            gram += block @ block.T
        return gram

    def gram_rounding(self) -> float:
        return super().gram_rounding() if self._mixes_gram() else 1e-15

    def _mixes_gram(self) -> bool:
        return self.blocked is not None or self._growth() <= _LARGEST_GROWTH

    def storage(self, capacity: int) -> Storage:
        return dense_lines(np.empty((capacity, self.n)))

    def place(self, storage: Storage, rooms: Ints, columns: Ints) -> Ints:
        if len(columns):
            (sources, lines), out = self._sources(columns), cast(Any, storage).values.base
            for start, tile in tiles(self.source, sources, np.ones(self.n)):
                mix_lines(self._mixture, columns, tile, lines, rooms, start, out)
        return rooms

    def column_cost(self) -> float:
        return self.source.column_cost()

    def affords_singles(self, capacity: int) -> bool:
        return self.source.affords_singles(capacity)


class _SparseOrthonormal(OrthonormalDesign):
    """Products are taken with the sparse columns, and then mixed."""

    def storage(self, capacity: int) -> Storage:
        source, longest = self.source, int(self._mixture.sizes.max())
        scratch = np.empty(longest), aligned_zeros(longest, LANES)
        sparse: Any = source.storage(capacity)
        return cast(
            Storage, MixedStorage(source.factor, self._mixture, sparse, source.order, *scratch)
        )

    def place(self, storage: Storage, rooms: Ints, columns: Ints) -> Ints:
        return columns

    def column_cost(self) -> float:
        return self.source.column_cost() + 0.3 * len(self._mixture.values) / self.p
