"""From screened candidates to the verified best and runners-up of different shapes."""

from collections.abc import Iterable, Iterator

import numpy as np

from ushapelet.discovery.results import Shapelet
from ushapelet.discovery.scoring import verify
from ushapelet.discovery.screening import Scored
from ushapelet.discovery.shortlist import Shortlist
from ushapelet.distance.matching import SAME_DISTANCE
from ushapelet.distance.windows import Windows
from ushapelet.workers import Workers

# How far a screened gap is trusted, until verification shows a larger error.
_SCREEN_ERROR = 1e-4
# Past this many candidates level with the best, they are a plateau and any of them will do.
_MOST_CHALLENGERS = 48
_SAME_SHAPE_CORRELATION = 0.95


class Leaders:
    """The leading u-shapelets of one length and channel.

    complete   candidates screened on every series
    estimated  candidates screened on a sample of the series
    shapelets  verified, best first

    Verifying a candidate reads all the data, so whatever verifies several pauses after each.
    """

    def __init__(self, windows: Windows, balance: float, places: int, workers: Workers) -> None:
        self._windows, self._balance, self._places, self._workers = (
            windows,
            balance,
            places,
            workers,
        )
        self.complete, self.estimated = Shortlist(windows.length), Shortlist(windows.length)
        self.shapelets: list[Shapelet] = []
        self._gaps: dict[tuple[int, int], float] = {}

    @property
    def gap(self) -> float:
        return self.shapelets[0].gap if self.shapelets else 0.0

    def update_best(self) -> None:
        """Verify the head of each shortlist, if it promises to beat the best."""
        for shortlist in (self.complete, self.estimated):
            series, start, gap = shortlist.top
            if len(gap) and gap[0] > self.gap + _SCREEN_ERROR:
                self._challenge(series[0], start[0])

    def settle_best(self) -> Iterator[None]:
        """Verify every candidate that the screen's error could have hidden behind the best."""
        error = _SCREEN_ERROR
        top = self.complete.top.take(slice(_MOST_CHALLENGERS))
        for series, start, gap in zip(*top, strict=True):
            if gap < self.gap - 2 * error:
                break
            error = max(error, abs(self._challenge(series, start) - gap))
            yield
        self.update_best()
        if self.shapelets:  # an exact copy in an earlier series has the same gap, and wins the tie
            best = self.shapelets[0]
            first = np.argmax(best.orderline <= SAME_DISTANCE)
            self._challenge(int(first), best.positions[first])
            yield

    def update_runners_up(self) -> Iterator[None]:
        if not self.shapelets:
            return
        known = {(s.series, s.start): s for s in self.shapelets}
        chosen = self.shapelets[:1]
        left = Scored.join([self.complete.peaks(), self.estimated.peaks()])
        left = left.take(~covers(chosen[0], left.series, left.start, self._windows.length))
        for _ in range(2 * self._places):
            if len(chosen) == self._places or not len(left.gap):
                break
            place = (int(left.series[0]), int(left.start[0]))
            shapelet = known.get(place) or self._verify(*place)
            if shapelet.gap > 0:
                chosen.append(shapelet)
                chosen = distinct(_by_gap(chosen))
            left = left.take(slice(1, None))
            left = left.take(~covers(shapelet, left.series, left.start, shapelet.length))
            yield
        self.shapelets = chosen

    def _verify(self, series: int, start: int) -> Shapelet:
        shapelet = verify(self._windows, series, start, self._balance, self._workers)
        self._gaps[series, start] = shapelet.gap
        return shapelet

    def _challenge(self, series: int, start: int) -> float:
        place = (int(series), int(start))
        if place not in self._gaps:
            shapelet = self._verify(*place)
            if shapelet.gap > 0 and _by_gap([shapelet, *self.shapelets[:1]])[0] is shapelet:
                self.shapelets = distinct([shapelet, *self.shapelets])[: self._places]
        return self._gaps[place]


def _by_gap(shapelets: list[Shapelet]) -> list[Shapelet]:
    return sorted(shapelets, key=lambda s: (-round(s.gap / SAME_DISTANCE), s.candidate))


def covers(shapelet: Shapelet, series: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
    """Whether each window overlaps the shapelet's match in a series on its near side."""
    near = shapelet.orderline[series] <= (shapelet.cut.threshold if shapelet.cut else 0)
    shift = starts - shapelet.positions[series]
    return near & (-length < shift) & (shift < shapelet.length)


def distinct(ranked: Iterable[Shapelet]) -> list[Shapelet]:
    """Drop each shapelet that is an earlier one's shape, shifted or at another length."""
    kept: list[Shapelet] = []
    for shapelet in ranked:
        if not any(_same_shape(earlier, shapelet) for earlier in kept):
            kept.append(shapelet)
    return kept


def _same_shape(earlier: Shapelet, later: Shapelet) -> bool:
    if earlier.channel != later.channel:
        return False
    if covers(earlier, np.array(later.series), np.array(later.start), later.length):
        return True
    if earlier.length != later.length:
        return False
    return bool(earlier.shape @ later.shape > _SAME_SHAPE_CORRELATION * later.length)
