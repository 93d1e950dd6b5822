"""For each cluster, the few conditions that best set it apart."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ushapelet.clustering.marks import possible_marks
from ushapelet.clustering.measures import (
    PARTS,
    Condition,
    Covariate,
    Level,
    Measure,
    Shape,
    Spread,
    covariate,
)
from ushapelet.clustering.results import Explanation
from ushapelet.dataset import Dataset
from ushapelet.discovery.curves import Curves
from ushapelet.discovery.results import Candidate, Shapelet
from ushapelet.discovery.sampling import bank_lengths
from ushapelet.discovery.scoring import verify
from ushapelet.distance.signals import Signals
from ushapelet.distance.windows import Windows, holds_candidate
from ushapelet.magnitudes import spread
from ushapelet.workers import Workers

_SAMPLE, SAMPLE_VALUES = 500, 6_000_000
_MOST_CONDITIONS = 3
# A further condition must add this much faithfulness.
_WORTHWHILE = 0.025
# Between equally faithful conditions, the one whose values differ more inside and out is better.
_ROOM_CREDIT = 0.01
# A series further than this from a shape hardly has it, whatever that says of its cluster.
_LOOSE, _LOOSE_PENALTY = 0.8, 0.4
_LEVEL_SPANS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 16, 24)


class _Option(NamedTuple):
    """Something to put a condition on, and its values on the sample."""

    what: Candidate | Measure
    above: bool
    values: np.ndarray
    cluster: int | None = None


def scored(explanation: Explanation, labels: np.ndarray) -> Explanation:
    """With its precision and recall for these labels."""
    members = labels == explanation.cluster
    hits = np.count_nonzero(members & explanation.selected)
    precision, recall = (hits / max(1, int(m.sum())) for m in (explanation.selected, members))
    return replace(explanation, precision=float(precision), recall=float(recall))


def by_shapelet(cluster: int, shapelet: Shapelet, threshold: float, data: Dataset) -> Explanation:
    """The explanation of a cluster that a u-shapelet defines."""
    condition = Condition(Shape.of(shapelet, data), threshold)
    selected = condition.holds(shapelet.orderline)
    return Explanation(cluster, shapelet, threshold, (condition,), (shapelet,), False, selected)


class Explainer:
    """Chooses conditions on a sample, and sets their thresholds on all series."""

    def __init__(self, data: Dataset, labels: np.ndarray, seed: int, workers: Workers) -> None:
        self._data, self._labels, self._workers = data, labels, workers
        self._rng = np.random.default_rng(seed)
        groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        most = max(8, min(_SAMPLE, int(SAMPLE_VALUES / data.lengths.mean())) // len(groups))
        self._sample = np.sort(np.concatenate([self._rng.permutation(g)[:most] for g in groups]))
        sizes = np.bincount(labels + 1)[labels[self._sample] + 1]
        self._weights = np.maximum(sizes / most, 1)
        self._signals = [Signals.of(data, channel) for channel in range(len(data.channels))]
        self._windows: dict[tuple[int, int], Windows] = {}

    def explain(
        self,
        clusters: Sequence[int],
        lengths: Sequence[int] = (),
        aspects: Iterable[str] = ("shape", "level", "covariates"),
        prefer_shape: bool = True,
    ) -> Iterator[Explanation | None]:
        """An explanation for each cluster, with None at the pauses between steps."""
        sample, labels = self._data.take(self._sample), self._labels[self._sample]
        curves = [Curves.of(sample, channel) for channel in range(len(sample.channels))]
        sizes = (
            lengths
            or [n for n in bank_lengths(sample.lengths) if n >= 8]
            or bank_lengths(sample.lengths)
        )
        marked = yield from possible_marks(sample, sizes, labels, self._rng, self._workers)
        shapes = [_Option(mark, False, values, labels[mark.series]) for mark, values in marked]
        others = list(_other_options(sample, curves, set(aspects)))
        own = {c: [option for option in shapes if option.cluster == c] for c in np.unique(labels)}
        marks = {}
        for cluster in filter(own.get, own):
            marks[cluster] = self._best(own[cluster], labels == cluster)[0]
            yield None
        for cluster in clusters:
            lacks = [mark._replace(above=True) for c, mark in marks.items() if c != cluster]
            pool = own.get(cluster, []) + lacks if "shape" in aspects else []
            chosen, either = self._choose(pool, others, labels == cluster, prefer_shape)
            yield from self._on_all(cluster, marks.get(cluster), chosen, either)

    def _best(
        self,
        options: list[_Option],
        members: np.ndarray,
        so_far: np.ndarray | None = None,
        either: bool = False,
    ) -> tuple[_Option, float, np.ndarray]:
        values = np.array([-option.values if option.above else option.values for option in options])
        scores, thresholds, room = best_thresholds(values, members, self._weights, so_far, either)
        has = np.array([isinstance(one.what, Candidate) and not one.above for one in options])
        scores -= has * _LOOSE_PENALTY * np.maximum(thresholds - _LOOSE, 0)
        best = int(np.argmax(scores + _ROOM_CREDIT * room))
        return (
            options[best],
            float(scores[best]),
            _joined(so_far, values[best] <= thresholds[best], either),
        )

    def _choose(
        self, shapes: list[_Option], others: list[_Option], members: np.ndarray, prefer_shape: bool
    ) -> tuple[list[_Option], bool]:
        has = [option for option in shapes if not option.above]
        kinds = [has, others] if prefer_shape else [others, has]
        firsts = [self._best(kind, members) for kind in kinds if kind]
        if not firsts or not members.any():
            return [], False
        option, score, selected = (
            firsts[-1] if firsts[-1][1] > firsts[0][1] + 2 * _WORTHWHILE else firsts[0]
        )
        chosen, modes = [option], [False, True]
        while len(chosen) < _MOST_CONDITIONS and score < 1 - _WORTHWHILE:
            tries = [
                (*self._best(shapes + others, members, selected, mode), mode) for mode in modes
            ]
            option, better, joined, mode = max(tries, key=lambda found: found[1])
            if better < score + _WORTHWHILE:
                break
            chosen, score, selected, modes = [*chosen, option], better, joined, [mode]
        return chosen, modes == [True]

    def _on_all(
        self, cluster: int, mark: _Option | None, chosen: list[_Option], either: bool
    ) -> Iterator[Explanation | None]:
        members, weights = self._labels == cluster, np.ones(len(self._labels))
        conditions, shapelets, selected = [], [], None
        for option in chosen:
            yield None
            shapelet = self._shapelet(option)
            measure: Measure
            if shapelet:
                measure, values = Shape.of(shapelet, self._data), shapelet.orderline
            elif isinstance(option.what, Candidate):
                continue
            else:
                measure, values = option.what, option.what.measure(self._data, self._workers)
            sign = -1 if option.above else 1
            threshold = best_thresholds(
                sign * values[np.newaxis], members, weights, selected, either
            )[1]
            conditions.append(Condition(measure, sign * float(threshold[0]), option.above))
            shapelets.append(shapelet)
            selected = _joined(selected, conditions[-1].holds(values), either)
        shown = next(
            (s for s, c in zip(shapelets, conditions, strict=True) if s and not c.above), None
        )
        shown = shown or (self._shapelet(mark) if mark else None)
        limit = best_thresholds(shown.orderline[np.newaxis], members, weights)[1][0] if shown else 0
        selected = np.zeros(len(members), bool) if selected is None else selected
        explanation = Explanation(
            cluster, shown, float(limit), tuple(conditions), tuple(shapelets), either, selected
        )
        yield scored(explanation, self._labels)

    def _shapelet(self, option: _Option) -> Shapelet | None:
        if not isinstance(option.what, Candidate):
            return None
        row, start, length, channel = option.what
        series, signals = self._sample[row], self._signals[channel]
        if not holds_candidate(signals, series, start, length):  # it spans a bridged gap
            return None
        if (channel, length) not in self._windows:
            self._windows = {(channel, length): Windows(signals, length)}
        return verify(self._windows[channel, length], series, start, np.inf, self._workers)


def best_thresholds(
    values: np.ndarray,
    members: np.ndarray,
    weights: np.ndarray,
    so_far: np.ndarray | None = None,
    either: bool = False,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row: the best F-measure of `value <= threshold` joined to `so_far`, that
    threshold, and how far the others' mean is above the members', in standard deviations."""
    decided = np.zeros(len(members), bool) if so_far is None else so_far == either
    order = np.argsort(values, axis=1)
    ordered = np.take_along_axis(values, order, axis=1)
    open_weights, taken = weights * ~decided, weights * decided * either
    hits = np.cumsum((open_weights * members)[order], axis=1) + taken @ members
    selected = np.cumsum(open_weights[order], axis=1) + taken.sum()
    following = np.pad(ordered[:, 1:], ((0, 0), (0, 1)), constant_values=np.nan)
    following = np.where(np.isnan(following), np.nextafter(ordered, np.inf), following)
    scores = np.where(following > ordered, 2 * hits / (selected + weights @ members + 1e-12), 0)
    rows, best = np.arange(len(values)), scores.argmax(axis=1)
    low, high = np.nan_to_num(ordered[rows, best]), np.nan_to_num(following[rows, best])
    filled = np.where(np.isnan(values), high[:, np.newaxis], values)
    sides = np.where(members, -1 / max(1, members.sum()), 1 / max(1, (~members).sum()))
    return scores[rows, best], (low + high) / 2, filled @ sides / (spread(filled) + 1e-300)


def _joined(so_far: np.ndarray | None, holds: np.ndarray, either: bool) -> np.ndarray:
    return holds if so_far is None else (so_far | holds if either else so_far & holds)


def _other_options(sample: Dataset, channels: list[Curves], aspects: set[str]) -> Iterator[_Option]:
    measured: list[tuple[Measure, np.ndarray]] = []
    for channel, curves in enumerate(channels if aspects & {"level", "timing"} else []):
        grid = curves.on_grid(PARTS)
        spans = [
            (begin, begin + size) for size in _LEVEL_SPANS for begin in range(PARTS - size + 1)
        ]
        levels = [Level(channel, *span) for span in spans]
        measured += [(level, level.of(grid)) for level in levels]
        measured += [(Spread(channel), curves.spreads())]
    if "covariates" in aspects:
        measured += [(Covariate(name), covariate(sample, name)) for name in sample.covariates]
    typical = np.nanmax([0, *(np.nanmax(curves.spreads(), initial=0) for curves in channels)])
    for measure, values in measured:
        known = values[~np.isnan(values)]
        if len(known) and spread(known) > (0 if isinstance(measure, Covariate) else 1e-3 * typical):
            yield from (_Option(measure, above, values) for above in (False, True))
