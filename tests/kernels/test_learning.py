import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import zscore
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import ushapelet
from planted import likeness, planted, planted_kernels, worst_recovery
from ushapelet import Dataset, InputError, KernelLearner, TimeBase, samples
from ushapelet.generators import TONES, cylinder_bell_funnel
from ushapelet.kernels.learning import levelled
from ushapelet.kernels.plan import Batches, kernel_lengths
from ushapelet.kernels.pursuit import RULES, codebook, encode_tape, framed
from ushapelet.kernels.results import METHODS
from ushapelet.kernels.updates import on_the_grid
from ushapelet.workers import drain


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("method", "kind", "least"),
    [
        ("sparse", "smooth", 0.99),
        ("sparse", "white", 0.99),
        ("sparse", "damped", 0.99),
        ("spherical", "smooth", 0.95),
        ("nmf", "bumps", 0.95),
    ],
)
def test_planted_kernels_are_recovered(method, kind, least, seed):
    signal, truth = planted(seed, size=30_000, kind=kind)
    learner = KernelLearner(method, 4, 64, random_state=seed).fit(signal)
    assert learner.kernels_.shape == (4, 64)
    assert worst_recovery(truth, learner.kernels_) >= least
    assert learner.converged_


@pytest.mark.parametrize(("seed", "kind"), [(6, "smooth"), (1, "damped")])
def test_heavy_noise_does_not_hold_a_kernel_half_a_sample_off(seed, kind):
    signal, truth = planted(100 + seed, kind=kind, noise=0.1)
    learner = KernelLearner("sparse", 4, 64, random_state=seed).fit(signal)
    assert worst_recovery(truth, learner.kernels_) > 0.99


def test_a_fraction_of_a_sample_is_measured_from_the_events():
    signal, (truth,) = planted(0, size=20_000, count=1, cover=0.3, noise=0.01)
    late = np.fft.irfft(np.fft.rfft(truth, 128) * np.exp(-0.8j * np.pi * np.fft.rfftfreq(128)))
    atoms, lengths = framed([late[np.newaxis, :64]], 64), np.array([64])
    (tape,) = Batches.of(Dataset.from_series([signal]), "sparse", 64, 1).draw(None)
    coded = encode_tape((codebook(atoms, lengths, 6, RULES["sparse"]), np.zeros(1)), tape)
    assert likeness(truth, atoms[0, 0]) < 0.99
    assert likeness(truth, on_the_grid(atoms, lengths, [coded])[0, 0]) > 0.999


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_waveform_ten_times_rarer_than_the_others_is_found(seed):
    signal, common = planted(seed, count=3)
    rng = np.random.default_rng(seed + 50)
    (rare,) = planted_kernels(rng, 1, 64)
    for start in rng.integers(len(signal) - 64, size=20):
        signal[start : start + 64] += rare
    assert (
        worst_recovery([*common, rare], KernelLearner("sparse", 4, 64).fit(signal).kernels_) > 0.98
    )


@pytest.mark.parametrize("method", METHODS)
def test_the_rise_and_the_fall_of_cylinder_bell_funnel_come_back_whole(method):
    series = np.array(cylinder_bell_funnel(90).series)
    kernels = KernelLearner(method, 3, 128).fit(zscore(series, axis=1).ravel()).kernels_
    ramps = [(np.arange(128) - a) / d for d in range(32, 97, 8) for a in range(129 - d)]
    bells = np.array([np.where((ramp >= 0) & (ramp <= 1), ramp, 0) for ramp in ramps])
    for shapes in (bells, bells[:, ::-1]):
        assert np.corrcoef(kernels, shapes)[:3, 3:].max() > 0.96


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "signal", [np.sin(np.arange(2000) / 5), np.random.default_rng(0).normal(size=5000)]
)
def test_neither_phases_of_one_wave_nor_noise_get_kernels_of_their_own(signal, method):
    assert len(KernelLearner(method).fit(signal).kernels_) == 1


