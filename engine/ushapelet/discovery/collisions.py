"""Random masks, collision counts and the paper's order of candidates (Algorithm 1, lines 3-9)."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from ushapelet.compiling import inner_loop, loop
from ushapelet.discovery.sax import sax_words, symbol_count
from ushapelet.distance.windows import Windows
from ushapelet.workers import Workers, within

MASKS = 10
MASKED_SYMBOLS = 3
_THINNING = 31
_KEY, _COUNT, _LAST_SERIES = 0, 1, 2


class Ranked(NamedTuple):
    """Candidates, and the keys that put them in SUSh's order."""

    start: np.ndarray
    series: np.ndarray
    spread: np.ndarray
    filtered: np.ndarray

    def first(self, count: int) -> "Ranked":
        """Those that pass the filter come first; then the lowest spread, series and start."""
        rank = self.spread + self.filtered * (self.spread.max(initial=0) + 1)
        near = np.arange(len(rank))
        if count < len(rank):
            near = np.flatnonzero(rank <= np.partition(rank, count)[count])
        order = near[np.lexsort([column[near] for column in self])[:count]]
        return Ranked(*(column[order] for column in self))


def draw_masks(length: int, rng: np.random.Generator) -> np.ndarray:
    """For each mask, the bits of a word that it keeps."""
    symbols = symbol_count(length)
    hidden = [rng.choice(symbols, min(MASKED_SYMBOLS, symbols - 1), False) for _ in range(MASKS)]
    return ~(3 << 2 * np.array(hidden)).sum(axis=1).astype(np.uint32)


def mean_bounds(series: int) -> tuple[float, float]:
    """Below this mean count a candidate is an outlier, and above it a stop-word."""
    return max(2.0, series / 10), series * 9 / 10


def count_collisions(
    windows: Windows, words: np.ndarray, masks: np.ndarray, workers: Workers
) -> Generator[float, None, tuple[np.ndarray, np.ndarray]]:
    """Mean and spread, over the masks, of the number of series that hold each masked word.

    Yields the share of the work that is done.
    """
    counts, shards = np.zeros((len(masks), len(words)), np.int32), windows.shards
    for done, found in enumerate(workers.stream(_count_in_shard, (windows, words, masks), shards)):
        counts += found
        yield (done + 1) / len(shards)
    # In whole numbers, so that equal spreads stay equal and ties go by series.
    total = counts.sum(axis=0, dtype=np.int64)
    squares = np.einsum("ij,ij->j", counts, counts, dtype=np.int64)
    return total / len(masks), np.sqrt(len(masks) * squares - total**2) / len(masks)


def rank_candidates(
    windows: Windows, count: int, rng: np.random.Generator, workers: Workers, quick: bool = False
) -> Generator[float, None, Ranked]:
    """The first `count` candidates in SUSh's order. Yields the share of the work that is done.

    If `quick`, they are the first among a bounded number of the first shard's.
    """
    masks, (low, high) = draw_masks(windows.length, rng), mean_bounds(len(windows))
    shards = windows.shards[: 1 if quick else None]
    # Neighbours are near copies, and a table of fewer words stays in the processor's cache.
    step = _THINNING if len(shards) < len(windows.shards) else 1
    kept: list[Ranked] = []
    for shard in shards:
        series, start, word = (column[::step].copy() for column in sax_words(windows.pack(shard)))
        counting = count_collisions(windows, word, masks, workers)
        mean, spread = yield from within(counting, shard / len(shards), (shard + 1) / len(shards))
        found = Ranked(start, series, spread, (mean < low) | (mean > high))
        kept = [Ranked(*map(np.concatenate, zip(*kept, found, strict=True))).first(count)]
    return kept[0]


def _count_in_shard(shared: tuple[Windows, np.ndarray, np.ndarray], shard: int) -> np.ndarray:
    windows, words, masks = shared
    present = sax_words(windows.pack(shard))
    counts = np.empty((len(masks), len(words)), np.int32)
    table = np.empty((2 << len(words).bit_length(), 3), np.uint32)
    _count(words, present.word, present.series, masks, table, counts)
    return counts


@inner_loop
def _slot(table: np.ndarray, key: int) -> int:
    """Where `key` is, or belongs. A slot is free while its count is 0."""
    slot = (np.int64(key) * 0x1E3779B97F4A7C15 >> 32) & (len(table) - 1)
    while table[slot, _COUNT] and table[slot, _KEY] != key:
        slot = (slot + 1) & (len(table) - 1)
    return int(slot)


@loop
def _count(
    words: np.ndarray,
    present: np.ndarray,
    series: np.ndarray,
    masks: np.ndarray,
    table: np.ndarray,
    counts: np.ndarray,
) -> None:
    for index in range(len(masks)):
        mask, slots = masks[index], counts[index]
        for slot in range(len(table)):
            table[slot, _COUNT] = table[slot, _LAST_SERIES] = 0
        for k in range(len(words)):
            slots[k] = _slot(table, words[k] & mask)
            table[slots[k], _KEY], table[slots[k], _COUNT] = words[k] & mask, 1
        for k in range(len(present)):
            slot = _slot(table, present[k] & mask)
            if table[slot, _COUNT]:
                table[slot, _COUNT] += table[slot, _LAST_SERIES] != series[k] + 1
                table[slot, _LAST_SERIES] = series[k] + 1
        for k in range(len(words)):
            slots[k] = table[slots[k], _COUNT] - 1
