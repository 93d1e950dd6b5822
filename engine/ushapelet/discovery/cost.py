"""The time and memory of a search, from the work that its plan counts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ushapelet.costs import Need
from ushapelet.dataset import Dataset
from ushapelet.discovery import work
from ushapelet.discovery.lengths import SHORTEST_WINDOW, ladder, require_room
from ushapelet.discovery.settings import SearchSettings
from ushapelet.distance.vectors import LANES, SORT_LANES
from ushapelet.distance.windows import KEPT_SHARDS, SHARD_SAMPLES

# Seconds for a pair of windows that is swept, and for its worth of probing.
_SWEEP, _PROBE = 8e-11, 4e-11
# Seconds for a window that is packed, that meets a shard's words, and for a track's overheads.
_PACK, _COLLIDE, _TRACK = 1.5e-8, 2e-7, 0.01
_VERIFIED = 10
_PACKED_BYTES, _PACKING_BYTES = 16, 60
_MIRROR_BYTES = 320 << 20


@dataclass
class _Extent:
    series: int
    length: int
    total: int

    def __len__(self) -> int:
        return self.series

    def sample(self, balance: float) -> "_Extent":
        size = work.sample_size(self.series, balance)
        return _Extent(size, self.length, self.total * size // self.series)


def need_of_call(
    data: Dataset, length: Any, strategy: str, balance: float, effort: float, **_: Any
) -> Need:
    return search_need(data, SearchSettings.check(data, length, strategy, balance, effort, 0))


def search_need(data: Dataset, settings: SearchSettings) -> Need:
    require_room(SHORTEST_WINDOW, data.lengths, "samples")
    sizes, counts = np.unique(data.lengths, return_counts=True)
    tracks = len(data.channels) * [
        _Extent(int(counts @ (sizes >= n)), n, int(counts @ np.maximum(sizes - n + 1, 0)))
        for n in settings.lengths or ladder(data.lengths)
    ]
    samples = int(sizes @ counts)
    shards = -(-samples // SHARD_SAMPLES)
    shares = work.budgets(tracks, settings.effort)
    proven = [
        settings.strategy == "exact" or (settings.strategy == "auto" and share == whole)
        for whole, share in zip(map(work.exact_work, tracks), shares, strict=True)
    ]
    parallel = 0.0
    for track, share, exact in zip(tracks, shares, proven, strict=True):
        probed = (1 + _VERIFIED) * 3 * (work.probe_work(track) + 8 * track.total)
        swept, packed, hashed = 0.0, samples, track.total * shards
        if settings.strategy == "sush":
            probed += work.sush_work(track)
        elif settings.strategy == "auto":
            sample = track.sample(settings.balance)
            opening = min(work.sush_work(track), work.OPENING_WORK)
            probed += max(opening, SORT_LANES * work.probe_work(sample))
            packed, hashed = 2 * samples, min(sample.total, SHARD_SAMPLES)
        else:
            hashed = 0
        if exact:
            swept = work.exact_work(track) / (1.5 if shards == 1 else 1)
        elif settings.strategy == "auto":
            # A race sweeps one group at least, and ends with a batch on all the series.
            piece = min(2 * track.length, track.total / len(track))
            swept = max(share, LANES * piece * work.sweep_work(sample))
            probed += SORT_LANES * work.probe_work(track) * (len(sample) < len(track))
        parallel += _SWEEP * swept + _PROBE * probed + _PACK * packed + _COLLIDE * hashed

    shard = max(min(samples, SHARD_SAMPLES), int(sizes[-1]))
    held = _PACKED_BYTES * min(samples, KEPT_SHARDS * shard)
    held += len(data) * (300 + 50 * len(tracks))  # orderlines and positions
    if shards == 1 and any(proven):  # a float for each candidate and half the series
        held += min(_MIRROR_BYTES, 2 * len(data) * max(track.total for track in tracks))
    serial = len(tracks) * (_TRACK + 1e-6 * len(data))
    return Need(serial, parallel, held, _PACKING_BYTES * shard)
