"""Series as they were recorded, with stretches highlighted."""

import holoviews as hv
import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.discovery.results import Shapelet
from ushapelet_app.plots.axes import TimeAxis, label_codes, shorten, value_label
from ushapelet_app.plots.look import SCREEN, Look
from ushapelet_app.plots.thinning import Line, extent, joined, outline, spread

DETAIL = 3000
OVERVIEW_LINES = 60
_POINTS_PER_PLOT = 24_000


def series_plot(
    data: Dataset,
    series: int,
    channel: int = 0,
    shapelet: Shapelet | None = None,
    zoom: tuple[float, float] | None = None,
    look: Look = SCREEN,
) -> hv.Overlay:
    """One series, with its closest match to `shapelet`. A long one is detailed within `zoom`."""
    axis, values = TimeAxis.of(data), data.signal(series, channel)
    kept = outline(values, DETAIL)
    if zoom and len(values) > DETAIL:
        first, count = axis.between(series, *zoom)
        kept = np.union1d(kept, first + outline(values[first : first + count], DETAIL))
    matches = []
    if shapelet and shapelet.channel == channel and shapelet.positions[series] >= 0:
        matches = [match_line(axis, series, shapelet, DETAIL)]
    low, high = extent(values[kept])
    band = ([x[0] for x, _ in matches], low, [x[-1] for x, _ in matches], high)
    colour = look.palette.shapelet
    layers = [
        look.boxes(band, colour, alpha=0.1),
        look.line(axis.at(series, kept), values[kept], look.palette.ink, legend="Series"),
        look.line(*joined(matches), colour, width=3, legend="Closest match"),
    ]
    return look.figure(layers, axis.label, value_label(data, channel))


def overview_plot(
    data: Dataset, channel: int = 0, among: np.ndarray | None = None, look: Look = SCREEN
) -> hv.Overlay:
    """Some series of each label, a colour to a label where there are colours enough."""
    axis = TimeAxis.of(data)
    codes, names = label_codes(data)
    if len(names) > len(look.palette.groups):
        codes, names = np.full(len(data), -1), []
    among = np.arange(len(data)) if among is None else among
    groups = np.unique(codes[among])
    chosen = [spread(among[codes[among] == code], OVERVIEW_LINES // len(groups)) for code in groups]
    count = sum(map(len, chosen))
    layers = [
        look.line(
            *joined(
                series_line(axis, series, channel, _POINTS_PER_PLOT // count) for series in members
            ),
            look.palette.group(code if names else 0),
            width=1,
            alpha=0.6 if count > 5 else 1,
            legend=look.plain(f"Label {shorten(names[code], 24)}" if code >= 0 else "No label")
            if names
            else "",
        )
        for code, members in zip(groups, chosen, strict=True)
    ]
    return look.figure(layers, axis.label, value_label(data, channel), show_legend=bool(names))


def series_line(axis: TimeAxis, series: int, channel: int, limit: int) -> Line:
    values = axis.data.signal(series, channel)
    kept = outline(values, limit)
    return axis.at(series, kept), values[kept]


def match_line(axis: TimeAxis, series: int, shapelet: Shapelet, limit: int) -> Line:
    start = shapelet.positions[series]
    values = axis.data.signal(series, shapelet.channel)[start : start + shapelet.length]
    kept = outline(values, limit)
    return axis.at(series, start + kept), values[kept]
