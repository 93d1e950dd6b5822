"""What the Kernels page draws from, each of a bounded size whatever the data's."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from ushapelet.dataset import Dataset
from ushapelet.generators import cylinder_bell_funnel
from ushapelet.kernels.baselines import sliding_window_kernels
from ushapelet.kernels.encoding import encode, reconstruct
from ushapelet.kernels.learning import learn
from ushapelet.kernels.plan import Length, kernel_lengths
from ushapelet.kernels.results import Dictionary
from ushapelet.kernels.sampling import excerpts
from ushapelet.kernels.tape import Pieces, cut
from ushapelet.workers import drain

ALIGNED = 30
_PART = 1 << 20
_ALIGNING_PIECE = 1 << 15
_COMPARED = 5
_AROUND = 4  # kernel lengths
_SLIDING = {
    "k-means": "kmeans",
    "Clustering": "spherical",
    "Sparse": "sparse",
    "NMF": "nmf",
    "PCA": "pca",
}
_INVARIANT = {"Clustering": "spherical", "Sparse": "sparse", "NMF": "nmf"}


@dataclass(frozen=True, eq=False)
class Excerpt:
    """(sample, channel) values of a series from sample `first`. Events count from there too."""

    dictionary: Dictionary
    part: int
    series: int
    first: int
    values: np.ndarray
    rebuilt: np.ndarray
    events: pd.DataFrame
    off: frozenset[int]

    def close_up(self, kernel: int) -> tuple[int, int] | None:
        """The samples around a strong event of a kernel; the strongest is often an artefact."""
        own = self.events[self.events["kernel"] == kernel].sort_values("amplitude", key=abs)
        if own.empty:
            return None
        time, length = own["time"].iloc[3 * len(own) // 4], self.dictionary.lengths[kernel]
        return max(time - _AROUND * length, 0), min(time + (_AROUND + 1) * length, len(self.values))


@dataclass(frozen=True, eq=False)
class Comparison:
    """The kernels of each method so far."""

    sliding: dict[str, np.ndarray]
    invariant: dict[str, np.ndarray]
    demonstration: bool = False


def parts_of(data: Dataset) -> Pieces:
    return cut(data, _PART // len(data.channels))


def excerpt(
    dictionary: Dictionary, data: Dataset, part: int, off: frozenset[int], known: Excerpt | None
) -> Excerpt:
    piece = parts_of(data).take(np.array([part]))
    alone = excerpts(data, piece)
    events = known.events if known else encode(dictionary, alone)
    rebuilt = reconstruct(dictionary, alone, events, set(range(len(dictionary))) - off).values
    values = alone.series[0].reshape(rebuilt.shape)
    place = int(piece.series[0]), int(piece.first[0])
    return Excerpt(dictionary, part, *place, values, rebuilt, events, off)


def occurrences(dictionary: Dictionary, data: Dataset) -> list[np.ndarray]:
    """For each kernel, (occurrence, sample, channel) windows at the kernel's own level and size.

    They are the clearest of the strong ones in a sample of the data. NaN is beyond an end.
    """
    pieces = cut(data, max(_ALIGNING_PIECE, 8 * int(dictionary.lengths.max())))
    step = -(-int(pieces.size.sum()) * len(data.channels) // _PART)
    sample = excerpts(data, pieces.take(slice(None, None, step)))
    events, found = encode(dictionary, sample), []
    events["amplitude"] *= events.get("sign", 1)
    for number, kernel in enumerate(dictionary.kernels):
        own = events[events["kernel"] == number].sort_values("amplitude", key=abs).tail(4 * ALIGNED)
        series, shape = own["series"].to_numpy()[:, np.newaxis], kernel.reshape(len(kernel), -1)
        at = own["time"].to_numpy()[:, np.newaxis] + np.arange(len(kernel))
        inside = at.clip(0, sample.lengths[series] - 1)
        windows = data.values[sample.starts[series] + inside].astype(float)
        windows[at != inside] = np.nan
        windows /= own["amplitude"].to_numpy()[:, np.newaxis, np.newaxis]
        errors = np.ma.masked_invalid(windows - shape)
        windows -= np.ma.filled(errors.mean(axis=1, keepdims=True), 0)
        found.append(windows[np.ma.filled(errors.var(axis=1), 0).sum(axis=1).argsort()[:ALIGNED]])
    return found


def compare(data: Dataset, count: int | None, length: Length) -> Generator[Comparison, None, None]:
    size, count = kernel_lengths(length, data)[-1], min(count or 3, _COMPARED)
    result = Comparison({}, {})
    yield result
    for name, method in _INVARIANT.items():
        kernels = np.array(drain(learn(data, method, count, size)).kernels)
        yield (result := replace(result, invariant={**result.invariant, name: kernels}))
    fit = partial(sliding_window_kernels, data, n_kernels=count, length=size)
    for name, method in _SLIDING.items():
        yield (result := replace(result, sliding={**result.sliding, name: fit(method)}))


def demonstrate() -> Generator[Comparison, None, None]:
    """The thesis's experiment: 30 normalised series of each kind, joined into one recording."""
    series = np.array(cylinder_bell_funnel(90).series)
    series = (series - series.mean(axis=1, keepdims=True)) / series.std(axis=1, keepdims=True)
    for result in compare(Dataset.from_series([series.ravel()]), 3, series.shape[1]):
        yield replace(result, demonstration=True)
