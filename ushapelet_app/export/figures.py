"""Figures for a paper or a slide, as SVG, PDF and PNG. No browser and no pyplot take part."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterable, Sequence
from itertools import pairwise
from threading import Lock
from typing import Any
from unicodedata import east_asian_width

import matplotlib.style
import numpy as np
from matplotlib import dates, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ushapelet_app.export.drawing import Axis, Drawing, Plate
from ushapelet_app.export.fonts import fonts_for, printable
from ushapelet_app.export.inks import TEXT, Inks
from ushapelet_app.export.marks import Marks
from ushapelet_app.export.style import SIZES, Size, Style
from ushapelet_app.plots.axes import shorten

_INCH = 25.4
_POINT = _INCH / 72
_LETTER = 0.5  # the width of a letter, in heights of the text
_MOST_LEGEND_ENTRIES = 11
# Left out so that the same figure is the same file.
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
_drawing = Lock()  # matplotlib's settings are global

# `missing_characters` says this in the user's terms.
warnings.filterwarnings("ignore", "Glyph .* missing from font")


def render(plate: Plate, style: Style, formats: Iterable[str]) -> dict[str, bytes]:
    """The figure as a file in each format."""
    size, files = SIZES[style.size], {}
    if size.fixed and len(plate.rows) > 1:
        size = size._replace(text=0.7 * size.text, marks=0.7 * size.marks)
    with _drawing:
        families, _ = fonts_for(_text_of(plate.drawings))
        with matplotlib.style.context(["default", _settings(size, families)]):
            figure = _figure(plate, size, Inks(style.palette))
            for kind in formats:
                file = io.BytesIO()
                figure.savefig(file, format=kind, dpi=style.dpi, metadata=_NO_DATE[kind])
                files[kind] = file.getvalue()
    if "svg" in files:
        # For a reader that has none of these fonts.
        last = f"'{families[-1]}'".encode()
        for end in (b";", b'"'):
            files["svg"] = files["svg"].replace(last + end, last + b", Arial, sans-serif" + end)
    return files


def missing_characters(plate: Plate) -> str:
    """Those that PDF and PNG would show as boxes, for want of a font."""
    with _drawing:
        return fonts_for(_text_of(plate.drawings))[1]


def _text_of(drawings: Sequence[Drawing]) -> str:
    texts: list[Any] = ["−…"]
    for one in drawings:
        texts += [one.title, one.x.label, one.y.label, *(n for _, n in one.x.ticks + one.y.ticks)]
        for layer in one.layers:
            texts.append(layer.name)
            if layer.kind == "words":
                texts += list(layer.columns.iloc[:, 2])
            elif layer.name.startswith("@"):
                texts += list(layer.columns[layer.name[1:]].unique())
    return printable("".join(map(str, texts)))


def _settings(size: Size, families: list[str]) -> dict[str, Any]:
    rule, small = 0.07 * size.text, 0.9 * size.text
    ticks = {"labelsize": small, "color": TEXT, "major.width": rule, "major.size": size.text / 3}
    return {
        "font.family": families,
        "font.size": size.text,
        "text.parse_math": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "ushapelet",
        "pdf.fonttype": 42,
        "axes.titlesize": size.text * 1.1,
        "axes.titlelocation": "left",
        "axes.linewidth": rule,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.xmargin": 0.03,
        "axes.ymargin": 0.06,
        "axes.formatter.useoffset": False,
        "axes.formatter.limits": (-4, 7),
        "figure.constrained_layout.h_pad": size.text / 144,
        "figure.constrained_layout.w_pad": size.text / 144,
        "grid.color": "#e8e8e8",
        "grid.linewidth": 0.7 * rule,
        "hatch.linewidth": rule,
        "legend.fontsize": small,
        "legend.frameon": False,
        "legend.columnspacing": 1.2,
        "legend.handlelength": 1.6,
        "legend.handletextpad": 0.4,
        "legend.borderaxespad": 0.1,
        **dict.fromkeys(("text.color", "axes.edgecolor", "axes.labelcolor"), TEXT),
        **{f"{axis}tick.{name}": value for axis in "xy" for name, value in ticks.items()},
    }


def _figure(plate: Plate, size: Size, inks: Inks) -> Figure:
    drawings, line = plate.drawings, 1.5 * size.text * _POINT
    places = np.array([(r, c) for r, row in enumerate(plate.rows) for c in range(len(row))])
    if size.fixed and len(plate.rows) > 2:
        places = places[:, ::-1]  # a slide is wide, so rows go across it
    rows, columns = (places.max(axis=0) + 1).tolist()
    width = size.width / columns
    named_rows = max(len(one.y.ticks) for one in drawings)
    height = max(size.height * (0.6 if rows > 1 else 1), line * (1.3 * named_rows + 4))
    if size.fixed:
        height = size.height / rows
    figure = Figure((size.width / _INCH, rows * height / _INCH), layout="constrained")
    FigureCanvasAgg(figure)
    legend: list[tuple[str, Artist]] = []
    grid = figure.add_gridspec(rows, columns)
    for (row, column), drawing in zip(places, drawings, strict=True):
        axes = figure.add_subplot(grid[row, column])
        marks = Marks(axes, drawing, size, inks)
        legend += marks.draw()
        axes.grid(drawing.grid)
        axes.set_title(_wrapped(drawing.title, 0.8 * width, size))
        margin = 3 * line + max((_width(name, size) for _, name in drawing.y.ticks), default=0)
        _set_axis(axes, "x", drawing.x, marks.x_unit, width - margin, size)
        _set_axis(axes, "y", drawing.y, 1, height - 2 * line, size)
    names = [name for name, _ in legend]
    on_the_axis = set(map(shorten, names)) <= {name for _, name in drawings[0].y.ticks}
    if len(drawings) == 1 and 1 < len(legend) <= _MOST_LEGEND_ENTRIES and not on_the_axis:
        widest = max(_width(name, size) for name in names) + 2.7 * size.text * _POINT
        lines = math.ceil(len(legend) / max(size.width // widest, 1))
        across = math.ceil(len(legend) / lines)
        figure.legend(
            [sample for _, sample in legend], names, loc="outside lower center", ncols=across
        )
        if not size.fixed:
            figure.set_figheight((height + lines * line) / _INCH)
    figure.draw_without_rendering()
    if sum(map(_part_crowded_ticks, figure.axes)):
        figure.draw_without_rendering()
    figure.set_layout_engine(None)  # or each format would lay it out again
    return figure


def _set_axis(axes: Axes, name: str, axis: Axis, unit: float, room: float, size: Size) -> None:
    side = getattr(axes, f"{name}axis")
    side.set_label_text(_wrapped(axis.label, room, size))
    side.set_major_locator(ticker.MaxNLocator("auto", steps=[1, 2, 5, 10], min_n_ticks=3))
    if axis.log:
        axes.set(**{f"{name}scale": "log"})
        side.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
        side.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
        side.set_minor_locator(ticker.NullLocator())
    axes.autoscale_view()
    if axis.dated:
        side.set_major_locator(dates.AutoDateLocator(minticks=3, maxticks=max(6, int(room // 13))))
        side.set_major_formatter(dates.ConciseDateFormatter(side.get_major_locator()))
    elif axis.ticks:
        places, names = zip(*sorted(axis.ticks), strict=True)
        side.set_major_locator(ticker.FixedLocator(places))
        side.set_major_formatter(ticker.FixedFormatter(list(map(printable, names))))
        if not "".join(names).strip():
            side.set_tick_params(length=0)
    if axis.limits:
        axes.set(**{f"{name}lim": np.divide(axis.limits, unit)})


def _part_crowded_ticks(axes: Axes) -> bool:
    """Slant the names under an axis if they touch, and say whether they did."""
    labels = [label for label in axes.get_xticklabels() if label.get_text()]
    boxes = [label.get_window_extent() for label in labels]
    crowded = any(left.x1 + 1 > right.x0 > left.x0 for left, right in pairwise(boxes))
    for label in labels if crowded else ():
        label.set(rotation=45, horizontalalignment="right", rotation_mode="anchor")
    return crowded


def _width(text: str, size: Size) -> float:
    """Roughly, in millimetres."""
    letters = sum(1 + (east_asian_width(letter) in "WF") for letter in text)
    return letters * _LETTER * size.text * _POINT


def _wrapped(text: str, millimetres: float, size: Size) -> str:
    letters = int(len(text) * millimetres / (_width(text, size) or 1))
    return textwrap.fill(printable(text), max(letters, 8), max_lines=3, placeholder="…")
