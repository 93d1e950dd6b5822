"""What the plots of a clustering share: names, order, colours, and a fair sample."""

from dataclasses import replace
from itertools import count
from typing import Any

import holoviews as hv
import numpy as np

from ushapelet.clustering.results import UNMATCHED, ClusterSnapshot, Explanation
from ushapelet.dataset import Dataset
from ushapelet.discovery.results import Shapelet
from ushapelet_app.plots.look import KEY, SCREEN, Look, Tooltips
from ushapelet_app.plots.thinning import spread
from ushapelet_app.work.edits import unedited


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


def look_of(grouping: ClusterSnapshot, look: Look = SCREEN) -> Look:
    """A look in which each cluster has kept its colour, though merges have renumbered it."""
    found = unedited(grouping)
    if found is grouping or not (found.model and grouping.model and grouping.n_clusters):
        return look
    hues = list(range(found.n_clusters))
    for name, given in grouping.model.edits[len(found.model.edits) :]:
        if name == "merge":
            hues = [hue for cluster, hue in enumerate(hues) if cluster not in given["clusters"][1:]]
        elif name == "add_cluster":
            hues.append(next(hue for hue in count() if hue not in hues))
    return replace(look, palette=replace(look.palette, groups=tuple(map(look.palette.group, hues))))


def colour_of(grouping: ClusterSnapshot, cluster: int) -> str:
    return look_of(grouping).palette.group(cluster)


def sample_of(ordered: np.ndarray, labels: np.ndarray, limit: int) -> np.ndarray:
    """About `limit` of the `ordered` series. Each group has a share, however small it is."""
    if len(ordered) <= limit:
        return ordered
    own = labels[ordered]
    groups, sizes = np.unique(own, return_counts=True)
    shares = np.maximum(limit * sizes // len(ordered), max(2, limit // 4 // len(groups)))
    parts = (spread(ordered[own == g], share) for g, share in zip(groups, shares, strict=True))
    return np.concatenate(list(parts))


def facts(
    data: Dataset, grouping: ClusterSnapshot, series: np.ndarray, look: Look
) -> dict[str, np.ndarray]:
    """The columns that colour some series' marks, name them, and answer a click."""
    labels, palette = grouping.labels[series], look_of(grouping, look).palette
    colours = [palette.group(label) for label in (*range(grouping.n_clusters), UNMATCHED)]
    return {
        "colour": np.array(colours, object)[labels],
        "id": data.table["id"].iloc[series].to_numpy(object),
        "cluster": group_names(grouping)[labels],
        KEY: series,
    }


def series_dots(columns: dict[str, Any], tooltips: Tooltips, look: Look) -> hv.Points:
    size = 7 if len(columns[KEY]) < 500 else 5
    tooltips = [("Series", "@id"), ("In", "@cluster"), *tooltips]
    return look.dots(columns, "colour", size, tooltips=tooltips, legend="@cluster")
