import dataclasses
import hashlib
import json
import re
import subprocess
import sys
import zipfile
from dataclasses import replace
from pkgutil import resolve_name
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd
import pytest

import ushapelet
from hostile import NAMES, three_kinds
from project_work import assert_same, run, settle
from ushapelet import Dataset, InputError, samples
from ushapelet.clustering import edits
from ushapelet.workers import drain
from ushapelet_app.project import Project, open_project, records, save_project
from ushapelet_app.project.kinds import KINDS, VERSION
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.work.sources import Source, answer

# A digest is added for each new version, and none is ever changed.
SCHEMAS = {1: "974040a78b80fee5"}
# Attributes that are not stored under their own names, and fields that are no attributes.
OTHERWISE = {
    "clusters": {"regroup"},
    "request": {"paths", "at_hand", "files"},
    "kernel_run": {"init"},
}
# Saves a project over itself, and dies after a given number of members.
KILLED = """
import os, sys
from ushapelet_app.project import archive
left, write = iter(range(int(sys.argv[2]))), archive.write_member
def dying(member, file):
    write(member, file)
    next(left, None) is None and os.kill(os.getpid(), 9)
archive.write_member = dying
archive.save_project(archive.open_project(sys.argv[1]), sys.argv[1])
"""


@pytest.fixture
def reopened(tmp_path):
    def reopen(project):
        save_project(project, tmp_path / "again.ushapelet")
        opened = open_project(tmp_path / "again.ushapelet")
        assert_same(project, opened)
        return opened

    return reopen


@pytest.mark.parametrize("kind", KINDS)
def test_a_stored_class_has_just_the_fields_of_the_format(kind):
    made = resolve_name(KINDS[kind].home)
    own = getattr(made, "_fields", None) or [field.name for field in dataclasses.fields(made)]
    assert set(own) ^ set(KINDS[kind].fields) == OTHERWISE.get(kind, set()), (
        "A stored class has changed. Make a new version of the format, and keep reading the old."
    )


def test_the_format_changes_only_with_its_version():
    schema = json.dumps({name: kind.fields for name, kind in KINDS.items()}, sort_keys=True)
    assert hashlib.sha256(schema.encode()).hexdigest()[:16] == SCHEMAS[VERSION]


def test_the_manual_lists_every_field(pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "projects.md").read_text("utf-8").replace("\\|", "|")
    for name, kind in KINDS.items():
        fields = ", ".join(f"`{field}` {form}" for field, form in kind.fields.items())
        assert f"| `{name}` | {fields} |" in page


def test_everything_comes_back_as_it_was(project, saved):
    opened = open_project(saved)
    assert_same(project, opened)
    assert [run.analysis for run in opened.history] == [
        *("search", "search", "clusters", "kernels", "structure")
    ]
    assert opened.data.ids[:5] == NAMES
    assert opened.clusters.names[0] == "<b>x</b>"
    assert opened.source.request.corrections == {"rate": 100}
    assert opened.source.reading.data is opened.source.earlier[0]


def test_the_file_is_plain_and_holds_no_path(project, saved):
    with zipfile.ZipFile(saved) as archive:
        names, index = archive.namelist(), archive.read("project.json").decode()
        for name in (name for name in names if name.endswith(".npy")):
            np.load(archive.open(name), allow_pickle=False)
    assert all(re.fullmatch(r"project\.json|[0-9a-f]{32}\.(npy|json)", name) for name in names)
    assert project.source.request.paths[0].parent.name not in index
    assert "ushapelet." not in index and "ushapelet_app" not in index


def test_the_files_that_a_project_names_are_never_read(saved, tmp_path, monkeypatch):
    request = open_project(saved).source.request
    monkeypatch.chdir(tmp_path)
    np.savetxt(request.paths[0], three_kinds(), delimiter=",")
    with pytest.raises(InputError, match="holds the data as it was read"):
        answer(request.corrected("rate", 5))


def test_every_edit_gives_what_it_would_have_given(project, saved):
    data = project.data
    changes = [
        lambda result: edits.undo(edits.undo(result)),
        lambda result: edits.rename(result, data, 2, "=1+2"),
        lambda result: edits.merge(result, data, [0, 2]),
        lambda result: edits.set_threshold(result, data, 0, 0.5),
        lambda result: edits.add_cluster(result, data, 3, 10, 20),
        lambda result: drain(edits.regroup(result, data, 2)),
        lambda result: drain(edits.regroup(edits.undo(result), data, None)),
    ]
    for change in changes:
        assert_same(change(project.clusters), change(open_project(saved).clusters))


