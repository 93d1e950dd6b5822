import io
import json
import runpy
import zipfile

import pandas as pd
import pytest

from hostile import write_table
from ushapelet import InputError
from ushapelet_app.cli import main
from ushapelet_app.export.bundle import Bundle
from ushapelet_app.export.files import CONTENTS, FORMAT, Export, digest
from ushapelet_app.export.folder import Folder
from ushapelet_app.export.style import Style


def result(analysis="search", **files):
    files = {name.replace("_", "."): content for name, content in files.items()}
    digests = {name: digest(content) for name, content in files.items()}
    contents = {"format": FORMAT, "analyses": [analysis], "sha256": digests}
    return files | {CONTENTS: json.dumps(contents).encode()}


def held(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_out_writes_the_files_of_the_zip_and_a_script_that_gives_its_labels(export, tmp_path):
    (path,) = export.bundle.source.request.paths
    out = tmp_path / "a" / "b"
    flags = ["--rate", "100", "--clusters", "3", "--unusual", "20", "--dpi", "50"]
    assert main(["cluster", str(path), *flags, "--out", str(out)]) == 0
    alone = Export(Bundle(export.bundle.source, clusters=export.bundle.clusters))
    archive, written = zipfile.ZipFile(io.BytesIO(alone.archive(Style(dpi=50)))), held(tmp_path)
    assert {f"a/b/{name}" for name in archive.namelist()} == set(written)
    for name in ("orderlines.csv", "figures/data.svg", "figures/data.pdf"):
        assert archive.read(name) == written[f"a/b/{name}"]
    assert all(name.isascii() and ".." not in name for name in written)
    labels = runpy.run_path(str(out / "analysis.py"))["labels"]
    assert pd.read_csv(out / "labels.csv")["cluster"].tolist() == labels.tolist()


def test_search_writes_its_orderlines_beside_a_users_own_labels(tmp_path, capsys):
    path = write_table(tmp_path / "labels.csv")
    before = path.read_bytes()
    flags = ["--length", "20", "--json", "--dpi", "50", "--out", str(tmp_path)]
    assert main(["search", str(path), *flags]) == 0
    printed = json.loads(capsys.readouterr().out)["best"]["orderline"]
    assert pd.read_csv(tmp_path / "orderlines.csv")["u1"].tolist() == pytest.approx(printed)
    assert path.read_bytes() == before


def test_an_earlier_result_is_replaced_whole_and_other_files_stay(tmp_path):
    Folder(tmp_path, "search").write(result(report_html=b"1", old_csv=b"1", noted_csv=b"1"))
    (tmp_path / "noted.csv").write_bytes(b"my notes")
    (tmp_path / "mine.txt").write_bytes(b"mine")
    second = result(report_html=b"2")
    Folder(tmp_path, "search").write(second)
    assert held(tmp_path) == second | {"noted.csv": b"my notes", "mine.txt": b"mine"}


@pytest.mark.parametrize("case", ["changed", "other command", "never replaced", "foreign list"])
def test_what_is_not_an_untouched_earlier_result_is_refused_before_the_work(case, tmp_path):
    Folder(tmp_path, "search").write(result(report_html=b"1"))
    if case in ("changed", "foreign list"):
        (tmp_path / ("report.html" if case == "changed" else CONTENTS)).write_bytes(b"[1]")
    before = held(tmp_path)
    with pytest.raises(InputError, match=r"already holds report\.html"):
        Folder(
            tmp_path, "clusters" if case == "other command" else "search", case != "never replaced"
        )
    assert held(tmp_path) == before


def test_a_late_clash_writes_nothing(tmp_path):
    folder = Folder(tmp_path, "search")
    (tmp_path / "late.csv").write_bytes(b"mine")
    with pytest.raises(InputError, match=r"late\.csv"):
        folder.write(result(report_html=b"1", late_csv=b"1"))
    assert held(tmp_path) == {"late.csv": b"mine"}


def test_the_list_of_contents_cannot_reach_out_of_the_folder(tmp_path):
    (tmp_path / "mine.csv").write_bytes(b"1")
    (tmp_path / "out").mkdir()
    listed = {"format": FORMAT, "analyses": ["search"], "sha256": {"../mine.csv": digest(b"1")}}
    (tmp_path / "out" / CONTENTS).write_text(json.dumps(listed))
    Folder(tmp_path / "out", "search").write(result(report_html=b"1"))
    assert (tmp_path / "mine.csv").exists()


def test_a_file_in_the_folders_place_is_refused(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(InputError, match="cannot be written"):
        Folder(tmp_path / "out", "search")


def test_a_study_replaces_its_own_result_and_no_other_study_s(tmp_path, capsys):
    path, out = str(write_table(tmp_path / "x.csv")), tmp_path / "out"
    for _ in range(2):
        assert main(["evaluate", "structure", path, "--dpi", "50", "--out", str(out)]) == 0
    before = held(out)
    assert main(["evaluate", "prediction", path, "--out", str(out)]) == 2
    assert "no earlier result" in capsys.readouterr().err and held(out) == before
