import numpy as np
import pytest

import ushapelet
from ushapelet import InputError, samples
from ushapelet.clustering import edits, quality
from ushapelet.clustering.consensus.ensemble import Consensus
from ushapelet.workers import drain


@pytest.fixture(scope="module")
def data():
    return samples.load("trace").take(np.arange(80))


@pytest.fixture(scope="module", params=["consensus", "split"])
def result(data, request):
    return drain(
        ushapelet.cluster(data, 4, request.param, 30 if request.param == "split" else None)
    )


def test_another_number_of_clusters_measures_nothing_again(data, result, monkeypatch):
    monkeypatch.delattr(Consensus, "measure")
    three = drain(edits.regroup(result, data, 3))
    assert set(three.labels) == {0, 1, 2}
    assert edits.undo(three) is result


def test_merge_and_rename(data, result):
    merged = edits.merge(edits.rename(result, data, 3, " =x "), data, [2, 0])
    assert merged.names == ("Cluster 1", "Cluster 2", "=x")
    moved = edits.add_cluster(edits.merge(result, data, [0, 1]), data, 5, 40, 60)
    assert moved.names == ("Cluster 1", "Cluster 3", "Cluster 4", "Cluster 5")
    np.testing.assert_array_equal(merged.labels, np.array([0, 1, 0, 2])[result.labels])
    assert [one.cluster for one in merged.explanations] == [0, 1, 2]
    members = merged.labels == 0
    assert merged.explanations[0].recall == merged.explanations[0].selected[members].mean() > 0.75
    with pytest.raises(InputError, match="no other cluster"):
        edits.rename(merged, data, 0, "=x")


def test_a_new_cluster_and_its_threshold(data, result):
    orderline = ushapelet.score(data, 5, 40, 60).orderline
    added = edits.add_cluster(result, data, 5, 40, 60, threshold=0.6)
    np.testing.assert_array_equal(added.labels, np.where(orderline <= 0.6, 4, result.labels))
    tight = edits.set_threshold(added, data, 4, 1e-6)
    np.testing.assert_array_equal(tight.labels, np.where(np.arange(80) == 5, 4, result.labels))


def test_prediction_and_replay_follow_every_edit(data, result):
    edited = edits.set_threshold(result, data, 1, 0.2)
    orderline = result.explanations[1].shapelet.orderline
    np.testing.assert_array_equal(edited.labels == 1, orderline <= 0.2)
    edited = edits.merge(edits.add_cluster(edited, data, 7, 100, 40), data, [0, 4])
    np.testing.assert_array_equal(edited.model.assign(data).labels, edited.labels)
    np.testing.assert_array_equal(
        edits.replay(result, data, edited.model.edits).labels, edited.labels
    )
    assert edits.undo(edits.undo(edits.undo(edited))) is edits.undo(result) is result


def test_quality_without_labels_and_beside_classic_methods(data):
    result = drain(ushapelet.cluster(data, 4))
    assert quality.silhouette(result) > 0.5
    assert drain(quality.stability(data, result)).refits == pytest.approx([1, 1, 1], abs=0.1)
    scores = drain(quality.compare(data, result)).table(data.labels)["ari"]
    assert scores["ushapelet"] == 1
    assert scores["k-means on whole series"] < 0.5 < scores["k-means on orderlines"]
