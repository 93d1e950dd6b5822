"""Resample to another rate, or from uneven timestamps to an even one."""

# ruff: noqa: RUF009  (`setting` makes a dataclasses.field)

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Self

import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.prepare.signals import CHUNK, allocate, gapless, gaps, rows, thinned, transform
from ushapelet.prepare.spans import Span, as_span, in_samples, in_words, spacing_seconds
from ushapelet.prepare.step import Step, setting
from ushapelet.timebase import TimeBase

_BRIDGE = 2.5  # times the spacing that is still common: one dropped sample is no gap


@dataclass(frozen=True)
class Resample(Step):
    """Evenly spaced samples at a new rate. Gaps stay gaps.

    method  "average" takes the mean of the samples from each new one up to the next, or draws
            lines between them where the new ones are about as close or closer. "filter" removes
            what is too fast for the new rate, and shifts nothing in time. "auto" averages slow
            data (a second or more apart) and uneven data, and filters the rest.

    Filtering meets the rate to within 0.05%, and the result's time base says what it is.
    """

    name = "resample"
    title = "Resample"
    needs_even_spacing = False

    to: Span | None = setting(
        None,
        "spacing",
        "New spacing",
        'Such as "1 h" or "100 Hz"; 4 makes one sample of four. Uneven data may leave it empty.',
    )
    method: str = setting(
        "auto",
        "choice",
        "Method",
        "Averaging suits meter readings; filtering suits sound and ECG.",
        ("auto", "average", "filter"),
        advanced=True,
    )

    def describe(self) -> str:
        if self.to is None:
            return "Resample evenly, at the usual spacing."
        rate = str(self.to).lower().endswith("hz")
        return f"Resample to {self.to}." if rate else f"Resample to one every {in_words(self.to)}."

    def _run(self, data: Dataset) -> tuple[Self, Dataset]:
        if data.stamps is not None:
            return self._even_out(data, data.stamps)
        if self.to is None:
            return self, data
        if isinstance(self.to, str) and data.time:
            ratio = spacing_seconds(self.to) / data.time.step
        elif isinstance(self.to, str):
            raise InputError(
                f'The data has no sampling rate, so it cannot be resampled to "{self.to}". Set '
                "the time first, or give a number of samples."
            )
        else:
            ratio = in_samples(self.to, data.time)
        if abs(ratio - 1) < 1e-9:
            return self, data
        _refuse_too_coarse(data.lengths.max() / ratio, self.to)
        slow = data.time is not None and data.time.step * ratio >= 1
        if self.method == "average" or (self.method == "auto" and slow):
            lengths = _grid_size(data.lengths - 1.0, ratio, 1)
            return self, thinned(transform(data, partial(_averaged, ratio=ratio), lengths), ratio)
        steep = max(ratio, 1 / ratio)
        exact = Fraction(steep).limit_denominator(int(np.clip(20_000 / steep, 1, 1000)))
        if exact == 1:  # as near as any other ratio is met, and there is no filter for it
            return self, data
        fraction = exact if ratio > 1 else 1 / exact
        lengths = np.ceil(data.lengths * float(fraction.denominator) / fraction.numerator)
        result = transform(data, partial(_filtered, ratio=fraction), lengths)
        return self, thinned(result, float(fraction))

    def _even_out(self, data: Dataset, stamps: np.ndarray) -> tuple[Self, Dataset]:
        times = [stamps[rows(data, series)] for series in range(len(data))]
        apart = np.concatenate([np.diff(one) for one in times])
        apart = apart[apart > 0]
        if not len(apart):
            raise InputError("All samples have the same time. Choose another time column.")
        usual, wide = np.quantile(apart, [0.5, 0.9], method="lower")
        usual = data.time.step if data.time else usual
        to = self.to if isinstance(self.to, str) else _as_spacing((self.to or 1) * usual)
        step = spacing_seconds(to)
        spans = np.array([one[-1] if len(one) else -step for one in times])
        _refuse_too_coarse(spans.max() / step + 1, to)
        result = allocate(data, _grid_size(spans, step, usual), len(data.channels))
        for series in np.flatnonzero(data.lengths).tolist():
            source, target = data.values[rows(data, series)], result.values[rows(result, series)]
            for before, after in zip(source.T, target.T, strict=True):
                after[:] = _on_grid(times[series], before, len(after), step, usual, _BRIDGE * wide)
        events = data.events
        if events is not None:
            series = events["series"].to_numpy(np.int64)
            sample = events["sample"].to_numpy(np.int64).clip(0, data.lengths[series] - 1)
            sample = np.round(stamps[data.starts[series] + sample] / step).astype(np.int64)
            events = events.assign(sample=np.minimum(sample, result.lengths[series] - 1))
        result = replace(result, time=TimeBase(step), stamps=None, events=events)
        return replace(self, to=to), result


