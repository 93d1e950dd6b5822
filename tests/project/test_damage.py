import copy
import io
import json
import pickle
import zipfile
from contextlib import suppress

import numpy as np
import pytest

from project_work import assert_same, settle
from ushapelet import InputError
from ushapelet_app.project import open_project, records
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.work.sources import Request


@pytest.fixture
def opened(tmp_path):
    def open_bytes(content):
        (tmp_path / "bad.ushapelet").write_bytes(content)
        return open_project(tmp_path / "bad.ushapelet")

    return open_bytes


@pytest.fixture(scope="module")
def members(saved):
    with zipfile.ZipFile(saved) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def index(members):
    return json.loads(members["project.json"])


def packed(members, index=None, method=zipfile.ZIP_STORED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, json.dumps(index) if name == "project.json" else content)
    return file.getvalue()


def last(index, kind):
    return [record for record in index["records"] if record["is"] == kind][-1]


def as_npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def test_a_file_that_is_cut_short_is_refused(saved, opened):
    whole = saved.read_bytes()
    for size in [0, 1, len(whole) - 1, *np.random.default_rng(0).integers(len(whole), size=100)]:
        with pytest.raises(InputError, match=r"bad\.ushapelet is damaged"):
            opened(whole[:size])


def test_a_changed_byte_is_refused_or_changes_nothing(project, saved, opened):
    whole, rng, refused = saved.read_bytes(), np.random.default_rng(1), 0
    directory = whole.index(b"PK\x01\x02")
    for place in [*rng.integers(len(whole), size=60), *rng.integers(directory, len(whole), 60)]:
        changed = bytearray(whole)
        changed[place] ^= rng.integers(1, 256)
        try:
            assert_same(project, opened(changed))
        except InputError:
            refused += 1
    assert refused > 60


def test_a_changed_index_gives_a_project_or_a_message(members, index, opened):
    rng = np.random.default_rng(2)
    wrong = [None, -1, 10**9, 0.5, "../x", [], {}, [[0, 0]], True, next(iter(members))]
    for _ in range(100):
        changed = copy.deepcopy(index)
        record = changed["records"][rng.integers(len(changed["records"]))]
        record[rng.choice(list(record))] = wrong[rng.integers(len(wrong))]
        with suppress(InputError):
            assert len(opened(packed(members, changed)).data) == 36


@pytest.mark.parametrize(
    ("kind", "field", "value", "cause"),
    [
        ("time", "is", "os:system", "unknown kind"),
        ("shapelet", "start", 10**6, "outside its series"),
        ("dataset", "values", "../../x.npy", "wrong name"),
        ("dataset", "recipe", [{"step": "explode"}], 'no step "explode"'),
        ("request", "corrections", {"labels": "/etc/hosts"}, "files are not named"),
        ("model", "edits", [["x(); import os", {}]], "not of type name"),
        ("model", "edits", [["system", {}]], "edit is unknown"),
        ("model", "names", [], "cluster has no name"),
        ("search_run", "settings", {"executor": "elsewhere"}, "other settings"),
        ("study", "tables", [["../x", []]], "not of type name"),
        ("clusters", "previous", 10**6, "is missing"),
    ],
)
def test_a_wrong_record_is_named(members, index, opened, kind, field, value, cause):
    last(index, kind)[field] = value
    with pytest.raises(InputError, match=cause):
        opened(packed(members, index))


def test_a_stored_file_name_is_no_path(members, index, opened):
    last(index, "request").update(files=["../../x.csv"], labels="/etc/hosts")
    request = opened(packed(members, index)).source.request
    assert (str(request.paths[0]), str(request.labels)) == ("x.csv", "hosts")


def test_stored_settings_fill_only_the_fields_that_they_fit(members, index, opened):
    settings = [["noise", {"recording": ["/etc/hosts"], "snr": "loud", "random_state": 7}]]
    last(index, "project")["settings"] = [*settings, ["unknown", {}]]
    fields = Workspace(opened(packed(members, index))).analysis("noise").settings
    assert (fields.recording, fields.snr, fields.random_state) == ((), 5, 7)


def test_a_wrong_array_is_refused(members, index, opened):
    name, starts = last(index, "dataset")["starts"], np.arange(36) * 60
    wrong = {
        "outside the samples": as_npy(starts + 1),
        "not of type ints": as_npy(starts / 1),
        "size that it claims": as_npy(starts).replace(b"(36,), }" + b" " * 9, b"(99999999999,), }"),
        "damaged": as_npy(np.array([pickle.loads], object)),
    }
    for cause, content in wrong.items():
        with pytest.raises(InputError, match=cause):
            opened(packed(members | {name: content}, index))


def test_a_size_past_the_limit_is_refused_before_unpacking(members, index, opened, monkeypatch):
    content = packed(members | {"big.npy": bytes(10**7)}, index, zipfile.ZIP_DEFLATED)
    monkeypatch.setattr(records, "MOST_BYTES", 10**7)
    monkeypatch.setattr(zipfile.ZipFile, "open", None)
    with pytest.raises(InputError, match=r"can hold up to 0\.01 GB"):
        opened(content)


def test_other_files_are_explained(opened, tmp_path):
    with pytest.raises(InputError, match=r"not a ushapelet project \(it has no index\)"):
        opened(packed({"beats.csv": b"1,2,3"}))
    with pytest.raises(InputError, match="Check the project's path"):
        open_project(tmp_path / "missing.ushapelet")


def test_a_newer_file_is_explained_and_the_open_work_stays(project, members, index, tmp_path):
    path = tmp_path / "new.ushapelet"
    path.write_bytes(packed(members, index | {"version": 2, "records": "of another form"}))
    workspace = Workspace(project)
    workspace.open(Request((path,)))
    settle(workspace.poll)
    assert "newer ushapelet, in version 2" in workspace.loading.error
    assert workspace.project() == project
