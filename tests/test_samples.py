import numpy as np
import pytest

from ushapelet import InputError, samples


@pytest.mark.parametrize(
    ("name", "size", "classes", "rate"),
    [
        ("trace", "200 series of 275 samples", 4, None),
        ("gunpoint", "200 series of 150 samples", 2, None),
        ("basic_motions", "80 series of 100 samples in 6 channels", 4, 10),
        ("pickup_gesture", "100 series of 29 to 361 samples", 10, None),
        ("ecg", "1 series of 108,000 samples", 0, 360),
        ("speech", "1 series of 113,600 samples", 0, 16_000),
        ("cylinder_bell_funnel", "300 series of 128 samples", 3, None),
        ("pure_tones", "1 series of 60,000 samples", 0, 16_000),
        ("power_demand", "1 series of 4,368 samples", 0, 0),
        ("hidden_patterns", "300 series of 200 samples", 4, None),
    ],
)
def test_each_sample_has_its_published_size(name, size, classes, rate):
    data = samples.load(name)
    assert data.describe() == size
    assert (0 if data.labels is None else len(set(data.labels))) == classes
    assert (data.time and round(data.time.rate)) == rate
    assert np.isfinite(data.values).all()


def test_trace_begins_with_its_training_part():
    trace = samples.load("Trace")
    assert trace.series[0][:3].tolist() == [0.54407, 0.65786, 0.61124]
    assert trace.labels[:5].tolist() == [1, 2, 4, 3, 1]


def test_the_ecg_is_in_millivolts():
    ecg = samples.load("ecg")
    assert ecg.units == ("mV",)
    assert ecg.series[0][:3].tolist() == [-0.245, -0.215, -0.185]


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(InputError, match="trace, gunpoint"):
        samples.load("../trace")


@pytest.mark.parametrize("generate", [samples.cylinder_bell_funnel, samples.hidden_patterns])
def test_the_seed_decides_the_values(generate):
    assert np.array_equal(generate(random_state=3).values, generate(random_state=3).values)
    assert not np.array_equal(generate(random_state=3).values, generate(random_state=4).values)


def test_cylinders_are_level_bells_rise_and_funnels_fall():
    data = samples.cylinder_bell_funnel(30, noise=0)
    slopes = {"cylinder": 0, "bell": 1, "funnel": -1}
    for series, label in zip(data.series, data.labels, strict=True):
        assert set(np.sign(np.diff(series[series != 0]))) == {slopes[label]}


@pytest.mark.parametrize("noise", ["white", "random walk"])
def test_patterns_lie_where_the_table_says(noise):
    data = samples.hidden_patterns(40, 100, 2, background=0.5, noise=noise, noise_level=0)
    found = {}
    for series, label, at in zip(
        data.series, data.labels, data.table["pattern start"], strict=True
    ):
        if label == "background":
            assert at is None
            assert not series.any()
        else:
            assert np.array_equal(found.setdefault(label, series[at : at + 20]), series[at:][:20])
    assert (data.labels == "background").sum() == 20
    assert found["pattern 1"].std() == pytest.approx(1)
    assert np.corrcoef(found["pattern 1"], found["pattern 2"])[0, 1] < 0.5
    assert data.covariates.empty


@pytest.mark.parametrize(
    "options", [{"pattern_length": 999}, {"noise": "pink"}, {"background": 2}, {"n_series": 0}]
)
def test_impossible_requests_are_refused(options):
    with pytest.raises(InputError):
        samples.hidden_patterns(**options)