def _as_spacing(seconds: float) -> str:
    return f"{1 / seconds:.9g} Hz" if seconds <= 1 else str(as_span(1, TimeBase(seconds), digits=9))


def _refuse_too_coarse(samples: float, to: Span) -> None:
    if samples < 2:
        raise InputError(f"At {in_words(to)} the data would have one sample. Resample more finely.")


def _grid_size(spans: np.ndarray, step: float, usual: float) -> np.ndarray:
    """Samples on a grid of `step` that covers `spans`; jitter does not cost the last one."""
    return (np.floor((spans + min(step, usual) / 4) / step) + 1).clip(min=0)


def _averaged(signals: np.ndarray, ratio: float) -> np.ndarray:
    size = signals.shape[1]
    places = np.arange(int(_grid_size(np.array(size - 1.0), ratio, 1))) * ratio
    if ratio < 1.5:
        left = np.minimum(np.floor(places + 1e-9).astype(np.int64), size - 1)
        share = places - left
        right = np.minimum(left + (share > 1e-9), size - 1)
        return signals[:, left] + share * (signals[:, right] - signals[:, left])
    first = np.ceil(places - 0.25).astype(np.int64).clip(0, size - 1)
    present = ~np.isnan(signals)
    sums = np.add.reduceat(np.where(present, signals, 0), first, axis=1, dtype=float)
    with np.errstate(invalid="ignore"):
        return sums / np.add.reduceat(present, first, axis=1, dtype=np.int32)


def _filtered(signals: np.ndarray, ratio: Fraction) -> np.ndarray:
    """Polyphase resampling, in chunks that overlap by more than the filter reaches."""
    from scipy.signal import firwin, resample_poly

    down, up, size = ratio.numerator, ratio.denominator, signals.shape[1]
    taps = firwin(20 * max(up, down) + 1, 1 / max(up, down), window=("kaiser", 5.0))
    for phase in range(up):  # each phase passes a constant unchanged, or levels would ripple
        taps[phase::up] /= taps[phase::up].sum() * up
    result = np.empty((len(signals), -(-size * up // down)), dtype=signals.dtype)
    margin = down * (10 * max(up, down) // (up * down) + 1)
    stride = down * max(CHUNK // max(up, down), 1)
    for first in range(0, size, stride):
        low = max(first - margin, 0)
        part = signals[:, low : first + stride + margin].astype(float)
        for row in np.flatnonzero(np.isnan(part).any(axis=1)):
            part[row] = gapless(part[row])
        level = part[:, :1].copy()
        part = resample_poly(part - level, up, down, axis=1, window=taps, padtype="edge") + level
        target = result[:, first * up // down : (first + stride) * up // down]
        target[:] = part[:, (first - low) * up // down :][:, : target.shape[1]]
    for row in np.flatnonzero(np.isnan(signals).any(axis=1)):
        for begin, end in zip(*gaps(np.isnan(signals[row])), strict=True):
            result[row, max((begin - 1) * up // down + 1, 0) : -(-end * up // down)] = np.nan
    return result


def _on_grid(
    times: np.ndarray, values: np.ndarray, size: int, step: float, usual: float, bridge: float
) -> np.ndarray:
    """Unevenly timed values on an even grid; NaN where they lie more than `bridge` apart."""
    present = ~np.isnan(values)
    times, values = times[present], values[present]
    if not len(times):
        return np.full(size, np.nan)
    distinct, which = np.unique(times, return_inverse=True)
    grid, near = np.arange(size) * step, min(step, usual) / 4
    result = np.interp(grid, distinct, np.bincount(which, values) / np.bincount(which))
    fenced = np.concatenate([[-np.inf], distinct, [np.inf]])
    right = np.searchsorted(fenced, grid)
    behind, ahead = grid - fenced[right - 1], fenced[right] - grid
    result[(behind + ahead > bridge) & (np.minimum(behind, ahead) > near)] = np.nan
    if step >= 1.5 * usual:
        bins = np.floor((times + near) / step).astype(np.int64).clip(0, size - 1)
        counts = np.bincount(bins, minlength=size)
        np.divide(np.bincount(bins, values, size), counts, out=result, where=counts > 0)
    return result
