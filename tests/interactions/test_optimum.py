"""`glinternet` reaches the optimum over all pairs, in every storage and by every screen."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyrglm
from pyrglm.designs import pair_design
from pyrglm.reference.interactions import InteractionProblem
from pyrglm.solver import pair_candidates, pair_scores, pair_screen
from tests.interactions.problems import LEVELS, SHORT, column_pairs, reference_kkt, small
from tests.memory import peak_bytes
from validation.differential.call import without
from validation.differential.group_models import glinternet_call


def assert_optimal(seed):
    call = glinternet_call(seed, ("gaussian", "binomial", "poisson"))  # Cox would compile more
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Class .* has only")
        fit = call.fit()
        checked = fit.verify(**call.data)
    options = without(call.options, "num_levels", "family", "n_lambda", "lambda_", "num_to_find")
    assert checked.kkt.max() <= 1e-6
    assert reference_kkt(fit, **call.data, **options) <= 1e-6
    assert_allclose(fit.obj_value, checked.objective, rtol=1e-7, atol=1e-8)
    return fit


def test_random_problems_are_optimal_and_strongly_hierarchical():
    fits = [assert_optimal(seed) for seed in range(24)]
    assert sum(bool(column_pairs(fit, -1)) for fit in fits) >= 20
    for coef in (fit.coef(k) for fit in fits for k in range(len(fit.lambda_))):
        mains = {
            kind: {j for j, value in zip(positions, values, strict=True) if np.any(value)}
            for kind, positions, values in zip(
                ("cat", "cont"), coef.main_effects, coef.main_effects_coef, strict=True
            )
        }
        catcat, contcont, catcont = coef.interactions
        assert {*catcat.ravel(), *catcont[:, 0]} <= mains["cat"]
        assert {*contcont.ravel(), *catcont[:, 1]} <= mains["cont"]


@pytest.mark.parametrize("storage", ["_SPARSE_FROM", "_COMBINED_FROM"])
@pytest.mark.parametrize("seed", range(24, 32))
def test_the_ways_of_large_problems_are_optimal_too(storage, seed, monkeypatch):
    monkeypatch.setattr(pair_screen, storage, 0)
    monkeypatch.setattr(pair_design, "_FIRST_ROOM", 500)  # so that the storage has to move
    monkeypatch.setattr(pair_scores, "_SIEVE_FROM", 0)
    monkeypatch.setattr(pair_candidates, "_TILE_ROWS", 5)
    monkeypatch.setattr(pair_candidates, "_TILE_COLUMNS", 3)
    assert_optimal(seed)


@pytest.mark.parametrize(
    ("n", "levels"), [(160, [1, 3, 2] * 12), (4500, [1, 2, 3] * 2), (120, [60, 40, 1, 1, 2, 1])]
)
def test_wide_tall_and_many_levels(n, levels):
    x, y = small("binomial" if n > 1000 else "gaussian", n, levels)
    family = "binomial" if n > 1000 else "gaussian"
    fit = pyrglm.glinternet(x, y, levels, family=family, n_lambda=15)
    assert fit.verify(x, y).kkt.max() <= 1e-6


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson", "cox"])
def test_agreement_with_cvxpy(family):
    x, y = small(family, 40)
    x, levels, weights = x[:, :4], LEVELS[:4], np.arange(40) % 3
    options = {"family": family, "weights": weights}
    fit = pyrglm.glinternet(x, y, levels, n_lambda=3, lambda_min_ratio=0.2, **options)
    exact = pyrglm.reference.glinternet(x, y, levels, lambda_=fit.lambda_[1:], **options)
    gap = (fit.predict(x, "link")[:, 1:] - exact.link)[weights > 0]
    assert np.abs(gap - gap[0] * (family == "cox")).max() < 2e-5
    assert_allclose(fit.obj_value[1:], exact.obj_value, rtol=1e-7)
    assert_allclose(fit.obj_value, fit.verify(x, y).objective, rtol=1e-7)
    pairs = {frozenset(g) for g, norms in exact.norms.items() if len(g) == 2 and norms[-1] > 1e-5}
    assert column_pairs(fit, -1) == pairs
    assert fit.verify(x, y).kkt.max() <= 1e-6


def test_the_path_starts_at_the_largest_score_even_if_a_pair_has_it():
    x, _ = small()
    y = (x[:, 0] - 1) * (x[:, 2] - 1)
    fit = pyrglm.glinternet(x, y, LEVELS, **SHORT)
    assert_allclose(fit.lambda_[0], InteractionProblem(x, y, LEVELS).terms.lambda_max())
    assert_allclose(fit.lambda_ / fit.lambda_[0], np.geomspace(1, 0.05, 8))
    assert len(fit.betahat[0]) == 1
    assert column_pairs(fit, 1) == {frozenset((0, 2))}


def test_a_row_of_weight_2_is_two_rows():
    (x, y), weights = small(), np.arange(80) % 3
    weighted = pyrglm.glinternet(x, y, LEVELS, weights=weights, **SHORT)
    repeated = pyrglm.glinternet(x.repeat(weights, 0), y.repeat(weights), LEVELS, **SHORT)
    assert_allclose(weighted.lambda_, repeated.lambda_)
    assert_allclose(weighted.fitted, repeated.predict(x), atol=1e-5)


def test_restrictions_keep_other_pairs_out():
    x, y = small()
    led = pyrglm.glinternet(x, y, LEVELS, interaction_candidates=[2], **SHORT)
    assert column_pairs(led, -1)
    assert all(2 in pair for pair in column_pairs(led, -1))
    mains = pyrglm.glinternet(x, y, LEVELS, interaction_candidates=[], **SHORT)
    assert not column_pairs(mains, -1)
    listed = pyrglm.glinternet(x, y, LEVELS, interaction_pairs=[[4, 2]], screen_limit=1, **SHORT)
    assert column_pairs(listed, -1) == {frozenset((2, 4))}


def test_screen_limit_solves_each_lambda_over_the_pairs_that_it_picks():
    levels = np.tile(LEVELS, 2)
    x, y = small(levels=levels)
    fit = pyrglm.glinternet(x, y, levels, screen_limit=2, n_lambda=8, lambda_min_ratio=0.2)
    blocks = InteractionProblem(x, y, levels).blocks
    for k in (1, 2):  # later, the active main effects tie
        scores = [np.linalg.norm((y - fit.fitted[:, k - 1]) @ blocks[j,]) for j in range(12)]
        top = set(np.argsort(scores)[-2:]).union(*column_pairs(fit, k - 1))
        pairs = [
            (a, b)
            for a in range(12)
            for b in range(a)
            if len(top & {a, b}) > ((levels[a] == 1) != (levels[b] == 1))
        ]
        lambdas = fit.lambda_[[0, k]]
        exact = pyrglm.glinternet(x, y, levels, lambda_=lambdas, interaction_pairs=pairs)
        assert_allclose(fit.fitted[:, k], exact.fitted[:, 1], atol=1e-5)
    assert fit.verify(x, y).kkt.max() > 1e-3
    unlimited = pyrglm.glinternet(x, y, levels, screen_limit=12, **SHORT)
    assert_array_equal(unlimited.fitted, pyrglm.glinternet(x, y, levels, **SHORT).fitted)


def test_verify_finds_a_missing_pair_of_each_kind_and_other_data():
    x, y = small()
    every = [(a, b) for a in range(6) for b in range(a + 1, 6)]
    full = pyrglm.glinternet(x, y, LEVELS, **SHORT)
    for missing in ((0, 1), (2, 4), (3, 5)):
        pairs = [pair for pair in every if pair != missing]
        fit = pyrglm.glinternet(x, y, LEVELS, lambda_=full.lambda_, interaction_pairs=pairs)
        fit.__dict__["_candidates"] = full._candidates
        assert_allclose(fit.verify(x, y).kkt.max(), reference_kkt(fit, x, y), rtol=1e-6)
        assert fit.verify(x, y).kkt.max() > 0.1
    assert full.verify(x, y + 1e-3).kkt.min() > 1e-4
    assert full.verify(x, y[::-1]).kkt[1:].min() > 0.1


def test_a_million_pairs_need_neither_a_heuristic_nor_much_memory():
    levels = np.ones(1500, int)
    x, y = small(n=150, levels=levels)
    peak, fit = peak_bytes(lambda: pyrglm.glinternet(x, y, 1, n_lambda=20, num_to_find=4))
    assert peak < 60e6  # the expanded matrix would take 4 GB
    assert fit.verify(x, y).kkt.max() <= 1e-6
