import numpy as np
import pytest

import ushapelet
from ushapelet import metrics, samples
from ushapelet.workers import drain


def split(data, **options):
    return drain(ushapelet.cluster(data, method="split", **options))


@pytest.mark.parametrize("strategy", ["exact", "sush"])
def test_trace_is_split_perfectly_with_its_fourth_class_as_the_remainder(strategy):
    trace = samples.load("trace")
    result = split(trace, length=30, strategy=strategy)
    assert metrics.agreement(trace.labels, result.labels)["rand_index"] == 1
    assert np.bincount(result.labels).tolist() == [50] * 4


@pytest.mark.parametrize("noise", ["white", "random walk"])
def test_background_stays_unmatched(noise):
    data = samples.hidden_patterns(120, 160, 2, background=0.4, noise=noise)
    result = split(data, length=32)
    assert result.n_clusters == 2
    assert (result.labels[data.labels == "background"] == -1).all()
    assert metrics.agreement(data.labels, result.labels)["ari"] > 0.85


@pytest.mark.parametrize("n_clusters", [1, 2, 3, 5])
def test_a_given_number_of_clusters_is_reached(n_clusters):
    data = samples.hidden_patterns(90, 100, 3, background=0)
    assert set(split(data, n_clusters=n_clusters, length=20).labels) >= set(range(n_clusters))


def test_identical_series_are_not_split():
    result = split(np.tile(np.sin(np.arange(50.0)), (8, 1)), length=10)
    assert result.n_clusters == 0
    assert result.note == "No u-shapelet divides these series."
