"""Steps that tidy series: choose channels, detrend, fill gaps, leave series out."""

# ruff: noqa: RUF009  (`setting` makes a dataclasses.field)

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.prepare.pieces import missing_between
from ushapelet.prepare.signals import CHUNK, bridge, transform
from ushapelet.prepare.spans import Span, in_samples, in_words, whole_samples
from ushapelet.prepare.step import Step, channel_position, listed, setting


@dataclass(frozen=True)
class ChooseChannels(Step):
    """Keep these channels, in this order. Each is a name, or a number from 1."""

    name = "choose_channels"
    title = "Choose channels"
    needs_even_spacing = False

    channels: tuple[str, ...] = setting(
        (), "choices", "Channels", "The others are left out.", lambda data: data.channels
    )

    def describe(self) -> str:
        return f"Keep only {listed(self.channels)}." if self.channels else "Keep every channel."

    @classmethod
    def applies(cls, data: Dataset) -> bool:
        # Not offered for one channel, though a recipe that names that channel still works.
        return len(data.channels) > 1 and super().applies(data)

    def _run(self, data: Dataset) -> tuple[Self, Dataset]:
        if not self.channels:
            return self, data
        kept = list(dict.fromkeys(channel_position(data, name) for name in self.channels))
        result = data.with_channels(kept)
        return replace(self, channels=result.channels), result


@dataclass(frozen=True)
class Detrend(Step):
    """Subtract each series' best straight line and, given a window, its moving average."""

    name = "detrend"
    title = "Remove the trend"

    window: Span | None = setting(
        None,
        "span",
        "Remove what is slower than",
        'Such as "1 s" for the drift of an ECG. By default only a straight line is removed.',
    )

    def describe(self) -> str:
        if self.window is None:
            return "Remove each series' straight-line trend."
        return f"Remove drift that is slower than {in_words(self.window)}."

    def _run(self, data: Dataset) -> tuple[Self, Dataset]:
        size = 0 if self.window is None else whole_samples(self.window, data.time, "A window", 3)
        return self, transform(data, partial(_detrended, window=size))


