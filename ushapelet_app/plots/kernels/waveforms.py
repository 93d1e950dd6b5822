"""Kernels themselves: aligned occurrences, spectra, the objective, and methods side by side."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import holoviews as hv
import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.kernels.results import SETTLING_ROUNDS, Dictionary, KernelSnapshot
from ushapelet.kernels.spectra import Spectrum, spectrum
from ushapelet_app.plots.axes import TimeAxis
from ushapelet_app.plots.look import SCREEN, Look
from ushapelet_app.plots.thinning import Line, joined, outline

_POINTS = 400
_FLOOR_DB = -50
_NAMED_LANES = 32
_VISIBLE_RISE = 3e-3  # as much as learning tolerates


class FrequencyAxis(NamedTuple):
    """Hz or, for slow data, cycles in a unit that suits it. A spectrum's are times `factor`."""

    unit: str
    factor: float

    @classmethod
    def of(cls, data: Dataset) -> "FrequencyAxis":
        if data.time is None:
            return cls("per sample", 1.0)
        unit, per_sample = data.time.display_unit(50)
        if unit in ("s", "ms", "µs"):
            return cls("Hz", 1.0)
        return cls(f"per {unit.removesuffix('s')}", data.time.step / per_sample)

    def number(self, frequency: float) -> str:
        value = frequency * self.factor
        return f"{value:,.0f}" if value >= 99.5 else f"{value:.2g}"

    def describe(self, frequency: float) -> str:
        return f"{self.number(frequency)} {self.unit}"

    def name(self, frequency: float) -> str:
        """For a kernel's label. With no time base, a period says more than a frequency."""
        if self.unit == "per sample" and frequency:
            return f"period {1 / frequency:,.{int(frequency > 0.1)}f}"
        return self.describe(frequency).replace(" per ", "/")


def decibels(found: Spectrum, points: int = _POINTS) -> Line:
    """Frequencies from a quarter of a cycle a kernel upwards, and power below the peak's."""
    at = np.unique(np.geomspace(4, len(found.power) - 1, 4 * points).round().astype(int))
    power = np.maximum.reduceat(found.power, at) / (found.power.max() or 1)
    level = np.maximum(10 * np.log10(power + 1e-12), _FLOOR_DB)
    return found.frequencies[at], level


def aligned_plot(
    data: Dataset,
    kernel: np.ndarray,
    number: int,
    windows: np.ndarray,
    channel: int = 0,
    look: Look = SCREEN,
) -> hv.Overlay:
    """A kernel over the stretches in which it occurs."""
    axis = TimeAxis.of(data, len(kernel))

    def line(values: np.ndarray) -> Line:
        kept = outline(values[:, channel], _POINTS)
        return kept * axis.per_sample, values[kept, channel]

    layers = [
        look.line(*joined(map(line, windows)), look.palette.far, 1, 0.35, legend="Occurrences"),
        look.line(
            *line(kernel.reshape(len(kernel), -1)), look.palette.group(number), 3, legend="Kernel"
        ),
    ]
    return look.figure(layers, axis.label, "Relative size")


def spectrum_plot(data: Dataset, found: Spectrum, colour: str, look: Look = SCREEN) -> hv.Overlay:
    """A power spectrum, with a band over its peak's width, as far as there is power."""
    axis = FrequencyAxis.of(data)
    level = 10 * np.log10(found.power / (found.power.max() or 1) + 1e-12)
    kept = outline(level[: _reach(found, 3)], 2 * _POINTS)
    low, high = (max(found.centre + s * found.bandwidth, 0) * axis.factor for s in (-0.5, 0.5))
    layers = [
        look.boxes((low, _FLOOR_DB, high, 0), colour, 0.14),
        look.line(found.frequencies[kept] * axis.factor, level[kept].clip(_FLOOR_DB), colour, 2),
    ]
    return look.figure(layers, f"Frequency ({axis.unit})", "Power (dB)")


def pruning_round(snapshot: KernelSnapshot) -> int | None:
    """The round whose cost rose because kernels were dropped, which is the first of settling.

    No other of those rounds may add as much to the cost.
    """
    if snapshot.stage in ("learning", "reseeding"):
        return None
    last = np.array(snapshot.objective[-SETTLING_ROUNDS - 1 :])
    (rises,) = np.nonzero(last[1:] > last[:-1] * (1 + _VISIBLE_RISE))
    return len(snapshot.objective) - len(last) + 1 + int(rises[-1]) if len(rises) else None


def objective_note(snapshot: KernelSnapshot) -> str:
    pruned = pruning_round(snapshot)
    return f"It rises in round {pruned}, where the kernels that added little were dropped." * bool(
        pruned
    )


