"""The search at one length and channel: SUSh, the exact sweep, and the race between them.

Each stage is a generator of the share of its work that is done. Work is in pairs of windows.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from ushapelet.discovery.collisions import rank_candidates
from ushapelet.discovery.leaders import Leaders
from ushapelet.discovery.screening import (
    Gaps,
    Scored,
    all_gaps,
    longest_piece,
    probe_gaps,
    sweep_gaps,
)
from ushapelet.discovery.work import (
    OPENING_WORK,
    SUSH_SHARE,
    exact_work,
    probe_work,
    race_piece,
    sample_size,
    sweep_work,
)
from ushapelet.distance.vectors import LANES
from ushapelet.distance.windows import Windows, count_candidates, holds_candidate
from ushapelet.workers import Workers, within

_SAMPLE_GROWTH = 4
_FEWEST_SURVIVORS = 16
_SWEEP_SHARE = 0.7
_POLISH_ROUNDS = 3
# Runners-up are looked at again after work of at least this size, and 100 times their own cost.
_REVIEW_WORK = 5e9
# In large data, a new best is verified after this many times the work of a scattered candidate.
_VERIFYING_PATIENCE = 20


class Track:
    def __init__(
        self, windows: Windows, balance: float, places: int, seed: int, workers: Workers
    ) -> None:
        self.windows, self._balance, self._workers = windows, balance, workers
        self._rng = np.random.default_rng([seed, windows.length, windows.signals.samples.channel])
        self.leaders = Leaders(windows, balance, places, workers)
        self.candidates, self.scored, self.proven = windows.total, 0, False
        self._review_work = max(_REVIEW_WORK, 100 * places * probe_work(windows))
        self._large = len(windows.shards) > 1

    def prepare(self) -> Iterator[float]:
        found, shards = 0, self.windows.shards
        for shard, count in enumerate(self._workers.stream(count_candidates, self.windows, shards)):
            found += count
            yield (shard + 1) / len(shards)
        self.candidates, self.proven = found, not found

    def sush(self) -> Iterator[float]:
        """Algorithm 1."""
        count = int(np.ceil(SUSH_SHARE * self.candidates))
        yield from self._score_first(self.windows, count, quick=False)
        yield from self._review(1.0)

    def opening(self) -> Iterator[float]:
        """SUSh on a sample of the series, where the whole of it would keep the user waiting."""
        sample = self._sample()
        count = int(min(SUSH_SHARE * sample.total, OPENING_WORK / probe_work(sample)))
        yield from self._score_first(sample, max(_FEWEST_SURVIVORS, count), quick=True)
        yield from self._interim_review(1.0)

    def exact(self) -> Iterator[float]:
        self.scored = 0
        shares = all_gaps(self.windows, self._balance, self._workers)
        yield from self._collect(shares, self.windows, exact_work(self.windows))
        yield from self._review(1.0)
        self.proven = True
        yield 1.0

    def race(self, budget: float) -> Iterator[float]:
        """Sweep candidates over a sample of the series, and the best over ever larger samples."""
        sample, work = self._sample(), _SWEEP_SHARE * budget
        affordable = min(self.windows.total, work / sweep_work(sample))
        wanted = max(len(sample), int(np.ceil(len(self.windows) * affordable / self.windows.total)))
        series = self.windows.sample(wanted, self._rng).series
        longest = min(longest_piece(sample), race_piece(sample.length, affordable, LANES))
        sources = Windows(self.windows.signals, sample.length, series, longest)
        share = min(1, affordable / sources.total)
        results = sweep_gaps(sample, sources, share, self._balance, self._workers)
        planned = max(affordable, min(sources.total, LANES * longest))  # one group at least
        shares = ((scored, count / planned) for scored, count in results)
        self.scored = 0
        yield from within(self._collect(shares, sample, work), 0, _SWEEP_SHARE)
        yield from self._interim_review(_SWEEP_SHARE)
        yield from within(self._run_heats(len(sample), budget - work), _SWEEP_SHARE, 1)
        yield from self._review(1.0)

    def _run_heats(self, size: int, budget: float) -> Iterator[float]:
        heats = int(np.ceil(np.log(len(self.windows) / size) / np.log(_SAMPLE_GROWTH)))
        survivors = self.leaders.estimated.peaks()
        for heat in range(1, heats + 1):
            targets = self.windows.sample(size * _SAMPLE_GROWTH**heat, self._rng)
            count = int(min(budget / heats / probe_work(targets), len(survivors.gap) / 4))
            survivors = survivors.best(max(_FEWEST_SURVIVORS, count))
            if heat < heats and len(survivors.gap) <= _FEWEST_SURVIVORS:
                continue  # all of them would go on
            results, done = [], 0.0
            for scored, probed in self._probe(targets, survivors.series, survivors.start):
                results.append(scored)
                done += probed / len(survivors.gap)
                yield (heat - 1 + min(1.0, done)) / heats
            survivors = Scored.join(results)
        if heats:
            self.leaders.complete.add(survivors)

    def polish(self) -> Iterator[float]:
        """Climb from the best to its shifts and to its closest matches in other series."""
        windows, gap = self.windows, 0.0
        shifts = np.outer([1, -1], np.unique(np.geomspace(1, windows.length / 2, 8).round()))
        for _ in range(_POLISH_ROUNDS):
            if self.leaders.gap <= gap:
                return
            best, gap = self.leaders.shapelets[0], self.leaders.gap
            places = [(best.series, best.start + int(shift)) for shift in shifts.ravel()]
            places += [(s, best.positions[s]) for s in np.argsort(best.orderline)[1:17]]
            valid = [p for p in places if holds_candidate(windows.signals, *p, windows.length)]
            for scored, _ in self._probe(windows, *np.array(valid, np.int64).T.copy()):
                self.leaders.complete.add(scored)
                yield 1.0
            self.leaders.update_best()
            yield 1.0

    def _sample(self) -> Windows:
        return self.windows.sample(sample_size(len(self.windows), self._balance), self._rng)

    def _probe(self, targets: Windows, series: np.ndarray, starts: np.ndarray) -> Gaps:
        return probe_gaps(targets, series, starts, self._balance, self._workers)

    def _score_first(self, targets: Windows, count: int, quick: bool) -> Iterator[float]:
        """Score the first `count` candidates in SUSh's order."""
        ranking = rank_candidates(targets, count, self._rng, self._workers, quick)
        ranked = yield from within(ranking, 0, 0)
        results = self._probe(targets, ranked.series, ranked.start)
        shares = ((scored, probed / count) for scored, probed in results)
        yield from self._collect(shares, targets, count * probe_work(targets))

    def _collect(
        self, shares: Iterable[tuple[Scored, float]], targets: Windows, work: float
    ) -> Iterator[float]:
        leaders = self.leaders
        shortlist = leaders.complete if targets is self.windows else leaders.estimated
        patience = _VERIFYING_PATIENCE * probe_work(self.windows) if self._large else 0
        done = verified = reviewed = 0.0
        for scored, share in shares:
            shortlist.add(scored)
            self.scored += len(scored.gap)
            done = min(1.0, done + share)
            if (done - verified) * work >= patience or not leaders.shapelets:
                leaders.update_best()
                verified = done
            if (done - reviewed) * work >= self._review_work:
                for _ in leaders.update_runners_up():
                    yield done
                reviewed = done
            yield done
        leaders.update_best()
        yield 1.0

    def _interim_review(self, done: float) -> Iterator[float]:
        """In large data, a review that a later one will replace is not worth its cost."""
        if not self._large:
            yield from self._review(done)

    def _review(self, done: float) -> Iterator[float]:
        self.leaders.update_best()
        for _ in chain(self.leaders.settle_best(), self.leaders.update_runners_up()):
            yield done
        yield done
