"""The float64 distance from a query to each series, and where it matches: all that is reported."""

import numpy as np

from ushapelet.compiling import inner_loop, loop, summing_loop
from ushapelet.distance import vectors as v
from ushapelet.distance.packing import INVERSE_NORM, OVERRUN, TERM_STEP, Pack
from ushapelet.distance.signals import Samples, sample_at
from ushapelet.distance.statistics import moments
from ushapelet.distance.sweep import slide_query
from ushapelet.distance.vectors import LANES, aligned
from ushapelet.distance.windows import Windows, unit_queries
from ushapelet.workers import Workers

# Distances closer than this are equal.
SAME_DISTANCE = 1e-9
# Several times the error of a float32 correlation within a piece.
_SCREEN_MARGIN = 2e-4


def match(
    windows: Windows, query: np.ndarray, workers: Workers | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The orderline of a query (definition 3) and the start of each closest window.

    Both have an entry for every series of the data: NaN and -1 for those not in `windows`.
    """
    distances, positions = np.full(len(windows.signals), np.nan), np.full(len(windows.signals), -1)
    shared = (windows, unit_queries(query))
    if workers is None or len(windows.shards) == 1:  # one shard is not worth the hand-over
        parts = [_match_shard(shared, shard) for shard in windows.shards]
    else:
        parts = list(workers.stream(_match_shard, shared, windows.shards))
    for series, distance, position in parts:
        distances[series], positions[series] = distance, position
    return distances, positions


def _match_shard(shared: tuple[Windows, np.ndarray], shard: int) -> tuple[np.ndarray, ...]:
    windows, query = shared
    pack, signals = windows.pack(shard), windows.signals
    distances, positions = np.full(len(signals), np.inf), np.full(len(signals), -1)
    distances[pack.flat_series], positions[pack.flat_series] = 1.0, pack.flat_start
    scratch = aligned((windows.longest + OVERRUN + 1) * LANES)
    _match(
        pack,
        signals.samples,
        signals.starts,
        (query, np.empty(len(query)), query.astype(np.float32), scratch),
        distances,
        positions,
    )
    series = np.flatnonzero(positions >= 0)
    return series, distances[series], positions[series]


@summing_loop
def _distance(query: np.ndarray, window: np.ndarray) -> float:
    """By differences, which stay exact near 0 where 2 (1 - correlation) does not."""
    mean, squares = moments(window)
    scale, total = 1 / np.sqrt(squares), 0.0
    for k in range(len(query)):
        difference = (window[k] - mean) * scale - query[k]
        total += difference * difference
    return np.sqrt(total)


@inner_loop
def _correlate(pack: Pack, group: int, query: np.ndarray, out: np.ndarray) -> None:
    """The float32 correlation with each window of a group, and after those each lane's best."""
    width, terms = pack.windows[group, 0], pack.terms[pack.term_rows[group] :]
    values = pack.values[pack.value_rows[group] :]
    slide_query(query, 0, 1, pack.length, values, out[: width * LANES])
    best = v.constant(-1.0, 1)
    for row in range(width):
        inverse = v.load(terms, row * TERM_STEP + INVERSE_NORM * LANES, 0, 1)
        correlation = v.multiply(v.load(out, row * LANES, 0, 1), inverse)
        v.store(out, row * LANES, 0, correlation)
        best = v.maximum(best, correlation)
    v.store(out, width * LANES, 0, best)


@loop
def _match(
    pack: Pack,
    samples: Samples,
    starts: np.ndarray,
    buffers: tuple[np.ndarray, ...],
    distances: np.ndarray,
    positions: np.ndarray,
) -> None:
    query, window, screen, correlations = buffers
    for group in range(len(pack.windows)):
        _correlate(pack, group, screen, correlations)
        for lane in range(LANES):
            series = pack.series[group, lane]
            piece_best = correlations[pack.windows[group, 0] * LANES + lane]
            floor = max(piece_best, 1 - distances[series] * distances[series] / 2) - _SCREEN_MARGIN
            for row in range(pack.windows[group, lane] if piece_best >= floor else 0):
                if correlations[row * LANES + lane] < floor:
                    continue
                start = pack.start[group, lane] + row
                anchor = sample_at(samples, starts[series] + start)
                for k in range(pack.length):
                    window[k] = sample_at(samples, starts[series] + start + k) - anchor
                distance = _distance(query, window)
                excess = distance - distances[series]
                if excess < (SAME_DISTANCE if start < positions[series] else -SAME_DISTANCE):
                    distances[series], positions[series] = distance, start
