import datetime
import uuid

import edfio
import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import soundfile
from numpy.testing import assert_allclose, assert_array_equal
from pyarrow import parquet
from scipy.io import savemat

from ushapelet import InputError
from ushapelet.io import ChoiceNeeded, limits, read, recordings

X = np.random.default_rng(0).normal(size=(6, 30))
Y = np.array([1, 2, 1, 2, 3, 3])
TONE = 0.5 * np.sin(np.arange(40_000) / 5)
TS = "# about\n@classLabel true up down\n@data\n1,2,?,4:5,6,7,8:up\n9,8:7,6:down\n"
TSF = (
    "@attribute series_name string\n@attribute start_timestamp date\n@frequency 10_minutes\n"
    "@data\nA:2020-01-02 03-00-00:1,?,3\nB:2021-01-01 00-00-00:4,5\n"
)
ARFF = (
    "% about\n@RELATION r\n@ATTRIBUTE 'the name' STRING\n@attribute a1 real\n@attribute a2 real\n"
    "@attribute a3 real\n@attribute kind {'x y',z}\n@DATA\np,1,?,3,'x y'\nq,4,5,6,z\n"
)


def save_mat73(path, **variables):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            file[name] = np.atleast_2d(value).T


def save_edf(path):
    signals = [
        edfio.EdfSignal(TONE[:1000], 100, label="Fp1", physical_dimension="uV"),
        edfio.EdfSignal(np.arange(10.0), 1, label="Temp"),
    ]
    edfio.Edf(
        signals,
        recording=edfio.Recording(startdate=datetime.date(2020, 3, 4)),
        starttime=datetime.time(22, 30),
        annotations=[edfio.EdfAnnotation(2.5, None, "spindle")],
    ).write(path)


@pytest.fixture
def record(write):
    """Two signals of 100 samples, with a normal beat at 10 and a premature one at 30."""
    write(np.arange(200, dtype="<i2").tobytes(), "r.dat")
    write(np.array([1 << 10 | 10, 5 << 10 | 20, 0], dtype="<u2").tobytes(), "r.atr")
    signal = "r.dat 16 200/mV 16 0 0 0 0"
    return write(f"r 2 250 100\n{signal} II\n{signal} V5\n", "r.hea")


def test_ts_ragged_multichannel_with_gaps(read_text):
    data = read_text(TS, "a.ts").data
    assert_array_equal(data.series[0], [[1, 5], [2, 6], [np.nan, 7], [4, 8]])
    assert_array_equal(data.series[1], [[9, 7], [8, 6]])
    assert data.labels.tolist() == ["up", "down"]


@pytest.mark.parametrize(
    ("first", "second"), [("2020-01-01 00:00:00", "2020-01-01 00:01:00"), (0, 1)]
)
def test_ts_with_timestamps(read_text, first, second):
    case = f"({first},1.5),({second},2.5):({first},3),({second},4):1\n"
    data = read_text(f"@timeStamps true\n@classLabel true 1\n@data\n{case * 2}", "a.ts").data
    assert_array_equal(data.series, [[[1.5, 3], [2.5, 4]]] * 2)
    assert (data.time and data.time.step) == (60 if first else None)


def test_tsf(read_text):
    data = read_text(TSF, "a.tsf").data
    assert (data.ids, data.time.step) == (["A", "B"], 600)
    assert_array_equal(data.series[0], [1, np.nan, 3])
    assert data.table["start"][0] == pd.Timestamp("2020-01-02 03:00")


def test_arff_flat_and_relational(read_text):
    data = read_text(ARFF, "a.arff").data
    assert_array_equal(data.series, [[1, np.nan, 3], [4, 5, 6]])
    assert (data.ids, data.labels.tolist()) == (["p", "q"], ["x y", "z"])
    nested = "@attribute r relational\n@attribute a real\n@attribute b real\n@end r\n"
    data = read_text(f"{nested}@attribute c {{u,v}}\n@data\n'1,2\\n3,4',v\n", "a.arff").data
    assert_array_equal(data.series, [[[1, 3], [2, 4]]])
    assert data.labels.tolist() == ["v"]


@pytest.mark.parametrize("labelled", [False, True])
def test_npy_stays_on_disk(tmp_path, labelled):
    np.save(tmp_path / "a.npy", np.c_[Y, X] if labelled else X)
    data = read(tmp_path / "a.npy").data
    assert_array_equal(data.series, X)
    assert not data.values.flags.writeable
    assert (data.labels is not None) == labelled


