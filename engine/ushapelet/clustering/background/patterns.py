"""Patterns: means of matching stretches that real series come closer to than surrogates can."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ushapelet.clustering.axes import principal_axes
from ushapelet.clustering.kmeans import kmeans
from ushapelet.clustering.valleys import SMALLEST_GROUP
from ushapelet.discovery.curves import Curves, known_mean, pooling_for
from ushapelet.discovery.screening import Scored, groups_of
from ushapelet.discovery.shortlist import Shortlist
from ushapelet.discovery.work import Extent, Size, sweep_work
from ushapelet.distance.matching import match
from ushapelet.distance.packing import Pack
from ushapelet.distance.probe import probe_matches
from ushapelet.distance.sweep import sweep_all
from ushapelet.distance.windows import Windows, unit_queries
from ushapelet.workers import Workers

SHORTEST_PATTERN = 8
# A series holds a pattern if it matches this many standard deviations better than surrogates do.
CHANCE_LIMIT = 3.3
_MOST_SAMPLES = 32
_SOURCES = (8, 100)
_TARGETS = (100, 500)
_PROBED = 32
_SEED_SURROGATES = 64
_SEED_LIMIT = 2.5
# Matches closer than this count alike, or copies without noise would outweigh everything.
_PERFECT = 0.98
_LEAST_SPREAD = 0.005
_AVERAGED = 5
_MOST_ALIGNED = 200
_OVERHANG_PARTS = 3
# A pattern ends where its mean falls under this share of its own power and the noise's.
_FAINT = 0.05


class Scale(NamedTuple):
    """Where patterns are looked for. Differences turn a wandering background into plain noise."""

    channel: int
    length: int
    differenced: bool


class Field(NamedTuple):
    """Standardised series of one channel: `real` of them, and after those their surrogates."""

    curves: Curves
    real: int


@dataclass(frozen=True, eq=False)
class Template:
    """A mean of matches, which is clearer than any one, and how surrogates match it."""

    scale: Scale
    values: np.ndarray
    chance_mean: float
    chance_std: float

    def match(self, standard: Curves) -> tuple[np.ndarray, np.ndarray]:
        """Each series' distance and place. The quiet flanks may hang over its ends."""
        _, length, differenced = self.scale
        overhang = length // _OVERHANG_PARTS
        windows = standard.extended(overhang).prepared(1, differenced).windows(length)
        distances, places = match(windows, self.values)
        return distances, places - overhang

    def standing(self, distances: np.ndarray) -> np.ndarray:
        """Standard deviations by which a match beats the surrogates'; 0 where there is none."""
        return np.nan_to_num(
            (_closeness(1 - distances**2 / 2) - self.chance_mean) / self.chance_std
        )


@dataclass(frozen=True, eq=False)
class Pattern:
    """A template, and each real series' distance, standing and match (NaN and 0 if it has none)."""

    template: Template
    orderline: np.ndarray
    standing: np.ndarray
    positions: np.ndarray

    @property
    def gains(self) -> np.ndarray:
        return np.maximum(self.standing - CHANCE_LIMIT, 0)

    @property
    def core(self) -> np.ndarray:
        """The series that match nearly as well as the best few, unlike a similar pattern's."""
        best_few = np.sort(self.standing)[-SMALLEST_GROUP]
        return self.standing > max(CHANCE_LIMIT, 0.7 * best_few)


def _closeness(correlations: np.ndarray) -> np.ndarray:
    """Fisher's transform of the correlation, under which chance matches are nearly normal."""
    return np.arctanh(np.clip(correlations, -_PERFECT, _PERFECT))


def overlap(first: np.ndarray, second: np.ndarray) -> float:
    """The Jaccard index of two masks."""
    return int((first & second).sum()) / max(1, int((first | second).sum()))


def different(patterns: Iterable[Pattern]) -> Iterator[Pattern]:
    """The patterns that some series hold, best first, less those with an earlier one's core."""
    seen: list[np.ndarray] = []
    for pattern in sorted(patterns, key=lambda pattern: -pattern.gains.sum()):
        core = pattern.core
        if core.sum() >= SMALLEST_GROUP and all(overlap(core, one) < 0.5 for one in seen):
            seen.append(core)
            yield pattern


