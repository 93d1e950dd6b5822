"""Pieces of series laid end to end in float32, which is what the loops work on."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ushapelet.compiling import loop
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
    values, result = data.values.view(), np.empty((len(data.channels), pieces.size.sum()))
    values.flags.writeable = False  # as a mapped file is, so that the loop compiles once for both
    firsts = data.starts[pieces.series] + pieces.first
    _read(values, firsts, np.array(pieces.size), levels[pieces.series], result)
    return result.T  # a channel's samples lie together, which makes sums over them quick


@loop
def _read(
    values: np.ndarray, firsts: np.ndarray, sizes: np.ndarray, levels: np.ndarray, out: np.ndarray
) -> None:
    done = 0
    for piece in range(len(firsts)):
        rows = values[firsts[piece] : firsts[piece] + sizes[piece]]
        for channel in range(len(out)):
            target = out[channel, done:]
            for k in range(len(rows)):
                target[k] = rows[k, channel] - levels[piece, channel]
        done += len(rows)


def resting_levels(data: Dataset, floor: bool) -> np.ndarray:
    """The level of each series in each channel, from which its waveforms rise and fall.

    It is the median or, in a long series that dwells to one side of that, the level where it
    dwells. With `floor` it is the lowest tenth. A very long series is judged by a seeded sample.
    """
    levels = np.zeros((len(data), len(data.channels)))
    for size, alike in pd.RangeIndex(len(data)).groupby(data.lengths).items():
        places = np.arange(min(size, _LEVEL_SAMPLES))
        if size > _LEVEL_SAMPLES:
            places = np.sort(np.random.default_rng(0).integers(size, size=_LEVEL_SAMPLES))
        step = max(1, _TAPE // max(1, len(places) * len(data.channels)))
        for first in range(0, len(alike) if size else 0, step):
            batch = np.asarray(alike[first : first + step])
            values = data.values.take(data.starts[batch, np.newaxis] + places, axis=0)
            signals = values.transpose(0, 2, 1).reshape(-1, len(places))
            levels[batch] = _levels(signals, floor).reshape(len(batch), -1)
    return np.nan_to_num(levels)


def _levels(signals: np.ndarray, floor: bool) -> np.ndarray:
    ordered, counts = np.sort(signals, axis=1), np.count_nonzero(~np.isnan(signals), axis=1)
    levels = ordered[np.arange(len(signals)), counts // (10 if floor else 2)]
    for row in () if floor else np.flatnonzero(counts >= _ENOUGH_FOR_A_MODE):
        levels[row] = _dwelling(ordered[row, : counts[row]])
    return levels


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
