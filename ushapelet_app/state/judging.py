"""Ask how good a tab's clusters are. The answers arrive in the reports of `Clusters`.

The engine's measures are imported on a job's thread, where that holds up no page.
"""

from collections.abc import Generator
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from ushapelet import metrics
from ushapelet.clustering.results import ClusterSnapshot
from ushapelet.dataset import Dataset
from ushapelet_app.state.clusters import Clusters
from ushapelet_app.work.labels import known_labels


class Separation(NamedTuple):
    silhouette: float
    confusion: pd.DataFrame | None


def measure_separation(clusters: Clusters) -> None:
    if result := clusters.result:
        clusters.separation.ask(partial(_separation, clusters.data, result))


def test_stability(clusters: Clusters) -> None:
    if result := clusters.result:
        clusters.stability.ask(partial(_stability, clusters.data, result, dict(clusters.ran_with)))


def compare(clusters: Clusters) -> None:
    if result := clusters.result:
        seed = clusters.ran_with["random_state"]
        clusters.comparison.ask(partial(_compared, clusters.data, result, seed))


def _stability(
    data: Dataset, result: ClusterSnapshot, options: dict[str, Any]
) -> Generator[Any, None, None]:
    from ushapelet.clustering import quality

    return quality.stability(data, result, **options)


def _separation(data: Dataset, result: ClusterSnapshot) -> Generator[Separation, None, None]:
    from ushapelet.clustering import quality

    labels = known_labels(data)
    confusion = None if labels is None else metrics.confusion(labels, result.labels)
    yield Separation(quality.silhouette(result), confusion)


def _compared(data: Dataset, result: ClusterSnapshot, seed: int) -> Generator[Any, None, None]:
    from ushapelet.clustering import quality

    return quality.compare(data, result, random_state=seed)
