"""Losses of K linear predictors a row: the multinomial's, and the sum of squared errors."""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Numbers
from pyrglm.compiled.elementary import bounded_exp, log_of_positive
from pyrglm.compiled.jit import brief, with_methods
from pyrglm.compiled.lanes import LANES, larger, load, padded, store, total, zero_lanes
from pyrglm.compiled.vectors import beside
from pyrglm.families import squared_error

_SMALLEST_CURVATURE = 1e-12
_CHUNK = 32 * LANES


@with_methods
class Multiresponse(NamedTuple):
    """Vectors hold one padded block of rows per response. There is no split into blocks of rows.

    The multinomial loss ignores a shift of all its intercepts. Adding gauge / 2 times the square
    of their sum, which is the weighted sum of eta on centred columns, makes the solution unique.
    `curvature` has the Hessian's diagonal, and then the probabilities.
    """

    is_multinomial: bool
    y: Floats
    weights: Floats  # of one block
    offset: Floats
    gauge: float

    @brief
    def differentiate(self, start: int, eta: Floats, curvature: Floats) -> Any:
        """As for `Pointwise`, for a vector."""
        size, stride, value = len(self.y), len(self.weights), zero_lanes(eta)
        if not self.is_multinomial:
            for block in range(0, size, stride):
                for i in range(0, stride, LANES):
                    at, weight = block + i, load(self.weights, i)
                    loss, slope, _ = squared_error.terms(load(eta, at), load(self.y, at))
                    value += weight * loss
                    store(eta, at, weight * slope)
                    store(curvature, at, weight)
            return value
        drift, shares = total(self.drift(eta)), curvature[size:]
        for first in range(0, stride, _CHUNK):
            end = min(first + _CHUNK, stride)
            for i in range(first, end, LANES):
                top = load(eta, i) + load(self.offset, i)
                for at in range(i + stride, size, stride):
                    top = larger(top, load(eta, at) + load(self.offset, at))
                for at in range(i, size, stride):
                    link = load(eta, at) + load(self.offset, at) - top
                    value -= load(self.weights, i) * load(self.y, at) * link
                    store(shares, at, bounded_exp(link))
            for i in range(first, end, LANES):
                weight, odds = load(self.weights, i), load(shares, i)
                for at in range(i + stride, size, stride):
                    odds += load(shares, at)
                value += weight * log_of_positive(odds)
                odds = 1.0 / odds
                for at in range(i, size, stride):
                    share = load(shares, at) * odds
                    store(shares, at, share)
                    store(curvature, at, weight * (share * (1.0 - share) + _SMALLEST_CURVATURE))
                    store(eta, at, weight * (share - load(self.y, at) + self.gauge * drift))
        return value + self.gauge * drift * drift / (2 * LANES)

    @brief
    def drift(self, vector: Numbers) -> Any:
        """The weighted sum over rows and responses, by lanes."""
        stride, lanes = len(self.weights), zero_lanes(self.weights)
        if self.gauge != 0:
            for block in range(0, len(vector), stride):
                for i in range(0, stride, LANES if vector.ndim == 1 else 1):
                    lanes += beside(vector, self.weights, i) * load(vector, block + i)
        return lanes

    @brief
    def bend(self, curvature: Floats, vector: Numbers) -> None:
        size, stride, zero = len(self.y), len(self.weights), zero_lanes(curvature)
        step, shares = LANES if vector.ndim == 1 else 1, curvature[size:]
        if not self.is_multinomial:
            for block in range(0, size, stride):
                for i in range(0, stride, step):
                    store(vector, block + i, load(vector, block + i) * beside(vector, curvature, i))
            return
        pull = self.drift(vector) * self.gauge
        if vector.ndim == 1:
            pull = zero + total(pull)
        for i in range(0, stride, step):
            mean, weight = zero, beside(vector, self.weights, i)
            # In double precision, since the mean all but cancels a class that is nearly certain.
            for at in range(i, size, stride):
                mean += (zero + load(vector, at)) * beside(vector, shares, at)
            for at in range(i, size, stride):
                entry = zero + load(vector, at)
                bent = (entry - mean) * beside(vector, shares, at) + entry * _SMALLEST_CURVATURE
                store(vector, at, (bent + pull) * weight)


def multiresponse(
    is_multinomial: bool, y: Floats, weights: Floats, offset: Floats | None, gauge: float
) -> Multiresponse:
    """The family for y of rows by responses. Only the multinomial takes an offset."""
    n, count = y.shape
    blocks, padded_weights = np.zeros((2, count, padded(n))), np.zeros(padded(n))
    blocks[0, :, :n], padded_weights[:n] = y.T, weights
    if offset is not None:
        blocks[1, :, :n] = offset.T
    return Multiresponse(
        is_multinomial, blocks[0].ravel(), padded_weights, blocks[1].ravel(), gauge
    )
