"""Scattered candidates against every window, by float32 dot products."""

from typing import Any, NamedTuple

import numpy as np

from ushapelet.compiling import inner_loop, loop
from ushapelet.distance import vectors as v
from ushapelet.distance.packing import INVERSE_NORM, ROW_MULTIPLE, TERM_STEP, Pack
from ushapelet.distance.vectors import LANES, SORT_LANES, aligned
from ushapelet.distance.windows import FLAT_CORRELATION, Windows, unit_queries

# Two vectors of queries by four windows fit the sixteen registers of AVX2.
_QUERIES = 2 * LANES
_WINDOWS = ROW_MULTIPLE
_PLANE = _WINDOWS * _QUERIES
_TALL = _PLANE // LANES


class Matches(NamedTuple):
    """(series, query) arrays, to the accuracy of float32.

    distance, position  of the closest window
    presence            how much of the series resembles the query: the sum over its windows of
                        the fourth power of any positive correlation
    """

    distance: np.ndarray
    position: np.ndarray
    presence: np.ndarray


def probe(windows: Windows, queries: np.ndarray) -> np.ndarray:
    """(series, query): the best correlation with each query; columns are padded."""
    batches, block = _lay_out(windows, queries)
    for pack in map(windows.pack, windows.shards):
        block[windows.rows[pack.flat_series]] = FLAT_CORRELATION
        _probe(batches, pack, windows.rows, block)
    return block


def probe_distances(windows: Windows, queries: np.ndarray) -> np.ndarray:
    """(query, series): orderlines to the accuracy of float32."""
    return _distances(probe(windows, queries).T[: len(queries)])


def probe_matches(windows: Windows, queries: np.ndarray) -> Matches:
    batches, block = _lay_out(windows, queries)
    found = Matches(block, np.zeros(block.shape, np.int64), np.zeros_like(block))
    scratch = aligned((3, _WINDOWS, _QUERIES))
    for pack in map(windows.pack, windows.shards):
        flat = windows.rows[pack.flat_series]
        block[flat], found.position[flat] = FLAT_CORRELATION, pack.flat_start[:, np.newaxis]
        _probe_matches(batches, pack, windows.rows, scratch, found)
    correlation, position, presence = (plane[:, : len(queries)] for plane in found)
    return Matches(_distances(correlation), position, presence)


def _distances(correlations: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(2 - 2 * correlations, 0))


def _lay_out(windows: Windows, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The queries as (batch, sample, query), and a block for their correlations."""
    batches = -(-len(queries) // _QUERIES)
    padded = np.zeros((batches * _QUERIES, windows.length), np.float32)
    padded[: len(queries)] = unit_queries(queries)
    laid_out = aligned((batches, windows.length, _QUERIES))
    laid_out[:] = padded.reshape(batches, _QUERIES, windows.length).transpose(0, 2, 1)
    return laid_out, aligned((len(windows), -(-len(queries) // SORT_LANES) * SORT_LANES), -1)


@inner_loop
def _correlate(
    queries: np.ndarray, values: np.ndarray, terms: np.ndarray, first: int, lane: int
) -> tuple[Any, Any]:
    """A stack of windows from `first` against each half of a batch."""
    low = high = v.constant(0.0, _WINDOWS)
    for k in range(len(queries)):
        # Were the step a constant, the compiler would hold values for reuse and spill the totals.
        stretch = v.spread(values, (first + k) * LANES + lane, values.shape[1], _WINDOWS)
        low = v.multiply_add(v.load(queries, k * _QUERIES, 0, 1), stretch, low)
        high = v.multiply_add(v.load(queries, k * _QUERIES + LANES, 0, 1), stretch, high)
    inverse = v.spread(terms, first * TERM_STEP + INVERSE_NORM * LANES + lane, TERM_STEP, _WINDOWS)
    return v.multiply(low, inverse), v.multiply(high, inverse)


@loop
def _probe(batches: np.ndarray, pack: Pack, rows: np.ndarray, block: np.ndarray) -> None:
    for group in range(len(pack.windows)):
        values, terms = pack.values[pack.value_rows[group] :], pack.terms[pack.term_rows[group] :]
        for batch in range(len(batches)):
            for lane in range(LANES):
                best = block[rows[pack.series[group, lane]]][batch * _QUERIES :]
                for first in range(0, pack.windows[group, lane], _WINDOWS):
                    low, high = _correlate(batches[batch], values, terms, first, lane)
                    v.store(best, 0, 0, v.fold_maximum(v.load(best, 0, 0, 1), low))
                    v.store(best, LANES, 0, v.fold_maximum(v.load(best, LANES, 0, 1), high))


@inner_loop
def _note(scratch: np.ndarray, half: int, correlation: Any, first: int) -> None:
    best = v.load(scratch, half, _QUERIES, _WINDOWS)
    where = v.load(scratch, _PLANE + half, _QUERIES, _WINDOWS)
    where = v.where_greater(correlation, best, v.constant(float(first), 1), where)
    v.store(scratch, half, _QUERIES, v.maximum(best, correlation))
    v.store(scratch, _PLANE + half, _QUERIES, where)
    square = v.maximum(v.constant(1e-4, 1), correlation)  # above 0, whose powers could be slow
    square = v.multiply(square, square)
    total = v.load(scratch, 2 * _PLANE + half, _QUERIES, _WINDOWS)
    v.store(scratch, 2 * _PLANE + half, _QUERIES, v.multiply_add(square, square, total))


@loop
def _probe_matches(
    batches: np.ndarray, pack: Pack, rows: np.ndarray, scratch: np.ndarray, found: Matches
) -> None:
    """Leaves correlations in `found.distance`."""
    for group in range(len(pack.windows)):
        values, terms = pack.values[pack.value_rows[group] :], pack.terms[pack.term_rows[group] :]
        for batch in range(len(batches)):
            for lane in range(LANES):
                for plane in range(3):
                    v.store(
                        scratch, plane * _PLANE, LANES, v.constant(0.0 if plane else -1.0, _TALL)
                    )
                for first in range(0, pack.windows[group, lane], _WINDOWS):
                    low, high = _correlate(batches[batch], values, terms, first, lane)
                    _note(scratch, 0, low, first)
                    _note(scratch, LANES, high, first)
                row = rows[pack.series[group, lane]]
                for window in range(_WINDOWS):
                    for k in range(_QUERIES):
                        query = batch * _QUERIES + k
                        found.presence[row, query] += scratch[2, window, k]
                        if scratch[0, window, k] > found.distance[row, query]:
                            found.distance[row, query] = scratch[0, window, k]
                            first = pack.start[group, lane] + int(scratch[1, window, k])
                            found.position[row, query] = first + window
