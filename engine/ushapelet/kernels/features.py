"""Features for telling series apart: their matches with many kernels of many lengths."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ushapelet.checks import one_of, seed_from
from ushapelet.dataset import Dataset, as_dataset, chunks
from ushapelet.discovery.curves import Curves, pooling_for
from ushapelet.discovery.sampling import bank_lengths
from ushapelet.distance.probe import probe_matches
from ushapelet.errors import InputError
from ushapelet.kernels.encoding import require_alike
from ushapelet.kernels.learning import first_rounds, learn
from ushapelet.kernels.plan import SHORTEST
from ushapelet.kernels.results import METHODS
from ushapelet.kernels.sampling import at_most
from ushapelet.memory import require_memory
from ushapelet.timebase import TimeBase
from ushapelet.workers import Workers, drain

MEASURES = ("distance", "size", "level")
_KERNELS, _FEWEST_KERNELS = 32, 4
_KERNEL_SAMPLES = 32
_LEARNING_SAMPLES, _PIECE = 12_000, 1024
_ROUNDS = 2
_SCALING_SERIES, _SCALING_SAMPLES = 2000, 1 << 21
_QUIETEST = 0.01
# In standard deviations, so that no one feature decides.
_FARTHEST = 6.0


class Shelf(NamedTuple):
    """(kernel, sample) kernels for the means of `pooling` samples, or for their differences.

    Each is there twice, the second time upside down.
    """

    pooling: int
    differenced: bool
    kernels: np.ndarray


@dataclass(frozen=True, eq=False)
class FeatureBank:
    """Kernels that serve every channel, and each feature's mean and spread in the training data."""

    shelves: tuple[Shelf, ...]
    channels: int
    mean: np.ndarray
    spread: np.ndarray
    time: TimeBase | None

    @property
    def names(self) -> list[str]:
        return [
            f"channel{channel}_length{shelf.pooling * shelf.kernels.shape[1]}"
            f"{'_differences' * shelf.differenced}_kernel{kernel}_{measure}"
            for channel, shelf, measure in product(range(self.channels), self.shelves, MEASURES)
            for kernel in range(len(shelf.kernels))
        ]

    def transform(self, data: Any, n_jobs: int | None = None) -> np.ndarray:
        """A row of norm 1 for each series, which depends on no other series."""
        data, done = as_dataset(data), 0
        require_memory(
            4 * len(data) * len(self.mean), "This table of features", "Take fewer series at a time"
        )
        table = np.empty((len(data), len(self.mean)), np.float32)
        for rows in self.rows(data, Workers.create(n_jobs)):
            table[done : done + len(rows)], done = rows, done + len(rows)
        return table

    def rows(self, data: Dataset, workers: Workers) -> Iterator[np.ndarray]:
        """`transform`, some series at a time."""
        require_alike(data, self.channels, self.time)
        for raw in workers.stream(_measure, self.shelves, map(data.take, chunks(data))):
            scores = np.nan_to_num((raw - self.mean) / self.spread).clip(-_FARTHEST, _FARTHEST)
            yield scores / np.maximum(np.linalg.norm(scores, axis=1, keepdims=True), 1e-9)


class BankSnapshot(NamedTuple):
    """Only the last has the bank."""

    progress: float
    bank: FeatureBank | None = None


def learn_bank(
    data: Any, method: str = "sparse", *, random_state: Any = 0, n_jobs: int | None = None
) -> Iterator[BankSnapshot]:
    """Kernels from a fortieth of a series to most of it, of the series and their differences."""
    data, method = as_dataset(data), one_of("method", method, METHODS)
    rng, channels = np.random.default_rng(seed_from(random_state)), len(data.channels)
    data = data.take(rng.permutation(len(data))[:_SCALING_SERIES])
    data = data.take(np.cumsum(data.lengths) - data.lengths < _SCALING_SAMPLES)
    curves = Curves.join([Curves.of(data, c).standardised() for c in range(channels)])
    count = max(round(_KERNELS / np.sqrt(channels)), _FEWEST_KERNELS)
    poolings = {size: pooling_for(size, _KERNEL_SAMPLES) for size in bank_lengths(data.lengths)}
    sizes = sorted({(pooling, size // pooling) for size, pooling in poolings.items()})
    plans, shelves = list(product(sizes, (False, True))), []
    for number, ((pooling, size), differenced) in enumerate(plans):
        yield BankSnapshot(number / (len(plans) + 1))
        with suppress(InputError):  # such as the differences of straight lines, which are flat
            sample = _sample(curves.prepared(pooling, differenced), rng)
            snapshots = learn(
                sample, method, count, size, max_rounds=_ROUNDS, random_state=rng, n_jobs=n_jobs
            )
            kernels = drain(first_rounds(snapshots, _ROUNDS)).kernels
            shelves.append(Shelf(pooling, differenced, np.vstack([kernels, np.negative(kernels)])))
    if not shelves:
        raise InputError(
            f"These series have no shapes to learn. They must vary over {SHORTEST} samples or more."
        )
    parts = map(data.take, chunks(data))
    raw = np.vstack(list(Workers.create(n_jobs).stream(_measure, tuple(shelves), parts)))
    known = np.ma.masked_invalid(raw)
    mean, spread = (np.ma.filled(v, 0).astype("f4") for v in (known.mean(0), known.std(0)))
    spread[spread < 1e-4] = np.inf
    yield BankSnapshot(1.0, FeatureBank(tuple(shelves), channels, mean, spread, data.time))


def _sample(curves: Curves, rng: np.random.Generator) -> Dataset:
    data = Dataset.from_series(np.split(curves.values, curves.starts[1:]))
    return at_most(data, _LEARNING_SAMPLES, _PIECE, rng)


def _measure(shelves: tuple[Shelf, ...], data: Dataset) -> np.ndarray:
    """Of each kernel's closest window: its distance, the logarithm of its size, and its level.

    They are NaN for a series with no whole window.
    """
    blocks = []
    for channel in range(len(data.channels)):
        curves = Curves.of(data, channel)
        standard, spreads = curves.standardised(), curves.spreads()
        loudness = np.log(np.where(spreads > 0, spreads, np.nan))[:, np.newaxis]
        for pooling, differenced, kernels in shelves:
            block = np.full((len(MEASURES), len(data), len(kernels)), np.nan, np.float32)
            prepared = standard.prepared(pooling, differenced)
            if windows := prepared.windows(kernels.shape[1]):
                found, series = probe_matches(windows, kernels), windows.series
                level, spread = prepared.running_moments(kernels.shape[1])
                places = prepared.starts[series, np.newaxis] + found.position
                size = np.log(spread[places] + _QUIETEST) + loudness[series]
                block[:, series] = found.distance, size, level[places]
            blocks += list(block)
    return np.hstack(blocks)
