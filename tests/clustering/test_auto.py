import pickle
import tracemalloc
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import awkward
import ushapelet
from ushapelet import Dataset, InputError, TimeBase, UShapeletClustering, prepare, samples
from ushapelet.clustering import auto, edits
from ushapelet.clustering.background.peeling import within_budget
from ushapelet.clustering.background.templates import _kinds
from ushapelet.clustering.measures import Covariate, Level, Shape, describe_span
from ushapelet.discovery.curves import Curves
from ushapelet.workers import drain


def run(*args, **options):
    return drain(ushapelet.cluster(*args, **options))


def ari(known, result):
    return ushapelet.metrics.agreement(known, result.labels)["ari"]


@pytest.fixture(scope="module")
def trace():
    data = samples.load("trace")
    return data, list(ushapelet.cluster(data))


def test_trace_needs_no_parameters(trace):
    data, (*_, result) = trace
    assert ari(data.labels, result) == 1
    assert result.note.startswith("4 clusters.")
    assert max(result.agreement) > 4


def test_snapshots_stream_labels_before_the_result(trace):
    _, snapshots = trace
    assert all(a.progress <= b.progress for a, b in pairwise(snapshots))
    assert [s.done for s in snapshots].index(True) == len(snapshots) - 1
    assert snapshots[-2].n_clusters == 4


def test_explanations_are_real_subsequences_and_their_figures_are_true(trace):
    data, (*_, result) = trace
    for explanation in result.explanations:
        shapelet, members = explanation.shapelet, result.labels == explanation.cluster
        source = data.series[shapelet.series]
        np.testing.assert_array_equal(shapelet.values, source[shapelet.start :][: shapelet.length])
        assert members[shapelet.series]
        holds = [
            c.holds(c.measure.measure(data, auto.Workers.create())) for c in explanation.conditions
        ]
        selected = (np.any if explanation.either else np.all)(holds, axis=0)
        assert explanation.precision == members[selected].mean()
        assert explanation.recall == selected[members].mean() > 0.95


@pytest.mark.parametrize("noise", ["white", "random walk"])
@pytest.mark.parametrize("share", [0, 0.85])
def test_planted_classes_are_found_and_background_is_left(noise, share):
    data = samples.hidden_patterns(200, 120, 2, background=share, noise=noise)
    result = run(data)
    assert result.n_clusters == 2
    assert ari(data.labels, result) > 0.9
    np.testing.assert_array_equal(result.model.assign(data).labels, result.labels)


@pytest.mark.parametrize(("count", "unmatched"), [(1, True), (2, True), (3, False), (5, False)])
def test_a_given_number_is_honoured_with_background(count, unmatched):
    labels = run(samples.hidden_patterns(90, 100, 2, background=0.4), count).labels
    assert set(labels) == set(range(-unmatched, count))


NOISES = {
    "white": lambda noise: noise,
    "walk": lambda noise: noise.cumsum(1),
    "one shape": lambda noise: noise + 3 * np.sin(np.arange(100) / 7),
    "on and off": lambda noise: noise > 0,
    "counts": lambda noise: np.maximum(noise, 0).round(),
    "walk of whole steps": lambda noise: np.sign(noise).cumsum(1),
}


@pytest.mark.parametrize("kind", NOISES)
def test_noise_has_no_clusters(kind):
    result = run(NOISES[kind](np.random.default_rng(1).normal(size=(80, 100))))
    assert (result.labels == -1).all()
    assert result.note.startswith("No cluster structure found")


def test_identical_series_get_a_clear_answer():
    same = np.tile(np.sin(np.arange(60.0) / 3), (20, 1))
    result = run(same)
    assert (result.labels == 0).all() and "all alike" in result.note
    with pytest.raises(InputError, match="do not differ"):
        run(same, 2)
    with pytest.raises(InputError, match="20 series cannot form 21"):
        run(same, 21)
    with pytest.raises(InputError, match="Only 2 of the series differ"):
        run(np.vstack([same, same**2]), 3)


