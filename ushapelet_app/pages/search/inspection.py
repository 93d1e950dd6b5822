"""The u-shapelet on show: its match in any series, and its orderline."""

import panel as pn
import param

from ushapelet.discovery.results import Candidate
from ushapelet_app.pages import wording
from ushapelet_app.pages.search.blank import blank_shapelet
from ushapelet_app.pages.search.picker import SeriesPicker
from ushapelet_app.plots.axes import TimeAxis
from ushapelet_app.plots.orderline import DOTS, orderline_plot
from ushapelet_app.plots.series import DETAIL, series_plot
from ushapelet_app.state.search import Search
from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.cards import PlotCard
from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.text import Text, notice

_NAMES = {
    "best": "the best u-shapelet",
    "runner-up": "a runner-up",
    "brushed": "your stretch",
    "candidate": "the chosen candidate",
}
_BRUSH = "Drag across any stretch to try it."


class Inspection(pn.viewable.Viewer):
    zoom = param.Parameter(doc="The ends of the time axis, where zooming reveals more")

    def __init__(self, search: Search, painter: Painter) -> None:
        super().__init__()
        self._search = search
        picker = SeriesPicker(search)
        self._back = button("Back to the best", self._return_to_best, "outlined", visible=False)
        self._series = PlotCard("series", picker, on_brush=self._brush, on_zoom=self._zoom)
        self._orderline = PlotCard("orderline", self._back, on_pick=self._pick)
        self._error = Text()
        self._layout = stack(self._error, row(self._series, self._orderline), min_height=240)

        search.param.watch(lambda _: self.param.update(zoom=None), "data")
        search.scoring.param.watch(lambda event: self._error.say(notice(event.new)), "error")
        causes = search.param.data, search.param.shown, search.param.series, search.param.origin
        painter.follow(self._draw_series, *causes, search.param.channel, self.param.zoom)
        painter.follow(self._draw_orderline, *causes)
        painter.when_idle(self._build_ahead, search.param.data)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _return_to_best(self) -> None:
        if self._search.ranking:
            self._search.choose(self._search.ranking[0])

    def _pick(self, series: int) -> None:
        if self._search.shown:
            self._search.browse(series, self._search.shown.channel)

    def _zoom(self, low: float, high: float) -> None:
        if self._search.data.lengths.max() > DETAIL:
            self.zoom = (low, high)

    def _brush(self, low: float, high: float) -> None:
        search = self._search
        start, length = TimeAxis.of(search.data).between(search.series, low, high)
        search.score(Candidate(search.series, start, length, search.channel), "brushed")

    def _build_ahead(self) -> None:
        data = self._search.data
        if self._search.shown is None and not self._search.job.active:
            self._orderline.plot.draw(orderline_plot(data, blank_shapelet(data)), data)

    def _draw_series(self) -> None:
        search = self._search
        data, shown, series = search.data, search.shown, search.series
        name, title = _NAMES[search.origin], f"Series {data.ids[series]}"
        detail = "" if data.labels is None else f"label {data.labels[series]}"
        if shown is None or shown.channel != search.channel:
            explanation = _BRUSH
        elif shown.positions[series] < 0:
            explanation = f"It has no unbroken stretch as long as {name}."
        elif series == shown.series:
            title, detail = name.capitalize(), f"in series {data.ids[series]}"
            explanation = f"Length {wording.length(data, shown.length)}. {_BRUSH}"
        else:
            explanation = f"Its closest match to {name}, at distance {shown.orderline[series]:.2f}."
        self._series.explain(title, explanation, detail)
        self._series.draw(series_plot(data, series, search.channel, shown, self.zoom), data)

    def _draw_orderline(self) -> None:
        search = self._search
        data, shown = search.data, search.shown
        self._back.visible = search.origin != "best" and bool(search.ranking)
        if shown is None:
            self._orderline.explain("Orderline", "How closely each series matches a u-shapelet.")
            self._orderline.hint(
                "Start a search, or drag across the series on the left. A good u-shapelet leaves "
                "a wide gap between the series that contain it and those that do not."
            )
            return
        explanation = (
            "A dot for each series: near ones contain the shape, far ones do not. The gap lies "
            "between their bands (mean ± spread): wider is cleaner. Click a dot for its match."
            if shown.cut
            else "A dot for each series. No cut divides them into sides of allowed sizes."
        )
        skipped = len(shown.skipped)
        details = [f"of {_NAMES[search.origin]}"]
        if len(data) - skipped > DOTS:
            details.append(f"{DOTS:,} dots drawn")
        if skipped:
            details.append(f"{skipped:,} series too short or broken")
        self._orderline.explain("Orderline", explanation, " · ".join(details))
        self._orderline.draw(orderline_plot(data, shown, search.series), data)
