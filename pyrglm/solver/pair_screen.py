"""The screen of a `PairDesign`: it checks solutions against all pairs, and lists those to hold."""

import math

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.lanes import LANES
from pyrglm.compiled.vectors import aligned_zeros
from pyrglm.designs.pair_combined import CombinedPairDesign
from pyrglm.designs.pair_design import DensePairDesign, PairDesign, SparsePairDesign
from pyrglm.designs.pair_variables import CATCAT, CATCONT, CONTCONT, GROUP_WEIGHTS, Variables
from pyrglm.families.response import Response
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.penalties.groups import Groups
from pyrglm.solver.pair_candidates import Candidates, sum_over_pairs
from pyrglm.solver.pair_scores import Filter, Found, PairScorer
from pyrglm.solver.path import Course, PathSolver, Solutions
from pyrglm.solver.working_set import WorkingSet

_NEAR = 0.97  # the share of its threshold that a forecast score must reach
_FEWEST = 24  # groups that may join at once; as many again as half of those held may too
_NANOSECONDS = {CATCAT: 0.7, CONTCONT: 0.12, CATCONT: 0.35}  # to check a pair, per row
_OVERHEAD = 1e6  # nanoseconds of Python for each check
_STRIDE = 3.0
_SPARSE_FROM = 14.0  # columns for each term
_MOST_DENSE_LEVELS = 32
_COMBINED_FROM = 200_000  # entries in the columns of all the groups
_NO_KEYS = np.array([-1])


