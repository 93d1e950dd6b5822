"""Every candidate of some groups against every window of a pack, one pair of pieces a thread.

A thread holds a strip of the candidates' piece in registers and runs along its target piece.
The threads of a warp share the candidates and take neighbouring lanes, so their loads join up.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import float32, int32, uint64

from ushapelet.distance.gpu.compiling import THREADS, cuda, gpu_loop, inner_gpu_loop
from ushapelet.distance.packing import (
    CENTRED_SUM,
    HALF_CHANGE,
    INVERSE_NORM,
    ROW_MULTIPLE,
    TERM_STEP,
    Pack,
)
from ushapelet.distance.vectors import LANES
from ushapelet.distance.windows import FLAT_CORRELATION, Windows
from ushapelet.runs import spans

# Correlations are whole multiples of 1 / WHOLE, since only integers have an atomic maximum.
WHOLE = 1 << 30
_STRIP = 32
_TAPS = 8
_CHANGE, _SUM, _INVERSE = HALF_CHANGE * LANES, CENTRED_SUM * LANES, INVERSE_NORM * LANES
_TERMS_AT, _VALUES_AT, _WINDOWS, _PLACE = range(4)
_FEWEST_BLOCKS, _MOST_BLOCKS = 128, 2048  # numba warns of fewer
_EDGE_BYTES = 512 << 20


class _Pieces(NamedTuple):
    """Packs end to end on the GPU.

    table  a column for each piece: where its terms and values begin, its number of windows, and
           its place in a block of results
    """

    terms: Any
    values: Any
    table: Any

    @classmethod
    def of(cls, packs: Sequence[Pack], places: np.ndarray) -> "_Pieces":
        windows = np.concatenate([pack.windows for pack in packs])
        terms_at = _beginnings([pack.term_rows for pack in packs], TERM_STEP)
        values_at = _beginnings([pack.value_rows for pack in packs], LANES)
        table = np.vstack([np.stack([terms_at, values_at, windows])[:, windows > 0], places])
        # The last strip of a piece reads past its end, and what it finds there is never used.
        overrun = np.zeros((2 * _STRIP, LANES), np.float32)
        terms = np.concatenate([pack.terms for pack in packs])
        values = np.concatenate([*(pack.values for pack in packs), overrun])
        arrays = (terms.ravel(), values.ravel(), np.ascontiguousarray(table))
        return cls(*map(cuda.to_device, arrays))


def _beginnings(bounds: Sequence[np.ndarray], step: int) -> np.ndarray:
    rows = np.concatenate([np.diff(one) for one in bounds])
    return (np.cumsum(rows) - rows)[:, np.newaxis] * step + np.arange(LANES)


def _of_pieces(packs: Sequence[Pack], field: str) -> np.ndarray:
    return np.concatenate([getattr(pack, field)[pack.windows > 0] for pack in packs])


class Sweeper:
    """The windows of some series, held on the GPU."""

    def __init__(self, targets: Windows) -> None:
        packs = [targets.pack(shard) for shard in targets.shards]
        self._length, self._series = targets.length, len(targets)
        self._targets = _Pieces.of(packs, targets.rows[_of_pieces(packs, "series")])
        floors = np.full(len(targets), -WHOLE, np.int32)
        for pack in packs:
            floors[targets.rows[pack.flat_series]] = FLAT_CORRELATION * WHOLE
        self._floors = cuda.to_device(floors)
        self._edge = int(_of_pieces(packs, "windows").max(initial=0)) + _STRIP
        self._block = self._edges = cuda.device_array(0, np.int32)

    def sweep(self, groups: Sequence[Pack]) -> tuple[np.ndarray, np.ndarray, Any]:
        """The candidates' series and starts, and a (candidate, series) block of correlations.

        The block is flat, stays on the GPU, and is overwritten by the next sweep.
        """
        sizes = _of_pieces(groups, "windows")
        sources = _Pieces.of(groups, np.cumsum(sizes) - sizes)
        series = np.repeat(_of_pieces(groups, "series"), sizes)
        starts = spans(_of_pieces(groups, "start"), sizes)

        pairs = len(sizes) * self._targets.table.shape[1]
        wanted = min(max(pairs // THREADS + 1, _FEWEST_BLOCKS), _MOST_BLOCKS)
        blocks = min(wanted, max(1, _EDGE_BYTES // (4 * THREADS * self._edge)))
        self._edges = room(self._edges, blocks * THREADS * self._edge, np.float32)
        self._block = room(self._block, len(series) * self._series, np.int32)
        _clear[_MOST_BLOCKS, THREADS](self._block, len(series), self._floors)
        _sweep[blocks, THREADS](
            *sources, *self._targets, self._length, self._edges, self._block, self._series
        )
        return series, starts, self._block


def room(array: Any, size: int, dtype: type) -> Any:
    """`array` if it has `size` elements or more, since allocating takes as long as a sweep."""
    return array if array.size >= size else cuda.device_array(size, dtype)


@gpu_loop
def _clear(block: Any, candidates: int, floors: Any) -> None:
    for candidate in range(cuda.blockIdx.x, candidates, cuda.gridDim.x):
        for row in range(cuda.threadIdx.x, len(floors), THREADS):
            block[candidate * len(floors) + row] = floors[row]


@inner_gpu_loop
def _read(array: Any, at: int) -> Any:
    """An unsigned index spares the test for a negative one."""
    return array[uint64(at)]


@inner_gpu_loop
def _slide(query: Any, query_at: int, length: int, values: Any, at: int, out: Any) -> None:
    """Dot products of a piece's first window with a strip of windows."""
    for k in range(_STRIP):
        out[k] = float32(0)
    for first in range(0, length, _TAPS):
        for tap in range(_TAPS):
            weight = float32(0)
            if first + tap < length:
                weight = _read(query, query_at + (first + tap) * LANES)
            for k in range(_STRIP):
                out[k] += weight * _read(values, at + (first + tap + k) * LANES)


