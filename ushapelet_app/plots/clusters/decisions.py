"""Where the lines were drawn: a threshold, the splits, and the number of clusters."""

from collections.abc import Iterator

import holoviews as hv
import numpy as np

from ushapelet.clustering.results import ClusterSnapshot
from ushapelet.dataset import Dataset
from ushapelet.discovery.results import Shapelet
from ushapelet_app.plots.axes import shorten
from ushapelet_app.plots.clusters.marks import facts, group_names, groups_of, sample_of, series_dots
from ushapelet_app.plots.look import KEY, SCREEN, Look
from ushapelet_app.plots.orderline import DOTS
from ushapelet_app.plots.thinning import joined, scatter
from ushapelet_app.work.edits import unedited

MOST_SPLITS = 12
_MOST_ROWS = 8
_DISTANCE = "Distance to the u-shapelet (0 is the same shape)"
_TOOLTIPS = [("Distance", "@x{0.000}")]


def threshold_plot(
    data: Dataset,
    result: ClusterSnapshot,
    shapelet: Shapelet,
    threshold: float,
    selected: int | None = None,
    look: Look = SCREEN,
) -> hv.Overlay:
    """Each series' distance, in a row for each of a few clusters, shaded up to `threshold`."""
    distances, groups = shapelet.orderline, groups_of(result)[::-1]
    ringed = [] if selected is None or np.isnan(distances[selected]) else [selected]
    drawn = np.union1d(_nearest_first(distances, result.labels, DOTS), ringed).astype(int)
    heights, ticks = scatter(np.arange(len(data))), [(0.5, " ")]
    if len(groups) <= _MOST_ROWS:
        heights += np.where(result.labels < 0, 0, len(groups) - 1 - result.labels)
        heights /= len(groups)
        ticks = [
            ((row + 0.5) / len(groups), look.plain(shorten(name)))
            for row, name in enumerate(group_names(result)[groups])
        ]
    columns = {"x": distances[drawn], "y": heights[drawn]} | facts(data, result, drawn, look)
    layers = [
        look.boxes((0, 0, threshold, 1), look.palette.ink, alpha=0.14),
        series_dots(columns, _TOOLTIPS, look),
        look.rings(distances[ringed], heights[ringed], look.palette.ink),
    ]
    return look.figure(layers, _DISTANCE, "Now in", yticks=ticks, show_grid=False)


def split_steps(snapshot: ClusterSnapshot) -> Iterator[tuple[Shapelet, float, np.ndarray]]:
    """Each split's u-shapelet and threshold, and which series were still left for it."""
    left = np.ones(len(snapshot.labels), bool)
    for split in snapshot.splits:
        assert split.shapelet
        yield split.shapelet, split.threshold, left
        left = left & ~(split.shapelet.orderline <= split.threshold)


def splits_plot(data: Dataset, snapshot: ClusterSnapshot, look: Look = SCREEN) -> hv.Overlay:
    """A row for each split: the series that were left; it took the shaded ones."""
    steps = list(split_steps(snapshot))[:MOST_SPLITS]
    parts, limits = [], []
    for row, (shapelet, threshold, left) in enumerate(steps):
        distances = np.where(left, shapelet.orderline, np.nan)
        drawn = _nearest_first(distances, snapshot.labels, 2 * DOTS // len(steps))
        parts.append((drawn, distances[drawn], scatter(drawn) - row))
        limits.append(min(threshold, np.nanmax(distances)))
    series, x, y = map(np.concatenate, zip(*parts, strict=True))
    rows = -np.arange(len(steps))
    cuts = (
        (np.full(2, x), row + np.array([0.05, 0.95])) for x, row in zip(limits, rows, strict=True)
    )
    layers = [
        look.boxes((0, rows + 0.05, limits, rows + 0.95), look.palette.ink, alpha=0.14),
        series_dots({"x": x, "y": y} | facts(data, snapshot, series, look), _TOOLTIPS, look),
        look.line(*joined(cuts), look.palette.ink, dashed=True),
    ]
    ticks = [(row + 0.5, str(1 - row)) for row in rows]
    return look.figure(layers, _DISTANCE, "Split", yticks=ticks, show_grid=False)


def agreement_plot(snapshot: ClusterSnapshot, look: Look = SCREEN) -> hv.Overlay:
    """How well the views agree on each number of clusters; the one found is ringed."""
    counts = np.array(sorted(snapshot.agreement), int)
    shares = np.array([100 * snapshot.agreement[count] for count in counts])
    chosen = (counts == unedited(snapshot).n_clusters) & snapshot.done
    tooltips = [("Clusters", "@x{0}"), ("Agreement", "@y{0}%")]
    layers = [
        look.line(counts, shares, look.palette.ink),
        look.dots({"x": counts, "y": shares, KEY: counts}, look.palette.ink, 10, 1, tooltips),
        look.rings(counts[chosen], shares[chosen], look.palette.shapelet, 18),
    ]
    ticks = [(count, str(count)) for count in counts.tolist()[:: -(-len(counts) // 15) or 1]]
    return look.figure(layers, "Number of clusters", "Agreement (%)", xticks=ticks, logx=True)


def _nearest_first(distances: np.ndarray, labels: np.ndarray, limit: int) -> np.ndarray:
    ranked = np.argsort(distances)[: np.count_nonzero(~np.isnan(distances))]
    return sample_of(ranked, labels, limit)