def days():
    """Four kinds: a morning or an evening peak, at a low or a high level."""
    rng, hours = np.random.default_rng(0), np.arange(96) / 4
    late, high = np.arange(80) % 2, np.arange(80) // 2 % 2
    peak = np.exp(-((hours - 8 - 8 * late[:, None]) ** 2))
    values = (peak + 0.05 * rng.normal(size=(80, 96))) + 4 * high[:, None]
    starts = {"start": pd.Series(pd.date_range("2024-01-01", periods=80))}
    return Dataset.from_series(values, time=TimeBase(900), columns=starts), late, high


def test_what_matters_decides():
    data, late, high = days()
    assert ari(high, run(data, 2, matters="level")) == 1
    assert ari(late, run(data, 2, matters="timing")) == 1
    assert ari(2 * late + high, run(data, 4)) == 1


@pytest.mark.parametrize("seed", range(4))
def test_two_levels_are_not_outvoted_by_shapes_that_vary_at_random(seed):
    rng, high = np.random.default_rng(seed), np.arange(150) % 2
    waves = 3 * rng.normal(size=(150, 3)) @ np.sin(np.outer([1, 2, 3], np.linspace(0, 6, 80)))
    values = waves + rng.normal(size=(150, 80)) + (4 * high + rng.normal(size=150))[:, np.newaxis]
    assert ari(high, run(values, 2, "consensus", random_state=seed)) > 0.8


def test_a_level_is_explained_in_clock_time():
    data, _, _ = days()
    values = np.random.default_rng(0).normal(size=(80, 96))
    values[::2, 4:20] += 3
    data = Dataset.from_series(values, time=data.time, columns={"start": data.table["start"]})
    result = run(data, 2, matters=["level", "timing"])
    explanation = result.explanations[result.labels[0]]
    assert explanation.conditions[0].measure == Level(0, 1, 5)
    assert explanation.sentence(data).startswith("Is high from 01:00 to 05:00")


def test_a_rare_shape_gets_its_own_cluster():
    data = samples.cylinder_bell_funnel(240, 100, noise=0.5)
    values, known = np.array(data.series), data.labels.copy()
    values[:10] = 3 * np.sin(np.arange(100) / 2) + np.random.default_rng(0).normal(size=(10, 100))
    known[:10] = "wave"
    result = run(values)
    assert np.flatnonzero(result.labels == result.labels[0]).tolist() == list(range(10))
    assert ari(known, result) > 0.8


def test_a_covariate_sets_a_few_series_apart():
    rng = np.random.default_rng(0)
    interval = np.where(np.arange(300) < 12, 0.6, 1) + 0.02 * rng.normal(size=300)
    data = Dataset.from_series(rng.normal(size=(300, 40)), columns={"interval": interval})
    result = run(data)
    assert ari(np.arange(300) < 12, result) == 1
    assert result.explanations[result.labels[0]].conditions[0].measure == Covariate("interval")
    with pytest.raises(InputError, match="interval"):
        result.model.assign(data.series)


@pytest.mark.parametrize("count", [None, 2])
def test_early_beats_outrank_a_weak_division_of_the_others(count):
    rng, early = np.random.default_rng(0), np.arange(300) < 12
    bends = rng.normal(size=(300, 8)) @ np.sin(np.outer(np.arange(1, 9), np.linspace(0, 9, 60)))
    interval = np.where(early, 0.6, 1) + 0.02 * rng.normal(size=300)
    result = run(Dataset.from_series(bends, columns={"interval": interval}), count)
    np.testing.assert_array_equal(result.labels, early)
    assert result.aspects["covariates"] == 1
    assert result.places[:, 0].std() > 0
    assert [one.faithfulness for one in result.explanations] == [1, 1]
    assert result.places[early, 1].max() < result.places[~early, 1].min()