def _detrended(signals: np.ndarray, window: int) -> np.ndarray:
    from scipy.ndimage import uniform_filter1d

    size = signals.shape[1]
    level, centre, slope = _best_lines(signals)
    reach = min(window // 2, size)
    rounding = 4 * (np.abs(level) + np.abs(slope) * size)  # in units of the precision
    result = np.empty_like(signals)
    for first in range(0, size, CHUNK):
        low = max(first - reach, 0)
        part = signals[:, low : first + CHUNK + reach]
        rest = part - level - slope * (np.arange(low, low + part.shape[1]) - centre)
        if reach:
            present = ~np.isnan(rest)
            moving = partial(uniform_filter1d, size=2 * reach + 1, mode="constant", output=float)
            rest -= moving(np.where(present, rest, 0)) / np.where(present, moving(present), 1)
        # What is left of a flat stretch is our own rounding, which would pass for a shape.
        rest[np.abs(rest) <= np.finfo(float).eps * rounding] = 0
        result[:, first : first + CHUNK] = rest[:, first - low :][:, :CHUNK]
    # The data's rounding may be as coarse as a real wave near its trend, so judge whole signals.
    largest = np.fmax(np.fmax.reduce(result, axis=1), -np.fmin.reduce(result, axis=1))
    result *= largest[:, np.newaxis] > np.finfo(signals.dtype).eps * rounding
    return result


def _best_lines(signals: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per signal, as columns: the mean value, the mean position and the least-squares slope."""
    origin = np.nan_to_num(np.fmax.reduce(signals, axis=1, keepdims=True)).astype(float)
    sums = np.zeros((5, len(signals), 1))
    for first in range(0, signals.shape[1], CHUNK):
        part = signals[:, first : first + CHUNK] - origin
        present = ~np.isnan(part)
        part[~present] = 0
        places = np.arange(first, first + part.shape[1], dtype=float) * present
        for total, term in zip(
            sums, (present, places, part, places**2, places * part), strict=True
        ):
            total += term.sum(axis=1, keepdims=True)
    _, centre, level, square, product = sums / np.maximum(sums[0], 1)
    spread = square - centre**2
    return origin + level, centre, (product - centre * level) / np.where(spread > 0, spread, np.inf)


@dataclass(frozen=True)
class FillGaps(Step):
    """Draw a straight line across each short gap. Longer gaps, and missing ends, stay."""

    name = "fill_gaps"
    title = "Fill short gaps"

    longest: Span = setting(5, "span", "Longest gap to fill", "A longer gap stays wholly empty.")

    def describe(self) -> str:
        return f"Fill gaps of up to {in_words(self.longest)} with straight lines."

    @classmethod
    def applies(cls, data: Dataset) -> bool:
        # Not offered where there are no gaps, though a recipe that holds it still works.
        return super().applies(data) and bool(np.isnan(data.values.min()))

    def _run(self, data: Dataset) -> tuple[Self, Dataset]:
        longest = in_samples(self.longest, data.time) + 1e-9

        def filled(signals: np.ndarray) -> np.ndarray:
            signals = signals.copy()
            for row in np.flatnonzero(np.isnan(signals).any(axis=1)):
                bridge(signals[row], longest)
            return signals

        return self, transform(data, filled) if np.isnan(data.values.min()) else data


def _labels(data: Dataset) -> list[str]:
    return [] if data.labels is None else sorted({str(label) for label in data.labels})


@dataclass(frozen=True)
class LeaveOut(Step):
    """Leave out series by id, by label, or for having too many gaps.

    An id means one particular series. The recipe keeps a mark of each one's values, so that in
    another file a different series that happens to have the same id stays in.
    """

    name = "leave_out"
    title = "Leave series out"
    needs_even_spacing = False

    ids: tuple[str, ...] = setting((), "choices", "Series", "By name.", lambda data: data.ids)
    labels: tuple[str, ...] = setting((), "choices", "Labels", "All series with these.", _labels)
    missing_percent: float | None = setting(
        None, "number", "Missing more than (%)", "Series with this much in gaps.", advanced=True
    )
    marks: tuple[float, ...] = setting((), "numbers", "", "")

    def describe(self) -> str:
        which = [
            f"series {listed(self.ids)}" if self.ids else "",
            f"series labelled {listed(self.labels, 'or')}" if self.labels else "",
            ""
            if self.missing_percent is None
            else f"series with over {self.missing_percent:g}% missing",
        ]
        return f"Leave out {'; '.join(filter(None, which)) or 'no series'}."

    def _run(self, data: Dataset) -> tuple[Self, Dataset]:
        named = np.flatnonzero(data.table["id"].isin(self.ids))
        marks = np.array([_mark(data.signal(series)) for series in named.tolist()])
        if self.marks:
            stored = np.sort(self.marks)
            above = np.searchsorted(stored, marks * (1 - 1e-5)).clip(max=len(stored) - 1)
            same = np.isclose(stored[above], marks, rtol=1e-5, atol=0)
            named, marks = named[same], marks[same]
        elif unknown := sorted(set(self.ids).difference(data.ids)):
            raise InputError(f"There is no series {listed(unknown, 'or')}. Check the names.")
        out = np.zeros(len(data), dtype=bool)
        out[named] = True
        if self.labels and data.labels is not None:
            out |= data.table["label"].map(str).isin(self.labels).to_numpy()
        if self.missing_percent is not None:
            missing = missing_between(data, data.starts, data.starts + data.lengths)
            out |= 100 * missing > self.missing_percent * data.lengths
        if out.all():
            raise InputError("That would leave out every series. Keep at least one.")
        ids = tuple(data.ids[series] for series in named)
        return replace(self, ids=ids, marks=tuple(marks)), data.take(~out)


def _mark(signal: np.ndarray) -> float:
    """A number that tells series apart, yet survives the rounding of another machine."""
    return float(np.nansum(np.abs(np.diff(signal)) * np.linspace(1, 2, max(len(signal) - 1, 0))))
