"""One channel of some series, standardised and coarsened for comparison at long lengths."""

import math
from dataclasses import dataclass

import numpy as np

from ushapelet.compiling import loop
from ushapelet.dataset import Dataset
from ushapelet.distance.signals import Signals
from ushapelet.distance.windows import Windows
from ushapelet.runs import counting, owners, spans

# Across so few missing samples a straight line changes no shape, and it saves long windows.
_BRIDGED_GAP = 3
_DITHER = 0.02


@dataclass(frozen=True, eq=False)
class Curves:
    """Series end to end in `values`."""

    values: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, data: Dataset, channel: int) -> "Curves":
        rows = spans(data.starts, data.lengths)
        return cls(data.values[rows, channel].astype(float), data.lengths)._bridged()

    @property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.lengths) - self.lengths

    @classmethod
    def join(cls, parts: "list[Curves]") -> "Curves":
        values, lengths = zip(*((part.values, part.lengths) for part in parts), strict=True)
        return cls(np.concatenate(values), np.concatenate(lengths))

    def take(self, series: np.ndarray) -> "Curves":
        lengths = self.lengths[series]
        return Curves(self.values[spans(self.starts[series], lengths)], lengths)

    def without(self, series: np.ndarray, starts: np.ndarray, length: int) -> "Curves":
        """With these windows missing, as far as they lie within their series."""
        values, first = self.values.copy(), np.maximum(starts, 0)
        sizes = np.minimum(starts + length, self.lengths[series]) - first
        values[spans(self.starts[series] + first, np.maximum(sizes, 0))] = np.nan
        return Curves(values, self.lengths)

    def means(self) -> np.ndarray:
        """The mean of each series; NaN where it has no value."""
        return self._run_means(self.starts, self.lengths)

    def centred(self) -> "Curves":
        return Curves(self.values - np.repeat(self.means(), self.lengths), self.lengths)

    def spreads(self) -> np.ndarray:
        spreads = np.empty(len(self.lengths))
        _spreads(self.values, self.starts, np.array(self.lengths), self.means(), spreads)
        return spreads

    def standardised(self) -> "Curves":
        spreads, values = self.spreads(), self.centred().values
        values /= np.repeat(np.where(spreads > 0, spreads, 1), self.lengths)
        return Curves(values, self.lengths)

    def dithered(self, rng: np.random.Generator) -> "Curves":
        """Standardised series with faint noise, so that a flat background is noise too."""
        return Curves(self.values + rng.normal(0, _DITHER, len(self.values)), self.lengths)

    def extended(self, margin: int) -> "Curves":
        """With the first and last values of each series held for `margin` samples more."""
        lengths = np.where(self.lengths, self.lengths + 2 * margin, 0)
        within = np.clip(counting(lengths) - margin, 0, np.repeat(self.lengths - 1, lengths))
        return Curves(self.values[np.repeat(self.starts, lengths) + within], lengths)

    def pooled(self, factor: int) -> "Curves":
        """The mean of each whole run of `factor` samples."""
        if factor == 1:
            return self
        lengths = self.lengths // factor
        firsts = np.repeat(self.starts, lengths) + factor * counting(lengths)
        return Curves(self._run_means(firsts, np.full(len(firsts), factor), factor), lengths)

    def differenced(self) -> "Curves":
        across = self.starts[self.lengths > 0][1:] - 1
        return Curves(np.delete(np.diff(self.values), across), np.maximum(self.lengths - 1, 0))

    def prepared(self, pooling: int, differenced: bool) -> "Curves":
        return self.pooled(pooling).differenced() if differenced else self.pooled(pooling)

    def on_grid(self, points: int) -> np.ndarray:
        """(series, point): the mean of each of `points` equal parts, or the nearest sample."""
        edges = np.outer(self.lengths, np.arange(points + 1)) // points
        sizes = np.maximum(np.diff(edges), self.lengths[:, np.newaxis] > 0).ravel()
        firsts = (self.starts[:, np.newaxis] + edges[:, :-1]).ravel()
        return self._run_means(firsts, sizes).reshape(-1, points)

    def tops(self) -> tuple[np.ndarray, np.ndarray]:
        """Each series' greatest value and its first place; -inf and 0 where it has none."""
        tops, places = np.full(len(self.lengths), -np.inf), np.zeros(len(self.lengths), np.int64)
        _tops(self.values, np.append(self.starts, len(self.values)), tops, places)
        return tops, places

    def padded(self) -> np.ndarray:
        """(series, sample), with NaN after each series' end."""
        matrix = np.full((len(self.lengths), max(1, self.lengths.max())), np.nan)
        matrix[np.arange(matrix.shape[1]) < self.lengths[:, np.newaxis]] = self.values
        return matrix

    def running_moments(self, length: int) -> tuple[np.ndarray, np.ndarray]:
        """Mean and standard deviation of the window that starts at each place in `values`."""
        mean, spread = np.empty((2, len(self.values)))
        _running_moments(self.values, length, mean, spread)
        return mean, spread

    def whole_windows(self, length: int) -> np.ndarray:
        """Whether a window with no missing value starts at each place in `values`."""
        missing = np.concatenate(
            [[0], np.cumsum(np.append(np.isnan(self.values), np.ones(length - 1)))]
        )
        fits = counting(self.lengths) + length <= np.repeat(self.lengths, self.lengths)
        return fits & (missing[length:] == missing[:-length])

    def windows(self, length: int, series: np.ndarray | None = None) -> Windows:
        values = self.values[:, np.newaxis]
        return Windows(Signals.over(values, self.starts, self.lengths), length, series)

    def _run_means(self, firsts: np.ndarray, sizes: np.ndarray, least: int = 1) -> np.ndarray:
        """The mean of each run of `values`; NaN where fewer than `least` of them are known."""
        means = np.empty(len(firsts))
        _means(self.values, firsts, np.array(sizes), least, means)
        return means

    def _bridged(self) -> "Curves":
        missing = np.isnan(self.values)
        if missing.all() or not missing.any():
            return self
        known, holes = np.flatnonzero(~missing), np.flatnonzero(missing)
        after = np.searchsorted(known, holes)
        left, right = known[np.maximum(after - 1, 0)], known[np.minimum(after, len(known) - 1)]
        owner = owners(self.lengths)
        inside = (left < holes) & (holes < right) & (owner[left] == owner[right])
        holes = holes[inside & (right - left <= _BRIDGED_GAP + 1)]
        self.values[holes] = np.interp(holes, known, self.values[known])
        return self


