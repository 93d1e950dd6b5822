"""Candidates drawn at random, at lengths that span the series: the raw material of features."""

import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.distance.windows import Windows, draw_candidates
from ushapelet.magnitudes import spread

_LENGTH_SHARES = (0.025, 0.05, 0.1, 0.2, 0.35, 0.6, 0.85)
_SHORTEST = 5
_LONGEST_FIRST = 64


def usual_size(data: Dataset) -> int:
    return int(np.median(data.lengths[data.lengths > 0]))


def bank_lengths(sizes: np.ndarray) -> list[int]:
    """From a fortieth of the series to most of it, and on down to a few dozen samples."""
    usual, short = np.quantile(sizes[sizes > 0], [0.5, 0.15])
    wanted = np.minimum(usual * np.array(_LENGTH_SHARES), short * _LENGTH_SHARES[-1])
    lengths = {int(max(length, min(_SHORTEST, max(3, usual - 1)))) for length in wanted}
    while min(lengths) > _LONGEST_FIRST:
        lengths.add(min(lengths) // 3)
    return sorted(lengths)


def lively_candidates(
    windows: Windows, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Series, starts and values of candidates drawn in proportion to how much they vary."""
    sources, starts = draw_candidates(windows, 8 * count, rng)
    values = windows.signals.cut(sources, starts, windows.length)
    kept = np.argsort(rng.exponential(size=len(values)) / spread(values))[:count]
    return sources[kept], starts[kept], values[kept]
