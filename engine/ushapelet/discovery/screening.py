"""Gaps of many candidates in float32, as streams of units of work."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle, product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ushapelet.discovery.gap import screen_gaps
from ushapelet.discovery.work import PACKING_WORK, probe_work, sweep_work
from ushapelet.distance.mirrors import MirrorStore, merge_mirrors
from ushapelet.distance.packing import Pack
from ushapelet.distance.probe import probe
from ushapelet.distance.sweep import Swept, empty_block, sweep_all, sweep_mirrored
from ushapelet.distance.vectors import LANES, SORT_LANES, aligned
from ushapelet.distance.windows import Windows
from ushapelet.workers import Workers

if TYPE_CHECKING:
    from ushapelet.discovery.gpu_gap import GpuScreen


class _Limits(NamedTuple):
    """What a device allows the block and the work of a unit, and the store of a mirrored sweep."""

    block_bytes: int
    unit_work: float
    mirror_bytes: int


# A unit of about a tenth of a second keeps Stop prompt.
LIMITS = {"cpu": _Limits(32 << 20, 1.5e9, 320 << 20), "cuda": _Limits(1 << 30, 1e11, -1)}
# Less work than this is hardly worth a hand-over, and more than that is done in sections.
_SMALL_UNIT_WORK, _LONGEST_UNIT_WORK = 2e8, 4e9
_SHORTEST_PIECE = 12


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


# Gaps as they become known, each time with how many candidates' worth of work was done.
Gaps = Iterator[tuple[Scored, float]]
_Compare = Callable[[Windows, Any], Swept]


def probe_gaps(
    targets: Windows, series: np.ndarray, starts: np.ndarray, balance: float, workers: Workers
) -> Gaps:
    """Score the given candidates on the series of `targets`."""
    work = probe_work(targets)
    affordable = min(_SMALL_UNIT_WORK / work, LIMITS["cpu"].block_bytes / 4 / len(targets))
    size = SORT_LANES * int(np.clip(affordable / SORT_LANES, 1, 8))
    batches = ([(series[i : i + size], starts[i : i + size])] for i in range(0, len(series), size))
    work = size * work + PACKING_WORK * targets.total  # the first unit may have to pack them
    return _gaps(_probe_all, targets, batches, work, balance, workers)


def _probe_all(targets: Windows, chosen: tuple[np.ndarray, np.ndarray]) -> Swept:
    block = probe(targets, targets.signals.cut(*chosen, targets.length))
    series, starts = (np.resize(column, block.shape[1]) for column in chosen)
    scales, floors = np.ones(len(series), np.float32), np.full(len(block), -1, np.float32)
    scales[len(chosen[0]) :] = np.nan
    return Swept(series, starts, block, scales, floors, targets.rows[series])


def longest_piece(targets: Windows, device: str = "cpu") -> int:
    """The most windows of a piece whose sweep over `targets` fits a unit's memory and time."""
    by_memory = LIMITS[device].block_bytes / (4 * LANES * len(targets))
    by_time = max(LIMITS[device].unit_work / (LANES * targets.total), 2 * targets.length)
    return max(_SHORTEST_PIECE, int(min(by_memory, by_time)))


def sweep_gaps(
    targets: Windows, sources: Windows, share: float, balance: float, workers: Workers
) -> Gaps:
    """Score a share of the candidates of `sources` on the series of `targets`."""
    groups, limits = groups_of(sources, share), LIMITS[workers.device]
    most = limits.block_bytes / 4 / len(targets)
    if workers.device == "cuda":
        from ushapelet.discovery.gpu_gap import GpuScreen

        batches = _batches(groups, min(most, limits.unit_work / targets.total))
        return _counted(workers.stream(_gpu_unit, GpuScreen(targets, balance), batches))
    batches = _batches(groups, min(most, _SMALL_UNIT_WORK / sweep_work(targets)))
    piece = min(sources.longest, int(sources.signals.unbroken[sources.series].max()))
    return _gaps(sweep_all, targets, batches, LANES * piece * sweep_work(targets), balance, workers)


def _gaps(
    compare: _Compare,
    targets: Windows,
    batches: Iterable[list[Any]],
    work: float,
    balance: float,
    workers: Workers,
) -> Gaps:
    """A unit is a batch or, if one comparison is this much `work`, a section of one.

    On a cluster, sections' results would take longer to send than to compute.
    """
    if work <= _LONGEST_UNIT_WORK or workers.remote:
        yield from _counted(workers.stream(_batch_unit, (compare, targets, balance), batches))
        return
    count = math.ceil(work / LIMITS["cpu"].unit_work / len(targets.shards))
    sections = list(product(targets.shards, range(count), [count]))
    blocks = ((one, section) for batch in batches for one in batch for section in sections)
    results = workers.stream(_section_unit, (compare, targets), blocks)
    for section, (rows, part) in zip(cycle(sections), results):
        if section == sections[0]:
            block = aligned((len(targets), len(part.series)), -np.inf)
            floors = np.empty(len(targets), np.float32)
        block[rows], floors[rows] = np.maximum(block[rows], part.block), part.floors
        whole = part._replace(block=block, floors=floors, own_rows=targets.rows[part.series])
        scored = _score(whole, balance) if section == sections[-1] else Scored.join([])
        yield scored, np.count_nonzero(~np.isnan(part.scales)) / len(sections)


def _counted(results: Iterable[Scored]) -> Gaps:
    return ((scored, len(scored.gap)) for scored in results)


def _batch_unit(shared: tuple[_Compare, Windows, float], batch: list[Any]) -> Scored:
    compare, targets, balance = shared
    return Scored.join(_score(compare(targets, one), balance) for one in batch)


def _section_unit(
    shared: tuple[_Compare, Windows], block: tuple[Any, tuple[int, int, int]]
) -> tuple[np.ndarray, Swept]:
    (compare, targets), (candidates, place) = shared, block
    section = targets.section(*place)
    return targets.rows[section.series], compare(section, candidates)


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


def _score(swept: Swept, balance: float) -> Scored:
    gaps = screen_gaps(swept.block, swept.scales, swept.floors, swept.own_rows, balance)
    return Scored(swept.series, swept.starts, gaps).take(~np.isnan(swept.scales))


def all_gaps(windows: Windows, balance: float, workers: Workers) -> Iterator[tuple[Scored, float]]:
    """Score every candidate on every series. Each result comes with its share of the work."""
    room = LIMITS[workers.device].mirror_bytes
    if len(windows.shards) == 1 and MirrorStore.bytes_for(pack := windows.pack(0)) <= room:
        later = np.cumsum(pack.windows.sum(axis=1)[::-1])[::-1]
        work = np.diff(pack.term_rows) * later
        yield from zip(_mirrored_gaps(windows, balance, workers), work / work.sum(), strict=True)
        return
    longest = longest_piece(windows, workers.device)
    sources = Windows(windows.signals, windows.length, windows.series, longest)
    for scored, count in sweep_gaps(windows, sources, 1.0, balance, workers):
        yield scored, count / windows.total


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
