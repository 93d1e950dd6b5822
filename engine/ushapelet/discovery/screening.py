"""Gaps of many candidates in float32, as streams of units of work.

Work is counted in pairs of windows, at the price that a one-way sweep pays for a pair.
"""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ushapelet.discovery.gap import screen_gaps
from ushapelet.distance.mirrors import MirrorStore, merge_mirrors
from ushapelet.distance.packing import Pack
from ushapelet.distance.probe import probe
from ushapelet.distance.sweep import Swept, empty_block, sweep_all, sweep_mirrored
from ushapelet.distance.vectors import LANES, SORT_LANES
from ushapelet.distance.windows import Windows
from ushapelet.workers import Workers

if TYPE_CHECKING:
    from ushapelet.discovery.gpu_gap import GpuScreen

_BLOCK_BYTES = 32 << 20
_MIRROR_BYTES = 320 << 20
# A unit of about a tenth of a second keeps Stop prompt.
_UNIT_WORK = 1.5e9
_SHORTEST_PIECE = 12
_GPU_BLOCK_BYTES = 1 << 30
_GPU_UNIT_WORK = 1e11


class Scored(NamedTuple):
    """Candidates and their gaps."""

    series: np.ndarray
    start: np.ndarray
    gap: np.ndarray

    def take(self, chosen: np.ndarray | slice) -> "Scored":
        return Scored(*(column[chosen] for column in self))

    @classmethod
    def join(cls, parts: Iterable["Scored"]) -> "Scored":
        empty = cls(np.arange(0), np.arange(0), np.empty(0, np.float32))
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))

    def best(self, count: int) -> "Scored":
        """The largest gaps, in order; ties go by series, then start."""
        return self.take(np.lexsort((self.start, self.series, -self.gap))[:count])


def probe_work(targets: Windows) -> float:
    """The work of one scattered candidate: a sweep's pair is three multiply-adds."""
    return targets.total * targets.length / 3


def sweep_work(targets: Windows) -> float:
    """The work of one swept candidate: its pairs, and for each series a start and a sort."""
    return targets.total + len(targets) * (2 * targets.length / 3 + 40)


def probe_gaps(
    targets: Windows, series: np.ndarray, starts: np.ndarray, balance: float, workers: Workers
) -> Iterator[Scored]:
    """Score the given candidates on the series of `targets`."""
    affordable = min(_UNIT_WORK / 8 / probe_work(targets), _BLOCK_BYTES / 4 / len(targets))
    size = 16 * int(np.clip(affordable / 16, 1, 16))
    blocks = ((series[i : i + size], starts[i : i + size]) for i in range(0, len(series), size))
    return workers.stream(_probe_unit, (targets, balance), blocks)


def _probe_unit(shared: tuple[Windows, float], chosen: tuple[np.ndarray, np.ndarray]) -> Scored:
    targets, balance = shared
    series, starts = chosen
    block = probe(targets, targets.signals.cut(series, starts, targets.length))
    own_rows = np.pad(targets.rows[series], (0, -len(series) % SORT_LANES), constant_values=-1)
    scales, floors = np.ones(block.shape[1], np.float32), np.full(len(block), -1, np.float32)
    gaps = screen_gaps(block, scales, floors, own_rows, balance)
    return Scored(series, starts, gaps[: len(series)])


def longest_piece(
    targets: Windows, block_bytes: int = _BLOCK_BYTES, unit_work: float = _UNIT_WORK
) -> int:
    """The most windows of a piece whose sweep over `targets` fits a unit's memory and time."""
    by_memory = block_bytes / (4 * LANES * len(targets))
    by_time = max(unit_work / (LANES * targets.total), 2 * targets.length)
    return max(_SHORTEST_PIECE, int(min(by_memory, by_time)))


