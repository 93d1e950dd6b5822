"""A workspace with results on every page, and a comparison that misses nothing."""

import dataclasses
import time
from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

import ushapelet
from hostile import NAMES
from ushapelet.clustering import edits, quality


def settle(poll):
    """The limit only ends a test that hangs."""
    limit = time.monotonic() + 180
    while poll():
        assert time.monotonic() < limit, "the work never ended"
        time.sleep(0.005)


def run(workspace, name, **settings):
    analysis = workspace.analysis(name)
    analysis.settings.param.update(**settings)
    analysis.start()
    settle(workspace.poll)
    assert analysis.job.status == "done", analysis.job.error
    return analysis


def edit(workspace, change, *arguments):
    workspace.clusters.edit(change, *arguments)
    settle(workspace.poll)
    assert not workspace.clusters.editing.error


def work_on_every_page(workspace):
    search = run(workspace, "search", length="12")
    run(workspace, "search", length="20", strategy="exact")
    search.choose(search.ranking[1])
    clusters = run(workspace, "clusters", length="16")
    edit(workspace, edits.rename, 0, NAMES[1])
    edit(workspace, edits.set_threshold, 1, 0.3)
    clusters.unusual.ask(partial(ushapelet.unusual, clusters.data, clusters.result.labels, 3))
    clusters.stability.ask(partial(quality.stability, clusters.data, clusters.result, length=16))
    clusters.comparison.ask(partial(quality.compare, clusters.data, clusters.result))
    run(workspace, "kernels", n_kernels=2, length="20", origin="shapelets")
    run(workspace, "structure")
    search.settings.balance = 3
    workspace.page = "Clusters"


def assert_same(one, other, where="project"):
    """Every value, type of array and type of column."""
    if isinstance(one, np.ndarray):
        np.testing.assert_array_equal(one, other, where, strict=True)
    elif isinstance(one, pd.DataFrame):
        pd.testing.assert_frame_equal(
            one.reset_index(drop=True), other, check_exact=True, check_column_type=False, obj=where
        )
    elif dataclasses.is_dataclass(one):
        assert type(one) is type(other), where
        for name in {field.name for field in dataclasses.fields(one)} - {"regroup", "request"}:
            assert_same(getattr(one, name), getattr(other, name), f"{where}.{name}")
    elif isinstance(one, Mapping):
        assert set(one) == set(other), where
        for key in one:
            assert_same(one[key], other[key], f"{where}[{key}]")
    elif isinstance(one, list | tuple):
        assert len(one) == len(other), where
        for place, pair in enumerate(zip(one, other, strict=True)):
            assert_same(*pair, f"{where}[{place}]")
    else:
        assert one == other or (one != one and other != other), where
