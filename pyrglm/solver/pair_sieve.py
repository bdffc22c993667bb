"""Rigorous upper bounds on the scores of continuous pairs, from products in single precision.

Residuals along a path lie close to the span of a few vectors. A matrix product for each of those
gives every score but for two parts, which are bounded: rounding, and what the span leaves out.
"""

import math
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, Singles
from pyrglm.compiled.jit import kernel
from pyrglm.compiled.lanes import get, if_less, larger, nonzero, zero_entry

_LARGEST_REMAINDER = 0.15  # of a threshold
_KEPT_ENTRIES = 1 << 25  # of the products' spreads, which no residual changes
_UNKNOWN = np.float32(1e30)  # the inverse of a spread that may be 0
_SLIP, _REMAINDER, _LIMIT = range(3)


class Span(NamedTuple):
    """Residuals as basis.T @ mix, and the errors in their products with a standardised column."""

    basis: Singles
    mix: Floats
    errors: Floats  # by lanes: from rounding, and from the remainder


def single_rounding(n: int) -> float:
    """The most error in a sum of n products, in any order, over the sum of their sizes."""
    return math.expm1((n + 8) * 2.0**-24)


@kernel
def _sift(
    products: Singles,
    inverse_spreads: Singles,
    mix: Floats,
    margins: Floats,
    row_squares: Floats,
    column_squares: Floats,
    lead: int,
    out: Ints,
) -> int:
    """List the places in a tile where a lane's bound is not under its limit."""
    count, width, zero = 0, len(column_squares), zero_entry(mix)
    slip = get(margins, _SLIP)
    fixed = slip + get(margins, _REMAINDER)
    for i in range(len(row_squares)):
        room = get(margins, _LIMIT) - get(row_squares, i)
        for j in range(max(i + lead, 0), width):
            place, product = i * width + j, zero
            for m in range(len(mix)):
                product += get(mix, m) * products[m, place]
            bound = (larger(zero - product, product) + slip) * get(inverse_spreads, place) + fixed
            out[count] = place
            count += nonzero(if_less(bound * bound + get(column_squares, j), room, 0.0, 1.0))
    return count


class Sieve:
    """For the rows of z, which are standardised under these positive weights."""

    def __init__(self, z: Floats, weights: Floats) -> None:
        with np.errstate(over="ignore"):
            self._z, self._weights = z.astype(np.float32), weights.astype(np.float32)
        self._roots = np.sqrt(weights)[:, None]
        self._rounding = single_rounding(len(weights))
        self._kept: dict[tuple[bytes, bytes], Singles] = {}
        self._room = _KEPT_ENTRIES

    def span(self, lanes: Floats) -> Span:
        """Of residuals that sum to 0, each divided by its threshold."""
        vectors, lengths, directions = np.linalg.svd(lanes / self._roots, full_matrices=False)
        mix = lengths[:, None] * directions
        left_out = np.sqrt(np.square(mix)[::-1].cumsum(axis=0)[::-1])
        rank = 1 + np.count_nonzero(left_out[1:].max(axis=1) > _LARGEST_REMAINDER)
        basis = (vectors[:, :rank] * self._roots).T.astype(np.float32, order="C")
        slip = self._rounding * np.abs(mix[:rank]).sum(axis=0) + 1e-12 * lengths[0]
        return Span(basis, mix[:rank], np.array([slip, np.linalg.norm(mix[rank:], axis=0)]))

    def sift(
        self, rows: Ints, columns: Ints, lead: int, span: Span, mains: Floats, limits: Floats
    ) -> tuple[Ints, Ints]:
        """The pairs of a tile whose three squared products may add up to a lane's limit.

        `mains` has the squared products of the variables themselves.
        """
        left, right = self._z[rows], self._z[columns]
        products = np.empty((len(span.basis), len(rows) * len(columns)), np.float32)
        with np.errstate(all="ignore"):  # what is not finite passes the sieve
            for vector, out in zip(span.basis, products, strict=True):
                np.matmul(left * vector, right.T, out=out.reshape(len(rows), -1))
            if (spreads := self._kept.get(key := (rows.tobytes(), columns.tobytes()))) is None:
                spreads = self._inverse_spreads(left, right)
                if spreads.size <= self._room:
                    self._kept[key], self._room = spreads, self._room - spreads.size
        margins, places = np.vstack((span.errors, limits)), np.empty(spreads.size, np.int64)
        squares = mains[rows], mains[columns]
        count = _sift(products, spreads, span.mix, margins, *squares, lead, places)
        i, j = np.divmod(places[:count], len(columns))
        return rows[i], columns[j]

    def _inverse_spreads(self, left: Singles, right: Singles) -> Singles:
        """Upper bounds on the inverse standard deviations of the products."""
        weighted, rounding = left * self._weights, self._rounding
        means = np.abs(weighted @ right.T) + rounding
        variances = (weighted * left) @ np.square(right).T * (1 - 2 * rounding) - means * means
        is_known = (variances > rounding) & (variances < np.inf)
        return np.where(is_known, 1 / np.sqrt(variances), _UNKNOWN).ravel()