def test_a_small_kind_is_set_apart_before_a_large_one_is_halved():
    data = samples.load("trace")
    kinds = [np.flatnonzero(data.labels == label) for label in np.unique(data.labels)]
    data = data.take(np.concatenate([kinds[2], kinds[0][:8], kinds[3][:10]]))
    assert ari(data.labels, run(data, 3, "consensus")) == 1


def test_short_series_that_are_smooth_in_different_places_have_structure():
    rng, known = np.random.default_rng(0), np.arange(150) % 3
    values = rng.random((150, 3, 5))
    values[np.arange(150), known] = rng.random((150, 1)) + 0.03 * rng.normal(size=(150, 5))
    table = ushapelet.metrics.confusion(known, run(values.reshape(150, 15)).labels)
    assert table.max(axis=0).sum() > 0.75 * 150


@pytest.mark.parametrize("size", [12, 20, 31, 45])
def test_short_random_walks_have_no_clusters(size):
    assert run(np.random.default_rng(size).normal(size=(200, size)).cumsum(1)).n_clusters == 0


def test_related_channels_of_noise_have_no_clusters():
    rng = np.random.default_rng(0)
    assert run(rng.normal(size=(60, 50, 1)) + 0.3 * rng.normal(size=(60, 50, 4))).n_clusters == 0


def test_faint_signs_in_many_channels_are_structure():
    rng, known = np.random.default_rng(0), np.arange(60) % 2
    courses = np.sin(np.arange(40)[:, None] / 8 + rng.uniform(0, 6, (2, 1, 6)))
    assert ari(known, run(0.7 * courses[known] + rng.normal(size=(60, 40, 6)))) > 0.9


def test_a_series_of_an_unknown_kind_is_a_toss_up(trace):
    data, (*_, result) = trace
    strangers = np.sin(np.outer([0.3, 0.5, 0.8], np.arange(275)))
    assert result.model.assign(strangers).confidence.max() < 0.55 < np.median(result.confidence)
    with pytest.raises(InputError, match="single sample"):
        result.model.assign(data.series[0][:, np.newaxis])


def test_a_pattern_in_the_second_channel_is_found_and_named():
    planted = samples.hidden_patterns(90, 100, 2, background=0.3)
    noise = np.random.default_rng(0).normal(size=(90, 100))
    data = Dataset.from_series(np.stack([noise, planted.series], axis=2), channels=["x", "y"])
    result = run(data)
    assert ari(planted.labels, result) > 0.9
    assert all(" in y " in one.sentence(data) for one in result.explanations)


def test_labels_threads_and_units_change_nothing():
    data = samples.cylinder_bell_funnel(60, 64)
    expected = run(data, n_jobs=1).labels
    for same in (data.series, [series * 2.0**-30 for series in data.series]):
        np.testing.assert_array_equal(run(same, n_jobs=2).labels, expected)


def test_series_beyond_the_panel_are_assigned_by_the_model(monkeypatch):
    monkeypatch.setattr(auto, "PANEL", 90)
    data = samples.cylinder_bell_funnel(400, 64, noise=0.5)
    assert ari(data.labels, run(data, 3, "consensus")) > 0.9


@settings(awkward.quick, max_examples=12)
@given(awkward.data_sets, st.sampled_from([None, 2, 4]), st.sampled_from(["auto", "consensus"]))
def test_awkward_series_are_clustered_and_predicted_alike(data, count, method):
    model = UShapeletClustering(count, method).fit(data)
    assert count in (None, len(set(model.labels_) - {-1}))
    assert ((model.confidence_ >= 0.5) & (model.confidence_ <= 1)).all()
    np.testing.assert_array_equal(model.predict(data), model.labels_)
    np.testing.assert_array_equal(model.predict(data[::-1]), model.labels_[::-1])


