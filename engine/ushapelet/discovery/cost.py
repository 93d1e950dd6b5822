"""The time and memory of a search, from the work that its plan counts."""

from typing import Any

from ushapelet.costs import Need
from ushapelet.dataset import Dataset
from ushapelet.discovery import work
from ushapelet.discovery.lengths import SHORTEST_WINDOW, Length, ladder, require_room
from ushapelet.discovery.screening import LIMITS
from ushapelet.discovery.settings import SearchSettings
from ushapelet.distance.vectors import LANES, SORT_LANES
from ushapelet.distance.windows import KEPT_SHARDS, SHARD_SAMPLES

# Seconds for a pair of windows that is swept, and for its worth of probing.
_SWEEP, _PROBE = 8e-11, 4e-11
# Seconds for a window that is packed, that meets a shard's words, and for a track's overheads.
_PACK, _COLLIDE, _TRACK = 1.5e-8, 2e-7, 0.01
# A track's verifications cost as much as this many scattered candidates.
_VERIFYING = 30
_MIRRORED = 0.8
_PACKING_BYTES = 40


def need_of_call(
    data: Dataset, length: Length, strategy: str, balance: float, effort: float, **_: Any
) -> Need:
    return search_need(data, SearchSettings.check(data, length, strategy, balance, effort, 0))


def search_need(data: Dataset, settings: SearchSettings) -> Need:
    require_room(SHORTEST_WINDOW, data.lengths, "samples")
    lengths, samples = settings.lengths or ladder(data.lengths), int(data.lengths.sum())
    tracks = [work.Size.of(data.lengths, length) for length in lengths] * len(data.channels)
    parallel = mirrored = 0.0
    for track, budget in zip(tracks, work.budgets(tracks, settings.effort), strict=True):
        seconds, exact = _track_seconds(track, samples, budget, settings)
        parallel += seconds
        store = 2 * len(track) * track.total  # a float for each candidate and half the series
        if exact and samples <= SHARD_SAMPLES and store <= LIMITS["cpu"].mirror_bytes:
            mirrored = max(mirrored, store)
    held = kept_bytes(data, lengths[0]) + mirrored + len(data) * (300 + 50 * len(tracks))
    serial = len(tracks) * (_TRACK + 1e-6 * len(data))
    return Need(serial, parallel, held, _PACKING_BYTES * min(samples, _shard(data)))


def kept_bytes(data: Dataset, length: int = 1) -> float:
    """Of the packs of one channel: a float for each sample, and three for each window."""
    samples = int(data.lengths.sum())
    kept = min(1, KEPT_SHARDS * _shard(data) / samples)
    return kept * (4 * samples + 12 * work.Size.of(data.lengths, length).total)


def _shard(data: Dataset) -> int:
    return max(SHARD_SAMPLES, int(data.lengths.mean()))


def _track_seconds(
    track: work.Size, samples: int, budget: float, settings: SearchSettings
) -> tuple[float, bool]:
    """With whether every candidate is scored."""
    shards, strategy = -(-samples // SHARD_SAMPLES), settings.strategy
    seconds = _PACK * samples + _VERIFYING * _PROBE * (work.probe_work(track) + 8 * track.total)
    if strategy == "sush":
        return seconds + _PROBE * work.sush_work(track) + _COLLIDE * track.total * shards, False
    sample = track.sample(work.sample_size(len(track), settings.balance))
    if strategy == "auto":
        opening = min(work.sush_work(track), work.OPENING_WORK)
        seconds += _PROBE * max(opening, SORT_LANES * work.probe_work(sample))
        seconds += _PACK * samples + _COLLIDE * min(sample.total, SHARD_SAMPLES)
    if strategy == "exact" or budget == work.exact_work(track):
        return seconds + _SWEEP * work.exact_work(track) * (_MIRRORED if shards == 1 else 1), True
    # A race sweeps one group at least, and a race on a sample ends with a batch on all series.
    piece = min(work.race_piece(track.length, 0, LANES), track.total / len(track))
    seconds += _SWEEP * max(budget, LANES * piece * work.sweep_work(sample))
    return seconds + _PROBE * SORT_LANES * work.probe_work(track) * (
        len(sample) < len(track)
    ), False
