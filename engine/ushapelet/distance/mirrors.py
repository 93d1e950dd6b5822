"""What sweeping one group tells of the later groups, held until their turn."""

import numpy as np

from ushapelet.compiling import loop
from ushapelet.distance import vectors as v
from ushapelet.distance.packing import Pack
from ushapelet.distance.vectors import LANES, aligned


class MirrorStore:
    """For each group of a pack: an (earlier group, candidate, lane) array."""

    def __init__(self, pack: Pack) -> None:
        self._sizes = np.diff(pack.term_rows) * LANES
        self._firsts = np.cumsum(np.append(0, self._sizes * np.arange(pack.groups)))
        self._held = aligned((self._firsts[-1], LANES))

    @staticmethod
    def bytes_for(pack: Pack) -> int:
        return int(np.diff(pack.term_rows) @ np.arange(pack.groups)) * LANES * LANES * 4

    def add(self, index: int, mirror: np.ndarray) -> None:
        _distribute(mirror, index, self._sizes, self._firsts, self._held)

    def of(self, index: int) -> np.ndarray:
        """Complete once every earlier group has been added."""
        held = self._held[self._firsts[index] : self._firsts[index + 1]]
        return held.reshape(index, self._sizes[index], LANES)


@loop
def _distribute(
    mirror: np.ndarray, index: int, sizes: np.ndarray, firsts: np.ndarray, held: np.ndarray
) -> None:
    done = 0
    for group in range(index + 1, len(sizes)):
        first = firsts[group] + index * sizes[group]
        for k in range(sizes[group]):
            v.store(held, (first + k) * LANES, 0, v.load(mirror, (done + k) * LANES, 0, 1))
        done += sizes[group]


@loop
def merge_mirrors(mirrors: np.ndarray, rows: np.ndarray, block: np.ndarray) -> None:
    """Raise a block by (earlier group, candidate, lane) results; `rows` is (group, lane)."""
    for group in range(len(mirrors)):
        mirror = mirrors[group]
        for first in range(0, len(mirror), 512):
            part = mirror[first : first + 512]
            for lane in range(LANES):
                best = block[rows[group, lane]][first:]
                for k in range(len(part)):
                    best[k] = max(best[k], part[k, lane])
