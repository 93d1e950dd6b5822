"""What the studies' figures share."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import holoviews as hv
import numpy as np
import pandas as pd

from ushapelet.evaluation import StudyResult
from ushapelet.evaluation.results import METHOD_NAMES
from ushapelet.timebase import TimeBase
from ushapelet_app.plots.axes import quantity_label
from ushapelet_app.plots.look import Look
from ushapelet_app.plots.thinning import joined

_SLOTS = {name: slot for slot, name in enumerate([*METHOD_NAMES.values(), "Autoregression"])}


class Figure(NamedTuple):
    """A plot and its words. `draw` builds it; figures of one `group` are shown side by side.

    name  for a file, unique within the study
    key   the legend: a colour for each name
    """

    name: str
    group: str
    title: str
    explanation: str
    key: dict[str, str]
    draw: Callable[[], hv.Overlay]

    @property
    def plot(self) -> hv.Overlay:
        return self.draw()


def colours(methods: Iterable[str], look: Look) -> dict[str, str]:
    """A method has one colour in every study, and a baseline is grey."""
    return {name: look.palette.group(_SLOTS.get(name, -1)) for name in methods}


def curves(
    table: pd.DataFrame, x: str, y: str, look: Look, scale: float = 1, dashed: bool = False
) -> list[hv.Element]:
    """A line with dots for each method."""
    layers = []
    for name, colour in colours(table["method"], look).items():
        rows = table[table["method"] == name]
        points = {"x": rows[x].to_numpy(float), "y": scale * rows[y].to_numpy(float)}
        legend = f"{name}, on noise" if dashed else name
        layers.append(look.line(points["x"], points["y"], colour, 2, dashed=dashed, legend=legend))
        if len(rows) <= 24:
            layers.append(look.dots(points, colour, 6, 1, [(legend, "@y{0.000} at @x")]))
    return layers


def ticks(values: Iterable[float]) -> list[tuple[float, str]]:
    return [(float(value), f"{value:,g}") for value in sorted(set(values))]


def named_ticks(names: Sequence[str], look: Look) -> list[tuple[int, str]]:
    """For rows that are drawn from the top down, at 0, -1, -2 and so on."""
    return [(-row, look.plain(name)) for row, name in enumerate(names)][::-1]


def spans(low: Any, high: Any, y: Any, colour: str, look: Look, width: float = 1.5) -> hv.Curve:
    """Level lines, such as whiskers."""
    ends = np.broadcast_arrays(*map(np.atleast_1d, (low, high, y)))
    lines = ((np.array([a, b]), np.array([at, at])) for a, b, at in zip(*ends, strict=True))
    return look.line(*joined(lines), colour, width)


def times(result: StudyResult, size: int) -> tuple[np.ndarray, str]:
    """The places of `size` samples on a time axis, and its label."""
    rate = result.settings["rate"]
    unit, per_sample = TimeBase(1 / rate).display_unit(size) if rate else ("samples", 1.0)
    return np.arange(size) * per_sample, f"Time ({unit})"


def value_name(result: StudyResult) -> str:
    return quantity_label(result.settings["channel"], result.settings["unit"])