def test_the_length_for_an_uneven_pulse_is_a_beat():
    rng = np.random.default_rng(0)
    signal = np.zeros(30_000)
    signal[np.cumsum(rng.integers(230, 370, 90))] = 1
    signal = np.convolve(signal, np.hanning(15)) + rng.normal(0, 0.02, 30_014)
    assert kernel_lengths(None, Dataset.from_series([signal])) == [pytest.approx(300, abs=20)]


def test_ragged_gappy_series_at_different_levels_give_the_same_kernels():
    signal, truth = planted(0)
    signal[np.random.default_rng(0).integers(len(signal), size=100)] = np.nan
    signal[7000:9000] = np.nan
    series = [part + 10 * i for i, part in enumerate(np.split(signal, [20, 3000, 3500, 30_000]))]
    learner = KernelLearner("sparse", 4, 64).fit(series)
    assert worst_recovery(truth, learner.kernels_) > 0.99
    for rebuilt, original in zip(learner.reconstruct(series), series, strict=True):
        assert np.array_equal(np.isnan(rebuilt), np.isnan(original))
    assert learner.transform(series)[0].tolist() == [0, 0, 0, 0]


def test_channels_in_different_units_both_count():
    signal, truth = planted(0, count=2)
    other = 1e6 * np.roll(signal, 3)
    data = Dataset.from_series([np.column_stack([signal, other, np.ones(len(signal))])])
    learner = KernelLearner("sparse", 2, 72).fit(data)
    assert learner.kernels_.shape == (2, 72, 3)
    assert min(worst_recovery(truth, learner.kernels_[:, :, c]) for c in (0, 1)) > 0.99
    errors = (learner.reconstruct(data).values - data.values).var(axis=0)
    assert np.all(errors <= 0.1 * data.values.var(axis=0) + 1e-12)


def test_one_dictionary_holds_several_lengths():
    (short, few), (long, more) = planted(0, 40_000, 1, 24, "white"), planted(1, 40_000, 1, 100)
    learner = KernelLearner("sparse", 2, [24, 100]).fit([short, long])
    assert sorted(map(len, learner.kernels_)) == [24, 100]
    assert worst_recovery([*few, *more], learner.kernels_) > 0.98


def test_number_and_length_are_chosen_from_the_data():
    signal, truth = planted(1)
    learner = KernelLearner().fit(signal)
    assert isinstance(learner.kernels_, list)
    assert 4 <= len(learner.kernels_) <= 6
    assert worst_recovery(truth, learner.kernels_) > 0.98


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("factor", [1e6, 1e-200, 1e200])
def test_scale_changes_only_the_amplitudes(method, factor):
    signal, _ = planted(0, size=6000)
    plain, scaled = (KernelLearner(method, 3, 40).fit(signal * f) for f in (1, factor))
    np.testing.assert_allclose(scaled.kernels_, plain.kernels_, atol=1e-5)
    events = scaled.encode(signal * factor)
    events["amplitude"] /= factor
    pd.testing.assert_frame_equal(events, plain.encode(signal), rtol=1e-4)


def test_threads_do_not_change_the_result():
    signal, truth = planted(0, size=300_000, length=96, count=2)
    with ThreadPoolExecutor(3) as pool:
        one, three = (
            drain(ushapelet.learn(signal, "sparse", 48, 96, max_rounds=1, **options))
            for options in ({"n_jobs": 1}, {"executor": pool})
        )
    np.testing.assert_array_equal(one.kernels, three.kernels)
    assert worst_recovery(truth, one.kernels) > 0.9


def test_memory_does_not_grow_with_the_recording():
    def peak(signal):
        tracemalloc.start()
        result = drain(ushapelet.learn(signal, "sparse", 4, 64, n_jobs=1))
        top = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert worst_recovery(truth, result.kernels) > 0.99
        return top

    signal, truth = planted(0, size=600_000)
    assert peak(np.tile(signal, 6)) < 1.3 * peak(signal)


@pytest.mark.parametrize("method", METHODS)
def test_each_kernel_takes_one_tone(method):
    learner = KernelLearner(method, 5, "40 ms").fit(samples.load("pure_tones"))
    np.testing.assert_allclose(np.sort(learner.table_["centre_frequency"]), TONES, atol=1.5)


