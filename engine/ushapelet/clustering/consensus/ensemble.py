"""A consensus of many views of the series, for any number of clusters."""

from collections.abc import Generator, Iterator

import numpy as np

from ushapelet.clustering.assignment import Assignment, chunks
from ushapelet.clustering.consensus.classifier import Classifier, Ridge
from ushapelet.clustering.consensus.features import (
    SIZE,
    Bank,
    Features,
    draw_bank,
    extract,
    has_values,
)
from ushapelet.clustering.consensus.scaling import Scaling
from ushapelet.clustering.consensus.views import View, build_view, plan_views
from ushapelet.clustering.consensus.voting import Tally, cast_votes, tally
from ushapelet.dataset import Dataset
from ushapelet.workers import Workers

_COUNTS = (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 26, 34, 45, 60)
_FINEST_STEP_BELOW = 20
# Clusters that all leak less than this are separate, however the views would join them.
_SEALED = 0.05


class Consensus:
    """Generators yield the share of their work that is done."""

    def __init__(self, panel: Dataset, seed: int, workers: Workers) -> None:
        self._panel, self._seed, self._workers = panel, seed, workers
        self.views: list[View] = []
        self.tallies: dict[int, Tally] = {}

    def measure(self, lengths: tuple[int, ...], matters: tuple[str, ...]) -> Iterator[float]:
        panel, rng = self._panel, np.random.default_rng(self._seed)
        covariates = tuple(panel.covariates) if "covariates" in matters else ()
        self._bank = draw_bank(panel, lengths if "shape" in matters else None, covariates, rng)
        parts, blocks = [], chunks(panel)
        for part in self._workers.stream(_extract_chunk, (self._bank, panel), blocks):
            parts.append(part)
            yield 0.5 * len(parts) / len(blocks)
        features = {key: np.vstack([part.pop(key) for part in parts]) for key in list(parts[0])}
        plans, sizes = plan_views(features, matters), features.pop(SIZE)
        self._known = has_values(features)
        self._scalings = {key: Scaling.fit(key, block, sizes) for key, block in features.items()}
        scores = {key: one.apply(features.pop(key), sizes) for key, one in self._scalings.items()}
        built, views = self._workers.stream(build_view, (scores, self._scalings), plans), []
        for done, view in enumerate(built, 1):
            views += [view] if view else []
            yield 0.5 + 0.5 * done / len(plans)
        self.views = views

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
        results = self._workers.stream(_quick_tally, (self.views, self._seed), counts)
        for done, (k, result) in enumerate(zip(counts, results, strict=True), 1):
            self.tallies = dict(sorted({**self.tallies, k: result}.items()))
            yield done / len(counts)

    def settle(
        self, result: Tally, k: int, rare: list[np.ndarray]
    ) -> tuple[Classifier, Assignment]:
        """The classifier of a tally's clusters (at least `k`) and of `rare` groups."""
        ridge = Ridge(self.views, result.view_weights)
        labels = ridge.top_up(ridge.relabel(ridge.unite_copies(result.labels)), k)
        for group in rare:
            labels = np.where(group, labels.max() + 1, labels)
        labels = np.unique(labels, return_inverse=True)[1]
        classifier, classes = ridge.fit(labels, self._bank, self._scalings)
        return classifier, classes.only(self._known)


def choose_count(tallies: dict[int, Tally]) -> int:
    """The number at which the views agree, and after which clusters begin to be cut in two."""

    def with_next(values: list[float]) -> tuple[np.ndarray, np.ndarray]:
        following = [np.mean(values[i + 1 : i + 3] or [value]) for i, value in enumerate(values)]
        return np.array(values), np.array(following)

    counts = np.array(list(tallies))
    agreement, next_agreement = with_next([one.agreement for one in tallies.values()])
    leak, next_leak = with_next([one.leak for one in tallies.values()])
    # Views agree on few clusters more easily, so a finer grouping gets some credit.
    scores = (1.5 * agreement - 0.5 * next_agreement) * np.log(counts) ** 0.25
    best = int(np.argmax(scores + 0.25 * (next_leak - leak)))
    if best and agreement[best - 1] >= agreement[best] and leak[best] > 2 * leak[best - 1]:
        best -= 1  # the last cluster added is only one cut in two
    return int(counts[leak < _SEALED].max(initial=counts[best]))


def _extract_chunk(shared: tuple[Bank, Dataset], positions: np.ndarray) -> Features:
    bank, data = shared
    return extract(bank, data.take(positions))


def _quick_tally(shared: tuple[list[View], int], k: int) -> Tally:
    views, seed = shared
    return tally(views, [cast_votes((k, seed, False), view) for view in views], k, seed)
