"""Another number of clusters for a stored result, whose measurements are not in the file."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import ushapelet
from ushapelet.dataset import Dataset
from ushapelet_app.export.bundle import Settings
from ushapelet_app.project.contents import Project

if TYPE_CHECKING:
    from ushapelet.clustering.results import ClusterSnapshot


def allow_regrouping(project: Project) -> None:
    """For results that have just been read, and that nothing else has seen yet."""
    for run in project.history:
        result = run.result if run.analysis == "clusters" else None
        while result is not None and result.regroup is None:
            object.__setattr__(result, "regroup", partial(_regroup, project.data, run.settings))
            result = result.previous


def _regroup(data: Dataset, settings: Settings, count: int | None) -> "Iterator[ClusterSnapshot]":
    """A consensus that chose its number reports on the others too, so that choice is repeated."""
    if count is None or settings["n_clusters"] or settings["method"] == "split":
        yield from ushapelet.cluster(data, **{**settings, "n_clusters": count})
        return
    for first in ushapelet.cluster(data, **settings):
        if not first.done:
            yield replace(first, progress=first.progress / 2)
    assert first.regroup
    for snapshot in first.regroup(count):
        yield replace(snapshot, progress=(1 + snapshot.progress) / 2)