def test_the_estimator_follows_scikit_learn():
    train, test = (samples.cylinder_bell_funnel(90, 96, noise=0.5, random_state=s) for s in (0, 1))
    model = pickle.loads(pickle.dumps(clone(UShapeletClustering(3)).fit(train)))
    longer = [np.concatenate([series, series[-6:]]) for series in test.series]
    assert ushapelet.metrics.agreement(test.labels, model.predict(longer))["ari"] > 0.8
    assert model.predict([np.full(96, np.nan)]).tolist() == [-1]
    own = [s.orderline for s in model.shapelets_]
    np.testing.assert_allclose(model.transform(train), np.transpose(own), atol=1e-7)
    pipeline = make_pipeline(UShapeletClustering(3), LogisticRegression(C=100))
    assert pipeline.fit(np.array(train.series), train.labels).score(test.series, test.labels) > 0.85
    with pytest.raises(InputError, match="channel"):
        model.predict(np.zeros((2, 96, 2)))


def test_copies_of_a_series_stay_together_on_every_run():
    data = np.array(samples.hidden_patterns(60, 80, 2, background=0.5, noise_level=0).series)
    first, second = (UShapeletClustering(method="consensus").fit(data) for _ in range(2))
    assert len(set(first.labels_[~data.any(axis=1)])) == 1
    np.testing.assert_array_equal(first.labels_, second.labels_)
    np.testing.assert_array_equal(first.predict(data), first.labels_)
    assert first.explanations_[0].sentence(data).endswith(".")


def test_very_quiet_background_is_unmatched():
    data = samples.hidden_patterns(80, 120, 2, background=0.5, noise_level=0.02)
    result = run(data)
    assert (result.labels[data.labels == "background"] == -1).all()
    assert ari(data.labels, result) > 0.9


def test_real_gestures_are_not_taken_for_background():
    data = samples.load("pickup_gesture")
    result = run(data)
    assert result.approach == "consensus"
    assert ari(data.labels, result) > 0.3


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("method", ["auto", "consensus", "split"])
def test_the_unit_of_the_values_changes_nothing(method):
    values = np.array(samples.hidden_patterns(48, 60, 2, background=0).series)
    values[::2] += 3
    usual, *others = (
        drain(ushapelet.cluster(values * unit, method=method)) for unit in (1, 2.0**700, 2.0**-700)
    )
    assert usual.n_clusters > 1
    for other in others:
        np.testing.assert_array_equal(other.labels, usual.labels)
        np.testing.assert_allclose(other.confidence, usual.confidence, atol=1e-4)
        assert [e.faithfulness for e in other.explanations] == pytest.approx(
            [e.faithfulness for e in usual.explanations]
        )


def test_series_too_long_for_the_budget_are_not_searched_for_patterns():
    assert within_budget(np.full(100, 5000), [16, 128, 1024], 1)
    assert not within_budget(np.full(100, 100_000), [16, 128, 1024], 1)
    assert within_budget(np.full(100, 100_000), [16, 128, 1024], 16)


def two_shapes(count=60):
    rng = np.random.default_rng(0)
    waves = np.sin(np.linspace(0, 12, 60)), np.sign(np.sin(np.linspace(0, 30, 60)))
    return np.array([waves[n % 2] + 0.1 * rng.normal(size=60) for n in range(count)])


@pytest.mark.parametrize(
    ("period", "cut"),
    [(20.3, prepare.CutAtPeaks()), (52.4, prepare.CutAtPeaks()), (52.4, None)],
)
def test_rounding_a_steady_rhythm_to_samples_divides_nothing(period, cut):
    phase = np.arange(int(300 * period)) / period % 1
    noise = 0.15 * np.random.default_rng(0).normal(size=len(phase))
    data = Dataset.from_series([np.exp(-((12 * phase - 6) ** 2)) + noise], time=TimeBase(1))
    pieces = (cut or prepare.CutWindows("50 s", f"{period} s")).apply(data)
    assert len(set(run(pieces).labels)) == 1
    assert "covariates" not in run(pieces, 2).aspects


def test_a_model_asks_only_for_the_covariates_that_it_uses():
    data = Dataset.from_series(two_shapes(), columns={"age": np.ones(60)})
    model = UShapeletClustering(2).fit(data)
    np.testing.assert_array_equal(model.predict(two_shapes()), model.labels_)


