"""A drawing's layers on matplotlib's axes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ushapelet_app.export.drawing import Drawing, Layer
from ushapelet_app.export.fonts import printable
from ushapelet_app.export.inks import Inks, group_of, is_group
from ushapelet_app.export.style import Size
from ushapelet_app.plots.axes import shorten

Entries = Iterator[tuple[str, Artist]]
_DAY_MS = 86_400_000


class Marks:
    """Each kind of layer has a method, which draws it and yields its entries for the legend."""

    def __init__(self, axes: Axes, drawing: Drawing, size: Size, inks: Inks) -> None:
        self._axes, self._drawing, self._size, self._inks = axes, drawing, size, inks
        self.x_unit = _DAY_MS if drawing.x.dated else 1

    def draw(self) -> list[tuple[str, Artist]]:
        legend = []
        for order, layer in enumerate(self._drawing.layers, 2):
            x, y = layer.columns["x"].to_numpy(float) / self.x_unit, layer.columns["y"].to_numpy()
            for name, sample in getattr(self, layer.kind)(layer, x, y, order) or ():
                if name:
                    legend.append((shorten(printable(name), 40), sample))
        return legend

    def line(self, layer: Layer, x: np.ndarray, y: np.ndarray, order: int) -> Entries:
        colour, width = layer.get("color"), self._size.marks * layer.get("line_width", default=1.5)
        layers = self._drawing.layers
        taken = any(
            one.get("line_dash") == "dashed" and is_group(one.get("color"))
            for one in layers
            if one.kind == "line"
        )
        told_apart = layer.name and self._several("line") and not taken
        dashes = self._inks.dashes(colour) if told_apart else "-"
        look: dict[str, Any] = {
            "linestyle": dashes if layer.get("line_dash", default="solid") == "solid" else "--"
        }
        ink = self._inks(colour, layer.get("alpha", default=1))
        # Lines that were joined for the screen part again, to darken where they crowd.
        lines = np.split(np.column_stack([x, y]), np.flatnonzero(np.isnan(x)))
        drawn = LineCollection(lines, color=ink, linewidth=width, zorder=order, **look)
        drawn.set_joinstyle("round")
        self._axes.add_collection(drawn, autolim=False)
        self._axes.update_datalim(np.column_stack([x, y]))
        if any(one.kind == "dots" and one.options.get("color") == colour for one in layers):
            look |= {"marker": self._inks.marker(colour), "markersize": 5 * self._size.marks}
        # Faint lines darken where they crowd, which a single one in the legend cannot.
        sample = (*ink[:3], min(2 * ink[3], 1))
        yield layer.name, Line2D([], [], color=sample, lw=max(width, self._size.marks), **look)

    def dots(self, layer: Layer, x: np.ndarray, y: np.ndarray, order: int) -> Entries:
        area = (self._size.marks * layer.get("size", default=7)) ** 2
        alpha, colours = layer.get("alpha", default=1), layer.get("color")
        if layer.get("fill_alpha") == 0:
            edge = self._inks(layer.get("line_color"))
            rim: dict[str, Any] = {
                "facecolors": "none",
                "edgecolors": [edge],
                "linewidths": 1.6 * self._size.marks,
            }
            self._axes.scatter(x, y, area, zorder=order, **rim)
            return
        look: dict[str, Any] = {"linewidths": 0, "zorder": order}
        if layer.get("colorbar"):
            low, high = layer.get("clim", default=(None, None))
            scale = {"cmap": self._inks.scale(layer.get("cmap")), "vmin": low, "vmax": high}
            dots = self._axes.scatter(x, y, area, colours, plotnonfinite=True, **scale | look)
            self._colour_bar(dots, layer)
            return
        if steps := layer.get("cmap"):
            low, high = layer.get("clim", default=(colours.min(), colours.max()))
            colours = np.array(steps)[
                np.interp(colours, (low, high), (0, len(steps) - 0.5)).astype(int)
            ]
        samples = []
        for name, colour, own in _by_colour(layer, colours):
            ink, marker = self._inks(colour, alpha), self._inks.marker(colour)
            sizes = area[own] if np.ndim(area) else area
            self._axes.scatter(x[own], y[own], sizes, color=ink, marker=marker, **look)
            sample: dict[str, Any] = {
                "color": ink[:3],
                "markersize": 0.55 * self._size.text,
                "markeredgewidth": 0,
            }
            rank = not is_group(colour), group_of(colour)
            samples.append((rank, name, Line2D([], [], linestyle="", marker=marker, **sample)))
        yield from (entry[1:] for entry in sorted(samples, key=lambda entry: entry[0]))

    def boxes(self, layer: Layer, x: np.ndarray, y: np.ndarray, order: int) -> Entries:
        right, top = layer.columns["right"].to_numpy() / self.x_unit, layer.columns["top"]
        corners = np.array([[x, y], [right, y], [right, top], [x, top]], float).transpose(2, 0, 1)
        alpha = layer.get("alpha", "fill_alpha", default=1)
        rim = 0 if layer.get("line_color") is None else layer.get("line_width", default=1)
        for name, colour, own in _by_colour(layer, layer.get("fill_color", "color")):
            ink = self._inks(colour, alpha)
            hatch = self._inks.hatch(colour) if name and self._several("boxes") else ""
            look: dict[str, Any] = {"facecolor": ink, "edgecolor": "white" if hatch else ink}
            look |= {"linewidth": 0 if hatch else rim * self._size.marks, "hatch": hatch or None}
            self._axes.add_collection(PolyCollection(list(corners[own]), zorder=order, **look))
            yield name, Patch(**look)

    def words(self, layer: Layer, x: np.ndarray, y: np.ndarray, order: int) -> None:
        look = {
            "color": self._inks(layer.get("text_color", default="#000000")),
            "horizontalalignment": layer.get("text_align", default="center"),
            "verticalalignment": "center",
            "fontsize": 0.9 * self._size.text,
        }
        low, high = np.divide(self._drawing.x.limits or (-np.inf, np.inf), self.x_unit)
        bottom, top = self._drawing.y.limits or (-np.inf, np.inf)
        for left, height, text in zip(x, y, layer.columns.iloc[:, 2], strict=True):
            if low <= left <= high and bottom <= height <= top:
                self._axes.text(
                    left, height, printable(text), zorder=order, in_layout=False, **look
                )
        self._axes.update_datalim(np.column_stack([x, y]))

    def image(self, layer: Layer, x: np.ndarray, y: np.ndarray, order: int) -> None:
        left, bottom, right, top = layer.get("box")
        low, high = layer.get("clim", default=(None, None))
        picture = self._axes.imshow(
            layer.get("grid"),
            self._inks.scale(layer.get("cmap")),
            vmin=low,
            vmax=high,
            extent=(left, right, bottom, top),
            origin="lower",
            aspect="auto",
            interpolation="none",
            zorder=order,
        )
        self._axes.autoscale()  # an image sets the limits to its own
        if layer.get("colorbar"):
            self._colour_bar(picture, layer)

    def _colour_bar(self, marks: Any, layer: Layer) -> None:
        bar = self._axes.figure.colorbar(marks, ax=self._axes, aspect=25, pad=0.02)
        bar.set_label(printable(layer.options.get("clabel", "")))
        bar.ax.spines["outline"].set_visible(False)

    def _several(self, kind: str) -> bool:
        """Whether layers of a kind must be told apart by their groups' colours."""
        colours = (
            one.get("color", "fill_color") for one in self._drawing.layers if one.kind == kind
        )
        return len({one for one in colours if isinstance(one, str) and is_group(one)}) > 1


def _by_colour(layer: Layer, colours: Any) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each legend name and colour, in order of appearance, and which marks have them."""
    names = layer.columns[layer.name[1:]] if layer.name.startswith("@") else layer.name
    marks = pd.DataFrame({"name": names, "colour": colours}, layer.columns.index)
    for (name, colour), own in marks.groupby(["name", "colour"], sort=False):
        yield str(name), str(colour), own.index.to_numpy()
