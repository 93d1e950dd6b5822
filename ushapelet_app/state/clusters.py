"""A tab's clustering, and how well it agrees with the labels."""

from collections.abc import Generator
from contextlib import closing
from typing import Any

import numpy as np
import param

import ushapelet
from ushapelet.clustering.results import ClusterSnapshot
from ushapelet.dataset import Dataset
from ushapelet_app.state.analysis import Analysis
from ushapelet_app.state.settings import ClusterSettings

_Report = tuple[ClusterSnapshot, dict[str, float] | None]


class Clusters(Analysis):
    grouping = param.Parameter(doc="`snapshot`, but replaced only when a series changes cluster")
    agreement = param.Dict(None, doc="Rand index and ARI of a finished run on labelled data")

    def __init__(self, data: Dataset) -> None:
        super().__init__(data, ClusterSettings())

    def _work(self, data: Dataset, arguments: dict[str, Any]) -> Generator[_Report, None, None]:
        with closing(ushapelet.cluster(data, **arguments)) as snapshots:
            for snapshot in snapshots:
                yield snapshot, None
        if data.labels is not None:
            yield snapshot, ushapelet.metrics.agreement(data.labels, snapshot.labels)

    def _receive(self, report: _Report) -> None:
        self.snapshot, self.agreement = report
        drawn, new = self.grouping, self.snapshot
        if drawn is None or drawn.done != new.done or not np.array_equal(drawn.labels, new.labels):
            self.grouping = new

    def _clear(self) -> None:
        self.param.update(grouping=None, agreement=None)
