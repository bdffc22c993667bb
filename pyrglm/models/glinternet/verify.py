"""The optimality conditions over all pairs, recomputed without any of the solver's code."""

import numpy as np
from scipy.sparse import csr_array

from pyrglm.arrays import Floats, Ints
from pyrglm.designs.pair_variables import FLAT_PRODUCT
from pyrglm.models.centred import CentredColumns
from pyrglm.models.glinternet.solutions import Solutions
from pyrglm.models.groups.data import GroupData
from pyrglm.models.verify_losses import Loss
from pyrglm.models.verify_smooth import null_slopes
from pyrglm.solver.pair_candidates import Candidates

_NOTHING_LEFT = 1e-12  # of the slopes' total size
_ROUNDING = 8 * np.finfo(float).eps


def check(
    solutions: Solutions, lambdas: Floats, data: GroupData, candidates: Candidates
) -> tuple[Floats, Floats]:
    """`kkt` and the objective. The x of the data is dense, and holds codes."""
    x, rows = np.asarray(data.x), data.weights > 0
    loss = Loss(data.y, data.weights, data.offset, data.family, True, data.cox_ties)
    eta = solutions.linear_predictor(x, None, slice(None))
    value, slopes, _ = loss.terms(np.zeros((1, len(lambdas))), eta[:, None])
    nothing, none_free = np.zeros((len(x), 1)), np.zeros(1, np.bool_)
    null = null_slopes(loss, CentredColumns(nothing, loss.shares, True), nothing, none_free)
    slopes = np.hstack((slopes[:, 0], null[:, 0]))[rows]
    # Rounding in a large intercept moves every prediction alike, and is nobody's violation.
    drift, slack = slopes.sum(axis=0), np.append(_ROUNDING * np.abs(solutions.a0), np.inf)
    slopes -= np.outer(loss.shares[rows], drift.clip(-slack, slack))
    groups = _Groups(x[rows][:, solutions.scaling.order], loss.shares[rows], candidates)

    # Columns have unit variance here, so lambda grows by the root of the rows' total weight.
    strengths, scores = lambdas * np.sqrt(data.weights.sum()), groups.highest_scores(slopes)
    violations = np.maximum(scores[:-1] - strengths, np.abs(slopes[:, :-1].sum(axis=0)))
    for g in range(len(solutions.groups)):
        own = slice(solutions.bounds[g], solutions.bounds[g + 1])
        columns, b = groups.block(solutions.columns[own], solutions.cells[own])
        b = b[:, None] * solutions.values[own]
        norms = np.linalg.norm(b, axis=0)
        pull = columns @ slopes[:, :-1] + strengths * b / np.where(norms > 0, norms, 1.0)
        violations = np.maximum(violations, np.linalg.norm(pull, axis=0) * (norms > 0))
        value = value + strengths * norms
    size = np.abs(null).sum() or 1.0
    floor = 1e-4 * scores[-1] if scores[-1] > _NOTHING_LEFT * size else size * (lambdas == 0)
    return violations / np.maximum(strengths, floor), value


