"""Whether series differ from surrogates: in sharing patterns, or in differing among themselves."""

from collections.abc import Generator
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from ushapelet.clustering.axes import unit_rows
from ushapelet.clustering.background.surrogates import surrogate
from ushapelet.discovery.curves import Curves, pooling_for
from ushapelet.discovery.sampling import bank_lengths, lively_candidates
from ushapelet.distance.probe import probe_matches
from ushapelet.distance.windows import Windows

_MOST_SERIES = 150
_MOST_SAMPLES_IN_ALL = 60_000
_QUERIES = 32
_MOST_SAMPLES = 32
_SURROGATE_SETS = 4
_RESAMPLES = 60
_LONGEST_SHARE = 0.4
_ROUGHNESS_SETS, _ROUGHNESS_PARTS, _ROUGHNESS_SERIES = 12, 32, 500
# Noise whose surrogates fit it only roughly comes out up to a fifth above them.
_ROUGHNESS_SCORE, _ROUGHNESS_RATIO = 5, 1.3


class Contrast(NamedTuple):
    """Standard scores of the real series among sets of surrogates, and the sizes of the effects.

    sharing  how much closer real series come to each other's u-shapelets
    variety  how much more real series differ in the u-shapelets that they hold

    Each score is among the highest of many, so noise itself reaches 3 or 4, and skewed noise more.
    """

    sharing: float
    sharing_ratio: float
    variety: float
    variety_ratio: float

    @property
    def is_noise(self) -> bool:
        return self.sharing < 8 and self.variety < 5.5

    @property
    def is_background(self) -> bool:
        """Noise, or near enough: real background is never quite an autoregression."""
        sharing = self.sharing < 4.5 or self.sharing_ratio < 1.03
        return sharing and (self.variety < 5.5 or self.variety_ratio < 1.5)


def contrast(
    standard: Curves, rng: np.random.Generator, keep_course: bool = False, quick: bool = False
) -> Generator[float, None, Contrast]:
    """`quick` is good for the ratios only. Yields the share of the work that is done."""
    count = int(np.clip(_MOST_SAMPLES_IN_ALL / standard.lengths.mean(), 30, _MOST_SERIES))
    real = standard.take(rng.permutation(len(standard.lengths))[: count // 3 if quick else count])
    sets = 1 if quick else _SURROGATE_SETS
    parts, count = [real], len(real.lengths)
    for _ in range(sets):
        parts.append(surrogate(real, rng, keep_course))
        yield 0.0
    sizes = np.tile(real.lengths, len(parts))
    # The first draw is the real series. Each other takes one surrogate of every series.
    origins = np.vstack([np.zeros(count, int), rng.integers(1, 1 + sets, (_RESAMPLES, count))])
    draws = np.zeros((len(origins), len(sizes)))
    np.put_along_axis(draws, np.arange(count) + count * origins, 1, axis=1)
    sharing, variety = [], []
    # Longer windows are all alike in wandering series, and their statistics too unsteady to test.
    lengths = bank_lengths(sizes)
    lengths = [n for n in lengths if n <= max(lengths[0], _LONGEST_SHARE * sizes.mean())]
    for done, (length, differenced) in enumerate(product(lengths, (False, True))):
        pooling = pooling_for(length, _MOST_SAMPLES)
        samples, measured = max(3, length // pooling), []
        for part in parts:
            yield done / (2 * len(lengths))
            windows = part.prepared(pooling, differenced).windows(samples)
            if part is real:
                sources, _, queries = lively_candidates(windows, _QUERIES, rng)
            measured.append(_measures(windows, sources, queries))
        planes = np.concatenate(measured, axis=1)
        known = (~np.isnan(planes[0, :count])).sum(axis=0)
        if len(known) and known.min() >= 3:
            mean = draws @ np.nan_to_num(planes) / known
            variance = draws @ np.nan_to_num(planes) ** 2 / known - mean**2
            sharing.append(-np.log(mean[0] + 0.01).mean(axis=1))
            variety += list(np.log(np.maximum(variance, 0) + 1e-5).mean(axis=2))
    return Contrast(*_standing(sharing), *_standing(variety))


def differ_in_roughness(standard: Curves, rng: np.random.Generator) -> Generator[float, None, bool]:
    """Whether some series are rough where others are smooth, more than among surrogates.

    Series too short to hold distinct u-shapelets can still show this.
    """
    count = min(_ROUGHNESS_SERIES, max(30, int(_MOST_SAMPLES_IN_ALL / standard.lengths.mean())))
    real = standard.take(rng.permutation(len(standard.lengths))[:count])
    measured = [_shared_roughness(real)]
    for done in range(_ROUGHNESS_SETS):
        yield done / _ROUGHNESS_SETS
        measured.append(_shared_roughness(surrogate(real, rng, keep_course=True)))
    score, ratio = _standing([np.array(measured)])
    return score > _ROUGHNESS_SCORE and ratio > _ROUGHNESS_RATIO


def _shared_roughness(curves: Curves) -> float:
    """The logarithm of how strongly the sizes of steps at different times go together."""
    steps = curves.standardised().differenced()
    parts = int(np.clip(np.median(steps.lengths), 1, _ROUGHNESS_PARTS))
    grid = np.nan_to_num(steps.on_grid(parts))
    ranks = pd.DataFrame(abs(grid - np.median(grid, axis=0)).round(9)).rank().to_numpy()
    columns = unit_rows((ranks - ranks.mean(axis=0)).T)
    return float(np.log((np.linalg.svd(columns, compute_uv=False)[:2] ** 2).mean() + 1e-9))


def _measures(windows: Windows, sources: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """(distance and log presence, series, query); NaN in a query's source or its surrogate."""
    found, sizes = probe_matches(windows, queries), windows.signals.lengths
    planes = np.full((2, len(sizes), len(queries)), np.nan)
    presence = np.log(found.presence / sizes[windows.series, np.newaxis] + 1e-4)
    planes[:, windows.series] = found.distance, presence
    planes[:, sources, np.arange(len(queries))] = np.nan
    return planes


def _standing(statistics: list[np.ndarray]) -> tuple[float, float]:
    """The standard score of a real value (the first) among the rest, and its ratio to them.

    Each is the mean of the top three.
    """
    if not statistics:
        return 0.0, 1.0
    real, made = np.array(statistics)[:, 0], np.array(statistics)[:, 1:]
    excess = real - made.mean(axis=1)
    score, logarithm = np.sort([excess / (made.std(axis=1) + 1e-3), excess])[:, -3:].mean(axis=1)
    return float(score), float(np.exp(logarithm))
