from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import fft, signal

from ushapelet import Dataset, InputError, TimeBase, prepare, samples
from ushapelet.prepare import (
    ChooseChannels,
    CutWindows,
    Detrend,
    Envelope,
    FillGaps,
    LeaveOut,
    Mfcc,
    Resample,
    SetTime,
    audio,
    cleaning,
    resample,
)

nan = np.nan


def test_mfcc_agrees_with_the_textbook_steps():
    speech = samples.load("speech")
    frame = speech.series[0][16_000 - 200 : 16_000 + 200]
    power = np.abs(np.fft.rfft(frame * signal.get_window("hann", 400) / 200, 512)) ** 2
    corners = 700 * (10 ** (np.linspace(0, 2595 * np.log10(1 + 8000 / 700), 42) / 2595) - 1)
    pitch = np.arange(257) * 16_000 / 512
    bands = [
        power @ np.minimum((pitch - a) / (b - a), (c - pitch) / (c - b)).clip(min=0)
        for a, b, c in zip(corners, corners[1:], corners[2:], strict=False)
    ]
    floor = (1e-5 * np.abs(speech.values).max()) ** 2
    expected = fft.dct(10 * np.log10(np.maximum(bands, floor)), norm="ortho")
    result = Mfcc((1, 2, 13)).apply(speech)
    assert result.channels == ("MFCC 1", "MFCC 2", "MFCC 13")
    assert (result.time.step, result.lengths[0]) == (pytest.approx(0.01), 710)
    assert_allclose(result.series[0][100], expected[[0, 1, 12]], atol=0.01)


def test_mfcc_ignores_gain_keeps_gaps_and_bears_silence(recording):
    sound = np.random.default_rng(0).normal(size=22_050)
    sound[:3000], sound[11_025] = 0, nan
    loud, soft = (Mfcc().apply(recording(sound * gain, 1 / 22_050)).series[0] for gain in (1, 1e-6))
    assert_allclose(loud, soft, atol=1e-3)
    assert np.flatnonzero(~np.isfinite(loud)).tolist() == [49, 50, 51]


@pytest.mark.parametrize(
    ("module", "step"),
    [
        (audio, Mfcc()),
        (audio, Envelope()),
        (resample, Resample("11025 Hz")),
        (resample, Resample("32 kHz")),
        (resample, Resample(7)),
        (cleaning, Detrend("50 ms")),
    ],
)
def test_chunks_leave_no_seams(monkeypatch, module, step):
    speech = samples.load("speech")
    whole = step.apply(speech).values
    monkeypatch.setattr(module, "CHUNK", 5000)
    assert_allclose(step.apply(speech).values, whole, atol=1e-4 * whole.std())


def test_the_envelope_follows_the_amplitude(recording):
    clock = np.arange(16_000) / 8000
    tone = 5 + (1 + clock) * np.sin(2 * np.pi * 440 * clock)
    envelope = Envelope().apply(recording(tone, 1 / 8000)).series[0]
    assert_allclose(envelope[2:-2], (1 + np.arange(200) / 100)[2:-2] / np.sqrt(2), rtol=0.01)


@pytest.mark.parametrize("rate", [100, 250, 1000])
def test_filtering_keeps_time_level_gaps_and_annotations(recording, rate):
    wave = 1e6 + np.sin(2 * np.pi * 3 * np.arange(3600) / 360)
    wave[1800:2160] = nan
    events = pd.DataFrame({"series": [0], "sample": [720], "symbol": ["N"]})
    result = Resample(f"{rate} Hz").apply(replace(recording(wave, 1 / 360), events=events))
    clock, values = np.arange(10 * rate) / rate, result.series[0]
    clear = (np.abs(clock - 5.5) > 0.65) & (np.abs(clock - 5) < 4.8)
    assert result.time.rate == pytest.approx(rate)
    assert_allclose(values[clear] - 1e6, np.sin(2 * np.pi * 3 * clock[clear]), atol=0.01)
    assert np.isnan(values[5 * rate : 6 * rate]).all()
    assert np.isnan(values).sum() <= rate + 3
    assert result.events["sample"].tolist() == [2 * rate]


@pytest.mark.parametrize("rate", [99.96, 99.98, 100.0001, 100.04])
def test_a_rate_that_is_all_but_met_keeps_its_samples_and_their_true_times(recording, rate):
    data = recording(np.sin(np.arange(500)), 1 / rate)
    result = Resample("100 Hz").apply(data)
    assert result.time == data.time
    assert_array_equal(result.values, data.values)


def test_filtering_removes_what_would_alias(recording):
    result = Resample("100 Hz").apply(recording(np.sin(2 * np.pi * 0.09 * np.arange(5000)), 0.001))
    assert np.abs(result.series[0][20:-20]).max() < 0.01


def test_slow_data_is_averaged_or_joined_by_lines(recording):
    readings = recording([1, 2, 3, 6, nan, nan, nan, nan, 4, nan, 8, 6], 900)
    assert_array_equal(Resample("1 h").apply(readings).series[0], [3, nan, 6])
    assert_allclose(
        Resample("30 min").apply(recording([0.0, 2, 6], 3600)).series[0], [0, 1, 2, 4, 6]
    )


def test_uneven_times_are_evened_out_but_outages_stay_empty(recording):
    times = np.r_[0:20, 20, 20, 21.5, 23:40, 60:70] * 60.0
    data = replace(recording(times / 60), stamps=times)
    with pytest.raises(InputError, match="Resample them first"):
        CutWindows(10).apply(data)
    even = Resample().apply(data)
    assert (even.stamps, even.time.step, even.recipe[0]["to"]) == (None, 60, "60 s")
    assert_allclose(even.series[0], np.r_[0:40, [nan] * 20, 60:70])
    assert_allclose(Resample("10 min").apply(data).series[0][[0, 4, 5, 6]], [4.5, nan, nan, 64.5])


