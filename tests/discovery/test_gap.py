import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import awkward
import naive
from ushapelet.dataset import as_dataset
from ushapelet.discovery import screening
from ushapelet.discovery.gap import best_cut, screen_gaps, smallest_side
from ushapelet.distance.signals import Signals
from ushapelet.distance.windows import Windows
from ushapelet.workers import Workers

balances = st.sampled_from([1.5, 5, 20])


@pytest.mark.parametrize(("count", "least"), [(4, 2), (11, 2), (12, 3), (200, 34), (600, 101)])
def test_balance_is_strict(count, least):
    assert smallest_side(count, 5) == least


@awkward.quick
@given(st.integers(0, 999), st.integers(4, 150), st.integers(1, 3), balances)
def test_exact_and_screened_gaps_equal_the_oracle(seed, count, decimals, balance):
    distances = np.random.default_rng(seed).uniform(0.05, 1.9, (count, 32)).round(decimals)
    expected = [naive.gap(column, balance) for column in distances.T]
    cuts = [best_cut(column, balance) for column in distances.T]
    np.testing.assert_allclose([cut.gap if cut else -np.inf for cut in cuts], expected, atol=1e-7)
    block = (1 - distances**2 / 2).astype("f4")
    floors, nobody = np.full(count, -1, "f4"), np.full(32, -1)
    screened = screen_gaps(block, np.ones(32, "f4"), floors, nobody, balance)
    np.testing.assert_allclose(screened, expected, atol=1e-4)


def test_cut_describes_its_sides_and_ignores_missing_distances():
    cut = best_cut(np.array([0, 1.0, np.nan, 0.2, 1.4]), 5)
    assert cut == pytest.approx((0.8, 0.6, 0.1, 0.1, 1.2, 0.2))


@pytest.mark.parametrize("mirror_bytes", [-1, 1 << 20], ids=["one way", "mirrored"])
@pytest.mark.parametrize("trouble", awkward.TROUBLES[1:])
def test_every_candidate_is_swept_once_with_the_right_gap(monkeypatch, trouble, mirror_bytes):
    limits = screening.LIMITS["cpu"]._replace(mirror_bytes=mirror_bytes)
    monkeypatch.setitem(screening.LIMITS, "cpu", limits)
    data = awkward.make(3, [trouble], count=19, size=24)
    windows = Windows(Signals.of(as_dataset(data)), 9)
    results = screening.all_gaps(windows, 5, Workers.create())
    scored = screening.Scored.join(part for part, _ in results)
    expected = naive.gaps(data, 9)
    assert sorted(zip(scored.series, scored.start, strict=True)) == list(expected)
    wanted = [expected[place] for place in zip(scored.series, scored.start, strict=True)]
    # Spikes and steps make many windows alike to within less than the screen resolves.
    slack = 0.004 if trouble in (awkward.spike, awkward.step, awkward.flat_tail) else 2e-4
    assert np.quantile(np.abs(np.maximum(scored.gap, 0) - np.maximum(wanted, 0)), 0.9) < slack


@pytest.mark.parametrize("trouble", [awkward.flat_tail, awkward.gaps, awkward.ragged])
def test_long_comparisons_are_done_in_sections_with_the_same_gaps(monkeypatch, trouble):
    monkeypatch.setattr("ushapelet.distance.windows.SHARD_SAMPLES", 2500)
    windows = Windows(Signals.of(as_dataset(awkward.make(3, [trouble], count=90, size=60))), 9)
    workers = Workers.create()

    def gaps():
        swept = list(screening.sweep_gaps(windows, windows, 0.2, 5, workers))
        series, starts, _ = screening.Scored.join(part for part, _ in swept).take(slice(40))
        return swept + list(screening.probe_gaps(windows, series, starts, 5, workers))

    whole = gaps()
    monkeypatch.setattr(screening, "_LONGEST_UNIT_WORK", 0)
    monkeypatch.setitem(screening.LIMITS, "cpu", screening._Limits(1 << 20, 1e5, 0))
    cut = gaps()
    assert len(cut) > 4 * len(whole)
    assert sum(count for _, count in cut) == pytest.approx(sum(count for _, count in whole))
    joined = (screening.Scored.join(part for part, _ in parts) for parts in (cut, whole))
    np.testing.assert_array_equal(*joined)
