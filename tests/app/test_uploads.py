import pytest

from ushapelet import InputError
from ushapelet_app.state import uploads
from ushapelet_app.state.uploads import Uploads
from ushapelet_app.work.file_names import safe_name


@pytest.fixture
def store():
    store = Uploads()
    yield store
    store.close()


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("beats 1.csv", "beats 1.csv"),
        ("心拍.csv.gz", "心拍.csv.gz"),
        ("../../x.csv", "x.csv"),
        (r"C:\data\..\x.csv", "x.csv"),
        ("..", "upload"),
        ("a:b\0.csv", "a_b_.csv"),
        ("NUL.csv", "_NUL.csv"),
        ("é" * 300 + ".csv", "é" * 98 + ".csv"),
    ],
)
def test_names_cannot_shape_a_path(name, safe):
    assert safe_name(name) == safe


def test_a_stream_is_dealt_out_to_files_in_their_folders(store):
    store.begin([("birds/wren/1.csv", 3), ("birds/empty.csv", 0), ("../../up.csv", 2)])
    assert [store.feed(chunk) for chunk in (b"1,", b"23", b"4")] == [False, False, True]
    birds, other = store.finish()
    assert (birds / "wren/1.csv").read_bytes() == b"1,2"
    assert (birds / "empty.csv").read_bytes() == b""
    assert other.parent == birds.parent
    assert [path.read_bytes() for path in other.rglob("*.csv")] == [b"34"]


def test_chunks_are_joined_and_like_names_kept_apart(store):
    for name, chunk in [("x?.csv", b"1,"), ("x?.csv", b"2"), ("x*.csv", b"3")]:
        store.append(name, chunk)
    paths = store.finish()
    assert [path.read_bytes() for path in paths] == [b"1,2", b"3"]
    store.close()
    assert not paths[0].parent.parent.exists()


def test_a_second_upload_of_a_name_leaves_the_first_alone(store):
    store.append("x.csv", b"1")
    (first,) = store.finish()
    store.begin()
    store.append("x.csv", b"2")
    (second,) = store.finish()
    assert (first.read_bytes(), second.read_bytes(), second.name) == (b"1", b"2", "x.csv")


def test_the_limit_counts_all_files_of_an_upload(store, monkeypatch):
    monkeypatch.setattr(uploads, "UPLOAD_LIMIT", 5)
    store.append("a", b"123")
    with pytest.raises(InputError, match="up to 1 GB"):
        store.append("b", b"456")


def test_an_empty_upload_is_named(store):
    with pytest.raises(InputError, match="empty"):
        store.finish()
