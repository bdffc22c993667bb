"""x in blocks, on disk or on a cluster."""

from typing import cast

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.blocks import Blocks
from pyrglm.blocks.moments import CrossProducts, Moments, column_moments
from pyrglm.designs.columns import Storage
from pyrglm.designs.dense import dense_lines
from pyrglm.designs.dense_storage import DenseStorage
from pyrglm.designs.design import StoredDesign
from pyrglm.memory import SMALLER_MODEL, describe_size, require_memory

_WIDEST_GRAM = 6000  # columns
_FARTHEST_IMPLICIT_MEAN = 16.0  # in standard deviations
_SMALL_ENTRIES = 1 << 22  # which may as well come to this process


def is_tall(x: Blocks) -> bool:
    """Whether its Gram matrix is the smaller thing to hold."""
    return x.shape[1] <= min(x.shape[0], _WIDEST_GRAM)


def share_cross_products(
    x: Blocks,
    weights: Floats,
    y: Floats | None = None,
    offset: Floats | None = None,
    parts: list[Ints] | None = None,
) -> None:
    """Have one pass over a tall x serve a fit, a gaussian y's scores, and folds of these parts."""
    if is_tall(x) and (parts or x.cross_products is None):
        n, p = x.shape
        y = np.empty((n, 0)) if y is None else (y if offset is None else y - offset).reshape(n, -1)
        x.cross_products = CrossProducts(type(x)(x.array), np.arange(p), y, weights, parts or ())


class BlockDesign(StoredDesign):
    """Only a working set is ever gathered, and from a tall x not even that."""

    rows_per_block = 4096

    def __init__(self, x: Blocks, weights: Floats, centered: bool) -> None:
        super().__init__(x.shape, weights, centered)
        self.x, self._every = x, np.arange(self.p)
        share_cross_products(x, weights)
        shared = x.cross_products
        self._joint = None if shared is None else shared.under(weights)
        found = self._joint or column_moments(x, weights)
        pivot, lift, variances = (row[: self.p] for row in (*found[1:3], found.variances))
        # Taken off each tile as it is read. A constant column's mean is as far as can be.
        self.origin: Floats | None = None
        with np.errstate(all="ignore"):
            is_far = (pivot + lift) ** 2 > _FARTHEST_IMPLICIT_MEAN**2 * variances
            if centered and (is_far & (variances > 0)).any():
                self.origin = self._origin = pivot
            self._means = lift if self.origin is not None else pivot + lift
        self._take_moments(np.array((self._means, variances, variances, variances)))

    @property
    def blocked(self) -> "BlockDesign":
        return self

    def streams(self, has_lasso: bool) -> bool:
        """Whether a fit leaves all of x in its blocks, and takes sums over their rows."""
        return is_tall(self.x) or not (has_lasso or self.x.is_local or self.p > _WIDEST_GRAM)

    def products(self, residual: Floats) -> Floats:
        if (known := self._known_products(residual)) is not None:
            return known
        return self.x.transposed_times(residual, self._every, self.origin)

    def _known_products(self, residual: Floats) -> Floats | None:
        """A gaussian null model's residual is affine in y, so its products need no pass."""
        if (joint := self._joint) is None or len(joint.pivot) == self.p:
            return None
        y, p, total = cast(CrossProducts, self.x.cross_products).y, self.p, residual.sum()
        gaps, variances = y - joint.pivot[p:] - joint.lift[p:], joint.variances[p:] + 1e-300
        slopes = residual @ gaps / variances
        k = (slopes**2 * variances).argmax()
        rest = residual - self.weights * (total + slopes[k] * gaps[:, k])
        if np.abs(rest).sum() > 1e-12 * np.abs(residual).sum():
            return None
        return joint.scatter[p + k, :p] * (slopes[k] / joint.weight) + total * self._means

    def lane_products(self, residuals: Floats, columns: Ints | None) -> Floats:
        products = self.x.transposed_times(residuals, self._every, self.origin)
        return products if columns is None else products[columns]

    def combination(self, coef: Floats) -> Floats:
        used = coef.nonzero()[0]
        return self.x.times(coef[used], used, self.origin)

    def gram(self, columns: Ints) -> Floats:
        if (joint := self._joint) is not None:
            gram = joint.scatter.take(columns, axis=0).take(columns, axis=1)
        else:
            joint = self._moments_of(columns)
            gram = joint.scatter
        factor = self.factor[columns]
        gram *= np.outer(factor / joint.weight, factor)
        if not self.centered:
            gram += np.outer(*[self._means[columns] * factor] * 2)
        return gram

    def _moments_of(self, columns: Ints) -> Moments:
        no_y = np.empty((self.n, 0))
        return CrossProducts(self.x, columns, no_y, self.weights).under(self.weights)

    @property
    def has_gram(self) -> bool:
        """Whether `gram` needs no further pass."""
        return self._joint is not None

    def gram_rounding(self) -> float:
        return 1e-15 if self.centered else super().gram_rounding()

    def lines(self, columns: Ints) -> tuple[Floats, bool, Ints]:
        self._gather(
            columns, rooms := np.arange(len(columns)), out := np.empty((len(columns), self.n))
        )
        return dense_lines(out).values, False, rooms

    def storage(self, capacity: int) -> Storage:
        return dense_lines(np.empty((capacity, self.n)))

    def place(self, storage: Storage, rooms: Ints, columns: Ints) -> Ints:
        self._gather(columns, rooms, cast(Floats, cast(DenseStorage, storage).values.base))
        return rooms

    def require_room(self, count: int) -> None:
        """Raise unless a working set of so many columns may be gathered."""
        if not self.x.is_local and 2 * count > self.p and count * self.n > _SMALL_ENTRIES:
            raise ValueError(
                f"This fit needs {count:,} of the {self.p:,} columns at once, which would bring "
                f"{describe_size(8.0 * count * self.n)} of x to the client. {SMALLER_MODEL} "
                "Or load x yourself, with x.compute()."
            )
        self.require_memory(count)

    def require_memory(self, count: int) -> None:
        """For the columns, a copy in single precision, and a Hessian with its factor."""
        size = 14.0 * count * self.n + 12.0 * min(count, _WIDEST_GRAM) ** 2
        require_memory(size, f"A working set of {count:,} columns of x", SMALLER_MODEL)

    def _gather(self, columns: Ints, rooms: Ints, out: Floats) -> None:
        self.require_room(min(len(columns), self.p))
        self.x.gather(columns, rooms, out)
        if self.origin is not None:
            for room, level in zip(rooms.tolist(), self.origin[columns].tolist(), strict=True):
                out[room] -= level

    def block(self, rows: Ints, columns: slice | Ints, stretch: Floats) -> Floats:
        """As for `DenseDesign`."""
        chosen = self._every[columns]
        block = self.lines(chosen)[0].T[rows] - self._stored_center[chosen]
        block *= (self.factor * stretch)[chosen]
        return block

    def column_cost(self) -> float:
        return 0.15 * self.n

    def affords_singles(self, capacity: int) -> bool:
        return self.centered