@gpu_loop
def _sweep(
    source_terms: Any,
    source_values: Any,
    sources: Any,
    target_terms: Any,
    target_values: Any,
    targets: Any,
    length: int,
    edges: Any,
    block: Any,
    series: int,
) -> None:
    """`edges` holds, for each thread and column, the covariance that enters the next strip."""
    covariance, best = cuda.local.array(_STRIP, float32), cuda.local.array(_STRIP, float32)
    row_change, row_sum = cuda.local.array(_STRIP, float32), cuda.local.array(_STRIP, float32)
    edge = cuda.blockIdx.x * (len(edges) // cuda.gridDim.x // THREADS) * THREADS + cuda.threadIdx.x
    for pair in range(cuda.grid(1), sources.shape[1] * targets.shape[1], cuda.gridsize(1)):
        source, target = pair // targets.shape[1], pair % targets.shape[1]
        height, width = sources[_WINDOWS, source], targets[_WINDOWS, target]
        source_at, target_at = sources[_VALUES_AT, source], targets[_VALUES_AT, target]
        for first in range(0, width, _STRIP):
            at = target_at + first * LANES
            _slide(source_values, source_at, length, target_values, at, covariance)
            for k in range(_STRIP):
                edges[uint64(edge + (first + k) * THREADS)] = covariance[k]

        for top in range(0, height, _STRIP):
            # As on the processor, dot products are fed in from one step up the diagonal.
            at = source_at + (top + 1) * LANES
            _slide(target_values, target_at, length, source_values, at, covariance)
            rows_at = sources[_TERMS_AT, source] + top * TERM_STEP
            for k in range(_STRIP):
                at = rows_at + min(k, height - 1 - top) * TERM_STEP
                row_change[k] = _read(source_terms, at + _CHANGE)
                row_sum[k] = _read(source_terms, at + _SUM)
                best[k] = float32(-np.inf)
            _run_strip(
                (target_terms, targets[_TERMS_AT, target], width),
                (edges, edge),
                row_change,
                row_sum,
                covariance,
                best,
            )
            place = (sources[_PLACE, source] + top) * series + targets[_PLACE, target]
            for k in range(_STRIP):
                if top + k < height:
                    scale = _read(source_terms, rows_at + k * TERM_STEP + _INVERSE) * float32(WHOLE)
                    cuda.atomic.max(block, uint64(place + k * series), int32(best[k] * scale))


@inner_gpu_loop
def _run_strip(
    columns: tuple[Any, int, int],
    above: tuple[Any, int],
    row_change: Any,
    row_sum: Any,
    covariance: Any,
    best: Any,
) -> None:
    terms, terms_at, width = columns
    edges, edge = above
    # All of a batch is loaded before any of it is used, so that the waits overlap.
    batch = cuda.local.array((ROW_MULTIPLE, 4), float32)
    for first in range(0, width, ROW_MULTIPLE):
        for column in range(ROW_MULTIPLE):
            at = terms_at + (first + column) * TERM_STEP
            batch[column, 0] = _read(terms, at + _CHANGE)
            batch[column, 1] = _read(terms, at + _SUM)
            batch[column, 2] = _read(terms, at + _INVERSE)
            batch[column, 3] = _read(edges, edge + (first + column) * THREADS)
        for column in range(ROW_MULTIPLE):
            edges[uint64(edge + (first + column) * THREADS)] = covariance[_STRIP - 1]
            previous = batch[column, 3]
            for k in range(_STRIP):
                moved = previous + row_change[k] * batch[column, 1] + row_sum[k] * batch[column, 0]
                previous, covariance[k] = covariance[k], moved
                best[k] = max(best[k], moved * batch[column, 2])
