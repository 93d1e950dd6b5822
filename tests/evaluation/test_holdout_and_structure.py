import numpy as np
import pytest
from scipy import signal

from ushapelet import Dataset, InputError, prepare, samples
from ushapelet.evaluation import holdout, structure
from ushapelet.evaluation.structural import measure
from ushapelet.kernels.sampling import at_most
from ushapelet.workers import drain

RNG = np.random.default_rng


def positions(data):
    """Each value of the test data is its own position."""
    return set(np.concatenate(data.series))


@pytest.mark.parametrize("cut", [None, prepare.CutWindows(50), prepare.CutWindows(50, 10)])
def test_a_recording_is_split_in_time_however_it_was_cut(cut):
    data = Dataset.from_series([np.arange(1000.0)])
    train, test, _ = holdout.split(cut.apply(data) if cut else data, 0.3, None, RNG(0))
    assert (positions(train), positions(test)) == (set(range(700)), set(range(700, 1000)))


def test_each_label_is_held_out_and_shares_no_sample_with_what_is_learned():
    data = prepare.CutWindows(50, 10).apply(Dataset.from_series([np.arange(1040.0)]))
    data.table["label"] = np.repeat(["a", "b"], 50)
    train, test, _ = holdout.split_by_label(data, 0.2, None, RNG(0))
    assert test.table["label"].value_counts().to_dict() == {"a": 10, "b": 10}
    assert not positions(train) & positions(test)
    assert len(train) == 80 - 3 * 4


def test_a_set_is_split_by_series_and_a_lone_label_is_learned():
    data = Dataset.from_series(np.arange(110.0).reshape(11, 10), labels=[*"aaaaabbbbb", "c"])
    for split, held in ((holdout.split, 4), (holdout.split_by_label, 4)):
        train, test, _ = split(data, 0.4, None, RNG(0))
        assert len(test) == held and sorted(train.ids + test.ids) == sorted(data.ids)
    assert "c" in train.labels


def test_the_measures_of_known_signals():
    noise, time = RNG(0).standard_normal(20_000), np.arange(20_000)
    white = measure(noise)
    assert max(white["trend"], white["seasonality"], abs(white["serial_correlation"])) < 0.01
    assert white["bandwidth"] == pytest.approx(0.9, abs=0.01)
    # The amplitudes of white noise have a Rayleigh distribution.
    assert white["frequency_skewness"] == pytest.approx(0.631, abs=0.1)
    assert white["frequency_kurtosis"] == pytest.approx(0.245, abs=0.25)
    assert measure(noise + time / time.std())["trend"] == pytest.approx(0.5, abs=0.02)
    skewed = measure(RNG(0).exponential(size=50_000))
    assert (skewed["skewness"], skewed["kurtosis"]) == pytest.approx((2, 6), rel=0.15)
    following = measure(signal.lfilter([1], [1, -0.8], noise))["serial_correlation"]
    assert following == pytest.approx(np.mean(0.8 ** np.arange(1, 11)), abs=0.03)
    cycle = measure(noise + 18**0.5 * np.sin(2 * np.pi * time / 12.4))
    assert (cycle["seasonality"], cycle["period"]) == pytest.approx((0.9, 12.4), abs=0.05)


def test_structure_names_the_cycle_whatever_the_unit_and_the_gaps():
    data = samples.power_demand(8)
    result = drain(structure(data))
    assert "a strong cycle of 24 h" in result.finding
    gappy = 1e9 + 1e3 * data.series[0]
    gappy[100:103] = np.nan
    other = drain(structure(gappy)).tables["summary"]
    np.testing.assert_allclose(other["Degree"], result.tables["summary"]["Degree"], atol=0.02)
    with pytest.raises(InputError, match="series that vary"):
        drain(structure(np.ones((3, 50))))


def test_an_outage_is_no_trend():
    values = np.sin(np.arange(2200) / 4) + RNG(0).normal(0, 0.1, 2200)
    values[1500:1900] = np.nan
    (row,) = drain(structure(values)).tables["series"].to_dict("records")
    assert row["samples"] == 1500 and row["trend"] == measure(values[:1500])["trend"] < 0.2


def test_test_data_takes_the_order_of_the_channels():
    data = Dataset.from_series(np.arange(40.0).reshape(2, 10, 2), channels=["x", "y"])
    test = holdout.split(data, 0.3, data.with_channels([1, 0]), RNG(0)).test
    np.testing.assert_array_equal(test.series, data.series)


def test_excerpts_of_overlapping_cuts_keep_their_place_so_that_none_is_in_both_parts():
    sample = at_most(prepare.CutWindows(1000, 500).apply(np.arange(5000.0)), 8000, 200, RNG(0))
    assert sample.table["offset"].tolist() == [one[0] for one in sample.series]
    train, test, _ = holdout.split(sample, 0.3, None, RNG(0))
    assert max(positions(train)) < min(positions(test))