def pooling_for(length: int, most_samples: int) -> int:
    """The least coarsening that brings a window down to `most_samples`."""
    return -(-length // most_samples)


def known_mean(values: np.ndarray, axis: int) -> np.ndarray:
    """The mean without NaN; NaN, and no warning, where that leaves nothing."""
    known = ~np.isnan(values)
    counts = known.sum(axis=axis)
    return np.where(known, values, 0).sum(axis=axis) / np.where(counts, counts, np.nan)


@loop
def _means(
    values: np.ndarray, firsts: np.ndarray, sizes: np.ndarray, least: int, means: np.ndarray
) -> None:
    for run in range(len(firsts)):
        total, count, last, constant = 0.0, 0, 0.0, True
        for value in values[firsts[run] : firsts[run] + sizes[run]]:
            if not np.isnan(value):
                constant &= not count or value == last
                total, count, last = total + value, count + 1, value
        # Rounding would give a constant a spread, which standardising blows up.
        means[run] = np.nan if count < least else last if constant else total / count


@loop
def _tops(values: np.ndarray, firsts: np.ndarray, tops: np.ndarray, places: np.ndarray) -> None:
    for series in range(len(tops)):
        for place in range(firsts[series], firsts[series + 1]):
            if values[place] > tops[series]:
                tops[series], places[series] = values[place], place - firsts[series]


@loop
def _spreads(
    values: np.ndarray,
    firsts: np.ndarray,
    sizes: np.ndarray,
    means: np.ndarray,
    spreads: np.ndarray,
) -> None:
    """Deviations are scaled by a power of two, so that their squares overflow in no unit."""
    for series in range(len(firsts)):
        own = values[firsts[series] : firsts[series] + sizes[series]]
        mean, peak, total, count = means[series], 1e-300, 0.0, 0
        for value in own:
            peak = abs(value - mean) if abs(value - mean) > peak else peak
        scale = math.ldexp(1.0, -math.frexp(peak)[1])
        for value in own:
            if not np.isnan(value):
                total, count = total + ((value - mean) * scale) ** 2, count + 1
        spreads[series] = np.sqrt(total / count) / scale


@loop
def _running_moments(
    values: np.ndarray, length: int, means: np.ndarray, spreads: np.ndarray
) -> None:
    """From the sums up to a window's end and up to its start. What is missing counts as 0."""
    sum_ahead = squares_ahead = sum_behind = squares_behind = 0.0
    for last in range(len(values) + length - 1):
        if last < len(values) and not np.isnan(values[last]):
            sum_ahead, squares_ahead = sum_ahead + values[last], squares_ahead + values[last] ** 2
        first = last - length + 1
        if first >= 0:
            means[first] = (sum_ahead - sum_behind) / length
            variance = (squares_ahead - squares_behind) / length - means[first] ** 2
            spreads[first] = np.sqrt(max(variance, 0.0))
            if not np.isnan(values[first]):
                sum_behind += values[first]
                squares_behind += values[first] ** 2