class PairScreen:
    """Sets up `engine` on a design that it extends.

    Every row has a positive weight. `largest` is the null model's highest score.
    """

    def __init__(
        self,
        variables: Variables,
        weights: Floats,
        response: Response,
        candidates: Candidates,
        path_length: int,
    ) -> None:
        self._candidates, self._varying = candidates, variables.varying()
        self._tiles = candidates.tiles(self._varying)
        self._allows: Filter | None = None
        self._scorer, self._layout = PairScorer(variables, weights), variables.layout
        self.design = design = _design(variables, weights, *self._measure(len(weights)))
        # The engine needs a column to start from.
        seed = self._varying[:1] if len(self._varying) else np.zeros(1, np.int64)
        self._listed = self._layout.keys(seed, seed)
        self.engine = PathSolver(design, response, *_terms(design, self._listed), path_length)
        self._held = self.engine.held
        self._null_residual = self._residual(0)
        lanes = self._in_lanes(self._null_residual[:, None])
        self._compete(lanes)
        self._found = self._scorer.search(lanes, 0.0, self._tiles, self._allows, _NO_KEYS, _FEWEST)
        top = float(self._found.scores.max(initial=0.0))
        self.largest = top if top > self.engine.null.score_noise else 0.0

    def trace(self, course: Course) -> Solutions:
        """The engine's path, which starts with the groups that the null model's scores pick."""
        self._lambdas = lambdas = course.lambdas
        keys, _, scores = self._found
        self._base = max(self.largest, lambdas[0]), self._null_residual
        is_wanted = scores >= _NEAR * lambdas[:LANES][-1]
        self._wanted = keys[is_wanted & (keys != self._listed[0])]
        return self.engine.trace(course, None, self)

    def stride(self, held: WorkingSet) -> int:
        """Where solving outweighs checking, check sooner: there is less to undo."""
        solving = 100 * held.size * (min(held.size, self.design.column_cost()) + 20)
        return min(math.ceil(_STRIDE * math.sqrt(self._checking / solving)), LANES - 1)

    def check(self, first: int, end: int, slack: float) -> int:
        """The entry from which these solutions, up to seven, fail to hold over all groups.

        One more lane extrapolates the residual, to find the groups that are about to enter.
        """
        held, count = self._held, end - first
        lambdas = self._lambdas[first - 1 : end - 1]
        residuals = held.derivatives(first, end)[:, :count]
        ahead = self._lambdas[end - 1 : end - 1 + self.stride(held)]
        base_lambda, base = self._base if count < 3 else (lambdas[-3], residuals[:, -3])
        scaled = residuals / (lambdas + slack)
        if len(ahead):
            fall = base_lambda - lambdas[-1]
            reach = min((lambdas[-1] - ahead[-1]) / fall, 4.0) if fall > 0 else 0.0
            forecast = residuals[:, -1] + reach * (residuals[:, -1] - base)
            scaled = np.column_stack((scaled, forecast / (_NEAR * ahead[-1])))
        found = self._search(self._in_lanes(scaled))
        good = min(int(found.lanes[0]), count) if len(found.keys) else count
        if good:
            self._base = lambdas[good - 1], residuals[:, good - 1].copy()
        self._wanted = found.keys if good == count else found.keys[found.lanes < count]
        held.note_check(first, first + good, end, None)
        return first + good

    def shortlist(self) -> Ints:
        """List the wanted groups in the design. Returns all of its columns."""
        design, wanted = self.design, self._wanted
        if len(wanted):
            moves, listed = design.moves, len(design.factor)
            terms = _terms(design, wanted)
            null_scores = design.scores(self._null_residual)[listed:]
            self._held.admit(*terms, null_scores, design.moves > moves)
            self._listed, self._wanted = np.sort(np.append(self._listed, wanted)), wanted[:0]
        return self._held.candidates

    def _search(self, lanes: Floats) -> Found:
        most = _FEWEST + len(self._listed) // 2
        return self._scorer.search(lanes, 1.0, self._tiles, self._allows, self._listed, most)

    def _compete(self, lanes: Floats) -> None:
        """Settle which pairs compete, given the last solution's residual. Here all of them do."""

    def _measure(self, n: int) -> tuple[int, int]:
        """A bound on the columns of all the groups, and their terms. Also times a check."""
        levels = np.minimum(self._layout.levels, n)
        ones, self._checking = np.ones_like(levels), _OVERHEAD
        width, terms = int(levels.sum()), len(levels)
        for tile in self._tiles:
            pairs = sum_over_pairs(tile, ones, ones)
            parts = round(GROUP_WEIGHTS[tile.kind] ** 2)
            width += parts * sum_over_pairs(tile, levels, levels)
            terms += parts * pairs
            self._checking += pairs * (_NANOSECONDS[tile.kind] * n + 10)
        return width, terms

    def _residual(self, entry: int) -> Floats:
        """The loss's derivative in each row at this solution."""
        held, design = self._held, self.design
        slots, beta = slice(held.first, held.size), np.zeros(len(design.factor))
        beta[held.columns[slots]] = held.solutions[entry, slots]
        eta = np.zeros(held.response.rows)
        eta[: design.n] = design.predict(beta) + held.solutions[entry, : held.first].sum()
        held.response.differentiate(eta)
        return eta[: design.n]

    def _in_lanes(self, residuals: Floats) -> Floats:
        """Made to sum to 0, which stands in for centring the columns."""
        lanes: Floats = aligned_zeros(len(residuals), LANES)
        lanes[:, : residuals.shape[1]] = residuals
        lanes -= np.outer(self.design.weights, lanes.sum(axis=0))
        return lanes


def _design(variables: Variables, weights: Floats, width: int, terms: int) -> PairDesign:
    """For groups that have at most `width` columns, in so many terms."""
    if width > _SPARSE_FROM * terms or variables.layout.levels.max() > _MOST_DENSE_LEVELS:
        return SparsePairDesign(variables, weights, width)
    is_large = width * len(weights) >= _COMBINED_FROM
    return (CombinedPairDesign if is_large else DensePairDesign)(variables, weights, width)


def _terms(design: PairDesign, groups: Ints) -> tuple[ElasticNet, Groups]:
    """List these groups in the design, and return their penalty."""
    bounds, rows = design.extend(groups), np.array([[0.0], [0.0], [-np.inf], [np.inf]])
    weights = GROUP_WEIGHTS[design.variables.layout.kinds(groups)]
    return ElasticNet(*rows.repeat(bounds[-1], axis=1)), Groups(bounds, weights)
