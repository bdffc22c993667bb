"""The search of all pairs misses nothing, whatever shortcuts it takes."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pyrglm.designs.pair_variables import Layout
from pyrglm.models.glinternet.solutions import scaling_of
from pyrglm.reference.interactions import InteractionProblem
from pyrglm.solver import pair_candidates, pair_scores
from pyrglm.solver.pair_candidates import Candidates, sum_over_pairs
from pyrglm.solver.pair_scores import PairScorer

LEVELS = np.array([2, 3, 3, 50, 2, 4] + [1] * 12)
LAYOUT = Layout(LEVELS, 6)


@pytest.fixture(autouse=True)
def _small_tiles(monkeypatch):
    monkeypatch.setattr(pair_candidates, "_TILE_ROWS", 5)
    monkeypatch.setattr(pair_candidates, "_TILE_COLUMNS", 7)
    monkeypatch.setattr(pair_scores, "_SIEVE_FROM", 0)


@pytest.mark.parametrize("seed", range(6))
def test_tiles_hold_each_candidate_once(seed):
    rng = np.random.default_rng(seed)
    is_leader, variables = rng.random(18) < seed / 5, np.flatnonzero(rng.random(18) < 0.9)
    tiles = Candidates(LAYOUT, is_leader).tiles(variables)
    keys = [key for tile in tiles for key in LAYOUT.keys(*tile.pairs())]
    pairs = [(a, b) for a, b in combinations(variables, 2) if is_leader[a] or is_leader[b]]
    assert sorted(keys) == [18 * a + b for a, b in pairs]
    cells = sum(sum_over_pairs(tile, LEVELS, LEVELS) for tile in tiles)
    assert cells == sum(LEVELS[a] * LEVELS[b] for a, b in pairs)


@pytest.mark.parametrize("seed", range(8))
def test_it_finds_groups_that_pass_by_less_than_single_precision_can_tell(seed):
    rng, n = np.random.default_rng(seed), 60
    x = np.where(LEVELS > 1, rng.integers(0, LEVELS, (n, 18)), rng.standard_t(2, (n, 18)))
    x[:, 6] = x[:, 7] = np.arange(n) % 2  # whose product is constant
    x[:, 8] = x[:, 6] + 1e-4 * rng.normal(size=n)  # or nearly so
    weights = np.full(n, 1 / n) if seed % 2 else rng.dirichlet(np.ones(n))
    lanes = rng.normal(size=(n, 2)) @ rng.normal(size=(2, 8)) + 0.02 * rng.normal(size=(n, 8))
    lanes = weights[:, None] * (lanes - weights @ lanes)
    blocks = InteractionProblem(x, None, LEVELS, weights=weights).blocks
    keys = np.array([18 * group[0] + group[-1] for group in blocks])
    scores = np.array([np.linalg.norm(block.T @ lanes, axis=0) for block in blocks.values()])
    thresholds = np.sort(scores, axis=0)[-3 - 3 * seed] * (1 - 1e-10)
    passes = scores > thresholds

    scorer = PairScorer(scaling_of(x, weights, LAYOUT, np.arange(18)).variables(x), weights)
    tiles = Candidates(LAYOUT, np.ones(18, bool)).tiles(np.arange(18))
    found = scorer.search(lanes / thresholds, 1.0, tiles, None, np.array([-1]), 1000)
    at, first = passes.any(axis=1).nonzero()[0], passes.argmax(axis=1)
    at = at[keys[at].argsort()]
    order = found.keys.argsort()
    assert_array_equal(found.keys[order], keys[at])
    assert_array_equal(found.lanes[order], first[at])
    assert_allclose(found.scores[order], (scores / thresholds)[at, first[at]], rtol=1e-9)
    few = scorer.search(lanes / thresholds, 1.0, tiles, None, found.keys[:1], 4)
    assert_allclose(few.scores, found.scores[1:5])
