"""The anytime search: a plan of stages over lengths and channels, run as a stream of snapshots."""

import heapq
from collections.abc import Callable, Generator, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ushapelet.dataset import Dataset, as_dataset
from ushapelet.discovery.cost import search_need
from ushapelet.discovery.leaders import distinct
from ushapelet.discovery.lengths import (
    FEWEST_SERIES,
    SHORTEST_WINDOW,
    Length,
    ladder,
    require_room,
)
from ushapelet.discovery.results import SearchSnapshot, Shapelet, Stage
from ushapelet.discovery.settings import SearchSettings
from ushapelet.discovery.track import Track
from ushapelet.discovery.work import OPENING_WORK, PACKING_WORK, budgets, exact_work, sush_work
from ushapelet.distance.signals import Signals
from ushapelet.distance.windows import Windows
from ushapelet.errors import InputError
from ushapelet.workers import Where, Workers


class _Step(NamedTuple):
    stage: Stage
    track: Track
    work: float
    run: Callable[[], Iterator[float]]


def search(
    data: Any,
    length: Length = None,
    strategy: str = "auto",
    *,
    balance: float = 5,
    effort: float = 1.0,
    random_state: Any = 0,
    n_jobs: int | None = None,
    executor: Where = None,
    device: str = "cpu",
) -> Generator[SearchSnapshot, None, None]:
    """Search for the u-shapelet with the largest gap. Stop at any snapshot; the last is the result.

    length    samples, a duration such as "200 ms", a list of these, or None for a ladder
    strategy  "sush" is Algorithm 1 of Ulanova et al. (2015), "exact" scores every candidate, and
              "auto" starts as SUSh and goes on towards exact within a budget
    balance   neither side of a cut may be this many times the size of the other
    effort    multiplies the budget of "auto"
    n_jobs    threads, by default one for each core
    executor  in place of threads: an executor, a Dask client or its scheduler's address
    device    "cuda" sweeps on an NVIDIA GPU
    """
    data = as_dataset(data)
    settings = SearchSettings.check(data, length, strategy, balance, effort, random_state)
    search_need(data, settings).require("This search", "Search fewer or shorter series")
    return _checked_search(data, settings, Workers.create(n_jobs, executor, device))


def _checked_search(
    data: Dataset, settings: SearchSettings, workers: Workers
) -> Generator[SearchSnapshot, None, None]:
    channels = [Signals.of(data, channel) for channel in range(len(data.channels))]
    lengths = choose_lengths(channels, settings.lengths)
    for snapshot in run_search(channels, lengths, settings, workers):
        refuse_flat(snapshot)
        yield snapshot


def refuse_flat(snapshot: SearchSnapshot) -> None:
    if not snapshot.candidates:
        raise InputError(
            "Every series is flat, so there is no shape to find. Check that the right columns "
            "were read."
        )


def choose_lengths(channels: list[Signals], requested: tuple[int, ...]) -> tuple[int, ...]:
    unbroken = max((signals.unbroken for signals in channels), key=np.sum)
    longest = max(requested, default=SHORTEST_WINDOW)
    require_room(longest, unbroken, "samples in a row with no missing value")
    return requested or ladder(unbroken)


def run_search(
    channels: list[Signals],
    lengths: tuple[int, ...],
    settings: SearchSettings,
    workers: Workers,
    series: np.ndarray | None = None,
) -> Iterator[SearchSnapshot]:
    """Search `series` (default: all). There may be nothing to find, which is no error here."""
    # The middle lengths are the likeliest to be best, so they are tried first.
    order = sorted(lengths, key=lambda length: abs(lengths.index(length) - len(lengths) // 2))
    windows = [Windows(signals, length, series) for length in order for signals in channels]
    windows = [one for one in windows if len(one) >= FEWEST_SERIES]
    places = settings.places if len(windows) == 1 else min(settings.places, 3)
    tracks = [Track(one, settings.balance, places, settings.seed, workers) for one in windows]
    steps = _plan(tracks, settings)
    report = _Reporter(tracks, lengths, settings)
    total, done = sum(step.work for step in steps), 0.0
    yield report("preparing", 0.0)
    for step, following in zip(steps, [*steps[1:], None], strict=False):
        if step.track.candidates:
            for share in step.run():
                yield report(step.stage, (done + share * step.work) / total)
        done += step.work
        if following and following.track is not step.track:
            step.track.windows.release()
    leader = report.leader
    if settings.strategy == "auto" and leader and not leader.proven:
        for _ in leader.polish():
            yield report("racing", 1.0)
    yield report("done", 1.0)


def _plan(tracks: list[Track], settings: SearchSettings) -> list[_Step]:
    openings, endings = [], []
    shares = budgets([track.windows for track in tracks], settings.effort)
    for track, share in zip(tracks, shares, strict=True):
        exact = _Step("exact", track, exact_work(track.windows), track.exact)
        sush = _Step("sush", track, sush_work(track.windows), track.sush)
        race = _Step("racing", track, share, partial(track.race, share))
        openings += [_Step("preparing", track, PACKING_WORK * track.windows.total, track.prepare)]
        if settings.strategy == "exact":
            openings += [exact]
        elif settings.strategy == "sush":
            openings += [sush]
        else:
            cheap = sush.work <= OPENING_WORK
            openings += [sush if cheap else _Step("sush", track, OPENING_WORK, track.opening)]
            endings += [exact if share == exact.work else race]
    return openings + endings


class _Reporter:
    """Makes snapshots, and ranks the tracks' shapelets together only when one has changed."""

    def __init__(
        self, tracks: list[Track], lengths: tuple[int, ...], settings: SearchSettings
    ) -> None:
        self._tracks, self._lengths, self._settings = tracks, lengths, settings
        self._seen: list[list[Shapelet]] = []
        self._ranked: list[Shapelet] = []
        self._by_length: tuple[Shapelet, ...] = ()

    def __call__(self, stage: Stage, progress: float) -> SearchSnapshot:
        tracks = self._tracks
        leaders = [track.leaders.shapelets for track in tracks]
        if leaders != self._seen:
            self._seen = leaders
            self._rank(leaders)
        return SearchSnapshot(
            best=self._ranked[0] if self._ranked else None,
            runners_up=tuple(self._ranked[1 : self._settings.places]),
            by_length=self._by_length,
            stage=stage,
            progress=min(1.0, float(progress)),
            scored=sum(min(track.scored, track.candidates) for track in tracks),
            candidates=sum(track.candidates for track in tracks),
            lengths=self._lengths,
            balance=self._settings.balance,
            proven=all(track.proven for track in tracks),
        )

    @property
    def leader(self) -> Track | None:
        """The track that holds the best."""
        best = self._ranked[:1]
        return next((t for t in self._tracks if best and t.leaders.shapelets[:1] == best), None)

    def _rank(self, leaders: list[list[Shapelet]]) -> None:
        """By gap within a length, and by strength between lengths."""
        found = sorted((s for some in leaders for s in some), key=lambda s: -round(s.gap, 9))
        rungs = [[s for s in found if s.length == length] for length in self._lengths]
        self._by_length = tuple(rung[0] for rung in rungs if rung)
        self._ranked = distinct(heapq.merge(*rungs, key=lambda s: -s.strength))
