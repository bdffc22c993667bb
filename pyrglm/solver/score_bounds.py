"""Scores for eight solutions from one or two cheap products with x.

Residuals turn slowly down the path, so those of a batch lie close to the span of one or two of
them and a few from earlier batches. That gives every score to within the length of what is left
over, and only the few columns that this leaves in doubt need their exact scores.
"""

import math

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints, Singles
from pyrglm.compiled.jit import kernel
from pyrglm.compiled.lanes import LANES, get, larger, largest, put, root, zero_entry
from pyrglm.compiled.vectors import aligned_zeros, dot, summed
from pyrglm.designs import Design
from pyrglm.designs.orthonormal import OrthonormalDesign
from pyrglm.designs.sketch import MixedSketch, Sketch, sketch_for
from pyrglm.solver.group_scores import GroupScores

_BASIS = 4
_REMAINDER, _ROUNDING, _LAMBDA = range(_BASIS, _BASIS + 3)
_FEWEST_ENTRIES = 400_000
_FEWEST_BATCHES = 4
_LARGEST_GROUP = 8


@kernel
def _standardize(
    products: Floats, columns: Ints, residuals: Floats, scaling: Floats, stride: int, out: Floats
) -> None:
    total, factor, shift = summed(residuals), scaling[0], scaling[1]
    for t in range(len(columns)):
        j = get(columns, t)
        put(out, j * stride, get(products, t) * get(factor, j) + total * get(shift, j))


@kernel
def _project(
    basis: Floats, residuals: Floats, error: float, rounding: float, gram: Floats, terms: Floats
) -> None:
    """Fit the residuals by unit vectors. The rows of `terms` get the coefficients and bounds."""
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
    put(terms, _REMAINDER, root(left))
    put(terms, _ROUNDING, error * (root(left) + root(whole)) + rounding * sizes)


@kernel
def _estimate(
    known: Singles,
    terms: Floats,
    l1: Floats,
    outside: Bools,
    stride: int,
    out: Floats,
    doubtful: Ints,
) -> int:
    count, error, lam = 0, get(terms, _REMAINDER) + get(terms, _ROUNDING), get(terms, _LAMBDA)
    for j in range(known.shape[1]):
        score = zero_entry(out)
        for k in range(_BASIS):
            score += get(terms, k) * known[k, j]
        put(out, j * stride, score)
        put(doubtful, count, j)
        excess = larger(score, 0.0 - score) + error - lam * get(l1, j * stride)
        count += get(outside, j * stride) & (largest(excess) > 0)
    return count


class _Span:
    """A few unit vectors near one response's recent residuals, and their products with x."""

    def __init__(self, sketch: Sketch | MixedSketch, design: Design) -> None:
        self._sketch, self._row, self.needs_two = sketch, 0, True
        self._basis = np.zeros((_BASIS, design.n))
        self.known = np.zeros((_BASIS, design.p), np.float32)
        self._inverse_root = ((design.weights > 0) / np.sqrt(design.weights + 1e-300))[:, None]

    def fit(self, derivatives: Floats, lambdas: Floats) -> Floats:
        """The residuals' coefficients, two parts of the error in each score, and the lambdas."""
        residuals, terms = derivatives * self._inverse_root, np.empty((_LAMBDA + 1, LANES))
        terms[_LAMBDA], sketch, last = 1e150, self._sketch, len(lambdas) - 1
        terms[_LAMBDA, : len(lambdas)] = lambdas
        for lane in (last // 2, last) if self.needs_two else (last,):
            vector, row = residuals[:, lane], self._row
            np.divide(vector, math.sqrt(vector @ vector) + 1e-300, out=self._basis[row])
            sketch.products(self._basis[row], self.known[row])
            self._row = (row + 1) % _BASIS
        _project(self._basis, residuals, sketch.error, sketch.rounding, np.empty((4, 4)), terms)
        return terms


class Scorer:
    """Z.T @ derivatives by lanes: exact wherever a column outside could be a violator."""

    def __init__(
        self, design: Design, l1: Floats, units: GroupScores | None, path_length: int
    ) -> None:
        base, n, p = design.base, design.base.n, design.base.p
        self._design, self._l1, self._units, self._all = design, l1, units, np.arange(p)
        self._scaling, self._out = (
            np.array((base.factor, base.shift)),
            aligned_zeros(design.p, LANES),
        )
        self._spans: list[_Span] = []
        pays = n * design.p >= _FEWEST_ENTRIES and p > n and path_length > _FEWEST_BATCHES * LANES
        # The remainder counts once in an orthonormal group's norm, and in others for each column.
        self._is_orthonormal = isinstance(base, OrthonormalDesign) and not np.count_nonzero(l1)
        if units is not None and not self._is_orthonormal:
            pays &= p <= _LARGEST_GROUP * len(units.sizes)
        if pays and (sketch := sketch_for(base)) is not None:
            self._spans = [_Span(sketch, base) for _ in range(design.responses)]
            # Past this many columns in doubt, scoring them all is quicker.
            self._most_in_doubt = (0.15 if sketch.by_row else 0.9) * p

    def __call__(self, derivatives: Floats, lambdas: Floats, outside: Bools) -> Floats:
        base, blocks = self._design.base, self._design.blocks(derivatives)
        doubts = self._in_doubt(blocks, lambdas, outside) if self._spans else None
        for k, block in enumerate(blocks):
            few = doubts[k] if doubts and len(doubts[k]) <= self._most_in_doubt else None
            columns = self._all if few is None else few
            products = base.lane_products(block, few)
            _standardize(products, columns, block, self._scaling, len(blocks), self._out[k:])
        return self._out

    def _in_doubt(self, blocks: list[Floats], lambdas: Floats, outside: Bools) -> list[Ints]:
        """Estimate every score, and name for each response the columns that need an exact one."""
        stride, doubts, errors = len(blocks), [], np.empty((2, len(blocks), LANES))
        for k, span in enumerate(self._spans):
            terms, doubtful = span.fit(blocks[k], lambdas), np.empty_like(self._all)
            count = _estimate(
                span.known, terms, self._l1[k:], outside[k:], stride, self._out[k:], doubtful
            )
            errors[:, k] = terms[_REMAINDER:_LAMBDA]
            doubts.append(doubtful[:count])
        if (units := self._units) is not None:
            once = errors[0, 0] * self._is_orthonormal
            is_near = units.may_enter(self._out, lambdas, errors[0] + errors[1] - once, once)
            groups = (is_near & outside[units.firsts]).nonzero()[0]
            doubts = [units.columns_of(groups)[::stride] // stride] * stride
        for span, doubtful in zip(self._spans, doubts, strict=True):
            span.needs_two = len(doubtful) > self._most_in_doubt / (16 if span.needs_two else 6)
        return doubts
