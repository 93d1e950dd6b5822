import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import ushapelet
from ushapelet import InputError
from ushapelet.io import ChoiceNeeded, read

MATRIX = np.random.default_rng(0).normal(size=(12, 20)).round(4)
WIDE = np.random.default_rng(1).normal(size=(12, 150)).round(4)
LABELS = [1, 2, 3] * 4
NAMES = [f"s{i}" for i in range(12)]


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def long_frame():
    rows = [(NAMES[i], t, value) for i, row in enumerate(MATRIX) for t, value in enumerate(row)]
    return pd.DataFrame(rows, columns=["id", "time", "value"])


def by_id(data):
    return np.array([data.series[data.ids.index(name)] for name in NAMES])


@pytest.mark.parametrize("matrix", [MATRIX, WIDE])
@pytest.mark.parametrize("separator", [",", "\t", ";", "  ", ", ", "|"])
def test_a_first_column_of_few_integers_is_the_label(read_text, matrix, separator):
    reading = read_text(lines(np.c_[LABELS, matrix], separator))
    assert_array_equal(reading.data.series, matrix)
    assert reading.data.labels.tolist() == LABELS
    size = matrix.shape[1]
    assert reading.summary == f"12 series of {size} samples, in rows; labels from column 1"


def test_a_plain_matrix_has_its_series_in_rows(read_text):
    data = read_text(lines(MATRIX)).data
    assert_array_equal(data.series, MATRIX)
    assert data.labels is None
    assert_array_equal(read_text(lines(MATRIX), layout="columns").data.series, MATRIX.T)


def test_a_last_column_of_few_integers_is_the_label(read_text):
    data = read_text(lines(np.c_[MATRIX, LABELS])).data
    assert_array_equal(data.series, MATRIX)
    assert data.labels.tolist() == LABELS


def test_a_headerless_index_is_not_signal(read_text):
    data = read_text(lines(np.c_[np.arange(12), LABELS, MATRIX])).data
    assert_array_equal(data.series, MATRIX)
    assert (data.ids[:2], data.labels.tolist()) == (["0", "1"], LABELS)


def test_series_that_start_at_zero_keep_their_first_sample(read_text):
    walks = np.c_[np.zeros(12), MATRIX.cumsum(axis=1).round(4)]
    assert_array_equal(read_text(lines(walks)).data.series, walks)


def test_counts_are_signal_and_a_label_before_them_is_found(read_text):
    counts = np.random.default_rng(0).integers(0, 500, size=(12, 20))
    assert_array_equal(read_text(lines(counts)).data.series, counts)
    assert_array_equal(read_text(lines(np.c_[LABELS, counts])).data.series, counts)


@pytest.mark.parametrize("padding", ["NaN", "", None])
@pytest.mark.parametrize("matrix", [MATRIX, WIDE])
def test_padded_and_ragged_rows(read_text, padding, matrix):
    series = [row[: len(row) - (11 - i)] for i, row in enumerate(matrix)]
    rows = [
        [label, *row, *([] if padding is None else [padding] * (11 - i))]
        for i, (label, row) in enumerate(zip(LABELS, series, strict=True))
    ]
    data = read_text(lines(rows)).data
    assert [one.tolist() for one in data.series] == [one.tolist() for one in series]


@pytest.mark.parametrize("matrix", [MATRIX, WIDE])
@pytest.mark.parametrize("prefix", ["", "t", "V", "sample_"])
@pytest.mark.parametrize("index", [True, False])
def test_rows_with_ids_and_labels_as_pandas_saves_them(read_text, matrix, prefix, index):
    frame = pd.DataFrame(matrix).add_prefix(prefix)
    frame.insert(0, "ID", NAMES)
    frame["Class"] = ["a, b", "NA"] * 6
    data = read_text(frame.to_csv(index=index)).data
    assert_array_equal(data.series, matrix)
    assert (data.ids, data.labels.tolist()) == (NAMES, ["a, b", "NA"] * 6)


@pytest.mark.parametrize("index", [True, False])
def test_a_header_of_numbers_is_not_a_series(read_text, index):
    assert_array_equal(read_text(pd.DataFrame(MATRIX).to_csv(index=index)).data.series, MATRIX)


def test_other_numbers_beside_the_samples_are_covariates(read_text):
    frame = pd.DataFrame(MATRIX).add_prefix("t")
    frame.insert(0, "age", np.arange(12) * 3 % 7 + 40)
    frame.insert(0, "patient", [f"{i:03}" for i in range(12)])
    data = read_text(frame.to_csv(index=False)).data
    assert_array_equal(data.series, MATRIX)
    assert data.ids[7] == "007"
    assert data.covariates["age"].tolist() == frame["age"].tolist()


