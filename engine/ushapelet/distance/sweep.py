"""Every candidate of a group against every window of a pack, at a cost independent of length.

The candidates' pieces lie in the lanes and run along the columns. The other piece runs down the
rows, a stack of rows at a time, so that covariances move diagonally from register to register.
Results are correlations times the candidate's norm, which is divided out once at the end.
"""

from typing import NamedTuple

import numpy as np

from ushapelet.compiling import inner_loop, loop
from ushapelet.distance import vectors as v
from ushapelet.distance.packing import (
    CENTRED_SUM,
    HALF_CHANGE,
    INVERSE_NORM,
    OVERRUN,
    ROW_MULTIPLE,
    TERM_STEP,
    Pack,
)
from ushapelet.distance.vectors import LANES, aligned
from ushapelet.distance.windows import FLAT_CORRELATION, Windows

_ROWS = ROW_MULTIPLE
# A tile's five vectors a column stay in the first-level cache.
_TILE_COLUMNS = 1280 // LANES
_CHANGE, _SUM, _INVERSE = HALF_CHANGE * LANES, CENTRED_SUM * LANES, INVERSE_NORM * LANES
_NO_MIRROR = np.empty((0, LANES), np.float32)


class Swept(NamedTuple):
    """A (series, candidate) block, and what turns it into correlations.

    scales    per candidate; NaN where a column is padding
    floors    per series: the correlation that its flat windows are worth, or -1
    own_rows  per candidate, the row of its own series, or -1
    """

    series: np.ndarray
    starts: np.ndarray
    block: np.ndarray
    scales: np.ndarray
    floors: np.ndarray
    own_rows: np.ndarray

    @classmethod
    def of(cls, targets: Windows, group: Pack, block: np.ndarray, flat: np.ndarray) -> "Swept":
        floors = np.full(len(targets), -1, np.float32)
        floors[targets.rows[flat]] = FLAT_CORRELATION
        series = np.tile(group.series[0], len(group.terms))
        starts = (np.arange(len(group.terms))[:, np.newaxis] + group.start).ravel()
        scales = group.terms[:, INVERSE_NORM].flatten()
        return cls(series, starts, block, scales, floors, targets.rows[series])

    def with_others(self) -> np.ndarray:
        """Correlations, with -1 in a candidate's own series and in padding."""
        correlations = np.maximum(self.block * self.scales, self.floors[:, np.newaxis])
        own = np.flatnonzero(self.own_rows >= 0)
        correlations[self.own_rows[own], own] = correlations[:, np.isnan(self.scales)] = -1
        return correlations


def empty_block(group: Pack, rows: int) -> np.ndarray:
    """(series, candidate) results before any sweep. Candidates run by window, then lane."""
    return aligned((rows, len(group.terms) * LANES), -np.inf)


def sweep_all(targets: Windows, group: Pack) -> Swept:
    """The best match of each candidate of a group in each target series."""
    block, flat = empty_block(group, len(targets)), []
    for pack in map(targets.pack, targets.shards):
        _sweep(group, pack, 0, pack.groups, targets.rows, block, _NO_MIRROR, _scratch(group, pack))
        flat.append(pack.flat_series)
    return Swept.of(targets, group, block, np.concatenate(flat))


def sweep_mirrored(pack: Pack, index: int, rows: np.ndarray, block: np.ndarray) -> np.ndarray:
    """Sweep a group over itself and the later groups, and return what those learn of it.

    The result has a row for each later candidate, and a column for each piece of this group.
    """
    group = pack.group(index)
    mirror = aligned(((pack.term_rows[-1] - pack.term_rows[index + 1]) * LANES, LANES), -np.inf)
    _sweep(group, pack, index, index + 1, rows, block, mirror, _scratch(group, pack))
    return mirror


def _scratch(group: Pack, targets: Pack) -> np.ndarray:
    widest = max(len(group.terms), targets.windows[:1, 0].sum())
    return aligned((3, (widest + ROW_MULTIPLE + OVERRUN) * LANES), 0)


@inner_loop
def slide_query(
    query: np.ndarray, at: int, step: int, length: int, values: np.ndarray, out: np.ndarray
) -> None:
    """Dot products of one query with the first len(out) / LANES windows of every lane."""
    for first in range(0, len(out), OVERRUN * LANES):
        total = v.constant(0.0, OVERRUN)
        for k in range(length):
            stretch = v.load(values, first + k * LANES, LANES, OVERRUN)
            total = v.multiply_add(v.spread(query, at + k * step, 0, 1), stretch, total)
        v.store(out, first, LANES, total)


