"""Evidence that values fall into two groups: a stretch that is nearly empty between two full ones.

The gap score cannot say this, since it is positive for values with no groups at all.
"""

from typing import NamedTuple

import numpy as np

from ushapelet.compiling import inner_loop, loop

SMALLEST_GROUP = 4
# A valley is at most this dense, relative to either side.
_DEPTH = 0.2


class Valley(NamedTuple):
    """`evidence` is a log likelihood ratio against an even density; 0 where there is no valley."""

    evidence: float
    threshold: float
    width: float


def find_valleys(rows: np.ndarray, resolution: float) -> list[Valley]:
    """The clearest valley in each row, ignoring NaN and differences under `resolution`."""
    found = np.zeros((len(rows), 3))
    ordered = np.sort(np.array(rows, float, order="C"), axis=1)
    _find(ordered, (~np.isnan(rows)).sum(axis=1), float(resolution), found)
    return [Valley(*row) for row in found.tolist()]


@inner_loop
def _evidence(side: np.ndarray, inside: int, width: float, resolution: float) -> float:
    """That the middle of `side` is denser than `inside` values in a valley of `width`."""
    trim = len(side) // 8
    count, span = len(side) - 2 * trim - 1, side[len(side) - 1 - trim] - side[trim] + resolution
    if inside * span > _DEPTH * count * width:
        return 0.0
    even = (count + inside) / (span + width)
    return count * np.log(count / span / even) + inside * np.log(inside / width / even)


@loop
def _find(rows: np.ndarray, counts: np.ndarray, resolution: float, found: np.ndarray) -> None:
    for row in range(len(rows)):
        values = rows[row][: counts[row]]
        for low in range(SMALLEST_GROUP, len(values) - SMALLEST_GROUP + 1):
            strays = 0
            while 4 * strays <= min(low, len(values) - low - strays):
                high = low + strays
                width = values[high] - values[low - 1] - resolution
                if width > 0 and len(values) - high >= SMALLEST_GROUP:
                    evidence = _evidence(values[:low], strays + 1, width, resolution)
                    if evidence > found[row, 0]:
                        far = _evidence(values[high:], strays + 1, width, resolution)
                        if min(evidence, far) > found[row, 0]:
                            found[row, 0], found[row, 2] = min(evidence, far), width
                            found[row, 1] = (values[high] + values[low - 1]) / 2
                strays += 1 + strays // 2