@pytest.mark.parametrize(
    ("settings", "approach"),
    [
        ({}, "patterns"),
        ({"method": "split", "length": "25"}, "split"),
        ({"method": "consensus", "n_clusters": 3, "matters": "level timing"}, "consensus"),
    ],
)
def test_each_kind_of_model_assigns_and_regroups_as_before(settings, approach, reopened):
    data = samples.hidden_patterns(90, 100, 2, background=0.4)
    workspace = Workspace(Source("planted", data, ""))
    result = run(workspace, "clusters", **settings).result
    assert result.approach == approach
    opened = reopened(workspace.project()).clusters
    assert_same(result.model.assign(data), opened.model.assign(data))
    assert_same(*(drain(edits.regroup(one, data, 2)) for one in (result, opened)))


@pytest.mark.parametrize("method", ["sparse", "spherical", "nmf"])
def test_each_kind_of_kernels_encodes_as_before(method, reopened):
    data = Dataset.from_series(np.stack([three_kinds(), three_kinds(seed=1)[::-1]], axis=2))
    workspace = Workspace(Source("two channels", data, ""))
    kernels = run(workspace, "kernels", method=method, n_kernels=2, length="12")
    again = Workspace(reopened(workspace.project()))
    settle(again.poll)
    assert_same(kernels.excerpt, again.kernels.excerpt)


def test_a_long_chain_of_edits_is_stored(project, tmp_path):
    first = project.runs["clusters"]
    result = first.result
    for number in range(400):
        result = edits.rename(result, project.data, 0, f"Name {number}")
    last = replace(first, outcome=replace(first.outcome, result=result))
    save_project(Project(project.source, (last,), {"clusters": 3}), tmp_path / "long.ushapelet")
    assert edits.undo(open_project(tmp_path / "long.ushapelet").clusters).names[0] == "Name 398"


def test_every_kind_of_column_and_of_data_is_kept(reopened):
    times = pd.Series(pd.to_datetime(["2024-03-31 01:00", "2024-03-31 04:00", None]))
    columns = {
        "start": times.dt.tz_localize("Europe/Amsterdam"),
        "offset time": times.dt.tz_localize("UTC+05:30"),
        "naive": times,
        "mixed": pd.Series([1, "a", None], dtype=object),
        "text": pd.Series(["a", None, "1"]),
        "flag": [True, False, True],
        "=1+2": [np.inf, np.nan, 0.1],
    }
    series = [np.full((size, 2), [1, np.nan], "f4") for size in (3, 5, 0)]
    data = Dataset.from_series(series, ids=NAMES[2:], channels=NAMES[:2], columns=columns)
    reopened(Project(Source("../x", replace(data, stamps=np.arange(8.0) ** 2), "")))
    recording = Source("ecg", samples.load("ecg"), "")
    reopened(Project(recording.after([ushapelet.prepare.CutAtPeaks().apply(recording.data)])))


@pytest.mark.parametrize("members", [0, 20])
def test_being_killed_during_a_save_leaves_the_earlier_file_whole(saved, tmp_path, members):
    path = tmp_path / "work.ushapelet"
    path.write_bytes(saved.read_bytes())
    assert subprocess.run([sys.executable, "-c", KILLED, path, str(members)]).returncode == -9
    assert path.read_bytes() == saved.read_bytes()


def test_a_refused_save_leaves_nothing_and_replaces_nothing(project, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"ends in \.ushapelet"):
        save_project(project, tmp_path / "beats.csv")
    with pytest.raises(InputError, match="Save the project elsewhere"):
        save_project(project, tmp_path / "missing" / "work.ushapelet")
    monkeypatch.setattr(records, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="A project can hold up to"):
        save_project(project, tmp_path / "work.ushapelet")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["id", "label", "source", "start", "offset"])
def test_a_numeric_attribute_of_any_name_comes_back(reopened, tmp_path, name):
    path = tmp_path / "a.tsf"
    path.write_text(f"@attribute {name} numeric\n@data\n7:1,2,3\n8:4,5,6\n")
    data = reopened(Project(Source("", ushapelet.load(path), ""))).data
    assert data.ids == (["7", "8"] if name == "id" else ["1", "2"])


def test_a_zone_in_lower_case_comes_back(reopened):
    try:
        starts = pd.date_range("2024-01-01", periods=2, tz=ZoneInfo("posixrules"))
    except ZoneInfoNotFoundError:
        pytest.skip("this system has no such zone")
    data = Dataset.from_series(np.eye(2), columns={"start": starts})
    assert str(reopened(Project(Source("", data, ""))).data.table["start"].dt.tz) == "posixrules"
