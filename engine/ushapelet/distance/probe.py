"""Scattered candidates against every window, by float32 dot products."""

import numpy as np

from ushapelet.compiling import loop
from ushapelet.distance import vectors as v
from ushapelet.distance.packing import INVERSE_NORM, ROW_MULTIPLE, TERM_STEP, Pack
from ushapelet.distance.vectors import LANES, SORT_LANES, aligned
from ushapelet.distance.windows import FLAT_CORRELATION, Windows, unit_queries

# Two vectors of queries by four windows fit the sixteen registers of AVX2.
_QUERIES = 2 * LANES
_WINDOWS = ROW_MULTIPLE


def probe(windows: Windows, queries: np.ndarray) -> np.ndarray:
    """(series, query): the best correlation with each query; columns are padded."""
    count = -(-len(queries) // SORT_LANES) * SORT_LANES
    batches = -(-len(queries) // _QUERIES)
    padded = np.zeros((batches * _QUERIES, windows.length), np.float32)
    padded[: len(queries)] = unit_queries(queries)
    laid_out = aligned((batches, windows.length, _QUERIES))
    laid_out[:] = padded.reshape(batches, _QUERIES, -1).transpose(0, 2, 1)
    block = aligned((len(windows), count), -1)
    for shard in windows.shards:
        pack = windows.pack(shard)
        block[windows.rows[pack.flat_series]] = FLAT_CORRELATION
        _probe(laid_out, pack, windows.rows, block)
    return block


def probe_distances(windows: Windows, queries: np.ndarray) -> np.ndarray:
    """(query, series): orderlines to the accuracy of float32."""
    return np.sqrt(np.maximum(2 - 2 * probe(windows, queries).T[: len(queries)], 0))


@loop
def _probe(batches: np.ndarray, pack: Pack, rows: np.ndarray, block: np.ndarray) -> None:
    # Were the step a constant, the compiler would hold values for reuse and spill the totals.
    step = pack.values.shape[1]
    for group in range(len(pack.windows)):
        values, terms = pack.values[pack.value_rows[group] :], pack.terms[pack.term_rows[group] :]
        for batch in range(len(batches)):
            queries = batches[batch]
            for lane in range(LANES):
                best = block[rows[pack.series[group, lane]]][batch * _QUERIES :]
                for first in range(0, pack.windows[group, lane], _WINDOWS):
                    low = high = v.constant(0.0, _WINDOWS)
                    for k in range(pack.length):
                        stretch = v.spread(values, (first + k) * LANES + lane, step, _WINDOWS)
                        at = k * _QUERIES
                        low = v.multiply_add(v.load(queries, at, 0, 1), stretch, low)
                        high = v.multiply_add(v.load(queries, at + LANES, 0, 1), stretch, high)
                    at = first * TERM_STEP + INVERSE_NORM * LANES + lane
                    inverse = v.spread(terms, at, TERM_STEP, _WINDOWS)
                    low, high = v.multiply(low, inverse), v.multiply(high, inverse)
                    v.store(best, 0, 0, v.fold_maximum(v.load(best, 0, 0, 1), low))
                    v.store(best, LANES, 0, v.fold_maximum(v.load(best, LANES, 0, 1), high))
