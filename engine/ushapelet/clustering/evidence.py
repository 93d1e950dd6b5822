"""Whether there are clusters at all: tests against surrogate noise, the cheapest first."""

from collections.abc import Generator, Sequence
from dataclasses import replace

import numpy as np

from ushapelet.clustering.background.structure import contrast, differ_in_roughness
from ushapelet.clustering.background.surrogates import surrogate
from ushapelet.clustering.consensus.ensemble import Consensus
from ushapelet.clustering.consensus.rare import has_valley
from ushapelet.dataset import Dataset
from ushapelet.discovery.curves import Curves
from ushapelet.workers import Workers, within

_VOTERS, _FEWEST_VOTERS = 100, 20
_COUNTS = (2, 3, 5)
_SURROGATE_SETS = 3
_MOST_OVER_MEAN = 8
# Noise reaches about 1.15 times its best surrogates' agreement.
_RATIO, _LEAD = 1.5, 0.1


def has_structure(
    data: Dataset, matters: Sequence[str], seed: int, workers: Workers
) -> Generator[float, None, bool]:
    """Yields the share of the work that is done."""
    if has_valley(data, matters):
        return True
    if set(matters) == {"covariates"}:
        return False
    for curves in standardised(data):
        yield 0.0
        shapes, steps = (np.random.default_rng([seed, purpose]) for purpose in (2, 3))
        found = yield from within(contrast(curves, shapes, True), 0, 0)
        if not found.is_noise or (yield from within(differ_in_roughness(curves, steps), 0, 0)):
            return True
    if len(data) < _FEWEST_VOTERS:
        return False
    # Each test above may be too weak alone where channels and lengths all point the same way.
    sample = data.take(np.random.default_rng([seed, 4]).permutation(len(data))[:_VOTERS])
    channels = standardised(sample)
    real = yield from within(_agreement(sample, channels, seed, workers), 0, 0)
    for number in range(_SURROGATE_SETS):
        done = (number + 1) / (_SURROGATE_SETS + 1)
        yield done
        # The same draws in every channel keep the noise of related channels related.
        made = [surrogate(one, np.random.default_rng([seed, 5, number]), True) for one in channels]
        voting = _agreement(sample, [one.standardised() for one in made], seed, workers)
        chance = yield from within(voting, done, done)
        if real < max(_RATIO * chance, chance + _LEAD):
            return False
    return True


def standardised(data: Dataset) -> list[Curves]:
    """A series far longer than the others is cut short: surrogates cost as if all were so long."""
    longest = int(_MOST_OVER_MEAN * data.lengths.mean())
    data = replace(data, lengths=np.minimum(data.lengths, longest))
    return [Curves.of(data, channel).standardised() for channel in range(len(data.channels))]


def _agreement(
    like: Dataset, channels: list[Curves], seed: int, workers: Workers
) -> Generator[float, None, float]:
    values = np.column_stack([one.values for one in channels])
    made = replace(like, values=values, starts=channels[0].starts, lengths=channels[0].lengths)
    consensus = Consensus(made, seed, workers)
    yield from consensus.measure((), ("shape", "timing"))
    total = 0.0
    for k in _COUNTS if consensus.views else ():
        total += (yield from consensus.vote(k, thorough=False)).agreement
    return total / len(_COUNTS)
