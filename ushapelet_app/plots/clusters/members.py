"""A cluster's series: as they were recorded, and aligned on its u-shapelet."""

import holoviews as hv
import numpy as np

from ushapelet.clustering.measures import PARTS, Condition, Covariate, Level, Shape, Spread
from ushapelet.clustering.results import Explanation
from ushapelet.dataset import Dataset
from ushapelet.discovery.results import Shapelet
from ushapelet.workers import Workers
from ushapelet_app.plots.axes import TimeAxis, quantity_label, shorten, value_label
from ushapelet_app.plots.clusters.marks import cited_shapelet
from ushapelet_app.plots.look import SCREEN, Look
from ushapelet_app.plots.series import DETAIL, match_line, series_line
from ushapelet_app.plots.shapes import SHAPE_LABEL, match_shapes, shape_line
from ushapelet_app.plots.thinning import Line, extent, joined, outline, scatter, spread

MEMBER_LINES = 16
_OTHER_LINES = 12
_POINTS = 400
_MEASURED = 300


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
    edges = _part_edges(axis, members)
    levels = np.array(
        [
            (edges[c.measure.begin], edges[c.measure.end], c.threshold)
            for c in conditions
            if isinstance(c.measure, Level) and c.measure.channel == channel
        ]
    ).reshape(-1, 3)
    low, high = extent(np.concatenate([own[1], rest[1]]))
    marks = joined((level[:2], np.full(2, level[2])) for level in levels)
    layers = [
        look.boxes((levels[:, 0], low, levels[:, 1], high), colour, alpha=0.12),
        look.line(*rest, look.palette.far, width=1, alpha=0.4, legend="Other series"),
        look.line(*own, colour, width=1, alpha=0.25 if shapelet else 0.6, legend="Its series"),
        look.line(*joined(matches), colour, width=1.3, alpha=0.9, legend="Matches"),
        look.line(*marks, look.palette.ink, width=2, dashed=True, legend="Threshold"),
    ]
    return look.figure(layers, axis.label, value_label(data, channel))


def aligned_plot(
    data: Dataset, labels: np.ndarray, cluster: int, shapelet: Shapelet, look: Look = SCREEN
) -> hv.Overlay:
    """The u-shapelet over the closest stretches of its cluster and, in grey, of other series."""
    axis, colour = TimeAxis.of(data, shapelet.length), look.palette.group(cluster)

    def matches(among: np.ndarray, limit: int) -> Line:
        chosen = spread(np.flatnonzero(among & (shapelet.positions >= 0)), limit)
        return match_shapes(axis, shapelet, chosen)

    layers = [
        look.line(
            *matches(labels != cluster, _OTHER_LINES),
            look.palette.far,
            1,
            0.35,
            legend="Other series",
        ),
        look.line(*matches(labels == cluster, MEMBER_LINES), colour, 1, 0.3, legend="Its series"),
        look.line(*shape_line(axis, shapelet.values), colour, 3, legend="U-shapelet"),
    ]
    return look.figure(layers, axis.label, SHAPE_LABEL)


def measure_plot(
    data: Dataset, labels: np.ndarray, cluster: int, condition: Condition, look: Look = SCREEN
) -> hv.Overlay:
    """A level, a spread or a covariate, in a cluster's series and in others, with its threshold."""
    sides = [spread(np.flatnonzero((labels == cluster) == own), _MEASURED) for own in (True, False)]
    colours, layers = (look.palette.group(cluster), look.palette.far), []
    measure = condition.measure.measure
    for column, (side, colour) in enumerate(zip(sides, colours, strict=True)):
        values = measure(data.take(side), Workers.create(1)) if len(side) else np.empty(0)
        ids = data.table["id"].iloc[side].to_numpy(object)
        columns = {"x": column + scatter(side), "y": values, "id": ids}
        layers.append(look.dots(columns, colour, 4, 0.7, [("Series", "@id"), ("Value", "@y")]))
    line = np.full(2, condition.threshold)
    layers.append(look.line([0, 2], line, look.palette.ink, 2, dashed=True, legend="Threshold"))
    ticks = [(0.5, "Cluster"), (1.5, "Others")]
    return look.figure(layers, "Series", _measure_label(data, condition), xticks=ticks)


def reason_plot(
    data: Dataset, labels: np.ndarray, explanation: Explanation, look: Look = SCREEN
) -> hv.Overlay | None:
    """The cluster's u-shapelet or, where its reason is no shape, what it is instead."""
    if condition := measured_condition(explanation):
        return measure_plot(data, labels, explanation.cluster, condition, look)
    if explanation.shapelet:
        return aligned_plot(data, labels, explanation.cluster, explanation.shapelet, look)
    return None


def measured_condition(explanation: Explanation) -> Condition | None:
    """The first condition that is not on a shape, unless the cluster's u-shapelet is cited."""
    others = (one for one in explanation.conditions if not isinstance(one.measure, Shape))
    return None if cited_shapelet(explanation) else next(others, None)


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
    low, high = extent(np.concatenate([backdrop[1], line[1]]))
    band = ([x[0] for x, _ in marked], low, [x[-1] for x, _ in marked], high)
    layers = [
        look.boxes(band, colour, alpha=0.14),
        look.line(*backdrop, colour, width=1, alpha=0.3, legend="Its peers"),
        look.line(*line, colour, width=1.8, legend="The series"),
        look.line(*joined(marked), colour, width=3.5, legend="The marked stretch"),
    ]
    return look.figure(layers, axis.label, value_label(data, channel))


def _measure_label(data: Dataset, condition: Condition) -> str:
    measure = condition.measure
    if isinstance(measure, Covariate):
        return shorten(measure.name[:1].upper() + measure.name[1:], 24)
    name = "Mean" if isinstance(measure, Level) else "Standard deviation"
    return quantity_label(name, data.units[measure.channel])


def _lines(axis: TimeAxis, chosen: np.ndarray, channel: int) -> Line:
    return joined(series_line(axis, series, channel, _POINTS) for series in chosen)


def _part_edges(axis: TimeAxis, members: np.ndarray) -> np.ndarray:
    """Where the parts that a level is taken over lie in the usual series."""
    shares, lengths = np.linspace(0, 1, PARTS + 1), axis.data.lengths
    if axis.data.stamps is None or not len(members):
        return shares * np.median(lengths) * axis.per_sample
    ends = [axis.at(one, (shares * (lengths[one] - 1)).round().astype(int)) for one in members]
    return np.asarray(np.median(ends, axis=0))
