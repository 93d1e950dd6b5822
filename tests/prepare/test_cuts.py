from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ushapelet import Dataset, InputError, prepare
from ushapelet.prepare import CutAtAnnotations, CutCalendar, CutWindows, SetTime


def test_windows_are_views_that_know_their_place(recording):
    data = recording(np.arange(25.0), 0.5)
    cuts = CutWindows("5 s", every=6).apply(data)
    assert cuts.values is data.values
    assert [series[0] for series in cuts.series] == [0, 6, 12]
    assert cuts.lengths.tolist() == [10] * 3
    assert cuts.table["source"].tolist() == ["rec"] * 3
    assert cuts.table["offset"].tolist() == [0, 6, 12]
    assert cuts.table["start"].tolist() == [0, 3, 6]
    np.testing.assert_array_equal(cuts.covariates["interval"], [np.nan, 3, 3])
    assert (len(data), data.recipe, list(data.table)) == (1, (), ["id"])


def test_a_fractional_step_does_not_drift(recording):
    cuts = CutWindows("1 year").apply(recording(np.arange(36_600.0), 86_400))
    assert cuts.table["offset"].iloc[-1] == round(99 * 365.25)


def test_windows_keep_to_their_recording_and_inherit_its_label():
    data = Dataset.from_series(
        [np.arange(9.0), np.ones(3), np.ones(5)], ids="abc", labels=[7, 8, 9]
    )
    cuts = CutWindows(4).apply(data)
    assert cuts.ids == ["a #1", "a #2", "c #1"]
    assert cuts.labels.tolist() == [7, 7, 9]
    np.testing.assert_array_equal(cuts.table["interval"], [np.nan, 4, np.nan])


def test_empty_windows_are_dropped(recording):
    values = np.arange(12.0)
    values[3:8] = np.nan
    assert CutWindows(4).apply(recording(values)).ids == ["#1", "#3"]


def test_cuts_of_cuts_point_into_the_first_recording(recording):
    cuts = prepare.apply(recording(np.arange(40.0), 2), [CutWindows(20), CutWindows(10)])
    line = prepare.timeline(cuts, [0, 1, 1, -1])
    assert line.attrs["unit"] == "s"
    assert line[["source", "start", "end", "cluster"]].to_numpy().tolist()[2:] == [
        ["rec", 40, 60, 1],
        ["rec", 60, 80, -1],
    ]


def test_the_timeline_counts_samples_without_a_time_base(recording):
    line = prepare.timeline(CutWindows(5).apply(recording(np.arange(10.0))))
    assert (line.attrs["unit"], line["start"].tolist(), line["end"].tolist()) == (
        "samples",
        [0, 5],
        [5, 10],
    )
    with pytest.raises(InputError, match="not cut"):
        prepare.timeline(recording(np.arange(10.0)))


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (CutWindows(500), "Choose a shorter one"),
        (CutWindows(2), "too short"),
        (CutWindows(10**15), "Choose a shorter one"),
        (CutWindows(10, 0), "less than a sample"),
        (CutWindows("1 s"), "no sampling rate"),
        (CutCalendar(), "no dates"),
        (CutAtAnnotations(), "no annotations"),
    ],
)
def test_impossible_cuts_name_the_cause(recording, step, message):
    with pytest.raises(InputError, match=message):
        step.apply(recording(np.arange(100.0)))


def test_days_follow_daylight_saving(recording):
    steps = [SetTime("15 min", "1997-01-01", "Europe/Amsterdam"), CutCalendar()]
    days = prepare.apply(recording(np.arange(35_040.0)), steps)
    lengths = dict(zip(days.ids, days.lengths, strict=True))
    assert len(lengths) == 365
    assert {day: n for day, n in lengths.items() if n != 96} == {
        "1997-03-30": 92,
        "1997-10-26": 100,
    }
    assert days.table["weekday"][0] == "Wednesday"
    line = prepare.timeline(days)
    assert set(line["start"].dt.hour) == set(line["end"].dt.hour) == {0}


def test_a_day_whose_midnight_does_not_exist_begins_at_one(recording):
    steps = [SetTime("1 h", "2018-11-03", "America/Sao_Paulo"), CutCalendar()]
    assert prepare.apply(recording(np.arange(71.0)), steps).lengths.tolist() == [24, 23, 24]


@pytest.mark.parametrize(
    ("cut", "offsets", "first_id"),
    [
        (CutCalendar("Week"), [110, 278], "week of 1997-01-06"),
        (CutCalendar("week", first_day="Sunday"), [86, 254], "week of 1997-01-05"),
        (CutCalendar("week", keep_partial=True), [0, 110, 278, 446], "week of 1996-12-30"),
        (CutCalendar("day", hour=12), list(range(2, 460, 24)), "1997-01-01"),
    ],
)
def test_calendar_borders(recording, cut, offsets, first_id):
    cuts = prepare.apply(recording(np.arange(500.0)), [SetTime("1 h", "1997-01-01 10:00"), cut])
    assert (cuts.table["offset"].tolist(), cuts.ids[0]) == (offsets, first_id)


@pytest.mark.parametrize("start", ["1882-03", "1882-03-15", "1882-03-31"])
def test_monthly_data_is_cut_into_years_of_twelve(recording, start):
    years = prepare.apply(
        recording(np.arange(1400.0)), [SetTime("1 month", start), CutCalendar("year")]
    )
    assert set(years.lengths) == {12}
    assert (years.ids[0], years.table["offset"][0]) == ("1883", 10)
    assert set(years.table["start"].dt.month) == {1}


def annotated(data, samples, symbols):
    return replace(data, events=pd.DataFrame({"series": 0, "sample": samples, "symbol": symbols}))


def test_beats_become_labelled_series_and_remarks_do_not(recording):
    data = recording(np.arange(1000.0), 0.01)
    data = annotated(data, [5, 10, 110, 150, 170, 310, 410], list("+NN~VNN"))
    beats = CutAtAnnotations().apply(data)
    assert beats.labels.tolist() == ["N", "V", "N", "N"]
    assert [series[35] for series in beats.series] == [110, 170, 310, 410]
    assert beats.table["interval"].tolist() == pytest.approx([1, 0.6, 1.4, 1])
    assert (beats.recipe[0]["before"], beats.recipe[0]["after"]) == ("350 ms", "600 ms")
    own = beats.events[beats.events["series"] == 1]
    assert own[["sample", "symbol"]].to_numpy().tolist() == [[15, "~"], [35, "V"]]

    premature = CutAtAnnotations(symbols="V").apply(data)
    assert premature.table["interval"].tolist() == pytest.approx([0.6])
    with pytest.raises(InputError, match="Choose from N"):
        CutAtAnnotations(symbols="L").apply(data)


def test_other_annotations_mark_onsets_and_are_all_kept(recording):
    data = annotated(recording(np.arange(100.0)), [50, 10, 30], ["rest", "x", "N"])
    trials = CutAtAnnotations().apply(data)
    assert trials.labels.tolist() == ["x", "N", "rest"]
    assert [(series[0], len(series)) for series in trials.series] == [(10, 20), (30, 20), (50, 20)]


def test_every_month_has_the_same_interval(recording):
    days = SetTime("1 day", "2020-01-01").apply(recording(np.arange(400.0), 1))
    months = CutCalendar("month").apply(days)
    assert months.table["interval"].dropna().unique() / 86_400 == pytest.approx([30.44], abs=0.01)
