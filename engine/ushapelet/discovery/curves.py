"""One channel of some series, standardised and coarsened for comparison at long lengths."""

from dataclasses import dataclass

import numpy as np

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
        return _run_means(self.values, self.lengths)

    def centred(self) -> "Curves":
        return Curves(self.values - np.repeat(self.means(), self.lengths), self.lengths)

    def spreads(self) -> np.ndarray:
        return np.sqrt(_run_means(self.centred().values ** 2, self.lengths))

    def standardised(self) -> "Curves":
        spreads = np.repeat(self.spreads(), self.lengths)
        return Curves(self.centred().values / np.where(spreads > 0, spreads, 1), self.lengths)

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
        sums = np.add.reduceat(
            np.append(self.values, 0), np.stack([firsts, firsts + factor], 1).ravel()
        )
        return Curves(sums[::2] / factor, lengths)

    def differenced(self) -> "Curves":
        later = counting(self.lengths) > 0
        return Curves(np.diff(self.values, prepend=0)[later], np.maximum(self.lengths - 1, 0))

    def prepared(self, pooling: int, differenced: bool) -> "Curves":
        return self.pooled(pooling).differenced() if differenced else self.pooled(pooling)

    def on_grid(self, points: int) -> np.ndarray:
        """(series, point): the mean of each of `points` equal parts, or the nearest sample."""
        edges = np.outer(self.lengths, np.arange(points + 1)) // points
        sizes = np.maximum(np.diff(edges), self.lengths[:, np.newaxis] > 0).ravel()
        firsts = (self.starts[:, np.newaxis] + edges[:, :-1]).ravel()
        parts = self.values[spans(firsts, sizes)]
        return _run_means(parts, sizes).reshape(-1, points)

    def padded(self) -> np.ndarray:
        """(series, sample), with NaN after each series' end."""
        matrix = np.full((len(self.lengths), max(1, self.lengths.max())), np.nan)
        matrix[np.arange(matrix.shape[1]) < self.lengths[:, np.newaxis]] = self.values
        return matrix

    def running_moments(self, length: int) -> tuple[np.ndarray, np.ndarray]:
        """Mean and standard deviation of the window that starts at each place in `values`."""
        filled = np.concatenate([[0], np.nan_to_num(self.values), np.zeros(length - 1)])
        sums, squares = np.cumsum(filled), np.cumsum(filled**2)
        mean = (sums[length:] - sums[:-length]) / length
        variance = (squares[length:] - squares[:-length]) / length - mean**2
        return mean, np.sqrt(np.maximum(variance, 0))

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


def _run_means(values: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    known = ~np.isnan(values)
    runs = owners(lengths)[known]
    counts = np.bincount(runs, minlength=len(lengths))
    return np.bincount(runs, values[known], len(lengths)) / np.where(counts, counts, np.nan)