@pytest.mark.parametrize("axes", [(0, 1, 2), (0, 2, 1)])
def test_a_cube_has_more_samples_than_channels(tmp_path, axes):
    cube = np.stack([X, -X], axis=2)
    np.save(tmp_path / "a.npy", cube.transpose(axes))
    assert_array_equal(read(tmp_path / "a.npy").data.series, cube)


@pytest.mark.parametrize("kind", ["npz", "mat", "mat 7.3"])
def test_named_arrays(tmp_path, kind):
    path = tmp_path / f"a.{kind[:3]}"
    save = {"npz": np.savez, "mat": lambda p, **v: savemat(p, v), "mat 7.3": save_mat73}[kind]
    save(path, beats=X, y=Y, fs=250.0)
    data = read(path).data
    assert_array_equal(data.series, X)
    assert (data.labels.tolist(), data.time.rate) == (Y.tolist(), 250)

    save(path, X_train=X[:4], X_test=X[4:], y_train=Y[:4], y_test=Y[4:])
    assert_array_equal(read(path).data.series, X)
    assert read(path).data.labels.tolist() == Y.tolist()
    assert read(path, variable="X_test").data.labels.tolist() == [3, 3]

    save(path, t=np.arange(30) / 10, ecg=X[0])
    assert_array_equal(read(path).data.series, X[:1])
    assert read(path).data.time.rate == 10

    save(path, before=X, after=-X)
    with pytest.raises(ChoiceNeeded) as caught:
        read(path)
    assert (caught.value.option, set(caught.value.values)) == ("variable", {"before", "after"})


def test_matlab_cells_in_a_struct(tmp_path):
    cells = np.array([X[0], X[1, :9]], dtype=object)
    savemat(
        tmp_path / "a.mat", {"study": {"trials": cells, "labels": np.array(["a", "bc"], object)}}
    )
    data = read(tmp_path / "a.mat").data
    assert_array_equal(data.series[1], X[1, :9])
    assert data.labels.tolist() == ["a", "bc"]


def test_python_objects_are_never_loaded(tmp_path):
    ragged = np.array([X[0], X[1, :9]], dtype=object)
    np.save(tmp_path / "a.npy", ragged)
    np.savez(tmp_path / "a.npz", X=ragged)
    for name in ("a.npy", "a.npz"):
        with pytest.raises(InputError, match="Python objects"):
            read(tmp_path / name)


def test_hdf5_never_leads_to_another_file(tmp_path):
    save_mat73(tmp_path / "other.mat", X=X)
    with h5py.File(tmp_path / "link.mat", "w") as file:
        file["X"] = h5py.ExternalLink(tmp_path / "other.mat", "X")
    with h5py.File(tmp_path / "raw.mat", "w") as file:
        file.create_dataset("X", (8,), "u1", external=[(str(tmp_path / "other.mat"), 0, 8)])
    with pytest.raises(InputError, match="no array"):
        read(tmp_path / "link.mat")
    with pytest.raises(InputError, match="other files"):
        read(tmp_path / "raw.mat")


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3"])
def test_audio(tmp_path, suffix):
    soundfile.write(tmp_path / f"a.{suffix}", np.c_[TONE, -TONE], 16_000)
    data = read(tmp_path / f"a.{suffix}").data
    assert data.time.rate == 16_000
    assert_allclose(data.series[0][2000:-2000], np.c_[TONE, -TONE][2000:-2000], atol=0.05)


def test_long_audio_is_kept_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(recordings, "_LARGEST_IN_MEMORY", 100)
    soundfile.write(tmp_path / "a.wav", TONE, 8000)
    values = read(tmp_path / "a.wav").data.values
    assert_allclose(values[:, 0], TONE, atol=1e-4)
    while not isinstance(values, np.memmap):
        values = values.base


def test_edf_with_annotations_and_two_rates(tmp_path):
    save_edf(tmp_path / "a.edf")
    reading = read(tmp_path / "a.edf")
    data = reading.data
    assert_allclose(data.series[0], TONE[:1000], atol=1e-4)
    assert (data.channels, data.units, data.time.rate) == (("Fp1",), ("uV",), 100)
    assert data.events.to_numpy().tolist() == [[0, 250, "spindle"]]
    assert data.table["start"][0] == pd.Timestamp("2020-03-04 22:30")
    assert '"Temp"' in reading.notes[0]
    both = read(tmp_path / "a.edf", value_columns=["Fp1", "Temp"]).data
    assert both.series[0][350, 1] == pytest.approx(3.5, abs=1e-3)


