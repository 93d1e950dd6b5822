"""Rows and columns whose names or numbers suggest a role that they do not have."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from ushapelet import InputError, metrics
from ushapelet.io import read

RANDOM = np.random.default_rng(0)
NOISE = RANDOM.normal(size=(200, 20)).round(3)
SIGNAL = NOISE.ravel()
COUNTS = RANDOM.integers(0, 90, (1000, 3))
DAYS = pd.date_range("2020-01-01", periods=60)
TENTHS = np.arange(30) / 10
MONTH = 365.25 * 86_400 / 12


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def stacked(**keys):
    """A row for each combination, with the next value of `SIGNAL`."""
    frame = pd.DataFrame(product(*keys.values()), columns=list(keys))
    return frame.assign(value=SIGNAL[: len(frame)])


def assert_stacked(data, count, length):
    assert_array_equal(data.series, SIGNAL[: count * length].reshape(count, length))


@pytest.mark.parametrize("names", [["Anna", "Ben", "Cleo", "Dirk", "Max"], ["Max", "Ben"]])
def test_max_is_a_person(read_text, names):
    days = pd.date_range("2020-01-01", periods=250)
    data = read_text(stacked(who=names, date=days).to_csv(index=False)).data
    assert_stacked(data, len(names), 250)
    rows = pd.DataFrame(NOISE[: len(names)], pd.Index(names, name="name")).add_prefix("t")
    assert read_text(rows.to_csv()).data.ids == names


def test_average_is_a_label_where_it_recurs_and_a_summary_where_not(read_text):
    def labels(*names):
        rows = pd.DataFrame(NOISE[: len(names)], pd.Index(names, name="label")).add_prefix("t")
        return read_text(rows.to_csv()).data.labels.tolist()

    usual = ["good", "poor"] * 8
    assert labels(*usual, "average", "average") == [*usual, "average", "average"]
    assert labels(*usual, "Average") == labels(*usual, "Min", "Max") == usual


@pytest.mark.parametrize("name", ["obs", "N", "sample", "Index", "activity", "target"])
def test_counts_are_signal_whatever_their_name(read_text, name):
    counts = COUNTS[:60, 0].cumsum() if name == "N" else COUNTS[:60, 0]
    data = read_text(csv(date=DAYS, **{name: counts}, other=SIGNAL[:60])).data
    assert_array_equal(data.series, [counts, SIGNAL[:60]])


def test_a_target_alone_is_what_was_measured(read_text):
    frame = stacked(item_id="ab", timestamp=DAYS).drop(columns="value")
    data = read_text(frame.assign(target=COUNTS[:120, 0] % 5).to_csv(index=False)).data
    assert_array_equal(data.series, (COUNTS[:120, 0] % 5).reshape(2, 60))


@pytest.mark.parametrize("name", ["T", "Ts", "t (°C)"])
def test_a_rising_temperature_is_not_the_time(read_text, name):
    heating = (20 + np.cumsum(0.1 + 0.08 * SIGNAL[:200])).round(2)
    data = read_text(csv(**{name: heating}, P=SIGNAL[:200])).data
    assert_array_equal(data.series, [heating, SIGNAL[:200]])


def test_whole_numbers_under_a_coarse_clock_are_no_ids(read_text):
    seconds = pd.date_range("2020-01-01", periods=200, freq="s").repeat(5)
    x, y, z = signals = COUNTS.T * 3 + np.arange(1000) % 3
    assert_array_equal(read_text(csv(time=seconds, x=x, y=y, z=z)).data.series, signals)


@pytest.mark.parametrize(
    ("keys", "last"),
    [
        ({"sample": [1, 2, 3]}, "3"),
        ({"subject": "ab", "session": [1, 2]}, "b/2"),
        ({"subject": "ab", "activity": ["walk", "run"]}, "b/run"),
        ({"subject": "ab", "trial": [1, 2], "activity": ["walk", "run"]}, "b/2/run"),
    ],
)
def test_every_column_that_tells_series_apart_names_them(read_text, keys, last):
    frame = stacked(**keys, time=TENTHS)
    data = read_text(frame.to_csv(index=False)).data
    assert_stacked(data, len(frame) // 30, 30)
    assert data.ids[-1] == last
    if "activity" in keys:
        assert data.labels[:2].tolist() == ["walk", "run"]


def test_a_time_that_starts_again_starts_a_series(read_text):
    text = csv(time=np.tile(TENTHS, 3), value=SIGNAL[:90])
    reading = read_text(text)
    assert_stacked(reading.data, 3, 30)
    assert_stacked(read_text(text, **reading.options.to_dict()).data, 3, 30)
    for slip in ([0, *TENTHS], [*TENTHS[:9], 0, *TENTHS[9:]]):
        assert len(read_text(csv(time=slip, value=SIGNAL[:31])).data) == 1


def test_an_age_is_a_covariate_and_no_channel(read_text):
    frame = stacked(subject="abc", time=TENTHS).assign(age=np.repeat([31, 45, 60], 30))
    data = read_text(frame.to_csv(index=False)).data
    assert_stacked(data, 3, 30)
    assert data.covariates.to_dict("list") == {"age": [31, 45, 60]}


def test_each_channel_has_its_own_midnight(read_text):
    hours = [f"{hour % 24:02}:00" for hour in range(8, 30)]
    data = read_text(stacked(id="ab", kind="xy", time=hours).to_csv(index=False)).data
    assert_array_equal(data.series, SIGNAL[:88].reshape(2, 2, 22).swapaxes(1, 2))
    assert data.table["start"].tolist() == [8 * 3600] * 2


@pytest.mark.parametrize(
    ("parts", "step", "start"),
    [
        ({"year": [2018, 2019], "week": range(1, 53)}, 7 * 86_400, "2018-01-01"),
        ({"year": range(2000, 2009), "quarter": range(1, 5)}, 3 * MONTH, "2000-01-01"),
        (
            {"Year": [2000, 2001], "Month": pd.date_range("2000", None, 12, "MS").month_name()},
            MONTH,
            "2000-01-01",
        ),
        ({"YEAR": [2020], "MO": [3], "DY": [4, 5], "HR": range(24)}, 3600, "2020-03-04"),
        ({"date": DAYS[:2], "hour": range(24), "minute": [0, 30]}, 1800, "2020-01-01"),
        (
            {"Date": DAYS[:1], "Time": ["10:00:00", "10:00:01"], "ms": range(0, 1000, 100)},
            0.1,
            "2020-01-01 10:00",
        ),
        ({"day": range(1, 9), "hour": range(24)}, 3600, 86_400),
        ({"month": pd.date_range("1950", "1999", freq="MS").strftime("%b-%y")}, MONTH, "1950"),
    ],
)
def test_a_time_in_parts_is_one_time(read_text, parts, step, start):
    frame = stacked(**parts)
    data = read_text(frame.to_csv(index=False)).data
    assert_stacked(data, 1, len(frame))
    assert data.time.step == pytest.approx(step)
    assert data.table["start"][0] == (pd.Timestamp(start) if isinstance(start, str) else start)


def test_what_was_measured_is_no_part_of_the_time(read_text):
    days = 80 + COUNTS[:50, 0]
    assert_array_equal(read_text(csv(year=range(1970, 2020), doy=days)).data.series, [days])
    sunrise = [f"06:{minute:02}" for minute in range(60)]
    assert read_text(csv(date=DAYS, sunrise=sunrise, value=SIGNAL[:60])).data.time.step == 86_400
    low, high = COUNTS[:60, :2].T % 20
    assert_array_equal(read_text(csv(date=DAYS, min=low, max=high)).data.series, [low, high])


def test_a_few_long_columns_without_names_are_signals(write, read_text):
    def text(width):
        return pd.DataFrame(NOISE[:, :width]).to_csv(index=False, header=False)

    assert_array_equal(read_text(text(3)).data.series, NOISE[:, :3].T)
    files = [write(text(9), f"{name}.csv") for name in ("records", "credits")]
    assert_array_equal(read(files).data.series, [NOISE[:, :9]] * 2)


def test_many_labelled_columns_are_signals_if_they_run_down(read_text):
    def series(matrix):
        frame = pd.DataFrame(matrix).add_prefix("ch").assign(label=np.repeat([0, 1], 100))
        return read_text(frame.to_csv(index=False)).data.series

    down, across = (NOISE.cumsum(axis).round(3) for axis in (0, 1))
    assert_array_equal(series(down), down.T)
    assert_array_equal(series(across), across)


def test_series_without_a_label_are_no_class(read_text):
    labels = pd.Index(["a", "a", "b", "b", None, None], name="label")
    data = read_text(pd.DataFrame(NOISE[:6], labels).add_prefix("t").to_csv()).data
    assert metrics.agreement(data.labels, [0, 0, 1, 1, 0, 1])["ari"] == 1


def test_one_missing_label_leaves_the_others_labels(read_text):
    frame = pd.DataFrame(np.c_[[np.nan, *[1, 2] * 5], NOISE[:11]])
    data = read_text(frame.to_csv(index=False, header=False)).data
    assert_array_equal(data.series, NOISE[:11])
    assert data.labels[:3].tolist() == ["(no label)", "1", "2"]


def test_a_flawed_first_row_is_refused_and_not_skipped(read_text):
    with pytest.raises(InputError, match='line 2, column "a" holds "about 10"'):
        read_text("name,a,b,c\nann,about 10,15,2\n" + "".join(f"{n},2,3,1\n" for n in "pqrs"))


def test_day_numbers_in_a_column_called_time(read_text):
    data = read_text(csv(time=45_365 + np.arange(30) / 24, value=SIGNAL[:30])).data
    assert (data.time.step, data.table["start"][0]) == (3600, pd.Timestamp("2024-03-14"))
    assert read_text(csv(time=45_365 + TENTHS, value=SIGNAL[:30])).data.time.step == 0.1


def test_a_short_label_may_slip_but_keeps_its_case(read_text):
    labels = pd.Index(["up"] * 4 + ["up.", "A", "A", "a"], name="label")
    data = read_text(pd.DataFrame(NOISE[:8], labels).add_prefix("t").to_csv()).data
    assert data.labels.tolist() == ["up"] * 5 + ["A", "A", "a"]
