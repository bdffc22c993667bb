"""The two losses of the proximal steps, in NumPy. Each gives A and the pull on B at a point."""

from typing import Protocol

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.pca.spectrum import Spectrum, polar


class Loss(Protocol):
    a: Floats
    singular_values: Floats  # of the matrix whose polar factor is `a`
    lag: float  # how far the last pull may be from the one at the best A and S

    def pull(self, share: float) -> Floats:
        """Update A at the point carried on by `share` of its last step; minus the gradient in B."""

    def move(self, b: Floats) -> float:
        """Go to b, and return the loss there."""


class Squares:
    """Half the squared error of the reconstruction."""

    lag = 0.0

    def __init__(self, spectrum: Spectrum, b: Floats) -> None:
        self._spectrum = spectrum
        self._image = self._image_before = spectrum.times(b)
        self.a, self.singular_values = spectrum.start, spectrum.values

    def pull(self, share: float) -> Floats:
        ahead = self._image + share * (self._image - self._image_before)
        self.a, self.singular_values = polar(ahead)
        return self._spectrum.times(self.a) - ahead

    def move(self, b: Floats) -> float:
        self._image_before, self._image = self._image, self._spectrum.times(b)
        return self._spectrum.trace / 2 + float(np.vdot(self._image, b / 2 - self.a))


class Huber:
    """The squared error less an outlier matrix S, plus gamma |S|_1. x has a largest root of 1.

    X - S is the reconstruction plus the clipped residual, so S itself is never formed.
    """

    def __init__(self, x: Floats, b: Floats, gamma: float, as_r: bool) -> None:
        self._x, self._gamma, self._as_r = x, gamma, as_r
        self._scores = self._scores_before = x @ b
        self.a = self._a_before = b
        self.singular_values = np.zeros(b.shape[1])
        self.lag, self._has_moved = np.inf, False
        self._residual = x - self._scores @ b.T
        self._clipped = self._residual.copy()  # S starts at 0

    def pull(self, share: float) -> Floats:
        scores, a = self._scores, self.a
        if share:
            scores = scores + share * (scores - self._scores_before)
            a = a + share * (a - self._a_before)
            self._clip(scores, a)
        self._a_before, squares = self.a, scores.T @ scores
        self.a, self.singular_values = polar(a @ squares + self._clipped.T @ scores)
        if self._has_moved:
            self.lag = np.abs((self.a - a) @ squares).max()
        return self._x.T @ (scores @ (a.T @ self.a) + self._clipped @ self.a - scores)

    def move(self, b: Floats) -> float:
        self._scores_before, self._scores = self._scores, self._x @ b
        self._has_moved = True
        self._clip(self._scores, self.a)
        clipped, residual = self._clipped.ravel(), self._residual.ravel()
        inside = clipped @ clipped
        squares = residual @ residual if self._as_r else inside  # R leaves S out of the square
        return float(squares / 2 + clipped @ residual - inside)

    def _clip(self, scores: Floats, a: Floats) -> None:
        np.matmul(scores, a.T, out=self._residual)
        np.subtract(self._x, self._residual, out=self._residual)
        self._residual.clip(-self._gamma, self._gamma, out=self._clipped)
