import numpy as np
import pytest

import ushapelet
from ushapelet.discovery.results import Candidate
from ushapelet_app.pages.clusters import status as clusters_page
from ushapelet_app.pages.search import status
from ushapelet_app.project.archive import from_files
from ushapelet_app.state.settings import parse_lengths
from ushapelet_app.work.sources import from_sample


@pytest.fixture
def search(workspace, settle):
    workspace.search.settings.param.update(length="50", strategy="exact")
    workspace.search.start()
    settle()
    return workspace.search


@pytest.mark.parametrize(
    ("text", "lengths"),
    [
        ("  ", None),
        ("50", ["50"]),
        ("30,50, 70", ["30", "50", "70"]),
        ("200 ms, 1 s;2 s", ["200 ms", "1 s", "2 s"]),
        ("10,5 s", ["10,5 s"]),
        ("30, 12,500", ["30", "12,500"]),
        ("12, 500", ["12", "500"]),
    ],
)
def test_lengths_as_typed(text, lengths):
    assert parse_lengths(text) == lengths


def test_a_length_with_a_thousands_comma_is_called_ambiguous(workspace, settle):
    workspace.search.settings.length = "12,500"
    workspace.search.start()
    settle()
    assert "one length or several. Write 12500 for one" in workspace.search.job.error


def test_a_search_ends_on_its_best_and_is_surveyed(search):
    assert search.shown.gap == pytest.approx(0.753, abs=1e-3)
    assert search.series == search.shown.series == search.snapshot.best.series
    assert search.history[-1][1:] == (search.shown.gap, 50)
    assert (search.survey.length, search.survey.progress) == (50, 1)
    headline, detail = status.describe(search)
    assert headline.startswith("Best gap 0.75, length 50, in series ")
    assert "Proven best at length 50" in detail


def test_a_changed_setting_marks_the_result_until_it_is_changed_back(search):
    assert not search.stale
    search.settings.balance = 3
    assert search.stale
    search.settings.balance = 5
    assert not search.stale


def test_a_refused_search_keeps_the_result(search, settle):
    shown = search.shown
    search.settings.length = "9999"
    search.start()
    settle()
    assert search.job.status == "failed"
    assert "275" in search.job.error
    assert search.shown is shown
    assert search.stale


def test_choosing_and_brushing_change_what_is_shown(search, settle):
    search.choose(search.ranking[1])
    assert (search.shown, search.origin) == (search.ranking[1], "runner-up")
    search.score(Candidate(7, 40, 30), "brushed")
    settle()
    assert (search.shown.candidate, search.series, search.origin) == ((7, 40, 30, 0), 7, "brushed")
    search.choose(search.ranking[0])
    assert (search.shown, search.origin) == (search.ranking[0], "best")


def test_a_slip_of_the_brush_is_explained_and_changes_nothing(search, settle):
    shown = search.shown
    search.score(Candidate(7, 40, 1), "brushed")
    settle()
    assert "too short" in search.scoring.error
    assert search.shown is shown


def test_a_failed_load_keeps_data_and_results(workspace, search, settle, tmp_path):
    (tmp_path / "letter.txt").write_text("Dear reader,\nthere are no numbers here.\n")
    source, shown = workspace.source, search.shown
    workspace.load(lambda: from_files([tmp_path / "letter.txt"]))
    settle()
    assert "letter.txt" in workspace.loading.error
    assert (workspace.source, search.shown) == (source, shown)


def test_new_data_drops_the_results_of_the_old(workspace, search, settle):
    search.browse(199)
    workspace.clusters.start()
    workspace.load(lambda: from_sample("basic_motions"))
    settle()
    workspace.go_on()
    assert len(search.data) == len(workspace.clusters.data) == 80
    assert (search.shown, search.snapshot, search.survey, search.series) == (None, None, None, 0)
    assert workspace.clusters.grouping is None


def test_clusters_are_scored_against_the_labels(workspace, settle):
    clusters = workspace.clusters
    clusters.settings.param.update(length="30", method="split", strategy="exact")
    clusters.start()
    settle()
    assert np.bincount(clusters.grouping.labels).tolist() == [50] * 4
    assert clusters_page.describe(clusters)[0] == "4 clusters · Rand index 1.00, ARI 1.00"


def test_closing_ends_the_work_and_removes_the_uploads(workspace, until, monkeypatch):
    events = []

    def endless(*_, **__):
        try:
            while True:
                events[:] = ["step"]
                yield None
        finally:
            events.append("closed")

    monkeypatch.setattr(ushapelet, "search", endless)
    workspace.uploads.append("x.csv", b"1")
    (path,) = workspace.uploads.finish()
    workspace.search.start()
    until(lambda: events)
    workspace.close()
    until(lambda: "closed" in events)
    assert not path.exists()