@inner_loop
def _slide_lanes(
    queries: np.ndarray, length: int, values: np.ndarray, lane: int, out: np.ndarray
) -> None:
    """Dot products of each lane's first window with the windows of one piece."""
    for first in range(0, len(out), OVERRUN * LANES):
        total = v.constant(0.0, OVERRUN)
        for k in range(length):
            # A step unknown to the compiler stops it from hoarding values and spilling totals.
            stretch = v.spread(values, first + k * LANES + lane, values.shape[1], OVERRUN)
            total = v.multiply_add(v.load(queries, k * LANES, 0, 1), stretch, total)
        v.store(out, first, LANES, total)


@inner_loop
def _tile(
    columns: np.ndarray,
    piece: np.ndarray,
    lane: int,
    edges: tuple[np.ndarray, np.ndarray, np.ndarray],
    best: np.ndarray,
    mirror: np.ndarray | None,
) -> None:
    """Covariances enter from `above` and `left`, and are left there for the next rows and tile."""
    above, left, held = edges
    for row in range(0, len(piece), _ROWS):
        at, mirror_at = row * TERM_STEP + lane, (row * LANES + lane) * LANES
        row_change = v.spread(piece, at + _CHANGE, TERM_STEP, _ROWS)
        # Held in memory, these are operands of the arithmetic and take no registers.
        v.store(held, 0, LANES, v.spread(piece, at + _SUM, TERM_STEP, _ROWS))
        v.store(held, _ROWS * LANES, LANES, v.spread(piece, at + _INVERSE, TERM_STEP, _ROWS))
        covariance = v.load(left, row * LANES, LANES, _ROWS)
        row_best = v.constant(-np.inf, _ROWS)
        for column in range(len(columns)):
            term, place = column * TERM_STEP, column * LANES
            entering = v.load(above, place, 0, 1)
            v.store(above, place, 0, v.bottom(covariance))
            covariance = v.push(entering, covariance)
            row_sum = v.load(held, 0, LANES, _ROWS)
            covariance = v.multiply_add(row_change, v.load(columns, term + _SUM, 0, 1), covariance)
            covariance = v.multiply_add(row_sum, v.load(columns, term + _CHANGE, 0, 1), covariance)
            scaled = v.multiply(covariance, v.load(held, _ROWS * LANES, LANES, _ROWS))
            v.store(best, place, 0, v.fold_maximum(v.load(best, place, 0, 1), scaled))
            if mirror is not None:
                scaled = v.multiply(covariance, v.load(columns, term + _INVERSE, 0, 1))
                row_best = v.maximum(row_best, scaled)
        v.store(left, row * LANES, LANES, covariance)
        if mirror is not None:
            earlier = v.load(mirror, mirror_at, LANES * LANES, _ROWS)
            v.store(mirror, mirror_at, LANES * LANES, v.maximum(earlier, row_best))


@loop
def _sweep(
    group: Pack,
    targets: Pack,
    first_target: int,
    first_mirrored: int,
    rows: np.ndarray,
    block: np.ndarray,
    mirror: np.ndarray,
    scratch: np.ndarray,
) -> None:
    width, length = group.windows[0, 0], group.length
    tiles = (width + _TILE_COLUMNS - 1) // _TILE_COLUMNS
    above, left, held = scratch[0], scratch[1], scratch[2]
    for target in range(first_target, len(targets.windows)):
        values, top = targets.values[targets.value_rows[target] :], targets.term_rows[target]
        for lane in range(LANES):
            height = targets.windows[target, lane]
            if height == 0:
                break
            slide_query(values, lane, LANES, length, group.values, above[: width * LANES])
            _slide_lanes(group.values, length, values, lane, left[: height * LANES])
            piece = targets.terms[top : top + height]
            for tile in range(tiles):
                low, high = width * tile // tiles, width * (tile + 1) // tiles
                columns = group.terms[low:high]
                best = block[rows[targets.series[target, lane]]][low * LANES :]
                # The first terms of a piece are 0, so the dot products pass into row and column
                # 0 unchanged if they are fed in from one step up the diagonal.
                edges = (above[low * LANES :], left[LANES:], held)
                if target < first_mirrored:
                    _tile(columns, piece, lane, edges, best, None)
                else:
                    mirrored = mirror[(top - targets.term_rows[first_mirrored]) * LANES :]
                    _tile(columns, piece, lane, edges, best, mirrored)
