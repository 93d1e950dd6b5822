"""A plot as plain marks and axes: what a figure on paper and a table of its numbers are made of."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd
from bokeh.models import DatetimeTicker

from ushapelet_app.plots.look import KEY

Limits = tuple[float, float]
_KINDS = {
    hv.Curve: "line",
    hv.Points: "dots",
    hv.Rectangles: "boxes",
    hv.Labels: "words",
    hv.Image: "image",
}
_PLACES = {"boxes": ("x", "y", "right", "top"), "image": ("x", "y", "value")}
# The options that may name a column, which then holds a mark's looks and not its data.
_LOOKS = ("color", "fill_color", "line_color", "size")


@dataclass(frozen=True, eq=False)
class Layer:
    """`name` is its legend; "@column" takes one from each mark. `options` are Bokeh's."""

    kind: str
    name: str
    columns: pd.DataFrame
    options: Mapping[str, Any]

    def get(self, *options: str, default: Any = None) -> Any:
        """The first of some options that is set: one value, or a column of them."""
        value = next((self.options[name] for name in options if name in self.options), default)
        named = isinstance(value, str) and value in self.columns
        return self.columns[value].to_numpy() if named else value


@dataclass(frozen=True, eq=False)
class Axis:
    """Dates are milliseconds since 1970. `ticks` are places with their names, where it has any."""

    label: str
    limits: Limits | None
    ticks: tuple[tuple[float, str], ...] = ()
    log: bool = False
    dated: bool = False

    @property
    def literal(self) -> bool:
        """Whether a place is itself the value, and not a row or a point on a scale of its own."""
        return all(name.replace(",", "") == f"{place:g}" for place, name in self.ticks)


@dataclass(frozen=True, eq=False)
class Drawing:
    layers: tuple[Layer, ...]
    x: Axis
    y: Axis
    grid: bool
    title: str = ""

    @classmethod
    def of(
        cls, plot: hv.Overlay, title: str = "", x: Limits | None = None, y: Limits | None = None
    ) -> "Drawing":
        """What a plot function drew, within the limits of a zoom."""
        options = _options(plot)
        dated = isinstance(options.get("xticks"), DatetimeTicker) or any(
            one.dimension_values(0).dtype.kind == "M" for one in plot
        )
        return cls(
            tuple(_layer(element) for element in plot if len(element)),
            _axis(options, "x", x, dated),
            _axis(options, "y", y, False),
            options.get("show_grid", True),
            title,
        )

    def numbers(self) -> pd.DataFrame:
        """A row for each mark that lies within the horizontal axis."""
        parts = [
            self._numbers_of(layer, number)
            for number, layer in enumerate((one for one in self.layers if one.kind != "words"), 1)
        ]
        parts.sort(key=len, reverse=True)  # the data before its annotations
        table = pd.concat(parts or [pd.DataFrame(columns=["part", "x", "y"])], ignore_index=True)
        for name in {"x", "right"} & set(table) if self.x.dated else ():
            table[name] = pd.to_datetime(table[name], unit="ms").dt.round("us")
        x, y = (
            axis.label if axis.literal else f"{axis.label} (place on the axis)"
            for axis in (self.x, self.y)
        )
        names = {"x": f"x: {x}", "y": f"y: {y}", "right": f"x to: {x}", "top": f"y to: {y}"}
        return table.rename(columns=names)

    def _numbers_of(self, layer: Layer, number: int) -> pd.DataFrame:
        table = layer.columns
        if layer.kind == "line":
            breaks = table["x"].isna()
            table = table.assign(line=pd.array(breaks.cumsum() + 1))[~breaks]
        if self.x.limits:
            low, high = sorted(self.x.limits)
            table = table[(table.get("right", table["x"]) >= low) & (table["x"] <= high)]
        looks = [] if layer.get("colorbar") else [layer.options.get(name) for name in _LOOKS]
        table = table.drop(columns=[KEY, *filter(None, looks)], errors="ignore")
        named = layer.name and not layer.name.startswith("@")
        table.insert(0, "part", layer.name if named else f"{layer.kind} {number}", True)
        return table


@dataclass(frozen=True, eq=False)
class Plate:
    """One figure, of one drawing or of rows of them. `name` is that of its files."""

    name: str
    caption: str
    rows: tuple[tuple[Drawing, ...], ...]

    @classmethod
    def of(cls, name: str, caption: str, plot: hv.Overlay) -> "Plate":
        return cls(name, caption, ((Drawing.of(plot),),))

    @property
    def drawings(self) -> list[Drawing]:
        return [drawing for row in self.rows for drawing in row]

    def numbers(self) -> pd.DataFrame:
        if len(self.drawings) == 1:
            return self.drawings[0].numbers()
        parts = {
            (row[0].title, number): drawing.numbers()
            for row in self.rows
            for number, drawing in enumerate(row, 1)
        }
        return pd.concat(parts, names=["row", "panel"]).reset_index(["row", "panel"])


def _options(plot: Any) -> dict[str, Any]:
    return plot.opts.get(backend="bokeh", defaults=False).kwargs


def _layer(element: hv.Element) -> Layer:
    kind = _KINDS[type(element)]
    values = {one.name: element.dimension_values(one) for one in element.dimensions()}
    places = dict(zip(values, _PLACES.get(kind, ("x", "y")), strict=False))
    columns = pd.DataFrame({places.get(name, name): _plain(one) for name, one in values.items()})
    options = _options(element)
    if kind == "image":
        options |= {"grid": element.dimension_values(2, flat=False), "box": element.bounds.lbrt()}
    return Layer(kind, _words(element.label), columns, options)


def _plain(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind != "M":
        return values
    return np.where(np.isnat(values), np.nan, values.astype("M8[us]").astype(np.int64) / 1000)


def _axis(options: Mapping[str, Any], name: str, limits: Limits | None, dated: bool) -> Axis:
    given, fixed = options.get(f"{name}ticks"), options.get(f"{name}lim", (None,))
    ticks = [
        (float(tick), f"{tick:g}") if isinstance(tick, Real) else (float(tick[0]), _words(tick[1]))
        for tick in (given if isinstance(given, list | tuple) else ())
    ]
    return Axis(
        _words(options.get(f"{name}label", "")),
        limits or (fixed if None not in fixed else None),
        tuple(ticks),
        options.get(f"log{name}", False),
        dated,
    )


def _words(text: str) -> str:
    """Without the mark that keeps Bokeh from taking it for mathematics."""
    return str(text).removeprefix("\u200b")
