"""The most unusual series, each with the stretch that makes it so."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ushapelet import checks
from ushapelet.dataset import Dataset, as_dataset, chunks
from ushapelet.discovery.curves import Curves, pooling_for
from ushapelet.discovery.lengths import require_series
from ushapelet.discovery.sampling import usual_size
from ushapelet.discovery.screening import groups_of
from ushapelet.distance.sweep import sweep_all
from ushapelet.errors import InputError
from ushapelet.workers import Workers

REASONS = (
    "a shape that the others lack",
    "unusually high",
    "unusually low",
    "varies unusually much",
    "unusually still",
    "unusually smooth",
    "unusually rough",
)
_LENGTH_SHARES = (1 / 20, 1 / 6)
_MOST_SAMPLES = 16
_REFERENCES = 32
# Sweeping longer series against the references would cost more than clustering them.
_MOST_POOLED_SAMPLES = 1000
_SMALLEST_PEER_GROUP = 20


class Oddity(NamedTuple):
    """`score` is how far the stretch is past its peers' usual extremes, roughly in deviations."""

    series: int
    score: float
    start: int
    length: int
    channel: int
    reason: str


@dataclass(frozen=True)
class UnusualSnapshot:
    """`ranked` is most unusual first, and empty until the last snapshot."""

    ranked: tuple[Oddity, ...]
    progress: float


def unusual(
    data: Any,
    labels: Any = None,
    count: int = 20,
    *,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Generator[UnusualSnapshot, None, None]:
    """Rank series by their oddest stretch, each against its own cluster if `labels` are given."""
    data, count = as_dataset(data), checks.whole_number("count", count, 1)
    require_series(data)
    if labels is not None and len(labels) != len(data):
        raise InputError(f"There are {len(labels)} labels for {len(data)} series. Give one each.")
    given = pd.Series(np.zeros(len(data)) if labels is None else list(labels))
    peers = pd.factorize(given, sort=True, use_na_sentinel=False)[0]
    peers[np.bincount(peers)[peers] < _SMALLEST_PEER_GROUP] = -1
    rng = np.random.default_rng(checks.seed_from(random_state))
    groups = [rng.permutation(np.flatnonzero(peers == group)) for group in np.unique(peers)]
    references = np.concatenate([group[: max(3, _REFERENCES // len(groups))] for group in groups])
    size = usual_size(data)
    lengths = sorted(
        {min(max(8, int(size * share)), max(3, size // 2)) for share in _LENGTH_SHARES}
    )
    scales = [(channel, length) for channel in range(len(data.channels)) for length in lengths]

    channels = (Curves.of(data.take(references), c) for c in range(len(data.channels)))
    stillest = [1e-3 * np.nanmax(curves.spreads(), initial=1e-300) for curves in channels]

    parts, blocks, shared = [], chunks(data), (data, references, scales, stillest)
    for part in Workers.create(n_jobs).stream(_extremes, shared, blocks):
        parts.append(part)
        yield UnusualSnapshot((), len(parts) / (len(blocks) + 1))
    values, starts = (np.concatenate(column) for column in zip(*parts, strict=True))
    scores = _beyond_usual(values)
    for group in np.unique(peers[peers >= 0]):
        scores[peers == group] = _beyond_usual(values[peers == group])
    ranked = []
    for series in np.argsort(-scores.max(axis=1), kind="stable")[:count]:
        column = int(scores[series].argmax())
        channel, length = scales[column // len(REASONS)]
        reason, start = REASONS[column % len(REASONS)], int(starts[series, column])
        if scores[series, column] > 0:
            ranked.append(
                Oddity(int(series), float(scores[series, column]), start, length, channel, reason)
            )
    yield UnusualSnapshot(tuple(ranked), 1.0)


def _beyond_usual(values: np.ndarray) -> np.ndarray:
    """Against the median, in units that the upper tail sets, since extremes are skewed."""
    values = np.where(np.isfinite(values), values, np.nan)
    values[:, np.isnan(values).all(axis=0)] = 0
    middle, upper = np.nanquantile(values, [0.5, 1 - max(0.02, min(0.25, 5 / len(values)))], axis=0)
    unit = (
        (upper - middle) / 2
        + 0.01 * np.nanmax(np.abs(values - middle), axis=0)
        + 1e-6 * np.abs(middle)
    )
    return np.nan_to_num((values - middle) / np.where(unit > 0, unit, np.inf))


def _extremes(
    shared: tuple[Dataset, np.ndarray, list[tuple[int, int]], list[float]], positions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(series, scale and reason): each series' most extreme value, and where its window starts."""
    data, references, scales, stillest = shared
    together = np.concatenate([positions, np.setdiff1d(references, positions)])
    own, part = data.take(positions), data.take(together)
    compared = np.flatnonzero(np.isin(together, references))
    values, starts = [], []
    for channel, length in scales:
        curves = Curves.of(own, channel)
        novelty = _novelty(part, channel, length, len(own), compared)
        for profile in _profiles(curves, length, novelty, stillest[channel]):
            tops, places = Curves(profile, curves.lengths).tops()
            values.append(tops)
            starts.append(places)
    return np.stack(values, axis=1), np.stack(starts, axis=1)


def _profiles(
    curves: Curves, length: int, novelty: np.ndarray, stillest: float
) -> Iterator[np.ndarray]:
    """For each of REASONS, a value for the window at each place; NaN where none starts.

    A constant series counts as having the spread `stillest`.
    """
    standard, whole = curves.standardised(), np.where(curves.whole_windows(length), 1, np.nan)
    level, spread = standard.running_moments(length)
    steps = Curves(np.append(np.diff(standard.values), 0), curves.lengths)
    roughness = np.log((steps.running_moments(length - 1)[1] + 1e-3) / (spread + 1e-3))
    yield novelty * spread * whole
    scale = np.repeat(curves.spreads(), curves.lengths)
    level = level * scale + np.repeat(curves.means(), curves.lengths)
    spread = np.log((spread + 1e-3) * np.where(scale > 0, scale, stillest))
    for profile in (level, -level, spread, -spread, -roughness, roughness):
        yield profile * whole


def _novelty(
    data: Dataset, channel: int, length: int, count: int, compared: np.ndarray
) -> np.ndarray:
    """The distance from each window of the first `count` series to the `compared` series."""
    pooling, novelty = (
        pooling_for(length, _MOST_SAMPLES),
        np.full(data.lengths[:count].sum(), np.nan),
    )
    if np.median(data.lengths // pooling) > _MOST_POOLED_SAMPLES:
        return novelty
    standard = Curves.of(data, channel).standardised()
    windows = standard.pooled(pooling).windows(length // pooling)
    targets = windows.among(compared)
    for group in groups_of(windows.among(np.arange(count))) if len(targets) > 1 else ():
        swept = sweep_all(targets, group)
        real = ~np.isnan(swept.scales)
        places = standard.starts[swept.series[real]] + swept.starts[real] * pooling
        novelty[places] = np.sqrt(np.maximum(2 - 2 * swept.with_others().max(axis=0)[real], 0))
    return novelty
