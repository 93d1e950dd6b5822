"""Clustering as a stream of snapshots."""

from collections.abc import Generator, Iterable
from typing import Any

from ushapelet import checks
from ushapelet.clustering.auto import AutoClustering
from ushapelet.clustering.consensus.views import ASPECTS
from ushapelet.clustering.cost import clustering_need
from ushapelet.clustering.results import ClusterSnapshot
from ushapelet.clustering.split import split
from ushapelet.dataset import as_dataset
from ushapelet.discovery.lengths import Length
from ushapelet.discovery.search import choose_lengths
from ushapelet.discovery.settings import SearchSettings
from ushapelet.distance.signals import Signals
from ushapelet.errors import InputError
from ushapelet.workers import Where, Workers

METHODS = ("auto", "consensus", "split")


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
    method = checks.one_of("method", method, METHODS)
    named = [matters] if isinstance(matters, str) else list(ASPECTS if matters is None else matters)
    chosen = {checks.one_of("thing that matters", name, ASPECTS) for name in named}
    if not chosen:
        raise InputError(f"Something must matter. Choose from: {', '.join(ASPECTS)}.")
    if method == "split" and "shape" not in chosen:
        raise InputError('Method "split" goes by shape. Let shape matter, or use another method.')
    if chosen == {"covariates"} and data.covariates.empty:
        raise InputError("The series have no covariates. Let shape, level or timing matter.")
    if n_clusters is not None:
        n_clusters = checks.cluster_count(n_clusters, len(data))
    need = clustering_need(data, n_clusters, method, settings)
    need.require("This clustering", "Use fewer or shorter series, or fewer channels")
    workers = Workers.create(n_jobs, executor, device)

    def run() -> Generator[ClusterSnapshot, None, None]:
        if method == "split":
            yield from split(data, settings, workers, n_clusters)
            return
        choose_lengths([Signals.of(data, c) for c in range(len(data.channels))], settings.lengths)
        aspects = tuple(aspect for aspect in ASPECTS if aspect in chosen)
        yield from AutoClustering(data, method, aspects, settings, workers).run(n_clusters)

    return run()
