from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

import awkward
import naive
import ushapelet
from ushapelet import metrics, samples
from ushapelet.clustering.consensus.pooling import parting, pooled
from ushapelet.clustering.explanation import best_thresholds
from ushapelet.clustering.kmeans import kmeans
from ushapelet.clustering.valleys import find_valleys
from ushapelet.dataset import as_dataset
from ushapelet.discovery.curves import Curves
from ushapelet.distance.probe import probe_matches
from ushapelet.workers import drain

seeds = st.integers(0, 999)


@awkward.quick
@given(seeds, awkward.lengths)
def test_matches_equal_the_oracle(seed, length):
    data = awkward.make(seed, [awkward.ragged, awkward.flat_tail, awkward.spike])
    windows = Curves.of(as_dataset(data), 0).windows(length)
    queries = np.random.default_rng(seed).normal(size=(19, length))
    found = probe_matches(windows, queries)
    for column, query in enumerate(queries):
        for row, series in enumerate(windows.series):
            (profile,) = naive.profiles([data[series]], query)
            varying = naive.normalised_windows(data[series], length).any(axis=1)
            presence = (np.maximum(1 - profile[varying] ** 2 / 2, 0) ** 4).sum()
            closest = (found.distance[row, column], profile[found.position[row, column]])
            assert closest == pytest.approx((profile.min(),) * 2, abs=1e-3)
            assert found.presence[row, column] == pytest.approx(presence, abs=1e-3)


@awkward.quick
@given(seeds, st.integers(1, 7), st.integers(7, 90), st.integers(1, 5))
def test_kmeans_ends_with_each_point_at_its_nearest_mean(seed, k, count, width):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(count, width))
    labels = kmeans(points, k, rng)
    means = np.array([points[labels == label].mean(axis=0) for label in range(k)])
    np.testing.assert_array_equal(((points[:, None] - means) ** 2).sum(2).argmin(1), labels)


def test_kmeans_finds_many_separate_groups():
    rng, known = np.random.default_rng(0), np.arange(400) % 20
    points = 10 * rng.normal(size=(20, 6))[known] + rng.normal(size=(400, 6)) / 5
    assert metrics.agreement(known, kmeans(points, 20, rng))["ari"] == 1


def test_a_valley_needs_two_groups():
    rng = np.random.default_rng(0)
    single = [rng.normal(size=500), rng.uniform(size=500), rng.lognormal(size=500)]
    double = np.concatenate([rng.normal(size=469), rng.normal(10, size=30), [np.nan]])
    *none, valley = find_valleys(np.array([*single, double]), 0.01)
    assert max(one.evidence for one in none) < 5 < 15 < valley.evidence
    assert (double > valley.threshold).sum() == 30


@awkward.quick
@given(seeds, st.sampled_from([None, False, True]))
def test_best_thresholds_equal_the_oracle(seed, either):
    rng = np.random.default_rng(seed)
    values, (members, so_far) = rng.integers(8, size=(3, 30)) * 1.0, rng.random((2, 30)) < 0.5
    values[0, :4] = np.nan

    def f_measure(holds):
        selected = {None: holds, False: holds & so_far, True: holds | so_far}[either]
        return 2 * (selected & members).sum() / (selected.sum() + members.sum())

    given = None if either is None else so_far
    scores, thresholds, _ = best_thresholds(values, members, np.ones(30), given, bool(either))
    for row, score, threshold in zip(values, scores, thresholds, strict=True):
        assert score == pytest.approx(max(f_measure(row <= t) for t in row[row == row]))
        assert score == pytest.approx(f_measure(row <= threshold))


def test_curves_pool_and_bridge_within_each_series():
    curves = Curves.of(as_dataset([[1, np.nan, 3, 4, np.nan], [np.nan, 2, 4], [7]]), 0)
    np.testing.assert_array_equal(curves.values, [1, 2, 3, 4, np.nan, np.nan, 2, 4, 7])
    np.testing.assert_array_equal(curves.pooled(2).values, [1.5, 3.5, np.nan])
    np.testing.assert_array_equal(curves.differenced().values, [1, 1, 1, np.nan, np.nan, 2])
    np.testing.assert_array_equal(curves.on_grid(2), [[1.5, 3.5], [np.nan, 3], [7, 7]])


@awkward.quick
@given(seeds)
def test_agreement_equals_scikit_learn(seed):
    known, found = np.random.default_rng(seed).integers(-1, 3, size=(2, 40))
    scores = metrics.agreement(known, found)
    assert scores["rand_index"] == pytest.approx(reference.rand_score(known, found))
    assert scores["ari"] == pytest.approx(reference.adjusted_rand_score(known, found))
    assert scores["nmi"] == pytest.approx(reference.normalized_mutual_info_score(known, found))


def test_entropy_and_f_measure_by_hand():
    scores = metrics.agreement(["a", "a", "b", "b", None], [0, 0, 0, 1, 1])
    assert scores["conditional_entropy"] == pytest.approx(0.75 * 0.918296)
    assert scores["f_measure"] == pytest.approx((0.8 + 2 / 3) / 2)


def test_the_odd_series_come_first_with_their_stretches():
    data = samples.hidden_patterns(1500, 100)
    values = np.array(data.series)
    values[5, 50:70] += 1.5 * np.sin(1.5 * np.arange(20))
    values[700, 10:30] = 0
    values[900, 80] += 5
    ranked = drain(ushapelet.unusual(values, data.labels, 3)).ranked
    spans = {odd.series: range(odd.start, odd.start + odd.length) for odd in ranked}
    assert sorted(spans) == [5, 700, 900]
    assert set(spans[5]) & set(range(50, 70)) and set(spans[700]) <= set(range(10, 30))
    assert 80 in spans[900]


@awkward.quick
@given(seeds, st.integers(2, 20), st.integers(1, 70))
def test_parting_equals_the_oracle(seed, count, width):
    rng = np.random.default_rng(seed)
    votes, weights = rng.integers(3, size=(count, width), dtype=np.int32), 0.1 + rng.random(width)
    expected = [np.average(a != b, weights=weights) for a, b in combinations(votes, 2)]
    np.testing.assert_allclose(parting(votes, weights), expected, atol=1e-5)


def test_pooled_votes_keep_a_large_kind_whole_and_give_a_stray_no_cluster():
    rng, kinds = np.random.default_rng(0), np.repeat([0, 1, 2, 3], [80, 12, 12, 1])
    small, halves = kinds > 0, rng.integers(2, size=(40, 105))

    def votes(groupings, strength):
        return SimpleNamespace(groupings=groupings, weights=np.full(40, 1 / 40), strength=strength)

    coarse = votes([small.astype(int)] * 40, 1)
    halved = votes(np.where(small, 2, halves), 1)
    fine = votes(np.where(small, kinds + 1, halves), 2)
    labels = pooled([coarse, halved, fine], 3)
    assert metrics.agreement(kinds[:-1], labels[:-1])["ari"] == 1
    assert labels[-1] in labels[80:-1]
    assert pooled([coarse], 3) is None
