"""A cluster's series: as they were recorded, and aligned on its u-shapelet."""

import holoviews as hv
import numpy as np

from ushapelet.clustering.measures import PARTS, Level, Shape, Spread
from ushapelet.clustering.results import Explanation
from ushapelet.dataset import Dataset
from ushapelet.discovery.results import Shapelet
from ushapelet_app.plots.axes import TimeAxis, value_label
from ushapelet_app.plots.clusters.marks import cited_shapelet
from ushapelet_app.plots.look import SCREEN, Look
from ushapelet_app.plots.series import DETAIL, match_line, series_line
from ushapelet_app.plots.shapes import shape_line
from ushapelet_app.plots.thinning import Line, joined, outline, spread

MEMBER_LINES = 16
_OTHER_LINES = 12
_POINTS = 400


def members_plot(
    data: Dataset,
    labels: np.ndarray,
    cluster: int,
    explanation: Explanation | None = None,
    look: Look = SCREEN,
) -> hv.Overlay:
    """Some of a cluster's series, with what its explanation speaks of.

    Matches to the u-shapelet are bold. A condition on the level shades its span and dashes its
    threshold, and other series are then drawn in grey for comparison.
    """
    axis, colour = TimeAxis.of(data), look.palette.group(cluster)
    conditions = explanation.conditions if explanation else ()
    shapelet = cited_shapelet(explanation)
    measures = [c.measure for c in conditions if isinstance(c.measure, Shape | Level | Spread)]
    channel = measures[0].channel if measures else 0
    if shapelet and shapelet.channel != channel:
        shapelet = None
    members = spread(np.flatnonzero(labels == cluster), MEMBER_LINES)
    by_value = any(one.channel == channel and not isinstance(one, Shape) for one in measures)
    others = spread(np.flatnonzero(labels != cluster), _OTHER_LINES * by_value)
    own, rest = (_lines(axis, group, channel) for group in (members, others))
    matches = [
        match_line(axis, series, shapelet, _POINTS)
        for series in members
        if shapelet and shapelet.positions[series] >= 0
    ]
    part = np.median(data.lengths) * axis.per_sample / PARTS
    levels = np.array(
        [
            (c.measure.begin * part, c.measure.end * part, c.threshold)
            for c in conditions
            if isinstance(c.measure, Level) and c.measure.channel == channel
        ]
    ).reshape(-1, 3)
    low, high = _extent(np.concatenate([own[1], rest[1]]))
    marks = joined((level[:2], np.full(2, level[2])) for level in levels)
    layers = [
        look.boxes((levels[:, 0], low, levels[:, 1], high), colour, alpha=0.12),
        look.line(*rest, look.palette.far, width=1, alpha=0.4),
        look.line(*own, colour, width=1, alpha=0.25 if shapelet else 0.6),
        look.line(*joined(matches), colour, width=1.3, alpha=0.9),
        look.line(*marks, look.palette.ink, width=2, dashed=True),
    ]
    return look.figure(layers, axis.label, value_label(data, channel))


def aligned_plot(
    data: Dataset, labels: np.ndarray, cluster: int, shapelet: Shapelet, look: Look = SCREEN
) -> hv.Overlay:
    """The u-shapelet over the closest stretches of its cluster and, in grey, of other series."""
    axis, colour = TimeAxis.of(data, shapelet.length), look.palette.group(cluster)

    def matches(among: np.ndarray, limit: int) -> Line:
        chosen = spread(np.flatnonzero(among & (shapelet.positions >= 0)), limit)
        return joined(
            shape_line(axis, data.signal(series, shapelet.channel)[start : start + shapelet.length])
            for series, start in zip(chosen, shapelet.positions[chosen], strict=True)
        )

    layers = [
        look.line(*matches(labels != cluster, _OTHER_LINES), look.palette.far, 1, 0.35),
        look.line(*matches(labels == cluster, MEMBER_LINES), colour, 1, 0.3),
        look.line(*shape_line(axis, shapelet.values), colour, 3),
    ]
    return look.figure(layers, axis.label, "Shape (z-score)")


def member_plot(
    data: Dataset,
    labels: np.ndarray,
    series: int,
    channel: int = 0,
    stretch: tuple[int, int] | None = None,
    look: Look = SCREEN,
) -> hv.Overlay:
    """One series before others of its cluster, with a (start, length) `stretch` marked."""
    axis, colour = TimeAxis.of(data), look.palette.group(labels[series])
    peers = np.flatnonzero(labels == labels[series])
    backdrop = _lines(axis, spread(peers[peers != series], _OTHER_LINES), channel)
    line, marked = series_line(axis, series, channel, DETAIL), []
    if stretch:
        values = data.signal(series, channel)[stretch[0] : sum(stretch)]
        kept = outline(values, DETAIL)
        marked = [(axis.at(series, stretch[0] + kept), values[kept])]
    low, high = _extent(np.concatenate([backdrop[1], line[1]]))
    band = ([x[0] for x, _ in marked], low, [x[-1] for x, _ in marked], high)
    layers = [
        look.boxes(band, colour, alpha=0.14),
        look.line(*backdrop, colour, width=1, alpha=0.22),
        look.line(*line, colour, width=1.8),
        look.line(*joined(marked), colour, width=3.5),
    ]
    return look.figure(layers, axis.label, value_label(data, channel))


def _lines(axis: TimeAxis, chosen: np.ndarray, channel: int) -> Line:
    return joined(series_line(axis, series, channel, _POINTS) for series in chosen)


def _extent(values: np.ndarray) -> tuple[float, float]:
    present = values[~np.isnan(values)]
    return (present.min(), present.max()) if len(present) else (0, 1)
