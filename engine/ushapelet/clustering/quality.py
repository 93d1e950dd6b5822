"""How good a clustering is: against labels, on its own, and beside classic methods."""

from collections.abc import Generator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ushapelet import checks, metrics
from ushapelet.clustering.assignment import UNMATCHED
from ushapelet.clustering.baselines import orderline_kmeans, whole_series_kmeans
from ushapelet.clustering.results import ClusterSnapshot
from ushapelet.clustering.run import cluster
from ushapelet.dataset import as_dataset
from ushapelet.discovery.lengths import FEWEST_SERIES
from ushapelet.discovery.settings import SearchSettings
from ushapelet.errors import InputError
from ushapelet.workers import Workers, follow

_SILHOUETTE_SAMPLE = 2000
_REFITS = 3
_REFIT_SHARE = 0.8
_MOST_REFITTED = 1000
_BASELINE_EFFORT = 0.1


@dataclass(frozen=True, eq=False)
class Stability:
    """For each refit so far, its adjusted Rand index with the result."""

    refits: tuple[float, ...]
    progress: float

    @property
    def mean(self) -> float:
        return float(np.mean(self.refits)) if self.refits else np.nan


@dataclass(frozen=True, eq=False)
class Comparison:
    """The labels of each method that has finished, by its name, beginning with the result's."""

    labels: dict[str, np.ndarray] = field(repr=False)
    progress: float

    def table(self, known: Any = None) -> pd.DataFrame:
        """A row of `metrics.agreement` for each method: with `known` labels, or else the result."""
        reference = next(iter(self.labels.values())) if known is None else known
        return pd.DataFrame({n: metrics.agreement(reference, x) for n, x in self.labels.items()}).T


def silhouette(result: ClusterSnapshot) -> float:
    """Of the clustered series, by their distances to the u-shapelets; NaN if undefined."""
    from sklearn.metrics import silhouette_score

    orderlines = [
        s.orderline for one in result.explanations for s in {one.shapelet, *one.shapelets} if s
    ]
    rows = np.random.default_rng(0).permutation(np.flatnonzero(result.labels != UNMATCHED))
    rows = rows[:_SILHOUETTE_SAMPLE]
    if not orderlines or not 1 < len(set(result.labels[rows])) < len(rows):
        return np.nan
    points = np.nan_to_num(np.array(orderlines).T[rows], nan=1)
    return float(silhouette_score(points, result.labels[rows]))


def stability(
    data: Any, result: ClusterSnapshot, *, random_state: Any = 0, **options: Any
) -> Generator[Stability, None, None]:
    """Cluster random four fifths of the series anew, with other seeds and `cluster`'s `options`."""
    data, refits = as_dataset(data), Stability((), 0.0)
    rng = np.random.default_rng(checks.seed_from(random_state))
    count = int(np.clip(_REFIT_SHARE * len(data), FEWEST_SERIES, _MOST_REFITTED))
    options["n_clusters"] = min(_count(result), count)
    for done in range(_REFITS):
        rows = np.sort(rng.permutation(len(data))[:count])
        for found in cluster(data.take(rows), random_state=rng, **options):
            yield replace(refits, progress=(done + found.progress) / _REFITS)
        score = metrics.agreement(result.labels[rows], found.labels)["ari"]
        refits = Stability((*refits.refits, score), (done + 1) / _REFITS)
    yield refits


def compare(
    data: Any, result: ClusterSnapshot, *, random_state: Any = 0, n_jobs: int | None = None
) -> Generator[Comparison, None, None]:
    """Cluster with k-means on whole series and on orderlines, into as many groups as the result."""
    data = as_dataset(data)
    k = _count(result) + bool((result.labels == UNMATCHED).any())
    settings = SearchSettings.check(data, None, "auto", 5, _BASELINE_EFFORT, random_state)
    found = {"ushapelet": result.labels}
    yield Comparison(found, 0.0)
    found = {**found, "k-means on whole series": whole_series_kmeans(data, k, settings.seed)}
    searching = orderline_kmeans(data, k, settings, Workers.create(n_jobs))
    labels = yield from follow(searching, lambda share: Comparison(found, 0.1 + 0.9 * share))
    yield Comparison({**found, "k-means on orderlines": labels}, 1.0)


def _count(result: ClusterSnapshot) -> int:
    if not result.done or not result.n_clusters:
        raise InputError("There are no clusters to judge. Finish a clustering that finds some.")
    return result.n_clusters
