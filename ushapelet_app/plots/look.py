"""Colours, and one vocabulary of marks that both HoloViews back ends understand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

import holoviews as hv
import numpy as np
from numpy.typing import ArrayLike

Backend = Literal["bokeh", "matplotlib"]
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
    """The marks that a plot is made of. `export.figures` draws the very same overlay on paper.

    So a plot needs no other `backend` than Bokeh, and must not read it. To test a plot on screen
    and on paper, use `render(plot(...), "bokeh" or "matplotlib")` from tests/rendering.py.
    """

    backend: Backend = "bokeh"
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
    ) -> hv.Curve:
        """One line, or many with NaN between them."""
        dash = "dashed" if dashed else "solid"
        return self._style(
            hv.Curve((np.asarray(x, float), np.asarray(y, float)), label=legend),
            {"color": colour, "alpha": alpha},
            bokeh={"line_width": width, "line_dash": dash, "line_join": "round"},
            matplotlib={"linewidth": width * 0.75, "linestyle": dash},
        )

    def boxes(
        self, corners: tuple[Any, Any, Any, Any], colour: str, alpha: float, legend: str = ""
    ) -> hv.Rectangles:
        """Filled rectangles from (left, bottom, right, top), each a number or an array."""
        sides = np.broadcast_arrays(*(np.atleast_1d(side).astype(float) for side in corners))
        return self._style(
            hv.Rectangles(tuple(sides), ["x", "y", "right", "top"], label=legend),
            {"alpha": alpha, "show_legend": bool(legend)},
            bokeh={"fill_color": colour, "line_color": None},
            matplotlib={"facecolor": colour, "linewidth": 0},
        )

    def dots(
        self,
        columns: Mapping[str, Any],
        colour: str,
        size: float = 7,
        alpha: float = 0.8,
        tooltips: Tooltips = (),
        legend: str = "",
        **options: Any,
    ) -> hv.Points:
        """Dots at columns x and y. `colour` may be a column; the others read "@column"."""
        others = [name for name in columns if name not in ("x", "y")]
        hover = {"hover_tooltips": list(tooltips)} if tooltips else {}
        return self._style(
            hv.Points(dict(columns), ["x", "y"], others, label=legend),
            {"color": colour, "alpha": alpha, "show_legend": False, **options},
            bokeh={"size": size, "line_alpha": 0, "nonselection_alpha": alpha, **hover},
            matplotlib={"s": (size * 0.75) ** 2, "linewidth": 0},
        )

    def rings(self, x: ArrayLike, y: ArrayLike, colour: str, size: float = 14) -> hv.Points:
        """Open circles, to single out dots."""
        return self._style(
            hv.Points((np.asarray(x, float), np.asarray(y, float))),
            {},
            bokeh={"size": size, "fill_alpha": 0, "line_color": colour, "line_width": 2},
            matplotlib={"s": (size * 0.75) ** 2, "facecolors": "none", "edgecolors": colour},
        )

    def words(
        self, x: ArrayLike, y: ArrayLike, texts: Sequence[str], colour: str, align: str = "center"
    ) -> hv.Labels:
        plain = np.array([self.plain(text) for text in texts], dtype=object)
        return self._style(
            hv.Labels((np.asarray(x, float), np.asarray(y, float), plain), ["x", "y"], "text"),
            {},
            bokeh={
                "text_color": colour,
                "text_font_size": "12px",
                "text_align": align,
            },
            matplotlib={"color": colour, "size": 9, "horizontalalignment": align},
        )

    def figure(self, layers: Sequence[hv.Element], x: str, y: str, **options: Any) -> hv.Overlay:
        """Layers on labelled axes. A live plot must have the same layers in every frame.

        A downloaded figure has the layers' legend, whether or not the screen shows it.
        """
        labels = {"xlabel": self.plain(x), "ylabel": self.plain(y)}
        return self._style(
            hv.Overlay(layers),
            {
                "title": "",
                "show_legend": False,
                "show_grid": True,
                "legend_position": "right",
                **labels,
                **options,
            },
            bokeh={"responsive": True, "shared_axes": False},
            matplotlib={"aspect": 2, "fig_inches": (7, 3.5), "show_frame": False},
        )

    def plain(self, text: str) -> str:
        """Text that will not be taken for mathematics."""
        if self.backend == "matplotlib":
            return text.replace("$", r"\$")
        return f"\u200b{text}" if text.startswith(("$$", r"\[", r"\(")) else text

    def _style(self, element: Any, shared: dict[str, Any], **own: dict[str, Any]) -> Any:
        if self.backend not in hv.Store.renderers:
            import_module(
                f"holoviews.plotting.{'mpl' if self.backend == 'matplotlib' else 'bokeh'}"
            )
        return element.opts(backend=self.backend, **shared, **own[self.backend])


SCREEN = Look()
