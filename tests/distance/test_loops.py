import pickle

import numpy as np
import pytest
from hypothesis import given

import awkward
import naive
from ushapelet.dataset import as_dataset
from ushapelet.distance import windows as windows_module
from ushapelet.distance.matching import match
from ushapelet.distance.packing import INVERSE_NORM
from ushapelet.distance.probe import probe_distances
from ushapelet.distance.signals import Signals
from ushapelet.distance.sweep import sweep_all
from ushapelet.distance.vectors import LANES
from ushapelet.distance.windows import Windows, draw_candidates
from ushapelet.workers import Workers

WORKERS = Workers.create()


def windows_of(data, length):
    return Windows(Signals.of(as_dataset(data)), length)


def candidates_of(windows):
    series, starts = draw_candidates(windows, 10**6, np.random.default_rng(0))
    return sorted(zip(series.tolist(), starts.tolist(), strict=True))


def some_queries(data, length):
    return [data[s][t : t + length] for s, t in naive.candidates(data, length)[::17]]


@awkward.quick
@given(awkward.data_sets, awkward.lengths)
def test_candidates_are_the_whole_varying_windows(data, length):
    assert candidates_of(windows_of(data, length)) == naive.candidates(data, length)


@awkward.quick
@given(awkward.data_sets, awkward.lengths)
def test_match_equals_the_oracle(data, length):
    windows = windows_of(data, length)
    for query in some_queries(data, length):
        distances, positions = match(windows, query, WORKERS)
        np.testing.assert_allclose(distances, naive.orderline(data, query), atol=1e-8)
        at = [p[k] if k >= 0 else np.nan for p, k in zip(naive.profiles(data, query), positions)]  # noqa: B905
        np.testing.assert_allclose(distances, at, atol=1e-8)


@awkward.quick
@given(awkward.data_sets, awkward.lengths)
def test_probe_equals_the_oracle(data, length):
    windows, queries = windows_of(data, length), some_queries(data, length)
    expected = np.array([naive.orderline(data, query)[windows.series] for query in queries])
    found = probe_distances(windows, np.array(queries))
    np.testing.assert_allclose(found**2, expected**2, atol=2e-5)


@pytest.mark.parametrize("troubles", [(), (awkward.spike, awkward.step), (awkward.fading,)])
def test_sweep_stays_accurate_over_many_tiles_and_pieces(troubles):
    data, length = awkward.make(1, troubles, count=5, size=1300), 20
    windows = windows_of(data, length)
    pack = windows.pack(0)
    group = pack.group(0)
    block = sweep_all(windows, group).block
    correlations = block.reshape(len(data), -1, LANES) * group.terms[:, INVERSE_NORM]
    for lane in np.flatnonzero(group.windows[0]):
        for row in range(0, group.windows[0, lane], 23):
            query = data[group.series[0, lane]][group.start[0, lane] + row :][:length]
            expected = 1 - naive.orderline(data, query) ** 2 / 2
            np.testing.assert_allclose(correlations[:, row, lane], expected, atol=2e-4)


def test_flat_is_at_one_from_anything_and_the_first_of_equal_matches_is_reported():
    wave = np.tile([0.0, 1, 3, 2], 5)
    distances, positions = match(windows_of([wave, np.full(9, 7.0), [1, 2]], 4), wave[1:5], WORKERS)
    np.testing.assert_allclose(distances, [0, 1, np.nan], atol=1e-12)
    assert positions.tolist() == [1, 0, -1]


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_rounding_dust_is_flat_at_any_scale(scale):
    rng = np.random.default_rng(0)
    dusty = np.concatenate([rng.normal(size=30), 1e-16 * rng.normal(size=30)]) * scale
    jittery = (0.1 + np.arange(40.0)) - np.arange(40.0) + 100
    assert candidates_of(windows_of([dusty, jittery * scale], 8)) == [(0, t) for t in range(30)]


def test_shards_past_the_memory_budget_give_the_same_distances(monkeypatch):
    monkeypatch.setattr(windows_module, "SHARD_SAMPLES", 70)
    monkeypatch.setattr(windows_module, "KEPT_SHARDS", 2)
    data = awkward.make(2, [awkward.flat_tail, awkward.gaps])
    windows, (query, *_) = windows_of(data, 8), some_queries(data, 8)
    assert len(windows.shards) > 4
    for copy in (windows, pickle.loads(pickle.dumps(windows))):
        distances, _ = match(copy, query, WORKERS)
        np.testing.assert_allclose(distances, naive.orderline(data, query), atol=1e-9)