class _Groups:
    """The columns of every group, from x with its categorical variables first."""

    def __init__(self, x: Floats, shares: Floats, candidates: Candidates) -> None:
        self._shares, self._candidates = shares, candidates
        self._levels, self._count = candidates.layout
        self._codes = x[:, : self._count].astype(np.int64)
        z = x[:, self._count :] - x[shares.argmax(), self._count :]
        z -= shares @ z
        z /= np.where(z.any(axis=0), np.abs(z).max(axis=0), 1.0)
        self._z = np.ascontiguousarray((z / np.sqrt(shares @ z**2 + ~z.any(axis=0))).T)
        self._z_squared = self._z**2

    def highest_scores(self, slopes: Floats) -> Floats:
        """The largest norm of a group's gradient, for each column of slopes."""
        count, every = self._count, np.arange(len(self._levels))
        by_level = (self._indicators(every[a : a + 1]) @ slopes for a in range(count))
        mains = np.vstack([*(np.sum(t**2, axis=0) for t in by_level), (self._z @ slopes) ** 2])
        highest = mains.max(axis=0)
        for a in every.tolist():
            later = every[a + 1 :]
            partners = later[self._candidates.allows(np.full_like(later, a), later)]
            cats, conts = np.split(partners, [partners.searchsorted(count)])
            if a >= count:
                squares = (mains[a] + mains[conts] + self._product_squares(a, conts, slopes)) / 3
            else:
                cells, within = self._squares_by_level(a, cats, conts, slopes)
                squares = np.vstack((cells, (mains[a] + within) / 2))
            highest = np.maximum(highest, squares.max(axis=0, initial=0.0))
        return np.sqrt(highest)

    def _rows_of(self, conts: Ints) -> slice | Ints:
        """Where these variables are in z: a slice, which copies nothing, if they come last."""
        first = len(self._z) - len(conts)
        return slice(first, None) if np.all(conts - self._count >= first) else conts - self._count

    def _product_squares(self, a: int, conts: Ints, slopes: Floats) -> Floats:
        own, at, shares = self._z[a - self._count], self._rows_of(conts), self._shares
        sums = self._z[at] @ (own[:, None] * np.column_stack((slopes, shares)))
        means, mean_squares = sums[:, -1], self._z_squared[at] @ (shares * own**2)
        variances = mean_squares - means**2
        close = (variances < 1e-3 * mean_squares).nonzero()[0]
        variances[close] = (
            self._z[conts[close] - self._count] * own - means[close, None]
        ) ** 2 @ shares
        products = sums[:, :-1] - np.outer(means, slopes.sum(axis=0))
        return products**2 / np.where(variances > FLAT_PRODUCT, variances, np.inf)[:, None]

    def _squares_by_level(
        self, a: int, cats: Ints, conts: Ints, slopes: Floats
    ) -> tuple[Floats, Floats]:
        """For the cells of a with each of `cats`, and for each of `conts` within a's levels."""
        indicators, z = self._indicators(cats).T.tocsr(), self._z[self._rows_of(conts)]
        cells, within = (np.zeros((k, slopes.shape[1])) for k in (indicators.shape[1], len(z)))
        for level in np.unique(self._codes[:, a]) if len(cats) + len(conts) else ():
            rows = (self._codes[:, a] == level).nonzero()[0]
            cells += (indicators[rows].T @ slopes[rows]) ** 2
            within += (z[:, rows] @ slopes[rows]) ** 2
        return np.add.reduceat(cells, self._levels[cats].cumsum() - self._levels[cats]), within

    def _indicators(self, variables: Ints) -> csr_array:
        """A row for each level of these variables."""
        levels, n = self._levels[variables], len(self._shares)
        places = (self._codes[:, variables] + levels.cumsum() - levels).ravel()
        rows = np.arange(n).repeat(len(variables))
        return csr_array((np.ones(len(rows)), (places, rows)), (levels.sum(), n))

    def block(self, terms: Ints, cells: Ints) -> tuple[csr_array, Floats]:
        """These columns of a group, as rows, and what takes their coefficients to that scale."""
        n, distinct = len(self._shares), list(dict.fromkeys(terms.tolist()))
        scales, entries = np.full(len(terms), np.sqrt(len(distinct))), []
        for term in distinct:
            a, b = divmod(term, len(self._levels))
            cell, value, stride = np.zeros(n, np.int64), np.ones(n), 1
            for member in sorted({a, b}):
                if member < self._count:
                    cell += stride * self._codes[:, member]
                    stride *= self._levels[member]
                else:
                    value = value * self._z[member - self._count]
            own = (terms == term).nonzero()[0]
            if self._count <= a < b:
                value -= self._shares @ value
                variance = self._shares @ value**2
                value *= variance**-0.5 if variance > FLAT_PRODUCT else 0.0
                scales[own] *= np.sqrt(variance)
            at = own[np.minimum(cells[own].searchsorted(cell), len(own) - 1)]
            entries.append((value * (cells[at] == cell), at, np.arange(n)))
        values, *places = map(np.concatenate, zip(*entries, strict=True))
        return csr_array((values / np.sqrt(len(distinct)), places), (len(terms), n)), scales
