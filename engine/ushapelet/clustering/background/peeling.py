"""Clusters that each hold a pattern of their own, among series that may hold none."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import islice, product

import numpy as np

from ushapelet.clustering.assignment import UNMATCHED
from ushapelet.clustering.background.patterns import (
    CHANCE_LIMIT,
    Field,
    Pattern,
    Scale,
    can_sketch,
    different,
    halves,
    refine,
    sketch_patterns,
)
from ushapelet.clustering.background.structure import contrast
from ushapelet.clustering.background.surrogates import surrogate
from ushapelet.clustering.valleys import SMALLEST_GROUP
from ushapelet.discovery.curves import Curves
from ushapelet.runs import counting
from ushapelet.workers import Workers, finish

_SURROGATES = 150
_BUDGET = 1.2e10
_REFINED = 8
_MOST_PATTERNS = 12
# A pattern is a new one if its series stand this much higher under it than under any other.
_ADVANTAGE = 1.25
_SLIGHT_ADVANTAGE = 1.1
_STEADY = 2.2
_LIVELY_SHARE = 0.35
_LEAST_GAIN = 12
# The usual standing of series whose pattern is clear, and of those whose pattern is beyond doubt.
_CLEAR, _CERTAIN = 5.5, 8
_MOST_DOUBTFUL = 0.1


def may_be_background(standard: Curves, rng: np.random.Generator) -> bool:
    """A quick test: outside their liveliest stretch, are the series at all like one noise?"""
    rest = _without_liveliest(standard, np.arange(len(standard.lengths)))
    found = finish(contrast(rest, rng, quick=True))
    return found.sharing_ratio < 1.1 and found.variety_ratio < 2.2


def within_budget(sizes: np.ndarray, lengths: Sequence[int], effort: float) -> bool:
    """Whether series of these sizes can be searched at any of the lengths."""
    return any(can_sketch(sizes, length, _budget(lengths, effort)) for length in lengths)


def _budget(lengths: Sequence[int], effort: float) -> float:
    return _BUDGET * effort / (2 * len(lengths))


def _without_liveliest(curves: Curves, among: np.ndarray) -> Curves:
    """Each series less the third that varies most: a first guess at the noise around patterns."""
    length = max(1, int(_LIVELY_SHARE * np.median(curves.lengths)))
    spread = curves.running_moments(length)[1]
    spread[counting(curves.lengths) + length > np.repeat(curves.lengths, curves.lengths)] = -1
    series = among[curves.lengths[among] >= 2 * length]
    starts = Curves(spread, curves.lengths).tops()[1][series]
    return _without_stretches(curves, series, starts, length)


def _without_stretches(
    curves: Curves, series: np.ndarray, starts: np.ndarray, length: int
) -> Curves:
    """A margin goes too, for the faint ends that a window leaves out."""
    margin = length // 5
    return curves.without(series, starts - margin, length + 2 * margin)


class Peeler:
    """Finds patterns in rounds. Each round knows the noise better, and looks at what is left."""

    def __init__(
        self,
        channels: list[Curves],
        lengths: Sequence[int],
        effort: float,
        rng: np.random.Generator,
        workers: Workers,
    ) -> None:
        self._channels, self._rng, self._workers = channels, rng, workers
        self._scales = [Scale(*s) for s in product(range(len(channels)), lengths, (False, True))]
        self._budget = _budget(lengths, effort)
        self._count = len(channels[0].lengths)
        self.patterns: list[Pattern] = []

    @property
    def labels(self) -> np.ndarray:
        return winners(self.patterns, self._count)

    @property
    def promising(self) -> bool:
        return any(pattern.gains.sum() > _LEAST_GAIN for pattern in self.patterns)

    def leaves_background(self) -> Generator[float, None, bool]:
        """Whether the patterns explain the data: all else is noise, and no class hides in it."""
        unmatched = np.flatnonzero(self.labels == UNMATCHED)
        standing = np.max([pattern.standing for pattern in self.patterns], axis=0)
        usual = np.median(standing[standing > CHANCE_LIMIT])
        if usual < _CLEAR:
            return False
        # Where most series match, those that fall just short may be the same thing, stretched.
        doubtful = (
            np.count_nonzero(abs(standing - CHANCE_LIMIT) < 1) / (standing > CHANCE_LIMIT).sum()
        )
        if len(unmatched) < self._count / 3 and doubtful > _MOST_DOUBTFUL:
            return False
        # In very quiet background, a pattern's faintest remains would count as structure.
        rests = (
            []
            if usual > 2 * _CLEAR and len(unmatched) >= max(self._count / 3, 2 * SMALLEST_GROUP)
            else self.noise()
        )
        if len(unmatched) >= 2 * SMALLEST_GROUP:
            rests += [channel.take(unmatched) for channel in self._channels]
        for rest in rests:
            if not (yield from contrast(rest, self._rng)).is_background:
                return False
        return True

    def noise(self) -> list[Curves]:
        """The channels with every match of the patterns taken out."""
        channels, labels = list(self._channels), self.labels
        for index, pattern in enumerate(self.patterns):
            (channel, length, _), series = pattern.template.scale, np.flatnonzero(labels == index)
            starts = pattern.positions[series]
            channels[channel] = _without_stretches(channels[channel], series, starts, length)
        return channels

    def run_round(self) -> Iterator[float]:
        """Yields the share of the round that is done."""
        among = np.flatnonzero(self.labels == UNMATCHED)
        # A pattern that is yet to be found would pass for noise, and so hide itself.
        fields = self._fields(
            self._channels, [_without_liveliest(one, among) for one in self.noise()]
        )
        yield 0.0
        kept = self._compete(fields, self.patterns)
        if kept:  # series that are explained poorly may hold a pattern that is only similar
            standing, labels = (
                np.max([p.standing for p in kept], axis=0),
                winners(kept, self._count),
            )
            best = np.array(
                [np.quantile(p.standing[p.core], 0.75) if p.core.any() else 0 for p in kept]
            )
            among = np.flatnonzero((labels == UNMATCHED) | (standing * _ADVANTAGE < best[labels]))
        kept += yield from self._search(fields, among, _REFINED)
        kept = _select(kept)
        labels = winners(kept, self._count)
        for index, pattern in enumerate(list(kept)):
            kept += halves(
                fields[pattern.template.scale.channel], pattern, labels == index, self._rng
            )
            yield 1.0
        self.patterns = _select(kept)
        self.patterns = _select(
            self._compete(self._fields(self._channels, self.noise()), self.patterns)
        )

    def drop_chance(self) -> Iterator[float]:
        """Search surrogates alike, and drop the patterns that gain under twice the best there."""
        noise = self.noise()
        fields = self._fields([surrogate(one, self._rng, keep_gaps=False) for one in noise], noise)
        found = yield from self._search(fields, np.arange(self._count), 2)
        self.patterns = _select(
            self.patterns, max([_LEAST_GAIN, *(2 * p.gains.sum() for p in found)])
        )

    def _fields(self, channels: list[Curves], noise: list[Curves]) -> list[Field]:
        models = np.resize(self._rng.permutation(self._count), _SURROGATES)
        made = (surrogate(one.take(models), self._rng, keep_gaps=False) for one in noise)
        return [
            Field(Curves.join(list(pair)), self._count) for pair in zip(channels, made, strict=True)
        ]

    def _search(
        self, fields: list[Field], among: np.ndarray, count: int
    ) -> Generator[float, None, list[Pattern]]:
        sketches, found = [], []
        for done, scale in enumerate(self._scales, 1):
            field = fields[scale.channel]
            sketches += sketch_patterns(field, scale, among, self._budget, self._rng, self._workers)
            yield done / len(self._scales)
        chosen = product(islice(different(sketches), count), (False, True))
        for pattern in self._workers.stream(_from_sketch, fields, chosen):
            found += [pattern] if pattern else []
            yield 1.0
        return found

    def _compete(self, fields: list[Field], patterns: list[Pattern]) -> list[Pattern]:
        """Each pattern averaged anew over the series that it explains best."""
        labels = winners(patterns, self._count)
        own = ((p, (labels == index) & p.core) for index, p in enumerate(patterns))
        return list(filter(None, self._workers.stream(_from_members, fields, own)))


def _from_sketch(fields: list[Field], block: tuple[Pattern, bool]) -> Pattern | None:
    sketch, differenced = block
    field = fields[sketch.template.scale.channel]
    pattern = refine(field, sketch, sketch.core, differenced)
    return pattern and (refine(field, pattern, pattern.core) or pattern)


def _from_members(fields: list[Field], block: tuple[Pattern, np.ndarray]) -> Pattern | None:
    return refine(fields[block[0].template.scale.channel], *block)


def winners(patterns: Iterable[Pattern], count: int) -> np.ndarray:
    """For each series, the pattern under which it stands highest, if above chance."""
    return (
        np.argmax([np.zeros(count), *(pattern.gains for pattern in patterns)], axis=0) + UNMATCHED
    )


def _select(patterns: list[Pattern], least_gain: float = 0) -> list[Pattern]:
    """Drop, weakest first, each pattern whose series the others explain nearly as well."""
    patterns = list(patterns)
    while patterns:
        standing = np.array([pattern.standing for pattern in patterns])
        labels, worth = winners(patterns, standing.shape[1]), []
        for index, own in enumerate(standing):
            won = labels == index
            others = np.delete(standing, index, axis=0)[:, won].max(axis=0, initial=0)
            lead = own[won] - others
            # Two copies of one pattern share out its series, each with leads that start at 0.
            steady = (
                lead.sum() > _STEADY * np.sqrt(won.sum() * ((lead - lead.mean()) ** 2).sum())
                if won.any()
                else False
            )
            clearly = np.count_nonzero(
                own[won] > (_SLIGHT_ADVANTAGE if steady else _ADVANTAGE) * others
            )
            certain = won.any() and np.median(own[won]) > _CERTAIN
            gain = float((own[won] - np.maximum(others, CHANCE_LIMIT)).sum())
            worth.append(
                (
                    clearly >= max(SMALLEST_GROUP, won.sum() / 2)
                    and (certain or gain > least_gain),
                    gain,
                )
            )
        if min(worth)[0] and len(patterns) <= _MOST_PATTERNS:
            break
        del patterns[worth.index(min(worth))]
    return patterns
