"""All series at once: on a map, and along their recording."""

from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd
from bokeh.models import DatetimeTicker, DatetimeTickFormatter

from ushapelet import prepare
from ushapelet.clustering.results import ClusterSnapshot
from ushapelet.dataset import Dataset
from ushapelet.timebase import TimeBase
from ushapelet_app.plots.axes import shorten
from ushapelet_app.plots.clusters.marks import facts, group_names, groups_of, sample_of, series_dots
from ushapelet_app.plots.look import SCREEN, Look

MAP_DOTS = 3000
Area = tuple[float, float, float, float]  # left, bottom, right, top
_MOST_BARS = 6000
_MOST_ROW_NAMES = 16


def map_plot(
    data: Dataset,
    result: ClusterSnapshot,
    selected: int | None = None,
    area: Area | None = None,
    look: Look = SCREEN,
) -> hv.Overlay:
    """A dot for each series, with similar ones together."""
    assert result.places is not None and result.confidence is not None
    ringed = np.array([] if selected is None else [selected], int)
    drawn = np.union1d(sample_of(np.arange(len(data)), result.labels, MAP_DOTS), ringed)
    # Small groups go on top, where large ones cannot hide them.
    sizes = np.bincount(result.labels + 1)[result.labels[drawn] + 1]
    drawn = drawn[np.argsort(-sizes, kind="stable")]
    x, y = result.places.T
    columns = {"x": x[drawn], "y": y[drawn], "confidence": result.confidence[drawn]}
    layers = [
        look.boxes(area or ([], [], [], []), look.palette.ink, alpha=0.15),
        series_dots(
            columns | facts(data, result, drawn, look), [("Confidence", "@confidence{0%}")], look
        ),
        look.rings(x[ringed], y[ringed], look.palette.ink),
    ]
    return look.figure(layers, "First direction of difference", "Second direction")


def timeline_plot(
    data: Dataset,
    grouping: ClusterSnapshot,
    selected: int = 0,
    zoom: tuple[float, float] | None = None,
    ruled: bool = True,
    look: Look = SCREEN,
) -> hv.Overlay:
    """The recording of the `selected` series, with a row for each cluster and a bar for a series.

    Where bars would be too many, those that are close together are one; less so within `zoom`.
    If `ruled`, a line marks the selected series.
    """
    frame = prepare.timeline(data)
    own = np.flatnonzero((frame["source"] == frame["source"].iloc[selected]).to_numpy())
    left, right, label, options = _on_axis(frame)
    groups = groups_of(grouping)
    rows = np.where(grouping.labels < 0, 0, len(groups) - 1 - grouping.labels)
    bars = pd.DataFrame({"row": rows[own], "slot": own, "series": own, "right": right[own]})
    if len(own) > _MOST_BARS:
        spans = [(left[own].min(), left[own].max()), *([zoom] if zoom else [])]
        count = min(1500, _MOST_BARS // len(groups))
        edges = np.sort(np.concatenate([np.linspace(*span, count) for span in spans]))
        bars["slot"] = np.searchsorted(edges, left[own])
    bars = bars.groupby(["row", "slot"]).agg({"series": "first", "right": "max"})
    series = bars["series"].to_numpy()
    corners = {
        "x": left[series],
        "y": rows[series] + 0.15,
        "right": bars["right"].to_numpy(),
        "top": rows[series] + 0.85,
    }
    known = facts(data, grouping, series, look)
    style = {
        "fill_color": "colour",
        "line_color": "colour",
        "line_width": 0.4,
        "nonselection_alpha": 1,
        "hover_tooltips": [("Series", "@id"), ("In", "@cluster")],
    }
    middle = np.full(2, (left[selected] + right[selected]) / 2)
    layers = [
        look.line(
            middle[: 2 * ruled], [0, len(groups)][: 2 * ruled], look.palette.ink, dashed=True
        ),
        look.styled(hv.Rectangles(corners | known, list(corners), list(known)), **style),
    ]
    names = group_names(grouping)[groups[::-1]]
    ticks = [(row + 0.5, look.plain(shorten(name))) for row, name in enumerate(names)]
    ticks = ticks[:: -(-len(ticks) // _MOST_ROW_NAMES)]
    return look.figure(layers, label, "Cluster", yticks=ticks, show_grid=False, **options)


def _on_axis(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, str, dict[str, Any]]:
    """The series' starts and ends as numbers, the axis' label, and the options for its ticks."""
    ends = frame["start"], frame["end"]
    if frame.attrs["unit"] != "date":
        left, right = (end.to_numpy(float) for end in ends)
        timed = frame.attrs["unit"] == "s"
        unit, size = TimeBase(1).display_unit(right.max()) if timed else ("samples", 1)
        return left * size, right * size, f"Time in the recording ({unit})", {}
    left, right = (end.dt.tz_localize(None).to_numpy("M8[us]").astype(float) / 1000 for end in ends)
    layouts = DatetimeTickFormatter(days="%d %b", months="%b %Y", hours="%d %b %H:%M")
    return left, right, "Date", {"xticks": DatetimeTicker(), "xformatter": layouts}
