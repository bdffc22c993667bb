"""Scores for eight solutions from one product with x.

Residuals turn slowly down the path, so those of a batch lie close to the span of its last one and
the last ones of earlier batches. That gives every score to within the length of what is left
over, and only the few columns that this leaves in doubt need their exact scores.
"""

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.compiled.jit import kernel
from pyrglm.compiled.lanes import LANES, get, larger, largest, put
from pyrglm.compiled.vectors import aligned_zeros
from pyrglm.designs import Design
from pyrglm.designs.dense import DenseDesign

_REMEMBERED = 3
_FEWEST_ENTRIES = 400_000
_MOST_IN_DOUBT = 0.1  # past this share of the columns, scoring them all is quicker


@kernel
def _standardize(
    products: Floats, columns: Ints, sums: Floats, factor: Floats, shift: Floats, out: Floats
) -> None:
    total = get(sums, 0)
    for t in range(len(columns)):
        j = get(columns, t)
        put(out, j, get(products, t) * get(factor, j) + total * get(shift, j))


@kernel
def _estimate(
    known: Floats, terms: Floats, l1: Floats, outside: Bools, out: Floats, doubtful: Ints
) -> int:
    """The rows of `terms` are the known scores' coefficients, the errors and the lambdas."""
    count, error, lam = 0, get(terms, _REMEMBERED), get(terms, _REMEMBERED + 1)
    for j in range(len(out)):
        score = get(terms, 0) * known[0, j]
        for k in range(1, _REMEMBERED):
            score += get(terms, k) * known[k, j]
        put(out, j, score)
        put(doubtful, count, j)
        count += outside[j] & (largest(larger(score, 0.0 - score) + error - lam * l1[j]) > 0)
    return count


class Scorer:
    """Z.T @ derivatives by lanes: exact wherever a column outside could be a violator."""

    def __init__(self, design: Design, l1: Floats) -> None:
        self._design, self._l1 = design, l1
        is_large = design.n * design.p >= _FEWEST_ENTRIES and design.p > 3 * design.n
        self._chances = 2 * (isinstance(design, DenseDesign) and design.centered and is_large)
        self._all = np.arange(design.p)
        if self._chances:
            self._out = aligned_zeros(design.p, LANES)
            self._residuals = np.zeros((_REMEMBERED, design.n))
            self._known = np.zeros((_REMEMBERED, design.p))
            self._inverse_root = (design.weights > 0) / np.sqrt(design.weights + 1e-300)
            self._turn = 0

    def __call__(self, derivatives: Floats, lambdas: Floats, outside: Bools) -> Floats:
        design, doubtful = self._design, None
        if self._chances:
            doubtful = self._in_doubt(derivatives, lambdas, outside)
            # With only one residual known, the first batch says little about later ones.
            if len(doubtful) > _MOST_IN_DOUBT * design.p:
                self._chances, doubtful = self._chances - (self._turn > 1), None
        products = design.lane_products(derivatives, doubtful)
        columns, out = (self._all, products) if doubtful is None else (doubtful, self._out)
        sums = np.add.reduce(derivatives, axis=0, keepdims=True)
        _standardize(products, columns, sums, design.factor, design.shift, out)
        return out

    def _in_doubt(self, derivatives: Floats, lambdas: Floats, outside: Bools) -> Ints:
        last, row = derivatives[:, len(lambdas) - 1].copy(), self._turn % _REMEMBERED
        self._turn += 1
        self._residuals[row], self._known[row] = (
            last * self._inverse_root,
            self._design.scores(last),
        )
        basis, scaled = self._residuals, derivatives * self._inverse_root[:, None]
        gram, terms = basis @ basis.T, np.full((_REMEMBERED + 2, LANES), 1e150)
        gram.flat[:: _REMEMBERED + 1] += 1e-9 * gram[row, row] + 1e-300
        terms[:_REMEMBERED] = np.linalg.solve(gram, basis @ scaled)
        scaled -= basis.T @ terms[:_REMEMBERED]
        terms[_REMEMBERED] = np.sqrt(np.einsum("il,il->l", scaled, scaled))
        terms[_REMEMBERED + 1, : len(lambdas)] = lambdas
        doubtful = np.empty(self._design.p, np.int64)
        return doubtful[: _estimate(self._known, terms, self._l1, outside, self._out, doubtful)]
