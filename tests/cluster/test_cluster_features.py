"""`cluster_features` follows its definition, also on degenerate columns."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import hadamard
from scipy.sparse import csr_array

from pyrglm import cluster_features
from tests.cluster.cluster_problems import LABELS, correlated, small
from tests.memory import peak_bytes
from validation.cluster_study.design import POPULATIONS, Population
from validation.plain_clustering import plain_history

both_methods = pytest.mark.parametrize("method", ["canonical", "correlation"])


def random_columns(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.choice([8, 25, 90]), rng.integers(2, 45)
    x = correlated(rng, n, rng.integers(0, rng.integers(1, 14), p), rng.choice([0.1, 0.4, 2]))
    if seed % 3 == 0:  # a duplicate, and a column in the span of two others
        x = np.c_[x, -2 * x[:, 0], x[:, 0] + x[:, -1]]
    return x


@pytest.mark.parametrize("seed", range(40))
def test_canonical_history_and_cuts_are_those_of_the_definition(seed):
    x = random_columns(seed)
    (partitions, rho), found = plain_history(x), cluster_features(x)
    assert_allclose(found.rho[: len(rho)], rho, atol=1e-9)
    assert_array_equal(found.rho[len(rho) :], 1)
    assert_array_equal(found.labels, partitions[rho.round(9).argmin()])
    for tau in (0.3, 0.6, 0.9):
        allowed = [labels for labels, top in zip(partitions, rho, strict=True) if top <= tau]
        assert_array_equal(cluster_features(x, tau=tau).labels, allowed[0] if allowed else 0)


@both_methods
@pytest.mark.parametrize("seed", range(8))
def test_the_merges_replay_to_the_labels_and_then_to_one_cluster(method, seed):
    found = cluster_features(random_columns(seed), method)
    firsts = np.arange(len(found.labels))
    for k, (first, second) in enumerate(found.merges):
        if k == found.n_merges:
            assert_array_equal(np.unique(firsts, return_inverse=True)[1], found.labels)
        assert firsts[first] == first < second == firsts[second]
        firsts[firsts == second] = first
    assert not firsts.any()


@pytest.mark.parametrize("seed", range(6))
def test_average_linkage_merges_the_highest_mean_correlation(seed):
    x = correlated(np.random.default_rng(seed), 30, LABELS, 1.0)
    found, sizes = cluster_features(x, "correlation"), abs(np.corrcoef(x.T))
    clusters = {j: [j] for j in range(8)}
    for (first, second), rho in zip(found.merges, found.rho, strict=True):
        pairs = [(a, b) for a in clusters for b in clusters if a < b]
        means = {(a, b): sizes[np.ix_(clusters[a], clusters[b])].mean() for a, b in pairs}
        assert rho == pytest.approx(means[first, second]) == max(means.values())
        clusters[first] += clusters.pop(second)
    assert found.n_merges == 1 + (found.rho[:-1] - found.rho[1:]).argmax()


@both_methods
def test_the_true_clusters_of_model_a_are_found(method):
    found = cluster_features(POPULATIONS["A"].draw(np.random.default_rng(5)), method)
    assert_array_equal(found.labels, np.arange(1000) // 10)
    assert found.condition_numbers.mean() == pytest.approx(12.8, abs=0.5)


@both_methods
@pytest.mark.parametrize("seed", range(4))
def test_order_signs_scales_and_means_change_nothing(method, seed):
    rng, (x, _) = np.random.default_rng(seed), small(seed=seed)
    order, scales = rng.permutation(8), rng.choice([-1, 1], 8) * np.logspace(-8, 8, 8)
    plain = cluster_features(x, method)
    moved = cluster_features(((x + 1e8) * scales)[:, order], method)
    assert_array_equal(moved.labels, pd.factorize(plain.labels[order])[0])
    assert_allclose(moved.rho, plain.rho, atol=1e-7)


def test_sizes_and_condition_numbers():
    x = small()[0]
    found, z = cluster_features(x, tau=0.6), (x - x.mean(axis=0)) / x.std(axis=0)
    assert_array_equal(found.labels, LABELS)
    assert_array_equal(found.sizes, [3, 3, 1, 1])
    assert_allclose(found.condition_numbers, [np.linalg.cond(z[:, r == LABELS]) for r in range(4)])
    assert found.summary().loc[1].tolist() == [3, found.condition_numbers[1], ["V2", "V5", "V8"]]


@both_methods
@pytest.mark.parametrize("store", [np.asarray, csr_array])
def test_duplicates_merge_first_and_constants_stay_apart(method, store):
    x = small()[0]
    x = np.c_[np.full(60, 0.1), x, 3 - x[:, 6], np.zeros(60)]
    found = cluster_features(store(x), method, 0.6)
    assert_array_equal(found.labels, [0, *(LABELS + 1), 4, 5])
    assert (found.merges[0].tolist(), found.rho[0]) == ([7, 9], 1)
    assert_array_equal(np.isinf(found.condition_numbers), [1, 0, 0, 0, 1, 1])
    assert_array_equal(cluster_features(store(x), method, 0).labels, [0, *[1] * 9, 2])


def test_a_cluster_that_spans_the_columns_correlates_fully_with_the_rest():
    x = np.random.default_rng(0).normal(size=(6, 30))
    found = cluster_features(x)
    assert (len(found.rho), found.rho[-20:].min()) == (29, 1)
    assert found.rho[found.n_merges] < 1
    whole = cluster_features(x, tau=0.5)
    assert (whole.n_clusters, whole.condition_numbers[0]) == (1, np.inf)


@both_methods
@pytest.mark.parametrize(
    ("x", "labels"),
    [
        (np.arange(5.0), [0]),
        (np.ones((5, 3)), [0, 1, 2]),
        ([[1, 2, 3]], [0, 1, 2]),
        ([[1, 2], [2, 1], [4, 4]], [0, 1]),
    ],
)
def test_too_little_to_cluster(method, x, labels):
    found = cluster_features(x, method)
    assert_array_equal(found.labels, labels)
    assert f"Clusters: {len(labels)}" in repr(found)


@both_methods
def test_uncorrelated_columns_stay_single(method):
    assert cluster_features(hadamard(8), method).n_clusters == 8


@both_methods
def test_weights_count_rows(method):
    x, weights = small()[0], np.arange(60) % 3
    weighted = cluster_features(x, method, weights=weights)
    repeated = cluster_features(x.repeat(weights, axis=0), method)
    assert_array_equal(weighted.merges, repeated.merges)
    assert_allclose(weighted.rho, repeated.rho)
    assert_allclose(weighted.condition_numbers, repeated.condition_numbers)


def test_many_blocks_of_rows_or_of_correlations():
    rng = np.random.default_rng(0)
    tall = correlated(rng, 40_000, LABELS)
    assert_allclose(cluster_features(tall).rho, plain_history(tall)[1], atol=1e-9)
    wide = rng.normal(size=(20, 700))
    for method in ("canonical", "correlation"):
        top = abs(np.corrcoef(wide.T) - np.eye(700)).max()
        assert cluster_features(wide, method).rho[0] == pytest.approx(top)


def test_wide_x_needs_no_square_matrix():
    x = Population(1, 30, 5000).draw(np.random.default_rng(0))
    assert peak_bytes(lambda: cluster_features(x))[0] < 6 * x.nbytes < 5000**2


@pytest.mark.parametrize(
    ("message", "arguments"),
    [
        ("Did you mean 'canonical'", {"method": "canon"}),
        ("tau must be from 0 to 1", {"tau": 1.5}),
    ],
)
def test_bad_arguments_are_named(message, arguments):
    with pytest.raises((TypeError, ValueError), match=message):
        cluster_features(**{"x": small()[0]} | arguments)
