import numpy as np
import pandas as pd
import pytest

from ushapelet import Dataset, InputError, TimeBase
from ushapelet.dataset import as_dataset
from ushapelet.timebase import to_samples


def test_a_memory_mapped_array_is_not_copied(tmp_path):
    np.save(tmp_path / "x.npy", np.arange(12, dtype="f4").reshape(3, 4))
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r")
    data = as_dataset(mapped)
    assert np.shares_memory(data.take([2, 0]).series[0], mapped)
    assert data.series[1].tolist() == [4, 5, 6, 7]


def test_trailing_nan_is_padding_and_inner_nan_is_a_gap():
    data = as_dataset(np.array([[1, np.nan, 3, np.nan], [1, 2, 3, 4], [np.nan] * 4]))
    assert data.lengths.tolist() == [3, 4, 0]


@pytest.mark.parametrize(
    ("given", "shapes"),
    [
        (np.zeros(5), [(5,)]),
        ([1, 2, 3], [(3,)]),
        (np.zeros((2, 5), int), [(5,), (5,)]),
        (np.zeros((1, 5, 2)), [(5, 2)]),
        ([np.zeros(3), [1, 2]], [(3,), (2,)]),
        (pd.DataFrame(np.zeros((2, 3))), [(3,), (3,)]),
    ],
)
def test_whatever_stands_for_data(given, shapes):
    assert [series.shape for series in as_dataset(given).series] == shapes


def test_take_keeps_ids_labels_and_events_with_their_series():
    data = Dataset.from_series(np.zeros((3, 4)), ids="abc", labels=[7, 8, 9])
    events = pd.DataFrame({"series": [0, 2], "sample": [1, 3], "symbol": ["N", "V"]})
    taken = Dataset(**{**vars(data), "events": events}).take([2, 1])
    assert (taken.ids, taken.labels.tolist()) == (["c", "b"], [9, 8])
    assert taken.events.to_dict("records") == [{"series": 0, "sample": 3, "symbol": "V"}]


def test_mixed_channels_and_miscounted_labels_are_refused():
    with pytest.raises(InputError, match="number of channels"):
        as_dataset([np.zeros((4, 2)), np.zeros(4)])
    with pytest.raises(InputError, match="2 series but 3"):
        Dataset.from_series(np.zeros((2, 4)), labels=[1, 2, 3])


@pytest.mark.parametrize(("length", "samples"), [(9, 9), ("9", 9), ("200ms", 72), ("1.5 S", 540)])
def test_lengths_in_samples_and_in_time(length, samples):
    assert to_samples(length, TimeBase(1 / 360)) == samples


@pytest.mark.parametrize(
    ("step", "samples", "words"),
    [(0.1, 12, "1.2 s"), (1 / 360, 50, "139 ms"), (900, 96, "24 h"), (1e-6, 1500, "1,500 µs")],
)
def test_spans_in_words(step, samples, words):
    assert TimeBase(step).describe(samples) == words


def test_a_frames_id_label_and_time_are_never_signal():
    rows = as_dataset(
        pd.DataFrame({"ID": [7, 8], 0: [1, None], 1: [2, 3], "label": [0, 10]}, dtype="Int64")
    )
    assert (rows.ids, rows.labels.tolist()) == (["7", "8"], [0, 10])
    np.testing.assert_array_equal(rows.series, [[1, 2], [np.nan, 3]])
    times = pd.date_range("2024-01-01", periods=3, freq="min")[::-1]
    columns = as_dataset(pd.DataFrame({"a": [3, 2, 1], "b": [6, 5, 4]}, times))
    assert (columns.ids, columns.time.step, columns.series[1].tolist()) == (
        ["a", "b"],
        60,
        [4, 5, 6],
    )


def test_of_several_label_columns_none_is_signal():
    names = ["class", "Label", "id", 0, 1, "target", "ID", "Label"]
    data = as_dataset(pd.DataFrame(np.arange(16).reshape(2, 8), columns=names))
    assert (data.ids, data.labels.tolist()) == (["2", "10"], [1, 9])
    np.testing.assert_array_equal(data.series, [[3, 4], [11, 12]])


@pytest.mark.parametrize(
    ("given", "cause"),
    [(np.array(5.0), "0 axes"), ([1.0, [2, 3]], "real numbers"), ([10**400, 1], "real numbers")],
)
def test_what_is_no_series_is_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        as_dataset(given)
