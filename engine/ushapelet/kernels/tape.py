"""Pieces of series laid end to end in float32, which is what the loops work on."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.kernels.loops import BLOCK
from ushapelet.runs import counting, owners, spans

_LEVEL_SAMPLES = 1 << 16
_ENOUGH_FOR_A_MODE = 1024
_TAPE = 1 << 18


class Pieces(NamedTuple):
    series: np.ndarray
    first: np.ndarray
    size: np.ndarray

    def take(self, chosen: np.ndarray | slice) -> "Pieces":
        return Pieces(self.series[chosen], self.first[chosen], self.size[chosen])

    def packed(self, room: int, gap: int) -> Iterator["Pieces"]:
        """Runs of pieces that fill about `room` samples each."""
        tape = (np.cumsum(self.size + gap) - self.size - gap) // room
        edges = [*np.flatnonzero(np.diff(tape, prepend=-1)), len(tape)]
        return (self.take(slice(*edges[i : i + 2])) for i in range(len(edges) - 1))


def cut(data: Dataset, size: int) -> Pieces:
    """Every series in equal pieces of at most `size` samples."""
    counts = -(-data.lengths // size)
    series, number = owners(counts), counting(counts)
    first, end = ((number + i) * data.lengths[series] // counts[series] for i in (0, 1))
    return Pieces(series, first, end - first)


def read(data: Dataset, pieces: Pieces, levels: np.ndarray) -> np.ndarray:
    """The pieces' (sample, channel) values less their series' levels, in float64."""
    rows = spans(data.starts[pieces.series] + pieces.first, pieces.size)
    return data.values.take(rows, axis=0) - np.repeat(levels[pieces.series], pieces.size, axis=0)


def resting_levels(data: Dataset, floor: bool) -> np.ndarray:
    """The level of each series in each channel, from which its waveforms rise and fall.

    It is the median or, in a long series that dwells to one side of that, the level where it
    dwells. With `floor` it is the lowest tenth. A very long series is judged by a seeded sample.
    """
    levels, channels = np.zeros((len(data), len(data.channels))), np.arange(len(data.channels))
    for series, (start, size) in enumerate(zip(data.starts, data.lengths, strict=True)):
        values = data.values[start : start + size]
        if size > _LEVEL_SAMPLES:
            values = values[np.sort(np.random.default_rng(0).integers(size, size=_LEVEL_SAMPLES))]
        if size:
            ordered, counts = np.sort(values, axis=0), len(values) - np.isnan(values).sum(axis=0)
            levels[series] = ordered[counts // (10 if floor else 2), channels]
            for channel in () if floor else channels[counts >= _ENOUGH_FOR_A_MODE]:
                levels[series, channel] = _dwelling(ordered[: counts[channel], channel])
    return np.nan_to_num(levels)


def _dwelling(ordered: np.ndarray) -> float:
    """The middle of the densest third, if clearly denser than its mirror image; or the median."""
    third = len(ordered) // 3
    widths = ordered[third:] - ordered[:-third]
    densest = int(widths.argmin())
    lopsided = widths[-1 - densest] > 1.25 * widths[densest]
    return ordered[densest + third // 2 if lopsided else len(ordered) // 2]


@dataclass(frozen=True, eq=False)
class Tape:
    """Pieces with a frame of silence between them. A missing value is silence too.

    values   (channel, sample)
    present  like `values`: 1 where there is data
    free     1 at each place where the middle of a frame lies on data
    origins  where each piece begins
    half     where the pieces begin again with their negative part; 0 if the signal is not split
    """

    values: np.ndarray
    present: np.ndarray
    free: np.ndarray
    pieces: Pieces
    origins: np.ndarray
    half: int

    def fold(self, values: np.ndarray) -> np.ndarray:
        """Values like the tape's, with the two parts of a split signal put together again."""
        return values[:, : self.half] - values[:, self.half :] if self.half else values

    @cached_property
    def variation(self) -> float:
        """The sum of squares about each piece's mean."""
        values = self.fold(self.values)
        present = self.present[:, : values.shape[1]]
        sums, counts = (np.add.reduceat(a, self.origins, 1, float) for a in (values, present))
        return energy(values) - float(np.sum(sums**2 / np.maximum(counts, 1)))

    @cached_property
    def running_energy(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(np.square(self.values).sum(axis=0), dtype=float)])


def energy(values: np.ndarray) -> float:
    return float(np.einsum("ij,ij->", values, values))


@dataclass(frozen=True, eq=False)
class Reel:
    """Data, and how it is put on tape: less `levels`, over `scales`, and perhaps split by sign."""

    data: Dataset
    levels: np.ndarray
    scales: np.ndarray
    split: bool
    frame: int

    def tape(self, pieces: Pieces) -> Tape:
        frame = self.frame
        ends = np.cumsum(pieces.size + frame) + frame
        origins = ends - pieces.size - frame
        width = (int(ends[-1]) + frame) // BLOCK * BLOCK + 2 * BLOCK
        values = np.full((len(self.scales), width), np.nan, np.float32)
        places = spans(origins, pieces.size)
        for row, column, scale in zip(
            values, read(self.data, pieces, self.levels).T, self.scales, strict=True
        ):
            row[places] = column / scale
        missing = np.isnan(values)
        values[missing] = 0
        present = (~missing).astype(np.float32)
        if self.split:
            values = np.maximum(np.hstack([values, -values]), 0)
            present = np.hstack([present, present])
        count = (values.shape[1] - frame) // BLOCK * BLOCK
        free = present[:, frame // 2 : frame // 2 + count].max(axis=0)
        return Tape(values, present, free, pieces, origins, width * self.split)

    def everything(self) -> list[Pieces]:
        """All the data, a tape at a time. A long series is cut where it is quiet."""
        room = max(_TAPE // len(self.scales), 64 * self.frame)
        pieces = cut(self.data, room)
        for i in np.flatnonzero(pieces.first):
            near = pieces.take(np.array([i]))._replace(size=np.array([16 * self.frame]))
            power = np.nansum((read(self.data, near, self.levels) / self.scales) ** 2, axis=1)
            running = np.cumsum(power)
            move = (running[self.frame :] - running[: -self.frame]).argmin() + self.frame // 2
            pieces.size[i - 1] += move
            pieces.first[i] += move
            pieces.size[i] -= move
        return list(pieces.packed(room, self.frame))