def test_bdf(tmp_path):
    edfio.Bdf([edfio.BdfSignal(TONE[:1000], 100, label="A1")]).write(tmp_path / "a.bdf")
    assert_allclose(read(tmp_path / "a.bdf").data.series[0], TONE[:1000], atol=1e-6)


def test_any_file_of_a_wfdb_record_opens_it(record):
    parts = [record.with_suffix(suffix) for suffix in (".atr", ".dat", ".hea", "")]
    for source in (*parts, parts[:3], record.parent):
        data = read(source).data
        assert_allclose(data.series, [np.arange(200).reshape(100, 2) / 200])
        assert (data.channels, data.units, data.time.rate) == (("II", "V5"), ("mV", "mV"), 250)
        assert data.events.to_numpy().tolist() == [[0, 10, "N"], [0, 30, "V"]]


def test_wfdb_in_a_folder_with_brackets(record, write):
    for part in list(record.parent.iterdir()):
        copy = write(part.read_bytes(), f"ward [2] é/{part.name}")
    assert len(read(copy).data.events) == 2


def test_wfdb_stays_in_its_folder(record, write):
    with pytest.raises(InputError):
        read(write(record.read_text().replace("r.dat", "../r.dat"), "inner/r.hea"))
    header = write(record.read_text(), "inner/r.hea")
    with pytest.raises(InputError, match=r'needs "r\.dat"'):
        read(header)
    header.with_suffix(".dat").symlink_to(record.with_suffix(".dat"))
    with pytest.raises(InputError, match="outside its own folder"):
        read(header)


@pytest.mark.parametrize("suffix", [".dat", ".atr"])
def test_a_cut_off_part_of_a_record_is_named(record, suffix):
    part = record.with_suffix(suffix)
    part.write_bytes(part.read_bytes()[:4])
    with pytest.raises(InputError, match=f"{part.name}.* cut off"):
        read(record)


SAVERS = {
    **dict.fromkeys(
        ("wav", "flac", "ogg", "mp3", "aiff"), lambda p: soundfile.write(p, TONE, 16_000)
    ),
    "npy": lambda path: np.save(path, X),
    "npz": lambda path: np.savez(path, X=X),
    "mat": lambda path: savemat(path, {"X": X}),
    "edf": save_edf,
    "parquet": lambda path: pd.DataFrame(X).to_parquet(path),
    "xlsx": lambda path: pd.DataFrame(X).to_excel(path),
    "csv.gz": lambda path: pd.DataFrame(X).to_csv(path),
    "zip": lambda path: pd.DataFrame(X).to_csv(path),
    "ts": lambda path: path.write_text(TS),
    "tsf": lambda path: path.write_text(TSF + "C:2022-01-01 00-00-00:6\n" * 2),
    "arff": lambda path: path.write_text(ARFF),
}


@pytest.mark.parametrize("suffix", SAVERS)
@pytest.mark.parametrize("harm", ["cut off", "empty", "noise", "prose"])
def test_a_broken_file_is_refused_by_name(tmp_path, suffix, harm):
    path = tmp_path / f"broken.{suffix}"
    SAVERS[suffix](path)
    whole = path.read_bytes()
    assert len(read(path).data)
    noise = np.random.default_rng(0).bytes(3000)
    broken = {"cut off": whole[: len(whole) * 4 // 5], "empty": b"", "noise": noise}
    path.write_bytes(broken.get(harm, b"Dear all,\nthe data follows.\n"))
    with pytest.raises(InputError, match=f"^broken.{suffix}: ") as caught:
        read(path)
    assert str(tmp_path) not in str(caught.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"%PDF-1.7\n1 0 obj", "PDF"), (b"<!DOCTYPE html>\n", "web page"), (bytes(200), "binary")],
)
def test_another_type_under_the_name_of_a_table(read_text, content, cause):
    with pytest.raises(InputError, match=cause):
        read_text(content)


@pytest.mark.parametrize(
    ("suffix", "limit"),
    [
        *((suffix, "MAX_SAMPLES") for suffix in ("wav", "npy", "npz", "edf")),
        *((suffix, "MAX_TABLE_CELLS") for suffix in ("mat", "parquet", "csv.gz")),
        *((suffix, "MAX_UNPACKED_BYTES") for suffix in ("zip", "csv.gz", "npz", "xlsx")),
        ("xlsx", "MAX_SHEET_CELLS"),
        ("ts", "MAX_FILE_BYTES"),
    ],
)
def test_limits(tmp_path, monkeypatch, suffix, limit):
    SAVERS[suffix](tmp_path / f"a.{suffix}")
    monkeypatch.setattr(limits, limit, 50)
    with pytest.raises(InputError, match="limit"):
        read(tmp_path / f"a.{suffix}")


