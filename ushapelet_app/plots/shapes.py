"""A u-shapelet's shape, with level and scale removed."""

import holoviews as hv
import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.discovery.results import Shapelet
from ushapelet_app.plots.axes import TimeAxis
from ushapelet_app.plots.look import SCREEN, Look
from ushapelet_app.plots.thinning import Line, joined, outline, spread

NEAR_LINES = 30
FAR_LINES = 15
_POINTS = 300
SHAPE_LABEL = "Shape (z-score)"
_LETTERS = "abcd"


def matches_plot(data: Dataset, shapelet: Shapelet, look: Look = SCREEN) -> hv.Overlay:
    """The closest stretches of series on both sides of the cut, on top of each other."""
    axis, palette = TimeAxis.of(data, shapelet.length), look.palette
    ranked = np.argsort(shapelet.orderline)[: len(data) - len(shapelet.skipped)]
    near, far = np.split(ranked, [len(shapelet.members)])
    near_lines = match_shapes(axis, shapelet, spread(near, NEAR_LINES))
    far_lines = match_shapes(axis, shapelet, spread(far, FAR_LINES))
    layers = [
        look.line(*far_lines, palette.far, 1, 0.4, legend="Far series"),
        look.line(*near_lines, palette.near, 1, 0.6, legend="Near series"),
        look.line(*shape_line(axis, shapelet.values), palette.shapelet, 3, legend="U-shapelet"),
    ]
    return look.figure(layers, axis.label, SHAPE_LABEL)


def sax_plot(data: Dataset, shapelet: Shapelet, word: str, look: Look = SCREEN) -> hv.Overlay:
    """A candidate, and the band of heights that each letter of its SAX word stands for."""
    from ushapelet.discovery.sax import BREAKPOINT

    axis, palette = TimeAxis.of(data, shapelet.length), look.palette
    x, y = shape_line(axis, shapelet.values)
    bottom, top = min(y.min(), -1.4), max(y.max(), 1.4)
    bands = np.array([bottom, -BREAKPOINT, 0, BREAKPOINT, top])
    levels = np.array([_LETTERS.index(letter) for letter in word])
    edges = np.linspace(0, x[-1], len(word) + 1)
    above = np.full(len(word), top + 0.09 * (top - bottom))
    layers = [
        look.boxes((edges[:-1], bands[levels], edges[1:], bands[levels + 1]), palette.near, 0.2),
        look.line(x, y, palette.shapelet, 2.5),
        look.words((edges[:-1] + edges[1:]) / 2, above, list(word), palette.near),
    ]
    return look.figure(layers, axis.label, SHAPE_LABEL, show_grid=False, padding=(0.02, 0.08))


def match_shapes(axis: TimeAxis, shapelet: Shapelet, chosen: np.ndarray) -> Line:
    """The closest stretch of each of these series."""
    return joined(
        shape_line(axis, axis.data.signal(series, shapelet.channel)[at : at + shapelet.length])
        for series, at in zip(chosen, shapelet.positions[chosen], strict=True)
    )


def shape_line(axis: TimeAxis, values: np.ndarray) -> Line:
    from ushapelet.distance.windows import z_normalise  # brings in numba, which a first page spares

    shape = z_normalise(values)
    kept = outline(shape, _POINTS)
    return kept * axis.per_sample, shape[kept]
