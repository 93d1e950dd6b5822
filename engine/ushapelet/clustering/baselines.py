"""Two classic clusterings to compare with."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from ushapelet.checks import short_seed
from ushapelet.dataset import Dataset, chunks
from ushapelet.discovery.curves import Curves
from ushapelet.discovery.lengths import FEWEST_SERIES
from ushapelet.discovery.sampling import usual_size
from ushapelet.discovery.scoring import verify
from ushapelet.discovery.search import choose_lengths, run_search
from ushapelet.discovery.settings import SearchSettings
from ushapelet.distance.signals import Signals
from ushapelet.distance.windows import Windows
from ushapelet.metrics import adjusted_rand, contingency
from ushapelet.workers import Workers, serial_libraries

_MOST_POINTS = 512
_MOST_SHAPELETS = 10
_SETTLED = 0.999


def whole_series_kmeans(data: Dataset, k: int, seed: int) -> np.ndarray:
    """k-means on z-normalised series, stretched to one length where theirs differ."""
    points = min(usual_size(data), _MOST_POINTS)

    def grid(part: Dataset) -> np.ndarray:
        channels = (Curves.of(part, channel) for channel in range(len(part.channels)))
        return np.hstack([curves.standardised().on_grid(points) for curves in channels], dtype="f4")

    return _kmeans(
        np.nan_to_num(np.vstack([grid(data.take(part)) for part in chunks(data)])), k, seed
    )


def orderline_kmeans(
    data: Dataset, k: int, settings: SearchSettings, workers: Workers
) -> Generator[float, None, np.ndarray]:
    """Zakaria et al. (2012): add u-shapelets' orderlines until k-means on them stops changing.

    Yields the share of the work that is done, at most.
    """
    channels = [Signals.of(data, channel) for channel in range(len(data.channels))]
    lengths, left = choose_lengths(channels, settings.lengths), np.arange(len(data))
    orderlines: list[np.ndarray] = []
    labels = np.zeros(len(data), int)
    while len(left) >= FEWEST_SERIES and len(orderlines) < _MOST_SHAPELETS:
        for found in run_search(channels, lengths, replace(settings, places=1), workers, left):
            yield 1 - 0.6 ** (len(orderlines) + found.progress)
        best = found.best
        if best is None or best.cut is None:
            break
        windows = Windows(channels[best.channel], best.length)
        orderline = verify(windows, best.series, best.start, settings.balance, workers).orderline
        orderlines.append(np.nan_to_num(orderline, nan=1))
        before, labels = labels, _kmeans(np.stack(orderlines, axis=1), k, settings.seed)
        if adjusted_rand(contingency(before, labels, (k, k))) > _SETTLED:
            break
        left = left[~(orderline[left] < best.cut.near_mean + best.cut.near_std)]
    return labels


def _kmeans(points: np.ndarray, k: int, seed: int) -> np.ndarray:
    from sklearn.cluster import KMeans

    distinct = len(np.unique(points[:10_000], axis=0))
    # It sets and restores BLAS's threads itself, which would undo the limit of a job beside it.
    with serial_libraries:
        return KMeans(min(k, distinct), n_init=5, random_state=short_seed(seed)).fit_predict(points)
