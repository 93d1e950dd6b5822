"""What the plots of a clustering share: names, order, colours, and a fair sample."""

from typing import Any

import holoviews as hv
import numpy as np

from ushapelet.clustering.results import UNMATCHED, ClusterSnapshot, Explanation
from ushapelet.dataset import Dataset
from ushapelet.discovery.results import Shapelet
from ushapelet_app.plots.look import KEY, Look, Tooltips
from ushapelet_app.plots.thinning import spread

_GOLDEN = 0.6180339887


def group_names(grouping: ClusterSnapshot) -> np.ndarray:
    """The clusters' names and, last, that of the rest, so that any label is an index."""
    return np.array([*grouping.names, "Unmatched" if grouping.done else "Not sorted yet"], object)


def groups_of(grouping: ClusterSnapshot) -> list[int]:
    """Every cluster, and then the unmatched if there are any."""
    return [*range(grouping.n_clusters), *[UNMATCHED] * bool((grouping.labels == UNMATCHED).any())]


def cited_shapelet(explanation: Explanation | None) -> Shapelet | None:
    """The cluster's u-shapelet, if its explanation speaks of it."""
    if explanation and explanation.shapelet in explanation.shapelets:
        return explanation.shapelet
    return None


def colours_of(labels: np.ndarray, look: Look) -> np.ndarray:
    known = [*range(labels.max(initial=0) + 1), UNMATCHED]
    return np.array([look.palette.group(label) for label in known], object)[labels]


def sample_of(ordered: np.ndarray, labels: np.ndarray, limit: int) -> np.ndarray:
    """About `limit` of the `ordered` series. Each group has a share, however small it is."""
    if len(ordered) <= limit:
        return ordered
    own = labels[ordered]
    groups, sizes = np.unique(own, return_counts=True)
    shares = np.maximum(limit * sizes // len(ordered), max(2, limit // 4 // len(groups)))
    parts = (spread(ordered[own == g], share) for g, share in zip(groups, shares, strict=True))
    return np.concatenate(list(parts))


def scatter(series: np.ndarray) -> np.ndarray:
    """Heights within a row from 0 to 1, which depend on the series alone."""
    return 0.2 + 0.6 * (series * _GOLDEN % 1)


def facts(
    data: Dataset, grouping: ClusterSnapshot, series: np.ndarray, look: Look
) -> dict[str, np.ndarray]:
    """The columns that colour some series' marks, name them, and answer a click."""
    labels = grouping.labels[series]
    return {
        "colour": colours_of(labels, look),
        "id": data.table["id"].iloc[series].to_numpy(object),
        "cluster": group_names(grouping)[labels],
        KEY: series,
    }


def series_dots(columns: dict[str, Any], tooltips: Tooltips, look: Look) -> hv.Points:
    size = 7 if len(columns[KEY]) < 500 else 5
    return look.dots(
        columns, "colour", size, tooltips=[("Series", "@id"), ("In", "@cluster"), *tooltips]
    )
