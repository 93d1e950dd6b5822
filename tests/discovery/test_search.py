import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given

import awkward
import naive
import ushapelet
from ushapelet import InputError, samples
from ushapelet.discovery.lengths import ladder
from ushapelet.workers import drain


def run(*args, **options):
    return drain(ushapelet.search(*args, **options))


def outline(snapshot):
    shapelets = [snapshot.best, *snapshot.runners_up] if snapshot.best else []
    return [(s.candidate, s.gap) for s in shapelets], snapshot.progress, snapshot.scored


@pytest.fixture(scope="module")
def trace():
    return samples.load("trace")


def check_against_oracle(data, length):
    expected = max(naive.gaps(data, length).values())
    result = run(data, length, "exact")
    assert result.proven
    assert (result.best.gap if result.best else 0) == pytest.approx(max(expected, 0), abs=1e-3)
    for shapelet in filter(None, [result.best, *result.runners_up]):
        values = data[shapelet.series][shapelet.start :][:length]
        np.testing.assert_array_equal(shapelet.values, values)
        np.testing.assert_allclose(shapelet.orderline, naive.orderline(data, values), atol=1e-6)
        assert shapelet.gap == pytest.approx(naive.gap(shapelet.orderline), abs=1e-6)


@awkward.quick
@given(awkward.data_sets, awkward.lengths)
def test_exact_search_equals_the_oracle(data, length):
    assume(len({series for series, _ in naive.candidates(data, length)}) >= 4)
    check_against_oracle(data, length)


@pytest.mark.parametrize("trouble", awkward.TROUBLES)
def test_exact_search_equals_the_oracle_under_each_trouble(trouble):
    check_against_oracle(awkward.make(7, [trouble]), 8)


@pytest.mark.parametrize("strategy", ["exact", "auto"])
def test_trace_has_the_papers_gap_and_one_whole_class(trace, strategy):
    result = run(trace, 50, strategy)
    assert result.best.gap == pytest.approx(0.753, abs=5e-4)
    assert pd.Series(trace.labels[result.best.members]).value_counts().tolist() == [50]
    assert result.verdict == "Proven best at length 50, with sides less than 5 to 1 in size."


def test_runners_up_are_other_shapes(trace):
    result = run(trace, 50, "exact")
    shapelets = [result.best, *result.runners_up]
    assert len(shapelets) == 6
    assert all(a.gap >= b.gap for a, b in pairwise(shapelets))
    for rank, later in enumerate(shapelets):
        for earlier in shapelets[:rank]:
            overlap = abs(earlier.positions[later.series] - later.start) < 50
            assert not (overlap and later.series in earlier.members)


def test_snapshots_only_improve_and_each_is_usable(trace):
    snapshots = list(ushapelet.search(trace, 50, random_state=1))
    gaps = [s.best.gap for s in snapshots if s.best]
    assert gaps == sorted(gaps) and gaps[0] < gaps[-1]
    assert all(a.progress <= b.progress for a, b in pairwise(snapshots))
    assert [s.done for s in snapshots].index(True) == len(snapshots) - 1
    early = next(s for s in snapshots if s.best)
    assert not early.proven and early.verdict.startswith("Not proven best")
    np.testing.assert_allclose(
        early.best.orderline, naive.orderline(trace.series, early.best.values), atol=1e-6
    )


@pytest.mark.parametrize("options", [{"strategy": "sush"}, {"strategy": "exact"}, {"effort": 1e-3}])
def test_threads_do_not_change_any_snapshot(options):
    data = samples.hidden_patterns(300, 80)
    one, two = (list(ushapelet.search(data, [12, 20], n_jobs=n, **options)) for n in (1, 2))
    assert list(map(outline, one)) == list(map(outline, two))


def test_other_processes_give_the_same_result():
    data = awkward.make(0, count=40)
    expected = outline(run(data, 8))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        assert outline(run(data, 8, executor=executor)) == expected


def test_closing_a_search_drops_its_work(trace):
    class Counting(ThreadPoolExecutor):
        submitted = 0

        def submit(self, *args):
            self.submitted += 1
            return super().submit(*args)

    with Counting(1) as executor:
        snapshots = ushapelet.search(trace, 50, "exact", executor=executor, n_jobs=1)
        next(s for s in snapshots if s.best)
        snapshots.close()
    assert executor.submitted < 12


def test_racing_many_series_comes_close_to_the_exact_gap():
    data = samples.hidden_patterns(1200, 60, pattern_length=20)
    raced, exact = run(data, 20, effort=2e-3), run(data, 20, "exact")
    assert not raced.proven
    assert raced.best.gap > 0.97 * exact.best.gap
    assert len(set(data.labels[raced.best.members])) == 1


@pytest.mark.parametrize("noise", ["white", "random walk"])
def test_the_ladder_finds_a_length_near_the_patterns(noise):
    data = samples.hidden_patterns(60, 240, 2, noise=noise, pattern_length=40)
    result = run(data)
    assert 20 <= result.best.length <= 70
    assert len(set(data.labels[result.best.members])) == 1
    assert tuple(best.length for best in result.by_length) == result.lengths


@pytest.mark.parametrize("sizes", [[3] * 4, [15] * 9, [275] * 9, [10**6] * 5, [5, 9, 400, 900, 0]])
def test_the_ladder_fits_the_series(sizes):
    lengths = ladder(np.array(sizes))
    assert 1 <= len(lengths) <= 10
    assert 3 <= lengths[0] <= lengths[-1] <= sorted(sizes)[-4]


