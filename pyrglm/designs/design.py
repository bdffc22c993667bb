"""What every design offers, whatever its storage."""

from abc import ABC, abstractmethod
from typing import Protocol

import numpy as np

from pyrglm.arrays import Floats, Ints


class NonFiniteError(ValueError):
    """x holds NaN, infinity, or values whose squares overflow."""


class Storage(Protocol):
    """Compiled access to raw columns, which it calls lines, over the rows from `start`.

    Coefficients and vectors may have eight lanes.
    """

    def combine(self, lines: Ints, coef: Floats, start: int, out: Floats) -> None:
        """out = x[:, lines] @ coef."""

    def dots(self, lines: Ints, start: int, vector: Floats, out: Floats) -> None:
        """out = x[:, lines].T @ vector."""

    def copy_line(self, line: int, start: int, out: Floats) -> None:
        """out = x[:, line]."""


class Design(ABC):
    """The columns z_j = factor_j x_j + shift_j, of unit weighted variance.

    They have weighted mean 0 if the design is centred. A constant column has factor 0.
    """

    is_sparse = False
    # Subtracted from stored values, where a mean is so large that it would swamp the products.
    _origin: Floats | float = 0.0
    rows_per_block: int

    def __init__(self, shape: tuple[int, int], weights: Floats, centered: bool) -> None:
        self.n, self.p = shape
        self.weights = weights
        self.centered = centered

    def _standardize(self, mean: Floats, scale: Floats) -> None:
        """Take the weighted means and standard deviations of the stored values."""
        if not np.isfinite(scale.sum()):
            raise NonFiniteError("x must be finite")
        self.scale = scale
        self.factor = (scale > 0) / np.maximum(scale, 1e-300)
        self._stored_center = mean * self.centered
        self.shift = -self._stored_center * self.factor
        self.center = self._stored_center + self._origin

    @abstractmethod
    def products(self, residual: Floats) -> Floats:
        """x.T @ residual on the stored values."""

    @abstractmethod
    def combination(self, coef: Floats) -> Floats:
        """x @ coef on the stored values."""

    @abstractmethod
    def lane_products(self, residuals: Floats) -> tuple[Floats, float]:
        """`products` for eight lanes, and their relative precision."""

    @abstractmethod
    def gram(self, columns: Ints) -> Floats:
        """Z.T W Z over these columns, which are all or nearly all."""

    @abstractmethod
    def storage(self, capacity: int) -> Storage:
        """Storage for a working set of up to `capacity` columns."""

    @abstractmethod
    def place(self, storage: Storage, slots: Ints, columns: Ints) -> Ints:
        """Put columns into slots of the storage, and return their lines."""

    @abstractmethod
    def column_cost(self) -> float:
        """About how many nanoseconds a product with one column takes."""

    def affords_singles(self, capacity: int) -> bool:
        """Whether a working set this large may keep a dense copy in single precision."""
        return False

    def predict(self, beta: Floats) -> Floats:
        """Z @ beta."""
        return self.combination(beta * self.factor) + self.shift @ beta

    def drift_from(self, other: "Design") -> Floats:
        """How many standard deviations these columns' centres lie from another design's."""
        gap = (self._origin - other._origin) + (self._stored_center - other._stored_center)
        return gap * self.factor

    def scores(self, residual: Floats) -> Floats:
        """Z.T @ residual."""
        return self.products(residual) * self.factor + self.shift * residual.sum()
