"""Shapes drawn from each cluster, one of which may mark it."""

import math
from collections.abc import Generator, Sequence
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.discovery.curves import Curves, pooling_for
from ushapelet.discovery.results import Candidate
from ushapelet.discovery.sampling import lively_candidates
from ushapelet.distance.probe import probe_distances
from ushapelet.workers import Workers

_CANDIDATES = (12, 192, 64)  # for a cluster at least, for all together, for a cluster at most
_MOST_SAMPLES = 48
_UNIT_SAMPLES = 1 << 20


class _Shapes(NamedTuple):
    """Candidates of one channel and length, and their values after pooling."""

    candidates: list[Candidate]
    pooling: int
    queries: np.ndarray


def possible_marks(
    sample: Dataset,
    lengths: Sequence[int],
    labels: np.ndarray,
    rng: np.random.Generator,
    workers: Workers,
) -> Generator[None, None, list[tuple[Candidate, np.ndarray]]]:
    """Candidates with their rough orderlines. It pauses after each unit of work."""
    scales = product(range(len(sample.channels)), lengths)
    blocks, drawn = [(*scale, int(rng.integers(2**31))) for scale in scales], []
    for shapes in workers.stream(_draw_shapes, (sample, labels), blocks):
        drawn += [shapes] if shapes else []
        yield None
    count = min(len(labels), math.ceil(sample.lengths.sum() / _UNIT_SAMPLES))
    parts, found = np.array_split(np.arange(len(labels)), count), []
    for distances in workers.stream(_distances, sample, product(drawn, parts)):
        found.append(distances)
        yield None
    candidates = [candidate for shapes in drawn for candidate in shapes.candidates]
    tables = (np.hstack(found[first : first + count]) for first in range(0, len(found), count))
    return list(zip(candidates, chain.from_iterable(tables), strict=True))


def _draw_shapes(shared: tuple[Dataset, np.ndarray], block: tuple[int, int, int]) -> _Shapes | None:
    (sample, labels), (channel, length, seed) = shared, block
    pooling, rng = pooling_for(length, _MOST_SAMPLES), np.random.default_rng(seed)
    windows = Curves.of(sample, channel).pooled(pooling).windows(length // pooling)
    clusters = np.unique(labels)
    count = int(np.clip(_CANDIDATES[1] / len(clusters), _CANDIDATES[0], _CANDIDATES[2]))
    drawn = [
        lively_candidates(windows.among(np.flatnonzero(labels == c)), count, rng)
        for c in clusters[clusters >= 0]
    ]
    if not drawn:
        return None
    rows, starts, queries = map(np.concatenate, zip(*drawn, strict=True))
    places = zip(rows, starts * pooling, strict=True)
    candidates = [Candidate(*place, windows.length * pooling, channel) for place in places]
    return _Shapes(candidates, pooling, queries) if candidates else None


def _distances(sample: Dataset, block: tuple[_Shapes, np.ndarray]) -> np.ndarray:
    """(shape, series); NaN where a series has no window."""
    (candidates, pooling, queries), series = block
    curves = Curves.of(sample.take(series), candidates[0].channel).pooled(pooling)
    windows = curves.windows(queries.shape[1])
    distances = np.full((len(queries), len(series)), np.nan)
    distances[:, windows.series] = probe_distances(windows, queries)
    return distances
