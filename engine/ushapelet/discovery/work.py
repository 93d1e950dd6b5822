"""How much work each stage of a search is, and how the budget is shared.

Work is counted in pairs of windows, at the price that a one-way sweep pays for a pair.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

# What strategy "auto" may spend at effort 1: a few seconds on a laptop.
BUDGET = 1.5e11
# An opening of this much work takes a few hundredths of a second.
OPENING_WORK = 1e9
# Packing a window costs as much as comparing this many pairs.
PACKING_WORK = 500
SUSH_SHARE = 0.01
# A sample must be expected to hold this many series of the smallest side allowed.
_SAMPLED_PER_SIDE = 10
_LARGEST_SAMPLE = 512
_PLACES = 256


class Extent(Protocol):
    """Some series, which have `total` windows of `length`."""

    length: int
    total: int

    def __len__(self) -> int: ...


@dataclass
class Size:
    """The extent of windows that have not been laid out."""

    series: int
    length: int
    total: int

    @classmethod
    def of(cls, sizes: np.ndarray, length: int) -> "Size":
        counts = sizes[sizes >= length] - length + 1
        return cls(len(counts), length, int(counts.sum()))

    def __len__(self) -> int:
        return self.series

    def sample(self, count: int) -> "Size":
        return Size(count, self.length, self.total * count // self.series)


def probe_work(targets: Extent) -> float:
    """The work of one scattered candidate: a sweep's pair is three multiply-adds."""
    return targets.total * targets.length / 3


def sweep_work(targets: Extent) -> float:
    """The work of one swept candidate: its pairs, and for each series a start and a sort."""
    return targets.total + len(targets) * (2 * targets.length / 3 + 40)


def sush_work(windows: Extent) -> float:
    return math.ceil(SUSH_SHARE * windows.total) * probe_work(windows)


def exact_work(windows: Extent) -> float:
    return windows.total * sweep_work(windows)


def sample_size(series: int, balance: float) -> int:
    """How many of the series a race begins on."""
    size = int(min(_LARGEST_SAMPLE, _SAMPLED_PER_SIDE * (balance + 1)))
    return series if series < 2 * size else size


def race_piece(length: int, affordable: float, lanes: int) -> int:
    """The windows in a piece of a race that can afford so many candidates.

    Short pieces spread them over more places, but each pays for its start. One group of `lanes`
    pieces is swept in any case.
    """
    spread = max(2 * length, affordable / _PLACES)
    return int(min(spread, max(length / 2, affordable / lanes)))


def budgets(tracks: Sequence[Extent], effort: float) -> list[float]:
    """Equal shares of the budget. Cheap tracks leave what they do not need to the others."""
    left, shares = BUDGET * effort, [exact_work(track) for track in tracks]
    for served, index in enumerate(sorted(range(len(shares)), key=shares.__getitem__)):
        shares[index] = min(shares[index], left / (len(shares) - served))
        left -= shares[index]
    return shares
