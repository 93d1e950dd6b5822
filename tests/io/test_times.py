import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ushapelet import InputError
from ushapelet.io import ChoiceNeeded

MONTH = 365.25 * 86_400 / 12


def table(times, name="time"):
    return f"{name},x\n" + "".join(f"{time},{i * i}.5\n" for i, time in enumerate(times))


def values(count):
    return np.arange(count) ** 2 + 0.5


@pytest.mark.parametrize(
    ("name", "times", "step", "start"),
    [
        ("Month", ["2020-11", "2020-12", "2021-01", "2021-02"], MONTH, "2020-11-01"),
        ("Month", ["Nov-20", "Dec-20", "Jan-21", "Feb-21"], MONTH, "2020-11-01"),
        ("end", ["2020-01-31", "2020-02-29", "2020-03-31"], MONTH, "2020-01-31"),
        ("Quarter", ["1970 Q3", "1970 Q4", "1971 Q1"], 3 * MONTH, "1970-07-01"),
        ("Year", [1999, 2000, 2001], 12 * MONTH, "1999-01-01"),
        ("Year,Month", ["1999,11", "1999,12", "2000,1"], MONTH, "1999-11-01"),
        ("date", [20240228, 20240229, 20240301], 86_400, "2024-02-28"),
        ("timestamp", [1700000000, 1700000060, 1700000120], 60, "2023-11-14 22:13:20Z"),
        ("timestamp", [1700000000000, 1700000000250], 0.25, "2023-11-14 22:13:20Z"),
        ("when", ["2024-06-01T10:00+05:30", "2024-06-01T11:00+05:30"], 3600, "2024-06-01 04:30Z"),
        ("time_ms", [500, 502, 504], 0.002, 0.5),
        ("Time", [0, 0.1, 0.2, 0.3], 0.1, 0),
        ("hours", [0, 6, 12], 21_600, 0),
        ("clock", ["23:59:58", "23:59:59", "00:00:00", "00:00:01", "00:00:02"], 1, 86_398),
        ("t", ["00:59.5", "01:00.0", "01:00.5"], 0.5, 59.5),
    ],
)
def test_the_step_and_start_come_from_the_time_column(read_text, name, times, step, start):
    reading = read_text(table(times, name))
    data = reading.data
    assert_array_equal(data.series, [values(len(times))])
    assert data.time.step == pytest.approx(step, rel=1e-9)
    assert data.table["start"][0] == (pd.Timestamp(start) if isinstance(start, str) else start)
    assert (data.stamps, reading.notes) == (None, ())


def test_whole_numbers_without_a_unit_only_order_the_rows(read_text):
    assert read_text(table([0, 1, 2])).data.time is None
    assert read_text(table([0, 1, 2], "ds")).data.time is None
    assert read_text(table([0, 1, 2]), time_unit="min").data.time.step == 60


@pytest.mark.parametrize("rate", [64, 128, 256, 300, 360])
def test_times_rounded_to_milliseconds_are_regular(read_text, rate):
    data = read_text(table(np.round(np.arange(2000) / rate, 3))).data
    assert (data.stamps, data.lengths[0]) == (None, 2000)
    assert data.time.rate == pytest.approx(rate, rel=1e-8)


def test_missing_rows_become_gaps_on_the_grid(read_text):
    reading = read_text(table([0, 1, 2, 5, 6, 7], "seconds"))
    assert_array_equal(reading.data.series[0], [0.5, 1.5, 4.5, np.nan, np.nan, 9.5, 16.5, 25.5])
    assert reading.data.stamps is None
    assert "skip 2 samples, in 1 gap" in reading.notes[0]


def test_weekdays_are_not_riddled_with_gaps(read_text):
    reading = read_text(table(pd.bdate_range("2024-01-01", periods=40)))
    assert_array_equal(reading.data.series[0], values(40))
    assert_array_equal(reading.data.stamps[3:7] / 86_400, [3, 4, 7, 8])
    assert "uneven" in reading.notes[0]


@pytest.mark.parametrize(
    ("times", "word"), [([0, 1, 2.4, 3, 4], "uneven"), ([0, 1, 1, 2, 3], "repeated")]
)
def test_uneven_and_repeated_times_are_named_and_kept(read_text, times, word):
    reading = read_text(table(times, "seconds"))
    assert_array_equal(reading.data.series[0], values(5))
    assert_allclose(reading.data.stamps, times)
    assert word in reading.notes[0]


def test_a_far_outlier_in_time_does_not_blow_up_the_grid(read_text):
    assert read_text(table([0, 1, 2, 3, 1e8], "seconds")).data.lengths[0] == 5


@pytest.mark.parametrize("zone", ["Europe/Amsterdam", "Europe/London", "America/New_York"])
@pytest.mark.parametrize("span", [("03-01", "04-05"), ("10-20", "11-10"), ("03-01", "11-10")])
@pytest.mark.parametrize("way", ["offsets", "local", "local, newest first", "zone given"])
def test_daylight_saving_leaves_an_even_series(read_text, zone, span, way):
    moments = pd.date_range(f"2023-{span[0]}", f"2023-{span[1]}", freq="30min", tz=zone)
    header, *rows = table(moments if way == "offsets" else moments.tz_localize(None)).splitlines()
    text = "\n".join([header, *(rows[::-1] if "newest" in way else rows)])
    data = read_text(text, timezone=zone if way == "zone given" else None).data
    assert_array_equal(data.series[0], values(len(moments)))
    assert (data.time.step, data.stamps) == (1800, None)
    start = data.table["start"][0]
    end = start + pd.Timedelta(minutes=30 * (len(moments) - 1))
    assert (start, end.tz_localize(None)) == (moments[0], moments[-1].tz_localize(None))


def test_an_hour_missing_on_an_ordinary_night_is_a_gap(read_text):
    hours = pd.date_range("2023-03-14", periods=48, freq="h").delete(26)
    data = read_text(table(hours)).data
    assert np.flatnonzero(np.isnan(data.series[0])).tolist() == [26]


def test_a_time_that_the_zone_skips_is_refused(read_text):
    with pytest.raises(InputError, match="02:00:00 does not exist in Europe/Paris"):
        read_text(table(pd.date_range("2023-03-26", periods=6, freq="h")), timezone="Europe/Paris")


def test_day_or_month_first_is_asked_only_where_both_fit(read_text):
    text = table(["01/02/2024", "02/02/2024", "03/02/2024"])
    with pytest.raises(ChoiceNeeded, match="03/02/2024") as caught:
        read_text(text)
    assert (caught.value.option, caught.value.values) == ("day_first", [True, False])
    assert read_text(text, day_first=True).data.time.step == 86_400
    assert read_text(text, day_first=False).data.time.step == MONTH
    months = pd.date_range("2020-01", periods=30, freq="MS").strftime("%d/%m/%Y")
    assert read_text(table(months)).data.time.step == MONTH
