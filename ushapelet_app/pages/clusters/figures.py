"""Live plots that are small, or in which dragging does something other than zoom."""

from collections.abc import Callable
from typing import Any

from bokeh import events, models
from bokeh.models.annotations import Span

from ushapelet_app.plots.clusters.overview import Area
from ushapelet_app.plots.look import SCREEN
from ushapelet_app.widgets.live_plot import LivePlot


class SmallPlot(LivePlot):
    def __init__(self, ticks: int) -> None:
        super().__init__()
        self._ticks = ticks

    def _equip(self, figure: Any) -> None:
        super()._equip(figure)
        for axis in figure.axis:
            axis.ticker.desired_num_ticks = self._ticks
            axis.update(
                axis_label_standoff=2,
                axis_label_text_font_size="11px",
                major_label_text_font_size="11px",
            )
        figure.toolbar_inner = True


class AreaPlot(LivePlot):
    """`on_area` gets a rectangle that was dragged over."""

    def __init__(self, on_area: Callable[[Area], None], on_pick: Callable[[int], None]) -> None:
        super().__init__(on_pick)
        self._on_area = on_area

    def _equip(self, figure: Any) -> None:
        super()._equip(figure)
        select = models.BoxSelectTool(renderers=[], description="List the series in an area")
        figure.toolbar.update(tools=[select, *figure.toolbar.tools], active_drag=select)
        figure.on_event(events.SelectionGeometry, self._selected)

    def _selected(self, event: events.SelectionGeometry) -> None:
        box: Any = event.geometry or {}
        if event.final and box.get("type") == "rect":
            left, right = sorted((box["x0"], box["x1"]))
            bottom, top = sorted((box["y0"], box["y1"]))
            self._on_area((left, bottom, right, top))


class HandlePlot(LivePlot):
    """An upright line that can be dragged. `on_move` gets its place."""

    def __init__(self, on_move: Callable[[float], None], on_pick: Callable[[int], None]) -> None:
        super().__init__(on_pick)
        self._on_move = on_move
        self._handle: Any = None

    def place(self, location: float) -> None:
        if self._handle:
            self._handle.remove_on_change("location", self._moved)
            self._handle.location = location
            self._handle.on_change("location", self._moved)

    def _equip(self, figure: Any) -> None:
        super()._equip(figure)
        self._handle = Span(
            dimension="height",
            editable=True,
            line_color=SCREEN.palette.ink,
            line_width=5,
            hover_line_color=SCREEN.palette.ink,
            hover_line_width=8,
            hover_line_alpha=1,
        )
        self._handle.on_change("location", self._moved)
        figure.add_layout(self._handle)
        figure.toolbar.active_drag = None

    def _moved(self, attr: str, old: float, new: float) -> None:
        self._on_move(new)
