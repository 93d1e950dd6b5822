import numpy as np
import pytest

from ushapelet import InputError, samples
from ushapelet.prepare import CutAtPeaks, peaks
from ushapelet.prepare.peaks import detect_peaks
from ushapelet.prepare.period import find_period


def heartbeats(rate, count=120):
    """Narrow beats with P and T waves; every fifth is early, wide and inverted. With drift."""
    rng = np.random.default_rng(0)
    odd = np.arange(count) % 5 == 3
    times = np.cumsum(np.where(odd, 0.55, rng.uniform(0.75, 0.95, count)))
    clock = np.arange(0, times[-1] + 1, 1 / rate)
    signal = 0.7 * np.sin(1.6 * clock) + rng.normal(0, 0.02, len(clock))
    normal = [(-0.16, 0.025, 0.12), (0, 0.011, 1), (0.03, 0.01, -0.2), (0.27, 0.05, 0.35)]
    for time, wide in zip(times, odd, strict=True):
        for shift, width, height in [(0, 0.035, -1.4), (0.25, 0.07, 0.5)] if wide else normal:
            signal += height * np.exp(-0.5 * ((clock - time - shift) / width) ** 2)
    return signal, times


@pytest.mark.parametrize("rate", [128, 360, 2000])
@pytest.mark.parametrize(("gain", "level"), [(1, 0), (-1e-9, 0), (1, 1e9)])
def test_every_beat_is_found_at_its_tip(rate, gain, level):
    signal, times = heartbeats(rate)
    np.testing.assert_allclose(
        detect_peaks(gain * signal + level).positions / rate, times, atol=0.02
    )


def test_beats_are_found_as_their_size_changes_and_beside_an_artefact():
    signal, times = heartbeats(250, 300)
    signal *= np.geomspace(1, 0.15, len(signal))
    signal[round(times[100] * 250) + 100] += 50
    found = detect_peaks(signal).positions / 250
    assert np.abs(found[:, None] - times).min(axis=0).max() < 0.02
    assert len(found) <= len(times) + 1


def test_chunks_leave_no_seams(monkeypatch):
    signal, _ = heartbeats(360)
    whole = detect_peaks(signal).positions
    monkeypatch.setattr(peaks, "CHUNK", 2000)
    assert detect_peaks(signal).positions.tolist() == whole.tolist()


def test_a_direction_picks_the_inverted_beats():
    signal, times = heartbeats(360)
    found = detect_peaks(signal, direction="down").positions
    np.testing.assert_allclose(found / 360, times[3::5], atol=0.02)


def test_a_gap_holds_no_peaks_and_no_interval(recording):
    signal, times = heartbeats(250)
    signal[round((times[50] + 0.45) * 250) : round((times[60] - 0.3) * 250)] = np.nan
    beats = CutAtPeaks("100 ms", "100 ms").apply(recording(signal, 1 / 250))
    np.testing.assert_allclose(
        beats.table["start"] + 0.1, np.delete(times, range(51, 60)), atol=0.02
    )
    assert np.flatnonzero(beats.table["interval"].isna()).tolist() == [0, 51]


@pytest.mark.parametrize("noise", [0, 1])
def test_rare_spikes_of_either_sign(noise):
    rng = np.random.default_rng(1)
    signal = rng.normal(0, noise, 60_000)
    places = np.sort(rng.choice(np.arange(400, 59_600, 400), 25, replace=False))
    for place in places:
        signal[place - 10 : place + 11] += rng.choice([-10, 10]) * np.hanning(21)
    np.testing.assert_allclose(detect_peaks(signal).positions, places, atol=3)


@pytest.mark.parametrize(("direction", "first"), [("auto", 50), ("down", 150)])
def test_waves_are_found_once_a_cycle(direction, first):
    signal = np.sin(np.arange(6000) * np.pi / 100) + np.random.default_rng(0).normal(0, 0.1, 6000)
    found = detect_peaks(signal, direction=direction).positions
    np.testing.assert_allclose(found, np.arange(first, 6000, 200), atol=8)


def test_the_ecg_sample_is_cut_into_its_beats():
    beats = CutAtPeaks().apply(samples.load("ecg"))
    assert 490 <= len(beats) <= 520
    assert beats.table["interval"].median() == pytest.approx(0.57, abs=0.02)


@pytest.mark.parametrize("values", [np.ones(5000), np.arange(5000.0), [1.0, 2.0], [np.nan] * 500])
def test_no_peaks_is_said(recording, values):
    with pytest.raises(InputError, match="No peaks"):
        CutAtPeaks().apply(recording(values))


@pytest.mark.parametrize("period", [7, 12, 96, 365.25, 3000])
def test_a_period_is_found_under_noise_and_trend(period):
    clock = np.arange(round(30 * period))
    noise = np.random.default_rng(0).normal(0, 0.3, len(clock))
    signal = np.sin(2 * np.pi * clock / period) + noise + clock / period
    assert find_period(signal) == pytest.approx(period, rel=0.005)


@pytest.mark.parametrize("shape", [np.array, np.cumsum])
def test_noise_has_no_period(shape):
    assert find_period(shape(np.random.default_rng(0).normal(size=20_000))) is None


def test_an_empty_series_beside_a_recording_is_passed_over():
    signal, times = heartbeats(250)
    assert len(CutAtPeaks(20, 20).apply([np.array([]), signal])) == len(times)


def test_events_with_two_like_phases_all_line_up_on_one():
    rng = np.random.default_rng(0)
    signal, places = rng.normal(0, 0.01, 30_000), np.arange(150, 29_900, 300)
    for place in places:
        signal[place - 8 : place + 9] += np.hanning(17)
        signal[place + 4 : place + 21] -= rng.uniform(0.2, 1.9) * np.hanning(17)
    assert np.ptp(detect_peaks(signal).positions - places) <= 3


def test_wide_inverted_beats_are_not_mistaken_for_their_tall_t_waves():
    times = np.arange(1, 100) * 0.83
    since = np.arange(0, 83, 1 / 360)[:, None] - times
    signal = 0.7 * np.exp(-0.5 * ((since - 0.33) / 0.07) ** 2) - np.exp(-0.5 * (since / 0.035) ** 2)
    noisy = signal.sum(axis=1) + np.random.default_rng(0).normal(0, 0.02, len(signal))
    np.testing.assert_allclose(detect_peaks(noisy).positions / 360, times, atol=0.02)