def objective_plot(snapshot: KernelSnapshot, look: Look = SCREEN) -> hv.Overlay:
    """The step at which kernels were dropped is dashed: it joins the costs of two dictionaries."""
    costs, colour = np.array(snapshot.objective), look.palette.near
    rounds, pruned = np.arange(len(costs)), pruning_round(snapshot)
    runs = np.split(rounds, [pruned] if pruned else [])
    step = rounds[pruned - 1 : pruned + 1] if pruned else rounds[:0]
    tooltips = [("Round", "@x{0}"), ("Cost", "@y{0.0000}")]
    layers = [
        look.line(*joined((run, costs[run]) for run in runs), colour, 2),
        look.line(step, costs[step], look.palette.far, dashed=True),
        look.dots({"x": rounds, "y": costs}, colour, 5, 1, tooltips),
    ]
    return look.figure(layers, "Round", "Cost", yticks=3)


def kernels_plot(
    data: Dataset, dictionary: Dictionary, order: Sequence[int], channel: int, look: Look = SCREEN
) -> hv.Overlay:
    """Every kernel, one over the other, each at its own full height."""
    axis = TimeAxis.of(data, int(dictionary.lengths.max()))
    lines = []
    for kernel in dictionary.kernels:
        values = kernel.reshape(len(kernel), -1)[:, channel]
        kept = outline(values, _POINTS)
        lines.append((kept * axis.per_sample, values[kept]))
    return _lanes(lines, order, axis.label, look)


def spectra_plot(
    data: Dataset, dictionary: Dictionary, order: Sequence[int], look: Look = SCREEN
) -> hv.Overlay:
    """Every kernel's power spectrum, one over the other, as far as any has power."""
    axis, lines = FrequencyAxis.of(data), []
    highest = max(one.frequencies[: _reach(one, 1.3)][-1] for one in dictionary.spectra)
    for found in dictionary.spectra:
        kept = outline(found.power[found.frequencies <= highest], _POINTS)
        lines.append((found.frequencies[kept] * axis.factor, found.power[kept]))
    return _lanes(lines, order, f"Frequency ({axis.unit})", look)


def _reach(found: Spectrum, margin: float) -> int:
    return int(margin * np.searchsorted(found.power.cumsum(), 0.97)) + 64


def _lanes(lines: Sequence[Line], order: Sequence[int], label: str, look: Look) -> hv.Overlay:
    """A line for each kernel, the first of `order` at the top."""
    heights, colours = -np.argsort(order), look.palette.groups
    layers = []
    for first, colour in enumerate(colours[: len(lines)]):
        own = range(first, len(lines), len(colours))
        x, values = joined(lines[k] for k in own)
        _, y = joined((lines[k][0], heights[k] + 0.85 * _spanning(lines[k][1])) for k in own)
        numbers = np.repeat(np.add(own, 1), [len(lines[k][0]) + 1 for k in own])
        layers.append(look.line(x, y, colour, 1.3, kernel=numbers, value=values))
    ticks = [(heights[k], str(k + 1)) for k in order[:: -(-len(order) // _NAMED_LANES)][::-1]]
    return look.figure(layers, label, "Kernel", yticks=ticks)


def _spanning(values: np.ndarray) -> np.ndarray:
    """From -0.5 to 0.5."""
    return (values - values.min()) / (np.ptp(values) or 1) - 0.5


def methods_plot(
    methods: Mapping[str, np.ndarray], channel: int = 0, look: Look = SCREEN
) -> hv.Overlay:
    """A column for each method: its kernels and, under them, their spectra."""

    def cell(column: int, row: int, x: np.ndarray, y: np.ndarray) -> Line:
        return column + 0.86 * _spanning(x), row + 0.78 * _spanning(y)

    count, layers = max(map(len, methods.values())), []
    for number in range(count):
        lines = []
        for column, kernels in enumerate(methods.values()):
            values = kernels[number].reshape(kernels.shape[1], -1)[:, channel]
            kept, (frequencies, level) = outline(values, _POINTS), decibels(spectrum(values), 40)
            lines.append(cell(column, count - number, kept, values[kept]))
            lines.append(cell(column, 0, np.log(frequencies), 10 ** (level / 20)))
        layers.append(look.line(*joined(lines), look.palette.group(number), 1.3))
    rows = [(0, "Spectra"), *((count - number, str(number + 1)) for number in range(count))]
    ticks = {"xticks": list(enumerate(methods)), "yticks": rows}
    return look.figure(layers, "Method", "Kernel", show_grid=False, **ticks)
