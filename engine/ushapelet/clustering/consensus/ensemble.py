"""A consensus of many views of the series, for any number of clusters."""

from collections.abc import Generator, Iterator
from functools import partial

import numpy as np

from ushapelet.clustering.assignment import Assignment
from ushapelet.clustering.consensus.classifier import Classifier, Ridge, oddness
from ushapelet.clustering.consensus.features import (
    SIZE,
    Bank,
    Features,
    draw_bank,
    extract,
)
from ushapelet.clustering.consensus.linking import joined, links
from ushapelet.clustering.consensus.pooling import pooled
from ushapelet.clustering.consensus.rare import varying_covariates
from ushapelet.clustering.consensus.scaling import Scaling
from ushapelet.clustering.consensus.views import View, build_view, plan_views
from ushapelet.clustering.consensus.voting import Tally, agreements, cast_votes, tally
from ushapelet.dataset import Dataset, chunks
from ushapelet.workers import Workers, finish, within

_COUNTS = (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 26, 34, 45, 60)
_FINEST_STEP_BELOW = 20
# Clusters that all leak less than this are separate, however the views would join them.
_SEALED = 0.05
# So are those that leak under the first of these, and score within the second of the best.
_TIGHT, _CLOSE = 0.15, 0.1
_OTHERS_WEIGHT = 0.5
_LINKS = 5
# Halving what leaks between clusters is worth 0.14 of agreement, down to a leak this slight.
_LEAK_PRICE, _SLIGHT_LEAK = 0.2, 0.005


class Consensus:
    """Generators yield the share of their work that is done."""

    def __init__(self, panel: Dataset, seed: int, workers: Workers) -> None:
        self._panel, self._seed, self._workers = panel, seed, workers
        self.views: list[View] = []
        self.tallies: dict[int, Tally] = {}

    def measure(self, lengths: tuple[int, ...], matters: tuple[str, ...]) -> Iterator[float]:
        panel, rng = self._panel, np.random.default_rng(self._seed)
        covariates = varying_covariates(panel) if "covariates" in matters else ()
        drawing = draw_bank(panel, lengths if "shape" in matters else None, covariates, rng)
        self._bank = yield from within(drawing, 0, 0.1)
        parts, blocks = [], chunks(panel)
        for part in self._workers.stream(_extract_chunk, (self._bank, panel), blocks):
            parts.append(part)
            yield 0.1 + 0.4 * len(parts) / len(blocks)
        features = {key: np.vstack([part.pop(key) for part in parts]) for key in list(parts[0])}
        plans, sizes = plan_views(features, matters), features.pop(SIZE)
        self._scalings = {key: Scaling.fit(key, block, sizes) for key, block in features.items()}
        scores = {key: one.apply(features.pop(key), sizes) for key, one in self._scalings.items()}
        built, views = self._workers.stream(build_view, (scores, self._scalings), plans), []
        for done, view in enumerate(built, 1):
            views += [view] if view else []
            yield 0.5 + 0.5 * done / len(plans)
        self.views = views
        if views:
            used = dict.fromkeys(key for view in views for key in view.plan.keys)
            self._oddness = oddness(scores[key] for key in used)

    def vote(self, k: int, thorough: bool = True) -> Generator[float, None, Tally]:
        votes = []
        for cast in self._workers.stream(cast_votes, (k, self._seed, thorough), self.views):
            votes.append(cast)
            yield len(votes) / len(self.views)
        return tally(self.views, votes, k, self._seed)

    def scan(self) -> Iterator[float]:
        """Tally every likely number of clusters."""
        count = len(self._panel)
        counts = [k for k in _COUNTS if k <= max(2, min(count / 4, 2 * np.sqrt(count)))]
        yield from self._tally(counts)
        best = counts.index(choose_count(self.tallies))
        around = counts[max(0, best - 1) : best + 2]
        for _ in self._tally(list(range(around[0], min(around[-1], _FINEST_STEP_BELOW)))):
            yield 1.0

    def _tally(self, counts: list[int]) -> Iterator[float]:
        counts = [k for k in counts if k not in self.tallies]
        for done, k in enumerate(counts):
            voting = self.vote(k, thorough=False)
            result = yield from within(voting, done / len(counts), (done + 1) / len(counts))
            self.tallies = dict(sorted({**self.tallies, k: result}.items()))
            yield (done + 1) / len(counts)

    def settle(
        self, result: Tally, k: int, rare: list[np.ndarray]
    ) -> tuple[Classifier, Assignment]:
        """The classifier of a tally's clusters (at least `k`) and of `rare` groups."""
        ridge = Ridge(self.views, result.view_weights)
        # Joining would give up a cluster for a rare group that gets its own anyway.
        labels = ridge.top_up(self._divide(result, ridge, may_join=not rare), k)
        for group in rare:
            labels = np.where(group, labels.max() + 1, labels)
        return self._fit(ridge, np.unique(labels, return_inverse=True)[1])

    def as_one(self) -> tuple[Classifier, Assignment]:
        """A classifier with a single class, for the sake of its map."""
        ridge = Ridge(self.views, np.ones(len(self.views)))
        return self._fit(ridge, np.zeros(len(self._panel), int))

    def _fit(self, ridge: Ridge, labels: np.ndarray) -> tuple[Classifier, Assignment]:
        return ridge.fit(labels, self._bank, self._scalings, self._oddness)

    def _divide(self, result: Tally, ridge: Ridge, may_join: bool) -> np.ndarray:
        """The tally's clusters, or ones of less equal size if they are better."""
        k, count = int(result.labels.max()) + 1, len(result.labels)
        voted = ridge.relabel(ridge.unite_copies(result.labels))
        if not (may_join and k > 1 and 4 * k <= count):
            return voted
        around = sorted({max(2, (k + 1) // 2), 2 * k} - {k})
        others = [self.tallies.get(one) or finish(self.vote(one, thorough=False)) for one in around]
        tallies, finer = [result, *others], others[-1].labels
        near = int(np.clip(count // (2 * k), 3, _LINKS))
        table = partial(links, self.views, result.view_weights, near=near)
        rivals = [
            ridge.relabel(ridge.unite_copies(labels))
            for labels in (joined(table(finer), k)[finer], pooled(tallies, k))
            if labels is not None
        ]

        def worth(labels: np.ndarray) -> float:
            supports = [one.support(labels) for one in tallies]
            support = np.average(supports, weights=[one.strength for one in tallies])
            linked = table(labels)
            leak = 1 - linked.trace() / linked.sum() + _SLIGHT_LEAK
            return float(support - _LEAK_PRICE * np.log(leak))

        return max([voted, *(one for one in rivals if one.max() == voted.max())], key=worth)


def choose_count(tallies: dict[int, Tally]) -> int:
    """The number whose clusters agree best with their own votes and with the other numbers'."""
    counts = np.array(list(tallies))
    agreement = np.array([one.agreement for one in tallies.values()])
    # Numbers tried in between would give their neighbours more say.
    jury = np.isin(counts, _COUNTS)
    others = [tallies[k].labels for k in counts[jury]]
    shared = [agreements(others, one.labels) @ agreement[jury] for one in tallies.values()]
    scores = agreement + _OTHERS_WEIGHT * np.array(shared) / len(others)
    leak = np.array([one.leak for one in tallies.values()])
    separate = (leak < _SEALED) | ((leak < _TIGHT) & (scores > scores.max() - _CLOSE))
    return int(counts[separate].max(initial=counts[scores.argmax()]))


def _extract_chunk(shared: tuple[Bank, Dataset], positions: np.ndarray) -> Features:
    bank, data = shared
    return extract(bank, data.take(positions))
