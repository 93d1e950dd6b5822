"""Colours, and one vocabulary of marks for the screen and for paper."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import holoviews as hv
import numpy as np
from numpy.typing import ArrayLike

Tooltips = Sequence[tuple[str, str]]

# The column that says what a dot stands for, so that a click on it can be answered.
KEY = "key"


@dataclass(frozen=True)
class Palette:
    """Mid tones, which read on light and on dark, so a change of theme redraws nothing."""

    shapelet: str = "#f0730f"
    near: str = "#2f7fe8"
    far: str = "#8f9bab"
    ink: str = "#78859a"
    groups: tuple[str, ...] = (
        *("#2f7fe8", "#e8890c", "#12a37f", "#d6549b", "#8b6be8"),
        *("#2fb5d6", "#d9483b", "#93a81c", "#a9744f", "#d4b106"),
    )
    scale: tuple[str, ...] = (
        *("#9fd3e8", "#7cbbea", "#5ea0e8", "#4a86e4", "#6f6be0", "#a857c9", "#dc4f8c", "#f0730f"),
    )

    def group(self, index: int) -> str:
        """The colour of a cluster or a label; grey for the unmatched."""
        return self.far if index < 0 else self.groups[index % len(self.groups)]


@dataclass(frozen=True)
class Look:
    """A plot made of these marks is drawn by Bokeh on screen, and by `export.figures` on paper."""

    palette: Palette = Palette()

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str,
        width: float = 1.5,
        alpha: float = 1.0,
        dashed: bool = False,
        legend: str = "",
        **facts: np.ndarray,
    ) -> hv.Curve:
        """One line, or many with NaN between them. `facts` are further columns of its CSV."""
        columns = np.asarray(x, float), np.asarray(y, float), *facts.values()
        return self.styled(
            hv.Curve(columns, "x", ["y", *facts], label=legend),
            color=colour,
            alpha=alpha,
            line_width=width,
            line_dash="dashed" if dashed else "solid",
            line_join="round",
        )

    def boxes(
        self, corners: tuple[Any, Any, Any, Any], colour: str, alpha: float, legend: str = ""
    ) -> hv.Rectangles:
        """Filled rectangles from (left, bottom, right, top), each a number or an array."""
        sides = np.broadcast_arrays(*(np.atleast_1d(side).astype(float) for side in corners))
        return self.styled(
            hv.Rectangles(tuple(sides), ["x", "y", "right", "top"], label=legend),
            alpha=alpha,
            show_legend=bool(legend),
            fill_color=colour,
            line_color=None,
        )

    def dots(
        self,
        columns: Mapping[str, Any],
        colour: str,
        size: float | str = 7,
        alpha: float = 0.8,
        tooltips: Tooltips = (),
        legend: str = "",
        **options: Any,
    ) -> hv.Points:
        """Dots at x and y. `colour` and `size` may be columns; the other texts read "@column"."""
        others = [name for name in columns if name not in ("x", "y")]
        hover = {"hover_tooltips": list(tooltips)} if tooltips else {}
        return self.styled(
            hv.Points(dict(columns), ["x", "y"], others, label=legend),
            color=colour,
            size=size,
            alpha=alpha,
            nonselection_alpha=alpha,
            line_alpha=0,
            show_legend=False,
            **hover | options,
        )

    def rings(self, x: ArrayLike, y: ArrayLike, colour: str, size: float = 14) -> hv.Points:
        """Open circles, to single out dots."""
        points = hv.Points((np.asarray(x, float), np.asarray(y, float)))
        return self.styled(points, size=size, fill_alpha=0, line_color=colour, line_width=2)

    def words(
        self, x: ArrayLike, y: ArrayLike, texts: Sequence[str], colour: str, align: str = "center"
    ) -> hv.Labels:
        plain = np.array([self.plain(text) for text in texts], dtype=object)
        labels = hv.Labels((np.asarray(x, float), np.asarray(y, float), plain), ["x", "y"], "text")
        return self.styled(labels, text_color=colour, text_font_size="12px", text_align=align)

    def figure(self, layers: Sequence[hv.Element], x: str, y: str, **options: Any) -> hv.Overlay:
        """Layers on labelled axes. A live plot must have the same layers in every frame.

        A downloaded figure has the layers' legend, whether or not the screen shows it.
        """
        usual = {"title": "", "show_legend": False, "show_grid": True, "legend_position": "right"}
        return self.styled(
            hv.Overlay(layers),
            xlabel=self.plain(x),
            ylabel=self.plain(y),
            responsive=True,
            shared_axes=False,
            **usual | options,
        )

    def plain(self, text: str) -> str:
        """Text that will not be taken for mathematics."""
        return f"\u200b{text}" if text.startswith(("$$", r"\[", r"\(")) else text

    def styled(self, element: Any, **options: Any) -> Any:
        if "bokeh" not in hv.Store.renderers:
            import_module("holoviews.plotting.bokeh")
        return element.opts(backend="bokeh", **options)


SCREEN = Look()
