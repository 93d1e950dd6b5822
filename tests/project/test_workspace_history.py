import numpy as np
import pytest

import ushapelet
from hostile import three_kinds
from project_work import assert_same, edit, run, settle
from ushapelet.clustering import edits
from ushapelet_app.export.files import Export
from ushapelet_app.pages.project.wording import facts, verdict
from ushapelet_app.project import open_project, save_project
from ushapelet_app.project.archive import from_files
from ushapelet_app.state import history
from ushapelet_app.state.exporting import bundle_of
from ushapelet_app.state.preparing import Preparing
from ushapelet_app.state.second_file import SecondFile
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.work.sources import Request, from_sample


@pytest.fixture
def workspace(saved):
    workspace = Workspace(from_files([saved]))
    yield workspace
    workspace.close()


def test_opening_puts_every_result_on_its_page_and_computes_none(project, saved, monkeypatch):
    for name in ("search", "survey", "cluster", "unusual"):
        monkeypatch.setattr(ushapelet, name, None, raising=False)
    workspace = Workspace(from_sample("gunpoint"))
    search, clusters = workspace.search, workspace.clusters
    workspace.open(Request((saved,)))
    settle(workspace.poll)
    assert [job.error for job in workspace.jobs if job.error] == []
    assert_same(project, workspace.project())
    assert (search.origin, search.stale, search.settings.length) == ("runner-up", True, "20")
    assert search.history == list(project.runs["search"].leaders) != []
    assert not (clusters.stale or workspace.kernels.stale or workspace.analysis("structure").stale)
    assert clusters.scores and len(clusters.unusual.value.ranked) == 3
    assert workspace.kernels.excerpt is not None
    assert bundle_of(workspace).analyses == ["search", "clusters", "kernels", "studies"]
    assert (workspace.page, workspace.history.unsaved) == ("Clusters", False)


def test_an_edit_changes_its_run_and_another_number_is_a_new_one(workspace):
    clusters, past = workspace.clusters, workspace.history
    edit(workspace, edits.rename, 2, "Steps")
    assert (len(past.runs), past.runs[2].result.names[2], past.unsaved) == (5, "Steps", True)
    edit(workspace, lambda result, _: edits.undo(result))
    assert not past.unsaved
    clusters.settings.n_clusters = 2
    settle(workspace.poll)
    assert (past.shown["clusters"], past.runs[-1].result.n_clusters) == (6, 2)
    assert facts(clusters.data, past.runs[-1], clusters.settings)["Clusters asked for"] == "2"

    workspace.show(past.runs[2])
    assert (clusters.result.n_clusters, clusters.settings.n_clusters) == (3, 0)
    edit(workspace, edits.merge, [0, 1])

    workspace.show(past.runs[5])
    assert (clusters.settings.n_clusters, clusters.job.active, clusters.stale) == (2, False, False)
    edit(workspace, lambda result, _: edits.undo(result))
    assert past.runs[2].result.model.edits[-1][0] == "merge"


def test_a_second_file_and_its_labels_are_saved(workspace, tmp_path):
    np.save(tmp_path / "more.npy", three_kinds(2, seed=1))
    second = SecondFile(workspace)
    second.open([tmp_path / "more.npy"])
    settle(workspace.poll)
    second.assign()
    settle(workspace.poll)
    save_project(workspace.project(), tmp_path / "both.ushapelet")
    again = SecondFile(Workspace(open_project(tmp_path / "both.ushapelet")))
    assert (again.source.name, len(again.focus.data)) == ("more.npy", 6)
    assert_same(second.focus.grouping, again.focus.grouping)


def test_the_script_of_an_opened_project_names_its_file(workspace):
    script = Export(bundle_of(workspace)).script().decode()
    assert 'ushapelet.load("心電図 =1+2.csv", rate=100.0)' in script


def test_two_runs_are_compared(project, workspace):
    before = project.runs["clusters"]
    edit(workspace, edits.merge, [0, 1])
    assert verdict(before, workspace.history.runs[2]) == "Run 3 only joins groups of run 3."
    one, other = (facts(project.data, r, workspace.search.settings) for r in project.history[:2])
    assert (one["Strategy"], other["Strategy"]) == ("Automatic", "Exact")
    assert (one["Length"], other["Length"]) == ("12 (120 ms)", "20 (200 ms)")


def test_a_full_history_drops_its_oldest_run_that_is_on_no_page(workspace, monkeypatch):
    monkeypatch.setattr(history, "MOST_RUNS", 5)
    for length in ("10", "11"):
        run(workspace, "search", length=length)
    assert [one.number for one in workspace.history.runs] == [3, 4, 5, 6, 7]
    run(workspace, "search", length="13")
    assert [one.number for one in workspace.history.runs] == [3, 4, 5, 7, 8]


@pytest.mark.parametrize("change", ["sample", "project", "step", "undo"])
def test_unsaved_results_stay_until_the_user_goes_on(workspace, saved, change):
    preparing = Preparing(workspace)
    attempt = {
        "sample": lambda: workspace.load(lambda: from_sample("gunpoint")),
        "project": lambda: workspace.open(Request((saved,))),
        "step": lambda: preparing.leave_out(["../x"]),
        "undo": preparing.undo,
    }[change]
    edit(workspace, edits.rename, 2, "Mine")
    before = workspace.project()
    attempt()
    settle(workspace.poll)
    assert workspace.pending and workspace.project() == before
    workspace.go_on()
    assert workspace.source is not before.source
    assert len(workspace.history.runs) == (5 if change == "project" else 0)
    assert not (workspace.pending or workspace.history.unsaved)


def test_saved_results_make_way_without_a_question(workspace):
    workspace.adopt(from_sample("gunpoint"))
    assert (workspace.pending, workspace.history.runs, workspace.search.shown) == (None, (), None)


def test_the_machine_reaches_the_run_and_no_file(saved, monkeypatch):
    given, search = {}, ushapelet.search
    monkeypatch.setattr(ushapelet, "search", lambda d, **k: given.update(k) or search(d, **k))
    workspace = Workspace(open_project(saved), {"n_jobs": 1, "device": "cpu"})
    run(workspace, "search")
    assert (given["n_jobs"], given["device"]) == (1, "cpu")
    assert workspace.kernels.machine == workspace.analysis("noise").machine == {"n_jobs": 1}
    assert "n_jobs" not in workspace.project().runs["search"].settings
