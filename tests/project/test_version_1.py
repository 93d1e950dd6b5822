"""A file of version 1, from generated data, which every release must open. It is never remade."""

from pathlib import Path

import numpy as np
import pytest

from hostile import NAMES
from project_work import assert_same, settle
from ushapelet.clustering import edits
from ushapelet.workers import drain
from ushapelet_app.project import open_project, save_project
from ushapelet_app.state.workspace import Workspace

LABELS = [int(label) for label in "212010212211020020202222122001111001120011011002"]


@pytest.fixture(scope="module")
def old():
    return open_project(Path(__file__).with_name("version_1.ushapelet"))


def test_its_data_and_preparation(old):
    data, source = old.data, old.source
    assert (data.describe(), data.ids[:5]) == ("48 series of 64 samples", NAMES)
    assert (data.values[0, 0], data.values.sum()) == pytest.approx((-0.172, -65.941))
    assert (source.name, source.request.corrections) == ("patterns.csv", {"rate": 100})
    assert (data.time.rate, source.undone().data.recipe) == (100, ())
    assert [step["step"] for step in data.recipe] == ["fill_gaps"]


def test_its_results(old):
    assert old.search.best.candidate == (15, 41, 20, 0)
    assert old.search.best.gap == 0.5391456747582362
    assert old.clusters.labels.tolist() == LABELS
    assert old.clusters.names == ("<b>x</b>", "Cluster 2", "Cluster 3")
    assert old.clusters.model.edits[1] == ("set_threshold", {"cluster": 1, "threshold": 0.45})
    assert old.runs["clusters"].outcome.assigned[1].labels.tolist() == LABELS[::8]
    assert old.kernels.uses.tolist() == [16, 16]
    assert old.kernels.explained == pytest.approx(0.708967)
    assert old.studies["structure"].finding.startswith("The data has little trend (0.13)")


def test_each_of_its_models_still_assigns_as_it_did(old):
    results = [run.result for run in old.history if run.analysis == "clusters"]
    assert [one.approach for one in results] == ["patterns", "split", "consensus", "consensus"]
    for result in results:
        labels, confidence, _ = result.model.assign(old.data)
        np.testing.assert_array_equal(labels, result.labels)
        np.testing.assert_allclose(confidence, result.confidence, atol=1e-3)


def test_it_can_be_edited(old):
    assert edits.undo(edits.undo(old.clusters)).names[0] == "Cluster 1"
    assert edits.merge(old.clusters, old.data, [0, 2]).labels.tolist() == [n % 2 for n in LABELS]
    assert drain(edits.regroup(old.clusters, old.data, 2)).n_clusters == 2


def test_the_dashboard_takes_all_of_it_and_saves_it_again(old, tmp_path):
    workspace = Workspace(old)
    settle(workspace.poll)
    assert [job.error for job in workspace.jobs if job.error] == []
    assert workspace.clusters.settings.matters == "shape"
    save_project(workspace.project(), tmp_path / "again.ushapelet")
    again = open_project(tmp_path / "again.ushapelet")
    assert_same([run.result for run in old.history], [run.result for run in again.history])