def test_too_few_clusters_do_not_call_a_pattern_noise():
    note = run(samples.hidden_patterns(90, 100, 3, background=0.2), 2).note
    assert "has 3 patterns" in note and "noise" not in note


def test_empty_series_take_no_cluster():
    noise = np.random.default_rng(0).normal(size=(40, 50))
    noise[30:] = np.nan
    labels = run(noise, 3).labels
    assert (set(labels[:30]), set(labels[30:])) == ({0, 1, 2}, {-1})
    with pytest.raises(InputError, match="fewer than 4 series"):
        run(noise[27:], 2)


def test_shapes_are_no_structure_where_only_covariates_matter():
    ages = np.random.default_rng(0).normal(size=60)
    data = Dataset.from_series(two_shapes(), columns={"age": ages})
    assert run(data, matters="covariates").n_clusters == 0
    with pytest.raises(InputError, match="matters"):
        run(data, matters=5)


def test_a_merged_cluster_is_explained_by_what_mattered():
    data = np.vstack([two_shapes(40) + 5, np.cumsum(two_shapes(40)[::2], axis=1)])
    result = run(data, 3, matters="shape")
    merged = edits.merge(result, data, result.labels[:2])
    conditions = merged.explanations[merged.labels[0]].conditions
    assert {type(one.measure) for one in conditions} == {Shape}


def test_constant_series_have_no_spread():
    curves = Curves.of(Dataset.from_series([np.full(30, n / 10) for n in range(9)]), 0)
    assert not curves.spreads().any() and not curves.standardised().values.any()


def test_each_series_top_is_its_first_greatest_value():
    curves = Curves(np.array([1, 3, 3, np.nan, np.nan, -2, -1]), np.array([3, 0, 1, 3]))
    tops, places = curves.tops()
    assert (tops.tolist(), places.tolist()) == ([3, -np.inf, -np.inf, -1], [1, 0, 0, 2])


def test_one_long_series_does_not_cost_memory_for_all_the_others():
    rng = np.random.default_rng(0)
    short = list(rng.normal(size=(300, 50)))
    run(short[:40])  # the imports and the compiler would count
    tracemalloc.start()
    data = Dataset.from_series([*short, rng.normal(size=100_000)])
    run(data, n_jobs=1)
    drain(ushapelet.unusual(data, ["a", None] * 150 + ["b"]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 300 * 100_000 / 2


def test_a_stretch_in_uneven_time_is_told_in_true_seconds():
    data = Dataset.from_series(np.zeros((2, 8)), time=TimeBase(1))
    data = replace(data, stamps=np.tile(np.arange(8.0) ** 2, 2))
    assert describe_span(data, 2, 5, 1) == "from 4 to 25 s"
    assert describe_span(data, 2, 5) == "from sample 2 to 5"


@pytest.mark.parametrize(("count", "size"), [(500, 120), (150, 900)])
def test_smooth_events_of_unequal_shares_are_not_sliced_by_their_place(count, size):
    rng, t = np.random.default_rng(3), np.linspace(0, 1, 30)
    events = 2 * np.sin(np.pi * t), 1.5 * np.sin(4 * np.pi * t), 2 * t
    kinds, data = rng.choice(3, count, p=[0.6, 0.25, 0.15]), rng.normal(0, 0.15, (count, size))
    for series, kind in zip(data, kinds, strict=True):
        series[rng.integers(size - 30) :][:30] += events[kind]
    result = run(data)
    assert (result.approach, result.n_clusters) == ("patterns", 3)
    assert ari(kinds, result) > 0.95


@pytest.mark.parametrize(("standing", "kinds"), [(15, [0, 1]), (19, [0, 0])])
def test_a_rare_pattern_that_only_resembles_a_common_one_is_a_kind_of_its_own(standing, kinds):
    labels = np.repeat([0, 1], [60, 10])
    rows = np.array([[25, 12], [standing, 20]])[:, labels]
    assert _kinds([SimpleNamespace(standing=row) for row in rows], labels).tolist() == kinds