def test_a_day_in_each_row(read_text):
    hours = [f"{hour:02}:00" for hour in range(20)]
    frame = pd.DataFrame(MATRIX, pd.date_range("2024-01-01", periods=12, name="day"), hours)
    data = read_text(frame.to_csv()).data
    assert_array_equal(data.series, MATRIX)
    assert (data.time.step, data.ids[1]) == (3600, "2024-01-02")


def test_columns_beside_time_are_series_or_channels(read_text):
    text = "Time (ms),left (mV),right (mV)\n0,1,4\n4,2,5\n8,3,7\n"
    apart, together = read_text(text).data, read_text(text, as_channels=True).data
    assert_array_equal(apart.series, [[1, 2, 3], [4, 5, 7]])
    assert (apart.time.rate, apart.units) == (250, ("mV",))
    assert_array_equal(together.series, [[[1, 4], [2, 5], [3, 7]]])
    assert (together.channels, together.units) == (("left", "right"), ("mV", "mV"))


def test_a_headerless_time_column_is_not_signal(read_text):
    data = read_text(lines(np.c_[np.arange(20) / 4, MATRIX.T[:, :2]])).data
    assert_array_equal(data.series, MATRIX[:2])


@pytest.mark.parametrize("header", ["", "Sea level\n", "Harbour gauge\n\nlevel\nm\n"])
def test_a_single_column(read_text, header):
    data = read_text(header + "NA\n1.5\n2\nNA\n4\n").data
    assert_array_equal(data.series, [[np.nan, 1.5, 2, np.nan, 4]])


def test_a_single_column_with_a_pandas_index(read_text):
    assert_array_equal(read_text(pd.Series(MATRIX[0]).to_csv()).data.series, MATRIX[:1])
    bare = pd.Series(MATRIX[0]).to_csv(index=False)
    assert "pandas" in read_text(bare).notes[0]
    assert_array_equal(read_text(bare, header=True).data.series, MATRIX[:1])


@pytest.mark.parametrize("order", ["as is", "reversed", "by time", "shuffled"])
@pytest.mark.parametrize("names", [["id", "time", "value"], ["Pump", "t", "Flow"]])
def test_long_form_in_any_row_order(read_text, order, names):
    frame = long_frame()
    frame = {
        "as is": frame,
        "reversed": frame[::-1],
        "by time": frame.sort_values("time"),
        "shuffled": frame.sample(frac=1, random_state=0),
    }[order]
    reading = read_text(frame.set_axis(names, axis=1).to_csv(index=False))
    assert_array_equal(by_id(reading.data), MATRIX)
    assert not reading.notes


def test_long_form_without_times_keeps_the_row_order(read_text):
    frame = long_frame().sort_values("time").drop(columns="time")
    assert_array_equal(by_id(read_text(frame.to_csv(index=False)).data), MATRIX)


def test_long_form_with_kinds_and_labels(read_text):
    frame = long_frame()
    frame["label"] = frame["id"].map(dict(zip(NAMES, LABELS, strict=True)))
    both = pd.concat([frame.assign(kind="up"), frame.assign(kind="down", value=-frame["value"])])
    data = read_text(both.sample(frac=1, random_state=0).to_csv()).data
    assert_array_equal(by_id(data)[:, :, data.channels.index("up")], MATRIX)
    assert_array_equal(by_id(data)[:, :, data.channels.index("down")], -MATRIX)
    assert dict(zip(data.ids, data.labels, strict=True)) == dict(zip(NAMES, LABELS, strict=True))


def test_a_label_that_changes_along_a_recording_becomes_events(read_text):
    data = read_text("time,x,activity\n0,1,sit\n1,3,sit\n2,2,walk\n3,5,walk\n4,1,sit\n").data
    assert_array_equal(data.series, [[1, 3, 2, 5, 1]])
    assert data.events[["sample", "symbol"]].to_numpy().tolist() == [
        [0, "sit"],
        [2, "walk"],
        [4, "sit"],
    ]


def test_labels_from_a_second_table_are_matched_by_id(write):
    series = write(long_frame().to_csv(index=False))
    labels = write(
        "label,id\n" + lines(zip(LABELS[:0:-1], NAMES[:0:-1], strict=True)), "labels.csv"
    )
    for reading in (read(series, labels=labels), read([labels, series])):
        assert reading.data.labels.tolist() == ["(no label)", *map(str, LABELS[1:])]
        assert '"s0"' in reading.notes[0]


def test_a_table_of_other_ids_is_refused(write):
    series = write(long_frame().to_csv(index=False))
    with pytest.raises(InputError, match=r"other\.csv: None of its columns holds the series' ids"):
        read(series, labels=write("id,label\nx,a\ny,b\n", "other.csv"))


