"""Shift-invariant spherical clustering of whole series (section 4.1 of the thesis)."""

from typing import Any, NamedTuple

import numpy as np
from scipy import fft

from ushapelet.checks import number_above, seed_from, whole_number
from ushapelet.dataset import Dataset, as_dataset
from ushapelet.errors import InputError

_STEPS = 30
_BLOCK_VALUES = 1 << 21
_MOST_VALUES = 1 << 26


class SeriesClusters(NamedTuple):
    """Each series' cluster, its lag behind the centre, and its penalised cosine with the centre.

    A series that is constant or wholly missing has label -1.
    """

    labels: np.ndarray
    lags: np.ndarray
    similarities: np.ndarray
    centres: np.ndarray


def cluster_series(
    data: Any, n_clusters: int, *, lag_penalty: float = 0, n_init: int = 5, random_state: Any = 0
) -> SeriesClusters:
    """Equation 3.1 with each series as one point, from the best of `n_init` starts.

    The cosine at a lag loses `lag_penalty` times the lag's share of the length, for data in which
    the position of a pattern matters.
    """
    data, rng = as_dataset(data), np.random.default_rng(seed_from(random_state))
    points = _unit_series(data)
    usable = points.any(axis=(1, 2))
    if not usable.any():
        raise InputError("Every series is constant or missing, so none has a shape to compare.")
    count = whole_number("number of clusters", n_clusters, 1, int(usable.sum()))
    penalty = lag_penalty and number_above("lag penalty", lag_penalty, 0)
    space = _Shifts(points[usable], penalty)
    runs = (_run(space, count, rng) for _ in range(whole_number("number of starts", n_init, 1)))
    best = max(runs, key=lambda run: run.similarities.sum())
    labels, lags, similarities = (
        np.full(len(data), -1),
        np.zeros(len(data), int),
        np.zeros(len(data)),
    )
    labels[usable], lags[usable], similarities[usable] = best[:3]
    centres = best.centres[:, 0] if len(data.channels) == 1 else best.centres.transpose(0, 2, 1)
    return SeriesClusters(labels, lags, similarities, centres)


def _unit_series(data: Dataset) -> np.ndarray:
    """(series, channel, time): z-normalised, then of norm 1, with 0 for what is missing."""
    shape = len(data), len(data.channels), int(data.lengths.max())
    if np.prod(shape) > _MOST_VALUES:
        raise InputError(
            f"Whole series are clustered up to {_MOST_VALUES:,} values, counting each as long as "
            "the longest. Use fewer series, or resample them."
        )
    points = np.zeros(shape, np.float32)
    for series, channel in np.ndindex(shape[:2]):
        signal = data.signal(series, channel).astype(float)
        present = np.flatnonzero(~np.isnan(signal))
        if len(present) and (spread := np.ptp(signal[present])):
            values = (signal[present] - signal[present].mean()) / spread
            points[series, channel, present] = values / np.linalg.norm(values)
    return _unit(points)


def _unit(points: np.ndarray) -> np.ndarray:
    return points / np.maximum(np.linalg.norm(points, axis=(1, 2), keepdims=True), 1e-20)


class _Shifts:
    def __init__(self, points: np.ndarray, penalty: float) -> None:
        self.points, self.length = points, points.shape[2]
        self._size = fft.next_fast_len(2 * self.length - 1, real=True)
        self._spectra = fft.rfft(points, self._size)
        self._lags = np.round(fft.fftfreq(self._size) * self._size).astype(int)
        reach = np.abs(self._lags) / self.length
        self._costs = np.where(reach < 1, penalty * reach, np.inf).astype(np.float32)

    def match(self, centre: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each series' best penalised cosine with the centre, and its lag."""
        mirror, step = fft.rfft(centre, self._size).conj(), max(_BLOCK_VALUES // self._size, 1)
        scores, lags = [], []
        for first in range(0, len(self.points), step):
            products = (self._spectra[first : first + step] * mirror).sum(axis=1)
            cosines = fft.irfft(products, self._size) - self._costs
            scores.append(cosines.max(axis=1))
            lags.append(self._lags[cosines.argmax(axis=1)])
        return np.concatenate(scores), np.concatenate(lags)

    def means(self, labels: np.ndarray, lags: np.ndarray, count: int) -> np.ndarray:
        sums = np.zeros((count, *self.points.shape[1:]), np.float32)
        for point, label, lag in zip(self.points, labels, lags, strict=True):
            early, late = max(-lag, 0), max(lag, 0)
            sums[label, :, early : self.length - late] += point[:, late : self.length - early]
        return _unit(sums)


def _run(space: _Shifts, count: int, rng: np.random.Generator) -> SeriesClusters:
    points, everyone = space.points, np.arange(len(space.points))
    seeds, distances = [], np.full(len(points), 2.0)
    for _ in range(count):  # k-means++
        seeds.append(rng.choice(everyone, p=distances / distances.sum()))
        distances = np.minimum(distances, np.maximum(1 - space.match(points[seeds[-1]])[0], 1e-9))
    centres, before = points[seeds], -np.inf
    for step in range(_STEPS):
        scores, shifts = (np.array(part) for part in zip(*map(space.match, centres), strict=True))
        labels = scores.argmax(axis=0)
        similarities, lags = scores[labels, everyone], shifts[labels, everyone]
        if similarities.mean() < before + 1e-5 or step == _STEPS - 1:
            break
        before, centres = similarities.mean(), space.means(labels, lags, count)
        empty = np.setdiff1d(np.arange(count), labels)
        centres[empty] = points[np.argsort(similarities)[: len(empty)]]
    return SeriesClusters(labels, lags, similarities, centres)