def test_resampled_cuts_keep_their_place(recording):
    cuts = prepare.apply(recording(np.arange(80.0), 0.1), [CutWindows(40), Resample(4)])
    assert cuts.table["offset"].tolist() == [0, 10]
    assert prepare.timeline(cuts)["end"].tolist() == pytest.approx([4, 8])


def test_absurd_rates_are_refused(recording):
    data = recording(np.arange(10_000.0), 3600)
    with pytest.raises(InputError, match="the limit is"):
        Resample("1000 Hz").apply(data)
    with pytest.raises(InputError, match="one sample"):
        Resample("9 years").apply(data)


@pytest.mark.parametrize("window", [None, 63])
def test_detrending_keeps_a_faint_wave_on_a_high_level_but_no_rounding(window):
    clock = np.arange(200)
    rows = (101_325 + np.array([0.1 * np.sin(clock / 5), 0.37 * clock])).astype(np.float32)
    rows[:, 50] = nan
    wave, line = Detrend(window).apply(rows).series
    assert_allclose(wave, Detrend(window).apply(rows[0] - 101_325.0).series[0], atol=1e-6)
    assert_array_equal(line, np.where(clock == 50, nan, 0))


@pytest.mark.parametrize("kind", [np.float32, float])
def test_detrending_leaves_flat_stretches_flat(kind):
    spike = np.where(np.arange(300) == 40, 7.3, 5.1).astype(kind)
    assert not Detrend(21).apply(spike).series[0][60:280].any()


def test_detrending_agrees_with_scipy_on_ragged_channels():
    rng = np.random.default_rng(0)
    series = [rng.normal(size=(size, 2)).cumsum(axis=0) for size in (30, 50, 30)]
    for result, original in zip(Detrend().apply(series).series, series, strict=True):
        assert_allclose(result, signal.detrend(original, axis=0), atol=1e-9)


def test_a_detrended_line_is_flat(recording):
    line = 1e3 + 0.1 * np.arange(100)
    line[40] = nan
    assert_array_equal(Detrend().apply(recording(line)).series[0], np.where(np.isnan(line), nan, 0))


def test_a_window_removes_drift_and_keeps_the_rest(recording):
    fast, slow = np.sin(np.arange(3000) * 2 * np.pi / 7), 5 * np.sin(np.arange(3000) / 200)
    assert_allclose(
        Detrend(35).apply(recording(fast + slow)).series[0][20:-20], fast[20:-20], atol=0.02
    )


def test_only_short_inner_gaps_are_filled(recording):
    values = np.array([nan, 1, nan, nan, 4, nan, nan, nan, 8, nan])
    data = recording(values.copy(), 1)
    assert_array_equal(
        FillGaps("2 s").apply(data).series[0], [nan, 1, 2, 3, 4, nan, nan, nan, 8, nan]
    )
    assert_array_equal(data.series[0], values)


def test_channels_are_chosen_by_name_or_number():
    motions = samples.load("basic_motions")
    chosen = ChooseChannels(["Gyroscope Z", 1]).apply(motions)
    assert chosen.channels == ("gyroscope z", "accelerometer x")
    assert_array_equal(chosen.series[3], motions.series[3][:, [5, 0]])
    with pytest.raises(InputError, match="Choose from accelerometer x"):
        ChooseChannels("7").apply(motions)


def test_series_are_left_out_by_id_label_and_gaps():
    values = np.random.default_rng(0).normal(size=(5, 10))
    values[3, 2:6] = nan
    data = Dataset.from_series(values, labels=[1, 2, 1, 1, 1])
    assert LeaveOut("1", [2], missing_percent=30).apply(data).ids == ["3", "5"]
    with pytest.raises(InputError, match="no series 9"):
        LeaveOut("9").apply(data)
    with pytest.raises(InputError, match="every series"):
        LeaveOut(labels=[1, 2]).apply(data)


def test_a_recipe_does_not_drop_a_namesake_in_another_file():
    first, other = np.random.default_rng(0).normal(size=(2, 4, 10))
    recipe = LeaveOut("2").apply(first).recipe
    assert prepare.apply(first.astype(np.float32), recipe).ids == ["1", "3", "4"]
    assert prepare.apply(other, recipe).ids == ["1", "2", "3", "4"]


def test_a_recipe_does_not_overwrite_another_files_dates(recording):
    recipe = SetTime("15 min", "1997-01-01").apply(recording(np.arange(9.0))).recipe
    dated = recording(np.arange(9.0), 60, columns={"start": pd.Timestamp("2020-05-05")})
    kept = prepare.apply(dated, recipe)
    assert (kept.time, kept.table["start"][0].year) == (TimeBase(60), 2020)
    assert SetTime("2 Hz").apply(dated).time == TimeBase(0.5)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (("15", None), "needs a unit"),
        (("0 Hz", None), "cannot be"),
        (("1 h", "01/02/1997"), "year first"),
        ((None, "1997-01-01"), "time between samples too"),
        (("1 h", "1997-01-01", "Mars/Base"), "no time zone"),
        (("1 h", None, "UTC"), "needs a start date"),
    ],
)
def test_bad_times_name_the_cause(recording, settings, message):
    with pytest.raises(InputError, match=message):
        SetTime(*settings).apply(recording(np.arange(9.0)))
