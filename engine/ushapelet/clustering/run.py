"""Clustering as a stream of snapshots."""

from collections.abc import Generator
from concurrent.futures import Executor
from typing import Any

from ushapelet import checks
from ushapelet.clustering.results import ClusterSnapshot
from ushapelet.clustering.split import split
from ushapelet.dataset import as_dataset
from ushapelet.discovery.lengths import Length
from ushapelet.discovery.search import SearchSettings
from ushapelet.distance.signals import Signals
from ushapelet.workers import Workers

METHODS = ("auto", "split")


def cluster(
    data: Any,
    n_clusters: int | None = None,
    method: str = "auto",
    length: Length = None,
    strategy: str = "auto",
    *,
    balance: float = 5,
    effort: float = 1.0,
    random_state: Any = 0,
    n_jobs: int | None = None,
    executor: Executor | None = None,
) -> Generator[ClusterSnapshot, None, None]:
    """Cluster series by their u-shapelets. The last snapshot is the result."""
    data = as_dataset(data)
    settings = SearchSettings.check(data, length, strategy, balance, effort, random_state)
    checks.one_of("method", method, METHODS)
    if n_clusters is not None:
        n_clusters = checks.whole_number("number of clusters", n_clusters, 1, len(data))
    workers = Workers.create(n_jobs, executor)

    def run() -> Generator[ClusterSnapshot, None, None]:
        channels = [Signals.of(data, channel) for channel in range(len(data.channels))]
        yield from split(channels, n_clusters, settings, workers)

    return run()