@pytest.mark.parametrize("method", METHODS)
def test_uses_and_shares_are_those_of_the_encoding(method):
    signal, _ = planted(0, size=20_000)
    learner = KernelLearner(method, 4, 64).fit(signal)
    events, table = learner.encode(signal), learner.table_
    assert table["uses"].tolist() == np.bincount(events["kernel"]).tolist()
    residual = signal - learner.reconstruct(signal)
    assert table["variance_share"].sum() == pytest.approx(learner.explained_)
    assert learner.explained_ == pytest.approx(1 - np.mean(residual**2) / signal.var(), abs=1e-3)
    assert table["variance_share"].is_monotonic_decreasing
    parts = [learner.reconstruct(signal, events, kernels) for kernels in ([0, 2], [1, 3], [])]
    np.testing.assert_allclose(parts[0] + parts[1] - parts[2], signal - residual, atol=1e-5)


def test_nmf_on_signed_data_is_non_negative_and_rebuilds_both_sides():
    signal, _ = planted(0, size=20_000)
    learner = KernelLearner("nmf", 8, 64).fit(signal)
    events = learner.encode(signal)
    assert learner.kernels_.min() >= 0
    assert events["amplitude"].min() > 0
    assert set(events["sign"]) == {-1, 1}
    assert learner.explained_ > 0.8


def test_duplicate_and_unused_kernels_are_reseeded():
    signal, truth = planted(0)
    start = [truth[0], np.roll(truth[0], 1), truth[1], (-1.0) ** np.arange(64)]
    assert worst_recovery(truth, KernelLearner(init=start).fit(signal).kernels_) > 0.99


def test_a_short_waveform_is_moved_to_the_middle_of_its_kernel():
    signal, truth = planted(0, count=1, length=20, kind="white", cover=0.1, noise=0.01)
    (kernel,) = KernelLearner(init=[np.pad(truth[0], (0, 60))]).fit(signal).kernels_
    assert np.sum(np.arange(80) * kernel**2) == pytest.approx(40, abs=4)


def test_the_stopping_rule_takes_the_slope_of_the_last_five_points():
    assert not levelled([1, 1, 1, 1], 0.01)
    assert not levelled([1.08, 1.06, 1.04, 1.02, 1], 0.01)
    assert levelled([9, 1.02, 1.015, 1.01, 1.005, 1], 0.01)


def test_snapshots_advance_and_the_last_is_the_fit():
    signal, _ = planted(0, size=8000)
    snapshots = list(ushapelet.learn(signal, "sparse", 4, 64))
    progress = [snapshot.progress for snapshot in snapshots]
    assert progress == sorted(progress)
    assert [s.done for s in snapshots] == [False] * (len(snapshots) - 1) + [True]
    assert snapshots[-1].objective[-1] < snapshots[0].objective[-1]
    fitted = KernelLearner("sparse", 4, 64).fit(signal)
    np.testing.assert_array_equal(snapshots[-1].kernels, fitted.kernels_)


def test_it_works_in_a_pipeline_and_survives_cloning_and_pickling():
    train, test = (
        samples.hidden_patterns(90, background=0, random_state=0).take(np.arange(90) % 2 == i)
        for i in (0, 1)
    )
    model = clone(make_pipeline(KernelLearner("sparse", 3, 40), KNeighborsClassifier(1)))
    model = pickle.loads(pickle.dumps(model.fit(np.array(train.series), train.labels)))
    assert model.score(test.series, test.labels) == 1


def test_a_feature_is_the_highest_correlation_with_a_window():
    series = np.random.default_rng(0).normal(size=(5, 80))
    learner = KernelLearner("spherical", 2, 12).fit(series)
    windows = np.lib.stride_tricks.sliding_window_view(series, 12, axis=1)
    expected = [[np.corrcoef(k, w)[0, 1:].max() for k in learner.kernels_] for w in windows]
    np.testing.assert_allclose(learner.transform(series), expected, atol=1e-9)
    frame = pd.DataFrame(series, list("abcde"))
    assert learner.reconstruct(frame).index.tolist() == list("abcde")


