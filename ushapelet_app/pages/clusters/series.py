"""The card that shows one series as it was recorded."""

from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui
from markupsafe import Markup

from ushapelet.discovery.results import Shapelet
from ushapelet_app.pages import wording
from ushapelet_app.pages.clusters.parts import NO_RESULT, badge
from ushapelet_app.plots.axes import TimeAxis
from ushapelet_app.plots.clusters.marks import cited_shapelet, look_of
from ushapelet_app.plots.clusters.members import member_plot
from ushapelet_app.state.focus import Focus, explanation_of
from ushapelet_app.widgets.cards import PlotCard
from ushapelet_app.widgets.fields import SELECT, offer_channels

Brush = Callable[[int, int], None]
Stretch = tuple[int, int]


def match_in(focus: Focus, shapelet: Shapelet | None) -> Stretch | None:
    """The start and length of the closest match in the series and channel on show."""
    if shapelet and shapelet.channel == focus.channel and shapelet.positions[focus.series] >= 0:
        return int(shapelet.positions[focus.series]), shapelet.length
    return None


class SeriesCard(PlotCard):
    """`brush` gets the start and length of a stretch that was dragged over."""

    def __init__(self, focus: Focus, brush: Brush | None, *controls: Any) -> None:
        self._focus, self._brush = focus, brush
        self._channel = pmui.Select(label="Channel", width=150, **SELECT)
        super().__init__("member", self._channel, *controls, on_brush=brush and self._dragged)
        offer_channels(self._channel, focus.data)
        self._channel.value = focus.channel
        focus.param.watch(lambda _: offer_channels(self._channel, focus.data), "data")
        focus.param.watch(lambda _: self._channel.param.update(value=focus.channel), "channel")
        self._channel.param.watch(lambda event: setattr(focus, "channel", event.new or 0), "value")

    def show_match(self) -> None:
        """Mark the match to the u-shapelet of the series' own cluster."""
        focus, grouping = self._focus, self._focus.grouping
        found = grouping and explanation_of(grouping, grouping.labels[focus.series])
        stretch = match_in(focus, cited_shapelet(found))
        self.show_stretch(stretch, "Shaded: its match." if stretch else "")

    def show_stretch(self, stretch: Stretch | None, meaning: str) -> None:
        focus = self._focus
        data, grouping, series = focus.data, focus.grouping, focus.series
        if grouping is None:
            self.explain("Series")
            self.hint(NO_RESULT)
            return
        detail = badge(grouping, grouping.labels[series])
        if data.labels is not None:
            detail = Markup("{}, label {}").format(detail, data.labels[series])
        if when := wording.moment(data, series):
            detail = Markup("{}, {}").format(detail, when)
        advice = "Drag across a stretch to try it." if self._brush else ""
        self.explain(
            f"Series {data.ids[series]}",
            f"{meaning} Faint: its peers. {advice}",
            Markup("&nbsp;{}").format(detail),
        )
        look = look_of(grouping)
        self.draw(member_plot(data, grouping.labels, series, focus.channel, stretch, look), data)

    def _dragged(self, low: float, high: float) -> None:
        if self._brush:
            self._brush(*TimeAxis.of(self._focus.data).between(self._focus.series, low, high))