def test_ties_go_to_the_first_series_and_start():
    wave, other = np.tile([0.0, 2, 1, 5, 3], 6), np.tile([0.0, 1], 15)
    best = run([wave * 3, other, wave, other, wave + 1, other], 10, "exact").best
    gaps = naive.gaps([wave, other] * 3, 10)
    assert best.candidate[:2] == next(p for p in gaps if gaps[p] > max(gaps.values()) - 1e-9)


def test_a_pattern_in_the_second_channel_is_found():
    planted = samples.hidden_patterns(40, 100, 2, background=0)
    noise = np.random.default_rng(0).normal(size=(40, 100))
    best = run(np.stack([noise, planted.series], axis=2), 20).best
    assert best.channel == 1
    assert len(set(planted.labels[best.members])) == 1


def test_series_without_a_whole_window_are_reported():
    data = [*awkward.make(0), np.arange(5.0), np.full(40, np.nan)]
    assert run(data, 8).best.skipped.tolist() == [11, 12]


def test_identical_series_have_no_u_shapelet():
    result = run(np.tile(np.sin(np.arange(50.0)), (8, 1)), 10)
    assert result.best is None
    assert result.verdict.startswith("No u-shapelet divides these series")


def test_a_duration_is_a_length():
    data = ushapelet.Dataset.from_series(awkward.make(0), time=ushapelet.TimeBase(0.025))
    assert run(data, "200 ms").lengths == (8,)


def test_score_gives_any_stretch_its_orderline():
    data = awkward.make(0)
    shapelet = ushapelet.score(data, 3, 5, 9)
    np.testing.assert_allclose(shapelet.orderline, naive.orderline(data, data[3][5:14]), atol=1e-9)
    data[3][5:14], data[4][6] = 1.0, np.nan
    for series, start, cause in [(3, 5, "flat"), (4, 5, "missing"), (0, 35, "start")]:
        with pytest.raises(InputError, match=cause):
            ushapelet.score(data, series, start, 9)


def test_survey_places_and_scores_candidates(trace):
    best = run(trace, 35).best
    found = drain(ushapelet.survey(trace, best))
    assert (found.series[0], found.start[0]) == (best.series, best.start)
    assert set(found.kind) == {"good", "stop-word", "outlier"}
    assert found.good_enough.sum() > 10 and (found.rand_index[found.good_enough] == 1).all()
    assert found.gap[found.good_enough].min() >= found.gap[~found.same_split].max()
    for k in (0, 500, 1999):
        expected = ushapelet.score(trace, found.series[k], found.start[k], 35).gap
        assert found.gap[k] == pytest.approx(expected, abs=1e-3)


NOISE = np.random.default_rng(0).normal(size=(6, 30))


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ([], {}, "no values"),
        (np.empty((5, 0)), {}, "no values"),
        ("beats.csv", {}, "ushapelet.load"),
        ([["a", "b"]] * 5, {}, "real numbers"),
        (np.where(NOISE > 2, np.inf, NOISE) * np.r_[np.inf, np.ones(29)], {}, "infinite"),
        (NOISE[:3], {}, "only 3 series"),
        (NOISE[0], {}, "Cut the recording"),
        (NOISE, {"length": 31}, "length of 30 or less"),
        (NOISE, {"length": 2}, "too short"),
        (NOISE, {"length": 7.5}, "whole number"),
        (NOISE, {"length": "2 s"}, "no sampling rate"),
        (NOISE, {"strategy": "fast"}, "auto, sush, exact"),
        (NOISE, {"balance": 1}, "above 1"),
        (NOISE, {"n_jobs": 0}, "threads"),
        (np.ones((6, 30)), {}, "flat"),
        (np.where(np.arange(30) % 5 == 1, np.nan, NOISE), {"length": 8}, "missing value"),
    ],
)
def test_bad_input_names_its_cause(data, options, cause):
    with pytest.raises(InputError, match=cause):
        run(data, **options)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_unit_of_the_values_changes_nothing(unit):
    values = np.array(samples.hidden_patterns(30, 60).series)
    usual, scaled = run(values, 12).best, run(values * unit, 12).best
    assert scaled.candidate == usual.candidate
    np.testing.assert_allclose(scaled.orderline, usual.orderline, atol=1e-9)


def test_a_race_over_many_shards_comes_close_to_the_exact_gap(monkeypatch):
    data = samples.hidden_patterns(1200, 60, pattern_length=20)
    exact = run(data, 20, "exact")
    monkeypatch.setattr("ushapelet.distance.windows.SHARD_SAMPLES", 3000)
    monkeypatch.setattr("ushapelet.discovery.screening._LONGEST_UNIT_WORK", 1e6)
    monkeypatch.setattr("ushapelet.discovery.search.OPENING_WORK", 1e6)
    one, two = (list(ushapelet.search(data, 20, effort=2e-3, n_jobs=n)) for n in (1, 2))
    assert list(map(outline, one)) == list(map(outline, two))
    assert all(a.progress <= b.progress for a, b in pairwise(one))
    assert one[-1].best.gap > 0.97 * exact.best.gap


def test_the_verdict_on_noise_says_that_noise_has_a_best_too():
    noise = np.random.default_rng(0).normal(size=(100, 60))
    assert "Noise can give such a gap" in drain(ushapelet.search(noise, 20)).verdict
