"""Scores for eight solutions from one or two cheap products with x.

Residuals turn slowly down the path, so those of a batch lie close to the span of one or two of
them and a few from earlier batches. That gives every score to within the length of what is left
over, and only the few columns that this leaves in doubt need their exact scores.
"""

import math

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints, Singles
from pyrglm.compiled.jit import kernel
from pyrglm.compiled.lanes import LANES, get, larger, largest, put, zero_entry
from pyrglm.compiled.vectors import aligned_zeros, dot
from pyrglm.designs import Design
from pyrglm.designs.dense import DenseDesign
from pyrglm.designs.sketch import Sketch

_BASIS = 4
_ERROR, _LAMBDA = _BASIS, _BASIS + 1
_FEWEST_ENTRIES = 400_000
_FEWEST_BATCHES = 4


@kernel
def _standardize(
    products: Floats, columns: Ints, residuals: Floats, factor: Floats, shift: Floats, out: Floats
) -> None:
    total = zero_entry(residuals)
    for i in range(len(residuals)):
        total += get(residuals, i)
    for t in range(len(columns)):
        j = get(columns, t)
        put(out, j, get(products, t) * get(factor, j) + total * get(shift, j))


@kernel
def _project(
    basis: Floats, residuals: Floats, error: float, rounding: float, gram: Floats, terms: Floats
) -> None:
    """Fit the residuals by unit vectors. The rows of `terms` get the coefficients and a bound."""
    for k in range(_BASIS):
        overlap = zero_entry(terms)
        for i in range(len(residuals)):
            overlap += get(residuals, i) * basis[k, i]
        put(terms, k, overlap)
        for other in range(_BASIS):
            gram[k, other] = dot(basis[k], basis[other]) + 1e-6 * (k == other)
    for k in range(_BASIS):
        for other in range(_BASIS):
            if other != k:
                ratio = gram[other, k] / gram[k, k]
                put(terms, other, get(terms, other) - ratio * get(terms, k))
                for column in range(_BASIS):
                    gram[other, column] -= ratio * gram[k, column]
    whole = left = sizes = zero_entry(terms)
    for k in range(_BASIS):
        put(terms, k, get(terms, k) / gram[k, k])
        sizes += larger(get(terms, k), 0.0 - get(terms, k))
    for i in range(len(residuals)):
        rest = get(residuals, i)
        whole += rest * rest
        for k in range(_BASIS):
            rest -= get(terms, k) * basis[k, i]
        left += rest * rest
    put(terms, _ERROR, left)
    for lane in range(LANES):
        terms[_ERROR, lane] = math.sqrt(terms[_ERROR, lane])
    spare = error * math.sqrt(largest(whole)) + rounding * sizes
    put(terms, _ERROR, get(terms, _ERROR) * (1 + error) + spare)


@kernel
def _estimate(
    known: Singles, terms: Floats, l1: Floats, outside: Bools, out: Floats, doubtful: Ints
) -> int:
    count, error, lam = 0, get(terms, _ERROR), get(terms, _LAMBDA)
    for j in range(len(out)):
        score = zero_entry(out)
        for k in range(_BASIS):
            score += get(terms, k) * known[k, j]
        put(out, j, score)
        put(doubtful, count, j)
        count += outside[j] & (largest(larger(score, 0.0 - score) + error - lam * l1[j]) > 0)
    return count


class Scorer:
    """Z.T @ derivatives by lanes: exact wherever a column outside could be a violator."""

    def __init__(self, design: Design, l1: Floats, path_length: int) -> None:
        self._design, self._l1, self._all = design, l1, np.arange(design.p)
        self._sketch, n, p = None, design.n, design.p
        pays = n * p >= _FEWEST_ENTRIES and p > n and path_length > _FEWEST_BATCHES * LANES
        if isinstance(design, DenseDesign) and design.centered and pays and design.affords_sketch():
            self._sketch, self._out = Sketch(design), aligned_zeros(p, LANES)
            self._basis, self._known = np.zeros((_BASIS, n)), np.zeros((_BASIS, p), np.float32)
            self._inverse_root = ((design.weights > 0) / np.sqrt(design.weights + 1e-300))[:, None]
            # Past this many columns in doubt, scoring them all is quicker.
            self._most_in_doubt, self._row = (0.15 if design.by_row else 0.9) * p, 0
            self._needs_two = True

    def __call__(self, derivatives: Floats, lambdas: Floats, outside: Bools) -> Floats:
        design, doubtful = self._design, None
        if self._sketch is not None:
            doubtful = self._in_doubt(self._sketch, derivatives, lambdas, outside)
            doubtful = doubtful if len(doubtful) <= self._most_in_doubt else None
        products = design.lane_products(derivatives, doubtful)
        columns, out = (self._all, products) if doubtful is None else (doubtful, self._out)
        _standardize(products, columns, derivatives, design.factor, design.shift, out)
        return out

    def _in_doubt(
        self, sketch: Sketch, derivatives: Floats, lambdas: Floats, outside: Bools
    ) -> Ints:
        residuals, terms = derivatives * self._inverse_root, np.empty((_BASIS + 2, LANES))
        terms[_LAMBDA], doubtful = 1e150, np.empty(len(outside), np.int64)
        terms[_LAMBDA, : len(lambdas)] = lambdas
        last = len(lambdas) - 1
        for lane in (last // 2, last) if self._needs_two else (last,):
            vector, row = residuals[:, lane], self._row
            np.divide(vector, math.sqrt(vector @ vector) + 1e-300, out=self._basis[row])
            sketch.products(self._basis[row], self._known[row])
            self._row = (row + 1) % _BASIS
        _project(self._basis, residuals, sketch.error, sketch.rounding, np.empty((4, 4)), terms)
        count = _estimate(self._known, terms, self._l1, outside, self._out, doubtful)
        self._needs_two = count > self._most_in_doubt / (16 if self._needs_two else 6)
        return doubtful[:count]
