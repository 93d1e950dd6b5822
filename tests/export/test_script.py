import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from markupsafe import escape

from hostile import NAMES, three_kinds
from ushapelet import prepare
from ushapelet.clustering import edits
from ushapelet.discovery.results import Candidate
from ushapelet.evaluation import evaluate
from ushapelet.workers import drain
from ushapelet_app.export.bundle import Bundle
from ushapelet_app.export.files import Export
from ushapelet_app.export.methods import changes_of
from ushapelet_app.export.script import script_of
from ushapelet_app.state.exporting import bundle_of
from ushapelet_app.state.kernels import Kernels
from ushapelet_app.state.uploads import Uploads
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.work.sources import Request, answer, from_sample


def run(bundle):
    names = {}
    exec(script_of(bundle), names)
    return names


def settle(workspace):
    while workspace.poll():
        time.sleep(0.005)


def test_reading_preparation_and_every_edit_are_reproduced_from_an_upload(tmp_path, monkeypatch):
    values = np.random.default_rng(0).permutation(three_kinds(size=48)).ravel()
    values[100] = -77
    table = pd.DataFrame({NAMES[4]: values, "other": np.arange(len(values))})
    name = "it's 日本.csv"
    table.to_csv(tmp_path / name, sep=";", decimal=",", index=False)
    uploads = Uploads()
    uploads.append(name, (tmp_path / name).read_bytes())
    steps = (
        prepare.SetTime("30 min", "2024-01-01", "Asia/Tokyo"),
        prepare.FillGaps("1 h"),
        prepare.CutCalendar(),
        prepare.LeaveOut(["2024-01-05"]),
    )
    request = Request(tuple(uploads.finish()), {"value_columns": [NAMES[4]], "missing": -77})
    workspace = Workspace(answer(request, [step.to_dict() for step in steps]))
    clusters = workspace.clusters
    clusters.settings.param.update(n_clusters=2, random_state=3, matters="shape")
    for act in (
        clusters.start,
        lambda: setattr(clusters.settings, "n_clusters", 6),
        clusters.undo,
        lambda: setattr(clusters.settings, "n_clusters", 5),
        lambda: clusters.edit(edits.merge, [1, 3]),
        lambda: clusters.edit(edits.add_cluster, 3, 10, 20, 0, np.float64(0.31234567891)),
        lambda: clusters.edit(edits.set_threshold, 0, 0.2),
        lambda: clusters.edit(edits.rename, 2, "\"); raise SystemExit  # \\\n'"),
    ):
        act()
        settle(workspace)
    clusters.settings.random_state = 9
    bundle = bundle_of(workspace)
    uploads.close()
    assert (len(bundle.data), len(changes_of(bundle))) == (35, 5)
    monkeypatch.chdir(tmp_path)
    again = run(bundle)
    assert again["data"].ids == bundle.data.ids
    assert again["result"].names == clusters.result.names
    np.testing.assert_array_equal(again["labels"], clusters.result.labels)
    np.testing.assert_array_equal(again["result"].confidence, clusters.result.confidence)


def test_a_search_a_brushed_stretch_and_kernels_started_from_it_are_reproduced():
    workspace = Workspace(from_sample("gunpoint"))
    search = workspace.search
    kernels = workspace.add(Kernels(workspace.source.data, search))
    search.settings.param.update(length="20", strategy="sush", balance=3)
    kernels.settings.n_kernels = 2
    for act in (
        search.start,
        kernels.start_from_shapelets,
        lambda: search.score(Candidate(4, 30, 25), "brushed"),
    ):
        act()
        settle(workspace)
    bundle = bundle_of(workspace)
    again = run(bundle)
    assert again["best"].candidate == search.ranking[0].candidate
    assert (again["chosen"].candidate, again["chosen"].gap) == ((4, 30, 25, 0), search.shown.gap)
    np.testing.assert_array_equal(again["learned"].kernels, kernels.result.kernels)

    early = replace(search.snapshot, stage="racing", best=search.ranking[1])
    stopped = Bundle(bundle.source, replace(bundle.search, result=early))
    assert run(stopped)["best"].candidate == search.ranking[1].candidate


def test_a_study_is_exported_and_repeated_and_one_that_took_a_file_says_so():
    source = from_sample("basic_motions")
    study = drain(evaluate("structure", source.data, channel=2, random_state=5))
    export = Export(Bundle(source, studies=(study,)))
    pd.testing.assert_frame_equal(
        run(export.bundle)["structure"].tables["summary"], export.tables["structure_summary"].rows
    )
    assert escape(study.finding) in export.report().decode()
    assert [plate.name for plate in export.plates] == ["data", "structure-structure"]
    own = replace(study, study="noise", settings={"noise": "own", "seed": 0})
    assert "# *_, noise = evaluate(" in script_of(Bundle(source, studies=(own,)))


def test_where_a_run_was_done_is_no_part_of_it(export):
    search = replace(export.bundle.search, settings={"effort": 2, "executor": "tcp://private:1"})
    assert "ushapelet.search(data, effort=2)" in script_of(replace(export.bundle, search=search))


def test_no_analysis_is_made_for_a_bundle():
    workspace = Workspace(from_sample("trace"))
    assert bundle_of(workspace) == Bundle(workspace.source)
    assert workspace.analyses == []


@pytest.mark.parametrize("inside", [True, False])
def test_the_home_folder_is_not_spelled_out(inside, tmp_path, monkeypatch):
    np.savetxt(tmp_path / "x.csv", three_kinds(), delimiter=",")
    monkeypatch.setattr(Path, "home", lambda: tmp_path if inside else tmp_path / "elsewhere")
    source = answer(Request((tmp_path / "x.csv",)))
    assert (str(tmp_path) in script_of(Bundle(source))) != inside
    assert len(run(Bundle(source))["data"]) == 36


def test_a_projects_file_is_not_mistaken_for_one_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("x.csv").touch()
    source = replace(from_sample("trace"), request=Request((Path("x.csv"),), at_hand=False))
    assert 'holds the files.\ndata = ushapelet.load("x.csv")' in script_of(Bundle(source))
