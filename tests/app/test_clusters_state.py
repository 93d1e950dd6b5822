import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ushapelet
from ushapelet import Dataset, prepare
from ushapelet.clustering import edits
from ushapelet_app.pages import wording
from ushapelet_app.pages.clusters.cards import _make_up
from ushapelet_app.pages.clusters.page import what_can_matter
from ushapelet_app.pages.clusters.status import describe
from ushapelet_app.state.focus import Steering
from ushapelet_app.state.second_file import SecondFile
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.work.sources import Source


def three_kinds(seed=0):
    rng, time = np.random.default_rng(seed), np.linspace(0, 1, 60)
    kinds = np.array([np.sin(12 * time), 4 * time**3, np.sign(time - 0.5)])
    return np.repeat(kinds, 12, axis=0) + rng.normal(size=(36, 60)) / 20


@pytest.fixture
def workspace():
    data = Dataset.from_series(three_kinds(), labels=np.repeat(list("abc"), 12))
    made = Workspace(Source("kinds", data, ""))
    yield made
    made.close()


@pytest.fixture
def clusters(workspace, settle):
    workspace.clusters.settings.n_clusters = 3
    workspace.clusters.start()
    settle()
    return workspace.clusters


def test_the_page_costs_nothing_until_it_is_opened():
    script = (
        "import sys, ushapelet_app.frame, ushapelet_app.pages.search;"
        "print([name for name in sys.modules if 'clustering' in name or '.clusters.' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_another_number_needs_no_new_search_and_is_undone(clusters, settle, monkeypatch):
    first = clusters.result
    monkeypatch.setattr(ushapelet, "cluster", None)
    clusters.settings.n_clusters = 2
    assert clusters.result is first
    settle()
    assert (clusters.result.n_clusters, clusters.stale) == (2, False)
    assert clusters.scores["ari"] < 1
    clusters.undo()
    settle()
    assert (clusters.result, clusters.settings.n_clusters, clusters.stale) == (first, 3, False)
    assert clusters.scores["ari"] == 1


def test_a_number_that_fails_or_is_withdrawn_leaves_the_result(clusters, settle):
    first = clusters.result
    clusters.settings.n_clusters = 50
    settle()
    assert "36" in clusters.job.error
    assert (clusters.snapshot, clusters.settings.n_clusters, clusters.stale) == (first, 3, False)
    clusters.settings.n_clusters = 2
    clusters.settings.n_clusters = 3
    settle()
    assert (clusters.snapshot, clusters.result, clusters.stale) == (first, first, False)


def test_a_number_waits_for_start_if_other_settings_changed(clusters):
    clusters.settings.matters = "level"
    clusters.settings.n_clusters = 2
    assert (clusters.job.active, clusters.stale, clusters.result.n_clusters) == (False, True, 3)


def test_reports_outlive_a_new_name_but_not_new_members(clusters, settle):
    clusters.unusual.ask(lambda: ushapelet.unusual(clusters.data, clusters.result.labels))
    settle()
    clusters.edit(edits.rename, 0, "waves")
    settle()
    assert clusters.unusual.value.ranked
    clusters.edit(edits.merge, [0, 1])
    settle()
    assert (clusters.unusual.value, clusters.unusual.job.status) == (None, "idle")


def test_a_refused_edit_says_why(clusters, settle):
    clusters.edit(edits.rename, 0, "Cluster 2")
    settle()
    assert "no other cluster has" in clusters.editing.error
    assert clusters.result.names[0] == "Cluster 1"


def test_a_brushed_stretch_becomes_a_cluster_of_those_within_its_threshold(clusters, settle):
    steering = Steering(clusters)
    steering.focus.show(30)
    steering.brush(20, 20)
    settle()
    assert steering.cluster is None
    steering.threshold = np.sort(steering.shapelet.orderline)[4]
    nearest = steering.within
    steering.apply()
    settle()
    assert (steering.cluster, nearest.sum()) == (3, 5)
    np.testing.assert_array_equal(clusters.result.labels == 3, nearest)


def test_a_second_file_follows_the_model_and_survives_a_bad_one(
    workspace, clusters, settle, tmp_path
):
    second = SecondFile(workspace)
    np.savetxt(tmp_path / "more.csv", three_kinds(1)[::-1], delimiter=",")
    (tmp_path / "letter.txt").write_text("Dear reader,\nthere are no numbers here.\n")
    for step in (
        lambda: second.open([tmp_path / "more.csv"]),
        lambda: clusters.edit(edits.merge, [0, 2]),
        lambda: second.open([tmp_path / "letter.txt"]),
    ):
        step()
        settle()
        second.assign()
        settle()
        np.testing.assert_array_equal(second.focus.grouping.labels, clusters.result.labels[::-1])
    assert "letter.txt" in second.error
    workspace.adopt(Source("other", clusters.data.take([0, 1, 2]), ""))
    workspace.go_on()
    assert (second.source, second.focus.grouping) == (None, None)


def test_noise_has_no_structure(workspace, settle):
    noise = Dataset.from_series(np.random.default_rng(0).normal(size=(60, 60)))
    workspace.adopt(Source("noise", noise, ""))
    workspace.clusters.start()
    settle()
    assert describe(workspace.clusters)[0] == "No cluster structure found"


def test_covariates_are_offered_only_where_they_vary():
    data = Dataset.from_series(three_kinds(), columns={"interval": np.ones(36)})
    assert "covariates" not in " ".join(what_can_matter(data).values())
    varied = replace(data, table=data.table.assign(interval=pd.Series(range(36))))
    assert what_can_matter(varied)["Only the interval"] == "covariates"


def test_a_second_file_of_other_kinds_or_channels_is_doubted(workspace, clusters, settle):
    second = SecondFile(workspace)

    def doubts(values, **described):
        second._receive(Source("second", Dataset.from_series(values, **described), ""))
        second.assign()
        settle()
        return " ".join(second.doubts)

    assert doubts(three_kinds(1)) == ""
    assert "Its channels are V1, but" in doubts(three_kinds(1), channels=["V1"])
    far = replace(second.focus.grouping, places=second.focus.grouping.places + 100)
    second.focus.grouping = far
    assert "100% of its series lie outside" in " ".join(second.doubts)


def test_days_are_placed_in_the_week_and_beats_in_their_recording():
    timing = prepare.SetTime("1 h", "2024-01-01")
    days = prepare.apply(np.arange(24 * 14.0), [timing, prepare.CutCalendar("day")])
    assert _make_up(days, np.array([5, 6, 12])) == ", all at weekends"
    assert _make_up(days, np.array([0, 1, 6])) == ", 2 on weekdays"
    assert wording.moment(days, 5) == "a Saturday"
    beats = prepare.apply(np.arange(2000.0), [prepare.SetTime("10 Hz"), prepare.CutWindows(25)])
    assert wording.moment(beats, 27) == "at 1 min 7.5 s"
