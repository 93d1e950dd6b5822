"""A plot that is built once, and from then on only has its data replaced."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import holoviews as hv
import panel as pn
from bokeh import events, models
from bokeh.models.annotations import ColorBar
from bokeh.models.ui import Pane
from bokeh.models.widgets.buttons import Button

from ushapelet_app.plots.look import KEY
from ushapelet_app.widgets.buttons import on_click

Span = Callable[[float, float], None]
_SAVE_CSS = (Path(__file__).parent.parent / "assets" / "save.css").read_text()


class PlotPlace(pn.Column):
    """A plot's layout. The card that holds it gives the name and title of its downloads."""

    stem, title = "figure", ""


class LivePlot:
    """The axes fit the data until the user zooms, and then stay until Reset or a new `subject`.

    on_pick   gets the `KEY` of a clicked dot
    on_brush  gets the ends of a stretch that was dragged over
    on_zoom   gets the ends of the horizontal axis
    """

    def __init__(
        self,
        on_pick: Callable[[int], None] | None = None,
        on_brush: Span | None = None,
        on_zoom: Span | None = None,
    ) -> None:
        self._on_pick, self._on_brush, self._on_zoom = on_pick, on_brush, on_zoom
        self._pipe: hv.streams.Pipe | None = None
        self._plot: Any = None
        self._subject: object = None
        self._dialog: Any = None
        self._save = Button(label="Download figure", stylesheets=[_SAVE_CSS], margin=0)
        self._save.html_attributes = {"title": "Download this figure, or its numbers"}
        on_click(self._save, self._offer_download)
        # Within a Pane, a figure is laid out on its own. As a direct child, it would be measured
        # and painted again whenever any text on the page changed.
        self._island = Pane(styles={"position": "absolute", "inset": "0"})
        holder = models.Column(children=[self._island], sizing_mode="stretch_both")
        # A Bokeh pane that has been hidden and shown cannot be hidden again; a column can.
        pane = pn.pane.Bokeh(holder, sizing_mode="stretch_both", margin=0)
        self.layout = PlotPlace(pane, sizing_mode="stretch_both", margin=0, visible=False)

    def draw(self, plot: hv.Overlay, subject: object = None) -> None:
        """Plots of one subject must have the same layers. A new subject starts afresh."""
        plot = plot.opts(apply_ranges=False, default_tools=[], margin=0, backend="bokeh")
        if self._pipe and subject == self._subject:
            with _recounted_if_changed(self._plot.state):
                self._pipe.send(plot)
            return
        if self._plot:
            self._plot.cleanup()
        self._subject, self._pipe = subject, hv.streams.Pipe(data=plot)
        frames = hv.DynamicMap(lambda data: data, streams=[self._pipe], cache_size=1)
        self._plot = hv.renderer("bokeh").get_plot(frames)
        self._equip(self._plot.state)
        self._island.elements = [self._plot.state, self._save]

    def _offer_download(self) -> None:
        """The dialog is imported and built on the first click, so that no page waits for it."""
        from ushapelet_app.export.drawing import Drawing
        from ushapelet_app.widgets.figure_dialog import FigureDialog

        assert self._pipe
        figure = self._plot.state
        x, y = map(_in_view, (figure.x_range, figure.y_range))
        drawing = Drawing.of(self._pipe.data, self.layout.title, x, y)
        if self._dialog:
            self._dialog.reopen(drawing, self.layout.stem)
        else:
            self._dialog = FigureDialog(drawing, self.layout.stem)
            self.layout.append(self._dialog.layout)

    def _equip(self, figure: Any) -> None:
        figure.update(
            x_range=models.DataRange1d(range_padding=0.04),
            y_range=models.DataRange1d(range_padding=0.12),
            output_backend="canvas",
            outline_line_color=None,
            min_border=4,
            stylesheets=[":host { font-size: 12px }"],
        )
        for axis in figure.axis:
            axis.update(major_tick_out=0, minor_tick_out=0, major_label_standoff=4)
        for ticks in figure.select(models.BasicTickFormatter):
            ticks.power_limit_high = 9  # or a long series has ticks such as 2.000e+4
        for bar in figure.select(ColorBar):
            bar.update(width=8, padding=4, ticker=models.BasicTicker(desired_num_ticks=4))
        hovers = figure.select(models.HoverTool)
        for hover in hovers:
            hover.update(visible=False, limit=1)
        zoom, wheel = models.BoxZoomTool(), models.WheelZoomTool(modifiers="ctrl")
        tools = [zoom, models.PanTool(), wheel, models.ResetTool(), *hovers]
        wheel.visible = False
        drag: models.Drag = zoom
        if self._on_brush:
            drag = models.BoxSelectTool(
                dimensions="width", renderers=[], description="Try a stretch"
            )
            tools.insert(0, drag)
            figure.on_event(events.SelectionGeometry, self._brushed)
        if self._on_zoom:
            figure.on_event(events.RangesUpdate, self._zoomed)
        if self._on_pick:
            (dots,) = (r for r in figure.renderers if KEY in r.data_source.data)
            tools.append(models.TapTool(renderers=[dots], visible=False))
            self._source = dots.data_source
            self._source.selected.on_change("indices", self._picked)
        figure.toolbar.update(
            tools=tools,
            logo=None,
            autohide=True,
            active_drag=drag,
            active_scroll=wheel,
        )

    def _picked(self, attr: str, old: list[int], new: list[int]) -> None:
        keys = self._source.data[KEY]
        if self._on_pick and len(new):
            self._source.selected.indices = []
            if max(new) < len(keys):
                self._on_pick(int(keys[max(new)]))

    def _brushed(self, event: events.SelectionGeometry) -> None:
        geometry: Any = event.geometry or {}
        if self._on_brush and event.final and geometry.get("type") == "rect":
            self._on_brush(*sorted((geometry["x0"], geometry["x1"])))

    def _zoomed(self, event: events.RangesUpdate) -> None:
        if self._on_zoom and event.x0 is not None and event.x1 is not None:
            self._on_zoom(event.x0, event.x1)


@contextmanager
def _recounted_if_changed(figure: Any) -> Iterator[None]:
    """After any update HoloViews has Bokeh list the whole tab's models, which costs the most."""
    if figure.document is None:
        yield
        return
    registry, changes = figure.document.models, []
    registry.recompute, registry.invalidate = lambda: None, lambda: changes.append(True)
    try:
        yield
    finally:
        del registry.recompute, registry.invalidate
        if changes:
            registry.recompute()


def _in_view(span: Any) -> tuple[float, float] | None:
    """The ends of an axis, which the browser reports once it has drawn it."""
    return (span.start, span.end) if math.isfinite(span.end - span.start) else None
