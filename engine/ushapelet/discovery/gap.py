"""The gap score (equation 1 and Algorithm 2): of one orderline exactly, and of many at speed."""

from typing import Any

import numpy as np

from ushapelet.compiling import inner_loop, loop
from ushapelet.discovery.results import Cut
from ushapelet.distance import vectors as v
from ushapelet.distance.matching import SAME_DISTANCE
from ushapelet.distance.vectors import LANES, SORT_HEIGHT, SORT_LANES, aligned

SMALLEST_SIDE = 2
# Screened distances are sorted as int16, in steps of 1 / STEPS.
STEPS = 16_000
# float32 cannot tell a smaller distance from 0, and must not cut between such distances.
ZERO = 0.002


def smallest_side(count: int, balance: float) -> int:
    """The fewest of `count` series that a side may hold: 1/r < size(A)/size(B) < r."""
    return max(SMALLEST_SIDE, int(count / (balance + 1)) + 1)


def best_cut(orderline: np.ndarray, balance: float) -> Cut | None:
    """The balanced cut with the largest gap, halfway between two distinct distances."""
    distances = np.sort(orderline[~np.isnan(orderline)])
    count = len(distances)
    least = smallest_side(count, balance)
    sizes = np.arange(least, count - least + 1)
    sizes = sizes[distances[sizes] - distances[sizes - 1] > SAME_DISTANCE]
    if not len(sizes):
        return None
    near_mean, near_std = _leading_moments(distances, sizes)
    far_mean, far_std = _leading_moments(distances[::-1], count - sizes)
    gaps = far_mean - far_std - near_mean - near_std
    best = np.argmax(gaps >= gaps.max() - SAME_DISTANCE)
    threshold = (distances[sizes[best] - 1] + distances[sizes[best]]) / 2
    sides = (near_mean[best], near_std[best], far_mean[best], far_std[best])
    return Cut(float(gaps[best]), float(threshold), *map(float, sides))


def _leading_moments(values: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    shifted = values - values[0]
    mean = np.cumsum(shifted)[sizes - 1] / sizes
    variance = np.cumsum(shifted**2)[sizes - 1] / sizes - mean**2
    return mean + values[0], np.sqrt(np.maximum(variance, 0))


def screen_gaps(
    block: np.ndarray, scales: np.ndarray, floors: np.ndarray, own_rows: np.ndarray, balance: float
) -> np.ndarray:
    """The gap of each column of a (series, candidate) block; -inf where no cut is balanced.

    A correlation is the larger of `block * scales[candidate]` and `floors[series]`. The distance
    in a candidate's own row (-1 for none) is 0. Columns come in multiples of SORT_LANES.
    """
    gaps = np.empty(block.shape[1], np.float32)
    scratch = (aligned((len(block), SORT_LANES), dtype=np.int16), aligned((len(block), SORT_LANES)))
    _screen(block, scales, floors, own_rows, smallest_side(len(block), balance), scratch, gaps)
    return gaps


@inner_loop
def _sort_columns(rows: np.ndarray) -> None:
    """Batcher's merge exchange: the same comparisons for any input, so columns sort at once."""
    count, top = len(rows), 1
    while 2 * top < count:
        top *= 2
    run = top
    while run:
        limit, offset, reach = top, 0, run
        while True:
            low, done = offset, 0
            while low + reach < count:
                v.order_sort_rows(rows, low, low + reach)
                done += 1
                low = offset + done + (done & -run)  # take a run, skip a run
            if limit == run:
                break
            reach, limit, offset = limit - run, limit // 2, run
        run //= 2


@inner_loop
def _include(distance: Any, count: int, mean: Any, squares: Any) -> tuple[Any, Any]:
    """Welford's update, which float32 can afford where a sum of squares would cancel."""
    deviation = v.subtract(distance, mean)
    mean = v.multiply_add(deviation, v.constant(1 / count, 1), mean)
    return mean, v.multiply_add(deviation, v.subtract(distance, mean), squares)


@inner_loop
def _scan_cuts(rows: np.ndarray, least: int, far_edges: np.ndarray) -> Any:
    count = len(rows)
    mean = squares = v.constant(0.0, SORT_HEIGHT)
    for size in range(1, count - least + 1):
        mean, squares = _include(v.load_sort_row(rows, count - size), size, mean, squares)
        if size >= least:
            std = v.square_root(v.multiply(squares, v.constant(1 / size, 1)))
            v.store(far_edges, (count - size) * SORT_LANES, LANES, v.subtract(mean, std))
    mean = squares = v.constant(0.0, SORT_HEIGHT)
    best = v.constant(-np.inf, SORT_HEIGHT)
    for size in range(1, count - least + 1):
        last = v.load_sort_row(rows, size - 1)
        mean, squares = _include(last, size, mean, squares)
        if size >= least:
            std = v.square_root(v.multiply(squares, v.constant(1 / size, 1)))
            far_edge = v.load(far_edges, size * SORT_LANES, LANES, SORT_HEIGHT)
            better = v.maximum(best, v.subtract(far_edge, v.add(mean, std)))
            best = v.where_greater(v.load_sort_row(rows, size), last, better, best)
    return v.multiply(best, v.constant(1 / STEPS, 1))


@loop
def _screen(
    block: np.ndarray,
    scales: np.ndarray,
    floors: np.ndarray,
    own_rows: np.ndarray,
    least: int,
    scratch: tuple[np.ndarray, np.ndarray],
    gaps: np.ndarray,
) -> None:
    rows, far_edges = scratch
    unit, zero = 2.0 * STEPS * STEPS, v.constant(0.0, 1)
    for first in range(0, len(gaps), SORT_LANES):
        scale = v.load(scales, first, LANES, SORT_HEIGHT)
        for row in range(len(block)):
            found = v.load(block, row * len(gaps) + first, LANES, SORT_HEIGHT)
            correlation = v.maximum(v.spread(floors, row, 0, 1), v.multiply(found, scale))
            squared = v.multiply_add(correlation, v.constant(-unit, 1), v.constant(unit, 1))
            distance = v.add(v.square_root(squared), v.constant(0.5, 1))
            distance = v.where_greater(distance, v.constant(ZERO * STEPS, 1), distance, zero)
            v.store_sort_row(rows, row, distance)
        for k in range(SORT_LANES):
            if own_rows[first + k] >= 0:
                rows[own_rows[first + k], k] = 0
        _sort_columns(rows)
        v.store(gaps, first, LANES, _scan_cuts(rows, least, far_edges))
