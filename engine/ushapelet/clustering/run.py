"""Clustering as a stream of snapshots."""

from collections.abc import Generator, Iterable
from typing import Any

from ushapelet.clustering.auto import AutoClustering
from ushapelet.clustering.cost import clustering_need
from ushapelet.clustering.request import Request
from ushapelet.clustering.results import ClusterSnapshot
from ushapelet.clustering.split import split
from ushapelet.dataset import as_dataset
from ushapelet.discovery.lengths import Length
from ushapelet.discovery.search import choose_lengths
from ushapelet.discovery.settings import SearchSettings
from ushapelet.distance.signals import Signals
from ushapelet.workers import Where, Workers


def cluster(
    data: Any,
    n_clusters: int | None = None,
    method: str = "auto",
    length: Length = None,
    strategy: str = "auto",
    *,
    matters: str | Iterable[str] | None = None,
    balance: float = 5,
    effort: float = 1.0,
    random_state: Any = 0,
    n_jobs: int | None = None,
    executor: Where = None,
    device: str = "cpu",
) -> Generator[ClusterSnapshot, None, None]:
    """Cluster series by their u-shapelets. The last snapshot is the result.

    method   "consensus" joins many views of the series, and "split" is the paper's repeated split.
             "auto" also finds rare clusters, leaves background unmatched, and tests for structure.
    matters  any of "shape", "level", "timing" and "covariates"; by default the data weighs them
    `strategy`, `balance` and `device` are those of `search`, and apply to "split".
    """
    data = as_dataset(data)
    settings = SearchSettings.check(data, length, strategy, balance, effort, random_state)
    request = Request.check(data, n_clusters, method, matters)
    need = clustering_need(data, request, settings)
    need.require("This clustering", "Use fewer or shorter series, or fewer channels")
    workers = Workers.create(n_jobs, executor, device)

    def run() -> Generator[ClusterSnapshot, None, None]:
        if request.method == "split":
            yield from split(data, settings, workers, request.n_clusters)
            return
        choose_lengths([Signals.of(data, c) for c in range(len(data.channels))], settings.lengths)
        clustering = AutoClustering(data, request.method, request.matters, settings, workers)
        yield from clustering.run(request.n_clusters)

    return run()
