import shutil
import zipfile

import numpy as np
import pytest
import soundfile
from numpy.testing import assert_allclose, assert_array_equal

from ushapelet import InputError
from ushapelet.io import read


@pytest.fixture
def folder(write, tmp_path):
    for name, first in (("calm/run10.csv", 1), ("calm/run2.csv", 2), ("rough/run3.csv", 3)):
        write(f"time (s),x,y\n0,{first},7\n2,5,8\n4,4,6\n", f"study/{name}")
    write("About the study", "study/README.txt")
    write(b"\0\0\0", "study/calm/.DS_Store")
    return tmp_path / "study"


@pytest.mark.parametrize("way", ["folder", "zip", "list"])
def test_each_file_is_a_series_labelled_by_its_folder(folder, way):
    source = {
        "folder": folder,
        "zip": shutil.make_archive(folder, "zip", folder.parent, "study"),
        "list": [folder / f"{name}.csv" for name in ("calm/run2", "calm/run10", "rough/run3")],
    }[way]
    reading = read(source)
    data = reading.data
    assert (data.ids, data.labels.tolist()) == (
        ["run2", "run10", "run3"],
        ["calm", "calm", "rough"],
    )
    assert_array_equal(data.series[2], [[3, 7], [5, 8], [4, 6]])
    assert (data.channels, data.time.step, reading.notes) == (("x", "y"), 2, ())


def test_channels_are_matched_by_name(folder, write):
    write("time (s),Y,X\n0,7,3\n2,8,5\n4,6,4\n", "study/rough/run3.csv")
    assert_array_equal(read(folder).data.series[2], [[3, 7], [5, 8], [4, 6]])


def test_files_at_other_rates_keep_their_own_times(folder, write):
    write("time (s),x,y\n0,3,7\n1,5,8\n2,4,6\n", "study/rough/run3.csv")
    reading = read(folder)
    assert reading.data.stamps.tolist() == [0, 2, 4, 0, 2, 4, 0, 1, 2]
    assert "rates differ" in reading.notes[0]


def test_a_broken_file_among_many_is_named(folder, write):
    write("", "study/rough/run4.csv")
    with pytest.raises(InputError, match=r"^rough/run4\.csv: The file is empty"):
        read(folder)


def test_a_table_of_labels_may_name_the_files(folder, write):
    write("file,label\nrun2.csv,a\nrun3.csv,b\nrun10.csv,c\n", "study/labels.csv")
    assert read(folder).data.labels.tolist() == ["a", "c", "b"]


def test_train_and_test_files_join(write):
    paths = [
        write(f"1\t{i}.5\t2.5\t1.5\n2\t0.1\t0.2\t0.4\n", f"Set_{part}.tsv")
        for i, part in enumerate(("TRAIN", "TEST"))
    ]
    data = read(paths).data
    assert (data.labels.tolist(), data.ids[2]) == ([1, 2, 1, 2], "Set_TEST/1")
    assert data.series[2].tolist() == [1.5, 2.5, 1.5]


def test_sounds_are_brought_to_one_rate(tmp_path, write):
    for rate, channels in ((8000, 1), (16_000, 2)):
        tone = 0.5 * np.sin(2 * np.pi * 200 * np.arange(rate) / rate)
        soundfile.write(tmp_path / f"{rate}.wav", np.tile(tone[:, None], channels), rate)
    write("Recorded at dawn", "notes.txt")
    reading = read(tmp_path)
    assert_allclose(*(series[100:-100] for series in reading.data.series), atol=2e-3)
    assert (reading.data.time.rate, len(reading.notes)) == (8000, 3)


def test_an_archive_never_writes_outside_itself(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("../out.csv", "1\n2\n")
    with pytest.raises(InputError, match="outside the archive"):
        read(tmp_path / "a.zip")


def test_a_folder_never_leads_outside_itself(folder, write):
    (folder / "link.csv").symlink_to(write("1\n2\n", "private.csv"))
    with pytest.raises(InputError, match="outside the folder"):
        read(folder)


def test_nothing_to_read(tmp_path):
    with pytest.raises(InputError, match="no file of a type"):
        read(tmp_path)
    with pytest.raises(InputError, match=r"^gone\.csv: There is no such file"):
        read(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="Give the path"):
        read([])


def test_a_dot_in_a_folders_name_is_no_ending(write):
    folders = [write("1.5\n2\n4\n", f"dose_{dose}/run.csv").parent for dose in (0.5, 0.8)]
    data = read([folders[0], shutil.make_archive(folders[1], "zip", folders[1])]).data
    assert data.labels.tolist() == ["dose_0.5", "dose_0.8"]
    assert read(folders).data.ids == data.ids == ["dose_0.5/run", "dose_0.8/run"]


@pytest.mark.parametrize("name", ["target", "x_label"])
@pytest.mark.parametrize(
    "content",
    [
        "1.5\n2\n4\n",
        "3\n3\n4\n",
        "time,x\n0,1\n1,5\n2,4\n",
        "date,x\n2024-01-01,1\n2024-01-02,5\n2024-01-03,4\n",
        "x,y,label\n0.5,1,a\n0.1,2,a\n0.7,1,a\n",
    ],
)
def test_a_series_named_like_a_table_of_labels_is_a_series(write, name, content):
    folder = write(content, "all/1.csv").parent
    write(content, f"all/{name}.csv")
    assert read(folder).data.ids == ["1", name]
    labels = write(f"id,label\n1,a\n{name},b\n", "labels.csv")
    assert read(folder, labels=labels).data.labels.tolist() == ["a", "b"]
    labels.rename(folder / "labels.csv")
    assert read(folder).data.labels.tolist() == ["a", "b"]


@pytest.mark.parametrize(
    "table",
    [
        "1,7\n2,8\n3,7\n",
        "id,label\n1,7\n2,8\n3,7\n",
        "file,weight,class\n1.csv,0.5,7\n2.csv,1,8\n3.csv,2,7\n",
    ],
)
def test_a_table_of_labels_is_known_by_its_content(write, table):
    for name in "123":
        write("1.5\n2\n4\n", f"all/{name}.csv")
    folder = write(table, "all/labels.csv").parent
    assert read(folder, decimal=".").data.labels.tolist() == [7, 8, 7]
    assert read(folder, labels=folder / "labels.csv", decimal=".").notes == ()
    other = read(folder, labels=write("id,label\n1,a\n2,a\n3,b\n"), decimal=".")
    assert other.notes == ("labels.csv was left out, as a second table of labels.",)