def test_a_u_shapelet_starts_a_kernel_and_a_kernel_is_scored_as_a_u_shapelet():
    data = samples.hidden_patterns(60, background=0)
    shapelet = ushapelet.score(data, 0, data.table["pattern start"][0], 40)
    learner = KernelLearner(n_kernels=3, init=[shapelet]).fit(data)
    assert likeness(learner.kernels_[0], shapelet.values) > 0.95
    scored = learner.as_shapelet(0, data)
    assert scored.members.tolist() == np.flatnonzero(data.labels == data.labels[0]).tolist()
    assert scored.gap > shapelet.gap - 0.05


NOISE = np.random.default_rng(0).normal(size=200)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (np.zeros(500), {}, "silent"),
        (np.full(500, 0.1), {"length": 20}, "constant"),
        ([np.full(90, 1.0), np.full(70, -2.0)], {}, "constant"),
        ([np.full(500, np.nan)], {}, "missing"),
        (np.full(500, np.nan), {}, "missing"),
        (NOISE, {"length": 201}, "longer than the signal"),
        (NOISE[:2], {}, "too short"),
        (NOISE, {"length": 2}, "too short"),
        (NOISE, {"length": "20 ms"}, "no sampling rate"),
        (NOISE, {"n_kernels": 0}, "number of kernels"),
        (NOISE, {"n_kernels": 1, "length": [8, 16]}, "2 to"),
        (NOISE, {"n_kernels": 500, "length": 200}, "too many"),
        (NOISE, {"sparsity": 0}, "sparsity"),
        (NOISE, {"init": [[0, 0, 0, 0]]}, "starting kernel"),
    ],
)
def test_what_cannot_be_learned_is_refused_at_once(data, options, message, method):
    with pytest.raises(InputError, match=message):
        ushapelet.learn(data, method, **options)


def test_other_channels_and_foreign_events_are_refused():
    learner = KernelLearner("sparse", 2, 10).fit(NOISE)
    with pytest.raises(InputError, match="1 channel"):
        learner.transform(np.ones((3, 50, 2)))
    with pytest.raises(InputError, match="do not belong"):
        learner.reconstruct(NOISE[:20], learner.encode(NOISE))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    series=st.lists(
        st.lists(st.sampled_from([0, 0, 0, 1, -1, 0.5, 1e9, np.nan]), min_size=1, max_size=60),
        min_size=1,
        max_size=3,
    ),
    method=st.sampled_from(METHODS),
    count=st.sampled_from([None, 1, 7]),
    length=st.sampled_from([None, 3, 10, [4, 9]]),
)
def test_awkward_data_gives_unit_kernels_or_a_message(series, method, count, length):
    data = Dataset.from_series(series, time=TimeBase(0.1))
    try:
        learner = KernelLearner(method, count, length).fit(data)
    except InputError:
        return
    np.testing.assert_allclose([np.linalg.norm(kernel) for kernel in learner.kernels_], 1)
    assert np.isfinite(learner.table_.to_numpy()).all()
    assert np.isfinite(learner.transform(data)).all()
    assert np.array_equal(np.isfinite(learner.reconstruct(data).values), np.isfinite(data.values))


def test_noise_and_drift_are_pointed_out_and_a_clean_signal_is_not():
    def cautions(signal):
        return drain(ushapelet.learn(signal, "sparse", 4, 64)).cautions

    signal, _ = planted(0, size=20_000)
    assert cautions(signal) == []
    assert "drifts" in cautions(signal + 0.1 * np.sin(np.arange(20_000) / 900))[0]
    assert "noise" in cautions(np.random.default_rng(0).normal(size=20_000))[0]


@pytest.mark.parametrize("init", [["a"], "abc", 5, [[[1, 2], [3]]], [{}], [np.full(8, 1j)], [[]]])
def test_starting_kernels_that_are_no_waveforms_are_refused(init):
    with pytest.raises(InputError, match="starting kernel"):
        ushapelet.learn(np.sin(np.arange(99)), init=init)