def test_corrections_overrule_the_guesses(read_text):
    text = lines(np.c_[LABELS, MATRIX])
    assert read_text(text, label_column="none").data.lengths[0] == 21
    assert read_text(text, label_column=False, rate=50).data.time.step == 0.02
    assert_array_equal(read_text(text, value_columns=[2, 3, 5]).data.series, MATRIX[:, [0, 1, 3]])
    with pytest.raises(InputError, match='no column "flow"'):
        read_text(text, id_column="flow")


@pytest.mark.parametrize(
    "options", [{"layout": "wide"}, {"rate": 0}, {"colour": 1}, {"timezone": "x"}]
)
def test_a_wrong_option_is_named(read_text, options):
    with pytest.raises(InputError, match=next(iter(options))):
        read_text("1\n2\n", **options)


def test_the_resolved_options_read_the_file_the_same_way(write):
    path = write(long_frame().to_csv(sep=";", decimal=","))
    first = read(path)
    again = read(path, **json.loads(json.dumps(first.options.to_dict())))
    assert_array_equal(again.data.series, MATRIX)
    assert again.summary == first.summary
    assert all(v in first.choices[k] for k, v in first.options.to_dict().items())


def test_load_turns_notes_into_warnings(write):
    with pytest.warns(UserWarning, match="uneven"):
        assert len(ushapelet.load(write("time,x\n0,1\n1,2\n2.5,3\n3,1\n"))) == 1


def test_a_needed_choice_can_cross_processes():
    choice = pickle.loads(pickle.dumps(ChoiceNeeded("Which?", "sheet", ["a", "b"])))
    assert (str(choice), choice.option, choice.values) == ("Which?", "sheet", ["a", "b"])


def test_trials_of_a_subject_are_series_of_their_own(read_text):
    frame = long_frame()
    number = frame.pop("id").str[1:].astype(int)
    frame = frame.assign(subject=number // 3, trial=number % 3)
    data = read_text(frame.to_csv(index=False)).data
    assert_array_equal(data.series, MATRIX)
    assert data.ids[2:4] == ["0/2", "1/0"]


def test_a_column_of_units_names_no_series(read_text):
    frame = long_frame().rename(columns={"id": "sensor"}).assign(unit="°C")
    assert_array_equal(by_id(read_text(frame.to_csv(index=False)).data), MATRIX)


def test_names_that_only_sound_like_roles_stay_signal(read_text):
    names = ["min", "y", "N", "reaction time", "target"]
    signals = np.random.default_rng(0).normal(20, 3, size=(5, 400)).round()
    signals[-1] += 0.5
    data = read_text(lines([names, *signals.T])).data
    assert data.ids == names
    assert_array_equal(data.series, signals)


def test_a_header_of_years_is_not_a_series(read_text):
    data = read_text("country,1990,1991,1992,1993\nNL,1,2,3,5\nBE,4,3,2,2\n").data
    assert (data.ids, data.series[1].tolist()) == (["NL", "BE"], [4, 3, 2, 2])


def test_a_year_in_each_row_and_a_month_in_each_column(read_text):
    months = list(pd.date_range("2020", periods=12, freq="MS").strftime("%b"))
    rows = [[1990 + i, *row[:13]] for i, row in enumerate(MATRIX)]
    data = read_text(lines([["Year", *months, "Annual"], *rows])).data
    assert_array_equal(data.series, MATRIX[:, :12])
    assert (data.table["start"][1].year, data.time.describe(12)) == (1991, "12 months")


def test_physionet_export(read_text):
    head = "'Elapsed time','MLII','V5'\n'hh:mm:ss.mmm','mV','mV'\n"
    data = read_text(head + "'0:00.000',-0.1,1\n'0:00.004',0.2,2\n'0:00.008',0.1,4\n").data
    assert (data.ids, data.units, data.time.rate) == (["MLII", "V5"], ("mV",), 250)


def test_long_form_of_very_short_series(read_text):
    data = read_text("unique_id,time,y\na,1,5\na,2,6\nb,1,7\n").data
    assert [series.tolist() for series in data.series] == [[5, 6], [7]]
    assert data.time is None


@pytest.mark.parametrize("keys", [["A1", "2", "3", "4", "5"], ["Ann", "Bo", "7", "8"]])
def test_worded_ids_before_numbered_ones_are_series(read_text, keys):
    rows = "".join(f"{key},{i}.5,0.1,7.2,{9 - i}.3\n" for i, key in enumerate(keys))
    data = read_text("id,a,b,c,d\n" + rows).data
    assert data.ids == keys
    assert data.series[0].tolist() == [0.5, 0.1, 7.2, 9.3]
    with pytest.raises(InputError, match=keys[0]):
        read_text(rows)
