"""The map and the timeline, each linked to the raw series."""

from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as pmui
import param
from markupsafe import Markup

from ushapelet.clustering.results import ClusterSnapshot
from ushapelet_app.pages.clusters.figures import AreaPlot
from ushapelet_app.pages.clusters.parts import NO_RESULT, badge, sized_names
from ushapelet_app.pages.clusters.series import Brush, SeriesCard
from ushapelet_app.plots.axes import shorten
from ushapelet_app.plots.clusters.marks import groups_of
from ushapelet_app.plots.clusters.overview import MAP_DOTS, map_plot, timeline_plot
from ushapelet_app.state.focus import Focus
from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.cards import Card, PlotCard
from ushapelet_app.widgets.fields import SELECT, offer
from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.tables import Chooser

_ROWS = 500
_LEGEND = 10
_MOST_RECORDINGS = 500
_EVERY_CLUSTER = -2


class Explorer(pn.viewable.Viewer):
    area = param.Parameter(doc="The part of the map whose series are listed; None for all")

    def __init__(self, focus: Focus, brush: Brush | None, painter: Painter) -> None:
        super().__init__()
        self._focus = focus
        self._listed: tuple[ClusterSnapshot | None, int | None] = None, None
        self._plot = AreaPlot(lambda area: setattr(self, "area", area), focus.show)
        self._all = button("Clear the area", lambda: setattr(self, "area", None), visible=False)
        self._map = Card("places", self._plot.layout, self._all)
        widths = {"Series": "auto", "Cluster": "auto", "Confidence": "90px", "Label": "auto"}
        self._table = Chooser(widths, focus.show)
        self._filter = pmui.Select(label="Show", width=170, **SELECT)
        self._list = Card("members", self._table.layout, self._filter)
        self._series = SeriesCard(focus, brush)
        self._layout = row(self._map, stack(self._list, self._series, styles={"flex": "1 1 0"}))
        self._layout.min_height = 480

        self._adopt()
        focus.param.watch(self._adopt, "grouping")
        causes = focus.param.grouping, focus.param.series, self.param.area
        painter.follow(self._draw_map, *causes)
        painter.follow(self._series.show_match, *focus.causes)
        painter.follow(self._draw_list, *causes, self._filter.param.value)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    @property
    def _result(self) -> ClusterSnapshot | None:
        grouping = self._focus.grouping
        return grouping if grouping and grouping.done else None

    def _adopt(self, *_: object) -> None:
        result, options = self._result, {"All clusters": _EVERY_CLUSTER}
        options |= sized_names(result) if result else {}
        offer(self._filter, options, _EVERY_CLUSTER, visible=bool(result))
        self.area = None

    def _draw_map(self) -> None:
        data, result = self._focus.data, self._result
        self._all.visible = self.area is not None
        if result is None or result.places is None or not np.ptp(result.places, axis=0).any():
            self._map.explain("Map", "A dot for each series, with similar ones together.")
            self._map.hint("Nothing was found to lay the series out by." if result else NO_RESULT)
            return
        groups = groups_of(result)
        legend = [badge(result, group, 16) for group in groups] if len(groups) <= _LEGEND else []
        self._map.explain(
            "Map",
            Markup("Similar series lie together. Click a dot, or drag over an area.<br>")
            + Markup("&ensp; ").join(legend),
            f"about {MAP_DOTS:,} of {len(data):,} series drawn" if len(data) > MAP_DOTS else "",
        )
        self._plot.draw(map_plot(data, result, self._focus.series, self.area), data)
        self._map.hint()

    def _draw_list(self) -> None:
        data, result, series = self._focus.data, self._result, self._focus.series
        if result is None or result.confidence is None or result.places is None:
            self._list.explain("Confidence")
            self._list.hint(NO_RESULT)
            return
        wanted = (result.labels == self._filter.value) | (self._filter.value == _EVERY_CLUSTER)
        if self.area:
            wanted &= ((result.places >= self.area[:2]) & (result.places <= self.area[2:])).all(1)
        found = np.flatnonzero(wanted)
        listed = found[np.argsort(result.confidence[found], kind="stable")[:_ROWS]].tolist()
        if wanted[series] and series not in listed:
            listed.append(series)
        badges, labels = {c: badge(result, c) for c in groups_of(result)}, data.labels
        rows = (
            (
                data.ids[one],
                badges[result.labels[one]],
                f"{result.confidence[one]:.0%}",
                "" if labels is None else labels[one],
            )
            for one in listed
        )
        self._table.fill(listed, rows, hidden=["Label"] if labels is None else [])
        # A marked row is scrolled to, which would hide the top of a new list.
        if result is not self._listed[0] or series == self._listed[1]:
            self._listed = result, series
            self._table.mark(None)
        else:
            self._listed = result, None
            self._table.mark(series)
        self._list.explain(
            f"{len(found):,} series{' in the area' * bool(self.area)}",
            "The least certain come first. A confidence of 50% is a toss-up.",
            f"the first {_ROWS} listed" if len(found) > _ROWS else "",
        )
        self._list.hint()


class Timeline(pn.viewable.Viewer):
    zoom = param.Parameter(doc="The ends of the time axis")

    def __init__(self, focus: Focus, brush: Brush, painter: Painter) -> None:
        super().__init__()
        self._focus = focus
        self._recording = pmui.Select(label="Recording", width=200, **SELECT)
        self._timeline = PlotCard(
            "timeline",
            self._recording,
            on_pick=focus.show,
            on_zoom=lambda *ends: setattr(self, "zoom", ends),
        )
        self._series = SeriesCard(focus, brush)
        self._layout = stack(self._timeline, self._series, min_height=480)
        self._timeline.explain(
            "Along the recording", "A bar for each series. Click one to see it, or drag to zoom."
        )
        self._adopt()
        focus.param.watch(self._adopt, "data")
        self._recording.param.watch(self._change_recording, "value")
        painter.follow(self._draw, focus.param.grouping, focus.param.series, self.param.zoom)
        painter.follow(self._series.show_match, *focus.causes)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _source(self, series: int) -> Any:
        sources = self._focus.data.table.get("source")
        return None if sources is None else sources.iloc[series]

    def _adopt(self, *_: object) -> None:
        table = self._focus.data.table
        names = table.get("source", table["id"][:1]).drop_duplicates()[:_MOST_RECORDINGS]
        self._firsts = dict(zip(names, names.index.tolist(), strict=True))
        options = {
            f"{number}: {shorten(str(name), 40)}": first
            for number, (name, first) in enumerate(self._firsts.items(), 1)
        }
        chosen = self._firsts.get(self._source(self._focus.series), 0)
        offer(self._recording, options, chosen, visible=len(options) > 1)
        self.zoom = None

    def _change_recording(self, event: Any) -> None:
        if self._source(event.new or 0) != self._source(self._focus.series):
            self._focus.show(event.new)

    def _draw(self) -> None:
        focus = self._focus
        if focus.grouping is None:
            self._timeline.hint("Find clusters to see when each of them occurs.")
            return
        source = self._source(focus.series)
        self._recording.value = self._firsts.get(source, self._recording.value)
        plot = timeline_plot(focus.data, focus.grouping, focus.series, self.zoom)
        self._timeline.draw(plot, (focus.data, source))
