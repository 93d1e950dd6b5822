"""k-means for a consensus's thousands of small problems, where a library's set-up dominates."""

import numpy as np

from ushapelet.compiling import inner_loop, loop
from ushapelet.distance import vectors as v
from ushapelet.distance.vectors import LANES, aligned

_HEIGHT = 4
_STRIDE = _HEIGHT * LANES
_MOST_ROUNDS = 50


def kmeans(points: np.ndarray, k: int, rng: np.random.Generator, starts: int = 2) -> np.ndarray:
    """Labels from the best of `starts` runs of greedy k-means++ and Lloyd's algorithm."""
    points = np.array(points, np.float32, order="C")
    count, width = points.shape
    padded = -(-count // _STRIDE) * _STRIDE
    columns, work = aligned((width, padded), 0), aligned((4, padded))
    columns[:, :count] = points.T
    runs = []
    for _ in range(starts):
        labels, lots = np.full(count, -1), rng.random((k, 2 + int(np.log(k))))
        centres, sums = np.empty((k, width), np.float32), np.empty((k, width + 1), np.float32)
        runs.append((_run(points, columns, lots, (centres, sums, work), labels), labels))
    return min(runs, key=lambda run: run[0])[1]


@inner_loop
def _offer(
    columns: np.ndarray, centre: np.ndarray, label: int, work: np.ndarray, old: int, new: int
) -> None:
    """Row `new` of `work` becomes the lesser of row `old` and the squared distance to `centre`.

    Where the centre is the nearer, the last row takes its label.
    """
    size = columns.shape[1]
    for first in range(0, size, _STRIDE):
        total = v.constant(0.0, _HEIGHT)
        for axis in range(len(centre)):
            along = v.load(columns, axis * size + first, LANES, _HEIGHT)
            along = v.subtract(along, v.spread(centre, axis, 0, 1))
            total = v.multiply_add(along, along, total)
        best = v.load(work, old * size + first, LANES, _HEIGHT)
        labels = v.load(work, 3 * size + first, LANES, _HEIGHT)
        labels = v.where_greater(best, total, v.constant(float(label), 1), labels)
        v.store(work, 3 * size + first, LANES, labels)
        v.store(work, new * size + first, LANES, v.where_greater(best, total, total, best))


@inner_loop
def _total(values: np.ndarray, count: int) -> float:
    total = 0.0
    for k in range(count):
        total += values[k]
    return total


@inner_loop
def _seed(
    points: np.ndarray, columns: np.ndarray, lots: np.ndarray, centres: np.ndarray, work: np.ndarray
) -> None:
    count, nearest, total = len(points), work[0], 0.0
    for k in range(len(nearest)):
        nearest[k] = np.inf
    for centre in range(len(centres)):
        chosen, least = 0, np.inf
        for lot in lots[centre][: len(lots[centre]) if centre else 1]:
            pick, left = (0, lot * total) if centre else (int(lot * count), 0.0)
            while centre and pick < count - 1 and left >= nearest[pick]:
                left -= nearest[pick]
                pick += 1
            _offer(columns, points[pick], centre, work, 0, 1)
            remaining = _total(work[1], count)
            if remaining < least:
                chosen, least = pick, remaining
        _offer(columns, points[chosen], centre, work, 0, 0)
        total = least
        for axis in range(points.shape[1]):
            centres[centre, axis] = points[chosen, axis]


@loop
def _run(
    points: np.ndarray,
    columns: np.ndarray,
    lots: np.ndarray,
    scratch: tuple[np.ndarray, np.ndarray, np.ndarray],
    labels: np.ndarray,
) -> float:
    centres, sums, work = scratch
    count, width = points.shape
    _seed(points, columns, lots, centres, work)
    for _ in range(_MOST_ROUNDS):
        for k in range(work.shape[1]):
            work[0, k] = np.inf
        for centre in range(len(centres)):
            _offer(columns, centres[centre], centre, work, 0, 0)
            for axis in range(width + 1):
                sums[centre, axis] = 0
        moved = 0
        for k in range(count):
            label = int(work[3, k])
            moved += label != labels[k]
            labels[k] = label
            sums[label, width] += 1
            for axis in range(width):
                sums[label, axis] += points[k, axis]
        if not moved:
            break
        for centre in range(len(centres)):
            for axis in range(width if sums[centre, width] else 0):
                centres[centre, axis] = sums[centre, axis] / sums[centre, width]
    return _total(work[0], count)