def sketch_patterns(
    field: Field,
    scale: Scale,
    among: np.ndarray,
    budget: float,
    rng: np.random.Generator,
    workers: Workers,
) -> list[Pattern]:
    """Rough patterns of the series `among`, found on coarsened series."""
    pooling = pooling_for(scale.length, _MOST_SAMPLES)
    curves, length = field.curves.prepared(pooling, scale.differenced), scale.length // pooling
    sources = curves.windows(length, among)
    if len(sources) < max(SMALLEST_GROUP, _AVERAGED):
        return []
    seeds = _seeds(sources, field.real, budget, rng, workers)
    if not len(seeds.series):
        return []
    found = probe_matches(sources, sources.signals.cut(seeds.series, seeds.start, length))
    rows = np.argsort(found.distance, axis=0, kind="stable")[:_AVERAGED].T
    places = sources.series[rows], np.take_along_axis(found.position.T, rows, axis=1)
    windows = Windows(sources.signals, length)
    return list(different(_averaged(windows, field.real, scale, *places, pooling)))


def can_sketch(sizes: np.ndarray, length: int, budget: float) -> bool:
    """Whether the budget allows any seeds in series of these sizes, or in their differences."""
    pooling = pooling_for(length, _MOST_SAMPLES)
    kinds = (Size.of(sizes // pooling - lost, length // pooling) for lost in (0, 1))
    return any(len(kind) and _seeding_sizes(kind, budget)[1] for kind in kinds)


def _seeding_sizes(among: Extent, budget: float) -> tuple[int, int]:
    """How many series to sweep over, and how many to take candidates from: 0 if too few."""
    pairs = budget / (sweep_work(among) * among.total / len(among) ** 2)
    targets = min(len(among), int(np.clip(np.sqrt(5 * pairs), *_TARGETS)))
    enough = pairs / targets >= min(_SOURCES[0], targets)
    return targets, int(min(pairs / targets, _SOURCES[1])) if enough else 0


def _seeds(
    among: Windows, real: int, budget: float, rng: np.random.Generator, workers: Workers
) -> Scored:
    """From each of some series, the candidate that others match most beyond chance.

    The gap will not do: for a rare pattern, the candidate's own zero swamps the near side.
    """
    targeted, affordable = _seeding_sizes(among, budget)
    sample = among.sample(targeted, rng)
    if not affordable:
        return Scored.join([])
    sources = sample.sample(affordable, rng)
    made = np.arange(real, len(among.signals))[:_SEED_SURROGATES]
    targets = Windows(among.signals, among.length, np.concatenate([sample.series, made]))
    shortlist = Shortlist(among.length)
    if len(targets) > len(sample) + 1:
        for scored in workers.stream(_excess, (targets, len(sample)), groups_of(sources)):
            shortlist.add(scored)
    peaks = shortlist.peaks()
    return peaks.take(np.sort(np.unique(peaks.series, return_index=True)[1])[:_PROBED])


def _excess(shared: tuple[Windows, int], group: Pack) -> Scored:
    targets, real = shared
    swept = sweep_all(targets, group)
    correlations = swept.with_others()
    chance = _closeness(correlations[real:])
    spread = chance.std(axis=0) + _LEAST_SPREAD
    limit = np.tanh(chance.mean(axis=0) + _SEED_LIMIT * spread)
    beyond = np.maximum(correlations[:real] - limit, 0).sum(axis=0)
    excess = beyond / (spread * (1 - limit**2) + _LEAST_SPREAD / 10)
    return Scored(swept.series, swept.starts, excess)


def _averaged(
    windows: Windows, real: int, scale: Scale, series: np.ndarray, starts: np.ndarray, pooling: int
) -> Iterator[Pattern]:
    """A pattern for each row of (pattern, match) places."""
    matches = windows.signals.cut(series.ravel(), starts.ravel(), windows.length)
    matches = unit_queries(matches).reshape(*series.shape, -1)
    sums = matches.sum(axis=1)
    orderlines, positions = _orderlines(windows, sums)
    positions *= pooling
    # A series is close to a mean that it is part of, so it is judged against the others' mean.
    apart = np.linalg.norm(unit_queries(sums[:, np.newaxis] - matches) - matches, axis=2)
    np.put_along_axis(orderlines, series, apart, axis=1)
    chance = _closeness(1 - orderlines[:, windows.series[windows.series >= real]].T ** 2 / 2)
    for k in range(len(sums) if len(chance) > 1 else 0):
        spread = float(chance[:, k].std()) + _LEAST_SPREAD
        template = Template(scale, sums[k], float(chance[:, k].mean()), spread)
        orderline = orderlines[k, :real]
        yield Pattern(template, orderline, template.standing(orderline), positions[k, :real])


def _orderlines(windows: Windows, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if len(queries) == 1:  # a probe costs as much for one query as for a batch
        distances, places = match(windows, queries[0])
        return distances[np.newaxis], places[np.newaxis]
    found = probe_matches(windows, queries)
    orderlines = np.full((len(queries), len(windows.signals)), np.nan)
    positions = np.zeros(orderlines.shape, int)
    orderlines[:, windows.series], positions[:, windows.series] = found.distance.T, found.position.T
    return orderlines, positions


def refine(
    field: Field, pattern: Pattern, members: np.ndarray, differenced: bool | None = None
) -> Pattern | None:
    """The pattern at full detail, averaged over `members` and cut to where it really lies."""
    scale = pattern.template.scale
    scale = scale if differenced is None else scale._replace(differenced=differenced)
    curves = field.curves.prepared(1, scale.differenced)
    series = np.flatnonzero(members)[:_MOST_ALIGNED]
    if len(series) < SMALLEST_GROUP:
        return None
    found: list[Pattern] = []
    begin, size = _extent(curves, series, pattern.positions[series], scale.length)
    flanked = (0, scale.length) if scale.length <= 2 * size else (begin - size // 2, 2 * size)
    for shift, length in {(begin, size), flanked}:
        starts = pattern.positions[series] + shift
        fits = (starts >= 0) & (starts + length <= curves.lengths[series])
        windows, rows, starts = curves.windows(length), series[fits], starts[fits]
        whole = ~np.isnan(windows.signals.cut(rows, starts, length)).any(axis=1)
        if whole.sum() >= SMALLEST_GROUP:
            places = rows[whole][np.newaxis], starts[whole][np.newaxis]
            found += _averaged(windows, field.real, scale._replace(length=length), *places, 1)
    # Quiet flanks help to tell a simple pattern from a part of another. Long ones make all alike.
    best = max(found, key=lambda one: one.standing[series].sum(), default=None)
    return best and _over_the_ends(best, field)


def _over_the_ends(pattern: Pattern, field: Field) -> Pattern:
    """With the matches whose flanks hang over an end of their series."""
    template, real = pattern.template, field.curves.take(np.arange(field.real))
    distances, positions = template.match(real)
    last = real.lengths - template.scale.length - template.scale.differenced
    hangs = (positions < 0) | (positions > last)
    orderline = np.where(hangs, distances, pattern.orderline)
    positions = np.where(hangs, positions, pattern.positions)
    return Pattern(template, orderline, template.standing(orderline), positions)


def halves(
    field: Field, pattern: Pattern, members: np.ndarray, rng: np.random.Generator
) -> list[Pattern]:
    """A pattern for each of two groups of its matches, in case it is a blend of two."""
    scale, starts = pattern.template.scale, pattern.positions
    signals = field.curves.prepared(1, scale.differenced).windows(scale.length).signals
    within = (starts >= 0) & (starts + scale.length <= signals.lengths[: field.real])
    series = np.flatnonzero(members & within)
    if len(series) < 2 * SMALLEST_GROUP:
        return []
    matches = unit_queries(signals.cut(series, pattern.positions[series], scale.length))
    matches -= matches.mean(axis=0)
    sides, found = kmeans(matches @ principal_axes(matches, 3), 2, rng), []
    for side in (0, 1):
        chosen = np.isin(np.arange(len(members)), series[sides == side])
        if half := refine(field, pattern, chosen):
            found.append(refine(field, half, chosen & half.core) or half)
    return found


def _extent(curves: Curves, series: np.ndarray, starts: np.ndarray, length: int) -> tuple[int, int]:
    """The shift and length of the stretch around aligned matches in which they agree."""
    margin = length // 2
    places = starts[:, np.newaxis] + np.arange(-margin, length + margin)
    inside = (places >= 0) & (places < curves.lengths[series, np.newaxis])
    rows = np.where(inside, curves.starts[series, np.newaxis] + places, 0)
    aligned = np.where(inside, curves.values[rows], np.nan)
    aligned -= known_mean(aligned, axis=1)[:, np.newaxis]
    counts, mean = (~np.isnan(aligned)).sum(axis=0), known_mean(aligned, axis=0)
    noise = known_mean((aligned - mean) ** 2, axis=0)
    # Most of a series is background, so the flanks give the level that a pattern departs from.
    flanks = np.concatenate([mean[:margin], mean[-margin:]])
    level = 0 if np.isnan(flanks).all() else np.nanmedian(flanks)
    power = np.where(counts < len(series) / 2, -1, (mean - level) ** 2 - noise / counts.clip(1))
    floor = _FAINT * (power[margin:-margin].mean() + np.nanmedian(noise))
    totals = np.concatenate([[0], np.cumsum(power - floor)])
    end = int(np.argmax(totals - np.minimum.accumulate(totals)))
    begin = int(np.argmin(totals[: end + 1]))
    pad = max(1, (end - begin) // 16, -(-(SHORTEST_PATTERN - end + begin) // 2))
    return begin - pad - margin, end - begin + 2 * pad
