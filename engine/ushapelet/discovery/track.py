"""The search at one length and channel: SUSh, the exact sweep, and the race between them.

Each stage is a generator of the share of its work that is done. Work is in pairs of windows.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from ushapelet.discovery.collisions import rank_candidates
from ushapelet.discovery.leaders import Leaders
from ushapelet.discovery.screening import (
    Scored,
    all_gaps,
    groups_of,
    longest_piece,
    probe_gaps,
    probe_work,
    sweep_gaps,
    sweep_work,
)
from ushapelet.discovery.shortlist import Shortlist
from ushapelet.distance.windows import Windows, count_candidates, holds_candidate
from ushapelet.workers import Workers

SUSH_SHARE = 0.01
# An opening of this much work takes a few hundredths of a second.
OPENING_WORK = 1e9
# A sample must be expected to hold this many series of the smallest side allowed.
_SAMPLED_PER_SIDE = 10
_LARGEST_SAMPLE = 512
_SAMPLE_GROWTH = 4
_FEWEST_SURVIVORS = 16
_SWEEP_SHARE = 0.7
_PLACES = 256
_POLISH_ROUNDS = 3
# Runners-up are looked at again after work of at least this size, and 100 times their own cost.
_REVIEW_WORK = 5e9


class Track:
    def __init__(
        self, windows: Windows, balance: float, places: int, seed: int, workers: Workers
    ) -> None:
        self.windows, self._balance, self._workers = windows, balance, workers
        self._rng = np.random.default_rng([seed, windows.length, windows.signals.samples.channel])
        self.leaders = Leaders(windows, balance, places, workers)
        self.candidates, self.scored, self.proven = windows.total, 0, False
        self._review_work = max(_REVIEW_WORK, 100 * places * probe_work(windows))

    @property
    def sush_work(self) -> float:
        return np.ceil(SUSH_SHARE * self.windows.total) * probe_work(self.windows)

    @property
    def exact_work(self) -> float:
        return self.windows.total * sweep_work(self.windows)

    def prepare(self) -> Iterator[float]:
        found, shards = 0, self.windows.shards
        for shard, count in enumerate(self._workers.stream(count_candidates, self.windows, shards)):
            found += count
            yield (shard + 1) / len(shards)
        self.candidates, self.proven = found, not found

    def sush(self) -> Iterator[float]:
        """Algorithm 1."""
        count = int(np.ceil(SUSH_SHARE * self.candidates))
        for ranked in rank_candidates(self.windows, count, self._rng, self._workers):  # noqa: B007
            yield 0.0
        results = self._probe(self.windows, ranked.series, ranked.start)
        shares = ((scored, len(scored.gap) / count) for scored in results)
        yield from self._collect(shares, self.leaders.complete, self.sush_work)

    def opening(self) -> Iterator[float]:
        """SUSh; on a sample of the series where the whole of it would keep the user waiting."""
        if self.sush_work <= OPENING_WORK:
            yield from self.sush()
            return
        sample = self._sample()
        count = int(min(SUSH_SHARE * sample.total, OPENING_WORK / probe_work(sample)))
        count = max(_FEWEST_SURVIVORS, count)
        ranked = next(rank_candidates(sample, count, self._rng, self._workers))
        results = self._probe(sample, ranked.series, ranked.start)
        shares = ((scored, len(scored.gap) / count) for scored in results)
        yield from self._collect(shares, self._shortlist(sample), OPENING_WORK)

    def exact(self) -> Iterator[float]:
        self.scored = 0
        shares = all_gaps(self.windows, self._balance, self._workers)
        yield from self._collect(shares, self.leaders.complete, self.exact_work)
        self.proven = True
        yield 1.0

    def race(self, budget: float) -> Iterator[float]:
        """Sweep candidates over a sample of the series, and the best over ever larger samples."""
        sample, work = self._sample(), _SWEEP_SHARE * budget
        affordable = min(self.windows.total, work / sweep_work(sample))
        wanted = max(len(sample), int(np.ceil(len(self.windows) * affordable / self.windows.total)))
        series = self.windows.sample(wanted, self._rng).series
        # Where little is affordable, short pieces spread it over more places.
        longest = min(longest_piece(sample), max(2 * sample.length, int(affordable / _PLACES)))
        sources = Windows(self.windows.signals, sample.length, series, longest)
        groups = groups_of(sources, min(1, affordable / sources.total))
        results = sweep_gaps(sample, groups, self._balance, self._workers)
        shares = ((scored, len(scored.gap) / affordable) for scored in results)
        self.scored = 0
        for done in self._collect(shares, self._shortlist(sample), work):
            yield _SWEEP_SHARE * done
        for done in self._run_heats(len(sample), budget - work):
            yield _SWEEP_SHARE + (1 - _SWEEP_SHARE) * done
        self._review()
        yield 1.0

    def _run_heats(self, size: int, budget: float) -> Iterator[float]:
        heats = int(np.ceil(np.log(len(self.windows) / size) / np.log(_SAMPLE_GROWTH)))
        survivors = self.leaders.estimated.peaks()
        for heat in range(1, heats + 1):
            targets = self.windows.sample(size * _SAMPLE_GROWTH**heat, self._rng)
            count = int(min(budget / heats / probe_work(targets), len(survivors.gap) / 4))
            survivors = survivors.best(max(_FEWEST_SURVIVORS, count))
            results = []
            for scored in self._probe(targets, survivors.series, survivors.start):
                results.append(scored)
                yield (heat - 1 + sum(len(r.gap) for r in results) / len(survivors.gap)) / heats
            survivors = Scored.join(results)
        if heats:
            self.leaders.complete.add(survivors)
            self.leaders.update_best()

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
            for scored in self._probe(windows, *np.array(valid, np.int64).T.copy()):
                self.leaders.complete.add(scored)
                yield 1.0
            self.leaders.update_best()
            yield 1.0

    def _sample(self) -> Windows:
        size = int(min(_LARGEST_SAMPLE, _SAMPLED_PER_SIDE * (self._balance + 1)))
        return (
            self.windows if len(self.windows) < 2 * size else self.windows.sample(size, self._rng)
        )

    def _shortlist(self, targets: Windows) -> Shortlist:
        return self.leaders.complete if targets is self.windows else self.leaders.estimated

    def _probe(self, targets: Windows, series: np.ndarray, starts: np.ndarray) -> Iterator[Scored]:
        return probe_gaps(targets, series, starts, self._balance, self._workers)

    def _collect(
        self, shares: Iterable[tuple[Scored, float]], shortlist: Shortlist, work: float
    ) -> Iterator[float]:
        done = reviewed = 0.0
        for scored, share in shares:
            shortlist.add(scored)
            self.leaders.update_best()
            self.scored += len(scored.gap)
            done = min(1.0, done + share)
            if (done - reviewed) * work >= self._review_work:
                self.leaders.update_runners_up()
                reviewed = done
            yield done
        self._review()
        yield 1.0

    def _review(self) -> None:
        self.leaders.settle_best()
        self.leaders.update_runners_up()
