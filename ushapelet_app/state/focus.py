"""Which series of a clustering, and which u-shapelet, the user is looking at."""

from functools import partial

import numpy as np
import param

from ushapelet.clustering import edits
from ushapelet.clustering.results import UNMATCHED, ClusterSnapshot, Explanation
from ushapelet.dataset import Dataset
from ushapelet.discovery.results import Candidate, Shapelet
from ushapelet_app.state.clusters import Clusters
from ushapelet_app.state.search import score_stretch

# As in the engine's `add_cluster`: a cluster may be far smaller than the rest.
_BALANCE = 20


def explanation_of(grouping: ClusterSnapshot, cluster: int) -> Explanation | None:
    return next((one for one in grouping.explanations if one.cluster == cluster), None)


class Focus(param.Parameterized):
    data: param.Parameter[Dataset] = param.Parameter()
    grouping = param.Parameter(doc="A ClusterSnapshot of `data`, or None")
    series = param.Integer(0, doc="The position of the series on show")
    channel = param.Integer(0, doc="The channel on show")

    @property
    def causes(self) -> tuple[param.Parameter, ...]:
        return self.param.grouping, self.param.series, self.param.channel

    def adopt(self, data: Dataset, grouping: ClusterSnapshot | None) -> None:
        start = {} if data is self.data else {"data": data, "series": 0, "channel": 0}
        self.param.update(grouping=grouping, **start)

    def show(self, series: int) -> None:
        """Look at a series, in the channel of its cluster's u-shapelet."""
        if series < len(self.data):
            grouping = self.grouping
            found = grouping and explanation_of(grouping, grouping.labels[series])
            channel = found.shapelet.channel if found and found.shapelet else self.channel
            self.param.update(series=int(series), channel=int(channel))


class Steering(param.Parameterized):
    """A cluster that is being adjusted, or a u-shapelet that may become one."""

    cluster = param.Integer(None, allow_None=True, doc="None for a u-shapelet with no cluster yet")
    shapelet = param.ClassSelector(class_=Shapelet)
    threshold = param.Number(0.0, doc="As dragged; the result has it only once it is applied")

    def __init__(self, clusters: Clusters) -> None:
        super().__init__()
        self.clusters, self.focus = clusters, Focus()
        self._follow()
        clusters.param.watch(self._follow, ["data", "grouping"])

    @property
    def within(self) -> np.ndarray:
        """For each series, whether it is within the threshold."""
        assert self.shapelet
        return self.shapelet.orderline <= self.threshold

    def choose(self, cluster: int) -> None:
        self._take(cluster)
        self._show_source()

    def draft(self, shapelet: Shapelet) -> None:
        """Try a u-shapelet, with its threshold halfway between the sides of its cut."""
        distances = shapelet.orderline
        near = shapelet.cut.threshold if shapelet.cut else np.nanquantile(distances, 0.1)
        beyond = distances[distances > near]
        threshold = (near + beyond.min()) / 2 if len(beyond) else near
        self.param.update(cluster=None, shapelet=shapelet, threshold=float(threshold))
        self._show_source()

    def brush(self, start: int, length: int) -> None:
        candidate = Candidate(self.focus.series, start, length, self.focus.channel)
        work = partial(score_stretch, self.clusters.data, candidate, _BALANCE)
        self.clusters.scoring.call(work, self.draft)

    def apply(self) -> None:
        """Make the series within the threshold a new cluster, or all of the chosen one."""
        if self.cluster is not None:
            self.clusters.edit(edits.set_threshold, self.cluster, self.threshold)
        elif self.shapelet:
            self.clusters.edit(edits.add_cluster, *self.shapelet.candidate, self.threshold)

    def rename(self, name: str) -> None:
        self.clusters.edit(edits.rename, self.cluster, name)

    def merge_with(self, other: int) -> None:
        self.clusters.edit(edits.merge, [self.cluster, other])

    def _follow(self, *_: object) -> None:
        result, before = self.clusters.result, self.focus.grouping
        self.focus.adopt(self.clusters.data, self.clusters.grouping)
        cluster = self.cluster or 0
        if result and result.model and result.previous is before is not None:
            name, arguments = result.model.edits[-1]
            if name == "add_cluster":
                cluster = result.n_clusters - 1
            elif name == "merge":
                cluster = arguments["clusters"][0]
        self._take(min(cluster, result.n_clusters - 1) if result else UNMATCHED)
        if result and not (before and before.done):
            self._show_source()

    def _take(self, cluster: int) -> None:
        self.clusters.scoring.reset()
        result = self.clusters.result
        if found := result and explanation_of(result, cluster):
            self.param.update(cluster=cluster, shapelet=found.shapelet, threshold=found.threshold)
        else:
            self.param.update(cluster=None, shapelet=None, threshold=0.0)

    def _show_source(self) -> None:
        if shapelet := self.shapelet:
            self.focus.param.update(series=int(shapelet.series), channel=int(shapelet.channel))