def sweep_gaps(
    targets: Windows, groups: Iterable[Pack], balance: float, workers: Workers
) -> Iterator[Scored]:
    """Score every candidate of `groups` on the series of `targets`."""
    if workers.device == "cpu":
        return workers.stream(_sweep_unit, (targets, balance), groups)
    from ushapelet.discovery.gpu_gap import GpuScreen

    most = min(_GPU_BLOCK_BYTES / 4 / len(targets), _GPU_UNIT_WORK / targets.total)
    return workers.stream(_gpu_unit, GpuScreen(targets, balance), _batches(groups, most))


def _batches(groups: Iterable[Pack], most: float) -> Iterator[list[Pack]]:
    """Groups with at most `most` candidates together, or else one at a time."""
    batch, held = list[Pack](), 0
    for group in groups:
        size = int(group.windows.sum())
        if batch and held + size > most:
            yield batch
            batch, held = [], 0
        batch.append(group)
        held += size
    if batch:
        yield batch


def _gpu_unit(screen: "GpuScreen", groups: list[Pack]) -> Scored:
    return Scored(*screen.score(groups))


def _sweep_unit(shared: tuple[Windows, float], group: Pack) -> Scored:
    targets, balance = shared
    return _score(sweep_all(targets, group), balance)


def _score(swept: Swept, balance: float) -> Scored:
    gaps = screen_gaps(swept.block, swept.scales, swept.floors, swept.own_rows, balance)
    return Scored(swept.series, swept.starts, gaps).take(~np.isnan(swept.scales))


def all_gaps(windows: Windows, balance: float, workers: Workers) -> Iterator[tuple[Scored, float]]:
    """Score every candidate on every series. Each result comes with its share of the work."""
    on_gpu = workers.device == "cuda"
    if (
        not on_gpu
        and len(windows.shards) == 1
        and MirrorStore.bytes_for(pack := windows.pack(0)) <= _MIRROR_BYTES
    ):
        later = np.cumsum(pack.windows.sum(axis=1)[::-1])[::-1]
        work = np.diff(pack.term_rows) * later
        yield from zip(_mirrored_gaps(windows, balance, workers), work / work.sum(), strict=True)
        return
    longest = longest_piece(windows, *((_GPU_BLOCK_BYTES, _GPU_UNIT_WORK) if on_gpu else ()))
    sources = Windows(windows.signals, windows.length, windows.series, longest)
    for scored in sweep_gaps(windows, groups_of(sources), balance, workers):
        yield scored, len(scored.gap) / windows.total


def groups_of(sources: Windows, share: float = 1.0) -> Iterator[Pack]:
    """The groups of `sources`, or a share of them that is spread evenly."""
    owed = 1.0
    for shard in sources.shards:
        pack = sources.pack(shard)
        sources.release()
        for index in range(pack.groups):
            if owed >= 1:
                owed -= 1
                yield pack.group(index)
            owed += share


def _mirrored_gaps(windows: Windows, balance: float, workers: Workers) -> Iterator[Scored]:
    """Sweep each pair of groups once, and hold what the later one learns until its turn."""
    pack = windows.pack(0)
    store = MirrorStore(pack)

    def completed() -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        swept = workers.stream(_mirrored_unit, windows, range(pack.groups))
        for index, (block, mirror) in enumerate(swept):
            store.add(index, mirror)
            yield index, block, store.of(index)

    return workers.stream(_merge_unit, (windows, balance), completed())


def _mirrored_unit(windows: Windows, index: int) -> tuple[np.ndarray, np.ndarray]:
    pack = windows.pack(0)
    block = empty_block(pack.group(index), len(windows))
    return block, sweep_mirrored(pack, index, windows.rows, block)


def _merge_unit(shared: tuple[Windows, float], swept: tuple[int, np.ndarray, np.ndarray]) -> Scored:
    windows, balance = shared
    index, block, mirrors = swept
    pack = windows.pack(0)
    merge_mirrors(mirrors, windows.rows[pack.series[:index]], block)
    return _score(Swept.of(windows, pack.group(index), block, pack.flat_series), balance)
