"""One series, or the recording under a drafted cut, to pan and zoom along."""

import panel as pn
import panel_material_ui as pmui

from ushapelet_app.plots.recording import recording_plot
from ushapelet_app.state.browsing import Browsing
from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.cards import Card
from ushapelet_app.widgets.fields import SELECT, offer_channels
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.scope import Scope

_MOVE = "Drag to move along, and scroll to zoom."


class SeriesViewer(pn.viewable.Viewer):
    def __init__(self, browsing: Browsing, painter: Painter) -> None:
        super().__init__()
        self._browsing = browsing
        self._channels: tuple[str, ...] = ()
        self._scope = Scope(on_zoom=browsing.zoom)
        self._channel = pmui.Select(label="Channel", width=170, visible=False, **SELECT)
        self._channel.param.watch(self._change_channel, "value")
        self._all = button("Show all", browsing.show_all, visible=False)
        self._near = button("Close-up", lambda: browsing.show(browsing.series), visible=False)
        self._card = Card("recording", self._scope.layout, self._all, self._near, self._channel)
        painter.follow(self._draw, browsing.param.excerpt, browsing.drawing.param.status, rest=0)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._card.layout

    def _change_channel(self, event: object) -> None:
        self._browsing.channel = self._channel.value or 0

    def _draw(self) -> None:
        browsing = self._browsing
        outcome, excerpt = browsing.outcome, browsing.excerpt
        if browsing.drawing.error:
            self._card.hint(browsing.drawing.error)
        if outcome is None or browsing.drawing.status != "done":
            return
        data = outcome.cut_from or outcome.data
        name = data.ids[browsing.drawn]
        if outcome.cut_from:
            key = "Zoom in to see the pieces." if excerpt.crowded else "Each band becomes a series."
            self._card.explain("The cut", f"{key} {_MOVE}", f"on {name}")
        else:
            details = [] if data.labels is None else [f"label {data.labels[browsing.drawn]}"]
            details += ["as it will be once you apply"] if outcome.trail else []
            self._card.explain(f"Series {name}", _MOVE, " · ".join(details))
        if data.channels != self._channels:
            self._channels = data.channels
            offer_channels(self._channel, data)
        self._all.visible = excerpt.window != excerpt.whole
        self._near.visible = outcome.cut_from is not None and not self._all.visible
        self._scope.draw(recording_plot(excerpt), excerpt.dated)
        self._scope.frame(
            excerpt.whole, excerpt.window if browsing.moved else None, excerpt.heights
        )
        browsing.moved = False
        self._card.hint()
