import numpy as np
import pytest
from scipy.sparse import csc_array

from pyrglm.designs import design_for
from pyrglm.designs.orthonormal import orthonormal_design
from pyrglm.designs.sketch import sketch_for
from pyrglm.inputs.groups import read_groups
from tests.memory import peak_bytes

LAYOUTS = [np.ascontiguousarray, np.asfortranarray, csc_array]


def build(x, labels, weights, centred):
    grouping = read_groups(labels, "group", None, x.shape[1])
    inner = design_for(x, weights / weights.sum(), True)
    return orthonormal_design(inner, grouping.order, grouping.bounds, centred)


def awkward(rng, n):
    """Groups, each with its rank when centred and when not."""
    u, pair = rng.uniform(1, 3, n), rng.normal(size=(n, 2))
    return [
        (rng.normal(size=(n, 4)) * [1e-8, 1, 1e8, 3], 4, 4),
        (rng.normal(size=(n, 4)) * (rng.random((n, 4)) < 0.5), 4, 4),
        (u[:, None] ** np.arange(1, 7), 6, 6),
        (np.eye(3)[np.arange(n) % 3], 2, 3),
        (np.column_stack([pair, pair[:, 0], np.full(n, 2.0)]), 2, 3),
        (np.full((n, 2), 7.0), 0, 1),
        (np.zeros((n, 1)), 0, 0),
        (rng.normal(size=(n, 1)), 1, 1),
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("centred", [True, False])
@pytest.mark.parametrize("n", [37, 1300])
def test_groups_are_orthonormal_and_map_back_to_x(layout, centred, n):
    rng = np.random.default_rng(n)
    blocks, *ranks = zip(*awkward(rng, n), strict=True)
    labels = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    shuffle = rng.permutation(len(labels))
    x, weights = np.hstack(blocks)[:, shuffle], rng.random(n) * (rng.random(n) < 0.9)
    design = build(layout(x), labels[shuffle], weights, centred)
    assert design.ranks.tolist() == list(ranks[not centred])

    every, source = np.arange(design.p), design.source
    u = np.column_stack([design.predict(unit) for unit in np.eye(design.p)])
    gram = u.T @ (u * design.weights[:, None])
    for rank, first, end in zip(design.ranks, design.bounds, design.bounds[1:], strict=False):
        expected = np.eye(end - first) * (rank > 0)
        np.testing.assert_allclose(gram[first:end, first:end], expected, atol=1e-8)
    np.testing.assert_allclose(design.gram(every), gram, atol=1e-8 + 10 * design.gram_rounding())
    residuals = rng.normal(size=(n, 8)) * design.weights[:, None]
    np.testing.assert_allclose(
        design.scores(residuals[:, 0].copy()), u.T @ residuals[:, 0], atol=1e-8
    )
    lanes = design.lane_products(residuals, None) + np.outer(design.shift, residuals.sum(axis=0))
    np.testing.assert_allclose(lanes, u.T @ residuals, atol=1e-8)
    some = every[design.bounds[1] : design.bounds[4]]
    few = design.lane_products(residuals, some) + np.outer(
        design.shift[some], residuals.sum(axis=0)
    )
    np.testing.assert_allclose(few, lanes[some], atol=1e-8)

    columns, beta = design.restore(every, np.eye(design.p))
    z = (x[:, source.order] - source.center) * source.factor
    np.testing.assert_allclose(z[:, columns] @ beta.T, u, atol=1e-8)
    tame = design.bounds[3:5]  # the full set of indicators
    shortest = np.linalg.pinv(z[:, 14:17], 1e-10) @ u[:, slice(*tame)]
    np.testing.assert_allclose(beta[slice(*tame), 14:17].T, shortest, atol=1e-10)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_huge_means_neither_hide_nor_invent_a_direction(layout):
    pair = np.random.default_rng(0).normal(size=(50, 2))
    x = np.column_stack([pair, pair @ [0.3, 0.9], pair]) + 1e8
    assert build(layout(x), [1, 1, 1, 2, 2], np.ones(50), True).ranks.tolist() == [2, 2]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_group_may_be_wider_than_x_is_tall(layout):
    x = np.random.default_rng(0).normal(size=(9, 25))
    design = build(layout(x), [0] * 25, np.ones(9), True)
    np.testing.assert_allclose(design.gram(np.arange(design.p)), np.eye(8), atol=1e-12)


def test_a_factor_with_many_levels_stays_sparse():
    n, levels = 40_000, 300
    x = csc_array((np.ones(n), (np.arange(n), np.arange(n) % levels)))
    peak, design = peak_bytes(lambda: build(x, [0] * levels, np.ones(n), True))
    assert design.ranks.tolist() == [levels - 1]
    assert peak < 8 * n * levels / 8


@pytest.mark.parametrize("layout", LAYOUTS[:2])
def test_a_sketch_keeps_within_its_bound(layout):
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 20, 90)
    x = layout(rng.normal(size=(60, 90)) + 2 * rng.normal(size=(60, 20))[:, labels] + 5)
    design, vector = build(x, labels, rng.random(60), True), rng.normal(size=60)
    vector /= np.linalg.norm(vector)
    sketch, rough = sketch_for(design), np.empty(design.p, np.float32)
    sketch.products(vector, rough)
    exact = design.scores(vector * np.sqrt(design.weights))
    assert np.abs(rough - exact).max() <= sketch.error + sketch.rounding < 0.01