def test_ids_are_no_samples_where_labels_lie_elsewhere(tmp_path):
    numbered = np.column_stack([np.arange(101, 107), X])
    np.savetxt(tmp_path / "a.csv", numbered, delimiter=",")
    np.savez(tmp_path / "a.npz", X=numbered, y=Y)
    for reading in read(tmp_path / "a.csv", label_column="none"), read(tmp_path / "a.npz"):
        assert reading.data.ids == [str(number) for number in range(101, 107)]
        assert_allclose(reading.data.series, X)


@pytest.mark.parametrize(("ids", "texts"), [(["fw1", "fw1.0"],) * 2, ([1.0, 2.5], ["1", "2.5"])])
def test_only_numeric_ids_lose_a_decimal_zero(tmp_path, ids, texts):
    np.savez(tmp_path / "a.npz", X=X[:2], ids=ids)
    assert read(tmp_path / "a.npz").data.ids == texts


def parquet_with_ids(path, ids, kind):
    samples = {f"t{number}": column for number, column in enumerate(X.T)}
    parquet.write_table(pa.table({"id": pa.array(ids, kind), **samples}), path)
    return path


@pytest.mark.parametrize("kind", [pa.binary(16), pa.uuid()], ids=str)
def test_parquet_uuids_are_text(tmp_path, kind):
    ids = [uuid.UUID(int=2**128 - number - 1) for number in range(len(X))]
    path = parquet_with_ids(tmp_path / "a.parquet", [one.bytes for one in ids], kind)
    assert read(path).data.ids == list(map(str, ids))


@pytest.mark.parametrize(
    "kind", [pa.binary(), pa.binary(2), pa.large_binary(), pa.list_(pa.uint8())], ids=str
)
def test_parquet_bytes_and_lists_are_refused(tmp_path, kind):
    cell = [255, 254] if pa.types.is_list(kind) else b"\xff\xfe"
    with pytest.raises(InputError, match='Column "id" holds'):
        read(parquet_with_ids(tmp_path / "a.parquet", [cell] * len(X), kind))


@pytest.mark.parametrize("width", [9, 80])
def test_parquet_is_read_in_batches_with_its_text_in_place(tmp_path, monkeypatch, width):
    monkeypatch.setattr("ushapelet.io.tables.parquet._BATCH_CELLS", 1)
    monkeypatch.setattr("ushapelet.io.tables.parquet._FEWEST_ROWS", 7)
    values = np.random.default_rng(0).normal(size=(30, width))
    values[20, 3] = np.nan
    table = pd.DataFrame(values).add_prefix("t").assign(label=["a", "b", "c"] * 10)
    table.insert(0, "id", np.arange(30) + 100)
    table.to_parquet(tmp_path / "x.parquet")
    data = read(tmp_path / "x.parquet", layout="rows").data
    np.testing.assert_array_equal(data.series, values)
    assert (data.ids[29], list(data.labels)) == ("129", ["a", "b", "c"] * 10)


def test_a_lack_of_memory_is_not_called_damage(tmp_path, monkeypatch):
    pd.DataFrame({"a": [1.0, 2.0]}).to_parquet(tmp_path / "x.parquet")
    monkeypatch.setattr("ushapelet.io.tables.parquet._read_numbers", lambda *_: bytearray(1 << 60))
    with pytest.raises(InputError, match="not enough memory"):
        read(tmp_path / "x.parquet")


def test_too_many_cells_are_refused_before_any_is_parsed_and_empty_lines_do_not_count(
    tmp_path, monkeypatch
):
    (tmp_path / "x.csv").write_text("0.5,1.5,2.5,0.25,3.5\n\n" * 20)
    monkeypatch.setattr("ushapelet.io.limits.MAX_TABLE_CELLS", 125)
    assert read(tmp_path / "x.csv").data.values.size == 100
    monkeypatch.setattr("ushapelet.io.limits.MAX_TABLE_CELLS", 99)
    monkeypatch.delattr("ushapelet.io.tables.text.gather")
    with pytest.raises(InputError, match="99 cells"):
        read(tmp_path / "x.csv")
