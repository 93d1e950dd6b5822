"""A signal, its residual, its spikegram and its spectrogram, as lanes on one time axis."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import holoviews as hv
import numpy as np
from bokeh.palettes import interp_palette

from ushapelet.dataset import Dataset
from ushapelet_app.plots.axes import TimeAxis, brief
from ushapelet_app.plots.kernels.waveforms import FrequencyAxis
from ushapelet_app.plots.look import KEY, SCREEN, Look
from ushapelet_app.plots.thinning import joined, outline

if TYPE_CHECKING:
    from ushapelet_app.work.kernel_views import Excerpt

SPIKES = 2500
_POINTS = 2400
_COLUMNS, _ROWS, _RANGE_DB = 320, 64, 55
_NAMED_ROWS = 6
# Frequencies to label, as shares of the highest, before rounding.
_MARKS = 0.01, 0.2, 0.7
# The bottom and the height of each lane.
_SPECTROGRAM, _SPIKEGRAM, _SIGNAL = (0.0, 0.2), (0.25, 0.28), (0.7, 0.3)
_RESIDUAL = 0.62


def timeline_plot(
    data: Dataset,
    excerpt: "Excerpt",
    order: Sequence[int],
    chosen: int,
    channel: int = 0,
    window: tuple[int, int] | None = None,
    look: Look = SCREEN,
    extent: tuple[int, int] | None = None,
) -> hv.Overlay:
    """The axes fit the `extent` of the excerpt, whose `window` is drawn. Each is (first, end)."""
    axis, palette, dictionary = TimeAxis.of(data), look.palette, excerpt.dictionary
    values, rebuilt = excerpt.values[:, channel], excerpt.rebuilt[:, channel]
    extent = extent or (0, len(values))
    first, end = np.clip(window or extent, *extent)
    first = min(first, extent[1] - 1)
    bottom, top = np.nan_to_num([f.reduce(values[slice(*extent)]) for f in (np.fmin, np.fmax)])
    gain = _SIGNAL[1] / (top - bottom or 1)

    def times(samples: np.ndarray) -> np.ndarray:
        return axis.at(excerpt.series, excerpt.first + samples.clip(extent[0], extent[1] - 1))

    def line(name: str, whole: np.ndarray, zero: float, colour: str, width: float) -> hv.Curve:
        kept = first + outline(whole[first:end], _POINTS)
        drawn = whole[kept]
        return look.line(times(kept), zero + gain * drawn, colour, width, legend=name, value=drawn)

    events = excerpt.events
    lengths = dictionary.lengths[events["kernel"]]
    events = events.assign(end=events["time"] + lengths, middle=events["time"] + lengths // 2)
    loudest = events["amplitude"].abs().max()
    events = events[(events["end"] > first) & (events["time"] < end)]
    events = events.sort_values("amplitude", key=abs).tail(SPIKES)
    kernel, own = events["kernel"].to_numpy(), events[events["kernel"] == chosen]
    heights = _SPIKEGRAM[0] + _SPIKEGRAM[1] * (1 - (np.argsort(order) + 0.5) / len(order))
    colours = [palette.group(-1 if k in excerpt.off else k) for k in range(len(order))]
    spikes = {
        "x": times(events["middle"].to_numpy()),
        "y": heights[kernel],
        "shade": np.array(colours, object)[kernel],
        "width": 3 + 8 * np.sqrt(events["amplitude"].abs().to_numpy() / loudest),
        "number": kernel + 1,
        "amplitude": events["amplitude"].to_numpy(),
        KEY: kernel,
    }
    tooltips = [("Kernel", "@number"), ("Amplitude", "@amplitude")]
    starts, ends = (times(own[name].to_numpy()) for name in ("time", "end"))
    whole, zero = times(np.array(extent)), _SIGNAL[0] - gain * bottom
    layers = [
        look.line(*joined((whole, np.full(2, y)) for y in (0.225, 0.55)), palette.far, 1, 0.4),
        look.boxes((starts, _SIGNAL[0], ends, sum(_SIGNAL)), palette.group(chosen), 0.11),
        line("Signal", values, zero, palette.far, 1.5),
        line("Reconstruction", rebuilt, zero, palette.near, 1),
        line("Residual", values - rebuilt, _RESIDUAL, palette.ink, 1),
        look.dots(spikes, "shade", "width", tooltips=tooltips),
    ]
    frame = int(np.clip(dictionary.lengths.max(), 32, 1024))
    frame = min(frame, max(len(values) // 4, 8))
    left, right = times(np.array([first, end]))
    bounds = left, _SPECTROGRAM[0], max(right, left + axis.per_sample), sum(_SPECTROGRAM)
    picture = hv.Image(spectrogram(values, first, end, frame)[::-1], bounds=bounds, rtol=1)
    shades = [
        f"{c[:7]}{min(255, 9 * i):02x}" for i, c in enumerate(interp_palette(palette.scale, 48))
    ]
    layers.append(look.styled(picture, cmap=shades, clim=(-_RANGE_DB, 0)))

    frequency, highest = FrequencyAxis.of(data), 0.5 * (data.time.rate if data.time else 1)
    marks = [float(f"{s * highest * frequency.factor:.1g}") / frequency.factor for s in _MARKS]
    ticks = [
        *((np.sqrt(mark / highest) * _SPECTROGRAM[1], frequency.describe(mark)) for mark in marks),
        *((heights[k], f"Kernel {k + 1}") for k in order[:: -(-len(order) // _NAMED_ROWS)]),
        (_RESIDUAL, "Residual"),
        *(
            (zero + gain * v, look.plain(f"{brief(v)} {data.units[channel]}"))
            for v in {bottom, top}
        ),
        (_SIGNAL[0] + _SIGNAL[1] / 2, "Signal"),
    ]
    label = "Spectrogram  ·  Spikegram  ·  Signal"
    return look.figure(layers, axis.label, label, yticks=sorted(ticks), show_grid=False)


def spectrogram(values: np.ndarray, first: int, end: int, frame: int) -> np.ndarray:
    """(frequency, time) power in dB below the peak. Rows go by the square root of frequency."""
    middles = np.linspace(first, end, _COLUMNS).astype(int)[:, np.newaxis]
    frames = values[(middles + np.arange(frame) - frame // 2).clip(0, len(values) - 1)]
    frames = np.ma.masked_invalid(frames.astype(float))
    frames = np.ma.filled(frames - frames.mean(axis=1, keepdims=True), 0)
    frames /= np.abs(frames).max() or 1
    power = np.abs(np.fft.rfft(frames * np.hanning(frame), 4 * frame)) ** 2
    rows = np.maximum.reduceat(power, ((np.arange(_ROWS) / _ROWS) ** 2 * 2 * frame).astype(int), 1)
    return 10 * np.log10(rows.T / (rows.max() or 1) + 1e-12)
