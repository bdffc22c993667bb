"""What every design offers, whatever its storage."""

import math
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csc_array

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import kernel
from pyrglm.designs.columns import Storage, empty_columns

if TYPE_CHECKING:
    from pyrglm.designs.blocked import BlockDesign


class NonFiniteError(ValueError):
    """x holds NaN, infinity, or values whose squares overflow."""


@kernel
def _standardize(moments: Floats, centered: bool) -> float:
    """Turn rows of means and variances into centres, scales, factors and shifts.

    Returns the largest mean over its deviation, or NaN if a moment is not finite.
    """
    farthest, check = 0.0, 0.0
    for j in range(moments.shape[1]):
        mean, scale = moments[0, j], math.sqrt(abs(moments[1, j]))
        factor, center = 1 / scale if scale > 0 else 0.0, mean if centered else 0.0
        moments[0, j], moments[1, j] = center, scale
        moments[2, j], moments[3, j] = factor, -center * factor
        farthest, check = max(farthest, abs(mean) * factor), check + scale
    return farthest if check < np.inf else np.nan


class Design(ABC):
    """The columns z_j = factor_j x_j + shift_j, of unit weighted variance.

    They have weighted mean 0 if the design is centred. A constant column has factor 0.
    """

    is_sparse = False
    responses = 1
    rows_per_block: int
    scale: Floats
    factor: Floats
    shift: Floats

    def __init__(self, shape: tuple[int, ...], weights: Floats, centered: bool) -> None:
        self.n, self.p = shape
        self.weights = weights
        self.centered = centered

    @property
    @abstractmethod
    def base(self) -> "StoredDesign":
        """The design of one response."""

    def blocks(self, by_row: Floats) -> list[Floats]:
        """Each response's rows of a vector or of lanes."""
        return [by_row]

    @abstractmethod
    def predict(self, beta: Floats) -> Floats:
        """Z @ beta."""

    @abstractmethod
    def scores(self, residual: Floats) -> Floats:
        """Z.T @ residual."""

    @abstractmethod
    def gram(self, columns: Ints) -> Floats:
        """Z.T W Z over these columns."""

    @abstractmethod
    def gram_rounding(self) -> float:
        """About the largest error in an entry of a Gram matrix."""

    def columns(self, storage: Any, factor: Floats, shift: Floats) -> Any:
        """Empty slots of a working set, in compiled form."""
        return empty_columns(storage, factor, shift)

    def seat(self, held: Any, slots: Ints, columns: Ints, rooms: Ints, lines: Ints) -> None:
        """Tell the result of `columns` what these slots now hold."""
        held.lines[slots] = lines

    def rooms(self, capacity: int) -> int:
        """The lines that a copy of a working set's columns needs."""
        return capacity

    def rooms_of(self, slots: Ints, columns: Ints, capacity: int) -> Ints:
        """The line of such a copy for each of these slots."""
        return slots

    @abstractmethod
    def storage(self, capacity: int) -> Storage:
        """Storage with this many rooms."""

    @abstractmethod
    def place(self, storage: Storage, rooms: Ints, columns: Ints) -> Ints:
        """Put columns into rooms of the storage, and return their lines."""

    @abstractmethod
    def column_cost(self) -> float:
        """About how many nanoseconds a product with one column takes."""

    def expect_most_columns(self) -> None:  # noqa: B027
        """Hear, before any storage is asked for, that working sets will take a good part of x."""

    def affords_singles(self, capacity: int) -> bool:
        """Whether a dense copy in single precision may have this many rooms."""
        return False


class StoredDesign(Design):
    """The design of a matrix, for one response."""

    # Taken off the stored values, where a mean is so large that it would swamp the products.
    _origin: Floats | float = 0.0

    def _take_moments(self, moments: Floats) -> None:
        """`moments` has four rows; the first two are the stored values' means and variances."""
        self._farthest_mean = _standardize(moments, self.centered)
        if math.isnan(self._farthest_mean):
            raise NonFiniteError("x is too large in size: the squares of its values overflow.")
        self._stored_center, self.scale = moments[0], moments[1]
        self.factor, self.shift = moments[2], moments[3]

    @property
    def center(self) -> Floats:
        return self._stored_center + self._origin

    @abstractmethod
    def products(self, residual: Floats) -> Floats:
        """x.T @ residual on the stored values."""

    @abstractmethod
    def lane_products(self, residuals: Floats, columns: Ints | None) -> Floats:
        """`products` for eight lanes, with these columns or with all."""

    @abstractmethod
    def combination(self, coef: Floats) -> Floats:
        """x @ coef on the stored values."""

    @property
    def base(self) -> "StoredDesign":
        return self

    @property
    def blocked(self) -> "BlockDesign | None":
        """The design of x itself, if x is in blocks."""
        return None

    def mixing(self, columns: Ints) -> tuple[csc_array, Floats]:
        """A matrix and levels: these columns are the stored values times that, plus those."""
        stored = self.factor[columns], columns, np.arange(len(columns) + 1)
        return csc_array(stored, (self.p, len(columns))), self.shift[columns]

    def gram_rounding(self) -> float:
        return 1e-15 * (1 + self._farthest_mean**2)  # means swamp the products

    def predict(self, beta: Floats) -> Floats:
        return self.combination(beta * self.factor) + float(self.shift @ beta)

    def scores(self, residual: Floats) -> Floats:
        return self.products(residual) * self.factor + self.shift * float(np.add.reduce(residual))

    def drift_from(self, other: "StoredDesign") -> Floats:
        """How many standard deviations these columns' centres lie from another design's."""
        gap = (self._origin - other._origin) + (self._stored_center - other._stored_center)
        return gap * self.factor
