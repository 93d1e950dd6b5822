"""A plot to move along: drag to pan, scroll to zoom."""

from typing import Any

from bokeh import models

from ushapelet_app.widgets.live_plot import LivePlot

Window = tuple[float, float]


class Scope(LivePlot):
    """The user moves the time axis alone, and the owner fits the other to what is in view."""

    def frame(self, whole: Window, window: Window | None, heights: Window) -> None:
        """Set the axes of what was drawn. Without `window`, time stays where the user put it."""
        figure = self._plot.state
        figure.x_range.update(bounds=whole, reset_start=whole[0], reset_end=whole[1])
        if window:
            figure.x_range.update(start=window[0], end=window[1])
        figure.y_range.update(start=heights[0], end=heights[1])

    def _equip(self, figure: Any) -> None:
        super()._equip(figure)
        figure.update(x_range=models.Range1d(), y_range=models.Range1d())
        figure.update(lod_threshold=None, lod_timeout=150)  # the pause that ends a zoom, in ms
        if isinstance(figure.xaxis.formatter, models.BasicTickFormatter):
            figure.xaxis.formatter.use_scientific = False
        pan = models.PanTool(dimensions="width")
        wheel = models.WheelZoomTool(dimensions="width", maintain_focus=False, speed=1 / 450)
        figure.toolbar.update(tools=[pan, wheel], active_drag=pan, active_scroll=wheel)
        figure.toolbar_location = None
