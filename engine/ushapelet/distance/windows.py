"""All windows of one length in some series, packed shard by shard within a memory budget."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ushapelet.distance.packing import NEGLIGIBLE, Pack, pack_series
from ushapelet.distance.signals import Signals
from ushapelet.magnitudes import unit_scale

SHARD_SAMPLES = 1 << 19
# A pack takes about 16 bytes a sample. Shards past this budget are packed again at each use.
KEPT_SHARDS = 40
# A piece pays two dot products a window to start, and float32 drifts in a very long one.
_PIECE_WINDOWS = 512
_PIECE_LENGTHS = 4
# The correlation that stands for the distance of 1 between a flat window and any other.
FLAT_CORRELATION = 0.5
LARGEST_DISTANCE = 2.0


def z_normalise(values: ArrayLike) -> np.ndarray:
    """Mean 0 and population standard deviation 1 along the last axis; zeros if constant."""
    centred = np.asarray(values, float)
    centred = centred - centred[..., :1]  # exact at any offset, which the mean is not
    centred *= unit_scale(np.abs(centred).max(axis=-1, keepdims=True))
    centred -= centred.sum(axis=-1, keepdims=True) / centred.shape[-1]
    spread = np.sqrt((centred * centred).sum(axis=-1, keepdims=True) / centred.shape[-1])
    return centred / np.where(spread > 0, spread, 1)


def unit_queries(values: np.ndarray) -> np.ndarray:
    """Mean 0 and norm 1 along the last axis, so that a dot product is a correlation."""
    queries = z_normalise(values) / np.sqrt(values.shape[-1])
    return np.where(np.abs(queries) > NEGLIGIBLE, queries, 0)


class Windows:
    """The windows of `series` (default: all), leaving out series that have no whole one.

    series  positions in the data, ascending; results have a row for each
    rows    for each position in the data, its row in results, or -1
    total   the number of windows, counting flat and broken ones: a measure of work
    """

    kept_on_workers = True  # with the packs that they have built

    def __init__(
        self,
        signals: Signals,
        length: int,
        series: np.ndarray | None = None,
        longest: int | None = None,
    ) -> None:
        self.signals, self.length = signals, int(length)
        series = np.arange(len(signals)) if series is None else np.sort(series)
        self.series = series[signals.unbroken[series] >= length]
        self.rows = np.full(len(signals), -1)
        self.rows[self.series] = np.arange(len(self.series))
        usual = max(_PIECE_WINDOWS, _PIECE_LENGTHS * self.length)
        self.longest = min(usual, longest or usual)
        sizes = signals.lengths[self.series]
        self.total = int((sizes - length + 1).sum())
        shard = (np.cumsum(sizes) - sizes) // SHARD_SAMPLES
        self._shards = np.split(self.series, np.flatnonzero(np.diff(shard)) + 1)
        self._packs: dict[int, Pack] = {}

    def __len__(self) -> int:
        return len(self.series)

    def __getstate__(self) -> dict[str, Any]:
        # Packs depend on the processor, and are quicker to build than to send.
        return {**self.__dict__, "_packs": {}}

    @property
    def shards(self) -> range:
        return range(len(self._shards))

    def pack(self, shard: int) -> Pack:
        pack = self._packs.get(shard)
        if pack is None:
            pack = pack_series(self.signals, self._shards[shard], self.length, self.longest)
            if shard < KEPT_SHARDS:
                self._packs[shard] = pack
        return pack

    def section(self, shard: int, index: int, count: int) -> "Windows":
        """The series of one shard, with one of `count` parts of its pack."""
        section, pack = self.among(self._shards[shard]), self.pack(shard)
        first, end = (pack.groups * edge // count for edge in (index, index + 1))
        section._packs = {0: pack.between(first, end)}
        return section

    def release(self) -> None:
        """Free the packs. They are built again when needed."""
        self._packs = {}

    def sample(self, count: int, rng: np.random.Generator) -> "Windows":
        """The windows of `count` of these series, drawn at random."""
        if count >= len(self):
            return self
        return self.among(rng.choice(self.series, count, replace=False))

    def among(self, series: np.ndarray) -> "Windows":
        return Windows(self.signals, self.length, series)


def draw_candidates(
    windows: Windows, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The series and starts of up to `count` different candidates, drawn at random."""
    pieces = [(p.series, p.start, p.windows) for p in map(windows.pack, windows.shards)]
    series, start, sizes = (np.concatenate(column).ravel() for column in zip(*pieces, strict=True))
    ends = np.cumsum(sizes)
    drawn = rng.choice(sizes.sum(), min(count, sizes.sum()), replace=False)
    piece = np.searchsorted(ends, drawn, side="right")
    return series[piece], start[piece] + drawn - (ends - sizes)[piece]


def count_candidates(windows: Windows, shard: int) -> int:
    """A unit of work: the whole, varying windows of a shard."""
    return int(windows.pack(shard).windows.sum())


def holds_candidate(signals: Signals, series: int, start: int, length: int) -> bool:
    """Whether the window at `start` is whole and not flat."""
    pack = pack_series(signals, np.array([series]), length, _PIECE_WINDOWS)
    return bool(((pack.start <= start) & (start < pack.start + pack.windows)).any())
